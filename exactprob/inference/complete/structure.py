"""Whether a model meets a statement of independence, a partition, a law or a table."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import Weight, product, tidy
from exactprob.inference.complete.model import Model, Weights
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import takes
from exactprob.inference.finite.rows import as_rows, valued
from exactprob.inference.finite.space import Cell
from exactprob.inference.independence import is_implied, network_parents
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.statements import Disjoint, Independent, Network, Partition, Structure
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import probability


class Open(Exception):
    """The facts do not determine what is needed."""


class Gap(NamedTuple):
    """The statement needs `size` to be zero, which it is not always; `why` shows it."""

    size: sympy.Expr
    why: str


class Comparison:
    """Finds where a model departs from statements. Raises Open where it cannot tell."""

    def __init__(self, engine: Engine, model: Model) -> None:
        self.engine, self.model, self.show = engine, model, engine.show

    def gaps(self, statement: Structure) -> list[Gap]:
        """All the gaps, or just one that no values of the parameters can close."""
        if not self.model.space.is_finite(statement):
            raise Open
        found: dict[sympy.Expr, Gap] = {}
        for gap in self._gaps(statement):
            if gap.size.is_number:
                return [gap]
            found.setdefault(gap.size, gap)
        return list(found.values())

    def why_it_holds(self, statement: Structure) -> str:
        if not isinstance(statement, Independent | Network):
            return "The facts determine each probability that it speaks of, and all agree with it."
        if isinstance(statement, Independent) and self.is_separated(statement):
            return "It follows from the independence that is stated, whatever the numbers are."
        return "The facts determine each joint probability, and each is the product that it needs."

    def _gaps(self, statement: Structure) -> Iterator[Gap]:
        if isinstance(statement, Independent):
            return iter(()) if self.is_separated(statement) else self._dependences(statement)
        if isinstance(statement, Network):
            return self._of_network(statement)
        if isinstance(statement, Disjoint | Partition):
            return self._of_exclusion(statement)
        return self._of_rows(statement)

    def _weights(self, variables: tuple[Node, ...], event: Proposition) -> Weights:
        weights = self.model.determined(variables, event)
        if weights is None:
            raise Open
        return weights

    def is_separated(self, statement: Independent) -> bool:
        """Whether the model's graph shows the independence, whatever is in its tables."""
        return is_implied(statement, self.model.graph, self.model.space)

    def _of_network(self, network: Network) -> Iterator[Gap]:
        parents = network_parents(network, frozenset())
        if parents is None:
            raise Open
        graph = self.model.graph.parents
        if not network.given and all({*graph[name]} <= {*each} for name, each in parents.items()):
            return
        members = dict(zip(parents, network.members, strict=True))
        for i, (name, member) in enumerate(members.items()):
            given = (*network.given, *[valued(members[each]) for each in parents[name]])
            if rest := [valued(members[n]) for n in list(members)[:i] if n not in parents[name]]:
                others = ex.Tuple(tuple(rest)) if rest[1:] else rest[0]
                yield from self._gaps(Independent((member, others), given=given))

    def _dependences(self, statement: Independent) -> Iterator[Gap]:
        blocks, variables = statement.blocks, statement.given_variables
        cases: dict[Cell, dict[Cell, Weight]] = {}
        weights = self._weights((*variables, *blocks), statement.condition)
        for cell, weight in sorted(weights.cells.items(), key=_happening_first):
            cases.setdefault(cell[: len(variables)], {})[cell[len(variables) :]] = weight
        for case, cells in cases.items():
            condition = ev.all_of(statement.condition, *map(takes, variables, case))
            yield from self._dependences_given(blocks, condition, cells, weights)

    def _dependences_given(
        self, blocks: tuple[Node, ...], given: Proposition, cells: dict[Cell, Weight], of: Weights
    ) -> Iterator[Gap]:
        ring, total = self.model.ring, sum(cells.values())
        margins: list[dict[ex.Value, Weight]] = [{} for _ in blocks]
        for cell, weight in cells.items():
            for margin, value in zip(margins, cell, strict=True):
                margin[value] = margin.get(value, 0) + weight
        scale = product([total] * (len(blocks) - 1))
        for cell in itertools.product(*margins):
            deadline.check()
            apart = [margin[value] for margin, value in zip(margins, cell, strict=True)]
            difference = product([cells.get(cell, 0), scale]) - product(apart)
            if not ring.is_zero(difference):
                events = list(map(takes, blocks, cell))
                terms = ex.multiply(*[probability(event, given) for event in events])
                why = (
                    f"{self.show(probability(ev.all_of(*events), given))} is "
                    f"{self.show(ring.quotient([cells.get(cell, 0)], [total]))}, and "
                    f"{self.show(terms)} is {self.show(ring.quotient(apart, [total, scale]))}."
                )
                yield Gap(sympy.numer(ring.quotient([difference, *of.above], [])), why)

    def _of_exclusion(self, statement: Disjoint | Partition) -> Iterator[Gap]:
        events = statement.events
        overlap: Proposition = ev.And(events) if len(events) == 2 else ev.AtLeast(2, events)
        excluded = [overlap]
        if isinstance(statement, Partition):
            excluded.append(ev.Not(ev.Or(events)))
        for event in excluded:
            both = ev.all_of(event, statement.condition)
            if (chance := self.model.probability(self._weights((), both))) != 0:
                yield Gap(chance, f"{self.show(probability(both))} is {self.show(chance)}, not 0.")

    def _of_rows(self, statement: Structure) -> Iterator[Gap]:
        rows = as_rows(self.engine, statement)
        if rows is None:
            raise Open
        for row in rows:
            weights = self._weights(row.variables, row.condition)
            if any(isinstance(v, Expr) for cell in (*weights.cells, *row.chances) for v in cell):
                raise Open
            whole, total = self.model.probability(weights), weights.total
            for cell in dict.fromkeys([*row.chances, *weights.cells]) if weights.cells else ():
                found = self.model.ring.quotient([weights.cells.get(cell, 0)], [total])
                stated = to_sympy(row.chances.get(cell, ex.ZERO))
                if (size := tidy((found - stated) * whole)) != 0:
                    term = self.show(probability(row.event(cell), row.condition))
                    yield Gap(size, f"{term} is {self.show(found)}, not {self.show(stated)}.")


def _happening_first(entry: tuple[Cell, Weight]) -> list[bool]:
    """So that an example reads P(A, B) rather than P(not A, not B)."""
    return [value != 1 for value in entry[0]]
