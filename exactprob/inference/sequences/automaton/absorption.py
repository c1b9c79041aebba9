"""Waiting times and stopped sums: the automaton, run for ever, is an absorbing chain."""

import itertools
import math
import operator
from dataclasses import dataclass
from typing import Any

import flint
import sympy

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import Weight
from exactprob.errors import Undecided
from exactprob.inference.sequences.automaton.compiled import Question, Weighed
from exactprob.inference.sequences.automaton.endless_run import (
    EndlessRun,
    Gains,
    Powers,
    State,
    with_rewards,
)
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
from exactprob.inference.sequences.automaton.registers import Values, checker
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.symbolic import from_sympy, to_sympy

METHOD = "solving the first-step equations"
MOST_STATES = 20_000


@dataclass(frozen=True)
class Edge:
    target: int
    chance: Field
    gains: Gains


def mean(
    setting: Processes, value: Expr, conditions: list[Proposition], required: list[tuple[int, View]]
) -> Weighed:
    return _Chain(*with_rewards(setting, value, conditions, required)).weighed(spread=True)


def law(question: Question) -> Weighed:
    return _Chain(question, [()]).weighed(spread=False)


class _Chain:
    """The states that the automaton can reach. From the `failing` ones, some mass is lost."""

    def __init__(self, question: Question, powers: list[Powers]) -> None:
        self.question, self.powers = question, powers
        self.run = EndlessRun(question)
        self.states = [self.run.start]
        self.edges: dict[int, list[Edge]] = {}
        self.failing: set[int] = set()
        self._explore()

    def _explore(self) -> None:
        numbers = {self.states[0]: 0}
        schedule = self.run.schedule
        for source, now in enumerate(self.states):
            deadline.check()
            merged: dict[tuple[State, Gains], Weight] = {}
            if not self.run.is_over(now):
                moves, total = schedule.moves(schedule.at(now.time), now.sources)
                for weight, moved, sight in moves:
                    key = self.run.after(now, moved, Values(sight))
                    merged[key] = merged.get(key, 0) + weight
                if now.time in self.question.required:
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

    def weighed(self, spread: bool) -> Weighed:
        """If `spread`, the question's value is the coefficients of the products of rewards."""
        successors = {s: [edge.target for edge in edges] for s, edges in self.edges.items()}
        found = classes(successors)
        ends = [c for c in found if is_closed(c, successors) and not self.failing.intersection(c)]
        ended = {state for members in ends for state in members}
        transient = [s for members in reversed(found) for s in members if s not in ended]
        arrived, value = self._arrivals(transient), evaluator(self.question.value)
        checks = [checker(check) for check in self.question.checks]
        table: dict[Any, Field] = {}
        mass: Field = 0
        for members in ends:
            values = self.run.final([self.states[member] for member in members])
            if not all(check(values) for check in checks):
                continue
            sums = {power: sum(arrived[power].get(s, 0) for s in members) for power in arrived}
            chance = sums[(0,) * len(self.question.rewards)]
            mass = mass + chance
            worth = value(values)
            for key, weight in self._terms(members, worth, sums) if spread else [(worth, chance)]:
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
        if setting.doubts or any(map(setting.faces, setting.processes)):  # A die may be too small.
            determinant = setting.ring.quotient([parts(solver.determinant)[0]], [1])
            setting.provided(sympy.Ne(determinant, 0))
        ranges = ([range(n + 1) for n in power] for power in self.powers)
        wanted = {lower for each in ranges for lower in itertools.product(*each)}
        visits: dict[Powers, dict[int, Field]] = {}
        arrived = {}
        for power in sorted(wanted, key=sum):
            inflow = {} if any(power) else {0: flint.fmpq(1)}
            for lower in visits:
                ways = math.prod(map(math.comb, power, lower))
                self._flow(visits[lower], ways, list(map(operator.sub, power, lower)), inflow)
            visits[power] = solver.of(inflow)
            arrived[power] = self._flow(visits[power], 1, [0] * len(power), inflow)
        return arrived

    def _flow(
        self, visits: dict[int, Field], ways: int, powers: list[int], into: dict[int, Field]
    ) -> dict[int, Field]:
        """Add the mass that leaves each state, times these powers of what it gains."""
        for state, mass in visits.items() if ways else ():
            deadline.check()
            for edge in self.edges[state]:
                if scale := ways * math.prod(map(operator.pow, edge.gains, powers)):
                    flow = mass * edge.chance * ratio(scale.numerator, scale.denominator)
                    into[edge.target] = into.get(edge.target, 0) + flow
        return into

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
        growing = [k for k, gain in enumerate(gains) if gain and any(p[k] for _, p in terms)]
        top, power = max(terms, key=lambda term: term[1][growing[0]])
        alone = all(sum(p) == p[growing[0]] for _, p in terms if p[growing[0]] == power[growing[0]])
        sign = to_sympy(ex.literal(top))
        same = all(
            to_sympy(ex.literal(c)).is_positive
            and all(n == 0 or k in growing for k, n in enumerate(p))
            for c, p in terms
            if any(p)
        )
        has_sign = same or (alone and len(growing) == 1 and sign.is_number)
        if any(min(gains[k]) < 0 for k in growing) or not has_sign:
            raise Undecided(
                "With a chance above zero this never stops, and no method here finds its mean then."
            )
        # The sum grows for ever only if the moves that add to it can be made.
        self.question.setting.provided(*self.question.setting.doubts)
        return [(from_sympy(sympy.oo * (1 if same else sign)), sums[(0,) * len(power)])]
