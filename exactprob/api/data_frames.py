"""A population's tables, censuses and samples as pandas frames, and frames as facts or LaTeX."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import pandas as pd
import sympy

from exactprob import printing
from exactprob.api import table_layout
from exactprob.api.query_context import QueryContext
from exactprob.errors import Misuse
from exactprob.inference import censuses
from exactprob.inference.finite.grids import TOTAL, Key, Laid, laid_out
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.scope import Scope
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Given
from exactprob.printing.tabular import Grid, grid_latex, grid_markdown

_NODES = "exactprob"
"""The key in a frame's attrs under which its headings have their nodes, for typesetting."""


_MOST_ROWS, _END_ROWS, _LONGEST = 60, 5, 30


class StyledFrame(pd.DataFrame):
    """It holds exact values, and shows them in the style, with the labels of a variable's values.

    What is computed from it is a plain frame, whose numbers may no longer be those values.
    """

    _metadata = ["_labels", "_scope"]  # noqa: RUF012
    _labels: dict[str, dict[ex.Value, str]]
    _scope: Scope

    def latex(self) -> str:
        """As `exactprob.latex` gives it."""
        return frame_latex(self)

    def head(self, n: int = 5) -> "StyledFrame":  # type: ignore[misc]
        return _styled(super().head(n), self._scope, self._labels)

    def tail(self, n: int = 5) -> "StyledFrame":  # type: ignore[misc]
        return _styled(super().tail(n), self._scope, self._labels)

    def __repr__(self) -> str:
        return repr(self._shown(lambda value: printing.text(value, self._scope)))

    def _repr_html_(self) -> None:
        """Notebooks prefer HTML, and most of them typeset no maths in it."""

    def _repr_markdown_(self) -> str:
        is_long = len(self) > _MOST_ROWS
        seen = self.iloc[[*range(_END_ROWS), *range(-_END_ROWS, 0)]] if is_long else self
        grid = _grid(_styled(seen, self._scope, self._labels), numbered=True)
        notes = [f"{len(self):,} rows."] * is_long
        if any(_as_shown(value) is not value for value in seen.to_numpy(dtype=object).flat):
            notes.append(f"Shown to {printing.current_style().digits} significant digits.")
        if is_long:
            rows = [*grid.rows[:_END_ROWS], ["…"] * len(grid.header), *grid.rows[_END_ROWS:]]
            grid = replace(grid, rows=rows)
        return "\n\n".join([grid_markdown(grid, self._scope), " ".join(notes)]).strip()

    def _shown(self, written: Callable[[Any], Any]) -> pd.DataFrame:
        """With labels for values, and with what is `written` for each exact number or formula."""

        def shown(value: Any, labels: dict[ex.Value, str]) -> Any:
            if labels and value in labels:
                return labels[value]
            is_exact = isinstance(value, sympy.Expr | Fraction) and value is not sympy.nan
            return written(_as_shown(value)) if is_exact else value

        frame = pd.DataFrame(self, copy=True)
        for at, name in enumerate(self.columns):
            if name in self._labels or self.dtypes.iloc[at] == "object":
                column, labels = self.iloc[:, at], self._labels.get(name, {})
                frame.isetitem(at, column.map(partial(shown, labels=labels)).astype(object))  # type: ignore[arg-type]
        return frame


def _styled(frame: pd.DataFrame, scope: Scope, labels: dict[str, dict[Any, str]]) -> StyledFrame:
    styled = StyledFrame(frame)
    styled.attrs, styled._scope, styled._labels = frame.attrs, scope, labels
    return styled


def _as_shown(value: Any) -> Any:
    """Rounded if the style asks for decimals, or if it is too long to read; else itself."""
    if not (isinstance(value, sympy.Expr) and value.is_number and value.is_finite):
        return value
    if printing.current_style().numbers == "decimals" or len(printing.text(value)) > _LONGEST:
        rounded = printing.rounded(value)
        return value if to_sympy(rounded) == value else rounded
    return value


def table(
    context: QueryContext, nodes: Sequence[Node], given: Given, *, margins: bool
) -> pd.DataFrame:
    laid = laid_out(context.engine, context.among, tuple(nodes), given, margins=margins)
    frame = pd.DataFrame(
        [list(map(context.outward, row)) for row in laid.entries],
        index=_index(context, laid.down, laid.rows),
        columns=_index(context, laid.across, laid.columns) if laid.across else ["probability"],
        dtype=object,
    )
    frame.attrs[_NODES] = {_name(context, node): node for node in (*laid.down, *laid.across)}
    return _styled(frame, context.scope, {})


