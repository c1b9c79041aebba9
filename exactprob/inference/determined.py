"""Decides a claim whose terms all have values."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import tidy
from exactprob.algebra.semialgebraic.describing import simplest
from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.finite.cells import takes
from exactprob.inference.method import Method
from exactprob.inference.parameters import Parameters, Point
from exactprob.inference.results import Decision, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition, outermost, walk
from exactprob.model.statements import ForAll, Independent, Possible, Structure
from exactprob.model.symbolic import RELATIONS, from_sympy, to_sympy
from exactprob.model.terms import Term, probability

_MOST_QUOTED = 4
_SHORTENING_STEPS = 2_000


class Determined(Method):
    def decide(self, claim: Proposition) -> Decision | None:
        if isinstance(claim, Independent):
            return self._of_independence(claim)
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
        found = self._over(region, condition, self._values(claim), tuple(dict.fromkeys(needs)))
        asked = dict.fromkeys(term.condition for term in outermost(claim, Term) if term.given)
        possible = tuple(Possible(event) for event in asked if event.mentions)
        example, counterexample = (
            None if witness is None else (*witness, *possible)
            for witness in (found.example, found.counterexample)
        )
        return replace(found, example=example, counterexample=counterexample)

    def _of_independence(self, claim: Independent) -> Decision | None:
        """By the equation that a reader would check first, if that settles it."""
        if len(claim.blocks) != 2 or claim.given_variables:
            return None
        sides = [self._cases(block) for block in claim.blocks]
        if not all(sides):
            return None
        a, b = (cases[-1] for cases in sides)
        both, *each = (probability(event, *claim.given) for event in (ev.all_of(a, b), a, b))
        found = self.decide(ev.Compare("=", both, ex.Mul(tuple(each))))
        is_enough = all(len(cases) <= 2 for cases in sides)
        return found if found and (is_enough or found.status == "never") else None

    def _cases(self, block: Node) -> list[Proposition]:
        if isinstance(block, Proposition):
            return [block]
        if isinstance(block, ex.Variable):
            return [takes(block, value) for value in self.engine.values(block.name) or ()]
        if isinstance(block, ex.Cases) and all(type(v) is ex.Number for v, _ in block.branches):
            values = dict.fromkeys(value for value, _ in block.branches)
            return [ev.any_of(*[when for v, when in block.branches if v == at]) for at in values]
        return []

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
            condition = _shortened(condition, region)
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


def _shortened(condition: Any, region: Parameters) -> Any:
    """Without the factors whose signs are known: p > 1/10, not (10p - 1)/(8p + 1) > 0."""
    sides = [side for relation in condition.atoms(sympy.Rel) for side in relation.args]
    if all(side.is_rational_function() for side in sides):
        with suppress(Undecided), deadline.effort(_SHORTENING_STEPS):
            return simplest(condition, region.conditions)
    return condition


def _is_arithmetic(part: sympy.Expr) -> bool:
    return bool(part.is_Pow and part.exp.is_Integer)


def _witness(point: Point | None) -> Witness | None:
    if point is None:
        return None
    return tuple(ev.Compare("=", from_sympy(s), from_sympy(v)) for s, v in point.items())
