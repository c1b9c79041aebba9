"""Rules for waiting times of independent trials: first steps, tails and stages."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.laws.joint import letter_for
from exactprob.derivation.laws.spans import surely
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.sequences.reading import Reading, power, sequence_rule
from exactprob.derivation.steps import SOLVING
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import minus, plus, squared, times, total
from exactprob.inference.sequences.statistics.canonical import Statistic, at, is_local
from exactprob.inference.sequences.theorems import random_walks
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr
from exactprob.model.terms import Moment, Probability

_INDEX = ex.Dummy("the index")
FIRST_TRIALS = "conditioning on the next trial"


def _is_open_ended(reading: Reading, wait: Any) -> bool:
    whole = isinstance(wait, sq.Summary) and wait.of.low is None and wait.of.high is None
    return (
        whole
        and reading.is_single
        and reading.is_trials
        and reading.setting.extent(reading.name)[1] is None
    )


@sequence_rule(SOLVING, on=Probability)
def taking_turns(reading: Reading) -> Iterator[Rewrite]:
    """A player wins in the first round, or everyone fails and the game starts afresh."""
    match reading.form:
        case ev.Compare(
            "=",
            ex.Apply("mod", (Statistic(method="first") as wait, ex.Number(int(players)))),
            ex.Number(int(turn)),
        ):
            if not (
                _is_open_ended(reading, reading.subject.left.arguments[0])
                and is_local(wait)
                and 0 <= turn < players
            ):
                return
            hit = reading.chance(vars(at(wait, ex.ONE))["event"])
            miss, before = reading.number(1 - hit), (turn - 1) % players
            wins = times(*[power(miss, ex.Number(before))] * (before > 0), reading.number(hit))
            again = times(power(miss, ex.Number(players)), reading.term)
            equation = (
                reading.term,
                Rewrite(plus(wins, again), rule="a round without success starts the game afresh"),
            )
            yield Rewrite(
                reading.number(reading.value(reading.term)), equations=(equation,), cost=2
            )


@sequence_rule(SOLVING, on=Moment)
def for_a_run(reading: Reading) -> Iterator[Rewrite]:
    """One equation for each length of the run that the first trials may have made."""
    wait = reading.subject
    if (
        reading.term.kind != "E"
        or not _is_open_ended(reading, wait)
        or wait.method != "waiting_time"
    ):
        return
    run = wait.arguments
    if len(run) > 6 or reading.name not in reading.setting.rows:
        return

    def starts(k: int, value: Expr) -> ev.Compare:
        return ev.Compare("=", sq.Element(wait.of.sequence, ex.Number(k), wait.of.attribute), value)

    def mean(made: int) -> Any:
        return replace(
            reading.term,
            given=(*reading.term.given, *[starts(k, v) for k, v in enumerate(run[:made], 1)]),
        )

    equations = []
    for made in range(len(run)):
        chances = {
            _kept(run, (*run[:made], v)): reading.chance(starts(1, v))
            for v in run
            if _kept(run, (*run[:made], v))
        }
        chances[0] = 1 - sum(chances.values())
        terms = []
        for kept, chance in sorted(chances.items(), reverse=True):
            wasted = [ex.Number(made + 1 - kept)] if kept <= made else []
            after = ex.Number(kept) if kept == len(run) else plus(*wasted, mean(kept))
            terms += [times(reading.number(chance), after)] if chance != 0 else []
        equations.append((mean(made), Rewrite(total(terms), rule=FIRST_TRIALS)))
    yield Rewrite(
        reading.number(reading.value(reading.term)), equations=tuple(equations), cost=len(run) + 1
    )


@sequence_rule(SOLVING, on=Probability)
def between_runs(reading: Reading) -> Iterator[Rewrite]:
    """One equation for each start of either run that the first trials may have made."""
    event = reading.subject
    if not isinstance(event, ev.Compare) or event.relation not in ("<", ">"):
        return
    waits: Any = (event.left, event.right)[:: 1 if event.relation == "<" else -1]
    if not all(_is_open_ended(reading, w) and w.method == "waiting_time" for w in waits):
        return
    wanted, rival = runs = [wait.arguments for wait in waits]
    part, states = waits[0].of, list[tuple[Expr, ...]]([()])
    if len(wanted + rival) > MOST_CASES or part != waits[1].of or part.attribute:
        return

    def chance(seen: tuple[Expr, ...]) -> Any:
        starts = [
            ev.Compare("=", sq.Element(part.sequence, ex.Number(k)), v)
            for k, v in enumerate(seen, 1)
        ]
        return replace(reading.term, given=(*reading.term.given, *starts))

    equations = []
    for state in states:
        weights: dict[Any, Any] = {(): sympy.S.One}
        for value in dict.fromkeys(wanted + rival):
            seen = (*state, value)
            ends = [run for run in runs[::-1] if seen[-len(run) :] == run]
            kept = ends[0] if ends else max((run[: _kept(run, seen)] for run in runs), key=len)
            p = reading.chance(ev.Compare("=", sq.Element(part.sequence, ex.ONE), value))
            weights[()] -= p
            weights[kept] = weights.get(kept, 0) + p
        moves = [(kept, p) for kept, p in weights.items() if sympy.expand(p) != 0 and kept != rival]
        states += [kept for kept, _ in moves if kept not in (*states, wanted)]
        terms = [times(reading.number(p), *[chance(kept)] * (kept != wanted)) for kept, p in moves]
        equations.append((chance(state), Rewrite(total(terms), rule=FIRST_TRIALS)))
    value = reading.number(reading.value(reading.term))
    yield Rewrite(value, equations=tuple(equations), cost=len(equations) + 1)


def _kept(run: tuple[Any, ...], seen: tuple[Any, ...]) -> int:
    """The longest start of the run with which `seen` ends."""
    return next(
        k for k in range(min(len(seen), len(run)), -1, -1) if seen[len(seen) - k :] == run[:k]
    )


def _distinct_so_far(reading: Reading, wait: Any) -> tuple[str, Expr, sq.Summary] | None:
    """For first(i: X[:i].distinct() < ...): the relation, its right side, and its left."""
    match wait:
        case sq.Summary(
            _,
            "first",
            (sq.AtIndex(i, ev.Compare(relation, sq.Summary(part, "distinct") as seen, right)),),
        ):
            if _is_open_ended(reading, wait) and part.low is None and part.high == i:
                return relation, _INDEX if right == i else right, seen
    return None


@sequence_rule("no repeat so far", on=Probability)
def still_waiting(reading: Reading) -> Iterator[Rewrite]:
    """The first repeat comes after trial k just when the first k all differ."""
    match reading.subject:
        case ev.Compare(">" | ">=" | "<" | "<=" as relation, wait, ex.Number(int(edge))):
            found, trials = _distinct_so_far(reading, wait), edge - (relation in (">=", "<"))
            if found and found[:2] == ("<", _INDEX) and trials > 0:
                seen = replace(found[2], of=replace(found[2].of, high=ex.Number(trials)))
                differ = reading.probability(ev.Compare("=", seen, ex.Number(trials)))
                yield Rewrite(
                    differ if ">" in relation else minus(ex.ONE, differ), cost=0.5, inline=True
                )


@sequence_rule("adding the tail probabilities", on=Moment)
def until_a_repeat(reading: Reading) -> Iterator[Rewrite]:
    """E[T] = P(T > 0) + P(T > 1) + ..., of which the first two are 1."""
    found, values = _distinct_so_far(reading, reading.subject), reading.items
    repeats = (
        found is not None and found[:2] == ("<", _INDEX) and isinstance(reading.process, sq.Iid)
    )
    few = values is not None and values.is_Integer and values <= MOST_CASES
    if reading.term.kind == "E" and repeats and few:
        wait, last = reading.term.arguments[0], int(values or 0)
        tails = [ev.Compare(">", wait, ex.Number(k)) for k in range(2, last + 1)]
        yield Rewrite(plus(ex.ONE, ex.ONE, *map(reading.probability, tails)))


@sequence_rule("a geometric wait for each new value", on=Moment)
def collecting(reading: Reading) -> Iterator[Rewrite]:
    """With k of m values seen, a new one comes with probability (m - k) / m."""
    found = _distinct_so_far(reading, reading.subject)
    if (
        not found
        or found[0] not in ("=", ">=")
        or reading.items is None
        or not isinstance(reading.process, sq.Iid)
    ):
        return
    values, wanted = reading.number(reading.items), ex.value_of(found[1])
    if (
        not isinstance(wanted, int)
        or reading.term.kind not in ("E", "Var")
        or not 0 < wanted <= reading.items
    ):
        return
    k = letter_for("k", reading.known)
    left = minus(values, k)
    stage = (
        ex.Div(values, left)
        if reading.term.kind == "E"
        else ex.Div(times(values, k), squared(left))
    )
    yield Rewrite(ex.Sum(k, ex.ZERO, ex.Number(wanted - 1), stage))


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
                a, b = (vars(at(wait, ex.ONE))["event"] for wait in waits)
                wins, loses = (reading.chance(e) for e in (ev.And((a, ev.complement(b))), b))
                either = plus(reading.number(wins), reading.number(loses))
                yield Rewrite(ex.Div(reading.number(wins), either))


@sequence_rule("the gambler's ruin formula", on=Probability | Moment)
def ruin(reading: Reading) -> Iterator[Rewrite]:
    """For a walk whose steps are 1 and -1, once it is known which way it drifts."""
    setting, form, kind = reading.setting, reading.form, getattr(reading.term, "kind", "P")
    comes = isinstance(form, ev.Compare) and (form.relation, form.right) == ("<", ex.INFINITY)
    if kind == "P" and not comes:
        walk = random_walks.race(setting, form) if isinstance(form, ev.Compare) else None
    else:
        walk = random_walks.walk_of(setting, form.left if comes else form)
    if walk is None or kind not in ("P", "E") or walk.above == 0 or (comes and walk.is_bounded):
        return
    chance, far = (walk.p, walk.above) if walk.is_bounded else walk.towards
    signs = {"up": 2 * chance > 1, "down": 2 * chance < 1, "fair": sympy.Eq(2 * chance, 1)}
    signs["biased"] = sympy.Ne(2 * chance, 1)
    drift = next((name for name, c in signs.items() if surely(c, reading.known)), None)
    if drift is None:
        return
    p, q, a = (reading.number(each) for each in (chance, 1 - chance, far))
    if not walk.is_bounded and drift != "biased":
        if kind == "P":
            after = power(ex.Div(p, q), a) if drift == "down" else ex.ONE
        else:
            after = ex.Div(a, minus(p, q)) if drift == "up" else ex.INFINITY
        words = {"up": "drifts towards the level", "down": "drifts away", "fair": "has no drift"}
        yield Rewrite(after, remark=f"with one level, for a walk that {words[drift]}")
    elif walk.is_bounded:
        b, width = reading.number(walk.below), reading.number(walk.above + walk.below)
        wins = ex.Div(*[minus(ex.ONE, power(ex.Div(q, p), n)) for n in (b, width)])
        lasts = ex.Div(minus(times(width, wins), b), minus(p, q))
        fair = {"P": ex.divide(b, width), "E": times(a, b)}
        yield Rewrite((fair if drift == "fair" else {"P": wins, "E": lasts})[kind])
