"""Rules for the largest and the smallest of some trials or draws."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.laws.evaluating import is_by_hand
from exactprob.derivation.laws.finding import instance
from exactprob.derivation.laws.formulas import folded
from exactprob.derivation.laws.joint import letter_for
from exactprob.derivation.laws.spans import surely, value_of
from exactprob.derivation.rule import Rewrite, saying
from exactprob.derivation.sequences.reading import Reading, power, sequence_rule
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import factorial, formula, minus, scaled, squared, times
from exactprob.inference.sequences.one_element import numbered
from exactprob.inference.sequences.statistics import indices
from exactprob.inference.sequences.statistics.canonical import Statistic, normalised
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, outermost
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import DensityAt, Moment

EVERY_TRIAL = {
    "max": "the largest is below a level just when all are",
    "min": "the smallest is above a level just when all are",
}


def _extreme(reading: Reading, *others: str) -> tuple[sq.Summary, Expr] | None:
    """The one summary in the subject, if it is a largest, a smallest or one of the `others`.

    With it is the number of its elements.
    """
    match list(dict.fromkeys(outermost(reading.subject, sq.Summary))):
        case [sq.Summary(_, method, arguments) as found] if isinstance(reading.process, sq.Iid):
            if method not in others and (method not in EVERY_TRIAL or arguments):
                return None
            form = normalised(found, reading.setting)
            is_alone = not substitute(reading.subject, {found: ex.ZERO}).mentions
            if is_alone and isinstance(form, Statistic) and form.high != ex.INFINITY:
                return None if form.size.mentions else (found, form.size)
    return None


@sequence_rule("adding the tail probabilities", on=Moment)
def by_whole_tails(reading: Reading) -> Iterator[Rewrite]:
    """E[M] = P(M >= 1) + P(M >= 2) + ..."""
    found = _extreme(reading) if reading.kind == "E" else None
    if not found or found[0] != reading.subject or reading.name not in reading.setting.rows:
        return
    (extreme, size), values = found, reading.weights(None)
    if not all(type(v) is int and v >= 0 for v in values) or not 2 < max(values) <= MOST_CASES:
        return
    k, one = letter_for("k", reading.known), sq.Element(extreme.of.sequence, ex.ONE)
    each = ev.Compare(">=" if extreme.method == "min" else "<", one, k)

    def tail(chance: Expr) -> Expr:
        return (
            power(chance, size) if extreme.method == "min" else minus(ex.ONE, power(chance, size))
        )

    def chance(level: int) -> Expr:
        share = reading.chance(substitute(each, {k: ex.Number(level)}))
        if reading.items is None:
            return reading.number(share)
        return ex.divide(reading.number(share * reading.items), reading.number(reading.items))

    at_least = reading.probability(ev.Compare(">=", reading.term.arguments[0], k))
    tails = ex.Sum(k, ex.ONE, ex.Number(max(values)), at_least)
    powers = replace(tails, body=tail(reading.probability(each)))
    numbers = ex.add(*[tail(chance(level)) for level in range(1, max(values) + 1)])
    side = "none of the $#1$ values is" if extreme.method == "min" else "not all $#1$ values are"
    said = saying(
        "The mean of a variable with whole, non-negative values is the sum of its tail "
        f"probabilities. Here $#0$ exactly when {side} below $#2$.",
        *(at_least.event, size, k),
    )
    yield (
        Rewrite(tails, explained=said, cost=3)
        .followed_by(Rewrite(powers, rule="independent trials", remark=EVERY_TRIAL[extreme.method]))
        .followed_by(Rewrite(numbers, rule="the law of one trial"))
    )


@sequence_rule("differentiating the cdf", on=Moment | DensityAt)
def by_its_density(reading: Reading) -> Iterator[Rewrite]:
    """The largest has the cdf F^n, and so the density n F^(n - 1) f."""
    term, known = reading.term, reading.known
    found = _extreme(reading, *["smallest"] * isinstance(term, DensityAt))
    law: Any = getattr(reading.process, "law", None)
    if not found or law.family not in ("Uniform", "Exponential") or reading.kind not in ("P", "E"):
        return
    (extreme, size), member = found, instance(law, known)
    is_density, (low, high) = isinstance(term, DensityAt), member.support
    x = term.at if is_density else letter_for("x", known)
    if is_density:
        inside = sympy.And(value_of(x, known) > low, value_of(x, known) < high)
        if extreme != reading.subject or not surely(inside, known):
            return
    one, letter = sq.Element(extreme.of.sequence, ex.ONE), sympy.Symbol("the level")
    below = (
        (letter - low) / (high - low) if high.is_finite else 1 - sympy.exp(-member.rate * letter)
    )

    def spelt(value: sympy.Expr) -> Expr:
        result: Expr = substitute(formula(value, False), {ex.Parameter(letter.name): x})
        return result

    if extreme.method == "smallest":
        yield from _of_a_rank(reading, size, *map(spelt, (below, 1 - below, below.diff(letter))))
        return

    def line(chance: Expr, density: Expr) -> Expr:
        factors = [size, power(chance, indices.plus(size, -1)), *[density] * (density != ex.ONE)]
        if is_density:
            return times(*factors)
        body = times(substitute(reading.subject, {extreme: x}), *factors)
        return ex.Integral(x, from_sympy(low), from_sympy(high), body)

    is_max = extreme.method == "max"
    each = reading.probability(ev.Compare("<=" if is_max else ">", one, x))
    general = line(each, DensityAt(one, x, given=term.given, among=term.among))
    formulas = line(spelt(below if is_max else 1 - below), spelt(below.diff(letter)))
    name = (
        ""
        if is_density
        else f"integrating over the density of the {'largest' if is_max else 'smallest'}"
    )
    side = "at most" if is_max else "greater than"
    said = saying(
        f"We have $#0$ exactly when all $#1$ values are {side} $#2$, so by independence "
        "$#3 = #4$." + " Differentiating this gives the density." * (not is_density),
        whole := ev.Compare("<=" if is_max else ">", extreme, x),
        size,
        x,
        reading.probability(whole),
        power(each, size),
    )
    remark = EVERY_TRIAL[extreme.method]
    first = Rewrite(general, rule=name, remark=remark, explained=said, cost=0.7)
    if is_by_hand(formulas, known):
        yield first.followed_by(Rewrite(formulas, rule="the law of one trial"))


def _of_a_rank(reading: Reading, size: Expr, *formulas: Expr) -> Iterator[Rewrite]:
    """`formulas` are the cdf, the tail and the density of one trial."""
    term, (rank,) = reading.term, reading.subject.arguments
    if rank.mentions or not surely(
        value_of(size, reading.known) >= value_of(rank, reading.known), reading.known
    ):
        return
    lower, higher = indices.plus(rank, -1), folded(minus(size, rank))
    one, x = sq.Element(reading.subject.of.sequence, ex.ONE), term.at
    ways = ex.Div(factorial(size), times(factorial(lower), factorial(higher)))

    def line(below: Expr, above: Expr, density: Expr) -> Expr:
        sides = [power(p, k) for p, k in ((below, lower), (above, higher)) if k != ex.ZERO]
        return times(ways, *sides, *[density] * (density != ex.ONE))

    cdf, tail = (reading.probability(ev.Compare(relation, one, x)) for relation in ("<=", ">"))
    said = saying(
        "For $#0$ to be at $#1$, one of the $#2$ values must be there, with $#3$ below it and "
        "$#4$ above it. There are $#5$ ways to choose which values these are.",
        *(term.variable, x, size, lower, higher, ways),
    )
    general = line(cdf, tail, DensityAt(one, x, given=term.given, among=term.among))
    first = Rewrite(general, rule="the density of an order statistic", explained=said, cost=0.3)
    yield first.followed_by(Rewrite(line(*formulas), rule="the law of one trial"))


@sequence_rule("adding over the stages", on=Moment)
def by_the_gaps(reading: Reading) -> Iterator[Rewrite]:
    """While k exponentials are left, the next ends after a fresh time of k times the rate."""
    found, law = _extreme(reading), getattr(reading.process, "law", None)
    if not (found and law and law.family == "Exponential" and reading.kind in ("E", "Var")):
        return
    if found[0] == reading.subject and found[0].method == "max":
        k, rate = letter_for("k", reading.known), instance(law, reading.known).rate
        mean = ex.Div(ex.ONE, scaled(reading.number(rate), k))
        after = ex.Sum(k, ex.ONE, found[1], mean if reading.kind == "E" else squared(mean))
        remark = "the gaps are independent exponentials, with the total rate of those still left"
        said = saying(
            "Think of the variables as lifetimes. While $#0$ of them are still running, "
            "memorylessness makes the time until the next one ends the minimum of $#0$ fresh "
            "lifetimes, which is exponential with rate $#1$. The maximum is the sum of these "
            "independent stages.",
            k,
            mean.denominator,
        )
        yield Rewrite(after, remark=remark, explained=said, cost=0.6)


@sequence_rule("the gaps are alike", on=Moment)
def of_numbered_draws(reading: Reading) -> Iterator[Rewrite]:
    """n numbers from 1 to N cut the way from 0 to N + 1 into n + 1 gaps with one mean."""
    urn, summary = numbered(reading.process) if reading.is_urn else None, reading.subject
    if not (urn and urn.low == ex.ONE and reading.kind == "E" and isinstance(summary, sq.Summary)):
        return
    size = normalised(replace(summary, method="sum", arguments=()), reading.setting).size
    ranks: dict[Any, Any] = {("min", 0): ex.ONE, ("max", 0): size}
    ranks["smallest", 1] = next(iter(summary.arguments), None)
    rank = ranks.get((summary.method, len(summary.arguments)))
    if isinstance(rank, Expr) and not (rank.mentions or size.mentions):
        gap = ex.Div(ex.Add((urn.high, ex.ONE)), ex.Add((size, ex.ONE)))
        said = saying(
            "The $#0$ numbers drawn cut the distance from $0$ to $#1$ into $#2$ gaps, which all "
            "have the same distribution. The value in question is the sum of the first $#3$.",
            *(size, indices.plus(urn.high, 1), indices.plus(size, 1), rank),
        )
        yield Rewrite(scaled(rank, gap), explained=said)
