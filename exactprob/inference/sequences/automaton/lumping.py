"""The first-step equations of a wait or a race, with states that have one future taken together.

The automaton is run on the values themselves, so that each state has a history to be named by.
States are lumped by refining a partition until it is stable (Kemeny and Snell, 6.3).
"""

import itertools
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Undecided
from exactprob.inference.sequences.automaton.endless_run import (
    EndlessRun,
    Gains,
    State,
    with_rewards,
)
from exactprob.inference.sequences.automaton.linear_systems import classes, is_closed
from exactprob.inference.sequences.automaton.online_statistics import causal, too_late, unrolled
from exactprob.inference.sequences.automaton.registers import Values
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.outcomes import evaluator
from exactprob.model.symbolic import to_sympy

_MOST_STATES, _MOST_MOVES = 600, 15_000

Items = tuple[ex.Value, ...]
"""The next element of each sequence; none before the first trial."""
History = tuple[tuple[Items, ...], ...]
"""For each index from 0, the elements there that all lead the same way."""


class NeverStops(Undecided):
    """With a chance above zero the variable goes on growing."""


@dataclass(frozen=True)
class Move:
    items: tuple[Items, ...]
    chance: sympy.Expr
    gain: sympy.Expr
    target: int


@dataclass(frozen=True)
class Branch:
    """With this chance, the variable is `shift` plus what it would be after `history`.

    With no history, it is just `shift`. If `is_lumped`, the history stands for several.
    `items` are the next elements that lead this way.
    """

    chance: sympy.Expr
    shift: sympy.Expr
    history: History | None
    is_lumped: bool = False
    items: tuple[Items, ...] = ()


