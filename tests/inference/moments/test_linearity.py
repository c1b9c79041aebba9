"""Answers from moments alone, against a joint table that has those moments."""

from fractions import Fraction
from itertools import combinations_with_replacement

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob import Cov, E, Inconsistent, Population, Undefined, Undetermined, Var, Variable
from tests.models import model

X, Y, Z = VARIABLES = tuple(map(Variable, "XYZ"))
small = st.integers(-3, 3)
triples = st.tuples(small, small, small)
samples = st.lists(triples, min_size=2, max_size=6)


def mean(values):
    values = list(values)
    return Fraction(sum(values), len(values))


def covariance(xs, ys):
    return mean(x * y for x, y in zip(xs, ys, strict=True)) - mean(xs) * mean(ys)


def combination(weights, values):
    return sum(w * v for w, v in zip(weights, values, strict=True))


@given(samples, triples, triples, st.booleans())
def test_any_covariance_of_linear_forms(rows, a, b, as_products):
    columns = list(zip(*rows, strict=True))
    facts = [E(x) == mean(xs) for x, xs in zip(VARIABLES, columns, strict=True)]
    for i, j in combinations_with_replacement(range(3), 2):
        raw = E(VARIABLES[i] * VARIABLES[j]) == mean(row[i] * row[j] for row in rows)
        facts.append(
            raw
            if as_products
            else Cov(VARIABLES[i], VARIABLES[j]) == covariance(columns[i], columns[j])
        )
    left, right = ([combination(weights, row) for row in rows] for weights in (a, b))
    asked = Cov(combination(a, VARIABLES) + 1, combination(b, VARIABLES))
    assert Population(*facts).value(asked) == covariance(left, right)


@given(st.lists(small, min_size=1, max_size=4), st.lists(small, min_size=1, max_size=4))
def test_the_variance_of_an_independent_product(xs, ys):
    facts = [
        f"E[{n}] = {mean(v)} and Var({n}) = {covariance(v, v)}" for n, v in [("X", xs), ("Y", ys)]
    ]
    products = [x * y for x in xs for y in ys]
    assert Population(*facts, "independent(X, Y)").Var(X * Y) == covariance(products, products)


@given(st.lists(small, min_size=1, max_size=4), st.lists(small, min_size=1, max_size=4))
def test_moments_within_groups_give_those_of_the_whole(xs, ys):
    facts = [f"P(A) = {len(xs)}/{len(xs + ys)}"]
    for side, v in ("A", xs), ("not A", ys):
        facts += [f"E[X | {side}] = {mean(v)}", f"Var(X | {side}) = {covariance(v, v)}"]
    assert Population(*facts).Var(X) == covariance(xs + ys, xs + ys)


@given(st.sampled_from([0, 3]), st.sampled_from([2, 4]), st.sampled_from([-2, 3]))
def test_correlations_fit_just_if_their_matrix_is_semidefinite(a, b, c):
    facts = [Var(x) == 4 for x in VARIABLES] + [Cov(X, Y) == a, Cov(X, Z) == b, Cov(Y, Z) == c]
    if sympy.Matrix([[4, a, b], [a, 4, c], [b, c, 4]]).is_positive_semidefinite:
        assert Population(*facts).Var(X + Y + Z) == 12 + 2 * (a + b + c)
    else:
        with pytest.raises(Inconsistent):
            Population(*facts)


@given(st.integers(1, 4), st.integers(1, 4), small)
def test_cauchy_schwarz_bounds(s, t, a):
    assume(a)
    with pytest.raises(Undetermined) as raised:
        Population(Var(X) == s**2, Var(Y) == t**2).Var(a * X + Y)
    bounds = raised.value.bounds
    assert (bounds.low, bounds.high) == ((abs(a) * s - t) ** 2, (abs(a) * s + t) ** 2)
    assert raised.value.missing == ("independent(X, Y)",)


@pytest.mark.parametrize(
    ("facts", "term", "value"),
    [
        ("Var(X) = 0", "Cov(X, Y)", "0"),
        ("SD(X) = 2; SD(Y) = 3; Var(X + Y) = 7", "Corr(X, Y)", "-1/2"),
        ("X ~ Poisson(3); E[Y] = 2; Var(Y) = 1; independent(X, Y)", "Var(X Y)", "24"),
        ("X ~ Poisson(3); Y ~ Die(6)", "E[2X - Y]", "5/2"),
        ("X ~ Normal(mean=0, sd=1); Y ~ Normal(mean=0, sd=2); Cov(X, Y) = 1", "Var(X + Y)", "7"),
        ("X ~ Normal(mean=0, sd=1); E[Y] = 1; Cov(X, Y) = 1", "P(X > 0)", "1/2"),
        ("E[L] = 2; Var(L) = 3; X ~ Poisson(L)", "Var(X)", "5"),
        ("N ~ Die(3); X ~ Moments(mean=N, variance=1)", "Var(X)", "5/3"),
        ("E[X] = 5; E[X | A] = 8; P(A) = 1/4", "E[X | not A]", "4"),
        ("E[X] = 1; E[X (X - 1)] = 4", "Var(3 - 2X)", "16"),
        ("Var(X) = 5", "Corr(X, 1 - 2X)", "-1"),
    ],
)
def test_what_linearity_settles(facts, term, value):
    assert model(facts).value(term) == sympy.S(value)


@pytest.mark.parametrize(
    ("facts", "claim", "status"),
    [
        ("", "Var(X + Y) = Var(X) + Var(Y) + 2 Cov(X, Y)", "always"),
        ("", "Var(X + Y) = Var(X) + Var(Y)", "sometimes"),
        ("", "E[X^2] >= E[X]^2", "always"),
        ("", "Cov(X, Y)^2 <= Var(X) Var(Y)", "always"),
        ("E[Y] = 0", "E[E[X | Y]] = E[X]", "always"),
        ("E[Y] = 0", "Var(X) = E[Var(X | Y)] + Var(E[X | Y])", "always"),
        ("", "E[X + 1] = E[X]", "never"),
        ("independent(X, Y)", "E[X Y] = E[X] E[Y]", "always"),
        ("Var(X) = 9; Var(Y) = 4; independent(X, Y)", "Var(X - Y) = Var(X) - Var(Y)", "never"),
        ("Cov(X, Y) = 1", "independent(X, Y)", "never"),
        ("Cov(X, Y) = 0", "independent(X, Y)", "sometimes"),
    ],
)
def test_claims_about_moments(facts, claim, status):
    assert model(facts).decide(claim).status == status


@pytest.mark.parametrize(
    "facts",
    [
        "Var(X) = -1",
        "E[X] = 2; E[X^2] = 3",
        "Corr(X, Y) = 1.2",
        "X >= 0; E[X] = -1",
        "Cov(X, Y) = 1; independent(X, Y)",
        "E[X] = 1; E[2X] = 3",
        "Var(X) = 1; Var(Y) = 1; Var(X + Y) = 5",
    ],
)
def test_moments_that_no_variables_have(facts):
    with pytest.raises(Inconsistent):
        model(facts)


def test_a_constant_has_no_correlation():
    with pytest.raises(Undefined, match="above zero"):
        Population("Var(X) = 0", "Var(Y) = 1").Corr(X, Y)
