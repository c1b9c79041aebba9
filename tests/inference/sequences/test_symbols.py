"""A formula in symbols gives, at each value of them, what the numbers give."""

import itertools

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import E, P, Population, Undefined, Var, any_of, chain, draws, iid, independent
from exactprob.api.population import context_of
from exactprob.laws import Bernoulli, Categorical, Die, Exponential, Moments, Poisson
from tests.inference.sequences.paths import laws

n, p, g, r = sympy.symbols("n p g r")
half = sympy.S.Half


def coin(n, p):
    return iid("X", Bernoulli(p), n)


def flips(n, p):
    return iid("X", Bernoulli(p))


def urn(n, p):
    return draws("X", {0: 2, 1: 3, 4: 2}, n)


def switch(n, p):
    return chain("X", start=[0.25, 0.75], step=[[1 - p, p], [0.5, 0.5]])


def ring(n, p):
    return chain("X", start=0, step=[[0.5, 0.5, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]])


QUESTIONS = {
    "third moment": (coin, lambda X, n: E(X.sum() ** 3)),
    "two successes": (coin, lambda X, n: P(X.sum() == 2)),
    "some success": (coin, lambda X, n: P(X.count(1) >= 1)),
    "all alike": (coin, lambda X, n: P(any_of(X.min() == 1, X.max() == 0))),
    "mean of the largest": (coin, lambda X, n: E(X.max())),
    "even": (coin, lambda X, n: P(X.sum() % 2 == 0)),
    "first and total": (coin, lambda X, n: E(X[1] * X.sum())),
    "changes": (coin, lambda X, n: Var(X.count(lambda i: X[i] != X[i - 1]))),
    "still waiting": (flips, lambda X, n: P(X.waiting_time(1, 0) > n)),
    "overlap": (flips, lambda X, n: E(X[:n].sum() * X[2 : n + 1].sum())),
    "spread of a hand": (urn, lambda X, n: Var(X.sum())),
    "last of a hand": (urn, lambda X, n: P(X[n] == 4)),
    "one in a hand": (urn, lambda X, n: P(X.count(4) == 1)),
    "state": (switch, lambda X, n: P(X[n] == 0)),
    "state before": (switch, lambda X, n: P(X[n - 1] == 0, X[n] == 1)),
    "backwards": (switch, lambda X, n: P(X[0] == 0, given=X[n] == 1)),
    "visits": (switch, lambda X, n: E(X[1:n].count(1))),
    "complex roots": (ring, lambda X, n: P(X[n] == 0)),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_formulas_in_the_size_and_the_chance(name):
    make, ask = QUESTIONS[name]
    X = make(n, p)
    answer = context_of(Population(X, "n in {2, 3, ...}", "0 <= p <= 1")).engine.answer(
        ask(X, n)._node
    )
    checked = 0
    for size, chance in (2, sympy.Rational(1, 3)), (3, sympy.S.One), (5, half), (4, sympy.S.Zero):
        point = {n: size, p: chance}
        if all(condition.subs(point) for condition in answer.conditions):
            Y, checked = make(size, chance), checked + 1
            assert sympy.simplify(answer.value.subs(point) - Population(Y).value(ask(Y, size))) == 0
    assert checked


@given(st.lists(laws(2), min_size=2, max_size=2), laws(2))
def test_n_steps_of_any_chain_on_two_states(rows, start):
    X = chain("X", start=start, step=dict(enumerate(rows)))
    population = Population(X)
    answer = population.derive(P(X[n] == 1))
    for steps in range(4):
        if all(condition.subs(n, steps) for condition in answer.conditions):
            assert answer.value.subs(n, steps) == population.P(X[steps] == 1)


@given(st.integers(0, 4), st.integers(3, 5))
def test_an_urn_with_symbolic_counts(green, red):
    def ask(X):
        return Population(X).P(X[1] == "green", given=X.count("red") >= 2)

    formula = ask(draws("X", {"green": g, "red": r}, 3))
    assert formula.subs({g: green, r: red}) == ask(draws("X", {"green": green, "red": red}, 3))


def test_a_hidden_chain_with_two_symbols():
    def ask(a, b):
        X = chain("X", start=[0.5, 0.5], step=[[1 - a, a], [a, 1 - a]])
        Y = X.emitting("Y", {0: {0: 1 - b, 1: b}, 1: {0: b, 1: 1 - b}})
        return Population(X, Y).P(X[11] == 1, given=[Y[t] == min(t % 3, 1) for t in range(12)])

    point = {p: sympy.Rational(3, 10), g: sympy.Rational(1, 10)}
    assert ask(p, g).subs(point) == ask(*point.values())


def test_what_is_unknown_of_a_law_may_cancel():
    X = iid("X", Moments(variance=r), n)
    assert Population(X).Var(X.mean()) == r / n


def test_named_laws_of_sums():
    X, Y = iid("X", Poisson(2), 3), iid("Y", Exponential(1), 2)
    population = Population(X, Y, independent(X, Y))
    assert population.P(X.sum() == 1) == 6 * sympy.exp(-6)
    assert population.P(X[1] == 0, given=X.sum() == 2) == sympy.Rational(4, 9)
    assert population.P(Y.sum() > 1, X.max() == 0).simplify() == 2 * sympy.exp(-7)


def test_an_impossible_condition_is_undefined():
    X = iid("X", Categorical({1: p, 2: 1 - p}), 3)
    with pytest.raises(Undefined, match="probability 0"):
        Population(X).P(X[1] == 1, given=X.sum() > 6)


def test_a_long_hidden_chain_meets_no_recursion_limit():
    X = iid("X", Die(2), 3000)
    Y = X.emitting("Y", {1: {0: 0.5, 1: 0.5}, 2: {0: 0.25, 1: 0.75}})
    assert Population(X, Y).P(X[7] == 1, given=[y == 1 for y in Y]) == sympy.Rational(2, 5)


@pytest.mark.parametrize("relation", ["=", "<="])
def test_a_sum_against_a_symbol(relation):
    population = Population("X := iid(Die(6), 5)")
    formula = population.P(f"X.sum() {relation} n")
    assert all(
        formula.subs(n, k) == population.P(f"X.sum() {relation} {k}") for k in (4, 5, 17, 30)
    )


def test_which_coin_after_any_number_of_heads():
    coins = Population(
        "P(A) = 1/2", "X | A := iid(Bernoulli(1/2))", "X | not A := iid(Bernoulli(3/4))"
    )
    assert coins.P("A | X[:n].sum() = g").subs({n: 5, g: 3}) == coins.P("A | X[:5].sum() = 3")


def test_moments_of_a_long_overlapping_count():
    X = iid("X", Bernoulli(half), 200)
    pairs = X.count(lambda i: (X[i] == 1) & (X[i + 1] == 1))
    assert Population(X).Var(pairs) == sympy.Rational(3, 16) * 199 + 2 * sympy.Rational(198, 16)


@given(st.integers(1, 3), st.integers(0, 4))
def test_the_first_red_ball_of_an_urn_of_symbols(red, blue):
    urn = Population("r in {1, 2, ...}", "K := draws({red: r, blue: b})")
    working = urn.derive("E[K.first(red)]")
    places = list(itertools.combinations(range(1, red + blue + 1), red))
    mean = sympy.Rational(sum(map(min, places)), len(places))
    assert working.value.subs({"r": red, "b": blue}) == mean
    assert working.worked
    assert working.verify()


def test_numbers_up_to_a_symbol_drawn_with_replacement():
    pair = Population("K := draws({1, ..., n}, 2, replace=true)")
    assert pair.P("K_1 < K_2").subs("n", 5) == sympy.Rational(10, 25)
