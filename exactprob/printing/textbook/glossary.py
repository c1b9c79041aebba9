"""The letters that a page has given to what has no symbol."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count

from exactprob.model.node import Expr, Node, node_class
from exactprob.printing.textbook.prose import (
    Prose,
    as_maths,
    equation,
    is_formula,
    with_asides_once,
)

_SPARE = "UVWYZKMRSQLJGDCBA"


@node_class
class Shorthand(Expr):
    """Prints as `latex`, and stands for `meaning` if it has one."""

    latex: str
    meaning: Node | None = None


@dataclass
class Glossary:
    """`taken` are names that mean something else. `due` are the letters still to be introduced.

    `readings` say how each textbook form that was printed is written in the plain notation.
    `stated` are the facts that the reader has been told. If it `intersects`, named events that
    all happen have a cap between them, whatever the style.
    """

    taken: set[str] = field(default_factory=set)
    letters: dict[object, str] = field(default_factory=dict)
    due: list[tuple[Prose, Prose]] = field(default_factory=list)
    readings: dict[str, str] = field(default_factory=dict)
    stated: set[Node] = field(default_factory=set)
    intersects: bool | None = None

    def spare(self, wanted: Iterable[str], is_taken: Callable[[str], bool]) -> str:
        """The first of the `wanted` names that is free, or else another. It is then taken."""
        wanted = list(wanted)
        others = _SPARE if wanted[0].isupper() else _SPARE.lower()
        numbered = (f"{wanted[0]}_{number}" for number in count(1))
        for names in (wanted, others, numbered):
            if name := next((name for name in names if not is_taken(name)), None):
                break
        assert name
        self.taken.add(name)
        return name

    def introductions(self) -> Prose:
        """The sentences that are due."""
        due, self.due = self.due, []
        each = [
            equation(as_maths(letter), meaning) if is_formula(meaning) else f"{letter} be {meaning}"
            for letter, meaning in due
        ]
        if len(each) == 2 and not any(sign in each[0] for sign in ":;"):
            each = [", and let ".join(each)]
        return with_asides_once(" ".join(f"Let {said}." for said in each))
