"""Rules for Markov chains: paths, first-step equations and balance equations."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.rule import Rewrite
from exactprob.derivation.sequences.reading import Reading, sequence_rule
from exactprob.derivation.steps import SOLVING
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import minus, plus, scaled, times, total
from exactprob.inference.sequences.automaton.linear_systems import classes, is_closed
from exactprob.inference.sequences.statistics import indices
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Proposition
from exactprob.model.processes import listed
from exactprob.model.terms import Moment, Probability

Rows = dict[Expr, dict[Expr, Expr]]
Points = dict[tuple[str, int], Expr]
"""The value that an event gives to each element, by its sequence and index."""

FIRST_STEP = "conditioning on the first step"
_LONGEST_PATH = 8


def _row(table: Any) -> dict[Expr, Expr]:
    return {state: chance for state, chance in table.entries if chance != ex.ZERO}


def _rows(table: Any) -> Rows:
    return {state: _row(row) for state, row in table.entries}


def _chain(reading: Reading) -> sq.Chain | None:
    roots = set(map(reading.setting.root, reading.setting.processes))
    found = reading.setting.processes[roots.pop()]
    return found if isinstance(found, sq.Chain) and not roots else None


def _points(events: Any) -> Points | None:
    found: Points = {}
    for event in events:
        match event:
            case ev.Compare("=", sq.Element(sequence, ex.Number(int(index))), value) if (
                not value.mentions
            ):
                if found.setdefault((sequence.name, index), value) != value:
                    return None
            case _:
                return None
    return found


def _at(chain: sq.Chain, index: Expr | int, state: Expr) -> Proposition:
    return ev.Compare("=", sq.Element(chain.sequence, ex.literal(index)), state)


@sequence_rule("multiplying along each path", on=Probability, conditional=True)
def paths(reading: Reading) -> Iterator[Rewrite]:
    """From the start, or from the latest state that is given: only that one matters."""
    chain, asked, given = (
        _chain(reading),
        _points(ev.conjuncts(reading.subject)),
        _points(reading.inner),
    )
    if chain is None or not asked or given is None or (chain.start is None and not given):
        return
    name, last = chain.sequence.name, max(index for _, index in asked)
    now = max((index for _, index in given), default=0)
    if given and ((name, now) not in given or any(i < now or (n, i) in given for n, i in asked)):
        return
    emitted = {n: p for n, p in reading.setting.processes.items() if isinstance(p, sq.Emitting)}
    if last - now > _LONGEST_PATH or any(p.source != chain.sequence for p in emitted.values()):
        return
    rows, found = _rows(chain.step), list[tuple[Any, list[Expr]]]([(None, [])])
    for time in range(now, last + 1):
        first = {given[name, now]: ex.ONE} if given else _row(chain.start)
        found = [
            (
                after,
                [
                    *factors,
                    chance,
                    *[
                        _rows(p.rows)[after].get(asked[n, time], ex.ZERO)
                        for n, p in emitted.items()
                        if (n, time) in asked
                    ],
                ],
            )
            for state, factors in found
            for after, chance in (first if state is None else rows[state]).items()
            if asked.get((name, time), after) == after
        ]
        if len(found) > 50 * MOST_CASES:
            return
    products = [
        times(*[f for f in factors if f != ex.ONE])
        for _, factors in found
        if ex.ZERO not in factors
    ]
    if len(products) <= MOST_CASES:
        yield Rewrite(
            total(products), cost=0.5 + len(products) / 8, inline=last - now + (not given) <= 1
        )
    elif len(asked) == 1 and (name, last) in asked:
        into = {
            state: row[asked[name, last]] for state, row in rows.items() if asked[name, last] in row
        }
        terms = [
            times(replace(reading.term, event=_at(chain, last - 1, s)), p) for s, p in into.items()
        ]
        yield Rewrite(total(terms), rule="conditioning on the step before")


@sequence_rule("solving the recursion", on=Probability)
def two_states(reading: Reading) -> Iterator[Rewrite]:
    """The distance from the stationary probability shrinks by the same factor at each step."""
    match reading.subject, _chain(reading):
        case ev.Compare("=", sq.Element(_, n), state), sq.Chain(
            step=step, start=start
        ) as chain if start and reading.is_single:
            rows = _rows(step)
            if (
                len(rows) != 2
                or state not in rows
                or n.mentions
                or 0 <= (indices.whole(n) or -1) < 3
                or n == ex.ZERO
            ):
                return
            (other,) = rows.keys() - {state}
            stay, come = (rows[s].get(state, ex.ZERO) for s in (state, other))
            now = reading.probability(_at(chain, n, state))
            step_on = plus(times(stay, now), times(come, minus(ex.ONE, now)))
            later = reading.probability(_at(chain, indices.plus(n, 1), state))
            ratio = reading.value(minus(stay, come))
            if ratio != 1:
                fixed = reading.number((reading.value(come) / (1 - ratio)).factor())
                after = plus(
                    fixed,
                    times(
                        minus(_row(start).get(state, ex.ZERO), fixed),
                        ex.Pow(reading.number(ratio), n),
                    ),
                )
                yield Rewrite(
                    after,
                    equations=((later, Rewrite(step_on, rule="conditioning on the step before")),),
                    cost=2,
                )


def _targets(chain: sq.Chain, wait: Any) -> set[Expr] | None:
    match wait:
        case sq.Summary(sq.Slice(sequence, None, None), "first" | "hitting_time", (which,)) if (
            sequence == chain.sequence
        ):
            if not isinstance(which, sq.AtIndex):
                return {which} if isinstance(which, Expr) else set(listed(which, "The states"))
    return None


def _ends(reading: Reading, chain: sq.Chain) -> dict[Expr, Expr] | None:
    """The term's value from each state where the chain has already settled it."""
    if isinstance(reading.term, Moment):
        reached = _targets(chain, reading.subject) if reading.term.kind == "E" else None
        return reached and dict.fromkeys(reached, ex.ZERO)  # type: ignore[return-value]
    if not isinstance(reading.subject, ev.Compare) or reading.subject.relation not in ("<", ">"):
        return None
    sooner, later = (reading.subject.left, reading.subject.right)[
        :: 1 if reading.subject.relation == "<" else -1
    ]
    good, bad = _targets(chain, sooner), set() if later == ex.INFINITY else _targets(chain, later)
    if good is None or bad is None:
        return None
    rows = _rows(chain.step)
    trapped = [s for c in classes(rows) if is_closed(c, rows) and good.isdisjoint(c) for s in c]
    return dict.fromkeys(good, ex.ONE) | dict.fromkeys([*bad, *trapped], ex.ZERO)


