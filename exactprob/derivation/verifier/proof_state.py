"""What a proof of one step may draw on: the facts, and the lines already proved."""

from collections.abc import Callable
from typing import Any

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Origin, Rewrite
from exactprob.derivation.verifier.claims.quantities import Quantities
from exactprob.inference.assumptions import Assumptions
from exactprob.inference.lowering import Lowering
from exactprob.inference.parameters import plain
from exactprob.inference.results import Basis, Conditions
from exactprob.model import expressions as ex
from exactprob.model.events import ALWAYS, Compare
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Among, Term

_UNEVALUATED = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit)
_MOST_EXPANDED = 200


class ProofState:
    """It has no engine. `proved` has the two ends of each calculation so far, and its basis.

    `shown` has the statements that those and the deductions so far have shown.
    `cases` has each equation that has been worked out, with any further conditions for it.
    """

    def __init__(self, facts: Assumptions, among: Among, conditions: Conditions) -> None:
        self.assumptions = Assumptions(facts.world, facts.premises, facts.parameters)
        self.among = among
        self.claim: Proposition = ALWAYS
        self.parameters = facts.parameters.also(*conditions)
        self.proved: list[tuple[Expr, Expr, Basis]] = []
        self.shown: list[Proposition] = []
        self.cases: list[tuple[Compare, Conditions]] = []
        self.replayed: dict[tuple[Origin, Knowledge], list[tuple[Expr, Rewrite]]] = {}
        self._evaluated: dict[tuple[sympy.Expr, Conditions], sympy.Expr] = {}
        self._symbols: dict[Node, sympy.Symbol] = {}

    def lower(self, node: Node, among: Among | None = None) -> Any:
        lowered = Lowering(self.assumptions.scope, among or self.among).node(node)
        return self.parameters.put_in(lowered)

    @cached_property
    def known(self) -> Knowledge:
        return Knowledge(self.assumptions, self.among)

    @cached_property
    def quantities(self) -> Quantities:
        return Quantities(self.known, self.parameters, self.claim)

    @property
    def unknowns(self) -> set[sympy.Symbol]:
        """The symbols of the terms, and the parameters that the facts fix."""
        return {*self._symbols.values(), *map(sympy.Symbol, self.parameters.fixed)}

    def symbol(self, node: Node) -> sympy.Symbol:
        return self._symbols.setdefault(node, sympy.Symbol(f"term {len(self._symbols)}"))

    def algebra(self, expr: Expr, changes: dict[Any, Expr] | None = None) -> sympy.Expr:
        """`expr` with the changes made, and a symbol for each term that is left."""
        kinds = {type(node) for node in changes or ()}

        def leaf(node: Node) -> sympy.Expr | None:
            if changes and type(node) in kinds and node in changes:
                return self.algebra(changes[node])
            over_terms = isinstance(node, ex.Binder | ex.Limit | ex.SumOver) and node.mentions
            return self.symbol(node) if over_terms or isinstance(node, Term) else None

        return to_sympy(expr, leaf)

    def equations_for(self, unknown: sympy.Expr) -> list[sympy.Expr]:
        """Those that have it, or an unknown of such an equation, and so on; each is equal to 0."""
        gaps = [self.algebra(left) - self.algebra(right) for left, right, _ in self.proved]
        reached, unknowns = set(unknown.free_symbols), self.unknowns
        for _ in gaps:
            reached.update(*[g.free_symbols & unknowns for g in gaps if g.free_symbols & reached])
        return [sympy.numer(sympy.together(gap)) for gap in gaps if gap.free_symbols & reached]

    def solution(self, expr: Expr) -> sympy.Expr | None:
        """Its value at every solution of the linear equations; None if they do not settle that."""
        wanted = self.algebra(expr)
        equations = self.equations_for(wanted)
        xs = sorted(sympy.Tuple(wanted, *equations).free_symbols & self.unknowns, key=str)
        lines = [e for e in equations if xs and (p := e.as_poly(*xs)) and p.total_degree() == 1]
        for values in sympy.linsolve(lines, xs) if lines else ():
            value = wanted.xreplace(dict(zip(xs, values, strict=True)))
            value = sympy.cancel(value) if value.has(*xs) else value
            return None if value.has(*xs) else value
        return None

    def equal(self, left: sympy.Expr, right: sympy.Expr, where: Conditions = ()) -> bool:
        """Whether two formulas are proved equal at all admissible values of the parameters."""
        if left == right or (left.is_Rational and right.is_Rational):
            return bool(left == right)
        difference = left - right
        if not difference.has(*_UNEVALUATED, sympy.Function, sympy.oo, -sympy.oo, sympy.nan):
            if sympy.expand(sympy.numer(sympy.together(difference))) == 0:
                return True
            if all(power.exp.is_Integer for power in difference.atoms(sympy.Pow)):
                return False
        from exactprob.algebra import calculus

        where = (*self.parameters.conditions, *where)
        for side in left, right:
            if (side, where) not in self._evaluated:
                self._evaluated[side, where] = calculus.evaluated(side, where)
        left, right = self._evaluated[left, where], self._evaluated[right, where]
        if left == right:
            return True
        if left.has(sympy.oo) and (pairs := self._same_cases(left, right)):
            return all(self.equal(plain(a), plain(b), where) for a, b in pairs)
        difference = left - right
        if difference.has(sympy.oo, -sympy.oo, sympy.nan) and not difference.has(sympy.Piecewise):
            return False
        verdict = calculus.is_zero(difference, where)
        return self._cancels(difference) if verdict is None else verdict

    def _same_cases(self, *sides: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
        """Their branches side by side, if they have the same cases."""
        left, right = (sympy.piecewise_fold(self.parameters.sharpen(side)) for side in sides)
        if not (isinstance(left, sympy.Piecewise) and isinstance(right, sympy.Piecewise)):
            return []
        if [each.cond for each in left.args] != [each.cond for each in right.args]:
            return []
        return [(a.expr, b.expr) for a, b in zip(left.args, right.args, strict=True)]

    def _cancels(self, difference: sympy.Expr) -> bool:
        """With each power split up, as b^(1 + 1/g) is into b b^(1/g)."""
        if sympy.count_ops(difference) > _MOST_EXPANDED:
            return False
        opened = sympy.expand(self.parameters.sharpen(difference), multinomial=False, func=True)
        return bool(sympy.powsimp(opened.replace(sympy.exp, _as_a_power)) == 0)


def _as_a_power(exponent: sympy.Expr) -> sympy.Expr:
    """exp(c log u) is u^c, by definition."""
    times, log = exponent.as_independent(sympy.log, as_Add=False)
    return log.args[0] ** times if isinstance(log, sympy.log) else sympy.exp(exponent)


Proof = Callable[[Expr, Expr, ProofState], bool]
"""Whether the first expression is proved to equal the second."""


def by_arithmetic(old: Expr, new: Expr, state: ProofState) -> bool:
    return state.equal(state.algebra(old), state.algebra(new))
