"""The automaton's states and steps where there is no horizon. Its clock is kept periodic."""

import math
from typing import NamedTuple

from exactprob.algebra.numbers import Exact
from exactprob.errors import Undefined
from exactprob.inference.sequences.automaton.accumulators import NEVER, number
from exactprob.inference.sequences.automaton.compiled import Part, Question
from exactprob.inference.sequences.automaton.counter_caps import CLOCK, is_time
from exactprob.inference.sequences.automaton.finite_horizon import Schedule
from exactprob.inference.sequences.automaton.online_statistics import View
from exactprob.inference.sequences.automaton.registers import FORGOTTEN, Machine, Memory, Values
from exactprob.inference.sequences.automaton.transitions import Position
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import HERE, Statistic
from exactprob.inference.sequences.statistics.indices import plus
from exactprob.inference.sequences.statistics.monomials import polynomial
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition

Powers = tuple[int, ...]
"""An exponent for each reward."""
Gains = tuple[Exact, ...]
"""What one step adds to each reward."""


class State(NamedTuple):
    """Before the elements at `time`. `paid` says of each reward whether it is complete."""

    time: int
    sources: tuple[Position, ...]
    memory: Memory
    paid: tuple[bool, ...]


def with_rewards(
    setting: Processes, value: Expr, conditions: list[Proposition], required: list[tuple[int, View]]
) -> tuple[Question, list[Powers]]:
    """Times and sums in `value` are earned step by step, so no state has to hold them."""
    terms = polynomial(value, lambda part: is_time(part) or getattr(part, "method", "") == "sum")
    factors = list(dict.fromkeys(factor for product in terms for factor in product))
    rewards = tuple(
        Statistic(HERE, ex.ZERO, plus(f, -1), ex.ONE, "sum") if is_time(f) else f for f in factors
    )
    question = Question(setting, ex.Tuple(tuple(terms.values())), conditions, required, rewards)  # type: ignore[arg-type]
    powers = [tuple(map(product.count, factors)) for product in terms]
    return question, powers


class EndlessRun:
    def __init__(self, question: Question) -> None:
        self.question = question
        registers = list(question.registers.all.values())
        for node in question.value, *question.checks:
            for register in question.read_by(node):
                register.until = NEVER
        self.machine = Machine(registers, {})
        part = Part(list(question.sources.values()), registers, [], question.required)
        self.schedule = Schedule(part, [*registers, *question.rewards])
        unpaid = (False,) * len(question.rewards)
        self.start = State(0, self.schedule.start, self.machine.start, unpaid)
        self._read_clock()

    def _read_clock(self) -> None:
        ceilings, registers = self.question.ceilings, self.machine.registers
        self._firsts = [k for k, r in enumerate(registers) if r.statistic.method == "first"]
        times = [CLOCK, *[registers[k].statistic for k in self._firsts]]
        readers = [*registers, *self.question.rewards]
        fixed = [time for r in readers for time in (r.earliest, r.latest) if time < NEVER]
        self._cap = max([1, *fixed, *self.question.required]) + max(ceilings.cap[t] for t in times)
        self._period = math.lcm(*[ceilings.modulus[time] for time in times])
        self._exact = any(time in ceilings.exact for time in times)

    def _next_time(self, time: int, memory: Memory) -> int:
        """A clock that turns back whenever nothing in the question could notice."""
        past = [memory[k][1] for k in self._firsts if memory[k][1] not in (None, NEVER)]
        quiet = max([self._cap, *past]) + self.question.ceilings.gap + self._period
        return time + 1 - self._period if time >= quiet and not self._exact else time + 1

    def is_over(self, state: State) -> bool:
        last = max(self.question.required, default=-1)
        return all(done for done, _ in state.memory) and all(state.paid) and state.time > last

    def after(
        self, state: State, moved: tuple[Position, ...], values: Values
    ) -> tuple[State, Gains]:
        """Once the sources have `moved`, and shown these values."""
        time, _, memory, paid = state
        kept = self.machine.step(time, memory, values)
        assert kept is not None
        gains, over = [], []
        for reward, done in zip(self.question.rewards, paid, strict=True):
            last = -1 if done else min(reward.latest, reward.high(values))
            earns = not done and reward.low(values) <= time <= last
            gains.append(number(reward.body(values)) if earns else 0)
            over.append(time >= last)
        if all(over) and time >= max(self.question.required, default=0):
            pairs = list(zip(self.machine.registers, kept, strict=True))
            if all(done or r.until < NEVER for r, (done, _) in pairs):
                final = tuple(held if r.until >= NEVER else FORGOTTEN for r, held in pairs)
                return State(NEVER, (), final, tuple(over)), tuple(gains)
        return State(self._next_time(time, kept), moved, kept, tuple(over)), tuple(gains)

    def final(self, closed: list[State]) -> Values:
        """The statistics in the limit, on a class of states that is never left."""
        values, *others = (self.machine.values(state.memory) for state in closed)
        kept = [r.key for r in self.machine.registers if r.until >= NEVER]
        if any(other.get(key) != values.get(key) for other in others for key in kept):
            raise Undefined(
                "A summary here never settles, as the sequence has no end.\n"
                "Give it a size, or take a slice."
            )
        return values
