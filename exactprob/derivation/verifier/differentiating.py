"""Proves an antiderivative by differentiating it."""

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.derivation.verifier.proof_state import ProofState, by_arithmetic
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, walk


def by_differentiating(old: Expr, new: Expr, state: ProofState) -> bool:
    """Each bracket differentiates to the integrand that stood there, and has its value."""
    brackets = [part for part in walk(new) if isinstance(part, ex.Between)]
    integrals = [part for part in walk(old) if isinstance(part, ex.Integral)]
    for bracket in brackets:
        x, place = state.algebra(bracket.index), (bracket.index, bracket.low, bracket.high)
        slope = sympy.diff(state.algebra(bracket.body), x)
        bodies = [each.body for each in integrals if (each.index, each.low, each.high) == place]
        ends = [(state.algebra(bracket.low), x), (x, state.algebra(bracket.high))]
        inside = tuple(a < b for a, b in ends if not (a.is_infinite or b.is_infinite))
        if not any(_are_equal(slope, state.algebra(body), inside, state) for body in bodies):
            return False
    return bool(brackets) and by_arithmetic(old, new, state)


def _are_equal(
    left: sympy.Expr, right: sympy.Expr, where: tuple[Condition, ...], state: ProofState
) -> bool:
    """Through exponentials, the identities of sines and cosines are those of polynomials."""
    gap = left - right
    has_waves = gap.has(sympy.sin, sympy.cos)
    cancels = has_waves and sympy.expand(gap.rewrite(sympy.sin, sympy.cos, sympy.exp)) == 0
    return cancels or state.equal(left, right, where)
