"""Working for effects and counterfactuals: its value, its rules, and what it must not assume."""

import itertools
import random
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob import Undetermined, printing
from exactprob.api.population import context_of
from exactprob.derivation.verifier.identities import by_identity
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.model import expressions as ex
from exactprob.model.causes import potential
from exactprob.model.events import Compare
from exactprob.model.terms import probability
from tests.derivation.worked import population, working
from tests.inference.causal.test_identification import found, random_term
from tests.structural_models import Model, models

SIMPSON = """graph Z -> X, Z -> Y, X -> Y; X, Y in {0, 1}; Z in {0, 1, 2}
counts(Z, X, Y, {(0, 1, 1): 3, (0, 1, 0): 1, (0, 0, 1): 2, (0, 0, 0): 2, \
(1, 1, 1): 1, (1, 1, 0): 1, (1, 0, 1): 1, (1, 0, 0): 5})"""
TAR = """graph X -> Z, Z -> Y, X <-> Y; X, Z, Y in {0, 1}; P(X = 1) = 1/2
P(Z = 1 | X = 1) = 0.9; P(Z = 1 | X = 0) = 0.2; P(Y = 1 | X = 0, Z = 0) = 0.1
P(Y = 1 | X = 0, Z = 1) = 0.3; P(Y = 1 | X = 1, Z = 0) = 0.5; P(Y = 1 | X = 1, Z = 1) = 0.8"""
MEDIATED = TAR.replace("X <-> Y", "X -> Y")
EVENTS = "graph S -> T, S -> R, T -> R; P(S) = s; P(R | T, S) = a; P(R | T, not S) = b"
HOMEWORK = """graph X -> H, X -> Y, H -> Y; X := U_X; H := 0.5 X + U_H; Y := 0.7 X + 0.4 H + U_Y
U_X ~ Normal(mean=0, sd=1); U_H ~ Normal(mean=0, sd=1); U_Y ~ Normal(mean=0, sd=1)"""
DIE = "graph X -> Y; X ~ Bernoulli(1/2); U ~ Die(6); Y := 2X + U"
LAWS = """graph X -> M, X -> Y, M -> Y; X ~ Bernoulli(1/2); M | X ~ Normal(mean=2X + 1, sd=1)
Y | X, M ~ Normal(mean=X + 3M, sd=1)"""
SURVEY = """graph X -> Y, X <-> Y; X, Y in {0, 1}
P(X = 1) = 0.4; P(Y = 1 | X = 1) = 0.7; P(Y = 1 | X = 0) = 0.3"""
TRIAL = f"{SURVEY}; P(Y = 1 | do(X = 1)) = 0.6; P(Y_{{X=0}} = 1) = 0.35"
MONOTONE = f"{TRIAL}; Y_{{X=1}} >= Y_{{X=0}}"
LOTTERY = """graph Z -> X, X -> Y, X <-> Y; Z, X, Y in {0, 1}; P(Z = 1) = 1/2; X_{Z=1} >= X_{Z=0}
P(X = 1 | Z = 1) = 0.7; P(X = 1 | Z = 0) = 0.2; P(Y = 1 | Z = 1) = 0.6; P(Y = 1 | Z = 0) = 0.5"""
WALD = "P(Y_{X=1} = 1 | X_{Z=1} > X_{Z=0}) - P(Y_{X=0} = 1 | X_{Z=1} > X_{Z=0})"
RED_CAR = """graph A -> X, U -> X; A, U, X in {0, 1}; P(A = 1) = 0.3; P(U = 1) = 0.2
P(X = 1 | A = 0, U = 0) = 0; P(X = 1 | A = 1, U = 0) = 1
P(X = 1 | A = 0, U = 1) = 1; P(X = 1 | A = 1, U = 1) = 1"""
NEVER_SEEN = """graph X -> Y, X <-> Y; X, Y in {0, 1}; P(X = 1) = 1/2; P(Y = 1) = 0
P(Y = 0 | do(X = 1)) = 0.7"""

WORKED = [
    (SIMPSON, "P(Y = 1 | do(X = 1))", "5/8", "leaving out the terms of weight 0"),
    (SIMPSON, "P(Y_{X=0} = 1 | X = 1)", "7/18", "back-door adjustment"),
    (SIMPSON, "E[Y_{X=1} - Y_{X=0}]", "7/24", "linearity of expectation"),
    (SIMPSON, "P(Y = 1 | do(X = 1), Z = 1)", "1/2", "rule 2 of the do-calculus"),
    (SIMPSON, "P(Z = 1 | do(X = 1))", "1/2", "rule 3 of the do-calculus"),
    (SIMPSON, "P(Y_{X=1} = 1 | X = 1)", "2/3", "consistency"),
    (TAR, "P(Y = 1 | do(X = 1))", "21/40", "front-door adjustment"),
    (TAR, "sum_z P(Y = 1 | X = 0, Z = z) P(Z = z | X = 1)", "7/25", "writing out the sum"),
    (MEDIATED, "E[Y_{X=1, Z=Z_{X=0}}]", "14/25", "the mediation formula"),
    (EVENTS, "P(R | do(T))", "a*s + b*(1 - s)", "back-door adjustment"),
    (HOMEWORK, "E[Y_{H=2} | X = 0.5, H = 1, Y = 1.5]", "19/10", "abduction; action; prediction"),
    (DIE, "P(Y_{X=0} > 3 | X = 1, Y > 4)", "3/4", "abduction; action and prediction"),
    (LAWS, "E[Y | do(X = 1, M = 2)]", "7", ""),
    (LAWS, "E[Y_{X=1, M=M_{X=0}}]", "4", ""),
    (TRIAL, "P(Y_{X=0} = 1 | X = 1)", "17/40", "consistency"),
    (MONOTONE, "P(Y_{X=0} = 0 | X = 1, Y = 1)", "11/28", "monotonicity"),
    (MONOTONE, "P(Y_{X=1} = 1 | X = 0, Y = 0)", "1/3", "monotonicity"),
    (LOTTERY, WALD, "1/5", "monotonicity"),
    (RED_CAR, "P(X_{A=0} != X_{A=1})", "4/5", "the certain mechanisms"),
    (NEVER_SEEN, "P(Y = 1 | do(X = 1))", "3/10", ""),
]  # fmt: skip


