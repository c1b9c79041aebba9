"""Chooses the stretch of an axis, and evaluates a formula along it."""

import math
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Misuse
from exactprob.figures.pen import Pen

MOST_BARS = 300
_SAMPLES = 160
Window = tuple[float | None, float | None]


def height(formula: sympy.Expr, symbol: sympy.Symbol, x: float) -> float:
    """NaN where the formula has no real value."""
    deadline.check()
    try:
        value = float(formula.xreplace({symbol: sympy.Rational(x)}))
    except (TypeError, ValueError, ZeroDivisionError):
        return math.nan
    return value if math.isfinite(value) else math.nan


def window_of(pen: Pen, low: object, high: object) -> Window:
    ends = [None if end is None else pen.exact(pen.read(end, "term")) for end in (low, high)]
    if not all(end is None or (end.is_number and abs(end) < 1e100) for end in ends):
        raise Misuse("The ends of an axis must be finite numbers.")
    first, last = (None if end is None else float(end) for end in ends)
    return first, last


def span(window: Window, low: float, high: float) -> tuple[float, float]:
    """The ends that the caller gave, and else these."""
    low, high = (own if end is None else end for end, own in zip(window, (low, high), strict=True))
    if not math.isfinite(high - low) or high - low <= 1e-9 * abs(high):
        raise Misuse(
            f"An axis cannot run from {low:g} to {high:g}. Give its ends: low=0, high=10 in "
            "Python, or `from 0 to 10` in a worksheet."
        )
    return low, high


def grid(low: float, high: float) -> list[float]:
    return [low + (high - low) * step / _SAMPLES for step in range(_SAMPLES)] + [high]


def integers(low: float, high: float) -> list[Any]:
    require_few(math.floor(high) - math.ceil(low) + 1)
    return list(range(math.ceil(low), math.floor(high) + 1))


def require_few(count: int) -> None:
    if not 0 < count <= MOST_BARS:
        raise Misuse(
            f"This plot would have {count:,} values, and takes from 1 to {MOST_BARS}. Give other "
            "ends: low= and high= in Python, or `from … to …` in a worksheet."
        )
