"""Marks one typed answer against one part."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any, Literal

import sympy

from exactprob.algebra import deadline
from exactprob.checking import Findings, Result, grade
from exactprob.errors import ExactProbError, ParseError
from exactprob.exams.paper import Part, distance
from exactprob.model import events as ev
from exactprob.model.expressions import Number
from exactprob.model.node import Expr, outermost
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Term

Outcome = Literal["right", "wrong", "blank", "flagged"]

SECONDS_AN_ANSWER = 10
_TRUTH = {"true": True, "t": True, "yes": True, "false": False, "f": False, "no": False}


@dataclass(frozen=True)
class Ruling:
    """`step` is the first faulty one, counted from 1. `results` may be used in later parts."""

    outcome: Outcome
    note: str = ""
    step: int | None = None
    mistake: str | None = None
    follows_through: bool = False
    results: tuple[Result, ...] = ()


def ruling(part: Part, text: str, earlier: Sequence[Result]) -> Ruling:
    """Whatever cannot be read or decided is flagged for a person."""
    if not text:
        return Ruling("blank")
    try:
        with deadline.limited(SECONDS_AN_ANSWER):
            return _MARKERS[part.kind](part, text, earlier)
    except ExactProbError as error:
        return Ruling("flagged", " ".join(error.message.split()))


def _verdict(right: bool, **rest: Any) -> Ruling:
    return Ruling("right" if right else "wrong", **rest)


def _is_close(part: Part, given: Expr, value: sympy.Expr) -> bool:
    population = part._population
    found = population._reading(given, "term")[0]._engine.answer(given, population._among).value
    if all(v.is_number and v.is_finite for v in (found, value)) and part.tolerance:
        return distance(found, value) <= part.tolerance
    return bool(population.decide(ev.Compare("=", given, from_sympy(value))))


def _worked(part: Part, text: str, earlier: Sequence[Result]) -> Ruling:
    """A number, a formula, or working that ends in one."""
    population, asked = part._population._reading(part._asked, "term")
    chains = population._reader.chains(text.removeprefix("'").lstrip("=≈ "))
    if not chains:
        raise ParseError("There is no number or formula in this answer.")
    answering = [chain for chain in chains if chain.expressions[0] == asked] or chains
    last = answering[-1].expressions[-1]
    known = {*population._scope.names}
    if strange := sorted(last.parameters - known):
        raise ParseError(f"The answer has {strange[0]} in it, which the question does not.")
    if any(outermost(last, Term)):
        raise ParseError("The answer stops before it reaches a number or a formula.")
    findings = grade(chains, population._engine, population._among, asked=asked, earlier=earlier)
    close = _is_close(part, last, part.value)
    bare = len(findings.steps) == 1
    fault = findings.first_fault
    if fault is findings.steps[-1] and close and isinstance(last, Number):
        fault = None  # The tolerance, not the rules of rounding, judges the last digits.
    results = (
        *findings.results,
        *([Result(asked, last, "wrong")] if not close and isinstance(last, Number) else []),
    )
    if close and fault is None:
        unsure = any(step.grade == "undecided" for step in findings.steps) and not bare
        note = "The answer is right, but a step could not be checked."
        return Ruling("flagged", note) if unsure else Ruling("right", results=results)
    if source := _followed(part, last, earlier, findings):
        note = f"Right, given the earlier {source}."
        return Ruling("wrong", note, follows_through=True, results=results)
    named = next((d.mistake for d in part.distractors if _is_close(part, last, d.value)), None)
    if fault is None:
        return Ruling("wrong", "The final value is not close enough.", None, named, results=results)
    number = None if bare else next(at for at, s in enumerate(findings.steps, 1) if s is fault)
    return Ruling("wrong", fault.sentence, number, fault.mistake or named, results=results)


def _followed(part: Part, last: Expr, earlier: Sequence[Result], findings: Findings) -> str | None:
    """Names the earlier wrong answer that accounts for this one, if one does."""
    population = part._population
    wrong = {r.expression: r.number for r in earlier if r.grade in ("wrong", "follows")}
    shown = ", ".join(
        f"{population._engine.show(k)} = {v.written or v.value}" for k, v in wrong.items()
    )
    if findings.first_fault is None:
        return shown if any(step.grade == "follows" for step in findings.steps) else None
    if len(findings.steps) > 1 or not wrong:
        return None
    for step in population.derive(part._asked)._working.steps:
        used = substitute(step.after, wrong)
        same = population.value(step.after) == part.value
        if same and used != step.after and _is_close(part, last, population.value(used)):
            return shown
    return None


def _choice(part: Part, text: str, earlier: Sequence[Result]) -> Ruling:
    letters = dict(zip(ascii_uppercase, part.options, strict=False))
    match = re.fullmatch(r"\(?([A-Za-z])[.)]?", text)
    option = letters.get(match[1].upper()) if match else None
    if option is None:
        typed = None if match else part._population._reader.term(text)
        exact = {
            from_sympy(o.distractor.value if o.distractor else part.value): o for o in part.options
        }
        option = next((o for o in part.options if o.shown.parts[0] == typed), exact.get(typed))
    if option is None:
        raise ParseError(f"This is none of the options {', '.join(letters)}.")
    wrong = option.distractor
    return _verdict(
        option.correct, note=wrong.feedback if wrong else "", mistake=wrong and wrong.mistake
    )


def _bounds(part: Part, text: str, earlier: Sequence[Result]) -> Ruling:
    inner = re.sub(r"(?is)^(?:from|between)\s+|^[\[(](?=.*[,;])(.*)[\])]$", r"\1", text)
    ends = re.split(
        r"(?i)\s*(?:(?:<=?|≤|\\leq?).*(?:<=?|≤|\\leq?)|;|,(?![^(]*\))|\bto\b|\band\b|\.\.+|–)\s*",
        inner,
    )
    if len(ends) != 2:
        raise ParseError("Bounds are read as [0.3, 0.6], as 0.3 to 0.6, or as 0.3 <= P(A) <= 0.6.")
    low, high = (part._population._reader.term(end) for end in ends)
    sides = {"lower": _is_close(part, low, part.low), "upper": _is_close(part, high, part.high)}
    note = " ".join(f"The {side} bound is wrong." for side, right in sides.items() if not right)
    return _verdict(all(sides.values()), note=note)


def _true_false(part: Part, text: str, earlier: Sequence[Result]) -> Ruling:
    first, *reason = re.split(r"\s*[.,:;]\s*|\s+(?=because|since)", text.lower(), maxsplit=1)
    if first not in _TRUTH:
        raise ParseError("This starts with neither true nor false.")
    found = _verdict(_TRUTH[first] == part.value)
    return replace(found, note="The reason was not checked.") if any(reason) else found


def _faulty_step(part: Part, text: str, earlier: Sequence[Result]) -> Ruling:
    match = re.match(
        r"(?i)(?:step|line)?\s*\(?(\d{1,3})\)?(?:\.0)?\s*(?:$|[.,:;]\s*(?!\s*\d)|(?=because|is)\w)",
        text,
    )
    if match is None:
        raise ParseError("This does not start with the number of one step.")
    return _verdict(int(match[1]) == part.value)


_MARKERS: dict[str, Callable[[Part, str, Sequence[Result]], Ruling]] = {
    "numeric": _worked,
    "formula": _worked,
    "choice": _choice,
    "bounds": _bounds,
    "true-false": _true_false,
    "faulty-step": _faulty_step,
}
