"""Makes cases, a matrix, a table or plain rows of each LaTeX environment."""

from exactprob.notation.syntax import OPERATIONS, Syntax, at, top_level
from exactprob.notation.tokens import provisos
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary import prose

Cell = list[Syntax]
_BLANKS = ("ALIGN", "GAP", "ROW", "NEWLINE", "RULE")
_BRACED = ("array", "matrix", "aligned", "alignedat", "split", "gathered", "tabular")
_WORDS = ("TEXT", "WORD", "UPRIGHT")


def laid_out(tokens: list[Syntax], excerpt: Excerpt) -> list[Syntax]:
    """In notes, a chain within one of the cases is put after all else, with its condition."""
    done: list[Syntax] = []
    chains: list[Syntax] = []
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.type == "FINISH" and opened:
            start = opened.pop()
            name, inside = done[start].text, done[start + 1 :]
            place = Syntax("", "", done[start].start, token.end)
            del done[start:]
            is_open = name in _BRACED and at(tokens, index + 1).text != "\\}"
            if is_open and at(done, start - 1).text == "\\{":
                name, _ = "cases", done.pop()
            done += _environment(
                name, inside, _last(done), place, chains if excerpt.notes else None
            )
        else:
            opened += [len(done)] * (token.type == "BEGIN")
            done.append(token.become("ROW") if token.type == "FINISH" else token)
    return [token for token in done + chains if token.type not in ("BEGIN", "RULE")]


def _last(tokens: list[Syntax]) -> Syntax:
    index = len(tokens) - 1
    while at(tokens, index).type in _BLANKS:
        index -= 1
    return at(tokens, index)


def _environment(
    name: str, inside: Cell, before: Syntax, place: Syntax, chains: Cell | None
) -> list[Syntax]:
    rows = _grid(inside)
    signed = [row for row in rows if any(_signs(cell) for cell in row[:2])]
    is_operand = before.type in OPERATIONS or before.type in ("OPEN", "BAR", "DEFINE")
    if rows and name.endswith("cases"):
        is_system = chains is not None and not is_operand and len(signed) == len(rows)
        if prose.CONDITION.fullmatch(before.text) and all(len(row) == 1 for row in rows):
            return _listed([row[0] for row in rows], "()", place)[1:-1]
        if not is_system:
            return _cases(rows, place, chains)
    elif rows and (name.endswith("matrix") or (name == "array" and is_operand and not signed)):
        is_round = name == "pmatrix" or before.text == "("
        is_whole = not any(token.text == "frac" or "." in token.text for token in inside)
        if [len(row) for row in rows] == [1, 1] and (chains is None or (is_round and is_whole)):
            return [
                place.become("FUNCTION", "binomial"),
                *_listed([r[0] for r in rows], "()", place),
            ]
        lines = [_listed(row, "[]", place) for row in rows]
        return lines[0] if len(lines) == 1 else _listed(lines, "[]", place)
    is_aligned = any(cell[0].type == "RELATION" for row in rows for cell in row)
    if name.endswith("cases") or (not is_aligned and any(t.type == "RULE" for t in inside)):
        # Each row stands by itself, as does each cell of a table but a heading such as X = 1.
        parts = [[t for cell in row for t in cell] for row in rows]
        if not name.endswith("cases"):
            parts = [cell for row in rows for cell in row if _signs(cell) != [1]]
        inside = [t for part in parts for t in (*part, place.become("COMMA", ";"))]
    return [*inside, Syntax("ROW", "", place.end, place.end)]


def _signs(cell: Cell) -> list[int]:
    return [index for index in top_level(cell) if cell[index].text in ("=", "≈")]


def _grid(tokens: list[Syntax]) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[[]]]
    is_spaced = all(token.type != "ALIGN" for token in tokens)
    for index, token in enumerate(tokens):
        if token.text == "~" and "~" in (at(tokens, index - 1).text, at(tokens, index + 1).text):
            token = token.become("GAP")
        is_whole = not {_last(rows[-1][-1]).type, at(tokens, index + 1).type} & {"PLUS", "TIMES"}
        if token.type == "ROW":
            rows.append([[]])
        elif token.type == "ALIGN" or (token.type == "GAP" and is_spaced and is_whole):
            rows[-1].append([])
        elif token.type not in _BLANKS and (rows[-1][-1] or token.type != "COMMA"):
            rows[-1][-1].append(token)
    for cell in (cell for row in rows for cell in row):
        while cell and cell[-1].type in ("COMMA", "STOP"):
            cell.pop()
    return [cells for row in rows if (cells := [cell for cell in row if cell])]


def _listed(items: list[Cell], brackets: str, place: Syntax) -> list[Syntax]:
    inside = [token for item in items for token in (place.become("COMMA", ";"), *item)]
    return [place.become("OPEN", brackets[0]), *inside[1:], place.become("CLOSE", brackets[1])]


def _cases(rows: list[list[Cell]], place: Syntax, chains: Cell | None) -> list[Syntax]:
    branches = []
    for row in rows:
        value, condition = _branch(row)
        if chains is not None and (signs := _signs(value)):
            opening = [place.become("ROW"), place.become("COMMA", ";")]
            chains += [*opening, *value, *[value[-1].become("FOR", "for")] * bool(condition)]
            chains += condition
            others = (i for i in top_level(value) if value[i].text in ("≈", "<", ">", "<=", ">="))
            exact = next(others, len(value))
            value = value[max([-1, *[index for index in signs if index < exact]]) + 1 : exact]
        if condition:
            condition = provisos.as_event(condition) if chains is not None else condition
            value = [*value, place.become("PAIR", "if"), *_listed([condition], "()", place)]
        branches.append(value)
    return [place.become("FUNCTION", "cases"), *_listed(branches, "()", place)]


def _branch(row: list[Cell]) -> tuple[Cell, Cell]:
    """The value of a row of cases, and its condition without the "if"."""
    value, cells = row[0][:], row[1:]
    while cells and "RELATION" in (value[-1].type, cells[0][0].type):
        value += cells.pop(0)
    tokens = [*value, *[token for cell in cells for token in cell]]
    for index in top_level(tokens)[1:]:
        token, words = tokens[index], tokens[index].text * (tokens[index].type in _WORDS)
        opening = prose.CONDITION.match(words)
        if prose.OTHERWISE.fullmatch(words):
            tokens[index] = token.become(token.type, "otherwise")
        elif opening:
            rest = words[opening.end() :]
            tokens[index : index + 1] = [token.become(token.type, rest)] * bool(rest)
        elif index < len(value) and not (tokens[index - 1].type == "COMMA" and token.gap):
            continue
        return tokens[: index - (tokens[index - 1].type == "COMMA")], tokens[index:]
    return tokens, []
