"""A variable's law, as bars or a density, with an event shaded."""

import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.api.population import Population
from exactprob.errors import Misuse, Undecided, Undefined
from exactprob.figures import plot_axes
from exactprob.figures.figure import Figure
from exactprob.figures.landmarks import details
from exactprob.figures.pen import Pen, require_numbers, under
from exactprob.figures.plot_axes import WIDE, Axes, Window, grid, height, span, ticks
from exactprob.figures.primitives import BLACK, COLOURS, GREY, Box, Path, Shape, Text
from exactprob.inference.finite import grids
from exactprob.model import expressions as ex
from exactprob.model.events import ALWAYS, NEVER, Compare
from exactprob.model.node import Expr, Proposition, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import DensityAt, Moment, Quantile, probability

_POINT = "x_drawn"
_Test = Callable[[Any], bool]
_MOST_LISTED = 40
"""Of more values than this, those too unlikely to see are left off the ends."""
_MOST_SPACED = 12
"""Up to so many values are spaced evenly, if their bars would otherwise be hairs."""


def law(
    population: Population,
    variable: object,
    *,
    shade: object = None,
    low: object = None,
    high: object = None,
    blank: bool = False,
) -> Figure:
    """The law of a variable from `low` to `high`, with the event `shade` and its probability.

    `blank` leaves out that probability.

    >>> law(Population("X ~ Binomial(10, 1/2)"), "X", shade="X >= 8")
    Figure: Law of X
    """
    pen = Pen(population)
    node, *others = pen.listed([variable])
    if others or not isinstance(node, Expr):
        raise Misuse("A law is of one variable. Give an event apart, as in: law X shade X > 3")
    event = NEVER if shade is None else pen.read(shade, "event")
    with deadline.limited():
        shapes = _Plot(pen, node, event, plot_axes.window_of(pen, low, high)).shapes()
        if shade is not None:
            term = probability(event)
            line = pen.label(term) if blank else pen.equation(term, pen.exact(term))
            (text,) = under(shapes, [line], left=14)
            shapes += [Path(Box(0, text.y - 4, 8, text.y + 4).corners, *COLOURS[:1] * 2), text]
    return pen.figure("Law of", [node], shapes)


