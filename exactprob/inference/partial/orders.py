"""Orders in which to write a distribution by the chain rule, and each name's parents in them."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from exactprob.inference.complete.separation import Graph
from exactprob.inference.finite.cells import point
from exactprob.inference.partial.masses import screenings
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition, outermost
from exactprob.model.statements import Independent, Network
from exactprob.model.terms import Conditional

Parents = dict[str, list[str]]
"""Each name's parents, with the names in their order."""

Names = frozenset[str]
Separation = tuple[list[Names], Names]

_ALL_ORDERS_UP_TO = 5
_MOST_ORDERS = 3


def best_orders(
    names: Sequence[str],
    facts: Sequence[Proposition],
    asked: Sequence[Node],
    scopes: Iterable[Iterable[str]],
) -> list[Parents]:
    """Those in which most independence is built in, and most terms are one unknown.

    `scopes` are sets of names whose joint law matters, besides those in the facts and questions.
    """
    joint = {*map(frozenset, scopes), *[s for node in (*facts, *asked) for s in _scopes(node)]}
    apart = [each for fact in facts for each in _separations(fact)]
    pairs = [pair for node in (*facts, *asked) for pair in _conditionings(node)]

    def cost(parents: Parents) -> tuple[int, int]:
        stated = [fact for fact in facts if isinstance(fact, Independent | Network)]
        order = list(parents)
        late = sum(
            order.index(g) > order.index(n) for own, given in pairs for n in own for g in given
        )
        summed = sum(len(ancestors(parents, own | given) - own - given) for own, given in pairs)
        return sum(not is_built_in(parents, fact) for fact in stated), late + summed

    orders: Iterable[Sequence[str]] = itertools.permutations(names)
    if len(names) > _ALL_ORDERS_UP_TO:
        members = [
            n for f in facts if isinstance(f, Network) for m in f.members for n in m.mentions
        ]
        orders = [_causes_first([*members, *names], pairs), [*dict.fromkeys([*members, *names])]]
    graphs: dict[Any, Parents] = {}
    for parents in (_parents(order, joint, apart) for order in orders):
        graphs.setdefault(frozenset((name, *sorted(own)) for name, own in parents.items()), parents)
    return sorted(graphs.values(), key=cost)[:_MOST_ORDERS]


def ancestors(parents: Parents, names: Iterable[str]) -> set[str]:
    """The names and all that they descend from."""
    found = set(names)
    for name in reversed(parents):
        if name in found:
            found.update(parents[name])
    return found


def is_built_in(parents: Parents, fact: Proposition) -> bool:
    """Whether every distribution with these parents has the independence that `fact` states."""
    if not isinstance(fact, Independent | Network):
        return False
    if point(fact.condition) is None or not all(map(_is_plain, fact.given_variables)):
        return False
    graph, given = Graph(parents), _names(*fact.given)
    for blocks, known in _blocks(fact):
        if known is None:
            return False
        free = [_names(block) - given - known for block in blocks]
        for i, block in enumerate(free):
            if not graph.tied(block, given | known).isdisjoint(frozenset().union(*free[:i])):
                return False
    return True


def _blocks(fact: Independent | Network) -> Iterator[tuple[Sequence[Any], Names | None]]:
    """Blocks that are independent, and the names given which, if those are whole names."""
    if isinstance(fact, Independent):
        yield fact.blocks, frozenset()
        return
    for member, others, parents in screenings(fact):
        yield (ex.Tuple(others), member), _names(*parents) if all(map(_is_plain, parents)) else None


def _separations(fact: Proposition) -> Iterator[Separation]:
    """Sets of whole names that the fact makes independent, given other whole names."""
    if isinstance(fact, Independent | Network) and all(map(_is_plain, fact.given_variables)):
        for blocks, known in _blocks(fact) if fact.condition == ev.ALWAYS else ():
            if known is not None:
                items = [b.items if isinstance(b, ex.Tuple) else (b,) for b in blocks]
                whole = [_names(*filter(_is_plain, each)) for each in items]
                yield whole, known | _names(*fact.given)


def _parents(order: Sequence[str], scopes: set[Names], apart: list[Separation]) -> Parents:
    """A name needs as parents only earlier ones with which it shares a scope.

    A distribution with just those has the same law on each scope as any other, as on a junction
    tree. Stated independence then takes more of them away.
    """
    found = {}
    for name in reversed(order):
        parents = {other for scope in scopes if name in scope for other in scope} - {name}
        scopes = {scope for scope in scopes if name not in scope} | {frozenset(parents)}
        own = [
            (b, frozenset().union(*[o for o in blocks if o is not b]) - given, given)
            for blocks, given in apart
            for b in blocks
            if name in b and name not in given
        ]
        count = -1
        while count != len(parents):
            count = len(parents)
            for block, others, given in own:
                if given <= parents <= block | others | given:
                    parents -= others
        found[name] = [other for other in order if other in parents]
    return dict(reversed(found.items()))


def _scopes(node: Node) -> list[Names]:
    """Sets of names, on whose joint laws alone a statement or quantity depends."""
    if isinstance(node, Conditional) or node.is_random:
        return [node.mentions]
    return [scope for child in node.children for scope in _scopes(child)]


def _conditionings(node: Node) -> Iterator[tuple[Names, Names]]:
    """The names that each term or table is about, and those that it is conditional on."""
    for part in outermost(node, Conditional):
        given = _names(*part.given)
        if not isinstance(part, Network):
            yield part.mentions - given, given


def _causes_first(names: Sequence[str], pairs: list[tuple[Names, Names]]) -> list[str]:
    left, order = list(dict.fromkeys(names)), []
    while left:
        waiting = {name for own, given in pairs if not given.isdisjoint(left) for name in own}
        order.append(next((name for name in left if name not in waiting), left[0]))
        left.remove(order[-1])
    return order


def _is_plain(node: Node) -> bool:
    inner = node.event if isinstance(node, ex.Indicator) else node
    return isinstance(inner, ex.Variable | ev.Event)


def _names(*nodes: Node) -> Names:
    return Names().union(*[node.mentions for node in nodes])
