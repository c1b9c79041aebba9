"""The axes of a plot: their stretch, their round numbers, and a formula's heights along them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy

from exactprob import printing
from exactprob.algebra import deadline
from exactprob.errors import Misuse
from exactprob.figures.pen import Pen
from exactprob.figures.primitives import Label, Path, Point, Shape, Text

WIDE, HIGH = 260.0, 130.0
MOST_BARS = 300
_SAMPLES = 160
Window = tuple[float | None, float | None]


@dataclass(frozen=True)
class Axes:
    """The values at the edges of the plot."""

    left: float
    right: float
    bottom: float
    top: float

    def at(self, x: float, y: float) -> Point:
        across = (x - self.left) / (self.right - self.left)
        return WIDE * across, HIGH * (y - self.bottom) / (self.top - self.bottom)

    def shapes(
        self, pen: Pen, across: Label, up: Label, marks: dict[float, Label] | None = None
    ) -> Iterator[Shape]:
        """`marks` stand along the horizontal axis in place of round numbers."""
        yield Path(((0, HIGH + 4), (0, 0), (WIDE + 4, 0)))
        free = -math.inf
        for value, label in (marks or ticks(pen, self.left, self.right)).items():
            text = Text(self.at(value, 0)[0], -12, label)
            yield Path(((text.x, 0), (text.x, -3)))
            if text.box.left > free:
                free = text.box.right + 3
                yield text
        for value, label in ticks(pen, self.bottom, self.top, 5).items():
            y = self.at(0, value)[1]
            yield from (Path(((0, y), (-3, y))), Text(-6, y, label, "right"))
        yield Text(WIDE / 2, -29, across)
        yield Text(0, HIGH + 12 + up.height / 2, up, "left")


def ticks(
    pen: Pen, low: float, high: float, most: int = 8, *, whole: bool = False
) -> dict[float, Label]:
    unit = Fraction(10) ** math.floor(math.log10((high - low) / most))
    step = next(unit * n for n in (1, 2, 5, 10) if (high - low) / (unit * n) <= most)
    step = max(step, Fraction(1)) if whole else step
    first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
    style = replace(pen.style, digits=15)
    values = (step * n for n in range(first, last + 1))
    return {float(value): pen.label(printing.rounded(value, style)) for value in values}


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
