"""Rational functions as flint polynomials, and the way back to factored SymPy."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import flint
import sympy

from exactprob.algebra import costly, deadline
from exactprob.algebra.numbers import Exact
from exactprob.errors import Undecided

Weight: TypeAlias = Any
"""An int, or a polynomial of one Ring with integer coefficients."""

MOST_TERMS = 20_000
MOST_WORK = 30_000_000
_MOST_HELD = 1_000_000
_MOST_DEGREE = 100_000
_FACTORED_TERMS, _FACTORED_DEGREE = 2_000, 200


class Ring:
    """Polynomials in the atoms of some formulas: their symbols, and parts such as exp(-2).

    Atoms are treated as unrelated, so only `is_zero` knows that sqrt(2)**2 - 2 is zero.
    """

    def __init__(self, formulas: Iterable[sympy.Expr] = ()) -> None:
        atoms = {atom for formula in formulas for atom in _atoms(formula)}
        self.atoms = sorted(atoms, key=sympy.default_sort_key)
        self._known: dict[sympy.Expr, tuple[Weight, Weight]] = {}
        if atoms:
            context = flint.fmpz_mpoly_ctx.get(("x", len(atoms)), "lex")
            self._known = {a: (x, 1) for a, x in zip(self.atoms, context.gens(), strict=True)}

    def fraction(self, value: Exact | sympy.Expr) -> tuple[Weight, Weight]:
        """The numerator and denominator of an int, a Fraction or one of the formulas."""
        if not isinstance(value, sympy.Expr) or value.is_Rational:
            return value.numerator, value.denominator
        if value not in self._known:
            self._known[value] = self._built(value)
        return self._known[value]

    def _built(self, value: sympy.Expr) -> tuple[Weight, Weight]:
        deadline.check()
        if value.is_Add:
            numerators, denominator = self.over_one_denominator(value.args)
            return sum(numerators), denominator
        if value.is_Mul:
            above, below = zip(*map(self.fraction, value.args), strict=True)
            return product(above), product(below)
        above, below = self.fraction(value.base)[:: 1 if value.exp > 0 else -1]
        return _power(above, abs(int(value.exp))), _power(below, abs(int(value.exp)))

    def over_one_denominator(
        self, values: Iterable[Exact | sympy.Expr]
    ) -> tuple[list[Weight], Weight]:
        """The numerators of the values over their least common denominator, and that."""
        pairs = list(map(self.fraction, values))
        common: Weight = math.lcm(*{below for _, below in pairs if type(below) is int})
        for polynomial in [below for _, below in pairs if terms(below)] if self.atoms else []:
            shared = costly.gcd(polynomial, polynomial * 0 + common)
            common = product([common, polynomial // shared])
        return [above * (common // below) for above, below in pairs], common

    def is_zero(self, weight: Weight) -> bool:
        """Whether it is zero whatever the symbols are."""
        if weight == 0 or type(weight) is int or all(atom.is_Symbol for atom in self.atoms):
            return bool(weight == 0)
        value = self._expanded(weight)
        with suppress(sympy.PrecisionExhausted):
            if value.is_number and value.evalf(15, strict=True).is_Float:
                return False
        value = sympy.expand(value)
        return bool(value == 0 or (value.is_number and value.equals(0)))

    def quotient(self, above: Sequence[Weight], below: Sequence[Weight]) -> sympy.Expr:
        """One product over another, in lowest terms and factored."""
        if not self.atoms:
            return _rational(math.prod(above), math.prod(below))
        if any(map(self.is_zero, above)):
            return sympy.S.Zero
        sides: list[list[Weight]] = [sorted([1, *side], key=terms) for side in (above, below)]
        if min(terms(side[-1]) for side in sides) > 1:
            shared = costly.gcd(sides[0][-1], sides[1][-1])
            sides = [[*side[:-1], side[-1] // shared] for side in sides]
        contents, powers = [1, 1], Counter[sympy.Expr]()
        for i, side in enumerate(sides):
            for weight in side:
                content, factors = _factored(weight)
                contents[i] *= content
                for factor, power in factors:
                    powers[self._expanded(factor)] += -power if i else power
        content = _rational(*contents)
        if content < 0 and (
            sums := [b for b, power in powers.items() if power % 2 and _minuses(b)]
        ):
            # g / (b + g - 1) reads better than -g / (1 - b - g).
            flipped = max(sums, key=_minuses)
            content, powers[-flipped] = -content, powers.pop(flipped)
        return sympy.Mul(content, *[base**power for base, power in powers.items()])

    def _expanded(self, polynomial: Weight) -> sympy.Expr:
        if len(polynomial) > MOST_TERMS:
            raise _too_long(len(polynomial), MOST_TERMS)
        monomials = []
        for powers, coefficient in polynomial.terms():
            deadline.check()
            atoms = [a ** int(n) for a, n in zip(self.atoms, powers, strict=True) if n]
            monomials.append(sympy.Mul(int(coefficient), *atoms))
        return sympy.Add(*monomials)


def _minuses(factor: sympy.Expr) -> int:
    return sum(term.could_extract_minus_sign() for term in sympy.Add.make_args(factor))


def tidy(formula: sympy.Expr) -> sympy.Expr:
    """A rational function in lowest terms, factored."""
    if formula.is_Atom:
        return formula
    ring = Ring([formula])
    above, below = ring.fraction(formula)
    return ring.quotient([above], [below])


def affine(formula: sympy.Expr, *symbols: sympy.Symbol) -> list[sympy.Expr] | None:
    """Each symbol's slope and then the constant, if the formula is a line with rational slopes."""
    line = formula.as_poly(*symbols)
    if line is None or line.total_degree() > 1:
        return None
    *slopes, constant = map(line.coeff_monomial, (*symbols, 1))
    return [*slopes, constant] if all(slope.is_Rational for slope in slopes) else None


