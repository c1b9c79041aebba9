from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob.algebra.normal import Phi
from exactprob.model.expressions import Number
from exactprob.printing import Style, latex, rounded, text


@given(st.integers(-999, 999), st.integers(1, 10**6), st.integers(0, 40), st.integers(3, 9))
def test_rounding_agrees_with_the_decimal_module(above, below, shift, digits):
    below *= 10**shift
    expected = Context(digits, ROUND_HALF_UP).divide(Decimal(above), Decimal(below))
    number = rounded(Fraction(above, below), Style(digits=digits))
    assert number.value == expected == Decimal(number.written)


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (Fraction(99999, 100000), "1.000"),
        (Fraction(86001, 100000), "0.8600"),
        (Fraction(1234567, 10), "123457"),
        (sympy.exp(-200), "1.384e-87"),
        (1 - Phi(10), "7.620e-24"),
        (sympy.factorial(52), "8.066e67"),
    ],
)
def test_the_digits_shown(value, written):
    assert rounded(value).written == written


def test_stated_numbers_stay_as_written_and_computed_ones_follow_the_style():
    decimals = Style(numbers="decimals")
    assert text(Number(Fraction(1, 2), "2/4"), style=decimals) == "2/4"
    assert latex(Number(Fraction(9, 50), "18.0%")) == r"18.0\%"
    assert text(Fraction(1, 8), style=decimals) == "0.125"
    assert text(Fraction(1, 3), style=decimals) == "1/3"


def test_ten_thousand_digits_print():
    value = sympy.Rational(1, 10**10_000 + 1)
    assert text(value) == "1/1" + "0" * 9_999 + "1"
    assert latex(value).count("0") == 9_999


def test_a_million_digits_are_rounded():
    # log10(9^999999) = 954241.5552, and 10^0.5552 = 3.591.
    assert rounded(9**999_999).written == "3.591e954241"
