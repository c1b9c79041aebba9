"""Which events say that someone is in a group, is positive, or is selected."""

import itertools
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from exactprob import printing
from exactprob.api.embedded_text import as_variable
from exactprob.api.handles import Term
from exactprob.api.population import population_in
from exactprob.api.query_context import QueryContext
from exactprob.errors import Misuse, Undetermined
from exactprob.fairness import rates as rt
from exactprob.fairness.data_columns import refuse_too_many
from exactprob.fairness.labels import named_labels
from exactprob.fairness.rates import Group, listed
from exactprob.inference import each_value
from exactprob.inference.finite.cells import takes
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.handle import Arguments
from exactprob.model.node import Node, Proposition, Unread
from exactprob.model.scope import Declarations, Scope
from exactprob.model.terms import Probability, probability

T = TypeVar("T")
Sides = tuple[Proposition, Proposition]
"""The negative event, and the positive one."""


@dataclass
class Names:
    """Reads a caller's variables. Only a population can read text, or find undeclared values."""

    context: QueryContext | None = None
    read: Arguments = field(default_factory=Arguments)

    @property
    def scope(self) -> Scope:
        return Scope(self.read.declarations)

    def node(self, thing: object, role: str) -> Any:
        """An event or a variable."""
        if isinstance(thing, str) and self.context is not None:
            population = population_in(self.context)
            if thing.isidentifier() or thing in population:
                thing = population[thing]
            else:
                self.context, (thing, *_), _ = self.context.listing([thing], None)
                self.read.declare(self.context.scope.needed_by(thing))
        node = self.read.node(thing)
        if isinstance(node, Unread):
            raise Misuse(
                f"{role}={thing!r} is text, which only a population can read.\n"
                "Give a variable or an event, or add population=."
            )
        if not node.is_random:
            raise Misuse(f"{role}= takes a variable or an event, and {thing!r} is neither.")
        return node

    def values(self, node: Node) -> tuple[ex.Value, ...] | None:
        if isinstance(node, Proposition):
            return (0, 1)
        declared = self.read.declarations.get(getattr(node, "name", ""))
        if declared and declared.values:
            return declared.values
        if declared and isinstance(declared.definition, ex.Cases):
            values = [value for value, _ in declared.definition.branches]
            if not any(value.is_random for value in values):
                return tuple(dict.fromkeys(map(ex.value_of, values)))
        if self.context is None:
            return None
        own = self.context.knowing(self.context.scope.declaring(self.read.declarations))
        return each_value.range_of(own.engine, own.engine.lower(node, own.among))

    def listed_values(self, node: Node) -> tuple[ex.Value, ...]:
        if (values := self.values(node)) is None:
            raise Misuse(
                f"This needs the values of {printing.text(node)}, which are not known to be "
                'finitely many.\nDeclare them, as in Variable("R", values=[0.2, 0.8]), or give the '
                "classifier a population= whose facts do."
            )
        return values

    def may_occur(self, event: Proposition) -> bool:
        with suppress(Undetermined):
            chance = Term(probability(event), self.read.declarations)
            return self.context is None or population_in(self.context).value(chance) != 0
        return True

    def _value(self, node: Node, given: object) -> ex.Value:
        """A value of a variable, given as itself or by its label."""
        labelled = {word: value for value, word in self.labels(node)}
        value = ex.value_of(self.read.value(given))
        value = labelled.get(value, value) if isinstance(value, str) else value
        known = self.values(node)
        return value if known is None else rt.named({v: v for v in known}, value, "value")

    def group(self, attributes: tuple[Node, ...], given: object) -> Group:
        if len(attributes) == 1:
            return self._value(attributes[0], given)
        if not isinstance(given, tuple) or len(given) != len(attributes):
            raise Misuse(f"A group is a tuple of {len(attributes)} values, and {given!r} is not.")
        return tuple(map(self._value, attributes, given))

    def combinations(self, attributes: tuple[Node, ...]) -> list[Group]:
        ranges = [self.listed_values(node) for node in attributes]
        refuse_too_many(math.prod(map(len, ranges)), [printing.text(node) for node in attributes])
        return list(ranges[0] if len(ranges) == 1 else itertools.product(*ranges))

    def sides(self, node: Node, positive: object) -> Sides:
        values = self.values(node)
        binary = values is not None and set(values) <= {0, 1}
        if positive is None and not binary:
            shown = printing.text(node)
            known = f"has the values {listed(values)}" if values else "may take any value"
            raise Misuse(
                f"{shown} {known}, so the positive one must be named.\n"
                f"Add positive=, or give an event, such as {shown} == 1."
            )
        named = named_labels(positive)
        # An event, or a model's 0 and 1 beside outcomes in words, needs no label.
        unlabelled = binary and not dict(self.labels(node)) and isinstance(named[0], str)
        plain = positive is None or isinstance(node, Proposition) or unlabelled
        yes = [1] if plain else [self._value(node, value) for value in named]
        no = [value for value in ((0, 1) if binary else values or ()) if value not in yes]
        event = ev.any_of(*[takes(node, value) for value in yes])
        return takes(node, no[0]) if len(no) == 1 else ev.complement(event), event

    def labels(self, node: Node) -> tuple[tuple[ex.Value, str], ...]:
        declared = self.read.declarations.get(getattr(node, "name", ""))
        return declared.labels if declared else ()


