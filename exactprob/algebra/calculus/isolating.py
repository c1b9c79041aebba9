"""Solves a comparison for one symbol, by steps that keep the sign of an expression."""

from collections.abc import Callable

import sympy
from sympy import Expr, Symbol, pi

from exactprob.algebra import polynomials
from exactprob.algebra.calculus.branches import by_floor, extreme
from exactprob.algebra.calculus.constraints import NOT_NEGATIVE, POSITIVE, Constraint, shown
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.normal import Phi, PhiInverse
from exactprob.errors import Undecided

_oo = sympy.oo
# Increasing functions: the inverse, and the least and greatest values.
_INCREASING: dict[type, tuple[Callable[[Expr], Expr], Expr, Expr]] = {
    sympy.exp: (sympy.log, 0, _oo),
    sympy.log: (sympy.exp, -_oo, _oo),
    sympy.atan: (sympy.tan, -pi / 2, pi / 2),
    Phi: (PhiInverse, 0, 1),
    PhiInverse: (Phi, -_oo, _oo),
    sympy.sinh: (lambda y: sympy.log(y + sympy.sqrt(y**2 + 1)), -_oo, _oo),
    sympy.tanh: (lambda y: sympy.log((1 + y) / (1 - y)) / 2, -1, 1),
}
_MOST_HALF_TURNS = 8


def is_isolated(expr: Expr, x: Symbol) -> bool:
    """Whether `expr` is x or -x, plus what is free of x."""
    return expr.as_independent(x, as_Add=True)[1] in (0, x, -x)


def root_of(line: Expr, x: Symbol) -> Expr:
    """Where an isolated expression is zero."""
    return -line.diff(x) * line.xreplace({x: sympy.S.Zero})


def isolated(expr: Expr, x: Symbol, known: Known) -> Expr:
    """An isolated expression that has the same sign as `expr`; may fork."""
    if is_isolated(expr, x):
        return expr
    shift, moving = expr.as_independent(x, as_Add=True)
    slope, curve = moving.as_independent(x, as_Add=False)
    if shift == 0 and (curve.is_Mul or (curve.is_Pow and curve.exp.is_Integer)):
        return _of_product(moving, x, known)
    if not (curve.is_Add or curve.is_Mul):
        if (direction := known.sign(slope)) == 0:
            return shift
        return direction * isolated(_inverted(curve, _tidy(-shift / slope), x, known), x, known)
    factored = polynomials.tidy(expr)
    if not factored.is_Add:
        inner = [f for f in sympy.Mul.make_args(factored) if f.has(x)]
        if len(inner) != 1 or not inner[0].is_Add:
            return _of_product(factored, x, known)
    return isolated(_by_roots(sympy.expand(expr), x, known), x, known)


def holds_solved(constraint: Constraint, known: Known) -> bool:
    """As `known.holds`, but it forks on t >= 2 rather than on 1/t <= 1/2 or floor(t) > 1."""
    expr, signs = constraint
    if len(expr.free_symbols) != 1:
        return known.holds(expr, signs)
    (x,) = expr.free_symbols
    if (found := by_floor(constraint, known, [x])) is not None:
        return found
    return known.holds(expr if expr.has(sympy.floor) else isolated(expr, x, known), signs)


def tightest(constraints: list[Constraint], x: Symbol, side: int, known: Known) -> Expr:
    """The bound that isolated constraints put on x from below (side 1) or above (-1)."""
    bounds = []
    for expr, signs in constraints:
        if -side * expr.diff(x) not in signs:
            bound = side * root_of(expr, x)
            if x.is_integer:
                bound = -sympy.floor(-bound) if 0 in signs else sympy.floor(bound) + 1
            bounds.append(side * bound)
    return extreme(bounds, side, known) if bounds else -side * _oo


def _tidy(expr: Expr) -> Expr:
    return sympy.expand_mul(polynomials.tidy(expr), deep=False)


def _of_product(product: Expr, x: Symbol, known: Known) -> Expr:
    sign, unsettled = 1, []
    for factor in sympy.Mul.make_args(product):
        if factor.has(x) and len(known.signs(factor)) > 1:
            unsettled.append(factor)
        elif (sign := sign * known.sign(factor)) == 0:
            return sympy.S.Zero
    for factor in unsettled[:-1]:
        base, power = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, 1)
        if (sign := sign * known.sign(base) ** abs(power)) == 0:
            return sympy.S.Zero
    if not unsettled:
        return sympy.Integer(sign)
    last = unsettled[-1]
    if last.is_Pow and last.exp.is_Integer:
        last = last.base * (known.sign(last.base) if last.exp.is_even else 1)
    return sign * isolated(last, x, known)


