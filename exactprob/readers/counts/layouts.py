"""Finds the layout of a table: which cells are names, which values, and which entries."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from exactprob.errors import ParseError
from exactprob.readers.counts.splitting import Cell, Rows

TOTAL = re.compile(r"(?i:(?:grand |row |column |sub ?)?totals?|sum|marginal):?|All|[Σ∑]")
_ENTRIES = re.compile(
    r"counts?|n|#|freq(?:\.|uency)?|number(?: of .*)?|weight|proportion|share|chance|pmf"
    r"|p|prob(?:\.|ability)?|per ?cent(?:age)?|%|\\?(?:p|pr|f)(?:_\S+?)? ?[(\[].*[)\]]",
    re.IGNORECASE,
)
_COUNTS = re.compile(r"counts?|freq(?:uency)?|probability", re.IGNORECASE)
_PERCENT = re.compile(r"per ?cent(?:age)?|%", re.IGNORECASE)
_CORNER = re.compile(r"\\backslash|\\setminus|(?<=[\w$}])\\|\\(?= )|[/∖]")
_EQUATED = re.compile(r"([^=<>!≤≥]+?) ?= ?([^=]+)")
_WORDS = re.compile(r"(?=.*[a-z])[^\W\d_]{2}|[<>≤≥]|\d+ ?[-–] ?\d+$|\d+\+$")


@dataclass
class Tally:
    """Each entry with the values that it is for. A variable's name is blank if none was given."""

    names: list[Cell]
    entries: list[tuple[tuple[Cell, ...], Cell]]
    percent: bool = False


def tally_of(rows: Rows, known: Collection[str] = ()) -> Tally:
    """`known` has the names of the variables, if they were given apart from the table."""
    above = Cell("")
    while len(rows) > 2 and len(filled := [cell for cell in rows[0] if cell.text]) < 2:
        if len(rows[0]) == len(rows[-1]) == 2 and rows[0][1].text:
            break
        above, rows = filled[0] if filled else above, rows[1:]
    header, *body = rows
    if all(cell.text[:1] in '"' for cell in header):
        header = [cell._replace(text=cell.text.strip('"')) for cell in header]
    if len(body) > 1 and body[0][0].text and not any(cell.text for cell in body[0][1:]):
        # As pandas prints it: the columns' name in the corner, and the rows' name below.
        above, header, body = header[0], [body[0][0], *header[1:]], body[1:]
    header, *body = _entries_last(_squared(header, body), body)
    if len(body) == 1 and len(header) > 2 and _ENTRIES.fullmatch(body[0][0].text):
        header, *body = map(list, zip(header, body[0], strict=True))
    stubs = _stubs(header, body, known)
    keys = _filled_down([row[:stubs] for row in body])
    if stubs == len(header) - 1:
        names = _named_in(header[-1], header[:-1])
        entries = [(tuple(key), row[-1]) for key, row in zip(keys, body, strict=True)]
        return named(Tally(names, entries, bool(_PERCENT.search(header[-1].text))))
    *names, corner = header[:stubs]
    if len(sides := _CORNER.split(corner.text)) == 2:
        corner, above = (Cell(side.strip(" $"), corner.place) for side in sides)
    is_blank = names and not corner.text and not names[-1].text
    if is_blank and len({key[-2].text for key in keys}) == 1:
        # The rows' name stands beside them, in a column of its own.
        corner, names, keys = keys[0][-2], names[:-1], [[*key[:-2], key[-1]] for key in keys]
    entries = [
        ((*key, top), entry)
        for key, row in zip(keys, body, strict=True)
        for top, entry in zip(header[stubs:], row[stubs:], strict=True)
    ]
    return named(Tally([*names, corner, above], entries))


def _squared(header: list[Cell], body: Rows) -> list[Cell]:
    """The header with a blank corner, if it left that out."""
    width = len(body[0]) if body else 0
    if len(header) == width - 1:
        header = [Cell("", header[0].place), *header]
    for row in body or [header]:
        if len(row) != len(header) or width < 2:
            raise ParseError(
                f"This row has {len(row)} cells, and the header has {len(header)}; a table needs "
                "the same number in each row, and at least 2.\n"
                "Put | between the cells if any has a space in it or is empty.",
                place=row[0].place if row else None,
            )
    return header


def _entries_last(header: list[Cell], body: Rows) -> Rows:
    """The rows, with a column that is plainly headed as the counts moved to the end."""
    found = [i for i, cell in enumerate(header) if _COUNTS.fullmatch(cell.text)]
    # With numbers in the last column too, "count" might be a variable's name.
    if len(found) != 1 or not all(_is_value(row[-1]) for row in body):
        return [header, *body]
    at = found[0]
    return [[*row[:at], *row[at + 1 :], row[at]] for row in (header, *body)]


def _stubs(header: list[Cell], body: Rows, known: Collection[str]) -> int:
    """How many columns hold values rather than entries."""
    texts, last = [cell.text for cell in header], len(header) - 1
    for i, text in enumerate(texts[:last]):
        if "/" not in text and _CORNER.search(text):
            return i + 1
        if i and _EQUATED.fullmatch(text):
            return i
    if last == 1 or (_ENTRIES.fullmatch(texts[last]) and all(texts)) or {*texts[:last]} == {*known}:
        return last
    stubs = 1
    while stubs < last and (not texts[stubs] or all(_is_value(row[stubs]) for row in body)):
        stubs += 1
    return stubs


def _is_value(cell: Cell) -> bool:
    return cell.node is None and (not cell.text or bool(_WORDS.match(cell.text.strip('"'))))


def _filled_down(keys: Rows) -> Rows:
    """A blank repeats the value above it, or the word Total beside it."""
    for i, key in enumerate(keys):
        total = next((cell for cell in key if TOTAL.fullmatch(cell.text)), None)
        for j, cell in enumerate(key):
            if cell.text:
                continue
            if total and (not i or j > key.index(total)):
                key[j] = total
            elif i and j < len(key) - 1:
                key[j] = keys[i - 1][j]
    return keys


def _named_in(heading: Cell, names: list[Cell]) -> list[Cell]:
    """Under the heading P(X = x), the column x has the values of X."""
    found = {value: name for name, value in re.findall(r"(\w+) ?= ?(\w+)", heading.text)}
    return [Cell(found.get(name.text, name.text), name.place) for name in names]


def named(tally: Tally) -> Tally:
    """The tally with each value written as `A = 0` split into its name and its value."""
    names, columns = list(tally.names), []
    for i, column in enumerate(zip(*[key for key, _ in tally.entries], strict=True)):
        matches = [(cell, _EQUATED.fullmatch(cell.text)) for cell in column]
        stated = [Cell(match[1], cell.place) for cell, match in matches if match]
        if other := next((name for name in stated if name.text != stated[0].text), None):
            raise ParseError(
                f"This names {other.text}, and others in its line name {stated[0].text}.\n"
                "Give each variable a side or a column of its own.",
                place=other.place,
            )
        names[i] = stated[0] if stated else names[i]
        columns.append([Cell(m[2], cell.place) if m else cell for cell, m in matches])
    entries = zip(zip(*columns, strict=True), [entry for _, entry in tally.entries], strict=True)
    return Tally(names, list(entries), tally.percent)
