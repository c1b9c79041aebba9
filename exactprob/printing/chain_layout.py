"""Lays out chains of working: one step a line, a note beside it, and long lines broken."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy

from exactprob.model.node import Node
from exactprob.model.scope import Scope
from exactprob.model.terms import EVERYONE, Among
from exactprob.printing.escaping import latex_prose
from exactprob.printing.plain import Plain
from exactprob.printing.printer import AT_DIGIT, AT_FACTOR, AT_PRODUCT, AT_SUM, MARKS, unmarked
from exactprob.printing.rendering import Printable, as_node
from exactprob.printing.style import Style
from exactprob.printing.typeset import Latex
from exactprob.printing.widths import page_width, width

_PARTS = re.compile(f"([{''.join(MARKS)}])")
_RELUCTANCE = {AT_SUM: 0, AT_PRODUCT: 1, AT_FACTOR: 1, AT_DIGIT: 20}
_GAP, _QQUAD = 14.0, 20.0


@dataclass(frozen=True)
class Line:
    """One step: a sign such as = or ≈, then a node or a SymPy value.

    `note` is words, with any maths between dollar signs. A line that is `inline` follows the one
    before it on the same row if there is room.
    """

    sign: str
    formula: Node | sympy.Basic
    note: str = ""
    inline: bool = False


@dataclass(frozen=True)
class Chain:
    """A formula and the steps from it. With no steps, it is any formula or statement."""

    first: Printable
    lines: Sequence[Line] = ()
    among: Among = EVERYONE


Chains = Chain | tuple[Chain, ...]
Row = tuple[str, str, str]
"""What stands before the column of signs, what stands from there on, and the note."""


def broken(printed: str, room: float, measure: Callable[[str], float], times: str) -> list[str]:
    """`printed` in pieces that fit `room`, cut as far outside its brackets as can be."""
    parts = _PARTS.split(printed)
    texts, marks = parts[::2], ["", *parts[1::2]]
    sizes = [measure(text) for text in texts]
    costs, depth = [], 0
    for text, mark in zip(texts, marks, strict=True):
        costs.append(2 * depth + _RELUCTANCE.get(mark, 0))
        depth += sum(map(text.count, "([")) - sum(map(text.count, ")]"))
    rows, start = [], 0
    while start < len(texts):
        end, used, cuts = start + 1, sizes[start], []
        while end < len(texts) and used + sizes[end] <= room:
            cuts.append((costs[end] + 3 * (used < room / 5), -end))
            end, used = end + 1, used + sizes[end]
        if end < len(texts):
            end = -min([*cuts, (costs[end], -end)])[1]
        row = "".join(texts[start:end]).strip()
        if marks[start] == AT_FACTOR:
            row = f"{times} " + row.removeprefix(r"\, ")
        rows.append(row + (r"\backslash" if marks[end : end + 1] == [AT_DIGIT] else ""))
        start = end
    return rows


def _rows(
    chain: Chain,
    out: Plain,
    room: float,
    measure: Callable[[str], float],
    indent: str,
    noted: Callable[[str], str],
) -> list[Row]:
    """The first formula stands before the first sign, unless that leaves too little room.

    `noted` gives a note as it stands after a formula.
    """
    first = out.show(as_node(chain.first))
    steps = [f"{out.sign(line.sign)} {out.show(as_node(line.formula))}" for line in chain.lines]
    left = measure(unmarked(first)) + measure(" ")
    notes = [measure(noted(line.note)) for line in chain.lines if line.note]
    longest = max([*[measure(unmarked(step)) for step in steps], *notes], default=0)
    beside = bool(steps) and (left < room / 6 or left + longest <= room)
    room -= left * beside + measure(indent)

    def wrapped(printed: str, note: str) -> list[Row]:
        fits = measure(unmarked(printed)) <= room + measure(indent)
        pieces = [unmarked(printed)] if fits else broken(printed, room, measure, out.sign("*"))
        rows = [("", indent * bool(at) + piece, "") for at, piece in enumerate(pieces)]
        return [*rows[:-1], ("", rows[-1][1], note)]

    rows = [] if beside else wrapped(first, "")
    for at, (line, step) in enumerate(zip(chain.lines, steps, strict=True)):
        _, before, note = rows[-1] if at else ("", indent, "")
        joined = f"{before} {unmarked(step)}"
        joins = line.inline and not before.startswith(indent) and not (note and line.note)
        note = note or line.note
        if joins and measure(joined + noted(note) * bool(note)) <= room + measure(indent):
            rows[-1] = ("", joined, note)
        else:
            rows += wrapped(step, line.note)
    return [(unmarked(first), *rows[0][1:]), *rows[1:]] if beside else rows


def chain_text(chain: Chains, scope: Scope | None = None, style: Style | None = None) -> str:
    """In plain text, with the notes as comments.

    >>> print(chain_text(Chain(sympy.S.Half, [Line("=", sympy.S.Half, "as it was")])))
    1/2 = 1/2   # as it was
    """
    if isinstance(chain, tuple):
        return "\n".join(chain_text(each, scope, style) for each in chain)
    out = Plain(scope, style, chain.among)
    room = out.style.width
    rows = _rows(chain, out, room - 2, len, "    ", "   # {}".format)
    left = len(rows[0][0]) + 1 if rows[0][0] else 2 * bool(chain.lines)
    lines = [rows[0][0].ljust(left) * bool(rows[0][0]) + rows[0][1]]
    lines += [" " * left + row[1] for row in rows[1:]]
    noted = [(len(line), len(row[2])) for line, row in zip(lines, rows, strict=True) if row[2]]
    column = max((used for used, note in noted if used + note + 5 <= room), default=0)
    written = []
    for line, (_, _, note) in zip(lines, rows, strict=True):
        fitting = [f"{line:{at}}   # {note}" for at in (column, 0)] if note else [line]
        if short := [candidate for candidate in fitting if len(candidate) <= room or not note]:
            written.append(short[0])
        else:
            margin = " " * (left + 4) + "# "
            under = textwrap.wrap(note, max(room - len(margin), 20))
            written += [line, *[margin + words for words in under]]
    return "\n".join(written)


def _note(words: str) -> str:
    return rf"\text{{{latex_prose(words)}}}"


def _aligned(chain: Chains, scope: Scope | None, style: Style | None) -> str:
    """Notes share a column where they fit, and otherwise go under their steps."""
    if isinstance(chain, tuple):
        return " \\\\\n".join(_aligned(each, scope, style) for each in chain)
    out = Latex(scope, style, chain.among)
    room = page_width(out.style)
    rows = _rows(chain, out, room, width, r"\quad ", lambda note: rf" \qquad {_note(note)}")
    room -= width(rows[0][0])
    column = max(width(row[1]) for row in rows)
    beside = all(column + _GAP + width(_note(note)) <= room for *_, note in rows if note)
    written = []
    for left, right, note in rows:
        row = f"{left} &{right}".strip()
        if note and beside:
            written.append(f"{row} && {_note(note)}")
        elif note and width(right) + _QQUAD + width(_note(note)) <= room:
            written.append(rf"{row} \qquad {_note(note)}")
        else:
            under = _wrapped(note, room - _QQUAD)
            written += [row, *[rf"&\qquad {_note(words)}" for words in under]]
    return " \\\\\n".join(written)


def _wrapped(note: str, room: float) -> list[str]:
    lines: list[str] = []
    for word in re.findall(r"(?:\$[^$]*\$|\S)+", note):
        if lines and width(_note(f"{lines[-1]} {word}")) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def chain_latex(chain: Chains, scope: Scope | None = None, style: Style | None = None) -> str:
    """An align* environment."""
    return f"\\begin{{align*}}\n{_aligned(chain, scope, style)}\n\\end{{align*}}"


def chain_markdown(chain: Chains, scope: Scope | None = None, style: Style | None = None) -> str:
    """Display maths that Jupyter, Quarto and GitHub all render."""
    return f"$$\n\\begin{{aligned}}\n{_aligned(chain, scope, style)}\n\\end{{aligned}}\n$$"
