"""Shows how the data update a conjugate prior: the prior times the likelihood is a known kernel."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.calculus.factors import exponential, power
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.finding import Found, _normal, instance, law_of, parents, stated_laws
from exactprob.derivation.laws.formulas import folded, letters
from exactprob.derivation.laws.joint import letter_for
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.rules.moments import moment_rule
from exactprob.derivation.steps import KERNEL, PROPORTIONAL
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import formula, minus, plus, scaled, squared, times
from exactprob.inference.parameters import plain
from exactprob.laws import families
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, walk
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, Term

_CONJUGATE = "the conjugate posterior"


def with_its_update(found: Found, term: Term, known: Knowledge) -> Found | None:
    """A normal posterior's mean and variance are worked on lines of their own."""
    if found.remark != _CONJUGATE or not (seen := _observation(found.variable, term, known)):
        return found
    if found.law.family == "Normal":
        if not _is_normal_pair(*seen[:2]):
            return found
        return None if isinstance(term, Moment) else _normal(found.variable, term, known)
    before = _as_member_of(found.law.family, instance(seen[0].law, known))
    if before is None:
        return found
    x, after = _letter(found.variable, term, known), instance(found.law, known)
    ends = _as_member_of(found.law.family, after) or []

    def kernel(first: sympy.Expr, second: sympy.Expr) -> Expr:
        a, b = (formula(sympy.expand(plain(z)), known.uses_decimals) for z in (first, second))
        if found.law.family == "Beta":
            return folded(times(power(x, a), power(minus(ex.ONE, x), b)))
        return folded(times(power(x, a), exponential(ex.negate(scaled(b, x)))))

    start = (1, int(found.law.family == "Beta"))
    prior, posterior = (kernel(a - start[0], b - start[1]) for a, b in (before, ends))
    likelihood = kernel(*[plain(end) - plain(z) for z, end in zip(before, ends, strict=True)])
    if _is_shown(found.variable, term, known):
        return replace(found, remark="")
    density = DensityAt(found.variable, x, given=term.given, among=term.among)
    remark = "the prior is proportional to {} and the likelihood to {}"
    because = (prior, likelihood, density)
    product = Rewrite(posterior, rule=PROPORTIONAL, remark=remark, because=because)
    equations = ((ex.Mul((prior, likelihood)), product),)
    return replace(found, remark=KERNEL, equations=equations)


def _letter(variable: Expr, term: Term, known: Knowledge) -> Expr:
    if isinstance(term, DensityAt) and isinstance(term.at, ex.Parameter):
        return term.at
    return letter_for(getattr(variable, "name", "x"), known, term.parameters)


def _is_shown(variable: Expr, term: Term, known: Knowledge) -> bool:
    """Whether this posterior has been used further up the page."""
    above = (each.term for each in known.earlier.values() if isinstance(each.term, Term))
    return any(t.given == term.given and variable in walk(replace(t, given=())) for t in above)


def _as_member_of(family: str, prior: Any) -> list[sympy.Expr] | None:
    """A Uniform(0, 1) is a Beta(1, 1), and an Exponential is a Gamma."""
    if family == "Gamma":
        return [prior.shape, prior.rate] if hasattr(prior, "shape") else None
    own = families.law_of(prior)
    if own.family == "Beta":
        return [to_sympy(node) for _, node in own.arguments]
    return [sympy.S.One] * 2 if own.family == "Uniform" else None


def _observation(
    variable: Expr, term: Term, known: Knowledge
) -> tuple[Follows, Follows, Expr] | None:
    """The prior, the law of the data given the variable, and the value that was seen."""
    assumed = known.assumed(term)
    for data, value in observed(assumed).items():
        rest = [event for event in assumed if getattr(event, "left", None) != data]
        for model in stated_laws(data, rest, known):
            for prior in stated_laws(variable, rest, known):
                if parents(model, known) == [variable] and not parents(prior, known):
                    return prior, model, value
    return None


def _is_normal_pair(prior: Follows, model: Follows) -> bool:
    if {prior.law.family, model.law.family} != {"Normal"}:
        return False
    given = letters(model.law)
    return given["m"] == prior.variable and not given["v"].is_random


@moment_rule("weighting the prior mean and the data by their precisions", "E", "Var", basis="cited")
def by_precisions(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """A normal prior for the mean of a normal observation gives a normal posterior."""
    (variable,) = term.arguments
    seen = _observation(variable, term, known)
    if not (seen and _is_normal_pair(*seen[:2]) and law_of(variable, term, known)):
        return
    prior, model, value = letters(seen[0].law), letters(seen[1].law), seen[2]
    precision = ex.add(_over(ex.ONE, prior["v"]), _over(ex.ONE, model["v"]))
    weighted = ex.add(_over(prior["m"], prior["v"]), _over(value, model["v"]))
    how = Rewrite(ex.Div(weighted, precision))
    if term.kind == "Var":
        how = Rewrite(ex.Div(ex.ONE, precision), rule="adding the precisions")
    if not _is_shown(variable, term, known):
        x = _letter(variable, term, known)
        gaps = (folded(minus(x, prior["m"])), prior["v"]), (minus(value, x), model["v"])
        halves = (ex.Div(squared(gap), folded(times(ex.Number(2), v))) for gap, v in gaps)
        kernel = exponential(plus(*map(ex.negate, halves)))
        remark = (
            "the prior times the likelihood is proportional to {}, "
            "which is a normal kernel once the square in {} is completed"
        )
        how = replace(how, remark=remark, because=(kernel, x))
    yield how


def _over(x: Expr, variance: Expr) -> Expr:
    """x / (v / n) is n x / v."""
    match variance:
        case ex.Pow(ex.Div(sd, ex.Apply("sqrt", (size,))), ex.Number(2)):
            return _over(x, ex.Div(squared(sd), size))
        case ex.Div(above, size):
            return ex.divide(size if x == ex.ONE else scaled(size, x), above)
    return x if variance == ex.ONE else ex.divide(x, variance)
