"""Questions about causes whose answers were worked by hand, and what is refused."""

import itertools
import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob import (
    Inconsistent,
    InvalidVariable,
    P,
    Population,
    Undecided,
    Undefined,
    Undetermined,
    do,
    graph,
    indicators,
)
from exactprob.algebra.optimisation.cones import Cone, Constraint, dot
from exactprob.errors import Misuse

TRIANGLE = "graph Z -> X, Z -> Y, X -> Y"
BOW = "graph X -> Y, X <-> Y; X in {0, 1}; P(X = 1) = 0.4"
COURSE = f"{BOW}; Y in {{0, 1}}; P(Y = 1 | X = 1) = 0.7; P(Y = 1 | X = 0) = 0.5"
EARNINGS = f"{BOW}; E[Y | X = 1] = 70; E[Y | X = 0] = 50"
NOISES = "; ".join(f"{name} ~ Normal(mean=0, sd=1)" for name in "ZUV")
LINEAR = f"{TRIANGLE}; {NOISES}; X := a Z + U; Y := b X + c Z + V"
LAWS = f"""{TRIANGLE}; Z ~ Bernoulli(1/3); X | Z ~ Normal(mean=Z, sd=1)
Y | X, Z ~ Normal(mean=2X + 3Z, sd=1)"""
TOSSES = "graph X -> Y; X ~ Bernoulli(1/2); Y | X ~ Binomial(X + 1, 1/2)"
SQUAD = """graph C -> A, C -> B, A -> D, B -> D; C ~ Bernoulli(p); W ~ Bernoulli(q)
A := max(C, W); B := C; D := max(A, B)"""
THROUGH = """graph A -> M, U -> M, M -> Y; A, U, Y in {0, 1}; P(A = 1) = 0.3; P(U = 1) = 0.2
M := max(A, U); P(Y = 1 | M = 1) = 0.9; P(Y = 1 | M = 0) = 0.1"""
LOTTERY = """graph Z -> X, X -> Y, X <-> Y; Z, X in {0, 1}; P(Z = 1) = 1/2; X_{Z=1} >= X_{Z=0}
P(X = 1 | Z = 1) = 0.7; P(X = 1 | Z = 0) = 0.2; E[Y | Z = 1] = 30; E[Y | Z = 0] = 25"""
RANDOMISED = "graph X -> Y; X, Y in {0, 1}; P(X = 1) = 1/2"
CHAIN = """graph X -> M, M -> Y; X, M, Y in {0, 1}; P(X = 1) = 0.5; P(M = 1 | X = 0) = 0.4
P(M = 1 | X = 1) = 0.75; P(Y = 1 | M = 0) = 0.2; P(Y = 1 | M = 1) = 0.6"""
UNTREATED = f"""{TRIANGLE}; X, Y, Z in {{0, 1}}
counts(Z, X, Y, {{(0, 1, 1): 3, (0, 1, 0): 1, (1, 0, 1): 4}})"""
FRONT_DOOR = """graph X -> M -> Y, X <-> Y; X ~ Bernoulli(1/2); M | X ~ Normal(mean=X, sd=1)
Y | X, M ~ Normal(mean=X + M, sd=1)"""
MANY = "graph Z -> X -> Y, X <-> Y; X, Y, Z in {1..10}; P(Y = 1 | X = 1, Z = 2) = 0.3"


def population(facts):
    return Population(*[line for part in facts.splitlines() for line in part.split(";")])


