"""What a mistake is: a small faulty rewrite, with a name and a sentence of feedback."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from exactprob.checking.judge import Judge
from exactprob.model.node import Expr, Proposition


@dataclass(frozen=True)
class Mistake:
    """`feedback` says what was done, and what is right instead."""

    name: str
    feedback: str


@dataclass(frozen=True)
class Faulty:
    """What a writer puts for a quantity, and the fact that would make that right, if any.

    `why` opens the feedback, with what is particular to this case.
    """

    expression: Expr
    needs: Proposition | None = None
    why: str = ""


Rewrite = Callable[[Any, Judge], Iterable[Faulty]]


@dataclass(frozen=True)
class Entry:
    """A mistake that is made `on_the_way` also fits the lines that a writer has not shown."""

    mistake: Mistake
    applies_to: type[Expr]
    rewrite: Rewrite
    on_the_way: bool


def mistake(
    name: str, applies_to: type[Expr], feedback: str, *, on_the_way: bool = False
) -> Callable[[Rewrite], Entry]:
    """Makes an entry of the catalogue from a rewrite of nodes of one class, or of a whole Expr."""
    return lambda rewrite: Entry(Mistake(name, feedback), applies_to, rewrite, on_the_way)
