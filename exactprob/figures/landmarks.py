"""Finds from a formula where it may turn or jump, so that a plot misses no narrow spike."""

import math
from collections.abc import Callable, Iterator

import flint
import sympy

from exactprob.algebra import deadline

_NEAREST, _NEAR = 2.0**-30, 2.0**-26
"""Shares of the grid's step. A height that differs between the two has no bound."""
_VISIBLE = 0.01


def details(
    formula: sympy.Expr, symbol: sympy.Symbol, height: Callable[[float], float], grid: list[float]
) -> list[float]:
    """Points that close in on each turn and jump, for as long as the height visibly changes."""
    low, high, step = grid[0], grid[-1], grid[1] - grid[0]
    sides = [
        (x, side, top)
        for x in sorted({x for x in _landmarks(formula, symbol) if low <= x <= high})
        for side in (-step, step)
        if low < x + side * _NEAR < high
        and math.isclose(top := height(x + side * _NEAREST), height(x + side * _NEAR), rel_tol=1e-3)
    ]
    heights = [
        abs(y) for y in (*map(height, grid), *[top for *_, top in sides]) if not math.isnan(y)
    ]
    visible, points = _VISIBLE * max(heights, default=0), []
    for x, side, top in sides:
        points.append(x + side * _NEAREST)
        for share in (0.7**k for k in range(1, 50)):
            if low < (near := x + side * share) < high:
                if abs(height(near) - top) <= visible:
                    break
                points.append(near)
    return points


def _landmarks(formula: sympy.Expr, x: sympy.Symbol) -> Iterator[float]:
    """Where a condition changes, and where a product of powers and exponentials is level."""
    for part in set(sympy.preorder_traversal(formula)):
        deadline.check()
        if not isinstance(part, sympy.Expr | sympy.Rel) or not part.has(x):
            continue
        if part.is_Relational:
            yield from _zeros(part.lhs - part.rhs, x)
        elif isinstance(part, sympy.Abs):
            yield from _zeros(part.args[0], x)
        elif part.is_Mul or part.is_Add or isinstance(part, sympy.exp):
            slopes = [_log_slope(factor, x) for factor in sympy.Mul.make_args(part)]
            yield from _zeros(sympy.Add(*slopes), x)


def _log_slope(factor: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """The derivative of the factor's logarithm, or 0 where that is no rational function."""
    base, power = factor.as_base_exp()
    if not (base.is_rational_function(x) and power.is_rational_function(x)):
        return sympy.S.Zero
    return power.diff(x) * sympy.log(base) + power * base.diff(x) / base


def _zeros(expression: sympy.Expr, x: sympy.Symbol) -> Iterator[float]:
    if not expression.is_rational_function(x):
        return
    above = sympy.Poly(sympy.together(expression).as_numer_denom()[0], x)
    if above.degree() < 1 or not all(c.is_comparable for c in above.all_coeffs()):
        return
    exact = [c if c.is_Rational else sympy.Rational(c.evalf(30)) for c in above.all_coeffs()]
    polynomial = flint.fmpq_poly([flint.fmpq(c.p, c.q) for c in reversed(exact)])
    yield from (float(root.real) for root, _ in polynomial.complex_roots() if root.imag == 0)
