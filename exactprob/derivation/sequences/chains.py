"""Rules for Markov chains: paths, recursions, balance equations and return times."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.rule import Rewrite
from exactprob.derivation.sequences.reading import Reading, points, sequence_rule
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
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability

Rows = dict[Expr, dict[Expr, Expr]]

_LONGEST_PATH = 8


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


@sequence_rule("multiplying along each path", on=Probability, conditional=True)
def paths(reading: Reading) -> Iterator[Rewrite]:
    """From the start, or from the latest state that is given: only that one matters."""
    chain, asked, given = (
        _chain(reading),
        points(ev.conjuncts(reading.subject)),
        points(reading.inner),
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
            ratio = to_sympy(minus(stay, come))
            if ratio != 1:
                fixed = reading.number((to_sympy(come) / (1 - ratio)).factor())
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
        yield replace(reading.solved(term, equations), equations=tuple(equations), cost=2)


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
