"""The value of a formula at numbers, with its sums, integrals and limits worked out numerically."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any

import mpmath
import sympy

from exactprob.algebra import deadline

Point = Mapping[sympy.Symbol, Any]
Valued = Callable[[Point], Any]

FINE = mpmath.mp.clone()
FINE.dps = 60
_FAST = mpmath.fp
"""Integrands are taken in floats: an integral of an integral needs some 10,000 values."""
_MOST_TERMS, _MOST_OF_ENDLESS = 3000, 400
_NEARLY = 10**-22
_NEGLIGIBLE = 10**-18
_ROUGHEST = 10**-9
_FUNCTIONS = {
    "Abs": abs, "Max": max, "Min": min, "floor": math.floor, "ceiling": math.ceil,
    "Mod": operator.mod, "Not": operator.not_, "Equality": operator.eq, "Unequality": operator.ne,
    "LessThan": operator.le, "StrictLessThan": operator.lt, "GreaterThan": operator.ge,
    "StrictGreaterThan": operator.gt, "And": lambda *v: all(v), "Or": lambda *v: any(v),
    "Add": lambda *v: sum(v), "Mul": lambda *v: reduce(operator.mul, v), "Pow": operator.pow,
}  # fmt: skip
_OF_MPMATH = (
    "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "sign",
    "factorial", "binomial", "gamma", "beta", "erf", "harmonic",
)  # fmt: skip
_CONSTANTS = {sympy.E: +FINE.e, sympy.pi: +FINE.pi, sympy.oo: FINE.inf, -sympy.oo: FINE.ninf}
_POLES = (ArithmeticError, ValueError, TypeError, mpmath.libmp.NoConvergence)


class NoValue(ValueError):
    """A formula has no real value at a point, or none that can be trusted."""


def value_at(formula: sympy.Basic, point: Point) -> Any:
    """A finite real number or a truth value; otherwise None."""
    try:
        value = _compiled(formula, FINE)({x: FINE.convert(v) for x, v in point.items()})
    except _POLES:
        return None
    if isinstance(value, bool):
        return value
    value = FINE.convert(value)
    return value if isinstance(value, FINE.mpf) and FINE.isfinite(value) else None


@lru_cache(maxsize=4096)
def _compiled(formula: sympy.Basic, numbers: Any) -> Valued:
    if formula.is_Symbol:
        return operator.itemgetter(formula)
    if formula.is_Atom:
        constant = _constant(formula, numbers)
        return lambda _: constant
    match formula:
        case sympy.Piecewise():
            return _by_cases(formula, numbers)
        case sympy.Integral():
            return _integral(formula)
        case sympy.Sum() | sympy.Product():
            return _series(formula, numbers)
        case sympy.Limit():
            return _limit(formula)
        case sympy.Contains() if formula.args[1] is sympy.S.Integers:
            element = _compiled(formula.args[0], numbers)
            return lambda point: element(point) % 1 == 0
    function, parts = _function(formula, numbers), [_compiled(a, numbers) for a in formula.args]
    return lambda point: function(*[part(point) for part in parts])


def _constant(atom: sympy.Basic, numbers: Any) -> Any:
    if atom in (sympy.true, sympy.false):
        return bool(atom)
    if atom.is_Rational:
        return numbers.mpf(atom.p) / atom.q
    if atom not in _CONSTANTS:
        raise NoValue
    return numbers.mpf(_CONSTANTS[atom])


def _function(formula: sympy.Basic, numbers: Any) -> Any:
    name = type(formula).__name__
    if name == "Phi":
        return numbers.ncdf
    if name in _OF_MPMATH:
        return getattr(numbers, name)
    if name in _FUNCTIONS:
        return _FUNCTIONS[name]
    raise NoValue


def _by_cases(formula: sympy.Piecewise, numbers: Any) -> Valued:
    cases = [(_compiled(value, numbers), _compiled(when, numbers)) for value, when in formula.args]

    def value(point: Point) -> Any:
        for chosen, when in cases:
            if when(point):
                return chosen(point)
        raise NoValue

    return value


def _outermost(formula: Any, numbers: Any) -> tuple[sympy.Expr, sympy.Symbol, Valued, Valued]:
    """The body, the letter and the two limits of the last operation."""
    *inner, limits = formula.limits
    if len(limits) != 3:
        raise NoValue
    body = formula.func(formula.function, *inner) if inner else formula.function
    return body, limits[0], _compiled(limits[1], numbers), _compiled(limits[2], numbers)


def _series(formula: sympy.Sum | sympy.Product, numbers: Any) -> Valued:
    body, index, low, high = _outermost(formula, numbers)
    term = _compiled(body, numbers)
    join = numbers.fsum if isinstance(formula, sympy.Sum) else numbers.fprod

    def value(point: Point) -> Any:
        def at(k: int) -> Any:
            deadline.check(0)
            return term({**point, index: numbers.mpf(k)})

        first, last = low(point), high(point)
        if last == math.inf and isinstance(formula, sympy.Sum):
            if first == -math.inf:
                return _endless(at, 0, numbers) + _endless(lambda k: at(-k), 1, numbers)
            return _endless(at, int(first), numbers)
        if first % 1 or last % 1 or not -1 <= last - first <= _MOST_TERMS:
            raise NoValue
        return join(map(at, range(int(first), int(last) + 1)))

    return value


def _endless(term: Callable[[int], Any], first: int, numbers: Any) -> Any:
    """Terms that fall like a power are extrapolated, if they fall fast enough to have a sum."""
    totals, small = [numbers.zero], 0
    for k in range(first, first + _MOST_OF_ENDLESS):
        totals.append(totals[-1] + (latest := term(k)))
        small = small + 1 if abs(latest) <= _NEGLIGIBLE * abs(totals[-1]) else 0
        if small > 30:
            return totals[-1]
    rough, fine = (FINE.richardson(totals[:size])[0] for size in (40, 60))
    if not (abs(term(2 * k)) < abs(latest) / 3 and abs(rough - fine) < _ROUGHEST * abs(fine)):
        raise NoValue
    return fine


def _integral(formula: sympy.Integral) -> Valued:
    body, x, low, high = _outermost(formula, _FAST)
    curve = _compiled(body, _FAST)
    kinks = [part.lhs - part.rhs for part in body.atoms(sympy.Rel)]
    kinks += [part.args[0] for part in body.atoms(sympy.Abs)]
    lines = [
        _compiled(k, _FAST) for k in kinks if x in k.free_symbols <= formula.free_symbols | {x}
    ]

    def value(point: Point) -> float:
        deadline.check(0)
        floats = {letter: float(number) for letter, number in point.items()}

        def at(place: float) -> float:
            try:
                return float(curve({**floats, x: place}))
            except (OverflowError, ZeroDivisionError):
                # The rule looks very near each end, where floats give out and the weight is nil.
                if abs(place) < 50 and min(abs(place - start), abs(place - end)) > _ROUGHEST:
                    raise
                return 0.0

        start, end = float(low(floats)), float(high(floats))
        heights = [[line({**floats, x: place}) for place in (0.0, 1.0)] for line in lines]
        cuts = {0.0, *[a / (a - b) for a, b in heights if a != b]}
        inside = sorted(
            (c for c in cuts if min(start, end) < c < max(start, end)), reverse=end < start
        )
        parts = [_FAST.quad(at, ends, error=True) for ends in pairwise([start, *inside, end])]
        total = float(sum(part for part, _ in parts))
        if not sum(error for _, error in parts) <= _ROUGHEST * max(abs(total), 1e-3) < 1e3:
            raise NoValue
        return total

    return value


def _limit(formula: sympy.Limit) -> Valued:
    body, x, towards, side = formula.args
    curve, end = _compiled(body, FINE), _compiled(towards, FINE)

    def value(point: Point) -> Any:
        point = {letter: FINE.convert(number) for letter, number in point.items()}
        goal, gap = end(point), FINE.mpf(_NEARLY) * (-1 if str(side) == "-" else 1)
        far = FINE.sign(goal) * FINE.mpf(10) ** 20
        places = (far, 7 * far + 1) if FINE.isinf(goal) else (goal + gap, goal + gap / 7)
        near, nearer = (curve({**point, x: place}) for place in places)
        if not abs(near - nearer) <= _ROUGHEST * max(abs(near), 1):
            raise NoValue
        return FINE.chop(nearer, 10**-15)

    return value
