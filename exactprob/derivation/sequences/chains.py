"""Rules for Markov chains: paths, recursions, balance equations and return times."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import sympy

from exactprob.derivation.laws.joint import letter_for
from exactprob.derivation.laws.spans import span_of, surely, whole
from exactprob.derivation.rule import Explanation, Rewrite, saying
from exactprob.derivation.sequences.citing import quoted
from exactprob.derivation.sequences.reading import Reading, by_element, points, sequence_rule
from exactprob.derivation.steps import ARITHMETIC, SOLVING
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import minus, plus, scaled, times, total
from exactprob.inference.sequences.automaton.linear_systems import classes, is_closed
from exactprob.inference.sequences.statistics import indices
from exactprob.inference.sequences.statistics.canonical import Statistic, event_at, is_local
from exactprob.inference.sequences.theorems import random_walks
from exactprob.inference.sequences.theorems.theorem import Instance
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.processes import listed
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability

Rows = dict[Expr, dict[Expr, Expr]]

_LONGEST_PATH, _MOST_FACTORS, _FEW_STEPS, _FEW_PATHS = 8, 27, 4, 4
_STEP_BEFORE = "conditioning on the step before"


def _row(table: Any) -> dict[Expr, Expr]:
    return {state: chance for state, chance in table.entries if chance != ex.ZERO}


def _rows(table: Any) -> Rows:
    return {state: _row(row) for state, row in table.entries}


def _chain(reading: Reading) -> sq.Chain | None:
    roots = set(map(reading.setting.root, reading.setting.processes))
    found = reading.setting.processes[roots.pop()]
    return found if isinstance(found, sq.Chain) and not roots else None


def _at(chain: sq.Chain, index: Expr | int, state: Expr) -> Proposition:
    return ev.Compare("=", sq.Element(chain.sequence, ex.literal(index)), state)


def _allowed(event: Proposition, chain: sq.Chain) -> dict[tuple[str, int], list[Expr]] | None:
    """The values that the event allows each element. Only the chain's own may have several."""
    if (single := points(ev.conjuncts(event))) is not None:
        return {place: [value] for place, value in single.items()}
    found = {}
    for (sequence, index), part in (by_element(ev.conjuncts(event)) or {}).items():
        time, element = indices.whole(index), sq.Element(sequence, index)
        if time is None or part.mentions != chain.sequence.mentions or part.parameters:
            return None
        happens = evaluator(part)
        found[sequence.name, time] = [
            s for s in _rows(chain.step) if happens({element: ex.value_of(s)})
        ]
    return found


@sequence_rule("multiplying along each path", on=Probability, conditional=True)
def paths(reading: Reading) -> Iterator[Rewrite]:
    """From the start, or from the latest state that is given: only that one matters."""
    chain = _chain(reading)
    given = points(reading.inner)
    if chain is None or given is None or (chain.start is None and not given):
        return
    if not (asked := _allowed(reading.subject, chain)):
        return
    name, last = chain.sequence.name, max(index for _, index in asked)
    now = max((index for _, index in given), default=0)
    asked = {at: values for at, values in asked.items() if given.get(at) not in values}
    if given and ((name, now) not in given or any(i < now or (n, i) in given for n, i in asked)):
        return
    emitted = {n: p for n, p in reading.setting.processes.items() if isinstance(p, sq.Emitting)}
    if last - now > _LONGEST_PATH or any(p.source != chain.sequence for p in emitted.values()):
        return

    def showing(state: Expr, time: int) -> list[Expr]:
        seen = [(p, asked[n, time]) for n, p in emitted.items() if (n, time) in asked]
        return [_rows(p.rows)[state].get(value, ex.ZERO) for p, (value,) in seen]

    rows, found = _rows(chain.step), list[tuple[tuple[Expr, ...], list[Expr]]]([((), [])])
    first = {given[name, now]: ex.ONE} if given else _row(chain.start)
    for time in range(now, last + 1):
        found = [
            ((*path, after), [*factors, chance, *showing(after, time)])
            for path, factors in found
            for after, chance in (rows[path[-1]] if path else first).items()
            if after in asked.get((name, time), [after])
        ]
        if len(found) > 50 * MOST_CASES:
            return
    possible = [factors for _, factors in found if ex.ZERO not in factors]
    products = [times(*[f for f in factors if f != ex.ONE]) for factors in possible]
    ends = asked.get((name, last), []) if len(asked) == 1 else []
    is_long = len(ends) == 1 and len(products) > 2 and sum(map(len, possible)) > _MOST_FACTORS
    if len(products) <= MOST_CASES and not is_long:
        is_one_step = last - now + (not given) <= 1
        remark = "by the Markov property, only the latest known state matters" * (len(given) > 1)
        cost = 0.5 + len(products) / 4
        routes = [path for path, factors in found if ex.ZERO not in factors]
        said = (
            _listed_paths(routes)
            if 1 < len(routes) <= _FEW_PATHS and not (emitted or remark)
            else ()
        )
        after = total(products)
        yield Rewrite(after, remark=remark, explained=said, cost=cost, inline=is_one_step)
    elif len(ends) == 1:
        (end,) = ends
        into = {_at(chain, last - 1, s): row[end] for s, row in rows.items() if end in row}
        terms = [times(replace(reading.term, event=before), p) for before, p in into.items()]
        yield Rewrite(total(terms), rule=_STEP_BEFORE)


