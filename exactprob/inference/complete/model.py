"""The distribution that connected facts give when their tables are multiplied together."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.algebra.polynomials import Ring, Weight
from exactprob.inference.complete.derived import Circuit, Missing
from exactprob.inference.complete.elimination import Factor, eliminate
from exactprob.inference.complete.stated_tables import NodeFamily, Sorter
from exactprob.inference.complete.table_factors import TableFactors, table_of
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import in_order
from exactprob.inference.finite.space import Cell, Space
from exactprob.inference.independence import Graph, Independences, Names
from exactprob.inference.results import Premise
from exactprob.model.expressions import Number
from exactprob.model.networks import ancestors
from exactprob.model.node import Node, Proposition
from exactprob.model.outcomes import NoValue
from exactprob.model.symbolic import to_sympy


class Weights(NamedTuple):
    """A cell's probability is its weight, times all of `above`, over all of `below`."""

    cells: dict[Cell, Weight]
    above: list[Weight]
    below: list[Weight]

    @property
    def total(self) -> Weight:
        return sum(self.cells.values())


class Model:
    """The tables that the facts give. They need not be complete, nor the facts imply this model.

    `determined` answers only where every distribution that fits agrees with it.
    """

    def __init__(self, engine: Engine, premises: Sequence[Premise]) -> None:
        self.names = frozenset[str]().union(*[p.statement.mentions for p in premises])
        self.space = Space(engine.values, in_order(engine, self.names))
        sorter = Sorter(engine, self.space, premises)
        self.families, self.others = sorter.families, sorter.others
        self.owners = {name: family for family in self.families for name in family.subjects}
        self.formulas = {
            chance: to_sympy(chance)
            for family in self.families
            for line in family.lines.values()
            for chance in line.chances.values()
            if type(chance) is not Number
        }
        self.ring = Ring(self.formulas.values())
        self._parents = {name: family.parents for name, family in self.owners.items()}
        self._ranks = {family: rank for rank, family in enumerate(self.families)}
        self._tables: dict[NodeFamily, TableFactors] = {}

    def table(self, family: NodeFamily) -> TableFactors:
        if family not in self._tables:
            self._tables[family] = table_of(family, self.space, self.ring, self.formulas)
        return self._tables[family]

    @cached_property
    def graph(self) -> Graph:
        members = [(f, i, name) for f in self.families for i, name in enumerate(f.subjects)]
        return Graph({name: (*f.parents, *f.subjects[:i]) for f, i, name in members})

    @cached_property
    def never_negative(self) -> set[sympy.Expr]:
        """The symbolic entries of the tables, each without its numeric factor."""
        return {
            self.ring.quotient([weight], [table.denominator]).as_content_primitive()[1]
            for table in map(self.table, [family for family in self.families if family.lines])
            for weight in table.filled.weights
            if type(weight) is not int
        }

    @cached_property
    def _independences(self) -> Independences:
        return Independences([premise.statement for premise in self.others], self.space)

    def ancestry(self, names: Iterable[str]) -> list[NodeFamily]:
        """The families of the names and of their ancestors, parents first."""
        found = {self.owners[name] for name in ancestors(self._parents, names)}
        return sorted(found, key=self._ranks.__getitem__)

    def factorises(self, names: frozenset[str]) -> bool:
        """Whether the facts state all the independence that multiplying the tables uses."""
        if not self.owners.keys() >= names:
            return False
        families = self.ancestry(names)
        needed = names.union(*[family.parents for family in families])
        parents = {needed.intersection(family.subjects): family.parents for family in families}
        return _factorises(parents, self._independences)

    def is_determined(self, names: frozenset[str], event: Proposition) -> bool:
        """Whether the facts fix the probability of each cell of the names, within the event."""
        if not self.factorises(names):
            return False
        families = self.ancestry(names)
        if all(table.known is table.filled for table in map(self.table, families)):
            return True
        # Entries that are not stated do no harm if they carry no weight.
        known = self._weights(families, (), event, stated_only=True)
        filled = self._weights(families, (), event)
        return bool(self.probability(known) == self.probability(filled))

    def determined(self, variables: Sequence[Node], event: Proposition) -> Weights | None:
        """As `weights`, but None unless the facts leave no choice."""
        names = event.mentions.union(*[variable.mentions for variable in variables])
        return self.weights(variables, event) if self.is_determined(names, event) else None

    def weights(self, variables: Sequence[Node], event: Proposition) -> Weights:
        """The weight of each cell of the variables together with the event; zeros are left out."""
        names = event.mentions.union(*[variable.mentions for variable in variables])
        return self._weights(self.ancestry(names), variables, event)

    def _weights(
        self,
        families: list[NodeFamily],
        variables: Sequence[Node],
        event: Proposition,
        *,
        stated_only: bool = False,
    ) -> Weights:
        tables = [self.table(family) for family in families]
        ranges = {name: self.space.ranges[name] for family in families for name in family.subjects}
        circuit = Circuit(ranges, self._joint_table)
        circuit.require(event)
        keep = [*map(circuit.name, variables), *circuit.doubtful]
        above, positions = eliminate(
            [*[table.known if stated_only else table.filled for table in tables], *circuit.factors],
            {name: len(values) for name, values in circuit.ranges.items()},
            circuit.allowed,
            keep,
            symbolic=bool(self.ring.atoms),
        )
        cells, values = {}, [circuit.ranges[name] for name in keep]
        for at, weight in () if any(map(self.ring.is_zero, above)) else positions.items():
            if not self.ring.is_zero(weight):
                cell = tuple([each[i] for each, i in zip(values, at, strict=True)])
                for value in cell:
                    if type(value) is Missing:
                        raise NoValue(value.why)
                cells[cell[: len(variables)]] = weight
        return Weights(cells, above, [table.denominator for table in tables])

    def _joint_table(self, names: frozenset[str]) -> Factor | None:
        family = self.owners[min(names)]
        return self.table(family).filled if names.issubset(family.subjects) else None

    def probability(self, weights: Weights, weight: Weight = None) -> sympy.Expr:
        """The probability that one weight stands for, or that all do together."""
        weight = weights.total if weight is None else weight
        return self.ring.quotient([weight, *weights.above], weights.below)


def _factorises(families: Mapping[Names, Sequence[str]], independences: Independences) -> bool:
    """Whether the joint law must be the product of each set's law given its parents.

    It is if the sets can be taken off one by one, each having no child left, and being
    independent of all that is left given its parents.
    """
    graphs = (each for each in independences.stated if isinstance(each, Graph))
    if len(families) < 2 or any(_is_part_of(families, graph) for graph in graphs):
        return True
    left = {name for names in families for name in names}
    children = Counter(name for parents in families.values() for name in parents)
    pending = list(families)
    while pending:
        deadline.check()
        for i in reversed(range(len(pending))):
            names = pending[i]
            childless = not any(children[name] for name in names)
            if childless and independences.separates(names, left - names, set(families[names])):
                break
        else:
            return False
        left -= pending.pop(i)
        children.subtract(families[names])
    return True


def _is_part_of(families: Mapping[Names, Sequence[str]], graph: Graph) -> bool:
    return not graph.given and all(
        len(names) == 1 and name in graph.parents and {*graph.parents[name]} == {*parents}
        for names, parents in families.items()
        for name in names
    )
