"""A complete numeric model as a network: one conditional table for each name."""

import itertools
import math
from collections.abc import Iterator

from exactprob.errors import Undecided
from exactprob.inference.complete.elimination_order import MOST_ENTRIES
from exactprob.inference.complete.model import Model
from exactprob.inference.complete.stated_tables import NodeFamily
from exactprob.model.expressions import Variable
from exactprob.model.networks import ConditionalTable, Grid


def conditionals(model: Model) -> Iterator[ConditionalTable]:
    """Parents come first. A row whose condition is impossible is spread evenly."""
    for family in model.families:
        for count in range(1, len(family.subjects) + 1):
            *parents, variable = names = (*family.parents, *family.subjects[:count])
            grid = family.grid or _grid(model, family, names)
            yield ConditionalTable(Variable(variable), tuple(map(Variable, parents)), grid)


def _grid(model: Model, family: NodeFamily, names: tuple[str, ...]) -> Grid:
    ranges = tuple(model.space.ranges[name] for name in names)
    sizes = list(map(len, ranges))
    if math.prod(sizes) > MOST_ENTRIES:
        raise Undecided(f"The table of {names[-1]} would have over {MOST_ENTRIES:,} entries.")
    rows = {case: [0] * sizes[-1] for case in itertools.product(*map(range, sizes[:-1]))}
    factor = model.table(family).filled
    for weight, *cell in zip(factor.weights, *factor.columns[: len(names)], strict=True):
        rows[tuple(cell[:-1])][cell[-1]] += weight
    filled = [row if any(row) else [1] * len(row) for row in rows.values()]
    common = math.lcm(*map(sum, filled))
    return Grid(ranges, tuple(n * (common // sum(row)) for row in filled for n in row), common)
