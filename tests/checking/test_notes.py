"""Grading as a document asks for it: what may be supposed, what is proved, and what is spared."""

import itertools
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactprob import Population
from exactprob.algebra import deadline
from exactprob.checking import general_rules, grade
from exactprob.checking.judge import Judge
from exactprob.inference.parameters import Parameters


def context_of(facts):
    return Population(*filter(None, facts.split(";")))._context


def steps(facts, working, **switches):
    context = context_of(facts)
    return grade(context.reader.chains(working), context.engine, **switches).steps


def in_notes(facts, working):
    return " ".join(step.grade for step in steps(facts, working, explains=False, lenient=True))


@pytest.mark.parametrize(
    ("facts", "right", "slip", "said"),
    [
        ("", "P(Z > 0.8) = 1 - Phi(0.8)", "P(Z > 0.8) = Phi(0.8)", "standard normal"),
        ("X ~ Geometric(1/4)", "P(X = k) = (3/4)^(k - 1)/4", "P(X = k) = 1/4", "range"),
        ("", "P(N > 1) = 1 - P(N = 0) - P(N = 1)", "P(N > 1) = 1 - P(N = 1)", "a count"),
        ("", "P(X < x) = P(X/s < x/s)", "P(X < x) = P(X/s > x/s)", "s to be positive"),
        ("", "Var(X) = E[X^2] - μ^2", "Var(X) = E[X^2] + μ^2", "whatever"),
    ],
)
def test_a_supposition_confirms_only_what_is_right_and_only_if_lenient(facts, right, slip, said):
    (step,) = steps(facts, right, explains=False, lenient=True)
    assert step.grade == "exact"
    assert said in step.sentence
    assert in_notes(facts, slip) in ("unsupported", "undecided")
    assert steps(facts, right, explains=False)[0].grade in ("unsupported", "undecided")


@pytest.mark.parametrize(
    ("facts", "working", "grades"),
    [
        ("Z ~ Die(6)", "P(Z > 0.8) = 1 - Phi(0.8)", "wrong"),
        ("", "P(Z = 1) = 0.3", "unsupported"),
        ("", "Phi(0.714) - (1 - Phi(0.510)) = 0.763 - (1 - 0.695)", "carried"),
        ("", "Phi(0.714) - (1 - Phi(0.510)) = 0.765 - (1 - 0.695)", "wrong"),
        ("", "0.143/0.429 = 0.334", "carried"),
        ("", "0.143/0.429 = 0.337", "wrong"),
        ("", "0.985 * 0.04 = 0.03941", "wrong"),
        ("", "0.23 + 0.41 = 0.65", "wrong"),
        ("", "P(A) = 0.23 + 0.41 = 0.65", "unsupported follows"),
        ("", "P(A) = 0.23 + 0.41 = 0.66", "unsupported wrong"),
        ("", "P(A) = 1.5 * exp(-1.5) = 0.333", "unsupported wrong"),
        ("P(A) = 0.143; P(B) = 0.429", "P(A)/P(B) = 0.143/0.429 = 0.334", "exact wrong"),
    ],
)
def test_grades_in_notes(facts, working, grades):
    assert in_notes(facts, working) == grades


@given(st.lists(st.integers(1000, 9999), min_size=2, max_size=4), st.integers(-6, 6))
def test_half_units_are_the_widest_excuse(hidden, off):
    shown = [round(Decimal(value) / 10**4, 3) for value in hidden]
    total = sum(shown) + Decimal(off) / 1000
    found = in_notes("", f"{' + '.join(map(str, shown))} = {total}")
    assert (found == "wrong") == (2 * abs(off) > len(shown) + 1)


@pytest.mark.parametrize(
    "working",
    [
        "P(3 - 2X < y) = P(X > (3 - y)/2)",
        "P(abs(X - m) <= c) = P(m - c <= X <= m + c)",
        "P(X < 2/sqrt(3)) = P(X < 1.155)",
        "E[Y + 2 * sum_{i=1}^{n} X_i] = E[Y] + 2 * sum_{j=1}^{n} E[X_j]",
        "Var((1/n) * sum_{i=1}^{n} X_i) = Var(sum_{i=1}^{n} X_i)/n^2",
    ],
)
def test_general_rules_need_no_facts(working):
    assert Population().check(working).correct


@pytest.mark.parametrize(
    "working",
    [
        "P(a * X < y) = P(X < y/a)",
        "Var(sum_{i=1}^{n} X_i) = sum_{i=1}^{n} Var(X_i)",
        "E[sum_{i=1}^{N} X_i] = sum_{i=1}^{N} E[X_i]",
        "E[sum_{i=1}^{oo} X_i] = sum_{i=1}^{oo} E[X_i]",
        "E[sum_{i=1}^{n} i * X_i] = n * sum_{i=1}^{n} E[X_i]",
    ],
)
def test_what_needs_an_assumption_is_no_general_rule(working):
    (chain,) = context_of("N ~ Die(6)").reader.chains(working)
    assert not general_rules.are_equal(*chain.expressions, Parameters())


