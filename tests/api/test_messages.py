"""Messages and advice speak of the population and the names in which a question was asked."""

import pickle

import pytest
import sympy

from exactprob import InvalidVariable, Population, Undecided, Undefined, Undetermined, cases
from exactprob.algebra import deadline


@pytest.fixture
def part():
    everyone = Population(
        "W, B, D, Q in {0, 1}", "P(W = 1) = 0.3", "P(B = 1) = 0.2", "P(W = 1, B = 1) = 0",
        "A := cases(0 if W = 1, 1 if B = 1)", name="Town",
    )  # fmt: skip
    return everyone.where("W = 1 or B = 1").assuming("P(D = 1 | A = 0) = 0.18")


def test_advice_leaves_out_the_population_and_folds_cases(part):
    with pytest.raises(Undetermined) as caught:
        part.P("D = 1")
    assert caught.value.missing == ("P(D = 1 | A = 1) = ?",)


def test_reasons_quote_terms_as_they_were_asked(part):
    full = part.assuming("P(D = 1 | A = 1) = 0.16")
    assert full.decide("P(D = 1 | A = 0) > 0").reason == "P(D = 1 | A = 0) is 9/50."
    assert full.decide("P_{Town}(W = 1) > 0").reason == "P_Town(W = 1) is 3/10."
    assert "P(A = 1, D = 1) is 8/125" in full.decide("independent(A, D)").reason


def test_a_mean_given_cases_is_a_function_of_their_name(part):
    mean = part.assuming("P(D = 1 | A = 1) = 0.16").value("E[D | A]")
    assert mean.subs(sympy.Symbol("A"), 1) == sympy.Rational(4, 25)


def test_an_open_table_of_cases_is_undetermined(part):
    with pytest.raises(Undetermined):
        part.table("A", "Q")


def test_a_value_that_no_case_gives_is_an_impossible_condition(part):
    with pytest.raises(Undefined):
        Population("P(B) = 0.2", "K := cases(0 if B, 2 if not B)").P("K = 1 | K = 1")


def test_a_misspelt_label_is_met_with_the_right_one(part):
    side = cases("G", {0: part["W"] == 1, 1: part["B"] == 1}, labels={0: "left", 1: "right"})
    with pytest.raises(InvalidVariable, match="Did you mean right"):
        part.P(side == "rigt")


def test_independence_given_only_one_side_is_asked_for_the_other():
    tests = Population(
        "P(D) = 0.01", "P(S | D) = P(T | D) = 0.9", "P(S | not D) = P(T | not D) = 0.1",
        "independent(S, T | D)",
    )  # fmt: skip
    with pytest.raises(Undetermined) as caught:
        tests.P("D | S, T")
    assert caught.value.missing == ("independent(S, T | not D)",)


def test_each_statement_of_a_line_is_a_fact():
    assert Population("P(A) = 0.3; P(B) = 0.2").replacing("P(A) = 0.5").P("A") == sympy.S.Half
    assert Population("P(A) = P(B) = 0.2").replacing("P(B) = 0.5").P("A") == sympy.Rational(1, 5)
    line = "P(B) = 0.1; P(A | B) = 0.5; P(A | not B) = 0.2; network(B, A)"
    assert Population(line).P("A") == sympy.Rational(23, 100)


def test_a_claim_is_solved_for_its_parameter():
    test = Population("P(D) = p", "P(+ | D) = 0.9", "P(+ | not D) = 0.1")
    assert test.decide("P(D | +) > 1/2").conditions == (sympy.Symbol("p") > sympy.Rational(1, 10),)


def test_a_parameter_fixed_by_a_cubic_is_never_called_free():
    parts = Population("P(A) = P(B) = P(C) = p", "independent(A, B, C)")
    needed = parts.assuming("P(A or B or C) = 0.9").value("p")
    assert sympy.expand((1 - needed) ** 3) == sympy.Rational(1, 10)
    with pytest.raises(Undecided, match="no short formula"):
        parts.assuming("P(A and (B or C)) = 0.9").value("p")


def test_the_law_of_total_variance_needs_no_facts():
    assert Population("X, Y in {0, 1}").decide("Var(X) = E[Var(X | Y)] + Var(E[X | Y])")


def test_effort_is_a_count_that_an_inner_one_cannot_lengthen():
    with deadline.effort(3), deadline.effort(100):
        deadline.check(3)
        with pytest.raises(deadline.OutOfTime):
            deadline.check()
    deadline.check(1_000)


def test_a_message_is_its_fields_in_order_even_after_pickling():
    with pytest.raises(Undetermined) as caught:
        Population("P(A) = 0.3").P("B")
    error = pickle.loads(pickle.dumps(caught.value.advising("Or ask for its bounds.")))
    assert error.what.startswith("No fact mentions B.")
    assert error.advice == ("Correct the name, or state a fact about it.", "Or ask for its bounds.")
    assert str(error).splitlines() == [error.what, *error.advice]
