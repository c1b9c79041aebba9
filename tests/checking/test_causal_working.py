"""Working with do and potential outcomes: its short forms, its mistakes, and its soundness."""

import itertools
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings

from exactprob import Population
from exactprob.api.population import context_of
from exactprob.checking import general_rules, sample_models, wrong_answers
from exactprob.checking.proofs.typed_proofs import doubt
from exactprob.errors import ParseError
from exactprob.inference.causal.adjustment import is_back_door_set
from exactprob.model.terms import EVERYONE
from tests.structural_models import models

CONFOUNDED = "graph Z -> X, Z -> Y, X -> Y"
# Table 1.1 of Pearl, Glymour and Jewell's primer.
DRUG = {
    (0, 1, 1): 81, (0, 1, 0): 6, (0, 0, 1): 234, (0, 0, 0): 36,
    (1, 1, 1): 192, (1, 1, 0): 71, (1, 0, 1): 55, (1, 0, 0): 25,
}  # fmt: skip
ADJUSTED = Fraction(81, 87) * Fraction(357, 700) + Fraction(192, 263) * Fraction(343, 700)
UNTREATED = Fraction(234, 270) * Fraction(357, 700) + Fraction(55, 80) * Fraction(343, 700)
EFFECT = "P(Y = 1 | do(X = 1))"


@cache
def drug(graph):
    return Population(graph, "X, Y, Z in {0, 1}", f"counts(Z, X, Y, {DRUG})")


@cache
def bare(graph):
    return context_of(Population(graph))


def sides(graph, text):
    return bare(graph).reader.chain(text).expressions


@pytest.mark.parametrize(
    ("graph", "short", "full"),
    [
        *[("X -> Y", f"E[Y{s}]", "E[Y_{X=1}]") for s in ("(1)", "_1", "^1", "^{(1)}", "^{x=1}")],
        ("L -> A, L -> Y, A -> Y", "E[Y^{a=1} | l]", "E[Y_{A=1} | L = l]"),
        ("Z -> X, X -> Y", "E[Y_x] + E[Y^z]", "E[Y_{X=x}] + E[Y_{Z=z}]"),
        ("Z -> X, X -> Y", "E[Y(0) - Y_{X=1}]", "E[Y_{X=0} - Y_{X=1}]"),
        ("Z -> X, X -> Y", r"p(y \mid \text{do}(x), z)", "P(Y = y | do(X = x), Z = z)"),
        ("X -> Y", "P(y_x | x', y')", "P(Y_{X=x} = y | X = x', Y = y')"),
        ("X -> M, M -> Y, X -> Y", "E[Y(1, M(0))]", "E[Y_{X=1, M=M_{X=0}}]"),
        ("X -> Y", "E[Y^2 + Y(1 - X)]", "E[Y^{2} + Y * (1 - X)]"),
    ],
)
def test_a_short_form_is_read_as_it_is_in_full(graph, short, full):
    reader = bare(f"graph {graph}").reader
    assert reader.chain(short).expressions == (reader.term(full),)


def test_a_short_form_is_refused_where_two_names_could_be_set():
    with pytest.raises(ParseError, match=r"as Y_\{X=1\}, or as Y_\{Z=1\}"):
        sides(CONFOUNDED, "E[Y(1)] = 1")


def test_a_name_of_a_worksheet_stays_a_name():
    assert bare("graph X -> Y").reader.term("E[Y_1]").mentions == {"Y_1"}
    assert Population("graph X -> Y", "E[Y_1] = 3").check("E[Y_1] = 3").correct


@pytest.mark.parametrize(
    ("graph", "asked", "value", "mistake", "words"),
    [
        (CONFOUNDED, EFFECT, Fraction(273, 350), "seeing for doing", "X ← Z → Y"),
        (CONFOUNDED, "E[Y_{X=1} - Y_{X=0}]", Fraction(-16, 350), "seeing for doing", "on X"),
        (CONFOUNDED, "P(Y = 1 | X = 1)", ADJUSTED, "doing for seeing", "sets X"),
        (CONFOUNDED, "E[Y_{X=0} | X = 1]", UNTREATED, "intervention for counterfactual", "on X"),
        ("graph X -> Z, Z -> Y, X -> Y", EFFECT, ADJUSTED, "adjusted for a mediator", "Z lies"),
        ("graph X -> Z, Y -> Z, X -> Y", EFFECT, ADJUSTED, "adjusted for a collider", "X → Z ← Y"),
        (
            "graph X -> Y, X <-> Z, Z <-> Y",
            EFFECT,
            ADJUSTED,
            "adjusted for a collider",
            "X ↔ Z ↔ Y",
        ),
    ],
)
def test_a_mistake_is_an_option_and_is_named(graph, asked, value, mistake, words):
    context = context_of(drug(graph))
    answers = wrong_answers(context.reader.term(asked), context.engine)
    assert next(a.value for a in answers if a.mistake.name == mistake) == value
    (step,) = drug(graph).check(str(value), asked=asked).steps
    assert (step.grade, step.mistake) == ("wrong", mistake) and words in step.sentence


