"""Laws as a Python caller writes them."""

import pickle

import numpy as np
import pytest
import sympy
from sympy import Rational

from exactprob import ExactProbError, Inconsistent, P, Population, Variable, joint, laws

X, Y = Variable("X"), Variable("Y")
x, y, t, c, theta = sympy.symbols("x y t c theta")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: laws.Normal(0, 2), "sd=..."),
        (lambda: laws.Normal(mean=0, sd=1, variance=1), "sd=..."),
        (lambda: laws.Gamma(2, 3), "scale=..."),
        (lambda: laws.NegativeBinomial(3, 0.5), "counts="),
        (lambda: laws.NegativeBinomial(3, 0.5, counts="wins"), '"failures"'),
        (lambda: laws.Hypergeometric(52, 4, 5), "total=..."),
        (lambda: laws.Hypergeometric(total=5, successes=6, draws=1), "at most the total"),
        (lambda: laws.Binomial(10, 1.5), "between 0 and 1"),
        (lambda: laws.Binomial(2.5, 0.5), "whole number"),
        (lambda: laws.Geometric(0.5, start=2), "count failures"),
        (lambda: laws.Exponential(mean=0), "positive"),
        (lambda: laws.Poisson(float("inf")), "finite"),
        (lambda: laws.Uniform(2, 1), "below"),
        (lambda: laws.Categorical({1: 0.5, 2: 0.25}), "add up to 3/4"),
        (lambda: laws.Categorical([0.5, 0.5]), "each value with its chance"),
        (lambda: laws.MultivariateNormal([0, 0], [[1, 2], [2, 1]]), "positive definite"),
        (lambda: laws.MultivariateNormal([0, 0], [1, 1]), "square matrix"),
        (lambda: laws.Mass(c * x, on=[1, 4]), "a range or two values"),
        (lambda: laws.Density(1 / theta, on=(t > 0) & (t < theta)), "of=t"),
        (lambda: X.follows(laws.Density(x + y, on=(0, 1))), "2 variable"),
    ],
)
def test_a_law_that_is_unclear_or_impossible_is_refused_with_the_fix(make, words):
    with pytest.raises(ExactProbError) as error:
        make()
    assert words in str(error.value)


@pytest.mark.parametrize(
    "law",
    [
        laws.Density(c * x, on=(0, 2)),
        laws.Density(c * t, on=(t > 0) & (t < 2)),
        laws.Density(c * t, on=sympy.Interval(0, 2), of=t),
        laws.Density(X / 2, on=X.between(0, 2)),
        laws.Density("c x", on="0 < x < 2"),
        laws.Density("c t", on=(0, 2), of="t"),
        laws.Density([(x / 2, (x > 0) & (x < 1)), (c * x, (x >= 1) & (x < 2))]),
        laws.Density([("x/2", "0 < x < 1"), ("x/2", "1 <= x < 2")]),
        laws.Density(sympy.Piecewise((0, x < 0), (x / 2, x < 2), (0, True))),
    ],
)
def test_each_way_to_write_a_density_means_the_same(law):
    assert Population(X.follows(pickle.loads(pickle.dumps(law)))).P(X > 1) == Rational(3, 4)


@pytest.mark.parametrize("on", [(1, 4), range(1, 5), {1, 2, 3, 4}, (x >= 1) & (x < 5)])
def test_each_way_to_write_the_range_of_a_mass_means_the_same(on):
    assert Population(X.follows(laws.Mass(c * x, on=on))).E(X) == 3


def test_a_pair_of_ends_is_included_in_python_and_refused_as_unclear_in_text():
    assert Population(X.follows(laws.Mass("c x", on=(1, 4)))).E(X) == 3
    assert Population(X.follows(laws.Mass("c/2^x", on=(1, sympy.oo)))).E(X) == 2
    with pytest.raises(ExactProbError, match="includes the ends"):
        Population("X ~ Mass(c x, (1, 4))")


def test_x_and_y_go_with_their_variables_in_whichever_order_those_come():
    law = laws.Density(2, on=(x > 0) & (x < y) & (y < 1))
    assert Population(joint(Y, X).follows(law)).E(X) == Rational(1, 3)


def test_a_covariance_matrix_may_be_an_array():
    law = laws.MultivariateNormal(np.array([1, 0]), np.array([[2, 1], [1, 3]]))
    assert Population(joint(X, Y).follows(law)).E(Y, given=X == 3) == 1


def test_a_symbol_is_kept_within_its_range():
    with pytest.raises(Inconsistent):
        Population(X.follows(laws.Exponential(c)), P(X > 1) == 2)


def test_a_constructor_behaves_as_a_function_that_was_written_out():
    assert pickle.loads(pickle.dumps(laws.Normal)) is laws.Normal
    assert laws.Normal.__doc__.startswith("Takes the mean")
    assert laws.Cauchy() == laws.Cauchy(scale=1, location=0)
    assert repr(laws.Geometric(0.5, start=1)) == repr(laws.Geometric(0.5)) == "Geometric(0.5)"
    with pytest.raises(TypeError, match=r"Binomial\(\) missing .* 'p'"):
        laws.Binomial(3)
    with pytest.raises(TypeError, match=r"Poisson\(\) got an unexpected keyword argument 'mu'"):
        laws.Poisson(mu=3)