@sequence_rule("the chain's start", on=Probability | Moment, conditional=True)
def first_steps(reading: Reading) -> Iterator[Rewrite]:
    """One equation for each state from which the outcome is still open."""
    chain, given = _chain(reading), _points(reading.inner)
    ends = chain and _ends(reading, chain)
    if chain is None or not ends or given is None or given.keys() - {(chain.sequence.name, 0)}:
        return
    if not given and chain.start is None:
        return
    start: dict[Expr, Expr] = dict.fromkeys(given.values(), ex.ONE) if given else _row(chain.start)
    others = tuple(g for g in reading.term.given if reading.known.lowered(g) not in reading.inner)

    def value_from(state: Expr) -> Expr:
        return ends.get(state) or replace(reading.term, given=(*others, _at(chain, 0, state)))

    def averaged(row: dict[Expr, Expr]) -> list[Expr]:
        worth = [(p, value_from(state)) for state, p in row.items()]
        return [p if v == ex.ONE else scaled(p, v) for p, v in worth if v != ex.ZERO]

    rows, unsettled = _rows(chain.step), [state for state in start if state not in ends]
    for state in unsettled:
        unsettled += [
            after for after in rows[state] if after not in ends and after not in unsettled
        ]
    value = reading.value(reading.term)
    if value.is_infinite:
        arrives = reading.probability(ev.Compare("<", reading.subject, ex.INFINITY), *reading.inner)
        yield Rewrite(ex.INFINITY, rule="it may never get there", uses=(arrives,))
    if not 0 < len(unsettled) <= MOST_CASES or value.is_infinite:
        return
    if len(start) > 1:
        yield Rewrite(total(averaged(start)))
        return
    step = [ex.ONE] if isinstance(reading.term, Moment) else []
    equations = tuple(
        (value_from(s), Rewrite(plus(*step, *averaged(rows[s])), rule=FIRST_STEP))
        for s in rows
        if s in unsettled
    )
    solved = Rewrite(reading.number(value), rule=SOLVING)
    first = solved if given else Rewrite(value_from(unsettled[0])).followed_by(solved)
    yield replace(first, equations=equations, cost=1 + len(equations) / 4)


@sequence_rule(SOLVING, on=sq.LongRun)
def balance(reading: Reading) -> Iterator[Rewrite]:
    """As much flows into each state as is in it, and the shares add up to 1."""
    chain, term = _chain(reading), reading.term
    rows = _rows(chain.step) if chain else {}
    closed = [members for members in classes(rows) if is_closed(members, rows)]
    if term.method != "stationary":
        if len(closed) == 1:
            yield Rewrite(
                replace(term, method="stationary"), rule="the limit is the stationary law"
            )
    elif not any(term.state in members for members in closed):
        yield Rewrite(ex.ZERO, rule="a transient state", remark="the chain can leave it for good")
    elif len(closed) == 1 and len(closed[0]) <= MOST_CASES:
        shares = {state: replace(term, state=state) for state in rows if state in closed[0]}
        equations = [
            (
                share,
                Rewrite(
                    total(scaled(rows[s][state], shares[s]) for s in shares if state in rows[s]),
                    rule="balance",
                ),
            )
            for state, share in list(shares.items())[:-1]
        ]
        equations.append((total(shares.values()), Rewrite(ex.ONE, rule="the shares add up to 1")))
        yield Rewrite(reading.number(reading.value(term)), equations=tuple(equations), cost=2)


@sequence_rule("the mean return time", on=Moment)
def returning(reading: Reading) -> Iterator[Rewrite]:
    """A chain comes back to its start after 1 over that state's stationary probability."""
    chain, wait = _chain(reading), reading.subject
    if not (chain and chain.start and isinstance(wait, sq.Summary) and wait.of.low == ex.ONE):
        return
    targets = _targets(chain, replace(wait, of=replace(wait.of, low=None)))
    if reading.term.kind == "E" and targets == set(_row(chain.start)) and len(targets) == 1:
        share = sq.LongRun(chain.sequence, "stationary", *targets, among=reading.term.among)
        yield Rewrite(ex.Div(ex.ONE, share))
