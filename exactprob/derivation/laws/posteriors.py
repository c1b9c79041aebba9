"""Shows how the data update a conjugate prior: what is added to each of its parameters."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.finding import Found, _normal, instance, law_of, parents, stated_laws
from exactprob.derivation.laws.formulas import letters
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.rules.moments import moment_rule
from exactprob.derivation.vocabulary import observed
from exactprob.derivation.writing import formula, scaled, squared
from exactprob.inference.parameters import plain
from exactprob.laws import families
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Follows, Law
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Term

_CONJUGATE = "the conjugate posterior"


@dataclass(frozen=True, kw_only=True)
class Posterior(Found):
    """`updated` is its law, with each parameter as the prior's plus what the data add."""

    updated: Law

    @property
    def statement(self) -> Follows:
        return Follows(self.variable, self.updated)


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
    sums = []
    for (word, after), start in zip(found.law.arguments, map(plain, before), strict=True):
        added = sympy.expand(to_sympy(after) - start)
        parts = [formula(part, known.uses_decimals) for part in (start, added) if part != 0]
        sums.append((word, ex.add(*parts)))
    updated = Law(found.law.family, tuple(sums))
    return Posterior(
        found.variable, found.law, "from the prior times the likelihood", updated=updated
    )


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
    if term.kind == "Var":
        yield Rewrite(ex.Div(ex.ONE, precision), rule="the precisions add", because=seen[:2])
    else:
        weighted = ex.add(_over(prior["m"], prior["v"]), _over(value, model["v"]))
        yield Rewrite(ex.Div(weighted, precision), because=seen[:2])


def _over(x: Expr, variance: Expr) -> Expr:
    """x / (v / n) is n x / v."""
    match variance:
        case ex.Pow(ex.Div(sd, ex.Apply("sqrt", (size,))), ex.Number(2)):
            return _over(x, ex.Div(squared(sd), size))
        case ex.Div(above, size):
            return ex.divide(size if x == ex.ONE else scaled(size, x), above)
    return x if variance == ex.ONE else ex.divide(x, variance)
