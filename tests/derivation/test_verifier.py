"""Tampering with any part of a derivation is caught."""

import ast
from dataclasses import replace
from pathlib import Path

import pytest
import sympy

from exactprob import Population
from exactprob.api.population import context_of
from exactprob.derivation import verifier
from exactprob.derivation.rule import Origin, Rewrite, Rule
from exactprob.derivation.steps import ARITHMETIC, GIVEN, SOLVING, Change, Step, Working
from exactprob.derivation.verifier import checker
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.inference import method_order
from exactprob.model.node import Expr
from tests.derivation.worked import FINITE, LAWS, TEST, TWO, population, with_step, working

SOME = [case[:2] for case in FINITE + LAWS[::3]]


@pytest.mark.parametrize(("facts", "question"), SOME)
def test_a_changed_step_fails(facts, question):
    steps = working(facts, question)
    for at in {0, len(steps.steps) // 2, len(steps.steps) - 1}:
        assert not with_step(steps, at, after=steps.steps[at].after + 1).verify()


def test_a_change_that_the_next_step_takes_up_fails_where_it_was_made():
    steps = working(TEST, "P(ill | +)")
    wrong = steps.steps[0].after + 1
    found = with_step(with_step(steps, 0, after=wrong), 1, before=wrong).faults()
    assert "(total probability): its right side is not what the rule gives" in found[0]


def test_a_missing_step_a_wrong_value_or_another_question_fails():
    steps = working(TWO, "P(not A, not B)")
    for at in range(len(steps.steps) - 1):
        assert not replace(steps, steps=steps.steps[:at] + steps.steps[at + 1 :]).verify()
    assert not replace(steps, steps=()).verify()
    assert not replace(steps, value=sympy.S.Half).verify()
    assert not replace(steps, question=working(TWO, "P(B | A)").question).verify()


@pytest.mark.parametrize(("facts", "question"), SOME)
def test_a_true_step_under_another_name_fails(facts, question):
    steps = working(facts, question)
    assert steps.verify() == replace(steps, _verified=None).verify()
    names = {step.rule for step in steps.steps} | {"polar coordinates", "chain rule", "magic"}
    at = max(
        range(len(steps.steps)), key=lambda at: steps.steps[at].rule not in (GIVEN, ARITHMETIC)
    )
    for name in sorted(names - {steps.steps[at].rule, GIVEN}):
        assert not with_step(steps, at, rule=name).verify(), name


def test_a_computed_step_is_printed_but_does_not_verify():
    steps = Population("X := iid(Die(6), 40)").derive("P(X.longest_run(6) >= 3)")
    assert [step.basis for step in steps.steps] == ["computed"]
    assert not steps.verify()
    assert "only inference stands behind it" in steps.faults()[0]


@pytest.mark.parametrize(("facts", "question"), SOME)
def test_what_is_proved_or_cited_is_so_with_no_method_of_inference(facts, question, monkeypatch):
    steps = working(facts, question)
    state = ProofState(
        context_of(population(facts)).engine,
        context_of(population(facts)).among,
        steps._working.conditions,
    )
    monkeypatch.setattr(
        method_order, "in_order", lambda: pytest.fail("The checker asked a method.")
    )
    for calculation in steps._working.calculations:
        for step in calculation:
            for change in step.changes if step.basis in ("proved", "cited") else ():
                shown = checker.proof(step.rule, change, state)
                assert shown or checker.citation(step.rule, change, state)
        state.proved.append((calculation[0].before, calculation[-1].after, "proved"))


def test_working_from_other_facts_fails():
    other = population(TWO).replacing("P(A) = 0.4")
    assert not replace(working(TWO, "P(B | A)"), _context=context_of(other)).verify()


def faults(facts, before, rule, after, basis=None):
    """Of a step that is claimed outright, as if a rule had offered it."""
    asked = Population(*facts)
    old, new = (context_of(asked).read(side, "term")[1] for side in (before, after))
    offering = Rule(rule, Expr, lambda *_: [Rewrite(new)], basis)
    step = Step(rule, old, new, (Change(old, new, Origin(offering, old, offering.basis)),))
    found = verifier.faults(
        Working(old, sympy.S.Zero, old, (), ((step,),)),
        context_of(asked).engine,
        context_of(asked).among,
    )
    return [fault.reason for fault in found if "end at the value" not in fault.reason]


def is_proved(facts, before, rule, after):
    asked = Population(*facts)
    change = Change(*[context_of(asked).read(side, "term")[1] for side in (before, after)])
    return (
        checker.proof(
            rule, change, ProofState(context_of(asked).engine, context_of(asked).among, ())
        )
        == "proved"
    )


EVENTS = "P(A) = 0.5", "P(B) = 0.4", "P(A, B) = 0.1"
EVEN = "P(A) = 0.5", "P(B) = 0.5", "P(A, B) = 0.25"
NEVER = "P(A) = 0.5", "P(B) = 0"
CURVE = ("X ~ Exponential(1)",)
LOOSE = "X in {0, 1}", "Y in {0, 1}", "P(A) = 0.5"
TOWER = "total expectation over the parameter"
MIXED = "L ~ Exponential(1)", "N ~ Poisson(L)"


@pytest.mark.parametrize(
    ("facts", "before", "rule", "right", "wrong"),
    [
        (EVENTS, "P(A or B)", "inclusion-exclusion", "P(A) + P(B) - P(A, B)", "P(A) + P(B)"),
        (EVEN, "P(A | B)", "Bayes' theorem", "P(B | A) P(A) / P(B)", "P(B | A) P(B) / P(A)"),
        (EVEN, "P(not A | B)", "complement", "1 - P(A | B)", "1 - P(A | not B)"),
        (EVEN, "P(A, B)", "chain rule", "P(A | B) P(B)", "P(A) P(B)"),
        (EVENTS, "P(A)", GIVEN, "0.5", "0.4"),
        (EVENTS, "Var(2A)", "variance of a linear function", "4 Var(A)", "2 Var(A)"),
        (CURVE, "int_0^1 2x dx", "antiderivative", "[x^2]_{x=0}^{1}", "[x]_{x=0}^{1}"),
        (LOOSE, "E[X]", TOWER, "E[E[X | Y]]", "E[Var(X | Y)]"),
        (LOOSE, "E[X | A]", TOWER, "E[E[X | Y, A] | A]", "E[E[X | Y] | A]"),
        (LOOSE, "E[Y^2 X]", TOWER, "E[Y^2 E[X | Y^2]]", "E[Y^2 E[X | Y^2, A]]"),
        (MIXED, "E[E[N | L]]", "the conditional moments", "E[L]", "E[L^2 / 2]"),
        (MIXED, "Var(N)", "total variance", "E[Var(N | L)] + Var(E[N | L])", "E[Var(N | L)] + 0"),
    ],
)
def test_a_rule_is_proved_for_what_it_is_and_not_by_a_lucky_value(
    facts, before, rule, right, wrong
):
    assert is_proved(facts, before, rule, right)
    assert not is_proved(facts, before, rule, wrong)


def test_what_is_not_proved_needs_the_agreement_of_inference():
    assert faults(CURVE, "P(X > 2)", "the law's tail", "exp(-2)", "cross-checked") == []
    assert faults(CURVE, "P(X > 2)", "the law's tail", "1 - exp(-2)", "cross-checked")
    assert faults(CURVE, "P(X > 2)", "complement", "exp(-2)")


def test_a_variable_is_not_known_from_its_square():
    assert not is_proved(("Y in {-1, 1}",), "E[Y * Y]", TOWER, "E[Y * E[Y | Y^2]]")


def test_a_computed_value_does_not_pass_as_cases_that_were_never_worked():
    steps = working("X := iid(Die(6), 40)", "P(X.longest_run(6) >= 3)")
    assert not with_step(steps, 0, rule="collecting the cases").verify()
    assert faults(NEVER, "0.5", ARITHMETIC, "0.5 * P(B) / P(B)")


def test_independence_and_disjointness_need_their_facts():
    assert faults(EVENTS, "P(A, B)", "independence", "P(A) P(B)")
    assert faults(EVENTS, "P(A or B)", "disjoint events", "P(A) + P(B)")


def test_nothing_is_solved_for_without_an_equation():
    assert faults(EVENTS, "P(A | B)", SOLVING, "1/4")


def test_a_side_condition_is_checked():
    assert faults((*NEVER, "q + r <= 1"), "P(A, B)", "chain rule", "P(A | B) P(B)")
    assert faults(NEVER, "P(A, B)", "chain rule", "P(A | B) P(B)")
    assert faults(("P(A) = 0.5", "P(B) = p"), "P(A, B)", "chain rule", "P(A | B) P(B)")


def test_the_verifier_imports_none_of_the_planner():
    planner = {f"exactprob.derivation.{part}" for part in ("planner", "search", "plan", "layout")}
    for path in Path(verifier.__file__).parent.glob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        assert imported.isdisjoint(planner)
        assert ("exactprob.inference.engine" in imported) == (
            path.stem in ("__init__", "cross_checks")
        )
