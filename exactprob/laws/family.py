"""What every named family of laws provides. An instance is one law, with SymPy parameters."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import sympy
from sympy.functions.combinatorial.numbers import stirling


@dataclass(frozen=True)
class Need:
    """What a parameter has to be; `wording` completes "must be ..."."""

    wording: str
    holds: Callable[[Any], Any]


def whole(x: Any) -> Any:
    return sympy.Contains(x, sympy.S.Integers)


REAL = Need("a finite number", lambda x: sympy.true)
POSITIVE = Need("positive", lambda x: x > 0)
NOT_NEGATIVE = Need("zero or more", lambda x: x >= 0)
CHANCE = Need("between 0 and 1", lambda x: (x >= 0) & (x <= 1))
POSITIVE_CHANCE = Need("above 0 and at most 1", lambda x: (x > 0) & (x <= 1))
WHOLE = Need("a whole number", whole)
COUNT = Need("a whole number, 0 or more", lambda x: whole(x) & (x >= 0))
POSITIVE_COUNT = Need("a whole number, 1 or more", lambda x: whole(x) & (x >= 1))


class Family:
    """`forms` are the sets of keywords that it takes, and `positional` those that need no name.

    `disagreement` says why the others need theirs.
    """

    forms: ClassVar[tuple[tuple[str, ...], ...]]
    positional: ClassVar[tuple[str, ...]] = ()
    needs: ClassVar[Mapping[str, Need]] = {}
    disagreement: ClassVar[str] = ""
    discrete: ClassVar[bool] = False

    @classmethod
    def of(cls, **given: Any) -> Self:
        """The law that has these keywords, in any of the `forms`."""
        return cls(**given)

    def relations(self) -> Iterator[tuple[Any, str]]:
        """Conditions that tie parameters to each other, each with its wording."""
        yield from ()

    @property
    def dimension(self) -> int:
        return 1


class Univariate(Family):
    """A law of one number. `at`, `cdf` and `quantile` are formulas that hold on the support."""

    @property
    def support(self) -> tuple[Any, Any]:
        """Its least and greatest values, which may be infinite."""
        raise NotImplementedError

    def at(self, x: Any) -> Any:
        """The pmf or density."""
        raise NotImplementedError

    @property
    def mean(self) -> Any:
        """It is nan where there is none."""
        raise NotImplementedError

    @property
    def variance(self) -> Any:
        raise NotImplementedError

    def cdf(self, x: Any) -> Any:
        """None where it is just the sum or integral of `at`."""
        return None

    def quantile(self, level: Any) -> Any:
        """None where it has no closed form."""
        return None

    def mgf(self, t: Any) -> Any:
        """E[exp(tX)] wherever `mgf_exists(t)`; None where it has no closed form."""
        return None

    def mgf_exists(self, t: Any) -> Any:
        return sympy.true

    def falling_moment(self, order: int) -> Any:
        """E[X (X - 1) ... (X - order + 1)], for the families where that is the simpler kind."""
        return None

    def moment(self, order: int) -> Any:
        """E[X^order], or None."""
        if self.falling_moment(0) is None:
            return None
        return sympy.Add(*[stirling(order, j) * self.falling_moment(j) for j in range(order + 1)])

    def plus(self, other: Any) -> "Univariate | None":
        """The law of its sum with an independent variable, if that is in a named family."""
        return None

    def affine(self, slope: Any, shift: Any) -> "Univariate | None":
        """The law of slope X + shift, if that is in a named family; `slope` is not zero."""
        return self if slope == 1 and shift == 0 else None


def rising(x: Any, count: int) -> Any:
    return sympy.Mul(*[x + j for j in range(count)])


def falling(x: Any, count: int) -> Any:
    return sympy.Mul(*[x - j for j in range(count)])
