"""Turns questions into the items of an online quiz, each of which stands alone."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import sympy

from exactprob import printing
from exactprob.algebra import numbers
from exactprob.errors import Misuse
from exactprob.exams import keys
from exactprob.exams.online import number_boxes
from exactprob.exams.online.markup import inline, paragraphs
from exactprob.exams.paper import Part, Question, Version, is_number, label
from exactprob.printing.blocks import Block, Paragraph
from exactprob.printing.records import sympy_string

Kind = Literal["number", "choice", "true-false", "essay"]


@dataclass(frozen=True)
class Field:
    """One thing to type or pick: the answer to a part, or one `side` of its bounds."""

    label: str
    part: Part
    side: Literal["lower", "upper"] | None = None

    @property
    def kind(self) -> Kind:
        if self.part.options:
            return "true-false" if self.part.kind == "true-false" else "choice"
        return "number" if self.side or self.part.kind == "numeric" else "essay"

    @property
    def points(self) -> numbers.Exact:
        return Fraction(self.part.points, 2) if self.side else self.part.points

    @property
    def value(self) -> sympy.Expr:
        return {"lower": self.part.low, "upper": self.part.high, None: self.part.value}[self.side]

    @property
    def prompt(self) -> str:
        """A quiz has no room for a reason, and a box for a number has its own instruction."""
        return paragraphs(self.part.bare_prompt)

    @property
    def options(self) -> list[str]:
        """With their letters, by which the solution speaks of them."""
        lettered = [f"{k}. {inline(option.shown)}" for k, option in self.part.choices.items()]
        return lettered or [inline(option.shown) for option in self.part.options]

    def box(self, places: int) -> number_boxes.Box | None:
        wrong = tuple(distractor.value for distractor in self.part.distractors)
        return number_boxes.box(self.part.precision, self.value, wrong, places)


@dataclass(frozen=True)
class Item:
    """Some `fields` of question `number`, as first found in `version`."""

    version: int
    number: int
    question: Question
    fields: tuple[Field, ...]

    @property
    def group(self) -> str:
        """Items of one group are alternatives."""
        first, *others = self.fields
        name = f"{first.label}, {first.side} bound" if first.side else first.label
        return f"Question {self.number if others else name}"

    @property
    def points(self) -> numbers.Exact:
        return sum(field.points for field in self.fields)

    @property
    def code(self) -> str:
        """Shown in the item, so that an export tells which item a student had."""
        question = self.question
        answers = [sympy_string(field.value) for field in self.fields]
        values = list(keys.parameters(question).values())
        return digest([self.group, question.name, question.index, values, answers])

    @property
    def heading(self) -> str:
        return f"<p><small>Item {self.code}</small></p>\n"

    @property
    def setting(self) -> str:
        return paragraphs(self.told)

    @property
    def told(self) -> list[Block]:
        """All that the paper tells before the first field's prompt."""
        told: list[Block] = list(self.question.stem)
        for part in self.question.parts:
            if part is self.fields[0].part:
                break
            told += part.context
        return told

    def is_in(self, version: Version) -> bool:
        return version.questions[self.number - 1].index == self.question.index

    def box(self, field: Field, places: int) -> number_boxes.Box:
        if found := field.box(places):
            return found
        raise Misuse(
            f"Part {field.label} ({self.question.name}) cannot be answered online: in version "
            f"{self.version}, no decimal that a quiz can hold is close enough to "
            f"{printing.text(field.value)[:60]}.\nGive the part a wider tolerance, such as "
            "`tolerance 0.1%`, or make it a `choice`."
        )

    def asked(self, field: Field, places: int) -> str:
        """The prompt, and what may be typed."""
        if field.kind != "number":
            return field.prompt + paragraphs(filter(None, [field.part.faulty]))
        what = f"the {field.side} bound" if field.side else "the answer"
        how = paragraphs([Paragraph(self.box(field, places).instruction(what))])
        return how if field.side == "upper" and self.fields[1:] else field.prompt + how


Groups = dict[str, list[Item]]


def digest(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:8]


def groups(
    versions: Iterable[Version], together: Callable[[Sequence[Item]], bool] = lambda _: False
) -> Groups:
    """An item for each field and each choice of its question's numbers.

    `together` is given a question's alternatives, whole, and says whether they stay so.
    """
    questions: dict[int, dict[int, Item]] = {}
    for version in versions:
        for number, question in enumerate(version.questions, 1):
            whole = Item(version.number, number, question, tuple(_fields(number, question)))
            questions.setdefault(number, {}).setdefault(question.index, whole)
    found: Groups = {}
    for alternatives in questions.values():
        items = list(alternatives.values())
        if not together(items):
            items = [Item(i.version, i.number, i.question, (f,)) for i in items for f in i.fields]
        for item in items:
            found.setdefault(item.group, []).append(item)
    return found


def _fields(number: int, question: Question) -> Iterator[Field]:
    for at, part in enumerate(question.parts):
        name, ends = label(number, at, question), (part.low, part.high)
        if part.kind == "bounds" and all(map(is_number, ends)):
            yield from (Field(name, part, "lower"), Field(name, part, "upper"))
        else:
            yield Field(name, part)
