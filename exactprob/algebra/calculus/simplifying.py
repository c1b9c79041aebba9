"""Writes a formula compactly, by steps that always end: powers, factorials, then factors."""

import math
from collections.abc import Iterator

import sympy
from sympy import Expr, Symbol

from exactprob.algebra import polynomials
from exactprob.algebra.calculus import factorials
from exactprob.algebra.calculus.constraints import NOT_NEGATIVE, POSITIVE
from exactprob.algebra.calculus.factorials import as_gammas, lowest_gammas, size
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.sign_rules import HIGHEST_EXPANDED, has_high_power
from exactprob.algebra.normal import Phi, with_phi

_FAR_TAIL = 8
_ENDLESS = (sympy.oo, -sympy.oo, sympy.nan, sympy.zoo)


def simplified(expr: Expr, known: Known) -> Expr:
    """An equal formula, which is 0 for most formulas that vanish identically."""
    if expr.is_Add and len(endless := [t for t in expr.args if t.has(*_ENDLESS)]) == 1:
        return endless[0] if endless[0].is_Atom else expr
    if expr.is_Atom or expr.has(*_ENDLESS):
        return expr
    if masks := {power: sympy.Dummy() for power in expr.atoms(sympy.Pow) if power.base == 0}:
        # The laws of exponents fail here: 0^(1 - k) is not 0 times 0^-k.
        masked = simplified(expr.xreplace(masks), known)
        return masked.xreplace({mask: power for power, mask in masks.items()})
    expr = _one_tail(_with_tidy_arguments(with_phi(expr), known))
    generators = _Generators(known)
    fraction = polynomials.tidy(generators.put_in(lowest_gammas(as_gammas(expr))))
    product = _gathered(fraction, generators, known)
    if product.is_number or (expr.has(sympy.exp, Phi) or generators.powers):
        options = [*_spread(fraction, generators, known), product]
        over_a_sum = any(part.is_Add for part in sympy.Mul.make_args(sympy.denom(product)))
        return options[0] if product.is_number and not over_a_sum else min(options, key=size)
    return expr if expr.free_symbols and 2 * size(expr) < size(product) else product


def _with_tidy_arguments(expr: Expr, known: Known) -> Expr:
    if not expr.args or isinstance(expr, sympy.Piecewise):
        return expr
    parts = [_with_tidy_arguments(part, known) for part in expr.args]
    if isinstance(expr, Phi):
        return Phi(simplified(parts[0], known))
    if isinstance(expr, sympy.log):
        return sympy.Add(*[n * sympy.log(base) for base, n in positive_factors(parts[0], known)])
    if isinstance(expr, sympy.Abs) and (side := _side(parts[0], known)):
        return side * parts[0]
    if isinstance(expr, sympy.floor) and (step := _only_step(parts[0], known)) is not None:
        return step
    if isinstance(expr, sympy.Function) and not isinstance(expr, sympy.exp):
        parts = [min(p.expand(), simplified(p, known), key=size) for p in parts]
    return expr.func(*parts)


def _only_step(expr: Expr, known: Known) -> Expr | None:
    """The floor of a line in one symbol, if what is known leaves it a single value."""
    if len(expr.free_symbols) != 1 or not expr.diff(x := next(iter(expr.free_symbols))).is_Rational:
        return None
    low, high = known.extent(x)
    if low is None or high is None:
        return None
    step = sympy.floor(expr.xreplace({x: sympy.S(low + high) / 2}))
    fits = known.surely(expr - step, NOT_NEGATIVE) and known.surely(step + 1 - expr, POSITIVE)
    return step if fits else None


def _side(expr: Expr, known: Known) -> int:
    return next((side for side in (1, -1) if known.surely(side * expr, NOT_NEGATIVE)), 0)


def _one_tail(expr: Expr) -> Expr:
    """Not both Phi(z) and Phi(-z). Tables have z > 0; far out, only z < 0 keeps its digits."""
    turned: dict[Expr, Expr] = {}
    kept: list[Expr] = []
    for each in sorted(expr.atoms(Phi), key=lambda each: (size(each), str(each))):
        z = each.args[0]
        if z.is_number:
            twin = Phi(-z) if bool(z < 0) != bool(abs(z) > _FAR_TAIL) else None
        else:
            twin = next((p for p in kept if polynomials.tidy(p.args[0] + z) == 0), None)
        if twin is None:
            kept.append(each)
        else:
            turned[each] = 1 - twin
    return expr.xreplace(turned)


def positive_factors(expr: Expr, known: Known) -> Iterator[tuple[Expr, Expr]]:
    """Bases and exponents whose product is `expr`. Factors of unknown sign stay together."""
    rest = sympy.S.One
    content, primitive = (expr if has_high_power(expr) else polynomials.tidy(expr)).primitive()
    for factor in (content, *sympy.Mul.make_args(primitive)):
        base, power = (factor, 1) if factor.is_Rational else factor.as_base_exp()
        side = _side(base, known) if base != 0 else 0
        if not side or (side < 0 and not sympy.S(power).is_Integer):
            rest *= factor
            continue
        rest *= side**power
        if base.is_Rational and max(abs(base.p), base.q) < 10**12:
            for prime, times in sympy.factorrat(abs(base)).items():
                yield sympy.Integer(prime), times * power
        else:
            yield side * base, power
    if rest != 1:
        yield rest, 1


