"""A sum or an integral is proved just when its pieces cover the region once."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.derivation.test_verifier import is_proved

SQUARE = "X ~ Uniform(0, 4)", "Y ~ Uniform(0, 4)", "independent(X, Y)"
WAITS = "X ~ Geometric(1/2)", "Y ~ Geometric(1/2)", "independent(X, Y)"
ends = st.tuples(st.integers(0, 1), st.integers(-1, 4))
GRID = [(Fraction(3 * i + 1, 6), Fraction(7 * j + 1, 14)) for i in range(8) for j in range(-2, 18)]


@given(st.integers(0, 2), st.integers(0, 3), st.integers(1, 4), ends, ends, st.booleans())
def test_a_region_of_the_square_against_its_points(gap, cut, last, low, high, is_right):
    if is_right:
        cut, last, low, high = 0, 4 - gap, (1, gap), (0, 4)
    limits = [f"{slope} * x + {start}" for slope, start in (low, high)]
    line = f"int_{{{cut}}}^{{{last}}} int_{{{limits[0]}}}^{{{limits[1]}}} 1/16 dy dx"

    def is_covered(x, y):
        return cut < x < last and low[0] * x + low[1] < y < high[0] * x + high[1]

    is_same = all(is_covered(x, y) == (x + gap < y < 4) for x, y in GRID)
    assert is_proved(SQUARE, f"P(Y > X + {gap})", "integrating the density", line) == is_same


@pytest.mark.parametrize(
    ("facts", "term", "right", "wrong"),
    [
        (WAITS, "P(X < Y)", "sum_{x=1}^{oo} sum_{y=x+1}^{oo} 1/2^(x+y)", ("x+1", "x")),
        (WAITS, "E[min(X, 3)]", "(sum_{x=1}^{3} x/2^x) + (sum_{x=4}^{oo} 3/2^x)", ("=4", "=3")),
        (WAITS, "E[X | X > 2]", "(sum_{x=3}^{oo} x/2^x) / P(X > 2)", ("> 2", "> 1")),
        (WAITS, "E[X]", "sum_{x=1}^{oo} x/2^x", ("sum_{x=1}^{oo} x/2^x", "int_1^oo x/2^x dx")),
        (SQUARE, "E[abs(X - 1)]", "(int_0^1 (1-x)/4 dx) + (int_1^4 (x-1)/4 dx)", ("1-x", "x-1")),
        (SQUARE, "P(floor(X) >= 0)", None, (None, "int_1^4 1/4 dx")),
        (SQUARE[:2], "P(X < Y)", None, (None, "int_0^4 int_x^4 1/16 dy dx")),
    ],
)
def test_an_end_an_overlap_an_integrand_or_a_missing_fact_matters(facts, term, right, wrong):
    assert not right or is_proved(facts, term, "a sum", right)
    assert not is_proved(facts, term, "a sum", right.replace(*wrong) if right else wrong[1])
