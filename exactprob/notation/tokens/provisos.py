"""Tells what a row of notes says from the conditions under which it says it."""

from dataclasses import dataclass, field
from itertools import pairwise

from exactprob.model.scope import Scope
from exactprob.notation.syntax import NOTHING, Syntax, after_group, at, top_level
from exactprob.notation.tokens.asides import Asides
from exactprob.notation.vocabulary import prose, reserved

_LETTERS = ("NAME", "WORD", "LETTER")
_RESTRICTING = frozenset({"<", "<=", ">", ">=", "in", "not in", "!="})
_LONGEST_VALUE = 40
_IN_WORDS = "This condition is in words.\nWrite it with signs."


@dataclass
class Clause:
    """One thing that is said, after a `joint`. It `is_closed` by a comma or a full stop."""

    joint: Syntax
    tokens: list[Syntax] = field(default_factory=list)
    proviso: list[Syntax] = field(default_factory=list)
    is_implied: bool = False
    is_closed: bool = False


def clauses(row: list[Syntax], scope: Scope) -> tuple[list[Clause], list[Syntax]]:
    """What a row says, and a condition in it that nothing in the row is under."""
    said: list[Clause] = []
    waiting: list[Syntax] = []
    condition: list[Syntax] = []
    for clause in _split(Asides(_marked(row), scope, notes=True).run()):
        tokens, joint = clause.tokens, clause.joint
        restricts = _restricts(tokens) and not clause.is_implied
        is_more = restricts or (condition is not waiting and _is_setting(tokens))
        if condition and is_more and joint.text in (",", "and", "or", "y"):
            condition += [joint.become("OR" if joint.text == "or" else "COMMA"), *tokens]
        elif joint.type == "PROVISO" or (restricts and said and "=" in _relations(said[-1].tokens)):
            condition = [] if joint.text == "for" and _is_letter(tokens) else tokens
            earlier = [other for other in said if not other.proviso]
            waiting = [] if earlier else condition
            for other in earlier:
                other.proviso = condition
        elif [token.text for token in tokens[:2]] == ["H", "_"] and not _relations(tokens):
            waiting = tokens
        else:
            clause.proviso, condition = waiting, []
            if joint.text == "or" and said and _relations(tokens):
                clause.proviso = said[-1].proviso = [joint]
            said.append(clause)
    for clause in said:
        clause.proviso = _readable(clause.proviso)
        clause.tokens = as_event(clause.tokens)
    return said, _readable(waiting)


def _marked(row: list[Syntax]) -> list[Syntax]:
    """With a PROVISO for each "if", and an ERROR for the words of its condition."""
    done: list[Syntax] = []
    within = False
    for start in top_level(row):
        token, group = row[start], row[start : after_group(row, start)]
        before = at(row, start - 1)
        is_apart = before.type in ("GAP", "ALIGN", "COMMA")
        is_spelt = token.type in ("PROSE", "FOR", "PAIR") or (token.type == "NAME" and token.gap)
        words = token.text if is_spelt else ""
        is_limit = words == "as" and any(later.text == "to" for later in row[start : start + 9])
        opening = prose.CONDITION.match(words)
        is_other = prose.OTHERWISE.fullmatch(words) or prose.EXCEPTION.match(words)
        if token.text == "(" and _is_condition(group[1:-1], is_apart and bool(done)):
            done += [token.become("PROVISO"), *_marked(group[1:-1])]
        elif opening or is_limit or (is_other and done and token.text not in reserved.TRUTHS):
            is_whole = opening and opening.end() == len(words)
            done += [token.become("PROVISO"), *[token.become("ERROR", _IN_WORDS)] * (not is_whole)]
            within = True
        elif within and token.type == "PROSE" and not (is_apart or prose.ONWARD.match(words)):
            done.append(token.become("ERROR", _IN_WORDS))
        elif words[:1] + words[-1:] == "()" and at(row, start + 1).type in ("COMMA", "GAP"):
            done.append(token.become("GAP"))
        elif token.type == "OR" and token.worded:
            done.append(token.become("JOINT"))
        elif token.type != "PROSE" or token.text.strip(",; "):
            done += group
    return done


