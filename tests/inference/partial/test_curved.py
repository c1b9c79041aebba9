"""Facts and claims that are not linear, and facts with parameters."""

import pytest
import sympy
from sympy import Max, Min, sqrt, symbols
from sympy import Rational as R

from exactprob import Population, Undetermined

a, b, c, m, p, q = symbols("a b c m p q")

SIMPSON = "P(A | B, C) > P(A | not B, C); P(A | B, not C) > P(A | not B, not C)"
EVENTS = "P(A or B or C) >= 0"
SIDES = "X in {1, 2, 3}; Y in {1, 2, 3}"
PROXY = (
    "P(Z) = 0.5; P(A | Z) = 0.9; P(A | not Z) = 0.2; P(H | Z) = 0.3; P(H | not Z) = 0.6; "
    "P(Y, H | Z) = 0.2; P(Y, H | not Z) = 0.5; P(Y | Z) = 0.6; P(Y | not Z) = 0.8"
)


def given(facts):
    return Population(*facts.split(";"))


@pytest.mark.parametrize(
    ("facts", "claim", "status"),
    [
        (EVENTS, "P(A | B) = P(B | A) P(A) / P(B)", "always"),
        (EVENTS, "P(A, B, C) = P(A) P(B | A) P(C | A, B)", "always"),
        (EVENTS, "P(A or B) = P(A) + P(B)", "sometimes"),
        (EVENTS, "P(A, B) > P(A)", "never"),
        (SIDES, "Var(X + Y) = Var(X) + Var(Y) + 2 Cov(X, Y)", "always"),
        (SIDES, "Var(X + Y) = Var(X) + Var(Y)", "sometimes"),
        (SIDES, "E[(X - E[X])^2] = Var(X)", "always"),
        (SIDES, "E[E[X | Y]] = E[X]", "always"),
        (SIDES, "Cov(X, Y)^2 <= Var(X) Var(Y)", "always"),
        ("P(A | B) > P(A)", "P(A | not B) < P(A)", "always"),
        (SIMPSON, "P(A | B) > P(A | not B)", "sometimes"),
        (f"{SIMPSON}; independent(B, C)", "P(A | B) > P(A | not B)", "always"),
        (
            "independent(A, B); independent(A, C); independent(B, C)",
            "independent(A, B, C)",
            "sometimes",
        ),
    ],
)
def test_claims(facts, claim, status):
    verdict = given(facts).decide(claim)
    assert verdict.status == status
    if status == "sometimes":
        assert verdict.example.decide(claim).status == "always"
        assert verdict.counterexample.decide(claim).status == "never"


def equal_across(groups, term):
    return " and ".join(f"{term.format(0)} = {term.format(k)}" for k in range(1, groups))


@pytest.mark.parametrize("groups", [2, 3])
def test_equalized_odds_and_predictive_parity_need_equal_base_rates_or_a_rate_of_zero(groups):
    odds = [equal_across(groups, f"P(H | {y}, A = {{}})") for y in ("Y", "not Y")]
    population = Population(
        f"A in {set(range(groups))}",
        *odds,
        equal_across(groups, "P(Y | H, A = {})"),
        f"not ({equal_across(groups, 'P(Y | A = {})')})",
    )
    assert population.decide("P(H | Y) = 0 or P(H | not Y) = 0")
    assert population.decide("P(H | not Y) = 0").status == "sometimes"


@pytest.mark.parametrize(
    ("facts", "term", "low", "high"),
    [
        ("P(A, B) = 1/6; P(A or B) = 2/3; independent(A, B)", "P(A)", R(1, 3), R(1, 2)),
        ("independent(A, B)", "P(A, B) P(not A, not B)", 0, R(1, 16)),
        ("X in {1, 2, 3, 4, 5, 6}", "Var(X)", 0, R(25, 4)),
        ("P(A) >= 0", "P(A) (1 - P(A)^2)", 0, 2 * sqrt(3) / 9),
        (
            "network(A, B, C); P(A) = 0.3; P(B | A) = 0.5; P(C | B) = 0.9; P(C | not B) = 0.2",
            "P(C)",
            R(61, 200),
            R(159, 200),
        ),
    ],
)
def test_bounds(facts, term, low, high):
    assert tuple(given(facts).bounds(term)) == (low, high)


def test_an_irrational_value():
    assert given("P(A, B) = 1/2; P(A) = P(B); independent(A, B)").P("A") == sqrt(2) / 2


def test_the_gap_between_two_groups_known_through_a_proxy():
    population, gap = given(PROXY), "P(H | Y, A) - P(H | Y, not A)"
    bounds = population.bounds(gap)
    assert [bounds.at_low.value(gap), bounds.at_high.value(gap)] == list(bounds)
    assert population.decide(f"{bounds.low} <= {gap} <= {bounds.high}")
    largest = population.bounds(f"max(abs({gap}), abs(P(H | not Y, A) - P(H | not Y, not A)))")
    assert largest.high >= max(-bounds.low, bounds.high)
    assert largest.low >= 0


def test_one_more_event_beside_a_whole_network(shared):
    asia = Population.from_bif(shared / "networks" / "asia.bif")
    bounds = asia.assuming("P(cough | lung = yes) = 0.5").bounds("P(cough)")
    assert tuple(bounds) == (R(11, 400), R(389, 400))


@pytest.mark.parametrize(
    ("facts", "term", "low", "high"),
    [
        ("P(A) = p; P(B) = q", "P(A, B)", Max(0, p + q - 1), Min(p, q)),
        ("P(A) = p; P(B) = q", "P(A | B)", Max(0, (p + q - 1) / q), Min(1, p / q)),
        ("P(D | A) = a; P(D | not A) = b", "P(D)", Min(a, b), Max(a, b)),
        ("X in {0, 1, 2}; E[X] = m", "P(X = 2)", Max(0, m - 1), m / 2),
    ],
)
def test_bounds_in_parameters(facts, term, low, high):
    assert tuple(given(facts).bounds(term)) == (low, high)


def test_the_parameters_must_make_every_cell_a_probability():
    population = given("P(A) = a; P(B) = b; P(A, B) = c")
    assert population.P("A or B") == a + b - c
    assert population.decide("a + b - 1 <= c <= min(a, b)")


def test_a_claim_that_the_parameters_settle_has_exact_conditions():
    verdict = given("P(D | A) = a; P(D | not A) = b").decide("P(D | A) > P(D)")
    assert verdict.conditions == (a > b,)


def test_a_special_value_of_a_parameter_leaves_a_quantity_open():
    population = given("P(A) = p; P(A or B) = q; independent(A, B)")
    with pytest.raises(Undetermined) as caught:
        population.P("B")
    assert caught.value.missing == ("p < 1",)
    assert population.assuming("p < 1").P("B") == (q - p) / (1 - p)


def test_a_parameter_with_two_solutions_for_each_value():
    with pytest.raises(Undetermined):
        given("X in {0, 1}; Var(X) = v").P("X = 1")


def test_a_claim_that_the_parameters_settle_only_in_part():
    verdict = given("P(A) = p; P(B) = q").decide("P(A, B) > 0")
    assert (verdict.status, verdict.conditions) == ("sometimes", ())
    assert "holds in all of them just when p + q > 1" in verdict.reason


def test_an_irrational_factor_scales_the_bounds():
    population = Population("P(A) = 1/2", "P(B) = 1/3")
    half = sympy.sqrt(2) / 2
    assert tuple(population.bounds("Corr(indicator(A), indicator(B))")) == (-half, half)
    assert tuple(population.bounds("-sqrt(2) P(A, B)")) == (-sympy.sqrt(2) / 3, 0)