class _Generators:
    """Stands a symbol for each power that is not a small whole one, so that they can cancel."""

    def __init__(self, known: Known) -> None:
        self.known = known
        self.powers: dict[tuple[Expr, Expr], Symbol] = {}

    def put_in(self, expr: Expr) -> Expr:
        parts: dict[Expr, tuple[Expr, list[tuple[Expr, Expr, Expr]]]] = {}
        steps: dict[tuple[Expr, Expr], Expr] = {}
        for power in self._outermost(expr):
            parts[power] = self._split(power)
            for base, monomial, times in parts[power][1]:
                steps[base, monomial] = sympy.gcd(steps.get((base, monomial), 0), times)
        symbols = {}
        for power, (whole, pieces) in parts.items():
            for base, monomial, times in pieces:
                step = steps[base, monomial]
                if abs(times / step) > HIGHEST_EXPANDED:
                    step = abs(times)
                key = (base, monomial * step)
                whole *= self.powers.setdefault(key, sympy.Dummy()) ** (times / step)
            symbols[power] = whole
        return expr.xreplace(symbols)

    def _outermost(self, expr: Expr) -> Iterator[Expr]:
        if isinstance(expr, sympy.exp) or expr is sympy.E:
            yield expr
        elif expr.is_Pow and not expr.exp.is_Integer:
            if not (expr.base.is_Rational and expr.exp.is_Rational):
                yield expr
        elif expr.is_Pow and expr.base.is_Add and abs(expr.exp) > HIGHEST_EXPANDED:
            yield expr
        elif expr.is_Add or expr.is_Mul or expr.is_Pow:
            for part in expr.args:
                yield from self._outermost(part)

    def _split(self, power: Expr) -> tuple[Expr, list[tuple[Expr, Expr, Expr]]]:
        """A small whole power, and the base, monomial and coefficient of each part left."""
        base, exponent = power.as_base_exp()
        if exponent.is_Integer and base is not sympy.E:
            return sympy.S.One, [(base, abs(exponent), sympy.sign(exponent))]
        whole, pieces = sympy.S.One, []
        for factor, times in positive_factors(base, self.known):
            total = exponent * times
            if total.is_polynomial():
                slopes = total.expand().as_coefficients_dict()
            else:
                slope, monomial = polynomials.tidy(total).as_coeff_Mul()
                slopes = {monomial: slope}
            for monomial, slope in slopes.items():
                if monomial == 1 and factor.is_Rational:
                    whole *= factor**slope
                    continue
                if monomial == 1 and factor is not sympy.E and abs(slope) <= HIGHEST_EXPANDED:
                    whole, slope = whole * factor ** (slope // 1), slope % 1
                if slope:
                    pieces.append((factor, monomial, slope))
        return whole, pieces

    def taken_out(self, expr: Expr) -> Expr:
        return expr.xreplace({symbol: base**power for (base, power), symbol in self.powers.items()})


def _spread(fraction: Expr, generators: _Generators, known: Known) -> Iterator[Expr]:
    """With one term for each product of generators, as in 1 - (1 + x) exp(-x)."""
    special = {*generators.powers.values(), *fraction.atoms(Phi, sympy.log, sympy.atan)}
    if fraction.is_number:
        special |= fraction.atoms(sympy.Pow, sympy.NumberSymbol)
    sums = [f for f in sympy.Mul.make_args(fraction) if f.is_Add and f.has(*special)]
    if not sums or math.prod(len(each.args) for each in sums) > 200:
        return
    rest = sympy.Mul(*[f for f in sympy.Mul.make_args(fraction) if f not in sums])
    slopes = polynomials.collected(sympy.expand_mul(sympy.Mul(*sums), deep=False), *special)
    plain, special_part = rest.as_independent(*special, as_Add=False)
    for outside, inside in (sympy.S.One, rest), (plain, special_part):
        terms = [polynomials.tidy(inside * slope * curve) for curve, slope in slopes.items()]
        total = sympy.Add(*[_gathered(term, generators, known) for term in terms])
        yield _gathered(outside, generators, known) * total


def _gathered(fraction: Expr, generators: _Generators, known: Known) -> Expr:
    """One power of each base, with factors taken back into gammas, and those as factorials."""
    coefficient, factors = fraction.as_coeff_mul()
    powers: dict[Expr, Expr] = {}
    bases = {base for base, _ in generators.powers}
    for factor in factors:
        base, power = generators.taken_out(factor).as_base_exp()
        is_sum = base.is_Add and power.is_Integer
        if is_sum and (-base in bases or (base not in bases and _reads_better(-base, known))):
            base, coefficient = -base, coefficient * (-1) ** power
        powers[base] = powers.get(base, 0) + power
    unsigned = [b for b, n in powers.items() if b.is_Add and n.is_odd and not _side(b, known)]
    if coefficient < 0 and unsigned:
        powers[-unsigned[0]], coefficient = powers.pop(unsigned[0]), -coefficient
    factorials.absorb(powers)
    parts = [factorials.as_factorials(powers, known)]
    alike: dict[Expr, Expr] = {}
    for base, power in powers.items():
        if base.is_Rational and not power.is_Rational:
            whole, power = power.as_coeff_Add()
            slope, power = power.as_content_primitive()
            if power.could_extract_minus_sign():
                slope, power = -slope, -power
            if slope.is_Integer:
                coefficient *= base**whole
                alike[power] = alike.get(power, 1) * base**slope
                continue
            power = whole + slope * power
        parts.append(base**power)
    return sympy.Mul(coefficient, *parts, *[base**power for power, base in alike.items()])


def _reads_better(total: Expr, known: Known) -> bool:
    return known.surely(total, POSITIVE) or (total.is_polynomial() and _side(total, known) > 0)
