"""Laws whose parameters are variables known only by their moments, and variables with ranges."""

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import Inconsistent, InvalidVariable, Population, Undecided, Undetermined
from tests.models import model

CHAIN = "X := chain(states=[0, 1, 2], step=[[1, 0, 0], [0.2, 0.3, 0.5], [0, 0, 1]]"


@given(st.lists(st.integers(0, 4), min_size=1, max_size=4), st.integers(0, 2))
def test_two_moments_of_a_bias_give_the_law_of_two_tosses(quarters, heads):
    biases = [sympy.Rational(k, 4) for k in quarters]
    first, second = (sum(q**k for q in biases) / len(biases) for k in (1, 2))
    chances = [sympy.binomial(2, heads) * q**heads * (1 - q) ** (2 - heads) for q in biases]
    known = f"E[Q] = {first}; E[Q^2] = {second}"
    assert model(f"{known}; Y ~ Binomial(2, Q)").P(f"Y = {heads}") == sum(chances) / len(biases)
    tosses = model(f"{known}; X := iid(Bernoulli(Q), 2)")
    assert tosses.P(f"X.sum() = {heads}") == sum(chances) / len(biases)


def test_no_bounds_are_given_that_leave_out_a_constraint():
    with pytest.raises(Undecided):
        model("E[L] = 2; Y ~ Poisson(L)").bounds("P(Y >= 10)")


def test_two_moments_of_three_values_give_the_third():
    known = model("E[K] = 5/4; E[K^2] = 9/4; K <= 2; X := iid(Die(6), K)")
    assert known.E("K^3") == sympy.Rational(1, 4) + 8 * sympy.Rational(1, 2)


@pytest.mark.parametrize(
    "facts",
    [
        "E[Q] = 2; X := iid(Bernoulli(Q), 3)",
        "E[Q] = -1; Var(Y | Q) = Q",
        "E[X] = 0; X > 0",
        "E[X] = 1/2; Var(X) = 1/4; 0 < X <= 1",
        "E[X] <= 0; E[X^2] = 1; X >= 0",
        "X in {0, 1}; E[X Y] = -1; E[Y^2] = 3/2; E[X + Y] = 1/2",
        "X ~ Die(6); E[Y] = 0; E[X + Y] = 7",
        "X in 1..6; E[Y] = 0; E[X + Y] = 7",
        "X >= 0; Y >= 0; E[X Y] = -1",
        "Y >= 0; E[Y^3] = -1",
        "0 <= X <= 100; P(A) = 0.5; E[X] = 80; E[X | A] = 50",
        "X >= 0; P(A) = 0.5; E[X] = 1; E[X | A] = 3",
        "X ~ Uniform(0, 1); P(A) = 0.2; E[X | A] = 1.05",
        "E[Q] = 0.5; Var(Q) = 0.2; E[Q^3] = 0.6; Y ~ Binomial(3, Q)",
        "Y ~ Normal(1, sd=1); X | Y ~ Moments(mean=0, variance=Y)",
        "0 <= X <= 1; 0 <= Y <= 1; E[X] = 0.1; E[Y] = 0.5; E[X Y] = 0.19",
    ],
)
def test_moments_outside_a_range_clash(facts):
    with pytest.raises(Inconsistent):
        model(facts)


def test_a_fact_that_narrows_a_variable_is_not_taken_to_fit_its_law():
    with pytest.raises((Inconsistent, Undecided)):
        model("E[Q] = 1/2; Y ~ Bernoulli(Q); P(Y = 1) = 1")


def test_a_wait_from_an_unknown_start_is_infinite_only_if_such_a_start_is_sure_to_occur():
    wait = "X.hitting_time(0)"
    assert model(f"{CHAIN}); P(X_0 = 1) > 0.2").E(wait) == sympy.oo
    assert model(f"{CHAIN})").E(f"{wait} | X_0 >= 1") == sympy.oo
    assert model(f"{CHAIN}, start={{0: 1 - p, 1: p}}); p > 0").E(wait) == sympy.oo
    with pytest.raises((Undecided, Undetermined), match="infinite when"):
        model(f"{CHAIN})").E(wait)


def test_a_fact_about_an_element_may_not_come_before_its_sequence():
    with pytest.raises(InvalidVariable, match="Y_1 came earlier"):
        model("P(Y_1 = 1) = 3/8; Y := iid(Bernoulli(q), 2)")


@pytest.mark.parametrize("term", ["Var(Y)", "E[Y^2]", "Cov(X, Y)"])
def test_a_capital_that_was_taken_for_a_parameter_has_no_moments(term):
    with pytest.raises(InvalidVariable, match="Y is a parameter"):
        model("Y >= 0; E[X] = 1").value(term)


@pytest.mark.parametrize("term", ["E[X]", "Var(X)"])
def test_a_law_with_no_mean_about_a_random_centre_is_refused(term):
    with pytest.raises(Undecided, match="Linearity does not settle"):
        Population("M ~ Moments(mean=3, variance=1)", "X ~ Cauchy(M, 1)").derive(term)
