"""Tables, censuses and samples of a population, without pandas."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from exactprob.algebra import deadline
from exactprob.algebra.apportionment import apportioned
from exactprob.algebra.lots import Lots
from exactprob.algebra.polynomials import Ring
from exactprob.errors import Misuse, Undetermined
from exactprob.inference.complete import CompleteModels
from exactprob.inference.complete.forward_sampling import outcomes
from exactprob.inference.finite.cells import takes
from exactprob.inference.finite.grids import TOTAL, Key, Laid, axes, laid_out
from exactprob.inference.finite.rows import valued
from exactprob.model import expressions as ex
from exactprob.model.events import ALWAYS, all_of
from exactprob.model.node import Node, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.terms import Given, probability
from exactprob.printing.tabular import Grid

if TYPE_CHECKING:
    from exactprob.api.population import Population

MOST_ROWS = 10_000_000
_MOST_LISTED = 10_000
_IRRATIONAL_DIGITS = 100


def table_grid(
    population: Population, nodes: Sequence[Node], given: Given, *, margins: bool = False
) -> Grid:
    laid = laid_out(population._engine, population._among, tuple(nodes), given, margins=margins)
    return grid_of(laid)


def grid_of(laid: Laid) -> Grid:
    heads = [_heading(laid.across, key) for key in laid.columns] if laid.across else ["probability"]
    rows = [
        [*map(_row_head, laid.down, key), *entries]
        for key, entries in zip(laid.rows, laid.entries, strict=True)
    ]
    totals = bool(rows) and rows[-1][0] == TOTAL
    return Grid([*map(_corner, laid.down), *heads], rows, len(laid.down), totals)


def _corner(variable: Node) -> Any:
    """An event's rows name it themselves."""
    return "" if isinstance(variable, Proposition) else variable


def _row_head(variable: Node, value: ex.Value) -> Any:
    named = isinstance(variable, Proposition) and value in (0, 1)
    return takes(variable, value) if named else value


def _heading(variables: Sequence[Node], key: Key) -> Any:
    if key[0] == TOTAL:
        return TOTAL
    return all_of(
        *[
            takes(valued(x) if isinstance(v, str) else x, v)
            for x, v in zip(variables, key, strict=True)
        ]
    )


def census_grid(population: Population, nodes: Sequence[Node], size: int) -> Grid:
    """How many of `size` have each combination of values."""
    counts = census_counts(population, nodes, size)
    names = population._scope.names
    labels = [dict(d.labels) if (d := names.get(getattr(x, "name", ""))) else {} for x in nodes]
    rows = [
        [*map(_row_head, nodes, map(dict.get, labels, key, key)), count]
        for key, count in counts.items()
    ]
    total = [TOTAL, *[""] * (len(nodes) - 1), sum(counts.values())]
    return Grid([*map(_corner, nodes), "count"], [*rows, total], len(nodes), totals=True)


def census_counts(population: Population, nodes: Sequence[Node], size: int) -> dict[Key, int]:
    """The count of each possible combination, in the order of the joint table."""
    weights = _weights(population, nodes)
    return dict(zip(weights, apportioned(list(weights.values()), _size(size)), strict=True))


def sample_rows(population: Population, nodes: Sequence[Node], size: int, seed: int) -> list[Key]:
    size, lots = _size(size), Lots(_whole(seed, "seed"))
    engine, among = population._engine, population._among
    with deadline.limited():
        term = engine.lower(probability(takes(ex.Tuple(tuple(map(valued, nodes))), ())), among)
        cells = math.prod(len(engine.values(name) or ()) for name in term.mentions)
        model = engine.using(CompleteModels).determining(term) if cells > _MOST_LISTED else None
        if model is not None and not model.ring.atoms:
            drawn = filter(evaluator(term.condition), outcomes(model, term.mentions, lots))
            return list(map(evaluator(term.event.left), itertools.islice(drawn, size)))
        weights = _weights(population, nodes)
        keys, cumulative = list(weights), list(itertools.accumulate(weights.values()))
        return [keys[lots.pick(cumulative)] for _ in range(size)]


def _weights(population: Population, nodes: Sequence[Node]) -> dict[Key, int]:
    """Whole numbers in proportion to the probabilities that are not zero, in the table's order."""
    engine = population._engine
    cells = engine.table(tuple(map(valued, nodes)), ALWAYS, population._among)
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


def _whole(number: Any, what: str) -> int:
    if isinstance(number, bool) or not hasattr(number, "__index__"):
        raise Misuse(f"{what}= takes a whole number, and {number!r} is not one.")
    return operator.index(number)


def _size(size: int) -> int:
    if not 0 <= (size := _whole(size, "size")) <= MOST_ROWS:
        raise Misuse(f"size= is a number of rows, from 0 to {MOST_ROWS:,}.")
    return size
