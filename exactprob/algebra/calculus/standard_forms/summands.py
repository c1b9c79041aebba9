"""A term of a series as a geometric part, a polynomial, gammas and poles; and short sums."""

import itertools
import math
from dataclasses import dataclass

import flint
import sympy
from sympy import Expr, S, Symbol, gamma

from exactprob.algebra import deadline, polynomials
from exactprob.algebra.calculus.factorials import as_gammas, lowest_gammas
from exactprob.algebra.calculus.standard_forms.power_products import coefficients, line
from exactprob.errors import Undecided

MOST_TERMS, MOST_NUMBERS = 2_000, 50_000
_MOST_DIGITS = 100_000


@dataclass(frozen=True)
class Summand:
    """coefficient * ratio**k * polynomial, times each of `gammas` and `poles` to its power.

    A gamma is keyed by the slope and constant of its argument, and the pole k + c by c.
    """

    k: Symbol
    coefficient: Expr
    ratio: Expr
    polynomial: Expr
    gammas: dict[tuple[Expr, Expr], Expr]
    poles: dict[Expr, Expr]

    def constants(self, slope: int, side: int) -> list[Expr]:
        """Those of the gammas with this slope, above the line (side 1) or below it (-1)."""
        return [c for (s, c), n in self.gammas.items() if s == slope for _ in range(n * side)]


def summand(term: Expr, k: Symbol) -> Summand | None:
    for choice in term.atoms(sympy.binomial):
        _require_modest(gamma(k), [choice.args[0]])
    coefficient, ratio, polynomial = S.One, S.One, S.One
    gammas: dict[tuple[Expr, Expr], Expr] = {}
    poles: dict[Expr, Expr] = {}
    for factor in _factors(lowest_gammas(as_gammas(term), k), k):
        base, power = factor.as_base_exp()
        if not factor.has(k):
            coefficient *= factor
        elif not base.has(k) and (straight := line(power, k)):
            if base == 0 and not (straight[0].is_positive and straight[1] == 0):
                return None
            _require_short(base, straight[1])
            ratio, coefficient = ratio * base ** straight[0], coefficient * base ** straight[1]
        elif factor.is_polynomial(k):
            polynomial *= factor
        elif not power.is_Integer:
            return None
        elif isinstance(base, gamma) and (key := line(base.args[0], k)) and key[0].is_Integer:
            gammas[key] = gammas.get(key, 0) + power
        elif straight := line(base, k):
            coefficient *= straight[0] ** power
            pole = polynomials.tidy(straight[1] / straight[0]).expand()
            poles[pole] = poles.get(pole, 0) + power
        else:
            return None
    in_order = sorted(poles, key=sympy.default_sort_key)
    for pole, slope in itertools.product(in_order * len(poles), (1, -1)):
        # 1/(u gamma(u)) is 1/gamma(u + 1), where u is k + pole or its negative.
        while poles[pole] and gammas.get((slope, slope * pole), 0) < 0:
            poles[pole], coefficient = poles[pole] + 1, coefficient * slope
            gammas[slope, slope * pole] += 1
            gammas[slope, slope * pole + 1] = gammas.get((slope, slope * pole + 1), 0) - 1
    gammas, poles = ({key: n for key, n in each.items() if n} for each in (gammas, poles))
    return Summand(k, coefficient, ratio, polynomial, gammas, poles)


def _factors(term: Expr, k: Symbol) -> list[Expr]:
    found = []
    for factor in sympy.Mul.make_args(term):
        below = factor.is_Pow and factor.exp.is_Integer and factor.exp < 0 and factor.has(k)
        found += sympy.Mul.make_args(polynomials.tidy(factor) if below else factor)
    return list(sympy.Mul.make_args(sympy.Mul(*found)))


def substituted(expr: Expr, k: Expr, value: Expr) -> Expr:
    """`expr` at k = value, refused before it starts if that would make too long a number."""
    is_large = value.is_number and abs(value) > 1_000
    if is_large or any(abs(n) > 1_000 for n in expr.atoms(sympy.Integer)):
        for part in expr.atoms(sympy.Pow, gamma, sympy.factorial, sympy.binomial):
            if part.has(k):
                _require_modest(part, [argument.xreplace({k: value}) for argument in part.args])
    return expr.xreplace({k: value})


def _require_modest(part: Expr, arguments: list[Expr]) -> None:
    if part.is_Pow:
        _require_short(*arguments)
    elif all(argument.is_Rational for argument in arguments):
        n, size = arguments[0], arguments[-1]
        _require_short(abs(n) + 2, min(size, n - size) if len(arguments) == 2 else size)


def _require_short(base: Expr, power: Expr) -> None:
    exact = base.is_Rational and base != 0 and power.is_Rational
    if exact and abs(power) * math.log10(max(abs(base.p), base.q)) > _MOST_DIGITS:
        raise Undecided(
            f"The exact answer would need numbers of more than {_MOST_DIGITS:,} digits.\n"
            "Use smaller counts, or the Poisson or Normal law that approximates this one."
        )


def term_by_term(expr: Expr, k: Symbol, low: Expr, count: int) -> Expr | None:
    """The sum of `count` terms from `low` on; None if they are too many."""
    if count > 40 and low.is_Integer and count <= MOST_NUMBERS:
        parsed = summand(expr, k)
        if parsed is not None and (quick := _by_ratios(parsed, int(low), count)) is not None:
            return quick
    if count > MOST_TERMS:
        return None
    found = []
    for step in range(count):
        deadline.check()
        found.append(substituted(expr, k, low + step))
    return sympy.Add(*found)


def _by_ratios(term: Summand, low: int, count: int) -> Expr | None:
    """Horner's rule on the ratio of each term to the one before, in whole numbers."""
    k, slopes = term.k, coefficients(term.polynomial, term.k) or []
    numbers = [term.ratio, *slopes, *[c for _, c in term.gammas]]
    if term.poles or not all(number.is_Rational for number in numbers):
        return None
    for slope, c in term.gammas:
        if abs(slope) != 1 or min(slope * low, slope * (low + count - 1)) + c <= 0:
            return None
    polynomial = flint.fmpq_poly([flint.fmpq(c.p, c.q) for c in slopes])
    steps = [(int(s), flint.fmpq(c.p, c.q), int(n)) for (s, c), n in term.gammas.items()]
    above, below = flint.fmpz(0), flint.fmpz(1)
    for j in reversed(range(low, low + count)):
        deadline.check()
        ratio = flint.fmpq(term.ratio.p, term.ratio.q) if above else flint.fmpq(0)
        for slope, c, n in steps if above else ():
            ratio *= (j + c) ** n if slope > 0 else (c - j - 1) ** -n
        here = polynomial(j)
        below *= ratio.q
        above, below = above * (ratio.p * here.q) + below * here.p, below * here.q
    total = flint.fmpq(above, below)
    first = sympy.Mul(term.ratio**k, *[gamma(s * k + c) ** n for (s, c), n in term.gammas.items()])
    start = term.coefficient * substituted(first, k, sympy.Integer(low))
    return start * sympy.Rational(int(total.p), int(total.q))
