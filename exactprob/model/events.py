"""Nodes that hold or do not. The same connectives join events and join statements."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from exactprob.model.expressions import RandomName
from exactprob.model.node import Expr, Node, Proposition

Relation = Literal["=", "!=", "<", "<=", ">", ">="]

OPPOSITE: dict[Relation, Relation] = {
    "=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
}  # fmt: skip
MIRRORED: dict[Relation, Relation] = {
    "=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<=",
}  # fmt: skip


@dataclass(frozen=True)
class Event(RandomName, Proposition):
    """A named event."""


@dataclass(frozen=True)
class Compare(Proposition):
    """`0 < X < 1` is the And of two of these."""

    relation: Relation
    left: Expr
    right: Expr


@dataclass(frozen=True)
class Values(Node):
    items: tuple[Expr, ...]


@dataclass(frozen=True)
class Integers(Node):
    """The whole numbers from `low` to `high`, either of which may be infinite."""

    low: Expr
    high: Expr


@dataclass(frozen=True)
class Interval(Node):
    low: Expr
    high: Expr
    includes_low: bool = True
    includes_high: bool = True


@dataclass(frozen=True)
class RangeOf(Node):
    """The values that a variable takes."""

    variable: Expr


Set = Values | Integers | Interval | RangeOf


@dataclass(frozen=True)
class Member(Proposition):
    element: Expr
    of: Set


@dataclass(frozen=True)
class Not(Proposition):
    operand: Proposition


@dataclass(frozen=True)
class And(Proposition):
    parts: tuple[Proposition, ...]


@dataclass(frozen=True)
class Or(Proposition):
    parts: tuple[Proposition, ...]


@dataclass(frozen=True)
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
    parts = tuple(part for event in events for part in conjuncts(event))
    return parts[0] if len(parts) == 1 else And(parts)


def any_of(*events: Proposition) -> Proposition:
    parts = tuple(p for event in events for p in (event.parts if type(event) is Or else [event]))
    return parts[0] if len(parts) == 1 else Or(parts)


def complement(event: Proposition) -> Proposition:
    """The opposite of `event`, without a double negation."""
    if isinstance(event, Compare):
        return Compare(OPPOSITE[event.relation], event.left, event.right)
    return event.operand if isinstance(event, Not) else Not(event)
