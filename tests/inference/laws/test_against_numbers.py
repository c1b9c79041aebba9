"""Answers against plain geometry and plain summation, and formulas against their special cases."""

import itertools
import math
from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob import InvalidVariable, Population, Undefined, Variable, laws
from exactprob.api.population import context_of
from tests.models import model

X, Y = Variable("X"), Variable("Y")
small = st.integers(-3, 3)
lines = st.tuples(small, small, small).filter(lambda line: line[0] or line[1])


def clipped(corners, line):
    """The part of a convex polygon where a x + b y <= c."""
    a, b, c = line
    kept = []
    for p, q in zip(corners, corners[1:] + corners[:1], strict=True):
        first, second = (c - a * x - b * y for x, y in (p, q))
        kept += [p] if first >= 0 else []
        if first * second < 0:
            share = Fraction(first, 1) / (first - second)
            kept.append(tuple(u + share * (v - u) for u, v in zip(p, q, strict=True)))
    return kept


@given(st.lists(lines, min_size=1, max_size=2))
def test_a_uniform_point_in_a_polygon_has_its_area_and_centroid(sides):
    corners = [(-1, 0), (1, 0), (1, 2), (-1, 2)]
    for side in sides:
        corners = clipped(corners, side)
    edges = list(zip(corners, corners[1:] + corners[:1], strict=True))
    area = Fraction(sum(p[0] * q[1] - q[0] * p[1] for p, q in edges), 2)
    square = Population("X ~ Uniform(-1, 1)", "Y ~ Uniform(0, 2)", "independent(X, Y)")
    inside = " and ".join(f"({a}) X + ({b}) Y <= {c}" for a, b, c in sides)
    assert square.P(inside) == area / 4
    if area:
        moment = sum((p[0] + q[0]) * (p[0] * q[1] - q[0] * p[1]) for p, q in edges)
        assert square.E("X", given=inside) == moment / (6 * area)


COUNTS = {
    "Poisson(2)": lambda k: math.exp(-2) * 2**k / math.factorial(k),
    "Poisson(1/2)": lambda k: math.exp(-0.5) * 0.5**k / math.factorial(k),
    "Geometric(1/2)": lambda k: 0.5**k * (k > 0),
    "Geometric(2/3, start=0)": lambda k: 2 / 3 * (1 / 3) ** k,
    "NegativeBinomial(2, 2/3, counts=failures)": lambda k: (k + 1) * 4 / 9 * (1 / 3) ** k,
    "Binomial(5, 1/3)": lambda k: math.comb(5, k) * 2 ** (5 - k) / 3**5,
    "Die(4)": lambda k: (1 <= k <= 4) / 4,
}
EVENTS = {
    "X + Y = 3": lambda x, y: x + y == 3,
    "X + 2Y > 4": lambda x, y: x + 2 * y > 4,
    "max(X, Y) <= 2": lambda x, y: max(x, y) <= 2,
    "min(X, Y) != 1": lambda x, y: min(x, y) != 1,
    "X^2 < 5 or Y = 0": lambda x, y: x * x < 5 or y == 0,
    "abs(X - 2) >= 3/2": lambda x, y: abs(x - 2) >= 1.5,
}


@given(*[st.sampled_from(sorted(each)) for each in (COUNTS, COUNTS, EVENTS)])
def test_two_counts_match_a_double_sum(first, second, event):
    cells = itertools.product(*[enumerate(map(COUNTS[law], range(50))) for law in (first, second)])
    kept = [(x, y, p * q) for (x, p), (y, q) in cells if EVENTS[event](x, y)]
    known = Population(f"X ~ {first}", f"Y ~ {second}", "independent(X, Y)")
    chance = sum(p for _, _, p in kept)
    assert float(known.P(event)) == pytest.approx(chance, abs=1e-10)
    assume(chance)
    mean = sum((x * y - x) * p for x, y, p in kept) / chance
    assert float(known.E("X Y - X", given=event)) == pytest.approx(mean, abs=1e-8)


