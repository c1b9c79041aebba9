"""An exam's versions, questions, parts and options, with their numbers chosen."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from string import ascii_lowercase, ascii_uppercase
from typing import Any

import sympy

from exactprob.algebra import numbers
from exactprob.algebra.caching import cached_property
from exactprob.api.population import population_in
from exactprob.api.query_context import QueryContext
from exactprob.derivation.steps import Proof
from exactprob.exams.precision import EXACTLY, Precision
from exactprob.model.node import Expr, Node
from exactprob.printing.blocks import Block, Sentence


@dataclass(frozen=True)
class Distractor:
    """A wrong answer, the mistake that leads to it, and what to tell the student."""

    value: sympy.Expr
    mistake: str
    feedback: str

    @property
    def explanation(self) -> str:
        return f"{self.mistake[:1].upper()}{self.mistake[1:]}. {self.feedback}"


@dataclass(frozen=True)
class Option:
    """One answer that a student may pick."""

    shown: Sentence
    correct: bool = False
    distractor: Distractor | None = None


@dataclass(frozen=True)
class Part:
    """One thing asked.

    `value` is SymPy for a number or formula, a bool for true-false, and a step's number for
    faulty-step; a part that asks for bounds has `low` and `high` instead. A numeric answer is
    right to its `precision`. `faulty` is working that is wrong on purpose, and `context` is
    what the prompt adds for the parts after it. `bare_prompt` asks for the answer alone, with no
    reason and no word on precision. A written part has no value, and its `asked` means nothing.
    A proof part has none either: it asks a claim, and `proof` is the key's.
    The solution to a false claim may be worked in a `counterexample`.
    `space` is the room for the answer in centimetres, if the author gave it.
    """

    kind: str
    points: numbers.Exact
    prompt: tuple[Block, ...]
    bare_prompt: tuple[Block, ...]
    solution: tuple[Block, ...]
    query_context: QueryContext = field(repr=False)
    asked: Node = field(repr=False)
    value: sympy.Expr = None
    low: sympy.Expr = None
    high: sympy.Expr = None
    precision: Precision = EXACTLY
    distractors: tuple[Distractor, ...] = ()
    options: tuple[Option, ...] = ()
    faulty: Block | None = None
    context: tuple[Block, ...] = ()
    space: numbers.Exact | None = None
    proof: Proof | None = field(default=None, repr=False)
    counterexample: QueryContext | None = field(default=None, repr=False)

    @property
    def tolerance(self) -> numbers.Exact:
        """How far a rounding may be from the answer; for bounds, the less of the two margins."""
        values = [v for v in (self.value, self.low, self.high) if v is not None and v != 0]
        return 0 if self.precision.is_exact else min(map(self.precision.margin, values or [0]))

    @cached_property
    def _lines(self) -> list[Expr]:
        """Of its working, which many students' answers are held against."""
        working = population_in(self.query_context).derive(self.asked)._working
        return [step.after for step in working.steps]

    @property
    def posed(self) -> tuple[Block, ...]:
        """The prompt, and after it any faulty working."""
        return (*self.prompt, self.faulty) if self.faulty else self.prompt

    @property
    def choices(self) -> dict[str, Option]:
        """The options by their letters, in a multiple-choice part; else none."""
        options = self.options if self.kind == "choice" else ()
        return dict(zip(ascii_uppercase, options, strict=False))

    @property
    def letter(self) -> str | None:
        """Of the right option, in a multiple-choice part."""
        return next((letter for letter, option in self.choices.items() if option.correct), None)


@dataclass(frozen=True)
class Question:
    """`index` numbers its combination of `parameters` among all that its sheet allows."""

    name: str
    title: str
    index: int
    parameters: Mapping[str, Any]
    stem: tuple[Block, ...]
    parts: tuple[Part, ...]

    @property
    def points(self) -> numbers.Exact:
        return sum(part.points for part in self.parts)


@dataclass(frozen=True)
class Version:
    number: int
    questions: tuple[Question, ...]
    instructions: tuple[Block, ...] = ()

    @property
    def points(self) -> numbers.Exact:
        return sum(question.points for question in self.questions)

    @property
    def parts(self) -> dict[str, Part]:
        """Each part under its label: 2a, or just 2 where question 2 has one part."""
        return {
            label(number, at, question): part
            for number, question in enumerate(self.questions, 1)
            for at, part in enumerate(question.parts)
        }


def label(number: int, at: int, question: Question) -> str:
    return f"{number}{ascii_lowercase[at] if len(question.parts) > 1 else ''}"


def decimal(value: numbers.Exact, most: int = 15) -> str:
    """Plain digits, for points and for the numbers that online quizzes compare with."""
    rounded = numbers.rounded(value, most)
    return numbers.as_decimal(rounded, numbers.decimal_places(rounded) or 0)


def counted(value: numbers.Exact, noun: str) -> str:
    return f"{decimal(value, 2)} {noun}{'s' * (value != 1)}"


def is_number(value: sympy.Expr) -> bool:
    return bool(value.is_number and value.is_finite)
