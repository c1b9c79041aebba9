"""Nothing leaves `derive` unchecked: faults are planted in the engine, the rules and the clock."""

from dataclasses import replace

import pytest
import sympy

from exactprob import Population, Undecided
from exactprob.algebra import deadline
from exactprob.derivation import planner, rules, verifier
from exactprob.derivation.rule import Rewrite, rule
from exactprob.inference import method_order
from exactprob.model import expressions as ex
from exactprob.model.terms import Moment, Probability, Term

TEST = "P(ill) = 0.02; P(+ | ill) = 0.9; P(+ | not ill) = 0.05"
SUM = "X ~ Normal(1, sd=3); Y ~ Normal(2, sd=4); independent(X, Y)"
CELLS = "P(A | B) = 1/2; P(B | A) = 1/3; P(A or B) = 4/5"


def derive(facts, question):
    return Population(*facts.split("; ")).derive(question)


def plant(monkeypatch, applies, fault):
    """Every method now gives `fault` of its value, for the terms to which it `applies`."""
    for method in method_order.in_order():

        def value(self, term, sound=method.value):
            answer = sound(self, term)
            if answer is None or not applies(term):
                return answer
            return replace(answer, value=fault(answer.value))

        monkeypatch.setattr(method, "value", value)


def is_term(_):
    return True


def is_probability(term):
    return isinstance(term, Probability)


def is_conditional(term):
    return bool(term.given)


def is_variance(term):
    return isinstance(term, Moment) and term.kind == "Var"


def is_mean(term):
    return isinstance(term, Moment) and term.kind == "E"


def one_trial_fewer(value):
    return value.xreplace({n: n - 1 for n in value.free_symbols if n.name == "n"})


def without_its_modulus(_):
    return 1 / (2 * sympy.Symbol("a"))


@pytest.mark.parametrize(
    ("facts", "question", "applies", "fault"),
    [
        (TEST, "P(ill | +)", is_conditional, lambda value: 1 - value),
        ("X ~ Binomial(8, 0.3)", "P(X <= 2)", is_probability, lambda value: value * 999 / 1000),
        ("X ~ Binomial(n, p)", "Var(X)", is_variance, one_trial_fewer),
        ("X ~ Density(3x^2, 0 < x < 1)", "E[X]", is_mean, lambda value: value**2),
        ("X ~ Normal(1, sd=3)", "P(X > 2)", is_probability, lambda v: v * (1 - sympy.S(10) ** -15)),
        ("X ~ Exponential(r)", "P(X > t)", is_probability, lambda value: value**2),
        ("X ~ Uniform(-1, 1); Y := a X; a != 0", "density(Y, 0)", is_term, without_its_modulus),
        ("X := iid(Die(6), n)", "E[X.sum()]", is_mean, one_trial_fewer),
        ("Z in {0, 1}; P(Z = 1) = 0.3", "P(Z = z)", is_probability, lambda value: value / 2),
        ("P(A) = 0.4; P(A or B) = 0.7; independent(A, B)", "P(B)", is_probability, lambda v: v / 2),
        (CELLS, "P(A, B)", is_probability, lambda value: value / 2),
    ],
)
def test_a_fault_in_the_engine_is_refused(monkeypatch, facts, question, applies, fault):
    assert derive(facts, question).worked
    population = Population(*facts.split("; "))
    plant(monkeypatch, applies, fault)
    with pytest.raises(Undecided, match="Two methods disagree"):
        population.derive(question)


def test_values_that_are_neither_shown_equal_nor_different_leave_the_value_alone(monkeypatch):
    third = sympy.atan(sympy.Rational(1, 3))
    nothing = sympy.atan(sympy.S.Half) + third - sympy.pi / 4
    population = Population("X ~ Exponential(r)")
    plant(monkeypatch, is_mean, lambda value: value + nothing * sympy.sin(sympy.Symbol("r")))
    steps = population.derive("E[X]")
    assert steps.value.subs("r", 4).evalf() == pytest.approx(0.25)
    assert not steps.worked


def add_rule(monkeypatch, name, offer):
    monkeypatch.setattr(rules, "RULES", (*rules.RULES, rule(name, on=Term)(offer)))


def lucky(term, known):
    """It has the right value, by a rule that does not give it."""
    value = known.engine.answer(term).value
    yield Rewrite(ex.Div(ex.Number(value.p), ex.Number(value.q)), cost=0.02)


def test_a_step_that_fails_gives_way_to_another_route(monkeypatch):
    sound = str(derive(TEST, "P(ill | +)"))
    add_rule(monkeypatch, "inclusion-exclusion", lucky)
    assert str(derive(TEST, "P(ill | +)")) == sound


def test_with_no_other_route_the_value_stands_alone(monkeypatch):
    add_rule(monkeypatch, "arithmetic", lucky)
    steps = derive(TEST, "P(ill | +)")
    assert (steps.value, steps.worked, len(steps.steps)) == (sympy.Rational(18, 67), False, 1)
    assert "no working passed its check" in str(steps)


def test_a_type_error_in_a_rule_is_not_swallowed(monkeypatch):
    add_rule(monkeypatch, "complement", lambda term, known: len(term))
    with pytest.raises(TypeError):
        derive(TEST, "P(ill | +)")


@pytest.mark.parametrize(("module", "stage"), [(planner, "planned"), (verifier, "verified")])
def test_the_value_is_given_when_time_runs_out_for_the_working(monkeypatch, module, stage):
    def late(*_):
        raise deadline.expired()

    monkeypatch.setattr(module, stage, late)
    steps = derive(TEST, "P(ill | +)")
    assert (steps.value, steps.worked) == (sympy.Rational(18, 67), False)
    assert "time ran out" in str(steps)


def test_only_altered_working_is_verified_again(monkeypatch):
    steps = derive(TEST, "P(ill | +)")
    monkeypatch.setattr(verifier, "faults", lambda *_: [verifier.Fault(None, "looked at again")])
    assert steps.faults() == []
    assert replace(steps, value=sympy.S.Half).faults() == ["looked at again"]
