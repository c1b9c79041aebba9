"""Cuts working into chains, and each chain into its expressions, leaving out the notes."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from exactprob.model.scope import Scope
from exactprob.notation.syntax import ENDS_OPERAND, STARTS_OPERAND, Syntax, at

SIGNS = frozenset({"=", "≈", "<", "<=", ">", ">="})
_LAYOUT = frozenset({"GAP", "ALIGN"})
_BREAKS = frozenset({"ROW", "NEWLINE"})
_OPERATIONS = frozenset({"RELATION", "PLUS", "TIMES"})
_WORDED = frozenset({"BAR", "PAIR", "FOR", "NOT", "OR"})
_ONWARD = re.compile(r"(so|hence|thus|therefore|then|where|while|but|whereas|giving)\b", re.I)
_MAGNITUDES = re.compile(r"(hundred|thousand|million|billion|trillion|per ?cent|times)\b|k$", re.I)


@dataclass
class Run:
    """The tokens of one chain. `units` has the index of each expression that ends in a unit."""

    expressions: list[list[Syntax]] = field(default_factory=lambda: [[]])
    signs: list[Syntax] = field(default_factory=list)
    units: set[int] = field(default_factory=set)


def runs(tokens: list[Syntax], scope: Scope) -> list[Run]:
    found: list[list[Syntax]] = []
    for row in _rows(tokens):
        for index, clause in enumerate(_clauses(row, scope)):
            if found and index == 0 and _continues(found[-1], clause, row):
                repeated = found[-1][-1].type in _OPERATIONS and clause[0].type in _OPERATIONS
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
    depth, apart, noting = 0, False, False
    for index, token in enumerate(row):
        clause, outside = clauses[-1], depth == 0
        depth = max(0, depth + (token.type == "OPEN") - (token.type == "CLOSE"))
        if outside and token.type in _LAYOUT:
            apart = apart or token.text != "~" or at(row, index + 1).type == "GAP"
            continue
        ended = bool(clause) and clause[-1].type in ENDS_OPERAND
        if noting:
            pass
        elif outside and _is_joint(token):
            clauses.append([])
        elif outside and _is_remark(row, index, scope, apart):
            unit = ended and not apart and token.type == "PROSE" and token.text[0] != "("
            if unit and not re.match(r"(by|since|as|because|from|using)\b", token.text):
                clause.append(token.become("NAME" if _MAGNITUDES.match(token.text) else "UNIT"))
            elif clause or not any(t.text in SIGNS for t in row[index:]):
                noting = True
            elif at(row, index + 1).type in _OPERATIONS:
                clause.append(token)
        elif outside and ended and apart and token.type in STARTS_OPERAND:
            clauses.append([token])
        else:
            clause.append(token.become(token.type, gap=max(token.gap, 1)) if apart else token)
        apart = False
    return clauses


def _is_joint(token: Syntax) -> bool:
    if token.type == "PROSE":
        return bool(_ONWARD.match(token.text))
    worded = token.type == "AND" and token.end - token.start > 2 and token.gap
    return (
        token.type in ("COMMA", "IMPLIES", "STOP")
        or token.text == "!="
        or bool(worded and token.text == "and")
    )


def _is_remark(row: list[Syntax], index: int, scope: Scope, apart: bool) -> bool:
    token, following = row[index], at(row, index + 1)
    if token.type == "PROSE":
        before = at(row, index - 1)
        return token.text not in scope.names and (before.type not in _OPERATIONS or index == 0)
    if token.type in _WORDED and token.text.isalpha() and token.end - token.start > 1:
        return apart or token.gap > 1 or token.type == "FOR" or token.text == "if"
    if token.gap < 2 and not apart:
        return token.type == "NAME" and token.text in ("by", "since", "because") and index > 0
    word = following if token.type == "OPEN" else token
    ended = any(t.type in ENDS_OPERAND for t in row[max(0, index - 3) : index])
    if not ended or at(row, index - 1).type in _OPERATIONS:
        return False
    numbered = token.text == "(" and following.type == "NUMBER" and len(row) == index + 3
    if numbered and following.text.isdigit():
        return True
    prose = word.type == "PROSE" or (word.type == "NAME" and len(word.text) > 1)
    return prose and word.text not in scope.names


def _continues(earlier: list[Syntax], clause: list[Syntax], row: list[Syntax]) -> bool:
    if not clause or earlier[-1].type in _OPERATIONS:
        return bool(clause)
    if clause[0].type == "PLUS":
        # -x &= 3 has a left side of its own.
        pairs = pairwise(row)
        return row[0].type == "ALIGN" or not any(
            a.type == "ALIGN" and b.text in SIGNS for a, b in pairs
        )
    if clause[0].type == "OPEN" and earlier[-1].type == "CLOSE" and row[0].type == "ALIGN":
        return not any(token.text in SIGNS for token in clause)
    return clause[0].type in _OPERATIONS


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
