"""Writes canonical names, so that reading them gives the same name."""

import re
from functools import lru_cache

from exactprob.model.names import ACCENTS, GREEK
from exactprob.printing.escaping import latex_text

RESERVED = frozenset(
    {"and", "or", "not", "given", "in", "if", "for", "all", "where", "when", "true", "false", "mod"}
)
_IDENTIFIER = re.compile(r"[^\W\d_]\w*")
_WORDS = re.compile(r"[^\W\d_][^\W_]*(?: [^\W_]+)*")
_ACCENTS = {"hat": r"\hat", "bar": r"\overline", "tilde": r"\tilde", "cal": r"\mathcal"}


def is_plain(name: str) -> bool:
    """Whether it is one word that the notation does not use itself."""
    return bool(_IDENTIFIER.fullmatch(name)) and name.lower() not in RESERVED


@lru_cache(maxsize=4096)
def name_text(name: str) -> str:
    """A name in plain text, with its Greek letters and accents.

    >>> [name_text(name) for name in ("B_1", "owns bike", "sigma_1", "Pi_bar")]
    ['B_1', '`owns bike`', 'σ_1', 'Π̄']
    """
    if not is_plain(name):
        return name if name in ("+", "-") else f"`{name}`"
    base, *rest = name.split("_")
    if _letter(base) is None or name == "pi":
        return name
    accent = ACCENTS[rest.pop(0)] if rest and rest[0] in ACCENTS else ""
    return "_".join([GREEK.get(base, base) + accent, *rest])


@lru_cache(maxsize=4096)
def name_latex(name: str) -> str:
    r"""A name in LaTeX's maths mode.

    >>> print(name_latex("Pi_bar"), name_latex("B_12"), name_latex("owns bike"), name_latex("R&D"))
    \overline{\Pi} B_{12} \text{owns bike} \texttt{R\&D}
    """
    if name in ("+", "-"):
        return f"{{{name}}}"
    base, *rest = name.split("_")
    if (written := _letter(base)) and is_plain(name) and all(rest):
        while rest and rest[0] in _ACCENTS:
            written = f"{_ACCENTS[rest.pop(0)]}{{{written}}}"
        if not rest:
            return written
        if len(rest) == 1 and rest[0].isascii():
            below = rest[0] if rest[0].isdigit() else _letter(rest[0]) or rf"\mathrm{{{rest[0]}}}"
            return f"{written}_{{{below}}}"
    if len(rest) == 1 and rest[0].isascii() and rest[0].isdigit() and is_plain(base):
        return f"{name_latex(base)}_{{{rest[0]}}}"
    if _WORDS.fullmatch(name) and RESERVED.isdisjoint(name.lower().split()):
        return rf"\text{{{latex_text(name)}}}"
    return rf"\texttt{{{latex_text(name)}}}"


def _letter(word: str) -> str | None:
    if word in GREEK and word != "omicron":
        return f"\\{word}"
    return word if len(word) == 1 and word.isascii() and word.isalpha() else None
