"""Rules on each way in which an answer can be read, so that no right one gets zero in silence."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace

from exactprob.algebra import deadline
from exactprob.errors import ExactProbError, ParseError
from exactprob.exams.marking import qualifiers
from exactprob.exams.marking.answer_outcomes import Ruling

Rule = Callable[[str], Ruling]
"""Raises a ParseError for what it cannot read."""

_MOST_AMBIGUITIES = 3
_LAYOUT = re.compile(r"\\(?:left|right|[Bb]igg?[lr]?)\b\.?|\\displaystyle\b|(?<!\\)\\[()\[\]]")
_DECIMAL_COMMA = re.compile(r"^([=≈ ]*(?:-?0|-?\d+(?!,\d{3}\b))),(\d+ ?%?)$")
_RESTATED = re.compile(r"([^()=]+?)\s+(?:or\s+([^=]+)|\(([^()=]+)\)\.?)")
_ASIDE = r"\s+(?:\((?:z ?[=≈] ?-?[\d.]+|[A-Z][a-z]+)\)|i\.e\. [A-Z][a-z]+\([^()]*\))\.?$"
_USUAL_ARGUMENTS = "xytzkuvws"


def tidied(text: str) -> str:
    """Without a spreadsheet's apostrophe, LaTeX's layout, R's prompt, arrows or a decimal comma."""
    text = _LAYOUT.sub("", text.removeprefix("'")).strip()
    text = re.sub(r"^\$\$?([^$]+)\$\$?$", r"\1", text).strip()
    text = re.sub(r"(?s)^>\s*(.+?)\s*\[1\]", r"\1 ≈", text)
    text = text if "lim" in text else re.sub(r"-+>|=+>|[→⇒⟹]", ", so ", text)
    return _DECIMAL_COMMA.sub(r"\1.\2", text)


def _with_decimal_commas(text: str) -> str:
    plain = re.sub(r"(?<=\d)\.(?=\d{3}(?!\d))", "", text)
    return re.sub(r"(?<=\d),(?=\d)", ".", plain)


def _spellings(text: str, arguments: Set[str]) -> Iterator[str]:
    """What may be meant by text that is not read as it stands."""
    yield re.sub(r"(?<=[^\W\d]|\))\.(?=[\w(])|(?<=\d)\.(?=[^\W\d]|\()", "*", text)
    yield text.lower()
    yield re.sub(r"\b(\d+|[a-z])C(\d+|[a-z])\b", r"C(\1, \2)", text)
    yield re.sub(r"(?<=[\^_][a-z])(?=\d)", " ", text)
    yield re.sub(_ASIDE, "", text)
    yield qualifiers.with_signs(text)
    yield _with_decimal_commas(text)
    letters = set(re.findall(r"(?<![a-zA-Z\\])[a-z](?![a-zA-Z])", text))
    if len(arguments) == 1 and not arguments <= letters:
        for letter in sorted(letters.intersection(_USUAL_ARGUMENTS)):
            yield re.sub(rf"(?<![a-zA-Z\\]){letter}(?![a-zA-Z])", min(arguments), text)


def _other_meanings(text: str, *, is_chance: bool) -> Iterator[str]:
    """What else may be meant by text that has been read."""
    yield re.sub(r"(?<=\d)[·⋅](?=\d)", ".", text)
    yield _with_decimal_commas(text)
    yield qualifiers.with_signs(text)
    yield re.sub(r"(?<![^=≈])([^=≈/]+)/([^=≈/]+)(?![^=≈])", r"(\1)/(\2)", text)
    yield re.sub(r"(?<=[\d )])e([-−][\d.]+)", r" e^(\1)", text)
    yield re.sub(r"\^([-−]?[\w.]+(?:[*/][\w.]+)+)", r"^(\1)", text)
    yield text.rstrip("!")
    yield re.sub(r"\blog\s*\(([^()]+)\)", r"(log(\1)/log(10))", text)
    if is_chance and re.search(r"[1-9]\d*(\.\d+)?$", text):
        yield f"{text}%"


def _first_right(rule: Rule, text: str, others: Iterator[str]) -> tuple[str, Ruling] | None:
    for other in dict.fromkeys(others):
        with suppress(ExactProbError):
            if other != text and (found := rule(other)).outcome == "right":
                return " ".join(other.split()), found
        deadline.check()
    return None


def _each_reading(rule: Rule, text: str, depth: int = _MOST_AMBIGUITIES) -> dict[str, Ruling]:
    try:
        return {text: rule(text)}
    except ParseError as error:
        if not (error.readings and error.whole and depth):
            raise
        found = [
            _each_reading(rule, text.replace(error.whole, reading, 1), depth - 1)
            for reading in error.readings
            if error.whole in text
        ]
        if not found:
            raise
        return {reading: ruled for some in found for reading, ruled in some.items()}


def _together(rulings: Sequence[tuple[str, Ruling]]) -> Ruling:
    """One ruling, if the readings agree."""
    (_, first), outcomes = rulings[0], {ruled.outcome for _, ruled in rulings}
    if len(rulings) == 1 or outcomes == {"right"}:
        return first
    each = [(text, ruled.outcome.replace("flagged", "not settled")) for text, ruled in rulings]
    said = ", or as ".join(f"{text}, which is {outcome}" for text, outcome in each)
    return Ruling("wrong" if outcomes == {"wrong"} else "flagged", f"This can be read as {said}.")


def _restated(rule: Rule, text: str) -> Ruling | None:
    """As in 1/4 (25%), where each is right."""
    if match := _RESTATED.fullmatch(text):
        with suppress(ExactProbError):
            found = [rule(part) for part in match.groups() if part]
            return found[0] if all(ruled.outcome == "right" for ruled in found) else None
    return None


def in_any_reading(rule: Rule, text: str, arguments: Set[str], *, is_chance: bool) -> Ruling:
    """`arguments` are the letters that the answer is a function of, which a student may rename."""
    signed = qualifiers.with_arithmetic(text)
    ruled = _as_typed(rule, signed, arguments, is_chance=is_chance)
    if signed == text:
        return ruled
    is_prose = re.search(r"[^\W\d]{3}", signed.replace("sqrt", ""))
    if ruled.outcome == "wrong" and is_prose and _first_right(rule, signed, iter([text])):
        both = f"{signed}, which is wrong, or without its words, which is right"
        return Ruling("flagged", f"This can be read as {both}.")
    return _read_as(signed, ruled)


def _read_as(text: str, ruled: Ruling) -> Ruling:
    return replace(ruled, note=f"Read as {' '.join(text.split())}. {ruled.note}".strip())


def _as_typed(rule: Rule, text: str, arguments: Set[str], *, is_chance: bool) -> Ruling:
    try:
        rulings = _each_reading(rule, text)
    except ParseError as error:
        if found := _first_right(rule, text, _spellings(text, arguments)):
            return _read_as(*found)
        return _restated(rule, text) or Ruling("flagged", error.what)
    ruled = _together(list(rulings.items()))
    if ruled.outcome != "wrong":
        return ruled
    if found := _first_right(rule, text, _other_meanings(text, is_chance=is_chance)):
        both = f"This can be read as {found[0]}, which is right, or as it stands, which is wrong."
        return Ruling("flagged", f"{both} {ruled.note}".strip())
    if step := qualifiers.last_step(text):
        return Ruling("flagged", f'Its last step is only in words: "{step}". {ruled.note}'.strip())
    return ruled
