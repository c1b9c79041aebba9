"""The state graph of a Markov chain."""

import math
from collections.abc import Iterator

from exactprob.algebra import deadline
from exactprob.api.population import Population
from exactprob.errors import Misuse
from exactprob.figures.figure import Figure
from exactprob.figures.pen import Pen
from exactprob.figures.primitives import BLACK, COLOURS, Circle, Label, Path, Shape, Text, arrowhead
from exactprob.model.expressions import Number
from exactprob.model.handle import Handle
from exactprob.model.node import Expr, walk
from exactprob.model.sequences import Chain, Sequence
from exactprob.model.statements import Table

MOST_STATES = 12
_STEPS = 60
_Edges = dict[tuple[int, int], Label]


def chain(population: Population, sequence: object) -> Figure:
    """A circle for each state, and an arrow for each step that is possible.

    >>> chain(Population("X := chain(step={0: {0: 1 - p, 1: p}, 1: {0: 1}})"), "X")
    Figure: State graph of X
    """
    pen = Pen(population)
    if isinstance(sequence, Handle):
        sequence = next((n for n in walk(sequence._node) if isinstance(n, Sequence)), sequence)
    nodes = pen.listed([sequence])
    stated = (part for fact in pen.context.world.facts for part in walk(fact.statement))
    found = [part for part in stated if isinstance(part, Chain) and (part.sequence,) == nodes]
    if not found:
        raise Misuse("A state graph takes the name of one chain: the X of X := chain(…).")
    rows = dict(found[0].step.entries)
    if len(rows) > MOST_STATES:
        raise Misuse(f"A state graph has at most {MOST_STATES} states, not {len(rows):,}.")
    states, edges = list(rows), {}
    with deadline.limited():
        for start, row in enumerate(rows.values()):
            assert isinstance(row, Table)
            for state, entry in row.entries:
                assert isinstance(entry, Expr)
                chance = entry if entry.is_random else pen.exact(entry)
                if chance != 0:
                    label = pen.label(entry if isinstance(entry, Number) else chance)
                    edges[start, states.index(state)] = pen.fitted(label, 45)
    names = [pen.fitted(pen.label(getattr(state, "text", state)), 56) for state in states]
    for stretch in (1, 1.25, 1.5, 1.8, 2.2, 2.7):
        if shapes := _laid_out(names, edges, stretch):
            return pen.figure("State graph of", nodes, shapes)
    raise Misuse(
        f"The {len(edges)} steps between these {len(states)} states cannot all be labelled "
        "clearly.\nShow them as a table instead."
    )


def _laid_out(names: list[Label], edges: _Edges, stretch: float) -> list[Shape] | None:
    """In a row if only neighbours are joined, and else in a ring. Points are complex numbers."""
    count, radius = len(names), max(11, *[name.width / 2 + 4 for name in names])
    gap = (2 * radius + max(label.width for label in edges.values()) + 26) * stretch
    if all(abs(start - end) <= 1 for start, end in edges) and count * gap < 520:
        centres, outward = [complex(at * gap) for at in range(count)], [1j] * count
    else:
        outward = [1j * (-1) ** (-2 * at / count) for at in range(count)]
        centres = [way * gap / (2 * math.sin(math.pi / max(count, 2))) for way in outward]
    routes = {edge: list(_route(edge, edges, centres, outward, radius)) for edge in edges}
    shapes: list[Shape] = []
    for centre, name in zip(centres, names, strict=True):
        shapes.append(Circle(centre.real, centre.imag, radius, BLACK, COLOURS[-1]))
        shapes.append(Text(centre.real, centre.imag, name))
    taken, labels = [shape.box for shape in shapes], []
    for edge, route in routes.items():
        others = [point for other, points in routes.items() if other != edge for point in points]
        for text in _places(route, edges[edge], outward[edge[0]] if edge[0] == edge[1] else None):
            box = text.box.grown(2)
            if not any(map(box.meets, taken)) and not any(map(box.holds, others)):
                break
        else:
            return None
        taken.append(box)
        labels.append(text)
        shapes += [Path((*route[:-1:3], route[-1])), arrowhead(route)]
    return [*shapes, *labels]


def _route(
    edge: tuple[int, int],
    edges: _Edges,
    centres: list[complex],
    outward: list[complex],
    radius: float,
) -> Iterator[tuple[float, float]]:
    """From rim to rim. Two arrows between the same states bend apart."""
    start, end = (centres[at] for at in edge)
    times = [step / _STEPS for step in range(_STEPS + 1)]
    if start == end:
        way = outward[edge[0]]
        points = [start + way * (radius + 5 - 10 * (-1) ** (2 * t)) for t in times]
    else:
        bend = 1j * (end - start) / abs(end - start) * 44 * (edge[::-1] in edges)
        times = [step / (2 * _STEPS) for step in range(2 * _STEPS + 1)]
        points = [start + (end - start) * t + bend * t * (1 - t) for t in times]
    for point in points:
        if min(abs(point - start), abs(point - end)) >= radius:
            yield point.real, point.imag


def _places(route: list[tuple[float, float]], label: Label, loop: complex | None) -> Iterator[Text]:
    """Beyond a loop, and on any other arrow, from its middle outwards."""
    middle = len(route) // 2
    if loop is not None:
        x, y = route[middle]
        reach = 3 + abs(loop.real) * label.width / 2 + abs(loop.imag) * label.height / 2
        yield Text(x + loop.real * reach, y + loop.imag * reach, label)
        return
    for at in sorted(range(len(route)), key=lambda at: abs(at - middle)):
        text = Text(*route[at], label, backed=True)
        if not text.box.grown(6).holds(route[-1]):
            yield text
