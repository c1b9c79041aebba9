"""Writes a formula compactly, by steps that always end: powers, factorials, then factors."""

import math
from collections.abc import Iterator
from typing import Any

import sympy
from sympy import gamma

from exactprob.algebra import polynomials
from exactprob.algebra.calculus.known import NOT_NEGATIVE, POSITIVE, Known
from exactprob.algebra.normal import Phi, with_phi

_HIGHEST_EXPANDED = 40
_MOST_SHIFT = 200
_FAR_TAIL = 8


def simplified(expr: Any, known: Known) -> Any:
    """An equal formula, which is 0 for most formulas that vanish identically."""
    if expr.is_Atom or expr.has(sympy.oo, -sympy.oo, sympy.nan, sympy.zoo):
        return expr
    expr = _with_tidy_arguments(with_phi(expr), known)
    generators = _Generators(known)
    fraction = polynomials.tidy(generators.put_in(lowest_gammas(as_gammas(expr))))
    product = _gathered(fraction, generators, known)
    if product.is_number or (expr.has(sympy.exp, Phi) or generators.powers):
        spread = _spread(fraction, generators, known)
        if spread is not None and _size(spread) <= _size(product) + product.is_number:
            return spread
    return expr if expr.free_symbols and 2 * _size(expr) < _size(product) else product


def _size(expr: Any) -> int:
    return sum(1 for _ in sympy.preorder_traversal(expr))


def _with_tidy_arguments(expr: Any, known: Known) -> Any:
    if not expr.args or isinstance(expr, sympy.Piecewise):
        return expr
    parts = [_with_tidy_arguments(part, known) for part in expr.args]
    if isinstance(expr, Phi):
        return _normal_tail(simplified(parts[0], known))
    if isinstance(expr, sympy.log):
        return _logarithm(parts[0], known)
    if isinstance(expr, sympy.Abs) and (side := _side(parts[0], known)):
        return side * parts[0]
    if isinstance(expr, sympy.Function) and not isinstance(expr, sympy.exp):
        parts = [min(p.expand(), simplified(p, known), key=_size) for p in parts]
    return expr.func(*parts)


def _side(expr: Any, known: Known) -> int:
    return next((side for side in (1, -1) if known.surely(side * expr, NOT_NEGATIVE)), 0)


def _normal_tail(z: Any) -> Any:
    """Tables give Phi at positive numbers; far out, only a small Phi keeps its digits."""
    if z.is_number:
        turn = bool(z < 0) != bool(abs(z) > _FAR_TAIL)
    else:
        terms = sympy.Add.make_args(sympy.numer(z).expand())
        turn = min(terms, key=lambda t: (t.is_number, str(t).lstrip("-"))).as_coeff_Mul()[0] < 0
    return 1 - Phi(-z) if turn else Phi(z)


def _logarithm(argument: Any, known: Known) -> Any:
    factors = list(positive_factors(argument, known))
    return sympy.Add(*[power * sympy.log(base) for base, power in factors])


def positive_factors(expr: Any, known: Known) -> Iterator[tuple[Any, Any]]:
    """Bases and exponents whose product is `expr`. Factors of unknown sign stay together."""
    rest = sympy.S.One
    for factor in sympy.Mul.make_args(expr if has_high_power(expr) else polynomials.tidy(expr)):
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


def has_high_power(expr: Any) -> bool:
    return any(_is_high(power) for power in expr.atoms(sympy.Pow))


def _is_high(power: Any) -> bool:
    return bool(power.exp.is_Integer and abs(power.exp) > _HIGHEST_EXPANDED)


def as_gammas(expr: Any) -> Any:
    """With every factorial, binomial coefficient and beta function through gamma."""

    def choose(n: Any, k: Any) -> Any:
        for size in (k, sympy.expand(n - k)):
            if size.is_Integer and 0 <= size <= _MOST_SHIFT:
                return sympy.Mul(*[n - j for j in range(size)]) / math.factorial(size)
        return gamma(n + 1) / (gamma(k + 1) * gamma(sympy.expand(n - k + 1)))

    if not expr.has(sympy.binomial, sympy.factorial, sympy.beta):
        return expr
    expr = expr.replace(sympy.binomial, choose).replace(sympy.factorial, lambda n: gamma(n + 1))
    return expr.replace(sympy.beta, lambda a, b: gamma(a) * gamma(b) / gamma(a + b))


def lowest_gammas(expr: Any, *symbols: Any) -> Any:
    """Gammas whose arguments differ by whole numbers, all through the lowest of them.

    With `symbols`, only those that have one of them.
    """
    groups: dict[Any, dict[Any, Any]] = {}
    for each in expr.atoms(gamma):
        if symbols and not each.has(*symbols):
            continue
        shift, rest = each.args[0].expand().as_coeff_Add()
        groups.setdefault(rest + shift % 1, {})[each] = shift // 1
    lower = {}
    for start, shifts in groups.items():
        least = min(shifts.values())
        for each, shift in shifts.items():
            if shift - least <= _MOST_SHIFT:
                steps = [start + j for j in range(least, shift)]
                lower[each] = sympy.Mul(gamma(start + least), *steps)
    return expr.xreplace(lower)


