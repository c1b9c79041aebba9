"""A formula as a sum of products, each sorted into the parts that rules of calculus look for."""

import itertools
import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

import sympy
from sympy import Expr, Symbol
from sympy.simplify.fu import TR8

from exactprob.algebra import deadline, polynomials
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.sign_rules import has_high_power
from exactprob.errors import Undecided

_MOST_TERMS = 3_000
MOST_DEGREE = 400


@dataclass(frozen=True)
class Product:
    """coefficient * (base**power for each of `powers`) * exp(exponent) * (each of `rest`).

    Only `coefficient` is free of x. Bases are polynomials in x, and positive unless the power is
    whole; powers are free of x.
    """

    x: Symbol
    coefficient: Expr
    powers: dict[Expr, Expr] = field(default_factory=dict)
    exponent: Expr = sympy.S.Zero
    rest: tuple[Expr, ...] = ()

    @property
    def curve(self) -> Expr:
        """All but the coefficient."""
        powers = [base**power for base, power in self.powers.items()]
        return sympy.Mul(*powers, sympy.exp(self.exponent), *self.rest)

    @property
    def special(self) -> dict[Expr, Expr]:
        """The powers that are no part of a polynomial of modest degree."""
        return {b: n for b, n in self.powers.items() if not (n.is_Integer and 0 < n <= MOST_DEGREE)}

    @property
    def polynomial(self) -> Expr:
        return sympy.Mul(*[b**n for b, n in self.powers.items() if b not in self.special])

    def in_powers_of(self, base: Expr) -> list[Expr]:
        """The coefficients of its polynomial as one in `base`, which is of the first degree."""
        x = self.x
        slope, shift = line(base, x) or (None, None)
        return coefficients(self.polynomial.xreplace({x: (x - shift) / slope}), x) or []

    def without(self, *bases: Expr) -> "Product":
        return replace(self, powers={b: n for b, n in self.powers.items() if b not in bases})


def coefficients(polynomial: Expr, x: Symbol) -> list[Expr] | None:
    """From the constant term up; None if it is not a polynomial in x."""
    if not polynomial.has(x):
        return [polynomial]
    if not polynomial.is_polynomial(x):
        return None
    names: dict[Expr, Symbol] = {}
    ring = sympy.Poly(_masked(polynomial, x, names), x)
    back = {symbol: part for part, symbol in names.items()}
    return [c.xreplace(back) for c in reversed(ring.all_coeffs())]


def _masked(expr: Expr, x: Symbol, names: dict[Expr, Symbol]) -> Expr:
    """Hides the constant parts, which SymPy would otherwise multiply out."""
    if expr.is_Rational or expr.is_Symbol:
        return expr
    if not expr.has(x):
        return names.setdefault(expr, sympy.Dummy())
    return expr.func(*[_masked(part, x, names) for part in expr.args])


