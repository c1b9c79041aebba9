"""Reads what a typed proof says between its chains. Only harmless words are passed over."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from exactprob.checking.proofs.reading import AIM, CHAIN, Passage, Reading
from exactprob.errors import ExactProbError
from exactprob.model.node import Proposition
from exactprob.model.substitution import substitute

_WORDS = """
    a above add adding additivity again algebra also an and answer applying as assume assumption
    axiom axioms bayes because bilinearity boole both brackets but by cancelling chebyshev claim
    collecting combining comparing complement complements conclude conditional conditioning
    consequently consider convolution covariance define definition density desired differentiating
    done earlier equation equivalently event events expand expanding expectation expectations
    expression fact facts factoring factorising factorizing finally find first fix follows formula
    from function functions get give given gives giving goal have hence here holds hypothesis
    identity if inclusion-exclusion independence indicator inequality integrating it jensen know law
    let likewise linearity markov mass mean means moments monotonicity moreover multiplying need
    next note now observe obtain of on out probability proof properties property prove proved proves
    put qed rearrange rearranging recall required result rewriting rtp rule second see set shortcut
    show showing shown shows sides similarly simplify simplifying since so solution substituting
    subtracting suppose take taking terms that the then theorem therefore this thus to total use
    using variance want wanted we when where which with write writing wts yields
"""
_PHRASES = r"""
    i\.e\.|that\ is|we\ are\ given|(?:which|this)\ is\ (?:true|given|the\ (?:claim|result))
    |(?:axiom|step|line)\ \d|union\ bound|de\ morgan|the\ same\ event|the\ share\ of\ the\ length
    |a\ (?:probability|square|variance)\ is\ (?:not\ |never\ |non-?)negative
    |a\ probability\ is\ (?:at\ most\ 1|the\ mean\ of)
    |(?:making\ a\ )?binomial\ (?:theorem|coefficient)
    |(?:geometric|exponential)\ series|distribution\ functions?|(?:divid|multiply)ing
    |for(?:\ (?:all|any|each|every)(?:\ real)?)?
