"""The mean and variance of a count of trials, draws or values, as a sum of indicators."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from exactprob.derivation.routes.indicators import with_pairs
from exactprob.derivation.rule import Rewrite, Rule
from exactprob.derivation.sequences import explanations
from exactprob.derivation.sequences.reading import Offer, Reading, sequence_rule
from exactprob.derivation.writing import minus, times
from exactprob.inference.sequences.statistics.canonical import (
    Statistic,
    event_at,
    is_local,
    is_steady,
)
from exactprob.inference.sequences.theorems.matches import matching
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.sequences import Summary
from exactprob.model.terms import Moment

_LINEARITY = "linearity of expectation"


def _route(name: str) -> Callable[[Offer], Rule]:
    return lambda offer: replace(sequence_rule(name, on=Moment)(offer), by="indicators")


def _count(reading: Reading, kind: str) -> Statistic | None:
    match reading.kind == kind and reading.is_exchangeable and reading.form:
        case Statistic(method="sum", body=ex.Indicator()) as count:
            return None if count.high == ex.INFINITY or count.size.mentions else count
    return None


@_route(_LINEARITY)
def of_places(reading: Reading) -> Iterator[Rewrite]:
    """The mean of a count is the sum over the places of the chance that each is counted."""
    count = _count(reading, "E")
    if count and (is_steady(count) or matching(count, reading.setting) is not None):
        i, said = (
            explanations.spare_index(reading.known),
            explanations.of_indicators(reading, count),
        )
        each = ex.Sum(i, count.low, count.high, reading.probability(event_at(count, i)))
        whole = times(count.size, reading.probability(event_at(count, count.low)))
        alike = Rewrite(whole, rule="the terms are equal")
        remark = "the count is a sum of indicators"
        yield Rewrite(each, remark=remark, explained=said, then=alike, cost=0)


@_route(_LINEARITY)
def of_values(reading: Reading) -> Iterator[Rewrite]:
    """The number of different values has an indicator for each value: that it appears."""
    match reading.kind == "E" and reading.is_exchangeable and reading.subject:
        case Summary(of, "distinct", ()) if reading.name in reading.setting.rows:
            weights = reading.weights(of.attribute)
            if len(set(weights.values())) == 1:
                seen = Summary(of, "count", (ex.literal(next(iter(weights))),))
                chance = minus(ex.ONE, reading.probability(ev.Compare("=", seen, ex.ZERO)))
                remark = "this is a sum of indicators, one for each value that may appear"
                after = times(ex.Number(len(weights)), chance)
                said = explanations.of_values(reading, len(weights))
                yield Rewrite(after, remark=remark, explained=said, cost=0)


@_route("indicators of single places and of pairs")
def of_pairs(reading: Reading) -> Iterator[Rewrite]:
    """The variance of a count of trials or draws, each of which is judged by itself."""
    if (count := _count(reading, "Var")) and is_local(count):
        first, second = (event_at(count, ex.Number(at)) for at in (1, 2))
        one, two = reading.probability(first), reading.probability(ev.And((first, second)))
        if reading.is_trials:
            name = "the variances of independent indicators add"
            said = explanations.of_indicators(reading, count)
            yield Rewrite(times(count.size, one, minus(ex.ONE, one)), rule=name, explained=said)
        else:
            said = explanations.of_pairs(reading, count)
            yield Rewrite(with_pairs(count.size, one, two), explained=said)


RULES = (of_places, of_values, of_pairs)
