"""Plain words for the names that other programs cannot read, and the comments that undo them."""

import itertools
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence

# pyAgrum reads no quotes, and takes 1e or 0.5 for the start of a number.
_WORD = re.compile(
    r"(?!(?:network|variable|probability|property|type|discrete|default|table)\Z)"
    r"(?:[A-Za-z_]|[0-9]+[A-DF-Za-df-z_])[A-Za-z0-9_.-]*"
)
_WHOLE = re.compile(r"-?[0-9]+")
# pgmpy finds a row by these letters, even within a longer word.
_STARTS_A_ROW = re.compile(r"(table|default)(?=[0-9eE.-])")
_SIGNS = {
    "<=": "le", "≤": "le", ">=": "ge", "≥": "ge", "<": "lt", ">": "gt", "+": "plus", "%": "pct",
}  # fmt: skip
_COMMENT = re.compile(
    r'// exactprob: (\S+) stands for ("(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+")'
)


class Names:
    """The word to write for each variable and each state.

    >>> Names(["age group"], ["<5", "5-12", "adult"]).states
    {'<5': 'lt_5', '5-12': '_5-12', 'adult': 'adult'}
    """

    def __init__(self, variables: Sequence[str], states: Sequence[str]) -> None:
        self._taken = {text.lower() for text in (*variables, *states)}
        self._originals: dict[str, str] = {}
        # pgmpy does not tell variables apart by letter case.
        first = {name.lower(): name for name in reversed(variables)}
        self.variables = {
            name: name if _is_plain(name) and first[name.lower()] == name else self._new(name)
            for name in variables
        }
        self.states = {
            text: text if _is_plain(text) or _WHOLE.fullmatch(text) else self._new(text)
            for text in dict.fromkeys(states)
        }

    def _new(self, text: str) -> str:
        spelled = text
        for sign, word in _SIGNS.items():
            spelled = spelled.replace(sign, f" {word} ")
        letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spelled))
        stem = _STARTS_A_ROW.sub(r"\1_", "_".join(re.findall(r"[A-Za-z0-9_.-]+", letters)))
        stem = stem if _is_plain(stem) else f"_{stem}"
        choices = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(2)))
        word = next(word for word in choices if word.lower() not in self._taken)
        self._taken.add(word.lower())
        self._originals[word] = text
        return word

    def comments(self) -> Iterator[str]:
        return itertools.starmap(comment, self._originals.items())


def comment(word: str, meant: str) -> str:
    return f"// exactprob: {word} stands for {json.dumps(meant)}"


def _is_plain(text: str) -> bool:
    return bool(_WORD.fullmatch(text)) and not _STARTS_A_ROW.search(text)


def originals(text: str) -> dict[str, str]:
    """The name or the fraction that each word stands for, by the comments of a file."""
    return {word: json.loads(name) for word, name in _COMMENT.findall(text)}
