"""Rules for single elements, and for events that ask something of each in turn."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from exactprob.derivation.laws.finding import Found
from exactprob.derivation.laws.formulas import folded, letters
from exactprob.derivation.laws.named_families import under_found, under_law
from exactprob.derivation.laws.spans import span_of
from exactprob.derivation.rule import Explanation, Rewrite, saying
from exactprob.derivation.sequences import explanations
from exactprob.derivation.sequences.extremes import EVERY_TRIAL
from exactprob.derivation.sequences.reading import (
    Reading,
    by_element,
    in_the_facts_numbers,
    places,
    power,
    sequence_rule,
)
from exactprob.derivation.steps import GIVEN
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import minus, scaled, times, total
from exactprob.inference.finite.cells import takes
from exactprob.inference.sequences import Sequences
from exactprob.inference.sequences.automaton.online_statistics import only_element
from exactprob.inference.sequences.every_trial import combination_of
from exactprob.inference.sequences.one_element import law_of_one, moved
from exactprob.inference.sequences.reductions import named_summaries
from exactprob.inference.sequences.statistics.canonical import (
    Statistic,
    event_at,
    leaves,
    normalised,
)
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.statements import Follows, Law
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Quantile, expectation

_LEFT = "what is left in the urn"


@sequence_rule("equally likely items", on=Probability)
def one_element(reading: Reading) -> Iterator[Rewrite]:
    """The favourable items out of all, or what the law gives."""
    element, process = only_element(reading.subject), reading.process
    if element is None or element.index.mentions or not reading.is_exchangeable:
        return
    is_listed = isinstance(process, sq.Iid) and process.law.family in ("Bernoulli", "Categorical")
    if reading.is_urn and element.index != ex.ONE:
        first = reading.probability(moved(reading.subject, ex.ONE))
        remark = "every position is like the first"
        said = saying(
            "With nothing known about the other draws, each draw is equally likely to be any of "
            "the $#0$, just as the first is.",
            reading.number(reading.items),
        )
        yield Rewrite(first, rule="symmetry of the draws", remark=remark, explained=said)
    elif reading.items is not None and (reading.is_urn or reading.items != 1) and not is_listed:
        favourable = (reading.chance(reading.subject) * reading.items).factor()
        after = ex.divide(reading.number(favourable), reading.number(reading.items))
        yield Rewrite(after, cost=0.3, inline=True)
    elif isinstance(process, sq.Iid) and is_listed:
        happens = evaluator(reading.subject)
        table = families.finite_table(process.law) or {}
        chances = [chance for value, chance in table.items() if happens({element: value})]
        name = GIVEN if len(chances) == 1 else "the law of one trial"
        yield Rewrite(total(chances), rule=name, cost=0.3, inline=True)
    elif isinstance(process, sq.Iid):
        yield from under_law(reading.term, element, process.law, reading.known)


@sequence_rule("the law of one trial", on=Moment)
def moment_of_one(reading: Reading) -> Iterator[Rewrite]:
    """From the law's formula, or as the sum of each value times its probability."""
    element, process = only_element(reading.subject), reading.process
    if element is None or element.index.mentions or not reading.is_exchangeable:
        return
    if isinstance(process, sq.Iid) and process.law.family == "Moments":
        keyword = {"E": "mean", "Var": "variance", "SD": "sd"}.get(reading.kind)
        stated: Any = dict(process.law.arguments).get(keyword or "")
        if stated and reading.subject == element:
            yield Rewrite(stated, rule=GIVEN, cost=0.2, inline=True)
        return
    if law := law_of_one(process):
        yield from under_law(reading.term, element, law, reading.known)
    if reading.kind == "E" and reading.name in reading.setting.rows:
        values = reading.law(reading.subject)
        if len(values) <= MOST_CASES + 1:
            pairs = [(ex.literal(v), reading.number(p)) for (v,), p in sorted(values.items())]
            if isinstance(reading.subject, ex.Pow) and reading.subject.base == element:
                own = sorted(reading.law(element).items())
                at = (replace(reading.subject, base=ex.literal(v)) for (v,), _ in own)
                pairs = list(zip(at, [reading.number(p) for _, p in own], strict=True))
            yield Rewrite(total(map(ex.Mul, pairs)), cost=1.5)


