"""Draws outcomes from a numeric model, one table after another."""

import itertools
from collections.abc import Iterator

from exactprob.algebra import deadline
from exactprob.algebra.lots import Lots
from exactprob.inference.complete.model import Model
from exactprob.inference.complete.stated_tables import NodeFamily
from exactprob.inference.finite.space import Cell
from exactprob.model.expressions import Value


def outcomes(model: Model, names: frozenset[str], lots: Lots) -> Iterator[dict[str, Value]]:
    """Independent outcomes of the names and their ancestors, without end."""
    tables = [(family, _rows(model, family)) for family in model.ancestry(names)]
    while True:
        deadline.check()
        outcome: dict[str, Value] = {}
        for family, rows in tables:
            cells, cumulative = rows[tuple([outcome[name] for name in family.parents])]
            outcome.update(zip(family.subjects, cells[lots.pick(cumulative)], strict=True))
        yield outcome


def _rows(model: Model, family: NodeFamily) -> dict[Cell, tuple[list[Cell], list[int]]]:
    factor, split = model.table(family).filled, len(family.parents)
    columns = [
        map(model.space.ranges[name].__getitem__, column)
        for name, column in zip(factor.names, factor.columns, strict=True)
    ]
    rows: dict[Cell, dict[Cell, int]] = {}
    for cell, weight in zip(zip(*columns, strict=True), factor.weights, strict=True):
        rows.setdefault(cell[:split], {})[cell[split:]] = weight
    return {case: (list(r), list(itertools.accumulate(r.values()))) for case, r in rows.items()}