class _Plot:
    def __init__(self, pen: Pen, variable: Expr, event: Proposition, window: Window) -> None:
        self.pen, self.variable, self.event, self.window = pen, variable, event, window
        self.engine, self.among = pen.context.engine, pen.context.among

    def shapes(self) -> list[Shape]:
        try:
            table = self.engine.table((self.variable,), ALWAYS, self.among)
        except Undecided:
            deadline.check()
            return self._endless()
        require_numbers(table.values(), "This law")
        (values,) = grids.axes(self.engine, [self.variable], table)
        masses = {value: table.get((value,), sympy.S.Zero) for value in values}
        if self.event == NEVER:
            return self._bars(masses, lambda value: False)
        both = self.engine.table((self.variable, ex.Indicator(self.event)), ALWAYS, self.among)
        possible = {key for key, mass in both.items() if mass != 0}
        if any((value, 1 - happens) in possible for value, happens in possible):  # type: ignore[operator]
            raise self._unrelated()
        return self._bars(masses, lambda value: (value, 1) in possible)

    def _unrelated(self) -> Misuse:
        name = self.pen.label(self.variable).plain
        return Misuse(f"The event to shade must be about {name} alone, such as {name} > 3.")

    def _endless(self) -> list[Shape]:
        variable, event = (self.engine.lower(n, self.among) for n in (self.variable, self.event))
        event = substitute(event, {variable: ex.Variable(_POINT)})
        if event.mentions - {_POINT}:
            raise self._unrelated()
        require_numbers(map(sympy.Symbol, event.parameters), "The event")
        holds = evaluator(event)

        def shaded(value: float) -> bool:
            return bool(holds({_POINT: Fraction(value)}))

        formula = self.pen.exact(DensityAt(self.variable, ex.Parameter(_POINT)))
        x = next((s for s in formula.free_symbols if s.name == _POINT), None)
        require_numbers(formula.free_symbols - {x}, "This law")
        low, high = span(self.window, *self._bulk())
        if not formula.has(sympy.Contains):
            self._refuse_atoms(variable, formula)
            return self._density(formula, x, shaded, low, high)
        if any(part.args[0] != x for part in formula.atoms(sympy.Contains)):
            raise Undecided("An endless discrete law is drawn only if it is on the whole numbers.")
        masses = {k: formula.xreplace({x: sympy.Integer(k)}) for k in plot_axes.integers(low, high)}
        return self._bars({k: mass for k, mass in masses.items() if mass != 0}, shaded)

    def _refuse_atoms(self, lowered: Expr, density: sympy.Expr) -> None:
        """A curve would hide a value that has a chance of its own, as 0 has for max(Z, 0)."""
        if isinstance(lowered, ex.Variable) and len(self.engine.about(lowered.mentions)) == 1:
            return
        facts = [premise.statement for premise in self.engine.about(lowered.mentions)]
        named = {n for node in (lowered, *facts) for n in walk(node) if isinstance(n, ex.Number)}
        ends = {from_sympy(c.rhs) for c in density.atoms(sympy.Rel) if c.rhs.is_number}
        for value in sorted({*named, *ends, ex.Number(0)}, key=repr):
            if self.pen.exact(probability(atom := Compare("=", self.variable, value))) != 0:
                raise Undecided(
                    f"This law is not a density alone, as {self.pen.label(atom).plain} has a "
                    "chance of its own.\nDraw it in the population where that does not happen."
                )

    def _bulk(self) -> tuple[float, float]:
        """A stretch that holds nearly all of the law."""
        if None not in self.window:
            return -math.inf, math.inf
        try:
            mean, sd = (float(self.pen.exact(Moment(k, (self.variable,)))) for k in ("E", "SD"))
        except (Undefined, Undecided):
            mean = sd = math.inf
        if math.isfinite(mean + sd):
            return mean - 4 * sd, mean + 4 * sd
        levels = (ex.Number(Fraction(percent, 100)) for percent in (25, 75))
        first, third = (float(self.pen.exact(Quantile(self.variable, p))) for p in levels)
        return first - 3 * (third - first), third + 3 * (third - first)

    def _bars(self, masses: dict[Any, sympy.Expr], shaded: _Test) -> list[Shape]:
        pen, numeric = self.pen, all(isinstance(value, int | Fraction) for value in masses)
        if numeric:
            masses = self._seen(masses)
        plot_axes.require_few(len(masses))
        xs = [float(value) if numeric else at for at, value in enumerate(masses)]
        step = min((b - a for a, b in itertools.pairwise(xs)), default=1)
        if len(xs) <= _MOST_SPACED and xs[-1] - xs[0] > 100 * step:
            xs, step, numeric = list(range(len(xs))), 1, False
        ys = [float(mass) for mass in masses.values()]
        axes = Axes(xs[0] - 0.7 * step, xs[-1] + 0.7 * step, 0, max(ys) * 1.15 or 1)
        room = WIDE * step / (axes.right - axes.left)
        names = [pen.named(self.variable, value) for value in masses]
        marks = {x: pen.label(name) for x, name in zip(xs, names, strict=True)}
        if not (numeric and all(isinstance(name, int | Fraction) for name in names)):
            marks = {x: pen.fitted(label, room - 4) for x, label in marks.items()}
        elif max(label.width for label in marks.values()) > room - 4:
            marks = ticks(pen, axes.left, axes.right, whole=step >= 1)
        shapes = list(axes.shapes(pen, pen.label(self.variable), pen.label("probability"), marks))
        labels = [pen.number(mass) for mass in masses.values()]
        fit = all(label.width < room for label in labels)
        for value, x, y, label in zip(masses, xs, ys, labels, strict=True):
            (middle, top), half = axes.at(x, y), min(0.4 * room, 20)
            paint = (COLOURS[0], COLOURS[0]) if shaded(value) else (GREY, (235, 235, 235))
            shapes.append(Path(Box(middle - half, 0, middle + half, top).corners, *paint))
            shapes += [Text(middle, top + label.height / 2 + 2, label)] * fit
        return shapes

    def _seen(self, masses: dict[Any, sympy.Expr]) -> dict[Any, sympy.Expr]:
        values = sorted(masses)
        least = max(map(float, masses.values()), default=0) / 1000 * (len(values) > _MOST_LISTED)
        likely = [value for value in values if float(masses[value]) >= least] or [0]
        low = likely[0] if self.window[0] is None else self.window[0]
        high = likely[-1] if self.window[1] is None else self.window[1]
        return {value: masses[value] for value in values if low <= value <= high}

    def _density(
        self, formula: sympy.Expr, symbol: sympy.Symbol, shaded: _Test, low: float, high: float
    ) -> list[Shape]:
        density = cache(partial(height, formula, symbol))
        xs = sorted({*grid(low, high), *details(formula, symbol, density, grid(low, high))})
        inside = [x for x in _refined(xs, lambda x: density(x) > 0) if density(x) > 0]
        if not inside:
            raise Undefined(f"This law has no density from {low:g} to {high:g}.")
        margin = (inside[-1] - inside[0]) / 25
        low, high = span(self.window, inside[0] - margin, inside[-1] + margin)
        named = [float(n.value) for n in walk(self.event) if isinstance(n, ex.Number)]
        coarse = grid(low, high)
        fine = details(formula, symbol, density, coarse)
        xs = sorted({*coarse, *fine, *[x for x in named if low < x < high]})
        xs = list(_refined(xs, lambda x: (shaded(x), density(x) > 0)))
        ys = {x: y for x in xs if not math.isnan(y := density(x))}
        # A density may have no bound, so its highest few points count only if they are a peak.
        tallest = sorted(ys.get(x, 0) for x in coarse)
        bulk = min(tallest[-1], 1.5 * tallest[-4] or math.inf)
        axes = Axes(low, high, 0, 1.1 * max([bulk, *[ys.get(x, 0) for x in fine]]) or 1)
        points = {x: axes.at(x, min(y, axes.top)) for x, y in ys.items()}
        shapes: list[Shape] = []
        for is_shaded, group in itertools.groupby(points, shaded):
            run = [points[x] for x in group]
            shapes += [Path(((run[0][0], 0), *run, (run[-1][0], 0)), *COLOURS[:1] * 2)] * is_shaded
        shapes.append(Path(tuple(points.values()), BLACK, thickness=1))
        labels = self.pen.label(self.variable), self.pen.label("density")
        return [*shapes, *axes.shapes(self.pen, *labels)]


def _refined(xs: list[float], kind: Callable[[float], object]) -> Iterator[float]:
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
