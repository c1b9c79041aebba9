"""A moment or a probability of one law from its sum or integral, with no formula quoted."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.calculus import series, summands
from exactprob.derivation.calculus.operation import Operation
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import spans
from exactprob.derivation.laws.finding import Found, instance, law_of
from exactprob.derivation.laws.formulas import folded, formula_of, letters
from exactprob.derivation.laws.joint import letter_for
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.moments import of
from exactprob.derivation.writing import formula, minus, scaled, squared, times, total
from exactprob.laws.family import Univariate
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Moment, Probability, Term

_FEW = 6
"""So few values are best written out one by one."""


def _whole_sum(subject: Any, term: Term, known: Knowledge) -> tuple[Found, ex.Sum] | None:
    """If the subject is about one variable with a named discrete law: the sum of its masses."""
    if len(subject.mentions) != 1 or any(outermost(subject, Term)):
        return None
    (x,) = known.nodes(subject.mentions)
    found = law_of(x, term, known) if isinstance(x, ex.Variable) else None
    member = found and instance(known.lowered(found.law), known)
    if not found or not isinstance(member, Univariate) or not member.discrete:
        return None
    low, high = member.support
    if low.has(sympy.Max) or high.has(sympy.Min):
        # A binomial coefficient is 0 beyond its top.
        low, high = sympy.S.Zero, to_sympy(letters(found.law)["n"])
    k = letter_for("k", known)
    if (mass := formula_of(found.law, "at", k)) is None:
        return None
    return found, ex.Sum(k, from_sympy(low), from_sympy(high), mass)


@rule("definition of expectation", on=Moment, basis="cited", by="definition")
def as_a_sum(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[g(X)] is the sum of g(k) P(X = k). A power goes through E[X (X - 1)] and its like."""
    if term.kind != "E" or not (law := _whole_sum(subject := term.arguments[0], term, known)):
        return
    found, whole = law
    if to_sympy(whole.high) - to_sympy(whole.low) in range(_FEW):
        return
    weight = substitute(subject, {found.variable: whole.index})
    read = summands.read(Operation(whole, [], known))
    if read and (read.counts or read.powers) and _is_power(subject):
        parts = series.in_factorial_powers(read, to_sympy(weight))
        back = {whole.index: found.variable}
        means = [(formula(c, False), substitute(read.spelt(w).node, back)) for c, w in parts]
        after = total(scaled(c, of(term, "E", w)) for c, w in means)
        yield Rewrite(after, rule="linearity of expectation", cost=0.1, onward=True)
    elif not isinstance(subject, ex.Add) and not any(outermost(subject, ex.Indicator)):
        after = replace(whole, body=times(weight, whole.body))
        yield Rewrite(after, because=(found.statement,), remark=found.remark, cost=0.2)


def _is_power(subject: Expr) -> bool:
    match subject:
        case ex.Pow(ex.Variable(), ex.Number(int(exponent))):
            return 2 <= exponent <= _FEW
    return False


@rule("definition of expectation", on=Moment, basis="cited", by="definition")
def of_one_trial(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[g(X)] = g(0) (1 - p) + g(1) p."""
    subject = term.arguments[0]
    for x in (
        known.nodes(subject.mentions) if term.kind == "E" and len(subject.mentions) == 1 else ()
    ):
        found = law_of(x, term, known) if isinstance(x, ex.Variable) else None
        if found and found.law.family == "Bernoulli" and not any(outermost(subject, Term)):
            p = letters(found.law)["p"]
            masses = {ex.ZERO: minus(ex.ONE, p), ex.ONE: p}
            after = total(ex.Mul((substitute(subject, {x: at}), m)) for at, m in masses.items())
            yield Rewrite(after, because=(found.statement,), cost=0.2)


@rule("summing the mass function", on=Probability, basis="cited", by="definition")
def as_a_stretch(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(a <= X <= b) is the sum of P(X = k) from a to b."""
    span = spans.span_of(term.event)
    if not span or not (law := _whole_sum(span.variable, term, known)):
        return
    found, whole = law
    support = spans.value_of(whole.low, known), spans.value_of(whole.high, known)
    span = spans.whole(span, known) if span.variable == found.variable else None
    if span and (span := spans.clipped(span, support, known)):
        low, high = span.low or whole.low, span.high or whole.high
        how = Rewrite(replace(whole, low=low, high=high))
        if low == high:
            how = Rewrite(substitute(whole.body, {whole.index: low}), rule="the law's formula")
        yield replace(how, after=folded(how.after), because=(found.statement,), remark=found.remark)


@rule("definition of variance", on=Moment, basis="cross-checked", by="definition")
def about_the_mean(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Var(X) = E[(X - m)^2], where that is no harder than E[X^2]."""
    x = term.arguments[0]
    found = law_of(x, term, known) if term.kind == "Var" and isinstance(x, ex.Variable) else None
    if found and found.law.family in ("Normal", "Bernoulli"):
        mean = formula_of(found.law, "E") or ex.ZERO
        after = of(term, "E", squared(x if mean == ex.ZERO else minus(x, mean)))
        yield Rewrite(after, uses=(of(term, "E", x),), onward=True)


RULES = (as_a_sum, of_one_trial, as_a_stretch, about_the_mean)
