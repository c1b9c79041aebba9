"""Compares the text of a quiz's question with an item's, whichever way its maths is set."""

import re
from difflib import SequenceMatcher

_LAYOUT = re.compile(
    r"\\(?:begin|end)\{\w+\}|\\[()\[\]]"
    r"|\\(?:left|right|operatorname|text[a-z]*|math[a-z]*|[dt]?frac|q?quad)(?![a-z])"
)
_SIGNS = {"mid": "|", "cup": "or", "cap": ",", "le": "<=", "ge": ">=", "ne": "!=", "sim": "~"}
_COMPLEMENT = re.compile(r"(\w+|\{\w+\}|\([^()]*\))\^(?:c\b|\{c\})")
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|[<>!]?=|[<>|()+-]")
_MOST_MISSING = 0.1


def tokens(text: str) -> list[str]:
    """Its words, numbers and signs, with LaTeX put as in a worksheet."""
    text = _COMPLEMENT.sub(r" not \1", _LAYOUT.sub(" ", text))
    text = re.sub(r"\\([A-Za-z]+)", lambda name: f" {_SIGNS.get(name[1], name[1])} ", text)
    return [token for token in _TOKEN.findall(text) if token != "and"]


def resemblance(opening: list[str], asked: list[str]) -> int:
    """The tokens of the opening that are there in order, less the rest; 0 if a number is not."""
    rest = iter(asked)
    if not all(token in rest for token in opening if token[0].isdigit()):
        return 0
    blocks = SequenceMatcher(None, opening, asked, autojunk=False).get_matching_blocks()
    missing = len(opening) - sum(block.size for block in blocks)
    return len(opening) - 2 * missing if missing <= _MOST_MISSING * len(opening) else 0
