"""Models written for exactprob with its public calls: the peers' seven, and some larger ones."""

import itertools
from fractions import Fraction

import sympy

from exactprob import P, Population, any_of, chain, draws, events, iid, indicators, network
from exactprob.laws import Die


def exact(value):
    return Fraction(value.p, value.q)


def _posterior(prior, if_0, if_1):
    A, D = indicators("A D")
    facts = P(A == 1) == prior, P(D == 1, given=A == 0) == if_0, P(D == 1, given=A == 1) == if_1
    return Population(*facts).P(A == 1, given=D == 1)


def bayes():
    return exact(_posterior(Fraction(137, 890), Fraction(18, 100), Fraction(16, 100)))


def bayes_in_symbols():
    return _posterior(*sympy.symbols("p a b"))


def dice(count):
    rolls = iid("X", Die(6), count)
    return exact(Population(rolls).P(rolls.sum() == 7 * count // 2))


def birthday():
    days = iid("X", Die(365), 23)
    return exact(Population(days).P(days.distinct() < 23))


def full_house():
    hand = draws("C", dict.fromkeys(range(13), 4), 5)
    return exact(Population(hand).P(hand.pattern() == (3, 2)))


def mean_given_max():
    rolls = iid("X", Die(6), 50)
    return exact(Population(rolls).E(rolls.sum(), given=rolls.max() == 6))


def _filtered(steps, stay, right):
    states = chain("X", start=[0.5, 0.5], step=[[stay, 1 - stay], [1 - stay, stay]])
    seen = states.emitting("Y", {0: {0: right, 1: 1 - right}, 1: {0: 1 - right, 1: right}})
    observed = [seen[t] == (1 if t % 3 else 0) for t in range(steps)]
    return Population(states, seen).P(states[steps - 1] == 1, given=observed)


def hidden_chain(steps):
    return exact(_filtered(steps, Fraction(7, 10), Fraction(9, 10)))


def hidden_chain_in_symbols(steps):
    return _filtered(steps, *sympy.symbols("a b"))


def bounds(facts):
    """Bounds on the union of ten events; a fact has some of them and the chance of them all."""
    A = events([f"A_{i}" for i in range(10)])
    stated = [P(*[A[i] for i in some]) == chance for some, chance in facts]
    found = Population(*stated).bounds(P(any_of(*A)))
    return exact(found.low), exact(found.high)


def linked_facts(count):
    """The chain's hidden states as separate variables, with two facts for each link."""
    X = indicators([f"X_{i}" for i in range(count // 2 + 1)])
    facts = [P(X[0] == 1) == 0.5]
    for before, after in itertools.pairwise(X):
        facts += [P(after == 1, given=before == 0) == 0.3, P(after == 1, given=before == 1) == 0.7]
    return exact(Population(*facts, network(*X)).P(X[0] == 1, given=X[-1] == 1))


def network_queries(path, queries):
    net = Population.from_bif(path, normalize=True)
    return [
        exact(net.P(net[target] == state, given=[net[n] == s for n, s in evidence.items()]))
        for target, state, evidence in queries
    ]
