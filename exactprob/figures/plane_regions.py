"""Cuts the support of a joint density into the part where an event holds and the rest."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import sympy

from exactprob.algebra.kinds import Condition, Point
from exactprob.algebra.reals import holds
from exactprob.derivation.laws import regions
from exactprob.figures.plot_axes import height

X, Y = sympy.symbols("x_drawn y_drawn")
SUPPORT, EVENT = "support", "event"
_NEAR = 1e-7

Corner = tuple[sympy.Expr, sympy.Expr]


@dataclass(frozen=True)
class Cell:
    """left < X < right and floor < Y < ceiling, where the last two are formulas in X."""

    kind: str
    left: sympy.Expr
    right: sympy.Expr
    floor: sympy.Expr
    ceiling: sympy.Expr

    def span(self, x: sympy.Expr) -> Corner:
        """Its floor and ceiling at one of its ends."""
        side = "+" if x == self.left else "-"
        return _towards(self.floor, x, side), _towards(self.ceiling, x, side)


@dataclass(frozen=True)
class Edge:
    """From `start` to `end` along Y = `formula`, or if it `is_upright`, along X = `formula`."""

    formula: sympy.Expr
    start: sympy.Expr
    end: sympy.Expr
    is_upright: bool = False

    @property
    def corners(self) -> Iterator[Corner]:
        for at, side in (self.start, "+"), (self.end, "-"):
            if self.is_upright:
                yield self.formula, at
            elif at.is_finite:
                yield at, _towards(self.formula, at, side)

    def lies_on(self, zero: sympy.Expr) -> bool:
        """Whether a formula in X and Y vanishes all along it."""
        along, other = (Y, X) if self.is_upright else (X, Y)
        gap = zero.xreplace({other: self.formula})
        tried = (_between(self.start, self.end, share) for share in (0.137, 0.519, 0.883))
        return all(abs(height(gap, along, at)) < _NEAR for at in tried)


class Plane:
    """`zeros` are the formulas that vanish where the density or the event changes."""

    def __init__(self, density: sympy.Expr, event: Condition) -> None:
        self.density, self.event = density, event
        self.zeros = regions.boundaries(density, event)
        found = regions.pieces((X, Y), self.zeros, self._kind, {})
        self.cells = [Cell(p.body, *p.limits[0][1:], *p.limits[1][1:]) for p in found]

    def _kind(self, point: Point) -> str | int:
        if regions.smooth(self.density, point, (X, Y)) == 0:
            return 0
        return EVENT if holds(self.event, {**point}) else SUPPORT

    def edges(self) -> list[Edge]:
        """The boundaries of the support and of the event, each as long as it runs."""
        found = [
            Edge(curve, cell.left, cell.right)
            for cell in self.cells
            for curve in (cell.floor, cell.ceiling)
            if not curve.is_infinite
        ]
        cuts = {x for cell in self.cells for x in (cell.left, cell.right) if x.is_finite}
        for x in sorted(cuts, key=float):
            found += self._uprights(x)
        joined: list[Edge] = []
        for edge in dict.fromkeys(found):
            line = edge.formula, edge.is_upright
            runs = (e for e in joined if (e.formula, e.is_upright) == line and e.end == edge.start)
            if before := next(runs, None):
                joined.remove(before)
            start = before.start if before else edge.start
            joined.append(Edge(edge.formula, start, edge.end, edge.is_upright))
        return joined

    def _uprights(self, x: sympy.Expr) -> Iterator[Edge]:
        """The stretches of the line X = x that have different things on their two sides."""
        before = [(cell.kind, *cell.span(x)) for cell in self.cells if cell.right == x]
        after = [(cell.kind, *cell.span(x)) for cell in self.cells if cell.left == x]
        levels = {round(float(y), 9): y for _, *ends in (*before, *after) for y in ends}
        for low, high in itertools.pairwise(levels[level] for level in sorted(levels)):
            y = _between(low, high, 0.5)
            sides = [[kind for kind, a, b in side if a < y < b] for side in (before, after)]
            if sides[0] != sides[1]:
                yield Edge(x, low, high, is_upright=True)


def _towards(curve: sympy.Expr, x: sympy.Expr, side: str) -> sympy.Expr:
    value = curve.xreplace({X: x})
    return sympy.simplify(value) if value.is_extended_real else sympy.limit(curve, X, x, side)


def _between(start: sympy.Expr, end: sympy.Expr, share: float) -> float:
    low, high = float(start), float(end)
    low = low if math.isfinite(low) else min(high, 0) - 1
    high = high if math.isfinite(high) else max(low, 0) + 1
    return low + share * (high - low)
