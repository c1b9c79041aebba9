"""Solves for the parameters that the conditions leave no choice about."""

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.booleans import branches, compared, count_branches
from exactprob.algebra.intervals import span_conditions
from exactprob.algebra.kinds import Condition
from exactprob.algebra.reals import holds
from exactprob.errors import Undecided
from exactprob.inference.parameters import Parameters, Point

_MOST_BRANCHES = 64


def solved(region: Parameters, order: list[str]) -> Point:
    """Some parameters as values, or as formulas in the rest; empty if no more can be fixed.

    Where there is a choice, the one mentioned last in `order` is written through the others.
    """
    pinned = {s: span.low for s, span in region.spans.items() if span.low == span.high}
    if pinned or not region.others:
        return pinned
    equations = [c for c in region.others if isinstance(c, sympy.Eq)]
    for equation in sorted(equations, key=lambda equation: len(equation.free_symbols)):
        if found := _isolated(region, equation, order):
            return found
    return {} if _has_interior(region) else _unique(region)


def _isolated(region: Parameters, equation: Condition, order: list[str]) -> Point:
    difference = sympy.numer(sympy.together(equation.lhs - equation.rhs))

    def preference(symbol: sympy.Symbol) -> tuple[bool, int, str]:
        whole = symbol in region.spans and region.spans[symbol].whole
        return not whole, order.index(symbol.name) if symbol.name in order else -1, symbol.name

    symbols = sorted(difference.free_symbols, key=preference, reverse=True)
    for symbol in symbols:
        linear = difference.as_poly(symbol)
        if linear is None and symbols[1:] and (found := _inverted(region, equation, symbol)):
            return found
        if linear is not None and linear.degree() == 1:
            slope, shift = linear.all_coeffs()
            if region.implies(sympy.Ne(slope, 0)):
                return {symbol: sympy.factor(-shift / slope)}
    if difference.is_polynomial() or symbols[1:]:
        return {}
    return _only_root(region, difference, *symbols)


def _inverted(region: Parameters, equation: Condition, symbol: sympy.Symbol) -> Point:
    """One symbol through the others, where it stands once in an equation: Phi((1 - m)/s) = 0.2."""
    from exactprob.algebra import calculus

    if equation.count(symbol) != 1:
        return {}
    others = [c for c in region.conditions if not c.has(symbol)]
    try:
        roots = calculus.solve(equation.lhs - equation.rhs, symbol, others)
    except deadline.OutOfTime:
        raise
    except Undecided:
        return {}
    return {symbol: sympy.logcombine(roots[0])} if len(roots) == 1 else {}


def _only_root(region: Parameters, difference: sympy.Expr, symbol: sympy.Symbol) -> Point:
    from exactprob.algebra import calculus

    own = [c for c in region.conditions if c.free_symbols == {symbol} and not c.is_Equality]
    roots = calculus.solve(difference, symbol, own)
    roots = [root for root in roots if all(holds(c, {symbol: root}) for c in own)]
    return {symbol: sympy.logcombine(roots[0])} if len(roots) == 1 else {}


def _has_interior(region: Parameters) -> bool:
    if not all(c.is_Relational and not c.is_Equality for c in region.others):
        return False
    strict = [c if isinstance(c, sympy.Ne) else c.strict for c in region.others]
    return any(all(holds(c, point) for c in strict) for point in region.samples())


def _unique(region: Parameters) -> Point:
    try:
        point = region.point() or {}
        return {
            symbol: value
            for symbol, value in point.items()
            if not value.has(sympy.CRootOf) and region.implies(sympy.Eq(symbol, value))
        }
    except deadline.OutOfTime:
        raise
    except Undecided:
        return {}


def as_bound(region: Parameters, condition: Condition) -> Condition:
    """What a stated value requires of the parameters, in a form that can be solved.

    A value in cases is taken case by case, and 0.9^n <= 0.05 is n >= 29.
    """
    if condition.is_Relational and 1 < count_branches(condition) <= _MOST_BRANCHES:
        options = [
            when & own & as_bound(region.also(when, own), compared(condition.func, one, other))
            for one, when in branches(condition.lhs)
            for other, own in branches(condition.rhs)
        ]
        return sympy.Or(*filter(region.allows, options))
    symbols = condition.free_symbols
    if not isinstance(condition, sympy.Ge | sympy.Gt | sympy.Le | sympy.Lt) or len(symbols) != 1:
        return condition
    (n,), gap = symbols, condition.gts - condition.lts
    if n not in region.spans or not region.spans[n].whole or gap.is_rational_function():
        return condition
    from exactprob.algebra import calculus

    try:
        line = calculus.line_like(gap, n, span_conditions(n, region.spans[n]))
    except Undecided:
        deadline.check()
        return condition
    edge, strict = -line.subs(n, 0) * line.diff(n), condition.strict == condition
    if not line.has(n):
        return line > 0 if strict else line >= 0
    if line.diff(n) > 0:
        return n > sympy.floor(edge) if strict else n >= sympy.ceiling(edge)
    return n < sympy.ceiling(edge) if strict else n <= sympy.floor(edge)
