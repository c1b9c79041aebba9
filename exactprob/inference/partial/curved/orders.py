"""Orders in which to write a distribution by the chain rule, and each name's parents in them."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from exactprob.inference import independence
from exactprob.inference.finite.space import Space
from exactprob.inference.independence import Graph, Independences, Names, Statement
from exactprob.model.networks import ancestors
from exactprob.model.node import Node, Proposition, outermost
from exactprob.model.statements import Network
from exactprob.model.terms import Conditional

Parents = dict[str, list[str]]
"""Each name's parents, with the names in their order."""

_ALL_ORDERS_UP_TO = 5
_MOST_ORDERS = 3


def best_orders(
    space: Space,
    facts: Sequence[Proposition],
    asked: Sequence[Node],
    scopes: Iterable[Iterable[str]],
) -> list[Parents]:
    """Those in which most independence is built in, and most terms are one unknown.

    `scopes` are sets of names whose joint law matters, besides those in the facts and questions.
    """
    joint = {*map(frozenset, scopes), *[s for node in (*facts, *asked) for s in _scopes(node)]}
    names, stated = list(space.ranges), [fact for fact in facts if isinstance(fact, Statement)]
    separates = cache(Independences(stated, space).separates)
    pairs = [pair for node in (*facts, *asked) for pair in _conditionings(node)]

    def cost(parents: Parents) -> tuple[int, int]:
        order, graph = list(parents), Graph(parents)
        links = [(cause, name) for own, given in pairs for name in own for cause in given]
        late = sum(order.index(cause) > order.index(name) for cause, name in links)
        terms = [own | given for own, given in pairs]
        summed = sum(len(ancestors(parents, term) - term) for term in terms)
        return sum(not independence.is_implied(f, graph, space) for f in stated), late + summed

    orders: Iterable[Sequence[str]] = itertools.permutations(names)
    if len(names) > _ALL_ORDERS_UP_TO:
        networks = [fact for fact in facts if isinstance(fact, Network)]
        members = [name for each in networks for m in each.members for name in m.mentions]
        orders = [_causes_first([*members, *names], pairs), [*dict.fromkeys([*members, *names])]]
    graphs: dict[frozenset[tuple[str, ...]], Parents] = {}
    for parents in (_parents(order, joint, separates) for order in orders):
        graphs.setdefault(frozenset((name, *sorted(own)) for name, own in parents.items()), parents)
    return sorted(graphs.values(), key=cost)[:_MOST_ORDERS]


def _parents(
    order: Sequence[str], scopes: set[Names], separates: Callable[[Names, Names, Names], bool]
) -> Parents:
    """A name needs as parents only earlier ones with which it shares a scope.

    A distribution with just those has the same law on each scope as any other, as on a junction
    tree. Stated independence then takes more of them away.
    """
    found = {}
    for name in reversed(order):
        parents = {other for scope in scopes if name in scope for other in scope} - {name}
        scopes = {scope for scope in scopes if name not in scope} | {frozenset(parents)}
        for other in order:
            rest = Names(parents - {other})
            if other in parents and separates(Names([name]), Names([other]), rest):
                parents.remove(other)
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
        given = Names().union(*[each.mentions for each in part.given])
        if not isinstance(part, Network):
            yield part.mentions - given, given


def _causes_first(names: Sequence[str], pairs: list[tuple[Names, Names]]) -> list[str]:
    left, order = list(dict.fromkeys(names)), []
    while left:
        waiting = {name for own, given in pairs if not given.isdisjoint(left) for name in own}
        order.append(next((name for name in left if name not in waiting), left[0]))
        left.remove(order[-1])
    return order
