"""Rules for a variable with a named law, given a range of its values or a sum that it is in."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import spans
from exactprob.derivation.laws.finding import Found, instance, law_of
from exactprob.derivation.laws.formulas import folded, letters
from exactprob.derivation.laws.named_families import named, under_found
from exactprob.derivation.laws.spans import Span, span_of, surely, value_of
from exactprob.derivation.linear import linear
from exactprob.derivation.rule import Rewrite, rule, saying
from exactprob.derivation.rules.moments import moment_rule, probability_of
from exactprob.derivation.steps import REGROUPING
from exactprob.derivation.writing import formula, minus, plus, scaled, times, total
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Law
from exactprob.model.terms import Moment, Probability, Term

_HIGHEST_CAP = 4


def _given_range(term: Term, variable: Expr, known: Knowledge) -> tuple[Span, Found, Any] | None:
    """The range that the term's condition gives the variable, and its law without that."""
    span = span_of(term.condition) if term.given else None
    if span is None or span.variable != variable:
        return None
    found = law_of(variable, replace(term, given=()), known)
    member = found and instance(known.lowered(found.law), known)
    return (span, found, member) if found and isinstance(member, Univariate) else None


@moment_rule("memorylessness", "E", "Var", basis="cited")
def memoryless(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Given X > t, what is left of an exponential or geometric X has the law of X."""
    match _given_range(term, term.arguments[0], known):
        case span, found, member if found.law.family in ("Exponential", "Geometric"):
            ends = spans.whole(span, known) if member.discrete else span
            if ends and ends.low and not ends.high:
                passed = value_of(ends.low, known) - member.support[0]
                if surely(passed >= 0, known):
                    fresh, start = replace(term, given=()), formula(passed, known.uses_decimals)
                    after = plus(start, fresh) if term.kind == "E" else fresh
                    yield Rewrite(after, because=(found.statement,))


@moment_rule("the law's formula", "E", "Var", basis="cited")
def still_uniform(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    match _given_range(term, term.arguments[0], known):
        case span, found, member if found.law.family == "Uniform" and span.low != span.high:
            if within := spans.clipped(span, member.support, known):
                ends = zip(found.law.arguments, (within.low, within.high), strict=True)
                law = Law("Uniform", tuple((word, end or own) for (word, own), end in ends))
                remark = "it is uniform on what is left"
                yield from under_found(term, Found(found.variable, law, remark), known)


@moment_rule("total expectation", "E", basis="cited")
def given_not_zero(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[X | X > 0] = E[X] / P(X > 0), for a count."""
    (x,), free = term.arguments, replace(term, given=())
    match _given_range(term, x, known):
        case span, _, member if member.discrete and member.support[0] == 0:
            ends = spans.whole(span, known)
            if ends and ends.low == ex.ONE and not ends.high:
                some = probability_of(free, term.condition)
                remark = "the value 0 adds nothing to the mean"
                yield Rewrite(ex.Div(free, some), provided=(some,), remark=remark)


@moment_rule("definition of expectation", "E", basis="cited")
def capped(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[min(X, 2)] = P(X = 1) + 2 P(X >= 2), for a count."""
    match term.arguments[0]:
        case ex.Apply("min", (x, ex.Number(int(cap))) | (ex.Number(int(cap)), x)):
            found = law_of(x, term, known) if 1 < cap <= _HIGHEST_CAP else None
            member = found and instance(known.lowered(found.law), known)
            if isinstance(member, Univariate) and member.discrete and member.support[0] in (0, 1):
                values = [ex.Number(k) for k in range(1, cap + 1)]
                events = [ev.Compare(">=" if k == values[-1] else "=", x, k) for k in values]
                yield Rewrite(
                    total(scaled(e.right, probability_of(term, e)) for e in events), cost=0.2
                )


@rule("a certain event", on=Probability, basis="cited")
def no_other_value(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """Every value that the law and the condition allow is in the event."""
    asked = span_of(term.event)
    given = asked and _given_range(term, asked.variable, known)
    if not (asked and given and given[2].discrete):
        return
    least, most = given[2].support
    ends = []
    for span in spans.whole(given[0], known), spans.whole(asked, known):
        if span is None:
            return
        low = sympy.Max(least, value_of(span.low, known)) if span.low else least
        ends.append((low, sympy.Min(most, value_of(span.high, known)) if span.high else most))
    (low, high), (start, stop) = ends
    if surely(low >= start, known) and surely(high <= stop, known):
        yield Rewrite(ex.ONE, remark="the condition leaves no other value", cost=0.5)


@moment_rule("the law's formula", "E", "Var", basis="cited")
def given_the_sum(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Of independent terms that are alike, each has an equal share; a Poisson one is binomial."""
    (x,), free = term.arguments, replace(term, given=())
    match term.given:
        case (ev.Compare("=", whole, value),) if not value.is_random:
            form = linear(known.definition(whole) or whole)
            xs = [part for scale, part in form.parts if scale == ex.ONE]
        case _:
            return
    if form.constants or len(xs) < max(len(form.parts), 2) or x not in xs:
        return
    laws = [found.law for each in xs if (found := law_of(each, free, known))]
    if len(laws) < len(xs) or not all(known.independent([y], set(xs) - {y}, free) for y in xs):
        return
    if term.kind == "E" and len(set(laws)) == 1:
        remark = "the terms are alike, so each has an equal share"
        yield Rewrite(ex.divide(value, ex.Number(len(xs))), rule="symmetry", remark=remark)
    elif {law.family for law in laws} == {"Poisson"}:
        rates = [letters(law)["m"] for law in laws]
        share = ex.Div(rates[xs.index(x)], ex.add(*rates))
        law = Law("Binomial", (("n", value), ("p", share)))
        yield from under_found(term, Found(x, law, "a Poisson count given the total"), known)


@rule("definition of conditional probability", on=Probability, basis="cross-checked")
def share_of_the_sum(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(X = k | X + Y = n), for independent counts whose sum stays in their family."""
    match term.event, term.given:
        case ev.Compare("=", x, k), (ev.Compare("=", whole, n) as seen,):
            pair, free = known.definition(whole) or whole, replace(term, given=())
        case _:
            return
    if not isinstance(pair, ex.Add) or len(pair.terms) != 2 or x not in pair.terms:
        return
    y, rest = pair.terms[pair.terms[0] == x], folded(minus(n, k))
    found = [each for z in (x, y, pair) if (each := law_of(z, free, known))]
    if k.is_random or n.is_random or len(found) < 3 or not known.independent([x], [y], free):
        return
    masses = []
    for each, at in zip(found, (k, rest, n), strict=True):
        point = replace(free, event=ev.Compare("=", each.variable, at))
        how = next(under_found(point, each, known), None)
        if how is None or how.rule != named.name:
            return
        masses.append(how.after)
    other, below = ev.Compare("=", y, rest), replace(free, event=seen)
    both = (replace(free, event=ev.all_of(term.event, event)) for event in (seen, other))
    first, second = (ex.Div(each, below) for each in both)
    lines = [
        Rewrite(first, provided=(below,), because=(found[2].statement,), remark=found[2].remark),
        Rewrite(second, rule="the same event"),
        Rewrite(ex.Div(times(free, replace(free, event=other)), below), rule="independence"),
        Rewrite(
            ex.Div(ex.Mul(tuple(masses[:2])), masses[2]),
            rule=named.name,
            because=(found[0].statement, found[1].statement),
        ),
    ]
    if own := _formula_of_a_share(found[0].law, found[1].law, k, n):
        lines.append(Rewrite(own, rule=REGROUPING))
    said = saying(f"Here #0, {found[2].remark}.", found[2].statement)
    yield replace(reduce(Rewrite.followed_by, lines), explained=said)


def _formula_of_a_share(first: Law, second: Law, k: Expr, n: Expr) -> Expr | None:
    """It is binomial for Poisson counts, and hypergeometric for binomial ones."""
    rest, each = folded(minus(n, k)), (letters(first), letters(second))
    if first.family == second.family == "Poisson":
        means = [own["m"] for own in each]
        p, q = (ex.Div(mean, folded(plus(*means))) for mean in means)
        return times(ex.Apply("binomial", (n, k)), ex.Pow(p, k), ex.Pow(q, rest))
    if first.family == second.family == "Binomial":
        a, b = (own["n"] for own in each)
        ways = [ex.Apply("binomial", pair) for pair in ((a, k), (b, rest), (folded(plus(a, b)), n))]
        return ex.Div(times(*ways[:2]), ways[2])
    return None


RULES = (
    memoryless, still_uniform, given_not_zero, capped, no_other_value, given_the_sum,
    share_of_the_sum,
)  # fmt: skip
