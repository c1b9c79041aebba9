"""The proof for each rule of laws, sums and integrals."""

import sympy

from exactprob.derivation.verifier.court import Court, Proof, by_arithmetic, by_inference
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost, rewrite, walk
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Probability, Quantile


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
        if not any(court.equal(slope, court.algebra(body), inside) for body in bodies):
            return False
    return bool(brackets) and by_arithmetic(old, new, court)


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
    parts = list(outermost(new, Probability))
    whole = Probability(
        ev.Or(tuple(part.event for part in parts)), given=parts[0].given, among=parts[0].among
    )
    return by_inference(old, whole, court) and by_inference(whole, new, court)


_BY_INFERENCE = (
    "the law's formula", "the law's density", "the law's mean", "the law's variance",
    "the law's tail", "outside the law's values", "a single point has probability 0",
    "the share of the length", "standardising", "the standard normal cdf", "inverting the cdf",
    "integrating the density", "summing the mass function", "the mean as an integral",
    "the mean as a sum", "the marginal law", "the conditional law", "convolution",
    "change of variable", "total probability over the parameter", "Bayes' theorem for laws",
    "total probability for densities", "total expectation over the parameter", "total variance",
    "the conditional moments", "the conditional normal law", "the total is 1",
    "the density times the slope", "Poisson thinning", "the moment generating function",
)  # fmt: skip
_SERIES = (
    "a sum of powers", "a geometric series", "differentiating a geometric series",
    "the exponential series", "the binomial series",
)  # fmt: skip

PROOFS: dict[str, Proof] = {
    **dict.fromkeys(_BY_INFERENCE, by_inference),
    **dict.fromkeys(_SERIES, _of(ex.Sum)),
    **dict.fromkeys(("a beta integral", "a gamma integral", "a normal integral"), _of(ex.Integral)),
    "antiderivative": _antiderivative,
    "putting in the limits": _of(ex.Between),
    "disjoint ranges": _disjoint,
    "definition of a quantile": _at_quantile,
    "the cdf": _at_quantile,
}
