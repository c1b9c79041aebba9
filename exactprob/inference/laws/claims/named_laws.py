"""Whether a variable has a law: its pmf or density must be the law's, and that must have total 1.

No variable is called by a family's name, here or in `distribution`, but through this check.
"""

from collections.abc import Iterator
from dataclasses import replace

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus.branches import is_true
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.patches import Patch, value_in
from exactprob.algebra.kinds import Condition
from exactprob.errors import Undecided, Undefined
from exactprob.inference.finite.rows import valued
from exactprob.inference.independence import Names, items, name_of
from exactprob.inference.laws.claims.by_moments import by_moment
from exactprob.inference.laws.claims.densities import Densities, Pairs, Vacuous
from exactprob.inference.laws.integration import fubini
from exactprob.inference.laws.integration.sections import Section, opened
from exactprob.inference.laws.integration.shortcuts import PartialMean
from exactprob.inference.laws.joint.dependence import Dependence
from exactprob.inference.laws.joint.kernels import LawModel
from exactprob.inference.laws.joint.scenarios import Scenario, drawn
from exactprob.inference.parameters import plain
from exactprob.inference.results import Decision
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.statements import Follows
from exactprob.model.substitution import substitute
from exactprob.model.terms import Moment, expectation

_MOMENTS_COMPARED = 4


def decided(dependence: Dependence, claim: Follows, unfixed: Names) -> Decision | None:
    if claim.law.family == "Moments":
        return None
    claim = _given_parents(dependence.model, claim)
    check = _LawCheck(Densities(dependence.model, claim, unfixed), claim)
    try:
        if decision := check.decision():
            return decision
        refusal = None
    except Undecided as error:
        deadline.check()
        refusal = error
    for term, value in check.moments():
        if decision := by_moment(dependence, claim, term, value, check.requirements):
            return decision
    if refusal:
        raise refusal
    return None


def _given_parents(model: LawModel, claim: Follows) -> Follows:
    """A law that mentions a variable is the law given that, unless a condition fixes it."""
    equations = [c for c in opened(claim.given) if isinstance(c, ev.Compare) and c.relation == "="]
    values = {c.left: c.right for c in equations if c.left.is_random and not c.right.is_random}
    law = substitute(claim.law, values)
    derived = [v for v in opened(claim.given_variables) if name_of(v) is None]
    parents = substitute(law, dict.fromkeys(derived, ex.ZERO)).mentions
    if any(variable.mentions & parents & claim.variable.mentions for variable in derived):
        raise Undecided(
            "The law in this claim mentions a part of the variable that it is given.\n"
            "Define a name for that variable, and write the law in terms of the name."
        )
    more = [valued(model.node(name)) for name in sorted(parents)]
    return replace(claim, law=law, given=tuple(dict.fromkeys([*claim.given, *more])))


class _LawCheck:
    def __init__(self, densities: Densities, claim: Follows) -> None:
        self.densities, self.claim, self.variables = densities, claim, items(claim.variable)
        self.smooth = not families.FAMILIES[claim.law.family].discrete
        given = densities.points
        derived = {v: densities.stand_in(v) for v in given if name_of(v) is None}
        self.law = substitute(claim.law, derived)
        values = {derived.get(v) or name_of(v): t for v, t in given.items()}
        self.start = Scenario(densities.parameters, values)
        found = [c for c, _ in families.requirements(self.law, self.start.leaf)]
        self.requirements = [part for c in found for part in sympy.And.make_args(c)]
        self._unmet: dict[Condition, None] = {}

    def decision(self) -> Decision | None:
        densities = self.densities
        if not densities.engine.parameters.allows(plain(sympy.And(*self.requirements))):
            raise Undefined(
                f"{densities.engine.show(self.claim)} is undefined: that law is no distribution, "
                "for any values that the facts allow."
            )
        if any(map(self._is_of_other_kind, self.variables)):
            if densities.defined() is sympy.false:
                raise Vacuous
            return Decision("never", "One of the two laws is continuous, and the other is not.")
        names = tuple(f"?{i}" for i in range(len(self.variables)))
        stated = list(drawn(self.start, names, self.law))
        points = self._points(stated, names)
        claimed = [self._pieces(stated, dict(zip(names, p, strict=True))) for p in points]
        mass = self._pieces(stated, {})
        nodes = [tuple(map(densities.node_of, point)) for point in points]

        def sides(within: Section, whole: sympy.Expr, known: Known) -> Pairs | None:
            unmet = next((c for c in self.requirements if not is_true(c, known)), None)
            if unmet is not None:
                self._unmet[unmet] = None
                return None
            found = [
                (self._actual(within, point, known), whole * value_in(pieces, known))
                for point, pieces in zip(nodes, claimed, strict=True)
            ]
            return [*found, (value_in(mass, known), sympy.S.One)]

        return self._verdict(densities.agree(sides))

    def _is_of_other_kind(self, variable: Expr) -> bool:
        if self.smooth:
            return not self.densities.is_continuous(variable)
        return self.densities.has_density(*self.densities.gaps, variable)

    def _verdict(self, same: bool | None) -> Decision | None:
        what = "density" if self.smooth else "pmf"
        if same is False:
            return Decision("never", "The facts give it another law.")
        if same is None or any(c.has(*self.densities.points.values()) for c in self._unmet):
            return None
        return Decision("always", f"The facts give it that {what}.", (*map(plain, self._unmet),))

    def _points(
        self, stated: list[Scenario], names: tuple[str, ...]
    ) -> list[tuple[sympy.Expr, ...]]:
        """Values that between them hold all the law's probability."""
        free = [self.densities.argument(whole=not self.smooth, smooth=self.smooth) for _ in names]

        def coordinate(scenario: Scenario, name: str, t: sympy.Symbol) -> sympy.Expr:
            if isinstance(scenario.values[name], ex.Label | ex.Tuple):
                raise Undecided("No method here compares laws whose values are not numbers.")
            value = scenario.values[name]
            value = scenario.formula(value) if isinstance(value, Node) else value
            return t if value.has(*scenario.variables) else value

        found = [
            tuple(coordinate(s, name, t) for name, t in zip(names, free, strict=True))
            for s in stated
        ]
        return list(dict.fromkeys(found))

    def _pieces(self, stated: list[Scenario], point: dict[str, sympy.Expr]) -> list[Patch]:
        """Of the law's pmf or density at a point; with no point, of its total."""
        found = []
        for scenario in stated:
            gaps = tuple(scenario.formula(ex.Variable(name)) - t for name, t in point.items())
            events = () if self.smooth else tuple(sympy.Eq(gap, 0) for gap in gaps)
            total = PartialMean(scenario, events, sympy.S.One, gaps if self.smooth else ())
            found += fubini.pieces(total, self.densities.known)
        return found

    def _actual(self, within: Section, point: tuple[ex.Parameter, ...], known: Known) -> sympy.Expr:
        """A density here is that of the continuous part of the variable's law."""
        for variable, value in zip(self.variables, point, strict=True):
            within = self.densities.taking(within, variable, value, smooth=self.smooth)
        return self.densities.total(within, known)

    def moments(self) -> Iterator[tuple[Moment, sympy.Expr]]:
        """Terms whose values the claim would fix, with those values."""
        claim = self.claim
        if claim.given_variables or not issubclass(families.FAMILIES[claim.law.family], Univariate):
            return
        member = families.member(self.law, self.start.leaf)
        for order in range(1, _MOMENTS_COMPARED + 1):
            if (value := member.moment(order)) is not None:
                power = ex.Pow(claim.variable, ex.Number(order)) if order > 1 else claim.variable
                yield expectation(power, *claim.given), value
