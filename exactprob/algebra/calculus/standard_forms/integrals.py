"""Definite integrals: the named standard ones, and otherwise an antiderivative's limits."""

from dataclasses import replace

import sympy
from sympy import Add, Expr, S, Symbol, cos, exp, gamma, oo, pi, sin, sqrt

from exactprob.algebra import polynomials
from exactprob.algebra.calculus.constraints import NOT_ZERO, POSITIVE, ZERO
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.standard_forms import power_products
from exactprob.algebra.calculus.standard_forms.antiderivatives import bell, of_product
from exactprob.algebra.calculus.standard_forms.limits import limit
from exactprob.algebra.calculus.standard_forms.power_products import Product, coefficients, line
from exactprob.algebra.normal import Phi


def integral(expr: Expr, x: Symbol, low: Expr, high: Expr, known: Known) -> Expr:
    """Over low < x < high, which `known` includes. It is infinite or nan if it diverges.

    May fork, also on x, and raises NoClosedForm if there is no rule.
    """
    constant, expr = expr.as_independent(x, as_Add=False)
    parts = power_products.products(expr, x, known)
    if len(parts) == 1 and _plainly_diverges(parts[0], low, high, known):
        return _times(constant * parts[0].coefficient, known.sign(parts[0].curve) * oo, known)
    total, curve = S.Zero, S.Zero
    for part in parts:
        found = (rule(part, low, high, known) for rule in (_gamma, _beta, _beta_prime, _gaussian))
        value = next((value for value in found if value is not None), None)
        if value is None:
            curve += part.coefficient * of_product(part, known)
        else:
            total += part.coefficient * value
    total += limit(curve, x, high, -1, known) - limit(curve, x, low, 1, known)
    return _times(constant, total, known)


def _times(constant: Expr, value: Expr, known: Known) -> Expr:
    if not value.has(oo, -oo, S.NaN):
        return constant * value
    endless = value.as_coeff_Add()[0] if value.is_Add else value
    return side * endless if (side := known.sign(constant)) else S.Zero


def _vanishing(product: Product, point: Expr, known: Known) -> list[Expr]:
    """The bases of the first degree that are zero at a point."""
    x = product.x
    lines = [base for base in product.powers if line(base, x)]
    return [b for b in lines if known.surely(polynomials.tidy(b.xreplace({x: point})), ZERO)]


def _plainly_diverges(product: Product, low: Expr, high: Expr, known: Known) -> bool:
    x, slopes = product.x, coefficients(product.exponent, product.x)
    if product.rest or slopes is None or not (product.special or len(slopes) > 2):
        return False
    for end, side in ((low, -1), (high, 1)):
        if end.is_infinite:
            if len(slopes) > 1 and known.holds(slopes[-1] * side ** (len(slopes) - 1), POSITIVE):
                return True
        elif bases := _vanishing(product, end, known):
            others = product.without(*bases).polynomial.xreplace({x: end})
            order = Add(*[product.powers[base] for base in bases])
            if not known.holds(order + 1, POSITIVE) and known.holds(others, NOT_ZERO):
                return True
    return False


def _from_end(product: Product, end: Expr, side: int, known: Known) -> tuple[Product, Expr, Expr]:
    """Takes out the power of the distance from an end: what is left, a constant, and the power."""
    bases = _vanishing(product, end, known)
    scales = [(side * base.diff(product.x)) ** product.powers[base] for base in bases]
    return product.without(*bases), sympy.Mul(*scales), Add(*[product.powers[b] for b in bases])


def _gamma(product: Product, low: Expr, high: Expr, known: Known) -> Expr | None:
    """The integral of u^(s - 1) exp(-rate u) over u > 0 is gamma(s)/rate^s."""
    x, straight = product.x, line(product.exponent, product.x)
    if product.rest or straight is None or low.is_infinite or high != oo:
        return None
    left, scale, power = _from_end(product, low, 1, known)
    rate = -straight[0]
    if left.special or not (known.holds(rate, POSITIVE) and known.holds(power + 1, POSITIVE)):
        return None
    shares = enumerate(left.in_powers_of(x - low), start=1)
    total = Add(*[c * gamma(power + j) / rate ** (power + j) for j, c in shares])
    return scale * exp(-rate * low) * total


