"""Regions of parameters, against a search over a fine grid."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st

from exactprob import Population, Undecided, Undetermined
from exactprob.inference.parameters import Parameters

x = sympy.Symbol("x")
# Every bound is a multiple of 1/2, so quarters lie strictly between any two.
GRID = [sympy.Rational(Fraction(k, 4)) for k in range(-24, 25)]
BOUND = st.builds(
    lambda relation, slope, shift: relation(slope * x, shift),
    st.sampled_from([sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge, sympy.Eq, sympy.Ne]),
    st.sampled_from([-2, -1, 1, 2]),
    st.integers(-3, 3),
)
CONDITION = BOUND | st.just(sympy.Contains(x, sympy.S.Integers))


def meets(conditions, value):
    return all(condition.subs(x, value) for condition in conditions)


@given(st.lists(CONDITION, max_size=4), BOUND)
def test_implication_and_emptiness_agree_with_a_grid(conditions, claim):
    region = Parameters(conditions)
    inside = [value for value in GRID if meets(conditions, value)]
    point = region.point()
    assert (point is not None) == bool(inside)
    if inside:
        assert meets(conditions, point.get(x, 0))
        assert region.implies(claim) == all(meets([claim], value) for value in inside)
        assert [value for value in GRID if meets(region.conditions, value)] == inside


@given(st.lists(BOUND, max_size=3), st.lists(st.integers(-3, 3), min_size=3, max_size=3))
@example([sympy.Eq(x, 0)], [0, 1, 0])
def test_the_plainest_conditions_are_met_by_the_same_values(bounds, numbers):
    a, b, c = numbers
    conditions = [*bounds, (a * x + b) / (x + c) >= sympy.Rational(1, 2)]
    needed = Parameters(conditions).needed
    for value in (value for value in GRID if value != -c):
        assert meets(needed, value) == meets(conditions, value)


def test_a_parameter_that_is_only_restricted_has_bounds():
    test = Population("P(D) = p", "P(+ | D) = 0.99", "P(+ | not D) = 0.02", "P(D | +) >= 1/2")
    bounds = test.bounds("p")
    assert tuple(bounds) == (sympy.Rational(2, 101), 1)
    assert (bounds.at_low.P("D | +"), bounds.at_high) == (sympy.Rational(1, 2), None)
    with pytest.raises(Undetermined) as raised:
        test.value("p")
    assert tuple(raised.value.bounds) == tuple(bounds)
    with pytest.raises(Undecided, match="conditions"):
        Population("P(A) = p q").bounds("p")
