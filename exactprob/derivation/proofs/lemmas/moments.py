"""Lemmas for moments: their definitions, linearity, and the tower rule."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.linear import linear, multiplied_out
from exactprob.derivation.proofs import principles
from exactprob.derivation.proofs.lemmas import stated
from exactprob.derivation.proofs.lemmas.lemma import Lemma, View
from exactprob.derivation.proofs.principles import identity, of
from exactprob.derivation.rules.moments import bilinearity, variance_of_sum
from exactprob.derivation.writing import minus, plus, root, scaled, squared, times
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost, rewrite
from exactprob.model.terms import Moment, MomentKind

LINEARITY = identity("linearity of expectation")
_VARIANCE = identity("variance from the moments")


def moment(term: Moment, kind: MomentKind, *arguments: Expr) -> Moment:
    return replace(term, kind=kind, arguments=arguments)


def _from_moments(term: Moment) -> Expr:
    x, y = term.arguments[0], term.arguments[-1]
    if term.kind == "Var":
        return minus(of(term, squared(x)), squared(of(term, x)))
    return minus(of(term, times(x, y)), times(of(term, x), of(term, y)))


def spreads(term: Moment, view: View) -> Iterator[Lemma]:
    x, y = term.arguments[0], term.arguments[-1]
    dx, dy = (minus(z, of(term, z)) for z in (x, y))
    match term.kind:
        case "Var":
            yield Lemma(_VARIANCE, term, _from_moments(term))
            yield Lemma(
                identity("definition of variance"),
                term,
                of(term, squared(dx)),
                cost=1.1,
                is_basic=True,
            )
            if view.has(spread := moment(term, "SD", x)):
                yield Lemma(
                    identity("definition of standard deviation"),
                    term,
                    squared(spread),
                    is_basic=True,
                )
        case "Cov":
            yield Lemma(identity("covariance from the moments"), term, _from_moments(term))
            yield Lemma(
                identity("definition of covariance"),
                term,
                of(term, ex.Mul((dx, dy))),
                cost=1.1,
                is_basic=True,
            )
            if x == y:
                yield Lemma(
                    identity("covariance with itself"), term, moment(term, "Var", x), cost=0.5
                )
        case "SD":
            yield Lemma(
                identity("definition of standard deviation"),
                term,
                root(moment(term, "Var", x)),
                is_basic=True,
            )
        case "Corr":
            below = root(times(moment(term, "Var", x), moment(term, "Var", y)))
            yield Lemma(
                identity("definition of correlation"),
                term,
                ex.Div(moment(term, "Cov", x, y), below),
                is_basic=True,
            )


def sums(term: Moment, view: View) -> Iterator[Lemma]:
    """Variances and covariances of sums, by the rules that working uses."""
    for found in (*variance_of_sum(term, view.known), *bilinearity(term, view.known)):
        if not found.because:
            yield Lemma(identity(found.rule), term, found.after, cost=1.2)


def means(term: Moment, view: View) -> Iterator[Lemma]:
    if term.kind != "E":
        return
    (x,) = term.arguments
    if not (form := linear(x)).is_plain:
        after = plus(*[scaled(c, of(term, part)) for c, part in form.parts], *form.constants)
        yield Lemma(LINEARITY, term, after, cost=0.4, is_basic=True, is_routine=True)
    elif (opened := multiplied_out(x)) is not None:
        yield Lemma(
            identity("multiplying out"),
            term,
            of(term, opened),
            cost=0.4,
            is_basic=True,
            is_routine=True,
        )
    match _as_a_product(x):
        case ex.Indicator(event):
            yield Lemma(
                identity("the mean of an indicator"), term, of(term, event), cost=0.5, is_basic=True
            )
        case ex.Mul((ex.Indicator(one), ex.Indicator(other))):
            by = identity("the product of indicators")
            yield Lemma(by, term, of(term, ex.Indicator(ev.all_of(one, other))), is_routine=True)
        case ex.Pow(ex.Indicator() as base, ex.Number(2)):
            by = identity("an indicator is its own square")
            yield Lemma(by, term, of(term, base), cost=0.5, is_routine=True)
        case ex.Pow(base, ex.Number(int(power))) if power % 2 == 0 and not base.contains(Moment):
            half = base if power == 2 else ex.Pow(base, ex.Number(power // 2))
            after = plus(moment(term, "Var", half), squared(of(term, half)))
            yield Lemma(_VARIANCE, term, after, cost=1.1 if linear(half).is_plain else 3)
        case ex.Mul((first, *rest)) if form.is_plain:
            second = times(*rest)
            product = times(of(term, first), of(term, second))
            if statement := view.known.independent([first], [second], term):
                stated = tuple(ev.conjuncts(statement))
                yield Lemma(
                    principles.independence, term, product, "=", stated, 0.5, True, is_routine=True
                )
            after = plus(moment(term, "Cov", first, second), product)
            yield Lemma(identity("covariance from the moments"), term, after, cost=1.2)


def _as_a_product(x: Expr) -> Expr:
    """(XY)^2 as X^2 Y^2."""
    match x:
        case ex.Pow(ex.Mul(factors), ex.Number() as power) if all(f.is_random for f in factors):
            return times(*[ex.Pow(factor, power) for factor in factors])
    return x


def centred(term: Moment, view: View) -> Iterator[Lemma]:
    """E[(X - m)^2] is the variance, where m is the mean."""
    match term.kind, term.arguments:
        case "E", (ex.Pow(ex.Add((x, _)), ex.Number(2)),):
            premises = tuple(p for each in stated.facts(of(term, x), view) for p in each.premises)
            lemma = Lemma(
                principles.centring,
                term,
                moment(term, "Var", x),
                "=",
                premises,
                0.6,
                True,
                premises,
            )
            yield from [lemma] * view.holds(lemma)


def total_variance(term: Moment, view: View) -> Iterator[Lemma]:
    inner = (
        each for whole in view.terms for part in whole.children for each in outermost(part, Moment)
    )
    for given in dict.fromkeys(
        each.given for each in inner if each.given_variables and term.kind == "Var"
    ):
        spread = replace(term, given=given)
        after = plus(of(term, spread), moment(term, "Var", replace(spread, kind="E")))
        yield Lemma(identity("the law of total variance", "cited"), term, after)


def towers(term: Moment, view: View) -> Iterator[Lemma]:
    """For the mean of a variable that has conditional moments in it."""
    inner = [each for each in outermost(term.arguments[0], Moment) if each.given_variables]
    if term.kind != "E":
        return
    if any(each.kind in ("Var", "Cov") for each in inner):

        def opened(node: Node) -> Node | None:
            return _from_moments(node) if node in inner and node.kind in ("Var", "Cov") else None  # type: ignore[attr-defined,arg-type]

        yield Lemma(_VARIANCE, term, of(term, rewrite(term.arguments[0], opened)), is_routine=True)
    factors: Any = getattr(term.arguments[0], "factors", term.arguments)
    for each in inner:
        rest = [factor for factor in factors if factor != each]
        if each.kind == "E" and len(rest) == len(factors) - 1:
            after = of(term, times(*rest, *each.arguments))
            name = "the tower rule and taking out what is known" if rest else "the tower rule"
            lemma = Lemma(
                identity(name, "cited"), term, after, cost=0.7, is_basic=True, is_routine=True
            )
            yield from [lemma] * view.holds(lemma)


LEMMAS = (spreads, sums, means, centred, total_variance, towers)