"""
_TYPESETTING = re.compile(
    r"\\(?:begin|end)\{(?:align|equation|gather|proof)\*?\}|\\hspace\*?\{\\fill\}|\\text(?:bf|it)?\{"
    r"|\\(?:q?quad|qed|(?:black)?square|therefore|implies|Rightarrow)\b|\\[][()\\]|=>|[∎□∴⇒⟹]"
)
_SPACING = re.compile(r"(?m)^[ \t]*(?:#|\(?\d+[.)](?=\s))|\\[,; ]|[$&]")
_PART = r"(?:\([^()]*\)|[^\s,.;:()[\]]+(?:\([^()]*\))?)"
_THING = rf"(?:not )?{_PART}(?: (?:or|[∪∩]|\\c[ua]p) {_PART})*"
_PAIR = re.compile(
    rf"({_THING})(?: and|,) ({_THING}) (?:are (?:conditionally )?|(?=indep\.))"
    rf"(indep(?:endent|\.)|disjoint|mutually exclusive)(?: given ({_THING}))?"
)
_UNION = re.compile(
    rf"({_THING}) (?:is|as) the (?:disjoint union of|union of the disjoint events) "
    rf"({_THING}) and ({_THING})"
)
_PIECES = re.compile(rf"({CHAIN})[ ,]*(?:a disjoint union|and these are disjoint)")
_FUNCTION = re.compile(
    rf"(?P<chain>{CHAIN})[ ,.]*(?:(?:which|[Tt]his) is )?the "
    r"(?P<function>cdf|pmf|mgf|pdf|density|tail|survival function) of (?:an?|the|that) "
    r"(?P<law>[A-Za-z]+(?:\((?:[^()]|\([^()]*\))*\))?)(?: law| distribution)?"
    r"(?: with (?P<keyword>rate|mean) (?P<value>[^,.;]+))?"
)
_LEANING = re.compile(
    r"(?i)\b(since|because|as|by|assum\w+|suppose|if|know|given|using|from|when|where|let)"
    r"( that| we have)?\W*$"
)
_OPERATING = re.compile(r"(?i)\b((divid|multiply)ing( both sides)? by|subtracting|adding)\W*$")


@dataclass(frozen=True)
class Remark:
    """Something that is said outside the chains; `statement` is None if it cannot be read.

    `lead` has the words before it, and `chain` the number of the passage that it is about.
    It may say that this passage gives some `function` of a law.
    """

    words: str
    statement: Proposition | None
    lead: str
    chain: int | None
    is_reason: bool
    function: str | None = None


def remarks(reading: Reading, subject: str, phrases: Iterable[str]) -> Iterator[Remark]:
    """`subject` is the variable whose law is claimed, and `phrases` are harmless here too."""
    text = " ".join(_TYPESETTING.sub(";", _SPACING.sub(" ", reading.rest)).split())
    for match in _FUNCTION.finditer(text):
        law = match["law"] + (f"({match['keyword']}={match['value']})" if match["value"] else "")
        named = _statement(f"{subject} ~ {law[0].upper()}{law[1:]}", reading)
        chain: int | None = reading.number(match["chain"])
        yield Remark(
            match[0][1:].strip(" ,."), named, match["law"], chain, False, match["function"]
        )
    text = _in_notation(_FUNCTION.sub(r"\g<chain>;", text), reading)
    is_reason, done = False, 0
    for start, end in _fragments(text, phrases):
        words, lead, later = text[start:end], text[done:start], re.search(CHAIN, text[end:])
        is_reason = bool(_LEANING.search(lead)) or (is_reason and lead.strip(" ;") == "and")
        is_early = bool(later) and not AIM.search(re.split(CHAIN, lead)[-1].replace(";", " "))
        before = re.search(rf"({CHAIN})[ ;]*(?:for|if|when)\b[a-z ]*$", lead)
        after = set(re.findall(CHAIN, text[end:].partition(".")[0]))
        about = {before[1]} if before else after
        chain, done = reading.number(*about) if len(about) == 1 else None, end
        if not (_OPERATING.search(lead) and _is_operand(words, reading)):
            yield Remark(words, _statement(words, reading), lead, chain, is_reason or is_early)


def _in_notation(text: str, reading: Reading) -> str:
    """Puts what is said in words of independent, disjoint and nested events as statements."""

    def pair(match: re.Match[str]) -> str:
        call = "independent" if match[3].startswith("indep") else "disjoint"
        return f";{call}({match[1]}, {match[2]}{f' | {match[4]}' if match[4] else ''});"

    def pieces(match: re.Match[str]) -> str:
        passages: Sequence[Passage] = reading.passages
        parts = re.split(r"∪|\\cup\b", passages[reading.number(match[1])].texts[-1])
        return f"{match[1]}; disjoint({', '.join(parts)})" if len(parts) == 2 else match[0]

    union = r";disjoint(\2, \3); (\1) implies ((\2) or (\3)); ((\2) or (\3)) implies (\1);"
    text = _PAIR.sub(pair, _UNION.sub(union, _PIECES.sub(pieces, text)))
    return re.sub(r"\bis (contained in|a subset of)\b", "implies", text)


def _fragments(text: str, phrases: Iterable[str]) -> Iterator[tuple[int, int]]:
    """The spans that are left between harmless words, chains and punctuation."""
    own = [re.escape(phrase) for phrase in phrases if phrase]
    words = "|".join([*own, _PHRASES, *[word for word in _WORDS.split() if word != "a"]])
    word = rf"(?ix:{words})(?:['’]s?)?(?![\w(=])"
    breaks = re.compile(rf"(?<![\w\\.])(?:a )??{word}|{CHAIN}|[,;:#]|\.(?![\w.])")
    opening = re.compile(rf"[(\[] ?(?:a )?{word}|[(\[](?=;)")
    start = at = depth = 0
    while at <= len(text):
        letter = text[at : at + 1]
        is_apart = not depth and not text[at - 1 : at].strip(" ;")
        found = (is_apart and opening.match(text, at)) or (not depth and breaks.match(text, at))
        depth += 0 if found else (letter in tuple("([{")) - (letter in tuple(")]}"))
        if found or depth < 0 or not letter:
            if fragment := text[start:at].strip():
                first = text.index(fragment, start)
                yield first, first + len(fragment)
            start = at = found.end() if found else at + 1
            depth = 0
        else:
            at += 1


def _statement(words: str, reading: Reading) -> Proposition | None:
    with suppress(ExactProbError):
        if not re.search(rf"[#%]|{CHAIN}", words):
            found: Proposition = substitute(reading.reader.claim(words), reading.meanings)
            return found
    return None


def _is_operand(words: str, reading: Reading) -> bool:
    """As in "dividing by P(A)". The step itself is checked with its chain."""
    return any(words in text for passage in reading.passages for text in passage.texts) and not (
        re.search(r"[=<>~≤≥]|^0$", re.sub(r"\(.*\)", "", words))
    )
