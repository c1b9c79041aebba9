"""Where x and y come only as x^2 + y^2 = r^2, the area dx dy is 2 pi r dr."""

import sympy


def in_polar(
    whole: sympy.Basic, x: sympy.Symbol, y: sympy.Symbol, radius: sympy.Symbol
) -> sympy.Basic | None:
    """An integrand and its conditions in terms of the radius; None if the angle matters."""
    r = sympy.Dummy("r", positive=True)
    if x.is_integer or y.is_integer or not whole.has(x**2) or whole.xreplace({x**2: r}).has(x):
        return None
    turned = spread(whole.xreplace({x**2: r**2 - y**2}), y)
    turned = turned.replace(lambda part: part.is_Mul and part.has(y), sympy.powsimp)
    return None if turned.has(y) else turned.xreplace({r: radius})


def ring_length(radius: sympy.Symbol) -> tuple[sympy.Expr, ...]:
    """Its factors, in the order in which they are written."""
    return sympy.Integer(2), sympy.pi, radius


def spread(expr: sympy.Basic, x: sympy.Symbol) -> sympy.Basic:
    """Multiplies out just enough for x to cancel."""
    if not expr.has(x) or not expr.args:
        return expr
    rebuilt = expr.func(*[spread(part, x) for part in expr.args])
    return sympy.expand_mul(rebuilt, deep=False) if isinstance(rebuilt, sympy.Expr) else rebuilt
