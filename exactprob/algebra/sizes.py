"""SymPy's powers and factorials, refused before they start where no time limit could stop them."""

import math
from fractions import Fraction

import flint
import sympy

from exactprob.algebra import numbers
from exactprob.errors import Undecided, Undefined

_LARGEST_FACTORIAL = 100_000


def power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    base, exponent = sympy.S(base), sympy.S(exponent)
    if base == 0 and exponent.is_negative:
        raise Undefined("This divides by zero.")
    if base.is_Rational and exponent.is_Integer:
        exact = numbers.power(Fraction(base), int(exponent))
        return sympy.Rational(exact.numerator, exact.denominator)
    return base ** (exponent if base in (0, 1) else modest(exponent))


def modest(exponent: sympy.Expr) -> sympy.Expr:
    """SymPy would never finish comparing exp(exp(exp(100))) with anything."""
    if exponent.is_number and exponent.is_finite and abs(exponent.evalf(3)) > numbers.MOST_DIGITS:
        raise Undecided(f"An exponent here is above the limit of {numbers.MOST_DIGITS:,}.")
    return exponent


def countable(size: sympy.Expr, function: str) -> sympy.Expr:
    """The number of factors or terms that `function` would work through."""
    size = sympy.S(size)
    if size.is_Rational and size > _LARGEST_FACTORIAL:
        raise Undecided(
            f"This needs {function} of a number above the limit of {_LARGEST_FACTORIAL:,}.\n"
            "Use smaller counts, or a symbol for the count."
        )
    return size


def factorial(n: sympy.Expr) -> sympy.Expr:
    return sympy.factorial(countable(n, "the factorial"))


def gamma(x: sympy.Expr) -> sympy.Expr:
    return sympy.gamma(countable(x, "gamma"))


def binomial(n: sympy.Expr, k: sympy.Expr) -> sympy.Expr:
    n, k = sympy.S(n), sympy.S(k)
    fewer = min(k, n - k) if n.is_Integer and k.is_Integer and n >= 0 else k
    countable(fewer, "the factorial")
    if not (n.is_Integer and k.is_Integer and 0 <= k <= n):
        return sympy.binomial(n, k)
    if fewer * math.log10(int(n) + 1) > numbers.MOST_DIGITS:
        raise Undecided(f"A count here has more than the limit of {numbers.MOST_DIGITS:,} digits.")
    ordered = flint.fmpz(int(n - fewer) + 1).rising(int(fewer))
    return sympy.Integer(int(ordered // flint.fmpz.fac_ui(int(fewer))))
