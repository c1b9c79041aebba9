"""What every format shares: finding a node's method, brackets, and lists.

A format is a subclass. It prints a node of class `K` by its method `on_K`, which gives the
string and how tightly it binds.
"""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import ClassVar

from exactprob.errors import Misuse
from exactprob.model.node import Node
from exactprob.model.scope import Scope
from exactprob.model.terms import Among
from exactprob.printing.style import Style, current_style

Level = IntEnum(
    "Level", "STATEMENT JOINED NEGATED RELATION SUM SIGNED OPERATOR QUOTIENT PRODUCT POWER ATOM"
)
Printed = tuple[str, Level]
"""The text of a node, and how tightly it binds."""

# Marks where a long line may break: at a sum or list, at a product's sign, between factors
# that have no sign, and between digits.
AT_SUM, AT_PRODUCT, AT_FACTOR, AT_DIGIT = MARKS = "\x01", "\x02", "\x03", "\x04"
# Unseen brackets round a sum or an integral, inside which a line breaks only if it must.
BEGIN, END = "\x0e", "\x0f"
_UNMARKED = dict.fromkeys(map(ord, (*MARKS, BEGIN, END)))


def unmarked(printed: str) -> str:
    return printed.translate(_UNMARKED)


class Printer:
    """`among` is the population in which the formula is read."""

    SIGNS: ClassVar[Mapping[str, str]] = {}

    def __init__(self, scope: Scope | None, style: Style | None, among: Among) -> None:
        self.scope, self.style, self.among = scope or Scope(), style or current_style(), among

    def piece(self, node: Node) -> Printed:
        for kind in type(node).__mro__:
            if method := getattr(self, f"on_{kind.__name__}", None):
                piece: Printed = method(node)
                return piece
        raise Misuse(f"A {type(node).__name__} cannot be printed as a formula.")

    def show(self, node: Node, least: Level = Level.STATEMENT) -> str:
        """`node`, in brackets if it binds less tightly than `least`."""
        return self.held(self.piece(node), least)

    def held(self, piece: Printed, least: Level) -> str:
        return piece[0] if piece[1] >= least else self.bracket(piece[0])

    def sign(self, plain: str) -> str:
        """This format's spelling of a sign or word of the plain notation."""
        return self.SIGNS.get(plain, plain)

    def bracket(self, inside: str, pair: str = "()") -> str:
        return f"{pair[0]}{inside}{pair[1]}"

    def word(self, word: str) -> str:
        """The name of a function, a law or a method."""
        return word

    def listed(self, items: Iterable[Node | str]) -> str:
        shown = [item if isinstance(item, str) else self.show(item) for item in items]
        return f",{AT_SUM} ".join(shown)

    def keyword(self, word: str, value: Node | str) -> str:
        return f"{self.word(word)}={self.listed([value])}"

    def call(self, word: str, *arguments: Node | str) -> Printed:
        return self.word(word) + self.bracket(self.listed(arguments)), Level.ATOM
