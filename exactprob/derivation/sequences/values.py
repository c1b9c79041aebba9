"""Rules that take a summary value by value, or turn it into a count or into single elements."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from math import comb
from typing import Any

import sympy

from exactprob.derivation.laws.spans import span_of, surely, whole
from exactprob.derivation.linear import linear
from exactprob.derivation.rule import Rewrite, saying
from exactprob.derivation.sequences import explanations
from exactprob.derivation.sequences.reading import Reading, choose, power, sequence_rule
from exactprob.derivation.sequences.totals import term_by_term
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import minus, scaled, times, total
from exactprob.inference.sequences.statistics import indices
from exactprob.inference.sequences.statistics.canonical import Statistic, event_at, is_local, leaves
from exactprob.inference.sequences.theorems.matches import matching
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, outermost
from exactprob.model.outcomes import evaluator
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability

_SHORT = 60
"""The most elements for which a summary's whole law is looked up, in case it has few values."""
_FEW, _FEW_UNLIKE = 6, 4


def _few_values(reading: Reading) -> tuple[sq.Summary, list[Expr]] | None:
    """The one summary in the subject, with its values, if it has few and linearity is no use."""
    found = set(outermost(reading.subject, sq.Summary))
    forms = leaves(reading.form)
    if len(found) != 1 or substitute(reading.subject, dict.fromkeys(found, ex.ZERO)).mentions:
        return None
    if not forms or not isinstance(forms[0], Statistic):
        return None
    (summary,) = found
    size = indices.whole(forms[0].size)
    is_listed = reading.is_single and reading.name in reading.setting.rows
    if not is_listed or not size or size > _SHORT or reading.subject.parameters:
        return None
    is_bent = isinstance(reading.term, Moment) and linear(reading.subject).is_plain
    is_bent &= summary.method in ("sum", "count") and reading.subject != summary
    if summary.method not in ("max", "min", "smallest", "first", "distinct") and not is_bent:
        return None
    if matching(forms[0], reading.setting) and size > _FEW:
        return None
    values: Any = [value for (value,), chance in reading.law(summary).items() if chance != 0]
    if len(values) > MOST_CASES or any(isinstance(value, Expr | str) for value in values):
        return None
    return summary, [ex.literal(value) for value in sorted(values)]


@sequence_rule("definition of expectation", on=Moment)
def of_a_chain(reading: Reading) -> Iterator[Rewrite]:
    """A state's mean is over its law, and that of a count is the sum of its indicators' means."""
    form, chain = reading.form, reading.process
    if reading.kind != "E" or not isinstance(chain, sq.Chain) or not reading.is_single:
        return
    states = [state for state, _ in chain.step.entries]
    if isinstance(form, Statistic) and form.method == "sum" and is_local(form):
        yield from term_by_term(reading, form)
        return
    elements = list(dict.fromkeys(leaves(form)))
    are_plain = all(isinstance(e, sq.Element) and not e.index.mentions for e in elements)
    if are_plain and len(states) ** len(elements) <= MOST_CASES:
        terms = []
        for values in product(states, repeat=len(elements)):
            outcome = dict(zip(elements, values, strict=True))
            value = substitute(form, outcome)
            if value.parameters or (worth := evaluator(value)({})) != 0:
                event = ev.all_of(*[ev.Compare("=", *pair) for pair in outcome.items()])
                is_one = not value.parameters and worth == 1 and len(states) == 2
                terms.append(times(*[value] * (not is_one), reading.probability(event)))
        yield Rewrite(total(terms))


@sequence_rule("definition of expectation", on=Moment | Probability, basis="cross-checked")
def value_by_value(reading: Reading) -> Iterator[Rewrite]:
    """E[g(M)] is the sum of g(m) P(M = m), and an event about M is the sum of its cases."""
    if reading.kind not in ("P", "E") or (found := _few_values(reading)) is None:
        return
    summary, values = found
    worth = [evaluator(substitute(reading.subject, {summary: v}))({}) for v in values]
    cases = [
        (each, reading.probability(ev.Compare("=", summary, value)))
        for each, value in zip(worth, values, strict=True)
        if each
    ]
    if reading.kind == "E":
        yield Rewrite(total(times(ex.literal(each), p) for each, p in cases), cost=4)
    elif 1 < len(cases) <= _FEW:
        yield Rewrite(total(p for _, p in cases), rule="adding the cases", cost=2)


@sequence_rule("the same event", on=Probability, conditional=True)
def as_a_count(reading: Reading) -> Iterator[Rewrite]:
    """The k-th smallest is at most t just when at least k elements are."""
    match reading.subject:
        case ev.Compare(relation, sq.Summary(part, "smallest", (ex.Number() as k,)), t):
            if relation in ("=", "!=") or t.mentions:
                return
            i, is_low = ex.Dummy("i"), "<" in relation
            below = relation if is_low else ev.OPPOSITE[relation]
            test = ev.Compare(below, sq.Element(part.sequence, i, part.attribute), t)
            count = sq.Summary(part, "count", (sq.AtIndex(i, test),))
            event = ev.Compare(">=" if is_low else "<", count, k)
            how = f"{'at least' if is_low else 'fewer than'} $#1$ of the values are"
            text = f"We have $#0$ exactly when {how} {'below' if below == '<' else 'at most'} $#2$."
            said = saying(text, reading.subject, k, t, role="opening")
            yield Rewrite(replace(reading.term, event=event), explained=said, cost=0.3, inline=True)


