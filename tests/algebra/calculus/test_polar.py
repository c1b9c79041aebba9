"""Polar coordinates against quadrature over the plane."""

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob.algebra.calculus.polar import in_polar, ring_length

x, y, r = sympy.symbols("x y r", real=True)


@settings(max_examples=5)
@given(st.integers(1, 3), st.integers(0, 2))
def test_an_integral_over_the_plane_is_one_over_rings(rate, power):
    bell = (x**2 + y**2) ** power * sympy.exp(-rate * x**2) * sympy.exp(-rate * y**2)
    grid = [k / 4 for k in range(-28, 29)]
    height = sympy.lambdify((x, y), bell, "math")
    rings = sympy.lambdify(r, sympy.Mul(*ring_length(r), in_polar(bell, x, y, r)), "mpmath")
    plane = sum(height(a, b) for a in grid for b in grid) / 16
    assert float(mpmath.quad(rings, [0, 7])) == pytest.approx(plane)


@pytest.mark.parametrize("body", [x**2 + 2 * y**2, x**2 + y**2 + x, x * y])
def test_nothing_is_turned_where_the_angle_matters(body):
    assert in_polar(body, x, y, r) is None
