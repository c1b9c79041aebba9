"""Lays out chains of working: one step a line, a note beside it, and long lines broken."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy

from exactprob.model.node import Node
from exactprob.model.scope import Scope
from exactprob.model.terms import EVERYONE, Among
from exactprob.printing import pages
from exactprob.printing.escaping import latex_prose
from exactprob.printing.line_breaks import broken
from exactprob.printing.plain import Plain
from exactprob.printing.printer import unmarked
from exactprob.printing.rendering import Printable, as_node
from exactprob.printing.style import Style
from exactprob.printing.textbook.prose import punctuated
from exactprob.printing.typeset import Latex
from exactprob.printing.widths import page_width, width

_GAP, _QQUAD = 14.0, 20.0
_ROW, _UNDER = " \\\\\n", r"&\qquad "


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
    """A formula and the steps from it. With no steps, it is any formula or statement.

    When it is typeset, `end` is the punctuation that closes it.
    """

    first: Printable
    lines: Sequence[Line] = ()
    among: Among = EVERYONE
    end: str = ""


@dataclass(frozen=True)
class Tag:
    """The label of a display. With no `number`, LaTeX gives it the next one."""

    label: str
    number: int | None = None


Chains = Chain | tuple[Chain, ...]
Row = tuple[str, str, str]
"""What stands before the column of signs, what stands from there on, and the note."""


def _rows(
    chain: Chain,
    out: Plain,
    room: float,
    measure: Callable[[str], float],
    indent: str,
    noted: Callable[[str], str],
    is_stacked: bool = False,
) -> list[Row]:
    """The first formula stands before the first sign, unless that leaves too little room.

    `noted` gives a note as it stands after a formula.
    """
    first = out.show(as_node(chain.first))
    steps = [f"{out.sign(line.sign)} {out.show(as_node(line.formula))}" for line in chain.lines]
    left = measure(unmarked(first)) + measure(" ")
    is_text = not isinstance(out, Latex)
    notes = [measure(noted(line.note)) for line in chain.lines if line.note and is_text]
    longest = max([*[measure(unmarked(step)) for step in steps], *notes], default=0)
    can_break = not any(r"\begin{cases}" in step for step in steps)
    beside = bool(steps) and ((left < room / 6 and can_break) or left + longest <= room)
    beside &= not is_stacked or left < room / 6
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
        # A value and its decimal stay together.
        decimal = steps[at + 1 :] if len(steps) == at + 2 and chain.lines[-1].inline else []
        whole = unmarked(" ".join([joined, *decimal]))
        if joins and measure(whole + noted(note) * bool(note)) <= room + measure(indent):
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


def _aligned(chain: Chains, scope: Scope | None, style: Style | None) -> list[str]:
    """The first formula has a row to itself if that makes room for the notes."""
    rows = _laid_out(chain, scope, style, is_stacked=False)
    if _has_notes_under(rows):
        stacked = _laid_out(chain, scope, style, is_stacked=True)
        return rows if _has_notes_under(stacked) else stacked
    return rows


def _has_notes_under(rows: list[str]) -> bool:
    return any(row.startswith(_UNDER) for row in rows)


def _laid_out(
    chain: Chains, scope: Scope | None, style: Style | None, *, is_stacked: bool
) -> list[str]:
    """Notes share a column where they fit, and go under their steps only if they must."""
    chains = chain if isinstance(chain, tuple) else (chain,)
    rows: list[Row] = []
    for each in chains:
        out = pages.printer(scope, style, each.among)
        room = page_width(out.style)
        *own, last = _rows(
            each, out, room, width, r"\quad ", lambda x: rf" \quad {_note(x)}", is_stacked
        )
        rows += [*own, (last[0], punctuated(last[1] + each.end), last[2])]
    room -= max(width(row[0]) for row in rows)
    column = max(width(row[1]) for row in rows)
    beside = all(column + _GAP + width(_note(note)) <= room for *_, note in rows if note)
    written = []
    for left, right, note in rows:
        row = f"{left} &{right}".strip()
        if note and beside:
            written.append(f"{row} && {_note(note)}")
        elif note and width(right) + _QQUAD / 2 + width(_note(note)) <= room:
            is_roomy = width(right) + _QQUAD + width(_note(note)) <= room
            written.append(rf"{row} \{'q' * is_roomy}quad {_note(note)}")
        else:
            written += [row, *[_UNDER + _note(words) for words in _wrapped(note, room - _QQUAD)]]
    return written


def _wrapped(note: str, room: float) -> list[str]:
    lines: list[str] = []
    for word in re.findall(r"(?:\$[^$]*\$|\S)+", note):
        if lines and width(_note(f"{lines[-1]} {word}")) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def has_room_for_notes(chain: Chains, scope: Scope, style: Style) -> bool:
    return not _has_notes_under(_aligned(chain, scope, style))


def line_up(chains: tuple[Chain, ...], scope: Scope, style: Style) -> bool:
    """Whether they fit one under another, with their signs in one column."""
    cells = [row.partition("&") for row in _aligned(chains, scope, style)]
    lefts, rights = ([width(row[at]) for row in cells] for at in (0, 2))
    return sum(map(bool, lefts)) == len(chains) and max(lefts) + max(rights) <= page_width(style)


def chain_latex(
    chain: Chains, scope: Scope | None = None, style: Style | None = None, tag: Tag | None = None
) -> str:
    """An align* environment; or an align, of which only the last row is numbered."""
    *rows, last = _aligned(chain, scope, style)
    name = "align*"
    if tag and tag.number is None:
        name, rows = "align", [rf"{row} \notag" for row in rows]
    if tag:
        last += rf" \tag{{{tag.number}}}" if tag.number else rf" \label{{{tag.label}}}"
    return f"\\begin{{{name}}}\n{_ROW.join([*rows, last])}\n\\end{{{name}}}"


def chain_markdown(
    chain: Chains, scope: Scope | None = None, style: Style | None = None, tag: Tag | None = None
) -> str:
    """Display maths that Jupyter, Quarto and GitHub all render."""
    rows, number = _ROW.join(_aligned(chain, scope, style)), rf" \tag{{{tag and tag.number}}}"
    return f"$$\n\\begin{{aligned}}\n{rows}\n\\end{{aligned}}{number * bool(tag)}\n$$"


TYPESET = {"latex": chain_latex, "markdown": chain_markdown}
