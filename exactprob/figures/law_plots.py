"""The laws of one or more variables on one plot, as bars and densities, with an event shaded."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from exactprob.algebra import deadline
from exactprob.api.population import Population
from exactprob.errors import Misuse, Place, Undecided
from exactprob.figures import plot_axes
from exactprob.figures.drawn_laws import Bars, Density, DrawnLaw
from exactprob.figures.figure import Figure
from exactprob.figures.pen import Pen, legend
from exactprob.figures.plot_axes import WIDE, Axes, Marks, Window, span, ticks
from exactprob.figures.primitives import BLACK, COLOURS, GREY, Box, Label, Path, Shape, Text
from exactprob.figures.region_plots import region
from exactprob.inference.attempts import attempt
from exactprob.inference.laws.outline import Outline
from exactprob.model import expressions as ex
from exactprob.model.events import NEVER
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.statements import Follows, Formula, Table
from exactprob.model.terms import Given, expectation
from exactprob.notation.sheets import Line

_MOST_SPACED = 12
"""Up to so many values are spaced evenly, if their bars would otherwise be hairs."""
# In grey print, the bars still differ in their shade and the curves in their dashes.
_BARS = (
    Path((), GREY, GREY, opacity=0.15),
    Path((), COLOURS[4], COLOURS[4], opacity=1),
    Path((), BLACK, BLACK),
    Path((), COLOURS[1], COLOURS[1], opacity=0.6),
)
_CURVES = (
    Path((), BLACK, thickness=1),
    Path((), COLOURS[4], thickness=1.2, dashes=(5, 2.5)),
    Path((), COLOURS[0], thickness=1.4, dashes=(1.4, 2)),
    Path((), COLOURS[2], thickness=1.2, dashes=(7, 2, 1.2, 2)),
    Path((), GREY, thickness=2.2),
)
_SHADE = Path((), COLOURS[0], COLOURS[0], opacity=0.45)
_GIVEN, _COMMA = Label(r"\mid ", " | "), Label(",", ", ")


class Conditioned(NamedTuple):
    """An item of a list that has been read already."""

    variables: tuple[Node, ...]
    given: Given


def law(
    population: Population,
    variable: object,
    *others: object,
    shade: object = None,
    low: object = None,
    high: object = None,
    blank: bool = False,
) -> Figure:
    """The laws of some variables from `low` to `high`, with the event `shade` and its probability.

    Each may have its own condition. A pair, or an event about two variables, gives their `region`.
    `blank` leaves out the probability, and the families that the legend would name.

    >>> law(Population("X ~ Binomial(10, 1/2)"), "X", shade="X >= 8")
    Figure: Law of X
    >>> law(Population("Q ~ Uniform(0, 1)", "H ~ Binomial(10, Q)"), ["Q", "Q | H = 7"])
    Figure: Laws of Q, Q | H = 7
    """
    pen = Pen(population)
    laws = _named(pen, (variable, *others))
    event = NEVER if shade is None else pen.read(shade, "event")
    if pair := _pair(laws, event):
        return region(population, *pair, shade=shade, low=low, high=high, blank=blank)
    if shade is not None:
        about = [at for at, own in enumerate(laws) if event.mentions <= own.variable.mentions]
        at = about[-1] if about else 0
        laws[at] = replace(laws[at], event=event)
    with deadline.limited():
        plot = _Plot(pen, laws, plot_axes.window_of(pen, low, high))
        shapes = list(plot.shapes())
        several = zip(plot.paints, laws, strict=True) if laws[1:] or laws[0].given else ()
        entries = [(paint, _name(own) if blank else _title(own)) for paint, own in several]
        if shade is not None:
            entries.append((_SHADE, pen.chance(event, laws[at].given, blank=blank)))
        shapes += list(legend(shapes, entries))
    return pen.figure("Laws of" if laws[1:] else "Law of", map(_name, laws), shapes)


def items(line: Line) -> list[Line]:
    """What a list names. After a bar, it takes the next bar or a lone name to start another."""
    found: list[Line] = []
    for part in line.split(","):
        is_condition = bool(found and "|" in found[-1].text and "|" not in part.text)
        if is_condition and len(part.split(r"[=<>≤≥≠]|\bin\b|\bnot\b")) > 1:
            found[-1] = replace(found[-1], text=f"{found[-1].text}, {part.text}")
        else:
            found.append(part)
    return found


def _listed(things: Iterable[object]) -> Iterator[tuple[object, Given]]:
    for thing in things:
        if isinstance(thing, list):
            yield from _listed(thing)
        elif isinstance(thing, str):
            yield from ((item.text, ()) for item in items(Line(None, thing, Place())))
        else:
            yield thing if isinstance(thing, Conditioned) else (thing, ())


def _named(pen: Pen, things: Iterable[object]) -> list[DrawnLaw]:
    found = []
    for thing, conditions in _listed(things):
        pen.context, nodes, given = pen.context.listing([thing], list(conditions))
        variable = nodes[0] if len(nodes) == 1 else ex.Tuple(nodes)
        if not isinstance(variable, Expr) or isinstance(variable, ex.Indicator):
            raise Misuse("A law is of one variable. Give an event apart: law X shade X > 3")
        if not all(isinstance(part, Proposition) for part in given):
            raise Misuse("A law is drawn given an event, as in: law Q | H = 7")
        found.append(DrawnLaw(pen, variable, given))
    if not found:
        raise Misuse("Name a variable to draw, as in: law X shade X > 3")
    return found


def _pair(laws: list[DrawnLaw], event: Proposition) -> Sequence[Expr]:
    """The two variables, if it is their joint law that is meant."""
    variables = [own.variable for own in laws]
    is_tuple = any(isinstance(variable, ex.Tuple) for variable in variables)
    is_shared = len(laws) == 2 and not any(event.mentions <= v.mentions for v in variables)
    if not (is_tuple or is_shared):
        return ()
    pair = getattr(variables[0], "items", ()) if len(laws) == 1 else variables
    if len(pair) != 2 or (is_tuple and laws[1:]) or any(own.given for own in laws):
        raise Misuse("A joint law is drawn alone, for two variables and no condition: law (X, Y)")
    return pair


def _name(own: DrawnLaw) -> Label:
    conditions = [part for event in own.given for part in (_COMMA, event)][1:]
    return own.pen.label(own.variable, *[_GIVEN] * bool(conditions), *conditions)


def _title(own: DrawnLaw) -> Label:
    """With its family, if it has one whose parameters are numbers."""
    engine, among = own.pen.context.engine, own.pen.context.among
    with attempt(Undecided):
        found = Outline(engine, engine.lower(expectation(own.variable, *own.given), among)).law
        if found and not found.is_random and not found.contains((Formula, Table)):
            label = own.pen.label(Follows(own.variable, found, given=own.given))
            if label.width < WIDE:
                return label
    return _name(own)


class _Plot:
    """Bars stand side by side. Beside a density, it is the area of a bar that is its chance."""

    def __init__(self, pen: Pen, laws: list[DrawnLaw], window: Window) -> None:
        self.pen, self.laws, self.window = pen, laws, window
        self.graphs = [own.graph(window) for own in laws]
        self.bars = [graph for graph in self.graphs if isinstance(graph, Bars)]
        self.curves = [graph for graph in self.graphs if isinstance(graph, Density)]
        if len(self.bars) > len(_BARS) or len(self.curves) > len(_CURVES):
            raise Misuse(
                f"One plot can tell apart {len(_BARS)} discrete laws and {len(_CURVES)} densities."
            )
        fills, strokes = iter(_BARS), iter(_CURVES)
        self.paints = [next(fills if isinstance(g, Bars) else strokes) for g in self.graphs]
        self.is_numeric = all(bars.is_numeric for bars in self.bars)
        if self.curves and not self.is_numeric:
            raise Misuse("A density cannot share a plot with values that are not numbers.")
        self.places = self._places()
        xs = list(self.places.values())
        self.step = min((b - a for a, b in itertools.pairwise(xs)), default=1)

    def _places(self) -> dict[Any, float]:
        """Where the bars of each value stand."""
        values = list(dict.fromkeys(value for bars in self.bars for value in bars.masses))
        if self.is_numeric:
            values.sort()
            step = min((b - a for a, b in itertools.pairwise(values)), default=1)
            if self.curves or len(values) > _MOST_SPACED or values[-1] - values[0] <= 100 * step:
                return {value: float(value) for value in values}
            self.is_numeric = False
        return {value: at for at, value in enumerate(values)}

    def _ends(self) -> tuple[float, float]:
        ends = [x + side * self.step for x in self.places.values() for side in (-0.7, 0.7)]
        for own, graph in zip(self.laws, self.graphs, strict=True):
            if isinstance(graph, Density):
                ends += span(self.window, *graph.stretch(*own.bulk(self.window)))
        return min(ends), max(ends)

    def shapes(self) -> Iterator[Shape]:
        low, high = self._ends()
        graphs = {curve: curve.heights(low, high) for curve in self.curves}
        tops = [1.15 * y for bars in self.bars for y in self._heights(bars).values()]
        axes = Axes(low, high, 0, max([*tops, *[1.1 * top for _, top in graphs.values()]]) or 1)
        pairs = list(zip(self.graphs, self.paints, strict=True))
        for at, (bars, paint) in enumerate(p for p in pairs if isinstance(p[0], Bars)):
            yield from self._bars(axes, bars, paint, at)  # type: ignore[arg-type]
        for curve, paint in pairs:
            if isinstance(curve, Density):
                yield from _curve(axes, curve, graphs[curve][0], paint)
        variable, *others = {own.variable for own in self.laws}
        across = self.pen.label("value" if others else variable)
        yield from axes.shapes(self.pen, across, self.pen.label(self._up()), self._marks(axes))

    def _up(self) -> str:
        if not (self.bars and self.curves):
            return "density" if self.curves else "probability"
        is_unit = all(_spacing(bars) == 1 for bars in self.bars)
        return "probability or density" if is_unit else "density, or probability per unit"

    def _heights(self, bars: Bars) -> dict[Any, float]:
        width = _spacing(bars) if self.curves else 1
        return {value: float(mass) / width for value, mass in bars.masses.items()}

    def _room(self, axes: Axes) -> float:
        return WIDE * self.step / (axes.right - axes.left)

    def _marks(self, axes: Axes) -> Marks | None:
        pen, room = self.pen, self._room(axes) - 4
        if self.curves:
            return ticks(pen, axes.left, axes.right, whole=bool(self.bars) and self.step >= 1)
        names = {x: pen.named(self.laws[0].variable, value) for value, x in self.places.items()}
        marks = {x: pen.label(name) for x, name in names.items()}
        if not (self.is_numeric and all(isinstance(n, int | Fraction) for n in names.values())):
            return {x: pen.fitted(label, room) for x, label in marks.items()}
        if max(label.width for label in marks.values()) > room:
            return ticks(pen, axes.left, axes.right, whole=self.step >= 1)
        return marks

    def _bars(self, axes: Axes, bars: Bars, paint: Path, at: int) -> Iterator[Shape]:
        room, count = self._room(axes), len(self.bars)
        width = (room if self.curves and count == 1 else min(0.8 * room, 40 * count)) / count
        labels = {value: self.pen.number(mass) for value, mass in bars.masses.items()}
        fit = not self.laws[1:] and all(label.width < room for label in labels.values())
        for value, y in self._heights(bars).items():
            middle, top = axes.at(self.places[value], y)
            left = middle + (at - count / 2) * width
            corners = Box(left, 0, left + width, top).corners
            yield replace(_SHADE if bars.shaded(value) else paint, points=corners)
            if fit:
                yield Text(middle, top + labels[value].height / 2 + 2, labels[value])


def _spacing(bars: Bars) -> float:
    return float(min((b - a for a, b in itertools.pairwise(bars.masses)), default=1))


def _curve(axes: Axes, density: Density, ys: dict[float, float], paint: Path) -> Iterator[Path]:
    points = {x: axes.at(x, min(y, axes.top)) for x, y in ys.items()}
    for is_shaded, group in itertools.groupby(points, density.shaded):
        run = [points[x] for x in group]
        if is_shaded:
            yield replace(_SHADE, points=((run[0][0], 0), *run, (run[-1][0], 0)))
    yield replace(paint, points=tuple(points.values()))
