"""An audit's disparities, split into direct, indirect and spurious parts under a graph."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from exactprob.algebra.numbers import Exact
from exactprob.api.population import Population
from exactprob.api.variable_makers import flattened
from exactprob.errors import ExactProbError, Inconsistent, Misuse, Undetermined
from exactprob.fairness.classifier import Classifier
from exactprob.fairness.rates import Group, group_text, listed, named
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph, Edge
from exactprob.model.scope import Declaration, Scope
from exactprob.model.statements import Counts
from exactprob.notation import Reader


def _plain(value: Group) -> Any:
    return value if type(value) in (int, str) else group_text(value)


def table_of(names: Sequence[str], weights: Mapping[tuple[Group, ...], Exact]) -> list[Any]:
    """The facts that give each name's values, and their joint table."""
    total = 1 if all(isinstance(w, int) for w in weights.values()) else sum(weights.values())
    cells = {(*map(_plain, k),): ex.literal(Fraction(w, total)) for k, w in weights.items()}
    values = [tuple(dict.fromkeys(column)) for column in zip(*cells, strict=True)]
    ranges = [Declaration(name, "variable", own) for name, own in zip(names, values, strict=True)]
    return [*ranges, Counts(tuple(map(ex.Variable, names)), tuple(cells.items()))]


class Causes(NamedTuple):
    """A population with a graph, in which the parts are asked for."""

    population: Population
    classifier: Classifier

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
        graph: Any = Scope().meeting(Reader(Scope()).graph(text)).graph
        seen = {x.name.casefold(): x.name for x in graph.members if x.name not in graph.latent}
        roles = [str(column).casefold() for column in flattened([group, decision])]
        *self.group, self.decision = [named(seen, x, "member of the graph called") for x in roles]
        self.graph, self.kept = graph, graph.diagram.ancestors([*self.group, self.decision])
        # No arrow that is added in this order makes the group a cause of any but the decision.
        effects = graph.diagram.descendants(self.group)
        for name in graph.diagram.in_order(effects & self.kept & {*graph.latent})[:1]:
            raise Misuse(
                f"{name} is latent, and lies between the group and the decision, so no rows can "
                "tell its part from the direct one.\nDraw its causes' arrows to its effects."
            )
        columns = graph.diagram.in_order(self.kept - {*graph.latent, self.decision})
        self.columns = sorted(columns, key=effects.__contains__)

    def causes(self, weights: Mapping[tuple[Group, ...], Exact]) -> tuple[Causes, list[str]]:
        """With any note. `weights` are keyed by the columns' values, and then the decision."""
        graph, names = self.graph, [*self.columns, self.decision]
        members = tuple(map(ex.Variable, graph.diagram.in_order(self.kept)))
        edges = [(*filter(self.kept.issuperset, x),) for x in (graph.arrows, graph.confounded)]
        latent = tuple(self.kept.intersection(graph.latent))

        def allowing(*added: Edge) -> Causes:
            drawn = CausalGraph(members, (*edges[0], *added), edges[1], latent)
            own = Population(drawn, table_of(names, weights))
            return Causes(own, Classifier(group=self.group, prediction=names[-1], population=own))

        with suppress(Inconsistent):
            return allowing(), []
        seen = graph.diagram.projected(names)
        seen = replace(seen, parents={name: seen.parents[name] for name in names})
        added = [(a, b) for a, b in itertools.combinations(names, 2) if a not in seen.blanket(b)]
        return allowing(*added), [
            "The rows do not have exactly the independences that the graph claims, so the parts "
            f"of a disparity also allow {listed(map(' -> '.join, added), most=10)}."
        ]
