"""The letters that a page has given to what has no symbol."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count

from exactprob.model.node import Expr, Node, node_class
from exactprob.printing.textbook.prose import Prose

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
    """

    taken: set[str] = field(default_factory=set)
    letters: dict[object, str] = field(default_factory=dict)
    due: list[tuple[Prose, Prose]] = field(default_factory=list)
    readings: dict[str, str] = field(default_factory=dict)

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
        if len(due) == 2 and not any(sign in due[0][1] for sign in ":;"):
            return "Let {} be {}, and let {} be {}.".format(*due[0], *due[1])
        return " ".join(f"Let {letter} be {meaning}." for letter, meaning in due)
