"""Cuts prose into sentences of one plain form, and judges whether a phrase is asserted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from exactprob.documents.formats.overwriting import overwritten
from exactprob.documents.pieces.delimited import stretches
from exactprob.documents.segments import Outline

Given = tuple[int, str, bool]
"""The offset at which a statement takes effect, its text, and whether the reading is certain."""

LETTER = r"(?:[A-Z]|\\Theta)(?:_(?:[\dA-Z]|\{[\dA-Z]+\}))?"
_NAME = rf"(?:\\neg )?{LETTER}(?:'|\^\{{?(?:c|C|\\comp\w*|\\mathsf\{{c\}})\}}?)?"
ONE = rf"⟦{_NAME}(?:(?:, ?{_NAME})*| ?(?:\\sim\b|[~∼])[^⟧]*)⟧"
NAMES = (
    rf"{ONE}(?:(?: , {ONE}){{0,8}}(?:(?: ,)? (?:and|y|et|und|e) {ONE})?"
    r"(?! (?:is(?! a partition)|has|follows|es|est|ist)\b))?"
)
ANY = "⟦[^⟧]*⟧"
IS = "(?:is|are|be|es|son|est|sont|ist|sind|è|sono|é|são)"

_MATHS = "⟦ *⟧"
_DELIMITERS = re.compile(r"^(?:\$+|\\[\[(]|\\begin\{\w+\*?\})|(?:\$+|\\[\])]|\\end\{\w+\*?\})$")
_STOP = re.compile(
    rf"(?P<maths>{_MATHS})|(?P<item>\\item\b|^[ \t]*+(?:[-+*]|\(?[\w#@]{{1,3}}[.)]) )"
    r"|(?P<stop>(?:(?<!\.[a-z])\.|[?!])(?![^\s*_}])|\n[ \t]*+\n(?!\s{0,9}⟦ *⟧\s*$)"
    r"|\\(?:begin|end)\{\w+\}|^(?:\#|:::)[^\n]*|\Z)",
    re.S | re.M,
)
_NUMBER = r"(?:(?<!\S)[-−])?(?:\d+(?:[,.]\d+)*|\.\d+)(?:/\d+)?"
_TOKEN = re.compile(
    rf"(?P<maths>{_MATHS}|(?:[^\W\d] ?= ?)?{_NUMBER}|[A-Z][A-Za-z]*\([^()⟦\n]*\)"
    rf"|(?P<letter>(?!I |A (?!and |is |has )[a-z]){LETTER}(?![\w'’])))"
    r"(?P<percent> ?(?:\\?%|per ?cent\b))?"
    r"|\\(?:label|index)\{[^{}]*\}|\\[A-Za-z]+|(?<=[a-z])-(?=[a-z])"
    r"|(?P<word>(?:[a-z]\.){2,}|[^\W\d_]+(?:['’][a-z]+)?|[^\s*_{}~\\.])",
    re.S,
)
_BEFORE_A_NAME = re.compile(
    r"^$|(?:\W|\b(?:let|suppose|assume|that|and|events?|variables?|if|of|since|because|where|given|"
    r"then|so)) $",
    re.I,
)
"""Other words make a label of a letter with no dollars round it, as in "machine B"."""
_TOPIC = re.compile(
    r"nd[eéi]pend|unabh|dis[jg]|exclu|incompat|partition|subset|⊂|⊆|i\.?i\.?d|probab|chance|%|cent|"
    r"event|distrib|variable|normal|gauss|binomi|poisson|uniform|expon|geom|bernoulli|mean|"
    r"expect|varian|die\b|densi|mass|p\.?[dm]\.?f",
    re.I,
)
_LONGEST = 2000
_UNSAID = re.compile(
    r"\b(?:show|prove|verify|check|whether|determine|decide|explain|why|not|no|never|cannot|nor|"
    r"unless|false|wrong\w*|condition\w*|posterior|updated|justify|claims?|nicht|ne|non|não|ver si|"
    r"probad|(?:de|dé)?mo[ns]tr\w+|zeigen?|given(?! that| by))\b|n['’]t\b"
    r"|\b(?:given that|if|when)(?: ,)? ⟦[A-Z][\w{}]* ?=|(?<!distribution )\b(?:of|de|on|to) $"
    r"|[-+/^=<>|∩∪&] $",
    re.I,
)
_JOINED = re.compile(rf"⟦{_NAME}⟧ (?:and|or|,) $")
_ALTERED = re.compile(
    r"(?: ,)?(?: \w+){0,3} (?:given(?! by)|condition\w+|dado|sachant)\b| [-+/^×⟦]"
    r"| (?:or|times|plus|minus|squared|divided|multiplied|more|less|thousand|[mb]illion)\b"
)
_PLAIN = re.compile(
    r"(?:(?:suppose|assume|let|now|that|we|you|may|know|told|note|recall|here|where|also|further|"
    r"and|the|two|three|an?|events?|random|variables?|continuous|discrete|is|are|be|has|have|with|"
    r"such|independent|mean|variance|standard|deviation|parameters?|rate|distribut\w+|normal\w*|"
    r"poisson|binomial|exponential|probability|solution|consider|sean?|soi(?:en)?t|seien|los|les|"
    r"sucesos|exclusive|mutually|disjoint|positive|uniform\w*|on|iid|sd|"
    r"[b-h]|⟦⟧|[,:()]) )*(?:(?:since|because|as|given that) (?:the \w+ )?)?",
    re.I,
)
_CLOSED = re.compile(r"$| (?:[,;:]|(?:and|with|where|such|so|then)\b)")
_HEDGED = re.compile(
    r"\b(?:if|iff|when\w*|unless|provided|only|or|would|under|approx\w*|except|but|not|means|"
    r"si|se|wenn|falls|respectively|truncated|rounded|given|condition\w*|with probability|pair\w+|"
    r"for)\b",
    re.I,
)
_DISPUTED = re.compile(
    r"\b(?:false|contradict|disprove|claims|incorrect|mistake|wrong|equivalent)", re.I
)


@dataclass(frozen=True)
class Sentence:
    """`words` has a space after each word or sign, and ⟦ ⟧ round each formula, number or name.

    `spans` has the place of each in the document, by the length of `words` up to its end. The
    sentence `is_offered` for judgement if it is a whole item of a list or is near talk of errors.
    """

    words: str
    spans: dict[int, tuple[int, int]]
    is_offered: bool

    def span(self, position: int) -> tuple[int, int]:
        return next(span for end, span in self.spans.items() if end >= position)

    def gives(self, phrase: re.Match[str], statement: str, is_clear: bool) -> Iterator[Given]:
        """The statement, unless its phrase is denied, asked about or under a condition."""
        lead, rest = self.words[: phrase.start()], self.words[phrase.end() :].rstrip()
        bare_lead, bare_rest = re.sub(ANY, "⟦⟧", lead), re.sub(ANY, "⟦⟧", rest)
        supposed = re.search(r"\b(?:if|suppos\w+|assum\w+|let|given)\b", bare_lead, re.I)
        denied = _UNSAID.search(re.sub(r"(⟦[A-Z][\w{}]* ?=|⟦)[^⟧]*", r"\1", lead))
        is_part = _JOINED.search(lead) or _ALTERED.match(bare_rest)
        if denied or is_part or (rest.endswith("?") and not supposed):
            return
        plain = _PLAIN.fullmatch(bare_lead) and _CLOSED.match(rest) and not self.is_offered
        is_certain = bool(is_clear and plain and not _HEDGED.search(bare_rest))
        yield self.span(phrase.end())[1], statement, is_certain


def sentences(outline: Outline) -> Iterator[Sentence]:
    """Those that may state a given."""
    text, start, is_item = re.sub("[⟦⟧]", "|", outline.text), 0, False
    found = stretches(text, {}, has_prices=outline.has_plain_maths)
    masked = overwritten(text, ((s.start, s.end, f"⟦{'⟧':>{s.end - s.start - 1}}") for s in found))
    for stop in _STOP.finditer(masked):
        closing = stop["maths"] and _maths(text, stop).endswith(".")
        if not (closing or stop.lastgroup in ("item", "stop")):
            continue
        end = stop.end() if closing or stop[0] == "?" else stop.start()
        if end - start < _LONGEST and _TOPIC.search(text, start, end):
            ends_line = re.match(r"[ .]*(?:\n|$|\\item)", text[end : end + 20])
            alone = is_item and (ends_line or stop.lastgroup == "item")
            offered = alone or _DISPUTED.search(text, max(0, start - 200), end + 300)
            yield Sentence(*_words(text, masked, start, end), bool(offered))
        start, is_item = stop.end(), stop.lastgroup == "item"


def _maths(text: str, token: re.Match[str]) -> str:
    return " ".join(_DELIMITERS.sub("", text[slice(*token.span("maths"))]).split())


def _words(text: str, masked: str, start: int, end: int) -> tuple[str, dict[int, tuple[int, int]]]:
    words, spans = "", {}
    for token in _TOKEN.finditer(masked, start, end):
        if token["letter"] and not _BEFORE_A_NAME.search(words[-12:]):
            words += token["letter"]
        elif token["maths"]:
            maths = _maths(text, token).rstrip(" .")
            words += f"⟦{maths.rstrip(' ,')}{'%' * bool(token['percent'])}⟧"
            words += " ," * maths.endswith(",")
        elif token["word"]:
            words += token["word"].replace(".", "")
        else:
            continue
        spans[len(words)] = token.span()
        words += " "
    return words, spans


def names_in(phrase: str) -> list[str]:
    """The names of a phrase that matches `NAMES`."""
    return re.findall(_NAME, re.sub(r"(?:\\sim\b|[~∼])[^⟧]*", "", phrase))


def value_of(maths: str) -> str | None:
    """The last link of a chain, if that is one short formula with no words, terms or dots."""
    last = maths.rpartition("=")[2].strip()
    bare = re.sub(
        r"\\(?:[dt]?frac|sqrt|pi|lambda|mu|nu|sigma|theta|alpha|beta|cdot(?!s)|%)", " ", last
    )
    is_whole = all(last.count(left) == last.count(right) for left, right in ("()", "{}"))
    is_plain = is_whole and re.fullmatch(r"[\w .+\-−/^(){}%]{1,40}", bare)
    odd = re.search(r"[^\W\d_]{3}|\b[EP]\(|\.\.|\d +\d|[-−+/^_]$|^\{\}$", bare)
    return last if is_plain and not odd else None