FORMULAS = [
    ("X ~ Uniform(0, 2); Y ~ Uniform(0, 1); independent(X, Y)", "P(X + Y <= t)"),
    ("X ~ Uniform(0, 2); Y ~ Uniform(0, 1); independent(X, Y)", "P(X Y > t)"),
    ("X ~ Uniform(0, 2)", "E[X | X > t]"),
    ("X ~ Exponential(1)", "E[min(X, t)]"),
    ("X ~ Exponential(1)", "P(min(X, 2) = t)"),
    ("X ~ Exponential(1)", "E[exp(t X)]"),
    ("X ~ Normal(mean=1, sd=2)", "density(X^2 + 3/4, t)"),
    ("X ~ Normal(mean=1, sd=2)", "P(abs(X) < t)"),
    ("X ~ Poisson(2)", "P(X < t)"),
    ("X ~ Geometric(1/3)", "P(X = t)"),
    ("X ~ Binomial(3, 1/3)", "P(X >= t)"),
    ("X ~ Geometric(t)", "P(X > 3 | X > 1)"),
    ("X ~ Binomial(20, t)", "P(X >= 2)"),
    ("X ~ Exponential(t); Y ~ Exponential(1); independent(X, Y)", "P(X + Y > 1)"),
    ("X ~ Density(t/x^(t + 1), x > 1)", "E[X]"),
    ("N ~ Poisson(t); X ~ Binomial(N, 1/2)", "E[N | X = 1]"),
]


@pytest.mark.parametrize(("facts", "question"), FORMULAS)
def test_a_formula_agrees_with_each_special_case_boundaries_included(facts, question):
    general, t = model(facts), sympy.Symbol("t")
    answer, compared = context_of(general).answer(context_of(general).read(question, "term")[1]), 0
    for value in map(sympy.Rational, ["-1", "0", "1/2", "1", "2", "3"]):
        if not all(c.subs(t, value) for c in context_of(general).engine.parameters.conditions):
            continue
        special = general.assuming(f"t = {value}")
        if all(condition.subs(t, value) for condition in answer.conditions):
            found, compared = answer.value.subs(t, value), compared + 1
            assert (
                found == (exact := special.value(question)) or abs(sympy.N(found - exact)) < 1e-12
            )
        else:
            with pytest.raises(Undefined):
                special.value(question)
    assert compared


@given(st.integers(101, 400), st.integers(1, 9), st.integers(0, 400), st.integers(0, 400))
def test_a_large_binomial_matches_its_terms(n, tenths, low, width):
    p = Fraction(tenths, 10)
    terms = [
        math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(low, min(low + width, n) + 1)
    ]
    assert Population(X.follows(laws.Binomial(n, p))).P(X.between(low, low + width)) == sum(terms)


@given(st.integers(1, 5), st.integers(1, 9))
def test_a_quantile_is_where_the_cdf_first_reaches_the_level(size, tenths):
    known = Population(X.follows(laws.Poisson(size)), Y.follows(laws.Exponential(size)))
    level = sympy.Rational(tenths, 10)
    k = known.value(f"quantile(X, {level})")
    assert known.P(X.between(0, k - 1)) < level <= known.P(X.between(0, k))
    capped = float(known.value(f"quantile(min(Y, 1/2), {level})"))
    assert capped == pytest.approx(min(-math.log(1 - level) / size, 0.5))


@given(st.integers(1, 3), st.integers(1, 9))
def test_a_disc_about_two_normals_is_worked_in_rings(sd, square):
    pair = Population(f"X, Y ~ Normal(0, sd={sd})", "independent(X, Y)")
    working = pair.derive(f"P(X^2 + Y^2 < {square})")
    assert float(working.value) == pytest.approx(1 - math.exp(-square / (2 * sd**2)))
    assert "polar coordinates" in str(working)
    assert working.verify()


def test_a_random_table_may_be_stated_in_full():
    rows = "P(K = 0 | Q) = Q^2", "P(K = 1 | Q) = 1 - Q^2"
    assert Population("Q ~ Uniform(0, 1)", "K in {0, 1}", *rows).E("Q", given="K = 0") * 4 == 3


def test_a_pair_equals_a_pair_item_by_item():
    counts = Population("X ~ Geometric(1/2)", "Y ~ Geometric(1/3)", "independent(X, Y)")
    assert counts.P("(X, Y) = (2, 1)") == Fraction(1, 12)
    assert counts.P("(X, Y) != (Y, X)") == Fraction(3, 4)
    with pytest.raises(InvalidVariable, match="A tuple is not a number"):
        counts.P("(X, Y) < (1, 2)")
