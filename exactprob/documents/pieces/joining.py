"""Puts together a calculation that is only partly between delimiters: 0.5 $\\times$ 0.2 = 0.1."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from exactprob.documents.pieces.delimited import Stretch
from exactprob.documents.pieces.undelimited import TERM
from exactprob.documents.segments import COMPUTED

_GAP = r"[ \t~]*+"
_VALUE = (
    rf"(?:\(*+-?(?:(?:\\\$)?\d++(?:[.,]\d++)*+|\.\d++|{TERM}|{re.escape(COMPUTED)}(?:\{{\s*\}})?)"
    r"(?:\\?%)?[)!]*+)"
)
_OPERATOR = rf"(?:{_GAP}(?:[-+*/×÷·−^=≈]|(?<= )x(?= )){_GAP}|(?=\())"
_MORE = rf"(?:{_OPERATOR}{_VALUE}){{0,40}}+"
_TAIL = re.compile(rf"(?P<operand>{_GAP}{_VALUE})?{_MORE}")
_HEAD = re.compile(rf"(?<![\w\\.,]){_VALUE}{_MORE}(?P<operator>{_OPERATOR})?{_GAP}\Z")
_LINK = re.compile(rf"{_GAP}[-+*/×÷·−x]{_GAP}|\s*[=≈]\s*")
_INFIX = r"(?:[=≈+×/]|\\(?:approx|times|cdot|div)(?![a-z]))"
_OPENS, _CLOSES = r"(?:\$\$?|\\[\[(])[\s&]*", r"\s*(?:\$\$?|\\[])])"
_WANTS_LEFT = re.compile(rf"{_OPENS}(?:{_INFIX}|-{_CLOSES})")
_WANTS_RIGHT = re.compile(rf"(?:(?<![\^_]){_INFIX}|{_OPENS}-){_CLOSES}\Z")
_SENTENCE_END = re.compile(r"[.?]\s|\n\s*\n|\$\$|\\\[")
_LAW_NAME = r"(?:(?<=\\sim\$)|(?<=\\sim \$))[ ~]*[A-Z][A-Za-z]* ?"
_LAW, _LAW_BETWEEN = (re.compile(_LAW_NAME + end) for end in (r"\([\d., /]+\)", r"\$\("))
_SIGN = re.compile(r"[=≈]|\\approx")
_CUT_BEFORE = re.compile(
    r"(?:[\d$%] (?!and|so|then|thus|hence|but|with|gives|is)[^\W\d_]+"
    r"|\b(?:of|times|plus|minus|over|by|twice|half|root|log|ln|de|von)"
    r"|\d|[\w)][ ~]*[-+/×^])[ ~]*\Z"
)
_CUT_AFTER = re.compile(r"[^\W\d]|[ ~]*(?:[+/×^$]|[-*] *[\w(\\$]|\(\d|\\(?:[(,]|frac|times|cdot))")


def joined(text: str, stretches: Iterable[Stretch]) -> list[Stretch]:
    found: list[Stretch] = []
    for stretch in stretches:
        last = found[-1] if found and _is_maths(found[-1]) and _is_maths(stretch) else None
        if last and (_runs_on(text, last, stretch) or _is_interrupted(text, last, stretch)):
            last.end = stretch.end
        else:
            found.append(stretch)
    ends = [0, *(stretch.end for stretch in found)]
    limits = [*(stretch.start for stretch in found[1:]), len(text)]
    for at, stretch in enumerate(found):
        if _is_maths(stretch):
            found[at] = _widened(text, stretch, ends[at], limits[at])
            ends[at + 1] = found[at].end
    return found


def _is_maths(stretch: Stretch) -> bool:
    return stretch.is_closed and not stretch.is_definition


def _tail(text: str, stretch: Stretch, limit: int) -> tuple[int, bool]:
    """Where the arithmetic after some maths ends, and whether an operand is then wanted."""
    wants = bool(_WANTS_RIGHT.search(text, max(stretch.start, stretch.end - 20), stretch.end))
    tail = _TAIL.match(text, stretch.end, limit)
    if not tail or bool(tail["operand"]) != wants:
        return stretch.end, wants
    return tail.end(), False


def _runs_on(text: str, earlier: Stretch, later: Stretch) -> bool:
    """Whether this is the rest of a chain: $P(A)$ = $1/2$, or a display that starts with =."""
    end, wants = _tail(text, earlier, later.start)
    between = text[end : later.start]
    if not between.strip(" \t\n~\xa0"):
        return wants or bool(_WANTS_LEFT.match(text, later.start))
    sides = text[max(earlier.start, end - 500) : end], text[later.start : later.end]
    is_dash = between.strip() in "-*x" and all(map(_SIGN.search, sides))
    return bool(_LINK.fullmatch(between)) and not is_dash


def _is_interrupted(text: str, earlier: Stretch, later: Stretch) -> bool:
    r"""Whether words stand inside one formula: $P($a six$) = 1/6$, or $X \sim$ Bin$(9, p)$."""
    before = text[max(earlier.start, earlier.end - 500) : earlier.end]
    if sum(_depths(before)) <= 0 or later.start - earlier.end > 200 or before.endswith("$$"):
        return bool(_LAW_BETWEEN.match(text, earlier.end, later.end))
    rest = _SENTENCE_END.split(text[earlier.end : later.start + 300], maxsplit=1)[0]
    return -1 in accumulate(_depths(rest[later.start - earlier.end :]))


def _depths(text: str) -> list[int]:
    return [1 if mark[-1] in "([{" else -1 for mark in re.findall(r"(?<!\\)[][()]|\\[{}]", text)]


def _widened(text: str, stretch: Stretch, floor: int, limit: int) -> Stretch:
    if law := _LAW.match(text, stretch.end, limit):
        return replace(stretch, end=law.end())
    start, end = stretch.start, _tail(text, stretch, limit)[0]
    while text[end - 1] == ")" and text.count(")", stretch.end, end) > text.count(
        "(", stretch.end, end
    ):
        end -= 1
    wants_right = _WANTS_RIGHT.search(text, max(start, stretch.end - 20), stretch.end)
    is_signed = _SIGN.search(text, stretch.end, end)
    end = end if wants_right or is_signed else stretch.end
    wants_left = bool(_WANTS_LEFT.match(text, start))
    head = _HEAD.search(text, max(floor, start - 100), start)
    if head and bool(head["operator"]) != wants_left:
        first = _SIGN.split(text[head.start() : stretch.end])[0]
        is_label = re.fullmatch(r"[\d.\s$~\\(]*", first)
        is_dash = head[0].rstrip()[-1] in "-*" and _SIGN.search(text, start, stretch.end)
        start = start if is_label or is_dash else head.start()
        start += text[start] == "(" and text.count("(", start, end) > text.count(")", start, end)
    if (start, end) == (stretch.start, stretch.end) or not _SIGN.search(text, start, end):
        return stretch
    is_cut = _CUT_BEFORE.search(text, max(0, start - 30), start) or _CUT_AFTER.match(text, end)
    return replace(stretch, start=start, end=end, is_loose=bool(is_cut))