@pytest.mark.parametrize(
    ("facts", "term", "value"),
    [
        (LINEAR, "E[Y | do(X = x)]", "b*x"),
        (LINEAR, "Var(Y | do(X = 1))", "c**2 + 1"),
        (LINEAR, "E[Y_{X=0} | X = 1, Y = 4]", "4 - b"),
        (LAWS, "E[Y | do(X = 1)]", "3"),
        (LAWS, "Var(Y | do(X = x))", "3"),
        (LAWS, "E[Y_{X=1} - Y_{X=0}]", "2"),
        (TOSSES, "P(Y = 5 | do(X = 4))", "1/32"),
        (TOSSES, "E[Y | do(X = 9)]", "5"),
        (TOSSES, "quantile(Y, 0.99 | do(X = 9))", "9"),
        (TOSSES, "E[E[Y_{X=9} | Y_{X=9}]]", "5"),
        (SQUAD, "P(D_{A=0} = 0 | D = 1)", "q*(1 - p)/(p + q - p*q)"),
        (THROUGH, "P(Y = 1 | do(A = 0))", "13/50"),
        (THROUGH, "P(Y = 1 | do(M = 0))", "1/10"),
        (LOTTERY, "E[Y_{X=1} - Y_{X=0} | X_{Z=1} > X_{Z=0}]", "10"),
        (f"{COURSE}; P(Y = 1 | do(X = 0)) = c", "P(Y_{X=0} = 1 | X = 1)", "(c - 3/10)/(2/5)"),
        (f"{RANDOMISED}; P(Y = 1 | do(X = 0)) = 0.2; P(Y_{{X=1}} = 1) = 0.6", "P(Y = 1)", "2/5"),
        (COURSE, "P(X = 1 | do(X = 1))", "1"),
        (CHAIN, "quantile(Y, 0.55 | do(X = 1))", "1"),
        (CHAIN, "quantile(Y, 0.55 | do(X = 0))", "0"),
    ],
)
def test_values(facts, term, value):
    assert sympy.simplify(population(facts).value(term) - sympy.S(value)) == 0


@pytest.mark.parametrize(
    ("facts", "term", "low", "high"),
    [
        (f"{EARNINGS}; 0 <= Y <= 100", "E[Y | do(X = 1)] - E[Y | do(X = 0)]", "-42", "58"),
        (f"{EARNINGS}; 0 <= Y <= 100; Y_{{X=1}} >= Y_{{X=0}}", "E[Y_{X=1} - Y_{X=0}]", "0", "58"),
        (CHAIN, "P(Y_{X=1} = 1, Y_{X=0} = 0)", "7/50", "41/100"),
        (THROUGH, "P(Y_{A=0} != Y_{A=1})", "16/25", "4/5"),
        (UNTREATED, "P(Y = 1 | do(X = 1))", "3/8", "7/8"),
        (COURSE, "max(abs(P(Y_{X=1} = 1) - 0.1), abs(P(Y_{X=1} = 1) - 0.9))", "2/5", "39/50"),
    ],
)
def test_bounds_and_the_models_that_attain_them(facts, term, low, high):
    bounds = population(facts).bounds(term)
    assert (*bounds, bounds.sharp) == (sympy.S(low), sympy.S(high), True)
    assert (bounds.at_low.value(term), bounds.at_high.value(term)) == tuple(bounds)


def test_bounds_have_a_proof_from_what_is_seen():
    proof = population(COURSE).bounds("P(Y = 1 | do(X = 1))").proof
    assert proof.verify()
    assert "P(X = 1, Y_{X=1} = 1) = P(X = 1, Y = 1)" in str(proof)


def test_a_sub_population_is_chosen_by_what_happened():
    untreated = population(f"{COURSE}; P(Y = 1 | do(X = 1)) = 0.4").where("X = 0")
    assert pickle.loads(pickle.dumps(untreated)).P("Y = 1 | do(X = 1)") == sympy.Rational(1, 5)


def test_a_graph_is_replaced_and_never_added_to():
    course = population(COURSE)
    assert course.replacing("graph X -> Y").P("Y = 1 | do(X = 1)") == sympy.Rational(7, 10)
    assert course.replacing("graph Y -> X").P("Y = 1 | do(X = 1)") == sympy.Rational(29, 50)
    with pytest.raises(Misuse, match="replac"):
        course.assuming("graph X -> W")
    with pytest.raises(InvalidVariable, match="cycle"):
        Population("graph X -> Y", "graph Y -> X")


def undetermined(facts, term):
    with pytest.raises(Undetermined) as caught:
        population(facts).value(term)
    return caught.value


