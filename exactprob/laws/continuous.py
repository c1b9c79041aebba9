"""The named families that have a density."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

from sympy import Add, Eq, Expr, S, exp, factorial2, log, oo, pi, sqrt

from exactprob.algebra.kinds import Condition
from exactprob.algebra.normal import Phi
from exactprob.algebra.sizes import binomial, gamma, power
from exactprob.laws import family as f
from exactprob.laws.family import Requirement, Univariate, rising
from exactprob.laws.textbook import Formulas


@dataclass(frozen=True)
class Uniform(Univariate):
    """A constant density between a and b.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Uniform(0, 4))).P("X > 3")
    1/4
    """

    a: Expr
    b: Expr

    needs: ClassVar = {"a": f.REAL, "b": f.REAL}
    formulas = Formulas(
        E="(a + b) / 2", Var="(b - a)^2 / 12", at="1 / (b - a)", quantile="a + x * (b - a)"
    )

    def relations(self) -> Iterator[Requirement]:
        yield self.a < self.b, "a must be below b"

    @property
    def support(self) -> tuple[Expr, Expr]:
        return self.a, self.b

    def cdf(self, x: Expr) -> Expr:
        return (x - self.a) / (self.b - self.a)

    def moment(self, order: int) -> Expr:
        return Add(*[self.a**j * self.b ** (order - j) for j in range(order + 1)]) / (order + 1)

    def mgf(self, t: Expr) -> Expr:
        return (exp(t * self.b) - exp(t * self.a)) / (t * (self.b - self.a)) if t else S.One

    def affine(self, slope: Expr, shift: Expr) -> Univariate | None:
        ends = slope * self.a + shift, slope * self.b + shift
        if slope.is_positive:
            return Uniform(*ends)
        return Uniform(*reversed(ends)) if slope.is_negative else None


class GammaLike(Univariate):
    """The Gamma laws, under any of their names."""

    shape: Expr
    rate: Expr

    support = S.Zero, oo

    def at(self, x: Expr) -> Expr:
        constant = power(self.rate, self.shape) / gamma(self.shape)
        return constant * x ** (self.shape - 1) * exp(-self.rate * x)

    def cdf(self, x: Expr) -> Expr:
        return Univariate.cdf(Exponential(self.rate), x) if self.shape == 1 else None

    def quantile(self, level: Expr) -> Expr:
        # This gives log(4/3), where the printed formula gives -log(3/4).
        return log(1 / (1 - level)) / self.rate if self.shape == 1 else None

    def moment(self, order: int) -> Expr:
        return rising(self.shape, order) / self.rate**order

    def mgf(self, t: Expr) -> Expr:
        return (self.rate / (self.rate - t)) ** self.shape

    def mgf_exists(self, t: Expr) -> Condition:
        return t < self.rate

    def plus(self, other: Univariate) -> Univariate | None:
        if isinstance(self, ChiSquared) and isinstance(other, ChiSquared):
            return ChiSquared(self.df + other.df)
        if not isinstance(other, GammaLike) or other.rate != self.rate:
            return None
        return Gamma(self.shape + other.shape, self.rate)

    def affine(self, slope: Expr, shift: Expr) -> Univariate | None:
        if shift != 0 or not slope.is_positive:
            return None
        if slope == 1:
            return self
        rate = self.rate / slope
        return Exponential(rate) if self.shape == 1 else Gamma(self.shape, rate)


@dataclass(frozen=True)
class Exponential(GammaLike):
    """A waiting time without memory, whose mean is 1/rate.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Exponential(mean=5))).P("X > 10")
    exp(-2)
    """

    rate: Expr

    shape = S.One
    positional = ("rate",)
    forms = (("rate",), ("mean",))
    needs: ClassVar = {"rate": f.POSITIVE, "mean": f.POSITIVE}
    letters: ClassVar = {"rate": "m", "mean": "m"}
    formulas = Formulas(
        E="1 / m",
        Var="1 / m^2",
        at="m * exp(-m * x)",
        above="exp(-m * x)",
        quantile="-log(1 - x) / m",
        mgf="m / (m - x)",
    )
    variants: ClassVar = {
        "mean": Formulas(
            E="m",
            Var="m^2",
            at="exp(-(x / m)) / m",
            above="exp(-(x / m))",
            quantile="-m * log(1 - x)",
            mgf="1 / (1 - m * x)",
        )
    }

    @classmethod
    def of(cls, **given: Expr) -> Self:
        return cls(given["rate"] if "rate" in given else 1 / given["mean"])


@dataclass(frozen=True)
class Gamma(GammaLike):
    """Takes the shape, and `rate` or `scale` by name.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Gamma(3, rate=2))).E("X")
    3/2
    """

    shape: Expr
    rate: Expr

    positional = ("shape",)
    forms = (("shape", "rate"), ("shape", "scale"))
    needs: ClassVar = dict.fromkeys(("shape", "rate", "scale"), f.POSITIVE)
    disagreement = "Its second number is the rate in some textbooks, and the scale in others."
    letters: ClassVar = {"shape": "a", "rate": "m", "scale": "b"}
    formulas = Formulas(E="a / m", Var="a / m^2", mgf="(m / (m - x))^a")
    variants: ClassVar = {"scale": Formulas(E="a * b", Var="a * b^2", mgf="(1 - b * x)^(-a)")}

    @classmethod
    def of(cls, **given: Expr) -> Self:
        return cls(given["shape"], given["rate"] if "rate" in given else 1 / given["scale"])


@dataclass(frozen=True)
class ChiSquared(GammaLike):
    """The sum of the squares of `df` independent standard normal variables.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.ChiSquared(4))).Var("X")
    8
    """

    df: Expr

    rate = S.Half
    needs: ClassVar = {"df": f.POSITIVE}
    letters: ClassVar = {"df": "n"}
    formulas = Formulas(E="n", Var="2 * n", mgf="(1 - 2 * x)^(-n / 2)")

    @property
    def shape(self) -> Expr:
        return self.df / 2


@dataclass(frozen=True)
class Beta(Univariate):
    """A density on (0, 1) in proportion to x^(a - 1) (1 - x)^(b - 1).

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Beta(2, 3))).E("X")
    2/5
    """

    a: Expr
    b: Expr

    needs: ClassVar = {"a": f.POSITIVE, "b": f.POSITIVE}
    formulas = Formulas(E="a / (a + b)", Var="a * b / ((a + b)^2 * (a + b + 1))")
    support = S.Zero, S.One

    def at(self, x: Expr) -> Expr:
        constant = gamma(self.a + self.b) / (gamma(self.a) * gamma(self.b))
        return constant * x ** (self.a - 1) * (1 - x) ** (self.b - 1)

    def moment(self, order: int) -> Expr:
        return rising(self.a, order) / rising(self.a + self.b, order)


@dataclass(frozen=True)
class Normal(Univariate):
    """Takes the mean, and `sd` or `variance` by name.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Normal(mean=77, sd=5))).P("X < 83")
    Phi(6/5)
    """

    mu: Expr
    sd: Expr

    positional = ("mean",)
    forms = (("mean", "sd"), ("mean", "variance"))
    needs: ClassVar = {"mean": f.REAL, "sd": f.POSITIVE, "variance": f.POSITIVE}
    disagreement = "Its second number is the variance in some textbooks, and the sd in others."
    letters: ClassVar = {"mean": "m", "sd": "s", "variance": "v"}
    implied: ClassVar = {"v": "s^2", "s": "sqrt(v)"}
    formulas = Formulas(
        E="m",
        Var="v",
        SD="s",
        at="exp(-((x - m)^2 / (2 * v))) / (s * sqrt(2 * pi))",
        quantile="m + s * PhiInverse(x)",
        mgf="exp(m * x + v * x^2 / 2)",
    )
    support = -oo, oo

    @classmethod
    def of(cls, **given: Expr) -> Self:
        return cls(given["mean"], given["sd"] if "sd" in given else sqrt(given["variance"]))

    def cdf(self, x: Expr) -> Expr:
        return Phi((x - self.mu) / self.sd)

    def moment(self, order: int) -> Expr:
        return Add(*[
            binomial(order, j) * factorial2(j - 1) * self.sd**j * self.mu ** (order - j)
            for j in range(0, order + 1, 2)
        ])  # fmt: skip

    def plus(self, other: Univariate) -> Univariate | None:
        if not isinstance(other, Normal):
            return None
        return Normal(self.mu + other.mu, sqrt(self.variance + other.variance))

    def affine(self, slope: Expr, shift: Expr) -> Univariate | None:
        return Normal(slope * self.mu + shift, abs(slope) * self.sd)


@dataclass(frozen=True)
class Cauchy(Univariate):
    """A density in proportion to 1/(scale^2 + (x - location)^2). It has no mean.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Cauchy())).P("X > 1")
    1/4
    """

    location: Expr = S.Zero
    scale: Expr = S.One

    needs: ClassVar = {"location": f.REAL, "scale": f.POSITIVE}
    letters: ClassVar = {"location": "c", "scale": "b"}
    formulas = Formulas(
        above="1/2 - atan((x - c) / b) / pi", quantile="c + b * tan(pi * (x - 1/2))"
    )
    support = -oo, oo

    def at(self, x: Expr) -> Expr:
        return self.scale / (pi * (self.scale**2 + (x - self.location) ** 2))

    def mgf(self, t: Expr) -> Expr:
        return S.One

    def mgf_exists(self, t: Expr) -> Condition:
        return Eq(t, 0)

    def plus(self, other: Univariate) -> Univariate | None:
        if not isinstance(other, Cauchy):
            return None
        return Cauchy(self.location + other.location, self.scale + other.scale)

    def affine(self, slope: Expr, shift: Expr) -> Univariate | None:
        return Cauchy(slope * self.location + shift, abs(slope) * self.scale)
