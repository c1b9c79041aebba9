"""Splits a worksheet into exam questions, and reads the lines that only exams have."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import PurePath

from exactprob.algebra import deadline, numbers
from exactprob.errors import ExactProbError, ParseError, Place
from exactprob.exams.setting.varying import Variation, variation
from exactprob.model.node import Expr
from exactprob.model.scope import did_you_mean
from exactprob.notation import sheets
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import Block, Paragraph
from exactprob.worksheet.keywords import lines_of
from exactprob.worksheet.prose import prose
from exactprob.worksheet.sheet import Sheet

KINDS = ("numeric", "formula", "choice", "bounds", "true-false", "faulty-step", "written", "proof")
ASKING = ("find", "bounds", "decide", "prove", "check", "explain", "adjust")
_LASTING = (sheets.MACRO, "style")
_CENTIMETRES: dict[str, numbers.Exact] = {
    "cm": 1,
    "mm": Fraction(1, 10),
    "in": Fraction(254, 100),
    "pt": Fraction(254, 7227),
}
_MOST_SPACE = 100


@dataclass(frozen=True)
class Source:
    """One question, before its numbers are chosen."""

    name: str
    lines: tuple[Line, ...]
    variations: tuple[Variation, ...]
    place: Place

    @property
    def size(self) -> int:
        return math.prod(len(varied.rows) for varied in self.variations)

    def values(self, index: int) -> dict[str, Expr]:
        """The combination that has this number, from 0 up to `size`."""
        found: dict[str, Expr] = {}
        for varied in self.variations:
            index, row = divmod(index, len(varied.rows))
            found |= varied.row(row)
        return found


def read(texts: Iterable[tuple[str, str]]) -> tuple[list[Source], tuple[Block, ...]]:
    """The questions of some files, each a name and a text, and their instructions, each once."""
    questions: list[Source] = []
    said: list[Block] = []
    for file, text in texts:
        lines = lines_of(text, file)
        said += _instructions(lines)
        rest = [line for line in lines if line.keyword != "instructions"]
        if rest == lines or any(line.keyword not in _LASTING for line in rest):
            questions += _sources(rest, file)
    if not questions:
        raise ParseError("These sheets hold only instructions. Add a sheet with a question.")
    return questions, tuple(dict.fromkeys(said))


def _instructions(lines: list[Line]) -> Iterator[Block]:
    sheet = Sheet()
    for line in lines:
        if line.keyword == sheets.MACRO:
            sheet.macros += line.text + "\n"
        elif line.keyword == "instructions" and line.text:
            try:
                yield Paragraph(prose(line, sheet), maths=True)
            except ExactProbError as error:
                raise error.at(line.place) from None


def _sources(lines: list[Line], file: str) -> list[Source]:
    """A `question` line starts another question; macros and styles above it carry over."""
    groups: list[list[Line]] = [[]]
    for line in lines:
        if line.keyword == "question":
            macros = [earlier for earlier in groups[-1] if earlier.keyword in _LASTING]
            groups.append([replace(line, keyword="title"), *macros])
        else:
            groups[-1].append(line)
    if len(groups) > 1 and all(line.keyword in (*_LASTING, "title") for line in groups[0]):
        del groups[0]
    return [_source(group, file) for group in groups]


def _source(lines: list[Line], file: str) -> Source:
    place = lines[0].place if lines else Place(file)
    if not any(line.keyword in (*ASKING, "part", "solution") for line in lines):
        raise ParseError("This question asks nothing. Add a line such as: find P(A)", place=place)
    variations, names = [], set[str]()
    try:
        with deadline.limited():
            for line in [line for line in lines if line.keyword == "vary"]:
                variations.append(variation(line))
                if twice := names.intersection(variations[-1].names):
                    raise ParseError(f"{min(twice)} is varied twice. Keep one line.")
                names.update(variations[-1].names)
    except ExactProbError as error:
        raise error.at(line.place) from None
    rest = tuple(line for line in lines if line.keyword != "vary")
    return Source(PurePath(file).stem, rest, tuple(variations), place)


@dataclass(frozen=True)
class PartOptions:
    """What a `part` line says. A `relative` tolerance is a share of the answer."""

    points: numbers.Exact = 1
    kind: str | None = None
    tolerance: numbers.Exact | None = None
    relative: bool = False
    options: int | None = None
    space: numbers.Exact | None = None
    """In centimetres."""


def part_options(line: Line) -> PartOptions:
    found = PartOptions()
    for item in [item for item in line.split("[,;]") if item.text]:
        words = " ".join(item.text.lower().split())
        kind = words.replace(" ", "-")
        if kind in KINDS:
            found = replace(found, kind=kind)
        elif amount := _amount(r"(\S+) ?(?:points?|marks?)", words):
            found = replace(found, points=amount)
        elif (amount := _amount(r"(?:tolerance|±) ?(.+)", words)) is not None:
            found = replace(found, tolerance=amount, relative=words.endswith("%"))
        elif _amount(r"(\d+) options", words) in range(2, 9):
            found = replace(found, options=int(words.split()[0]), kind=found.kind or "choice")
        elif words.startswith("space"):
            found = replace(found, space=_space(words, item.place))
        else:
            raise ParseError(
                f'A part cannot be "{item.text}".{did_you_mean(kind, KINDS)}\n'
                "Give, with commas between, any of: 3 points; tolerance 0.001 or 1%; "
                f"2 to 8 options; space 6cm; and one of {', '.join(KINDS)}.",
                place=item.place,
            )
    return found


def _space(words: str, place: Place) -> numbers.Exact:
    for unit, length in _CENTIMETRES.items():
        amount = _amount(rf"space ?([\d.]+) ?{unit}", words)
        if amount is not None and amount * length <= _MOST_SPACE:
            return amount * length
    raise ParseError(
        f"Give the room for the answer as a length of up to {_MOST_SPACE}cm, such as: space 6cm\n"
        f"The units are {', '.join(_CENTIMETRES)}.",
        place=place,
    )


def _amount(pattern: str, words: str) -> numbers.Exact | None:
    match = re.fullmatch(pattern, words)
    value = numbers.from_text(match[1]) if match else None
    return value if value is not None and Fraction(value) >= 0 else None
