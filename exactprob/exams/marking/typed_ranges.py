"""Rewrites the many ways of typing a range as plain conditions, such as: for 0 < x < 1."""

import re
from collections.abc import Set

OTHERWISE = r"otherwise|elsewhere|(?:everywhere )?else|o[./]w\b\.?|outside(?: (?:it|th\w+ \w+))?"
_END = r"[^\s,;<>≤≥]{1,40}"
_INTERVAL = r"[\[(][^,;]{1,40},[^,;]{1,40}?[\])]"
_ITEM = r"(?:-?\d+|\.\.\.|[a-z](?:-\d)?)(?=\s*(?:[,;)]|\.?$|\. |and\b))"
_BELOW = r"\s*(<=?|≤)\s*"
_ONE = r"(?:\*|·|\\cdot)?\s*(?:\\math(?:bb|bf)\s*\{?1\}?|(?<![\w^./])[1I]|𝟙|\bindicator)_?"
_COMPARISON = r"[^=()\[\]]{0,80}(?:[<>]=?|[≤≥∈])(?:[<>]=|[^=()\[\]]){1,80}"

_LATEX = {
    r"\\leq?(?:slant)?\b": "≤",
    r"\\geq?(?:slant)?\b": "≥",
    r"\\in\b": "∈",
    r"…|\\[lc]?dots\b": "...",
    r"\\(?:text|mbox|textrm)\{([^{}]*)\}": r" \1 ",
    r"\\q?quad\b|&": "  ",
    r"\\\\": ";",
    r"\\(?:begin|end)\{d?cases\}": "",
}
_IN_BRACKETS = {
    r"(?s)(^|=)\s*cases\((.*)\)\s*$": r"\1 \2",
    r"(?s)(^|=)\s*\\?\{(?=.*(?:\b(?:if|for|when)\b|[<>≤≥]))(.*?)\\?\}?\s*$": r"\1 \2",
    rf"{_ONE}\{{?({_INTERVAL})\}}?\((\w)\)": r" for \2 in \1",
    rf"{_ONE}\{{?\\?[{{(\[]({_COMPARISON}?)\\?[}})\]]+\s*$": r" for \1",
    rf"(?i)(?<!\bP)[(\[]({_COMPARISON}|[^=()]{{0,80}}(?:{OTHERWISE})[^=()]{{0,9}})[)\]]"
    r"(?=\s*(?:[,;.(]|$))": r", \1",
}
_IN_SHORT = {
    r"(?i)\b(?:is )?zero\b": "0",
    r"(?i)\b(?:on|over)(?=[^,;=]*[<>≤≥])": "for",
    rf"(?i)\b(\w) (?:is )?(?:between|from) ({_END}) (?:and|to) ({_END}\b)": r"\2 ≤ \1 ≤ \3",
    r"\b([a-z]) ?(?:in|∈) ?(?:R\b|ℝ|\\mathbb\{R\})": r"-oo < \1 < oo",
    r"\breal ([a-z])\b": r"-oo < \1 < oo",
    r"\bnon-?negative ([a-z])\b": r"\1 ≥ 0",
    r"\bpositive ([a-z])\b": r"\1 > 0",
    r"\bnegative ([a-z])\b": r"\1 < 0",
    rf"({_END}){_BELOW}([a-z]),\s?([a-z]){_BELOW}({_END})": r"\1\2\3\5\6, \1\2\4\5\6",
    r"(^|[,;]|for|if|when)\s*([a-z]),\s?([a-z])\s*(>=?|≥)\s*0": r"\1 \2 \4 0, \3 \4 0",
    rf"\b([a-z])\s*=\s*({_ITEM}(?:\s*,\s*{_ITEM})+)": r"\1 in {\2}",
}
_WHERE = r"(?<!\b\w )(?:\b(?:on|over|in|with|the|interval|range|support)\b:?\s*)+"
_UNNAMED = {
    rf"(?i)(?:\b(?:on|over)\s*|{_WHERE})(?={_INTERVAL})": " for @ in ",
    r"(?i)\b(?:everywhere(?! else)|on the (?:\w+ )?real line)\b": " for -oo < @ < oo",
    rf"(?i)\b(?:between|(?:range|support):?) ({_END}) (?:and|to) ({_END}\b)": r" for \1 ≤ @ ≤ \2",
}
"""Ranges that leave the argument unsaid. It stands at the @."""


def in_plain_words(text: str, arguments: Set[str]) -> str:
    """The text with each range as a comparison or a membership.

    >>> in_plain_words("2x between 0 and 1", {"x"}), in_plain_words("p^k, k = 1, 2, ...", {"k"})
    ('2x  for 0 ≤ x ≤ 1', 'p^k, k in {1, 2, ...}')
    """
    for pattern, plainer in (_LATEX | _IN_BRACKETS | _IN_SHORT).items():
        text = re.sub(pattern, plainer, text)
    for pattern, plainer in _UNNAMED.items() if len(arguments) == 1 else ():
        text = re.sub(pattern, plainer.replace("@", min(arguments)), text)
    return text