def _beta(product: Product, low: Expr, high: Expr, known: Known) -> Expr | None:
    """The integral of u^(a - 1) (1 - u)^(b - 1) from 0 to 1 is gamma(a) gamma(b)/gamma(a + b)."""
    if product.rest or product.exponent != 0 or low.is_infinite or high.is_infinite:
        return None
    left, first, a = _from_end(product, low, 1, known)
    left, second, b = _from_end(left, high, -1, known)
    if left.special or 0 in (a, b) or not all(known.holds(n + 1, POSITIVE) for n in (a, b)):
        return None
    shares = enumerate(left.in_powers_of(product.x - low), start=1)
    return first * second * gamma(b + 1) * Add(*[
        c * (high - low) ** (a + b + j) * gamma(a + j) / gamma(a + b + j + 1) for j, c in shares
    ])  # fmt: skip


def _beta_prime(product: Product, low: Expr, high: Expr, known: Known) -> Expr | None:
    """That of u^(a - 1)/(1 + u)^(a + b) over u > 0 is gamma(a) gamma(b)/gamma(a + b)."""
    x = product.x
    if product.rest or product.exponent != 0 or low.is_infinite or high != oo:
        return None
    left, scale, a = _from_end(product, low, 1, known)
    if len(left.special) != 1 or a == 0:
        return None
    ((base, power),) = left.special.items()
    start, slope = base.xreplace({x: low}), base.diff(x)
    if slope.has(x) or not all(known.holds(n, POSITIVE) for n in (start, slope, a + 1)):
        return None
    shares = list(enumerate(left.in_powers_of(x - low), start=1))
    if not known.holds(-power - a - len(shares), POSITIVE):
        return known.sign(scale * shares[-1][1]) * oo
    return scale * start**power / gamma(-power) * Add(*[
        c * (start / slope) ** (a + j) * gamma(a + j) * gamma(-power - a - j) for j, c in shares
    ])  # fmt: skip


def _gaussian(product: Product, low: Expr, high: Expr, known: Known) -> Expr | None:
    """A polynomial times a bell curve, perhaps times a sine or Phi of a straight line."""
    x = product.x
    if not product.rest and low.is_infinite and high.is_infinite:
        return found[2] if (found := bell(product, known)) else None
    if len(product.rest) != 1 or not isinstance(factor := product.rest[0], Phi | sin | cos):
        return None
    plain = replace(product, rest=())
    if not line(factor.args[0], x) or (found := bell(plain, known)) is None:
        return None
    z, edge, area, scale = found
    slope = polynomials.tidy(factor.args[0].diff(x) / scale)
    centre = polynomials.tidy(factor.args[0] - slope * z)
    if isinstance(factor, sin | cos):
        if not (low.is_infinite and high.is_infinite):
            return None
        mean = factor.func(centre) * exp(-(slope**2) / 2)
    elif (mean := _mean_of_phi(centre, slope, z.subs(x, low), z.subs(x, high), low, high)) is None:
        if polynomials.tidy(area) != 0:
            return None
        mean = S.Zero
    if edge == 0:
        return area * mean
    first = edge * exp(-(z**2) / 2)
    ends = limit(first * factor, x, high, -1, known) - limit(first * factor, x, low, 1, known)
    return area * mean + ends - integral(first * factor.diff(x), x, low, high, known)


def _mean_of_phi(
    centre: Expr, slope: Expr, start: Expr, stop: Expr, low: Expr, high: Expr
) -> Expr | None:
    """The integral of Phi(centre + slope z) against the standard normal density."""
    if low.is_infinite and high.is_infinite:
        return Phi(centre / sqrt(polynomials.tidy(1 + slope**2)))
    if centre != 0:
        return None
    if slope in (1, -1):
        a = S.Zero if low.is_infinite else Phi(start)
        b = S.One if high.is_infinite else Phi(stop)
        return slope * (b**2 - a**2) / 2 + (1 - slope) * (b - a) / 2
    if high.is_infinite and polynomials.tidy(start) == 0:
        return S(1) / 4 + sympy.atan(slope) / (2 * pi)
    if low.is_infinite and polynomials.tidy(stop) == 0:
        return S(1) / 4 - sympy.atan(slope) / (2 * pi)
    return None
