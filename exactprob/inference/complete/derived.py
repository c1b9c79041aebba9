"""Events and derived variables as small factors, so that a long sum is folded term by term."""

import itertools
import math
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from exactprob.algebra import deadline
from exactprob.errors import Undecided
from exactprob.inference.complete.elimination import Factor, full_columns
from exactprob.inference.complete.elimination_order import MOST_ENTRIES
from exactprob.inference.finite.cells import point
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, map_children
from exactprob.model.outcomes import NoValue, evaluator

_FEW_CELLS = 64
_A, _B = ex.Variable("a"), ex.Variable("b")
_FIRST, _SECOND = ev.Event("a"), ev.Event("b")

Fold = tuple[Node, Callable[[int, int], int]]
"""How two parts named a and b combine: in general, and quickly for whole numbers."""

_FOLDS: dict[object, Fold] = {
    ex.Add: (ex.Add((_A, _B)), operator.add),
    ex.Mul: (ex.Mul((_A, _B)), operator.mul),
    ev.And: (ev.And((_FIRST, _SECOND)), operator.and_),
    ev.Or: (ev.Or((_FIRST, _SECOND)), operator.or_),
    "min": (ex.Apply("min", (_A, _B)), min),
    "max": (ex.Apply("max", (_A, _B)), max),
}


@dataclass(frozen=True)
class Missing:
    """Stands for the value at an outcome where there is none; harmless if that is impossible."""

    why: str


class _Outcome(dict[Any, Any]):
    def __getitem__(self, name: Any) -> Any:
        value = super().__getitem__(name)
        if type(value) is Missing:
            raise NoValue(value.why)
        return value


class Circuit:
    """Adds a name for each event or variable of one question; an event's values are 0 and 1.

    `joint_table` gives a factor that has all of some names, if there is one: its entries are
    the only cells of those names that matter.
    """

    def __init__(
        self,
        ranges: Mapping[str, Sequence[Any]],
        joint_table: Callable[[frozenset[str]], Factor | None],
    ) -> None:
        self.ranges = dict(ranges)
        self.factors: list[Factor] = []
        self.allowed: dict[str, list[int]] = {}
        self.doubtful: list[str] = []
        self._joint_table = joint_table
        self._names: dict[Node, str] = {}

    def require(self, event: Proposition) -> None:
        """Leave only the outcomes where the event happens."""
        for part in ev.conjuncts(event):
            name, wanted = self._wanted(part)
            values = self.ranges[name]
            before = self.allowed.get(name, range(len(values)))
            self.allowed[name] = [
                i for i in before if values[i] == wanted or type(values[i]) is Missing
            ]
            if any(type(values[i]) is Missing for i in self.allowed[name]):
                self.doubtful.append(name)

    def _wanted(self, event: Proposition) -> tuple[str, Any]:
        for name, value in (point(event) or {}).items():
            if not any(map(isinstance, (value, *self.ranges[name]), itertools.repeat(Expr))):
                return name, value
        return self.name(event), 1

    def name(self, node: Node) -> str:
        """The name that has the value of `node`."""
        if isinstance(node, ex.Indicator):
            node = node.event
        if isinstance(node, ex.Variable | ev.Event):
            return node.name
        if node not in self._names:
            self._names[node] = self._built(node)
        return self._names[node]

    def _built(self, node: Node) -> str:
        names = sorted(node.mentions)
        if len(names) < 2 or math.prod([len(self.ranges[name]) for name in names]) <= _FEW_CELLS:
            return self._evaluated(node, dict(zip(names, names, strict=True)))
        if table := self._joint_table(node.mentions):
            picked = [table.columns[table.names.index(name)] for name in names]
            columns = list(zip(*dict.fromkeys(zip(*picked, strict=True)), strict=True))
            return self._evaluated(node, dict(zip(names, names, strict=True)), columns)
        if isinstance(node, ev.AtLeast):
            most = node.count
            capped = ex.Apply("min", (ex.Add((_A, _B)), ex.Number(most)))
            count = self._folded(node.parts, (capped, lambda a, b: min(a + b, most)))
            return self._evaluated(ev.Compare(">=", _A, ex.Number(most)), {"a": count})
        if fold := _FOLDS.get(node.function if isinstance(node, ex.Apply) else type(node)):
            return self._folded(node.children, fold)
        outer = map_children(node, self._stand_in)
        return self._evaluated(outer, {name: name for name in sorted(outer.mentions)})

    def _stand_in(self, part: Node) -> Node:
        if not part.is_random:
            return part
        if isinstance(part, Expr | Proposition):
            return (ex.Variable if isinstance(part, Expr) else ev.Event)(self.name(part))
        return map_children(part, self._stand_in)

    def _folded(self, parts: Iterable[Node], fold: Fold) -> str:
        total, *others = map(self.name, parts)
        for part in others:
            first, second = self.ranges[total], self.ranges[part]
            if total != part and all(type(value) is int for value in (*first, *second)):
                columns = self._columns([total, part])
                pairs = itertools.product(first, second)
                total = self._added([total, part], columns, itertools.starmap(fold[1], pairs))
            else:
                total = self._evaluated(fold[0], {"a": total, "b": part})
        return total

    def _columns(self, names: list[str]) -> list[list[int]]:
        deadline.check()
        sizes = [len(self.ranges[name]) for name in names]
        size = math.prod(sizes) + sum(len(factor.weights) for factor in self.factors)
        if size > MOST_ENTRIES:
            raise Undecided(
                f"The parts of this expression have more than {MOST_ENTRIES:,} combinations of "
                "values, which is the limit.\nFor repeated trials with one law, use iid(...)."
            )
        return full_columns(sizes)

    def _evaluated(
        self, node: Node, inputs: Mapping[str, str], columns: Sequence[Sequence[int]] | None = None
    ) -> str:
        """`inputs` maps each name in the node to the name here that gives its value."""
        names = list(dict.fromkeys(inputs.values()))
        columns = self._columns(names) if columns is None else columns
        given = [
            map(self.ranges[name].__getitem__, columns[names.index(name)])
            for name in inputs.values()
        ]
        value, results = evaluator(node), list[Any]()
        for i, cell in enumerate(zip(*given, strict=True) if given else [()]):
            if not i & 255:
                deadline.check()
            try:
                result = value(_Outcome(zip(inputs, cell, strict=True)))
            except NoValue as error:
                result = Missing(error.message)
            results.append(int(result) if type(result) is bool else result)
        return self._added(names, columns, results)

    def _added(
        self, names: list[str], columns: Sequence[Sequence[int]], results: Iterable[Any]
    ) -> str:
        positions: dict[Hashable, int] = {}
        column = [positions.setdefault(result, len(positions)) for result in results]
        # No name that a user can write has a line break.
        new = f"\n{len(self.factors):07}"
        self.ranges[new] = tuple(positions)
        self.factors.append(Factor((*names, new), [*columns, column], [1] * len(column)))
        return new
