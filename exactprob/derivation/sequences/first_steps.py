"""Narrates the first-step equations of the engine's automaton, for any wait or race."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import sympy

from exactprob.derivation.rule import Explanation, Rewrite, saying
from exactprob.derivation.sequences.reading import Reading, points, sequence_rule
from exactprob.derivation.steps import FIRST_STEP, SOLVING
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import minus, plus, scaled, squared, total
from exactprob.inference.sequences.automaton.lumping import (
    Branch,
    History,
    Items,
    LumpedChain,
    NeverStops,
)
from exactprob.inference.sequences.statistics.canonical import Statistic, normalised
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition, outermost, walk
from exactprob.model.terms import Moment, Probability, Term, conditions

System = dict[History, list[Branch]]

_FEW = 4
_ALIKE = "one case stands for all that are alike"


@sequence_rule(SOLVING, on=Probability | Moment, conditional=True)
def first_steps(reading: Reading) -> Iterator[Rewrite]:
    """One equation for each history after which the outcome is still open."""
    is_chain = reading.is_single and isinstance(reading.process, sq.Chain)
    if reading.kind not in ("P", "E") or not (is_chain or reading.is_trials):
        return
    waits = [p for p in walk(reading.form) if isinstance(p, Statistic) and p.high == ex.INFINITY]
    if waits and reading.setting.rows.keys() == reading.setting.processes.keys():
        try:
            yield from _Narration(reading).rewrites()
        except NeverStops:
            if isinstance(reading.form, Statistic) and reading.form.method == "first":
                event = ev.Compare("<", reading.subject, ex.INFINITY)
                arrives = reading.probability(event, *reading.inner)
                yield Rewrite(ex.INFINITY, rule="it may never get there", uses=(arrives,))


class _Narration:
    """`means` has the term for each power of the variable: only a square needs a second."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.means = reading, [reading.term]
        variable = reading.subject
        match getattr(reading.term, "arguments", None):
            case None:
                variable = ex.Indicator(variable)
            case (ex.Pow(base, ex.Number(2)),):
                self.means.insert(0, replace(reading.term, arguments=(base,)))
                variable = variable.base
        variable = normalised(variable, reading.setting)
        self.chain = LumpedChain(reading.setting, variable, reading.known.moves_made)
        self.observed = self._observed()
        self.counts_the_rest = False

    def rewrites(self) -> Iterator[Rewrite]:
        reading, chain = self.reading, self.chain
        if (start := self.observed) is None:
            return
        opening = Rewrite(reading.term, rule="the chain's start")
        if not start:
            first = reading.setting.rows[reading.name].get(None, {})
            starts = [self._starting(state, chance) for state, chance in first.items()]
            if not starts:
                return
            opening = replace(opening, after=self._side(starts, len(self.means)))
            if starts[1:] or not (start := starts[0].history):
                yield opening
                return
        if (settled := chain.value(start)) is not None:
            if settled == sympy.oo:
                raise NeverStops("From here it never stops.")
            return
        system = chain.equations(start, MOST_CASES)
        if rest := self._still_to_come(system):
            system, self.counts_the_rest = rest, True
        said = self._explained(system)
        name = FIRST_STEP if chain.is_chain else "conditioning on the next trial"
        equations = tuple(
            (
                self._given(power, history),
                Rewrite(self._side(branches, power), rule=name, remark=remark),
            )
            for power in range(1, len(self.means) + 1)
            for history, branches in system.items()
            for remark in [_ALIKE * any(branch.is_lumped for branch in branches)]
        )
        if not any(branch.history for branches in system.values() for branch in branches):
            line = equations[-1][1]
            yield line if opening.after == reading.term else opening.followed_by(line)
            return
        solved = reading.solved(self._given(len(self.means), start), equations)
        how = solved if opening.after == reading.term else opening.followed_by(solved)
        cost = 1 + 0.75 * sum(map(len, system.values()))
        yield replace(how, equations=equations, explained=said, cost=cost)

    def _spent(self, history: History) -> sympy.Expr:
        return self.chain.after(history)[1] - self.chain.after(history[:1])[1]

    def _still_to_come(self, system: System) -> System | None:
        """For a moment of a wait among trials, the same with unknowns that count what remains."""
        if self.chain.is_chain or self.reading.kind != "E" or self.reading.inner:
            return None
        found = {
            history: [
                replace(b, shift=b.shift - self._spent(history) + self._spent(b.history or ()))
                for b in branches
            ]
            for history, branches in system.items()
        }
        return found if all(b.shift == 1 for each in found.values() for b in each) else None

    def _explained(self, system: System) -> tuple[Explanation, ...]:
        """Where each result leads, if that is short to say."""
        if self.chain.is_chain:
            return self._of_a_chain()
        is_chance, gaps = self.reading.kind == "P", list[Expr]()

        def listed(items: Iterable[Items], joint: str) -> str:
            start = len(gaps)
            gaps.extend(ex.literal(value) for value, *_ in items)
            return joint.join(f"#{at}" for at in range(start, len(gaps)))

        def state(history: History) -> str:
            return f"state ${list(system).index(history)}$"

        def meaning(history: History) -> str:
            seen = listed([items[0] for items in history[1:]], ", ")
            waits = outermost(self.reading.subject, sq.Summary)
            is_pattern = all(wait.method == "waiting_time" for wait in waits)
            how = "we have just seen" if is_pattern else "things stand as they do after"
            return f"in {state(history)} {f'{how} {seen}' if seen else 'there is none'}"

        def result(history: History, branch: Branch) -> str:
            if branch.history is None:
                settles = "makes the event happen" if branch.shift else "rules the event out"
                return settles if is_chance else "ends the wait"
            if branch.history == history:
                return f"keeps us in {state(history)}"
            back = "back " * (len(branch.history) < len(history))
            return f"takes us {back}to {state(branch.history)}"

        def moves(history: History, branches: list[Branch]) -> str:
            stays = [b for b in branches if b.history == history]
            *rest, last = sorted(branches, key=lambda b: (len(b.items), b not in stays))
            each = [f"{listed(b.items, ' or ')} {result(history, b)}" for b in rest]
            what = "anything else" if rest else "any result"
            what = what if last.items[1:] else listed(last.items, "")
            each = [", ".join(each)] * bool(each) + [f"{what} {result(history, last)}"]
            return f"From {state(history)}, {' and '.join(each)}."

        text = "Each trial adds $1$ to the wait, and only" if self.counts_the_rest else "Only"
        text += " the progress made so far matters"
        branches = [branch for each in system.values() for branch in each]
        is_plain = len(self.chain.names) == 1 and not any(b.is_lumped for b in branches)
        is_plain &= all(len(items) == 1 for history in system for items in history)
        if is_plain and len(system) <= _FEW and len(branches) <= 3 * len(system):
            text += f": {'; '.join(map(meaning, system))}."
            text = " ".join([text, *[moves(*pair) for pair in system.items()]])
        else:
            text += "."
        return saying(text, *gaps, role="background") if system.keys() - {self.observed} else ()

    def _of_a_chain(self) -> tuple[Explanation, ...]:
        states = [s for s in self.reading.setting.rows[self.reading.name] if s is not None]
        ends = [(s, v) for s in states if (v := self.chain.value((((s,),),))) is not None]
        said = saying(
            "By the Markov property, after one step the chain starts afresh from the state that it "
            "has reached.",
            role="background",
        )
        if not 0 < len(ends) <= _FEW or self.means[1:]:
            return said
        start = sq.Element(sq.Sequence(self.reading.name), ex.ZERO)
        each = " and ".join(f"$#{2 * k} = #{2 * k + 1}$" for k in range(len(ends)))
        gaps: list[Node] = []
        for state, value in ends:
            given = conditions(*self.reading.outer, ev.Compare("=", start, ex.literal(state)))
            gaps += replace(self.reading.term, given=given), self.reading.number(value)
        where = " or ".join(f"#{len(gaps) + k}" for k in range(len(ends)))
        gaps += (ex.literal(state) for state, _ in ends)
        is_over = self.reading.kind == "E" and all(value == 0 for _, value in ends)
        why = "there is nothing to wait for" if is_over else "the outcome is already settled"
        return said + saying(f"In state {where} {why}, so {each}.", *gaps, role="background")

    def _starting(self, state: ex.Value, chance: sympy.Expr) -> Branch:
        history = (((state,),),)
        if (value := self.chain.value(history)) is None:
            return Branch(chance, sympy.S.Zero, history)
        return Branch(chance, value, None)

    def _observed(self) -> History | None:
        """The term's conditions, if they give the first few elements."""
        seen, chain = points(self.reading.inner), self.chain
        history: list[tuple[Items, ...]] = [] if chain.is_chain else [((),)]
        while seen and all((name, len(history)) in seen for name in chain.names):
            values = (seen.pop((name, len(history))) for name in chain.names)
            history.append((tuple(map(ex.value_of, values)),))
        return tuple(history) if seen == {} else None

    def _given(self, power: int, history: History) -> Term:
        reading, term = self.reading, self.means[power - 1]
        if history == self.observed:
            return term  # type: ignore[no-any-return]
        if self.counts_the_rest and (spent := self._spent(history)):
            rest = minus(self.means[0].arguments[0], reading.number(spent))
            term = replace(term, arguments=(rest if power == 1 else squared(rest),))
        events = [self._event(at, items) for at, items in enumerate(history) if items[0]]
        return replace(term, given=conditions(*reading.outer, *events))  # type: ignore[no-any-return]

    def _event(self, index: int, items: tuple[Items, ...]) -> Proposition:
        """All the elements that lead this way, where that is short to say; else the first."""
        rows, events = self.reading.setting.rows, list[Proposition]()
        columns = [list(dict.fromkeys(column)) for column in zip(*items, strict=True)]
        is_box = len(items) == sympy.prod(map(len, columns)) and not self.chain.is_chain
        for name, values in zip(self.chain.names, columns, strict=True):
            element = sq.Element(sq.Sequence(name), ex.Number(index))
            rest = [v for v in rows[name][None] if v not in values] if is_box else values
            if len(rest) == 1 < len(values) and is_box:
                events.append(ev.Compare("!=", element, ex.literal(rest[0])))
            elif is_box and rest and 1 < len(values) <= 3:
                events.append(ev.Member(element, ev.Values(tuple(map(ex.literal, values)))))
            elif rest:
                events.append(ev.Compare("=", element, ex.literal(values[0])))
        return ev.all_of(*events)

    def _side(self, branches: list[Branch], power: int) -> Expr:
        """For a chain or a wait, what every branch adds to the variable stands in front."""
        is_in_front = self.chain.is_chain or self.counts_the_rest
        shifts = {branch.shift for branch in branches}
        common = shifts.pop() if len(shifts) == 1 == power and is_in_front else sympy.S.Zero
        terms = [self.reading.number(common)] if common else []
        for branch in branches if self.chain.is_chain else sorted(branches, key=_furthest_first):
            value = self._value(replace(branch, shift=branch.shift - common), power)
            chance = self.reading.number(branch.chance)
            terms += [chance if value == ex.ONE else scaled(chance, value)] * (value != ex.ZERO)
        return total(terms)

    def _value(self, branch: Branch, power: int) -> Expr:
        """The mean of (shift + the variable)^power, multiplied out."""
        number, shift = self.reading.number, branch.shift
        terms = [number(shift**power)] if shift else []
        for k in range(1, power + 1) if branch.history else ():
            if factor := sympy.binomial(power, k) * shift ** (power - k):
                terms.append(scaled(number(factor), self._given(k, branch.history or ())))
        return plus(*terms)


def _furthest_first(branch: Branch) -> float:
    return -len(branch.history) if branch.history else -math.inf
