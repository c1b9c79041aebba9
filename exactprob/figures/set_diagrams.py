"""Figures in which events are regions: Venn diagrams, nested populations, and Bayes by area."""

import itertools
import math
from dataclasses import replace

import sympy

from exactprob.algebra import deadline
from exactprob.api import fact_lists
from exactprob.api.population import Population, population_in
from exactprob.errors import Misuse
from exactprob.figures.figure import Figure
from exactprob.figures.pen import TIMES, Pen, under
from exactprob.figures.primitives import BLACK, COLOURS, GREY, Box, Circle, Label, Path, Shape, Text
from exactprob.model.events import all_of, complement
from exactprob.model.node import Node, Proposition
from exactprob.model.terms import probability

_CENTRES = {2: ((-0.55, 0.0), (0.55, 0.0)), 3: ((-0.52, 0.3), (0.52, 0.3), (0.0, -0.6))}
_REACH = {2: (2.0, 0.0), 3: (1.85, 1.2, 0.0)}
"""A region's label lies at this multiple of the sum of the centres of its 1, 2 or 3 circles."""
_ROOM = {2: 0.42, 3: 0.31}
"""The radius of a circle that fits every region. All three tables are in radii."""
_WIDE, _HIGH = 220.0, 140.0


def _events(pen: Pen, nodes: tuple[Node, ...]) -> list[Proposition]:
    for node in nodes:
        if not isinstance(node, Proposition):
            name = pen.label(node).plain
            raise Misuse(f"{name} is a variable, and an event is needed here, such as {name} = 1.")
    return list(nodes)  # type: ignore[arg-type]


def venn(population: Population, *events: object, blank: bool = False) -> Figure:
    """Two or three events, with the probability of each region unless it is `blank`.

    >>> venn(Population("P(A) = 0.6", "P(B) = 0.5", "P(A, B) = 0.3"), "A", "B")
    Figure: Venn diagram of A, B
    """
    pen = Pen(population)
    nodes = _events(pen, pen.listed(events))
    if (count := len(nodes)) not in _CENTRES:
        raise Misuse(f"A Venn diagram takes two or three events, not {count}. Try a table.")
    labels = {}
    with deadline.limited():
        for inside in [] if blank else itertools.product((True, False), repeat=count):
            region = [e if i else complement(e) for e, i in zip(nodes, inside, strict=True)]
            labels[inside] = pen.fitted(pen.number(pen.known(probability(all_of(*region)))), 56)
    sizes = [math.hypot(label.width, label.height) / 2 for label in labels.values()]
    radius = max(48, max(sizes, default=0) / _ROOM[count])
    centres = [(x * radius, y * radius) for x, y in _CENTRES[count]]
    shapes: list[Shape] = []
    for (x, y), node, colour in zip(centres, nodes, COLOURS, strict=False):
        name = pen.fitted(pen.label(node), 150)
        out = math.copysign(max(abs(x), name.width / 2 + 8), x) if x else 0
        shapes.append(Circle(x, y, radius, colour, colour))
        shapes.append(Text(out, y + (radius + 10) * (1 if x else -1), name))
    for inside, label in labels.items():
        if own := list(itertools.compress(centres, inside)):
            x, y = (_REACH[count][len(own) - 1] * sum(part) for part in zip(*own, strict=True))
            shapes.append(Text(x, y, label))
    box = Box.around(shapes)
    if outside := labels.get((False,) * count):
        corner = Text(box.right, box.bottom + 4, outside, "right")
        clear = count == 3 and not any(corner.box.grown(3).meets(s.box) for s in shapes)
        shapes.append(corner if clear else replace(corner, y=box.bottom - outside.height / 2))
    return pen.figure("Venn diagram of", nodes, [*shapes, Box.around(shapes).grown(8).outline])


