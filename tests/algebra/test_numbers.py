from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import Undecided
from exactprob.algebra import numbers
from exactprob.algebra.normal import Phi, PhiInverse, with_phi

DECIMALS = st.decimals(-1000, 1000, places=6)


@given(DECIMALS)
def test_a_short_decimal_is_read_as_typed(decimal):
    assert numbers.from_text(str(decimal)) == numbers.from_float(float(decimal))[0] == decimal
    assert numbers.from_text(f"{decimal}%") == Fraction(decimal) / 100


@given(st.fractions(0, 1, max_denominator=10**5))
def test_a_float_from_a_fraction_gives_it_back(fraction):
    assert numbers.from_float(float(fraction))[0] == fraction


@given(DECIMALS, st.integers(0, 6))
def test_rounding_takes_halves_away_from_zero(decimal, places):
    with localcontext(rounding=ROUND_HALF_UP):
        assert Decimal(numbers.as_decimal(Fraction(decimal), places)) == round(decimal, places)


def test_long_numbers_print_and_longer_ones_are_refused():
    assert numbers.digits(10**12_000) == "1" + "0" * 12_000
    with pytest.raises(Undecided, match="limit"):
        numbers.power(9, 9**9)


@given(st.fractions(-30, 30, max_denominator=50))
def test_phi_has_full_precision_far_into_the_tail(z):
    with mpmath.workdps(60):
        expected = mpmath.ncdf(mpmath.mpf(z.numerator) / z.denominator)
        assert abs(mpmath.mpf(Phi(sympy.Rational(z)).evalf(40)) / expected - 1) < 1e-38


def test_phi_inverts_and_stands_for_erf():
    tiny = sympy.Rational(1, 10**30)
    assert abs(Phi(PhiInverse(tiny).evalf(40)).evalf(30) / tiny - 1) < 1e-25
    assert with_phi(sympy.erf(sympy.sqrt(2))) == 2 * Phi(2) - 1
