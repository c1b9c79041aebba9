"""Rows that stand for a population: a census by largest remainder, or a random sample."""

import itertools
import math
import operator
from collections.abc import Iterator, Sequence

from exactprob.algebra import deadline
from exactprob.algebra.lots import Lots
from exactprob.algebra.numbers import apportioned
from exactprob.algebra.polynomials import Ring
from exactprob.errors import Misuse, Undetermined
from exactprob.inference.complete import CompleteModels
from exactprob.inference.complete.model import Model
from exactprob.inference.complete.stated_tables import NodeFamily
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import takes
from exactprob.inference.finite.grids import Key, axes
from exactprob.inference.finite.rows import valued
from exactprob.inference.finite.space import Cell
from exactprob.model import expressions as ex
from exactprob.model.events import ALWAYS
from exactprob.model.node import Node
from exactprob.model.outcomes import evaluator
from exactprob.model.terms import Among, probability

MOST_ROWS = 10_000_000
_MOST_LISTED = 10_000
_IRRATIONAL_DIGITS = 100


def census_counts(engine: Engine, among: Among, nodes: Sequence[Node], size: int) -> dict[Key, int]:
    """The count of each possible combination, in the order of the joint table."""
    weights = _weights(engine, among, nodes)
    return dict(zip(weights, apportioned(list(weights.values()), _size(size)), strict=True))


def sample_rows(
    engine: Engine, among: Among, nodes: Sequence[Node], size: int, seed: int
) -> list[Key]:
    size, lots = _size(size), Lots(_whole(seed, "seed"))
    with deadline.limited():
        term = engine.lower(probability(takes(ex.Tuple(tuple(map(valued, nodes))), ())), among)
        cells = math.prod(len(engine.values(name) or ()) for name in term.mentions)
        model = engine.using(CompleteModels).determining(term) if cells > _MOST_LISTED else None
        if model is not None and not model.ring.atoms:
            drawn = filter(evaluator(term.condition), _outcomes(model, term.mentions, lots))
            return list(map(evaluator(term.event.left), itertools.islice(drawn, size)))
        weights = _weights(engine, among, nodes)
        keys, cumulative = list(weights), list(itertools.accumulate(weights.values()))
        return [keys[lots.pick(cumulative)] for _ in range(size)]


def _weights(engine: Engine, among: Among, nodes: Sequence[Node]) -> dict[Key, int]:
    """Whole numbers in proportion to the probabilities that are not zero, in the table's order."""
    cells = engine.table(tuple(map(valued, nodes)), ALWAYS, among)
    if symbols := sorted({str(symbol) for p in cells.values() for symbol in p.free_symbols}):
        raise Undetermined(
            f"Rows need numbers, and these probabilities depend on {', '.join(symbols)}.\n"
            f"Give each a value first, as in subs({symbols[0]}=0.5)."
        )
    ranks = [{v: i for i, v in enumerate(values)} for values in axes(engine, nodes, cells)]
    keys = sorted(cells, key=lambda key: list(map(operator.getitem, ranks, key)))
    unit = 10**_IRRATIONAL_DIGITS
    weights, _ = Ring().over_one_denominator(
        p if p.is_Rational else round(p.evalf(_IRRATIONAL_DIGITS + 10) * unit) / unit
        for p in map(cells.__getitem__, keys)
    )
    return {key: weight for key, weight in zip(keys, weights, strict=True) if weight}


def _whole(number: object, what: str) -> int:
    if isinstance(number, bool) or not hasattr(number, "__index__"):
        raise Misuse(f"{what}= takes a whole number, and {number!r} is not one.")
    return operator.index(number)


def _size(size: int) -> int:
    if not 0 <= (size := _whole(size, "size")) <= MOST_ROWS:
        raise Misuse(f"size= is a number of rows, from 0 to {MOST_ROWS:,}.")
    return size


def _outcomes(model: Model, names: frozenset[str], lots: Lots) -> Iterator[dict[str, ex.Value]]:
    """Independent outcomes of the names and their ancestors by forward sampling, without end."""
    tables = [(family, _rows(model, family)) for family in model.ancestry(names)]
    while True:
        deadline.check()
        outcome: dict[str, ex.Value] = {}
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