SIGNS = {"<": Fraction.__lt__, "<=": Fraction.__le__, ">": Fraction.__gt__, ">=": Fraction.__ge__}


@pytest.mark.slow
@given(
    st.sampled_from([-3, -1, 2]), st.integers(-2, 2), st.integers(0, 1), st.sampled_from([*SIGNS])
)
def test_a_rearranged_inequality_is_equal_just_if_it_has_the_same_solutions(a, b, off, sign):
    read = context_of("").reader.term
    points = list(itertools.product([Fraction(k, 6) for k in range(-18, 19)], (-1, 2)))
    for other, holds in SIGNS.items():
        same = all(
            SIGNS[sign](a * x + b, y) == holds(x, Fraction(y - b + off, a)) for x, y in points
        )
        sides = f"P(({a}) * X + ({b}) {sign} y)", f"P(X {other} (y - ({b - off}))/({a}))"
        assert general_rules.are_equal(*map(read, sides), Parameters()) == same
        opposite = all(
            SIGNS[sign](a * x + b, y) != holds(x, Fraction(y - b + off, a)) for x, y in points
        )
        rest = read(f"1 - {sides[1]}")
        assert general_rules.are_equal(read(sides[0]), rest, Parameters()) == opposite


@pytest.mark.slow
@given(st.lists(st.integers(-2, 2), min_size=3, max_size=3), st.integers(-1, 1))
def test_a_variance_is_expanded_as_the_textbook_does(factors, off):
    (a, b, c), read = factors, context_of("").reader.term
    total = "sum_{i=1}^{n} X_i"
    left = f"Var(({a}) * Y + ({b}) * ({total}) + ({c}))"
    right = f"{a * a} * Var(Y) + {b * b} * Var({total}) + ({2 * a * b + off}) * Cov(Y, {total})"
    assert general_rules.are_equal(read(left), read(right), Parameters()) == (off == 0)


def test_without_explaining_the_grades_are_the_same_and_nothing_is_added():
    facts, working = "P(A) = 0.2; P(B | A) = 0.5", "P(A and B) = 0.5; P(B) = P(A)"
    full, plain = steps(facts, working), steps(facts, working, explains=False)
    assert [s.grade for s in full] == [s.grade for s in plain] == ["wrong", "unsupported"]
    assert full[0].mistake and full[0].ruling.correction and full[1].ruling.counterexample
    assert not any(s.mistake or s.ruling.correction or s.ruling.counterexample for s in plain)


def test_a_step_with_no_time_is_undecided_and_leaves_nothing_behind():
    context = context_of("X ~ Die(6)")
    (chain,) = context.reader.chains("P(X > 4) = 0.33")
    judge = Judge(context.engine, context.among)
    with deadline.limited(0):
        assert judge.value(chain.expressions[0]) is None
        assert [step.grade for step in grade([chain], context.engine).steps] == ["undecided"]
    assert judge.number(chain.expressions[0]) == Fraction(1, 3)
    assert grade([chain], context.engine).correct


@pytest.mark.slow
@pytest.mark.parametrize(
    ("facts", "working", "grades"),
    [
        ("", "sum_{k=1}^{oo} k * r^(k - 1) = 1/(1 - r)^2", "unsupported"),
        ("Var(X) = 1", "E[X] = sum_{k=0}^{oo} k/3^k", "unsupported"),
        ("m = int_0^1 3 * t^3 dt", "m = 3/4", "exact"),
        ("P(A) = prod_{j=1}^{k} j/(j + 1)", "P(not A) = k/(k + 1)", "exact"),
        ("", "sum_{k=0}^{10^20} C(10^20, k)/10^(20 * k) = 2", "undecided"),
    ],
)
def test_sums_are_never_compared_numerically(facts, working, grades):
    assert " ".join(step.grade for step in steps(facts, working)) == grades


def test_two_tails_may_share_their_edge():
    population = Population("E[X] = 2", "Var(X) = 1", "P(X >= 3) = 0.2", "P(X > 3) = 0.1")
    assert population.P("X = 3") == Fraction(1, 10)


def test_a_long_union_is_refused_before_it_is_multiplied_out():
    union = " or ".join(f"B{k}" for k in range(20))
    (step,) = steps("", f"P({union}) = 0.5")
    assert step.grade == "undecided"
    assert "time limit" not in step.sentence
