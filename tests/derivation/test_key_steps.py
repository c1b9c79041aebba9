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
