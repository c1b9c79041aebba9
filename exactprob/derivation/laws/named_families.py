"""Rules for a variable with a named law: the family's formula with the numbers put in."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import posteriors, spans
from exactprob.derivation.laws.finding import (
    THINNING,
    Found,
    are_independent,
    instance,
    law_of,
    normal_member,
    parents,
    stated_laws,
)
from exactprob.derivation.laws.formulas import folded, formula_of, letters
from exactprob.derivation.laws.joint import letter_for
from exactprob.derivation.laws.jointly_normal import given_a_normal
from exactprob.derivation.laws.spans import Span, span_of, surely, value_of
from exactprob.derivation.laws.standardising import about_the_mean, from_stated_tails, standardised
from exactprob.derivation.rule import Rewrite, rule, saying
from exactprob.derivation.steps import COMPLEMENT, GIVEN
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import factorial, formula, minus, plus, times, total
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, outermost
from exactprob.model.statements import Follows, Law
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Quantile, Term

_FEW = 5
_STRONGER = 6
_SHORT_FORMULA = 2
_MOMENTS = {"E": "the law's mean", "Var": "the law's variance", "SD": "the law's variance"}


def _subject(term: Term) -> Expr | None:
    if isinstance(term, Probability):
        span = span_of(term.event)
        return span.variable if span else None
    if isinstance(term, Moment):
        return term.arguments[0] if len(term.arguments) == 1 else None
    return term.variable if isinstance(term, DensityAt | Quantile) else None


@rule("the law's formula", on=Term, basis="cited")
def named(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    variable = _subject(term)
    if variable is None or (isinstance(term, Moment) and _is_arithmetic(variable)):
        return
    found = law_of(variable, term, known)
    if found is None and not isinstance(term, Moment):
        found = normal_member(variable, term, known) or given_a_normal(variable, term, known)
    if found and (found := posteriors.with_its_update(found, term, known)):
        # A moment is found by conditioning, with no need of the whole law.
        detour = _STRONGER * (isinstance(term, Moment) and found.remark == THINNING)
        yield from (replace(how, cost=how.cost + detour) for how in under_found(term, found, known))


@rule("symmetry", on=Probability | Moment, basis="cited")
def same_law(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """What is worked for one variable serves for another with the same law."""
    if term.given or len(term.mentions) != 1 or term.mentions != known.names(term):
        return
    x = ex.Variable(*term.mentions)
    for own in stated_laws(x, list(known.assumed(term)), known):
        if own.variable == x and not parents(own, known) and own.law.family != "Moments":
            alike = (
                s.variable for s in known.statements if isinstance(s, Follows) and s.law == own.law
            )
            for y in [y for y in alike if y != x][:2]:
                if replace(own, variable=y) in stated_laws(y, list(known.assumed(term)), known):
                    remark = "the two have the same distribution"
                    yield Rewrite(substitute(term, {x: y}), remark=remark, cost=1.05)


@rule("symmetry", on=Probability, basis="cited")
def in_one_order(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """Independent variables with one continuous law are as likely in one order as in another."""
    xs = in_rising_order(term.event, ("<", "<=", ">", ">="))
    found = [law_of(x, term, known) for x in xs if isinstance(x, ex.Variable)]
    laws = [each.law for each in found if each]
    if xs and len(laws) == len(xs) and len(set(laws)) == 1 and not laws[0].is_random:
        member = instance(known.lowered(laws[0]), known)
        is_continuous = isinstance(member, Univariate) and not member.discrete
        if is_continuous and are_independent(xs, term, known):
            size, remark = ex.Number(len(xs)), "every order is equally likely"
            yield Rewrite(ex.divide(ex.ONE, factorial(size) if xs[2:] else size), remark=remark)


def in_rising_order(event: Proposition, relations: tuple[str, ...]) -> list[Expr]:
    """For X < Y < Z, however it is spelt, those three; for any other event, none."""
    rises: dict[Expr, Expr] = {}
    for part in ev.conjuncts(event):
        if not isinstance(part, ev.Compare) or part.relation not in relations:
            return []
        low, high = (part.left, part.right) if "<" in part.relation else (part.right, part.left)
        if low in rises or high in rises.values():
            return []
        rises[low] = high
    order = list(rises.keys() - rises.values())[:1]
    while order and order[-1] in rises:
        order.append(rises[order[-1]])
    return order if len(order) == len(rises) + 1 else []


def _is_arithmetic(variable: Expr) -> bool:
    by_number = isinstance(variable, ex.Div) and not variable.denominator.is_random
    return by_number or isinstance(variable, ex.Add | ex.Mul | ex.Neg)


def under_law(
    term: Term, variable: Expr, law: Law, known: Knowledge, remark: str = ""
) -> Iterator[Rewrite]:
    """The working for a term about `variable`, which has `law` under the term's conditions."""
    if _subject(term) == variable:
        for offer in under_found(term, Found(variable, law, remark), known):
            yield replace(offer, rule="the law of one trial") if offer.rule == GIVEN else offer


