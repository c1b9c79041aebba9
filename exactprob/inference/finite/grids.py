"""A joint, marginal or conditional table, laid out in rows and columns."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import tidy
from exactprob.errors import Misuse, Undecided, Undefined
from exactprob.inference import each_value
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import MOST_CELLS, takes
from exactprob.inference.finite.rows import valued
from exactprob.model import expressions as ex
from exactprob.model.events import all_of
from exactprob.model.expressions import Value, natural_order
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.terms import Among, Given

TOTAL = "Total"

Key = tuple[Value, ...]


@dataclass(frozen=True)
class Laid:
    """`down` and `across` are the variables of the rows and the columns; `across` may be empty.

    Keys have labels in place of values, and TOTAL where a margin was asked for.
    """

    down: tuple[Node, ...]
    across: tuple[Node, ...]
    rows: list[Key]
    columns: list[Key]
    entries: list[list[sympy.Expr]]


@deadline.limited()
def laid_out(
    engine: Engine, among: Among, variables: tuple[Node, ...], given: Given, *, margins: bool
) -> Laid:
    """With variables among the conditions, each row is a law given their values."""
    each = tuple(part for part in given if not isinstance(part, Proposition))
    event = all_of(*[part for part in given if isinstance(part, Proposition)])
    if len({*variables, *each}) < len(variables) + len(each):
        raise Misuse("A table takes each variable once, either on its own or in given=.")
    cells = _conditional(engine, among, variables, each, event)
    ranges = axes(engine, (*each, *variables), cells)
    if (size := math.prod(map(len, ranges))) > MOST_CELLS:
        raise Undecided(
            f"This table would have {size:,} entries, and the limit is {MOST_CELLS:,}.\n"
            "Ask for fewer variables at once."
        )
    split = len(each) or max(len(variables) - 1, 1)
    possible = {key[:split] for key in cells}
    rows = [key for key in itertools.product(*ranges[:split]) if not each or key in possible]
    columns = list(itertools.product(*ranges[split:]))
    entries = [[cells.get(row + column, sympy.S.Zero) for column in columns] for row in rows]
    down, across = (*each, *variables)[:split], (*each, *variables)[split:]
    rows, columns = _labelled(engine, down, rows), _labelled(engine, across, columns)
    if margins and across:
        columns.append((TOTAL, *[""] * (len(across) - 1)))
        entries = [[*row, _total(row)] for row in entries]
    if margins and not each:
        rows.append((TOTAL, *[""] * (len(down) - 1)))
        entries.append(list(map(_total, zip(*entries, strict=True))))
    return Laid(down, across, rows, columns, entries)


def _conditional(
    engine: Engine,
    among: Among,
    variables: tuple[Node, ...],
    each: tuple[Expr, ...],
    event: Proposition,
) -> dict[Key, sympy.Expr]:
    asked = tuple(map(valued, variables))
    if not each:
        return engine.table(asked, event, among)
    ranges = [each_value.range_of(engine, engine.lower(variable, among)) for variable in each]
    if None in ranges:
        raise Undecided(
            f"{engine.show(each[ranges.index(None)])} is not known to have finitely many values, "
            "so a table cannot have a row for each.\nState its values, or give it one."
        )
    cells: dict[Key, sympy.Expr] = {}
    for row in itertools.product(*[values or () for values in ranges]):
        condition = all_of(event, *map(takes, each, row))
        within = engine.lower(all_of(*among.conditions, condition), among)
        if each_value.is_possible(engine, within):
            cells |= {row + key: p for key, p in engine.table(asked, condition, among).items()}
    if not cells:
        raise Undefined(f"There is no table given {engine.show(event)}, which has probability 0.")
    return cells


def axes(engine: Engine, variables: Sequence[Node], cells: Iterable[Key]) -> list[Sequence[Value]]:
    """Each variable's values in order: all that it was given, or else those that occur."""
    found: list[Sequence[Value]] = []
    for variable, column in zip(variables, zip(*cells, strict=True), strict=True):
        values: Sequence[Value] | None = (0, 1) if isinstance(variable, Proposition) else None
        if isinstance(variable, ex.Variable):
            definition = engine.scope.names[variable.name].definition
            if definition is None:
                values = engine.values(variable.name)
            elif isinstance(definition, ex.Cases):
                values = list(dict.fromkeys(ex.value_of(value) for value, _ in definition.branches))
        listed = values is not None and set(values).issuperset(column)
        found.append(values if values and listed else sorted(set(column), key=natural_order))
    return found


def _labelled(engine: Engine, variables: tuple[Node, ...], keys: list[Key]) -> list[Key]:
    declarations = [engine.scope.names.get(getattr(each, "name", "")) for each in variables]
    labels = [dict(declaration.labels) if declaration else {} for declaration in declarations]
    return [tuple(words.get(v, v) for words, v in zip(labels, key, strict=True)) for key in keys]


def _total(entries: Iterable[sympy.Expr]) -> sympy.Expr:
    return tidy(sympy.Add(*entries))