def line(expr: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """The slope and the constant term, if `expr` is of the first degree in x."""
    found = coefficients(expr, x)
    return (found[1], found[0]) if found is not None and len(found) == 2 else None


def terms(expr: Expr, x: Symbol) -> list[Expr]:
    """Its terms once multiplied out, except that polynomials in x are left as they are."""
    if expr.is_polynomial(x) and not (expr.is_Add and has_high_power(expr)):
        return [expr]
    if expr.is_Add:
        return [term for part in expr.args for term in terms(part, x)]
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 1 and expr.base.is_Add:
        if math.comb(len(expr.base.args) + int(expr.exp) - 1, int(expr.exp)) > _MOST_TERMS:
            raise _too_many_terms()
        return terms(sympy.expand_multinomial(expr, deep=False), x)
    if not expr.is_Mul:
        return [expr]
    each = [terms(part, x) for part in expr.args]
    if math.prod(map(len, each)) > _MOST_TERMS:
        raise _too_many_terms()
    return [sympy.Mul(*choice) for choice in itertools.product(*each)]


def _too_many_terms() -> Undecided:
    return Undecided(f"A formula here has more than the limit of {_MOST_TERMS:,} terms.")


def products(expr: Expr, x: Symbol, known: Known) -> list[Product]:
    """`expr` as a sum of Products, no two with the same curve; may fork on a sign."""
    if expr.has(sympy.sin, sympy.cos):
        expr = TR8(sympy.expand_mul(expr))  # A product of waves is a sum of waves.
    found: dict[Hashable, Product] = {}
    for term in terms(expr, x):
        deadline.check()
        product = _product(term, x, known)
        key = (frozenset(product.powers.items()), product.exponent, product.rest)
        if key in found:
            product = replace(product, coefficient=product.coefficient + found[key].coefficient)
        found[key] = product
    return [product for product in found.values() if product.coefficient != 0]


def _product(term: Expr, x: Symbol, known: Known) -> Product:
    coefficient, exponent, rest = sympy.S.One, sympy.S.Zero, []
    powers: dict[Expr, Expr] = {}
    for base, power in _factors(term, sympy.S.One, x, known):
        if not base.has(x) and not power.has(x):
            coefficient *= base**power
        elif base is sympy.E:
            exponent += power
        elif not base.has(x) and known.sign(base) > 0:
            exponent += power * sympy.log(base)
        elif power.has(x) or not base.is_polynomial(x):
            rest.append(base**power)
        else:
            like = next((b for b in powers if _ratio(base, b, x) is not None), base)
            if like != base and not powers[like].is_Integer and power.is_Integer:
                coefficient, base = coefficient * _ratio(base, like, x) ** power, like
            elif like != base and powers[like].is_Integer:
                coefficient *= _ratio(like, base, x) ** powers[like]
                power += powers.pop(like)
            powers[base] = powers.get(base, 0) + power
    if (found := coefficients(exponent, x)) is not None:
        coefficient *= sympy.exp(found[0])
        exponent = sympy.Add(*[polynomials.tidy(c) * x**j for j, c in enumerate(found) if j])
    powers = {base: power for base, power in powers.items() if power != 0}
    others = sympy.Mul.make_args(sympy.Mul(*rest)) if rest else ()
    return Product(x, coefficient, powers, exponent, others)


def _ratio(first: Expr, second: Expr, x: Symbol) -> Expr | None:
    """first/second, if that is free of x."""
    if first == second:
        return sympy.S.One
    ratio = None if has_high_power(first * second) else polynomials.tidy(first / second)
    return None if ratio is None or ratio.has(x) else ratio


def _factors(expr: Expr, power: Expr, x: Symbol, known: Known) -> Iterator[tuple[Expr, Expr]]:
    """Bases and exponents of expr**power. Under a power that is not whole, bases are positive."""
    if not expr.has(x):
        yield expr, power
    elif expr.is_Mul and power.is_Integer:
        for part in expr.args:
            yield from _factors(part, power, x, known)
    elif isinstance(expr, sympy.exp):
        yield sympy.E, expr.args[0] * power
    elif expr.is_Pow and (power.is_Integer or known.sign(expr.base) > 0):
        yield from _factors(expr.base, expr.exp * power, x, known)
    elif expr.is_Mul or (expr.is_Add and _is_worth_factoring(expr, power, x)):
        factored = expr if expr.is_Mul else polynomials.tidy(expr)
        constant, moving = factored.as_independent(x, as_Add=False)
        for part in (constant, *sympy.Mul.make_args(moving)):
            base, inner = part.as_base_exp() if part.has(x) else (part, sympy.S.One)
            side = 1 if power.is_Integer else known.sign(base) or 1
            yield side * base, inner * power
    else:
        yield expr, power


def _is_worth_factoring(total: Expr, power: Expr, x: Symbol) -> bool:
    """The root of a quadratic has rules of its own, and a polynomial needs no factors."""
    if has_high_power(total) or (power.is_Integer and power > 0):
        return False
    degree = len(coefficients(total, x) or ()) - 1
    if degree == 2 and power.is_Rational and power.q == 2:
        return False
    return degree != 1
