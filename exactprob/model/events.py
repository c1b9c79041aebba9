"""Nodes that hold or do not. The same connectives join events and join statements."""

from collections.abc import Iterator
from typing import Literal

from exactprob.algebra.caching import cached_property
from exactprob.model.expressions import RandomName
from exactprob.model.node import Expr, Node, Proposition, node_class

Relation = Literal["=", "!=", "<", "<=", ">", ">="]

OPPOSITE: dict[Relation, Relation] = {
    "=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
}  # fmt: skip
MIRRORED: dict[Relation, Relation] = {
    "=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<=",
}  # fmt: skip


class Event(RandomName, Proposition):
    """A named event."""


@node_class
class Compare(Proposition):
    """`0 < X < 1` is the And of two of these."""

    relation: Relation
    left: Expr
    right: Expr

    @cached_property
    def children(self) -> tuple[Node, ...]:
        return self.left, self.right


@node_class
class Values(Node):
    items: tuple[Expr, ...]


@node_class
class Integers(Node):
    """The whole numbers from `low` to `high`, either of which may be infinite."""

    low: Expr
    high: Expr


@node_class
class Interval(Node):
    low: Expr
    high: Expr
    includes_low: bool = True
    includes_high: bool = True

    def holding(self, x: Expr) -> Proposition:
        """That x lies in it, as two comparisons."""
        above = Compare(">=" if self.includes_low else ">", x, self.low)
        return And((above, Compare("<=" if self.includes_high else "<", x, self.high)))


@node_class
class RangeOf(Node):
    """The values that a variable takes."""

    variable: Expr


Set = Values | Integers | Interval | RangeOf


@node_class
class Member(Proposition):
    element: Expr
    of: Set


@node_class
class Not(Proposition):
    operand: Proposition


@node_class
class And(Proposition):
    parts: tuple[Proposition, ...]


@node_class
class Or(Proposition):
    parts: tuple[Proposition, ...]


@node_class
class AtLeast(Proposition):
    count: int
    parts: tuple[Proposition, ...]


ALWAYS, NEVER = And(()), Or(())


def conjuncts(event: Proposition) -> Iterator[Proposition]:
    """The parts that must all hold."""
    if isinstance(event, And):
        for part in event.parts:
            yield from conjuncts(part)
    else:
        yield event


def all_of(*events: Proposition) -> Proposition:
    if len(events) == 1 and type(events[0]) is not And:
        return events[0]
    parts = tuple([part for event in events for part in conjuncts(event)])
    return parts[0] if len(parts) == 1 else And(parts)


def any_of(*events: Proposition) -> Proposition:
    parts = tuple(p for event in events for p in (event.parts if type(event) is Or else [event]))
    return parts[0] if len(parts) == 1 else Or(parts)


def complement(event: Proposition) -> Proposition:
    """The opposite of `event`, without a double negation."""
    if isinstance(event, Compare):
        return Compare(OPPOSITE[event.relation], event.left, event.right)
    return event.operand if isinstance(event, Not) else Not(event)
