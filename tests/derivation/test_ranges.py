"""Each printed line is right over the whole range of the parameters, or says where it holds."""

import re
from dataclasses import replace

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactprob import ExactProbError, Population
from exactprob.algebra import deadline
from tests.derivation import lines
from tests.derivation.test_verifier import faults
from tests.derivation.worked import is_sound

_MOST_STEPS = 20_000
GRID = {
    "a": ["-2", "-1/2", "0", "1", "3"],
    "c": ["-3", "-1/2", "0", "1/4", "1", "5/2"],
    "s": ["1/3", "1", "3/2", "3"],
    "p": ["0", "2/3", "1"],
    "k": [-1, 0, 1, 2, 5],
    "n": [1, 2, 3, 6],
}
RANGES = {"s": "s > 0", "n": "n in {1, 2, ...}"}
PAIR = "X ~ Uniform(0, 1); Y ~ Uniform(0, 1); independent(X, Y)"


def derive(facts, question):
    """@ marks the symbols."""
    ranges = [fact for name, fact in RANGES.items() if f"@{name}" in facts + question]
    stated = facts.replace("@", "").split("; ")
    return Population(*ranges, *stated).derive(question.replace("@", ""))


def points_of(working, facts, question):
    grid = {name: values for name, values in GRID.items() if f"@{name}" in facts + question}
    return list(lines.admissible(working, grid))


def wrong_lines(working, facts, point):
    numbers = re.sub("@(.)", lambda name: f"({point[sympy.Symbol(name[1])]})", facts)
    return list(lines.wrong_lines(working, Population(*numbers.split("; ")), point))


@pytest.mark.parametrize(
    ("facts", "question"),
    [
        ("Z in {0, 1}; P(Z = 1) = 0.3", "P(Z = @k)"),
        ("X ~ Uniform(-1, 1); Y := @a X", "Var(X | Y = 0)"),
        (f"{PAIR}; 0 < @p < 1", "P(abs(X - Y) <= @p)"),
        ("X ~ Uniform(0, @s + 1)", "P(X < @s)"),
        ("X ~ Binomial(@n, 1/3)", "P(X mod 2 = 0)"),
        ("X := iid(Die(2), @n)", "E[X.count(i: X_i = X_{i+2})]"),
        ("X ~ Exponential(mean=2)", "E[X^(1/@s)]"),
    ],
)
def test_lines_that_fit_one_part_of_the_range_are_not_given_for_all(facts, question):
    working = derive(facts, question)
    assert working.steps[0].rule != "computed"
    for point in points_of(working, facts, question):
        assert wrong_lines(working, facts, point) == []


CONTINUOUS = ["Uniform(0, @s)", "Uniform(@a - 1, @a + 2)", "Exponential(@s)", "Normal(@a, sd=2)"]
DISCRETE = ["Binomial(@n, @p)", "Die(@n)", "Geometric(1/3)", "Poisson(@s)"]
questions = st.one_of(
    st.tuples(
        st.sampled_from(CONTINUOUS),
        st.sampled_from(["X", "abs(X)", "@a X + 1", "min(X, @c)", "X^2"]),
        st.sampled_from(["P({} < @c)", "P({} > @c + 1)", "E[{}]"]),
    ),
    st.tuples(
        st.sampled_from(DISCRETE),
        st.sampled_from(["X", "X - 1", "min(X, 2)"]),
        st.sampled_from(["P({} = @k)", "P({} >= 2)", "P({} < @n)", "E[{}]"]),
    ),
)


@settings(max_examples=settings.default.max_examples * 2 // 5)
@given(questions, st.randoms(use_true_random=False))
def test_every_line_has_the_value_of_the_one_before_at_any_admissible_point(asked, chance):
    law, variable, form = asked
    facts, question = f"X ~ {law}", form.format(variable)
    try:
        with deadline.effort(_MOST_STEPS):
            working = derive(facts, question)
    except ExactProbError as error:
        assert "disagree" not in str(error)
        assume(False)
    points = points_of(working, facts, question)
    for point in chance.sample(points, min(len(points), 3)):
        assert wrong_lines(working, facts, point) == []


def test_each_case_is_worked_under_its_condition_and_is_not_recalled_outside_it():
    population = Population("X ~ Uniform(0, 2)")
    working, t = population.derive("P(X < t)"), sympy.Symbol("t")
    first, last = working.steps[0], working.steps[-1]
    assert [bool(sympy.And(*first.case).subs(t, at)) for at in (-1, 1, 3)] == [False, True, False]
    assert (last.case, working.conditions, working.value.subs(t, 3)) == ((), (), 1)
    assert is_sound(working)
    assert not is_sound(replace(working, steps=(replace(first, case=()), *working.steps[1:])))
    later = population.derive("P(X >= t)", earlier=[working])
    assert [each.case for each in later._recalled] == [first.case] and is_sound(later)
    assert not is_sound(replace(later, _recalled=(replace(later._recalled[0], case=()),)))


def test_the_verifier_rejects_limits_that_cross_although_the_area_is_right():
    facts, before = ("X ~ Uniform(0, 1)", "0 < d < 1"), "P(X < d)"
    assert faults(facts, before, "integrating the density", "int_0^d 1 dx", "cross-checked") == []
    crossed = "(int_0^{1/2} 1 dx) + (int_{1/2}^d 1 dx)"
    assert "limits" in faults(facts, before, "integrating the density", crossed, "cross-checked")[0]


def test_the_verifier_rejects_a_division_that_algebra_cancels():
    assert faults(("P(A) = p",), "p + 1", "arithmetic", "(p^2 - 1) / (p - 1)")
    assert faults(("P(A) = p", "p < 1"), "p + 1", "arithmetic", "(p^2 - 1) / (p - 1)") == []
