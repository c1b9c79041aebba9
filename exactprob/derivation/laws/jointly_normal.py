"""Rules for jointly normal variables: their stated moments, and one of them given another."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.finding import Found, _normal, law_of, members, stated_laws
from exactprob.derivation.laws.formulas import letters
from exactprob.derivation.linear import linear, product
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules.moments import moment_rule, of
from exactprob.derivation.steps import GIVEN
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import minus, plus, scaled, squared, times, total
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.terms import Moment, Term


@rule(GIVEN, on=Moment, basis="proved")
def stated_moment(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """The means, variances and covariance that a bivariate or multivariate normal law states."""
    for statement in stated_laws(term.arguments[0], list(known.assumed(term)), known):
        xs, given = members(statement), letters(statement.law)
        if not statement.law.family.endswith("variateNormal") or not set(term.arguments) <= set(xs):
            continue
        i, j = xs.index(term.arguments[0]), xs.index(term.arguments[-1])
        word = {"E": "means", "SD": "sds", "Var": "variances", "Cov": "covariance"}.get(term.kind)
        node = given.get(word or "correlation")
        if len(term.arguments) == 1 and node is not None:
            yield Rewrite(node.items[i], cost=0, inline=True)
        elif term.kind in ("Var", "Cov") and isinstance(given.get("covariance"), ex.Tuple):
            yield Rewrite(given["covariance"].items[i].items[j], cost=0, inline=True)
        elif node is not None and i != j:
            yield Rewrite(node, cost=0, inline=True)


def _given_one(y: Expr, term: Term, known: Knowledge) -> Iterator[tuple[Expr, Expr, Term, bool]]:
    """A variable that is jointly normal with y, its given value, and the term without that.

    The last is whether the law states their correlation.
    """
    for x, value in observed(term.given).items():
        free = replace(term, given=tuple(e for e in term.given if getattr(e, "left", None) != x))
        parts = {part for each in (x, y) for _, part in linear(known.lowered(each)).parts}
        for statement in stated_laws(next(iter(parts), y), list(known.assumed(free)), known):
            if statement.law.family.endswith("variateNormal") and parts <= set(members(statement)):
                yield x, value, free, "correlation" in letters(statement.law) and parts == {x, y}
        laws = [law_of(part, free, known) for part in parts]
        if len(parts) > 1 and all(found and found.law.family == "Normal" for found in laws):
            is_apart = all(known.independent([p], parts - {p}, free) for p in parts)
            if is_apart and not known.independent([x], [y], free):
                yield x, value, free, False


@moment_rule("the conditional normal law", "E", "Var", basis="cited")
def regression(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """Of jointly normal variables, one given the other has a mean that is linear in it."""
    (y,) = term.arguments
    for x, value, free, by_correlation in _given_one(y, term, known):
        rho, tie, spread = of(free, "Corr", x, y), of(free, "Cov", x, y), of(free, "Var", x)
        if not by_correlation:
            how = Rewrite(_line(free, value, tie, spread, of(free, "E", x)), cost=0.5)
            if opened := _by_independent_terms(free, x, known):
                how = how.followed_by(Rewrite(_line(free, value, *opened), rule="independence"))
            yield how
        elif term.kind == "E":
            slope = times(rho, ex.Div(of(free, "SD", y), of(free, "SD", x)))
            yield Rewrite(plus(free, times(slope, minus(value, of(free, "E", x)))), cost=0.5)
        else:
            yield Rewrite(times(free, minus(ex.ONE, squared(rho))), cost=0.5)


def _line(free: Any, value: Expr, covariance: Expr, variance: Expr, mean: Expr) -> Expr:
    if free.kind == "E":
        return plus(free, times(ex.Div(covariance, variance), minus(value, mean)))
    return minus(free, ex.Div(squared(covariance), variance))


def _by_independent_terms(free: Any, x: Expr, known: Knowledge) -> tuple[Expr, Expr, Expr] | None:
    """Cov(X, Y), Var(X) and E[X], where Y is one of the independent terms of X."""
    (y,), form = free.arguments, linear(known.lowered(x))
    scales = {part: c for c, part in form.parts}
    if y not in scales or not all(
        known.independent([p], scales.keys() - {p}, free) for p in scales
    ):
        return None
    spreads = (scaled(product(c, c), of(free, "Var", part)) for part, c in scales.items())
    means = (scaled(c, of(free, "E", part)) for part, c in scales.items())
    return scaled(scales[y], of(free, "Var", y)), total(spreads), plus(*means, *form.constants)


def given_a_normal(variable: Expr, term: Term, known: Knowledge) -> Found | None:
    """A normal variable stays normal given the value of another that is jointly normal with it."""
    return _normal(variable, term, known) if any(_given_one(variable, term, known)) else None