def test_a_colliders_descendant_is_named_with_the_collider():
    facts = ["graph X -> C, Y -> C, C -> D", "X, Y, D in {0, 1}", "C := X + Y"]
    facts += ["P(X = 1) = 1/2", "P(Y = 1) = 1/2", "P(D = 1 | C) = (1 + C)/4"]
    # (1/2)/(1/2 + 1/4) of those with D = 0 have Y = 0, and 3/5 of those with D = 1 have Y = 1.
    report = Population(*facts).check("1/3 * 1/2 + 3/5 * 1/2", asked=EFFECT)
    assert "D descends from C, which is a collider" in report.steps[0].sentence


def test_wrong_weights_are_told_from_seeing_by_their_formula():
    working = f"{EFFECT} = sum_z P(Y = 1 | X = 1, Z = z) P(Z = z | X = 1)"
    assert drug(CONFOUNDED).check(working).mistake == "strata weighted by treatment"
    assert drug(CONFOUNDED).check(working.replace(" | X = 1)", ")")).correct


def test_do_is_never_taken_for_an_event():
    with pytest.raises(ParseError, match="intervention"):
        drug(CONFOUNDED).check(f"{EFFECT} = P(do(X = 1) | Y = 1) P(Y = 1) / P(do(X = 1))")
    (step,) = Population(CONFOUNDED).check("P(y | do(x)) = P(y | x)").steps
    assert (step.grade, step.mistake) == ("unsupported", "seeing for doing")


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("E[Y_{X=1} - Y_{X=0}] = E[Y | do(X = 1)] - E[Y_{X=0}]", True),
        ("P(Y != 1 | do(X = 1)) = 1 - P(Y = 1 | do(X = 1))", True),
        ("E[Y | do(X = 1)] = E[Y]", False),
        ("E[Y_{X=1}] = E[Y_{Z=1}]", False),
        ("sum_{x=1}^{n} E[Y_{X=x}] x = E[Y_{X=n}] sum_{x=1}^{n} x", False),
    ],
)
def test_linearity_keeps_worlds_apart(text, holds):
    region = bare(CONFOUNDED).engine.parameters
    assert general_rules.are_equal(*sides(CONFOUNDED, text), region) == holds


def test_a_proof_cannot_use_an_observed_independence_under_an_intervention():
    context = context_of(Population("graph X -> Y, X <-> Y", "X, Y in {0, 1}", "independent(X, Y)"))
    text = "P(Y_{X=1} = 1 | X = 1) = P(Y_{X=1} = 1)"
    assert doubt(text, context.reader.claim(text), context.reader, context.engine, EVERYONE, None)


@settings(max_examples=15)
@given(models(least=3, most=3))
def test_a_formula_that_is_confirmed_holds_in_another_model(model):
    context = context_of(Population(*model.facts[:-1]))
    for x, y, z in itertools.permutations("XYZ"):
        formula = f"sum_k P({y} = 1 | {x} = 1, {z} = k) P({z} = k)"
        left, right = context.reader.chain(f"P({y} = 1 | do({x} = 1)) = {formula}").expressions
        found = sample_models.agree(left, right, context.engine, EVERYONE)
        assert found is False or model.value(left) == model.value(right)
        assert found or not is_back_door_set(model.graph.diagram, [x], [y], [z])


def test_a_sample_model_refutes_nothing_that_other_facts_may_give():
    population = Population(CONFOUNDED, "X, Y, Z in {0, 1}", "P(X = 1 | Z) = 1/2")
    pair = sides(CONFOUNDED, f"{EFFECT} = P(Y = 1 | X = 1)")
    assert sample_models.agree(*pair, context_of(population).engine, EVERYONE) is None


@pytest.mark.parametrize(
    "text",
    [
        "P(Y = 6 | do(X = 1)) = P(Y = 6 | X = 1)",
        "P(Y_{X=1} = 1, Y_{X=0} = 1) = P(Y_{X=1} = 1)",
        "P(Y_{X=1} = 1, X_{Z=1} = 1) = P(Y_{X=1} = 1, X = 1)",
        "P(Y_{X=1} = 1 | X = 0) = P(Y_{X=1} = 1)",
    ],
)
def test_a_sample_model_is_silent_on_what_its_tables_do_not_settle(text):
    assert sample_models.agree(*sides(CONFOUNDED, text), bare(CONFOUNDED).engine, EVERYONE) is None
