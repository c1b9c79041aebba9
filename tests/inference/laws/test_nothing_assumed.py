"""What the facts about laws leave open, what they rule out, and what is refused."""

import pytest
from sympy import Rational, Symbol, exp

from exactprob import (
    Inconsistent,
    Population,
    Undecided,
    Undefined,
    Undetermined,
    Variable,
    laws,
)
from tests.models import model

TWO = "X ~ Exponential(1); Y ~ Exponential(1)"
SHARED = "L ~ Exponential(1); X ~ Poisson(L); Y ~ Poisson(L)"
CHAIN = "X ~ Normal(mean=0, sd=1); Y ~ Normal(mean=X, sd=1); Z ~ Normal(mean=Y, sd=1)"
MIXED = "X | A ~ Exponential(1); X | not A ~ Exponential(2)"


@pytest.mark.parametrize(
    ("facts", "question"),
    [
        (TWO, "P(X < Y)"),
        (TWO, "P(X > 1 | Y = 1)"),
        (TWO, "E[X Y]"),
        (SHARED, "P(X + Y = 1 | L = 2)"),
        (SHARED, "Cov(X, Y)"),
        (CHAIN, "Cov(X, Z)"),
        ("X ~ Exponential(1); P(A) = 1/2", "P(X > 1 | A)"),
        (f"{MIXED}; P(A) = 1/2; P(B | A) = 1/2; P(B | not A) = 1/4", "E[X | B]"),
    ],
)
def test_what_is_open_is_settled_by_the_line_that_the_error_names(facts, question):
    with pytest.raises(Undetermined) as error:
        model(facts).value(question)
    assert model(facts).assuming(*error.value.missing).value(question).is_number


@pytest.mark.parametrize(
    ("facts", "question", "expected"),
    [
        (TWO, "E[2X - Y^2]", 0),
        (TWO, "P(X + Y < 0)", 0),
        (TWO, "P(X > 1 and Y > 0)", exp(-1)),
        (SHARED, "P(X = 0 | L = 2)", exp(-2)),
        (CHAIN, "Var(Z)", 3),
        (f"{CHAIN}; network(X, Y, Z)", "E[X | Z = 3]", 1),
        (MIXED, "P(X > 0)", 1),
        (MIXED, "E[X | not A]", Rational(1, 2)),
        ("X ~ Uniform(0, 1); Y | X = x ~ Normal(mean=x, sd=1) for all x", "E[Y]", Rational(1, 2)),
        (
            "X ~ Normal(mean=0, sd=1); P(A | X > 0) = 0.9; P(A | X <= 0) = 0.2",
            "P(A)",
            Rational(11, 20),
        ),
        ("X ~ Uniform(0, 1); Y | X ~ Density(2y/X^2, 0 < y < X)", "E[Y]", Rational(1, 3)),
    ],
)
def test_what_needs_no_more_facts_is_answered(facts, question, expected):
    assert model(facts).value(question) == expected


def test_an_open_mixture_has_bounds():
    with pytest.raises(Undetermined) as error:
        model(MIXED).E("X")
    assert (error.value.bounds.low, error.value.bounds.high) == (Rational(1, 2), 1)


def test_a_law_given_part_of_a_variable_says_nothing_of_the_rest():
    facts = "X ~ Uniform(0, 1); Y | X < 1/2 ~ Exponential(1); Y | X >= 1/2 ~ Exponential(2)"
    assert model(facts).E("Y", given="X >= 1/2") == Rational(1, 2)
    with pytest.raises((Undetermined, Undecided)):
        model(facts).E("Y", given="X > 3/4")


def test_a_law_given_a_variable_needs_no_law_for_that_variable():
    X, Y = Variable("X"), Variable("Y")
    given_x = Population(Y.follows(laws.Exponential(X)))
    assert given_x.P(Y > 1, given=X == 2) == exp(-2)
    assert given_x.E(Y, given=X) == 1 / Symbol("X")


def test_laws_may_be_stated_of_a_sub_population():
    some = Population("P(A) = 1/2", "P(B) = 1/2").where("A or B")
    timed = some.assuming("X ~ Exponential(1)", "Y ~ Exponential(2)", "independent(X, Y)")
    assert timed.P("X < Y") == Rational(1, 3)