def _listed_paths(routes: list[tuple[Expr, ...]]) -> tuple[Explanation, ...]:
    places = count()
    *rest, last = ("$" + r" \to ".join(f"#{next(places)}" for _ in path) + "$" for path in routes)
    states = (state for path in routes for state in path)
    return saying(f"The possible paths are {', '.join(rest)} and {last}.", *states)


@sequence_rule("the same event", on=Probability, conditional=True)
def by_a_deadline(reading: Reading) -> Iterator[Rewrite]:
    """The chain first gets there after step k just when it stays away until then."""
    span: Any = span_of(reading.form)
    wait, ends = span and span.variable, span and whole(span, reading.known)
    is_wait = isinstance(wait, Statistic) and wait.method == "first" and is_local(wait)
    if not (is_wait and ends and _chain(reading) and reading.is_single):
        return
    start, last = indices.whole(wait.low), indices.whole(ends.low or ends.high)
    if start is None or last is None or wait.high != ex.INFINITY or not start < last <= _FEW_STEPS:
        return
    *before, hit = (event_at(wait, ex.Number(time)) for time in range(start, last + 1))
    away = ev.all_of(*map(ev.complement, before))
    if ends.low is None:
        never = replace(reading.term, event=ev.all_of(away, ev.complement(hit)))
        yield Rewrite(minus(ex.ONE, never), rule="the opposite event")
    elif ends.high in (None, ends.low):
        yield Rewrite(replace(reading.term, event=ev.all_of(away, hit) if ends.high else away))


@sequence_rule("solving the recursion", on=Probability, conditional=True)
def two_states(reading: Reading) -> Iterator[Rewrite]:
    """The distance from the stationary probability shrinks by the same factor at each step."""
    match reading.subject, _chain(reading):
        case ev.Compare("=", sq.Element(_, n), state), sq.Chain() as chain:
            rows, given = _rows(chain.step), points(reading.inner)
        case _:
            return
    if given and list(given) == [(chain.sequence.name, 0)]:
        start: dict[Expr, Expr] = dict.fromkeys(given.values(), ex.ONE)
    elif chain.start and not reading.inner:
        start = _row(chain.start)
    else:
        return
    is_early = n == ex.ZERO or indices.whole(n) in (1, 2)
    if not reading.is_single or len(rows) != 2 or state not in rows or n.mentions or is_early:
        return
    (other,) = rows.keys() - {state}
    stay, come = (rows[s].get(state, ex.ZERO) for s in (state, other))
    now, later = (
        replace(reading.term, event=_at(chain, i, state)) for i in (n, indices.plus(n, 1))
    )
    step_on = Rewrite(plus(times(stay, now), times(come, minus(ex.ONE, now))), rule=_STEP_BEFORE)
    if (ratio := to_sympy(minus(stay, come))) != 1:
        fixed = reading.number((to_sympy(come) / (1 - ratio)).factor())
        distance = minus(start.get(state, ex.ZERO), fixed)
        after = plus(fixed, times(distance, ex.Pow(reading.number(ratio), n)))
        if n.parameters:
            yield Rewrite(after, equations=((later, step_on),), cost=2)
            return
        share = ex.Div(come, plus(come, reading.number(1 - to_sympy(stay))))
        shrunk = times(minus(start.get(state, ex.ZERO), share), ex.Pow(minus(stay, come), n))
        remark = "the distance from the stationary probability shrinks geometrically"
        k = letter_for("n", reading.known)
        before, then = (replace(now, event=_at(chain, i, state)) for i in (k, indices.plus(k, 1)))
        said = saying(
            "Conditioning on the step before gives $#0 = #1$. This recursion has the fixed point "
            "$#2$, and the distance from that is multiplied by $#3$ at each step.",
            *(then, substitute(step_on.after, {now: before}), share, minus(stay, come)),
        )
        how = Rewrite(plus(share, shrunk), rule="the two-state formula", remark=remark, cost=2)
        how = replace(how, explained=said)
        yield how.followed_by(Rewrite(after, rule=ARITHMETIC))


def _targets(chain: sq.Chain, wait: Expr) -> set[Expr] | None:
    """For the first time from 1 on that the chain is in one of some states: those."""
    match wait:
        case sq.Summary(sq.Slice(sequence, ex.ONE, None), "first" | "hitting_time", (which,)):
            if sequence == chain.sequence and not isinstance(which, sq.AtIndex):
                return {which} if isinstance(which, Expr) else set(listed(which, "The states"))
    return None


