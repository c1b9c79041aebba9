"""An export as a table, and the scripts that are read from it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from exactprob.algebra.caching import cached_property
from exactprob.errors import ParseError, Place
from exactprob.exams.classes.students import Roll, Student
from exactprob.exams.paper import Part, Question
from exactprob.readers import csv

_USUAL = (
    "student", "name", "student id", "student name", "id", "email", "email address", "last name",
    "timestamp", "version", "part", "answer", "response 1", "n correct",
)  # fmt: skip
_KEPT_AS_TEXT = re.compile(r"^'(?=\s*[-+=@])")


@dataclass(frozen=True)
class Answer:
    """What a student gave for a part, or for one `side` of its bounds.

    `meant` is `text` as it would be written on paper. An answer with a `doubt` is flagged.
    """

    label: str
    text: str
    meant: str = ""
    version: str = ""
    question: Question | None = None
    part: Part | None = None
    side: str | None = None
    doubt: str = ""


@dataclass(frozen=True)
class Script:
    """One attempt by one student."""

    student: Student
    place: Place
    attempt: int | None
    answers: tuple[Answer, ...]


@dataclass(frozen=True)
class Row:
    line: int
    cells: Sequence[str]
    doubt: str


@dataclass(frozen=True)
class Table:
    """`notices` gathers what the teacher should know about how it was read."""

    headings: tuple[str, ...]
    place: Place
    rows: tuple[Row, ...]
    roll: Roll
    notices: list[str] = field(default_factory=list)

    @cached_property
    def folded(self) -> tuple[str, ...]:
        """The headings in lower case, with plain spaces."""
        return tuple(map(csv.folded, self.headings))

    def error(self, message: str, row: Row | None = None) -> ParseError:
        return ParseError(message, place=Place(self.place.file, row.line) if row else self.place)

    def script(self, row: Row, answers: Sequence[Answer]) -> Script:
        place = Place(self.place.file, row.line)
        return Script(self.roll.student(row.cells), place, self.attempt(row), tuple(answers))

    def columns(self, pattern: str) -> list[int]:
        """Those whose heading, in lower case, is all of this pattern."""
        return [at for at, h in enumerate(self.folded) if re.fullmatch(pattern, h)]

    def cell(self, row: Row, pattern: str) -> str:
        return next((row.cells[at] for at in self.columns(pattern)), "")

    def attempt(self, row: Row) -> int | None:
        number = re.fullmatch(r"(\d{1,9})(?:\.0+)?", self.cell(row, "attempt"))
        return int(number[1]) if number else None


def table(path: csv.Path) -> Table:
    headings, place, typed = csv.text_rows(path, _USUAL)
    return Table(headings, place, tuple(_rows(typed, headings, place)), Roll(headings))


def _rows(typed: Sequence[csv.Record], headings: tuple[str, ...], place: Place) -> Iterator[Row]:
    width, opening = len(headings), list(map(csv.folded, headings[:2]))
    for line, cells in typed:
        if all(opening) and [csv.folded(cell.lstrip("\ufeff")) for cell in cells[:2]] == opening:
            raise ParseError(
                "This row is a second header, with other columns.\n"
                "Do not join exports: give each as a file of its own.",
                place=Place(place.file, line),
            )
        if len(cells) == 1 < width:
            raise ParseError(
                f'This row has one cell, "{cells[0][:40]}", but the header has {width}.\n'
                "Delete it if it is a note; if it is a student, add a separator after the name.",
                place=Place(place.file, line),
            )
        doubt = (
            f"Line {line} has more cells than the header, so its answers may be cut or "
            "shifted. Put quotes around any answer with a comma in it."
        )
        texts = [_KEPT_AS_TEXT.sub("", cell).strip() for cell in cells]
        yield Row(line, texts + [""] * (width - len(cells)), doubt * any(texts[width:]))