class LumpedChain:
    """For a normalised variable of trials, or of one chain, that is linear in its times and sums.

    A chain's states are explored from every start, so that each can be named as one. `moves_made`
    counts the work, which is limited for all the chains that share it.
    """

    def __init__(self, setting: Processes, variable: Expr, moves_made: Iterator[int]) -> None:
        variable = unrolled(variable)
        if too_late(variable):
            raise Undecided("This needs a value before the elements have told it.")
        question, self._powers = with_rewards(setting, causal(variable), [], [])
        self._factors = question.value.children
        rates = [(f, p) for f, p in zip(self._factors, self._powers, strict=True) if any(p)]
        if not question.is_endless or any(f.mentions or sum(p) > 1 for f, p in rates):
            raise Undecided("This is no wait or race.")
        self._rates = {p.index(1): to_sympy(f) for f, p in rates}
        self._run, self._rows = EndlessRun(question), setting.rows
        self._sources = list(question.sources.values())
        self.names = tuple(question.sources)
        self.is_chain = self._sources[0].is_chain
        self._states, self._moves = [self._run.start], list[list[Move]]()
        self._explore(moves_made)
        self._settled = self._payoffs()

    def _next(self, state: State) -> Iterator[tuple[Items, sympy.Expr]]:
        if state.time == 0 and self.is_chain:
            states = self._rows[self.names[0]]
            yield from (((item,), sympy.S.Zero) for item in states if item is not None)
        elif state.time == 0:
            yield (), sympy.S.One
        else:
            rows = [self._rows[n][last] for n, last in zip(self.names, state.sources, strict=True)]
            total = 1 if self.is_chain else sympy.prod([sympy.S(sum(r.values())) for r in rows])
            for each in itertools.product(*[row.items() for row in rows]):
                items, weights = zip(*each, strict=True)
                yield items, sympy.Mul(*weights) / total

    def _explore(self, moves_made: Iterator[int]) -> None:
        numbers = {self._states[0]: 0}
        for state in self._states:
            deadline.check()
            merged: dict[tuple[State, Gains], list[tuple[Items, sympy.Expr]]] = {}
            for items, chance in () if self._run.is_over(state) else self._next(state):
                if next(moves_made) > _MOST_MOVES or len(numbers) > _MOST_STATES:
                    raise Undecided("This has too many states to write out.")
                shown = (s.showing(item) for s, item in zip(self._sources, items, strict=False))
                sight = Values(pair for each in shown for pair in each.items())
                moved = items if self.is_chain else (None,) * len(self.names)
                merged.setdefault(self._run.after(state, moved, sight), []).append((items, chance))
            self._moves.append([])
            for (target, gains), ways in merged.items():
                if numbers.setdefault(target, len(numbers)) == len(self._states):
                    self._states.append(target)
                items, chances = zip(*ways, strict=True)
                gain = sympy.Add(*[rate * gains[k] for k, rate in self._rates.items()])
                self._moves[-1].append(Move(items, sympy.Add(*chances), gain, numbers[target]))

    def _payoffs(self) -> dict[int, sympy.Expr]:
        """What is still to be added, at the states where that is already certain."""
        successors = {s: [move.target for move in moves] for s, moves in enumerate(self._moves)}
        fixed = [f for f, p in zip(self._factors, self._powers, strict=True) if not any(p)]
        payoff, found = evaluator(ex.add(*fixed)), dict[int, sympy.Expr]()  # type: ignore[arg-type]
        for members in classes(successors):
            moves = [move for state in members for move in self._moves[state]]
            gains, inside = any(move.gain for move in moves), set(members)
            if is_closed(members, successors):
                final = self._run.final([self._states[state] for state in members])
                ends = {sympy.oo if gains else to_sympy(ex.literal(payoff(final)))}
            else:
                leaving = [found.get(move.target) for move in moves if move.target not in inside]
                is_paid = all(all(self._states[state].paid) for state in members)
                ends = set(leaving) if is_paid else {None}
            if len(ends) == 1 and None not in ends:
                found |= dict.fromkeys(members, ends.pop())
        return found

    def after(self, history: History) -> tuple[int, sympy.Expr]:
        """The state that a history leads to, and what has been gained on the way."""
        state, gained = 0, sympy.S.Zero
        for items, *_ in history:
            move = next((move for move in self._moves[state] if items in move.items), None)
            if move is None and state not in self._settled:
                raise Undecided("These elements cannot come in this order.")
            state, gained = (move.target, gained + move.gain) if move else (state, gained)
        return state, gained

    def value(self, history: History) -> sympy.Expr | None:
        """The variable, if the history has already settled it."""
        state, gained = self.after(history)
        return gained + self._settled[state] if state in self._settled else None

    def equations(self, start: History, most: int) -> dict[History, list[Branch]]:
        """One for each lump that `start` can lead to. A chain's own states are kept if few."""
        for by_state in (True, False) if self.is_chain else (False,):
            lumps = self._lumps(by_state)
            names = self._names(lumps) | {lumps[self.after(start)[0]]: start}
            found: dict[History, list[Branch]] = {}
            for history in (pending := [start]):
                found[history] = self._branches(history, lumps, names)
                onward = [branch.history for branch in found[history] if branch.history]
                pending += [each for each in dict.fromkeys(onward) if each not in pending]
                if len(pending) > most:
                    break
            else:
                order = [*names.values()]
                return {history: found[history] for history in sorted(found, key=order.index)}
        raise Undecided("This has too many states to write out.")

    def _lumps(self, by_state: bool) -> list[int]:
        def kind(state: int) -> Hashable:
            is_open = state not in self._settled
            return (self._states[state].sources,) * by_state if is_open else self._settled[state]

        lumps = _numbered([kind(state) if state else None for state in range(len(self._states))])
        while True:
            deadline.check()
            futures = [frozenset(self._onward(s, lumps).items()) for s in range(len(lumps))]
            if (finer := _numbered([*zip(lumps, futures, strict=True)])) == lumps:
                return lumps
            lumps = finer

    def _onward(self, state: int, lumps: list[int]) -> dict[tuple[sympy.Expr, int], sympy.Expr]:
        """The chance of each gain and next lump."""
        found: dict[tuple[sympy.Expr, int], sympy.Expr] = {}
        for move in () if state in self._settled else self._moves[state]:
            key = move.gain, lumps[move.target]
            found[key] = found.get(key, 0) + move.chance
        return found

    def _names(self, lumps: list[int]) -> dict[int, History]:
        """The first of the shortest histories that lead to each lump."""
        histories: dict[int, History] = {0: ()}
        names: dict[int, History] = {}
        for state, moves in enumerate(self._moves):
            names.setdefault(lumps[state], histories[state])
            for move in moves:
                histories.setdefault(move.target, (*histories[state], move.items))
        return names

    def _branches(
        self, history: History, lumps: list[int], names: Mapping[int, History]
    ) -> list[Branch]:
        state, gained = self.after(history)
        branches = []
        for (gain, lump), chance in self._onward(state, lumps).items():
            value, there = self.value(names[lump]), self.after(names[lump])[1]
            if value is not None and value.is_infinite:
                raise NeverStops("With a chance above zero this never stops.")
            shift = gained + gain - there + (value or 0)
            onward = names[lump] if value is None else None
            ways = [move for move in self._moves[state] if lumps[move.target] == lump]
            items = tuple(each for move in ways if move.gain == gain for each in move.items)
            branches.append(Branch(chance, shift, onward, bool(onward and ways[1:]), items))
        return branches


def _numbered(keys: list[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]
