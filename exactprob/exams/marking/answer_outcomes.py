"""The ruling on one answer, the results that it passes on, and the points that it earns."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from exactprob.algebra import numbers
from exactprob.checking import Result
from exactprob.errors import Misuse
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


Share = str | float | Fraction
"""From 0 to 1, or written as a percentage."""


def _read(share: Share, name: str) -> numbers.Exact:
    value = numbers.from_text(str(share))
    if value is None or not 0 <= value <= 1:
        raise Misuse(
            f"The share for {name} cannot be {share}. Give one from 0% to 100%, as in 50%."
        )
    return value


@dataclass(frozen=True)
class Shares:
    """Of a part's points, for a wrong answer that follows through or has a right method."""

    follow_through: numbers.Exact = 0
    method: numbers.Exact = 0

    @classmethod
    def of(cls, follow_through: Share, method: Share) -> "Shares":
        return cls(_read(follow_through, "follow-through"), _read(method, "a right method"))

    def points(self, ruling: Ruling, most: numbers.Exact) -> numbers.Exact | None:
        """None where a person has to give them. The two shares are not added."""
        if ruling.outcome == "flagged":
            return None
        shares = [self.follow_through * ruling.follows_through, self.method * ruling.right_method]
        return numbers.reduced(most * (1 if ruling.outcome == "right" else max(shares)))
