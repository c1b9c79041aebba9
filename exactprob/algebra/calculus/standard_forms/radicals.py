"""Antiderivatives of rational functions, and of the square root of a quadratic."""

import itertools
from dataclasses import replace

import sympy
from sympy import Add, Expr, Symbol, log, sqrt

from exactprob.algebra import polynomials
from exactprob.algebra.calculus.branches import resolved
from exactprob.algebra.calculus.constraints import NOT_ZERO
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.standard_forms.power_products import Product, coefficients, line

_HIGHEST_DEGREE = 40


def partial_fractions(product: Product, known: Known) -> list[tuple[Expr, Expr, int]] | None:
    """Numerators, bases and the power that each base divides by; first the whole part."""
    x, below = product.x, product.special
    if not all(n.is_Integer and n < 0 for n in below.values()):
        return None
    if sum(sympy.degree(base, x) * abs(n) for base, n in product.powers.items()) > _HIGHEST_DEGREE:
        return None
    bases = list(below)
    if not all(known.holds(sympy.LC(base, x), NOT_ZERO) for base in bases):
        return None
    for first, second in itertools.combinations(bases, 2):
        if not known.holds(sympy.resultant(first, second, x), NOT_ZERO):
            if not (line(first, x) and line(second, x)):
                return None
            merged = product.without(second).powers | {first: below[first] + below[second]}
            scale = (second.diff(x) / first.diff(x)) ** below[second]
            parts = partial_fractions(replace(product, powers=merged), known)
            return parts and [(scale * top, base, n) for top, base, n in parts]
    (top, *factors), _ = sympy.parallel_poly_from_expr([product.polynomial, *bases], x, field=True)
    whole = sympy.prod([f ** -int(below[b]) for b, f in zip(bases, factors, strict=True)])
    quotient, top = top.div(whole)
    found = [(quotient.as_expr(), sympy.S.One, 0)]
    for base, factor in zip(bases, factors, strict=True):
        own = factor ** -int(below[base])
        share = (top * whole.quo(own).invert(own)).rem(own)
        for n in range(-below[base], 0, -1):
            share, numerator = share.div(factor)
            found.append((numerator.as_expr(), base, n))
    return found


def of_rational(product: Product, known: Known) -> Expr | None:
    x = product.x
    if product.exponent != 0 or any(sympy.degree(base, x) > 2 for base in product.special):
        return None
    if (parts := partial_fractions(product, known)) is None:
        return None
    total = sympy.Poly(parts[0][0], x).integrate().as_expr()
    for numerator, base, n in parts[1:]:
        slope = base.diff(x)
        share = numerator / slope if line(base, x) else numerator.diff(x) / slope.diff(x)
        total += share * (log(known.sign(base) * base) if n == 1 else base ** (1 - n) / (1 - n))
        if not line(base, x):
            total += sympy.expand(numerator - share * slope) * _of_reciprocal(base, n, x, known)
    return total


def _of_reciprocal(quadratic: Expr, n: int, x: Symbol, known: Known) -> Expr:
    """Of 1/quadratic^n."""
    c, b, a = coefficients(quadratic, x) or []
    slope, gap = quadratic.diff(x), polynomials.tidy(4 * a * c - b**2)
    if (side := known.sign(gap)) == 0:
        return (4 * a) ** n * slope ** (1 - 2 * n) / (2 * a * (1 - 2 * n))
    if n > 1:
        lower = 2 * a * (2 * n - 3) * _of_reciprocal(quadratic, n - 1, x, known)
        return (slope / quadratic ** (n - 1) + lower) / ((n - 1) * gap)
    root = resolved(sqrt(side * gap), known)
    if side > 0:
        return 2 * sympy.atan(slope / root) / root
    first, second = (log(known.sign(u) * u) for u in (slope - root, slope + root))
    return (first - second) / root


def of_radical(product: Product, known: Known) -> Expr | None:
    """Of polynomial/sqrt(Q): it is R sqrt(Q) for a polynomial R, plus a multiple of that of 1."""
    x = product.x
    if product.exponent != 0 or len(product.special) != 1:
        return None
    ((quadratic, power),) = product.special.items()
    slopes = coefficients(quadratic, x) or []
    if len(slopes) != 3 or not (power + sympy.S.Half).is_Integer or power < -1:
        return None
    c, b, a = slopes
    if (side := known.sign(a)) == 0:
        return None
    top = coefficients(product.polynomial * quadratic ** (power + sympy.S.Half), x) or []
    outside = []
    for j in reversed(range(1, len(top))):
        share = top[j] / (a * j)
        outside.append(share * x ** (j - 1))
        top[j - 1] -= share * b * (j - sympy.S.Half)
        if j > 1:
            top[j - 2] -= share * c * (j - 1)
    slope, root = quadratic.diff(x), resolved(sqrt(side * a), known)
    if side < 0:
        basic = -sympy.asin(slope / resolved(sqrt(polynomials.tidy(b**2 - 4 * a * c)), known))
    else:
        turn = 1 if known.sign(4 * a * c - b**2) > 0 else known.sign(slope)
        basic = turn * log(sqrt(quadratic) + turn * slope / (2 * root))
    return Add(*outside) * sqrt(quadratic) + top[0] * basic / root
