"""Every route for finite sequences gives what listing the paths gives."""

import itertools
import math
from fractions import Fraction
from functools import reduce

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import P, Population, Undefined, Variable, at_least, draws, iid, independent, minimum
from exactprob.laws import Categorical, Die
from tests.inference.sequences.paths import (
    VARIABLES,
    Model,
    chains,
    first,
    laws,
    models,
    trials,
    urns,
)

names = st.sampled_from(sorted(VARIABLES))


def both(name, model):
    written, read = VARIABLES[name]
    return written(model.sequence, model.part), read


def agrees(ask, expected):
    if expected is None:
        with pytest.raises(Undefined):
            ask()
    else:
        assert ask() == expected


@given(
    st.one_of(trials(longest=4), urns(longest=4), chains(longest=4)),
    st.lists(names, min_size=5, max_size=5, unique=True),
)
def test_means_and_second_moments(model, chosen):
    population = Population(model.sequence)
    for name in chosen:
        variable, read = both(name, model)
        assert population.E(variable) == model.mean(read), name
        assert population.E(variable**2) == model.mean(lambda p, read=read: read(p) ** 2), name


@given(
    models(longest=4), st.lists(st.tuples(names, names, st.integers(0, 3)), min_size=2, max_size=2)
)
def test_one_variable_given_another(model, triples):
    population = Population(model.sequence)
    for name, other, level in triples:
        (x, read), (y, seen) = both(name, model), both(other, model)
        expected = model.mean(read, lambda p, seen=seen, level=level: seen(p) >= level)
        agrees(lambda x=x, y=y, level=level: population.E(x, given=y >= level), expected)
        value = min(level, 2)  # A state that a chain does not have is taken for a typing error.
        chance = model.mean(
            lambda p, read=read, seen=seen, value=value: read(p) == value and seen(p) < 2
        )
        assert population.P(x == value, y < 2) == chance, (name, other)


@given(trials(longest=3), urns(name="Y", longest=3), names, names)
def test_two_independent_sequences(one, other, name, second):
    population = Population(one.sequence, other.sequence, independent(one.sequence, other.sequence))
    (x, read), (y, seen) = both(name, one), both(second, other)
    pairs = Model(None, [((p, q), a * b) for p, a in one.paths for q, b in other.paths], 1, 3)
    assert population.P(x > y) == pairs.mean(lambda pq: read(pq[0]) > seen(pq[1]))
    ties = one.sequence.count(lambda i: one.sequence[i] == other.sequence[i])
    assert population.P(ties == 1) == pairs.mean(
        lambda pq: sum(pq[0][i] == pq[1][i] for i in pq[0]) == 1
    )


@given(chains(longest=4), st.lists(laws(2), min_size=3, max_size=3), st.data())
def test_a_hidden_chain_is_filtered_and_smoothed(model, rows, data):
    X, times = model.sequence, range(model.last + 1)
    Y = X.emitting("Y", dict(enumerate(rows)))
    seen = data.draw(st.dictionaries(st.sampled_from(times), st.integers(0, 1), min_size=1))
    time = data.draw(st.sampled_from(times))
    weighted = [(p, w * math.prod(rows[p[t]][y] for t, y in seen.items())) for p, w in model.paths]
    expected = Model(X, weighted, 0, model.last).mean(lambda p: p[time] == 1)
    agrees(
        lambda: Population(X, Y).P(X[time] == 1, given=[Y[t] == y for t, y in seen.items()]),
        expected,
    )


@given(trials(), st.integers(1, 2))
def test_stopping_within_a_finite_sequence(model, value):
    X, population = model.sequence, Population(model.sequence)
    T = X.first(value)

    def stop(path):
        return first(path, lambda i: path[i] == value)

    assert population.E(X[:T].sum()) == model.mean(
        lambda p: sum(v for i, v in p.items() if i <= stop(p))
    )
    assert population.E(minimum(T, 3)) == model.mean(lambda p: min(stop(p), 3))
    assert population.P(X[T + 1] == 0) == model.mean(lambda p: p.get(stop(p) + 1) == 0)
    assert population.E(X[T + 1 :].count(0)) == model.mean(
        lambda p: sum(v == 0 for i, v in p.items() if i > stop(p))
    )


