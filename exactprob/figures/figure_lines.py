"""The `figure` line of a worksheet."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from exactprob.errors import ParseError
from exactprob.figures.causal_graphs import graph
from exactprob.figures.curves import curve
from exactprob.figures.figure import Figure
from exactprob.figures.law_plots import Conditioned, items, law
from exactprob.figures.region_plots import region
from exactprob.figures.set_diagrams import area, nested, venn
from exactprob.figures.state_graphs import chain
from exactprob.figures.trees import tree
from exactprob.model.expressions import Number
from exactprob.model.scope import did_you_mean
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import Block, Paragraph
from exactprob.worksheet import question_lines
from exactprob.worksheet.posing import posed
from exactprob.worksheet.results import Result
from exactprob.worksheet.sheet import Sheet

_KINDS: dict[str, tuple[Callable[..., Figure], str]] = {
    "tree": (tree, "ill, + size 1000"),
    "venn": (venn, "A, B"),
    "area": (area, "ill, +"),
    "nested": (nested, ""),
    "law": (law, "X shade X > 3 from 0 to 10"),
    "region": (region, "X, Y shade X > Y"),
    "chain": (chain, "X"),
    "graph": (graph, "| Z, do(X = 1)"),
    "curve": (curve, "P(ill | +) from 0 to 0.1"),
}
_OPTIONS = {"size": "size", "shade": "shade", "from": "low", "to": "high", "blank": "blank"}
_BEFORE_OPTION = r",?\s+(?=(?:size|shade|from|to)\s+[^\s,=<>])|(?<![,\s])\s+(?=blank\b)"


@dataclass(frozen=True)
class Shown:
    """A figure as a block of a page."""

    figure: Figure

    def __str__(self) -> str:
        advice = "To see it, use --out NAME.pdf or --format markdown."
        return str(Paragraph(f"[{self.figure.description}. {advice}]"))

    def latex(self) -> str:
        return f"\\begin{{center}}\n{self.figure.latex()}\n\\end{{center}}"

    def markdown(self) -> str:
        return self.figure.markdown()


def figure(sheet: Sheet, line: Line) -> Result:
    word = line.text.split()[0]
    if word.lower() not in _KINDS:
        raise ParseError(
            f"There is no figure {word}.{did_you_mean(word, _KINDS)}\n"
            f"Choose from {', '.join(_KINDS)}, as in: figure tree A, B"
        )
    draw, example = _KINDS[word.lower()]
    usage = ParseError(f"Write it like this: figure {word.lower()} {example}".strip())
    subject, *rest = line.part(len(word)).split(_BEFORE_OPTION)
    options = dict(_option(sheet, part) for part in rest)
    population, provisos, things = sheet.population, list[Block](), []
    if draw is curve and subject.text:
        population, term, provisos = posed(sheet, subject, "term")
        things = [term]
    elif draw is law and subject.text:
        things = [Conditioned(*sheet.read("names", item)) for item in items(subject)]
    elif draw is graph and subject.text:
        if not subject.text.startswith("|") or subject.text == "|":
            raise usage
        things = [sheet.read("given", subject.part(1))]
    elif subject.text:
        names, given = sheet.read("names", subject)
        things = list(names)
        if given:
            raise ParseError("A figure takes no condition. Draw it under a `population` line.")
    try:
        inspect.signature(draw).bind(population, *things, **options)
    except TypeError:
        raise usage from None
    drawn = draw(population, *things, **options)
    record = {"question": line.text, "line": line.place.line, "tikz": drawn.latex()}
    return Result("figures", line.place, (*provisos, Shown(drawn)), record, drawn)


def _option(sheet: Sheet, part: Line) -> tuple[str, object]:
    word = part.text.split()[0]
    name, rest = _OPTIONS.get(word.lower()), part.part(len(word))
    if name is None or (name == "blank" and rest.text):
        raise ParseError(f"A figure cannot be `{part.text}`.", place=part.place)
    if name == "blank":
        return name, True
    value = sheet.read("event" if name == "shade" else "term", rest)
    if name == "size" and not (isinstance(value, Number) and isinstance(value.value, int)):
        raise ParseError("Say how many to count, as in: size 1000", place=rest.place)
    return name, value.value if name == "size" else value


QUESTIONS = {**question_lines.QUESTIONS, "figure": figure}
