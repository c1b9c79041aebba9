"""Polynomial inequalities that functions and constants which are not algebraic obey."""

import sympy
from sympy import Eq, Implies, Ne

from exactprob.algebra.kinds import Condition
from exactprob.algebra.normal import Phi

_DIGITS = 40


def properties(expr: sympy.Expr, y: sympy.Symbol) -> list[Condition]:
    """What is true of y = expr wherever that is a real number."""
    if expr.is_number:
        try:
            near = sympy.Rational(expr.evalf(_DIGITS + 10, strict=True))
        except (sympy.PrecisionExhausted, TypeError):
            return []
        error = (abs(near) or 1) / sympy.Integer(10) ** _DIGITS
        return [y > near - error, y < near + error]
    x = expr.args[0]
    if isinstance(expr, sympy.exp):
        return [y > 0, y >= 1 + x, Implies(Ne(x, 0), y > 1 + x), y * (1 - x) <= 1]
    if isinstance(expr, sympy.log):
        return [x > 0, y <= x - 1, x * y >= x - 1]
    if isinstance(expr, Phi):
        return [y > 0, y < 1, Implies(x > 0, 2 * y > 1), Implies(x < 0, 2 * y < 1)]
    if isinstance(expr, sympy.sin | sympy.cos | sympy.tanh | sympy.erf):
        return [y >= -1, y <= 1]
    if isinstance(expr, sympy.factorial | sympy.gamma):
        return [Implies(x > 0, y > 0)]
    if expr.is_Pow:
        n = expr.exp
        return [
            Implies(x > 0, y > 0),
            Implies(Eq(x, 0) & (n > 0), Eq(y, 0)),
            Implies(Eq(x, 1) | Eq(n, 0), Eq(y, 1)),
            Implies((x > 0) & ((x - 1) * n > 0), y > 1),
            Implies((x > 0) & ((x - 1) * n < 0), y < 1),
            Implies((x > 0) & (n >= 1), (y - x) * (x - 1) >= 0),
        ]
    return []
