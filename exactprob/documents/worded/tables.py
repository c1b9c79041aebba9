"""Reads the tables that give a law, a joint law, or the counts of two ways to sort a group."""

import re
from collections.abc import Iterator
from fractions import Fraction

from exactprob.algebra import numbers
from exactprob.documents.segments import Outline
from exactprob.documents.worded.sentences import LETTER, Given, value_of

Grid = list[list[str]]

_MARKUP = re.compile(
    r"(?<!\\)\$|\\\$|\\[()]|\*\*|\\(?:displaystyle|left|right|[,;!])"
    r"|(?<=\d)(?<!\b0)(?:,|\{,\})(?=\d{3}\b)|£|€"
    r"|\\(?:text\w*|mathbf|mathbb|mathrm|mbox|multirow\{\d+\}\{[^{}]*\})"
    r"(?:\{([^{}]*)\}| )"
)
_SYMBOL = r"(?:[A-Za-z]|\\ell)(?:_\w|_\{\w\})?"
_P = r"(?:P|\\?Pr|\\[pP](?:rob)?)"
_TERM = re.compile(
    rf"{_P} ?[(\[] ?(?P<name>{LETTER}) ?(?P<sign>=|\\leq?|≤|<=) ?(?P<symbol>{_SYMBOL})"
    r"(?P<given> ?(?:\||\\mid\b)[^a-z()]+)? ?[)\]]"
)
_FUNCTION = re.compile(rf"(?P<function>[pfF](?:_\w|_\{{\w+\}})?) ?\((?P<symbol>{_SYMBOL})\)")
_CHANCE = re.compile(rf"(?i:prob(?:\.|abilit[yéà]|abilidade?)?|chance)|{_P} ?\([XYZxyz]\)")
_JOINT = re.compile(r"([pf](?:_\{[A-Z, ]+\})?) ?\(([a-z]), ?([a-z])\)")
_CORNER = re.compile(r"([A-Za-z]) ?(?:\\backslash|\\setminus|\\+) ?([A-Za-z])")
_EVENT = re.compile(
    rf"(?:\\neg |not |\\(?:bar|overline) ?\{{?)?({LETTER})\}}?(?:'|\^\{{?[cC]\}}?)?"
)
_TOTAL = re.compile(r"(?i:totale?s?|sum|all)|\\Sigma|(?:[pf]_.*|P ?)\(.*\)|")
_UNSURE = re.compile(r"condition|\bgiven\b(?! by| in| below)|valid|wrong|incorrect|approxim", re.I)
_ROUNDED = re.compile(r"0?\.(?:\d{3,}(?<![27]5)(?<!0)|33|67)")
_LARGEST = 150


def stated(outline: Outline) -> Iterator[Given]:
    text = outline.text
    for table in outline.tables:
        cells = [cell for row in table for cell in row]
        if not 0 < len(cells) <= _LARGEST:
            continue
        start, end = cells[0].offset, max(cell.offset + len(cell.text) for cell in cells)
        grid = [[" ".join(_MARKUP.sub(r"\1", c.text).split()) for c in row] for row in table]
        grid = [row for row in grid if any(row)]
        before = text[max(0, start - 300) : start]
        is_rounded = any(_ROUNDED.fullmatch(cell) for row in grid for cell in row)
        readings = [*_laws(grid, before), *_laws(_turned(grid), before)]
        for statement, is_clear in readings or _joint(grid, text[end : end + 2000]):
            yield end, statement, is_clear and not (_UNSURE.search(before) or is_rounded)


def _turned(grid: Grid) -> Grid:
    width = max(map(len, grid), default=0)
    return [list(column) for column in zip(*[r for r in grid if len(r) == width], strict=True)]


def _number(cell: str) -> Fraction | None:
    plain = re.sub(r"^\\[dt]?frac ?(\{\d+\}|\d) ?(\{\d+\}|\d)", r"\1/\2", cell)
    value = numbers.from_text(re.sub(r"[{}]|\\(?=%)", "", plain))
    return None if value is None else Fraction(value)


def _total(cells: list[str]) -> Fraction | None:
    """None if there are letters in them."""
    found = [number for cell in cells if (number := _number(cell)) is not None]
    return sum(found, Fraction()) if len(found) == len(cells) else None


