"""The working for sequences takes the textbook's route, and a spoilt step fails its proof."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactprob import P, Population
from exactprob.derivation import verifier
from exactprob.model import expressions as ex
from tests.inference.sequences.paths import chains, trials, urns

DECK = "C := draws({rank: {1, ..., 13}, suit: {spades, hearts, clubs, diamonds}}, 5)"
WALK = "X := chain(start=1, states={0, ..., 3}, absorbing={0, 3}, step=k: {k + 1: 1/3, k - 1: 2/3})"
DICE, STEPS = "X := iid(Die(6), 8)", "X := iid(Categorical({1: 1/3, -1: 2/3}))"
ROUTES = [
    ("X := iid(Die(6), 4)", "P(X.count(6) >= 1)", "the opposite event"),
    ("X := iid(Die(6), 4)", "P(X.max() = 5)", "independent trials"),
    ("X := iid(Die(6), 5)", "P(X.pattern() = (3, 2))", "counting the orders"),
    ("X := iid(Die(6), 9)", "P(X.count(1) = 2, X.count(2) = 3)", "counting the orders"),
    ("X := iid(Die(6), 9)", "Var(X.sum())", "variances of independent terms add"),
    ("X := iid(Die(6))", "E[X[:X.first(6)].sum()]", "Wald's identity"),
    ("X := iid(Bernoulli(p), 9)", "E[X.count(i: X_i != X_{i-1})]", "indicators and linearity"),
    ("X := iid(Bernoulli(1/3))", "E[X.waiting_time(1, 0, 1)]", "conditioning on the next trial"),
    (DECK, "P(C.rank.pattern() = (2, 2, 1))", "counting equally likely hands"),
    (DECK, "P(C.rank.max() = 9)", "counting equally likely hands"),
    (DECK, "P(C.suit[2] = hearts | C.suit[1] = clubs)", "what is left in the urn"),
    (DECK, "Var(C.rank.sum())", "the correction for a finite urn"),
    ("C := draws({ace: 4, other: 48})", "E[C.first(ace)]", "the gaps are alike"),
    (WALK, "E[X.hitting_time({0, 3})]", "conditioning on the first step"),
    (WALK, "P(X_3 = 0)", "multiplying along each path"),
    ("X := chain(step=[[0.9, 0.1], [0.5, 0.5]])", "X.limiting(0)", "balance"),
    (
        "X := chain(start=0, step=[[0.9, 0.1], [0.5, 0.5]])",
        "E[X[1:].first(0)]",
        "the mean return time",
    ),
    (DICE, "E[X.distinct()]", "an indicator for each value"),
    (DICE, "P(X.distinct() = 6)", "inclusion-exclusion over the missing values"),
    (DICE, "Cov(X[:5].sum(), X[3:8].sum())", "only the trials in common covary"),
    (DICE, "E[X_1 | X.sum() = 30]", "each element has an equal share"),
    (DICE, "E[X.count(1) | X.count(2) = 3]", "the other trials share out the rest"),
    (
        "C := draws({ace: 4, other: 48})",
        "P(C.first(ace) = 5)",
        "counting the places of the special items",
    ),
    ("U := iid(Uniform(0, 1))", "P(U_1 < U_2, U_2 > U_3)", "every order is equally likely"),
    (
        "X := iid(Die(6))",
        "P(X.first({1, 2}) < X.first(6))",
        "only the first trial of either kind matters",
    ),
    (STEPS, "P(X.first(i: X[:i].sum() = 2) < oo)", "the gambler's ruin formula"),
    (STEPS, "E[X.first(i: X[:i].sum() = -3)]", "the gambler's ruin formula"),
]


@pytest.mark.parametrize(("fact", "question", "rule"), ROUTES)
def test_the_route_is_taken_and_proved(fact, question, rule):
    population = Population(fact)
    derivation = population.derive(question)
    assert derivation.verify()
    step = next(step for step in derivation._working.steps if step.rule == rule)
    old, new = step.changes[0] if step.changes else (step.before, step.after)
    court = verifier.Court(population._engine, population._among, ())
    assert not verifier.all_proofs()[rule](old, ex.add(new, ex.ONE), court)


@given(
    st.one_of(trials(longest=3), urns(longest=3), chains(longest=4)),
    st.integers(0, 2),
    st.integers(0, 2),
)
def test_events_about_two_elements_are_worked_rightly(model, a, b):
    X = model.sequence
    derivation = Population(X).derive(P(X[1] == a, X[3] == b))
    assert derivation.value == model.mean(lambda path: path[1] == a and path[3] == b)
    assert derivation.verify() or not derivation.worked
