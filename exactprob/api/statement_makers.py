"""Makes statements of structure."""

from exactprob import printing
from exactprob.api.handles import Either, Event, Statement
from exactprob.api.variable_makers import flattened
from exactprob.errors import Misuse
from exactprob.model import expressions as ex
from exactprob.model.causes import Do
from exactprob.model.handle import Arguments
from exactprob.model.node import Node, Unread
from exactprob.model.scope import Scope
from exactprob.model.sequences import Process
from exactprob.model.statements import Disjoint, Independent, Network, Partition
from exactprob.notation import Reader


def _random(read: Arguments, thing: object) -> Node:
    node: Node = read.node(thing)
    if isinstance(node, Process):
        return node.sequence
    if not (node.is_random or isinstance(node, Unread)):
        raise Misuse(f"{thing!r} is not an event, a variable or a sequence.")
    return node


def independent(*xs: object, given: object = None) -> Statement:
    """Mutual independence of events, variables and sequences. A tuple counts as one block.

    >>> from exactprob import events
    >>> T_1, T_2, D = events("T_1 T_2 D")
    >>> print(independent(T_1, T_2, given=D))
    independent(T_1, T_2 | D)
    """
    things = flattened(xs) if len(xs) == 1 else xs
    if len(things) < 2 and not any(isinstance(thing, str) for thing in things):
        raise Misuse("independent needs two or more events, variables or sequences.")
    if isinstance(things[-1], Either) and given is None:
        raise Misuse(
            'In independent(a, b | c), the bar could mean "given" or "or". '
            "Write independent(a, b, given=c) or independent(a, any_of(b, c))."
        )
    read = Arguments()
    blocks = [
        ex.Tuple(tuple(map(read.expr, thing)))
        if isinstance(thing, tuple | list)
        else _random(read, thing)
        for thing in things
    ]
    return Statement(Independent(tuple(blocks), given=read.given(given)), read.declarations)


def disjoint(*events: object) -> Statement:
    """No two of the events happen together.

    >>> print(disjoint("A", "B"))
    disjoint(A, B)
    """
    read = Arguments()
    return Statement(Disjoint(tuple(map(read.proposition, flattened(events)))), read.declarations)


def partition(*events: object) -> Statement:
    """Exactly one of the events happens.

    >>> print(partition("A", "B", "C"))
    partition(A, B, C)
    """
    read = Arguments()
    return Statement(Partition(tuple(map(read.proposition, flattened(events)))), read.declarations)


def network(*variables: object) -> Statement:
    """Each depends on those before it only through what its facts condition on.

    Give it along with those facts.

    >>> from exactprob import Population
    >>> Population(
    ...     "P(A) = 1/2", "P(B | A) = 1/3", "P(B | not A) = 0",
    ...     "P(C | B) = 1/4", "P(C | not B) = 0", network("A", "B", "C"),
    ... ).P("C | A")
    1/12
    """
    read = Arguments()
    members = tuple(_random(read, variable) for variable in flattened(variables))
    return Statement(Network(members), read.declarations)


def graph(text: str) -> Statement:
    """The fact that these are all the direct causes. It also takes dagitty's `dag { ... }`.

    >>> print(graph("X <- Z -> Y; X <-> Y"))
    graph Z -> X, Z -> Y, X <-> Y
    """
    if not isinstance(text, str):
        raise Misuse(f'graph takes text such as "Z -> X, X -> Y", and {text!r} is not text.')
    # It stays text, since the other facts settle which of its members are events.
    return Statement(Unread(printing.text(Reader(Scope()).graph(text))), {})


def do(*settings: object) -> Event:
    """An intervention, which stands among the conditions of a term or a statement.

    >>> from exactprob import P, indicators
    >>> X, Y, Z = indicators("X Y Z")
    >>> print(P(Y == 1, given=[do(X == 1), Z == 0]))
    P(Y = 1 | do(X = 1), Z = 0)
    """
    from exactprob.notation.interventions import settings_of

    read = Arguments()
    return Event(Do(settings_of(map(read.proposition, settings))), read.declarations)