@pytest.mark.parametrize(
    ("facts", "question", "value", "rules"), WORKED, ids=[w[1] for w in WORKED]
)
def test_it_has_the_value_and_the_rules(facts, question, value, rules):
    steps = working(facts, question)
    assert sympy.expand(steps.value - sympy.sympify(value)) == 0
    assert {*filter(None, rules.split("; "))} <= {step.rule for step in steps.steps}
    assert steps.verify()


def test_the_set_is_named_with_the_paths_that_it_blocks():
    steps = working(SIMPSON, "P(Y_{X=0} = 1 | X = 1)")
    assert "back-door adjustment: {Z} blocks X <- Z -> Y" in str(steps)
    assert r"blocks every back-door path to $Y$, namely $X \leftarrow Z \to Y$" in steps.latex()


@pytest.mark.parametrize(
    ("left", "right", "holds"),
    [
        ("P(Y = 1 | do(X = 1))", "P(Y = 1 | X = 1)", False),
        ("P(Y_{X=1} = 1)", "P(Y = 1)", False),
        ("E[Y_{X=1}]", "E[Y_{X=0}]", False),
        ("P(Y_{X=1} = 1)", "0", False),
        ("P(Y_{X=1} != 1)", "1 - P(Y = 1 | do(X = 1))", True),
    ],
)
def test_an_identity_takes_a_potential_outcome_for_a_variable_of_its_own(left, right, holds):
    context = context_of(population(NEVER_SEEN))
    state = ProofState(context.engine, context.among, ())
    sides = [context.read(side, "term")[1] for side in (left, right)]
    assert by_identity(*sides, state) == holds


def test_an_effect_far_down_a_network_is_summed_over_the_parents():
    rows = ["P(S = 1) = 1/2", "P(A = 1) = 1/2"]
    for name, parents in ("T", "A"), ("L", "S"), ("B", "S"), ("F", "TL"), ("D", "FB"):
        for row in itertools.product((0, 1), repeat=len(parents)):
            seen = ", ".join(map("{} = {}".format, parents, row))
            rows.append(f"P({name} = 1 | {seen}) = {1 + sum(row)}/4")
    arrows = "A -> T, S -> L, S -> B, T -> F, L -> F, F -> D, B -> D"
    facts = "; ".join([f"graph {arrows}", "A, S, T, L, B, F, D in {0, 1}", *rows])
    steps = working(facts, "P(D = 1 | do(S = 1))")
    assert steps.value == (1 + (1 + Fraction(3, 8) + Fraction(1, 2)) / 4 + Fraction(1, 2)) / 4
    assert steps.verify()


def check(model, term):
    """Whether it has verified working. Any value must be the true one."""
    try:
        truth, facts = model.value(term), population("\n".join(model.facts))
        steps = facts.derive(printing.text(term))
    except (ZeroDivisionError, Undetermined):
        return False
    assert steps.value == truth
    return steps.verify()


@pytest.mark.slow
@settings(max_examples=25)
@given(models(most=3, most_hidden=1), st.integers(0, 10**6))
def test_an_identified_effect_is_worked_to_its_true_value(model, seed):
    term = random_term(list(model.parents), random.Random(seed))
    if any(found(term, model.graph)):
        check(model, term)
    first, *_, last = map(ex.Variable, model.parents)
    effect = probability(Compare("=", potential(last, ((first, ex.ONE),)), ex.ONE))
    assert not any(found(effect, model.graph)) or check(model, effect)


@settings(max_examples=3)
@given(st.lists(st.integers(1, 9), min_size=6, max_size=6))
def test_necessity_under_monotonicity_is_that_of_a_listed_model(weights):
    kinds = list(itertools.product([0, 1], [(0, 0), (0, 1), (1, 1)]))
    functions = {
        "X": {(0, at): x for at, (x, _) in enumerate(kinds)},
        "Y": {(x, 0, at): ys[x] for at, (_, ys) in enumerate(kinds) for x in (0, 1)},
    }
    noises = {"X": [1], "Y": [1], ("X", "Y"): weights}
    model = Model({"X": (), "Y": ("X",)}, (("X", "Y"),), {"X": 2, "Y": 2}, noises, functions)
    untreated = sum(chance for (_, y), chance in model.joint(X=0).items() if y)
    facts = [*model.facts, f"P(Y = 1 | do(X = 0)) = {untreated}", "Y_{X=1} >= Y_{X=0}"]
    steps = working("\n".join(facts), "P(Y_{X=0} = 0 | X = 1, Y = 1)")
    assert steps.value == Fraction(weights[4], weights[4] + weights[5])
    assert steps.verify()
