"""Splits the text of a table into rows of cells, each with its place."""

import re
from typing import NamedTuple

from exactprob.errors import ParseError, Place
from exactprob.model.node import Expr
from exactprob.readers.cell_values import tidied

LONGEST_TEXT = 5_000_000

_RULE = re.compile(r"[\s|│:+&;,\-–—=─┼├┤┌┐└┘┬┴_]*")
_LATEX = re.compile(
    r"\\(?:hline|(?:top|mid|bottom)rule|(?:begin|end)\{\w+\}(?:\{[^}]*\})?)|\\\\(?=\s*(?:$|\\[a-z]+\s*$))"
)
_ASIDE = re.compile(r"```\w*|# [^|]*|(?:Table|Figure|Exhibit) [\d.]+[.:].*|Source:.*|[^|]*:")
_DRESS = re.compile(r"\*\*(.+)\*\*|\$(.+)\$|\\(?:text|textbf|mathrm)\{([^{}]*)\}")
_SEPARATORS = ("|│", "&", "\t", ";")
_SPACED = re.compile(r"\S+(?: \S+)*")
_WORD = re.compile(r'(?:not +)?(?:"[^"]*"|\([^()]*\)|\s*[=\\]\s*|\S)+')
_PLAIN_NUMBERS = re.compile(r"[\d./%]+(?: [\d./%]+)+")
_THOUSANDS = re.compile(r"\d{1,3}(?: \d{3})+")


class Cell(NamedTuple):
    """`node` is the value of a cell that was given as a Python object, and is not to be read."""

    text: str
    place: Place | None = None
    node: Expr | None = None


Rows = list[list[Cell]]


def split(text: str, place: Place) -> Rows:
    """The rows that have anything in them. A title above the table is a row of one cell."""
    if len(text) > LONGEST_TEXT:
        raise ParseError(
            f"A typed table may have at most {LONGEST_TEXT:,} characters.\nUse from_csv for data.",
            place=place,
        )
    lines = []
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines()):
        line = _LATEX.sub(lambda match: " " * len(match[0]), line)
        if not _RULE.fullmatch(line) and not _ASIDE.fullmatch(line.strip()):
            lines.append((line, Place(place.file, place.line + number) if number else place))
            if line.count('"') % 2:
                message = "A quotation mark is left open.\nKeep each row on one line."
                raise ParseError(message, place=lines[-1][1])
    if len(lines) < 2:
        raise ParseError("A table needs a header, and rows on the lines below it.", place=place)
    last = [line.strip(" ") for line, _ in lines[-2:]]
    for signs in _SEPARATORS:
        if all(any(sign in line for sign in signs) for line in last):
            return _opened(_without_empty_columns([_separated(*line, signs) for line in lines]))
    if all(re.search(r"\D,|,\D|^\S+,\S+$", line) for line in last):
        return _without_empty_columns([_separated(*line, ",") for line in lines])
    rows = [_matches(*line, _SPACED) for line in lines]
    widths = {len(row) for row in rows[-2:]}
    even = min(widths) > 1 and max(widths) - min(widths) <= (len(rows) == 2)
    if even and not any(_is_several(cell.text) for row in rows for cell in row[1:]):
        return rows
    return [_matches(*line, _WORD) for line in lines]


def _cell(text: str, before: str, place: Place) -> Cell:
    column = place.column + len(before) + len(text) - len(text.lstrip())
    text = tidied(text)
    while len(text) < 200 and (dressed := _DRESS.fullmatch(text)):
        text = dressed[dressed.lastindex or 0].strip()
    return Cell(text.replace("\\%", "%"), Place(place.file, place.line, column))


def _separated(line: str, place: Place, signs: str) -> list[Cell]:
    cell = re.compile(rf'(?:"[^"]*"|P\([^()]*\)|[^{signs}])*+')
    row, at = [], 0
    while at <= len(line) and (match := cell.match(line, at)):
        row.append(_cell(match[0], line[:at], place))
        at = match.end() + 1
    # Bars may close a row on both sides, or on neither.
    if signs[0] == "|" and len(row) > 2 and not row[0].text and not row[-1].text:
        return row[1:-1]
    return row


def _matches(line: str, place: Place, pattern: re.Pattern[str]) -> list[Cell]:
    return [_cell(match[0], line[: match.start()], place) for match in pattern.finditer(line)]


def _without_empty_columns(rows: Rows) -> Rows:
    used = {i for row in rows for i, cell in enumerate(row) if cell.text}
    return [[cell for i, cell in enumerate(row) if i in used] for row in rows]


def _is_several(text: str) -> bool:
    return bool(_PLAIN_NUMBERS.fullmatch(text)) and not _THOUSANDS.fullmatch(text)


def _opened(rows: Rows) -> Rows:
    """Where bars set off only the margins, the cells between them have spaces for bars."""
    several = {i for row in rows[1:] for i, cell in enumerate(row) if i and _is_several(cell.text)}
    return [
        [
            Cell(word, cell.place)
            for i, cell in enumerate(row)
            for word in (_WORD.findall(cell.text) if i in several else [cell.text])
        ]
        for row in rows
    ]
