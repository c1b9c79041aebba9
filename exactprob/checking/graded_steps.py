"""A graded step, and the sentence that explains it."""

from dataclasses import dataclass, field
from typing import Any, Literal

import sympy

from exactprob.checking.mistakes.mistake import Mistake
from exactprob.errors import Place
from exactprob.inference.results import Witness
from exactprob.model.node import Expr, Node
from exactprob.model.scope import Scope
from exactprob.model.terms import EVERYONE, Among
from exactprob.printing.blocks import Sentence
from exactprob.printing.chain_layout import Line
from exactprob.printing.records import symbol_names, sympy_string

Grade = Literal[
    "exact", "rounded", "carried", "wrong", "unsupported", "follows", "undecided", "tested"
]
"""Only a document's step is `tested`: its sides agree at sample values, without proof."""
FAULTS = ("wrong", "unsupported")
RIGHT = ("exact", "rounded", "carried")
UNCONFIRMED = ("unsupported", "undecided")

Words = tuple[str | Node, ...]
"""A sentence: words, and formulas that each format prints in its own way."""


@dataclass(frozen=True)
class Ruling:
    """`correction` leads from the step's left side to its value."""

    grade: Grade
    words: Words
    mistake: Mistake | None = None
    needs: tuple[str, ...] = ()
    counterexample: Witness | None = None
    correction: tuple[Line, ...] = ()


@dataclass(frozen=True)
class Step:
    """One sign of a chain. `value` is what its sides should be worth, if the facts say."""

    left: Expr
    sign: str
    right: Expr
    ruling: Ruling
    value: sympy.Expr | None = None
    place: Place | None = None
    scope: Scope = field(default_factory=Scope, repr=False, compare=False)
    among: Among = EVERYONE

    @property
    def grade(self) -> Grade:
        return self.ruling.grade

    @property
    def mistake(self) -> str | None:
        return self.ruling.mistake.name if self.ruling.mistake else None

    @property
    def words(self) -> Words:
        mistake = self.ruling.mistake
        if mistake is None:
            return self.ruling.words
        return (*self.ruling.words, f" Likely mistake: {mistake.name}. {mistake.feedback}")

    @property
    def sentence(self) -> str:
        return Sentence(self.words, self.scope, self.among).line()

    @property
    def text(self) -> str:
        return Sentence([self.left, f" {self.sign} ", self.right], self.scope, self.among).line()

    def json(self) -> dict[str, Any]:
        return {
            "line": self.place and self.place.line,
            "column": self.place and self.place.column,
            "grade": self.grade,
            "text": self.text,
            "sentence": self.sentence,
            "mistake": self.mistake,
            "needs": list(self.ruling.needs),
            **exact_json(self.value),
        }


def exact_json(value: sympy.Expr | None) -> dict[str, Any]:
    return {"value": sympy_string(value), "symbols": symbol_names(value)}