def _laws(grid: Grid, before: str) -> Iterator[tuple[str, bool]]:
    """Each row of chances that has a row of values above it."""
    headings = [row[0] for row in grid]
    for at, (heading, *cells) in enumerate(grid):
        heads = [(form, row[1:]) for row in grid[:at] if (form := _form(heading, row[0]))]
        if not heads or len(heads[-1][1]) != len(cells):
            continue
        form, values = heads[-1]
        pairs = [pair for pair in zip(values, cells, strict=True) if not _TOTAL.fullmatch(pair[0])]
        law = {x: p for value, cell in pairs if (x := value_of(value)) and (p := value_of(cell))}
        chances = list(law.values())
        is_cumulative = re.match(r"F|[^|]*<=", form)
        total = _total(chances[-1:] if is_cumulative else chances)
        is_repeated = len({value for value, _ in pairs}) < len(pairs) and "dots" not in str(values)
        if len(law) < 2 or is_repeated or (total or 0) > Fraction(21, 20):
            continue
        is_whole = len(law) == len(pairs) and headings.count(heading) == 1
        is_clear = is_whole and total in (1, None)
        yield "; ".join(f"{form.replace('#', x)} = {p}" for x, p in law.items()), is_clear
        own = re.fullmatch(r"([pf]) ?\(([a-z])\)", heading)
        if own and total == 1 and f"${own[2].upper()}$" in before:
            yield f"{own[2].upper()} has {own[1]}", is_clear


def _form(heading: str, above: str) -> str | None:
    """What a cell under a value # is the value of, if these head the chances and the values."""
    named = re.fullmatch(rf"(?:[^\W\d]{{2,}}[ ,:(]+)*({_SYMBOL})(?: ?=|\))?", above)
    symbol = named[1] if named else ""
    if (term := _TERM.fullmatch(heading)) and symbol in term.group("name", "symbol"):
        return f"P({term['name']} {'=' if term['sign'] == '=' else '<='} #{term['given'] or ''})"
    if (call := _FUNCTION.fullmatch(heading)) and symbol.lower() == call["symbol"].lower():
        return f"{call['function']}(#)"
    if _CHANCE.fullmatch(heading) and re.fullmatch("[A-Zxyz]", symbol):
        return f"P({symbol.upper()} = #)"
    return None


def _joint(grid: Grid, after: str) -> Iterator[tuple[str, bool]]:
    """A table with labels down one side and along the top or the bottom."""
    across, grid = _axis(grid)
    down, columns = _axis(_turned(grid))
    grid = _turned(columns)
    if len(grid) < 3:
        return
    (corner, *top), *body = grid[::-1] if grid[0][0] and not grid[-1][0] else grid
    if named := _CORNER.fullmatch(corner):
        down, across = named.groups()
    rows, columns_named = _labels([row[0] for row in body], down), _labels(top, across)
    cells = {
        (row, column): value_of(body[i][j + 1]) or ""
        for i, row in rows.items()
        for j, column in columns_named.items()
    }
    is_full = len(cells) == len(rows) * len(columns_named) and all(cells.values())
    if min(len(rows), len(columns_named)) < 2 or not is_full:
        return
    total, call = _total(list(cells.values())), _JOINT.fullmatch(corner)
    has_totals = len(rows) < len(body) or len(columns_named) < len(top)
    if total and has_totals and total > 1 and all(map(str.isdecimal, cells.values())):
        cells = {pair: f"{count}/{total}" for pair, count in cells.items()}
    elif not (call if total is None else abs(total - 1) <= Fraction(1, 50)):
        return
    parts = [f"P({', '.join(sorted(pair))}) = {chance}" for pair, chance in cells.items()]
    sides = [list(side.values()) for side in (rows, columns_named)]
    worded = [side for side in sides if side[0].startswith("`")]
    terms = " ".join(re.findall(r"Pr?\}?[(\[]([^()\n]*)", after))
    if worded and not any(label.strip("`") in terms for side in worded for label in side):
        return
    if len({label for side in sides for label in side}) == sum(map(len, sides)):
        parts += [f"partition({', '.join(side)})" for side in sides if "=" not in side[0]]
        yield "; ".join(parts), total in (1, None) and not worded


def _axis(grid: Grid) -> tuple[str, Grid]:
    """The letter that stands alone in a row, and the rows that hold more than a title."""
    lone = [filled[0] for row in grid if len(filled := [cell for cell in row if cell]) == 1]
    letter = lone[0] if len(lone) == 1 and re.fullmatch("[A-Za-z]", lone[0]) else ""
    return letter, [row for row in grid if sum(map(bool, row)) > 1]


def _labels(cells: list[str], letter: str) -> dict[int, str]:
    """The event that each label stands for, leaving out the margins."""
    kept = {at: cell for at, cell in enumerate(cells) if not _TOTAL.fullmatch(cell)}
    forms = (
        (rf"({_SYMBOL}) ?= ?(-?[\d./]+)", lambda m: f"{m[1][0].upper()}{m[1][1:]} = {m[2]}"),
        (r"-?[\d./]+" if letter else "(?!)", lambda m: f"{letter.upper()} = {m[0]}"),
        (_EVENT.pattern, lambda m: m[0]),
        (r"[^\W\d][\w ]+", lambda m: f"`{m[0]}`"),
    )
    for pattern, event in forms:
        found = {at: m for at, cell in kept.items() if (m := re.fullmatch(pattern, cell))}
        if len(found) == len(kept):
            return {at: event(match) for at, match in found.items()}
    return {}
