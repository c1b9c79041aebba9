"""The proof for each rule of laws, sums and integrals."""

from collections import Counter
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.verifier.court import Court, Proof, by_arithmetic, by_inference
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost, rewrite, walk
from exactprob.model.sequences import Element, Summary
from exactprob.model.statements import Follows
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Moment, Probability, Quantile, Term


def _antiderivative(old: Expr, new: Expr, court: Court) -> bool:
    """Each bracket differentiates to the integrand that stood there, and has its value."""
    brackets = [part for part in walk(new) if isinstance(part, ex.Between)]
    integrals = [part for part in walk(old) if isinstance(part, ex.Integral)]
    for bracket in brackets:
        x, place = court.algebra(bracket.index), (bracket.index, bracket.low, bracket.high)
        slope = sympy.diff(court.algebra(bracket.body), x)
        bodies = [each.body for each in integrals if (each.index, each.low, each.high) == place]
        ends = [(court.algebra(bracket.low), x), (x, court.algebra(bracket.high))]
        inside = tuple(a < b for a, b in ends if not (a.is_infinite or b.is_infinite))
        if not any(_are_equal(slope, court.algebra(body), inside, court) for body in bodies):
            return False
    return bool(brackets) and by_arithmetic(old, new, court)


def _are_equal(left: Any, right: Any, where: tuple[Any, ...], court: Court) -> bool:
    """Through exponentials, the identities of sines and cosines are those of polynomials."""
    gap = left - right
    if (
        gap.has(sympy.sin, sympy.cos)
        and sympy.expand(gap.rewrite(sympy.sin, sympy.cos, sympy.exp)) == 0
    ):
        return True
    return court.equal(left, right, where)


def _of(kind: type) -> Proof:
    """A standard sum or integral is evaluated afresh."""
    return lambda old, new, court: (
        any(isinstance(part, kind) for part in walk(old)) and by_arithmetic(old, new, court)
    )


def _at_quantile(old: Expr, new: Expr, court: Court) -> bool:
    def put(node: Node) -> Node | None:
        return from_sympy(court.value(node)) if isinstance(node, Quantile) else None

    return by_inference(rewrite(old, put), rewrite(new, put), court)


def _disjoint(old: Expr, new: Expr, court: Court) -> bool:
    if not (parts := list(outermost(new, Probability))):
        return False
    whole = Probability(
        ev.Or(tuple(part.event for part in parts)), given=parts[0].given, among=parts[0].among
    )
    return by_inference(old, whole, court) and by_inference(whole, new, court)


def _tower(old: Any, new: Any, court: Court) -> bool:
    """E[g(Y) X] = E[g(Y) E[X | Y]] holds whatever the laws, under the same further conditions."""
    for plain, nested in (old, new), (new, old):
        if all(isinstance(side, Moment) and side.kind == "E" for side in (old, new)):
            *rest, inner = _factors(nested.arguments[0])
            if _is_within(inner, nested) and inner.kind == "E":
                known = ex.Tuple(inner.given_variables).mentions
                whole = Counter([*rest, *_factors(inner.arguments[0])])
                same = (plain.given, plain.among) == (nested.given, nested.among)
                if same and whole == Counter(_factors(plain.arguments[0])):
                    return all(factor.mentions <= known for factor in rest)
    return by_inference(old, new, court)


def _factors(variable: Expr) -> tuple[Any, ...]:
    return variable.factors if isinstance(variable, ex.Mul) else (variable,)


def _is_within(inner: Any, outer: Moment) -> bool:
    """Whether `inner` is a moment given some variables, and otherwise given what `outer` is."""
    if not isinstance(inner, Moment) or not inner.given_variables:
        return False
    return (inner.condition, inner.among) == (outer.condition, outer.among)


def _total_variance(old: Any, new: Any, court: Court) -> bool:
    inner: Any = [None, *new.terms[0].children][-1] if isinstance(new, ex.Add) else None
    if not isinstance(old, Moment) or not _is_within(inner, old):
        return by_inference(old, new, court)
    spread = replace(old, given=inner.given)
    within = replace(old, kind="E", arguments=(spread,))
    between = replace(old, arguments=(replace(spread, kind="E"),))
    return old.kind == "Var" and new == ex.Add((within, between))


def _conditional_moments(old: Expr, new: Expr, court: Court) -> bool:
    """Each inner moment is stated, or is that of a law stated given just the same variables.

    That of a summary has no stated law, and is inferred.
    """
    engine = court.engine
    before, after = (engine.lower(side, court.among) for side in (old, new))

    def leaf(node: Node) -> Any:
        if isinstance(node, Moment):
            for statement in (premise.statement for premise in engine.premises):
                if (
                    isinstance(statement, ev.Compare)
                    and statement.relation == "="
                    and statement.left == node
                ):
                    return to_sympy(statement.right, leaf)
                if isinstance(statement, Follows) and (statement.variable,) == node.arguments:
                    names = statement.law.mentions | ex.Tuple(statement.given_variables).mentions
                    given = ex.Tuple(node.given_variables).mentions
                    if names == given and statement.condition == node.condition:
                        member = families.member(statement.law, leaf)
                        return {"E": member.mean, "Var": member.variance}.get(node.kind)
        is_whole = isinstance(node, ex.RandomName | Term | Element | Summary)
        return court.symbol(node) if is_whole else None

    if not isinstance(before, Moment) or replace(before, arguments=after.children[-1:]) != after:
        return False
    if court.equal(*[to_sympy(side.arguments[0], leaf) for side in (before, after)]):
        return True
    return before.contains(Summary) and by_inference(old, new, court)


_BY_INFERENCE = (
    "the law's formula", "the law's density", "the law's mean", "the law's variance",
    "the law's tail", "outside the law's values", "a single point has probability 0",
    "the share of the length", "standardising", "the standard normal cdf", "inverting the cdf",
    "integrating the density", "summing the mass function", "the mean as an integral",
    "the mean as a sum", "the marginal law", "the conditional law", "convolution",
    "change of variable", "total probability over the parameter", "Bayes' theorem for laws",
    "total probability for densities",
    "the conditional normal law", "the total is 1",
    "the least value whose cdf reaches the level", "the density times the slope",
    "Poisson thinning", "the moment generating function", "polar coordinates",
    "an increasing function keeps the order",
)  # fmt: skip
_SERIES = (
    "a sum of powers", "a geometric series", "differentiating a geometric series",
    "the exponential series", "the binomial series",
)  # fmt: skip
_INTEGRALS = (
    "a beta integral", "a gamma integral", "a gamma integral, by substitution",
    "a normal integral", "a divergent integral",
)  # fmt: skip

PROOFS: dict[str, Proof] = {
    **dict.fromkeys(_BY_INFERENCE, by_inference),
    **dict.fromkeys(_SERIES, _of(ex.Sum)),
    **dict.fromkeys(_INTEGRALS, _of(ex.Integral)),
    "total expectation over the parameter": _tower,
    "total variance": _total_variance,
    "the conditional moments": _conditional_moments,
    "antiderivative": _antiderivative,
    "putting in the limits": _of(ex.Between),
    "disjoint ranges": _disjoint,
    "definition of a quantile": _at_quantile,
    "the cdf": _at_quantile,
}
