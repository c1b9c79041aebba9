"""Rules that rest on the elements being alike: covariances, products, shares and orders."""

import math
from collections.abc import Iterator
from typing import Any

from exactprob.derivation.laws.spans import surely
from exactprob.derivation.rule import Rewrite, saying
from exactprob.derivation.sequences.reading import Reading, power, sequence_rule
from exactprob.derivation.writing import factorial, minus, times
from exactprob.inference.finite.cells import takes
from exactprob.inference.sequences import orderings
from exactprob.inference.sequences.automaton.online_statistics import only_element
from exactprob.inference.sequences.one_element import moved, segments
from exactprob.inference.sequences.statistics import indices
from exactprob.inference.sequences.statistics.canonical import (
    HERE,
    Statistic,
    at,
    event_at,
    is_local,
    normalised,
)
from exactprob.inference.sequences.statistics.gathering import gathered
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Node
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability


def _as_sum(node: Node) -> Statistic | None:
    """A sum of one function of each element; that of one element is a sum of length 1."""
    if isinstance(node, Statistic):
        is_fixed = node.high != ex.INFINITY and not (node.low.mentions or node.high.mentions)
        return node if node.method == "sum" and is_local(node) and is_fixed else None
    node = ex.Indicator(node) if isinstance(node, ev.Compare | ev.Member) else node
    if (element := only_element(node)) is None or element.index.mentions:
        return None
    return Statistic(HERE, element.index, element.index, moved(node, HERE), "sum")


@sequence_rule("only the trials in common covary", on=Moment)
def of_two_sums(reading: Reading) -> Iterator[Rewrite]:
    """Each element that both sums read adds one covariance; in an urn, a little less."""
    if reading.kind != "Cov" or not reading.is_single:
        return
    sides = [normalised(reading.known.lowered(x), reading.setting) for x in reading.term.arguments]
    divisors = [s.denominator for s in sides if isinstance(s, ex.Div)]
    sums: Any = [_as_sum(s.numerator if isinstance(s, ex.Div) else s) for s in sides]
    if None in sums or any(divisor.mentions for divisor in divisors):
        return
    stretches = segments(reading.setting, sums) or []
    shared = [size for _, size, readers in stretches if readers == set(sums)]
    x, y = (at(each, ex.ONE) for each in sums)
    remark = ""
    if getattr(getattr(reading.process, "law", None), "family", "") == "Bernoulli":
        x, y = (ex.Indicator(takes(z, 1)) if isinstance(z, sq.Element) else z for z in (x, y))
    if isinstance(x, ex.Indicator) and isinstance(y, ex.Indicator):
        events = x.event, y.event, ev.all_of(x.event, y.event)
        has_one = all(surely(to_sympy(each.size) >= 1, reading.known) for each in sums)
        first, second, both = (
            reading.probability(e) if has_one else reading.number(reading.chance(e)) for e in events
        )
        one = times(first, minus(ex.ONE, first)) if x == y else minus(both, times(first, second))
        if x != y and reading.chance(events[2]) == 0:
            one, remark = ex.Neg(times(first, second)), "no trial is of both kinds"
    else:
        one = Moment("Cov", (x, y), given=reading.term.given, among=reading.term.among)
    if stretches and reading.is_trials:
        sizes = [size for size in shared if size != ex.ONE]
        after = times(*sizes, one) if shared else ex.ZERO
        name = "" if shared else "independent trials"
    elif reading.is_urn and len(stretches) == 1 and reading.items not in (None, 1):
        items, name = reading.number(reading.items), "the correction for a finite urn"
        after = ex.multiply(shared[0], one, ex.Div(minus(items, shared[0]), minus(items, ex.ONE)))
    elif reading.is_urn and len(stretches) == 2 and not shared and reading.items is not None:
        sizes = [size for _, size, _ in stretches if size != ex.ONE]
        rest, name = minus(reading.number(reading.items), ex.ONE), "the correction for a finite urn"
        after = ex.Neg(ex.Div(ex.multiply(*sizes, one), rest))
    else:
        return
    whole = ex.Div(after, times(*divisors)) if divisors else after
    said = saying(
        "Write each as a sum with one term for each trial (for a count, an indicator). Terms from "
        "different trials are independent, so only the trials that the sums share contribute."
        + " No trial is of both kinds, so the product of its two indicators is $0$."
        * bool(remark)
    )
    if isinstance(x, ex.Indicator) and isinstance(y, ex.Indicator) and not divisors:
        said += saying(
            "With $#I$ and $#J$ the indicators of $#0$ and of $#1$, each such trial contributes "
            "$$#C(#I, #J) = #E[#I #J] - #E[#I] #E[#J] = #2s$$.",
            *(x.event, y.event, one),
        ) * (x != y)
    said *= reading.is_trials and bool(shared)
    is_zero = after == ex.ZERO
    yield Rewrite(whole, rule=name, remark=remark, explained=said, cost=0.8, inline=is_zero)


