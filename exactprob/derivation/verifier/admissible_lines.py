"""Tests that a line makes sense for all admissible values, which its being equal does not show.

Integrals with crossed limits can add up to the right area, and algebra cancels a division by 0.
"""

from collections.abc import Iterator

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.algebra.reals import holds
from exactprob.derivation.points import points, value_at
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.errors import Undecided
from exactprob.inference.parameters import Parameters, Point
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, walk
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Term


def flaw(before: Expr, after: Expr, state: ProofState) -> str:
    """What is wrong, somewhere in the range, with the parts that a step brings in."""
    # A letter for a random variable has a range of its own, which the parameters' does not give.
    if not after.parameters or any(_is_letter(name, state) for name in after.parameters):
        return ""
    region = state.parameters
    old = {limits for limits, *_ in _limits(before, (), ())}
    for limits, outer, factors in _limits(after, (), ()):
        # A sum that is multiplied by 0 is right under any convention for crossed limits.
        values = (to_sympy(region.put_in(factor)) for factor in factors)
        counts = region.also(*[sympy.Ne(value, 0) for value in values if value.is_polynomial()])
        if limits not in old and _can_fail(limits, outer, counts):
            return "the limits of a sum or an integral fail for some values of the parameters"
    seen = set(walk(before))
    for part in dict.fromkeys(_formulas(after)):
        if part not in seen and not _has_values(part, region):
            return "it has no value for some values of the parameters"
    return ""


def _is_letter(name: str, state: ProofState) -> bool:
    declared = state.assumptions.scope.names.get(name)
    return declared is not None and declared.node.is_random


Limits = tuple[type, Expr, Expr, Expr]


def _limits(
    node: Node, outer: tuple[Limits, ...], factors: tuple[Expr, ...]
) -> Iterator[tuple[Limits, tuple[Limits, ...], tuple[Expr, ...]]]:
    """Each with those around it, and the formulas in the parameters that multiply it."""
    if isinstance(node, ex.Sum | ex.Integral):
        own = type(node), node.index, node.low, node.high
        yield own, outer, factors
        outer = (*outer, own)
    if isinstance(node, ex.Mul):
        above = [f.numerator if isinstance(f, ex.Div) else f for f in node.factors]
        inner = ex.Dummy | Term | ex.Binder
        closed = [f for f in above if not any(isinstance(part, inner) for part in walk(f))]
        factors = (*factors, *[f for f in closed if f.parameters and not f.mentions])
    elif not isinstance(node, ex.Add | ex.Neg | ex.Binder):
        factors = ()
    if not isinstance(node, Term | ex.Cases):
        for child in node.children:
            yield from _limits(child, outer, factors)


def _can_fail(limits: Limits, outer: tuple[Limits, ...], region: Parameters) -> bool:
    """They must be in order, and a sum's whole. An empty sum ends one below its start."""
    ends = [end for each in (limits, *outer) for end in each[2:]]
    if any(end.mentions for end in ends) or not any(end.parameters for end in ends):
        return False
    low, high = (to_sympy(region.put_in(end)) for end in limits[2:])
    inside = region.also(*[c for each in outer for c in _inside(each, region)])
    for end in (low, high):
        for point in points(inside, end) if end.free_symbols else ():
            value = value_at(end, point)
            if value is None or (limits[0] is ex.Sum and value.is_finite and not value.is_integer):
                return True
    if low == -sympy.oo or high == sympy.oo:
        return False
    crossed = low > high + int(limits[0] is ex.Sum)
    if crossed is sympy.false:
        return False
    if any(holds(crossed, point) for point in points(inside, crossed)):
        return True
    try:
        return (low - high).is_rational_function() and inside.also(crossed).point() is not None
    except Undecided:
        deadline.check()
        return False


def inside_of(binder: ex.Binder, region: Parameters) -> Iterator[Condition]:
    return _inside((type(binder), binder.index, binder.low, binder.high), region)


def _inside(limits: Limits, region: Parameters) -> Iterator[Condition]:
    kind, *nodes = limits
    x, low, high = (to_sympy(region.put_in(node)) for node in nodes)
    less = sympy.Le if kind is ex.Sum else sympy.Lt
    pairs = [(a, b) for a, b in ((low, x), (x, high)) if not (a - b).has(sympy.oo, -sympy.oo)]
    yield from (less(a, b) for a, b in pairs)
    if kind is ex.Sum:
        yield sympy.Contains(x, sympy.S.Integers)


def _formulas(node: Node) -> Iterator[Expr]:
    """The quotients, powers and functions of parameters and numbers alone."""
    if not node.parameters or isinstance(node, Term | ex.Cases | ex.Limit):
        return
    is_partial = isinstance(node, ex.Div | ex.Pow | ex.Apply)
    if is_partial and not any(isinstance(p, ex.Dummy | Term) or p.is_random for p in walk(node)):
        assert isinstance(node, Expr)
        yield node
        return
    for child in node.children:
        yield from _formulas(child)


def _has_values(part: Expr, region: Parameters) -> bool:
    formula = to_sympy(region.put_in(part))
    if formula.is_rational_function():
        formula = 1 / sympy.denom(formula)
    if not formula.free_symbols:
        return True
    return all(_is_real(formula, point) for point in points(region, formula))


def _is_real(formula: sympy.Expr, point: Point) -> bool:
    """Part by part, since SymPy takes minutes over an exact power such as (3/7)^(4141/8520)."""
    if not any(power.exp.free_symbols for power in formula.atoms(sympy.Pow)):
        return value_at(formula, point) is not None
    if formula.is_Add or formula.is_Mul:
        return all(_is_real(part, point) for part in formula.args)
    if not formula.is_Pow or any(p.exp.free_symbols for p in formula.base.atoms(sympy.Pow)):
        rounded = {s: v if v.is_Integer else v.evalf(30) for s, v in point.items()}
        return value_at(formula, rounded) is not None
    base, power = (value_at(part, point) for part in formula.args)
    if base is None or power is None:
        return False
    return bool(base > 0 or (power >= 0 if base == 0 else power.is_integer))