@pytest.mark.parametrize(
    ("facts", "claim", "status"),
    [
        (TWO, "independent(X, Y)", "sometimes"),
        (SHARED, "independent(X, Y | L)", "sometimes"),
        (f"{SHARED}; independent(X, Y | L)", "independent(X, Y)", "never"),
        (f"{TWO}; independent(X, Y)", "independent(X + Y, X/(X + Y))", "always"),
        (f"{TWO}; independent(X, Y)", "X/(X + Y) ~ Uniform(0, 1)", "always"),
        (f"{TWO}; independent(X, Y)", "X + Y ~ Exponential(1/2)", "never"),
        (
            "(X, Y) ~ BivariateNormal(means=(0, 0), sds=(1, 2), correlation=r)",
            "independent(X, Y)",
            "sometimes",
        ),
    ],
)
def test_claims(facts, claim, status):
    assert model(facts).decide(claim).status == status


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ("X ~ Density(x, 0 < x < 1)", "has total 1/2"),
        ("X ~ Density(c/x, x > 1)", "has total oo"),
        ("X ~ Density(c (x - 1/4), 0 < x < 1)", "negative"),
        ("X ~ Density((1 + a x)/2, -1 < x < 1); a > 1", "cannot all hold"),
        ("X ~ Uniform(0, 1); Y | X ~ Density(2y, 0 < y < X)", "not 1"),
        ("X ~ Normal(mean=0, sd=1); Y ~ Poisson(X)", "must be zero or more"),
        ("X ~ Exponential(1); X ~ Exponential(2)", "another law"),
        ("X ~ Exponential(1); P(X > 1) = 0.5", "exp(-1)"),
        ("X ~ Exponential(1); Y ~ Normal(mean=X, sd=1); independent(X, Y)", "Cov(X, Y) is 1"),
        ("X in {0, 1}; X ~ Poisson(1)", "other than those"),
    ],
)
def test_facts_that_no_law_fits(facts, words):
    with pytest.raises(Inconsistent) as error:
        model(facts)
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("facts", "question", "kind", "words"),
    [
        (TWO, "P(X > 1 | X = -1)", Undefined, "impossible"),
        ("X ~ Cauchy(0, 1)", "Var(X)", Undefined, "finite mean"),
        ("X ~ Cauchy(0, 1)", "E[X]", Undefined, "both infinite"),
        (TWO, "density(min(X, 1), 1)", Undefined, "positive probability"),
        ("X ~ Beta(2, 3)", "median(X)", Undecided, "cannot be inverted"),
        ("X ~ Geometric(1/6)", "P(X > 10^9)", Undecided, "digits"),
        ("X ~ Poisson(2); Y ~ Normal(mean=X, sd=1)", "P(Y > 1)", Undecided, "No closed form"),
    ],
)
def test_refusals_say_why(facts, question, kind, words):
    with pytest.raises(kind, match=words):
        model(facts).value(question)


HALF = "X | A ~ Normal(mean=0, sd=1); P(A) = 1/2"
ABOVE = "Y ~ Normal(mean=0, sd=1); X | Y > 0 ~ Exponential(Y)"
SOME = "N ~ Poisson(1); X | N >= 1 ~ Die(N)"


@pytest.mark.parametrize(
    ("facts", "question", "expected"),
    [
        (HALF, "P(X > 0, A)", Rational(1, 4)),
        (HALF, "P(X > 0 or not A)", Rational(3, 4)),
        (HALF, "P(A | X > 0 or not A)", Rational(1, 3)),
        (HALF, "Var(X indicator(A))", Rational(1, 2)),
        (ABOVE, "E[X | Y = 3]", Rational(1, 3)),
        (SOME, "P(X = 1, N = 2)", exp(-1) / 4),
        (SOME, "E[N X]", Rational(3, 2)),
    ],
)
def test_a_law_that_is_missing_only_where_it_does_not_matter(facts, question, expected):
    assert model(facts).derive(question).value == expected


@pytest.mark.parametrize(
    ("facts", "question"),
    [(HALF, "P(X > 0)"), (HALF, "P(A | X > 0)"), (ABOVE, "E[X | Y = -1]"), (SOME, "E[X]")],
)
def test_a_law_that_is_missing_where_it_matters(facts, question):
    with pytest.raises(Undetermined):
        model(facts).value(question)


@pytest.mark.parametrize(
    "fact", ["log(X) ~ Normal(mean=0, sd=1)", "X + Y ~ Poisson(3)", "X^2 ~ Exponential(1)"]
)
def test_a_law_of_a_function_alone_is_neither_ruled_out_nor_dropped(fact):
    with pytest.raises(Undecided, match="no law of its own"):
        model(fact)


def test_an_event_that_the_law_does_not_make_certain():
    with pytest.raises(Inconsistent, match=r"P\(X > 0\) is 1/2"):
        model("X ~ Normal(mean=0, sd=1); X > 0")
