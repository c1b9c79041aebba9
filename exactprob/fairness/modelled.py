"""The figures of an audit as questions to a population."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import sympy

from exactprob import printing
from exactprob.api.handles import Term, wrap
from exactprob.api.population import Population, context_of
from exactprob.api.variable_makers import flattened
from exactprob.errors import Undefined
from exactprob.fairness import rates as rt
from exactprob.fairness.causal_parts import Causes
from exactprob.fairness.classifier import Classifier
from exactprob.fairness.counted import group_notes
from exactprob.fairness.evidence import Evidence
from exactprob.fairness.rates import Cells, Group, listed
from exactprob.fairness.roles import membership
from exactprob.model import events as ev
from exactprob.model.node import Node, Proposition
from exactprob.model.scope import Declarations
from exactprob.model.terms import Probability, conditions, probability


@dataclass(frozen=True, kw_only=True)
class Modelled(Evidence):
    """`inside` narrows every question to one stratum, and `compared` to some of the groups."""

    population: Population
    classifier: Classifier
    declarations: Declarations
    layers: Mapping[Group, Proposition]
    inside: Proposition = ev.ALWAYS
    compared: Proposition = ev.ALWAYS

    def _value(self, term: Probability, *more: Proposition) -> sympy.Expr:
        narrowed = replace(term, given=conditions(*term.given, self.inside, *more))
        try:
            return self.population.value(Term(narrowed, self.declarations))
        except Undefined:
            return sympy.nan

    def size(self, cells: Cells, group: Group) -> sympy.Expr:
        roles = self.classifier._roles
        member = ev.ALWAYS if group is None else roles.groups[group]
        return self._value(probability(ev.all_of(roles.event(cells), member)), self.compared)

    def share(self, event: Cells, given: Cells, group: Group) -> sympy.Expr:
        term = self.classifier._roles.share(event, given, group)
        return self._value(term, self.compared if group is None else ev.ALWAYS)

    def within(self, stratum: Group) -> Self:
        inside = self.layers[stratum]
        return replace(self, inside=inside, stratum=None, strata=(), notes=(), causes=None)

    def among(self, groups: tuple[Group, ...]) -> Self:
        roles = self.classifier._roles
        members = {group: roles.groups[group] for group in groups}
        classifier = Classifier._of(replace(roles, groups=members, complete=False))
        compared = ev.any_of(*members.values())
        return replace(self, groups=groups, classifier=classifier, compared=compared)

    def model(self) -> tuple[Population, Classifier]:
        event = ev.all_of(self.inside, self.compared)
        if event == ev.ALWAYS:
            return self.population, self.classifier
        return self.population.where(wrap(event, self.declarations)), self.classifier


def modelled(population: Population, stratum: object, **options: Any) -> Modelled:
    classifier = Classifier(population=population, **options)
    roles = classifier._roles
    names = roles.names()
    layers = tuple(
        names.node(x, "stratum") for x in flattened([] if stratum is None else [stratum])
    )
    strata = {at: membership(layers, at) for at in (names.combinations(layers) if layers else ())}

    def show(node: Node) -> str:
        return printing.text(node, names.scope)

    def occurring(events: Mapping[Group, Proposition]) -> tuple[Group, ...]:
        return tuple(group for group, event in events.items() if names.may_occur(event))

    evidence = Modelled(
        attributes=tuple(map(show, roles.attributes)),
        groups=classifier.groups,
        outcome=roles.outcome and show(roles.outcome[1]),
        rule=show(roles.event(rt.SELECTED)),
        stratum=listed(map(show, layers)) or None,
        strata=occurring(strata),
        labels=dict(names.labels(roles.block)),
        population=population,
        classifier=classifier,
        declarations=names.read.declarations,
        layers=strata,
        causes=Causes(population, classifier) if context_of(population).scope.graph else None,
    )
    # As with rows, a combination of attributes that nobody has is reported and not compared.
    if len(roles.attributes) > 1 and (groups := occurring(roles.groups)) != evidence.groups:
        kept = evidence.among(groups)
        return replace(kept, compared=ev.ALWAYS, notes=tuple(group_notes(groups)))
    return evidence
