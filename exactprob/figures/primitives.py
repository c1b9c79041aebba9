"""The shapes that a figure is drawn with: labels, paths and circles, in points, with y upwards."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from exactprob.printing import widths

Point = tuple[float, float]
Colour = tuple[int, int, int]

BLACK, GREY = (0, 0, 0), (130, 130, 130)
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = (
    (0, 114, 178), (230, 159, 0), (0, 158, 115), (204, 121, 167), (213, 94, 0), (86, 180, 233),
)  # fmt: skip
_TINT = 0.3


@dataclass(frozen=True)
class Label:
    """LaTeX maths, and the same in plain text."""

    latex: str
    plain: str

    @property
    def spoken(self) -> str:
        """The typeset form in plain characters, for a reader who cannot be shown it."""
        from pylatexenc.latex2text import LatexNodes2Text

        return " ".join(LatexNodes2Text().latex_to_text(self.latex.replace(r"\mid", "|")).split())

    @property
    def width(self) -> float:
        return widths.width(self.latex)

    @property
    def height(self) -> float:
        return 17.0 if r"\frac" in self.latex or r"\binom" in self.latex else 11.0


@dataclass(frozen=True)
class Box:
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def of(cls, points: Iterable[Point]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def around(cls, shapes: Iterable["Shape"]) -> "Box":
        return cls.of(corner for shape in shapes for corner in shape.box.corners)

    @property
    def outline(self) -> "Path":
        return Path((*self.corners, self.corners[0]))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def corners(self) -> tuple[Point, ...]:
        left, bottom, right, top = self.left, self.bottom, self.right, self.top
        return (left, bottom), (right, bottom), (right, top), (left, top)

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.bottom - by, self.right + by, self.top + by)

    def holds(self, point: Point) -> bool:
        return self.left < point[0] < self.right and self.bottom < point[1] < self.top

    def meets(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.bottom < other.top and other.bottom < self.top


@dataclass(frozen=True)
class Text:
    """`align` is the part of it at x: left, center or right. `backed` hides what is under it."""

    x: float
    y: float
    label: Label
    align: str = "center"
    backed: bool = False

    @property
    def box(self) -> Box:
        width, half = self.label.width, self.label.height / 2
        left = self.x - width * {"left": 0, "center": 0.5, "right": 1}[self.align]
        return Box(left, self.y - half, left + width, self.y + half)


@dataclass(frozen=True)
class Path:
    """It is closed if it is filled. `dashes` are the lengths of a stroke and a gap, in turn."""

    points: Sequence[Point]
    stroke: Colour | None = BLACK
    fill: Colour | None = None
    thickness: float = 0.6
    opacity: float = _TINT
    dashes: tuple[float, ...] = ()

    @property
    def box(self) -> Box:
        return Box.of(self.points)


@dataclass(frozen=True)
class Circle:
    x: float
    y: float
    radius: float
    stroke: Colour | None = BLACK
    fill: Colour | None = None
    thickness: float = 0.6
    opacity: float = _TINT

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, self.x, self.y).grown(self.radius)


Shape = Text | Path | Circle


def opacity(shape: Path | Circle) -> float:
    """A fill lets what is under it show, unless it is black."""
    return 1.0 if shape.fill == BLACK else shape.opacity


def arrowhead(points: Sequence[Point]) -> Path:
    """The tip at the end of a line."""
    x, y = points[-1]
    back = next((p for p in reversed(points) if math.dist(p, (x, y)) > 5), points[0])
    angle = math.atan2(back[1] - y, back[0] - x)
    wings = [(x + 6 * math.cos(a), y + 6 * math.sin(a)) for a in (angle - 0.35, angle + 0.35)]
    return Path(((x, y), *wings), None, BLACK)
