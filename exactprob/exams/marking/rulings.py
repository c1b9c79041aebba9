"""Marks one typed answer against one part."""

from collections.abc import Callable, Sequence
from typing import Any

from exactprob import printing
from exactprob.algebra import deadline
from exactprob.checking.proofs.typed_proofs import doubt
from exactprob.errors import ExactProbError, ParseError
from exactprob.exams.marking import readings, typed
from exactprob.exams.marking.answer_outcomes import Earlier, Ruling
from exactprob.exams.marking.asked_parts import Asked
from exactprob.exams.marking.worked import worked
from exactprob.exams.paper import Option, Part
from exactprob.exams.precision import DIGITS_ASKED
from exactprob.model.node import Expr
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Probability

SECONDS_AN_ANSWER = 10
LONGEST_ANSWER = 5_000


def ruling(part: Part, text: str, earlier: Sequence[Earlier]) -> Ruling:
    """Whatever cannot be read or decided is flagged for a person."""
    if not text:
        return Ruling("blank")
    if part.kind not in _MARKERS:
        return Ruling("flagged", "A written answer is for a person to mark.")
    if len(text) > LONGEST_ANSWER:
        return Ruling("flagged", f"This is beyond the limit of {LONGEST_ANSWER:,} characters.")
    try:
        with deadline.limited(SECONDS_AN_ANSWER):
            asked, marker = Asked(part), _MARKERS[part.kind]
            if part.kind == "proof":
                return marker(asked, text, earlier)
            if part.options:
                return marker(asked, readings.tidied(text), earlier)
            return readings.in_any_reading(
                lambda reading: marker(asked, reading, earlier),
                readings.tidied(text),
                asked.arguments,
                is_chance=isinstance(asked.term, Probability),
            )
    except ExactProbError as error:
        # The advice is for whoever typed it, and not for the marker.
        return Ruling("flagged", error.what)
    except Exception as error:
        # One odd answer must not cost the class its marks.
        return Ruling("flagged", f"exactprob failed on this answer: {type(error).__name__}.")


def _verdict(right: bool, **rest: Any) -> Ruling:
    return Ruling("right" if right else "wrong", **rest)


def _choice(asked: Asked, text: str, earlier: Sequence[Earlier]) -> Ruling:
    part, letters = asked.part, asked.part.choices
    letter, rest = typed.option(text)
    meant = [option for key, option in letters.items() if letter in (None, key)]
    if rest and not (letter and typed.is_reason(rest)):
        meant = _with_value(part, meant, rest)
    if len(meant) != 1:
        raise ParseError(f"This is not plainly one of the options {', '.join(letters)}.")
    wrong = meant[0].distractor
    note = wrong.feedback if wrong else ""
    return _verdict(meant[0].correct, note=note, mistake=wrong and wrong.mistake)


def _with_value(part: Part, options: list[Option], text: str) -> list[Option]:
    """Those that show this value or have it; failing that, those that round to it."""
    try:
        given = to_sympy(part.query_context.reader.term(text))
    except ExactProbError:
        return []
    values = [option.distractor.value if option.distractor else part.value for option in options]
    exact, rough, coarse = [], [], printing.Style().changed(digits=DIGITS_ASKED)
    for option, value in zip(options, values, strict=True):
        forms = (option.shown.parts[0], from_sympy(value))
        if given in [to_sympy(form) for form in forms if isinstance(form, Expr)]:
            exact.append(option)
        elif value.is_comparable and given == to_sympy(printing.rounded(value, coarse)):
            rough.append(option)
    return exact or rough


def _bounds(asked: Asked, text: str, earlier: Sequence[Earlier]) -> Ruling:
    low, high = typed.ends(text, asked.context.reader, asked.known)
    if (to_sympy(low) - to_sympy(high)).is_positive:
        raise ParseError("As it is written, the lower bound is above the upper.")
    part = asked.part
    sides = {"lower": asked.is_right(low, part.low), "upper": asked.is_right(high, part.high)}
    note = " ".join(f"The {side} bound is wrong." for side, right in sides.items() if not right)
    return _verdict(all(sides.values()), note=note)


def _true_false(asked: Asked, text: str, earlier: Sequence[Earlier]) -> Ruling:
    said, reasoned = typed.truth(text)
    return _verdict(said == asked.part.value, note="The reason was not checked." * reasoned)


def _faulty_step(asked: Asked, text: str, earlier: Sequence[Earlier]) -> Ruling:
    return _verdict(typed.step_number(text, len(asked.part.options)) == asked.part.value)


def _proof(asked: Asked, text: str, earlier: Sequence[Earlier]) -> Ruling:
    """It is never ruled wrong, as a person may find marks in any attempt."""
    context, claim = asked.part.query_context.read(asked.part.asked, "claim")
    why = doubt(text, claim, context.reader, context.engine, context.among, asked.part.proof)
    return Ruling("flagged", why) if why else Ruling("right")


_MARKERS: dict[str, Callable[[Asked, str, Sequence[Earlier]], Ruling]] = {
    "numeric": worked,
    "formula": worked,
    "choice": _choice,
    "bounds": _bounds,
    "true-false": _true_false,
    "faulty-step": _faulty_step,
    "proof": _proof,
}
