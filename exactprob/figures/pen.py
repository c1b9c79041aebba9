"""Asks a population for the numbers of a figure, and writes its labels."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

import sympy

from exactprob import printing
from exactprob.api.population import Population, asking, context_of
from exactprob.api.verdicts_and_bounds import Bounds
from exactprob.errors import Misuse, Undetermined, Unmentioned
from exactprob.figures.figure import Figure
from exactprob.figures.primitives import Box, Label, Path, Shape, Text
from exactprob.inference import each_value
from exactprob.inference.finite.cells import takes
from exactprob.inference.finite.grids import axes
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.terms import Given, probability
from exactprob.printing import widths
from exactprob.printing.escaping import latex_text
from exactprob.printing.pages import Page
from exactprob.printing.textbook.prose import Prose, as_maths, as_note, in_line

EQUALS, ABOUT, TIMES = Label("=", " = "), Label(r"\approx ", " ≈ "), Label(r"\times ", " × ")
_WIDEST_NUMBER, _LEAST_LINE = 130, 220


class Pen:
    """Values are decimals where those end, if the facts are written in decimals."""

    def __init__(self, population: Population) -> None:
        if not isinstance(population, Population):
            raise Misuse('A figure takes a population first, as in: tree(population, "A", "B")')
        self.context = context_of(population)
        self.notes: list[Label] = []
        self._page = Page()
        parts = (part for fact in self.context.world.facts for part in walk(fact.statement))
        decimal = any(isinstance(n, ex.Number) and {*".%"} & {*(n.written or "")} for n in parts)
        self.style = printing.current_style()
        if decimal:
            self.style = replace(self.style, numbers="decimals")

    def listed(self, things: Iterable[object]) -> tuple[Node, ...]:
        """The events and variables that a caller named."""
        self.context, nodes, given = self.context.listing(things, None)
        if given:
            raise Misuse("A figure takes no condition. Draw it in the population `where` it holds.")
        return tuple(node.event if isinstance(node, ex.Indicator) else node for node in nodes)

    def read(self, thing: object, how: str) -> Any:
        self.context, node = self.context.read(thing, how)
        return node

    def label(self, *parts: object) -> Label:
        """Words, labels, nodes and SymPy values, one after another."""
        each = [self._label(part) for part in parts]
        return Label(" ".join(part.latex for part in each), "".join(part.plain for part in each))

    def _label(self, part: object) -> Label:
        if isinstance(part, Label):
            return part
        if isinstance(part, str):
            return Label(rf"\text{{{latex_text(part)}}}", part)
        setting, among = (self.context.scope, self.style), self.context.among
        plain = printing.text(part, *setting, among=among)
        if "/" in plain and plain.replace("/", "", 1).lstrip("-").isdigit():
            return Label(plain, plain)
        with self._page:
            return Label(printing.latex(part, *setting, among=among), plain)

    def exact(self, term: Expr) -> sympy.Expr:
        with asking(self.context, term) as (context, node):
            return context.engine.answer(node, context.among).value

    def known(self, term: Expr) -> sympy.Expr | Bounds[Population]:
        """The value of a term, or else its Bounds."""
        try:
            return self.exact(term)
        except Undetermined as error:
            if error.bounds is None or isinstance(error, Unmentioned):
                raise
            return error.bounds

    def number(self, value: sympy.Expr) -> Label:
        """A value or its bounds. A number that is too long to read is rounded, and marked so."""
        if isinstance(value, Bounds):
            low, high = value._attained
            opening, closing = "[" if low else "(", "]" if high else ")"
            ends = self.number(value.low), Label(",", ", "), self.number(value.high)
            return self.label(Label(opening, opening), *ends, Label(closing, closing))
        label = self.label(value)
        if label.width > _WIDEST_NUMBER and value.is_number:
            return self.label(ABOUT, printing.rounded(value, self.style))
        return label

    def equation(self, left: object, value: sympy.Expr) -> Label:
        """`left` and its value, with the digits of one that does not show them."""
        if isinstance(value, Bounds):
            return self.label(left, Label(r"\in ", " in "), self.number(value))
        exact = self.number(value)
        if exact.latex.startswith(ABOUT.latex):
            return self.label(left, exact)
        if not (value.is_number and value.is_finite) or exact.plain.replace(".", "").isdigit():
            return self.label(left, EQUALS, exact)
        digits = printing.rounded(value, self.style)
        return self.label(left, EQUALS, exact, EQUALS if value == digits.value else ABOUT, digits)

    def chance(self, event: Proposition, given: Given = (), *, blank: bool) -> Label:
        """The probability of a shaded event, with its value unless that is left `blank`."""
        term = probability(event, *given)
        return self.label(term) if blank else self.equation(term, self.exact(term))

    def fitted(self, label: Label, room: float) -> Label:
        """The label, or a letter that points to it under the figure if it is wider than `room`."""
        if label.width <= room:
            return label
        if label not in self.notes:
            self.notes.append(label)
        return self._mark(self.notes.index(label))

    def _mark(self, at: int) -> Label:
        return self.label(f"({ascii_lowercase[at % 26] * (at // 26 + 1)})")

    def cases(self, node: Node) -> list[Proposition]:
        """An event and its complement, or the event of each value of a variable."""
        if isinstance(node, Proposition):
            return [node, ev.complement(node)]
        if not isinstance(node, Expr):
            raise Misuse("A whole sequence cannot be drawn here. Name its elements: X_1, X_2")
        engine, among = self.context.engine, self.context.among
        values = each_value.range_of(engine, engine.lower(node, among))
        if values is None:
            values = tuple(axes(engine, [node], engine.table((node,), ev.ALWAYS, among))[0])
        return [takes(node, self.named(node, value)) for value in values]

    def named(self, variable: Node, value: ex.Value) -> ex.Value:
        """The label that a variable has for a value, or the value."""
        return self.context.labels(variable).get(value, value)

    def figure(self, kind: str, about: Iterable[object], shapes: list[Shape]) -> Figure:
        notes = [self.label(self._mark(at), " ", note) for at, note in enumerate(self.notes)]
        names = [self.label(part) for part in about]
        notes += _lines(self._page.introductions(), max(Box.around(shapes).width, _LEAST_LINE))
        described = f"{kind} {', '.join(name.plain for name in names)}".strip()
        spoken = f"{kind} {', '.join(name.spoken for name in names)}".strip()
        return Figure(described, (*shapes, *under(shapes, notes)), spoken)


def _lines(said: Prose, room: float) -> list[Label]:
    """The sentences that introduce a figure's letters, broken between their words."""
    lines: list[str] = []
    for word in re.findall("(?:\x05[^\x06]*\x06|[^ ])+", in_line(said)):
        if lines and widths.width(as_maths(f"{lines[-1]} {word}")) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [Label(as_maths(line), as_note(line)) for line in lines]


def under(
    shapes: list[Shape], labels: Iterable[Label], left: float | None = None
) -> Iterator[Text]:
    """Lines below all the shapes."""
    box = Box.around(shapes)
    y = box.bottom - 4
    for label in labels:
        y -= label.height + 5
        yield Text(box.left if left is None else left, y + label.height / 2, label, "left")


def legend(shapes: list[Shape], entries: list[tuple[Path, Label]]) -> Iterator[Shape]:
    """Below all the shapes, each label after a patch or a stroke in the paint of its path."""
    texts = under(shapes, [label for _, label in entries], left=26)
    for (paint, _), text in zip(entries, texts, strict=True):
        patch, stroke = Box(6, text.y - 4, 20, text.y + 4).corners, ((0, text.y), (20, text.y))
        yield from (replace(paint, points=patch if paint.fill else stroke), text)


def require_numbers(values: Iterable[sympy.Expr], what: str) -> None:
    if names := sorted({str(symbol) for value in values for symbol in sympy.S(value).free_symbols}):
        raise Undetermined(
            f"{what} cannot be drawn without a number for {', '.join(names)}.\n"
            f"State one, as in {names[0]} = 0.5, or use subs."
        )