def _is_condition(inside: list[Syntax], is_apart: bool) -> bool:
    first = at(inside, 0)
    words = first.text if first.type in ("PROSE", "FOR", "PAIR", "TIMES") else ""
    is_worded = prose.CONDITION.match(words) or prose.EXCEPTION.match(words)
    return bool(is_worded or (is_apart and (_restricts(inside) or _is_setting(inside))))


def _split(tokens: list[Syntax]) -> list[Clause]:
    """The clauses between joints. The commas of k = 0, 1, 2 join none."""
    found = [Clause(NOTHING)]
    for token in tokens:
        if token.type not in ("JOINT", "PROVISO"):
            found[-1].tokens.append(token)
            continue
        if found[-1].tokens:
            found.append(Clause(token))
        elif found[-1].joint.type != "PROVISO":
            found[-1].joint = token
        found[-1].is_implied |= token.text in ("implies", "iff")
    kept: list[Clause] = []
    for clause, following in pairwise([*found, Clause(NOTHING)]):
        is_listed = following.joint.text == "," and at(following.tokens, 0).type == "NAME"
        if is_listed and _is_letter(clause.tokens) and _restricts(following.tokens):
            following.tokens[:0] = [*clause.tokens, following.joint.become("COMMA")]
            following.joint = clause.joint
            continue
        is_value = clause.joint.text == "," and clause.tokens and not _relations(clause.tokens)
        if is_value and kept and _is_setting(kept[-1].tokens[:_LONGEST_VALUE]):
            kept[-1].tokens += [clause.joint.become("COMMA"), *clause.tokens]
        elif clause.tokens:
            kept.append(clause)
    return kept


def _relations(tokens: list[Syntax]) -> list[str]:
    return [tokens[index].text for index in top_level(tokens) if tokens[index].type == "RELATION"]


def _is_letter(tokens: list[Syntax]) -> bool:
    return len(tokens) == 1 and tokens[0].type == "NAME"


def _is_setting(tokens: list[Syntax]) -> bool:
    return at(tokens, 0).type in _LETTERS and _relations(tokens[:2]) == ["="] == _relations(tokens)


def _restricts(tokens: list[Syntax]) -> bool:
    """So do 0 < x < 1 and k = 0, 1, 2, but not P(A) > 0 or k = 0."""
    relations = _relations(as_event(tokens))
    has_terms = any(token.type == "CALL" and token.text in reserved.TERMS for token in tokens)
    has_letter = any(token.type == "NAME" for token in tokens)
    return bool(relations) and {*relations} <= _RESTRICTING and has_letter and not has_terms


def _readable(condition: list[Syntax]) -> list[Syntax]:
    if condition and not _relations(condition):
        return [*condition, condition[-1].become("ERROR", _IN_WORDS)]
    return as_event(condition)


def as_event(tokens: list[Syntax]) -> list[Syntax]:
    """With k = 0, 1, 2 as k in {0, 1, 2}, "and" for other commas, and x, y > 0 written out."""
    commas = [index for index in top_level(tokens) if tokens[index].type == "COMMA"]
    parts: list[list[Syntax]] = []
    for start, end in pairwise([-1, *commas, len(tokens)] if commas else []):
        part, last = tokens[start + 1 : end], parts[-1] if parts else []
        if not _relations(part) and _is_setting(last):
            opening = [last[1].become("RELATION", "in"), last[1].become("OPEN", "\\{")]
            parts[-1] = last = [last[0], *opening, *last[2:], last[-1].become("CLOSE", "\\}")]
        if part and not _relations(part) and at(last, len(last) - 1).text == "\\}":
            last[-1:] = [tokens[start], *part, part[-1].become("CLOSE", "\\}")]
        elif part:
            parts.append(part)
    for later, part in pairwise(reversed(parts)):
        part += later[1:] if len(part) == 1 and at(later, 1).type == "RELATION" else []
    return [t for part in parts for t in (part[0].become("AND", "and"), *part)][1:] or tokens
