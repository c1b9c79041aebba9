"""The exact value of a spreadsheet cell, whichever way its locale writes numbers."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from exactprob.algebra import numbers
from exactprob.errors import ParseError

Cell = int | Fraction | bool | str | None
"""None is a missing value."""

_WORDS: dict[str, Cell] = {"true": True, "false": False}
_WORDS |= dict.fromkeys(["", "na", "n/a", "#n/a", "<na>", "nan", "null"])
_WORDS |= dict.fromkeys(["#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"])
_TAIL = r"(?:[eE][-+]?\d+)? ?%?"
_WITH_MARK = {
    mark: re.compile(
        rf"[-+−]?(?:\d*|[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+)(?:[{mark}]\d*)?{_TAIL}", re.ASCII
    )
    for mark, other in (".,", ",.")
}
# In AA, Aa and aa, letter case is the meaning.
_GENOTYPE = re.compile(r"(?:(\w)\1)+")


def tidied(text: str) -> str:
    """`text` without the differences that cannot be seen."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())


def value(text: str, mark: str = ".") -> Cell:
    """What a tidied cell holds, where `mark` comes before the decimals.

    >>> value("1,250.5"), value("12,5%", ","), value("TRUE"), value("NA"), value("18-25")
    (Fraction(2501, 2), Fraction(1, 8), True, None, '18-25')
    """
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    plain = text
    if _WITH_MARK[mark].fullmatch(text):
        plain = re.sub("[, '’]" if mark == "." else "[. '’]", "", text).replace(",", ".")
    number = numbers.from_text(plain)
    return text if number is None else number


class Unclear(ParseError):
    """The cell at `position` can be read in two ways."""

    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position


@dataclass
class Column:
    """Reads one column, a part at a time, and holds all parts to the same conventions."""

    name: str
    separator: str
    mark: str | None = None
    spellings: dict[str, str] = field(default_factory=dict)

    def values(self, distinct: Sequence[str]) -> list[Cell]:
        """The value of each text."""
        texts = [tidied(text) for text in distinct]
        self._settle_mark(texts)
        values = [value(text, self.mark or ".") for text in texts]
        for position, word in enumerate(values):
            if isinstance(word, str):
                self._check_spelling(word, position)
        return values

    def _settle_mark(self, texts: list[str]) -> None:
        doubtful = None
        for position, text in enumerate(texts):
            if "." not in text and "," not in text:
                continue
            marks = [mark for mark, form in _WITH_MARK.items() if form.fullmatch(text)]
            if len(marks) == 2 and doubtful is None:
                doubtful = position
            elif len(marks) == 1 and any(map(str.isdigit, text)):
                self.mark = self.mark or marks[0]
                if self.mark != marks[0]:
                    raise Unclear(
                        f'Column {self.name} mixes decimal points and decimal commas: "{text}" '
                        "is written unlike its other numbers.\nWrite them all in one way.",
                        position,
                    )
        if doubtful is not None and self.mark is None:
            self._check_point_is_meant(texts, doubtful)
            self.mark = "."

    def _check_point_is_meant(self, texts: list[str], position: int) -> None:
        text = texts[position]
        # Spreadsheets separate with semicolons in just the places that write 1.234 for 1234.
        if "." in text and self.separator != ";":
            return
        if "," in text and self.separator == "," and any(map(str.isdigit, texts)):
            return
        whole, decimals = re.split("[.,]", text)
        raise Unclear(
            f'"{text}" in column {self.name} could be {whole}{decimals}, or {whole} with three '
            "decimals.\nSave the column without thousands separators; if these are decimals, "
            f"show one more of them, as in {text}0.",
            position,
        )

    def _check_spelling(self, word: str, position: int) -> None:
        folded = word.casefold()
        known = self.spellings.setdefault(folded, word)
        if known != word and not _GENOTYPE.fullmatch(folded):
            raise Unclear(
                f'Column {self.name} has both "{known}" and "{word}", which differ only in letter '
                "case.\nSpell them alike if they are one value, and less alike if they are two.",
                position,
            )
