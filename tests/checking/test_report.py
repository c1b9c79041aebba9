import json
import pickle

import pytest
import sympy

from exactprob import P, Population, events
from exactprob.api.population import context_of
from exactprob.checking import grade
from exactprob.errors import Place
from exactprob.model.node import Unread
from exactprob.notation import Chain
from tests.checking.test_grading import CHAINS, TEST
from tests.models import model
from tests.typesetting import compile_latex, parse_in_katex


def test_a_wrong_step_gets_its_faulty_part_and_a_corrected_line():
    report = model(TEST).check("P(pos and ill) = P(pos | ill) P(ill) = 0.09 * 0.02 = 0.0018")
    assert "P(pos | ill) is 0.9, not 0.09." in report.steps[1].sentence
    assert str(report).endswith("P(pos | ill) P(ill) = 0.9 * 0.02 = 0.018")


def test_a_carried_step_gives_the_true_digits():
    report = Population("P(A and B) = 41/620", "P(B) = 133/620").check("P(A|B) = .066/.215 = .307")
    assert report.steps[1].sentence.endswith("which rounds to 0.308.")
    assert report.steps[1].value == sympy.Rational(41, 133)


def test_the_fact_that_a_step_needs_makes_it_exact():
    facts = Population("P(B) = 1/5", "P(S | B) = 0.7", "P(T | B) = 0.7")
    working = "P(S, T | B) = P(S | B) P(T | B)"
    (step,) = facts.check(working).steps
    assert step.needs == ("independent(S, T | B)",)
    assert facts.assuming(*step.needs).check(working).correct


def test_a_counterexample_fits_the_facts_and_breaks_the_step():
    (step,) = Population("P(A) = 0.3").check("P(A | B) = P(B | A)").steps
    example = step.counterexample
    assert example.P("A") == sympy.Rational(3, 10)
    assert example.P("A | B") != example.P("B | A")


@pytest.mark.parametrize(
    "formula", ["E[1/X] = 1/E[X]", "E[X^2] = E[X]^2", "Var(X + Y) = Var(X) + Var(Y)"]
)
def test_a_wrong_formula_of_moments_gets_a_counterexample(formula):
    (step,) = Population().check(formula).steps
    assert "It fails when" in step.sentence
    assert len({step.counterexample.value(side) for side in formula.split(" = ")}) == 2


def test_a_misspelt_name_is_pointed_out():
    assert "Did you mean ill?" in model(TEST).check("P(il | pos) = 0.269").steps[0].sentence


def test_values_are_in_the_callers_symbols():
    p, (A,) = sympy.Symbol("p", positive=True), [events("A")]
    assert Population(P(A) == p).check("P(not A) = p").value == 1 - p


def test_working_with_no_step_is_not_correct():
    report = model(TEST).check("P(ill)")
    assert not report
    assert "Nothing was checked" in str(report)


def test_json_and_pickle():
    report = model(TEST).check("P(pos)\n= 0.067\n= 6.8%")
    data = json.loads(json.dumps(pickle.loads(pickle.dumps(report)).json()))
    assert (data["correct"], data["value"]) == (False, "67/1000")
    assert [(step["line"], step["grade"]) for step in data["steps"]] == [(2, "exact"), (3, "wrong")]


def test_arithmetic_is_graded_beside_what_cannot_be_read():
    nothing = Population()

    def grades(*texts):
        expressions = (Unread("Pr(a king)"), *map(context_of(nothing).reader.term, texts))
        chain = Chain(expressions, ("=",) * len(texts), (Place(),) * len(expressions), ())
        return [step.grade for step in grade([chain], context_of(nothing).engine).steps]

    assert grades("4/52", "1/13", "0.077") == ["undecided", "exact", "rounded"]
    assert grades("0.28/0.61", "0.45") == ["undecided", "undecided"]
    assert grades("0.28/0.61", "0.54") == ["undecided", "wrong"]


def test_reports_compile_and_parse_in_katex(program, tmp_path):
    reports = [model(facts).check(working) for facts, working, *_ in CHAINS[::3]]
    compile_latex(program, tmp_path, [report.latex() for report in reports])
    parse_in_katex(program, [report.markdown() for report in reports])
