"""The named families that have a density."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from sympy import Add, Eq, S, atan, exp, factorial2, log, nan, oo, pi, sqrt, tan

from exactprob.algebra.normal import Phi, PhiInverse
from exactprob.algebra.sizes import binomial, gamma, power
from exactprob.laws import family as f
from exactprob.laws.family import Univariate, rising


@dataclass(frozen=True)
class Uniform(Univariate):
    a: Any
    b: Any

    forms = (positional := ("a", "b"),)
    needs: ClassVar = {"a": f.REAL, "b": f.REAL}

    def relations(self) -> Iterator[tuple[Any, str]]:
        yield self.a < self.b, "a must be below b"

    @property
    def support(self) -> tuple[Any, Any]:
        return self.a, self.b

    def at(self, x: Any) -> Any:
        return 1 / (self.b - self.a)

    def cdf(self, x: Any) -> Any:
        return (x - self.a) / (self.b - self.a)

    def quantile(self, level: Any) -> Any:
        return self.a + level * (self.b - self.a)

    @property
    def mean(self) -> Any:
        return (self.a + self.b) / 2

    @property
    def variance(self) -> Any:
        return (self.b - self.a) ** 2 / 12

    def moment(self, order: int) -> Any:
        return Add(*[self.a**j * self.b ** (order - j) for j in range(order + 1)]) / (order + 1)

    def mgf(self, t: Any) -> Any:
        return (exp(t * self.b) - exp(t * self.a)) / (t * (self.b - self.a)) if t else S.One

    def affine(self, slope: Any, shift: Any) -> Univariate | None:
        ends = slope * self.a + shift, slope * self.b + shift
        if slope.is_positive:
            return Uniform(*ends)
        return Uniform(*reversed(ends)) if slope.is_negative else None


class GammaLike(Univariate):
    """The Gamma laws, under any of their names."""

    shape: Any
    rate: Any

    @property
    def support(self) -> tuple[Any, Any]:
        return S.Zero, oo

    def at(self, x: Any) -> Any:
        constant = power(self.rate, self.shape) / gamma(self.shape)
        return constant * x ** (self.shape - 1) * exp(-self.rate * x)

    def cdf(self, x: Any) -> Any:
        return 1 - exp(-self.rate * x) if self.shape == 1 else None

    def quantile(self, level: Any) -> Any:
        return log(1 / (1 - level)) / self.rate if self.shape == 1 else None

    @property
    def mean(self) -> Any:
        return self.shape / self.rate

    @property
    def variance(self) -> Any:
        return self.shape / self.rate**2

    def moment(self, order: int) -> Any:
        return rising(self.shape, order) / self.rate**order

    def mgf(self, t: Any) -> Any:
        return (self.rate / (self.rate - t)) ** self.shape

    def mgf_exists(self, t: Any) -> Any:
        return t < self.rate

    def plus(self, other: Any) -> Univariate | None:
        if isinstance(self, ChiSquared) and isinstance(other, ChiSquared):
            return ChiSquared(self.df + other.df)
        alike = isinstance(other, GammaLike) and other.rate == self.rate
        return Gamma(self.shape + other.shape, self.rate) if alike else None

    def affine(self, slope: Any, shift: Any) -> Univariate | None:
        if shift != 0 or not slope.is_positive:
            return None
        if slope == 1:
            return self
        rate = self.rate / slope
        return Exponential(rate) if self.shape == 1 else Gamma(self.shape, rate)


@dataclass(frozen=True)
class Exponential(GammaLike):
    rate: Any

    shape = S.One
    positional = ("rate",)
    forms = (("rate",), ("mean",))
    needs: ClassVar = {"rate": f.POSITIVE, "mean": f.POSITIVE}

    @classmethod
    def of(cls, **given: Any) -> Self:
        return cls(given["rate"] if "rate" in given else 1 / given["mean"])


@dataclass(frozen=True)
class Gamma(GammaLike):
    shape: Any
    rate: Any

    positional = ("shape",)
    forms = (("shape", "rate"), ("shape", "scale"))
    needs: ClassVar = dict.fromkeys(("shape", "rate", "scale"), f.POSITIVE)
    disagreement = "Its second number is the rate in some textbooks, and the scale in others."

    @classmethod
    def of(cls, **given: Any) -> Self:
        return cls(given["shape"], given["rate"] if "rate" in given else 1 / given["scale"])


@dataclass(frozen=True)
class ChiSquared(GammaLike):
    df: Any

    rate = S.Half
    forms = (positional := ("df",),)
    needs: ClassVar = {"df": f.POSITIVE}

    @property
    def shape(self) -> Any:
        return self.df / 2


@dataclass(frozen=True)
class Beta(Univariate):
    a: Any
    b: Any

    forms = (positional := ("a", "b"),)
    needs: ClassVar = {"a": f.POSITIVE, "b": f.POSITIVE}

    @property
    def support(self) -> tuple[Any, Any]:
        return S.Zero, S.One

    def at(self, x: Any) -> Any:
        constant = gamma(self.a + self.b) / (gamma(self.a) * gamma(self.b))
        return constant * x ** (self.a - 1) * (1 - x) ** (self.b - 1)

    @property
    def mean(self) -> Any:
        return self.a / (self.a + self.b)

    @property
    def variance(self) -> Any:
        return self.a * self.b / ((self.a + self.b) ** 2 * (self.a + self.b + 1))

    def moment(self, order: int) -> Any:
        return rising(self.a, order) / rising(self.a + self.b, order)


@dataclass(frozen=True)
class Normal(Univariate):
    mu: Any
    sd: Any

    positional = ("mean",)
    forms = (("mean", "sd"), ("mean", "variance"))
    needs: ClassVar = {"mean": f.REAL, "sd": f.POSITIVE, "variance": f.POSITIVE}
    disagreement = "Its second number is the variance in some textbooks, and the sd in others."

    @classmethod
    def of(cls, **given: Any) -> Self:
        return cls(given["mean"], given["sd"] if "sd" in given else sqrt(given["variance"]))

    @property
    def support(self) -> tuple[Any, Any]:
        return -oo, oo

    def at(self, x: Any) -> Any:
        return exp(-((x - self.mu) ** 2) / (2 * self.variance)) / (self.sd * sqrt(2 * pi))

    def cdf(self, x: Any) -> Any:
        return Phi((x - self.mu) / self.sd)

    def quantile(self, level: Any) -> Any:
        return self.mu + self.sd * PhiInverse(level)

    @property
    def mean(self) -> Any:
        return self.mu

    @property
    def variance(self) -> Any:
        return self.sd**2

    def moment(self, order: int) -> Any:
        return Add(*[
            binomial(order, j) * factorial2(j - 1) * self.sd**j * self.mu ** (order - j)
            for j in range(0, order + 1, 2)
        ])  # fmt: skip

    def mgf(self, t: Any) -> Any:
        return exp(self.mu * t + self.variance * t**2 / 2)

    def plus(self, other: Any) -> Univariate | None:
        if not isinstance(other, Normal):
            return None
        return Normal(self.mu + other.mu, sqrt(self.variance + other.variance))

    def affine(self, slope: Any, shift: Any) -> Univariate | None:
        return Normal(slope * self.mu + shift, abs(slope) * self.sd)


@dataclass(frozen=True)
class Cauchy(Univariate):
    location: Any
    scale: Any

    forms = (positional := ("location", "scale"),)
    needs: ClassVar = {"location": f.REAL, "scale": f.POSITIVE}

    @property
    def support(self) -> tuple[Any, Any]:
        return -oo, oo

    def at(self, x: Any) -> Any:
        return self.scale / (pi * (self.scale**2 + (x - self.location) ** 2))

    def cdf(self, x: Any) -> Any:
        return S.Half + atan((x - self.location) / self.scale) / pi

    def quantile(self, level: Any) -> Any:
        return self.location + self.scale * tan(pi * (level - S.Half))

    @property
    def mean(self) -> Any:
        return nan

    @property
    def variance(self) -> Any:
        return nan

    def mgf(self, t: Any) -> Any:
        return S.One

    def mgf_exists(self, t: Any) -> Any:
        return Eq(t, 0)

    def plus(self, other: Any) -> Univariate | None:
        if not isinstance(other, Cauchy):
            return None
        return Cauchy(self.location + other.location, self.scale + other.scale)

    def affine(self, slope: Any, shift: Any) -> Univariate | None:
        return Cauchy(slope * self.location + shift, abs(slope) * self.scale)
