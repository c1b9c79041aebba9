"""The cells that some names can be in, given their ranges and which events exclude each other."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping

from exactprob.errors import Undecided, Undefined
from exactprob.inference.finite.cells import point
from exactprob.model.events import ALWAYS, Event
from exactprob.model.expressions import Tuple, Value
from exactprob.model.node import Node, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.statements import Disjoint, Partition, Structure

Cell = tuple[Value, ...]
"""A value for each of some names."""

_MOST_SEARCHED = 4096


class Space:
    """Events that exclude each other always go together here, as if they were one variable."""

    def __init__(
        self, values: Callable[[str], tuple[Value, ...] | None], names: Iterable[str]
    ) -> None:
        self.ranges = {name: own for name in names if (own := values(name))}
        self._groups: dict[str, tuple[tuple[str, ...], list[Cell]]] = {}

    def exclude(self, statement: Partition | Disjoint) -> bool:
        """Take in a statement about plain events that are in no other group, if it is one."""
        names = tuple(sorted(statement.mentions))
        plain = all(type(event) is Event for event in statement.events)
        if statement.given or not plain or len(names) != len(statement.events):
            return False
        if not self._groups.keys().isdisjoint(names):
            return False
        cells: list[Cell] = [tuple(int(name == one) for name in names) for one in names]
        if isinstance(statement, Disjoint):
            cells.append((0,) * len(names))
        self._groups.update(dict.fromkeys(names, (names, cells)))
        return True

    def is_finite(self, node: Node) -> bool:
        return self.ranges.keys() >= node.mentions

    def widened(self, names: Iterable[str]) -> tuple[str, ...]:
        """The names and those that go with them, in the order that cells use."""
        if not self._groups:
            return tuple(sorted(names))
        return tuple(name for group, _ in self._units(names) for name in group)

    def _units(self, names: Iterable[str]) -> list[tuple[tuple[str, ...], list[Cell]]]:
        units = dict(
            self._groups.get(name) or ((name,), [(value,) for value in self.ranges[name]])
            for name in names
        )
        return sorted(units.items(), key=lambda unit: unit[0])

    def count(self, names: tuple[str, ...]) -> int:
        if not self._groups:
            return math.prod([len(self.ranges[name]) for name in names])
        return math.prod(len(cells) for _, cells in self._units(names))

    def cells(self, names: tuple[str, ...]) -> Iterator[Cell]:
        """Every cell of widened names."""
        if not self._groups:
            return itertools.product(*[self.ranges[name] for name in names])
        each = itertools.product(*[cells for _, cells in self._units(names)])
        return (sum(parts, ()) for parts in each)

    def where(self, event: Proposition) -> tuple[tuple[str, ...], list[Cell]] | None:
        """The event's widened names and the cells where it happens, if that is quick to tell."""
        if event == ALWAYS:
            return (), [()]
        names = self.widened(event.mentions)
        if self._groups.keys().isdisjoint(names) and (at := point(event)) and self._has(at):
            return names, [tuple([at[name] for name in names])]
        if self.count(names) > _MOST_SEARCHED:
            return None
        happens = evaluator(event)
        try:
            cells = self.cells(names)
            return names, [cell for cell in cells if happens(dict(zip(names, cell, strict=True)))]
        except (Undecided, Undefined):
            return None

    def _has(self, outcome: Mapping[str, Value]) -> bool:
        return all(value in self.ranges[name] for name, value in outcome.items())

    def context(self, statement: Structure) -> tuple[frozenset[str], tuple[str, ...], Cell] | None:
        """All names that the conditions fix, those that its events fix, and at which cell.

        None if the conditions tell less than the values of the names in them.
        """
        where = self.where(statement.condition) if self.is_finite(statement.condition) else None
        variables = statement.given_variables
        if where is None or len(where[1]) != 1:
            return None
        if any(self.told_by(x) < x.mentions for x in variables):
            return None
        return frozenset(where[0]).union(*[x.mentions for x in variables]), where[0], where[1][0]

    def told_by(self, node: Node) -> frozenset[str]:
        """The names whose values are known once a variable, an event or a tuple is."""
        if isinstance(node, Tuple):
            return frozenset[str]().union(*map(self.told_by, node.items))
        return node.mentions if self._tells_apart(node) else frozenset()

    def _tells_apart(self, node: Node) -> bool:
        """Whether knowing a variable or event is the same as knowing all the names in it."""
        if not node.children:
            return True
        names = tuple(node.mentions)
        if not self.is_finite(node):
            return False
        ranges = [self.ranges[name] for name in names]
        if (size := math.prod(map(len, ranges))) > _MOST_SEARCHED:
            return False
        value, cells = evaluator(node), itertools.product(*ranges)
        try:
            return size == len({value(dict(zip(names, cell, strict=True))) for cell in cells})
        except (Undecided, Undefined):
            return False
