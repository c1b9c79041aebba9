"""The numbers behind the plot of a law: its masses, or the heights of its density."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Misuse, Undecided, Undefined
from exactprob.figures import plot_axes
from exactprob.figures.landmarks import details
from exactprob.figures.pen import Pen, require_numbers
from exactprob.figures.plot_axes import Window, grid, height, refined, span
from exactprob.inference.finite import grids
from exactprob.model import expressions as ex
from exactprob.model.events import NEVER, Compare
from exactprob.model.node import Expr, Proposition, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import DensityAt, Given, Moment, Quantile, probability

_POINT = "x_drawn"
_MOST_LISTED = 21
"""Of more values than this, those too unlikely to see are left off the ends."""


@dataclass(frozen=True)
class Bars:
    masses: dict[Any, sympy.Expr]
    shaded: Callable[[Any], bool]

    @property
    def is_numeric(self) -> bool:
        return all(isinstance(value, int | Fraction) for value in self.masses)


class Density:
    """`named` are the points at which the shaded event may begin or end."""

    def __init__(
        self,
        formula: sympy.Expr,
        x: sympy.Symbol,
        shaded: Callable[[float], bool],
        named: list[float],
    ) -> None:
        self.shaded, self.named = shaded, named
        self.at = cache(partial(height, formula, x))
        self._details = partial(details, formula, x, self.at)

    def stretch(self, low: float, high: float) -> tuple[float, float]:
        """Where between these it is positive, with a margin."""
        xs = sorted({*grid(low, high), *self._details(grid(low, high))})
        inside = [x for x in refined(xs, lambda x: self.at(x) > 0) if self.at(x) > 0]
        if not inside:
            raise Undefined(f"This law has no density from {low:g} to {high:g}.")
        margin = (inside[-1] - inside[0]) / 25
        return inside[0] - margin, inside[-1] + margin

    def heights(self, low: float, high: float) -> tuple[dict[float, float], float]:
        """Its graph, and the height that a plot has to reach."""
        coarse = grid(low, high)
        fine = self._details(coarse)
        xs = sorted({*coarse, *fine, *[x for x in self.named if low < x < high]})
        xs = list(refined(xs, lambda x: (self.shaded(x), self.at(x) > 0)))
        ys = {x: y for x in xs if not math.isnan(y := self.at(x))}
        # A density may have no bound, so its highest few points count only if they are a peak.
        tallest = sorted(ys.get(x, 0) for x in coarse)
        bulk = min(tallest[-1], 1.5 * tallest[-4] or math.inf)
        return ys, max([bulk, *[ys.get(x, 0) for x in fine]])


@dataclass(frozen=True)
class DrawnLaw:
    """The law of `variable` under the events `given`, with `event` to be shaded."""

    pen: Pen
    variable: Expr
    given: Given = ()
    event: Proposition = NEVER

    def graph(self, window: Window) -> Bars | Density:
        try:
            table = self._table(self.variable)
        except Undecided:
            deadline.check()
            return self._endless(window)
        require_numbers(table.values(), "This law")
        (values,) = grids.axes(self.pen.context.engine, [self.variable], table)
        masses = {value: table.get((value,), sympy.S.Zero) for value in values}
        both = {} if self.event == NEVER else self._table(self.variable, ex.Indicator(self.event))
        possible = {key for key, mass in both.items() if mass != 0}
        if any((value, 1 - happens) in possible for value, happens in possible):
            raise self._unrelated()
        return _seen(Bars(masses, lambda value: (value, 1) in possible), window)

    def _table(self, *variables: Expr) -> dict[Any, sympy.Expr]:
        context, condition = self.pen.context, probability(NEVER, *self.given).condition
        return context.engine.table(variables, condition, context.among)

    def _unrelated(self) -> Misuse:
        name = self.pen.label(self.variable).plain
        return Misuse(f"The event to shade must be about {name} alone, such as {name} > 3.")

    def _endless(self, window: Window) -> Bars | Density:
        engine, among = self.pen.context.engine, self.pen.context.among
        variable, event = (engine.lower(n, among) for n in (self.variable, self.event))
        event = substitute(event, {variable: ex.Variable(_POINT)})
        if event.mentions - {_POINT}:
            raise self._unrelated()
        require_numbers(map(sympy.Symbol, event.parameters), "The event")
        holds = evaluator(event)

        def shaded(value: float) -> bool:
            return bool(holds({_POINT: Fraction(value)}))

        formula = self.pen.exact(DensityAt(self.variable, ex.Parameter(_POINT), given=self.given))
        x = next((s for s in formula.free_symbols if s.name == _POINT), None)
        require_numbers(formula.free_symbols - {x}, "This law")
        if not formula.has(sympy.Contains):
            self._refuse_atoms(variable, formula)
            named = [float(n.value) for n in walk(self.event) if isinstance(n, ex.Number)]
            return Density(formula, x, shaded, named)
        if any(part.args[0] != x for part in formula.atoms(sympy.Contains)):
            raise Undecided("An endless discrete law is drawn only if it is on the whole numbers.")
        whole = plot_axes.integers(*self.bulk(window))
        masses = {k: formula.xreplace({x: sympy.Integer(k)}) for k in whole}
        return _seen(Bars({k: mass for k, mass in masses.items() if mass != 0}, shaded), window)

    def _refuse_atoms(self, lowered: Expr, density: sympy.Expr) -> None:
        """A curve would hide a value that has a chance of its own, as 0 has for max(Z, 0)."""
        premises = self.pen.context.engine.about(lowered.mentions)
        if isinstance(lowered, ex.Variable) and len(premises) == 1:
            return
        facts = [premise.statement for premise in premises]
        named = {n for node in (lowered, *facts) for n in walk(node) if isinstance(n, ex.Number)}
        ends = {from_sympy(c.rhs) for c in density.atoms(sympy.Rel) if c.rhs.is_number}
        for value in sorted({*named, *ends, ex.Number(0)}, key=repr):
            atom = Compare("=", self.variable, value)
            if self.pen.exact(probability(atom, *self.given)) != 0:
                raise Undecided(
                    f"This law is not a density alone, as {self.pen.label(atom).plain} has a "
                    "chance of its own.\nDraw it in the population where that does not happen."
                )

    def bulk(self, window: Window = (None, None), sds: float = 4) -> tuple[float, float]:
        """The window, and where that has no end, the end of a stretch with most of the law."""
        if None not in window:
            return span(window, -math.inf, math.inf)
        terms = (Moment(kind, (self.variable,), given=self.given) for kind in ("E", "SD"))
        try:
            mean, sd = (float(self.pen.exact(term)) for term in terms)
        except (Undefined, Undecided):
            mean = sd = math.inf
        if math.isfinite(mean + sd):
            return span(window, mean - sds * sd, mean + sds * sd)
        levels = (ex.Number(Fraction(percent, 100)) for percent in (25, 75))
        quartiles = (Quantile(self.variable, level, given=self.given) for level in levels)
        first, third = (float(self.pen.exact(quartile)) for quartile in quartiles)
        return span(
            window, first - (sds - 1) * (third - first), third + (sds - 1) * (third - first)
        )


def _seen(bars: Bars, window: Window) -> Bars:
    masses = bars.masses
    if bars.is_numeric:
        values = sorted(masses)
        least = max(map(float, masses.values()), default=0) / 1000 * (len(values) > _MOST_LISTED)
        likely = [value for value in values if float(masses[value]) >= least] or [0]
        low = likely[0] if window[0] is None else window[0]
        high = likely[-1] if window[1] is None else window[1]
        masses = {value: masses[value] for value in values if low <= value <= high}
    plot_axes.require_few(len(masses))
    return Bars(masses, bars.shaded)
