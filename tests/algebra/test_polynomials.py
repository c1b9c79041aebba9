"""Rational functions through flint, against SymPy's own arithmetic."""

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob.algebra.polynomials import Ring, affine, tidy
from exactprob.errors import Undecided

p, q = sympy.symbols("p q")
FORMULAS = st.recursive(
    st.sampled_from([p, q, sympy.S(2), sympy.Rational(-1, 3), sympy.exp(p)]),
    lambda parts: st.builds(
        lambda join, a, b: join(a, b),
        st.sampled_from([sympy.Add, sympy.Mul, lambda a, b: a - b**2, lambda a, b: a / (b + 5)]),
        parts,
        parts,
    ),
    max_leaves=6,
)


@given(FORMULAS)
def test_tidying_keeps_the_value(formula):
    assume(not formula.has(sympy.zoo, sympy.nan))
    at = {p: sympy.Rational(3, 7), q: sympy.Rational(5, 11)}
    assert abs(tidy(formula).subs(at).evalf(40) - formula.subs(at).evalf(40)) < 1e-25


def test_factors_read_as_probabilities():
    assert tidy((p**2 - 2 * p + 1) * q / (1 - p)) == q * (1 - p)


def test_roots_cancel():
    ring = Ring([sympy.sqrt(2)])
    root, _ = ring.fraction(sympy.sqrt(2))
    assert ring.is_zero(root * root - 2)
    assert not ring.is_zero(root - 1)


def test_a_power_is_sized_first():
    with pytest.raises(Undecided, match="limit"):
        tidy(sympy.Add(*sympy.symbols("x:20")) ** 50 + 1)


@given(st.integers(-3, 3), st.integers(-3, 3))
def test_only_a_line_is_affine(slope, start):
    x, a = sympy.symbols("x a")
    assert affine(slope * (x + 1) + a + start, x) == [slope, slope + a + start]
    bends = x**2, a * x, sympy.Piecewise((1, x > start), (0, True))
    assert [affine(slope * x + bend, x) for bend in bends] == [None] * 3