@given(laws(3), laws(3), st.integers(0, 2))
def test_a_random_size_and_a_shared_parameter(sizes, biases, heads):
    N, B = Variable("N"), Variable("B")
    X = iid("X", Categorical({1: B / 2, 0: 1 - B / 2}), N)
    facts = N.follows(Categorical(sizes)), B.follows(Categorical(biases)), independent(N, B)
    paths = [
        (
            (b, sum(path)),
            sizes[n] * biases[b] * math.prod(Fraction(b if x else 2 - b, 2) for x in path),
        )
        for n, b in itertools.product(sizes, biases)
        for path in itertools.product((0, 1), repeat=n)
    ]
    expected = Model(X, paths, 1, 2).mean(lambda p: p[0], lambda p: p[1] == heads)
    agrees(lambda: Population(X, *facts).E(B, given=X.sum() == heads), expected)


@given(st.integers(2, 3), st.integers(2, 3), st.integers(2, 4))
def test_items_with_two_attributes(ranks, suits, size):
    C = draws("C", {"rank": range(ranks), "suit": range(suits)}, size)
    hands = list(itertools.permutations(itertools.product(range(ranks), range(suits)), size))
    model, population = (
        Model(C, [(hand, Fraction(1, len(hands))) for hand in hands], 1, size),
        Population(C),
    )
    assert population.E(C.rank.distinct() * C.suit.distinct()) == model.mean(
        lambda hand: len({r for r, _ in hand}) * len({s for _, s in hand})
    )
    assert population.E(C.rank.most_alike(), given=C[1].suit == 0) == model.mean(
        lambda hand: max([r for r, _ in hand].count(r) for r in range(ranks)),
        lambda hand: hand[0][1] == 0,
    )


@given(st.integers(1, 5), st.integers(0, 5))
def test_matches_in_a_shuffle(size, matches):
    K = draws("K", range(1, size + 1))
    orders = list(itertools.permutations(range(1, size + 1)))
    right = sum(sum(i == v for i, v in enumerate(order, 1)) == matches for order in orders)
    assert Population(K).P(K.count(lambda i: K[i] == i) == matches) == sympy.Rational(
        right, len(orders)
    )


def test_a_thousand_dice():
    dice = iid("X", Die(6), 1000)
    ways = sum((-1) ** k * math.comb(1000, k) * math.comb(3499 - 6 * k, 999) for k in range(417))
    assert Population(dice).P(dice.sum() == 3500) == sympy.Rational(ways, 6**1000)


@given(trials(), st.lists(st.integers(1, 3), max_size=2))
def test_summaries_written_out_element_by_element(model, again):
    X, population = model.sequence, Population(model.sequence)
    indices = [*range(1, model.last + 1), *again]
    terms = [X[i] for i in indices]
    assert population.P(sum(terms) > 4) == model.mean(lambda p: sum(p[i] for i in indices) > 4)
    assert population.E(minimum(*terms)) == model.mean(lambda p: min(p.values()))
    two = at_least(2, *[x == 1 for x in terms])
    assert population.P(two) == model.mean(lambda p: sum(p[i] == 1 for i in indices) >= 2)


def test_many_elements_written_out():
    X = iid("X", Die(6), 40)
    smoothed = reduce(lambda before, x: before / 2 + x, X)
    assert Population(X).E(smoothed) == 7 - sympy.Rational(7, 2**40)
    assert Population(X).P(sum(X) == 41) == sympy.Rational(40, 6**40)
    assert Population(X).decide(sum(P(x == 1) for x in X[:6]) == 1)
