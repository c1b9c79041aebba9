"""Antiderivatives of the standard forms. Each is continuous wherever no base changes sign."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import sympy
from sympy import Add, Expr, Symbol, exp, log, sqrt

from exactprob.algebra import polynomials
from exactprob.algebra.calculus.branches import resolved
from exactprob.algebra.calculus.constraints import NOT_ZERO, POSITIVE, shown
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.standard_forms import power_products
from exactprob.algebra.calculus.standard_forms.power_products import Product, coefficients, line
from exactprob.algebra.calculus.standard_forms.radicals import of_radical, of_rational
from exactprob.algebra.normal import Phi, with_phi
from exactprob.errors import Undecided

_DEEPEST = 6
_SIMPLER_DERIVATIVE = (log, Phi, sympy.atan, sympy.asin, sympy.acos, sympy.lowergamma)


class NoClosedForm(Undecided):
    """None of the standard forms fits."""


def no_closed_form(what: str, expr: Expr) -> NoClosedForm:
    return NoClosedForm(
        f"No closed form was found for the {what} of {shown(expr)}."
        "\nPut numbers for some symbols, or use laws whose sums and integrals are standard ones."
    )


def antiderivative(expr: Expr, x: Symbol, known: Known, depth: int = 0) -> Expr:
    """Raises NoClosedForm if there is no rule for it; may fork."""
    parts = power_products.products(expr, x, known)
    return Add(*[part.coefficient * of_product(part, known, depth) for part in parts])


def of_product(product: Product, known: Known, depth: int = 0) -> Expr:
    """An antiderivative of the product's curve."""
    x = product.x
    for base, power in product.special.items():
        if power.is_Integer and power < 0:
            known.sign(base)
    slopes = coefficients(product.exponent, x)
    if slopes and len(slopes) > 1 and known.sign(slopes[-1]) == 0:
        lower = Add(*[c * x**j for j, c in enumerate(slopes[:-1])])
        return of_product(replace(product, exponent=lower), known, depth)
    for rule in _STANDARD if not product.rest else ():
        if (found := rule(product, known)) is not None:
            return found
    methods = _of_wave, _by_substitution, _by_parts, _rationalised
    for method in methods if depth < _DEEPEST else ():
        try:
            if (found := method(product, known, depth + 1)) is not None:
                return found
        except NoClosedForm:
            continue
    raise no_closed_form("integral", product.curve)


def _one_base(product: Product) -> tuple[Expr, Expr, list[Expr]] | None:
    """A base of the first degree, its power, and the other factors as a polynomial in it."""
    x, special = product.x, product.special
    lines = {b: n for b, n in (special or product.powers).items() if line(b, x)}
    if len(special) > 1 or (special and not lines):
        return None
    base = next(iter(lines)) if special else max(lines, key=lines.__getitem__, default=x)
    if not special and (product.powers.get(base, 0) < 4 or not base.diff(x).is_number):
        base = x
    rest = product.without(base).in_powers_of(base)
    return base, product.powers.get(base, sympy.S.Zero), rest


def _of_power(product: Product, known: Known) -> Expr | None:
    if product.exponent != 0 or (found := _one_base(product)) is None:
        return None
    base, power, rest = found
    if known.sign(slope := base.diff(product.x)) == 0:
        return product.curve * product.x

    def raised(n: Expr) -> Expr:
        return base**n / n if known.holds(n, NOT_ZERO) else log(known.sign(base) * base)

    return Add(*[c * raised(power + j + 1) / slope for j, c in enumerate(rest) if c != 0])


def _of_exponential(product: Product, known: Known) -> Expr | None:
    x, straight = product.x, line(product.exponent, product.x)
    if straight is None:
        return None
    rate = straight[0]
    if not product.special:
        return exp(product.exponent) * _unwound(product.polynomial, rate, x)
    if (found := _one_base(product)) is None:
        return None
    base, power, rest = found
    slope, shift = line(base, x) or (0, 0)
    decay = -rate / slope
    if not (known.holds(decay, POSITIVE) and known.holds(base, POSITIVE)):
        return None
    if (power.is_Integer and power < 0) or not known.holds(power + 1, POSITIVE):
        return None
    total = Add(*[
        c * sympy.lowergamma(power + j + 1, decay * base) / decay ** (power + j + 1)
        for j, c in enumerate(rest)
    ])  # fmt: skip
    return with_phi(total) * exp(decay * shift) / slope


def _unwound(polynomial: Expr, rate: Expr, x: Symbol) -> Expr:
    """The polynomial Q with Q' + rate Q = polynomial."""
    found, carried = [], 0
    for j, c in reversed(list(enumerate(coefficients(polynomial, x) or ()))):
        carried = sympy.expand_mul((c - (j + 1) * carried) / rate, deep=False)
        found.append(carried * x**j)
    return Add(*found)


