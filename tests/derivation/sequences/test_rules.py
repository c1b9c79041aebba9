"""The working for sequences takes the textbook's route, and a spoilt step fails its proof."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactprob import E, ExactProbError, P, Population, Var
from exactprob.api.population import context_of
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.sequences.rules import RULES
from tests.derivation.worked import with_step, working
from tests.inference.sequences.paths import VARIABLES, chains, models, trials, urns

DECK = "C := draws({rank: {1, ..., 13}, suit: {spades, hearts, clubs, diamonds}}, 5)"
WALK = "X := chain(start=1, states={0, ..., 3}, absorbing={0, 3}, step=k: {k + 1: 1/3, k - 1: 2/3})"
RUIN = "X := chain(start=3, states={0, ..., 8}, absorbing={0, 8}, step=k: {k + 1: 0.4, k - 1: 0.6})"
DICE, STEPS = "X := iid(Die(6), 8)", "X := iid(Categorical({1: 1/3, -1: 2/3}))"
SERIES = "G := iid(Bernoulli(1/3)); T := G.first(i: G[:i].count(1) = 4 or G[:i].count(0) = 4)"
COIN = "Q ~ Beta(2, 2); X := iid(Bernoulli(Q))"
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
    (DECK, "P(C.suit[1] = clubs, C.suit[2] = hearts)", "one draw after another"),
    (DECK, "P(C.suit.count(clubs) = 2, C.suit.count(hearts) = 1)", "counting equally likely hands"),
    (DECK, "E[C.rank.mean()]", "the mean is the sum over the size"),
    (DICE, "P(X.first(6) = 3)", "independent trials"),
    (DICE, "E[X.product()]", "independent trials"),
    (DICE, "E[X_1 + X_2 + X_3 + X_4 + X_5]", "writing it as one sum"),
    (DICE, "E[X.sum(i: (X_i - X.mean())^2)]", "splitting the sum of squares"),
    (DICE, "P(X.smallest(2) <= 3)", "the same event"),
    (DICE, "P(X[:3].sum() = 9)", "listing the equally likely outcomes"),
    ("X := iid(Die(6), 3)", "P(X.distinct() = 3)", "each must differ from those before"),
    ("X := iid(Die(4))", "E[X.first(i: X[:i].distinct() < i)]", "adding the tail probabilities"),
    ("X := iid(Bernoulli(p), 2)", "P(X_1 = X_2)", "adding the outcomes"),
    ("X := draws({a: 1, b: 2, c: 3}, 2)", "E[X.distinct()]", "an indicator for each value"),
    (
        "K := draws({1, ..., 9})",
        "Var(K.count(i: K_i = i))",
        "indicators of single places and of pairs",
    ),
    ("X := chain(start=0, step=[[0.9, 0.1], [0.5, 0.5]])", "P(X_n = 0)", "solving the recursion"),
    (WALK, "E[X_2]", "definition of expectation"),
    (
        "N ~ Poisson(2); X := iid(Die(6), N)",
        "Cov(N, X.sum())",
        "conditioning on the number of terms",
    ),
    (
        "Q ~ Beta(2, 2); X := iid(Bernoulli(Q))",
        "P(X_1 = 1, X_2 = 0)",
        "total expectation over the parameter",
    ),
    (DICE, "P(X.count(6) >= 2 | X_8 = 6)", "putting in the known trials"),
    (DICE, "P(X.count(6) = 2, X_1 = 6)", "chain rule"),
    (DICE, "E[X.sum() | X[:2].sum() = 7]", "putting in the known trials"),
    (DICE, "E[X[3:].sum() | X[:2].sum() = 7]", "independent trials"),
    (DICE, "E[X.min()]", "adding the tail probabilities"),
    (DICE, "Var(X_1 - 2 X_2)", "variance of an independent sum"),
    (
        DICE,
        "Var(X.count(i: X_i = 6 and X_{i-1} = 6))",
        "only neighbouring indicators are dependent",
    ),
    (DECK, "P(C.suit.count(clubs) = 2 | C.suit[1] = clubs)", "the law's formula"),
    (DECK, "P(C.suit[3] = clubs | C[:2].suit.count(clubs) = 1)", "what is left in the urn"),
    (DECK, "P(C.rank[1] = C.rank[2])", "conditioning on the first of the two"),
    (DECK, "P(C.rank.most_alike() >= 2)", "the opposite event"),
    (DICE, "P(X_1 < X_2 < X_3)", "counting the orders"),
    (DECK, "P(C.rank.count(1) = 2, C.suit.count(clubs) = 3)", "counting equally likely hands"),
    ("X := iid(Die(6))", "E[X.first(6) | X_1 != 6]", "memorylessness"),
    ("X := chain(step=[[0.9, 0.1], [0.3, 0.7]])", "P(X_6 = 0 | X_0 = 1)", "the two-state formula"),
    (STEPS, "P(X[:4].sum() = 0, X[:8].sum() = 2)", "putting in the known trials"),
    (DECK, "P(C.rank[1] < C.rank[2])", "symmetry"),
    (DICE, "P(X.most_alike() = 5)", "disjoint events"),
    (WALK, "P(X.hitting_time(3) <= 4)", "the opposite event"),
    ("T := draws({1, ..., 10}, 4)", "P(T.smallest(2) = 5)", "counting equally likely hands"),
    (STEPS, "P(X[:6].sum() = 0)", "the same event"),
    (SERIES, "P(T = 6)", "either side may win the series"),
    ("X := iid(Die(4))", "P(X.first(i: X[:i].distinct() = 4) <= 6)", "the same event"),
    ("U := draws({a: 5, b: 4, c: 3}, 3)", "P(U.count(a) > U.count(b))", "adding the cases"),
    ("T := draws({1, ..., 49}, 6)", "E[T.max()]", "the gaps are alike"),
    ("X := iid(Exponential(2), 4)", "E[X.max()]", "adding over the stages"),
    ("X := iid(Uniform(0, 2), 4)", "density(X.max(), 1)", "differentiating the cdf"),
    (
        "X := iid(Exponential(2), 4)",
        "density(X.smallest(2), 1)",
        "the density of an order statistic",
    ),
    (STEPS, "P(X[:X.first(i: X[:i].sum() in {3, -4})].sum() = 3)", "the same event"),
    (RUIN, "P(X.first(8) < oo)", "the gambler's ruin formula"),
    (RUIN, "P(X.first(0) < X.first(8))", "the gambler's ruin formula"),
    (RUIN, "E[X.first({0, 8})]", "the gambler's ruin formula"),
    (COIN, "P(X_3 = 1 | X_1 = 1, X_2 = 0)", "the data matter only through their total"),
]


@pytest.mark.parametrize(("fact", "question", "rule"), ROUTES)
def test_the_route_is_taken_and_a_spoilt_step_fails(fact, question, rule):
    derivation = working(fact, question)
    at, step = next((at, step) for at, step in enumerate(derivation.steps) if step.rule == rule)
    assert derivation.verify()
    assert step.basis in ("proved", "cited")
    assert not with_step(derivation, at, after=step.after + 1).verify()
    assert not with_step(derivation, at, rule="polar coordinates").verify()


def test_each_rule_that_is_cited_has_a_route_here():
    steps = [step for fact, question, _ in ROUTES for step in working(fact, question).steps]
    used = {c.source.rule for step in steps for c in step._found.changes if c.source}
    assert [rule.name for rule in RULES if rule.basis == "cited" and rule not in used] == []


@given(models(longest=4), st.sampled_from(sorted(VARIABLES)), st.integers(0, 2), st.data())
def test_whatever_a_rule_offers_has_the_value_found_by_listing(model, name, level, data):
    written, by_hand = VARIABLES[name]
    x, mean = written(model.sequence, model.part), model.mean(by_hand)
    term, value = data.draw(st.sampled_from([
        (E(x), mean),
        (Var(x), model.mean(lambda path: by_hand(path) ** 2) - mean**2),
        (P(x == level), model.mean(lambda path: by_hand(path) == level)),
        (P(x > level), model.mean(lambda path: by_hand(path) > level)),
    ]))  # fmt: skip
    population = Population(model.sequence)
    assert population.value(term) == value
    known = Knowledge(context_of(population).engine, context_of(population).among)
    for rule in RULES:
        with suppress(ExactProbError):
            for offer in rule(term._node, known):
                assert known.engine.answer(offer.result, known.among).value == value, rule.name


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
