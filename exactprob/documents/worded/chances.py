"""Reads the chances that words give to an event, by its letter or by its description."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from exactprob.documents.worded.sentences import LETTER, ONE, Given, Sentence

_CHANCE = r"⟦(?P<value>(?:0?\.\d+|\d\d?(?:\.\d+)?\\?%|\d+/\d+|\\[dt]?frac[\d{} ]+))⟧"
_EVENT = r"⟦(?:[A-Z]|\\neg )(?:[^⟧a-z(~,]|\^\{?c|\\(?:cap|cup|wedge|vee|neg|[lg]eq?)\b)*⟧"
_ENDED = r"(?= (?:$|[,;)]|and\b|while\b|but\b))"
_LETTERED = (
    re.compile(
        rf"(?:probability|chance) (?:of|that)(?: event)? (?P<event>{_EVENT})(?: occur\w+| occurs)?"
        rf"(?: given(?: that)? (?P<given>{_EVENT}))? (?:is|equals) {_CHANCE}{_ENDED}"
    ),
    re.compile(
        rf"(?P<event>{ONE})(?P<given>) (?:has|(?:occurs|happens) with)(?: a)? probability(?: of)? "
        rf"{_CHANCE}{_ENDED}"
    ),
)
_WORDS = r"[^\W\d]+(?:['’]\w+)?"
_PHRASE = rf"{_WORDS}(?: {_WORDS}){{0,14}}?"
_DEFINED = re.compile(
    rf"⟦({LETTER})⟧ (?:(?:be|is|denotes?|represents?|for) )?the event (?:that |of )?({_PHRASE})"
    r"(?= (?:$|[,;]|and (?:let )?⟦))"
)
_DESCRIBED = [
    re.compile(pattern + _ENDED, re.I)
    for pattern in (
        rf"^(?:of|among) (?P<given>{_PHRASE}) , {_CHANCE} (?P<event>{_PHRASE})",
        rf"{_CHANCE} of (?P<given>{_PHRASE} (?:who|with|without|that) {_PHRASE}) "
        rf"(?P<event>(?:will|are|have|do|test|get|also) {_PHRASE})",
        rf"{_CHANCE} of (?P<given>)(?P<event>(?:(?!(?:who|with|without|that)\b){_WORDS} ?\b)+?)",
        rf"(?:probability|chance) (?:that|of) (?P<event>{_PHRASE})"
        rf"(?: (?:given|if|when) (?P<given>{_PHRASE}))? is {_CHANCE}",
    )
]
_FILLERS = re.compile(
    r"an?|the|is|are|was|were|be|ha(?:s|ve|d|ving)|do|does|will|of|in|that|who|with|those|they|"
    r"all|also|it|he|she|person|people|someone|individuals?|population|patients?|random(?:ly)?|"
    r"chosen|selected|given"
)
_NEGATION = re.compile(r"not|no|without|\w+n['’]t")
_NARROWING = re.compile(
    r"\b(?:of|among|in|for|if|when|given|with|who|then|so|thus|hence|therefore)\b", re.I
)
_REACH = 1500
"""How many characters may lie between a description and the definition with the same words."""


def stated(sentence: Sentence) -> Iterator[Given]:
    for phrase in (phrase for form in _LETTERED for phrase in form.finditer(sentence.words)):
        event = " | ".join(part[1:-1] for part in phrase.group("event", "given") if part)
        if "," not in event and "sim" not in event:
            yield from sentence.gives(phrase, f"P({event}) = {phrase['value']}", True)


def described(prose: list[Sentence]) -> Iterator[Given]:
    """The chances of events that are described in the words of a letter's definition."""
    defined = [
        (sentence.span(phrase.end())[1], phrase[1], phrase[2])
        for sentence in prose
        for phrase in _DEFINED.finditer(sentence.words)
    ]
    for sentence in prose if defined else ():
        for phrase in (phrase for form in _DESCRIBED for phrase in form.finditer(sentence.words)):
            end = sentence.span(phrase.end())[1]
            first, last = (bisect_left(defined, (end + way * _REACH,)) for way in (-1, 1))
            parts = [part for part in phrase.group("event", "given") if part]
            found = [_event(part, defined[first:last]) for part in parts]
            events = dict(event for event in found if event)
            narrowed = not phrase["given"] and _NARROWING.search(sentence.words, 0, phrase.start())
            if len(events) == len(parts) and not narrowed:
                text = f"P({' | '.join(events)}) = {phrase['value']}"
                for offset, _, _ in sentence.gives(phrase, text, False):
                    yield max(offset, *events.values()), text, False


def _event(words: str, defined: list[tuple[int, str, str]]) -> tuple[str, int] | None:
    """The one letter that is defined by just these words, or its opposite; and where that is."""
    stems, is_denied = _stems(words)
    found = {
        f"{'not ' * (is_denied != meaning[1])}{name}": offset
        for offset, name, definition in defined
        if stems and (meaning := _stems(definition))[0] == stems
    }
    return found.popitem() if len(found) == 1 else None


def _stems(words: str) -> tuple[set[str], bool]:
    kept = [word for word in words.lower().split() if not _FILLERS.fullmatch(word)]
    meant = [word for word in kept if not _NEGATION.fullmatch(word)]
    return {re.sub("(?:ing|e?d|e?s|e)$", "", word) for word in meant}, len(kept) != len(meant)