def bell(product: Product, known: Known) -> tuple[Expr, Expr, Expr, Expr] | None:
    """z, Q, c and dz/dx for which the curve's antiderivative is Q exp(-z^2/2) + c Phi(z)."""
    x, slopes = product.x, coefficients(product.exponent, product.x)
    if product.special or slopes is None or len(slopes) != 3 or known.sign(slopes[2]) >= 0:
        return None
    scale = resolved(sqrt(polynomials.tidy(-2 * slopes[2])), known)
    middle = polynomials.tidy(-slopes[1] / (2 * slopes[2]))
    z = scale * (x - middle)
    rest = coefficients(product.polynomial.xreplace({x: x / scale + middle}), x) or []
    edge = sympy.S.Zero
    for j in reversed(range(1, len(rest))):
        edge -= rest[j] * z ** (j - 1)
        if j > 1:
            rest[j - 2] += (j - 1) * rest[j]
    height = exp(slopes[0] + polynomials.tidy(slopes[1] * middle / 2)) / scale
    return z, height * edge, height * rest[0] * sqrt(2 * sympy.pi), scale


def _of_gaussian(product: Product, known: Known) -> Expr | None:
    if (found := bell(product, known)) is None:
        return None
    z, edge, area, _ = found
    return edge * exp(-(z**2) / 2) + area * Phi(z)


_STANDARD: tuple[Callable[[Product, Known], Expr | None], ...] = (
    _of_power, _of_exponential, _of_gaussian, of_rational, of_radical,
)  # fmt: skip


def _of_wave(product: Product, known: Known, depth: int) -> Expr | None:
    """A polynomial times an exponential times a sine, as part of a complex exponential."""
    x, rate = product.x, product.exponent.diff(product.x)
    if len(product.rest) != 1 or not isinstance(wave := product.rest[0], sympy.sin | sympy.cos):
        return None
    if product.special or rate.has(x) or not (straight := line(wave.args[0], x)):
        return None
    if known.sign(straight[0]) == 0:
        return wave * of_product(replace(product, rest=()), known, depth)
    unwound = _unwound(product.polynomial, rate + sympy.I * straight[0], x)
    a, b = sympy.expand_complex(unwound).as_real_imag()
    quarter = sympy.diff(wave.func(x), x).xreplace({x: wave.args[0]})
    return exp(product.exponent) * (a * wave + b * quarter)


def _by_substitution(product: Product, known: Known, depth: int) -> Expr | None:
    x = product.x
    for inner, inverse in _substitutions(product, known):
        u = sympy.Dummy("u", positive=known.surely(inner, POSITIVE) or None, real=True)
        left = sympy.powsimp(product.curve / inner.diff(x), combine="exp").subs(inner, u)
        if left.has(x) and inverse is not None:
            left = sympy.powdenest(left.xreplace({x: inverse(u)}))
        elif left.has(x):
            left = polynomials.tidy(left)
        if not left.has(x):
            try:
                return antiderivative(left, u, known.calling(u, inner), depth).xreplace({u: inner})
            except NoClosedForm:
                continue
    return None


def _substitutions(
    product: Product, known: Known
) -> Iterator[tuple[Expr, Callable[..., Expr] | None]]:
    """Inner functions worth trying, each with its inverse if it has a plain one."""
    x = product.x
    curve = product.exponent.as_independent(x, as_Add=False)[1]
    straight = line(curve.base, x) if curve.is_Pow and not curve.exp.has(x) else None
    if straight and known.sign(curve.base) > 0 and known.holds(curve.exp, NOT_ZERO):
        yield curve, lambda u: (u ** (1 / curve.exp) - straight[1]) / straight[0]
    inside = [f.as_base_exp()[0] for f in product.rest]
    for each in sorted(sympy.Mul(*inside, product.exponent).atoms(exp, log), key=str):
        if (arm := line(each.args[0], x)) and known.holds(arm[0], NOT_ZERO):
            undo = log if isinstance(each, exp) else exp
            if undo is log or product.exponent != 0 or len(product.special) == 1:
                yield each, lambda u, undo=undo, arm=arm: (undo(u) - arm[1]) / arm[0]
    for base, power in product.special.items():
        if (arm := line(base, x)) is None:
            yield base, None
        elif power.is_Rational and power.q == 2 and known.holds(arm[0], NOT_ZERO):
            yield sqrt(base), lambda u, arm=arm: (u**2 - arm[1]) / arm[0]
    for each in inside:
        yield each, None
        if isinstance(each, sympy.Function) and each.args[-1] != x and not line(each.args[-1], x):
            yield each.args[-1], None


def _by_parts(product: Product, known: Known, depth: int) -> Expr | None:
    for factor in product.rest:
        base, power = factor.as_base_exp()
        if isinstance(base, _SIMPLER_DERIVATIVE) and power.is_Integer and power > 0:
            others = tuple(f for f in product.rest if f != factor)
            first = of_product(replace(product, rest=others), known, depth)
            if first.has(Phi) and not others and product.exponent != 0:
                return None
            left = first * factor.diff(product.x)
            return first * factor - antiderivative(left, product.x, known, depth)
    return None


def _rationalised(product: Product, known: Known, depth: int) -> Expr | None:
    """Takes a square root out of a denominator, by its conjugate."""
    for factor in product.rest:
        base, power = factor.as_base_exp()
        roots = [r for r in base.atoms(sympy.Pow) if r.exp == sympy.S.Half and r.has(product.x)]
        if base.is_Add and power.is_Integer and power < 0 and len(roots) == 1:
            other = base.xreplace({roots[0]: -roots[0]})
            clear = (other / sympy.expand(base * other)) ** -power
            if not known.holds(other, NOT_ZERO):
                return None
            return antiderivative(product.curve / factor * clear, product.x, known, depth)
    return None
