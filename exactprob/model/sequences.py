"""Nodes for repeated trials, urns and chains, and for the variables made from them."""

from dataclasses import dataclass

from exactprob.model.expressions import Dummy, RandomName
from exactprob.model.node import Expr, Proposition
from exactprob.model.statements import Law, Structure, Table
from exactprob.model.terms import Term


@dataclass(frozen=True)
class Sequence(RandomName):
    """A whole sequence, by name."""


@dataclass(frozen=True)
class Process(Structure):
    """States how a sequence comes about."""

    sequence: Sequence


@dataclass(frozen=True)
class Iid(Process):
    """Indexed from 1; endless if `size` is None."""

    law: Law
    size: Expr | None = None


@dataclass(frozen=True)
class Draws(Process):
    """Indexed from 1. `urn` counts the items, which are Tuples if they have `attributes`."""

    urn: Table
    size: Expr
    attributes: tuple[str, ...] = ()
    replace: bool = False


@dataclass(frozen=True)
class Chain(Process):
    """Indexed from 0. `step` has a Table for each state; `start` is None if unknown."""

    step: Table
    start: Table | None = None


@dataclass(frozen=True)
class Emitting(Process):
    """Each element depends on all else only through the element of `source` at its index."""

    source: Sequence
    rows: Table


@dataclass(frozen=True)
class Element(Expr):
    """X_i, or one attribute of it."""

    sequence: Sequence
    index: Expr
    attribute: str | None = None


@dataclass(frozen=True)
class Summary(Expr):
    """`X.sum()`, `X.count(6)`, `X.hitting_time(1)`: of the elements in `span`, or of all."""

    sequence: Sequence
    method: str
    arguments: tuple[Expr, ...] = ()
    attribute: str | None = None
    span: tuple[Expr, Expr] | None = None


@dataclass(frozen=True)
class First(Expr):
    """The first index from `low` at which `event` happens; infinite if there is none."""

    index: Dummy
    low: Expr
    event: Proposition


@dataclass(frozen=True)
class Stationary(Term):
    """The probability of `state` under a chain's stationary law."""

    sequence: Sequence
    state: Expr
