"""What linear facts determine, bound and rule out, and what is said about it."""

import subprocess
import sys

import pytest
from sympy import Rational as R
from sympy import exp, oo, sqrt

from exactprob import Inconsistent, Population, Undecided, Undefined, Undetermined

CENSUS = (
    "W in {0, 1}; B in {0, 1}; S in {0, 1}; P(W = 1, S = 1) = 0.753; P(B = 1, S = 1) = 0.137; "
    "P(S = 0) = 0.031; P(W = 1, B = 1, S = 1) = 0"
)
RATES = "A in {0, 1}; D in {0, 1}; P(D = 1 | A = 0) = 0.18; P(D = 1 | A = 1) = 0.16"
TESTS = "P(D) = 0.01; P(T | D) = 0.9; P(U | D) = 0.8; P(T | not D) = 0.1; P(U | not D) = 0.2"
DICE = "X ~ Die(6); Y ~ Die(6)"


def given(facts):
    return Population(*facts.split(";"))


@pytest.mark.parametrize(
    ("facts", "term", "value"),
    [
        (CENSUS, "P(W = 1 | S = 1, W = 1 or B = 1)", R(753, 890)),
        ("P(A) = 0.6; P(B) = 0.1", "P(A, B) + P(A or B)", R(7, 10)),
        ("P(A) = 0.6; P(B) = 0.1", "P(A | B) / P(B | A)", 6),
        ("P(A) = 0.4; P(A or B) = 0.7; independent(A, B)", "P(B)", R(1, 2)),
        ("P(A) >= 0.5; P(A or B) <= 0.5", "P(A)", R(1, 2)),
        ("P(A, B) = 0", "P(A | B)", 0),
        ("X in {0, 1, 2}; E[X] = 1; Var(X) = 1/2", "E[X^3]", R(5, 2)),
        ("P(X > 3) = 0.2; P(X > 5) = 0.05", "P(X > 5 | X > 3)", R(1, 4)),
        ("P(A) = sqrt(2)/2; P(B) = 1/2; P(A or B) = 0.8", "P(A, B)", sqrt(2) / 2 - R(3, 10)),
    ],
)
def test_determined(facts, term, value):
    assert given(facts).value(term) == value


@pytest.mark.parametrize(
    ("facts", "term", "low", "high", "attained"),
    [
        (CENSUS, "P(W = 1)", R(753, 1000), R(98, 125), (True, True)),
        (RATES, "P(D = 1)", R(4, 25), R(9, 50), (False, False)),
        ("P(A) = 0.6; P(B) = 0.1", "P(A) / P(A, B)", 6, oo, (True, False)),
        ("P(A) = 0.18 ± 0.005; P(B | A) = 0.5", "P(A, B)", R(7, 80), R(37, 400), (True, True)),
        ("P(A) = 0.2 or P(A) = 0.6", "P(A)", R(1, 5), R(3, 5), (True, True)),
        ("P(A) >= 0.5; P(A) != 0.5", "P(A)", R(1, 2), 1, (False, True)),
        ("P(X = 0) = 1/2; P(X = 1) = 3/8", "P(X > 1)", 0, R(1, 8), (True, True)),
        ("P(X = 0) = 1/2; P(X = 1 or X = 2) = 1/2", "E[X]", R(1, 2), 1, (True, True)),
        ("P(A) = exp(-1); P(B) = 1/2", "P(A, B)", 0, exp(-1), (True, True)),
        (DICE, "Var(X + Y)", 0, R(35, 3), (True, True)),
        (DICE, "Corr(X, Y)", -1, 1, (True, True)),
    ],
)
def test_bounded(facts, term, low, high, attained):
    bounds = given(facts).bounds(term)
    assert tuple(bounds) == (low, high)
    for end, witness, is_attained in zip(bounds, (bounds.at_low, bounds.at_high), attained):  # noqa: B905
        assert witness.value(term) == end if is_attained else witness is None


def test_a_long_chain_of_facts_needs_no_table_of_all_outcomes():
    links = [f"P(A_{i}, not A_{i + 1}) <= 0.01" for i in range(1, 30)]
    bounds = Population("P(A_1) = 0.9", *links).bounds("P(A_30)")
    assert tuple(bounds) == (R(61, 100), 1)
    assert bounds.at_low.P("A_30") == R(61, 100)
    assert bounds.at_low.P("A_7, not A_8") == R(1, 100)


