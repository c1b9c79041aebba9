"""Whether a variable made from others takes whole values, or varies continuously."""

from collections.abc import Sequence
from typing import Any

import sympy

from exactprob.errors import Undecided, Undefined
from exactprob.inference.laws.scenarios import Scenario
from exactprob.model.node import Node

_STEPS = (sympy.floor, sympy.ceiling, sympy.sign)
_FLAT = (*_STEPS, sympy.Piecewise, sympy.Max, sympy.Min, sympy.Abs)


def is_whole(variable: Node, scenarios: Sequence[Scenario]) -> bool:
    return all(_formula(variable, scenario).is_integer for scenario in scenarios)


def is_continuous(variable: Node, scenarios: Sequence[Scenario]) -> bool:
    """Whether it moves smoothly with a continuous variable, at least in some case."""
    return any(_moves(_formula(variable, scenario), scenario) for scenario in scenarios)


def has_no_atoms(variable: Node, scenarios: Sequence[Scenario]) -> bool:
    """Whether it is plain that each value has probability 0."""
    return bool(scenarios) and all(_is_smooth(_formula(variable, s), s) for s in scenarios)


def _formula(variable: Node, scenario: Scenario) -> Any:
    """It is nan where the values are words."""
    try:
        return scenario.formula(variable)
    except (Undefined, Undecided):
        return sympy.nan


def _moves(expr: Any, scenario: Scenario) -> bool:
    if isinstance(expr, sympy.Piecewise):
        return any(_moves(value, scenario) for value, _ in expr.args)
    if expr.is_Symbol:
        return expr in scenario.variables and not expr.is_integer
    return not isinstance(expr, _STEPS) and any(_moves(part, scenario) for part in expr.args)


def _is_smooth(expr: Any, scenario: Scenario) -> bool:
    """Whether it is plainly constant on no part of the scenario."""
    whole = [x for x in scenario.variables if x.is_integer]
    slopes = [expr.diff(x) for x in scenario.variables if x not in whole and not expr.has(*_FLAT)]
    return any(slope != 0 and not slope.has(*whole) for slope in slopes)