@sequence_rule("independent trials", on=Probability)
def first_success(reading: Reading) -> Iterator[Rewrite]:
    """The first success is at place k when all the trials before it fail."""
    span = span_of(reading.form)
    if not (span and isinstance(first := span.variable, Statistic) and first.method == "first"):
        return
    ends = whole(span, reading.known)
    if not (ends and is_local(first) and first.low == ex.ONE and first.high != ex.INFINITY):
        return
    if ends.low is None or ends.high not in (None, ends.low) or not reading.is_trials:
        return
    k, chance = to_sympy(ends.low), reading.number(reading.chance(event_at(first)))
    if surely(k >= 1, reading.known) and surely(k <= to_sympy(first.high), reading.known):
        misses = power(minus(ex.ONE, chance), reading.number(k - 1))
        yield Rewrite(times(misses, chance) if ends.high else misses, cost=0.8, inline=True)


def _counts(reading: Reading, summary: Any) -> list[sq.Summary] | None:
    """For the number of distinct values: how often each value comes."""
    if not isinstance(summary, sq.Summary) or summary.method != "distinct" or summary.arguments:
        return None
    if not reading.is_exchangeable or reading.name not in reading.setting.rows:
        return None
    values = reading.weights(summary.of.attribute)
    return [sq.Summary(summary.of, "count", (ex.literal(value),)) for value in values]


def _are_alike(reading: Reading, counts: list[sq.Summary]) -> bool:
    element = sq.Element(counts[0].of.sequence, ex.ONE, counts[0].of.attribute)
    events = (ev.Compare("=", element, count.arguments[0]) for count in counts)  # type: ignore[arg-type]
    return len(counts) <= _SHORT and len(set(map(reading.chance, events))) == 1


@sequence_rule("an indicator for each value", on=Moment)
def values_seen(reading: Reading) -> Iterator[Rewrite]:
    """Each value turns up unless its count is 0."""
    if reading.kind != "E" or not (counts := _counts(reading, reading.subject)):
        return

    def seen(count: sq.Summary) -> Expr:
        return minus(ex.ONE, reading.probability(ev.Compare("=", count, ex.ZERO)))

    said = explanations.of_values(reading, len(counts))
    if _are_alike(reading, counts):
        yield Rewrite(times(ex.Number(len(counts)), seen(counts[0])), explained=said, cost=1.5)
    elif len(counts) <= _FEW:
        yield Rewrite(ex.add(*map(seen, counts)), explained=said, cost=1.5)


@sequence_rule("adding the cases", on=Probability)
def so_many_values(reading: Reading) -> Iterator[Rewrite]:
    """All alike, all different, or every value present."""
    event = reading.subject
    if not isinstance(event, ev.Compare) or not (counts := _counts(reading, event.left)):
        return
    size, kinds = reading.form.left.size, ex.Number(len(counts))

    def having(each: Expr, chosen: Any) -> Probability:
        return reading.probability(ev.all_of(*[ev.Compare("=", count, each) for count in chosen]))

    if event.relation == "=" and len(counts) <= _FEW:
        if event.right == ex.ONE:
            yield Rewrite(total(having(size, [count]) for count in counts), cost=1.5)
        elif event.right == size and comb(len(counts), drawn := indices.whole(size) or 0) <= _FEW:
            cases = [having(ex.ONE, each) for each in combinations(counts, drawn)]
            yield Rewrite(total(cases), rule="" if cases[1:] else "the same event", cost=1.5)
    is_short = event.relation in ("<", "!=") and event.right == kinds
    is_full = event.relation in ("=", ">=") and event.right == kinds
    if (is_short or is_full) and len(counts) <= MOST_CASES:
        weights = list(reading.weights(counts[0].of.attribute).values())
        if len(set(weights)) == 1 or len(weights) <= _FEW_UNLIKE:
            terms = [ex.ONE] * is_full + list(_missing(reading, weights, size, is_short))
            name = "inclusion-exclusion over the missing values"
            said = saying(
                "For each possible value, take the event that it never appears. Several of these "
                "events happen together exactly when only the other values appear."
            )
            yield Rewrite(total(terms), rule=name, explained=said, cost=2)


@sequence_rule("disjoint events", on=Probability)
def with_a_majority(reading: Reading) -> Iterator[Rewrite]:
    """Only one value can make up more than half of the elements."""
    match reading.subject:
        case ev.Compare("=" | ">=", sq.Summary(_, "most_alike") as most, ex.Number(int(k))):
            counts, size = (
                _counts(reading, replace(most, method="distinct")),
                reading.form.left.size,
            )
        case _:
            return
    if counts and 2 * k > (indices.whole(size) or 2 * k):
        each = [reading.probability(replace(reading.subject, left=count)) for count in counts]
        remark = "only one value can come so often"
        if _are_alike(reading, counts):
            yield Rewrite(times(ex.Number(len(each)), each[0]), remark=remark, cost=1.5)
        elif len(each) <= _FEW:
            yield Rewrite(total(each), remark=remark, cost=1.5)


def _missing(reading: Reading, weights: list[Any], size: Expr, is_short: bool) -> Iterator[Expr]:
    """For each set of values, the chance that none of them comes, with its sign."""
    kinds, are_alike = len(weights), len(set(weights)) == 1
    for k in range(1, kinds):
        for gone in [weights[:k]] if are_alike else combinations(weights, k):
            share = 1 - sympy.S(sum(gone)) / sum(weights)
            if reading.is_urn:
                stock = reading.number(reading.items * share)
                chance = reading.of_all_hands(choose(stock, size), size)
            else:
                left = ex.divide(ex.Number(kinds - k), ex.Number(kinds))
                chance = power(left if are_alike else reading.number(sympy.factor(share)), size)
            ways = [choose(ex.Number(kinds), ex.Number(k))] * are_alike
            yield scaled(ex.Number((-1) ** (k + is_short)), times(*ways, chance))
