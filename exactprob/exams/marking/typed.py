"""Reads what a student typed as an answer. What could mean two things is a ParseError."""

import re
from collections.abc import Set
from dataclasses import dataclass

from exactprob.checking.judge import has_terms
from exactprob.checking.pasted_working import chains_in
from exactprob.errors import ParseError, Place
from exactprob.exams.marking import qualifiers
from exactprob.model.expressions import Parameter
from exactprob.model.node import Expr, Unread, outermost
from exactprob.model.substitution import substitute
from exactprob.notation import Chain, Link, Reader

_TRUTH = {"true": True, "t": True, "yes": True, "false": False, "f": False, "no": False}
_TRUTH |= dict.fromkeys(["not true", "not necessarily", "not always", "not in general"], False)
_DATE = r"\d+([-/.])\d+\1\d{4}|\d{4}([-/.])\d+\2\d+|\d+/\d+/\d\d|\d+-[a-z]{3}|[a-z]{3}-\d+"
_DOUBTFUL = {
    r"^[<>≤≥≠]|\bnot\s+\.?\d": "This says what the answer is not.",
    r"\d\s*(\+/?-|±)\s*\.?\d[\d.%]*$": "This gives a margin, where a value is asked for.",
    rf"^(?:{_DATE})(?: [\d:]+)?$": "A spreadsheet may have made this a date.",
    r"\.\d+\s+\([\d.]+ ?%\)\.?$|[%]\s+\([\d./]+\)\.?$|\d/\d+\s+\([\d.%]*[.%][\d.%]*\)\.?$": (
        "The number in brackets may be a factor, or the answer again."
    ),
}
_ORDINALS = ("one|first|1st", "two|second|2nd", "three|third|3rd", "four|fourth|4th", "five|fifth")
_ANNOUNCED = r"(?:(?:the )?answer(?: is|:)?\s+|it is\s+|it['’]s\s+|I think\s+)?"
_IS = r"(?: bound)?(?:\s*[=:]\s*|(?: is)?\s+)"
_LOWER = rf"(?:(?:from|between|at least)\s+|(?:lower|min|minimum){_IS})"
_UPPER = rf"(?:at most\s+|(?:upper|max|maximum){_IS})"
_BETWEEN = r"(?:<=?|≤|\\leq?).*(?:<=?|≤|\\leq?)|;|,(?![^(]*\))|\bto\b|\band\b|\.\.+|–"


@dataclass(frozen=True)
class Working:
    """`chains` leave out what is in the student's own names, or not read: that is `passed`."""

    chains: tuple[Chain, ...]
    passed: dict[Place, str]
    is_named: bool
    answer: Chain

    @property
    def last(self) -> Expr:
        return self.answer.expressions[-1]

    @property
    def is_bare(self) -> bool:
        """Whether it gives a value with no step on the way."""
        return sum(len(chain.expressions) for chain in self.chains) <= 1 + self.is_named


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
    text = qualifiers.up_to_answer(text.lstrip("=≈ "), asked)
    qualifiers.require_unqualified(text)
    for pattern, doubt in _DOUBTFUL.items():
        if re.search(pattern, text, re.IGNORECASE):
            raise ParseError(doubt)
    chains = chains_in(text, reader, lenient=True)
    named = [chain for chain in chains if chain.expressions[0] == asked]
    if not named:
        chains = _with_formulas(chains, reader.links(text), known)
        chains.sort(key=lambda chain: _is_explained(chain, text))
    if not chains:
        raise ParseError("There is no number or formula in this answer.")
    answer = (named or chains)[-1]
    _values_only(answer.expressions[-1], known)
    if {*answer.signs} - {"=", "≈"}:
        raise ParseError("This gives an inequality, where a value is asked for.")
    if "=" not in text and "≈" not in text and len({c.expressions for c in chains}) > 1:
        raise ParseError("This has more than one answer.")
    passed = {
        place: written
        for chain in chains
        for expr, place, written in zip(chain.expressions, chain.places, chain.texts, strict=True)
        if _own_names(expr, known) or any(outermost(expr, Unread))
    }
    kept = [_without(chain, passed.keys()) for chain in chains]
    answer = _without(answer, passed.keys())
    return Working(tuple(chain for chain in kept if chain.expressions), passed, bool(named), answer)


