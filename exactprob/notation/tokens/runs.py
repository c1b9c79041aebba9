"""Cuts working into chains, and each chain into its expressions, leaving out the notes."""

from dataclasses import dataclass, field

from exactprob.model.scope import Scope
from exactprob.notation.syntax import OPERATIONS, Syntax, at
from exactprob.notation.tokens.asides import Asides
from exactprob.notation.tokens.excerpt import Excerpt

SIGNS = frozenset({"=", "≈", "<", "<=", ">", ">="})
_BREAKS = frozenset({"ROW", "NEWLINE"})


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
    return in_working(tokens, excerpt.scope)


def in_working(tokens: list[Syntax], scope: Scope) -> list[Run]:
    found: list[list[Syntax]] = []
    rows = _rows(tokens)
    if len(rows) > 1 and all(row[0].text == "-" and at(row, 1).gap for row in rows):
        rows = [row[1:] for row in rows]
    for row in rows:
        for index, clause in enumerate(_clauses(row, scope)):
            if found and index == 0 and _continues(found[-1], clause, row):
                repeated = found[-1][-1].type in OPERATIONS and clause[0].type in OPERATIONS
                if repeated and (found[-1][-1].text == clause[0].text or clause[0].text in SIGNS):
                    found[-1].pop()
                found[-1] += clause
            elif clause:
                found.append(clause)
    return [_run(clause) for clause in found]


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
