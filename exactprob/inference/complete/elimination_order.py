"""Plans an elimination, and sizes it before any arithmetic is done."""

import heapq
import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from exactprob.algebra import deadline
from exactprob.errors import Undecided

MOST_ENTRIES = 2_000_000
MOST_PRODUCTS = 200_000_000
_CROWDED = 64
_PRODUCTS_WORTH_ONE_MORE_PLAN = 150

Names = frozenset[str]
Neighbours = dict[str, set[str]]


class Merge(NamedTuple):
    """Multiply two tables and sum out all but `kept`. The result gets the next free number."""

    first: int
    second: int | None
    kept: Names


class MergeOrder:
    """The steps for one order of elimination, with upper bounds on their cost."""

    def __init__(
        self, shapes: Sequence[tuple[Names, int]], sizes: Mapping[str, int], keep: Names
    ) -> None:
        self.scopes = [names for names, _ in shapes]
        self.entries = [entries for _, entries in shapes]
        self.steps: list[Merge] = []
        self.products = self.largest = 0
        self.last: int | None = None
        self._size, self._keep = sizes.__getitem__, keep
        self._holders: dict[str, set[int]] = {name: set() for name in sizes}
        for i, names in enumerate(self.scopes):
            for name in names:
                self._holders[name].add(i)

    def following(self, order: list[str]) -> "MergeOrder":
        for name in order:
            if self._holders[name]:
                self._merge(self._holders[name])
        if self._keep:
            self.last = self._merge({i for name in self._keep for i in self._holders[name]})
        return self

    def _merge(self, tables: set[int]) -> int:
        first, *others = sorted(tables, key=self.entries.__getitem__)
        if not others and not self.scopes[first] <= self._keep:
            return self._step(first, None)
        for second in others:
            first = self._step(first, second)
        return first

    def _step(self, first: int, second: int | None) -> int:
        size, holders, new = self._size, self._holders, len(self.scopes)
        names, products = self.scopes[first], self.entries[first]
        if second is not None:
            others, entries = self.scopes[second], self.entries[second]
            products = min(
                products * min(entries, math.prod(map(size, others - names))),
                entries * math.prod(map(size, names - others)),
            )
            names |= others
        kept = []
        for name in names:
            holders[name] -= {first, second}
            if holders[name] or name in self._keep:
                holders[name].add(new)
                kept.append(name)
        self.scopes.append(frozenset(kept))
        self.entries.append(min(products, math.prod(map(size, kept))))
        self.steps.append(Merge(first, second, self.scopes[new]))
        self.products += products
        self.largest = max(self.largest, self.entries[new])
        return new


def plan(shapes: Sequence[tuple[Names, int]], sizes: Mapping[str, int], keep: Names) -> MergeOrder:
    """A good way to sum out all but `keep`, from each table's names and number of entries."""
    hidden = [name for name in sizes if name not in keep]
    if len(hidden) > 2:
        hidden = _greedy(shapes, sizes, hidden, _weight)
    best = MergeOrder(shapes, sizes, keep).following(hidden)
    if best.products > _PRODUCTS_WORTH_ONE_MORE_PLAN * len(sizes):
        other = MergeOrder(shapes, sizes, keep).following(_greedy(shapes, sizes, hidden, _fill))
        best = min(best, other, key=lambda each: each.products)
    if best.largest > MOST_ENTRIES or best.products > MOST_PRODUCTS:
        raise Undecided(
            f"This needs a table of up to {_about(best.largest)} entries and "
            f"{_about(best.products)} multiplications; the limits are {MOST_ENTRIES:,} and "
            f"{MOST_PRODUCTS:,}.\nAsk about fewer variables, or give some of them values."
        )
    return best


def _about(count: int) -> str:
    return f"{count:,}" if count < 10**12 else f"10^{math.log10(count):.0f}"


def _weight(near: set[str], graph: Neighbours, sizes: Mapping[str, int]) -> int:
    """The size of the table that is left."""
    return math.prod(map(sizes.__getitem__, near))


def _fill(near: set[str], graph: Neighbours, sizes: Mapping[str, int]) -> int:
    """The number of pairs newly tied together, and then the size of the table."""
    return (sum([len(near - graph[name]) - 1 for name in near]) << 64) + _weight(near, graph, sizes)


def _greedy(
    shapes: Sequence[tuple[Names, int]],
    sizes: Mapping[str, int],
    hidden: list[str],
    cost: Callable[[set[str], Neighbours, Mapping[str, int]], int],
) -> list[str]:
    graph: Neighbours = {name: set() for name in sizes}
    for names, _ in shapes:
        for name in names:
            graph[name] |= names
    for name, near in graph.items():
        near.discard(name)

    def score(name: str) -> float:
        return cost(graph[name], graph, sizes) if len(graph[name]) < _CROWDED else math.inf

    scores = {name: score(name) for name in hidden}
    heap = sorted((value, name) for name, value in scores.items())
    order = []
    while scores:
        value, name = heapq.heappop(heap)
        if scores.get(name) != value:
            continue
        order.append(name)
        del scores[name]
        near = graph.pop(name)
        if len(near) > 8:
            deadline.check()
        for other in near:
            graph[other] |= near
            graph[other] -= {name, other}
        for other in near:
            if other in scores and (value := score(other)) != scores[other]:
                scores[other] = value
                heapq.heappush(heap, (value, other))
    return order