def _ends_sought(reading: Reading, ends: set[Expr]) -> set[Expr]:
    """The absorbing end that an event says is reached, or both for the mean time to either."""

    def targets(wait: Node) -> set[Expr]:
        match wait:
            case sq.Summary(sq.Slice(_, None, None), "first" | "hitting_time", (which,)):
                if isinstance(which, Expr | ev.Values):
                    return {which} if isinstance(which, Expr) else set(which.items)
        return set()

    match reading.kind, reading.subject:
        case "E", wait if targets(wait) == ends:
            return ends
        case "P", ev.Compare("<", wait, other) if targets(wait) < ends:
            if other == ex.INFINITY or targets(other) == ends - targets(wait):
                return targets(wait)
    return set()


@sequence_rule(random_walks.RUIN, on=Probability | Moment)
def ruin(reading: Reading) -> Iterator[Rewrite]:
    """A simple walk between two absorbing ends, too long to have an equation for each state."""
    chain = _chain(reading)
    if not (chain and chain.start and reading.is_single) or len(rows := _rows(chain.step)) < 6:
        return
    (start, *others), low = _row(chain.start), indices.whole(next(iter(rows)))
    states: list[Expr]
    states = [] if low is None or others else [ex.Number(low + k) for k in range(len(rows))]
    if list(rows) != states or start not in states[1:-1]:
        return
    sought = _ends_sought(reading, {states[0], states[-1]})
    states = states[::-1] if sought == {states[0]} else states
    p, q = (rows[states[1]].get(states[k], ex.ZERO) for k in (2, 0))
    steps = {
        s: {up: p, down: q} for down, s, up in zip(states, states[1:], states[2:], strict=False)
    }
    if not sought or rows != steps | {end: {end: ex.ONE} for end in (states[0], states[-1])}:
        return
    b, w = sympy.Integer(states.index(start)), sympy.Integer(len(states) - 1)
    letters = {"p": to_sympy(p), "q": to_sympy(q), "a": w - b, "b": b, "w": w}
    races = random_walks.FairRace, random_walks.BiasedRace
    durations = random_walks.FairDuration, random_walks.BiasedDuration
    for theorem in races if reading.kind == "P" else durations:
        if surely((instance := Instance(theorem, letters)).condition, reading.known):
            yield from quoted(reading, instance, "mean", sympy.S.Zero, False)


@sequence_rule(SOLVING, on=sq.LongRun)
def balance(reading: Reading) -> Iterator[Rewrite]:
    """As much flows into each state as is in it, and the shares add up to 1."""
    chain, term = _chain(reading), reading.term
    rows = _rows(chain.step) if chain else {}
    closed = [members for members in classes(rows) if is_closed(members, rows)]
    if term.method != "stationary":
        if len(closed) == 1:
            stationary = replace(term, method="stationary")
            said: tuple[Explanation, ...] = ()
            for state in [s for s in closed[0] if s in rows[s]][:1]:
                whole = "is irreducible" if len(closed[0]) == len(rows) else "has one closed class"
                text = f"The chain {whole}, and is aperiodic because it can stay in state #0."
                said = saying(text, state, role="opening")
            yield Rewrite(stationary, rule="the limit is the stationary law", explained=said)
    elif not any(term.state in members for members in closed):
        yield Rewrite(ex.ZERO, rule="a transient state", remark="the chain can leave it for good")
    elif len(closed) == 1 and len(closed[0]) <= MOST_CASES:
        shares = {state: replace(term, state=state) for state in rows if state in closed[0]}
        equations = []
        for state in list(shares)[:-1]:
            inflow = total(scaled(rows[s][state], shares[s]) for s in shares if state in rows[s])
            equations.append((shares[state], Rewrite(inflow, rule="balance")))
        equations.append((total(shares.values()), Rewrite(ex.ONE, rule="the shares add up to 1")))
        said = saying(
            "Here $#0$ is the long-run proportion of the time that the chain spends in state #1. "
            "The proportions are unchanged by one step of the chain, which gives an equation for "
            "each state; one of these is redundant.",
            term,
            term.state,
            role="background",
        )
        solved = reading.solved(term, equations)
        yield replace(solved, equations=tuple(equations), explained=said, cost=2)
        # These are taken where another share is already known.
        values, others = (
            reading.solution(term, equations),
            [s for s in shares.values() if s != term],
        )
        yield Rewrite(plus(ex.ONE, *map(ex.negate, others)), rule=equations[-1][1].rule, cost=0.4)
        for other in others if not any(value.free_symbols for value in values.values()) else ():
            ratio = reading.number(values[term] / values[other])
            yield Rewrite(scaled(ratio, other), rule="balance", remark="as solved above", cost=0.5)


@sequence_rule("the mean return time", on=Moment)
def returning(reading: Reading) -> Iterator[Rewrite]:
    """A chain comes back to its start after 1 over that state's stationary probability."""
    if not ((chain := _chain(reading)) and chain.start):
        return
    targets = _targets(chain, reading.subject)
    if reading.kind == "E" and targets == set(_row(chain.start)) and len(targets) == 1:
        share = sq.LongRun(chain.sequence, "stationary", *targets, among=reading.term.among)
        said = saying(
            "In the long run the chain is in state #0 for the proportion $#1$ of the time, so it "
            "comes back on average once in every $1/#1$ steps.",
            share.state,
            share,
        )
        yield Rewrite(ex.Div(ex.ONE, share), explained=said)
