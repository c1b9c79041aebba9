"""Which facts make a complete model, what is asked of them, and what is refused."""

import itertools
import math
from fractions import Fraction

import pytest
import sympy

from exactprob import (
    E,
    Inconsistent,
    P,
    Population,
    Undecided,
    Undefined,
    Variable,
    any_of,
    at_least,
    events,
    independent,
    maximum,
    network,
)
from exactprob.api.population import context_of
from exactprob.laws import Bernoulli, Categorical, Die
from tests.inference.complete.networks import by_tables
from tests.models import model

TWICE = "P(D) = 2%; P(S | D) = .95; P(T | D) = .95; P(S | not D) = .05; P(T | not D) = .05"
ROUTES = "partition(R, B, T); P(R) = 1/2; P(B) = 0.3; P(L | R) = 0; P(L | B) = 1/2; P(L | T) = 3/4"
DICE = "X ~ Die(6); Y ~ Die(6)"
RATES = "P(A) = 1/2; P(B | A) = 0.7; P(B | not A) = 0.2"


@pytest.mark.parametrize(
    ("facts", "term", "value"),
    [
        ("P(ill) = p; P(+ | ill) = s; P(+ | not ill) = f", "P(ill | +)", "p*s/(p*s + f - f*p)"),
        (f"{TWICE}; independent(S, T | D); independent(S, T | not D)", "P(D | S, T)", "361/410"),
        (f"{TWICE}; independent(S, T | D)", "P(D | S, T)", None),
        (f"{TWICE}; independent(S, T)".replace(".05", ".95"), "P(S, T | D)", None),
        (TWICE, "P(D | S)", "19/68"),
        (TWICE, "P(S, T)", None),
        (ROUTES, "P(T | L)", "1/2"),
        ("disjoint(A, B); P(A) = 0.2; P(B) = 0.3", "P(not A, not B)", "1/2"),
        ("P(A, B) = 0.1; P(A, not B) = 0.2; P(not A, B) = 0.3", "P(A | not B)", "1/3"),
        ("P(A) = 1/2; P(B | A) = 1/3", "P(A, B)", "1/6"),
        ("P(A) = 1/2; P(B | A) = 1/3", "P(B)", None),
        ("X in {1, 2, 3}; P(X = 1) = 0.2", "E[X]", None),
        ("X in {1, 2, 3}; P(X = 1) = 0.2; P(X < 3) = 0.5", "E[X]", "23/10"),
        (f"{RATES}; P(B) = 0.45", "P(A | B)", "7/9"),
        (DICE, "P(X + Y = 7)", None),
        (f"{DICE}; independent(X = 1, Y)", "P(X + Y = 7)", None),
        (f"{DICE}; independent(X, Y)", "E[1/(X - Y) | X > Y]", "29/50"),
        (f"{DICE}; independent(X, Y)", "Corr(X + Y, X)", "sqrt(2)/2"),
        ("N ~ Die(2); X ~ Binomial(N, p)", "P(N = 2 | X = 1)", "2*(1 - p)/(3 - 2*p)"),
        ("X ~ Bernoulli(exp(-2))", "P(X = 0)", "1 - exp(-2)"),
        (
            "P(A) = 1/2; P(B) = 1/2; P(C) = 1/2; independent(A, B); independent(A, C); "
            "independent(B, C)",
            "P(A, B, C)",
            None,
        ),
    ],
)
def test_answers_just_what_is_determined(facts, term, value):
    found = by_tables(model(facts), term)
    assert found is None if value is None else sympy.simplify(found - sympy.S(value)) == 0


@pytest.mark.parametrize(
    ("facts", "count", "said"),
    [
        ("P(A) = 1.2; P(B | A) = 0.5", 1, "above 1"),
        ("P(A) = -0.2", 1, "negative"),
        ("X in {1, 2, 3}; P(X = 1) = 1/2; P(X = 2) = 1/4; P(X = 3) = 1/8", 3, "add up to 7/8"),
        ("P(A) = 0; P(B | A) = 0.7; P(B | not A) = 0.1", 2, "must be possible"),
        (f"{RATES}; P(B) = 0.4", 4, r"P\(B\) is 9/20"),
        (f"{RATES}; independent(A, B)", None, "cannot all hold"),
        ("X in {0, 1}; X ~ Die(6)", 1, "its values are 0, 1"),
    ],
)
def test_clashes(facts, count, said):
    with pytest.raises(Inconsistent, match=said) as caught:
        model(facts)
    assert count in (None, len(caught.value.facts))


