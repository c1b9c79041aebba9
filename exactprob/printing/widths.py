"""Estimates how wide LaTeX maths is when set, in points of a 10-point article."""

import itertools
import re
from collections.abc import Iterator

from exactprob.printing.style import Style

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_WORDS = {r"\text": 1.0, r"\texttt": 1.12, r"\operatorname": 1.0, r"\mathrm": 1.0}
_STACKED = {r"\frac": 2.4, r"\binom": 15.0}
_POINTS = {
    **dict.fromkeys("()", 3.9), **dict.fromkeys("[].|!'ijl", 3.2), **dict.fromkeys("mwMW", 10.5),
    **dict.fromkeys(["=", "<", ">", r"\le", r"\ge", r"\ne", r"\approx", r"\sim", r"\in"], 13.4),
    **dict.fromkeys(["+", "-", r"\times", r"\cap", r"\cup", r"\pm"], 12.3),
    **dict.fromkeys([r"\left", r"\right", r"\bigl", r"\bigr", r"\big"], 3.2),
    **dict.fromkeys([r"\mathbb", r"\mathbf", r"\mathcal", r"\overline", r"\hat", r"\tilde"], 0.0),
    r"\Bigl": 2.0, r"\Bigr": 2.0, r"\textstyle": 0.0,
    r"\max": 20.0, r"\min": 18.0, r"\ln": 10.0, r"\exp": 17.0,
    ",": 4.5, ":": 8.4, r"\,": 1.7, r"\mid": 8.4, r"\cdot": 7.3, r"\Pr": 12.4, r"\quad": 10.0,
    r"\qquad": 20.0, r"\sum": 18.0, r"\prod": 16.0, r"\int": 12.0, r"\sqrt": 10.0, r"\dots": 14.0,
    r"\lim": 16.0, r"\bmod": 25.0, r"\to": 15.6, r"\infty": 10.0, r"\%": 8.4,
}  # fmt: skip
_NARROW, _WIDE = "fijlrt .,;:'`()!-", "mwMW"


def page_width(style: Style) -> float:
    """The points that a line may take. An article's line of 345 holds the default width."""
    return style.width * 3.8


def width(maths: str) -> float:
    """A little more than TeX's own measure, so that what fits here fits there."""
    if r"\begin{cases}" in maths:
        outside, _, rest = maths.partition(r"\begin{cases}")
        rows, _, after = rest.rpartition(r"\end{cases}")
        return width(outside) + max(map(width, rows.split(r"\\"))) + 30 + width(after)
    return _group(iter(_TOKEN.findall(maths)), words=False)


def _group(tokens: Iterator[str], *, words: bool) -> float:
    total = 0.0
    for token in tokens:
        if token == "}":
            break
        total += _token(token, tokens, words=words)
    return total


def _token(token: str, tokens: Iterator[str], *, words: bool) -> float:
    def argument(words: bool = False) -> float:
        return _token(next(tokens, " "), tokens, words=words)

    if token == "{":
        return _group(tokens, words=words)
    if token in _WORDS:
        return _WORDS[token] * argument(words=True) + 1.7
    if token == "$":
        return _group(iter(itertools.takewhile(lambda next_: next_ != "$", tokens)), words=False)
    if words:
        return 3.7 if token in _NARROW else 8.4 if token in _WIDE or token.isupper() else 5.4
    if token in _STACKED:
        return max(argument(), argument()) + _STACKED[token]
    if token in "^_":
        return 0.78 * argument() + 0.5
    if token <= " ":
        return 0.0
    return _POINTS.get(token, 5.0 if token.isdigit() else 8.4 if token.isupper() else 6.0)
