"""The laws of probability, on the public strategies, against plain counting."""

from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob import ExactProbError, Variable, any_of
from exactprob.strategies import events, joint_tables, variables


@given(joint_tables(), st.data())
def test_the_axioms(table, data):
    a, b, P = data.draw(events(table)), data.draw(events(table)), table.population.P
    assert 0 <= P(a) == Fraction(table.weight(a), table.weight())
    assert P(any_of(a, ~a)) == 1
    assert P(any_of(a, b)) == P(a) + P(b & ~a)


@given(joint_tables(), st.data())
def test_bayes(table, data):
    a, b, P = data.draw(events(table)), data.draw(events(table)), table.population.P
    assume(table.weight(a) and table.weight(b))
    expected = Fraction(table.weight(a & b), table.weight(b))
    assert P(a, given=b) == P(b, given=a) * P(a) / P(b) == expected


@given(joint_tables(), st.data())
def test_marginalization(table, data):
    a, x, P = data.draw(events(table)), table.variables[0], table.population.P
    assert sum(P(a, x == value) for value in range(3)) == Fraction(table.weight(a), table.weight())


@given(joint_tables(), st.data())
def test_conditioning_twice_is_conditioning_on_both(table, data):
    a, b, c = (data.draw(events(table)) for _ in range(3))
    assume(table.weight(b & c))
    expected = Fraction(table.weight(a & b & c), table.weight(b & c))
    assert table.population.where(b).where(c).P(a) == expected


@given(joint_tables(), st.data())
def test_moments(table, data):
    x, y, n = data.draw(variables(table)), data.draw(variables(table)), table.weight()
    assert table.population.E(x) == Fraction(table.total(x), n)
    expected = Fraction(n * table.total(x * y) - table.total(x) * table.total(y), n * n)
    assert table.population.Cov(x, y) == expected


@given(joint_tables(zeros=False))
def test_a_table_without_zeros_and_a_stranger(table):
    assert min(table.counts.values()) > 0
    with pytest.raises(ExactProbError, match="has no Z"):
        table.weight(Variable("Z") == 1)


def test_sizes_are_checked():
    with pytest.raises(ExactProbError, match="from 1 to 8 variables"):
        joint_tables(max_variables=20)
