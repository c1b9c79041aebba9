"""Waiting times and stopped sums: the automaton, run for ever, is an absorbing chain."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import flint
import sympy

from exactprob.algebra import deadline
from exactprob.errors import Undecided, Undefined
from exactprob.inference.sequences.automaton.accumulators import NEVER, number
from exactprob.inference.sequences.automaton.compiled import Part, Question, Weighed
from exactprob.inference.sequences.automaton.counter_caps import CLOCK, is_time
from exactprob.inference.sequences.automaton.finite_horizon import Schedule
from exactprob.inference.sequences.automaton.linear_systems import (
    Field,
    Visits,
    classes,
    is_closed,
    over_one,
    parts,
    ratio,
)
from exactprob.inference.sequences.automaton.online_statistics import View
from exactprob.inference.sequences.automaton.registers import Machine, Values, checker
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import HERE, Statistic
from exactprob.inference.sequences.statistics.indices import plus
from exactprob.inference.sequences.statistics.monomials import polynomial
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.symbolic import from_sympy, to_sympy

METHOD = "solving the first-step equations"
MOST_STATES = 20_000

Powers = tuple[int, ...]
"""An exponent for each reward."""


@dataclass(frozen=True)
class Edge:
    target: int
    chance: Field
    gains: tuple[Any, ...]


def mean(
    setting: Processes, value: Expr, conditions: list[Proposition], required: list[tuple[int, View]]
) -> Weighed:
    """Times and sums in `value` are earned step by step, so no state has to hold them."""
    terms = polynomial(value, lambda part: is_time(part) or getattr(part, "method", "") == "sum")
    factors = list(dict.fromkeys(factor for product in terms for factor in product))
    rewards = tuple(
        Statistic(HERE, ex.ZERO, plus(f, -1), ex.ONE, "sum") if is_time(f) else f for f in factors
    )
    question = Question(setting, ex.Tuple(tuple(terms.values())), conditions, required, rewards)  # type: ignore[arg-type]
    powers = [tuple(map(product.count, factors)) for product in terms]
    return _Chain(question, powers).weighed(spread=True)


def law(question: Question) -> Weighed:
    return _Chain(question, [()]).weighed(spread=False)


class _Chain:
    """The states that the automaton can reach. From the `failing` ones, some mass is lost."""

    def __init__(self, question: Question, powers: list[Powers]) -> None:
        self.question, self.powers = question, powers
        registers = list(question.registers.all.values())
        for node in question.value, *question.checks:
            for register in question.read_by(node):
                register.until = NEVER
        self.machine = Machine(registers, {})
        part = Part(list(question.sources.values()), registers, [], question.required)
        self.schedule = Schedule(part, [*registers, *question.rewards])
        self._read_clock()
        self.states: list[Any] = [
            (0, self.schedule.start, self.machine.start, (False,) * len(question.rewards))
        ]
        self.edges: dict[int, list[Edge]] = {}
        self.failing: set[int] = set()
        self._explore()

    def _read_clock(self) -> None:
        ceilings, registers = self.question.ceilings, self.machine.registers
        self._firsts = [k for k, r in enumerate(registers) if r.statistic.method == "first"]
        times = [CLOCK, *[registers[k].statistic for k in self._firsts]]
        fixed = [
            t
            for r in [*registers, *self.question.rewards]
            for t in (r.earliest, r.latest)
            if t < NEVER
        ]
        self._cap = max([1, *fixed, *self.question.required]) + max(ceilings.cap[t] for t in times)
        self._period = math.lcm(*[ceilings.modulus[time] for time in times])
        self._exact = any(time in ceilings.exact for time in times)

    def _next_time(self, time: int, memory: Any) -> int:
        """A clock that turns back whenever nothing in the question could notice."""
        past = [memory[k][1] for k in self._firsts if memory[k][1] not in (None, NEVER)]
        quiet = max([self._cap, *past]) + self.question.ceilings.gap + self._period
        return time + 1 - self._period if time >= quiet and not self._exact else time + 1

    def _explore(self) -> None:
        numbers = {self.states[0]: 0}
        for source, (time, states, memory, paid) in enumerate(self.states):
            deadline.check()
            merged: dict[Any, Any] = {}
            if not (
                all(done for done, _ in memory)
                and all(paid)
                and time > max(self.question.required, default=-1)
            ):
                moves, total = self.schedule.moves(self.schedule.at(time), states)
                for weight, moved, sight in moves:
                    key = self._after(time, moved, memory, paid, Values(sight))
                    merged[key] = merged.get(key, 0) + weight
                if time in self.question.required:
                    self.failing.add(source)
            self.edges[source] = []
            for (state, gains), weight in merged.items():
                if numbers.setdefault(state, len(numbers)) == len(self.states):
                    self.states.append(state)
                self.edges[source].append(Edge(numbers[state], ratio(weight, total), gains))
            if len(numbers) > MOST_STATES:
                raise Undecided(
                    f"Waiting for this passes through more than the limit of {MOST_STATES:,} "
                    "states, and perhaps infinitely many.\nBound the wait: give the sequence a "
                    "size, or stop at a second barrier."
                )

    def _after(
        self, time: int, moved: Any, memory: Any, paid: tuple[bool, ...], values: Values
    ) -> Any:
        kept = self.machine.step(time, memory, values)
        assert kept is not None
        gains, over = [], []
        for reward, done in zip(self.question.rewards, paid, strict=True):
            last = -1 if done else min(reward.latest, reward.high(values))
            earns = not done and reward.low(values) <= time <= last
            gains.append(number(reward.body(values)) if earns else 0)
            over.append(time >= last)
        if (
            all(over)
            and all(
                done or r.until < NEVER
                for r, (done, _) in zip(self.machine.registers, kept, strict=True)
            )
            and time >= max(self.question.required, default=0)
        ):
            final = tuple(
                held if r.until >= NEVER else (True, None)
                for r, held in zip(self.machine.registers, kept, strict=True)
            )
            return (NEVER, None, final, tuple(over)), tuple(gains)
        return (self._next_time(time, kept), moved, kept, tuple(over)), tuple(gains)

    def weighed(self, spread: bool) -> Weighed:
        """If `spread`, the question's value is the coefficients of the products of rewards."""
        successors = {s: [edge.target for edge in edges] for s, edges in self.edges.items()}
        found = classes(successors)
        ends = [c for c in found if is_closed(c, successors) and not self.failing.intersection(c)]
        ended = {state for members in ends for state in members}
        arrived = self._arrivals(
            [s for members in reversed(found) for s in members if s not in ended]
        )
        checks, value = (
            [checker(check) for check in self.question.checks],
            evaluator(self.question.value),
        )
        table: dict[Any, Field] = {}
        mass: Field = 0
        for members in ends:
            values = self._final(members)
            if not all(check(values) for check in checks):
                continue
            sums = {power: sum(arrived[power].get(s, 0) for s in members) for power in arrived}
            chance = sums[(0,) * len(self.question.rewards)]
            mass = mass + chance
            for key, weight in (
                self._terms(members, value(values), sums) if spread else [(value(values), chance)]
            ):
                table[key] = table.get(key, 0) + weight
        (total_mass, *weights), total = over_one([mass, *table.values()])
        return Weighed(dict(zip(table, weights, strict=True)), total_mass, total, METHOD)

    def _arrivals(self, transient: list[int]) -> dict[Powers, dict[int, Field]]:
        """For each product of rewards, its mean on arriving at each state that is never left."""
        rows: dict[int, dict[int, Field]] = {state: {} for state in transient}
        for state, row in rows.items():
            for edge in self.edges[state]:
                row[edge.target] = row.get(edge.target, 0) + edge.chance
        solver = Visits(rows)
        setting = self.question.setting
        if setting.doubts:
            setting.provided(
                sympy.Ne(setting.ring.quotient([parts(solver.determinant)[0]], [1]), 0)
            )
        wanted = {
            lower
            for power in self.powers
            for lower in itertools.product(*[range(n + 1) for n in power])
        }
        visits: dict[Powers, dict[int, Field]] = {}
        arrived = {}
        for power in sorted(wanted, key=sum):
            inflow = {} if any(power) else {0: flint.fmpq(1)}
            for lower in visits:
                self._flow(
                    visits[lower],
                    [math.comb(n, k) for n, k in zip(power, lower, strict=True)],
                    [n - k for n, k in zip(power, lower, strict=True)],
                    inflow,
                )
            visits[power] = solver.of(inflow)
            arrived[power] = self._flow(visits[power], [], [0] * len(power), inflow)
        return arrived

    def _flow(
        self, visits: dict[int, Field], ways: list[int], powers: list[int], into: dict[int, Field]
    ) -> dict[int, Field]:
        """Add the mass that leaves each state, times these powers of what it gains."""
        for state, mass in visits.items() if all(ways) else ():
            deadline.check()
            for edge in self.edges[state]:
                scale = math.prod(ways) * math.prod(
                    g**n for g, n in zip(edge.gains, powers, strict=True)
                )
                if scale:
                    into[edge.target] = into.get(edge.target, 0) + mass * edge.chance * ratio(
                        scale.numerator, scale.denominator
                    )
        return into

    def _final(self, members: list[int]) -> Values:
        """The statistics in the limit, on a class of states that is never left."""
        values = self.machine.values(self.states[members[0]][2])
        for other in members[1:]:
            if (
                self.machine.values(self.states[other][2]).items() & values.items()
                != values.items()
            ):
                kept = {r.key for r in self.machine.registers if r.until >= NEVER}
                now = self.machine.values(self.states[other][2])
                if any(now.get(key) != values.get(key) for key in kept):
                    raise Undefined(
                        "A summary here never settles, as the sequence has no end.\n"
                        "Give it a size, or take a slice."
                    )
        return values

    def _terms(
        self, members: list[int], coefficients: Any, sums: dict[Powers, Field]
    ) -> list[tuple[Any, Field]]:
        gains = [
            {edge.gains[k] for s in members for edge in self.edges[s]} - {0}
            for k in range(len(self.question.rewards))
        ]
        terms = [(c, power) for c, power in zip(coefficients, self.powers, strict=True) if c != 0]
        if not any(n and gain for _, power in terms for n, gain in zip(power, gains, strict=True)):
            return [(c, sums[power]) for c, power in terms]
        growing = [
            k for k, gain in enumerate(gains) if gain and any(power[k] for _, power in terms)
        ]
        top, power = max(terms, key=lambda term: term[1][growing[0]])
        alone = all(sum(p) == p[growing[0]] for _, p in terms if p[growing[0]] == power[growing[0]])
        sign = to_sympy(ex.literal(top))
        same = all(
            to_sympy(ex.literal(c)).is_positive
            and all(n == 0 or k in growing for k, n in enumerate(p))
            for c, p in terms
            if any(p)
        )
        if any(min(gains[k]) < 0 for k in growing) or not (
            same or (alone and len(growing) == 1 and sign.is_number)
        ):
            raise Undecided(
                "With a chance above zero this never stops, and no method here finds its mean then."
            )
        # The sum grows for ever only if the moves that add to it can be made.
        self.question.setting.provided(*self.question.setting.doubts)
        return [(from_sympy(sympy.oo * (1 if same else sign)), sums[(0,) * len(power)])]
