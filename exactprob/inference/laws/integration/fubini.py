"""Sums and integrates over a scenario, once Fubini's theorem is seen to apply."""

from dataclasses import replace

import sympy

from exactprob.algebra.calculus import iterated
from exactprob.algebra.calculus.constraints import NOT_NEGATIVE
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.patches import Patch
from exactprob.algebra.kinds import Condition
from exactprob.errors import Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.laws.integration.shortcuts import PartialMean, shortened
from exactprob.inference.laws.joint.scenarios import Scenario

_BOUNDED = (sympy.sin, sympy.cos, sympy.atan, sympy.sign, sympy.tanh)
_ROUNDINGS = (sympy.floor, sympy.ceiling, sympy.Mod)
_SLOW = (sympy.Abs, sympy.Max, sympy.Min, sympy.Add, sympy.Mul, *_ROUNDINGS)


def pieces(total: PartialMean, known: Known) -> list[Patch]:
    """A mean is its positive part less its negative part, and is nan if both are infinite."""
    if sympy.false in total.events or total.factor == 0:
        return []
    if _is_safe(total, known) or _is_dominated(total, known):
        return _direct(total, known, by_moments=True)
    signs = total.factor > 0, total.factor < 0
    parts = [replace(total, events=(*total.events, sign)) for sign in signs]
    return [piece for part in parts for piece in _direct(part, known, by_moments=False)]


def _direct(
    total: PartialMean, known: Known, *, by_moments: bool, thorough: bool = True
) -> list[Patch]:
    total = shortened(total, by_moments=by_moments)
    scenario = total.scenario
    return iterated.total(
        scenario.density,
        [*scenario.support, *total.events],
        scenario.variables[::-1],
        known,
        factor=total.factor,
        spikes=total.spikes,
        thorough=thorough,
    )


def occurs(scenario: Scenario, events: list[Condition], known: Known) -> list[Patch]:
    """Pieces that apply just where the events have positive probability."""
    if sympy.false in events:
        return []
    return iterated.total(sympy.oo, [*scenario.support, *events], scenario.variables[::-1], known)


def _is_safe(total: PartialMean, known: Known) -> bool:
    """Whether the order of summing and integrating plainly makes no difference."""
    scenario, factor = total.scenario, total.factor
    here = known.given(*Known.of(scenario.support).constraints)
    is_constant = not factor.has(*scenario.variables)
    if is_constant or any(here.surely(sign * factor, NOT_NEGATIVE) for sign in (1, -1)):
        return True
    if [*scenario.laws] == [*scenario.variables] and _is_power_series(factor, scenario.variables):
        return True
    return _grows_slowly(factor, scenario.variables) and all(
        _has_all_moments(x, scenario, here) for x in scenario.variables
    )


def _is_power_series(factor: sympy.Expr, variables: tuple[sympy.Symbol, ...]) -> bool:
    """The rules for those give a value only where the series converges absolutely."""
    if len(variables) != 1 or not (k := variables[0]).is_integer:
        return False
    return all(
        part.is_polynomial(k)
        or (part.is_Pow and _is_whole_line(part.exp, k) and not part.base.has(k))
        for part in sympy.Mul.make_args(factor)
    )


def _is_whole_line(expr: sympy.Expr, k: sympy.Symbol) -> bool:
    return bool(expr.is_integer and expr.diff(k).is_Integer)


def _grows_slowly(expr: sympy.Expr, variables: tuple[sympy.Symbol, ...]) -> bool:
    """No faster than a polynomial."""
    if not expr.has(*variables) or expr.is_Symbol or isinstance(expr, _BOUNDED):
        return True
    if isinstance(expr, sympy.Piecewise):
        return all(_grows_slowly(value, variables) for value, _ in expr.args)
    if expr.is_Pow and expr.exp.is_number and expr.exp > 0:
        return _grows_slowly(expr.base, variables)
    return isinstance(expr, _SLOW) and all(_grows_slowly(part, variables) for part in expr.args)


def _has_all_moments(x: sympy.Symbol, scenario: Scenario, known: Known) -> bool:
    law = scenario.laws.get(x)
    if law is None or law.moment(0) is None:
        return None not in known.extent(x)
    spreads = [law.mean, law.variance]
    return all(_grows_slowly(s, scenario.variables) for s in spreads) or None not in known.extent(x)


def _is_dominated(total: PartialMean, known: Known) -> bool:
    """Whether each term of the factor has a finite mean in absolute value."""
    with attempt(Undecided):
        for term in sympy.Add.make_args(sympy.expand_mul(total.factor, deep=False)):
            moving = term.as_independent(*total.scenario.variables, as_Add=False)[1]
            growing = [f for f in sympy.Mul.make_args(moving) if not isinstance(f, _BOUNDED)]
            size = replace(total, factor=abs(sympy.Mul(*growing)))
            found = _direct(size, known, by_moments=True, thorough=False)
            if any(piece.weight.has(sympy.oo, sympy.nan) for piece in found):
                return False
        return True
    return False
