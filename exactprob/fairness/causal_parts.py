"""An audit's disparities, split into direct, indirect and spurious parts under a graph."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from exactprob.algebra.numbers import Exact, reduced
from exactprob.api.population import Population
from exactprob.api.variable_makers import flattened
from exactprob.errors import ExactProbError, Inconsistent, Undetermined
from exactprob.fairness.classifier import Classifier
from exactprob.fairness.rates import Group, group_text, listed, named
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph
from exactprob.model.scope import Scope
from exactprob.model.statements import Counts
from exactprob.notation import Reader


def _plain(value: Group) -> Any:
    return value if type(value) in (int, str) else group_text(value)


def table_of(names: Sequence[str], weights: Mapping[tuple[Group, ...], Exact]) -> Counts:
    total = 1 if all(isinstance(w, int) for w in weights.values()) else sum(weights.values())
    cells = [(tuple(map(_plain, k)), reduced(Fraction(w, total))) for k, w in weights.items()]
    return Counts(tuple(map(ex.Variable, names)), tuple((k, ex.literal(w)) for k, w in cells))


@dataclass(frozen=True)
class Causes:
    """A population with a graph, in which the parts are asked for."""

    population: Population
    classifier: Classifier
    notes: tuple[str, ...] = ()

    def parts(self, baseline: Group, group: Group) -> dict[str, Any]:
        found, several = {}, isinstance(self.classifier.groups[0], tuple)
        pair = [tuple(map(_plain, g)) if several else _plain(g) for g in (baseline, group)]
        for part, term in vars(self.classifier.disparity(*pair)).items():
            try:
                found[part] = self.population.value(term)
            except Undetermined:
                found[part] = self.population.bounds(term)
        return found

    def against_first(self, groups: Sequence[Group]) -> Iterator[tuple[Group, Any]]:
        """Each later group, with its parts or the reason that they are missing."""
        for group in groups[1:]:
            try:
                yield group, self.parts(groups[0], group)
            except ExactProbError as error:
                yield group, error.what


class ColumnGraph:
    """A graph whose observed members are columns. The decision's stands for being selected."""

    def __init__(self, text: str, group: object, decision: object) -> None:
        graph = Reader(Scope()).graph(text)
        seen = {x.name.casefold(): x.name for x in graph.members if x.name not in graph.latent}
        *self.groups, self.decision = [
            named(seen, str(column).casefold(), "observed member of the graph called")
            for column in flattened([group, decision])
        ]
        kept = graph.diagram.ancestors([*self.groups, self.decision]).difference(graph.latent)
        self.diagram = graph.diagram.projected(kept)
        self.columns = [name for name in self.diagram.parents if name != self.decision]

    def causes(self, weights: Mapping[tuple[Group, ...], Exact]) -> Causes:
        """`weights` are keyed by the columns' values, and then the decision."""
        diagram, names = self.diagram, [*self.columns, self.decision]
        arrows = [(cause, name) for name, own in diagram.parents.items() for cause in own]
        hidden = [(a, b) for a, own in diagram.siblings.items() for b in own if a < b]
        graph = CausalGraph(tuple(map(ex.Variable, names)), tuple(arrows), tuple(hidden))
        table = table_of(names, weights)

        def under(graph: CausalGraph, *notes: str) -> Causes:
            population = Population(graph, table)
            roles: Any = {"group": self.groups, "prediction": self.decision}
            return Causes(population, Classifier(population=population, **roles), notes)

        with suppress(Inconsistent):
            return under(graph)
        # No arrow is added from the group to a name that the graph has it not affect.
        effects = diagram.descendants(self.groups)
        order = sorted(diagram.parents, key=lambda name: (name == self.decision, name in effects))
        ordered = replace(diagram, parents={name: diagram.parents[name] for name in order})
        added = [
            (a, b) for at, b in enumerate(order) for a in order[:at] if a not in ordered.blanket(b)
        ]
        return under(
            replace(graph, arrows=(*arrows, *added)),
            "The rows do not have exactly the independences that the graph claims, so "
            f"{listed(map(' -> '.join, added), most=10)} had to be allowed too. If the graph is "
            "right, what those arrows carry is sampling noise.",
        )