def census(context: QueryContext, nodes: Sequence[Node], *, size: int) -> pd.DataFrame:
    counts = censuses.census_counts(context.engine, context.among, nodes, size)
    kinds = _frame(context, nodes, list(counts))
    return _with_labels(context, kinds.loc[kinds.index.repeat(list(counts.values()))])


def sample(context: QueryContext, nodes: Sequence[Node], *, size: int, seed: int) -> pd.DataFrame:
    rows = censuses.sample_rows(context.engine, context.among, nodes, size, seed)
    positions = {row: i for i, row in enumerate(dict.fromkeys(rows))}
    kinds = _frame(context, nodes, list(positions))
    return _with_labels(context, kinds.iloc[[positions[row] for row in rows]])


def _with_labels(context: QueryContext, rows: pd.DataFrame) -> StyledFrame:
    labels = {name: context.labels(node) for name, node in rows.attrs[_NODES].items()}
    known = {name: words for name, words in labels.items() if words}
    return _styled(rows.reset_index(drop=True), context.scope, known)


def _frame(context: QueryContext, nodes: Sequence[Node], rows: list[Key]) -> pd.DataFrame:
    names = {_name(context, node): node for node in nodes}
    if len(names) < len(nodes):
        raise Misuse("A frame has one column for each variable. Give each once.")
    frame = pd.DataFrame([[_outward(context, v) for v in row] for row in rows], columns=[*names])
    frame.attrs[_NODES] = names
    return frame


def _index(context: QueryContext, nodes: Sequence[Node], keys: list[Key]) -> Any:
    names = [_name(context, node) for node in nodes]
    values = [tuple(_outward(context, value) for value in key) for key in keys]
    if len(nodes) > 1:
        return pd.MultiIndex.from_tuples(values, names=names)
    return pd.Index([value for (value,) in values], name=names[0], tupleize_cols=False)


def _name(context: QueryContext, node: Node) -> str:
    plain = node.event if isinstance(node, ex.Indicator) else node
    return plain.name if isinstance(plain, ex.RandomName) else printing.text(plain, context.scope)


def _outward(context: QueryContext, value: ex.Value) -> Any:
    """A Fraction stays one, since it equals and hashes as the float that a caller would type."""
    if isinstance(value, tuple):
        return tuple(_outward(context, part) for part in value)
    return context.outward(to_sympy(value)) if isinstance(value, Expr) else value


def frame_latex(frame: "pd.DataFrame | pd.Series[Any]") -> str:
    """A booktabs table of any frame; row numbers are left out."""
    if not isinstance(frame, pd.DataFrame | pd.Series):
        raise Misuse(f"latex takes a frame or a series, not a {type(frame).__name__}.")
    return grid_latex(_grid(frame), frame._scope if isinstance(frame, StyledFrame) else None)


def _grid(frame: "pd.DataFrame | pd.Series[Any]", *, numbered: bool = False) -> Grid:
    nodes = frame.attrs.get(_NODES, {})
    frame = frame._shown(lambda value: value) if isinstance(frame, StyledFrame) else frame
    frame = frame.to_frame() if isinstance(frame, pd.Series) else frame
    entries = [list(map(_cell, row)) for row in frame.to_numpy(dtype=object)]
    if isinstance(frame.index, pd.RangeIndex) and frame.index.name is None and not numbered:
        down, rows = [], list[Key]([()] * len(frame))
    else:
        down = [nodes.get(name, _words(name)) for name in frame.index.names]
        rows = _keys(frame.index)
    columns = _keys(frame.columns)
    if all(name in nodes for name in frame.columns.names):
        across = tuple(nodes[name] for name in frame.columns.names)
        return table_layout.grid_of(Laid(tuple(down), across, rows, columns, entries))
    heads = [nodes.get(key[0], key[0]) if len(key) == 1 else _words(*key) for key in columns]
    body = [[*key, *row] for key, row in zip(rows, entries, strict=True)]
    totals = bool(down and body) and body[-1][0] == TOTAL
    return Grid([*down, *heads], body, len(down), totals)


def _keys(index: "pd.Index[Any]") -> list[tuple[Any, ...]]:
    several = isinstance(index, pd.MultiIndex)
    return [tuple(map(_cell, key if several else [key])) for key in index]


def _words(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part is not None and part != "")


def _cell(thing: Any) -> Any:
    """Exact numbers and formulas are typeset as mathematics, and all else as it prints."""
    if thing is sympy.nan:
        return "undefined"
    if isinstance(thing, sympy.Expr | Fraction | Node):
        return thing
    return int(thing) if pd.api.types.is_integer(thing) else str(thing)