@sequence_rule("independent trials", on=Probability)
def each_in_turn(reading: Reading) -> Iterator[Rewrite]:
    """P(A_1, A_2) is P(A_1) P(A_2) for trials, and P(A_1) P(A_2 | A_1) for draws."""
    events = list((by_element(ev.conjuncts(reading.subject)) or {}).values())
    if not 2 <= len(events) <= MOST_CASES:
        return
    events.sort(key=lambda event: min(places(event) or {0}))
    if reading.is_trials:
        yield Rewrite(times(*map(reading.probability, events)))
    elif reading.is_urn:
        factors = [reading.probability(event, *events[:k]) for k, event in enumerate(events)]
        how = Rewrite(times(*factors), rule="one draw after another")
        shares = [_share_left(reading, event, events[:k]) for k, event in enumerate(events)]
        if None not in shares:
            how = how.followed_by(Rewrite(times(*filter(None, shares)), rule=_LEFT))
        yield how
        if len(events) == 2 and _overlap(reading, *events) is None:
            element: Any = only_element(events[0])
            alike = moved(events[1], element.index)
            cases = [ev.all_of(events[0], way, events[1]) for way in (alike, ev.complement(alike))]
            yield Rewrite(total(map(reading.probability, cases)), rule="cases for the first draw")


@sequence_rule("adding the outcomes", on=Probability)
def each_outcome(reading: Reading) -> Iterator[Rewrite]:
    """An event that ties a few elements together is the outcomes in which it happens."""
    subject, rows = reading.subject, reading.setting.rows.get(reading.name)
    if by_element(ev.conjuncts(subject)) or not (reading.is_single and rows) or subject.parameters:
        return
    elements = tuple(dict.fromkeys(leaves(reading.form)))
    values = list(dict.fromkeys(value for row in rows.values() for value in row))
    are_bare = all(isinstance(e, sq.Element) and not e.attribute for e in elements)
    if not are_bare or len(values) ** len(elements) > 4 * MOST_CASES:
        return
    ways = product(values, repeat=len(elements))
    outcomes = filter(evaluator(subject), (dict(zip(elements, w, strict=True)) for w in ways))
    events = [ev.all_of(*[takes(e, v) for e, v in each.items()]) for each in outcomes]
    if 0 < len(events) <= MOST_CASES // 2:
        yield Rewrite(total(map(reading.probability, events)))


def _overlap(reading: Reading, drawn: Proposition, wanted: Proposition) -> int | None:
    """1 if an item like `drawn` is always like `wanted`, and 0 if it never is."""
    both = reading.chance(ev.all_of(drawn, wanted))
    return 0 if both == 0 else 1 if both == reading.chance(drawn) else None


@sequence_rule(_LEFT, on=Probability, conditional=True)
def given_other_draws(reading: Reading) -> Iterator[Rewrite]:
    """The favourable items that remain, out of all that remain."""
    asked, seen = by_element([reading.subject]), by_element(reading.inner)
    if not (asked and seen) or asked.keys() & seen.keys():
        return
    if reading.is_trials:
        yield Rewrite(reading.probability(reading.subject), rule="independent trials")
    elif reading.is_urn and (after := _share_left(reading, reading.subject, list(seen.values()))):
        is_later = min(places(reading.subject) or {0}) < max(
            places(ev.all_of(*reading.inner)) or {0}
        )
        known = "draw $#0$ as if it" if len(seen) == 1 else "the known draws as if they"
        said = saying(
            f"Every order of the draws is equally likely, so we may treat {known} came first.",
            min(seen, key=repr)[1],
        )
        said = said * is_later + _what_is_left(reading, list(seen.values()))
        yield Rewrite(after, explained=said, cost=0.4, inline=True)


def _what_is_left(reading: Reading, drawn: list[Proposition]) -> tuple[Explanation, ...]:
    left, items = _left(reading, reading.subject, drawn) or ()
    match reading.subject:
        case _ if left == ex.ONE:
            which, value = "is favourable", left
        case ev.Compare("=", _, ex.Label(text) as value) if text[1:]:
            which = "are #3s"
        case _:
            which, value = "are favourable", left
    text = f"Given $#0$, there are $#1$ left, of which $#2$ {which}."
    return saying(text, ev.all_of(*drawn), items, left, value, role="background")


