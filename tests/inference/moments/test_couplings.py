"""The covariances that two laws allow, against pairing their quantiles."""

import math
import statistics

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactprob import Inconsistent, Population, Undecided

LEVELS = [(k + 0.5) / 20_000 for k in range(20_000)]
QUANTILES = {
    "Uniform(0, 1)": lambda u: u,
    "Exponential(2)": lambda u: -math.log(1 - u),
    "Normal(1, sd=2)": statistics.NormalDist().inv_cdf,
    "Geometric(1/2)": lambda u: math.ceil(-math.log2(1 - u)),
    "Bernoulli(1/10)": lambda u: float(u > 0.9),
}
laws = st.sampled_from(sorted(QUANTILES))


@settings(max_examples=settings().max_examples // 3)
@given(laws, laws, st.integers(-19, 19))
def test_a_correlation_is_possible_just_between_those_of_the_sorted_pairings(x, y, twentieths):
    xs, ys = ([QUANTILES[law](u) for u in LEVELS] for law in (x, y))
    low, high = statistics.correlation(xs, ys[::-1]), statistics.correlation(xs, ys)
    stated, facts = twentieths / 20, (f"X ~ {x}", f"Y ~ {y}", f"Corr(X, Y) = {twentieths}/20")
    assume(min(abs(stated - low), abs(stated - high)) > 0.005)
    if low + 0.03 < stated < high - 0.03:
        assert float(Population(*facts).value("Corr(X, Y)")) == pytest.approx(stated)
    elif not low < stated < high:
        with pytest.raises((Inconsistent, Undecided)):
            Population(*facts)


def test_a_perfect_correlation_needs_laws_of_one_shape():
    assert (
        Population("X ~ Exponential(1)", "Y ~ Exponential(2)", "Corr(X, Y) = 1").Var("X - 2Y") == 0
    )
    with pytest.raises(Inconsistent, match="No joint law"):
        Population("X ~ Poisson(1)", "Y ~ Poisson(3)", "Corr(X, Y) = 1")
