"""Summaries that are given laws of their own, against quadrature, convolution and listing."""

import itertools
import math
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactprob import Population
from tests.derivation.worked import is_sound

fewer = settings(max_examples=settings().max_examples // 3)
CDFS = {
    "Density(2x, 0 < x < 1)": (lambda x: x**2, 1),
    "Uniform(0, 2)": (lambda x: x / 2, 2),
    "Exponential(2)": (lambda x: 1 - mpmath.exp(-2 * x), mpmath.inf),
}


def proved(population, question):
    working = population.derive(question)
    assert is_sound(working)
    return working.value


@fewer
@given(st.sampled_from(sorted(CDFS)), st.integers(2, 5), st.integers(1, 5))
def test_an_order_statistic_is_above_a_level_when_few_trials_are_below(law, n, rank):
    assume(rank <= n)
    (cdf, end), sample = CDFS[law], Population(f"X := iid({law}, {n})")

    def above(x):
        return sum(math.comb(n, k) * cdf(x) ** k * (1 - cdf(x)) ** (n - k) for k in range(rank))

    assert float(proved(sample, f"P(X.smallest({rank}) > 1/2)")) == pytest.approx(above(0.5))
    mean = float(mpmath.quad(above, [0, end]))
    assert float(proved(sample, f"E[X.smallest({rank})]")) == pytest.approx(mean)


@fewer
@given(st.integers(2, 6), st.fractions(0, 1, max_denominator=5))
def test_the_range_of_uniforms(n, t):
    sample = Population(f"U := iid(Uniform(0, 1), {n})")
    assert proved(sample, f"P(U.max() - U.min() < {t})") == n * t ** (n - 1) - (n - 1) * t**n


DRAWN = {
    "E[K.max()]": max,
    "E[K.min()^2]": lambda hand: min(hand) ** 2,
    "E[K.smallest(2)]": lambda hand: sorted(hand)[1],
    "E[K_1 K_2]": lambda hand: hand[0] * hand[1],
    "P(K_1 < K_2)": lambda hand: hand[0] < hand[1],
    "P(K_1 + 1 = K_2)": lambda hand: hand[0] + 1 == hand[1],
}


@fewer
@given(st.sampled_from(sorted(DRAWN)), st.integers(2, 3))
def test_an_urn_whose_size_is_a_symbol(question, size):
    urn = Population(f"n in {{{size}, {size + 1}, ...}}", f"K := draws({{1, ..., n}}, {size})")
    formula = proved(urn, question)
    for n in range(size, 7):
        hands = list(itertools.permutations(range(1, n + 1), size))
        assert formula.subs("n", n) == Fraction(sum(map(DRAWN[question], hands)), len(hands))


@fewer
@given(st.integers(1, 3), st.integers(1, 3), st.integers(0, 4))
def test_the_count_of_arrivals_is_large_when_the_wait_is_short(rate, time, k):
    count = f"N := X.count(i: X[:i].sum() <= {time})"
    arrivals = Population(f"X := iid(Exponential({rate}))", count)
    short = mpmath.gammainc(k + 1, 0, rate * time, regularized=True)
    assert float(proved(arrivals, f"P(N > {k})")) == pytest.approx(float(short))


@fewer
@given(st.fractions(0, 1, max_denominator=4).filter(bool), st.integers(1, 4))
def test_uniforms_are_added_until_they_pass_a_level(level, k):
    total = Population("U := iid(Uniform(0, 1))", f"T := U.first(i: U[:i].sum() > {level})")
    assert proved(total, f"P(T > {k})") == level**k / math.factorial(k)


@fewer
@given(st.integers(1, 3), st.integers(2, 4), st.integers(0, 4))
def test_a_poisson_number_of_dice_follows_panjers_recursion(rate, faces, total):
    masses = [math.exp(-rate)]
    for s in range(1, total + 1):
        masses.append(
            rate / s * sum(j * masses[s - j] / faces for j in range(1, min(s, faces) + 1))
        )
    dice = Population(f"N ~ Poisson({rate})", f"X := iid(Die({faces}), N)")
    assert float(proved(dice, f"P(X.sum() = {total})")) == pytest.approx(masses[-1])


@fewer
@given(st.lists(st.permutations("123"), min_size=1, max_size=2), st.sampled_from([" and ", " or "]))
def test_orders_of_trials_agree_with_integrating_three_variables(pairs, joint):
    event = joint.join(f"X_{a} < X_{b}" for a, b, _ in pairs)
    apart = Population("X_1, X_2, X_3 ~ Uniform(0, 1)", "independent(X_1, X_2, X_3)")
    assert proved(Population("X := iid(Exponential(1))"), f"P({event})") == apart.P(event)


@fewer
@given(st.integers(1, 3), st.integers(1, 3), st.integers(2, 4))
def test_trials_with_a_random_chance_are_polyas_urn(a, b, n):
    law = {0: Fraction(1)}
    for drawn in range(n):
        more = {k: Fraction(a + k, a + b + drawn) * p for k, p in law.items()}
        law = {k: law.get(k, 0) - more.get(k, 0) + more.get(k - 1, 0) for k in range(drawn + 2)}
    coin = Population(f"Q ~ Beta({a}, {b})", f"F := iid(Bernoulli(Q), {n})", "H := F.sum()")
    mean, square = (sum(k**j * p for k, p in law.items()) for j in (1, 2))
    assert proved(coin, "P(H = 2)") == law[2]
    assert proved(coin, "Var(H)") == square - mean**2


@pytest.mark.parametrize(
    "law",
    ["Poisson(2)", "Geometric(1/3)", "Geometric(1/3, start=0)", "Binomial(2, 1/3)",
     "NegativeBinomial(2, 1/3, counts=failures)", "NegativeBinomial(2, 1/3, counts=trials)"],
)  # fmt: skip
def test_a_sum_of_counts_is_the_convolution(law):
    one = Population(f"Y ~ {law}")
    masses = [one.P(f"Y = {k}") for k in range(8)]
    paths = [path for path in itertools.product(range(8), repeat=3) if sum(path) == 7]
    expected = sum(math.prod(masses[k] for k in path) for path in paths)
    assert Population(f"X := iid({law}, 3)").P("X.sum() = 7") == expected


@pytest.mark.parametrize(
    "law", ["Gamma(2, rate=3)", "ChiSquared(4)", "Normal(1, sd=3)", "Cauchy(1, 3)"]
)
def test_a_sum_of_continuous_trials_is_the_convolution(law):
    at = Population(f"Y ~ {law}").distribution("Y").density(sympy.Symbol("y"))
    density = sympy.lambdify("y", at, "mpmath")
    parts = [-mpmath.inf, 0, 2, mpmath.inf]
    expected = float(mpmath.quad(lambda y: density(y) * density(2 - y), parts))
    total = Population(f"X := iid({law}, 2)").value("density(X.sum(), 2)")
    assert float(total) == pytest.approx(expected)
