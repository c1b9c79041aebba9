"""Sequences as a Python caller meets them, with the slips that a caller makes."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
import sympy

import exactprob as ep
from exactprob import Population, Variable, chain, draws, iid, independent
from exactprob.api.slices import Slice
from exactprob.errors import Misuse
from exactprob.laws import Bernoulli, Die, Moments, Normal
from exactprob.model.signatures import SUMMARIES

X = iid("X", Die(6), 3)
DECK = draws("C", {"rank": range(1, 14), "suit": ["spades", "hearts", "clubs", "diamonds"]}, 5)
WEATHER = chain("W", start=0, step=[[0.9, 0.1], [0.5, 0.5]])


def test_a_sequence_is_a_list_of_variables():
    first, second, third = X
    assert (len(X), len(X[2:3]), len(WEATHER[:3])) == (3, 2, 4)
    assert Population(X).P(sum(X) == 4, first < second, third == 1) == sympy.Rational(1, 216)


def test_every_summary_has_its_method():
    assert all(callable(vars(Slice)[name]) for name in SUMMARIES)


def test_sequences_and_their_parts_pickle():
    hand, suit, card = pickle.loads(pickle.dumps((DECK, DECK.suit, DECK[1])))
    assert Population(hand).P(suit.count("hearts") == 5, given=card.suit == "hearts") == sympy.S(
        "33/16660"
    )


def test_urns_from_a_frame_a_list_and_text_that_looks_like_numbers():
    rows = draws("R", pd.DataFrame({"sex": ["f", "f", "m"], "age": [20, 30, 30]}), 2)
    assert Population(rows).E(rows.age.sum(), given=rows[1].sex == "m") == 55
    word = draws("L", list("aab"))
    assert Population(word).P(word[3] == "b") == sympy.Rational(1, 3)
    card = draws("K", ["9", "10", "J"], 1)
    assert Population(card).P(card[1] == "10") == sympy.Rational(1, 3)


def test_a_step_as_an_array_or_a_frame():
    step = np.array([[0.9, 0.1], [0.5, 0.5]])
    for Y, state in [
        (chain("Y", start=np.array([1, 0]), step=step), 1),
        (chain("Y", start="a", step=pd.DataFrame(step, ["a", "b"], ["a", "b"])), "b"),
    ]:
        assert Population(Y).P(Y[2] == state) == sympy.Rational(7, 50)


def test_a_population_of_outcomes_and_its_tables():
    high = Population(X).where(X.sum() >= 17)
    assert high.P(X[1] == 6) == sympy.Rational(3, 4)
    assert list(high.table(X.min()).iloc[:, 0]) == [sympy.Rational(3, 4), sympy.Rational(1, 4)]
    assert high.distribution(X.sum()).pmf(18) == sympy.Rational(1, 4)


def test_a_fact_about_a_summary_fixes_a_parameter():
    coin = iid("H", Bernoulli(sympy.Symbol("p")), 2)
    assert Population(coin, ep.P(coin.sum() == 2) == 0.09).P(coin[1] == 1) == sympy.Rational(3, 10)


def test_independence_is_never_assumed():
    Y = iid("Y", Bernoulli(0.5), 1)
    both = ep.P(X.max() == 6, Y[1] == 1)
    with pytest.raises(ep.Undetermined) as raised:
        Population(X, Y).value(both)
    assert raised.value.missing == ("independent(X, Y)",)
    assert (raised.value.bounds.low, raised.value.bounds.high) == (0, sympy.Rational(91, 216))
    assert Population(X, Y, independent(X, Y)).value(both) == sympy.Rational(91, 432)


N = iid("N", Normal(mean=0, sd=1), 2)
M = iid("M", Moments(mean=1), 4)
SLIPS = [
    (lambda: X[0], ep.InvalidVariable, "from X[1] to X[3]"),
    (lambda: X[-1], ep.InvalidVariable, "There is no X[-1]"),
    (lambda: X[1:4], ep.InvalidVariable, "There is no X[4]"),
    (lambda: X[::2], Misuse, "no step"),
    (lambda: list(WEATHER), Misuse, "no fixed length"),
    (lambda: DECK.suite, Misuse, "Did you mean suit?"),
    (lambda: X.count(lambda i: X[i]), Misuse, "an event for each index"),
    (lambda: X.count(lambda i: [1, 2][i] == X[i]), Misuse, "symbolic index"),
    (lambda: iid("Y", 6, 2), Misuse, "takes a law"),
    (lambda: iid("Y", Die(6), 2.5), Misuse, "whole number"),
    (lambda: draws("Y", {}), Misuse, "something in it"),
    (lambda: Population(y := draws("Y", range(10**9), 2)).P(y[1] == 1), ep.Undecided, "limit"),
    (
        lambda: Population(y := draws("Y", ["a", "b"])).P(y[1] == sympy.Symbol("c")),
        ep.InvalidVariable,
        "no value c",
    ),
    (lambda: chain("Y", step=[[1, 0], [1]]), Misuse, "needs 2"),
    (lambda: chain("Y", step={0: {1: 1}}), Misuse, "no row for the state 1"),
    (lambda: Population(chain("Y", step=[[0.5, 0.4], [0, 1]])), ep.Inconsistent, "adds up to 9/10"),
    (lambda: Population(draws("Y", {"a": 2}, 3)), ep.Inconsistent, "too few to draw 3"),
    (lambda: Population(X, iid("X", Die(4), 3)), ep.InvalidVariable, "stated twice"),
    (lambda: Population(X, X[1] == 6), ep.Inconsistent, "cannot all hold"),
    (lambda: Population().E(X.sum()), ep.Undetermined, "Population(X, ...)"),
    (
        lambda: Population(DECK).P(DECK.suit.count("heart") == 1),
        ep.InvalidVariable,
        'mean "hearts"?',
    ),
    (lambda: Population(DECK).P(DECK.count("hearts") == 1), ep.InvalidVariable, "C.suit"),
    (lambda: Population(DECK).E(DECK.suit.sum()), ep.InvalidVariable, "not a number"),
    (lambda: Population(WEATHER).P(WEATHER[1] == 2), ep.InvalidVariable, "Its values are 0, 1"),
    (lambda: Population(WEATHER).P(WEATHER[10**9] == 1), ep.Undecided, "limit"),
    (lambda: Population(X).value(X.stationary(1)), ep.InvalidVariable, "not a chain"),
    (lambda: Population(X).P(X.pattern() == (1, 2)), ep.InvalidVariable, "largest first"),
    (lambda: Population(M).Var(M.sum()), ep.Undetermined, "Var("),
    (
        lambda: Population(N, Variable("Z").follows(Die(2))).P(N[1] > Variable("Z")),
        ep.Undetermined,
        "independent(N, Z)",
    ),
    (lambda: Population(b := iid("B", Die(6), 10**7)).P(b.sum() == 5), ep.Undecided, "memory"),
]


@pytest.mark.parametrize(("call", "error", "says"), SLIPS)
def test_a_slip_is_named(call, error, says):
    with pytest.raises(error, match=re.escape(says) or None):
        call()
