"""A variable and a condition, compiled into registers, tests and sources."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from exactprob.algebra.caching import cached_property
from exactprob.algebra.polynomials import Weight
from exactprob.inference.sequences.automaton.accumulators import NEVER
from exactprob.inference.sequences.automaton.counter_caps import CounterCaps
from exactprob.inference.sequences.automaton.online_statistics import View
from exactprob.inference.sequences.automaton.registers import Register, Registers, Values
from exactprob.inference.sequences.automaton.transitions import Source
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import Statistic
from exactprob.model.node import Expr, Node, Proposition


@dataclass
class Weighed:
    """The sum of value × weight in `table` is the mean on the condition, times `total`.

    `mass` is the weight of the condition.
    """

    table: dict[Any, Weight]
    mass: Weight
    total: Weight
    method: str


Outcomes = tuple[Iterable[tuple[Values, Weight]], Weight]
"""The weight of each combination of some statistics, and the total of all outcomes."""


@dataclass
class Part:
    """Sequences that have to be followed side by side, and what concerns them alone.

    `required` has, for each index, the views that must be 1 there.
    """

    sources: list[Source]
    registers: list[Register]
    checks: list[Proposition] = field(default_factory=list)
    required: dict[int, tuple[str, ...]] = field(default_factory=dict)


class Question:
    """`value` and `checks` are in the names of registers; `rewards` are sums left out of them."""

    def __init__(
        self,
        setting: Processes,
        value: Expr,
        conditions: list[Proposition],
        required: list[tuple[int, View]],
        rewards: tuple[Statistic, ...] = (),
    ) -> None:
        self.setting = setting
        self.ceilings = CounterCaps()
        self.registers = Registers(self.ceilings)
        self.required: dict[int, tuple[str, ...]] = {}
        keys: dict[int, str] = {}
        for index, view in required:
            key = keys.get(id(view)) or keys.setdefault(id(view), self.registers.view(view))
            self.required[index] = (*self.required.get(index, ()), key)
        for node in value, *conditions:
            self.ceilings.note(node)
        for reward in rewards:
            self.ceilings.inside(reward)
        self.value: Expr = self.registers.named(value)
        self.checks: list[Proposition] = [self.registers.named(each) for each in conditions]
        self.rewards = [self.registers.built(reward) for reward in rewards]

    @property
    def is_endless(self) -> bool:
        return any(r.latest >= NEVER for r in [*self.registers.all.values(), *self.rewards])

    @cached_property
    def sources(self) -> dict[str, Source]:
        views = self.registers.views
        roots = dict.fromkeys(self.setting.root(view.sequence) for view in views.values())
        readers = [*self.registers.all.values(), *self.rewards]
        distinct = [r for r in readers if r.statistic.method == "distinct" and not r.inputs]
        counted = {key for register in distinct for key in register.views}
        alone = {key for key in counted if sum(key in r.views for r in readers) == 1}
        return {root: Source(self.setting, root, views, alone) for root in roots}

    def read_by(self, node: Node) -> list[Register]:
        return [self.registers.all[name] for name in node.mentions]

    def parts(self) -> tuple[list[Part], list[Proposition]]:
        """The independent parts, and the checks that span several."""
        groups: list[tuple[set[str], set[Register]]] = [({root}, set()) for root in self.sources]
        for register in self.registers.all.values():
            roots = {self.setting.root(self.registers.views[k].sequence) for k in register.views}
            tied = [g for g in groups if g[0] & roots or not g[1].isdisjoint(register.inputs)]
            groups = [g for g in groups if not any(g is other for other in tied)]
            members = {register}.union(*[g[1] for g in tied])
            groups.append((set().union(*[g[0] for g in tied]), members))
        parts = [self._part(roots, members) for roots, members in groups]
        spanning: list[Proposition] = []
        for check in self.checks:
            read = set(self.read_by(check))
            home = next((part for part in parts if read and read <= set(part.registers)), None)
            (spanning if home is None else home.checks).append(check)
        for node in self.value, *spanning:
            for register in self.read_by(node):
                register.until = NEVER
        return parts, spanning

    def _part(self, roots: set[str], members: set[Register]) -> Part:
        sources = [source for root, source in self.sources.items() if root in roots]
        required = self.required
        if len(sources) < len(self.sources):
            own = {key for source in sources for key in source.views}
            kept = {at: tuple(key for key in keys if key in own) for at, keys in required.items()}
            required = {index: keys for index, keys in kept.items() if keys}
        return Part(sources, self.registers.behind(members), [], required)
