"""Rules for waits among independent trials: for a repeat, for new values, and in a race."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.laws.spans import span_of, surely, whole
from exactprob.derivation.rule import Rewrite, saying
from exactprob.derivation.sequences.reading import Reading, by_element, power, sequence_rule
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import minus, plus, scaled, times, total
from exactprob.inference.sequences.one_element import moved
from exactprob.inference.sequences.statistics import indices
from exactprob.inference.sequences.statistics.canonical import (
    Statistic,
    event_at,
    is_local,
    normalised,
    nth_success,
    reaching,
)
from exactprob.inference.sequences.theorems.theorem import instances
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability


def _distinct_so_far(reading: Reading, wait: Expr) -> sq.Summary | None:
    """For the first repeat of endless trials, first(i: X[:i].distinct() < i): that count."""
    match wait:
        case sq.Summary(sq.Slice(_, None, None), "first", (sq.AtIndex(i, test),)):
            is_endless = reading.is_single and reading.setting.extent(reading.name)[1] is None
        case _:
            return None
    match test:
        case ev.Compare("<", sq.Summary(sq.Slice(_, None, last), "distinct") as seen, level):
            return seen if is_endless and reading.is_trials and last == level == i else None
    return None


@sequence_rule("no repeat so far", on=Probability)
def still_waiting(reading: Reading) -> Iterator[Rewrite]:
    """The first repeat comes after trial k just when the first k all differ."""
    match reading.subject:
        case ev.Compare(">" | ">=" | "<" | "<=" as relation, wait, ex.Number(int(edge))):
            found, trials = _distinct_so_far(reading, wait), edge - (relation in (">=", "<"))
            if found and trials > 0:
                seen = replace(found, of=replace(found.of, high=ex.Number(trials)))
                differ = reading.probability(ev.Compare("=", seen, ex.Number(trials)))
                after = differ if ">" in relation else minus(ex.ONE, differ)
                yield Rewrite(after, cost=0.5, inline=True)


@sequence_rule("the same event", on=Probability)
def until_so_many_values(reading: Reading) -> Iterator[Rewrite]:
    """m values have come by trial k just when the first k trials have at least m."""
    span: Any = span_of(reading.form)
    found = span and reading.is_single and reading.is_trials and reaching(span.variable)
    if not (span and found) or found[0].method != "distinct" or span.variable.low != ex.ONE:
        return
    ends: Any
    (so_far, level), ends = found, whole(span, reading.known)
    if not ends or span.variable.high != ex.INFINITY or not isinstance(so_far.body, sq.Element):
        return
    element = so_far.body

    def after(trials: Expr, relation: ev.Relation) -> Probability:
        part = sq.Slice(element.sequence, None, trials, element.attribute)
        return reading.probability(ev.Compare(relation, sq.Summary(part, "distinct"), level))

    if not is_local(so_far) or not surely(to_sympy(ends.low or ends.high) >= 2, reading.known):
        return
    if ends.low == ends.high and level == ex.Number(2) and reading.name in reading.setting.rows:
        yield _first_change(reading, element.attribute, indices.plus(ends.low, -1))
    elif ends.low and ends.high:
        later, earlier = after(ends.high, ">="), after(indices.plus(ends.low, -1), ">=")
        yield Rewrite(minus(later, earlier), rule="taking away the other case")
    elif ends.low:
        yield Rewrite(after(indices.plus(ends.low, -1), "<"), cost=0.5)
    elif ends.high:
        yield Rewrite(after(ends.high, ">="), cost=0.5)


def _first_change(reading: Reading, attribute: str | None, run: Expr) -> Rewrite:
    weights = reading.weights(attribute)
    terms = []
    for weight, values in Counter(weights.values()).items():
        share = sympy.S(weight) / sympy.expand(weights.total())
        chance, other = reading.number(share), reading.number(1 - share)
        terms.append(scaled(ex.Number(values), times(power(chance, run), other)))
    remark = "only the last differs from the first"
    return Rewrite(plus(*terms), rule="independent trials", remark=remark)


def _series(reading: Reading, wait: Node) -> list[tuple[Expr, Proposition, int]] | None:
    """For the first time that either of two sides has won so often: each side's own wait.

    With it are the event that the side wins the first trial, and the wins that it needs.
    """
    match wait:
        case sq.Summary(sq.Slice(_, None, None), "first", (sq.AtIndex(i, ev.Or((_, _) as tests)),)):
            waits = [replace(wait, arguments=(sq.AtIndex(i, test),)) for test in tests]
        case _:
            return None
    found: list[Any] = [nth_success(normalised(each, reading.setting)) for each in waits]
    if None in found or not (reading.is_single and reading.is_trials):
        return None
    (a, _), (b, _) = found
    needs = [indices.whole(wins) or 0 for _, wins in found]
    is_split = reading.chance(ev.And((a, b))) == 0 and reading.chance(ev.Or((a, b))) == 1
    return list(zip(waits, (a, b), needs, strict=True)) if is_split and all(needs) else None


@sequence_rule("either side may win the series", on=Probability)
def length_of_a_series(reading: Reading) -> Iterator[Rewrite]:
    """Within a + b - 1 trials, just one side gets the wins that it needs."""
    match reading.subject:
        case ev.Compare("=", wait, ex.Number(int(k)) as end) if sides := _series(reading, wait):
            if k < sum(needs for _, _, needs in sides):
                events = [ev.Compare("=", own, end) for own, _, _ in sides]
                yield Rewrite(total(map(reading.probability, events)))
        case ev.Compare("=", sq.Element(sequence, wait) as last, value) if sides := _series(
            reading, wait
        ):
            wins = ev.Compare("=", replace(last, index=ex.ONE), value)
            most = ex.Number(sum(needs for _, _, needs in sides) - 1)
            count = sq.Summary(sq.Slice(sequence, None, most, last.attribute), "count", (value,))
            for _, event, needs in sides:
                if event == wins:
                    after = reading.probability(ev.Compare(">=", count, ex.Number(needs)))
                    yield Rewrite(after, rule="playing on to the end changes no winner")


@sequence_rule("the same event", on=Probability)
def stopped_at_a_level(reading: Reading) -> Iterator[Rewrite]:
    """A simple walk that is stopped at either of two levels ends at the one it reaches first."""
    match reading.subject:
        case ev.Compare("=", sq.Summary(sq.Slice(_, None, Expr() as wait) as part, "sum", ()), end):
            is_simple = reading.is_trials and reading.name in reading.setting.rows
        case _:
            return
    match wait:
        case sq.Summary(of, "first", (sq.AtIndex(i, ev.Member(walk, ev.Values((a, b)))),)):
            is_own = walk == sq.Summary(replace(part, high=i), "sum") and of.high is None
            if is_simple and is_own and end in (a, b) and a != b:
                first, second = (
                    replace(wait, arguments=(sq.AtIndex(i, ev.Compare("=", walk, level)),))
                    for level in (end, b if end == a else a)
                )
                race = ev.Compare("<", first, second)
                if any(instances(normalised(ex.Indicator(race), reading.setting), reading.setting)):
                    yield Rewrite(reading.probability(race), cost=0.3, inline=True)


@sequence_rule("memorylessness", on=Moment, conditional=True)
def after_failures(reading: Reading) -> Iterator[Rewrite]:
    """Once the first k trials have failed, the wait for a success starts afresh."""
    wait, seen = reading.form, by_element(reading.inner)
    if reading.kind not in ("E", "Var") or not (seen and reading.is_single and reading.is_trials):
        return
    is_wait = isinstance(wait, Statistic) and wait.method == "first" and is_local(wait)
    if not is_wait or (wait.low, wait.high) != (ex.ONE, ex.INFINITY):
        return
    have_failed = all(
        reading.chance(ev.And((moved(event, ex.ONE), event_at(wait)))) == 0
        for event in seen.values()
    )
    if have_failed and {indices.whole(i) for _, i in seen} == set(range(1, len(seen) + 1)):
        fresh = reading.moment(reading.kind, reading.term.arguments[0])
        yield Rewrite(plus(ex.Number(len(seen)), fresh) if reading.kind == "E" else fresh)


@sequence_rule("adding the tail probabilities", on=Moment)
def until_a_repeat(reading: Reading) -> Iterator[Rewrite]:
    """E[T] = P(T > 0) + P(T > 1) + ..., of which the first two are 1."""
    found, values = _distinct_so_far(reading, reading.subject), reading.items
    few = values is not None and values.is_Integer and values <= MOST_CASES
    if reading.kind == "E" and found and isinstance(reading.process, sq.Iid) and few:
        wait, last = reading.term.arguments[0], int(values or 0)
        tails = [ev.Compare(">", wait, ex.Number(k)) for k in range(2, last + 1)]
        yield Rewrite(plus(ex.ONE, ex.ONE, *map(reading.probability, tails)))


@sequence_rule("only the first trial of either kind matters", on=Probability)
def sooner(reading: Reading) -> Iterator[Rewrite]:
    """A comes before B with probability P(A, not B) / P(A or B)."""
    match reading.form:
        case ev.Compare("<" | ">" as relation, Statistic() as left, Statistic() as right):
            waits = (left, right) if relation == "<" else (right, left)
            ends = {(w.method, w.low, w.high) for w in waits}
            if ends != {("first", ex.ONE, ex.INFINITY)} or not all(map(is_local, waits)):
                return
            if reading.is_single and reading.is_trials:
                a, b = map(event_at, waits)
                wins, loses = (reading.chance(e) for e in (ev.And((a, ev.complement(b))), b))
                either = plus(reading.number(wins), reading.number(loses))
                said = saying(
                    "A trial settles the race in favour with probability $#0$, and against with "
                    "probability $#1$. After any other trial the race starts afresh.",
                    *map(reading.number, (wins, loses)),
                )
                yield Rewrite(ex.Div(reading.number(wins), either), explained=said)
