"""Finds the place beside a curve at which its label hides least."""

import itertools
import math
from collections.abc import Iterator, Sequence

from exactprob.figures.primitives import Label, Path, Point, Shape, Text

_GAP, _STEP = 3.0, 3.0


def beside(runs: Sequence[Sequence[Point]], label: Label, shapes: Sequence[Shape]) -> Text:
    """Near the middle of the curve, clear of lines and labels, and if it can be, of shading."""
    paths = [shape for shape in shapes if isinstance(shape, Path)]
    ink = [
        (p, 3 if path.thickness >= 0.6 else 0.4)
        for path in paths
        if path.stroke
        for p in _spaced(path.points)
    ]
    own = [point for run in runs for point in _spaced(run)]
    others = [p for p, weight in ink if weight > 1 and all(math.dist(p, q) > _STEP for q in own)]
    boxes = [shape.box.grown(2) for shape in shapes if isinstance(shape, Text)]
    fills = [path for path in paths if path.fill]

    def cost(place: tuple[float, Text]) -> float:
        off_centre, text = place
        box = text.box.grown(1)
        crossed = sum(weight for point, weight in ink if box.holds(point))
        crossed += sum(map(box.grown(8).holds, others)) / 2
        tint = sum(
            fill.opacity for fill in fills for p in box.corners if _is_inside(p, fill.points)
        )
        is_beyond_axes = box.left < 0 or box.bottom < 0
        return 100 * sum(map(box.meets, boxes)) + 30 * is_beyond_axes + crossed + tint + off_centre

    return min((place for run in runs for place in _places(run, label)), key=cost)[1]


def _places(run: Sequence[Point], label: Label) -> Iterator[tuple[float, Text]]:
    points = list(_spaced(run))
    for twentieth in range(1, 20):
        at = min(len(points) * twentieth // 20, len(points) - 2)
        (x, y), (u, v) = points[at : at + 2]
        angle = math.atan2(v - y, u - x) + math.pi / 2
        across, up = math.cos(angle), math.sin(angle)
        reach = _GAP + abs(across) * label.width / 2 + abs(up) * label.height / 2
        for side in (reach, -reach):
            yield abs(twentieth - 10) / 5, Text(x + side * across, y + side * up, label)


def _spaced(points: Sequence[Point]) -> Iterator[Point]:
    """Points along the path, at even distances."""
    yield points[0]
    due = _STEP
    for (a, b), (c, d) in itertools.pairwise(points):
        length = math.dist((a, b), (c, d))
        while due < length:
            yield a + (c - a) * due / length, b + (d - b) * due / length
            due += _STEP
        due -= length
    yield points[-1]


def _is_inside(point: Point, polygon: Sequence[Point]) -> bool:
    x, y = point
    sides = itertools.pairwise([*polygon, polygon[0]])
    crossings = (
        (b > y) != (d > y) and x < a + (c - a) * (y - b) / (d - b) for (a, b), (c, d) in sides
    )
    return sum(crossings) % 2 == 1