def under_found(term: Term, found: Found, known: Knowledge) -> Iterator[Rewrite]:
    """The law is named beside the line that has its formula."""
    because = (replace(found.statement, given=term.given),)
    for offer in _offers(term, found, known):
        rewrite = replace(offer, equations=found.equations)
        if rewrite.rule == GIVEN:
            yield rewrite
        elif rewrite.then and rewrite.after.mentions:
            then = replace(rewrite.then, because=because, remark=found.remark)
            yield replace(rewrite, then=then, uses=found.uses)
        else:
            yield replace(rewrite, because=because, remark=found.remark, uses=found.uses)


def _offers(term: Term, found: Found, known: Knowledge) -> Iterator[Rewrite]:
    law = found.law
    if isinstance(term, Moment):
        if (after := formula_of(law, term.kind)) is not None:
            stated = law.family in ("Moments", "Normal") and not found.remark
            if stated and after in dict(law.arguments).values():
                yield Rewrite(after, rule=GIVEN, cost=0, inline=True)
            elif term.kind != "SD":
                cost = 1.4 if law.family == "Die" else 0.6
                is_short = len(after.descendants) <= _SHORT_FORMULA
                yield Rewrite(after, rule=_MOMENTS[term.kind], cost=cost, inline=is_short)
        return
    member = instance(known.lowered(law), known)
    if not isinstance(member, Univariate):
        return
    if isinstance(term, Quantile):
        if (after := formula_of(law, "quantile", term.level)) is not None:
            yield Rewrite(after, rule="inverting the cdf")
    elif isinstance(term, DensityAt):
        at, (least, most) = value_of(term.at, known), member.support
        if surely(at > least, known) and surely(at < most, known) and not member.discrete:
            after = formula_of(law, "at", term.at) or _beta_density(law, term.at)
            after = after or formula(member.at(at), known.uses_decimals)
            yield Rewrite(after, rule="the law's density", cost=0.6)
    elif isinstance(term, Probability) and (span := span_of(term.event)):
        offers = _discrete if member.discrete else _continuous
        yield from offers(term, span, law, member, known)


def _beta_density(law: Law, x: Expr) -> Expr | None:
    if law.family != "Beta":
        return None
    a, b = (letters(law)[letter] for letter in "ab")
    whole, first, second = (ex.Apply("gamma", (folded(z),)) for z in (plus(a, b), a, b))
    powers = (ex.Pow(base, minus(z, ex.ONE)) for base, z in ((x, a), (minus(ex.ONE, x), b)))
    return times(ex.Div(whole, times(first, second)), *powers)


def _is_outside(span: Span, member: Univariate, known: Knowledge) -> bool:
    least, most = member.support
    low = value_of(span.low, known) if span.low else least
    high = value_of(span.high, known) if span.high else most
    return any(surely(a > b, known) for a, b in [(low, high), (low, most), (least, high)])


_OUTSIDE = Rewrite(ex.ZERO, rule="outside the law's values", cost=0.5)


