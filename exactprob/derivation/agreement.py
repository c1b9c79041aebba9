"""Compares a value that the rules reach with the one that inference gives."""

from collections.abc import Callable

import sympy

from exactprob.derivation import points
from exactprob.errors import Undecided
from exactprob.inference.parameters import Parameters, Point
from exactprob.model.node import Expr

SWITCHES = (sympy.Piecewise, sympy.Abs, sympy.Min, sympy.Max, sympy.sign)
_STEPS = (sympy.floor, sympy.ceiling, sympy.Mod)


class Disagreement(Exception):
    """Inference has `inferred` for the term, and the rules `planned`, or that it cannot be so.

    It is no ExactProbError, since those only cost the planner a route.
    """

    def __init__(
        self,
        term: Expr,
        inferred: sympy.Expr,
        planned: sympy.Expr = None,
        point: Point | None = None,
    ) -> None:
        self.term, self.inferred, self.planned, self.point = term, inferred, planned, point or {}

    def refusal(self, show: Callable[[object], str]) -> Undecided:
        values = [self.inferred, *([] if self.planned is None else [self.planned])]
        used = sympy.Tuple(*values).free_symbols
        at = [f"{symbol} = {show(value)}" for symbol, value in self.point.items() if symbol in used]
        other = "that does not solve the equations of the facts"
        other = other if self.planned is None else f"the working leads to {show(self.planned)}"
        return Undecided(
            f"Two methods disagree about {show(self.term)}, so no value is given.\n"
            f"Inference gives {show(self.inferred)}, but {other}"
            f"{'; they differ at ' * bool(at)}{', '.join(at)}. "
            "This is a fault in exactprob: please report it, with these facts."
        )


def require_same(term: Expr, planned: sympy.Expr, inferred: sympy.Expr, region: Parameters) -> None:
    """Raises Disagreement if they are seen to differ at a point of the region.

    One formula may be only one case of a value that has several. So may a function of a random
    variable, whose values the region does not limit. Those must differ wherever they are tried.
    """
    if planned == inferred:
        return
    whens = [when for each in inferred.atoms(sympy.Piecewise) for _, when in each.args]
    parts = [region, *[region.also(when) for when in sorted(whens, key=str)]]
    tried = [point for part in parts for point in points.points(part, planned, inferred)]
    seen = [(points.differ(planned, inferred, point), point) for point in tried]
    apart = [point for verdict, point in seen if verdict]
    has_letters = any(symbol.name in term.mentions for symbol in inferred.free_symbols)
    is_partial = has_letters or inferred.has(*SWITCHES, *_STEPS)
    if is_partial and not planned.has(sympy.Piecewise) and any(v is False for v, _ in seen):
        return
    if apart:
        raise Disagreement(term, inferred, planned, apart[0])


def are_equal(planned: sympy.Expr, inferred: sympy.Expr, region: Parameters) -> bool:
    """Whether they are proved equal on the whole region."""
    if planned == inferred or (planned.is_Rational and inferred.is_Rational):
        return bool(planned == inferred)
    difference = planned - inferred
    if difference.has(sympy.oo, -sympy.oo, sympy.nan) and not difference.has(sympy.Piecewise):
        return False
    if difference.is_rational_function() and sympy.cancel(difference) == 0:
        return True
    from exactprob.algebra import calculus

    return bool(calculus.is_zero(difference, region.conditions))
