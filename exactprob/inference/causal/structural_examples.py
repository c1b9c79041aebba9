"""Turns an example about rows into a structural model, and counts it out against the facts."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from exactprob.errors import Undecided, Undefined
from exactprob.inference import witnesses
from exactprob.inference.causal.rows import Row, Unchosen, Unit
from exactprob.inference.causal.translation import Translation
from exactprob.inference.evidence.counting import MOST_OUTCOMES, SampleSpace
from exactprob.inference.evidence.examples import REPORT
from exactprob.inference.results import Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential, atoms
from exactprob.model.node import Proposition
from exactprob.model.statements import Counts, Independent
from exactprob.model.symbolic import from_sympy, to_sympy

Table = tuple[tuple[Row, ...], dict[tuple[ex.Value, ...], Any]]


def structural(
    translation: Translation, found: Witness | None, claim: Proposition
) -> Witness | None:
    """The graph, the parameters' values, and tables of potential outcomes that have `claim`."""
    if found is None or not translation.is_exact:
        return None
    stated = [fact.statement for fact in witnesses.world_of(translation.engine, found).facts]
    values = [part for part in stated if not part.mentions]
    listed = [part for part in stated if isinstance(part, Counts) and not part.given]
    if len(values) + len(listed) + sum(type(part) is Independent for part in stated) < len(stated):
        return None
    tables = [table for counts in listed for table in _by_district(translation, counts)]
    if not values and not _has_it_all(translation, tables, claim):
        raise Undecided(f"The structural model that was found lacks these facts.\n{REPORT}")
    order = list(translation.rows.diagram.parents)
    tables.sort(key=lambda table: (order.index(table[0][0][0]), ex.natural_order(table[0][0][1])))
    each = (
        Counts(
            tuple(map(translation.rows.node, rows)),
            tuple((cell, from_sympy(cells[cell])) for cell in sorted(cells, key=ex.natural_order)),
        )
        for rows, cells in tables
    )
    facts, chosen = translation.stated.facts, translation.rows.chosen
    ranges = [replace(facts.engine.scope.names[n], values=chosen[n]) for n in order if n in chosen]
    return (facts.mechanisms.graph, *ranges, *values, *each)


def _by_district(translation: Translation, counts: Counts) -> Iterator[Table]:
    rows = {each.node: row for row, each in translation.names.items()}
    entries = [to_sympy(entry) for _, entry in counts.cells]
    for district in translation.rows.diagram.districts:
        own = [(at, rows[x]) for at, x in enumerate(counts.variables) if rows[x][0] in district]  # type: ignore[index]
        own.sort(key=lambda x: (district.index(x[1][0]), ex.natural_order(x[1][1])))
        cells: dict[tuple[ex.Value, ...], Any] = {}
        for (values, _), entry in zip(counts.cells, entries, strict=True):
            cell = tuple(values[at] for at, _ in own)
            cells[cell] = cells.get(cell, 0) + entry / sum(entries)
        if own:
            yield tuple(row for _, row in own), cells


def _has_it_all(translation: Translation, tables: list[Table], claim: Proposition) -> bool:
    """By plain evaluation at every unit, unless there are too many. Other rows do not matter."""
    facts, rows = translation.stated.facts, translation.rows
    stated = [premise.statement for premise in (*facts.plain, *facts.causal)]
    stated = [claim, *[s for s in stated if s.mentions <= rows.diagram.parents.keys()]]
    is_plain = all(chance.is_Rational for _, cells in tables for chance in cells.values())
    size = math.prod(len(cells) for _, cells in tables)
    if not is_plain or size > MOST_OUTCOMES // 10 or ev.And(tuple(stated)).parameters:
        return True
    keys = [x if isinstance(x, Potential) else x.name for x in atoms(ev.And(tuple(stated)))]
    outcomes = []
    listed = [row for own, _ in tables for row in own]
    for picked in itertools.product(*[cells.items() for _, cells in tables]):
        values = [value for cell, _ in picked for value in cell]
        chosen, outcome = dict(zip(listed, values, strict=True)), None
        while outcome is None:
            try:
                unit = Unit(rows, chosen)
                outcome = {key: unit[key] for key in keys}
            except Unchosen as free:
                chosen[free.row] = rows.values(free.row[0])[0]
        outcomes.append((outcome, math.prod(Fraction(c.p, c.q) for _, c in picked)))
    space = SampleSpace(facts.engine.scope, outcomes)
    try:
        return all(map(space.holds, stated))
    except Undefined:
        return False
