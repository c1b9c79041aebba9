"""A variable's law as functions, and the family that it is found to be in."""

import pickle

import pytest
import sympy
from sympy import Rational, exp

from exactprob import ExactProbError, Population, Undetermined, Variable, laws
from tests.models import model
from tests.typesetting import compile_latex

POISSONS = "X ~ Poisson(2); Y ~ Poisson(3); independent(X, Y)"
NORMALS = "X ~ Normal(mean=0, sd=1); Y ~ Normal(mean=0, sd=1); independent(X, Y)"
DICE = "X ~ Die(3); Y ~ Die(3); independent(X, Y)"


def law_of(facts, variable, given=None):
    return model(facts).distribution(variable, given=given)


@pytest.mark.parametrize(
    ("facts", "variable", "given", "expected"),
    [
        (POISSONS, "X + Y", None, laws.Poisson(5)),
        (POISSONS, "X", "X + Y = 4", laws.Binomial(4, 0.4)),
        (POISSONS, "2X", None, None),
        (NORMALS, "3X - 4Y + 1", None, laws.Normal(mean=1, sd=5)),
        (NORMALS, "X^2 + Y^2", None, laws.Exponential(0.5)),
        (NORMALS, "X/Y", None, laws.Cauchy(0, 1)),
        ("Q ~ Uniform(0, 1); H ~ Binomial(10, Q)", "H", None, laws.DiscreteUniform(0, 10)),
        ("L ~ Gamma(2, rate=1); N ~ Poisson(L)", "L", "N = 3", laws.Gamma(5, rate=2)),
        ("X ~ Exponential(1)", "floor(X) + 1", None, laws.Geometric(1 - exp(-1))),
        ("X := iid(Exponential(2), 3)", "X.sum()", None, laws.Gamma(3, rate=2)),
        ("U ~ Uniform(0, 1)", "4U + 1", None, laws.Uniform(1, 5)),
        ("U ~ Uniform(0, 1)", "sqrt(U)", None, laws.Beta(2, 1)),
        (DICE, "X + Y", None, None),
    ],
)
def test_the_family_is_named_where_there_is_one(facts, variable, given, expected):
    assert law_of(facts, variable, given).law == expected


@pytest.mark.parametrize(
    ("facts", "variable"), [(DICE, "X + Y"), (POISSONS, "X + Y"), ("X ~ Binomial(4, 1/3)", "X")]
)
def test_formulas_agree_with_values_on_and_off_the_support(facts, variable):
    law = pickle.loads(pickle.dumps(law_of(facts, variable)))
    pmf, cdf, t = law.pmf(), law.cdf(), sympy.Symbol("t")
    for value in map(Rational, ["-1", "0", "2", "5/2", "4", "9"]):
        assert pmf.subs("k", value) == law.pmf(value)
        assert float(cdf.subs("x", value)) == pytest.approx(float(law.cdf(value)))
    assert law.cdf(law.quantile(0.5) - 1) < 0.5 <= law.cdf(law.quantile(0.5))
    assert law.mgf(t).diff(t).subs(t, 0) == model(facts).E(variable)


def test_a_variable_with_a_lump_has_a_cdf_but_no_density():
    law = law_of("X ~ Exponential(1)", "min(X, 2)")
    assert (law.pmf(2), law.cdf(2), law.quantile(0.9), law.family) == (exp(-2), 1, 2, None)
    with pytest.raises(ExactProbError, match="no density"):
        law.density(1)


def test_words_have_a_pmf_and_nothing_that_needs_an_order():
    colour = Variable("C")
    law = Population(colour.follows(laws.Categorical({"red": 0.3, "blue": 0.7}))).distribution(
        colour
    )
    assert law.pmf("red") == Rational(3, 10)
    for function in (law.cdf, law.mgf, law.quantile):
        with pytest.raises(ExactProbError):
            function(1)


def test_a_law_that_is_not_determined_is_refused_at_once():
    with pytest.raises(Undetermined, match=r"independent\(X, Y\)"):
        law_of("X ~ Poisson(2); Y ~ Poisson(3)", "X + Y")


def test_it_prints_as_latex_that_compiles(program, tmp_path):
    shown = [law_of(POISSONS, "X + Y"), law_of(DICE, "X + Y"), law_of(NORMALS, "abs(X)")]
    assert str(shown[0]).startswith("X + Y ~ Poisson(5)")
    compile_latex(program, tmp_path, [law.latex() for law in shown])
