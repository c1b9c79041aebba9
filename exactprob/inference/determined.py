"""Decides a claim whose terms all have values."""

from typing import Any

import sympy

from exactprob.algebra.polynomials import tidy
from exactprob.errors import Undefined, Undetermined
from exactprob.inference.method import Method
from exactprob.inference.parameters import Parameters, Point
from exactprob.inference.results import Decision, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition, outermost, walk
from exactprob.model.statements import ForAll, Independent, Structure
from exactprob.model.symbolic import RELATIONS, from_sympy, to_sympy
from exactprob.model.terms import Term, probability

_MOST_QUOTED = 4


class Determined(Method):
    def decide(self, claim: Proposition) -> Decision | None:
        claim = _as_products(claim)
        if claim.is_random or any(isinstance(part, Structure | ForAll) for part in walk(claim)):
            return None
        needs: list[Any] = []
        try:
            condition = to_sympy(claim, lambda node: self._leaf(node, needs))
        except Undetermined:
            return None
        region = self.engine.parameters.also(*needs) if needs else self.engine.parameters
        if needs and region.point() is None:
            raise Undefined(f"The parts of {self.engine.show(claim)} are never defined together.")
        return self._over(region, condition, self._values(claim), tuple(dict.fromkeys(needs)))

    def _leaf(self, node: Node, needs: list[Any]) -> Any:
        if not isinstance(node, ev.Compare):
            return None
        left, right = self.engine.solve(node.left), self.engine.solve(node.right)
        needs.extend((*left.conditions, *right.conditions))
        if left.value.is_infinite or right.value.is_infinite:
            return RELATIONS[node.relation](left.value, right.value)
        return RELATIONS[node.relation](self._simplest(left.value - right.value), 0)

    def _simplest(self, difference: sympy.Expr) -> sympy.Expr:
        if difference.is_Rational:
            return difference
        if difference.free_symbols and all(
            _is_arithmetic(part) for part in difference.atoms(sympy.Pow, sympy.Function)
        ):
            return tidy(difference)
        from exactprob.algebra import calculus

        return calculus.simplify(difference, self.engine.parameters.conditions)

    def _over(self, region: Parameters, condition: Any, values: str, needs: Any) -> Decision:
        if condition is sympy.true:
            return Decision(
                "always", values or "It is an identity.", needs, _witness(region.point())
            )
        if condition is sympy.false:
            return Decision(
                "never", values or "It is false.", needs, None, _witness(region.point())
            )
        example = region.also(condition).point()
        counterexample = region.also(sympy.Not(condition)).point()
        witnesses = _witness(example), _witness(counterexample)
        if example is not None and counterexample is not None:
            reason = f"{values} So it holds just when {self.engine.show(condition)}.".strip()
            return Decision("sometimes", reason, (condition, *needs), *witnesses)
        share = "no" if example is None else "all"
        reason = f"{values} It holds at {share} values that the parameters may take.".strip()
        return Decision("never" if example is None else "always", reason, needs, *witnesses)

    def _values(self, claim: Proposition) -> str:
        sides = [side for part in outermost(claim, ev.Compare) for side in (part.left, part.right)]
        asked = [side for side in dict.fromkeys(sides) if any(outermost(side, Term))]
        if len(asked) > _MOST_QUOTED:
            return "The facts determine each of its terms."
        show = self.engine.show
        known = [f"{show(side)} is {show(self.engine.solve(side).value)}" for side in asked]
        return f"{' and '.join(known)}." if known else ""


def _as_products(claim: Proposition) -> Proposition:
    """The independence of two events, as the equation that a reader would check."""
    match claim:
        case Independent((Proposition() as a, Proposition() as b), given=()):
            product = ex.Mul((probability(a), probability(b)))
            return ev.Compare("=", probability(ev.all_of(a, b)), product)
    return claim


def _is_arithmetic(part: sympy.Expr) -> bool:
    return bool(part.is_Pow and part.exp.is_Integer)


def _witness(point: Point | None) -> Witness | None:
    if point is None:
        return None
    return tuple(ev.Compare("=", from_sympy(s), from_sympy(v)) for s, v in point.items())
