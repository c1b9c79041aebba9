r"""One spelling for each name, so that `\sigma`, `σ` and SymPy's `sigma` are the same.

A canonical name is a base, then any accent, then any subscript: `sigma`, `Pi_bar`, `D_hat_1`,
`B_1`, `owns bike`.
"""

import re
import unicodedata
from functools import lru_cache

_LOWER = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
GREEK = dict(zip(_LOWER.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
GREEK |= {word: GREEK[word.lower()].upper() for word in _UPPER.split()}
ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}

_COMMANDS = {
    "hat": "hat", "widehat": "hat", "bar": "bar", "overline": "bar",
    "tilde": "tilde", "widetilde": "tilde", "mathcal": "cal",
}  # fmt: skip
_WORDS = {letter: word for word, letter in GREEK.items()} | {"µ": "mu", "ϵ": "epsilon"}
MARKS = {mark: accent for accent, mark in ACCENTS.items()} | {"\u0305": "bar"}
_SUBSCRIPT_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


@lru_cache(maxsize=4096)
def canonical(name: str) -> str:
    r"""The canonical spelling of a name written in plain text, Unicode or LaTeX.

    >>> canonical(r"\overline{\Pi}"), canonical("Π̄"), canonical("B_{12}"), canonical("σ₁")
    ('Pi_bar', 'Pi_bar', 'B_12', 'sigma_1')
    """
    if name.isascii() and name.isidentifier():
        return name
    name = " ".join(name.split())
    name = re.sub("[₀-₉]+", lambda m: "_" + m[0].translate(_SUBSCRIPT_DIGITS), name)
    name = re.sub(r"\\(?:text|mathrm|mathit|textrm)\{([^{}]*)\}", r"\1", name)
    name = re.sub(r"_\{([^{}]*)\}", r"_\1", name)
    base, mark, subscript = name.partition("_")
    if subscript:
        subscript = _letter(subscript)
    return _accented(base) + mark + subscript


def _accented(base: str) -> str:
    match = re.fullmatch(r"\\([a-z]+) ?(?:\{(.+)\}|(\\[A-Za-z]+|(?<= )\w))", base)
    if match and match[1] in _COMMANDS:
        return f"{_accented(match[2] or match[3])}_{_COMMANDS[match[1]]}"
    parts = unicodedata.normalize("NFD", base)
    if len(parts) == 2 and parts[1] in MARKS:
        return f"{_letter(parts[0])}_{MARKS[parts[1]]}"
    return _letter(unicodedata.normalize("NFC", base))


def _letter(text: str) -> str:
    command = text.removeprefix("\\").removeprefix("var")
    if text.startswith("\\") and command in GREEK:
        return command
    return _WORDS.get(text, text)
