"""Each family's formulas against mpmath's sums and integrals of its pmf or density."""

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob.derivation.laws.formulas import formula_of
from exactprob.laws import continuous, discrete, families
from exactprob.laws.discrete import Poisson
from exactprob.laws.family import Univariate
from exactprob.model.symbolic import from_sympy, to_sympy

chances = st.integers(3, 9).map(lambda n: sympy.Rational(n, 10))
sizes = st.integers(1, 6).map(sympy.Integer)
reals = st.integers(-6, 6).map(lambda n: sympy.Rational(n, 2))
scales = st.integers(2, 6).map(lambda n: sympy.Rational(n, 2))

MEMBERS = {
    "Bernoulli": st.builds(discrete.Bernoulli, chances),
    "Die": st.builds(discrete.Die, sizes),
    "DiscreteUniform": st.builds(lambda a, n: discrete.DiscreteUniform(a - 3, a + n), sizes, sizes),
    "Binomial": st.builds(discrete.Binomial, sizes, chances),
    "Geometric": st.builds(discrete.Geometric, chances, st.sampled_from([sympy.S(0), sympy.S(1)])),
    "NegativeBinomial": st.builds(
        lambda r, p, trials: discrete.NegativeBinomial(r, p, r * trials),
        sizes, chances, st.integers(0, 1),
    ),
    "Hypergeometric": st.builds(
        lambda a, b, n: discrete.Hypergeometric(a + b, a, min(n, a + b)), sizes, sizes, sizes
    ),
    "Poisson": st.builds(discrete.Poisson, scales),
    "Uniform": st.builds(lambda a, w: continuous.Uniform(a, a + w), reals, scales),
    "Exponential": st.builds(continuous.Exponential, scales),
    "Gamma": st.builds(continuous.Gamma, scales, scales),
    "ChiSquared": st.builds(lambda n: continuous.ChiSquared(n + 1), sizes),
    "Beta": st.builds(continuous.Beta, scales, scales),
    "Normal": st.builds(continuous.Normal, reals, scales),
    "Cauchy": st.builds(continuous.Cauchy, reals, scales),
}  # fmt: skip
x = sympy.Symbol("x")


def mean_of(law, function, up_to=mpmath.inf):
    curve = sympy.lambdify(x, law.at(x), "mpmath")
    low, high = (float(end) for end in law.support)
    high = min(high, up_to)
    if law.discrete:
        return sum(function(k) * curve(k) for k in range(int(low), int(min(high, 200)) + 1))
    return mpmath.quad(lambda v: function(v) * curve(v), [low, high], maxdegree=6)


def close(exact, number):
    return float(exact) == pytest.approx(float(number), rel=1e-6, abs=1e-8)


def test_every_family_of_one_number_is_tried():
    named = {name for name, kind in families.FAMILIES.items() if issubclass(kind, Univariate)}
    assert named == set(MEMBERS)


@given(st.tuples(*MEMBERS.values()), st.integers(0, 5))
def test_moments_cdf_quantile_and_mgf_match_the_pmf_or_density(laws, check):
    for law in laws:
        t, level = sympy.Rational(-1, 4), sympy.Rational(2, 5)
        if isinstance(law, continuous.Cauchy) or check == 0:
            assert close(1, mean_of(law, lambda v: 1))
            if law.quantile(level) is not None:
                assert close(level, mean_of(law, lambda v: 1, float(law.quantile(level))))
        elif check == 1:
            assert close(law.mean, mean_of(law, lambda v: v))
        elif check == 2:
            assert close(law.variance + law.mean**2, mean_of(law, lambda v: v * v))
        elif check == 3 and law.moment(3) is not None:
            assert close(law.moment(3), mean_of(law, lambda v: v**3))
        elif check == 4 and law.mgf(t) is not None:
            assert close(law.mgf(t), mean_of(law, lambda v: mpmath.exp(-v / 4)))
        elif law.cdf(at := sympy.floor(law.mean) if law.discrete else law.mean) is not None:
            assert close(law.cdf(at), mean_of(law, lambda v: 1, float(at)))


@given(st.data(), st.sampled_from(sorted(set(MEMBERS) - {"Cauchy"})), reals.filter(bool), reals)
def test_sums_and_rescalings_have_the_right_first_moments(data, name, slope, shift):
    first, second = data.draw(MEMBERS[name]), data.draw(MEMBERS[name])
    for other in (first, second):
        if (total := first.plus(other)) is not None:
            cubes = first.moment(3) + 3 * first.moment(2) * other.mean
            cubes += 3 * first.mean * other.moment(2) + other.moment(3)
            assert sympy.expand(total.moment(3) - cubes) == 0
    for a, b in (slope, shift), (slope, 0), (sympy.S(-1), first.support[1]):
        if sympy.S(b).is_finite and (moved := first.affine(a, b)) is not None:
            assert (moved.mean, moved.variance) == (a * first.mean + b, a**2 * first.variance)


@given(st.tuples(*MEMBERS.values()), chances)
def test_each_printed_formula_has_the_value_of_the_familys_sympy(laws, level):
    for law in laws:
        low, high = law.support
        point = sympy.floor(law.mean) if law.discrete else max(low, -2) + level * min(high - low, 4)
        cdf = law.cdf(point)
        for what, at, value in [
            ("E", point, law.mean),
            ("Var", point, law.variance),
            ("at", point, law.at(point)),
            ("above", point, None if cdf is None else 1 - cdf),
            ("quantile", level, law.quantile(level)),
            ("mgf", -level, law.mgf(-level)),
        ]:
            if printed := formula_of(families.law_of(law), what, from_sympy(at)):
                assert close(to_sympy(printed), value), (law, what)


@given(st.one_of(*MEMBERS.values()))
def test_a_member_survives_being_written_as_a_node(law):
    assert families.member(families.law_of(law)) == law


@given(st.integers(1, 4), st.integers(1, 5), st.integers(0, 3), st.integers(0, 3))
def test_thinning_against_conditioning_on_the_number_of_trials(rate, sixths, won, lost):
    p, whole = sympy.Rational(sixths, 6), Poisson(sympy.S(rate))
    ways = sympy.binomial(won + lost, won) * p**won * (1 - p) ** lost
    apart = whole.thinned(p).at(sympy.S(won)) * whole.thinned(1 - p).at(sympy.S(lost))
    assert apart == whole.at(sympy.S(won + lost)) * ways
