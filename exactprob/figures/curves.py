"""An answer as a function of a parameter."""

import itertools
import math
from collections.abc import Iterator
from functools import cache, partial

import sympy

from exactprob.algebra import deadline
from exactprob.api.population import Population, asking
from exactprob.errors import Misuse, Undefined
from exactprob.figures.figure import Figure
from exactprob.figures.landmarks import details
from exactprob.figures.pen import Pen
from exactprob.figures.plot_axes import WIDE, Axes, grid, height, integers, span, ticks, window_of
from exactprob.figures.primitives import BLACK, COLOURS, Circle, Path

_CLOSED = {sympy.Gt: sympy.Ge, sympy.Lt: sympy.Le}


def curve(
    population: Population, term: object, *, low: object = None, high: object = None
) -> Figure:
    """A term against the one parameter that it depends on, wherever the facts can hold.

    >>> curve(Population("P(A) = p", "P(B | A) = 0.9", "P(B | not A) = 0.2"), "P(A | B)")
    Figure: Curve of P(A | B)
    """
    pen = Pen(population)
    with deadline.limited():
        with asking(pen.context, term) as (pen.context, node):
            answer = pen.context.engine.answer(node, pen.context.among)
        if len(symbols := sorted(answer.value.free_symbols, key=str)) != 1:
            raise Misuse(
                f"A curve needs one parameter, and {pen.label(node).plain} depends on "
                f"{', '.join(map(str, symbols)) or 'none'}.\nLeave one as a symbol, and give the "
                "others values with subs, or with `when` in a worksheet."
            )
        (symbol,) = symbols
        conditions = [*pen.context.engine.parameters.conditions, *answer.conditions]
        own = [c for c in conditions if c.free_symbols == {symbol}]
        simple = [c.as_set() for c in own if c.is_Relational and c.lhs == symbol]
        region = sympy.Intersection(sympy.Reals, *simple)
        left, right = span(window_of(pen, low, high), float(region.inf), float(region.sup))
        whole = sympy.Contains(symbol, sympy.Integers) in own
        xs = integers(left, right) if whole else grid(left, right)
        if not whole:
            # The line runs up to an end that the facts only approach.
            own = [_CLOSED.get(c.func, c.func)(*c.args) for c in own]
        valid = sympy.Piecewise((answer.value, sympy.And(*own)), (sympy.nan, True))
        at = cache(partial(height, valid, symbol))
        xs = xs if whole else sorted({*xs, *details(valid, symbol, at, xs)})
        points = [(x, at(x)) for x in xs]
    if not (ys := [y for _, y in points if not math.isnan(y)]):
        raise Undefined(f"The facts hold for no {symbol} from {left:g} to {right:g}.")
    axes = Axes(left, right, min(0, *ys), max(0, *ys) * 1.05 or float(min(ys) == 0))
    title = pen.equation(node, answer.value)
    marks = ticks(pen, left, right, whole=whole)
    up = title if title.width < WIDE and "cases" not in title.latex else pen.label(node)
    shapes = list(axes.shapes(pen, pen.label(symbol), up, marks))
    if whole:
        shapes += [Circle(*axes.at(x, y), 1.5, None, BLACK) for x, y in points if not math.isnan(y)]
    else:
        shapes += _strokes(axes, points)
    return pen.figure("Curve of", [node], shapes)


def _strokes(axes: Axes, points: list[tuple[float, float]]) -> Iterator[Path]:
    """The line breaks where it has no value, and where it leaps across a pole."""
    runs: list[list[tuple[float, float]]] = [[]]
    for (_, before), (x, y) in itertools.pairwise([points[0], *points]):
        if math.isnan(y) or (before * y < 0 and abs(y - before) > (axes.top - axes.bottom) / 2):
            runs.append([])
        runs[-1] += [] if math.isnan(y) else [axes.at(x, y)]
    return (Path(tuple(run), COLOURS[0], thickness=1.2) for run in runs if len(run) > 1)
