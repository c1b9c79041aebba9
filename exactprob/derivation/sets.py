"""Events as sets of outcomes, so that two ways of writing one event are seen to be the same.

A set is the number of a node in a reduced decision diagram, which stays small for the events of
a network whose outcomes could never be listed. A part of an event that is not about a few finite
values counts as a free yes or no: what holds for both answers holds for the true one.
"""

import math
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from exactprob.errors import ExactProbError
from exactprob.inference.finite.cells import Ranges
from exactprob.model import events as ev
from exactprob.model.node import Node, Proposition
from exactprob.model.outcomes import NoValue, evaluator

EMPTY, ALL = 0, 1
_MOST_CELLS = 3_000


class Sets:
    def __init__(self, ranges: Ranges, lowered: Callable[[Node], Any]) -> None:
        self._ranges, self._lowered = ranges, lowered
        self._levels: dict[Any, int] = {}
        self._nodes: list[tuple[float, tuple[int, ...]]] = [(math.inf, ()), (math.inf, ())]
        self._numbers: dict[tuple[float, tuple[int, ...]], int] = {}
        self._events: dict[Node, int] = {}
        self._meets: dict[tuple[int, int], int] = {}
        self._opposites = {EMPTY: ALL, ALL: EMPTY}

    def of(self, event: Proposition) -> int:
        """The set of an event as it was written."""
        found = self._events.get(event)
        if found is None:
            found = self._events[event] = self._built(event)
        return found

    def all_of(self, events: Iterable[Proposition], within: int = ALL) -> int:
        return reduce(self.meet, map(self.of, events), within)

    def any_of(self, events: Iterable[Proposition]) -> int:
        return reduce(self.join, map(self.of, events), EMPTY)

    def meet(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a in (EMPTY, b):
            return a
        if a == ALL:
            return b
        if (a, b) not in self._meets:
            (level, first), (other, second) = self._nodes[a], self._nodes[b]
            if level < other:
                second = (b,) * len(first)
            elif other < level:
                level, first = other, (a,) * len(second)
            self._meets[a, b] = self._node(level, tuple(map(self.meet, first, second)))
        return self._meets[a, b]

    def opposite(self, a: int) -> int:
        if a not in self._opposites:
            level, branches = self._nodes[a]
            self._opposites[a] = self._node(level, tuple(map(self.opposite, branches)))
        return self._opposites[a]

    def join(self, a: int, b: int) -> int:
        return self.opposite(self.without(self.opposite(a), b))

    def without(self, a: int, b: int) -> int:
        return self.meet(a, self.opposite(b))

    def implies(self, a: int, b: int) -> bool:
        return self.meet(a, b) == a

    def _node(self, level: float, branches: tuple[int, ...]) -> int:
        if len(set(branches)) == 1:
            return branches[0]
        if (level, branches) not in self._numbers:
            self._numbers[level, branches] = len(self._nodes)
            self._nodes.append((level, branches))
        return self._numbers[level, branches]

    def _level(self, name: Any) -> int:
        return self._levels.setdefault(name, len(self._levels))

    def _built(self, event: Proposition) -> int:
        match event:
            case ev.And(parts):
                return self.all_of(parts)
            case ev.Or(parts):
                return self.any_of(parts)
            case ev.Not(operand):
                return self.opposite(self.of(operand))
            case ev.AtLeast(count, parts):
                return self._at_least(count, parts)
        lowered = self._lowered(event)
        if lowered != event:
            return self.of(lowered)
        listed = self._listed(event)
        if listed is not None:
            return listed
        if isinstance(event, ev.Compare) and event.relation in ("!=", ">", ">="):
            return self.opposite(self.of(ev.complement(event)))
        return self._node(self._level(event), (EMPTY, ALL))

    def _at_least(self, count: int, parts: tuple[Proposition, ...]) -> int:
        reached = [ALL] + [EMPTY] * max(count, 0)
        for part in map(self.of, parts):
            for k in range(count, 0, -1):
                reached[k] = self.join(reached[k], self.meet(reached[k - 1], part))
        return reached[-1]

    def _listed(self, event: Proposition) -> int | None:
        ranges = {name: self._ranges.values(name) or () for name in sorted(event.mentions)}
        if not 0 < math.prod(map(len, ranges.values())) <= _MOST_CELLS:
            return None
        names, happens = sorted(ranges, key=self._level), evaluator(event)

        def below(outcome: dict[str, Any]) -> int:
            if len(outcome) == len(names):
                try:
                    return ALL if happens(outcome) else EMPTY
                except NoValue:
                    return EMPTY
            name = names[len(outcome)]
            branches = tuple([below({**outcome, name: value}) for value in ranges[name]])
            return self._node(self._level(name), branches)

        try:
            return below({})
        except ExactProbError:
            return None