def _with_formulas(chains: list[Chain], clauses: list[list[Link]], known: Set[str]) -> list[Chain]:
    """Adds each formula that stands alone beside equations, as in: 1 - q^5, where q = 1 - p."""
    equations = [links for links in clauses if links[1:] and links[1].sign in ("=", "≈")]
    meanings: list[tuple[Expr, Expr]] = [
        (name, meaning)
        for name, meaning in [(links[0].expression, links[1].expression) for links in equations]
        if isinstance(name, Parameter) and name.name not in known and isinstance(meaning, Expr)
    ]
    alone = []
    for link in [links[0] for links in clauses if equations and len(links) == 1]:
        if isinstance(formula := link.expression, Expr) and formula.children:
            for name, meaning in [*reversed(meanings), *meanings]:
                formula = substitute(formula, {name: meaning})
            alone += [Chain((formula,), (), (link.place,), (link.text,))] * (not has_terms(formula))
    if len(meanings) == len(equations):
        return [*chains, *alone]
    return sorted([*chains, *alone], key=lambda c: (c.places[0].line, c.places[0].column))


def _is_explained(chain: Chain, text: str) -> bool:
    """Whether `text` opens with this value, and all the rest is the reason for it."""
    reason = rf"{re.escape(chain.texts[0])},? (because|since|as|where|with|using)\b"
    return not chain.signs and bool(re.match(reason, text))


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
        rf"(?is){_ANNOUNCED}(?:option:?\s+)?\(?([A-Z])"
        r"(?:[.)]?|(?:[.):,]\s+|\s+[-=]\s+(?=[\d./%]+$)|\s+(?=[\d(]|because|since))(.+))",
        text,
    )
    return (match[1].upper(), match[2] or "") if match else (None, text)


def is_reason(words: str) -> bool:
    """Whether it is words alone, with no number and nothing that could be an option's letter."""
    return bool(re.fullmatch(r"(?i)[a-z]{2,}(?:(?:,? |['’]s? ?)[a-z]{2,})+\.?", words))


def ends(text: str, reader: Reader, known: Set[str]) -> tuple[Expr, Expr]:
    """The lower bound and the upper. Working for either is passed over."""
    inner = re.sub(r"(?s)^(?:.+(?: in |∈|\\in\b)\s*)?[\[(](?=.*[,;])(.*)[\])]\.?$", r"\1", text)
    inner = re.sub(rf"(?is)^({_UPPER}.+?)(?:[,;]|\sand)?\s+({_LOWER}.+)$", r"\2; \1", inner)
    between = rf"\s*(?:{_BETWEEN})\s*(?:{_UPPER})?|\s+{_UPPER}"
    found = re.fullmatch(rf"(?is)(?:{_LOWER})?(.+?)(?:{between})(.+)", inner)
    found = found or re.fullmatch(r"([\d./]+%?) ?- ?([\d./]+%?)", inner)
    if found is None:
        raise ParseError("Bounds are read as [0.3, 0.6], as 0.3 to 0.6, or as 0.3 <= P(A) <= 0.6.")
    low, high = (
        _values_only(reader.term(re.split(r"(?<![<>])=|≈", end)[-1]), known)
        for end in found.groups()
    )
    return low, high


def truth(text: str) -> tuple[bool, bool]:
    """True or false, and whether a reason follows."""
    after = r"\s*[.,:;!]\s*|\s+(?=because|since|as\b|[-–—(])"
    after += r"|(?<=true|alse|rily|ways)\s+(?!or\b|and\b|if\b)"
    match = re.fullmatch(rf"(?is){_ANNOUNCED}({'|'.join(_TRUTH)})(?:(?:{after})(.*))?", text)
    if match is None:
        raise ParseError("This does not say plainly whether it is true or false.")
    said, reason = _TRUTH[match[1].lower()], match[2] or ""
    if re.search(rf"(?i)(?<!not )\b{not said}\W*$", reason):
        raise ParseError("This says both true and false.")
    return said, bool(reason)


def step_number(text: str, steps: int) -> int:
    """A reason may follow it, if that has no other number from 1 to `steps` by itself."""
    for number, words in enumerate(_ORDINALS, 1):
        text = re.sub(rf"(?i)\b({words})\b", str(number), text)
    match = re.fullmatch(
        r"(?is)(?:the )?(?:step|line)?\s*[(#]?(\d{1,3})\)?(?:\.0)?((?!\.\d)[\s.,:;].*)?", text
    )
    others = re.findall(r"(?<![\w./*^=])\d{1,3}(?![\w/*^%]|\.\d)", text)
    if match is None or {n for n in map(int, others) if 0 < n <= steps} - {int(match[1])}:
        raise ParseError("This does not give the number of just one step.")
    return int(match[1])
