"""Caps the automaton's counters, to keep it finite. For `count >= 3`, all above 3 are one state."""

import math
from collections import defaultdict
from typing import Any

from exactprob.inference.sequences.automaton.online_statistics import Seen, View
from exactprob.inference.sequences.statistics.canonical import Statistic
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node

CLOCK = ex.Dummy("clock")
Signed = list[tuple[int, Expr]]


class CounterCaps:
    """Above its `cap`, only a counter's remainder by its `modulus` matters, unless it is `exact`.

    A counter is a time, or a count that only grows. `awaited` times matter however late they
    come: their order does, and their differences up to `gap`.
    """

    def __init__(self) -> None:
        self.cap: dict[Node, int] = defaultdict(int)
        self.modulus: dict[Node, int] = defaultdict(lambda: 1)
        self.exact: set[Node] = set()
        self.awaited: set[Node] = set()
        self.gap = 0

    def note(self, node: Node) -> None:
        """Take account of one use."""
        match node:
            case Seen() | ex.Number():
                return
            case Statistic() | ex.Dummy():
                self.exact.update(self._counters(node))
                return
            case ex.Apply("mod", (left, ex.Number(int(modulus)))) if modulus > 0:
                if (found := _signed(left)) is not None:
                    for counter in self._all(found[0], awaited=True):
                        self.modulus[counter] = math.lcm(self.modulus[counter], modulus)
                    return
            case ev.Compare(_, left, right) if self._compared(left, right):
                return
            case ev.Member(element, ev.Values() | ev.Integers() | ev.Interval() as within):
                ends: Any = within.children
                if all(self._compared(element, end) for end in ends):
                    return
        for child in node.children:
            self.note(child)

    def inside(self, statistic: Statistic) -> None:
        """Take account of the uses in a statistic's body and ends."""
        self.note(statistic.body)
        for end in statistic.low, statistic.high:
            counters, constant = _signed(end) or ([], 0)
            if self._all(counters, awaited=True):
                self.gap = max(self.gap, math.ceil(abs(constant)))

    def _compared(self, left: Expr, right: Expr) -> bool:
        if ex.INFINITY in (left, right):
            found = _signed(left if right == ex.INFINITY else right)
            return found is not None and self._all(found[0], awaited=True) is not None
        found = _signed(ex.Add((left, ex.Neg(right))))
        if found is None:
            return False
        parts, constant = found
        if len({sign for sign, _ in parts}) < 2:
            for counter in self._all(parts):
                self.cap[counter] = max(self.cap[counter], math.ceil(abs(constant)))
            return True
        if len(parts) == 2 and all(is_time(part) for _, part in parts):
            self._all(parts, awaited=True)
            self.gap = max(self.gap, math.ceil(abs(constant)))
            return True
        return False

    def _all(self, parts: Signed, awaited: bool = False) -> list[Node]:
        counters = [counter for _, part in parts for counter in self._counters(part)]
        if awaited:
            self.awaited.update(counters)
        return counters

    def _counters(self, node: Expr) -> list[Node]:
        if isinstance(node, ex.Apply):
            found = [_signed(part) or ([], 0) for part in node.arguments]
            counters = [c for parts, _ in found for c in self._all(parts, awaited=True)]
            reach = sum(math.ceil(abs(constant)) for _, constant in found)
            self.cap[CLOCK] = max(self.cap[CLOCK], reach)
            self.gap = max(self.gap, sum(math.ceil(abs(c)) for parts, c in found if parts))
            return counters
        if isinstance(node, Statistic):
            self.inside(node)
        return [CLOCK if isinstance(node, ex.Dummy) else node]


def is_time(node: Node) -> bool:
    """Whether it is an index, a first index, or the least or greatest of such."""
    if isinstance(node, ex.Apply) and node.function in ("min", "max"):
        found = [_signed(part) for part in node.arguments]
        return all(
            f is not None and len(f[0]) < 2 and all(s > 0 and is_time(t) for s, t in f[0])
            for f in found
        )
    return isinstance(node, ex.Dummy) or (isinstance(node, Statistic) and node.method == "first")


def _signed(node: Expr) -> tuple[Signed, Any] | None:
    """A sum of counters, each with its sign, and a constant."""
    match node:
        case ex.Number(value):
            return [], value
        case ex.Neg(operand):
            found = _signed(operand)
            return found and ([(-sign, part) for sign, part in found[0]], -found[1])
        case ex.Add(terms):
            each = [found for term in terms if (found := _signed(term)) is not None]
            if len(each) < len(terms):
                return None
            return [part for parts, _ in each for part in parts], sum(c for _, c in each)
        case Statistic(method="longest_run"):
            return [(1, node)], 0
        case Statistic(
            method="sum", body=ex.Indicator() | Seen(view=View(function=ex.Indicator()))
        ):
            return [(1, node)], 0
    return ([(1, node)], 0) if is_time(node) else None
