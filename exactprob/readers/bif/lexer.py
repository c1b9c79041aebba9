"""Splits the text of a BIF file into its blocks, without comments and properties."""

import re
from collections.abc import Iterator

from exactprob.errors import ParseError, Place

# Inside quotes these lose their meaning, so private characters stand in for them meanwhile.
SIGNS = "{}()[];,|/ \t"
_HIDE = {ord(sign): 0xF8E0 + i for i, sign in enumerate(SIGNS)}
_SHOW = {hidden: sign for sign, hidden in _HIDE.items()}

_QUOTE_OR_COMMENT = re.compile(r'"[^"\n]*"|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_PROPERTY = re.compile(r"(\]\s*+\{[^{}]*+\})|\bproperty\s(?!\s*+[{|,)])[^;]*+;?", re.IGNORECASE)
_BLOCK = re.compile(
    r"""\s*+(?:
      (?P<variable>variable) \s++ (?P<name>[^{};]++) \{ \s*+ type \s++ discrete \s*+
        \[ \s*+ (?P<count>[0-9]{1,9}) \s*+ \] \s*+ \{ (?P<states>[^{}]*+) \} [\s;]*+ \}
    | (?P<probability>probability) \s*+ \( (?P<names>[^{};)]*+) \) \s*+ \{ (?P<rows>[^{}]*+) \}
    | network [^{};]*+ \{ \s*+ \}
    ) [\s;]*+""",
    re.IGNORECASE | re.VERBOSE,
)
_FORMS = {
    "variable": "variable rain { type discrete [ 2 ] { yes, no }; }",
    "probability": "probability ( wet | rain ) { (yes) 0.9, 0.1; (no) 0.2, 0.8; }",
    "network": "network weather { }",
}


class Source:
    """`text` has each character where the file has it, so that a position gives a place."""

    def __init__(self, text: str, file: str | None) -> None:
        if '"' in text or "/" in text:
            text = _QUOTE_OR_COMMENT.sub(_masked, text)
        if "property" in text.lower():
            text = _PROPERTY.sub(lambda match: match[1] or _blank(match[0]), text)
        self.text, self.file = text, file

    def blocks(self) -> Iterator[re.Match[str]]:
        at, end = 0, len(self.text.rstrip())
        while at < end:
            block = _BLOCK.match(self.text, at)
            if block is None:
                raise self._unreadable(at)
            yield block
            at = block.end()

    def error(self, at: int, message: str) -> ParseError:
        """An error placed at the first visible character from `at`."""
        at = len(self.text) - len(self.text[at:].lstrip())
        return ParseError(message, place=Place(self.file).after(self.text[:at]))

    def _unreadable(self, at: int) -> ParseError:
        word = re.split(r"[\s({]", self.text[at : at + 10_000].lstrip() + " ")[0][:40]
        if word.lower() in _FORMS:
            form = _FORMS[word.lower()]
            return self.error(
                at, f"This {word} block cannot be read.\nCheck its brackets against: {form}"
            )
        return self.error(
            at,
            f"A block of a BIF file starts with network, variable or probability, not {word!r}.\n"
            "Make other text a comment with //, or save the network as BIF (not XMLBIF or NET).",
        )


def _masked(match: re.Match[str]) -> str:
    return match[0].translate(_HIDE) if match[0][0] == '"' else _blank(match[0])


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def words(text: str) -> list[str]:
    """The names in a list, which has commas between them or else only spaces."""
    found = list(map(str.strip, text.split(","))) if "," in text else text.split()
    return [word.strip('"').translate(_SHOW) for word in found] if '"' in text else found
