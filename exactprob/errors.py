"""Every failure that input can cause."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Place:
    """Where a piece of text starts. Lines and columns count from 1."""

    file: str | None = None
    line: int = 1
    column: int = 1

    def after(self, text: str) -> "Place":
        """The place reached by reading `text` from here."""
        if "\n" not in text:
            return Place(self.file, self.line, self.column + len(text))
        return Place(self.file, self.line + text.count("\n"), len(text) - text.rindex("\n"))

    def __str__(self) -> str:
        if self.file is not None:
            return f"{self.file}:{self.line}:{self.column}"
        return f"line {self.line}, column {self.column}"


class ExactProbError(Exception):
    """`what` went wrong, and lines of `advice` that say why and what to do about it.

    They are given in that order, as separate arguments or as the lines of one.

    >>> error = ExactProbError("P(A) is not determined.\\nState it.").advising("Or ask for bounds.")
    >>> error.what, error.advice
    ('P(A) is not determined.', ('State it.', 'Or ask for bounds.'))
    """

    def __init__(self, *lines: str, place: Place | None = None) -> None:
        super().__init__(text := "\n".join(lines))
        what, *advice = text.split("\n")
        self.what, self.advice, self.place = what, tuple(advice), place

    @property
    def message(self) -> str:
        return "\n".join([self.what, *self.advice])

    def advising(self, line: str) -> Self:
        """This error, with one more line of advice."""
        self.advice += (line,)
        return self

    def renaming(self, shown: str, written: str, count: int = -1) -> Self:
        """This error, with a formula that a method was asked about called as the user wrote it."""
        self.what, *advice = self.message.replace(shown, written, count).split("\n")
        self.advice = tuple(advice)
        return self

    def at(self, place: Place | None) -> Self:
        """This error, placed at `place` unless it already has a place."""
        self.place = self.place or place
        return self

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class ParseError(ExactProbError):
    """Text, a number or a file that cannot be read, or that can be read in two ways."""

    whole: str = ""
    readings: tuple[str, ...] = ()
    """Where there are two: the `whole` text that was being read, with each put in its place."""


class Misuse(ExactProbError, TypeError):
    """A Python call that cannot mean what it appears to."""


class InvalidVariable(ExactProbError):
    """A name that is unknown or declared in two ways, or a variable that is not a function."""


class Inconsistent(ExactProbError):
    """No distribution fits. `facts` clash with none to spare; `axiom` is what they break."""

    def __init__(
        self,
        *lines: str,
        facts: tuple[Any, ...] = (),
        axiom: str = "",
        place: Place | None = None,
    ) -> None:
        super().__init__(*lines, place=place)
        self.facts = facts
        self.axiom = axiom


class Undetermined(ExactProbError):
    """The facts allow several values.

    `bounds` has `.low` and `.high`, or is None where no sharp bounds were found.
    `missing` lists facts that would together settle it, in the caller's syntax.
    `formula` is what an effect comes to in observed terms, by `method`, if the graph identifies it.
    """

    formula: Any = None
    method = ""

    def __init__(
        self,
        *lines: str,
        bounds: Any = None,
        missing: tuple[str, ...] = (),
        place: Place | None = None,
    ) -> None:
        super().__init__(*lines, place=place)
        self.bounds = bounds
        self.missing = missing


class Unmentioned(Undetermined, InvalidVariable):
    """A question names something that no fact does, which is most often a slip of the pen."""


class Undefined(ExactProbError):
    """The quantity does not exist: its condition is impossible, or it divides by zero."""


class Undecided(ExactProbError):
    """No method applies, or a limit of size or time was reached."""
