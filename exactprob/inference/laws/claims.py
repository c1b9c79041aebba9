"""Decides claims that variables are independent, or that a variable has a law."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus.branches import resolved
from exactprob.algebra.calculus.constraints import NOT_ZERO, ZERO, Constraint
from exactprob.algebra.calculus.known import Known, cases
from exactprob.algebra.calculus.pieces import value_in
from exactprob.algebra.calculus.piecewise import condition_of
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.errors import Undecided, Undefined
from exactprob.inference.finite.rows import valued
from exactprob.inference.laws import kinds, totals, unsettled
from exactprob.inference.laws.dependence import Dependence
from exactprob.inference.laws.kernels import items, name_of
from exactprob.inference.laws.scenarios import Joint, Scenario, drawn, known_of, symbol
from exactprob.inference.laws.shortcuts import Total
from exactprob.inference.results import Decision, Premise
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Follows, Independent
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Moment, expectation


class Densities:
    """Joint pmfs or densities of some variables, each at a symbol of its own."""

    def __init__(self, dependence: Dependence, claim: Follows | Independent) -> None:
        model = dependence.model
        self.engine, self.claim = model.engine, claim
        joint = Joint(model, claim.mentions, Scenario(self.engine.parameters))
        if joint.unknown or any(
            s.lawless and totals.occurs(s, [], Known()) for s in joint.scenarios
        ):
            raise Undecided("The facts leave the laws in this claim open.")
        self.scenarios = [s for s in joint.scenarios if not s.lawless]
        self.known = known_of(self.engine.parameters)
        self.at: dict[Expr, Any] = {}
        self.smooth: set[Expr] = set()
        self._found: dict[Any, Any] = {}

    def point(self, variable: Expr) -> Any:
        if variable not in self.at:
            if kinds.is_continuous(variable, self.scenarios):
                self.smooth.add(variable)
                if not kinds.has_no_atoms(variable, self.scenarios):
                    self._require_no_atoms(variable)
            self.at[variable] = symbol("t", kinds.is_whole(variable, self.scenarios))
            if variable in self.smooth:
                self.known = self.known.along(self.at[variable])
        return self.at[variable]

    def _require_no_atoms(self, variable: Expr) -> None:
        t = symbol("t", False)
        if any(
            totals.occurs(s, [sympy.Eq(s.formula(variable), t)], self.known) for s in self.scenarios
        ):
            raise Undecided(f"{self.engine.show(variable)} has neither a pmf nor a density.")

    def of(self, variables: Iterable[Expr]) -> list[Any]:
        """The pieces of their joint pmf or density, with the claim's conditions."""
        variables = tuple(dict.fromkeys([*variables, *self.claim.given_variables]))
        points = {variable: self.point(variable) for variable in variables}
        return [
            piece
            for s in self.scenarios
            for piece in self.pieces(s, points, s.formula(self.claim.condition))
        ]

    def pieces(self, scenario: Scenario, points: dict[Any, Any], condition: Any) -> list[Any]:
        gaps = {v: scenario.formula(v) - t for v, t in points.items()}
        events = [sympy.Eq(gap, 0) for v, gap in gaps.items() if v not in self.smooth]
        spikes = [gap for v, gap in gaps.items() if v in self.smooth]
        return totals.pieces(
            Total(scenario, (condition, *events), sympy.S.One, (*spikes,)), self.known
        )

    def compared(self, left: list[list[Any]], right: list[list[Any]]) -> bool | None:
        """Whether two products of densities are equal: always, never, or that is not known."""

        def difference(known: Known) -> Any:
            sides = [sympy.Mul(*[value_in(each, known) for each in side]) for side in (left, right)]
            return simplified(sides[0] - sides[1], known)

        verdicts = {self._is_zero(gap, case) for case, gap in cases(difference, self.known)}
        return False if False in verdicts else None if None in verdicts else True

    def _is_zero(self, gap: Any, case: tuple[Constraint, ...]) -> bool | None:
        """False only if it differs from 0 on more than a boundary, whatever the parameters are."""
        points, here = set(self.at.values()), self.known.given(*case)
        if gap == 0 or not gap.free_symbols.union(*[c.expr.free_symbols for c in case]) <= points:
            return gap == 0 or None
        inner = [Constraint(e, s - ZERO if e.has(*here.smooth) else s) for e, s in case]
        tried = Known((*inner,)).points(points, 3) if all(signs for _, signs in inner) else []
        if any(not Known().surely(gap.xreplace(at), ZERO) for at in tried):
            return False
        ends = [here.extent(t) for t in gap.free_symbols]
        return all(low is not None and low == high for low, high in ends) or None


def decided(dependence: Dependence, claim: Follows | Independent) -> Decision | None:
    model = dependence.model
    if isinstance(claim, Independent) and _is_stated(dependence, claim):
        return Decision("always", "It follows from the stated independence.")
    if claim in [premise.statement for premise in model.premises]:
        return Decision("always", "It is one of the facts.")
    if not model.ancestry(claim.mentions) & model.wide <= model.kernels.keys():
        return None
    if dependence.unfixed([claim], set()) is None:
        return _left_open(dependence, claim) if isinstance(claim, Independent) else None
    if isinstance(claim, Follows):
        return _of_law(dependence, claim)
    return _of_independence(dependence, claim)


