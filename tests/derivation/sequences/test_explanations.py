"""A typeset page says the key idea of its working, with the problem's own numbers."""

import re
from math import comb, prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob.worksheet import typesetting
from exactprob.worksheet.solution import solution
from tests.derivation.worked import working

URN = "U := draws({red: 6, white: 5, blue: 4}, 4)"
COIN = "C := iid(Categorical({H: 1/2, T: 1/2}))"


def page(*lines):
    found = solution("\n".join(lines))
    assert not found.failures
    return re.sub(r"(?m)^%.*\n", "", typesetting.body(found.results, "latex"))


@pytest.mark.parametrize(
    ("facts", "question", "said"),
    [
        (URN, "P(U.count(red) = 2)", "Let $R$ be the number of red ones in the sample."),
        (URN, "P(U_2 = red)", "Let $U_{i}$ be the $i$th one drawn."),
        (URN, "E[U.count(red)]", r"$R = \sum_{i=1}^{4} I_{i}$"),
        ("I := iid(Die(8), 10)", "E[I.distinct()]", "$E[U_j] = P(U_j = 1) = 1 - (1 - 1/8)^{10}$"),
        (COIN, "E[C.waiting_time(H, T, H)]", "H ends the wait and T takes us back to the start"),
        ("X := iid(Die(6), 4)", "E[X.count(i: X_i > X[:i-1].max())]", r"indices $i \ge 2$"),
        (COIN, "E[C.waiting_time(H, H)]", "m_{1} &= 1 + "),
        ("X := iid(Uniform(0, 1), 5)", "density(X.smallest(2), 0.5)", "$1$ below it and $3$ above"),
        ("X := iid(Normal(mean=5, sd=2), 9)", "P(X.sum() < 40)", "normal variables is normal"),
        ("X := chain(step=[[0.9, 0.1], [0.5, 0.5]])", "X.stationary(1)", "long-run proportion"),
    ],
)
def test_the_idea_is_said_once(facts, question, said):
    assert page(facts, f"find {question}", f"find 1 - {question}").count(said) == 1


def test_draws_have_no_letter_until_one_is_mentioned():
    assert "U_" not in page(URN, "find P(U.count(red) = 2, U.count(white) = 1)")


@settings(max_examples=15)
@given(st.lists(st.integers(3, 9), min_size=3, max_size=3), st.integers(1, 2), st.integers(1, 2))
def test_the_choices_that_are_told_count_the_samples(stocks, red, white):
    urn = "U := draws({{red: {}, white: {}, blue: {}}}, 5)".format(*stocks)
    question = f"P(U.count(red) = {red}, U.count(white) = {white})"
    told = re.search(r"We choose [^.]*", page(urn, f"find {question}"))[0]
    numbers = list(map(int, re.findall(r"\d+", told)))
    ways = prod(map(comb, numbers[1::2], numbers[::2]))
    assert working(urn, question).value * comb(sum(stocks), 5) == ways


@settings(max_examples=20)
@given(st.integers(5, 9), st.integers(1, 4), st.integers(2, 8), st.sampled_from("01T"))
def test_ruin_of_a_chain_agrees_with_following_its_steps(top, start, tenths, asked):
    chances, time = [float(k == start) for k in range(top + 1)], 0.0
    while (alive := sum(chances[1:-1])) > 1e-12:
        moved, time = [chances[0], *[0.0] * (top - 1), chances[-1]], time + alive
        for k in range(1, top):
            moved[k + 1] += chances[k] * tenths / 10
            moved[k - 1] += chances[k] * (1 - tenths / 10)
        chances = moved
    question, value = {
        "0": ("P(X.first(0) < oo)", chances[0]),
        "1": (f"P(X.first({top}) < X.first(0))", chances[-1]),
        "T": (f"E[X.first({{0, {top}}})]", time),
    }[asked]
    step = f"k: {{k + 1: {tenths}/10, k - 1: {10 - tenths}/10}}"
    chain = (
        f"X := chain(start={start}, states={{0, ..., {top}}}, absorbing={{0, {top}}}, step={step})"
    )
    steps = working(chain, question)
    assert steps.steps[0].rule == "the gambler's ruin formula"
    assert float(steps.value) == pytest.approx(value)
    trials = f"X := iid(Categorical({{1: {tenths}/10, -1: {10 - tenths}/10}}))"
    wait = f"X.first(i: X[:i].sum() in {{{-start}, {top - start}}})"
    stopped = working(trials, f"P(X[:{wait}].sum() = {-start})")
    assert float(stopped.value) == pytest.approx(chances[0])
