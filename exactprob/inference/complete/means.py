"""Probabilities and moments in a model, where its facts determine them."""

import operator
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra.polynomials import Ring, Weight, product, tidy
from exactprob.errors import InvalidVariable
from exactprob.inference.complete.model import Model, Weights
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.symbolic import to_sympy

Found = tuple[sympy.Expr, Weights]
"""A value, and weights whose total is that of its condition. With no cells, there is no value."""


def chance(model: Model, event: Proposition, given: Proposition) -> Found | None:
    if len(event.mentions) < 2:
        return mean(model, ex.Indicator(event), given)
    # With many symbols, "at least one" has a short formula only as one minus a product.
    opposite = isinstance(event, ev.Or)
    if isinstance(event, ev.Or):
        event = ev.all_of(*map(ev.complement, event.parts))
    both = model.determined((), ev.all_of(given, event))
    condition = both and model.determined((), given)
    if not both or not condition:
        return None
    if not condition.cells:
        return sympy.nan, condition
    above = [both.total, *both.above, *condition.below]
    value = model.ring.quotient(above, [condition.total, *condition.above, *both.below])
    if opposite:
        value = 1 - value if len(value.free_symbols) > 3 else tidy(1 - value)
    return value, condition


def mean(model: Model, variable: Expr, given: Proposition) -> Found | None:
    if isinstance(variable, ex.Add) and len(variable.mentions) > 1:
        parts = [mean(model, term, given) for term in variable.terms]
        found = [part for part in parts if part is not None]
        if len(found) < len(parts):
            return None
        return tidy(sympy.Add(*[value for value, _ in found])), found[0][1]
    weights = model.determined((variable,), given)
    if weights is None:
        return None
    if not weights.cells:
        return sympy.nan, weights
    values: list[Any] = [value for (value,) in weights.cells]
    if not all(isinstance(value, int | Fraction) for value in values):
        terms = map(operator.mul, map(_formula, values), shares(model, weights, given))
        return tidy(sympy.Add(*terms)), weights
    numerators, denominator = Ring().over_one_denominator(values)
    total = sum(map(product, zip(numerators, weights.cells.values(), strict=True)))
    above, below = _scale(model, weights, given)
    return model.ring.quotient([total, *above], [denominator, *below]), weights


def shares(model: Model, weights: Weights, given: Proposition) -> list[sympy.Expr]:
    """The probability of each cell, given the condition."""
    above, below = _scale(model, weights, given)
    return [model.ring.quotient([weight, *above], below) for weight in weights.cells.values()]


def _scale(model: Model, weights: Weights, given: Proposition) -> tuple[list[Weight], list[Weight]]:
    """Symbols that the facts make add up to 1 are not divided by their sum."""
    if given == ev.ALWAYS and model.ring.atoms:
        return weights.above, weights.below
    return [], [weights.total]


def _formula(value: ex.Value) -> sympy.Expr:
    if isinstance(value, str | tuple):
        raise InvalidVariable(
            f"The value {value!r} is not a number, so there is no average to take.\n"
            "Give the variable numbers as values, and the words as its labels."
        )
    return to_sympy(ex.literal(value))