@sequence_rule("independent trials", on=Moment)
def of_a_product(reading: Reading) -> Iterator[Rewrite]:
    """The mean of a product of independent factors is the product of their means."""
    if reading.kind != "E" or not reading.is_trials:
        return
    match reading.form:
        case Statistic(method="product") as each if is_local(each) and each.high != ex.INFINITY:
            if not each.size.mentions:
                yield Rewrite(power(reading.moment("E", at(each, ex.ONE)), each.size))
        case ex.Mul(factors):
            places = {only_element(factor) for factor in factors}
            if len(places) == len(factors) and all(e and indices.whole(e.index) for e in places):
                yield Rewrite(times(*[reading.moment("E", factor) for factor in factors]))


@sequence_rule("each element has an equal share", on=Moment | Probability, conditional=True)
def given_the_total(reading: Reading) -> Iterator[Rewrite]:
    """Given a sum of n alike terms, m of them have m/n of it as their mean."""
    if len(reading.inner) != 1 or reading.kind not in ("P", "E"):
        return
    match normalised(gathered(reading.inner[0], 2), reading.setting), _as_sum(reading.form):
        case ev.Compare("=", Statistic() as whole, value), Statistic() as part if _as_sum(whole):
            are_alike = reading.is_exchangeable and at(whole, ex.ONE) == at(part, ex.ONE)
            if not are_alike or value.mentions:
                return
            stretches = segments(reading.setting, [whole, part]) or []
            if stretches and all(whole in readers for _, _, readers in stretches):
                above = value if part.size == ex.ONE else times(part.size, value)
                text = "The $#0$ terms of the total play the same part, so they have the same "
                said = saying(
                    f"{text}conditional mean, and these add up to $#1$.", whole.size, value
                )
                yield Rewrite(ex.divide(above, whole.size), explained=said)


@sequence_rule("the other trials share out the rest", on=Moment, conditional=True)
def given_another_count(reading: Reading) -> Iterator[Rewrite]:
    """Given k trials of one kind, each of the other n - k is of a second kind as if alone."""
    if len(reading.inner) != 1 or reading.kind != "E":
        return
    match normalised(reading.inner[0], reading.setting), reading.form:
        case ev.Compare("=", Statistic() as seen, k), Statistic() as asked:
            are_counts = all(isinstance(s.body, ex.Indicator) and _as_sum(s) for s in (seen, asked))
            if not (are_counts and reading.is_exchangeable):
                return
            a, b = event_at(seen), event_at(asked)
            same = (seen.low, seen.high, seen.mentions) == (asked.low, asked.high, asked.mentions)
            if same and not k.mentions and reading.chance(ev.And((a, b))) == 0:
                rest = minus(ex.ONE, reading.number(reading.chance(a)))
                share = ex.Div(reading.number(reading.chance(b)), rest)
                yield Rewrite(times(minus(seen.size, k), share))


@sequence_rule("every order is equally likely", on=Probability)
def by_orders(reading: Reading) -> Iterator[Rewrite]:
    """Continuous trials never tie, so the favourable orders out of all."""
    if found := orderings.in_elements(reading.setting, ex.ONE, reading.form):
        favourable, orders = orderings.total(*found), factorial(ex.Number(len(found[1])))
        size = len(found[1])
        if getattr(reading.form, "relation", "") == "=" and favourable == math.factorial(size - 1):
            yield Rewrite(ex.divide(ex.ONE, ex.Number(size)), rule="symmetry")
        else:
            yield Rewrite(ex.Div(reading.number(favourable), orders), cost=1.2)


@sequence_rule("writing it as one sum", on=Moment)
def written_out_sum(reading: Reading) -> Iterator[Rewrite]:
    """X_1 + X_2 + ... + X_n is one sum."""
    whole = gathered(reading.subject)
    if len(reading.term.arguments) == 1 and whole != reading.subject:
        yield Rewrite(reading.moment(reading.kind, whole), cost=0.2, inline=True)
