"""Admissible values of the parameters, spread over their range, and formulas' values there.

The points are the same on every run. They can show that two formulas differ, never that they agree.
"""

import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.intervals import Span, as_span
from exactprob.algebra.kinds import Condition
from exactprob.algebra.reals import holds
from exactprob.errors import Undecided
from exactprob.inference.parameters import Parameters, Point, plain
from exactprob.inference.results import Conditions

_INSIDE, _ON_EDGES, _TRIES = 10, 14, 60
_SHARES = 101
"""A prime, so that a share of a range is seldom a special value by accident."""
_ROOM = 40
_SPECIAL = tuple(map(sympy.S, (0, 1, -1, 2, "1/2")))


def inner_points(region: Parameters, *formulas: sympy.Expr) -> tuple[Point, ...]:
    """Points in general position, with negative values where those are admissible."""
    return _drawn(region.conditions, _symbols(region, formulas), False)


def points(region: Parameters, *formulas: sympy.Expr) -> tuple[Point, ...]:
    """The inner points, and others on the boundaries, at 0 or 1, or with two values equal."""
    edges = _drawn(region.conditions, _symbols(region, formulas), True)
    return (*inner_points(region, *formulas), *edges)


def value_at(formula: sympy.Expr, point: Point) -> sympy.Expr | None:
    """None if it has no real value there. An infinite value counts as real."""
    return real_at(plain(formula), point)


def real_at(formula: sympy.Expr, point: Mapping[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    """As `value_at`, for a point in the formula's own symbols."""
    try:
        value = sympy.S(formula.xreplace(point))
        rounded = value if value.is_Rational else value.evalf(20)
    except (TypeError, ValueError, ZeroDivisionError):  # SymPy's words for a pole.
        return None
    return value if rounded.is_Number and rounded is not sympy.nan else None


def differ(left: sympy.Expr, right: sympy.Expr, point: Point) -> bool | None:
    """Whether they are seen to be unequal at the point; None if either has no value there."""
    a, b = value_at(left, point), value_at(right, point)
    if a is None or b is None:
        return None
    if a == b or a.is_infinite or b.is_infinite or (a - b).is_Rational:
        return bool(a != b)
    # What is left of an exact 0 by rounding changes with the precision.
    rough, fine = ((a - b).evalf(digits) for digits in (30, 160))
    return bool(fine.is_Float and rough.is_Float and abs(rough - fine) * 10**10 < abs(fine))


def _symbols(region: Parameters, formulas: Iterable[sympy.Expr]) -> tuple[sympy.Symbol, ...]:
    own = {sympy.Symbol(s.name) for formula in formulas for s in formula.free_symbols}
    return tuple(sorted(own.union(region.symbols), key=str))


@lru_cache(maxsize=256)
def _drawn(
    conditions: Conditions, symbols: tuple[sympy.Symbol, ...], on_edges: bool
) -> tuple[Point, ...]:
    if not symbols:
        return () if on_edges else ({},)
    region, chance = Parameters(conditions), random.Random(0)
    found: list[Point] = []
    for turn in range(_TRIES):
        deadline.check()
        point = _draw(region, symbols, turn if on_edges else None, chance)
        if point and point not in found and all(holds(c, point) for c in region.others):
            found.append(point)
        if len(found) == (_ON_EDGES if on_edges else _INSIDE):
            break
    if not found and not on_edges:
        with suppress(Undecided):
            if (only := region.point()) is not None:
                found.append({s: only.get(s, _inside(Span(), chance)) for s in symbols})
        deadline.check()
    return tuple(found)


def _draw(
    region: Parameters, symbols: tuple[sympy.Symbol, ...], turn: int | None, chance: random.Random
) -> Point | None:
    """Each symbol in the span that those before leave it; with a `turn`, at special values.

    The first turns put every symbol at its least, then at its greatest, then at 0, and so on.
    """
    point: Point = {}
    for symbol in sorted(symbols, key=lambda _: chance.random()):
        span = region.spans.get(symbol, Span())
        for bound in _bounds(symbol, region.others, point):
            span &= bound
        if span.is_empty:
            return None
        special = [span.low, span.high, *_SPECIAL, span.low + 1, *point.values()]
        if turn is not None and turn >= 2 + len(_SPECIAL):
            special.sort(key=lambda _: chance.random())
            first = 0 if chance.random() < 0.8 else len(special)
        else:
            first = len(special) if turn is None else turn
        options = (value for value in special[first:] if _has(span, value))
        point[symbol] = next(options, _inside(span, chance))
    return point


def _bounds(symbol: sympy.Symbol, conditions: Iterable[Condition], point: Point) -> Iterator[Span]:
    """Of the conditions that are linear in the symbol, once the point is put in."""
    for condition in conditions:
        if condition.is_Relational and condition.free_symbols - point.keys() == {symbol}:
            line = (condition.lhs - condition.rhs).xreplace(point).as_poly(symbol)
            if line is not None and line.degree() == 1:
                slope, shift = (_rational(c) for c in line.all_coeffs())
                if slope and shift is not None:
                    bound = as_span(condition.func(slope * symbol + shift, 0))
                    yield from bound[1:] if bound else ()


def _rational(number: sympy.Expr) -> sympy.Expr:
    rounded = number if number.is_Rational else number.evalf(12)
    return sympy.Rational(rounded) if rounded.is_Rational or rounded.is_Float else None


def _has(span: Span, value: sympy.Expr) -> bool:
    return bool(value.is_finite and not (span & Span(value, value, False, False)).is_empty)


def _inside(span: Span, chance: random.Random) -> sympy.Expr:
    share = sympy.Rational(1 + int(chance.random() * (_SHARES - 1)), _SHARES)
    if span.low.is_finite and span.high.is_finite:
        return span.inside(share)
    reach = sympy.floor(share * _ROOM) if span.whole else share / (1 - share**2)
    if span.low.is_finite or span.high.is_finite:
        return span.low + reach if span.low.is_finite else span.high - reach
    return reach if chance.random() < 0.5 else -reach
