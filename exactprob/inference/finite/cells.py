"""The outcomes of some finite names, and what events and variables are on each."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from operator import and_, or_
from typing import Any, Protocol, Self

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.errors import Undecided
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.outcomes import NoValue, evaluator
from exactprob.model.scope import Scope

MOST_CELLS = 1 << 20


class Ranges(Protocol):
    """The names, and the values of those that have finitely many."""

    @property
    def scope(self) -> Scope: ...

    def values(self, name: str) -> tuple[ex.Value, ...] | None: ...


class Cells:
    """Every combination of the names' values, the last name changing fastest.

    A set of cells is a mask: an int whose bit i stands for cell i. An event's values are 0 and 1.
    """

    def __init__(self, ranges: Mapping[str, tuple[ex.Value, ...]]) -> None:
        self.ranges = dict(ranges)
        self.names = tuple(ranges)
        self.size = math.prod(map(len, ranges.values()))
        if self.size > MOST_CELLS:
            raise Undecided(
                f"These {len(ranges)} variables have about 10^{math.log10(self.size):.0f} "
                f"outcomes together, and the limit is {MOST_CELLS:,}.\n"
                "Ask about fewer variables, or state how they are independent."
            )
        self.everything = (1 << self.size) - 1

    @classmethod
    def of(cls, known: Ranges, names: Iterable[str]) -> Self | None:
        """The cells of `names`, in order of first mention; None unless all have finite ranges."""
        ranges = {}
        for name in in_order(known, names):
            if (values := known.values(name)) is None:
                return None
            ranges[name] = values
        return cls(ranges)

    def __iter__(self) -> Iterator[dict[str, ex.Value]]:
        for i, values in enumerate(itertools.product(*self.ranges.values())):
            if not i & 1023:
                deadline.check()
            yield dict(zip(self.names, values, strict=True))

    def values(self, variable: Node, where: Proposition = ev.ALWAYS) -> list[Any]:
        """The different values that the variable has, on the cells where the event happens."""
        value, happens = evaluator(variable), evaluator(where)
        found: dict[ex.Value, None] = {}
        for outcome in self:
            with suppress(NoValue):  # cases are used only where their gaps are impossible
                if happens(outcome):
                    found[value(outcome)] = None
        return list(found)

    def mask(self, event: Proposition) -> int:
        """The cells on which the event happens."""
        match event:
            case ev.And(parts):
                return reduce(and_, map(self.mask, parts), self.everything)
            case ev.Or(parts):
                return reduce(or_, map(self.mask, parts), 0)
            case ev.Not(operand):
                return self.everything ^ self.mask(operand)
        happens = evaluator(event)
        part = Cells({name: self.ranges[name] for name in self.names if name in event.mentions})
        if part.size == self.size:
            return int("".join(["01"[happens(outcome)] for outcome in self])[::-1], 2)
        return reduce(or_, (self.at(outcome) for outcome in part if happens(outcome)), 0)

    def at(self, outcome: Mapping[str, ex.Value]) -> int:
        """The cells on which some of the names have the given values."""
        mask = self.everything
        for name, value in outcome.items():
            first, shifts = self._masks[name]
            mask &= first << shifts[value] if value in shifts else 0
        return mask

    @cached_property
    def _masks(self) -> dict[str, tuple[int, dict[ex.Value, int]]]:
        """For each name, the mask of its first value, and the shift that gives each value's."""
        masks, run = {}, self.size
        for name, values in self.ranges.items():
            period, run = run, run // len(values)
            first = int(("0" * (period - run) + "1" * run) * (self.size // period), 2)
            masks[name] = first, {value: i * run for i, value in enumerate(values)}
        return masks


def in_order(known: Ranges, names: Iterable[str]) -> list[str]:
    """The names in order of first mention."""
    wanted = set(names)
    if len(wanted) < 2:
        return list(wanted)
    declared = [name for name in known.scope.names if name in wanted]
    return declared + sorted(wanted.difference(declared))


def takes(variable: Node, value: ex.Value) -> Proposition:
    """The event that a variable has a value; an event has the value 1 if it happens."""
    if isinstance(variable, ex.Indicator):
        variable = variable.event
    if isinstance(variable, Expr):
        return ev.Compare("=", variable, ex.literal(value))
    assert isinstance(variable, Proposition)
    return variable if value == 1 else ev.complement(variable) if value == 0 else ev.NEVER


def point(event: Proposition) -> dict[str, ex.Value] | None:
    """The value of each name, if the event just says that some names have certain values."""
    found: dict[str, ex.Value] = {}
    value: ex.Value
    for part in ev.conjuncts(event):
        match part:
            case ev.Compare("=", ex.Variable(name), ex.Number(value) | ex.Label(value)):
                pass
            case ev.Event(name):
                value = 1
            case ev.Not(ev.Event(name)):
                value = 0
            case ev.Compare("=", ex.Variable(name), other) if not other.is_random:
                value = evaluator(other)({})
            case ev.Compare("=", other, ex.Variable(name)) if not other.is_random:
                value = evaluator(other)({})
            case _:
                return None
        if found.setdefault(name, value) != value:
            return None
    return found