def _left(
    reading: Reading, wanted: Proposition, drawn: list[Proposition]
) -> tuple[Expr, ...] | None:
    """How many favourable items remain, and how many in all."""
    taken = [_overlap(reading, event, wanted) for event in drawn]
    if None in taken or reading.items is None:
        return None
    left = (reading.chance(wanted) * reading.items).factor() - taken.count(1)
    return reading.number(left), reading.number(reading.items - len(taken))


def _share_left(reading: Reading, wanted: Proposition, drawn: list[Proposition]) -> Expr | None:
    left = _left(reading, wanted, drawn)
    return ex.divide(*left) if left else None


@sequence_rule("the opposite event", on=Probability, conditional=True)
def at_least_one(reading: Reading) -> Iterator[Rewrite]:
    """P(at least one) = 1 - P(none), and P(a repeat) = 1 - P(all differ)."""
    match reading.form:
        case ev.Compare(relation, Statistic(method="sum", body=ex.Indicator()), level):
            edge: Expr = ex.ZERO
            if (relation, level) not in ((">=", ex.ONE), (">", ex.ZERO), ("!=", ex.ZERO)):
                return
        case ev.Compare("<" | "!=", Statistic(method="distinct") as seen, edge):
            if edge != seen.size:
                return
        case ev.Compare(relation, Statistic(method="most_alike") as seen, ex.Number(most)):
            summary: Any = getattr(reading.subject, "left", None)
            is_plain = isinstance(summary, sq.Summary) and not summary.arguments
            if is_plain and (relation, most) in ((">=", 2), (">", 1)):
                differ = ev.Compare("=", replace(summary, method="distinct"), seen.size)
                yield Rewrite(minus(ex.ONE, replace(reading.term, event=differ)), cost=0.3)
            return
        case _:
            return
    written = reading.term.event if isinstance(reading.term.event, ev.Compare) else reading.subject
    opposite = replace(reading.term, event=ev.Compare("=", written.left, edge))
    yield Rewrite(minus(ex.ONE, opposite), cost=0.3)


@sequence_rule("independent trials", on=Probability)
def every_trial(reading: Reading) -> Iterator[Rewrite]:
    """That all n trials are of some kind has the nth power of one trial's probability."""
    found = leaves(reading.form)
    if not (found and reading.is_trials and all(isinstance(s, Statistic) for s in found)):
        return
    each = found[0]
    if any((s.low, s.high, s.mentions) != (each.low, each.high, each.mentions) for s in found):
        return
    read = [(leaf, statistic.index) for statistic in found for leaf in leaves(statistic.body)]
    local = all(isinstance(leaf, sq.Element) and leaf.index == index for leaf, index in read)
    combination = combination_of(reading.form) if local and each.high != ex.INFINITY else None
    if not combination or each.high.mentions or (each.method == "sum" and len(combination) > 1):
        return
    if (steps := _between_two_levels(reading, each)) is not None:
        yield steps
        return
    terms = []
    for events, scale in sorted(combination.items(), key=lambda item: -item[1]):
        one = reading.probability(_positively(reading, ev.all_of(*sorted(events, key=repr))))
        terms.append(scaled(ex.Number(scale), power(one, each.size) if events else ex.ONE))
    remark = "" if set(found) - {each} else EVERY_TRIAL.get(each.method, "")
    yield Rewrite(total(terms), remark=remark, cost=0.1 if len(terms) == 1 else 1)


def _between_two_levels(reading: Reading, extreme: Statistic) -> Rewrite | None:
    """P(max = 4) = P(max <= 4) - P(max <= 3), for whole values."""
    match reading.subject:
        case ev.Compare("=", sq.Summary(part, "max" | "min", ()) as whole, ex.Number(int(k))):
            is_listed = reading.name in reading.setting.rows
        case _:
            return None
    if not is_listed or not all(type(value) is int for value in reading.weights(part.attribute)):
        return None
    relation: Any = "<=" if whole.method == "max" else ">="
    levels = ex.Number(k), ex.Number(k - 1 if whole.method == "max" else k + 1)
    one = sq.Element(part.sequence, ex.ONE, part.attribute)
    tails = [reading.probability(ev.Compare(relation, whole, level)) for level in levels]
    powers = [
        power(reading.probability(ev.Compare(relation, one, v)), extreme.size) for v in levels
    ]
    text = f"The {whole.method}imum is at {'most' if relation == '<=' else 'least'} a given number"
    said = saying(f"{text} exactly when all $#0$ values are.", extreme.size)
    first = Rewrite(minus(*tails), rule="taking a difference", explained=said)
    return first.followed_by(Rewrite(minus(*powers), rule="independent trials"))


