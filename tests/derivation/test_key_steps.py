"""A typeset solution says its key step, and ends in a form that helps."""

import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.worksheet.test_textbook_pages import page

THINNED = "N ~ Poisson(r); X ~ Binomial(N, p)\n"
WAITS = "X ~ Exponential(a); Y ~ Exponential(b); independent(X, Y)\n"


@pytest.mark.parametrize(
    ("sheet", "said", "unsaid"),
    [
        (
            "Q ~ Beta(2, 3); X ~ Binomial(10, Q)\nfind E[Q | X = 7]",
            r"likelihood to $q^{7} (1 - q)^{3}$",
            "we omit",
        ),
        (
            "M ~ Normal(0, 1); X ~ Normal(M, 1)\nfind E[M | X = 1]",
            "the prior times the likelihood is proportional to",
            "we omit",
        ),
        (
            "L ~ Gamma(3, rate=1); X ~ Poisson(L)\nfind E[L | X = 5]",
            r"f_{L \mid X}(\lambda \mid 5) &\propto",
            "since, given",
        ),
        ("X ~ Density(2/x^3, x > 1)\nfind median(X)", r"\int_{1}^{m}", "{median}"),
        ("Z ~ Normal(0, 1); Y := Z^2\ndistribution Y by cdf", r"Y \sim \chi^{2}_{1}", "- 1)."),
        ("X ~ Uniform(a, b)\nfind Var(X) by definition", "(b - a)^{2}", "(a - b)"),
        ("X ~ Binomial(8, 0.7)\nfind P(X >= 7)", r"\approx 0.2553", "0.25529833"),
        ("T ~ Exponential(3)\nfind P(2 < T < 6)", r"P(T \le t) = 1 - e^{-3t}", "integrating"),
        ("X ~ Geometric(p, start=1)\nfind E[X] by definition", "1/(1 - z)^2", "omit"),
        (
            "T := iid(Exponential(1), 3); t > 0\nfind density(T.smallest(2), t)",
            "6 e^{-2t} (1 - e^{-t})",
            "e^{t}",
        ),
        (THINNED + "find E[X]", r"Since $E[X \mid N] = N p$, the law of total", "thinning"),
        (THINNED + "find Var(X)", r"(X \mid N) = N p (1 - p)$", "conditional moments"),
        (WAITS + "find E[max(X, Y)]", r"$\max(X, Y) + \min(X, Y) = X + Y$", "the larger"),
        ("X ~ Poisson(3)\nfind E[exp(t X)]", "exponential series", "generating function"),
        ("X ~ Poisson(1.5)\nfind P(X >= 3 | X >= 1)", r"e^{-1.5}} \approx 0.2461", "29"),
        ("F := iid(Die(8), 10)\nfind E[F.distinct()]", r"\approx 5.895", "791266575"),
        ("X ~ Normal(170, sd=8)\nfind quantile(X, 0.9)", r"8 \cdot 1.2816", "tables"),
        (
            "P(A) = 0.4; P(A and B) = 0.1\nfind P(A and not B)",
            "$A$ is the disjoint union of",
            "other case",
        ),
    ],
)
def test_the_key_step_is_said(sheet, said, unsaid):
    text = page(sheet).replace(r"\, ", "")
    assert said in text
    assert unsaid not in text


@settings(max_examples=8)
@given(st.integers(1, 20).filter(lambda gap: gap % 7))
def test_a_table_is_read_at_two_places(gap):
    text = page(f"X ~ Normal(50, sd=7)\nfind P(X > {50 + gap})")
    score, entry, tail = map(float, re.findall(r"\d\.\d+", text.partition("tables:")[2]))
    assert score == round(gap / 7, 2)
    assert entry == round((1 + math.erf(score / math.sqrt(2))) / 2, 4)
    assert tail == round(1 - entry, 4)


def test_two_tails_are_solved_once_for_both_parameters():
    facts = "X ~ Normal(mean=m, sd=s); P(X < 20) = 0.1; P(X > 35) = 0.05\n"
    text = page(facts + "find s\nfind m")
    assert text.count("Standardising") == 1
    assert r"\approx 26.57" in text
    assert r"\approx 5.126" in text


@settings(max_examples=5)
@given(st.booleans(), st.integers(3, 6), st.integers(3, 6), st.integers(0, 3))
def test_a_count_given_a_sum_has_its_share(is_poisson, a, b, k):
    def mass(size, at):
        if is_poisson:
            return math.exp(-size) * size**at / math.factorial(at)
        return math.comb(size, at) * 0.3**at * 0.7 ** (size - at)

    x, y = (f"Poisson({size})" if is_poisson else f"Binomial({size}, 0.3)" for size in (a, b))
    text = page(f"X ~ {x}; Y ~ {y}; independent(X, Y)\nfind P(X = {k} | X + Y = 3)")
    joint = [mass(a, j) * mass(b, 3 - j) for j in range(4)]
    assert f"P(X = {k}, Y = {3 - k})" in text
    shown = float(re.findall(r"0\.\d+", text)[-1])
    assert shown == pytest.approx(joint[k] / sum(joint), rel=1e-3)