def nested(population: Population) -> Figure:
    """This population inside those that it was taken from, with its share of each parent.

    >>> nested(Population("P(car) = 0.6", name="Town").where("car", name="Drivers"))
    Figure: Nested populations
    """
    pen = Pen(population)
    among = pen.context.among
    if among.parent is None:
        raise Misuse("This population lies in no other. Draw the innermost one, made with `where`.")
    shapes: list[Shape] = []
    for depth in itertools.count():
        names = (fact_lists.nesting(among, pen.context.scope, tex=tex) for tex in (True, False))
        lines = [Label(*names)]
        if among.parent:
            outer = Pen(population_in(pen.context.with_among(among.parent)))
            share = probability(among.condition)
            term = replace(share, among=among.parent)
            lines.append(pen.equation(term, outer.known(share)))
        inner = Box.around(shapes) if shapes else Box(0, 0, 0, 0)
        y = inner.top + 4 * bool(shapes)
        for label in reversed(lines):
            shapes.append(Text(inner.left, y + label.height / 2 + 2, label, "left"))
            y += label.height + 4
        box = Box.around(shapes).grown(9)
        shapes.insert(0, Path(box.corners, BLACK, COLOURS[-1]) if not depth else box.outline)
        if among.parent is None:
            break
        among = among.parent
    return pen.figure("Nested populations", [], shapes)


def area(
    population: Population, hypothesis: object, evidence: object = None, *, blank: bool = False
) -> Figure:
    """Bayes' theorem: a column for each case of `hypothesis`, shaded where `evidence` happens.

    `blank` leaves out the areas and the posterior.

    >>> area(Population("P(ill) = 0.2", "P(+ | ill) = 0.9", "P(+ | not ill) = 0.1"), "ill", "+")
    Figure: Area diagram of ill, +
    """
    pen = Pen(population)
    nodes = pen.listed([hypothesis] if evidence is None else [hypothesis, evidence])
    if len(nodes) != 2:
        raise Misuse("An area diagram takes a hypothesis and the evidence, as in: area ill, +")
    (seen,) = _events(pen, nodes[1:])
    with deadline.limited():
        cases = pen.cases(nodes[0])
        if len(cases) > len(COLOURS):
            raise Misuse(f"An area diagram has at most {len(COLOURS)} columns, not {len(cases)}.")
        priors = {case: p for case in cases if (p := pen.exact(probability(case))) != 0}
        rates = {case: pen.exact(probability(seen, case)) for case in priors}
        shapes = _columns(pen, priors, rates)
        for case, colour in zip(priors, COLOURS, strict=False):
            line = pen.label(
                *(probability(case), Label(r"\,", " "), probability(seen, case), Label("=", " = ")),
                *(_factor(pen, priors[case]), TIMES, _factor(pen, rates[case])),
            )
            joint = pen.exact(probability(all_of(case, seen)))
            line = line if blank or not joint.is_number else pen.equation(line, joint)
            (text,) = under(shapes, [line], left=14)
            shapes += [Path(Box(0, text.y - 4, 8, text.y + 4).corners, colour, colour), text]
        if not blank and any(rate != 0 for rate in rates.values()):
            posterior = probability(next(iter(priors)), seen)
            shapes += under(shapes, [pen.equation(posterior, pen.exact(posterior))], left=14)
    return pen.figure("Area diagram of", nodes, shapes)


def _factor(pen: Pen, value: sympy.Expr) -> Label:
    label = pen.number(value)
    return pen.label(Label("(", "("), label, Label(")", ")")) if value.is_Add else label


def _columns(
    pen: Pen, priors: dict[Proposition, sympy.Expr], rates: dict[Proposition, sympy.Expr]
) -> list[Shape]:
    """Each name is above its column, or pushed aside and joined to it."""
    numeric = [all(value.is_number for value in part.values()) for part in (priors, rates)]
    shapes: list[Shape] = []
    left, free = 0.0, -math.inf
    for at, case in enumerate(priors):
        right = left + _WIDE * (float(priors[case]) if numeric[0] else 1 / len(priors))
        top = _HIGH * (float(rates[case]) if rates[case].is_number else 0.7 / (at + 1))
        name = pen.fitted(pen.label(case), 130 if len(priors) < 3 else 70)
        middle = (left + right) / 2
        x = max(middle, free + name.width / 2)
        shapes += [
            Path(Box(left, 0, right, top).corners, COLOURS[at], COLOURS[at], 1.2),
            Box(left, 0, right, _HIGH).outline,
            Path(((middle, _HIGH), (x, _HIGH + 9)), GREY),
            Text(x, _HIGH + 17, name),
        ]
        left, free = right, x + name.width / 2 + 8
    if not all(numeric):
        shapes.append(Text(_WIDE, -9, pen.label("not to scale"), "right"))
    return shapes
