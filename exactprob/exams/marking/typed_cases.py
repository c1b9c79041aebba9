"""Reads a function that is typed with its range, or case by case, however that is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import sympy

from exactprob.checking.judge import has_terms
from exactprob.errors import ExactProbError, ParseError
from exactprob.exams.marking.asked_parts import Asked
from exactprob.exams.marking.typed_ranges import OTHERWISE, in_plain_words
from exactprob.model import events as ev
from exactprob.model.node import Proposition

_CONDITIONAL = r"(?:valid |only )?(?:for(?: all| each)?|if|when(?:ever)?|where|with|provided)"
_ONWARD = "so|hence|thus|therefore"
_MARKS = r"[;,:\n]|\.(?<!\.\.)(?:\s|$)|\s\s+|(?<=[\w)}\]])\s(?=-?[\d.]+\s*[<≤])"
_JOINT = re.compile(
    rf"{_MARKS}|(?P<rest>\b(?:{OTHERWISE}))"
    rf"|\b(?:{_CONDITIONAL}|{_ONWARD}|and|then|by|since|because|as|which)\b",
    re.IGNORECASE,
)
_COMPARED = re.compile(r"[<>≤≥≠∈]|!=|\bin\s*[\[({\\]")


@dataclass(frozen=True)
class TypedCase:
    """The `working` for a formula, and where it is said to hold: anywhere left, if None."""

    working: str
    condition: Proposition | None = None


@dataclass(frozen=True)
class _Clause:
    """A condition, "otherwise" (which has no text), or some of a formula. `joint` is before it."""

    joint: str
    text: str
    condition: Proposition | None = None


def pieces(text: str, asked: Asked) -> list[TypedCase]:
    """One piece with all the text, unless it has a condition on the question's own letters."""
    clauses, rest = _without_rest(list(_clauses(in_plain_words(text, asked.arguments), asked)))
    runs = [list(run) for _, run in groupby(clauses, lambda clause: clause.condition is None)]
    if len(runs) < 2:
        if rest or (runs and runs[0][0].condition):
            raise ParseError("This does not give both a formula and its range.")
        return [TypedCase(text)]
    return [*_paired(runs), *rest]


def _cut(text: str) -> Iterator[tuple[str, str]]:
    """Each clause outside brackets, after the words and marks that join it to the one before."""
    start, joint = 0, ""
    for match in _JOINT.finditer(text):
        before = text[start : match.start()]
        is_open = sum(map(before.count, "([{")) > sum(map(before.count, ")]}"))
        if is_open or before.endswith("\\"):
            continue
        if before.strip():
            yield joint, before.strip()
            joint = ""
        start, joint = match.end(), joint + before * (not before.strip()) + match[0]
        if match["rest"]:
            yield joint, ""
            joint = ""
    if text[start:].strip():
        yield joint, text[start:].strip()


def _clauses(text: str, asked: Asked) -> Iterator[_Clause]:
    """What looks like a range is never passed over, if the answer has one."""
    for joint, clause in _cut(text):
        is_led = re.search(r"(?i)\b(for|if|when|where|provided)\b", joint)
        is_equation = re.search(r"(?<![<>!])=", clause)
        is_compared = _COMPARED.search(re.sub(r"(?<=[A-Za-z}])[(\[].*?[)\]]", "", clause))
        may_be_range = is_compared or (is_led and clause)
        condition = _condition(clause, asked) if may_be_range else None
        has_cases = asked.part.value.has(sympy.Piecewise)
        if may_be_range and not (condition or is_equation) and (is_compared or has_cases):
            written = " ".join(f"{joint} {clause}".strip(" ,;").split())
            raise ParseError(f'The range "{written}" is not read, or has letters of its own.')
        yield _Clause(joint, clause, condition)


def _condition(text: str, asked: Asked) -> Proposition | None:
    try:
        claim = asked.context.reader.claim(text)
    except ExactProbError:
        return None
    is_plain = claim.parameters and not (has_terms(claim) or claim.mentions)
    return claim if is_plain and claim.parameters <= asked.known else None


def _without_rest(clauses: list[_Clause]) -> tuple[list[_Clause], list[TypedCase]]:
    """Takes out "0 otherwise" or "else 0"."""
    at = next((at for at, clause in enumerate(clauses) if not clause.text), None)
    if at is None:
        return clauses, []
    is_after = at + 1 < len(clauses) and (at == 0 or clauses[at - 1].condition is not None)
    own = at + 1 if is_after else at - 1
    others = [clause for index, clause in enumerate(clauses) if index not in (at, own)]
    if own < 0 or clauses[own].condition or not all(clause.text for clause in others):
        raise ParseError('It is not plain what holds "otherwise".')
    return others, [TypedCase(clauses[own].text)]


def _paired(runs: list[list[_Clause]]) -> list[TypedCase]:
    """The runs are formulas and conditions in turn. All before the last function is working."""
    if not runs[-1][0].condition and not re.search(r"[\d=+*/^(-]", _text(runs[-1])):
        runs = runs[:-1]  # Closing words.
    lead, runs = runs[: len(runs) % 2], runs[len(runs) % 2 :]
    before = [_text(run) for run in lead if not run[0].condition]
    found: list[TypedCase] = []
    for pair in zip(runs[::2], runs[1::2], strict=True):
        formula, conditions = sorted(pair, key=lambda run: run[0].condition is not None)
        stated = [clause.condition for run in (*lead, conditions) for clause in run]
        piece = TypedCase(_text(formula), ev.all_of(*filter(None, stated)))
        is_onward = re.search(rf"(?i)\b({_ONWARD})\b", pair[0][0].joint)
        if is_onward or piece.condition in [earlier.condition for earlier in found]:
            before, found = [*before, *[earlier.working for earlier in found]], []
        found.append(piece)
    if not found:
        raise ParseError("This does not give both a formula and its range.")
    first = "\n".join([*before, found[0].working])
    return [TypedCase(first, found[0].condition), *found[1:]]


def _text(run: list[_Clause]) -> str:
    return "".join([run[0].text, *[f"{clause.joint} {clause.text}" for clause in run[1:]]])
