"""A population's tables, censuses and samples as pandas frames, and frames as facts or LaTeX."""

from collections.abc import Sequence
from fractions import Fraction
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
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Given
from exactprob.printing.tabular import Grid, grid_latex

_NODES = "exactprob"
"""The key in a frame's attrs under which its headings have their nodes, for typesetting."""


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
    return frame


def census(context: QueryContext, nodes: Sequence[Node], *, size: int) -> pd.DataFrame:
    counts = censuses.census_counts(context.engine, context.among, nodes, size)
    kinds = _frame(context, nodes, list(counts))
    return kinds.loc[kinds.index.repeat(list(counts.values()))].reset_index(drop=True)


def sample(context: QueryContext, nodes: Sequence[Node], *, size: int, seed: int) -> pd.DataFrame:
    rows = censuses.sample_rows(context.engine, context.among, nodes, size, seed)
    positions = {row: i for i, row in enumerate(dict.fromkeys(rows))}
    kinds = _frame(context, nodes, list(positions))
    return kinds.iloc[[positions[row] for row in rows]].reset_index(drop=True)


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
    nodes = frame.attrs.get(_NODES, {})
    frame = frame.to_frame() if isinstance(frame, pd.Series) else frame
    entries = [list(map(_cell, row)) for row in frame.to_numpy(dtype=object)]
    if isinstance(frame.index, pd.RangeIndex) and frame.index.name is None:
        down, rows = [], list[Key]([()] * len(frame))
    else:
        down = [nodes.get(name, _words(name)) for name in frame.index.names]
        rows = _keys(frame.index)
    columns = _keys(frame.columns)
    if all(name in nodes for name in frame.columns.names):
        across = tuple(nodes[name] for name in frame.columns.names)
        return grid_latex(table_layout.grid_of(Laid(tuple(down), across, rows, columns, entries)))
    heads = [nodes.get(key[0], key[0]) if len(key) == 1 else _words(*key) for key in columns]
    body = [[*key, *row] for key, row in zip(rows, entries, strict=True)]
    totals = bool(down and body) and body[-1][0] == TOTAL
    return grid_latex(Grid([*down, *heads], body, len(down), totals))


def _keys(index: "pd.Index[Any]") -> list[tuple[Any, ...]]:
    several = isinstance(index, pd.MultiIndex)
    return [tuple(map(_cell, key if several else [key])) for key in index]


def _words(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part is not None and part != "")


def _cell(thing: Any) -> Any:
    """Exact numbers and formulas are typeset as mathematics, and all else as it prints."""
    if thing is sympy.nan:
        return "undefined"
    if isinstance(thing, sympy.Expr | Fraction):
        return thing
    return int(thing) if pd.api.types.is_integer(thing) else str(thing)
