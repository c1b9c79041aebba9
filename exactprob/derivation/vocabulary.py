"""The names, values and populations in which a question is put, and ways to combine them."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.derivation.sets import EMPTY, Sets
from exactprob.inference import each_value
from exactprob.inference.assumptions import Assumptions
from exactprob.inference.causal.mechanisms import Mechanisms
from exactprob.inference.engine import Engine, engine_of
from exactprob.inference.finite.cells import in_order, takes
from exactprob.inference.lowering import Lowering
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import is_causal
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Expr, Node, Proposition, rewrite, walk
from exactprob.model.statements import Counts
from exactprob.model.terms import Among, Moment, Probability, Term, conditions

MOST_CASES = 12
"""The longest sum of terms that is written out."""


class Vocabulary:
    """A term whose `among` is None is in the population `among`, where the question is asked."""

    def __init__(self, assumptions: Assumptions, among: Among) -> None:
        self.assumptions, self.among, self.scope = assumptions, among, assumptions.scope
        self.parameters, self.fixed = assumptions.parameters, assumptions.parameters.fixed
        self.root = among.root
        self._definitions = {
            name: each.definition
            for name, each in self.scope.names.items()
            if each.definition is not None and each.kind in ("event", "variable")
        }
        self._lowered: dict[Node, Any] = {}
        self.sets = Sets(assumptions, self.lowered)

    @property
    def engine(self) -> Engine:
        return engine_of(self.assumptions)

    @cached_property
    def mechanisms(self) -> Mechanisms:
        """Only where there is a graph."""
        return Mechanisms(self.scope)

    def inferred(self, term: Expr) -> sympy.Expr:
        """The value that the engine gives."""
        return self.engine.answer(term, self.among).value

    def population(self, term: Term) -> Among:
        return term.among or self.among

    def is_named(self, among: Among) -> bool:
        """Whether a term can say that it is in this population."""
        return among == self.among or among.name is not None or among.parent is None

    def moved(self, term: Any, among: Among, **changes: Any) -> Any:
        return replace(term, among=None if among == self.among else among, **changes)

    def placed(self, node: Node, among: Among) -> Any:
        """`node`, stated in `among`, as it is written where the question is asked."""

        def place(part: Node) -> Node | None:
            if not isinstance(part, Term):
                return None
            home, given = part.among or among, part.given
            while home.parent and not self.is_named(home):
                home, given = home.parent, conditions(*given, home.condition)
            unmoved = part.among is None and home == self.among
            return part if unmoved else self.moved(part, home, given=given)

        return node if isinstance(node, Counts | ConditionalTable) else rewrite(node, place)

    def lowered(self, node: Node) -> Any:
        """An event or variable with its definitions written out and fixed parameters put in."""
        if node not in self._lowered:
            lowered = Lowering(self.scope, self.root).node(node)
            self._lowered[node] = self.parameters.put_in(lowered)
        return self._lowered[node]

    def is_causal(self, node: Node) -> bool:
        """Whether there is an intervention in it, or in a definition that it uses."""
        used = self.scope.needed_by(node).values() if self.scope.graph and self._definitions else ()
        return bool(self.scope.graph) and any(map(is_causal, [node, *used]))

    def in_full(self, node: Node) -> Any:
        """A term or statement, lowered, with its population as a condition."""
        return self.parameters.put_in(Lowering(self.scope, self.among).node(node))

    def definition(self, node: Node) -> Any:
        is_name = isinstance(node, ex.Variable | ev.Event)
        return self._definitions.get(vars(node)["name"]) if is_name else None

    def names(self, *nodes: Node) -> frozenset[str]:
        """The undefined names that the nodes come down to."""
        mentioned = frozenset[str]().union(*[node.mentions for node in nodes])
        defined = mentioned.intersection(self._definitions)
        if not defined:
            return mentioned
        return (mentioned - defined) | self.names(*[self._definitions[name] for name in defined])

    def nodes(self, names: Iterable[str]) -> list[Node]:
        return [self.scope.names[name].node for name in in_order(self.assumptions, names)]

    def values(self, variable: Node) -> tuple[ex.Value, ...] | None:
        if isinstance(variable, Proposition):
            return (1, 0)
        names = self.names(variable)
        if not 0 < math.prod(len(self.assumptions.values(name) or ()) for name in names) <= 3_000:
            return None
        found = each_value.range_of(self.assumptions, self.lowered(variable))
        return None if found is None else tuple(found)

    def literal(self, value: ex.Value) -> Expr:
        """A variable's value, spelt as in the facts."""
        node = ex.literal(value)
        return self._spelt.get(node, node) if isinstance(value, Fraction) else node

    @cached_property
    def _spelt(self) -> dict[Node, Expr]:
        parts = (part for fact in self.assumptions.world.facts for part in walk(fact.statement))
        return {part: part for part in parts if isinstance(part, ex.Number) and part.written}

    def cells(
        self, variables: Iterable[Node], within: int, most: int = MOST_CASES
    ) -> list[Proposition] | None:
        """The combinations of values that meet the set `within`; None if there are too many."""
        found: list[tuple[tuple[Proposition, ...], int]] = [((), within)]
        for variable in variables:
            if (values := self.values(variable)) is None or len(values) > 10 * most:
                return None
            events = [takes(variable, value) for value in values]
            if isinstance(variable, ex.Variable):
                events = [ev.Compare("=", variable, self.literal(value)) for value in values]
            found = [
                ((*parts, event), meet)
                for parts, inside in found
                for event in events
                if (meet := self.sets.meet(inside, self.sets.of(event))) != EMPTY
            ]
            if len(found) > most:
                return None
        return [ev.all_of(*parts) for parts, _ in found]

    def assumed(self, term: Term) -> tuple[Proposition, ...]:
        """The events that a term takes for granted: its population's, and its own conditions."""
        own = [part for part in term.given if isinstance(part, Proposition)]
        return (*self.population(term).conditions, *own)

    def both(self, *events: Proposition, within: int) -> Proposition:
        """The events together, less any that the rest make certain."""
        parts = list(dict.fromkeys(p for event in events for p in ev.conjuncts(event)))
        for part in reversed(parts[:]):
            rest = [other for other in parts if other != part]
            if rest and self.sets.implies(self.sets.all_of(rest, within), self.sets.of(part)):
                parts = rest
        return ev.all_of(*parts)

    def key(self, term: Expr) -> Hashable:
        """What two spellings of one term have in common."""
        if isinstance(term, Term) and self.is_causal(term):
            lowered = self.in_full(term)
            return replace(lowered, given=()), frozenset(lowered.given)
        if isinstance(term, Probability | Moment) and not term.given_variables:
            condition = term.condition
            under = (term.among, condition.mentions, self.sets.of(condition))
            if isinstance(term, Probability):
                return term.event.mentions, self.sets.of(term.event), under
            return term.kind, frozenset(map(_unordered, term.arguments)), under
        return term


def observed(events: Iterable[Node]) -> dict[Any, Expr]:
    """The variables that these events set to one value."""
    equations = [e for e in events if isinstance(e, ev.Compare) and e.relation == "="]
    return {each.left: each.right for each in equations if not each.right.is_random}


def _unordered(variable: Node) -> Hashable:
    if isinstance(variable, ex.Mul) and len(set(variable.factors)) == len(variable.factors):
        return frozenset(variable.factors)
    return variable
