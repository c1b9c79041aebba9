from pathlib import Path

import pytest
import sympy

from exactprob import Population, printing
from exactprob.api.population import context_of
from exactprob.checking import wrong_answers
from exactprob.checking.mistakes.catalogue import CATALOGUE
from tests.models import model

# Facts, a question, and what some mistakes lead to, worked out from their descriptions.
QUESTIONS = [
    (
        "P(ill) = 1/10; P(pos | ill) = 4/5; P(pos | not ill) = 3/10",
        "P(ill | pos)",
        {
            "transposed conditional": "4/5",
            "neglected base rate": "8/11",
            "assumed independence": "1/10",
            "joint for conditional": "2/25",
            "complement not taken": "27/35",
        },
    ),
    (
        "P(A) = 1/2; P(B) = 1/3; P(A and B) = 1/5",
        "P(A or B)",
        {
            "union without the intersection": "5/6",
            "assumed independence": "2/3",
            "and for or": "1/5",
        },
    ),
    (
        "P(A) = 1/2; P(B) = 1/3; P(A and B) = 1/5",
        "P(A and B)",
        {"added instead of multiplied": "5/6", "conditional for joint": "3/5"},
    ),
    (
        "X ~ Categorical({0: 1/2, 1: 1/4, 5: 1/4})",
        "E[X^2]",
        {"function of the mean": "9/4", "values not weighted": "26/3"},
    ),
    (
        "Var(X) = 9; Var(Y) = 16; Cov(X, Y) = 1",
        "SD(X + Y)",
        {"standard deviations added": "7", "variance and standard deviation confused": "27"},
    ),
    ("Var(X) = 9; Var(Y) = 4; Cov(X, Y) = 1", "Var(X - Y)", {"variance of a difference": "5"}),
    ("E[X] = 1; E[Y] = 2; E[X*Y] = 5", "Cov(X, Y)", {"product of the means not subtracted": "5"}),
    ("X ~ Binomial(4, p)", "P(X = 2)", {"binomial coefficient left out": "p**2 * (1 - p)**2"}),
    (
        "X ~ Hypergeometric(total=10, successes=4, draws=2)",
        "P(X = 2)",
        {"replacement confused": "4/25"},
    ),
    (
        "T ~ Exponential(mean=5)",
        "P(T > 1)",
        {"rate and mean confused": "exp(-5)", "one value for a range": "exp(-1/5)/5"},
    ),
    (
        "X ~ Binomial(3, 1/4)",
        "P(X >= 2)",
        {"success and failure swapped": "27/32", "one value for a range": "9/64"},
    ),
]


@pytest.mark.parametrize(("facts", "question", "expected"), QUESTIONS)
def test_wrong_answers_differ_and_the_checker_names_each(facts, question, expected):
    population = model(facts)
    answers = list(
        wrong_answers(context_of(population).reader.term(question), context_of(population).engine)
    )
    values = [population.value(question), *[answer.value for answer in answers]]
    assert len(set(map(sympy.expand, values))) == len(values)
    found = {(answer.mistake.name, sympy.expand(answer.value)) for answer in answers}
    assert {(name, sympy.expand(value)) for name, value in expected.items()} <= found
    for answer in answers:
        report = population.check(printing.text(answer.expression), asked=question)
        assert report.steps[0].grade == "wrong"
        assert report.mistake is not None


def test_a_question_with_no_answer_has_no_wrong_ones():
    population = Population("P(A) = 0.3", "P(B) = 0.4")
    assert not list(
        wrong_answers(context_of(population).reader.term("P(A | B)"), context_of(population).engine)
    )


def test_the_manual_lists_every_mistake():
    manual = (Path(__file__).parents[2] / "docs" / "checking.md").read_text("utf-8")
    assert [entry.mistake.name for entry in CATALOGUE if entry.mistake.name not in manual] == []
