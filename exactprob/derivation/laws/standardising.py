"""The probability of a range of a normal variable, in terms of the standard normal cdf."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.finding import law_of, normal_member
from exactprob.derivation.laws.formulas import letters
from exactprob.derivation.laws.spans import Span, span_of, surely, value_of
from exactprob.derivation.linear import linear
from exactprob.derivation.neatness import length
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.steps import ARITHMETIC, SOLVING
from exactprob.derivation.writing import formula, minus, number, scaled, times, total
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Law
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Probability

Cdf = Callable[[Expr], Expr]
"""Phi at the score of some distance from the mean."""


def standardised(span: Span, law: Law, known: Knowledge) -> Rewrite:
    mean = letters(law)["m"]

    def chance(cdf: Cdf) -> Expr:
        ends = (
            end and (end if mean == ex.ZERO else minus(end, mean)) for end in (span.low, span.high)
        )
        low, high = (end and cdf(end) for end in ends)
        return minus(high or ex.ONE, low) if low else high or ex.ONE

    return _in_scores(chance, law, known)


@rule("standardising", on=Probability, basis="cited")
def about_the_mean(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(|X - m| < c) = 2 Phi(c / s) - 1."""
    match span := span_of(term.event):
        case Span(ex.Apply("abs", (gap,)), low, high) if (low is None) != (high is None):
            form, reach = linear(gap), low or high or ex.ZERO
        case _:
            return
    x = total(scaled(c, part) for c, part in form.parts)
    found = law_of(x, term, known) or normal_member(x, term, known)
    if not found or found.law.family != "Normal" or not surely(value_of(reach, known) > 0, known):
        return
    if sympy.expand(value_of(ex.add(letters(found.law)["m"], *form.constants), known)) != 0:
        return
    two = ex.Number(2)
    reach = reach if reach.parameters else formula(to_sympy(reach), known.uses_decimals)

    def chance(cdf: Cdf) -> Expr:
        if span.low:
            return times(two, minus(ex.ONE, cdf(reach)))
        return minus(times(two, cdf(reach)), ex.ONE)

    because, remark = (replace(found.statement, given=term.given),), "the two tails are equal"
    how = _in_scores(chance, found.law, known)
    yield replace(how, because=because, remark=remark, uses=found.uses)


@rule(SOLVING, on=ex.Parameter, basis="cross-checked")
def from_stated_tails(parameter: ex.Parameter, known: Knowledge) -> Iterator[Rewrite]:
    """P(X < c) = 0.1 says that (c - m) / s is the standard normal's quantile at 0.1."""
    equations: list[tuple[Expr, Rewrite]] = []
    means: list[Expr] = []
    for left, level in known.equalities:
        span = span_of(left.event) if isinstance(left, Probability) else None
        if (
            not span
            or not isinstance(level, ex.Number)
            or (span.low is None) == (span.high is None)
        ):
            continue
        found = law_of(span.variable, left, known)  # type: ignore[arg-type]
        if found and found.law.family == "Normal" and not found.uses:
            mean, sd = (letters(found.law)[letter] for letter in "ms")
            score = ex.Div(minus(span.low or span.high or mean, mean), sd)
            below = level if span.high else number(1 - level.value, known.uses_decimals)
            stated = ev.Compare("=", left, level)
            if span.low:
                lower = replace(left, event=ev.Compare("<=", span.variable, span.low))  # type: ignore[call-arg]
                stated = ev.Compare("=", lower, below)
            quantile = Rewrite(
                ex.Apply("PhiInverse", (below,)),
                rule="standardising",
                because=(stated,),
                remark="{}" * bool(span.low),
            )
            equations.append((score, quantile))
            if mean == parameter and isinstance(sd, ex.Parameter):
                means.append(minus(span.low or span.high or mean, times(sd, quantile.after)))
    unknown = frozenset[str]().union(*[score.parameters for score, _ in equations])
    if (
        parameter.name in unknown
        and len(unknown) == len(equations)
        and unknown <= known.fixed.keys()
    ):
        if means[1:]:
            yield Rewrite(means[0], rule="rearranging the first equation", cost=0.1)
            return
        value = known.inferred(parameter)
        yield Rewrite(formula(value, known.uses_decimals), equations=tuple(equations), cost=2)


def _in_scores(chance: Callable[[Cdf], Expr], law: Law, known: Knowledge) -> Rewrite:
    """First with the law's own numbers, and then with the scores worked out."""
    mean, sd = (letters(law)[letter] for letter in "ms")

    def score(distance: Expr) -> Expr:
        return distance if to_sympy(sd) == 1 else ex.Div(distance, sd)

    def worked_out(distance: Expr) -> Expr:
        value = known.parameters.sharpen(to_sympy(score(distance)))
        if isinstance(score(distance), ex.Number) or not value.is_number:
            return score(distance)
        if value.is_Rational:
            return formula(value, True)
        size = score(formula(abs(to_sympy(distance)), known.uses_decimals))
        size = min(size, formula(abs(value), False), key=length)
        return ex.negate(size) if value < 0 else size

    first = chance(lambda distance: ex.Apply("Phi", (score(distance),)))
    second = chance(lambda distance: ex.Apply("Phi", (worked_out(distance),)))
    is_standard = mean == ex.ZERO and to_sympy(sd) == 1
    how = Rewrite(first, rule="the standard normal cdf" if is_standard else "standardising")
    return how if first == second else how.followed_by(Rewrite(second, rule=ARITHMETIC))