def membership(attributes: tuple[Node, ...], group: Group) -> Proposition:
    values = group if len(attributes) > 1 else (group,)
    return ev.all_of(*map(takes, attributes, values))


@dataclass(frozen=True)
class Roles:
    """`complete` says that `groups` has every combination of the attributes' values."""

    attributes: tuple[Node, ...]
    groups: Mapping[Group, Proposition]
    complete: bool
    outcome: Sides | None
    decision: Sides | None
    score: Any
    declarations: Declarations
    context: QueryContext | None = field(compare=False)
    features: tuple[Node, ...] | None
    per_individual: bool

    def names(self) -> Names:
        names = Names(self.context)
        names.read.declare(self.declarations)
        return names

    @property
    def block(self) -> Node:
        """The attributes as one variable."""
        several = len(self.attributes) > 1
        return ex.Tuple(tuple(map(as_variable, self.attributes))) if several else self.attributes[0]

    @property
    def compared(self) -> Proposition:
        return ev.ALWAYS if self.complete else ev.any_of(*self.groups.values())

    @property
    def is_score_alone(self) -> bool:
        return self.decision is None and self.score is not None

    def predictions(self) -> list[Proposition]:
        """Being selected; or for a score with no threshold, having each of its values."""
        if not self.is_score_alone:
            return [self.event(rt.SELECTED)]
        return [takes(self.score, value) for value in self.names().listed_values(self.score)]

    def event(self, cells: rt.Cells) -> Proposition:
        """Being in one of these cells of the confusion matrix."""
        if cells == rt.EVERY_CELL:
            return ev.ALWAYS
        if cells in (rt.NEGATIVE, rt.POSITIVE):
            return _given(self.outcome, "an outcome=")[cells == rt.POSITIVE]
        if cells in (rt.REJECTED, rt.SELECTED):
            needed = "a prediction=, or a threshold= for its score"
            return _given(self.decision, needed)[cells == rt.SELECTED]
        rows, columns = (rt.NEGATIVE, rt.POSITIVE), (rt.REJECTED, rt.SELECTED)
        pairs = [(rows[cell // 2], columns[cell % 2]) for cell in sorted(cells, reverse=True)]
        return ev.any_of(*[ev.all_of(*map(self.event, pair)) for pair in pairs])

    def share(self, event: rt.Cells, given: rt.Cells, group: Group = None) -> Probability:
        member = ev.ALWAYS if group is None else self.groups[group]
        return probability(self.event(event), self.event(given), member)

    def scored(self) -> Any:
        return _given(self.score, "a score=")


def _given(role: T | None, needed: str) -> T:
    if role is None:
        raise Misuse(f"This needs more than the classifier was told. Give it {needed}.")
    return role
