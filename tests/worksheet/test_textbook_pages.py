"""What a typeset page says: its setting, letters, reasons, labels and detail."""

import re

import pytest

from exactprob import Population, set_style
from exactprob.errors import Misuse
from exactprob.worksheet import typesetting
from exactprob.worksheet.solution import solution

SCREENING = "P(D) = 0.02\nP(T | D) = 0.9\nP(T | not D) = 0.05\n"


def page(sheet, form="latex"):
    """Without its comments, and on one line."""
    found = solution(sheet)
    assert not found.failures, found.failures
    body = typesetting.body(found.results, form)
    return " ".join(re.sub(r"(?m)^(?:%|<!--) exactprob:.*$", "", body).split())


@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        (
            "X := iid(Normal(mean=mu, variance=sigma^2), n)\nfacts",
            r"$X_{1}, \dots, X_{n}$ are independent, each $N(\mu, \sigma^{2})$.",
        ),
        (
            "X ~ Die(4)\nY ~ Die(4)\nindependent(X, Y)\nfacts",
            r"Suppose that $X$ and $Y$ are independent, each uniform on $\{1, \dots, 4\}$.",
        ),
        ("X >= 0\nE[X] = 10\nfacts", r"Suppose that $X \ge 0$, and that $E[X] = 10$."),
        ("X := iid(Bernoulli(p), 4)\nfind E[X.mean()]", r"E[\overline{X}]"),
        ("Z ~ Normal(mean=0, sd=1)\nfind quantile(Z, 0.975)", "z_{0.975}"),
        (
            "X := iid(Die(6))\nfind E[X.first(i: X[:i].distinct() = 6)]",
            "Let $T$ be the first time that six different values have appeared",
        ),
        ("X := iid(Die(6))\nW := X.first(6)\nfind E[X.first(6)]", "Let $W$ be the first time"),
        ("X := iid(Die(6))\nT ~ Die(2)\nfind E[X.first(6)]", "Let $U$ be the first time"),
        ("B := iid(Die(365), 23)\nfind P(B.distinct() < 23)", r"\approx 1 - 0.4927"),
        (SCREENING + "find P(D | T)", "By the law of total probability,"),
        (SCREENING + "find P(D | T)", "So, by Bayes' theorem,"),
        ("A implies B\nprove P(A) <= P(B)", r"Suppose that $A \subseteq B$. We show that"),
    ],
)
def test_it_is_said_as_in_a_book(sheet, said):
    assert said in page(sheet)


def test_each_fact_is_stated_once_before_the_first_question_that_follows_it():
    sheet = "X ~ Poisson(3)\nfind E[X]\nY := 2X\nfind E[Y]\nreplacing X ~ Poisson(4)\nfind E[X]"
    parts = ["Suppose that", "E[X]", "Let $Y = 2X$", "E[Y]", "Now suppose that", "(4)"]
    assert re.search(".*".join(map(re.escape, parts)), page(sheet))
    assert page(sheet).count("{Poisson}(3)") == 1
    assert "uppose" not in page(sheet, "text")


def test_a_writer_who_has_words_of_their_own_sets_the_scene():
    assert "Suppose" not in page(SCREENING + "find P(T)\ntext That is rare.")
    assert page(SCREENING + "facts\nfind P(T)").count("Suppose") == 1


def test_a_distribution_is_found_and_not_proved():
    sheet = "X ~ Uniform(0, 1)\n"
    assert r"\square" not in page(sheet + "distribution -log(X)")
    assert r"\square" in page(sheet + "prove -log(X) ~ Exponential(rate=1)")


def test_a_result_is_numbered_if_the_text_refers_to_it():
    sheet = (
        SCREENING + "find P(not D) as well\nfind P(T) as total\ntext By \\eqref{total}, it is rare."
    )
    assert re.findall(r"\\(?:label|eqref)\{\w+\}", page(sheet)) == [
        r"\label{total}",
        r"\eqref{total}",
    ]
    assert r"\tag{1}" in page(sheet, "markdown") and "By (1)" in page(sheet, "markdown")
    assert "This is (1)." in page(sheet, "text")
    (failure,) = solution(sheet.replace("{total}", "{totl}")).failures
    assert "total" in failure.error.message


def test_a_label_in_python():
    steps = Population(*SCREENING.splitlines()).derive("P(D | T)")
    assert steps.latex(label="eq:bayes").count(r"\label{eq:bayes}") == 1
    with pytest.raises(Misuse, match="label"):
        steps.latex(label="a}b")


def test_detail_changes_the_lines_and_not_the_answer():
    steps = Population("P(A) = 0.2", "P(B) = 0.5", "independent(A, B)").derive("P(A or B)")
    signs = []
    for detail in ("brief", "normal", "full"):
        with set_style(detail=detail):
            signs.append(str(steps).count("="))
            assert "= 0.6" in str(steps)
    assert signs[0] < signs[1] < signs[2]
