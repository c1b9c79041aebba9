"""Keeps a user's words as text inside LaTeX and Markdown."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from exactprob.errors import ParseError
from exactprob.model.names import ACCENTS, GREEK
from exactprob.printing.tex_commands import COMMANDS, ENVIRONMENTS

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
    "←": r"\leftarrow", "↔": r"\leftrightarrow", "²": "{}^2", "³": "{}^3", "½": r"\frac{1}{2}",
}  # fmt: skip
_LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True))
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc", strict=True)
)  # fmt: skip
_MATHS_ACCENTS = {mark: accent for accent, mark in ACCENTS.items()}
_WORDS_IN_MATHS = r"\\text[a-z]*\{(?:\\.|[^{}\\]|\{[^{}]*\})*+\}"
_MATHS = re.compile(
    rf"(?<![\\$\w])(\$\$.+?\$\$|\$(?!\s)(?:{_WORDS_IN_MATHS}|\\.|[^$\\])++(?<!\s)\$(?!\d))",
    re.DOTALL,
)
# Stricter than Markdown's, so that the stars of a*b*c, (a + b)*(c + d)*2 and (*) stay stars.
_EMPHASIS = re.compile(
    r"""(?<![^\s(\[“‘"'—–-])(\*{1,3})(?![\s*.,;:)\]])(.{1,2000}?)"""
    r"""(?<![\s*\\(])\1(?![^\s.,;:!?)\]”’"'—–-])"""
)
_TEX_TOKEN = re.compile(r"\\(?:begin|end)\s*\{([^{}]*)\}|\\[A-Za-z]+|\\.|.", re.DOTALL)
# TeX reads ^^5c as a backslash, so a command can be spelt without one.
_CHARACTER_CODE = re.compile(r"\^\^|[\0-\x08\x0b-\x1f\x7f]")
# Where an HTML tag, a Quarto shortcode or inline code would begin. Maths ignores a space there.
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\{(?=\{<)|`(?=r[ #]|\{\w+\}\s)")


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


def masked(prose: str) -> str:
    """`prose` with an x for each character of its maths."""
    return _MATHS.sub(lambda maths: "x" * len(maths[0]), prose)


def latex_prose(prose: str) -> str:
    r"""`latex_text`, but for emphasis and for maths between dollar signs, which is nothing else.

    >>> print(latex_prose("*At most $k$* of 2 * 3 * 4"))
    \emph{At most $k$} of 2 * 3 * 4
    """
    stresses = (r"\emph{%s}", r"\textbf{%s}", r"\textbf{\emph{%s}}")
    return _written(prose, latex_text, _only_maths, stresses)


def markdown_prose(prose: str) -> str:
    """The same for Markdown, whose maths Quarto hands to TeX."""

    def maths(formula: str) -> str:
        return _MARKUP.sub(r"\g<0> ", _only_maths(formula))

    return _written(prose, markdown_text, maths, ("*%s*", "**%s**", "***%s***"))


def _written(
    prose: str, words: Callable[[str], str], maths: Callable[[str], str], stresses: Sequence[str]
) -> str:
    """`stresses` wrap what stands between one, two and three stars."""

    def unstressed(stretch: str) -> str:
        parts = prose_parts(stretch)
        parts[::2] = [words(part.replace(r"\*", "*")) for part in parts[::2]]
        parts[1::2] = map(maths, parts[1::2])
        return "".join(parts)

    done, start = [], 0
    for match in _EMPHASIS.finditer(masked(prose)):
        inside = _written(prose[match.start(2) : match.end(2)], words, maths, stresses)
        done += [unstressed(prose[start : match.start()]), stresses[len(match[1]) - 1] % inside]
        start = match.end()
    return "".join([*done, unstressed(prose[start:])])


def _only_maths(maths: str) -> str:
    """A formula with its dollar signs, refused unless each command in it is known to be maths."""

    def refusal(what: str, fix: str) -> ParseError:
        shown = maths if len(maths) <= 60 else f"{maths[:57]}..."
        return ParseError(f"{what}, in {shown}\n{fix}")

    if code := _CHARACTER_CODE.search(maths):
        raise refusal(f"{code[0]!r} is not mathematics", "Take it out.")
    fence = "$$" if maths.startswith("$$") else "$"
    tokens, depth = [], 0
    for match in _TEX_TOKEN.finditer(maths[len(fence) : -len(fence)]):
        token = match[0]
        if token.startswith("\\") and token not in COMMANDS and match[1] not in ENVIRONMENTS:
            raise refusal(
                f"{token} is not a known command of mathematics",
                "Correct it, or define it above with a \\newcommand line. To print a dollar sign "
                "as it is, write \\$.",
            )
        depth += (token == "{") - (token == "}")
        if depth < 0 or (token == "$" and depth == 0):
            raise refusal(f"A {token} is out of place", f"To print one, write \\{token}.")
        tokens.append(f"\\{token}" if token in "%#" else token)
    if depth:
        raise refusal("A { is never closed", "Add a }.")
    return f"{fence}{''.join(tokens)}{fence}"
