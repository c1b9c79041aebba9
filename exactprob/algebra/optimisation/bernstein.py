"""Bounds polynomials on boxes by their Bernstein coefficients, which are the control points.

On an open interval a polynomial is a combination of its Bernstein coefficients with weights above
zero, and on a half-line the same is true of its Taylor coefficients at the end.
"""

import itertools
import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from exactprob.algebra.caching import cached_property

Polynomial = Mapping[tuple[int, ...], Fraction]
"""The coefficient of each product of powers."""

Values = tuple[Fraction, ...]

_CLOSER = 100
_FAR = 10**12


@dataclass(frozen=True)
class Side:
    """One number, or all that lie strictly between two. An end of None is infinite."""

    low: Fraction | None
    high: Fraction | None
    whole: bool = False

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high

    @property
    def inside(self) -> Fraction:
        """A short number, well away from the ends."""
        low, high = self.low, self.high
        if low is None:
            return Fraction(0 if high is None else math.floor(high) - max(abs(high) // 1, 1))
        if high is None:
            return Fraction(math.ceil(low) + max(abs(low) // 1, 1))
        if self.is_point or self.whole:
            return low if self.is_point else Fraction((low + high) // 2)
        return simplest((2 * low + high) / 3, (low + 2 * high) / 3)

    def cut(self, cuts: Iterable[Fraction]) -> list["Side"]:
        """Its parts, in order."""
        if self.whole:
            cuts = [Fraction(near(cut)) for cut in cuts for near in (math.floor, math.ceil)]
        inner = sorted({cut for cut in cuts if self._surrounds(cut)})
        ends = itertools.pairwise([self.low, *[cut for cut in inner for _ in (0, 1)], self.high])
        parts = [Side(low, high, self.whole) for low, high in ends]
        return [part for part in parts if not part._is_empty]

    def _surrounds(self, x: Fraction) -> bool:
        return (self.low is None or self.low < x) and (self.high is None or x < self.high)

    @property
    def _is_empty(self) -> bool:
        return self.whole and self.low is not None and self.high == self.low + 1

    def cuts_towards(self, end: int) -> list[Fraction]:
        """Where to cut to come nearer to the low end (-1), the high end (1) or the middle (0).

        The simplest fraction inside is among them, so that any rational is met in the end.
        """
        low, high, middle = self.low, self.high, self.inside
        edge = low if end < 0 else high
        if end and edge is None:
            return [middle, end * (abs(middle) + 1) * _CLOSER]
        if end and edge is not None:
            step = (middle - edge) / _CLOSER
            return [middle, simplest(*sorted([edge + step, edge + 2 * step]))]
        if low is None or high is None:
            return [middle, *[middle * abs(middle)] * (abs(middle) > _CLOSER)]
        return [middle, simplest(low, high)]

    def controls(self, degree: int) -> list[tuple[Values, int]]:
        """The control values of 1, x, ..., x^degree, each with the end that it is the limit at."""
        low, high, powers = self.low, self.high, range(degree + 1)
        if self.is_point or not degree:
            return [(tuple(self.inside**k for k in powers), -1)]
        if low is not None and high is not None:
            rows = [tuple(_blossom(low, high, degree, j, k) for k in powers) for j in powers]
            return list(zip(rows, [-1, *[0] * (degree - 1), 1], strict=True))
        start, way = (high, -1) if low is None else (low, 1)
        assert start is not None
        rows = [
            tuple(way**j * math.comb(k, j) * start ** max(k - j, 0) for k in powers) for j in powers
        ]
        # So far out, a lower power is still in use only if the higher ones cost nothing.
        middle = way * (abs(start) > _FAR)
        return list(zip(rows, [-way, *[middle] * (degree - 1), way], strict=True))


@lru_cache(maxsize=1 << 12)
def _blossom(low: Fraction, high: Fraction, degree: int, j: int, k: int) -> Fraction:
    ways = [(math.comb(j, i) * math.comb(degree - j, k - i), i) for i in range(k + 1)]
    return sum((n * high**i * low ** (k - i) for n, i in ways), Fraction(0)) / math.comb(degree, k)


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator that lies strictly between two others."""
    if low < 0:
        return Fraction(0) if high > 0 else -simplest(-high, -low)
    whole = math.floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if whole == low:
        return whole + Fraction(1, math.floor(1 / (high - whole)) + 1)
    return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole))


@dataclass(frozen=True, eq=False)
class Box:
    """`label` is the caller's name for the space that the box lies in."""

    label: Hashable
    sides: tuple[Side, ...]
    polynomials: tuple[Polynomial, ...]
    splits: int = 0

    @property
    def inside(self) -> Values:
        return tuple(side.inside for side in self.sides)

    @cached_property
    def _degrees(self) -> list[int]:
        powers = [power for polynomial in self.polynomials for power in polynomial]
        return [max((p[i] for p in powers), default=0) for i in range(len(self.sides))]

    @cached_property
    def controls(self) -> dict[Values, tuple[int, ...]]:
        """Each control point that is not zero, with the end of each side that it lies at, or 0."""
        found = {}
        for corner in itertools.product(*map(Side.controls, self.sides, self._degrees)):
            rows, ends = [row for row, _ in corner], tuple(end for _, end in corner)
            values = tuple(_at(polynomial, rows) for polynomial in self.polynomials)
            if any(values):
                found[values] = ends
        return found

    def split(self, ends: tuple[int, ...]) -> Iterator["Box"]:
        """Its parts along one side, cut so as to shrink it round the control point at `ends`."""
        sides = [i for i, side in enumerate(self.sides) if self._degrees[i] and not side.is_point]
        if not sides:
            yield self
            return
        sides = [i for i in sides if not ends[i]] or sides
        i = sides[self.splits % len(sides)]
        for part in self.sides[i].cut(self.sides[i].cuts_towards(ends[i])):
            parts = (*self.sides[:i], part, *self.sides[i + 1 :])
            yield replace(self, sides=parts, splits=self.splits + 1)


def _at(polynomial: Polynomial, rows: list[Values]) -> Fraction:
    terms = (
        math.prod((row[k] for row, k in zip(rows, powers, strict=True)), start=scale)
        for powers, scale in polynomial.items()
    )
    return sum(terms, Fraction(0))
