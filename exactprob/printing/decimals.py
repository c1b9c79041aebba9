"""Chooses the digits in which a number is shown."""

import math
from fractions import Fraction

import sympy

from exactprob.algebra import numbers
from exactprob.errors import Undefined
from exactprob.model.expressions import Number
from exactprob.printing.style import Style, current_style

_POSITIONAL = range(-7, 15)
_LONGEST_DECIMAL = 12
_LONGEST_FRACTION, _LONGEST_WHOLE, _SPARE_DIGITS = 20, 40, 5


def spelling(number: Number, style: Style) -> str:
    """The number as it was written; else a fraction, or a short decimal if the style asks."""
    if number.written:
        return number.written
    value = number.value
    if value.denominator == 1:
        return numbers.digits(value.numerator)
    places = numbers.decimal_places(value) if style.numbers == "decimals" else None
    if places is not None and places <= _LONGEST_DECIMAL:
        return numbers.as_decimal(value, places)
    return f"{numbers.digits(value.numerator)}/{numbers.digits(value.denominator)}"


def is_long(node: object, style: Style) -> bool:
    """Whether it is a number with more digits than a reader can take in."""
    if not isinstance(node, Number):
        return False
    longest = _LONGEST_WHOLE if node.value.denominator == 1 else _LONGEST_FRACTION
    written = spelling(node, style)
    if "." in written:
        return len(written.replace(".", "").lstrip("-0")) > style.digits + _SPARE_DIGITS
    return len(written) > max(longest, 2 * style.digits)


def magnitude(value: numbers.Exact) -> int:
    """The power of ten of the leading digit of a value that is not zero."""
    size = abs(Fraction(value))
    guess = math.floor(math.log10(size.numerator) - math.log10(size.denominator))
    unit = Fraction(10) ** guess
    return guess + (size >= 10 * unit) - (size < unit)


def significant(value: numbers.Exact, digits: int) -> numbers.Exact:
    """`value` to so many significant digits, with halves going away from zero."""
    return numbers.rounded(value, digits - 1 - magnitude(value)) if value else 0


def approximation(value: Number | numbers.Exact | sympy.Expr, digits: int = 60) -> numbers.Exact:
    """A rational itself, and any other real SymPy number to `digits` significant digits."""
    if isinstance(value, Number):
        return value.value
    if isinstance(value, int | Fraction):
        return value
    if value.is_Rational:
        return Fraction(value.p, value.q)
    close = value.evalf(digits, maxn=20 * digits)
    if close == 0:
        return 0
    if not close.is_Float:
        raise Undefined(f"{value} has no decimal, as it is not a finite real number.")
    negative, mantissa, exponent, _ = close._mpf_
    return (-1 if negative else 1) * numbers.power(2, int(exponent)) * int(mantissa)


def rounded(value: Number | numbers.Exact | sympy.Expr, style: Style | None = None) -> Number:
    """A real number to the style's significant digits, never cutting a short whole part.

    >>> rounded(Fraction(1096, 7873)).written, rounded(Fraction(1, 4)).written
    ('0.1392', '0.25')
    >>> rounded(Fraction(1, 6**20)).written
    '2.735e-16'
    """
    digits = (style or current_style()).digits
    exact = approximation(value, digits + 30)
    if exact == 0:
        return Number(0, "0")
    power = magnitude(significant(exact, digits))
    shift = 0 if power in _POSITIONAL else power
    places = max(digits - 1 - power + shift, 0)
    near = numbers.rounded(exact, places - shift)
    mantissa = near / Fraction(10) ** shift
    if near == exact:
        places = numbers.decimal_places(mantissa) or 0
    return Number(near, numbers.as_decimal(mantissa, places) + (f"e{shift}" if shift else ""))