def collected(total: sympy.Expr, *parts: sympy.Expr) -> dict[sympy.Expr, sympy.Expr]:
    """The coefficient in a sum of each product that holds some of `parts`, and of 1."""
    slopes: dict[sympy.Expr, sympy.Expr] = {}
    for term in sympy.Add.make_args(total):
        slope, curve = term.as_independent(*parts, as_Add=False)
        slopes[curve] = slopes.get(curve, 0) + slope
    return slopes


def terms(weight: Weight) -> int:
    return 0 if type(weight) is int else len(weight)


def product(weights: Iterable[Weight]) -> Weight:
    result = 1
    for weight in weights:
        check_work(terms(result) * terms(weight))
        result = result * weight
    return result


def check_work(products: int, held: int = 0) -> None:
    """Refuse a multiplication of polynomials, which nothing could stop once it starts."""
    if held > _MOST_HELD:
        raise _too_long(held, _MOST_HELD)
    if products > MOST_WORK:
        raise _too_long(products, MOST_WORK)


def _too_long(size: int, limit: int) -> Undecided:
    return Undecided(
        f"A formula here would have up to {size:,} terms, and the limit is {limit:,}.\n"
        "Put numbers for some of the symbols."
    )


def _atoms(formula: sympy.Expr) -> Iterator[sympy.Expr]:
    if formula.is_Add or formula.is_Mul:
        for part in formula.args:
            yield from _atoms(part)
    elif formula.is_Pow and formula.exp.is_Integer and abs(formula.exp) <= _MOST_DEGREE:
        yield from _atoms(formula.base)
    elif not formula.is_Rational:
        yield formula


def _power(base: Weight, exponent: int) -> Weight:
    if terms(base) > 1:
        by_terms = math.comb(exponent + terms(base) - 1, exponent)
        by_degree = math.prod(int(degree) * exponent + 1 for degree in base.degrees())
        # Each coefficient grows with the exponent too.
        check_work(min(by_terms, by_degree) * exponent)
    return base**exponent


def _rational(above: int, below: int) -> sympy.Rational:
    if below.bit_length() < 2_000:
        return sympy.Rational(above, below)
    # Python's own gcd takes quadratic time.
    lowest = flint.fmpq(above, below)
    return sympy.Rational(int(lowest.p), int(lowest.q))


def _factored(weight: Weight) -> tuple[int, list[tuple[Weight, int]]]:
    """Each factor's lowest term is positive, so that it reads 1 - p rather than p - 1."""
    if type(weight) is int:
        return weight, []
    if len(weight) > MOST_TERMS * 10:
        raise _too_long(len(weight), MOST_TERMS * 10)
    small = len(weight) <= _FACTORED_TERMS and weight.total_degree() <= _FACTORED_DEGREE
    content, factors = costly.factor(weight) if small else costly.factor_squarefree(weight)
    signed = []
    for factor, power in factors:
        _, lowest = min(factor.terms(), key=lambda term: sum(term[0]))
        signed.append((factor if lowest > 0 else -factor, int(power)))
        content *= 1 if lowest > 0 else (-1) ** int(power)
    return int(content), signed
