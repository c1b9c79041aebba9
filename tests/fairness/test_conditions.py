"""Conditions as statements, on numeric, symbolic and partly known populations."""

import itertools
import pickle

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, expand, simplify, symbols

from exactprob import P, Population, Variable, cases, events, independent, indicators, latex
from exactprob.algebra.normal import Phi
from exactprob.api.population import context_of
from exactprob.errors import ExactProbError, Undetermined
from exactprob.fairness import Classifier, audit, sweep
from exactprob.laws import Normal
from tests.fairness import rows

A, Y, H, Z = indicators("A Y H Z")
CLF = Classifier(group=A, outcome=Y, prediction=H)


def table(columns, weights, *ranges):
    frame = pd.DataFrame(list(itertools.product(*ranges)), columns=list(columns)).assign(w=weights)
    return frame, Population.from_frame(frame, weight="w")


@given(
    st.lists(st.integers(1, 2), min_size=12, max_size=12),
    st.sampled_from(list(rows.COMPARED)),
    st.sampled_from([Rational(1, 6), Rational(1, 4)]),
)
def test_a_condition_holds_just_where_its_counted_gap_allows(weights, name, tolerance):
    frame, population = table("gys", weights, "abc", (0, 1), (0, 1))
    clf = Classifier(group="g", outcome="y", score="s", threshold=0, population=population)
    condition, gap = (
        getattr(clf, name),
        rows.gap(name, rows.decided(frame, dict.fromkeys("abc", 0))),
    )
    assert population.value(condition.gap) == gap
    assert bool(population.decide(condition)) == (gap == 0)
    assert bool(population.decide(condition.within(tolerance))) == (gap <= tolerance)


@given(st.lists(st.integers(0, 3), min_size=16, max_size=16).filter(lambda w: all(w[::4])))
def test_the_audit_of_a_population_is_that_of_its_rows(weights):
    frame, population = table("gzyh", weights, "ab", "uv", (0, 1), (0, 1))
    for roles in ({"group": ["g", "z"]}, {"group": "g", "stratum": "z"}):
        of_rows = audit(frame, outcome="y", prediction="h", weight="w", **roles)
        of_facts = audit(population, outcome="y", prediction="h", **roles)
        assert of_facts.rates.to_dict() == of_rows.rates.to_dict()
        assert (of_facts.gaps, of_facts.accuracy) == (of_rows.gaps, of_rows.accuracy)


def test_parity_within_strata_is_not_parity_overall():
    _, population = table("ZAH", [3, 9, 1, 3, 3, 1, 9, 3], (0, 1), (0, 1), (0, 1))
    within = CLF.statistical_parity.given(Z)
    assert population.decide(within)
    assert population.decide(within.within(0.01))
    assert population.value(within.gap) == 0
    assert population.decide(CLF.statistical_parity).status == "never"
    assert population.value(CLF.statistical_parity.ratio) == Rational(3, 5)


def test_four_fifths_is_met_at_exactly_four_fifths():
    facts = [P(H == 1, given=A == 0) == "2/3", P(A == 0) == 0.5]
    assert Population(*facts, P(H == 1, given=A == 1) == "5/6").decide(CLF.four_fifths)
    assert not Population(*facts, P(H == 1, given=A == 1) == 0.84).decide(CLF.four_fifths)


def test_calibration_allows_a_score_that_one_group_never_gets():
    scores = [Rational(1, 4), Rational(1, 2), Rational(3, 4)]
    weights = [3, 1, 1, 1, 0, 0, 3, 1, 2, 2, 1, 3]
    _, population = table("ARY", weights, (0, 1), scores, (0, 1))
    clf = Classifier(group=A, outcome=Y, score=population["R"])
    assert population.decide(clf.calibration)
    assert population.decide(clf.calibration_within_groups)
    assert population.decide(clf.calibration_within_groups.within(0.01))
    assert population.value(clf.balance_for_positives.gap) == Rational(7, 12) - Rational(3, 8)
    assert population.decide(clf.equalized_odds).status == "never"


def test_groups_and_outcomes_may_be_events_labels_or_cases():
    woman, hired = events("woman hired")
    assert str(Classifier(group=woman, prediction=hired).rate("selection_rate", 1)) == (
        "P(hired | woman)"
    )
    race = cases("G", {0: A == 1, 1: Z == 1}, labels={0: "White", 1: "Black"})
    verdict = Variable("V", ["no", "yes"])
    clf = Classifier(group=race, outcome=verdict, prediction=H, positive="yes")
    assert str(clf.rate("fpr", "Black")) == "P(H = 1 | V = no, G = 1)"


