"""Whether variables made from others take whole values, vary continuously, or have a density."""

import itertools
from collections.abc import Sequence
from functools import partial

import sympy

from exactprob.algebra import deadline, polynomials
from exactprob.algebra.calculus.branches import NotReal, is_true, resolved
from exactprob.algebra.calculus.constraints import NOT_ZERO
from exactprob.algebra.calculus.known import Known, cases
from exactprob.errors import Undecided, Undefined
from exactprob.inference.attempts import attempt
from exactprob.inference.laws.joint.scenarios import Scenario
from exactprob.model.node import Node, Proposition

_STEPS = (sympy.floor, sympy.ceiling, sympy.sign)


def is_whole(variable: Node, scenarios: Sequence[Scenario]) -> bool:
    return all(_formula(variable, scenario).is_integer for scenario in scenarios)


def is_continuous(variable: Node, scenarios: Sequence[Scenario]) -> bool:
    """Whether it moves smoothly with a continuous variable, at least in some case."""
    return any(_moves(_formula(variable, scenario), scenario) for scenario in scenarios)


def have_density(
    variables: Sequence[Node],
    scenarios: Sequence[Scenario],
    known: Known,
    events: Sequence[Proposition] = (),
) -> bool:
    """True only if they have a joint density where the events happen, whatever the parameters.

    That is so if their Jacobian has full rank almost everywhere.
    """
    with attempt(Undecided, Undefined, NotReal):
        for scenario in scenarios if variables else ():
            test = partial(_has_full_rank, variables, events, scenario)
            if not all(full for _, full in cases(test, _inside(scenario, known))):
                return False
        return True
    return False


def _formula(variable: Node, scenario: Scenario) -> sympy.Expr:
    """It is nan where the values are words."""
    try:
        return scenario.formula(variable)
    except (Undefined, Undecided):
        return sympy.nan


def _moves(expr: sympy.Expr, scenario: Scenario) -> bool:
    if isinstance(expr, sympy.Piecewise):
        return any(_moves(value, scenario) for value, _ in expr.args)
    if expr.is_Symbol:
        return expr in scenario.variables and not expr.is_integer
    return not isinstance(expr, _STEPS) and any(_moves(part, scenario) for part in expr.args)


def _inside(scenario: Scenario, known: Known) -> Known:
    smooth = [x for x in scenario.variables if not x.is_integer]
    return known.given(*Known.of(scenario.support).constraints).along(*smooth)


def _has_full_rank(
    variables: Sequence[Node], events: Sequence[Proposition], scenario: Scenario, known: Known
) -> bool:
    """In one branch of the variables' formulas; also true of a branch that is never taken."""
    smooth = [x for x in scenario.variables if not x.is_integer]
    formulas = [resolved(scenario.formula(variable), known) for variable in variables]
    steps = {part: sympy.Dummy() for f in formulas for part in f.atoms(sympy.floor)}
    slopes = [[f.xreplace(steps).diff(x) for f in formulas] for x in smooth]
    for rows in itertools.combinations([row for row in slopes if any(row)], len(formulas)):
        deadline.check()
        minor = polynomials.tidy(sympy.Matrix(rows).det(method="berkowitz"))
        if all(_is_rarely_zero(f, smooth, known) for f in sympy.Mul.make_args(minor)):
            return True
    tests = [*scenario.conditions, *map(scenario.formula, events)]
    return not all(is_true(test, known) for test in tests)


def _is_rarely_zero(factor: sympy.Expr, smooth: list[sympy.Symbol], known: Known) -> bool:
    if known.surely(factor, NOT_ZERO):
        return True
    if not factor.free_symbols or not factor.free_symbols <= {*smooth}:
        return False
    # An analytic function that is not 0 at one point is 0 only on a set of no size.
    point = {x: sympy.Rational(3, 7 + 4 * i) for i, x in enumerate(smooth)}
    value = factor.xreplace(point).evalf(30, chop=True)
    return bool(value.is_real and value != 0)