def _positively(reading: Reading, event: Proposition) -> Proposition:
    """Of two values, X_1 != 1 is X_1 = 0."""
    match event:
        case ev.Compare("!=", sq.Element() as x, value) if reading.name in reading.setting.rows:
            values = list(map(ex.literal, reading.weights(x.attribute)))
            if reading.is_single and len(values) == 2 and value in values:
                return ev.Compare("=", x, values[values[0] == value])
    return event


@sequence_rule("the law's formula", on=Probability | Moment | Quantile)
def named_law(reading: Reading) -> Iterator[Rewrite]:
    """A count is Binomial or Hypergeometric, a wait is Geometric, a sum may stay in its family."""
    term, known = reading.term, reading.known
    if isinstance(term, Probability):
        span = span_of(term.event)
        variable: Any = span and span.variable
    else:
        variable = term.variable if isinstance(term, Quantile) else term.arguments[0]
    summary = variable and known.lowered(variable)
    if not isinstance(summary, sq.Summary) or term.given:
        return
    has_random_size = (getattr(reading.process, "size", None) or ex.ONE).mentions
    is_a_total = summary.method in ("sum", "mean") or (
        summary.method == "count" and has_random_size
    )
    if isinstance(term, Moment) and is_a_total:
        return
    is_of_trials = isinstance(term, Probability) and reading.is_trials
    if is_of_trials and len(combination_of(reading.form) or ()) == 1:
        return
    routes: Any = known.engine.using(Sequences).routes(summary)
    stand_ins = named_summaries.stand_ins(routes.facts, expectation(summary))
    laws = [s for s in stand_ins.statements if isinstance(s, Follows)] if stand_ins else []
    if stand_ins is None or len(laws) != 1 or laws[0].law.mentions:
        return
    law, stands = laws[0].law, stand_ins.node.arguments[0]
    if stands != laws[0].variable:
        is_mean = isinstance(stands, ex.Div) and stands.numerator == laws[0].variable
        if not is_mean or law.family == "Normal":
            return
        member = families.member(law).affine(1 / to_sympy(stands.denominator), 0)
        law = member and families.law_of(member)
    if law and not (law.family == "Beta" and summary.method in EVERY_TRIAL):
        remark = "the rates add" * (summary.method == "min" and law.family == "Exponential")
        if law.family == "Normal" and summary.method == "sum" and not summary.arguments:
            law, remark = _of_normal_sum(reading, summary), "the means and the variances add"
        else:
            law = in_the_facts_numbers(law, known)
        found = Found(variable, law, remark, _chance_of_one(reading, summary, law))
        said = explanations.of_a_law(variable, summary, law, getattr(reading.process, "law", None))
        said *= reading.kind == "P" or law.family != "Hypergeometric"
        yield from (replace(how, explained=said) for how in under_found(term, found, known))


def _chance_of_one(reading: Reading, summary: sq.Summary, law: Law) -> tuple[Expr, ...]:
    """A trial's chance gets its own line where it cannot be read off a list."""
    count = normalised(summary, reading.setting)
    is_count = law.family == "Binomial" and isinstance(getattr(count, "body", None), ex.Indicator)
    if is_count and reading.is_single and reading.name not in reading.setting.rows:
        return (reading.probability(event_at(count)),)
    return ()


def _of_normal_sum(reading: Reading, summary: sq.Summary) -> Law:
    one, size = letters(vars(reading.process)["law"]), normalised(summary, reading.setting).size
    mean, variance = (one[k] if one[k] == ex.ZERO else folded(times(size, one[k])) for k in "mv")
    return Law("Normal", (("mean", mean), ("variance", variance)))