def _is_stated(dependence: Dependence, claim: Independent) -> bool:
    given = {name for part in claim.given_variables if (name := name_of(part))}
    blocks = [block.mentions - given for block in claim.blocks]
    return len(given) == len(claim.given) and all(
        dependence.screens(block, frozenset[str]().union(*blocks[:i]), given)
        for i, block in enumerate(blocks)
    )


def _left_open(dependence: Dependence, claim: Independent) -> Decision | None:
    """The product of the laws makes them independent, and nothing else ties two of them."""
    model = dependence.model
    names = [name for block in claim.blocks if (name := name_of(block))]
    if model.spare or len(names) < len(claim.blocks) or not dependence.holds(claim):
        return None
    for pair in itertools.combinations(names, 2):
        product = ex.Mul(tuple(valued(model.node(name)) for name in pair))
        plain = all(name_of(part) for part in claim.given_variables)
        if plain and unsettled.varies(model, expectation(product, claim.condition)):
            return Decision("sometimes", "The facts give their laws, but not how they go together.")
    return None


def _of_law(dependence: Dependence, claim: Follows) -> Decision | None:
    if claim.law.family == "Moments":
        return None
    parents = [dependence.model.node(name) for name in sorted(claim.law.mentions)]
    densities = Densities(dependence, replace(claim, given=(*claim.given, *map(valued, parents))))
    variables = items(claim.variable)
    actual, whole = densities.of(variables), densities.of(())
    names = tuple(f"?{i}" for i in range(len(variables)))
    start = Scenario(
        densities.engine.parameters, {p.name: densities.point(valued(p)) for p in parents}
    )
    stated = list(drawn(start, names, claim.law))
    points = {
        ex.Variable(name): densities.point(v) for name, v in zip(names, variables, strict=True)
    }
    for fresh, variable in zip(points, variables, strict=True):
        if kinds.is_continuous(fresh, stated) != (variable in densities.smooth):
            return Decision("never", "One of the two laws is continuous, and the other is not.")
        if variable in densities.smooth:
            densities.smooth.add(fresh)
    claimed = [piece for s in stated for piece in densities.pieces(s, points, sympy.true)]
    same = densities.compared([actual], [claimed, whole])
    if same is None:
        return None
    what = "density" if densities.smooth else "pmf"
    return Decision(
        "always" if same else "never", f"The facts give it {'that' if same else 'another'} {what}."
    )


def _of_independence(dependence: Dependence, claim: Independent) -> Decision | None:
    blocks = [[valued(part) for part in items(block)] for block in claim.blocks]
    tie = _covariance(dependence, claim, blocks)
    if tie is not None and tie[1] is sympy.false:
        return Decision("never", tie[0])
    densities = Densities(dependence, claim)
    if len(set(everyone := [v for block in blocks for v in block])) < len(everyone):
        return None
    left = [densities.of(everyone), *[densities.of(())] * (len(blocks) - 1)]
    same = densities.compared(left, [densities.of(block) for block in blocks])
    if same is not None:
        reason = f"Their joint law is {'' if same else 'not '}the product of their own laws."
        return Decision("always" if same else "never", reason)
    if tie is not None and tie[1].is_Equality and tie[1].lhs.is_Symbol:
        return _where_uncorrelated(dependence, claim, *tie)
    return None


def _covariance(dependence: Dependence, claim: Independent, blocks: list[list[Expr]]) -> Any:
    """A covariance that is not always 0, in words, and the condition under which it is."""
    engine = dependence.model.engine
    known = known_of(engine.parameters)
    for first, second in itertools.combinations(blocks, 2) if not claim.given_variables else ():
        term = Moment("Cov", (first[0], second[0]), given=claim.given)
        try:
            answer = engine.solve(term)
        except (Undefined, Undecided):
            deadline.check()
            continue
        if answer.value != 0 and not answer.conditions:
            value = engine.parameters.sharpen(answer.value)

            def vanishing(here: Known, value: Any = value) -> bool:
                factors = sympy.Mul.make_args(resolved(value, here))
                return not all(here.holds(factor, NOT_ZERO) for factor in factors)

            found = cases(vanishing, known)
            zero, other = ([case for case, z in found if z is side] for side in (True, False))
            reason = f"{engine.show(term)} is {engine.show(answer.value)}."
            return reason, condition_of(zero, other, known)
    return None


def _where_uncorrelated(
    dependence: Dependence, claim: Independent, reason: str, zero: Any
) -> Decision | None:
    """Independent just where the covariance is 0, if they are independent there."""
    engine, at = dependence.model.engine, {from_sympy(zero.lhs): from_sympy(zero.rhs)}
    there = engine.restricted(
        Premise(substitute(p.statement, at), p.fact) for p in dependence.model.premises
    )
    status = there.decide(substitute(claim, at)).status
    if status != "always":
        return (
            Decision("never", f"{reason} Where that is 0, they are still dependent.")
            if status == "never"
            else None
        )
    return Decision(
        "sometimes", f"{reason} They are independent just when {engine.show(zero)}.", (zero,)
    )