def test_with_only_the_graph_it_gives_the_formula_and_what_that_needs():
    error = undetermined(f"{TRIANGLE}; X, Y, Z in {{0, 1}}", "P(Y = 1 | do(X = 1))")
    assert str(error.formula) == "sum_{z} P(Y = 1 | X = 1, Z = z) P(Z = z)"
    needs = "P(Y = 1 | X = 1, Z = 0)", "P(Y = 1 | X = 1, Z = 1)", "P(Z = 1)"
    assert error.missing == tuple(f"{need} = ?" for need in needs)


def test_it_names_what_would_settle_an_effect():
    assert "X <-> Y" in undetermined(COURSE, "P(Y = 1 | do(X = 1))").message
    assert "never happens" in undetermined(UNTREATED, "P(Y = 1 | do(X = 1))").message
    assert undetermined(EARNINGS, "E[Y | do(X = 1)]").bounds is None
    facts = f"{RANDOMISED}; P(Y = 1 | X = 1) = 0.8; P(Y = 1 | X = 0) = 0.5"
    necessity = "P(Y_{X=0} = 0 | X = 1, Y = 1)"
    (advice,) = undetermined(facts, necessity).missing
    assert population(f"{facts}; {advice}").value(necessity) == sympy.Rational(3, 8)


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("independent(Y_{X=1}, X | Z)", "always"),
        ("independent(Y_{X=1}, X)", "sometimes"),
        ("independent(Y, Z | do(X = 1))", "sometimes"),
        ("P(Y = 1 | do(X = 1), Z = 0) = P(Y = 1 | X = 1, Z = 0)", "always"),
        ("P(Y = 1 | do(X = 1)) = P(Y = 1 | X = 1)", "sometimes"),
    ],
)
def test_claims_under_a_graph_alone(claim, status):
    assert Population(TRIANGLE).decide(claim).status == status


NAPKIN = dict(zip(itertools.product((0, 1), repeat=4), [3, 1, 2, 5, 4, 4, 1, 2] * 2, strict=True))


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ("graph X -> Y, Z; Y := X + Z", "lacks Z -> Y"),
        ("graph X -> Y; X := U; Y := X + U", "both defined through U"),
        ("graph X, Y; counts(X, Y, {(0, 0): 1, (1, 1): 1})", r"claims independent\(X, Y\)"),
        (f"{COURSE}; P(Y = 1 | do(X = 1)) = 0.9", "no population has"),
        (f"{LAWS}; E[Y | do(X = 1)] = 4", "is 3"),
        (f"graph W -> Z -> X -> Y, W <-> X, W <-> Y; counts(W, Z, X, Y, {NAPKIN})", "Verma"),
    ],
)
def test_a_graph_that_the_facts_contradict(facts, words):
    with pytest.raises(Inconsistent, match=words):
        population(facts)


@pytest.mark.parametrize(
    ("facts", "term", "error", "words"),
    [
        (
            "P(X = 1) = 0.3; P(Y = 1) = 0.2",
            "P(Y = 1 | do(X = 1))",
            InvalidVariable,
            "State a graph",
        ),
        (COURSE, "P(Y = 1 | do(W = 1))", InvalidVariable, "W is not in the graph"),
        (COURSE, "P(W = 1 | do(X = 1))", InvalidVariable, "W is not in the graph"),
        (COURSE, "P(Y = 1 | do(X = 2))", InvalidVariable, "X has no value 2"),
        (UNTREATED, "P(Y_{X=0} = 1 | X = 1, Z = 1)", Undefined, "probability 0"),
        (TOSSES, "P(Y_{X=4} = 5, Y = 1)", Undecided, "list of the values"),
        (TOSSES, "E[Y | do(X = -3)]", Undefined, "no meaning"),
        (f"{TOSSES}; Y in {{0, 1, 2}}", "E[Y | do(X = 3)]", Undefined, "no meaning"),
        (FRONT_DOOR, "E[Y | do(X = 1)]", Undecided, "By front-door adjustment"),
        (MANY, "P(Y_{Z=1} > Y_{Z=2})", Undecided, "too large"),
    ],
)
def test_refusals(facts, term, error, words):
    with pytest.raises(error, match=words):
        population(facts).value(term)


