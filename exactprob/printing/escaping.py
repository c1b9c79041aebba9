"""Keeps a user's words as text inside LaTeX and Markdown."""

import re
import unicodedata

from exactprob.model.names import ACCENTS, GREEK

# Each spelling is one that pdflatex, with no font package, and KaTeX both know.
_IN_TEXT = {
    "\\": r"\textbackslash{}", "{": r"\{", "}": r"\}", "%": r"\%", "&": r"\&", "_": r"\_",
    "#": r"\#", "$": r"\$", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\`{}",
    "“": "``", "”": "''", "‘": "`", "’": "'", "–": "--", "—": "---", "\u00a0": "~",
    "…": r"\ldots{}", "°": r"\textdegree{}", "£": r"\pounds{}", "§": r"\S{}",
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}",
    "ø": r"\o{}", "Ø": r"\O{}", "ı": r"\i{}",
}  # fmt: skip
_AS_THEY_ARE = "łŁ€¡¿¢¥©®™·•†‡‰"
_IN_MATHS = {letter: f"\\{word}" for word, letter in GREEK.items()} | {
    "ο": "o", "ς": r"\varsigma", "µ": r"\mu", "ϵ": r"\epsilon", "≈": r"\approx", "≤": r"\le",
    "≥": r"\ge", "≠": r"\ne", "±": r"\pm", "×": r"\times", "÷": r"\div", "−": "-",
    "∞": r"\infty", "∩": r"\cap", "∪": r"\cup", "∈": r"\in", "¬": r"\neg", "→": r"\to",
    "√": r"\surd", "♠": r"\spadesuit", "♥": r"\heartsuit", "♦": r"\diamondsuit",
    "♣": r"\clubsuit", "✓": r"\checkmark",
    "←": r"\leftarrow", "²": "{}^2", "³": "{}^3", "½": r"\frac{1}{2}",
}  # fmt: skip
_LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True))
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc", strict=True)
)  # fmt: skip
_MATHS_ACCENTS = {mark: accent for accent, mark in ACCENTS.items()}
_MATHS = re.compile(r"(?<![\\$\w])(\$\$.+?\$\$|\$(?!\s)(?:\\.|[^$\\])+(?<!\s)\$(?!\d))", re.DOTALL)


def latex_text(words: str) -> str:
    r"""`words` for LaTeX's text mode. A character that pdflatex cannot set shows as its code.

    >>> print(latex_text("R&D ≥ 5%, café"))
    R\&D $\ge$ 5\%, caf\'{e}
    """
    letters = re.findall(".[\u0300-\u036f]*", unicodedata.normalize("NFC", words), re.DOTALL)
    escaped = "".join(map(_letter, letters))
    # After a line break, a leading [ or * would be taken as the break's argument.
    return re.sub(r"^[\[*]", r"{\g<0>}", escaped.replace("$$", "${}$"))


def _letter(letter: str) -> str:
    """A character with the combining marks that follow it."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base in GREEK.values() and len(marks) == 1 and marks[0] in _MATHS_ACCENTS:
        return f"$\\{_MATHS_ACCENTS[marks[0]]}{{{_IN_MATHS[base]}}}$"
    if marks and base.isascii() and base.isalpha() and all(mark in _ACCENTS for mark in marks):
        for mark in marks:
            base = f"\\{_ACCENTS[mark]}{{{base}}}"
        return base
    return "".join(map(_character, letter))


def _character(character: str) -> str:
    if character in _IN_TEXT:
        return _IN_TEXT[character]
    if character in _IN_MATHS:
        return f"${_IN_MATHS[character]}$"
    if character.isspace():
        return character if character == "\n" else " "
    if " " <= character <= "~" or character in _AS_THEY_ARE:
        return character
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base in _LIKE_LATIN or (marks and base in _IN_MATHS and base.isalpha()):
        return _character(_LIKE_LATIN.get(base, base))
    return f"[U+{ord(character):04X}]"


def markdown_text(words: str) -> str:
    r"""`words` as literal Markdown text.

    >>> print(markdown_text("1. a_b costs $5 <net>"))
    1\. a\_b costs \$5 \<net\>
    """
    escaped = re.sub(r"[\\`*_\[\]<>$|&#~^@]", r"\\\g<0>", words)
    return re.sub(
        r"(?m)^(\s*(?:\d+(?=[.)](?:\s|$)))?)((?<=\d)[.)]|[-+=:](?!\d))", r"\1\\\2", escaped
    )


def prose_parts(prose: str) -> list[str]:
    r"""Words and `$maths$` in turn, words first. As in Pandoc, `$5 or $6` is no maths.

    >>> prose_parts(r"Pay $5 or \$6 if $X > 1$.")
    ['Pay $5 or $6 if ', '$X > 1$', '.']
    """
    parts = _MATHS.split(prose)
    parts[::2] = [words.replace(r"\$", "$") for words in parts[::2]]
    return parts


def latex_prose(prose: str) -> str:
    """`latex_text`, but what stands between dollar signs stays maths."""
    parts = prose_parts(prose)
    parts[::2] = map(latex_text, parts[::2])
    return "".join(parts)


def markdown_prose(prose: str) -> str:
    """`markdown_text`, but what stands between dollar signs stays maths."""
    parts = prose_parts(prose)
    parts[::2] = map(markdown_text, parts[::2])
    return "".join(parts)
