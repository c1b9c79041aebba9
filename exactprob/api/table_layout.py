"""Lays out a probability table or a census as a grid to print, without pandas."""

from collections.abc import Sequence

from exactprob.api.query_context import QueryContext
from exactprob.inference.censuses import census_counts
from exactprob.inference.finite.cells import takes
from exactprob.inference.finite.grids import TOTAL, Key, Laid
from exactprob.inference.finite.rows import valued
from exactprob.model import expressions as ex
from exactprob.model.events import all_of
from exactprob.model.node import Node, Proposition
from exactprob.printing.tabular import Grid


def grid_of(laid: Laid) -> Grid:
    heads = [_heading(laid.across, key) for key in laid.columns] if laid.across else ["probability"]
    rows = [
        [*map(_row_head, laid.down, key), *entries]
        for key, entries in zip(laid.rows, laid.entries, strict=True)
    ]
    totals = bool(rows) and rows[-1][0] == TOTAL
    return Grid([*map(_corner, laid.down), *heads], rows, len(laid.down), totals)


def _corner(variable: Node) -> Node | str:
    """An event's rows name it themselves."""
    return "" if isinstance(variable, Proposition) else variable


def _row_head(variable: Node, value: ex.Value) -> "Node | ex.Value":
    named = isinstance(variable, Proposition) and value in (0, 1)
    return takes(variable, value) if named else value


def _heading(variables: Sequence[Node], key: Key) -> Node | str:
    if key[0] == TOTAL:
        return TOTAL
    pairs = zip(variables, key, strict=True)
    return all_of(*[takes(valued(x) if isinstance(v, str) else x, v) for x, v in pairs])


def census_grid(context: QueryContext, nodes: Sequence[Node], size: int) -> Grid:
    """How many of `size` have each combination of values."""
    counts = census_counts(context.engine, context.among, nodes, size)
    labels = list(map(context.labels, nodes))
    rows = [
        [*map(_row_head, nodes, map(dict.get, labels, key, key)), count]
        for key, count in counts.items()
    ]
    total = [TOTAL, *[""] * (len(nodes) - 1), sum(counts.values())]
    return Grid([*map(_corner, nodes), "count"], [*rows, total], len(nodes), totals=True)