class _Generators:
    """Stands a symbol for each power that is not a small whole one, so that they can cancel."""

    def __init__(self, known: Known) -> None:
        self.known = known
        self.powers: dict[tuple[Any, Any], Any] = {}

    def put_in(self, expr: Any) -> Any:
        parts: dict[Any, tuple[Any, list[tuple[Any, Any, Any]]]] = {}
        steps: dict[tuple[Any, Any], Any] = {}
        for power in self._outermost(expr):
            parts[power] = self._split(power)
            for base, monomial, times in parts[power][1]:
                steps[base, monomial] = sympy.gcd(steps.get((base, monomial), 0), times)
        symbols = {}
        for power, (whole, pieces) in parts.items():
            for base, monomial, times in pieces:
                step = steps[base, monomial]
                if abs(times / step) > _HIGHEST_EXPANDED:
                    step = abs(times)
                key = (base, monomial * step)
                whole *= self.powers.setdefault(key, sympy.Dummy()) ** (times / step)
            symbols[power] = whole
        return expr.xreplace(symbols)

    def _outermost(self, expr: Any) -> Iterator[Any]:
        if isinstance(expr, sympy.exp) or expr is sympy.E:
            yield expr
        elif expr.is_Pow and (not expr.exp.is_Integer or (_is_high(expr) and expr.base.is_Add)):
            if not (expr.base.is_Rational and expr.exp.is_Rational):
                yield expr
        elif expr.is_Add or expr.is_Mul or expr.is_Pow:
            for part in expr.args:
                yield from self._outermost(part)

    def _split(self, power: Any) -> tuple[Any, list[tuple[Any, Any, Any]]]:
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
                if monomial == 1 and factor is not sympy.E and abs(slope) <= _HIGHEST_EXPANDED:
                    whole, slope = whole * factor ** (slope // 1), slope % 1
                if slope:
                    pieces.append((factor, monomial, slope))
        return whole, pieces

    def taken_out(self, expr: Any) -> Any:
        return expr.xreplace({symbol: base**power for (base, power), symbol in self.powers.items()})


def _spread(fraction: Any, generators: _Generators, known: Known) -> Any:
    """As a sum with one term for each product of generators, as in 1 - (1 + x) exp(-x)."""
    special = {*generators.powers.values(), *fraction.atoms(Phi, sympy.log, sympy.atan)}
    if fraction.is_number:
        special |= fraction.atoms(sympy.Pow, sympy.NumberSymbol)
    sums = [f for f in sympy.Mul.make_args(fraction) if f.is_Add and f.has(*special)]
    if not sums or math.prod(len(each.args) for each in sums) > 200:
        return None
    rest = sympy.Mul(*[f for f in sympy.Mul.make_args(fraction) if f not in sums])
    slopes: dict[Any, Any] = {}
    for term in sympy.Add.make_args(sympy.expand_mul(sympy.Mul(*sums), deep=False)):
        slope, curve = term.as_independent(*special, as_Add=False)
        slopes[curve] = slopes.get(curve, 0) + slope
    terms = [polynomials.tidy(rest * slope * curve) for curve, slope in slopes.items()]
    return sympy.Add(*[_gathered(term, generators, known) for term in terms])


def _gathered(fraction: Any, generators: _Generators, known: Known) -> Any:
    """One power of each base, with factors taken back into gammas, and those as factorials."""
    coefficient, factors = fraction.as_coeff_mul()
    powers: dict[Any, Any] = {}
    bases = {base for base, _ in generators.powers}
    for factor in factors:
        base, power = generators.taken_out(factor).as_base_exp()
        if base.is_Add and power.is_Integer and base not in bases and _reads_better(-base, known):
            base, coefficient = -base, coefficient * (-1) ** power
        elif base.is_Add and power.is_Integer and -base in bases:
            base, coefficient = -base, coefficient * (-1) ** power
        powers[base] = powers.get(base, 0) + power
    _absorb(powers)
    parts = [_as_factorials(powers)]
    alike: dict[Any, Any] = {}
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


def _reads_better(total: Any, known: Known) -> bool:
    return known.surely(total, POSITIVE) or (total.is_polynomial() and _side(total, known) > 0)


def _absorb(powers: dict[Any, Any]) -> None:
    """x gamma(x) becomes gamma(x + 1), which has a value at more points."""
    pending = [base for base in powers if isinstance(base, gamma)]
    while pending:
        each = pending.pop()
        x, times = each.args[0], powers.get(each, 0)
        for side in (1, -1):
            if times and powers.get(side * x, sympy.S.Zero).is_Integer and x.free_symbols:
                if powers.get(side * x, 0) * times >= times**2:
                    powers[side * x] -= times
                    powers[sympy.S.NegativeOne] = powers.get(-1, sympy.S.Zero) + times * (side < 0)
                    powers[gamma(x + 1)] = powers.get(gamma(x + 1), 0) + powers.pop(each)
                    pending.append(gamma(x + 1))
                    break


def _as_factorials(powers: dict[Any, Any]) -> Any:
    """Takes the gammas of whole numbers out of `powers`, and gives them as a textbook would."""
    counts = [b for b, n in powers.items() if isinstance(b, gamma) and n.is_Integer]
    counts = sorted([b for b in counts if b.args[0].is_integer], key=sympy.default_sort_key)
    above, below = [], []  # type: list[Any], list[Any]
    for each in counts:
        times = powers.pop(each)
        (above if times > 0 else below).extend([each.args[0] - 1] * abs(times))
    result = sympy.S.One
    for top in above:
        k = next((k for k in sorted(below, key=_size) if _has_pair(below, k, top - k)), None)
        if k is None:
            result *= sympy.factorial(top)
        else:
            below.remove(k)
            below.remove(sympy.expand(top - k))
            result *= sympy.binomial(top, k)
    while below:
        k = below.pop(below.index(min(below, key=_size)))
        rest = next((other for other in below if (k + other).is_Integer and k + other > 0), None)
        if rest is None:
            result /= sympy.factorial(k)
        else:
            below.remove(rest)
            result *= sympy.binomial(k + rest, k) / sympy.factorial(k + rest)
    return result


def _has_pair(items: list[Any], first: Any, second: Any) -> bool:
    return items.count(sympy.expand(second)) > (first == sympy.expand(second))
