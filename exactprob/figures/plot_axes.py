"""A pair of axes with round numbers along them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from exactprob import printing
from exactprob.figures.pen import Pen
from exactprob.figures.primitives import Label, Path, Point, Shape, Text

WIDE, HIGH = 260.0, 130.0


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
