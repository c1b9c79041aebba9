"""Reads what a student typed as an answer. What could mean two things is a ParseError."""

import re
from collections.abc import Set
from dataclasses import dataclass

from exactprob.checking.judge import has_terms
from exactprob.checking.reading import chains_in
from exactprob.errors import ParseError, Place
from exactprob.model.node import Expr
from exactprob.notation import Chain, Reader

_TRUTH = {"true": True, "t": True, "yes": True, "false": False, "f": False, "no": False}
_DOUBTFUL = {
    r"^[<>≤≥≠]|\bnot\s+\.?\d": "This says what the answer is not.",
    r"^(\d+/\d+/\d{4}|\d+-[a-z]{3}|[a-z]{3}-\d+)$": "A spreadsheet may have made this a date.",
    r"\.\d+\s+\([\d.]+ ?%\)\.?$|[%]\s+\([\d./]+\)\.?$|\d/\d+\s+\([\d.%]*[.%][\d.%]*\)\.?$": (
        "The number in brackets may be a factor, or the answer again."
    ),
}
_DECIMAL_COMMA = re.compile(r"^(-?0|-?\d+(?!,\d{3}\b)),(\d+ ?%?)$")
_LOWER = r"(?:from|between|at least|(?:lower|min|minimum)(?: bound)?(?: is|\s*[=:])?)\s+"
_UPPER = r"(?:at most|(?:upper|max|maximum)(?: bound)?(?: is|\s*[=:])?)\s+"
_BETWEEN = r"(?:<=?|≤|\\leq?).*(?:<=?|≤|\\leq?)|;|,(?![^(]*\))|\bto\b|\band\b|\.\.+|–"


@dataclass(frozen=True)
class Working:
    """`chains` leave out what was written in the student's own names: that is `passed`."""

    chains: tuple[Chain, ...]
    passed: dict[Place, str]
    answer: Chain


def _own_names(expr: Expr, known: Set[str]) -> list[str]:
    return sorted((expr.parameters | expr.mentions) - known)


def _values_only(expr: Expr, known: Set[str]) -> Expr:
    if strange := _own_names(expr, known):
        raise ParseError(f"The answer has {strange[0]} in it, which the question does not.")
    if has_terms(expr):
        raise ParseError("The answer stops before it reaches a number or a formula.")
    return expr


def working(text: str, reader: Reader, asked: Expr, known: Set[str]) -> Working:
    """`known` are the names that the question gives a meaning."""
    text = text.removeprefix("'").lstrip("=≈ ")
    text = _DECIMAL_COMMA.sub(r"\1.\2", text)
    for pattern, doubt in _DOUBTFUL.items():
        if re.search(pattern, text, re.IGNORECASE):
            raise ParseError(doubt)
    chains = chains_in(text, reader)
    if not chains:
        raise ParseError("There is no number or formula in this answer.")
    answer = ([chain for chain in chains if chain.expressions[0] == asked] or chains)[-1]
    _values_only(answer.expressions[-1], known)
    if {*answer.signs} - {"=", "≈"}:
        raise ParseError("This gives an inequality, where a value is asked for.")
    if "=" not in text and "≈" not in text and len({c.expressions for c in chains}) > 1:
        raise ParseError("This has more than one answer.")
    passed = {
        place: written
        for chain in chains
        for expr, place, written in zip(chain.expressions, chain.places, chain.texts, strict=True)
        if _own_names(expr, known)
    }
    kept = [_without(chain, passed.keys()) for chain in chains]
    answer = _without(answer, passed.keys())
    return Working(tuple(chain for chain in kept if chain.expressions), passed, answer)


def _without(chain: Chain, places: Set[Place]) -> Chain:
    kept = [at for at, place in enumerate(chain.places) if place not in places]
    return Chain(
        tuple(chain.expressions[at] for at in kept),
        tuple(chain.signs[at - 1] for at in kept[1:]),
        tuple(chain.places[at] for at in kept),
        tuple(chain.texts[at] for at in kept),
    )


def option(text: str) -> tuple[str | None, str]:
    """Its letter, if one is given, and whatever else is said."""
    match = re.fullmatch(
        r"(?is)(?:(?:option|answer):?\s+)?\(?([A-Z])(?:[.)]?|[.):]\s+(.+)|\s+[-=]\s+([\d./%]+))",
        text,
    )
    return (match[1].upper(), match[2] or match[3] or "") if match else (None, text)


def ends(text: str, reader: Reader, known: Set[str]) -> tuple[Expr, Expr]:
    inner = re.sub(r"(?s)^[\[(](?=.*[,;])(.*)[\])]$", r"\1", text)
    found = re.fullmatch(rf"(?is)(?:{_LOWER})?(.+?)\s*(?:{_BETWEEN})\s*(?:{_UPPER})?(.+)", inner)
    if found is None:
        raise ParseError("Bounds are read as [0.3, 0.6], as 0.3 to 0.6, or as 0.3 <= P(A) <= 0.6.")
    low, high = (_values_only(reader.term(end), known) for end in found.groups())
    return low, high


def truth(text: str) -> tuple[bool, bool]:
    """True or false, and whether a reason follows."""
    pattern = r"\s*[.,:;!]\s*|\s+(?=because|since|as\b|[-–—(])"
    first, *reason = re.split(pattern, text.lower(), maxsplit=1)
    if first not in _TRUTH:
        raise ParseError("This starts with neither true nor false.")
    return _TRUTH[first], any(reason)


def step_number(text: str) -> int:
    match = re.fullmatch(r"(?is)(?:step|line)?\s*\(?(\d{1,3})\)?(?:\.0)?([\s.,:;].*)?", text)
    another = r"(?i)^(\W|and|or|to)*\d|\b(step|line)\s*\d"
    if match is None or re.search(another, match[2] or ""):
        raise ParseError("This does not give the number of just one step.")
    return int(match[1])
