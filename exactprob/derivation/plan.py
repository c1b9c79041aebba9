"""Chooses one route for each goal that the question needs, and works out their values."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import sympy

from exactprob.derivation.search import Costs, Goal, Route
from exactprob.errors import ExactProbError
from exactprob.inference.parameters import Parameters, plain
from exactprob.model.node import Expr, Node
from exactprob.model.symbolic import to_sympy

_UNEVALUATED = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit)


class Unusable(Exception):
    """A route that turns out to divide by zero, or to condition on what cannot happen."""

    def __init__(self, route: Route) -> None:
        self.route = route


def evaluated(expr: Expr, values: Mapping[Any, Any], parameters: Parameters) -> sympy.Expr:
    """The value of an expression whose unknowns have these `values`."""
    kinds = {type(node) for node in values}

    def leaf(node: Node) -> sympy.Expr | None:
        return values.get(node) if type(node) in kinds else None

    value = to_sympy(expr, leaf)
    if value.is_Rational:
        return value
    if value.has(*_UNEVALUATED):
        from exactprob.algebra import calculus

        return plain(calculus.evaluated(value, parameters.conditions))
    return plain(parameters.sharpen(value)) if value.free_symbols else value


class Plan:
    """`routes` has each goal after all that it needs. `settle` may put another route for one."""

    def __init__(
        self, costs: Costs, parameters: Parameters, settle: Callable[[Route], Route] | None = None
    ) -> None:
        self.costs, self.parameters, self._settle = costs, parameters, settle
        self.routes: dict[Goal, Route] = {}
        self.values: dict[Goal, sympy.Expr] = {}
        self.positive: list[sympy.Expr] = []

    def value(self, goal: Goal) -> sympy.Expr:
        if goal not in self.values:
            offered = min(goal.routes, key=self._further_cost)
            route = self._settle(offered) if self._settle else offered
            values = {term: self.value(need) for term, need in route.needs.items()}
            provided = [values[term] for term in route.rewrite.provided] if route.rewrite else []
            try:
                value = evaluated(route.result, values, self.parameters)
            except ExactProbError:
                raise Unusable(offered) from None
            if 0 in provided or value.has(sympy.nan, sympy.zoo):
                raise Unusable(offered)
            self.positive += [each for each in provided if each.free_symbols]
            self.routes[goal], self.values[goal] = route, value
        return self.values[goal]

    def _further_cost(self, route: Route) -> float:
        """What has its own line already costs nothing more."""
        new = [self.costs.get(g, math.inf) for g in route.needs.values() if g not in self.values]
        if route in self.costs.banned or any(cost >= self.costs[route.goal] for cost in new):
            return math.inf
        return round(route.cost + sum(new), 6)
