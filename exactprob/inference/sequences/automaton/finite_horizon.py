"""The forward algorithm: carries each state's probability from one index to the next."""

from typing import Any

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import Weight, terms
from exactprob.errors import Undecided
from exactprob.inference.sequences.automaton.compiled import Outcomes, Part
from exactprob.inference.sequences.automaton.registers import (
    Machine,
    Memory,
    Register,
    Values,
    checker,
)
from exactprob.inference.sequences.automaton.transitions import Move, Position, Source

METHOD = "following the sequence one element at a time"
MOST_STATES = 200_000
MOST_STEPS = 200_000
_MOST_TERMS = 200_000

Plan = tuple[tuple[tuple[str, ...], tuple[str, ...], bool, bool], ...]
State = tuple[tuple[Position, ...], Memory]


class Schedule:
    """Which sequences move at each index, and what is looked at there."""

    def __init__(self, part: Part, readers: list[Register]) -> None:
        self.part = part
        self.readers = [register for register in readers if register.views]
        self._spans = [self._span(source) for source in part.sources]
        self._known: dict[tuple[Plan, tuple[Position, ...]], tuple[list[Move], Weight]] = {}

    def _span(self, source: Source) -> tuple[int, int]:
        """Its first index, and the last at which it is looked at."""
        ends = [r.latest for r in self.readers if not r.views.isdisjoint(source.views)]
        ends += [t for t, keys in self.part.required.items() if source.views.keys() & keys]
        return int(not source.is_chain), max(ends, default=0)

    @property
    def start(self) -> tuple[Position, ...]:
        return tuple(source.start for source in self.part.sources)

    def times(self) -> list[int]:
        """The indices at which anything happens. Exchangeable elements in between are skipped."""
        spans = {(r.earliest, r.latest) for r in self.part.registers}
        spans |= {
            span for span, s in zip(self._spans, self.part.sources, strict=True) if s.is_chain
        }
        lengths = [high - low for low, high in spans]
        if sum(lengths) > 4 * MOST_STEPS or max(lengths, default=0) > MOST_STEPS:
            raise Undecided(
                f"This takes more steps than the limit of {MOST_STEPS:,}.\n"
                "Ask about fewer elements."
            )
        return sorted(set(self.part.required).union(*[range(low, high + 1) for low, high in spans]))

    def at(self, time: int) -> Plan:
        """For each source: the views wanted and required, and whether it moves; and goes on."""
        wanted = [key for r in self.readers if r.earliest <= time <= r.latest for key in r.views]
        required = self.part.required.get(time, ())
        plan = []
        for source, (first, last) in zip(self.part.sources, self._spans, strict=True):
            own = tuple([key for key in source.views if key in wanted]) if wanted else ()
            needed = tuple([key for key in required if key in source.views])
            moves = first <= time <= last and bool(own or needed or source.is_chain)
            plan.append((own, needed, moves, time < last))
        return tuple(plan)

    def moves(self, plan: Plan, states: tuple[Position, ...]) -> tuple[list[Move], Weight]:
        """The moves of all the sources together, and their total weight."""
        if (known := self._known.get((plan, states))) is None:
            found: list[Move] = [(1, (), {})]
            total = 1
            for source, state, (wanted, required, moves, goes_on) in zip(
                self.part.sources, states, plan, strict=True
            ):
                own = source.moves(state, wanted, required) if moves else [(1, state, {})]
                total = total * source.total(state, (*wanted, *required)) if moves else total
                found = [
                    (weight * share, (*before, after if goes_on else None), {**sight, **seen})
                    for weight, before, sight in found
                    for share, after, seen in own
                ]
            known = self._known[plan, states] = found, total
        return known


def joint(part: Part) -> Outcomes:
    """Weights stay whole, over one total that is multiplied up alongside."""
    checks: dict[int, list[Any]] = {}
    by_key = {register.key: register for register in part.registers}
    for check in part.checks:
        due = max(by_key[name].latest for name in check.mentions)
        checks.setdefault(due, []).append(checker(check))
        for name in check.mentions:
            by_key[name].until = max(by_key[name].until, due)
    machine, schedule = Machine(part.registers, checks), Schedule(part, part.registers)
    weights: dict[State, Weight] = {(schedule.start, machine.start): 1}
    total: Weight = 1
    for time in schedule.times():
        plan, after = schedule.at(time), dict[State, Weight]()
        busy = any(r.earliest <= time <= r.latest for r in part.registers)
        scale: Weight = 1
        for count, ((states, memory), weight) in enumerate(weights.items()):
            moves, scale = schedule.moves(plan, states)
            for share, moved, sight in moves:
                kept = machine.step(time, memory, Values(sight)) if busy else memory
                if kept is not None:
                    key = moved, kept
                    after[key] = after[key] + weight * share if key in after else weight * share
            if not count & 255:
                _require_room(len(after), weight)
        weights, total = after, total * scale
    return ((machine.values(memory), weight) for (_, memory), weight in weights.items()), total


def _require_room(states: int, weight: Weight) -> None:
    deadline.check()
    if states > MOST_STATES or terms(weight) > _MOST_TERMS:
        raise Undecided(
            f"Following this needs more than the limit of {MOST_STATES:,} cases at once.\n"
            "Ask about fewer elements, or about summaries such as counts in place of elements."
        )
