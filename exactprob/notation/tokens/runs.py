"""Cuts working into chains, and each chain into its expressions, leaving out the notes."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from exactprob.model.scope import Scope
from exactprob.notation.syntax import ENDS_OPERAND, NOTHING, OPERATIONS, Syntax, at, top_level
from exactprob.notation.tokens import provisos, units
from exactprob.notation.tokens.asides import Asides
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.tokens.provisos import Clause
from exactprob.notation.vocabulary.spellings import BLANK

SIGNS = frozenset({"=", "≈", "<", "<=", ">", ">="})
_BREAKS = frozenset({"ROW", "NEWLINE"})
_TWO_WAYS = (
    "The minus sign that starts a row may go on from the row above, or start an equation.\n"
    "End the row above with a comma, or with the sign."
)


@dataclass
class Run:
    """The tokens of one chain. `units` has the index of each expression that ends in a unit.

    It `is_implied` if an arrow leads to it. Its `proviso` is the condition under which it is said,
    without the "for" or "if", or else the question mark that it ends in.
    """

    expressions: list[list[Syntax]] = field(default_factory=lambda: [[]])
    signs: list[Syntax] = field(default_factory=list)
    units: set[int] = field(default_factory=set)
    is_implied: bool = False
    proviso: list[Syntax] = field(default_factory=list)


def in_notes(tokens: list[Syntax], excerpt: Excerpt) -> list[Run]:
    """A row may hold several chains, each of which goes on in its own column."""
    found: list[Clause] = []
    heads: dict[int, Clause] = {}
    arrow = False
    for row in _rows(_unbraced(tokens)):
        for column, part in _columns(row, heads):
            said, left_over = provisos.clauses(part, excerpt.scope)
            if not said and found and left_over:
                heads.get(column, found[-1]).proviso += left_over
            elif not said and any(t.type == "PROSE" and t.text[:1].isupper() for t in part[:2]):
                heads.clear()
            aligned = {b.start for a, b in pairwise(part) if a.type == "ALIGN"}
            for clause in said:
                head = heads.get(column) if clause.joint is NOTHING and not arrow else None
                clause.is_implied |= arrow and clause is said[0]
                if head and _goes_on(head, clause, part):
                    continue
                found.append(clause)
                signs = {token.start for token in clause.tokens if token.text in SIGNS}
                if clause is said[0] or clause.is_implied or not aligned or signs & aligned:
                    heads[column] = clause
            ending = [token.type for token in part if token.type not in ("ALIGN", "GAP")][-1:]
            arrow = ending == ["IMPLIES"] or (arrow and not ending)
            if column in heads:
                heads[column].is_closed = ending in (["COMMA"], ["STOP"])
    return [run for clause in found for run in _cut(clause)]


def in_working(tokens: list[Syntax], scope: Scope) -> list[Run]:
    found: list[list[Syntax]] = []
    rows = _rows(tokens)
    if len(rows) > 1 and all(row[0].text == "-" and at(row, 1).gap for row in rows):
        rows = [row[1:] for row in rows]
    for row in rows:
        for index, clause in enumerate(_clauses(row, scope)):
            if found and index == 0 and _continues(found[-1], clause, row):
                _extend(found[-1], clause)
            elif clause:
                found.append(clause)
    return [_run(clause) for clause in found]


def _extend(earlier: list[Syntax], clause: list[Syntax]) -> None:
    """A sign at the end of one row and at the start of the next counts once."""
    repeated = earlier[-1].type in OPERATIONS and clause[0].type in OPERATIONS
    if repeated and (earlier[-1].text == clause[0].text or clause[0].text in SIGNS):
        earlier.pop()
    earlier += clause


def _rows(tokens: list[Syntax]) -> list[list[Syntax]]:
    rows: list[list[Syntax]] = [[]]
    depth = 0
    for token in tokens:
        depth = max(0, depth + (token.type == "OPEN") - (token.type == "CLOSE"))
        if token.type in _BREAKS and depth == 0:
            rows.append([])
        else:
            rows[-1].append(token)
    return [row for row in rows if row]


def _clauses(row: list[Syntax], scope: Scope) -> list[list[Syntax]]:
    """The separate things that a row says."""
    clauses: list[list[Syntax]] = [[]]
    for token in Asides(row, scope).run():
        if token.type == "JOINT":
            clauses.append([])
        else:
            clauses[-1].append(token)
    return clauses


def _continues(earlier: list[Syntax], clause: list[Syntax], row: list[Syntax]) -> bool:
    if not clause or earlier[-1].type in OPERATIONS:
        return bool(clause)
    if clause[0].type == "PLUS":
        # -x &= 3 has a left side of its own.
        return row[0].type == "ALIGN" or all(token.type != "ALIGN" for token in row)
    if clause[0].type == "OPEN" and earlier[-1].type == "CLOSE" and row[0].type == "ALIGN":
        return not any(token.text in SIGNS for token in clause)
    return clause[0].type in OPERATIONS


def _run(tokens: list[Syntax]) -> Run:
    run, depth = Run(), 0
    for token in tokens:
        depth += (token.type == "OPEN") - (token.type == "CLOSE")
        if depth == 0 and token.type == "RELATION" and token.text in SIGNS:
            run.signs.append(token)
            run.expressions.append([])
        elif token.type == "UNIT":
            run.units.add(len(run.signs))
        else:
            run.expressions[-1].append(token)
    return run


def _unbraced(tokens: list[Syntax]) -> list[Syntax]:
    """Without {}, or braces round a sign and what follows it. := and =: are made =."""
    done: list[Syntax] = []
    opened: list[int] = []
    signed: set[int] = set()
    for token, following in pairwise([*tokens, NOTHING]):
        before = at(done, len(done) - 1)
        if token.type == "OPEN":
            opened.append(len(done))
        elif token.type == "CLOSE" and opened:
            start = opened.pop()
            is_bare = at(done, start - 1).type not in ("SUB", "POWER", "CALL", "COMMA", "OPERATOR")
            is_empty = start == len(done) - 1 and following.type not in ("SUB", "POWER")
            braces = done[start].text + token.text == "{}"
            is_outer = all(done[index].text == "{" for index in opened)
            if braces and is_bare and is_outer and (is_empty or start in signed):
                del done[start]
                signed = {*opened[-1:]} if start in signed else signed
                continue
        elif token.text in SIGNS:
            signed.update(opened[-1:])
        if not (token.text == ":" and before.text == "="):
            done.append(token.become("RELATION", "=") if token.type == "DEFINE" else token)
    return done


def _columns(row: list[Syntax], heads: Container[int]) -> Iterator[tuple[int, list[Syntax]]]:
    """The parts of a row that has several aligned signs, each with its number among them."""
    aligns = [index for index in top_level(row) if row[index].type == "ALIGN"]
    leading = next((n for n, index in enumerate(aligns) if index != n), len(aligns))
    column, start = max(0, leading - (at(row, leading).type in OPERATIONS)) // 2, 0
    column = column if column in heads or leading < len(aligns) else 0
    for number, (index, later) in enumerate(zip(aligns[1::2], aligns[2::2], strict=False), 1):
        is_whole = row[index - 1].type not in OPERATIONS and at(row, later + 1).text in SIGNS
        is_new = number in heads if later == index + 1 else row[index + 1].text not in SIGNS
        if is_whole and is_new and any(token.text in SIGNS for token in row[start:index]):
            yield column, row[start:index]
            column, start = number, index + 1
    yield column, row[start:]


def _goes_on(head: Clause, clause: Clause, row: list[Syntax]) -> bool:
    """Adds a clause to the chain above it, if it is more of that."""
    first, last = clause.tokens[0], head.tokens[-1]
    sign = next((i for i, token in enumerate(head.tokens) if token.text in SIGNS), 0)
    is_similar = first.type == "FOLLOWS" and row[0].type == "ALIGN"
    is_indented = [token.type for token in row[:2]] == ["ALIGN", "GAP"] and not head.is_closed
    is_factor = is_indented and first.type in ("CALL", "OPEN") and not _has_sign(clause.tokens)
    if not (_continues(head.tokens, clause.tokens, row) or is_similar or is_factor):
        return False
    if head.proviso and clause.proviso and first.text in SIGNS and sign:
        clause.tokens[:0] = head.tokens[:sign]  # Each row is one case.
        return False
    if first.text == "-" and last.type not in OPERATIONS and sign:
        if head.is_closed:
            return False
        if _has_sign(clause.tokens) and all(token.type != "GAP" for token in row[:3]):
            head.tokens.append(last.become("ERROR", _TWO_WAYS))
            clause.tokens.insert(0, first.become("ERROR", _TWO_WAYS))
            return False
    _extend(head.tokens, clause.tokens)
    head.proviso = head.proviso or clause.proviso
    return True


def _has_sign(tokens: list[Syntax]) -> bool:
    return any(tokens[index].text in SIGNS for index in top_level(tokens))


def _cut(clause: Clause) -> Iterator[Run]:
    """The chains of a clause, which ≠, an arrow or a blank cuts apart."""
    tokens = clause.tokens
    marks = [i for i in top_level(tokens) if _is_relation(tokens[i], at(tokens, i - 1))]
    run = Run([], is_implied=clause.is_implied, proviso=clause.proviso)
    runs = [run]
    for start, end in pairwise([-1, *marks, len(tokens)]):
        sign, side = at(tokens, start), tokens[start + 1 : end]
        asked = [*takewhile(lambda token: token.text == BLANK, reversed(side))]
        side = side[: len(side) - len(asked)]
        if sign.type == "FOLLOWS" and _is_estimate(side, at(run.expressions[-1], 0)):
            sign = sign.become("RELATION", "≈")
        if [t.type for t in side] == ["DOTS"] and sign.text == "=" == at(tokens, end).text:
            continue
        if run.expressions and (sign.text not in (*SIGNS, "∝") or (asked and not side)):
            runs.append(run := Run([], is_implied=sign.text == "to", proviso=clause.proviso))
        run.signs += [sign] if run.expressions else []
        run.expressions.append(side)
        if asked and side:
            run.proviso = [asked[-1].become("ERROR", "?")]
    for run in runs:
        run.units = units.converted(run.expressions)
        run.expressions = [[t for t in side if t.type != "UNIT"] for side in run.expressions]
        if any(run.expressions):
            yield run


def _is_relation(token: Syntax, before: Syntax) -> bool:
    if token.type == "FOLLOWS":
        return before.type in ENDS_OPERAND  # Any other is "not".
    return token.type == "RELATION" and token.text not in ("choose", "over")


def _is_estimate(side: list[Syntax], earlier: Syntax) -> bool:
    """Whether what follows a ∼ is a value: not a law, an order of magnitude or a range's end."""
    names = {t.text for t in side if t.type in ("NAME", "PROSE", "CALL", "COMMA", "OPERATOR")}
    is_plain = names <= {"e", "pi", "frac", "sqrt", "exp", ","} and ("," in names) <= (
        "frac" in names
    )
    is_range = earlier.type == "NUMBER" and len(side) == 1
    return bool(side) and is_plain and not is_range and [t.text for t in side[:2]] != ["10", "^"]
