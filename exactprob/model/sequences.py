"""Nodes for repeated trials, urns and chains, and for the variables made from them."""

from exactprob.algebra.caching import cached_property
from exactprob.model.events import Integers, Values
from exactprob.model.expressions import Dummy, RandomName
from exactprob.model.node import Expr, Node, node_class
from exactprob.model.statements import Law, Structure, Table
from exactprob.model.terms import Term


class Sequence(RandomName):
    """A whole sequence, by name."""


@node_class
class Process(Structure):
    """States how a sequence comes about, given any variables in its arguments."""

    sequence: Sequence


@node_class
class Iid(Process):
    """Indexed from 1; endless if `size` is None."""

    law: Law
    size: Expr | None = None


@node_class
class Draws(Process):
    """Indexed from 1. If `size` is None they go on until the urn is empty.

    `urn` is a set with one of each item, a Table of counts, or a Table with a set for each
    attribute: one item for each combination. Counted items are Tuples if they have `attributes`.
    """

    urn: Table | Values | Integers
    size: Expr | None = None
    attributes: tuple[str, ...] = ()
    replace: bool = False


@node_class
class Chain(Process):
    """Indexed from 0. `step` has a Table for each state; `start` is None if unknown."""

    step: Table
    start: Table | None = None


@node_class
class Emitting(Process):
    """Each element depends on all else only through the element of `source` at its index."""

    source: Sequence
    rows: Table


@node_class
class Element(Expr):
    """X_i, or one attribute of it."""

    sequence: Sequence
    index: Expr
    attribute: str | None = None

    is_random = True

    @cached_property
    def children(self) -> tuple[Node, ...]:
        return self.sequence, self.index


@node_class
class Slice(Node):
    """The elements from `low` to `high`, both included, or one attribute of each.

    An end that is None is that end of the sequence.
    """

    sequence: Sequence
    low: Expr | None = None
    high: Expr | None = None
    attribute: str | None = None


@node_class
class AtIndex(Node):
    """`i: X_i = X_{i-1}`: an event or variable at each index whose elements all exist."""

    index: Dummy
    body: Node


@node_class
class Summary(Expr):
    """`X.sum()`, `X.count(6)`, `X.first(i: X_i > X_{i-1})`."""

    of: Slice
    method: str
    arguments: tuple[Node, ...] = ()


@node_class
class LongRun(Term):
    """The "stationary" or the "limiting" probability of a state of a chain."""

    sequence: Sequence
    method: str
    state: Expr
