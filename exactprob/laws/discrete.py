"""The named families on the whole numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from sympy import Add, Max, Min, S, bernoulli, exp, oo

from exactprob.algebra.sizes import binomial, factorial, power
from exactprob.laws import family as f
from exactprob.laws.family import Need, Univariate, falling, rising


class Discrete(Univariate):
    discrete = True


class _Trials(Discrete):
    """Successes in n independent trials."""

    n: Any
    p: Any

    @property
    def support(self) -> tuple[Any, Any]:
        return S.Zero, self.n

    def at(self, x: Any) -> Any:
        ways = 1 if self.n == 1 else binomial(self.n, x)
        return ways * self.p**x * (1 - self.p) ** (self.n - x)

    @property
    def mean(self) -> Any:
        return self.n * self.p

    @property
    def variance(self) -> Any:
        return self.n * self.p * (1 - self.p)

    def mgf(self, t: Any) -> Any:
        return (1 - self.p + self.p * exp(t)) ** self.n

    def falling_moment(self, order: int) -> Any:
        return falling(self.n, order) * self.p**order

    def plus(self, other: Any) -> Univariate | None:
        alike = isinstance(other, _Trials) and other.p == self.p
        return Binomial(self.n + other.n, self.p) if alike else None

    def affine(self, slope: Any, shift: Any) -> Univariate | None:
        failures = slope == -1 and shift == self.n
        return Binomial(self.n, 1 - self.p) if failures else super().affine(slope, shift)


@dataclass(frozen=True)
class Bernoulli(_Trials):
    p: Any

    n = S.One
    forms = (positional := ("p",),)
    needs: ClassVar = {"p": f.CHANCE}


@dataclass(frozen=True)
class Binomial(_Trials):
    n: Any
    p: Any

    forms = (positional := ("n", "p"),)
    needs: ClassVar = {"n": f.COUNT, "p": f.CHANCE}


class _EquallyLikely(Discrete):
    @property
    def size(self) -> Any:
        return self.support[1] - self.support[0] + 1

    def at(self, x: Any) -> Any:
        return 1 / self.size

    def cdf(self, x: Any) -> Any:
        return (x - self.support[0] + 1) / self.size

    @property
    def mean(self) -> Any:
        return Add(*self.support) / 2

    @property
    def variance(self) -> Any:
        return (self.size**2 - 1) / 12

    def moment(self, order: int) -> Any:
        low, high = self.support
        total = (bernoulli(order + 1, high + 1) - bernoulli(order + 1, low)) / (order + 1)
        return (total / self.size).cancel()


@dataclass(frozen=True)
class Die(_EquallyLikely):
    n: Any

    forms = (positional := ("n",),)
    needs: ClassVar = {"n": f.POSITIVE_COUNT}

    @property
    def support(self) -> tuple[Any, Any]:
        return S.One, self.n


@dataclass(frozen=True)
class DiscreteUniform(_EquallyLikely):
    a: Any
    b: Any

    forms = (positional := ("a", "b"),)
    needs: ClassVar = {"a": f.WHOLE, "b": f.WHOLE}

    def relations(self) -> Iterator[tuple[Any, str]]:
        yield self.a <= self.b, "a must be at most b"

    @property
    def support(self) -> tuple[Any, Any]:
        return self.a, self.b


class _Failures(Discrete):
    """`start` plus the failures before success number r."""

    r: Any
    p: Any
    start: Any

    @property
    def support(self) -> tuple[Any, Any]:
        return self.start, oo

    def at(self, x: Any) -> Any:
        failures = x - self.start
        ways = binomial(failures + self.r - 1, self.r - 1)
        return ways * power(self.p, self.r) * (1 - self.p) ** failures

    def cdf(self, x: Any) -> Any:
        return 1 - (1 - self.p) ** (x - self.start + 1) if self.r == 1 else None

    @property
    def mean(self) -> Any:
        return self.r / self.p if self.start == self.r else self.r * (1 - self.p) / self.p

    @property
    def variance(self) -> Any:
        return self.r * (1 - self.p) / self.p**2

    def mgf(self, t: Any) -> Any:
        return exp(t * self.start) * (self.p / (1 - (1 - self.p) * exp(t))) ** self.r

    def mgf_exists(self, t: Any) -> Any:
        return (1 - self.p) * exp(t) < 1

    def falling_moment(self, order: int) -> Any:
        odds = (1 - self.p) / self.p
        return Add(*[
            binomial(order, j) * falling(self.start, order - j) * rising(self.r, j) * odds**j
            for j in range(order + 1)
        ])  # fmt: skip

    def plus(self, other: Any) -> Univariate | None:
        if not isinstance(other, _Failures) or other.p != self.p:
            return None
        r, start = self.r + other.r, self.start + other.start
        return NegativeBinomial(r, self.p, start) if start in (0, r) else None


@dataclass(frozen=True)
class Geometric(_Failures):
    p: Any
    start: Any = S.One

    r = S.One
    positional = ("p",)
    forms = (("p",), ("p", "start"))
    needs: ClassVar = {
        "p": f.POSITIVE_CHANCE,
        "start": Need("1 to count trials, or 0 to count failures", lambda x: S(x in (0, 1))),
    }


@dataclass(frozen=True)
class NegativeBinomial(_Failures):
    r: Any
    p: Any
    start: Any

    positional = ("r", "p")
    forms = (("r", "p", "counts"),)
    needs: ClassVar = {"r": f.POSITIVE_COUNT, "p": f.POSITIVE_CHANCE}
    disagreement = 'Textbooks count either "trials" or "failures" up to success number r.'

    @classmethod
    def of(cls, **given: Any) -> Self:
        return cls(given["r"], given["p"], given["r"] if given["counts"] == "trials" else S.Zero)


@dataclass(frozen=True)
class Hypergeometric(Discrete):
    total: Any
    successes: Any
    draws: Any

    forms = (("total", "successes", "draws"), ("successes", "failures", "draws"))
    needs: ClassVar = dict.fromkeys(("total", "successes", "failures", "draws"), f.COUNT)
    disagreement = "Textbooks put its three numbers in different orders."

    @classmethod
    def of(cls, **given: Any) -> Self:
        total = given["total"] if "total" in given else given["successes"] + given["failures"]
        return cls(total, given["successes"], given["draws"])

    def relations(self) -> Iterator[tuple[Any, str]]:
        yield self.total >= 1, "there must be something to draw"
        yield self.successes <= self.total, "successes must be at most the total"
        yield self.draws <= self.total, "draws must be at most the total"

    @property
    def support(self) -> tuple[Any, Any]:
        return Max(0, self.draws + self.successes - self.total), Min(self.draws, self.successes)

    def at(self, x: Any) -> Any:
        ways = binomial(self.successes, x) * binomial(self.total - self.successes, self.draws - x)
        return ways / binomial(self.total, self.draws)

    @property
    def mean(self) -> Any:
        return self.draws * self.successes / self.total

    @property
    def variance(self) -> Any:
        if self.total == 1:
            return S.Zero
        unseen = (self.total - self.draws) / (self.total - 1)
        return self.mean * (1 - self.successes / self.total) * unseen

    def falling_moment(self, order: int) -> Any:
        ways = falling(self.draws, order) * falling(self.successes, order)
        return ways and ways / falling(self.total, order)


@dataclass(frozen=True)
class Poisson(Discrete):
    rate: Any

    positional = ("rate",)
    forms = (("rate",), ("mean",))
    needs: ClassVar = {"rate": f.NOT_NEGATIVE, "mean": f.NOT_NEGATIVE}

    @classmethod
    def of(cls, **given: Any) -> Self:
        return cls(*given.values())

    @property
    def support(self) -> tuple[Any, Any]:
        return S.Zero, oo

    def at(self, x: Any) -> Any:
        return exp(-self.rate) * self.rate**x / factorial(x)

    @property
    def mean(self) -> Any:
        return self.rate

    @property
    def variance(self) -> Any:
        return self.rate

    def mgf(self, t: Any) -> Any:
        return exp(self.rate * (exp(t) - 1))

    def falling_moment(self, order: int) -> Any:
        return self.rate**order

    def plus(self, other: Any) -> Univariate | None:
        return Poisson(self.rate + other.rate) if isinstance(other, Poisson) else None
