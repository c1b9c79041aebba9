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

WORKBOOK = ""
"""The separator of a workbook's cells. Its numbers come with a point, whatever the locale."""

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
_CODE = re.compile(r"0*+(\d*+)|0*+([1-9]\d*+[.,]\d*[1-9])0*+", re.ASCII)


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
    plain = unicodedata.normalize("NFKC", text) if text.isdecimal() else text
    if _WITH_MARK[mark].fullmatch(text):
        plain = re.sub("[, '’]" if mark == "." else "[. '’]", "", text).replace(",", ".")
    number = numbers.from_text(plain)
    return text if number is None else number


def meaning(label: object) -> object:
    """The same for "Yes" and "yes", and for "1", "1.0", "1,0", 1 and True."""
    if not isinstance(label, str):
        return label
    text = tidied(label).casefold()
    found = value(text)
    found = value(text, ",") if isinstance(found, str) else found
    return label if found is None else found


def unpadded(text: str) -> str | None:
    """A numeral that may be a code, less the zeros that its number does not need.

    >>> unpadded("007"), unpadded("1.10"), unpadded("1.0"), unpadded("0.50")
    ('7', '1.1', None, None)
    """
    code = _CODE.fullmatch(text) if text else None
    return (code[1] or code[2] or "0") if code else None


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
    codes: dict[str, str] = field(default_factory=dict)

    def values(self, distinct: Sequence[str]) -> list[Cell]:
        """The value of each text."""
        texts = [tidied(text) for text in distinct]
        self._settle_mark(texts)
        values = [value(text, self.mark or ".") for text in texts]
        for position, word in enumerate(values):
            if isinstance(word, str):
                self._check_spelling(word, position)
        return values

    def labels(self, distinct: Sequence[str]) -> list[Cell]:
        """Each text as it was typed: a number only if that prints the same.

        >>> Column("code", ",").labels(["1", "01", "1.10", "TRUE", "true", "NA"])
        [1, '01', '1.10', 'TRUE', 'TRUE', None]
        """
        return [self._label(tidied(text), position) for position, text in enumerate(distinct)]

    def _label(self, text: str, position: int) -> Cell:
        if text.lower() in _WORDS:
            is_missing = _WORDS[text.lower()] is None
            return None if is_missing else self.spellings.setdefault(text.lower(), text)
        if re.fullmatch("0|-?[1-9][0-9]{0,99}", text):
            return int(text)
        self._check_spelling(text, position)
        return text

    def merged_codes(self, distinct: Sequence[str]) -> Unclear | None:
        """The doubt about two texts, such as 01 and 1, that are one number but may be two codes."""
        for position, text in enumerate(map(tidied, distinct)):
            if (code := unpadded(text)) and (known := self.codes.setdefault(code, text)) != text:
                return Unclear(
                    f'Column {self.name} has both "{known}" and "{text}", which are one number but '
                    "may be two codes.\nWrite them alike if they are one value. If they are two, "
                    f"put a letter before each code, as in c{text}.",
                    position,
                )
        return None

    def _settle_mark(self, texts: list[str]) -> None:
        doubtful = None
        for position, text in enumerate(texts):
            if "." not in text and "," not in text:
                continue
            marks = [mark for mark, form in _WITH_MARK.items() if form.fullmatch(text)]
            if len(marks) == 2 and "." in text and self.separator == WORKBOOK:
                marks = ["."]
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
