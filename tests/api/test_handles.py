import math
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from sympy import Rational as R

from exactprob import (
    E,
    ExactProbError,
    InvalidVariable,
    P,
    Population,
    Variable,
    all_of,
    any_of,
    at_least,
    cases,
    events,
    independent,
    joint,
    maximum,
    minimum,
)
from exactprob.laws import Die

A, B, C = events("A B C")
X, Y = Variable("X"), Variable("Y")


@pytest.fixture(scope="module")
def dice():
    return Population(X.follows(Die(6)), Y.follows(Die(6)), independent(X, Y))


@pytest.mark.parametrize(
    "number",
    [0.18, "18%", "9/50", Decimal("0.18"), Fraction(9, 50), R(9, 50), np.float32(0.18), "1.8e-1"],
    ids=repr,
)
def test_numbers_are_read_exactly(number):
    assert Population(P(A) == number).P(A) == R(9, 50)


@pytest.mark.parametrize(("number", "value"), [(1 / 3, R(1, 3)), (1 - 0.846, R(77, 500))])
def test_a_long_float_is_the_simple_fraction_beside_it(number, value):
    assert Population(P(A) == number).P(A) == value


@pytest.mark.parametrize(
    ("attempt", "fix"),
    [
        (lambda: P(A | B), "given=B"),
        (lambda: P(A and B), "a & b"),
        (lambda: P(X < 3 or X > 9), "any_of"),
        (lambda: P(0 < X < 1), r"\(a < X\) & \(X < b\)"),
        (lambda: P(X in {1, 4, 9}), "isin"),
        (lambda: P(X in [1, 4, 9]), "isin"),
        (lambda: P(True), "plain True"),
        (lambda: Population(False), "plain False"),
        (lambda: P(X), "X == 1"),
        (lambda: P(X == 1 & Y == 1), "in brackets"),
        (lambda: P(P(A) > 0), "decide"),
        (lambda: P(A) == math.exp(-2), "sympy.exp"),
        (lambda: P(A) == math.nan, "finite"),
        (lambda: P(A, given=0.5), "given="),
        (lambda: independent(A, B | C), "given=c"),
        (lambda: X.follows(6), "not a law"),
        (lambda: Variable("X", values=[1, 1]), "once"),
        (lambda: Variable("X", values=[1], labels={2: "two"}), "no value 2"),
        (lambda: Variable(3), "name"),
        (lambda: Population(P(A)), "Compare it"),
    ],
)
def test_python_traps_raise_with_the_fix(attempt, fix):
    with pytest.raises(ExactProbError, match=fix):
        attempt()


def test_a_name_is_one_thing():
    with pytest.raises(InvalidVariable, match="already"):
        Population(P(A) == 0.5, P(Variable("A") == 1) == 0.5)
    with pytest.raises(InvalidVariable, match="different values"):
        Variable("Z", values=[0, 1]) + Variable("Z", values=[1, 2])
    with pytest.raises(InvalidVariable, match="different definitions"):
        cases("Z", {0: A, 1: ~A}) + cases("Z", {0: B, 1: ~B})


def test_handles_are_immutable_keys_that_survive_pickling():
    names = pickle.loads(pickle.dumps({X: "x", A: "a", X + 1: "sum"}))
    assert (names[X], names[A], names[X + 1]) == ("x", "a", "sum")
    with pytest.raises(AttributeError):
        X.name = "Y"


@pytest.mark.parametrize(
    ("event", "test"),
    [
        (abs(X - Y) == 1, lambda x, y: abs(x - y) == 1),
        ((X + Y) % 3 == 0, lambda x, y: (x + y) % 3 == 0),
        (7 - X >= 2 * Y, lambda x, y: 7 - x >= 2 * y),
        (R(3, 2) < X / Y, lambda x, y: 2 * x > 3 * y),
        (X // 2 != Y, lambda x, y: x // 2 != y),
        (2**X < Y**2, lambda x, y: 2**x < y**2),
        (maximum(X, Y) - minimum(X, Y, 3) == 2, lambda x, y: max(x, y) - min(x, y, 3) == 2),
        (X.between(2, 4) & ~Y.isin({1, 6}), lambda x, y: 2 <= x <= 4 and y not in (1, 6)),
        (any_of(X == 1, all_of(Y > 2, X > 5)), lambda x, y: x == 1 or (y > 2 and x > 5)),
        (at_least(2, X > 3, Y > 3, X == Y), lambda x, y: (x > 3) + (y > 3) + (x == y) >= 2),
        ((X > 3) + (Y > 4) == 1, lambda x, y: (x > 3) + (y > 4) == 1),
        (joint(X, Y) == (1, 2), lambda x, y: (x, y) == (1, 2)),
        (X.apply(sympy.sqrt) > Y, lambda x, y: x > y * y),
    ],
    ids=lambda thing: "" if callable(thing) else str(thing),
)
def test_operators_mean_what_they_do_on_numbers(dice, event, test):
    assert dice.P(event) == R(sum(test(x, y) for x in range(1, 7) for y in range(1, 7)), 36)


def test_terms_inside_terms(dice):
    assert dice.P(E(X) < X) == R(1, 2)
    assert dice.E(E(X * Y, given=Y)) == R(49, 4)
    assert dice.decide(E(X + Y, given=Y) == Y + R(7, 2))