def _discrete(
    term: Probability, asked: Span, law: Law, member: Univariate, known: Knowledge
) -> Iterator[Rewrite]:
    span: Any = spans.whole(asked, known)
    if span and _is_outside(span, member, known):
        yield _OUTSIDE
        return
    # A binomial coefficient is 0 beyond its top, so the formula needs no upper end.
    is_point = span and span.low == span.high and law.family == "Binomial"
    support = (member.support[0], sympy.oo) if is_point else member.support
    if not span or not (span := spans.clipped(span, support, known)):
        return
    least, most = member.support
    low, high = span.low or from_sympy(least), span.high or from_sympy(most)
    count = sympy.expand(value_of(high, known) - value_of(low, known) + 1)
    if asked.low is not None and asked.low == asked.high:
        yield Rewrite(formula_of(law, "at", low) or ex.ZERO, rule=named.name, cost=0.1, inline=True)
    elif law.family in ("Die", "DiscreteUniform"):
        size = formula(member.size, False)  # type: ignore[attr-defined]
        yield Rewrite(ex.divide(formula(count, False), size), rule="equally likely outcomes")
    elif formula_of(law, "above"):
        yield _by_tails(law, span.low and folded(plus(low, ex.Number(-1))), span.high)
    elif count.is_Integer and count <= _FEW:
        yield _value_by_value(term, span.variable, law, low, int(count))
    elif count.is_finite is not False:
        k = letter_for("k", known)
        body = formula_of(law, "at", k) or ex.ZERO
        cost = 2.9 + min(int(count) if count.is_Integer else MOST_CASES, 10_000) / 100
        yield Rewrite(ex.Sum(k, low, high, body), rule="the law's formula", cost=cost, inline=True)
    below = sympy.expand(value_of(low, known) - least)
    if (
        span.high is None
        and below.is_Integer
        and 0 < below <= _FEW
        and not formula_of(law, "above")
    ):
        rest = _value_by_value(term, span.variable, law, from_sympy(least), int(below))
        if law.family not in ("Die", "DiscreteUniform") and rest.then:
            then = replace(rest.then, after=_one_less(rest.result))
            cost = rest.cost + 0.2
            yield Rewrite(_one_less(rest.after), rule=COMPLEMENT, then=then, cost=cost)


def _value_by_value(term: Probability, x: Expr, law: Law, low: Expr, count: int) -> Rewrite:
    values = [folded(plus(low, ex.Number(step))) for step in range(count)]
    each = (replace(term, event=ev.Compare("=", x, value)) for value in values)
    formulas = total(formula_of(law, "at", value) or ex.ZERO for value in values)
    name = "adding the cases" if count > 1 else "the same event"
    listed = Rewrite(total(each), rule=name, cost=1 + 0.6 * max(count - 2, 0), inline=True)
    return listed.followed_by(Rewrite(formulas, rule=named.name))


def _one_less(chances: Expr) -> Expr:
    return plus(ex.ONE, *map(ex.negate, getattr(chances, "terms", [chances])))


def _continuous(
    term: Probability, asked: Span, law: Law, member: Univariate, known: Knowledge
) -> Iterator[Rewrite]:
    if asked.low is not None and asked.low == asked.high:
        yield Rewrite(ex.ZERO, rule="a single point has probability 0", cost=0.5)
    elif _is_outside(asked, member, known):
        yield _OUTSIDE
    elif not (span := spans.clipped(asked, member.support, known)):
        return
    elif law.family == "Normal":
        yield standardised(span, law, known)
    elif law.family == "Uniform":
        a, b = (node for _, node in law.arguments)
        assert isinstance(a, Expr) and isinstance(b, Expr)
        part, whole = _length(span.low or a, span.high or b), _length(a, b)
        share = part if whole == ex.ONE else ex.divide(part, whole)
        yield Rewrite(share, rule="the share of the length")
    elif formula_of(law, "above"):
        how, t = _by_tails(law, span.low, span.high), letter_for("t", known, term.parameters)
        if span.low and span.high:
            below = replace(term, event=ev.Compare("<=", span.variable, t))
            gaps = below, _by_tails(law, None, t).after, t, from_sympy(member.support[0])
            said = saying(r"Here $#0 = #1$ for $#2 \ge #3$.", *gaps, role="background")
            how = replace(how, explained=said)
        yield how
    else:
        x = letter_for("x", known)
        low, high = (from_sympy(end) for end in member.support)
        body = formula(member.at(sympy.Symbol(x.name)), known.uses_decimals, [x.name])
        area = ex.Integral(x, span.low or low, span.high or high, body)
        yield Rewrite(area, rule="integrating the density", cost=2.6)


