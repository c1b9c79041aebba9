"""Counts too large to compute are refused before SymPy starts on them."""

import math

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import Population, Undecided
from exactprob.algebra import sizes


@given(st.integers(0, 10**6), st.integers(0, 40), st.integers(-5, -1))
def test_binomial_coefficients(n, k, negative):
    assert sizes.binomial(n, k) == math.comb(n, k)
    assert sizes.binomial(n + k, n) == math.comb(n + k, k)
    assert sizes.binomial(negative, k) == sympy.binomial(negative, k)


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("C := draws({1: 10^9, 2: 10^9}, 10^8)", "P(C.count(1) = 5 * 10^7)"),
        ("X ~ NegativeBinomial(10^8, 1/3, counts=trials)", "P(X = 10^9)"),
        ("X ~ Gamma(10^8, rate=2)", "density(X, 10^8)"),
        ("X ~ Beta(10^8, 10^8)", "P(X < 1/3)"),
        ("X := iid(Exponential(1), 10^9)", "E[X.max()]"),
    ],
)
def test_huge_counts_are_refused(fact, question):
    with pytest.raises(Undecided, match="limit") as refusal:
        Population(fact).value(question)
    assert "time limit" not in str(refusal.value)


def test_the_end_of_an_urn_may_be_arithmetic():
    assert Population("K := draws({1, ..., 10^2}, 3)").E("K.max()") == sympy.Rational(303, 4)