def test_a_law_may_have_rows_that_never_apply():
    assert model("P(A) = 0; X | A ~ Die(4); X | not A ~ Die(2)").E("X") == Fraction(3, 2)


def test_symbols_are_solved_for_and_side_conditions_survive_cancelling():
    a, b, p = sympy.symbols("a b p")
    X = Variable("X")
    law = X.follows(Categorical({1: 0.1, 2: 0.2, 4: 0.1, 5: b, a: 0.1}))
    assert Population(law, E(X) == 4.3).value(a) == 9
    coins = model("X ~ Bernoulli(p); Y ~ Die(2); independent(X, Y)")
    answer = context_of(coins).engine.answer(context_of(coins).read("P(Y = 1 | X = 1)", "term")[1])
    assert (answer.value, answer.conditions) == (Fraction(1, 2), (p > 0,))
    assert model("P(A) = p; P(B | A) = 1/2").conditions == (p > 0, p <= 1)


def test_no_value_at_a_possible_outcome():
    with pytest.raises(Undefined, match="divides by zero"):
        model(f"{DICE}; independent(X, Y)").E("1/(X - Y)")


def test_claims_of_structure():
    dice = model(f"{DICE}; independent(X, Y)")
    assert dice.decide("independent(X + Y = 7, X)").status == "always"
    assert "is 1/36" in dice.decide("independent(X + Y, X)").reason
    assert dice.decide("disjoint(X = 1, X + Y > 7) and not partition(X = 1, X + Y > 7)")
    verdict = model("P(A) = 1/2; P(B | A) = s; P(B | not A) = 1/3").decide("independent(A, B)")
    assert verdict.status == "sometimes"
    assert verdict.example.P("B | A") == Fraction(1, 3) != verdict.counterexample.P("B | A")


def test_many_variables_are_folded():
    xs = [Variable(f"X_{i}") for i in range(40)]
    dice = Population(*[x.follows(Die(6)) for x in xs], independent(*xs))
    assert dice.P(sum(xs) == 42) == Fraction(40 + math.comb(40, 2), 6**40)
    assert dice.P(maximum(*xs) == 6) == 1 - Fraction(5, 6) ** 40
    assert dice.P(at_least(39, *[x == 6 for x in xs])) == Fraction(201, 6**40)


def test_many_symbols_stay_factored():
    happenings, chances = events([f"A_{i}" for i in range(30)]), sympy.symbols("p_:30")
    facts = [P(a) == p for a, p in zip(happenings, chances, strict=True)]
    found = Population(*facts, independent(*happenings)).P(any_of(*happenings))
    assert found == 1 - math.prod(1 - p for p in chances)


def test_a_long_chain_stated_backwards():
    xs = [Variable(f"X_{i}") for i in range(300)]
    steps = [
        after.follows(Bernoulli(chance), given=before == value)
        for before, after in itertools.pairwise(xs)
        for value, chance in ((0, 0.25), (1, 0.75))
    ]
    walk = Population(*steps[::-1], xs[0].follows(Bernoulli(1)), network(*xs))
    assert walk.P(xs[-1] == 1) == (1 + Fraction(1, 2) ** 299) / 2


def test_what_would_not_fit_is_refused_with_its_size():
    xs = [Variable(f"X_{i}") for i in range(12)]
    dice = Population(*[x.follows(Die(12)) for x in xs], independent(*xs))
    with pytest.raises(Undecided, match=r"table of up to 743,008,370,688 entries"):
        by_tables(dice, P(*[x != y for i, x in enumerate(xs) for y in xs[:i]], xs[0] > 0))


def test_a_network_is_checked_against_the_other_numbers():
    def linked(chance, overall):
        rows = f"P(C | A, B) = 0.9; P(C | not A, B) = {chance}; P(C | A, not B) = 0.3"
        more = f"P(B | A) = 0.7; P(C | B) = {overall}; network(A, B, C)"
        return model(f"{RATES}; {rows}; P(C | not A, not B) = 0.3; {more}")

    assert linked("0.8", "79/90").P("C") == Fraction(56, 100)
    with pytest.raises(Inconsistent):
        linked("0.8", "0.9")


def test_a_condition_is_possible_just_where_its_probability_is_positive():
    a, b = sympy.symbols("a b")
    conditions = model("P(A) = a b; P(B | A) = 0.5; P(B | not A) = 0.5").conditions
    half = sympy.S.Half
    for x, y in itertools.product([-half, 0, half], repeat=2):
        assert all(c.subs({a: x, b: y}) for c in conditions) == (x * y > 0)