def test_do_is_no_event():
    X, Y = indicators("X Y")
    with pytest.raises(Misuse, match="not an event"):
        Population(graph("X -> Y")).value(P(Y == 1, given=~do(X == 1)))


SMALL = st.integers(-3, 3)


@settings(max_examples=15)
@given(st.lists(SMALL, min_size=3, max_size=3), st.lists(SMALL, min_size=4, max_size=4))
def test_abduction_agrees_with_running_the_equations(slopes, unit):
    (a, b, c), (z, u, v, setting) = slopes, unit
    model = Population(TRIANGLE, f"X := ({a}) * Z + U", f"Y := ({b}) * X + ({c}) * Z + V")
    x = a * z + u
    seen = f"Z = {z}, X = {x}, Y = {b * x + c * z + v}"
    assert model.value(f"E[Y_{{X={setting}}} | {seen}]") == b * setting + c * z + v


@settings(max_examples=15)
@given(st.lists(st.integers(1, 3), min_size=3, max_size=3), st.integers(0, 1))
def test_surgery_agrees_with_the_product_of_the_laws(weights, setting):
    a, b, c = (Fraction(weight, 10) for weight in weights)
    model = Population(
        TRIANGLE,
        f"Z ~ Bernoulli({a})",
        "X | Z ~ Bernoulli(Z)",
        f"Y | X, Z ~ Bernoulli({b} * X + {c} * Z + 0.1)",
    )
    joint = [p * (b * setting + c * z + Fraction(1, 10)) for z, p in enumerate((1 - a, a))]
    assert model.P(f"Z = 1 | do(X = {setting}), Y = 1") == joint[1] / sum(joint)


@given(st.lists(st.lists(SMALL, min_size=5, max_size=5), min_size=2, max_size=3))
def test_the_best_corner_is_as_good_as_the_linear_program(rows):
    cost, first, *others = map(tuple, rows)
    cone = Cone([Constraint(first, "="), *[Constraint(row, ">=") for row in others]], (1,) * 5)
    values = [dot(cost, corner) for corner in cone.corners()]
    assert bool(values) == (cone.point() is not None)
    assert not values or min(values) == dot(cost, cone.corner(cost))


def test_ignorability_is_proved_in_the_twin_network():
    proof = Population(TRIANGLE).decide("independent(Y_{X=1}, X | Z)").proof
    assert proof.verify()
    assert "Y_{X=1} <- Z -> X is blocked" in " ".join(str(proof).replace("#", "").split())


def test_an_adjustment_formula_is_proved_however_it_is_spelt():
    claim = "sum_w P(Z = w) P(Y = 1 | Z = w, X = 1) = P(Y = 1 | do(X = 1))"
    proof = Population(TRIANGLE, "X, Y, Z in {0, 1}").decide(claim).proof
    assert proof.verify()
    assert proof.steps[0].rule == "back-door adjustment"


@pytest.mark.parametrize("term", ["P(Y = 1 | do(X = x))", "P(Y = y | do(X = 1))"])
def test_a_symbol_for_one_of_a_few_values_is_worked_case_by_case(term):
    working = population(CHAIN).derive(term)
    assert working.verify()
    assert working.value.subs({"x": 1, "y": 1}) == sympy.Rational(1, 2)


def test_a_law_has_more_values_under_a_setting_that_never_occurs():
    law = population(TOSSES).distribution("Y | do(X = 2)")
    assert [law.pmf(k) * 8 for k in range(5)] == [1, 3, 3, 1, 0]
    assert population(TOSSES).table("Y | do(X = 2)").size == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "is_true"),
    [
        ("sum_z P(Y = y | do(X = x), Z = z) P(Z = z | do(X = x))", True),
        ("sum_z P(X = x, Y = y, Z = z) / P(X = x | Z = z)", True),
        ("P(Y = y | X = x)", False),
        ("P(Y = y | do(X = x)) + y (y - 1) (y - 2)", False),
    ],
)
def test_a_formula_in_letters_holds_only_if_it_does_at_each_value(formula, is_true):
    report = Population(TRIANGLE, "X, Y, Z in {0, 1}").check(f"P(Y = y | do(X = x)) = {formula}")
    assert report.correct == is_true
