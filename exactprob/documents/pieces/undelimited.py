"""Finds the maths that is typed as plain text, with no delimiters."""

import re
from collections.abc import Iterator

from exactprob.documents.segments import COMPUTED
from exactprob.notation.tokens.stock_phrases import ACCURACY, HEDGE

_BRACKET = r"[(\[](?:[^()\[\]\n]|[(\[][^()\[\]\n]*+[)\]])*+[)\]]"
TERM = rf"(?<![^\W\d])(?:Pr?|E|Var|SD|Cov|Corr){_BRACKET}"
_LAW = rf"[~∼] ?[A-Z][A-Za-z]{{0,16}}{_BRACKET}"
_ROUGHLY = r"(?<=[ =])~(?= ?\.?\d)"
_ITEM = (
    rf"(?:{TERM}|{_LAW}|{re.escape(COMPUTED)}(?:\{{ *\}})?|"
    rf"{_ROUGHLY}|(?<== )(?:{HEDGE})(?= \.?\d)|\({ACCURACY}\.?\)|"
    rf"(?<=\d ){ACCURACY}\b|(?<![^\W\d])npq?\b|(?:sqrt|exp|ln|Phi)(?=\()|"
    r"\d+(?:[.,]\d+)*(?:[eE]-?\d+)?|\.\d+|\.\.\.|"
    r"(?<![^\W\d])(?![aIA] [a-z])[^\W\d_](?![^\W\d]|['’]\w)|[-+*/^=≈<>≤≥≠×·÷−%!()\[\]_…±√½-¾¼])"
)
_PLAIN = re.compile(rf"{_ITEM}(?:(?:[ \t]*+|[ \t]*\n[ \t]*+(?=[=≈][^=])){_ITEM})*+")
_SIGN = re.compile(rf"(?<!=)[=≈](?!=)|{_ROUGHLY}")
_LEAD_IN = re.compile(r"(?:\b(?:is|are|gives|get|[Ss]o|[Tt]hen)|[A-Za-z]{2}:) +$")
_MARKER = re.compile(r"(?:[-+*] +|\*\*|\(?[a-z\d]\) +|\d+\. +)*")


def plain_maths(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Calculations typed without delimiters: laws, those with a term, and arithmetic set apart."""
    for match in _PLAIN.finditer(text, start, end):
        first, last = match.span()
        if not (_SIGN.search(match[0]) or re.search(_LAW, match[0])) or "==" in match[0]:
            continue
        opening = text[max(start, first - 80) : first].rpartition("\n")[2]
        marker = _MARKER.match(text, first, last)
        if marker and (not opening.strip() or marker[0] == "**"):
            first = marker.end()
        first, last = _balanced(text, first, last)
        written = text[first:last]
        named = re.match(r"= *(?=[^=≈]*[-+*/×÷x^][^=≈]*[=≈])", written)
        if named and re.search(r"[A-Za-z]{2} +$", opening):
            # Mean = (2 + 4)/2 = 3
            first, written, opening = first + named.end(), written[named.end() :], ""
        apart = not opening.strip(" \t.0123456789") or _LEAD_IN.search(opening)
        ended = re.match(r"[ .*]*(\n|$)|\. ", text[last : last + 200])
        worded = re.search(
            "[A-Za-z_]{2}|^[A-Za-z]", re.sub(f"{ACCURACY}|{HEDGE}|sqrt", "", written)
        )
        is_law = re.fullmatch(rf"[A-Z]\w{{0,3}} ?{_LAW}", written) and "|" not in opening[-2:]
        read = is_law or (
            _SIGN.search(written) and (re.search(TERM, written) or (apart and ended and not worded))
        )
        cut = re.search(r"(?:\b(?:times|plus|minus|over|by|twice|half|of)\s*|\w)$", opening)
        if read and not cut and written[0] not in "+*/=~":
            yield first, last


def _balanced(text: str, first: int, last: int) -> tuple[int, int]:
    """Leave out the brackets and stars that belong to the sentence."""
    while last > first:
        written = text[first:last]
        excess = written.count("(") - written.count(")")
        if written[-1] in " *([" or (excess < 0 and written[-1] == ")"):
            last -= 1
        elif excess > 0 and written[0] == "(":
            first += 1
        elif excess > 0 and (note := re.search(r" \([\w .]*$", written)):
            last = first + note.start()
        else:
            break
    return first, last
