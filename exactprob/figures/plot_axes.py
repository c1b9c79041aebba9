"""The axes of a plot: their stretch, their round numbers, and a formula's heights along them."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy

from exactprob import printing
from exactprob.algebra import deadline
from exactprob.errors import Misuse
from exactprob.figures.pen import Pen
from exactprob.figures.primitives import Box, Label, Path, Point, Shape, Text

WIDE, HIGH = 260.0, 130.0
MOST_BARS = 300
_SAMPLES = 160
Window = tuple[float | None, float | None]
Marks = dict[float, Label]


@dataclass(frozen=True)
class Axes:
    """The values at the edges of the plot, and its size in points."""

    left: float
    right: float
    bottom: float
    top: float
    wide: float = WIDE
    high: float = HIGH

    def at(self, x: float, y: float) -> Point:
        across = (x - self.left) / (self.right - self.left)
        return self.wide * across, self.high * (y - self.bottom) / (self.top - self.bottom)

    def shapes(
        self,
        pen: Pen,
        across: Label,
        up: Label,
        marks: Marks | None = None,
        rungs: Marks | None = None,
    ) -> Iterator[Shape]:
        """`marks` stand along the horizontal axis in place of round numbers, and `rungs` up."""
        yield Path(((0, self.high + 4), (0, 0), (self.wide + 4, 0)))
        texts = []
        for value, label in (marks or ticks(pen, self.left, self.right)).items():
            texts.append(Text(x := self.at(value, 0)[0], -12, label))
            yield Path(((x, 0), (x, -3)))
        for value, label in (rungs or ticks(pen, self.bottom, self.top, 5)).items():
            texts.append(Text(-6, y := self.at(0, value)[1], label, "right"))
            yield Path(((0, y), (-3, y)))
        taken: list[Box] = []
        for text in texts:
            if not any(map(text.box.meets, taken)):
                taken.append(replace(text.box, left=text.box.left - 3, right=text.box.right + 3))
                yield text
        yield Text(self.wide / 2, -29, across)
        yield Text(0, self.high + 12 + up.height / 2, up, "left")


def ticks(pen: Pen, low: float, high: float, most: int = 8, *, whole: bool = False) -> Marks:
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


def refined(xs: list[float], kind: Callable[[float], object]) -> Iterator[float]:
    """The points, with one more close to each side of every change of `kind`."""
    yield xs[0]
    for (left, before), (end, after) in itertools.pairwise((x, kind(x)) for x in xs):
        if before != after:
            right = end
            for _ in range(8):
                middle = (left + right) / 2
                left, right = (middle, right) if kind(middle) == before else (left, middle)
            yield from (left, right)
        yield end