def _by_tails(law: Law, low: Expr | None, high: Expr | None) -> Rewrite:
    """P(low < X <= high), where an end that is None is infinite."""
    before, after = (end and formula_of(law, "above", end) for end in (low, high))
    before = before or ex.ONE
    return Rewrite(minus(before, after) if after else before, rule="the law's tail")


def _length(low: Expr, high: Expr) -> Expr:
    return high if low == ex.ZERO else minus(high, low)


@rule("the same event", on=Probability, basis="cross-checked")
def plainly(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """An inequality is solved for its variable, and a comparison of two moves both to one side."""
    event, span = term.event, span_of(term.event)
    if span and isinstance(span.variable, ex.Apply) and span.variable.function in ("min", "max"):
        every = span.high is None if span.variable.function == "min" else span.low is None
        if every:
            each = (replace(span, variable=x).event for x in span.variable.arguments)
            yield Rewrite(replace(term, event=ev.all_of(*each)), cost=0.5, inline=True)
    if span and (within := spans.within(span)):
        yield Rewrite(replace(term, event=within.event), cost=0.6, inline=True)
    if span and (unrounded := spans.unrounded(span, known)):
        yield Rewrite(replace(term, event=unrounded.event), cost=0.5, inline=True)
    if any(outermost(event, Term)) or any(known.tables(known.names(event))):
        return
    if isinstance(event, ev.Compare) and event.left.is_random and event.right.is_random:
        moved = ev.Compare(event.relation, minus(event.left, event.right), ex.ZERO)
        yield Rewrite(replace(term, event=moved), cost=0.5)
    elif len(names := known.names(event)) == 1:
        x = ex.Variable(*names)
        if span and span.variable == x:
            return
        if laws := [s.law for s in known.statements if isinstance(s, Follows) and s.variable == x]:
            yield from _solved(term, laws, known)


def _solved(term: Probability, laws: list[Law], known: Knowledge) -> Iterator[Rewrite]:
    support = (-sympy.oo, sympy.oo)
    if len(laws) == 1 and not laws[0].is_random:
        support = getattr(instance(known.lowered(laws[0]), known), "support", support)
    discrete, *other_kind = {families.FAMILIES[law.family].discrete for law in laws}
    equations = [e for e in known.assumed(term) if getattr(e, "relation", "") == "="]
    if other_kind or (not discrete and known.names(term.event) <= known.names(*equations)):
        return  # Single points may have positive probability.
    if not discrete and term.event.mentions != known.names(term.event):
        return  # A defined variable's own law says more.
    plain = spans.solved(known.lowered(term.event), support, discrete, known)
    if isinstance(term.event, ev.And):
        # X > s + t, X > s is best left as one of its own parts.
        random = (part for part in term.event.parts if part.mentions == plain.mentions != set())
        parts = (p for p in random if spans.solved(p, support, discrete, known) == plain)
        plain = next(parts, plain)
    if isinstance(plain, ev.Or) and plain.parts:
        after = total(replace(term, event=part) for part in plain.parts)
        are_points = all(getattr(part, "relation", "") == "=" for part in plain.parts)
        yield Rewrite(after, rule="adding the cases" if are_points else "disjoint ranges", cost=0.8)
    elif plain.is_random:
        solved = replace(term, event=plain)
        yield Rewrite(solved, cost=0.5, inline=True)
        # With few values the two events are one goal, so the law's formula has to follow here.
        for how in named(solved, known) if discrete and plain != term.event else ():
            if not how.result.mentions:
                yield Rewrite(solved, then=how, cost=min(how.cost + 0.5, 2.4))
    else:
        yield replace(_OUTSIDE, after=ex.ONE if plain == ev.ALWAYS else ex.ZERO)


RULES = (named, about_the_mean, from_stated_tails, plainly, same_law, in_one_order)
