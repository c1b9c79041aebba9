"""The region of the plane in which two variables lie, with an event shaded."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.api.population import Population
from exactprob.errors import Misuse, Undecided
from exactprob.figures import plot_axes
from exactprob.figures.curve_labels import beside
from exactprob.figures.drawn_laws import DrawnLaw
from exactprob.figures.figure import Figure
from exactprob.figures.pen import Pen, legend, require_numbers
from exactprob.figures.plane_regions import EVENT, SUPPORT, Cell, Edge, Plane, X, Y
from exactprob.figures.plot_axes import Axes, Marks, Window, height, refined, span, ticks
from exactprob.figures.primitives import COLOURS, GREY, Circle, Label, Path, Point, Shape
from exactprob.inference.parameters import plain
from exactprob.model import expressions as ex
from exactprob.model.events import ALWAYS, NEVER, Compare
from exactprob.model.node import Expr, Proposition
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import DensityAt

_SIDE, _SAMPLES, _MOST_DOTS = 180.0, 60, 30
_POINT = ex.Parameter(X.name), ex.Parameter(Y.name)
_PAINTS = {
    SUPPORT: Path((), None, GREY, opacity=0.18),
    EVENT: Path((), None, COLOURS[0], opacity=0.5),
}
_GUIDE = Path((), GREY, thickness=0.5, dashes=(1, 2))


def region(
    population: Population,
    *variables: object,
    shade: object = None,
    low: object = None,
    high: object = None,
    blank: bool = False,
) -> Figure:
    """Where two variables can lie, with the event `shade` and its probability.

    `low` and `high` are the ends of both axes. `blank` leaves out the probability.

    >>> region(Population("(X, Y) ~ Density(2, 0 < x < y < 1)"), "X", "Y", shade="X + Y > 1")
    Figure: Region of X, Y
    """
    pen = Pen(population)
    pair: Any = [v for node in pen.listed(variables) for v in getattr(node, "items", [node])]
    if len(set(pair)) != 2 or len(pair) != 2 or not all(isinstance(v, Expr) for v in pair):
        raise Misuse("A region is of two variables, as in: region X, Y shade X > Y")
    event = NEVER if shade is None else pen.read(shade, "event")
    with deadline.limited():
        window = plot_axes.window_of(pen, low, high)
        shapes = _dots(pen, pair, event, window) or _Drawing(pen, pair, event, window).shapes()
        if shade is not None:
            shapes += list(legend(shapes, [(_PAINTS[EVENT], pen.chance(event, blank=blank))]))
    return pen.figure("Region of", pair, shapes)


def _unrelated(pen: Pen, pair: Sequence[Expr]) -> Misuse:
    x, y = (pen.label(variable).plain for variable in pair)
    return Misuse(f"The event to shade must be about {x} and {y} alone, such as {x} > {y}.")


def _dots(pen: Pen, pair: Sequence[Expr], event: Proposition, window: Window) -> list[Shape]:
    """A dot for each possible pair of values, if they are finitely many."""
    try:
        table = pen.context.engine.table((*pair, ex.Indicator(event)), ALWAYS, pen.context.among)
    except Undecided:
        deadline.check()
        return []
    possible: list[Any] = [key for key, mass in table.items() if mass != 0]
    if len({key[:2] for key in possible}) < len(possible):
        raise _unrelated(pen, pair)
    if not all(isinstance(value, int | Fraction) for key in possible for value in key):
        raise Misuse("A region is of variables whose values are numbers. Ask for their table.")
    low, high = -math.inf if window[0] is None else window[0], window[1]
    seen = [k for k in possible if low <= min(k[:2]) and (high is None or max(k[:2]) <= high)]
    ends, marks = list[float](), list[Marks]()
    for at, variable in enumerate(pair):
        values = sorted({key[at] for key in seen})
        if not 0 < len(values) <= _MOST_DOTS:
            raise Misuse(f"A region shows from 1 to {_MOST_DOTS} values each way. Give other ends.")
        step = min((b - a for a, b in itertools.pairwise(values)), default=1)
        ends += [float(values[0] - step), float(values[-1] + step / 2)]
        marks.append({float(value): pen.label(pen.named(variable, value)) for value in values})
    axes = Axes(ends[0], ends[1], ends[2], ends[3], _SIDE, _SIDE)
    dots = [
        Circle(*axes.at(x, y), 3, COLOURS[0], COLOURS[0], opacity=0.8)
        if happens
        else Circle(*axes.at(x, y), 2, GREY)
        for x, y, happens in seen
    ]
    return [*axes.shapes(pen, pen.label(pair[0]), pen.label(pair[1]), *marks), *dots]


class _Drawing:
    """Of a joint density. Where the support has no end, it runs off the plot with no edge."""

    def __init__(self, pen: Pen, pair: Sequence[Expr], event: Proposition, window: Window) -> None:
        self.pen, self.pair = pen, pair
        self.plane = Plane(self._density(), self._condition(event))
        self.edges = self.plane.edges()
        self.corners = [c for e in self.edges for c in e.corners if all(v.is_finite for v in c)]
        left, right, bottom, top = (end for at in (0, 1) for end in self._range(at, window))
        ratio = (right - left) / (top - bottom)
        ratio = ratio if 1 / 1.4 < ratio < 2.2 else 1
        wide = _SIDE * min(ratio, 1.5)
        self.axes = Axes(left, right, bottom, top, wide, wide / ratio)

    def _density(self) -> sympy.Expr:
        density = plain(self.pen.exact(DensityAt(ex.Tuple(tuple(self.pair)), ex.Tuple(_POINT))))
        require_numbers(density.free_symbols - {X, Y}, "This region")
        if density == 0 or density.has(sympy.Contains, sympy.Eq):
            raise Undecided(
                "A region is drawn for a joint density, or for two variables with finitely many "
                "values.\nThese have neither: draw the law of each."
            )
        return density

    def _condition(self, event: Proposition) -> sympy.Basic:
        engine, among = self.pen.context.engine, self.pen.context.among
        points = {engine.lower(v, among): at for v, at in zip(self.pair, _POINT, strict=True)}
        event = substitute(engine.lower(event, among), points)
        if event.mentions:
            raise _unrelated(self.pen, self.pair)
        condition = to_sympy(event)
        require_numbers(condition.free_symbols - {X, Y}, "The event")
        return condition

    def _range(self, at: int, window: Window) -> tuple[float, float]:
        """All of a bounded side, and otherwise the corners and most of the law."""
        cells = self.plane.cells
        reach = [float(end) for c in cells for end in (c.left, c.right)]
        if at:
            reach = [y for cell in cells for y in _levels(cell)]
        known = [float(corner[at]) for corner in self.corners] + list(filter(math.isfinite, reach))
        if not all(map(math.isfinite, reach)):
            known += [float(value) for value in self._intercepts(at)]
            low, high = DrawnLaw(self.pen, self.pair[at]).bulk(sds=2.5)
            more = (max(known, default=0) - min(known, default=0)) / 3
            below, above = (
                min([low, *[x - more for x in known]]),
                max([high, *[x + more for x in known]]),
            )
            known += [below] * (-math.inf in reach) + [above] * (math.inf in reach)
        low, high = min(known), max(known)
        margin = (high - low) / 8
        from_zero = 0 <= low <= high - low
        return span(window, 0 if from_zero else low - margin, high + margin)

    def _intercepts(self, at: int) -> Iterator[sympy.Expr]:
        """Where the straight edges that have no ends cross an axis."""
        for edge in self.edges:
            if edge.start.is_infinite and edge.end.is_infinite:
                gap = (X if edge.is_upright else Y) - edge.formula
                along, other = (Y, X) if at else (X, Y)
                line = gap.xreplace({other: sympy.S.Zero}).as_poly(along)
                yield from (
                    line.real_roots()
                    if line and line.degree() == 1 and line.domain.is_Numerical
                    else ()
                )

    def shapes(self) -> list[Shape]:
        fills = list(self._fills())
        strokes = {edge: self._stroke(edge) for edge in self.edges}
        lines = [Path(_thinned(run), thickness=1) for runs in strokes.values() for run in runs]
        x, y = (self.pen.label(letter) for letter in self._letters())
        frame = list(self.axes.shapes(self.pen, x, y, self._marks(0), self._marks(1)))
        shapes: list[Shape] = [*fills, *self._guides(), *lines, *frame]
        named: dict[Label, list[list[Point]]] = {}
        for edge, runs in strokes.items():
            if runs and edge.formula != 0:
                named.setdefault(self._equation(edge), []).extend(runs)
        for label, runs in named.items():
            shapes.append(beside(runs, self.pen.fitted(label, _SIDE / 2), shapes))
        return shapes

    def _letters(self) -> list[Expr]:
        """x and y for X and Y; a longer name stands for its own value."""
        names = [getattr(v, "name", "") if isinstance(v, ex.Variable) else "" for v in self.pair]
        small = [name.lower() for name in names if len(name.partition("_")[0]) == 1]
        if len(set(small)) < 2 or set(small) & set(self.pen.context.scope.names) - set(names):
            return list(self.pair)
        return [ex.Dummy(name) for name in small]

    def _equation(self, edge: Edge) -> Label:
        """As the facts or the event have it, unless it is shorter when it is solved."""
        solved = (X if edge.is_upright else Y), edge.formula
        if edge.formula.is_polynomial(X):
            solved = solved[0], min(edge.formula.expand(), edge.formula, key=sympy.count_ops)
        relations = sympy.Tuple(self.plane.density, self.plane.event).atoms(sympy.Rel)
        stated = [
            (r.lhs, r.rhs) if r.lhs.free_symbols and r.rhs != Y else (r.rhs, r.lhs)
            for r in sorted(relations, key=sympy.default_sort_key)
            if r.has(X) and r.has(Y) and not r.has(sympy.Abs, sympy.Min, sympy.Max)
        ]
        forms = [s for s in stated if edge.lies_on(s[0] - s[1])]
        best = min(
            [*forms, solved], key=lambda s: sympy.count_ops(s) + (s[1] == 0) - (s != solved) / 2
        )
        letters = dict(zip(_POINT, self._letters(), strict=True))
        return self.pen.label(substitute(Compare("=", *map(from_sympy, best)), letters))

    def _marks(self, at: int) -> Marks:
        """The corners, exactly, and round numbers if they are too few to give the scale."""
        axes = self.axes
        low, high = (axes.bottom, axes.top) if at else (axes.left, axes.right)
        values = {*[corner[at] for corner in self.corners], *self._intercepts(at), sympy.S.Zero}
        if at:
            values |= {y for cell in self.plane.cells for y in _turns(cell)}
        simple_first = sorted(values, key=lambda v: (v == 0, len(str(v)), str(v)))
        marks = {float(v): self.pen.number(v) for v in simple_first if low <= float(v) <= high}
        return marks if len(marks) > 1 else ticks(self.pen, low, high, 5)

    def _guides(self) -> Iterator[Path]:
        """The lines x = 0 and y = 0, and dots from each corner to its ticks."""
        axes = self.axes
        x, y = axes.at(0, 0)
        if 0 < x < axes.wide:
            yield Path(((x, 0), (x, axes.high)), GREY, thickness=0.4)
        if 0 < y < axes.high:
            yield Path(((0, y), (axes.wide, y)), GREY, thickness=0.4)
        for a, b in dict.fromkeys(self.corners):
            x, y = axes.at(float(a), float(b))
            if 0 <= x <= axes.wide and 0 <= y <= axes.high:
                yield from [replace(_GUIDE, points=((x, y), (x, 0)))] * bool(a and y)
                yield from [replace(_GUIDE, points=((x, y), (0, y)))] * bool(b and x)

    def _graph(self, formula: sympy.Expr, start: sympy.Expr, end: sympy.Expr) -> list[Point]:
        """In points, as far as the plot is wide, and however high."""
        axes = self.axes
        low, high = max(float(start), axes.left), min(float(end), axes.right)
        if low >= high:
            return []
        xs = _samples(low, high)
        xs = list(refined(xs, lambda x: axes.bottom <= _at(formula, x) <= axes.top))
        return [axes.at(x, y) for x in xs if not math.isnan(y := _at(formula, x))]

    def _fills(self) -> Iterator[Path]:
        """Cells that adjoin are one shape, as a seam would show between them."""
        strips: list[tuple[Cell, list[Point], list[Point]]] = []
        for cell in self.plane.cells:
            floor, ceiling = (
                [
                    (x, min(max(y, 0), self.axes.high))
                    for x, y in self._graph(f, cell.left, cell.right)
                ]
                for f in (cell.floor, cell.ceiling)
            )
            if floor and ceiling:
                for at, (last, below, above) in enumerate(strips):
                    meets = max(below[-1][1], floor[0][1]) < min(above[-1][1], ceiling[0][1])
                    if meets and (last.kind, last.right) == (cell.kind, cell.left):
                        floor, ceiling = below + floor, above + ceiling
                        del strips[at]
                        break
                strips.append((cell, floor, ceiling))
        for cell, floor, ceiling in strips:
            yield replace(_PAINTS[cell.kind], points=_thinned([*floor, *reversed(ceiling)]))

    def _stroke(self, edge: Edge) -> list[list[Point]]:
        axes = self.axes
        if edge.is_upright:
            low, high = max(float(edge.start), axes.bottom), min(float(edge.end), axes.top)
            points = [axes.at(float(edge.formula), y) for y in _samples(low, high) if low < high]
        else:
            points = self._graph(edge.formula, edge.start, edge.end)
        groups = itertools.groupby(
            points, lambda p: -0.1 <= p[0] <= axes.wide + 0.1 and -0.1 <= p[1] <= axes.high + 0.1
        )
        runs = [list(run) for is_inside, run in groups if is_inside]
        return [run for run in runs if len(run) > 1]


def _at(formula: sympy.Expr, x: float) -> float:
    return float(formula) if formula.is_number else height(formula, X, x)


def _samples(low: float, high: float) -> list[float]:
    """Closer at the ends, where a curve may be upright, and just short of a pole there."""
    shares = ((1 - math.cos(math.pi * k / _SAMPLES)) / 2 for k in range(_SAMPLES + 1))
    return [low + (high - low) * min(max(share, 1e-9), 1 - 1e-9) for share in shares]


def _turns(cell: Cell) -> Iterator[sympy.Expr]:
    """The heights at which its floor or ceiling is level, such as the top of a disc."""
    for curve in (c for c in (cell.floor, cell.ceiling) if c.has(X)):
        slope = sympy.numer(sympy.together(curve.diff(X))).as_poly(X)
        for x in sympy.roots(slope, cubics=False, quartics=False) if slope else ():
            if x.is_real and cell.left < x < cell.right:
                yield curve.xreplace({X: x})


def _levels(cell: Cell) -> list[float]:
    ends = [*cell.span(cell.left), *cell.span(cell.right), *_turns(cell)]
    if cell.left.is_finite and cell.right.is_finite and all(end.is_finite for end in ends):
        xs = _samples(float(cell.left), float(cell.right))
        ends += [_at(curve, x) for curve in (cell.floor, cell.ceiling) for x in xs]
    return [round(float(end), 6) for end in ends if not math.isnan(end)]


def _thinned(points: Iterable[Point]) -> tuple[Point, ...]:
    """Without those that lie on the line between their neighbours."""
    kept: list[Point] = []
    for x, y in points:
        if len(kept) > 1:
            (a, b), (c, d) = kept[-2:]
            is_straight = abs((c - a) * (y - b) - (d - b) * (x - a)) <= 1e-4
            if is_straight and (c - a) * (x - c) + (d - b) * (y - d) >= 0:
                kept.pop()
        kept.append((x, y))
    return tuple(kept)
