"""Finds the statements to cite for the independence that a line of working uses."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from exactprob.algebra.caching import cached_property
from exactprob.derivation.sets import ALL, EMPTY
from exactprob.derivation.vocabulary import Vocabulary, observed
from exactprob.inference.finite.cells import point, takes
from exactprob.inference.independence import Graph, Independences, Statement, items
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph, is_causal
from exactprob.model.node import Node, Proposition
from exactprob.model.statements import Independent, Network, Structure
from exactprob.model.terms import Among

Nodes = tuple[Node, ...]
Events = tuple[Proposition, ...]


class Independence:
    def __init__(
        self, known: Vocabulary, stated: Iterable[tuple[Proposition, Among]], possible: int
    ) -> None:
        self.known, self.possible, self.graph = known, possible, known.scope.graph
        premises = known.assumptions.premises if self.graph else ()
        self._implied = [p.statement for p in premises if isinstance(p.fact.statement, CausalGraph)]
        every = [(s, at) for s, at in stated if isinstance(s, Statement) and self.are_observed(s)]
        self.stated = every + [(s, known.root) for s in self._implied if isinstance(s, Statement)]
        self._blocks: dict[tuple[int, Node], frozenset[int] | None] = {}

    def of(self, left: Nodes, right: Nodes, given: Events) -> Proposition | None:
        """A statement that makes `left` and `right` independent where `given` happens.

        Where it takes several, this is their conjunction.
        """
        if not self.are_observed(*left, *right, *given):
            return None
        blocks: Any = [ex.Tuple(side) for side in (left, right)]  # type: ignore[arg-type]
        if self.graph and self.by_graph(Independent((*blocks,), given=given), self.known.root):
            return self.graph
        for statement, among in self.stated:
            by: Any = self._by_network if isinstance(statement, Network) else self._by_blocks
            if by(statement, among, left, right, given):
                return self.graph if statement in self._implied else statement
        return self._by_closure(left, right, given) if len(self.stated) > 1 else None

    def are_observed(self, *nodes: Node) -> bool:
        """What has an intervention in it, or in its definition, is no function of its names."""
        parts = (x for node in nodes for x in (node, *self.known.scope.needed_by(node).values()))
        return not (self.graph and any(map(is_causal, parts)))

    def by_graph(self, claim: Proposition, among: Among) -> bool:
        from exactprob.derivation.separations import holds

        return holds(claim, self.known.scope, among)

    @cached_property
    def _closures(self) -> dict[Among, tuple[Independences, dict[Statement, Statement]]]:
        """For each population, the closure of its lowered statements, and how each was written."""
        known, written = self.known, dict[Among, dict[Statement, Statement]]()
        for statement, among in self.stated:
            lowered = replace(statement, given=tuple(map(known.lowered, statement.given)))
            if isinstance(lowered, Independent):
                lowered = replace(lowered, blocks=tuple(map(known.lowered, lowered.blocks)))
            written.setdefault(among, {})[lowered] = statement
        return {
            among: (Independences.among(own, lambda name: known.values(*known.nodes([name]))), own)
            for among, own in written.items()
        }

    def _by_closure(self, left: Nodes, right: Nodes, given: Events) -> Proposition | None:
        """Beyond those of a statement's population, the conditions must give names their values."""
        known, sets = self.known, self.known.sets
        for among, (closure, written) in self._closures.items():
            values = [p for p in given if p not in among.conditions and point(known.lowered(p))]
            wanted = sets.all_of([*among.conditions, *values], self.possible)
            if sets.all_of(given, self.possible) == wanted and (
                used := closure.reasons(*[known.names(*side) for side in (left, right, values)])
            ):
                return ev.all_of(*[written[statement] for statement in used])
        return None

    def _applies(self, statement: Structure, among: Among, given: list[Proposition]) -> bool:
        """Whether `given` is just the statement's condition, at one value of its variables."""
        known, sets = self.known, self.known.sets
        here = sets.all_of(given, self.possible)
        wanted = sets.all_of([*among.conditions, statement.condition], self.possible)
        for variable in statement.given_variables:
            options = [part for part in given if variable in observed([part])]
            options = options or [takes(variable, v) for v in known.values(variable) or ()]
            value = next((v for v in map(sets.of, options) if sets.implies(here, v)), EMPTY)
            wanted = sets.meet(wanted, value)
        return here == wanted

    def _by_blocks(
        self, statement: Independent, among: Among, left: Nodes, right: Nodes, given: Events
    ) -> bool:
        first, second = self._within(statement, left), self._within(statement, right)
        if first is None or second is None or first & second:
            return False
        parts = [(part, self._within(statement, [part])) for part in given]
        if not self._applies(statement, among, [part for part, blocks in parts if blocks is None]):
            return False
        # A condition on several blocks ties them together.
        for _ in parts:
            first = first.union(*[blocks for _, blocks in parts if blocks and blocks & first])
        return not first & second

    def _within(self, statement: Independent, nodes: Iterable[Node]) -> frozenset[int] | None:
        """The blocks of which the nodes are functions; None if they depend on anything else."""
        found: frozenset[int] = frozenset()
        for node in nodes:
            key = (id(statement), node)
            if key not in self._blocks:
                self._blocks[key] = self._blocks_of(statement, node)
            if (blocks := self._blocks[key]) is None:
                return None
            found |= blocks
        return found

    def _blocks_of(self, statement: Independent, node: Node) -> frozenset[int] | None:
        if not node.is_random:
            return frozenset()
        sets = self.known.sets
        for index, block in enumerate(statement.blocks):
            for item in items(block):
                item = item.event if isinstance(item, ex.Indicator) else item
                if item == node:
                    return frozenset([index])
                if isinstance(item, Proposition) and isinstance(node, Proposition):
                    own = sets.of(item)
                    if own not in (EMPTY, ALL) and sets.of(node) in (own, sets.opposite(own)):
                        return frozenset([index])
        if isinstance(node, ex.RandomName):
            definition = self.known.definition(node)
            return None if definition is None else self._within(statement, [definition])
        return self._within(statement, node.children)

    def _by_network(
        self, network: Network, among: Among, left: Nodes, right: Nodes, given: Events
    ) -> bool:
        parents, names = parents_in(network), self.known.names
        own = [part for part in given if names(part) <= parents.keys()]
        if not self._applies(network, among, [part for part in given if part not in own]):
            return False
        values = [part for part in own if point(self.known.lowered(part))]
        fixed, loose = names(*values), names(*[part for part in own if part not in values])
        first, second = names(*left) - fixed, names(*right) - fixed
        if not first | second <= parents.keys():
            return False
        graph, sides = Graph(parents), [(first, second), (second, first)]
        return any(graph.separates(one, other | loose, fixed) for one, other in sides)

    def network(self, names: frozenset[str], given: Events) -> Network | None:
        """A network that has all these names, and applies just where `given` happens."""
        for statement, among in self.stated if self.are_observed(*given) else ():
            fits = isinstance(statement, Network) and names <= parents_in(statement).keys()
            if fits and self._applies(statement, among, list(given)):
                assert isinstance(statement, Network)
                return statement
        return None


def parents_in(network: Network) -> dict[str, tuple[str, ...]]:
    names = [member.name for member in network.members if isinstance(member, ex.RandomName)]
    complete = network.parents is not None and len(names) == len(network.members)
    return dict(zip(names, network.parents or (), strict=True)) if complete else {}
