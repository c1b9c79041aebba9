"""Turns a family's stated chances into a factor of whole weights over one denominator."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import sympy

from exactprob.algebra.polynomials import Ring, Weight
from exactprob.inference.complete.elimination import Factor, full_columns
from exactprob.inference.complete.stated_tables import NodeFamily
from exactprob.inference.finite.space import Cell, Space
from exactprob.model.expressions import Number
from exactprob.model.node import Expr


class TableFactors(NamedTuple):
    """`known` has what the facts give. `filled` also spreads the rest of each row evenly.

    So `filled` is a distribution that fits the rows, and whatever is possible in any such
    distribution is possible in it. `rests` has what each line leaves of the denominator.
    """

    known: Factor
    filled: Factor
    denominator: Weight
    rests: Mapping[Cell, Weight]


def table_of(
    family: NodeFamily, space: Space, ring: Ring, formulas: Mapping[Expr, sympy.Expr]
) -> TableFactors:
    """`formulas` has the SymPy of each chance that is not a Number."""
    names = (*family.parents, *family.subjects)
    if family.grid:
        columns = full_columns([len(values) for values in family.grid.ranges])
        factor = Factor(names, columns, family.grid.numerators)
        return TableFactors(factor, factor, family.grid.denominator, {})
    cells = [case + cell for case, line in family.lines.items() for cell in line.chances]
    weights, denominator = ring.over_one_denominator(
        chance.value if isinstance(chance, Number) else formulas[chance]
        for line in family.lines.values()
        for chance in line.chances.values()
    )
    rests, start = {}, 0
    for case, line in family.lines.items():
        rests[case] = denominator - sum(weights[start : start + len(line.chances)])
        start += len(line.chances)
    gaps = sorted(_gaps(family, space, ring, rests, denominator), key=lambda gap: len(gap[0]))
    known = len(cells) + sum(len(gap) == 1 for gap, _ in gaps)
    if (scale := math.lcm(*[len(gap) for gap, _ in gaps])) > 1:
        weights, denominator = [weight * scale for weight in weights], denominator * scale
        rests = {case: rest * scale for case, rest in rests.items()}
    for gap, rest in gaps:
        cells += gap
        weights += [rest * (scale // len(gap))] * len(gap)
    columns = []
    for i, name in enumerate(names):
        position = {value: at for at, value in enumerate(space.ranges[name])}
        columns.append([position[cell[i]] for cell in cells])
    filled = Factor(names, columns, weights)
    if known == len(cells):
        return TableFactors(filled, filled, denominator, rests)
    stated = Factor(names, [column[:known] for column in columns], weights[:known])
    return TableFactors(stated, filled, denominator, rests)


def _gaps(
    family: NodeFamily, space: Space, ring: Ring, rests: Mapping[Cell, Weight], denominator: Weight
) -> Iterator[tuple[list[Cell], Weight]]:
    """For each row that leaves some weight over: the cells that share it, and that weight."""
    for case in space.cells(family.parents):
        line, rest = family.lines.get(case), rests.get(case, denominator)
        is_negative = type(rest) is int and rest < 0
        if line is not None and (line.whole or ring.is_zero(rest) or is_negative):
            continue
        stated = line.chances if line else {}
        if gap := [case + cell for cell in space.cells(family.subjects) if cell not in stated]:
            yield gap, rest
