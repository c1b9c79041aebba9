"""Decides a claim whose terms all have values."""

from dataclasses import replace

import sympy

from exactprob.algebra.booleans import branches, compared, count_branches
from exactprob.algebra.kinds import Condition
from exactprob.algebra.polynomials import tidy
from exactprob.errors import Undefined, Undetermined
from exactprob.inference import provisos
from exactprob.inference.as_facts import settings
from exactprob.inference.engine import Method
from exactprob.inference.finite.cells import takes
from exactprob.inference.parameters import Parameters, Point
from exactprob.inference.results import Answer, Conditions, Decision, Witness
from exactprob.inference.subranges import shortened
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition, outermost, walk
from exactprob.model.statements import ForAll, Independent, Possible, Structure
from exactprob.model.symbolic import RELATIONS, to_sympy
from exactprob.model.terms import Term, probability

_MOST_QUOTED = 4
_MOST_BRANCHES = 64


class Determined(Method):
    def decide(self, claim: Proposition) -> Decision | None:
        if isinstance(claim, Independent):
            return self._of_independence(claim)
        if claim.is_random or any(isinstance(part, Structure | ForAll) for part in walk(claim)):
            return None
        needs: list[Condition] = []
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

    def _leaf(self, node: Node, needs: list[Condition]) -> Condition | None:
        if not isinstance(node, ev.Compare):
            return None
        left, right = self._sides(node)
        needs.extend((*left.conditions, *right.conditions))
        if not 1 < count_branches(sympy.Tuple(left.value, right.value)) <= _MOST_BRANCHES:
            return self._compared(node.relation, left.value, right.value, sympy.true)
        region = self.engine.parameters.also(*left.conditions, *right.conditions)
        return sympy.Or(*[
            when & own & self._compared(node.relation, one, other, when & own)
            for one, when in branches(left.value)
            for other, own in branches(right.value)
            if region.allows(when & own)
        ])  # fmt: skip

    def _sides(self, node: ev.Compare) -> list[Answer]:
        sides = [self.engine.solve(side) for side in (node.left, node.right)]
        if any(side.value.has(sympy.oo, -sympy.oo) for side in sides):
            return [provisos.with_poles(self.engine, side) for side in (node.left, node.right)]
        return sides

    def _compared(
        self, relation: ev.Relation, one: sympy.Expr, other: sympy.Expr, when: Condition
    ) -> Condition:
        if one.is_infinite or other.is_infinite:
            return compared(RELATIONS[relation], one, other)
        return RELATIONS[relation](self._simplest(one - other, when), 0)

    def _simplest(self, difference: sympy.Expr, when: Condition) -> sympy.Expr:
        if difference.is_Rational:
            return difference
        parts = difference.atoms(sympy.Pow, sympy.Function)
        if difference.free_symbols and all(part.is_Pow and part.exp.is_Integer for part in parts):
            return tidy(difference)
        from exactprob.algebra import calculus

        return calculus.simplify(difference, self.engine.parameters.also(when).conditions)

    def _over(
        self, region: Parameters, condition: Condition, values: str, needs: Conditions
    ) -> Decision:
        if condition in (sympy.true, sympy.false):
            witness = _witness(region.point())
            if condition:
                return Decision("always", values or "It is an identity.", needs, witness)
            return Decision("never", values or "It is false.", needs, None, witness)
        example = region.also(condition).point()
        counterexample = region.also(sympy.Not(condition)).point()
        witnesses = _witness(example), _witness(counterexample)
        if example is not None and counterexample is not None:
            condition = shortened(condition, region)
            reason = f"{values} So it holds just when {self.engine.show(condition)}.".strip()
            return Decision("sometimes", reason, (condition, *needs), *witnesses)
        share = "no" if example is None else "all"
        reason = f"{values} It holds at {share} values that the parameters may take.".strip()
        return Decision("never" if example is None else "always", reason, needs, *witnesses)

    def _values(self, claim: Proposition) -> str:
        asked = {
            side: answer.value
            for part in outermost(claim, ev.Compare)
            for side, answer in zip((part.left, part.right), self._sides(part), strict=True)
            if any(outermost(side, Term))
        }
        if len(asked) > _MOST_QUOTED:
            for part in claim.parts if isinstance(claim, ev.And) else ():
                if (own := self.decide(part)) and own.status == "never":
                    return self._values(part)
            return "The facts determine each of its terms."
        show = self.engine.show
        known = [f"{show(side)} is {show(value)}" for side, value in asked.items()]
        return f"{' and '.join(known)}." if known else ""


def _witness(point: Point | None) -> Witness | None:
    return None if point is None else settings(point)
