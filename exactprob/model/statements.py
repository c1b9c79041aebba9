"""Nodes for statements of structure, laws and tables.

A comparison of terms is a statement too, and an event stated as a fact happens for certain.
"""

from exactprob.model.events import Set
from exactprob.model.expressions import Dummy, Value
from exactprob.model.node import Expr, Node, Proposition, node_class
from exactprob.model.terms import Conditional


@node_class
class Table(Node):
    """A dictionary: the chances of a Categorical, an urn's counts, a chain's rows."""

    entries: tuple[tuple[Expr, Node], ...]


@node_class
class Formula(Node):
    """A function of `dummies` that is `body` where `on` holds, and zero elsewhere."""

    dummies: tuple[Dummy, ...]
    body: Expr
    on: Proposition


@node_class
class Law(Node):
    """A family of `exactprob.laws`, with each argument under its keyword."""

    family: str
    arguments: tuple[tuple[str, Node], ...]


class Structure(Conditional, Proposition):
    """A statement that applies wherever its condition is possible."""


@node_class
class Follows(Structure):
    """`variable` is a Tuple for a joint law."""

    variable: Expr
    law: Law


@node_class
class Independent(Structure):
    """Mutual independence. A block is an event, a variable, a Tuple of those, or a sequence."""

    blocks: tuple[Node, ...]


@node_class
class Disjoint(Structure):
    events: tuple[Proposition, ...]


@node_class
class Partition(Structure):
    events: tuple[Proposition, ...]


@node_class
class Network(Structure):
    """Each member depends on the earlier ones only through its parents.

    `parents` has the names that each member's facts condition on, among the facts given along
    with this one. It is None until a population has taken those facts.
    """

    members: tuple[Node, ...]
    parents: tuple[tuple[str, ...], ...] | None = None


@node_class
class Counts(Structure):
    """A joint table of variables or events (as 0 and 1); a cell that is not listed is zero.

    Entries that are all whole numbers are counts, to be divided by their total. Any others are
    probabilities, and must add up to 1.
    """

    variables: tuple[Node, ...]
    cells: tuple[tuple[tuple[Value, ...], Expr], ...]


@node_class
class Possible(Structure):
    """What `where` states: the event can be conditioned on."""

    event: Proposition


@node_class
class ForAll(Proposition):
    index: Dummy
    of: Set
    statement: Proposition

    is_random = False