def test_ten_events_from_thirty_facts():
    facts = [f"P(A_{i}) = 0.95" for i in range(10)]
    facts += [f"P(A_{i} | A_{(i + k) % 10}) >= 0.9" for i in range(10) for k in (1, 3)]
    every = ", ".join(f"A_{i}" for i in range(10))
    assert tuple(Population(*facts).bounds(f"P({every})")) == (R(1, 2), R(19, 20))


def test_too_many_outcomes_are_refused():
    population = Population(*[f"P(A_{i}) = 0.99" for i in range(25)])
    with pytest.raises(Undecided, match="limit"):
        population.bounds(f"P({' or '.join(f'A_{i}' for i in range(25))})")


@pytest.mark.parametrize(
    ("facts", "term", "missing"),
    [
        (RATES, "P(D = 1, A = 0)", ["P(A = 0) = ?"]),
        (CENSUS, "P(W = 1)", ["P(W = 1 | S = 0) = ?"]),
        ("P(D) = 0.01; P(T | D) = 0.9", "P(D | T)", ["P(T | not D) = ?"]),
        ("P(T | D) = 0.9", "P(D | T)", ["P(D) = ?", "P(T | not D) = ?"]),
        (TESTS, "P(D | T, U)", ["independent(T, U | D)", "independent(T, U | not D)"]),
        (
            "partition(A, B, C); P(A) = 0.2; P(B) = 0.3; P(D | A) = 0.1; P(D | B) = 0.2",
            "P(D)",
            ["P(D | C) = ?"],
        ),
    ],
)
def test_the_missing_facts_are_the_natural_ones(facts, term, missing):
    with pytest.raises(Undetermined) as caught:
        given(facts).value(term)
    assert list(caught.value.missing) == missing


def test_the_message_says_what_why_and_what_to_do():
    with pytest.raises(Undetermined) as caught:
        given(DICE).P("X + Y = 7")
    assert str(caught.value).splitlines() == [
        "P(X + Y = 7) is not determined: the facts allow anything from 0 to 1.",
        "They give the laws of X and Y, but not how the two go together.",
        "If they are independent, add: independent(X, Y)",
    ]


def test_values_that_are_not_listed_may_still_occur():
    with pytest.raises(Undetermined):
        given("P(X = 0) = 1/2; P(X = 1) = 3/8").E("X")


@pytest.mark.parametrize(
    ("facts", "term"),
    [
        ("P(A or B) = 0.5; P(A, not B) = 0.5", "P(A | B)"),
        ("X in {0, 1, 2}; P(X = 1) = 0.5", "E[1/X]"),
    ],
)
def test_undefined(facts, term):
    with pytest.raises(Undefined):
        given(facts).value(term)


@pytest.mark.parametrize(
    ("facts", "arithmetic"),
    [
        ("P(A) = 0.3; P(B) = 0.2; P(A or B) = 0.6", r"P\(A, B\) would be -1/10"),
        ("X in {0, 1, 2}; P(X = 0) = 1/4; P(X > 0) = 5/8", "add up to 7/8, not 1"),
        ("P(X > 3) = 0.2; P(X > 5) = 0.3", "between 0 and 1/5"),
        ("P(A, B) = 0.5; P(A) <= 0.4", "between 1/2 and 1"),
        ("P(B or C) = 0; P(A | B) > 0.5", "condition must be possible"),
        ("X in {0, 1}; Var(X) = 0.3", "between 0 and 1/4"),
        ("independent(A, B); disjoint(A, B); P(A) > 0; P(B) > 0", r"P\(B\) is 0"),
    ],
)
def test_a_clash_shows_its_arithmetic(facts, arithmetic):
    with pytest.raises(Inconsistent, match=arithmetic):
        given(facts)


def test_numbers_alone_do_not_load_z3():
    script = (
        "import sys, exactprob\n"
        f"try: exactprob.Population(*{CENSUS.split(';')}).P('W = 1')\n"
        "except exactprob.Undetermined: sys.exit('z3' in sys.modules)\n"
        "sys.exit(2)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_mean_and_a_probability_of_a_variable_with_no_range_fit_together():
    population = given("E[X] = 200; P(A) = 0.5; P(X > 1 | A) = 0.3")
    assert population.E("X") == 200