def _by_roots(expr: Expr, x: Symbol, known: Known) -> Expr:
    """For a linear or quadratic polynomial in one function of x."""
    slopes = polynomials.collected(expr, x)
    c = slopes.pop(sympy.S.One, sympy.S.Zero)
    curves = [curve for curve, slope in slopes.items() if known.sign(slope)]
    if not curves:
        return c
    if len(curves) == 1 and not curves[0].is_Mul:
        return known.sign(slopes[curves[0]]) * (curves[0] + _tidy(c / slopes[curves[0]]))
    if len(curves) == 1 and (merged := _one_power(curves[0], x, known)) is not None:
        return slopes[curves[0]] * merged + c
    for u, square in (curves, curves[::-1]) if len(curves) == 2 else ():
        if u**2 == square:
            a, b = slopes[square], slopes[u]
            width = _tidy((b**2 - 4 * a * c) / (4 * a**2))
            if known.sign(width) < 0:
                return a
            middle, reach = _tidy(-b / (2 * a)), sympy.sqrt(sympy.factor_terms(width))
            return known.sign(a) * (known.sign(u - middle) * (u - middle) - _signed(reach, known))
    raise Undecided(f"No method here solves {shown(expr)} = 0 for {shown(x)}.")


def _signed(root: Expr, known: Known) -> Expr:
    return root.replace(sympy.Abs, lambda u: known.sign(u) * u)


def _one_power(product: Expr, x: Symbol, known: Known) -> Expr | None:
    """2**x * 3**(-x) as a single exponential."""
    pairs = [factor.as_base_exp() for factor in product.args]
    if any(base.has(x) or not known.holds(base, POSITIVE) for base, _ in pairs):
        return None
    exponent = sympy.Add(*[power * sympy.log(base) for base, power in pairs])
    return sympy.exp(sympy.collect(exponent, x), evaluate=False)


def _inverted(curve: Expr, level: Expr, x: Symbol, known: Known) -> Expr:
    """A simpler expression with the sign of curve - level."""
    if curve == x:
        return x - level
    if curve.is_Pow and not curve.exp.has(x):
        return _root(curve.base, curve.exp, level, known)
    if curve.is_Pow and not curve.base.has(x) and known.holds(curve.base, NOT_NEGATIVE):
        if known.sign(curve.base) == 0:
            return -level if known.holds(curve.exp, POSITIVE) else 1 - level
        if (direction := known.sign(curve.base - 1)) == 0 or not known.holds(level, POSITIVE):
            return 1 - level
        return direction * (curve.exp - _logarithm(level, curve.base))
    if type(curve) in _INCREASING:
        inverse, least, most = _INCREASING[type(curve)]
        if least != -_oo and not known.holds(level - least, POSITIVE):
            return sympy.S.One
        if most != _oo and not known.holds(most - level, POSITIVE):
            return sympy.S.NegativeOne
        return curve.args[0] - inverse(level)
    if isinstance(curve, sympy.sin | sympy.cos | sympy.tan):
        return _on_half_turn(curve, level, known)
    raise Undecided(f"No method here solves {shown(curve)} = {shown(level)} for {shown(x)}.")


def _logarithm(level: Expr, base: Expr) -> Expr:
    if level.is_Rational and base.is_Rational:
        near = round((sympy.log(level) / sympy.log(base)).evalf())
        if abs(near) < 10_000 and base**near == level:
            return near
    return sympy.log(level) / sympy.log(base)


def _root(base: Expr, power: Expr, level: Expr, known: Known) -> Expr:
    if (direction := known.sign(power)) == 0:
        return 1 - level
    if direction < 0:
        side = known.sign(base) if power.is_odd else 1
        return side * (1 - level * base**-power)
    if power.is_odd:
        side = 1 if known.holds(level, NOT_NEGATIVE) else -1
        return base - side * _signed((side * level) ** (1 / power), known)
    if not known.holds(level, NOT_NEGATIVE):
        return sympy.S.One
    side = 1 if known.holds(base, NOT_NEGATIVE) else -1
    if side < 0 and not power.is_even:
        raise Undecided(f"No method here takes the power {shown(power)} of a negative number.")
    return side * base - _signed(level ** (1 / power), known)


def _on_half_turn(curve: Expr, level: Expr, known: Known) -> Expr:
    """Sine and tangent are monotone between one odd multiple of pi/2 and the next."""
    angle = curve.args[0] + (pi / 2 if isinstance(curve, sympy.cos) else 0)
    if not isinstance(curve, sympy.tan):
        for side in (1, -1):
            if known.holds(side * level - 1, POSITIVE):
                return sympy.Integer(-side)
    limit = _MOST_HALF_TURNS * pi
    if not (known.surely(limit - angle, POSITIVE) and known.surely(limit + angle, POSITIVE)):
        raise Undecided(
            f"No method here solves {shown(curve)} = {shown(level)} over so wide a range."
        )
    turns = range(-_MOST_HALF_TURNS, _MOST_HALF_TURNS + 1)
    turn = next(k for k in turns if known.holds(k * pi + pi / 2 - angle, NOT_NEGATIVE))
    if isinstance(curve, sympy.tan):
        return angle - turn * pi - sympy.atan(level)
    return (-1) ** abs(turn) * (angle - turn * pi) - sympy.asin(level)
