"""Proves that the equations so far leave an unknown just one value."""

import sympy

from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.model.node import Expr


def equations_for(unknown: sympy.Expr, state: ProofState) -> list[sympy.Expr]:
    """Those that have it, or an unknown of such an equation, and so on; each is equal to 0."""
    gaps = [state.algebra(left) - state.algebra(right) for left, right, _ in state.proved]
    reached, unknowns = set(unknown.free_symbols), state.unknowns
    for _ in gaps:
        reached.update(*[g.free_symbols & unknowns for g in gaps if g.free_symbols & reached])
    return [sympy.numer(sympy.together(gap)) for gap in gaps if gap.free_symbols & reached]


def solution(old: Expr, state: ProofState) -> sympy.Expr | None:
    """Its value at every solution of the linear ones; None if they do not settle that."""
    wanted = state.algebra(old)
    equations = equations_for(wanted, state)
    xs = sorted(sympy.Tuple(wanted, *equations).free_symbols & state.unknowns, key=str)
    lines = [e for e in equations if xs and (p := e.as_poly(*xs)) and p.total_degree() == 1]
    for values in sympy.linsolve(lines, xs) if lines else ():
        value = wanted.xreplace(dict(zip(xs, values, strict=True)))
        value = sympy.cancel(value) if value.has(*xs) else value
        return None if value.has(*xs) else value
    return None
