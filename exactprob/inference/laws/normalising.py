"""When a density or pmf of one's own has total 1 and is nowhere negative."""

from dataclasses import replace

import sympy

from exactprob.algebra import calculus
from exactprob.algebra.calculus import iterated
from exactprob.algebra.calculus.constraints import Constraint
from exactprob.algebra.calculus.known import Known, cases
from exactprob.algebra.calculus.patches import Patch, value_in
from exactprob.algebra.calculus.piecewise import by_cases, condition_of
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.algebra.kinds import Condition
from exactprob.errors import Inconsistent, Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.laws.integration import fubini
from exactprob.inference.laws.joint.scenarios import Scenario, drawn, known_of
from exactprob.model.statements import Law


def never(pieces: list[Patch], known: Known, clash: Inconsistent) -> list[Condition]:
    """The conditions under which none of the pieces applies; raises `clash` if one always does."""
    value, safe = by_cases(lambda here: None if value_in(pieces, here) else sympy.S.One, known)
    if value is None:
        raise clash
    return [] if safe is sympy.true else [safe]


class OwnLaw:
    """A Density or Mass of some names, in one scenario of the variables that it mentions."""

    def __init__(
        self, engine: Engine, subject: str, names: tuple[str, ...], law: Law, parents: Scenario
    ) -> None:
        self.engine, self.parents, self.known = engine, parents, known_of(engine.parameters)
        self.name = f"The {'pmf' if law.family == 'Mass' else 'density'} of {subject}"
        self.parts = list(drawn(Scenario(engine.parameters, parents.values), names, law))

    def conditions(self) -> list[Condition]:
        needs = self._total_is_one()
        if any(c.is_Equality and c.lhs.is_Symbol and not c.rhs.has(c.lhs) for c in needs):
            # The engine puts that value in, and checks again.
            return needs
        known, negative = self.known.given(*Known.of(needs).constraints), []
        for part in self.parts:
            both = replace(self.parents, variables=(*self.parents.variables, *part.variables))
            negative += fubini.occurs(both, [*part.conditions, part.weight < 0], known)
        clash = Inconsistent(
            f"{self.name} is negative on part of its range.", axiom="probabilities are not negative"
        )
        return [*needs, *never(negative, known, clash)]

    def _totals(self) -> list[tuple[tuple[Constraint, ...], sympy.Expr]]:
        known = self.known.given(*Known.of(self.parents.support).constraints)
        known = known.along(*[x for x in self.parents.variables if not x.is_integer])
        pieces = []
        for part in self.parts:
            order = part.variables[::-1]
            pieces += iterated.total(sympy.S.One, part.conditions, order, known, factor=part.weight)
        found = cases(lambda here: value_in(pieces, here), known)
        return [(case, simplified(total, known.given(*case))) for case, total in found]

    def _total_is_one(self) -> list[Condition]:
        found = self._totals()
        clash = self._clash(next((v for _, v in reversed(found) if v not in (0, 1)), sympy.S.Zero))
        parts = sympy.Tuple(*[x for case, v in found for x in (v, *[c.expr for c in case])])
        if parts.has(*self.parents.variables):
            wrong = [[*[c.relation for c in case], sympy.Ne(v, 1)] for case, v in found]
            broken = [p for each in wrong for p in fubini.occurs(self.parents, each, self.known)]
            return never(broken, self.known, clash)
        options = []
        for total in dict.fromkeys(total for _, total in found):
            if not total.has(sympy.oo, -sympy.oo, sympy.nan):
                sides = [[c for c, v in found if (v == total) is side] for side in (True, False)]
                where = condition_of(sides[0], sides[1], self.known)
                options.append(sympy.And(where, self._is_one(total, where)))
        if (condition := sympy.Or(*options)) is sympy.false:
            raise clash
        return [part for part in sympy.And.make_args(condition) if part is not sympy.true]

    def _clash(self, total: sympy.Expr) -> Inconsistent:
        named = total.xreplace({x: sympy.Symbol(x.name) for x in self.parents.variables})
        why = "no total" if total.has(sympy.nan) else f"total {self.engine.show(named)}, not 1"
        return Inconsistent(f"{self.name} has {why}.", axiom="probabilities add up to 1")

    def _is_one(self, total: sympy.Expr, where: Condition) -> Condition:
        """Solved for a constant factor, preferring one of which nothing else is stated."""
        stated = {s.name for c in self.engine.parameters.stated for s in c.free_symbols}
        unknowns = sorted(total.free_symbols, key=lambda s: (s.name in stated, s.name))
        for unknown in unknowns:
            if not (rest := simplified(total / unknown, self.known)).has(unknown):
                return sympy.Eq(unknown, simplified(1 / rest, self.known))
        if len(unknowns) == 1:
            with attempt(Undecided):
                roots = calculus.solve(total - 1, unknowns[0], [where])
                return sympy.Or(*[sympy.Eq(unknowns[0], root) for root in roots])
        return sympy.Eq(total, 1)
