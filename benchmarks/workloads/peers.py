"""Seven small models, written for lea and icepool as a skilled user would.

icepool caches sums on each Die, so dice are made with Die(...) rather than the shared icepool.d6.
"""

from fractions import Fraction
from typing import Any

import icepool
import lea


def bayes() -> Fraction:
    """P(A=1 | D=1) in a two-node network."""
    a = lea.bernoulli(Fraction(137, 890))
    d = a.switch({0: lea.bernoulli(Fraction(18, 100)), 1: lea.bernoulli(Fraction(16, 100))})
    return Fraction(a.given(d == 1).p(1))


def dice10() -> Fraction:
    """P(sum of 10 d6 = 35). lea's times(10) takes about twice as long."""
    return (10 @ icepool.Die(range(1, 7))).probability(35)


def dice100() -> Fraction:
    """P(sum of 100 d6 = 350). Adding two 50-dice halves by hand would halve the time."""
    return (100 @ icepool.Die(range(1, 7))).probability(350)


def birthday() -> Fraction:
    """P(some shared birthday among 23 people, 365 days).

    Tracks only the number of days taken, which by symmetry may be days 1..n. The direct
    form, day.pool(23).largest_count(), is several hundred times slower.
    """
    day = icepool.Die(range(1, 366))
    shared = -1

    def add_person(taken: int) -> int | icepool.Die[int]:
        return shared if taken == shared else (day <= taken).if_else(shared, taken + 1)

    return icepool.Die([0]).map(add_person, repeat=23).probability(shared)


def full_house() -> Fraction:
    """P(full house) in 5 cards from 52."""
    hand = icepool.Deck(range(13), times=4).deal(5)
    return hand.all_counts().probability((3, 2))


def mean_given_max() -> Fraction:
    """E[sum of 50 d6 | max = 6].

    The joint of sum() and highest_outcome_and_count() is about 25 times slower.
    """

    class SumGivenSix(icepool.MultisetEvaluator[int, int]):
        def next_state(self, total: Any, order: icepool.Order, face: int, *counts: int) -> Any:
            if face == 6 and counts[0] == 0:
                return icepool.Reroll
            return (total or 0) + face * counts[0]

    pool = icepool.Die(range(1, 7)).pool(50)
    return Fraction(SumGivenSix().evaluate(pool).mean())


def hmm200() -> Fraction:
    """P(last state = 1 | 200 observations) in a two-state hidden Markov model."""
    move = {0: lea.bernoulli(Fraction(3, 10)), 1: lea.bernoulli(Fraction(7, 10))}
    emit = {0: lea.bernoulli(Fraction(1, 10)), 1: lea.bernoulli(Fraction(9, 10))}
    state = lea.bernoulli(Fraction(1, 2))
    for t in range(200):
        if t:
            state = state.switch(move)
        # new() collapses the history into a plain two-point distribution.
        state = state.given(state.switch(emit) == (1 if t % 3 else 0)).new()
    return Fraction(state.p(1))
