"""Lays out a grid of words and formulas in text, booktabs LaTeX and Markdown."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from exactprob.model.scope import Scope
from exactprob.printing.escaping import latex_text, markdown_text
from exactprob.printing.rendering import Printable, latex, text
from exactprob.printing.style import current_style
from exactprob.printing.widths import page_width, width

_COLUMN_GAP = 12.0
_PAGE_ROWS = 28


@dataclass(frozen=True)
class Grid:
    """A cell is words if it is a str, and otherwise a node, a SymPy value or a number.

    The first `stubs` columns name the rows. With `totals`, a rule sets off the last row.
    """

    header: Sequence[Printable]
    rows: Sequence[Sequence[Printable]]
    stubs: int = 1
    totals: bool = False

    def cells(
        self, words: Callable[[str], str], formula: Callable[[Printable], str]
    ) -> list[list[str]]:
        def shown(cell: Printable) -> str:
            return words(" ".join(cell.split())) if isinstance(cell, str) else formula(cell)

        return [list(map(shown, row)) for row in (self.header, *self.rows)]


def _length(cell: str) -> int:
    """The columns that it takes in a terminal."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in cell)
    return len(cell) + wide - sum(bool(unicodedata.combining(letter)) for letter in cell)


def _padded(cells: list[list[str]], stubs: int, least: int = 1) -> list[list[str]]:
    sizes = [max(least, *map(_length, column)) for column in zip(*cells, strict=True)]

    def pad(at: int, cell: str) -> str:
        space = " " * (sizes[at] - _length(cell))
        return cell + space if at < stubs else space + cell

    return [[pad(at, cell) for at, cell in enumerate(row)] for row in cells]


def grid_text(grid: Grid, scope: Scope | None = None) -> str:
    """Columns that line up.

    >>> print(grid_text(Grid(["", "ill"], [["positive", 95], ["negative", 5]])))
              ill
    --------  ---
    positive   95
    negative    5
    """
    header, *rows = _padded(grid.cells(str, lambda cell: text(cell, scope)), grid.stubs)
    rule = ["-" * _length(cell) for cell in header]
    body = [*rows[:-1], rule, *rows[-1:]] if grid.totals else rows
    return "\n".join("  ".join(row).rstrip() for row in [header, rule, *body])


def grid_markdown(grid: Grid, scope: Scope | None = None) -> str:
    """A pipe table."""
    cells = grid.cells(markdown_text, lambda cell: f"${latex(cell, scope)}$")
    header, *rows = _padded(cells, grid.stubs, least=3)
    dashes = ["-" * (_length(cell) - 1) for cell in header]
    rule = [f":{line}" if at < grid.stubs else f"{line}:" for at, line in enumerate(dashes)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def grid_latex(grid: Grid, scope: Scope | None = None) -> str:
    """A booktabs tabular; one under another if the columns or rows do not all fit the page."""
    cells = grid.cells(latex_text, lambda cell: f"${latex(cell, scope)}$")
    sizes = [max(map(_points, column)) + _COLUMN_GAP for column in zip(*cells, strict=True)]
    room = page_width(current_style()) - sum(sizes[: grid.stubs])
    groups: list[list[int]] = [[]]
    for at in range(grid.stubs, len(sizes)):
        if groups[-1] and sum(sizes[column] for column in [*groups[-1], at]) > room:
            groups.append([])
        groups[-1].append(at)
    parts = [[[*row[: grid.stubs], *[row[at] for at in ats]] for row in cells] for ats in groups]
    size = math.ceil(len(grid.rows) / math.ceil(len(grid.rows) / _PAGE_ROWS)) if grid.rows else 1
    return "\n\n\\medskip\\noindent\n".join(
        _tabular([header, *rows[at : at + size]], grid.stubs, grid.totals and not rows[at + size :])
        for header, *rows in parts
        for at in range(0, len(rows) or 1, size)
    )


def _points(cell: str) -> float:
    return width(cell.strip("$") if cell.startswith("$") else rf"\text{{{cell}}}")


def _tabular(cells: list[list[str]], stubs: int, totals: bool) -> str:
    end = r" \\[3pt]" if any(r"\frac" in cell for row in cells for cell in row) else r" \\"
    header, *rows = [" & ".join(row) + end for row in cells]
    body = [*rows[:-1], r"\midrule", *rows[-1:]] if totals else rows
    columns = "l" * stubs + "r" * (len(cells[0]) - stubs)
    opening = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule"]
    return "\n".join([*opening, *body, r"\bottomrule", r"\end{tabular}"])
