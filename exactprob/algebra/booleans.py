"""Rewrites SymPy conditions: values put in, negations pushed inwards, cases taken apart."""

import functools
import math
from collections.abc import Iterator

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition, Point
from exactprob.algebra.polynomials import tidy

CHOICES = (sympy.Abs, sympy.Min, sympy.Max, sympy.sign, sympy.Piecewise)
"""The functions whose formula depends on a comparison."""
_LONG_SUM = 20


def put(condition: Condition, values: Point) -> Condition:
    """The condition with values for some symbols. A comparison fails where a side has no value."""
    if isinstance(condition, sympy.And | sympy.Or):
        return condition.func(*[put(part, values) for part in condition.args])
    condition = sympy.S(condition)
    try:
        sides = [side.xreplace(values) for side in condition.args if condition.is_Relational]
        if any(side.has(sympy.nan, sympy.zoo) for side in sides):
            return sympy.false
        result = condition.xreplace(values)
    except TypeError:  # SymPy's way of saying that a side is no longer a real number
        return sympy.false
    if result.is_Equality and result != condition:
        return sympy.Eq(sympy.factor(result.lhs - result.rhs), 0)
    return result


def is_algebraic(condition: Condition) -> bool:
    """Whether it compares only ratios of polynomials."""
    return all(side.is_rational_function() for r in condition.atoms(sympy.Rel) for side in r.args)


def negation(condition: Condition) -> Condition:
    """Its opposite, by De Morgan's laws."""
    if isinstance(condition, sympy.And | sympy.Or):
        join = sympy.Or if isinstance(condition, sympy.And) else sympy.And
        return join(*map(negation, condition.args))
    return sympy.Not(condition)


def factored(condition: Condition) -> Condition:
    """With no `not` before an `and` or an `or`, and each equation as a choice of factors.

    >>> p = sympy.Symbol("p")
    >>> factored(sympy.Eq(p**3, p**2))
    Eq(p, 0) | Eq(p - 1, 0)
    """
    if isinstance(condition, sympy.Not) and isinstance(condition.args[0], sympy.And | sympy.Or):
        condition = negation(condition.args[0])
    if isinstance(condition, sympy.And | sympy.Or):
        return condition.func(*map(factored, condition.args))
    if not condition.is_Equality:
        return condition
    return sympy.Or(*[sympy.Eq(base, 0) for base in factors(condition.lhs - condition.rhs)])


def factors(formula: sympy.Expr) -> list[sympy.Expr]:
    """The different factors of its numerator, one of which is 0 wherever it is."""
    above = sympy.numer(tidy(formula) if formula.is_rational_function() else formula)
    parts = sympy.Mul.make_args(above)
    return [part.base if part.is_Pow and part.exp.is_positive else part for part in parts]


def branches(value: sympy.Expr) -> list[tuple[sympy.Expr, Condition]]:
    """Formulas with no cases in them, each with just the condition under which it is the value.

    >>> x = sympy.Symbol("x")
    >>> branches(2 * sympy.Piecewise((x, x > 0), (0, True)))
    [(2*x, x > 0), (0, x <= 0)]
    """
    inner = next((p for p in sympy.preorder_traversal(value) if p.is_Piecewise), None)
    if inner is None:
        return [(value, sympy.true)]
    found, unmet = [], sympy.true
    for piece, when in inner.args:
        deadline.check()
        found += [(v, unmet & when & c) for v, c in branches(value.xreplace({inner: piece}))]
        unmet &= negation(when)
    return [(formula, when) for formula, when in found if when is not sympy.false]


def count_branches(value: sympy.Basic) -> int:
    """At least as many as `branches` gives, without listing them."""
    return math.prod(len(part.args) for part in value.atoms(sympy.Piecewise))


def compared(relation: type[sympy.Rel], one: sympy.Expr, other: sympy.Expr) -> Condition:
    """The relation between two values, either of which may be infinite."""
    if one.is_infinite or other.is_infinite:
        return relation(*[side if side.is_infinite else 0 for side in (one, other)])
    return relation(one, other)


@functools.lru_cache(maxsize=8)
def divisions(value: sympy.Expr) -> tuple[Condition, ...]:
    """The conditions under which the formula does not divide by 0."""
    return tuple(dict.fromkeys(_divisions(value)))


def _divisions(value: sympy.Expr) -> Iterator[Condition]:
    if value.is_Piecewise:
        earlier = sympy.false
        for piece, when in value.args:
            yield from (earlier | negation(when) | condition for condition in _divisions(piece))
            earlier |= when
    else:
        for part in value.args:
            yield from _divisions(part) if part.args else ()
    if value.is_Pow and not value.exp.is_nonnegative and value.base.free_symbols:
        # SymPy takes seconds to find that it cannot tell whether a long sum is 0.
        is_long = value.base.is_Add and len(value.base.args) > _LONG_SUM
        yield sympy.Or(sympy.Ne(value.base, 0, evaluate=not is_long), value.exp >= 0)
