"""Ways to write a distribution in unknowns, for conditions that are not linear."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import flint
import sympy

from exactprob.algebra import costly
from exactprob.algebra.kinds import Condition
from exactprob.algebra.numbers import Exact
from exactprob.algebra.semialgebraic.translation import Definitions, Polynomial
from exactprob.errors import Undecided
from exactprob.inference import as_facts
from exactprob.inference.parameters import related
from exactprob.inference.partial.linear.linearizing import Linearized, exact_matrix
from exactprob.inference.results import Witness

MOST_UNKNOWNS = 300

Values = Callable[[sympy.Symbol], sympy.Expr]


@dataclass(frozen=True)
class Coordinates:
    """The facts in unknowns. `witness` takes the value of each symbol, defined or not."""

    conditions: Sequence[Condition]
    definitions: Definitions
    witness: Callable[[Values], Witness]


def require_few(unknowns: int) -> None:
    if unknowns > MOST_UNKNOWNS:
        raise Undecided(
            f"The facts are not linear, and they leave {unknowns:,} probabilities open; the limit "
            f"is {MOST_UNKNOWNS}.\nAsk about fewer variables, or state more of the probabilities."
        )


def by_masses(system: Linearized) -> Coordinates:
    """The masses in the curved conditions are unknowns, so those keep a low degree.

    The linear equations are solved for as many cells as they can be, and cells that nothing tells
    apart count as one.
    """
    masses, columns = system.masses, system.columns
    bounds = [c for c in system.constraints if c.relation != "="]
    vectors = [system.vectors[symbol] for symbol in system.basis]
    equations = [*system.equations, columns.total, *vectors]
    every = [*equations, *[c.vector for c in bounds]]
    live = {tuple([vector[j] for vector in every]): j for j in reversed(system.live())}
    kept = sorted(live.values())
    require_few(len(kept) - len(system.equations))
    cells = {j: sympy.Dummy("cell") for j in kept}
    definitions = _solved(equations, cells, system.basis)
    if definitions is None:
        return Coordinates([sympy.false], system.definitions, lambda values: ())
    conditions = [related(">=", cell, 0) for cell in cells.values()]
    for c in bounds:
        terms = [c.vector[j] * cell for j, cell in cells.items() if c.vector[j]]
        conditions.append(related(c.relation, sympy.Add(*terms), 0))

    def witness(values: Values) -> Witness:
        weights = {j: values(cell) for j, cell in cells.items()}
        return as_facts.table(masses.engine.scope, list(columns.ranges), columns.cells(weights))

    return Coordinates(
        [*conditions, *system.curved], {**definitions, **system.definitions}, witness
    )


def _solved(
    equations: Sequence[Sequence[Exact]],
    cells: Mapping[int, sympy.Symbol],
    basis: list[sympy.Symbol],
) -> Definitions | None:
    """The last equations have the sides 1 and `basis`, and the others 0; None if they clash."""
    first = len(equations) - len(basis) - 1
    rows = [
        [*[vector[j] for j in cells], *[-int(i == first + k) for k in range(len(basis) + 1)]]
        for i, vector in enumerate(equations)
    ]
    reduced, rank = costly.rref(exact_matrix(rows, len(rows[0])))
    table = {next(j for j, entry in enumerate(row) if entry): row for row in reduced.table()[:rank]}
    if max(table) >= len(cells):
        return None
    symbols = [*cells.values(), None, *basis]
    free = {j: symbol for j, symbol in enumerate(symbols) if j not in table and symbol is not None}
    context = flint.fmpq_mpoly_ctx.get(("x", len(free)), "lex")
    units = dict(zip(free, context.gens(), strict=True)) | {len(cells): context.constant(1)}
    return {
        symbols[pivot]: Polynomial(
            -sum(row[j] * unit for j, unit in units.items()), (*free.values(),)
        )
        for pivot, row in table.items()
    }
