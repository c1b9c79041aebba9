"""Settles a claim with parameters by a moment that it would fix.

The claim fails wherever the moment has another value, and is decided afresh wherever it has that.
"""

from collections.abc import Iterable

import sympy

from exactprob.algebra import deadline, polynomials
from exactprob.algebra.calculus.branches import NotReal, resolved
from exactprob.algebra.calculus.constraints import NOT_ZERO
from exactprob.algebra.calculus.known import Known, cases
from exactprob.algebra.calculus.piecewise import condition_of
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.algebra.kinds import Condition
from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.engine import Engine
from exactprob.inference.laws.joint.dependence import Dependence
from exactprob.inference.laws.joint.scenarios import known_of
from exactprob.inference.parameters import Parameters, plain
from exactprob.inference.results import Decision, Witness
from exactprob.inference.subranges import Case, shortened
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Moment


def by_moment(
    dependence: Dependence,
    claim: Proposition,
    term: Moment,
    wanted: sympy.Expr,
    needs: Iterable[Condition] = (),
) -> Decision | None:
    """`needs` are where the claim is defined. It must fail wherever the moment does not exist."""
    engine, show = dependence.model.engine, dependence.model.engine.show
    try:
        answer, wanted = engine.solve(term), plain(wanted)
        stated = map(plain, (*needs, *answer.conditions))
        needs = [condition for condition in stated if not engine.parameters.implies(condition)]
        region = engine.parameters.also(*needs)
        equal = _where_zero(answer.value - wanted, region)
        if equal is sympy.true:
            return None
        roots = list(Case(region).where(equal))
        if not all(case.values for case in roots):
            return None
        each = [_where_true(engine, claim, case) for case in roots]
        holds = shortened(sympy.Or(*[c for c in each if c is not None]), region)
        example, counterexample = (_witness(dependence, claim, region, c) for c in (holds, ~equal))
    except (Undefined, Undecided, Undetermined):
        deadline.check()
        return None
    reason = f"{show(term)} is {show(answer.value)}"
    reason += "." if term.kind == "Cov" else f", but under that law it is {show(wanted)}."
    if holds is sympy.false and None not in each:
        return Decision("never", reason + " Where that fits, the claim still fails." * bool(roots))
    if example is None or counterexample is None:
        return None
    reason += " They are independent" if term.kind == "Cov" else " The laws are the same"
    if None in each:
        return Decision("sometimes", f"{reason} when {show(holds)}.", (), example, counterexample)
    reason += f" just when {show(holds)}."
    return Decision("sometimes", reason, (holds, *needs), example, counterexample)


def _where_zero(gap: sympy.Expr, region: Parameters) -> Condition:
    def is_zero(here: Known) -> bool:
        try:
            value = simplified(resolved(region.sharpen(gap), here), here)
        except NotReal:
            return False
        if value.has(sympy.oo, -sympy.oo):
            return False
        factors = sympy.Mul.make_args(sympy.numer(polynomials.tidy(value)))
        return not all(here.holds(f.base if f.is_Pow else f, NOT_ZERO) for f in factors)

    found = cases(is_zero, known := known_of(region))
    zero, other = ([case for case, is_so in found if is_so is side] for side in (True, False))
    return plain(condition_of(zero, other, known)) if other else sympy.true


def _where_true(engine: Engine, claim: Proposition, case: Case) -> Condition | None:
    """The part of a case in which the claim holds; None if unknown."""
    try:
        found = case.engine(engine).decide(case.region.put_in(claim))
    except Undefined:
        return sympy.false
    if found.status == "undecided" or (found.status == "sometimes" and not found.conditions):
        return None
    solved = sympy.And(*[sympy.Eq(*pair) for pair in case.values.items()], case.at(case.when))
    return sympy.false if found.status == "never" else sympy.And(solved, *found.conditions)


def _witness(
    dependence: Dependence, claim: Proposition, region: Parameters, condition: Condition
) -> Witness | None:
    """A value for each parameter, at which the condition holds."""
    if (point := region.also(condition).point()) is None:
        return None
    statements = [claim, *[premise.statement for premise in dependence.model.premises]]
    values = {name: ex.ONE for s in statements for name in s.parameters}
    values |= {symbol.name: from_sympy(value) for symbol, value in point.items()}
    return tuple(ev.Compare("=", ex.Parameter(name), values[name]) for name in sorted(values))
