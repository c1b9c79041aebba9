"""Rules for a sum or a count when some of the trials are known."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.laws.named_families import under_law
from exactprob.derivation.laws.spans import span_of
from exactprob.derivation.rule import Rewrite, saying
from exactprob.derivation.sequences.reading import Reading, places, sequence_rule
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import minus, plus, scaled, times
from exactprob.inference.sequences.one_element import moved
from exactprob.inference.sequences.statistics import indices
from exactprob.inference.sequences.statistics.canonical import (
    Statistic,
    at,
    event_at,
    is_local,
    leaves,
    normalised,
)
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.statements import Law
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, conditions


def _total(reading: Reading) -> tuple[sq.Summary, Statistic] | None:
    """The sum or count that the term is about, as it was written and normalised."""
    subject = reading.subject
    if reading.kind == "P":
        subject = getattr(span_of(subject), "variable", None)
    if reading.kind == "Cov" or not isinstance(subject, sq.Summary) or not reading.is_single:
        return None
    form = normalised(subject, reading.setting)
    is_sum = isinstance(form, Statistic) and form.method == "sum" and is_local(form)
    return (subject, form) if is_sum and reading.is_exchangeable else None


def _added(reading: Reading, total: Statistic) -> dict[int, Any] | None:
    """What each known element adds to the total, by its index; None if anything else is given.

    A known part of the total is put down to the first of its elements.
    """
    seen = observed(reading.inner)
    match list(seen.items()) if len(reading.inner) == 1 else None:
        case [(sq.Summary() as part, ex.Number(value))]:
            form = normalised(part, reading.setting)
            is_alike = getattr(form, "method", "") == "sum" and at(form, ex.ONE) == at(
                total, ex.ONE
            )
            own = sorted(places(form) or ()) if is_alike else []
            return {index: value * (index == own[0]) for index in own} or None
    if len(seen) < len(reading.inner) or not all(isinstance(e, sq.Element) for e in seen):
        return None
    values, found = {e: ex.value_of(v) for e, v in seen.items()}, {}
    for element in seen:
        index, body = indices.whole(element.index), at(total, element.index)
        if index is None or body.parameters or not set(leaves(body)) <= seen.keys():
            return None
        found[index] = evaluator(body)(values)
    return found or None


@sequence_rule("putting in the known trials", on=Probability | Moment, conditional=True)
def rest_of_the_total(reading: Reading) -> Iterator[Rewrite]:
    """Given X_5 = 1, the five add up to 3 just when the other four add up to 2."""
    found = _total(reading) if reading.kind in ("P", "E", "Var") else None
    added, own = found and _added(reading, found[1]), found and places(found[1])
    if not (found and added and own) or not added.keys() < own:
        return
    rest, remark = sorted(own - added.keys()), ""
    if rest[-1] - rest[0] >= len(rest):
        if not reading.is_trials:
            return
        rest, remark = sorted(own)[: len(rest)], "the others are alike, whichever they are"
    part = replace(found[0].of, low=ex.Number(rest[0]), high=ex.Number(rest[-1]))
    others: Expr = replace(found[0], of=part) if rest[1:] else at(found[1], ex.Number(rest[0]))
    given, amount = reading.inner * reading.is_urn, sum(added.values())
    after: Expr
    if reading.kind == "P":
        after = reading.probability(_shifted(reading, others, amount), *given)
    else:
        shift = [reading.number(amount)] * (reading.kind == "E" and amount != 0)
        after = plus(*shift, reading.moment(reading.kind, others, *given))
    text = "What is given contributes $#0$ to $#1$, and the rest is $#2$"
    text += ", which is independent of it." if reading.is_trials else "."
    said = saying(text, reading.number(amount), found[0], others) * (not remark)
    yield Rewrite(after, remark=remark, explained=said, cost=0.5, inline=True)


def _shifted(reading: Reading, others: Expr, amount: Any) -> Proposition:
    span: Any = span_of(reading.subject)
    low, high = (end and reading.number(to_sympy(end) - amount) for end in (span.low, span.high))
    event: Proposition = replace(span, variable=others, low=low, high=high).event
    if isinstance(others, ex.Indicator) and low == high in (ex.ZERO, ex.ONE):
        return others.event if low == ex.ONE else ev.complement(others.event)
    return event


@sequence_rule("what is left in the urn", on=Probability | Moment, conditional=True)
def count_of_later_draws(reading: Reading) -> Iterator[Rewrite]:
    """The other draws are a hand from the items that remain."""
    found = _total(reading) if reading.is_urn and reading.items is not None else None
    if not (found and isinstance(found[1].body, ex.Indicator)):
        return
    added, own = _added(reading, found[1]), places(found[1])
    if added and own and own.isdisjoint(added):
        favourable = reading.chance(event_at(found[1])) * reading.items - sum(added.values())
        sizes = {"total": reading.items - len(added), "successes": favourable, "draws": len(own)}  # type: ignore[operator]
        law = Law("Hypergeometric", tuple((word, reading.number(n)) for word, n in sizes.items()))
        yield from under_law(reading.term, found[0], law, reading.known, "from what is left")


@sequence_rule("what is left in the urn", on=Probability, conditional=True)
def draw_after_a_count(reading: Reading) -> Iterator[Rewrite]:
    match [normalised(event, reading.setting) for event in reading.inner]:
        case [ev.Compare("=", Statistic(method="sum", body=ex.Indicator()) as count, ex.Number(k))]:
            own, seen = places(reading.form), places(count)
        case _:
            return
    if reading.is_urn and reading.items and own and seen and len(own) == 1 and not own & seen:
        event = reading.form
        if not event.contains(Statistic) and moved(event, ex.ONE) == event_at(count):
            left = reading.chance(event) * reading.items - k, reading.items - len(seen)
            yield Rewrite(ex.divide(*map(reading.number, left)))


@sequence_rule("independent trials", on=Probability | Moment, conditional=True)
def given_other_trials(reading: Reading) -> Iterator[Rewrite]:
    if reading.inner and reading.is_trials and len(getattr(reading.term, "arguments", " ")) == 1:
        seen = places(normalised(ev.all_of(*reading.inner), reading.setting))
        if seen and (own := places(reading.form)) and own.isdisjoint(seen):
            after = replace(reading.term, given=conditions(*reading.outer))
            yield Rewrite(after, cost=0.5, inline=True)


@sequence_rule("chain rule", on=Probability)
def known_trials_first(reading: Reading) -> Iterator[Rewrite]:
    """P(S = 3, X_1 = 1) = P(S = 3 | X_1 = 1) P(X_1 = 1), and so for a part of the sum."""
    parts = list(ev.conjuncts(reading.subject))
    seen = [p for p in parts if any(isinstance(x, sq.Element) for x in observed([p]))]
    if len(parts) == 2 and len(observed(parts)) == 2 and not seen:
        reads = [places(normalised(part, reading.setting)) or set() for part in parts]
        seen = [part for part, own in zip(parts, reads, strict=True) if set() < own < max(reads)]
    if seen and len(seen) == len(parts) - 1 and reading.is_exchangeable:
        (rest,) = (part for part in parts if part not in seen)
        if rest.contains(sq.Summary):
            first = reading.probability(ev.all_of(*seen))
            yield Rewrite(times(reading.probability(rest, *seen), first), provided=(first,))


@sequence_rule("the same event", on=Probability)
def steps_up(reading: Reading) -> Iterator[Rewrite]:
    """A sum of terms with two values is settled by how many have the larger."""
    found, event = _total(reading), reading.subject
    if not found or reading.name not in reading.setting.rows or not isinstance(event, ev.Compare):
        return
    summary, values = found[0], list(reading.weights(found[0].of.attribute))
    if summary.method != "sum" or summary.arguments or event.left != summary or len(values) != 2:
        return
    if any(isinstance(v, Expr) for v in values) or (found[1].size.mentions | event.right.mentions):
        return
    low, high = sorted(to_sympy(ex.literal(value)) for value in values)
    if (low, high) != (0, 1):
        ups = (to_sympy(event.right) - low * to_sympy(found[1].size)) / (high - low)
        count = sq.Summary(summary.of, "count", (reading.number(high),))
        after = reading.probability(ev.Compare(event.relation, count, reading.number(ups)))
        rest = minus(found[1].size, count)
        whole = plus(scaled(reading.number(high), count), scaled(reading.number(low), rest))
        said = saying(
            "The other $#0$ terms are $#1$, so the sum is $#2$.", rest, reading.number(low), whole
        )
        remark = "the number of steps up settles the sum"
        yield Rewrite(after, remark=remark, explained=said, cost=0.5)
