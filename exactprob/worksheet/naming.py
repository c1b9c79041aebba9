"""Named answers, as in `find P(A | B) as posterior`, and the macros that stand for them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from exactprob import printing
from exactprob.algebra import numbers
from exactprob.errors import ParseError
from exactprob.model.expressions import Number
from exactprob.model.scope import did_you_mean
from exactprob.notation.sheets import Line
from exactprob.printing import escaping
from exactprob.printing.decimals import approximation

_NAMING = re.compile(r"\s+as\s+([^\s)\]}\"]+)(?=\s+when\s|$)", re.IGNORECASE)
_LIKE_A_VALUE = re.compile(r"\\([a-z]+(?:Exact|Rounded|Percent))(?![a-z])", re.IGNORECASE)


def name_in(line: Line) -> str | None:
    match = _NAMING.search(line.text)
    return match[1] if match else None


def named(line: Line) -> tuple[Line, str | None]:
    """The line without its `as NAME`, and the name."""
    match = _NAMING.search(line.text)
    if match is None:
        return line, None
    if not (match[1].isascii() and match[1].isalpha()):
        raise ParseError(
            f"{match[1]} cannot name a LaTeX macro. Use the letters a to z and A to Z alone.",
            place=line.part(match.start(1)).place,
        )
    text = line.text.replace(match[0], " " * len(match[0])).rstrip()
    return replace(line, text=text), match[1]


def macros(name: str, value: Any) -> dict[str, Any]:
    """What each macro of a name stands for. A formula has no rounded forms."""
    found = {f"{name}Exact": value}
    if value.is_number and value.is_finite:
        digits = printing.rounded(100 * approximation(value)).written or ""
        percent = Number(numbers.from_text(f"{digits}%") or 0, f"{digits}%")
        found |= {f"{name}Rounded": printing.rounded(value), f"{name}Percent": percent}
    return found


def latex(value: Any) -> str:
    if isinstance(value, Number) and (value.written or "").endswith("%"):
        return printing.latex(replace(value, written=(value.written or "")[:-1])) + r"\%"
    return printing.latex(value)


def expanded(prose: str, values: Mapping[str, Any], preamble: str) -> str:
    """Prose with each of the macros written out, so that it reads the same in every format."""
    for name in _LIKE_A_VALUE.findall(prose):
        if name not in values and f"\\{name}" not in preamble:
            raise ParseError(
                f"No answer above gives \\{name}.{did_you_mean(name, values)}\n"
                "A line such as `find P(A) as prior` gives \\priorExact to the text below it."
            )
    if not values:
        return prose
    macro = re.compile(rf"\\({'|'.join(values)})(?![A-Za-z])(?:\{{\}})?")

    def in_words(match: re.Match[str]) -> str:
        value = values[match[1]]
        return str(value.written) if isinstance(value, Number) else f"${latex(value)}$"

    parts = escaping.prose_parts(prose)
    parts[::2] = [macro.sub(in_words, words.replace("$", r"\$")) for words in parts[::2]]
    parts[1::2] = [macro.sub(lambda m: f"{{{latex(values[m[1]])}}}", part) for part in parts[1::2]]
    return "".join(parts)
