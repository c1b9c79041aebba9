"""The named families on the whole numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

from sympy import Add, Expr, Max, Min, S, bernoulli, exp, oo

from exactprob.algebra.kinds import Condition
from exactprob.algebra.sizes import binomial, power
from exactprob.laws import family as f
from exactprob.laws.family import Need, Requirement, Univariate, falling, rising
from exactprob.laws.textbook import Formulas


class Discrete(Univariate):
    discrete = True


class _Trials(Discrete):
    """Successes in n independent trials."""

    n: Expr
    p: Expr

    @property
    def support(self) -> tuple[Expr, Expr]:
        return S.Zero, self.n

    def falling_moment(self, order: int) -> Expr:
        return falling(self.n, order) * self.p**order

    def plus(self, other: Univariate) -> Univariate | None:
        if not isinstance(other, _Trials) or other.p != self.p:
            return None
        return Binomial(self.n + other.n, self.p)

    def affine(self, slope: Expr, shift: Expr) -> Univariate | None:
        failures = slope == -1 and shift == self.n
        return Binomial(self.n, 1 - self.p) if failures else super().affine(slope, shift)


@dataclass(frozen=True)
class Bernoulli(_Trials):
    """1 with probability p, and otherwise 0.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Bernoulli(0.3))).E("X")
    3/10
    """

    p: Expr

    n = S.One
    needs: ClassVar = {"p": f.CHANCE}
    formulas = Formulas(
        E="p", Var="p * (1 - p)", at="p^x * (1 - p)^(1 - x)", mgf="1 - p + p * exp(x)"
    )


@dataclass(frozen=True)
class Binomial(_Trials):
    """The successes in n independent trials.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Binomial(4, 0.5))).P("X = 2")
    3/8
    """

    n: Expr
    p: Expr

    needs: ClassVar = {"n": f.COUNT, "p": f.CHANCE}
    formulas = Formulas(
        E="n * p",
        Var="n * p * (1 - p)",
        at="binomial(n, x) * p^x * (1 - p)^(n - x)",
        mgf="(1 - p + p * exp(x))^n",
    )


class _EquallyLikely(Discrete):
    @property
    def size(self) -> Expr:
        return self.support[1] - self.support[0] + 1

    def cdf(self, x: Expr) -> Expr:
        return (x - self.support[0] + 1) / self.size

    def moment(self, order: int) -> Expr:
        low, high = self.support
        total = (bernoulli(order + 1, high + 1) - bernoulli(order + 1, low)) / (order + 1)
        return (total / self.size).cancel()


@dataclass(frozen=True)
class Die(_EquallyLikely):
    """Each of 1, ..., n with the same probability.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Die(6))).E("X")
    7/2
    """

    n: Expr

    needs: ClassVar = {"n": f.POSITIVE_COUNT}
    formulas = Formulas(E="(n + 1) / 2", Var="(n^2 - 1) / 12", at="1 / n")

    @property
    def support(self) -> tuple[Expr, Expr]:
        return S.One, self.n


@dataclass(frozen=True)
class DiscreteUniform(_EquallyLikely):
    """Each of the whole numbers a, ..., b with the same probability.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.DiscreteUniform(0, 9))).E("X")
    9/2
    """

    a: Expr
    b: Expr

    needs: ClassVar = {"a": f.WHOLE, "b": f.WHOLE}
    formulas = Formulas(E="(a + b) / 2", Var="((b - a + 1)^2 - 1) / 12", at="1 / (b - a + 1)")

    def relations(self) -> Iterator[Requirement]:
        yield self.a <= self.b, "a must be at most b"

    @property
    def support(self) -> tuple[Expr, Expr]:
        return self.a, self.b


class _Failures(Discrete):
    """`start` plus the failures before success number r."""

    r: Expr
    p: Expr
    start: Expr

    @property
    def support(self) -> tuple[Expr, Expr]:
        return self.start, oo

    def mgf(self, t: Expr) -> Expr:
        return exp(t * self.start) * (self.p / (1 - (1 - self.p) * exp(t))) ** self.r

    def mgf_exists(self, t: Expr) -> Condition:
        return (1 - self.p) * exp(t) < 1

    def falling_moment(self, order: int) -> Expr:
        odds = (1 - self.p) / self.p
        return Add(*[
            binomial(order, j) * falling(self.start, order - j) * rising(self.r, j) * odds**j
            for j in range(order + 1)
        ])  # fmt: skip

    def plus(self, other: Univariate) -> Univariate | None:
        if not isinstance(other, _Failures) or other.p != self.p:
            return None
        r, start = self.r + other.r, self.start + other.start
        return NegativeBinomial(r, self.p, start) if start in (0, r) else None


@dataclass(frozen=True)
class Geometric(_Failures):
    """The trials up to and including the first success; with `start=0`, the failures before it.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Geometric(0.5))).P("X > 3")
    1/8
    """

    p: Expr
    start: Expr = S.One

    r = S.One
    positional = ("p",)
    forms = (("p",), ("p", "start"))
    needs: ClassVar = {
        "p": f.POSITIVE_CHANCE,
        "start": Need("1 to count trials, or 0 to count failures", lambda x: S(x in (0, 1))),
    }
    formulas = Formulas(
        E="1 / p",
        Var="(1 - p) / p^2",
        at="(1 - p)^(x - 1) * p",
        above="(1 - p)^x",
        mgf="p * exp(x) / (1 - (1 - p) * exp(x))",
    )
    variants: ClassVar = {
        ("start", 0): formulas._replace(
            E="(1 - p) / p",
            at="(1 - p)^x * p",
            above="(1 - p)^(x + 1)",
            mgf="p / (1 - (1 - p) * exp(x))",
        )
    }

    def arguments(self) -> dict[str, Expr]:
        return {"p": self.p, "start": S.Zero} if self.start == 0 else {"p": self.p}


@dataclass(frozen=True)
class NegativeBinomial(_Failures):
    """The "trials" up to and including success number r, or the "failures" before it.

    >>> from exactprob import Population, Variable, laws
    >>> law = laws.NegativeBinomial(3, 0.5, counts="trials")
    >>> Population(Variable("X").follows(law)).E("X")
    6
    """

    r: Expr
    p: Expr
    start: Expr

    positional = ("r", "p")
    forms = (("r", "p", "counts"),)
    needs: ClassVar = {"r": f.POSITIVE_COUNT, "p": f.POSITIVE_CHANCE}
    disagreement = 'Textbooks count either "trials" or "failures" up to success number r.'
    formulas = Formulas(
        E="r / p",
        Var="r * (1 - p) / p^2",
        at="binomial(x - 1, r - 1) * p^r * (1 - p)^(x - r)",
        mgf="(p * exp(x) / (1 - (1 - p) * exp(x)))^r",
    )
    variants: ClassVar = {
        ("counts", "failures"): formulas._replace(
            E="r * (1 - p) / p",
            at="binomial(x + r - 1, x) * p^r * (1 - p)^x",
            mgf="(p / (1 - (1 - p) * exp(x)))^r",
        )
    }

    @classmethod
    def of(cls, **given: Expr) -> Self:
        return cls(given["r"], given["p"], given["r"] if given["counts"] == "trials" else S.Zero)

    def arguments(self) -> dict[str, Expr | str]:
        return {"r": self.r, "p": self.p, "counts": "failures" if self.start == 0 else "trials"}

    def at(self, x: Expr) -> Expr:
        # With r - 1 below, the binomial coefficient is a polynomial in x, and so can be summed.
        failures = x - self.start
        ways = binomial(failures + self.r - 1, self.r - 1)
        return ways * power(self.p, self.r) * (1 - self.p) ** failures

    def cdf(self, x: Expr) -> Expr:
        return Geometric(self.p, self.start).cdf(x) if self.r == 1 else None


@dataclass(frozen=True)
class Hypergeometric(Discrete):
    """The successes among draws without replacement. Give `total` or `failures`.

    >>> from exactprob import Population, Variable, laws
    >>> law = laws.Hypergeometric(total=52, successes=4, draws=13)
    >>> Population(Variable("X").follows(law)).E("X")
    1
    """

    total: Expr
    successes: Expr
    draws: Expr

    forms = (("total", "successes", "draws"), ("successes", "failures", "draws"))
    needs: ClassVar = dict.fromkeys(("total", "successes", "failures", "draws"), f.COUNT)
    disagreement = "Textbooks put its three numbers in different orders."
    letters: ClassVar = {"total": "N", "successes": "K", "draws": "n"}
    implied: ClassVar = {"N": "K + failures"}
    formulas = Formulas(
        E="n * (K / N)",
        Var="n * (K / N) * (1 - K / N) * ((N - n) / (N - 1))",
        at="binomial(K, x) * binomial(N - K, n - x) / binomial(N, n)",
    )

    @classmethod
    def of(cls, **given: Expr) -> Self:
        total = given["total"] if "total" in given else given["successes"] + given["failures"]
        return cls(total, given["successes"], given["draws"])

    def relations(self) -> Iterator[Requirement]:
        yield self.total >= 1, "there must be something to draw"
        yield self.successes <= self.total, "successes must be at most the total"
        yield self.draws <= self.total, "draws must be at most the total"

    @property
    def support(self) -> tuple[Expr, Expr]:
        return Max(0, self.draws + self.successes - self.total), Min(self.draws, self.successes)

    @property
    def variance(self) -> Expr:
        return S.Zero if self.total == 1 else super().variance

    def falling_moment(self, order: int) -> Expr:
        ways = falling(self.draws, order) * falling(self.successes, order)
        return ways and ways / falling(self.total, order)


@dataclass(frozen=True)
class Poisson(Discrete):
    """A count whose mean is `rate`.

    >>> from exactprob import Population, Variable, laws
    >>> Population(Variable("X").follows(laws.Poisson(2))).P("X = 0")
    exp(-2)
    """

    rate: Expr

    positional = ("rate",)
    forms = (("rate",), ("mean",))
    needs: ClassVar = {"rate": f.NOT_NEGATIVE, "mean": f.NOT_NEGATIVE}
    letters: ClassVar = {"rate": "m", "mean": "m"}
    formulas = Formulas(
        E="m", Var="m", at="exp(-m) * m^x / factorial(x)", mgf="exp(m * (exp(x) - 1))"
    )
    support = S.Zero, oo

    @classmethod
    def of(cls, **given: Expr) -> Self:
        return cls(*given.values())

    def falling_moment(self, order: int) -> Expr:
        return self.rate**order

    def plus(self, other: Univariate) -> Univariate | None:
        return Poisson(self.rate + other.rate) if isinstance(other, Poisson) else None

    def thinned(self, chance: Expr) -> "Poisson":
        """Of this many independent trials, the successes. They are independent of the failures."""
        return Poisson(self.rate * chance)
