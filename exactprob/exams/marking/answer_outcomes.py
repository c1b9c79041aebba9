"""The ruling on one answer: right, wrong, blank or flagged, and the results that it passes on."""

from dataclasses import dataclass
from typing import Literal

from exactprob.checking import Result
from exactprob.model.node import Expr

Outcome = Literal["right", "wrong", "blank", "flagged"]


@dataclass(frozen=True)
class Claim:
    """What a student `gave` as the answer for `asked`, where that is not its exact value."""

    asked: Expr
    gave: Expr


Earlier = Result | Claim
"""What a student may use again in the later parts of a question."""


@dataclass(frozen=True)
class Ruling:
    """`step` is the first faulty one, counted from 1.

    A wrong answer `follows_through` if it is right given the student's earlier ones, and has a
    `right_method` if it sets out a right formula and then only slips.
    """

    outcome: Outcome
    note: str = ""
    step: int | None = None
    mistake: str | None = None
    follows_through: bool = False
    right_method: bool = False
    results: tuple[Earlier, ...] = ()
