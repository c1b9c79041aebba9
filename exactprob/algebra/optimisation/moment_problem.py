"""The generalised moment problem: a measure with given integrals, by linear programs.

Weights on a few real points are an example. Weights on the control points of boxes are a
relaxation, so where there are none there is no measure. Boxes are split until one side settles it.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from exactprob.algebra import deadline
from exactprob.algebra.optimisation.bernstein import Box, Values
from exactprob.algebra.optimisation.cones import Cone, Constraint, Weights, whole
from exactprob.errors import Undecided

Point = tuple[Hashable, Values]
"""The label of a space, and coordinates in it."""

_ROUNDS = 60
_MOST_BOXES = 600
_FEW_BOXES = 30
_ENTRIES_A_STEP = 400


@dataclass(frozen=True)
class Row:
    """How a combination of the integrals stands to zero; any coefficients left off are 0."""

    coefficients: Values
    relation: Literal["=", ">=", ">"]


class _Columns:
    """The linear program whose unknowns are the weights of some lists of values."""

    def __init__(self, columns: Iterable[Values], rows: Sequence[Row]) -> None:
        self.columns = list(dict.fromkeys(columns))
        deadline.check(sum(map(len, self.columns)) * (len(rows) + 10) // _ENTRIES_A_STEP)
        self._scales = [math.lcm(*[x.denominator for x in column]) for column in self.columns]
        self._whole = [whole(column) for column in self.columns]
        constraints = [Constraint(self.vector(row.coefficients), row.relation) for row in rows]
        self.cone = Cone(constraints, (1,) * len(self.columns))

    def vector(self, coefficients: Values) -> tuple[int, ...]:
        used = [(i, scale) for i, scale in enumerate(whole(coefficients)) if scale]
        return tuple(sum(scale * column[i] for i, scale in used) for column in self._whole)

    def weights(self, found: Weights) -> dict[Values, Fraction]:
        return {self.columns[j]: weight * self._scales[j] for j, weight in found.items() if weight}

    def point(self) -> dict[Values, Fraction] | None:
        found = self.cone.point() if self.columns else None
        return None if found is None else self.weights(found)

    def least(self, above: Values, below: Values) -> Fraction | None:
        """The infimum of a ratio, or None for minus infinity. There must be a point."""
        size = [math.lcm(*[x.denominator for x in side]) for side in (above, below)]
        value = self.cone.infimum(self.vector(above), self.vector(below)).value
        return None if value is None else value * size[1] / size[0]

    def usable(self) -> set[Values]:
        """The columns that some solution gives weight to."""
        unseen = set(range(len(self.columns)))
        while unseen:
            corner = self.cone.corner([-int(j in unseen) for j in range(len(self.columns))])
            if unseen.isdisjoint(corner):
                break
            unseen -= corner.keys()
        return {column for j, column in enumerate(self.columns) if j not in unseen}


class MomentProblem:
    """The first function is the total mass, which is above zero.

    `at` gives the functions' values at a point, or None if it may have no weight. The `boxes` cover
    every point that may; with none, only the `starts` are tried, and nothing can be ruled out.
    Those come in tiers, the plainest first.
    """

    def __init__(
        self,
        boxes: Sequence[Box],
        starts: Sequence[Sequence[Point]],
        at: Callable[[Point], Values | None],
    ) -> None:
        self._boxes, self._at = boxes, at
        self._seen: dict[Point, Values | None] = {}
        self._starts = starts

    def _real(self, points: Iterable[Point]) -> dict[Values, Point]:
        found: dict[Values, Point] = {}
        for point in points:
            if point not in self._seen:
                deadline.check()
                self._seen[point] = self._at(point)
            if (values := self._seen[point]) is not None:
                found.setdefault(values, point)
        return found

    def measure(self, rows: Sequence[Row], implied: Sequence[Row]) -> dict[Point, Fraction] | None:
        """Weights that meet the `rows`, or None if no measure meets even the `implied` ones.

        The weights are in proportion. Raises Undecided if neither is found.
        """
        boxes, points = list(self._boxes), dict[Values, Point]()
        for turn in range(-len(self._starts), _ROUNDS):
            points = self._real(self._starts[turn]) | points if turn < 0 else points
            if found := _Columns(points, _with_mass(rows)).point():
                return {points[values]: weight for values, weight in found.items()}
            if turn < -1:
                continue
            if not boxes or len(boxes) > _MOST_BOXES:
                break
            if not (boxes := _pruned(boxes, _with_mass(implied))):
                return None
            used = _controls(boxes, _with_mass(implied)).point() or {}
            everywhere = len(boxes) < _FEW_BOXES and turn >= 0
            finer = _split(boxes, used.keys() - points.keys(), everywhere)
            more = self._real((box.label, box.inside) for box in finer) | points
            if len(more) == len(points) and (finer == boxes or turn >= 0):
                break
            boxes, points = finer, more
        raise Undecided("No example was found, and no proof that there is none.")

    def infima(
        self, rows: Sequence[Row], above: Values, below: Values
    ) -> Iterator[Fraction | None]:
        """Lower bounds on a ratio, rising, that are reached by corners and limits of the boxes.

        None is minus infinity. The rows must keep `below` above zero.
        """
        boxes, rows = list(self._boxes), _with_mass(rows)
        seen = set[Fraction | None]()
        for _ in range(_ROUNDS):
            if len(boxes) > _MOST_BOXES or not (boxes := _pruned(boxes, rows)):
                return
            least = _controls(boxes, rows).least(above, below)
            ends = {c for box in boxes for c, at in box.controls.items() if all(at)}
            corners = _Columns([c for box in boxes for c in box.controls if c in ends], rows)
            best = corners.least(above, below) if corners.point() else Fraction(0)
            if least not in seen and corners.point() and best == least:
                seen.add(least)
                yield least
            goal = (best or Fraction(0)) - 1 if least is None else least
            face = Row(tuple(goal * b - a for a, b in zip(above, below, strict=True)), ">=")
            weak = [Row(r.coefficients, ">=") if r.relation == ">" else r for r in rows]
            used = _controls(boxes, [*weak, face, Row(below, ">")]).point() or {}
            finer = _split(boxes, used.keys() - ends or used.keys(), False)
            if finer == boxes:
                return
            boxes = finer


def _with_mass(rows: Sequence[Row]) -> list[Row]:
    return [*rows, Row((Fraction(1),), ">")]


def _controls(boxes: list[Box], rows: Sequence[Row]) -> _Columns:
    return _Columns([control for box in boxes for control in box.controls], rows)


def _pruned(boxes: list[Box], rows: Sequence[Row]) -> list[Box]:
    """Without the boxes that can have no weight: a point in one uses all its control points."""
    while boxes:
        program = _controls(boxes, rows)
        if program.point() is None:
            return []
        if _uses_all(program.columns, rows):
            break
        usable = program.usable()
        boxes = [box for box in boxes if usable.issuperset(box.controls)]
    return boxes


def _uses_all(columns: list[Values], rows: Sequence[Row]) -> bool:
    """Whether the sum of all the columns can be given weight."""
    total = tuple(Fraction(sum(entries)) for entries in zip(*map(whole, columns), strict=True))
    marked = [(*total, Fraction(1)), *[(*column, Fraction(0)) for column in columns]]
    mark = Row((*[Fraction(0)] * len(total), Fraction(1)), ">")
    return _Columns(marked, [*rows, mark]).point() is not None


def _split(boxes: list[Box], used: Iterable[Values], everywhere: bool) -> list[Box]:
    found, used = list[Box](), set(used)
    for box in boxes:
        ends = [at for control, at in box.controls.items() if control in used]
        ends += [(0,) * len(box.sides)] * everywhere
        found += box.split(min(ends, key=all)) if ends else [box]
    return found
