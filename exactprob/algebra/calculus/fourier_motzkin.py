"""Fourier-Motzkin elimination, in which each part that is not linear is one more unknown."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Expr

from exactprob.errors import Undecided

_MOST_ROWS = 400
_ONE = sympy.S.One


class Row(NamedTuple):
    """The sum of its terms and its constant is positive, or if not `strict` at least zero."""

    terms: frozenset[tuple[Expr, Fraction]]
    constant: Fraction
    strict: bool


@lru_cache(maxsize=8192)
def row(expr: Expr, strict: bool) -> Row:
    spread = sympy.Add(*[sympy.expand_mul(term, deep=False) for term in sympy.Add.make_args(expr)])
    found = spread.as_coefficients_dict()
    if not all(c.is_Rational for c in found.values()):
        raise Undecided("No method here finds the sign of a formula with an infinite part.")
    slopes = {atom: Fraction(c.p, c.q) for atom, c in found.items()}
    constant = slopes.pop(_ONE, Fraction(0))
    return _scaled(slopes, constant, strict)


def _scaled(slopes: dict[Expr, Fraction], constant: Fraction, strict: bool) -> Row:
    """In coprime whole coefficients, so that a row of whole unknowns can be rounded."""
    slopes = {atom: slope for atom, slope in slopes.items() if slope}
    if not slopes:
        return Row(frozenset(), constant, strict)
    above = math.gcd(*[slope.numerator for slope in slopes.values()])
    scale = Fraction(math.lcm(*[slope.denominator for slope in slopes.values()]), above)
    constant *= scale
    if all(atom.is_integer for atom in slopes):
        constant = Fraction(math.ceil(constant) - 1 if strict else math.floor(constant))
        strict = False
    return Row(frozenset((atom, slope * scale) for atom, slope in slopes.items()), constant, strict)


def atoms(rows: Iterable[Row]) -> set[Expr]:
    return {atom for each in rows for atom, _ in each.terms}


def is_feasible(rows: Iterable[Row]) -> bool:
    """False only if the rows cannot all hold."""
    return _projected(rows, None) is not None


def extent(rows: Iterable[Row], unknown: Expr) -> tuple[Fraction | None, Fraction | None]:
    """Numbers between which the rows keep `unknown`."""
    lows: list[Fraction] = []
    highs: list[Fraction] = []
    for terms, constant, _ in _projected(rows, unknown) or ():
        if len(terms) == 1 and (slope := dict(terms).get(unknown)):
            (lows if slope > 0 else highs).append(-constant / slope)
    return max(lows, default=None), min(highs, default=None)


def _projected(rows: Iterable[Row], kept: Expr | None) -> list[Row] | None:
    while True:
        tightest: dict[frozenset[tuple[Expr, Fraction]], Row] = {}
        for each in rows:
            if not each.terms:
                if each.constant < 0 or (each.strict and each.constant == 0):
                    return None
            elif (old := tightest.get(each.terms)) is None or _slack(each) < _slack(old):
                tightest[each.terms] = each
        sides: dict[Expr, tuple[list[Row], list[Row]]] = {}
        for each in tightest.values():
            for atom, slope in each.terms:
                if atom != kept:
                    sides.setdefault(atom, ([], []))[slope < 0].append(each)
        if not sides or len(tightest) > _MOST_ROWS:
            return list(tightest.values())
        atom = min(sides, key=lambda atom: math.prod(map(len, sides[atom])))
        used = {each for side in sides[atom] for each in side}
        rows = [*(set(tightest.values()) - used), *_combined(atom, *sides[atom])]


def _slack(each: Row) -> tuple[Fraction, bool]:
    return each.constant, not each.strict


def _combined(atom: Expr, lows: list[Row], highs: list[Row]) -> Iterator[Row]:
    for low in lows:
        for high in highs:
            first, second = dict(low.terms), dict(high.terms)
            a, b = -second[atom], first[atom]
            slopes = {x: a * first.get(x, 0) + b * second.get(x, 0) for x in first | second}
            yield _scaled(slopes, a * low.constant + b * high.constant, low.strict or high.strict)