def test_a_symbolic_audit_needs_no_group_shares():
    t, f, p, q = symbols("t f p q")
    population = Population(
        P(H == 1, given=[Y == 1, A]) == t,
        P(H == 1, given=[Y == 0, A]) == f,
        P(Y == 1, given=A == 0) == p,
        P(Y == 1, given=A == 1) == q,
    )
    found = audit(population, group=A, outcome=Y, prediction=H)
    assert simplify(found.rates.loc[0, "ppv"] - t * p / (t * p + f * (1 - p))) == 0
    assert found.gaps["equalized_odds"] == 0
    assert simplify(found.expected_loss(1, fn=2) - 2 * q * (1 - t)) == 0
    with pytest.raises(Undetermined):
        _ = found.accuracy


def test_a_gap_has_bounds_when_the_group_is_known_only_by_its_margin():
    population = Population(P(A == 1) == 0.4, P(H == 1) == 0.3)
    assert tuple(population.bounds(CLF.statistical_parity.gap)) == (0, Rational(3, 4))
    found = audit(population, group=A, prediction=H)
    assert "anything from 0 to 3/4" in found.notes[1]
    assert "statistical parity not determined" in " ".join(str(found).split())


def test_each_figure_of_an_audit_has_its_working():
    frame, _ = table("gyh", [4, 1, 2, 3, 5, 3, 1, 1], ["x y", "z"], (0, 1), (0, 1))
    found = audit(frame, group="g", outcome="y", prediction="h", weight="w")
    for figure, group, value in (("fpr", "x y", "1/5"), ("equal_opportunity", None, "1/10")):
        working = found.derive(figure, group)
        assert working.value == Rational(value)
        assert working.verify()


def test_the_arrest_census_is_equally_fair_with_everyone_or_no_one_flagged():
    rates = P(Y == 1, given=A == 0) == 0.004, P(Y == 1, given=A == 1) == 0.0105
    census = Population(P(A == 0) == 0.846, *rates).census(A, Y, size=1000)
    swept = sweep(census, group="A", outcome="Y", score=[0.01] * 1000, thresholds=[0, 0.04]).frame
    assert list(swept.accuracy) == [Rational(1, 200), Rational(199, 200)]
    assert list(swept.statistical_parity) == [0, 0]


def test_the_gap_from_thresholding_a_noisy_proxy():
    noise, t = Variable("N"), symbols("t")
    laws = P(A == 1) == 0.154, P(Z == 1) == 0.05, noise.follows(Normal(mean=0, sd=0.1))
    proxy = Classifier(group=A, score=(2 * A - 1) * (1 - 2 * Z) + noise, threshold=t)
    difference = proxy.rate("selection_rate", 1) - proxy.rate("selection_rate", 0)
    gap = Population(*laws, independent(A, Z, noise)).value(difference)
    assert expand(10 * gap - 9 * (Phi(10 * t + 10) - Phi(10 * t - 10))) == 0


def test_definitions_print_and_are_read_back():
    clf = Classifier(group=A, outcome=Y, score=Variable("R", [0.2, 0.8]), threshold=0.5)
    assert latex(clf.calibration) == (
        r"P(Y = 1 \mid R = r, A = 0) = P(Y = 1 \mid R = r, A = 1) \quad \text{for all } r"
    )
    for name in (*rows.COMPARED, "four_fifths", "calibration", "calibration_within_groups"):
        condition = pickle.loads(pickle.dumps(getattr(clf, name)))
        population = Population("A, Y in {0, 1}", "R in {0.2, 0.8}")
        assert context_of(population).reader.statement(str(condition)) == condition._node


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Classifier(group="A", prediction=H), "population="),
        (lambda: Classifier(group=Variable("G"), prediction=H), "values of G"),
        (lambda: Classifier(group=A, outcome=Variable("V", [1, 2])), "positive one must be named"),
        (lambda: Classifier(group=A, prediction=H, threshold=1), "score"),
        (lambda: Classifier(group=A, groups=[0, 2]), "no value 2"),
        (lambda: Classifier(group=[A, Z], groups=[0, 1]), "tuple of 2"),
        (lambda: Classifier(group=A, prediction=H).equalized_odds, "outcome="),
        (lambda: CLF.calibration, "score="),
        (lambda: CLF.sufficiency.within(-1), "not negative"),
        (lambda: CLF.rate("ppw"), "Did you mean ppv"),
    ],
)
def test_bad_input_says_what_to_do(call, words):
    with pytest.raises(ExactProbError, match=words):
        call()
