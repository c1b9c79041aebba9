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
CLAIMS = "N ~ Poisson(4)\nX := iid(Moments(mean=30, variance=7), N)"


def page(*lines):
    found = solution("\n".join(lines))
    assert not found.failures
    return re.sub(r"(?m)^%.*\n", "", typesetting.body(found.results, "latex"))


@pytest.mark.parametrize(
    ("facts", "question", "said"),
    [
        (URN, "P(U.count(red) = 2)", "Let $R$ be the number of red ones in the sample."),
        (URN, "P(U_2 = red)", "Let $U_{i}$ be the result of draw $i$."),
        (URN, "E[U.count(red)]", r"$R = \sum_{i=1}^{4} I_{i}$"),
        ("I := iid(Die(8), 10)", "E[I.distinct()]", "$E[U_j] = P(U_j = 1) = 1 - (1 - 1/8)^{10}$"),
        (COIN, "E[C.waiting_time(H, T, H)]", "H ends the wait and T takes us back to state $0$"),
        (COIN, "E[C.waiting_time(H, T, H)]", "in state $2$ we have just seen H, T"),
        (URN, "P(U_1 = red | U_3 = blue)", "there are $14$ left, of which $6$ are red"),
        (URN, "P(U.count(red) >= 3)", r"\frac{180 + 15}{1365}"),
        ("L := draws({1, ..., 7})", "Var(L.count(i: L_i = i))", r"\sum_{i \ne j} E[I_i I_j]"),
        (CLAIMS, "Var(X.sum())", r"E[S \mid N] = N \, E[X_{1}] = 30N"),
        (CLAIMS, "Var(X.sum())", r"\operatorname{Var}(X_{1}) = 7N"),
        (f"N ~ Die(6)\n{COIN[:-1]}, N)", "E[C.count(H)]", r"E[E[K \mid N]]"),
        ("X := iid(Normal(mean=5, sd=2), 9)", "P(X.mean() < 4)", "be the mean of $X_{1}"),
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


@pytest.mark.parametrize(("top", "is_standard"), [(13, True), (12, False)])
def test_only_a_whole_deck_is_called_standard(top, is_standard):
    deck = f"H := draws({{rank: {{1, ..., {top}}}, suit: {{s, h, d, c}}}}, 5)"
    assert ("a standard deck" in page(deck, "find P(H.suit.distinct() = 1)")) == is_standard


def test_a_binomial_variance_by_indicators_says_that_they_are_independent():
    told = page("X ~ Binomial(n, p)", "find Var(X) by indicators")
    assert "These are independent" in told
    assert "E[I_i^2] - (E[I_i])^2 = p" in told


def test_a_thinned_count_given_the_number_of_trials_is_binomial():
    facts = "N ~ Poisson(4)\nX := iid(Die(6), N)"
    assert working(facts, "Var(E[X.count(6) | N])").value * 36 == 4
    assert working(facts, "E[Var(X.count(6) | N)]").value * 36 == 4 * 5
    assert "the law of total variance" in page(facts, "find Var(X.count(6))")
