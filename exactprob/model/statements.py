"""Nodes for statements of structure, laws and tables.

A comparison of terms is a statement too, and an event stated as a fact happens for certain.
"""

from dataclasses import dataclass

from exactprob.model.events import Set
from exactprob.model.expressions import Dummy, Value
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.terms import Conditional


@dataclass(frozen=True)
class Table(Node):
    """A dictionary: the chances of a Categorical, an urn's counts, a chain's rows."""

    entries: tuple[tuple[Expr, Node], ...]


@dataclass(frozen=True)
class Formula(Node):
    """A function of `dummies` that is `body` where `on` holds, and zero elsewhere."""

    dummies: tuple[Dummy, ...]
    body: Expr
    on: Proposition


@dataclass(frozen=True)
class Law(Node):
    """A family of `exactprob.laws`, with each argument under its keyword."""

    family: str
    arguments: tuple[tuple[str, Node], ...]


@dataclass(frozen=True)
class Structure(Conditional, Proposition):
    """A statement that applies wherever its condition is possible."""


@dataclass(frozen=True)
class Follows(Structure):
    """`variable` is a Tuple for a joint law."""

    variable: Expr
    law: Law


@dataclass(frozen=True)
class Independent(Structure):
    """Mutual independence. A block is an event, a variable, a Tuple of those, or a sequence."""

    blocks: tuple[Node, ...]


@dataclass(frozen=True)
class Disjoint(Structure):
    events: tuple[Proposition, ...]


@dataclass(frozen=True)
class Partition(Structure):
    events: tuple[Proposition, ...]


@dataclass(frozen=True)
class Network(Structure):
    """Each member depends on the earlier ones only through its parents.

    `parents` has the names that each member's facts condition on, among the facts given along
    with this one. It is None until a population has taken those facts.
    """

    members: tuple[Node, ...]
    parents: tuple[tuple[str, ...], ...] | None = None


@dataclass(frozen=True)
class Counts(Structure):
    """A joint table of variables or events (as 0 and 1); a cell that is not listed is zero.

    Entries that are all whole numbers are counts, to be divided by their total. Any others are
    probabilities, and must add up to 1.
    """

    variables: tuple[Node, ...]
    cells: tuple[tuple[tuple[Value, ...], Expr], ...]


@dataclass(frozen=True)
class Possible(Structure):
    """What `where` states: the event can be conditioned on."""

    event: Proposition


@dataclass(frozen=True)
class ForAll(Proposition):
    index: Dummy
    of: Set
    statement: Proposition

    is_random = False
