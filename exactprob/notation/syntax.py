"""Tokens and the trees made of them, each with its place in the text."""

from dataclasses import dataclass

from exactprob.errors import ParseError, Place

DEEPEST_NESTING = 50


class BeyondLimit(ParseError):
    """Text that is too long or too deeply nested, or whose macros never end."""


class Syntax:
    """A token, or a construct with `parts`. `gap` counts the spaces before it.

    A sign is `worded` if it was written as a word: "and", but not ∩. An ERROR token that can be
    read in two ways has the `error` that holds both readings.
    """

    __slots__ = ("depth", "end", "error", "gap", "parts", "start", "text", "type", "worded")

    def __init__(self, type: str, text: str, start: int, end: int, gap: int = 0) -> None:
        self.type = type
        self.text = text
        self.start = start
        self.end = end
        self.gap = gap
        self.parts: list[Syntax] = []
        self.depth = 0
        self.worded = False
        self.error: ParseError | None = None

    def become(self, type: str, text: str | None = None, gap: int | None = None) -> "Syntax":
        """Another token in the same place."""
        text = self.text if text is None else text
        token = Syntax(type, text, self.start, self.end, self.gap if gap is None else gap)
        token.error = self.error
        return token

    def leaves(self) -> list["Syntax"]:
        return [leaf for part in self.parts for leaf in part.leaves()] if self.parts else [self]

    def bare(self, brackets: str = "{") -> "Syntax":
        """Without brackets of these kinds round it, unless they hold a list."""
        if self.type != "group" or self.parts[0].text not in brackets or len(self.parts) != 3:
            return self
        opening, inner, _ = self.parts
        is_list = inner.type == "list" or (inner.type == "item" and opening.text == "{")
        return self if is_list else inner.bare(brackets)

    @property
    def items(self) -> list["Syntax"]:
        """The items of a list; anything else is a list of one."""
        return self.parts[::2] if self.type == "list" else [self]

    @property
    def inside(self) -> list["Syntax"]:
        """The items between the two brackets of a group."""
        return self.parts[1].items if len(self.parts) == 3 else []

    @property
    def head(self) -> str:
        """The function, if this is a call."""
        return self.parts[0].text if self.type == "call" else ""

    @property
    def relations(self) -> list[str]:
        """The signs, if this is a comparison."""
        return [sign.text for sign in self.parts[1::2]] if self.type == "comparison" else []

    def __repr__(self) -> str:
        return f"{self.type}{self.parts}" if self.parts else f"{self.type}:{self.text}"


NOTHING = Syntax("END", "", 0, 0)
NAMES = frozenset({"NAME", "PROSE", "QUOTED"})
"""PROSE was written in \\text{}, and QUOTED in quotation marks."""

ENDS_OPERAND = NAMES | {"NUMBER", "CLOSE", "POSTFIX", "ATTRIBUTE", "DOTS", "DIFFERENTIAL"}
STARTS_OPERAND = NAMES | {"NUMBER", "OPEN", "CALL", "OPERATOR", "INTEGRAL", "NOT", "DOTS"}
OPERATIONS = frozenset({"RELATION", "PLUS", "TIMES"})


def tree(type: str, parts: list[Syntax]) -> Syntax:
    start, end = min([part.start for part in parts]), max([part.end for part in parts])
    node = Syntax(type, "", start, end, parts[0].gap)
    node.parts = parts
    node.depth = 1 + max([part.depth for part in parts])
    return node


def at(tokens: list[Syntax], index: int) -> Syntax:
    """The token at `index`, or NOTHING beyond either end."""
    return tokens[index] if 0 <= index < len(tokens) else NOTHING


def after_group(tokens: list[Syntax], index: int) -> int:
    """The index just past the token at `index`, or past the bracket that it opens."""
    depth = 0
    for i in range(index, len(tokens)):
        depth += (tokens[i].type == "OPEN") - (tokens[i].type == "CLOSE")
        if depth <= 0:
            return i + 1
    return len(tokens)


def top_level(tokens: list[Syntax]) -> list[int]:
    """Where the tokens are that lie in no bracket, and the brackets that open there."""
    found = [0]
    while found[-1] < len(tokens):
        found.append(after_group(tokens, found[-1]))
    return found[:-1]


@dataclass(frozen=True)
class Source:
    """The text being read, and where it starts."""

    text: str
    place: Place

    def place_of(self, syntax: Syntax) -> Place:
        return self.place.after(self.text[: syntax.start])

    def quote(self, syntax: Syntax) -> str:
        """What was written there, on one line and cut short if it is long."""
        written = " ".join(self.text[syntax.start : syntax.end].split())
        return written if len(written) <= 80 else f"{written[:77]}..."

    def error(self, message: str, syntax: Syntax) -> ParseError:
        return ParseError(message, place=self.place_of(syntax))

    def ambiguous(self, syntax: Syntax, first: str, second: str) -> ParseError:
        error = self.error(
            f"{self.quote(syntax)} can be read in two ways: as {first}, or as {second}.\n"
            "Write the one that you mean.",
            syntax,
        )
        before, after = self.text[: syntax.start], self.text[syntax.end :]
        error.whole, error.readings = self.text, (before + first + after, before + second + after)
        return error

    def ambiguous_token(
        self, start: int, end: int, first: str, second: str, gap: int = 0
    ) -> Syntax:
        """An ERROR token for this stretch, which raises only if its statement is read."""
        token = Syntax("ERROR", "", start, end, gap)
        token.error = self.ambiguous(token, first, second)
        token.text = token.error.message
        return token

    def too_deep(self, syntax: Syntax) -> ParseError:
        return BeyondLimit(
            f"This is nested beyond the limit of {DEEPEST_NESTING} levels.\n"
            "Give an inner part a name of its own, as in T := X + Y.",
            place=self.place_of(syntax),
        )
