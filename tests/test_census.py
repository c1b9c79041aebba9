"""The census and drug-use figures of "Is It Fair?" (Georgetown DSAN 5450), in Python."""

import pytest
import sympy
from sympy import Rational as R

from exactprob import E, InvalidVariable, P, Population, Undetermined, cases, events, indicators

W, B, S, D = indicators("W B S D")
A = cases("A", {0: W == 1, 1: B == 1}, labels={0: "White", 1: "Black"})
CENSUS = [P(W == 1, S == 1) == 0.753, P(B == 1, S == 1) == 0.137, P(S == 0) == 0.031]
USAGE = [P(D == 1, given=A == 0) == 0.18, P(D == 1, given=A == 1) == 0.16]
ARRESTS = ["P(D = 1 | A = 0) = 0.0040", "P(D = 1 | A = 1) = 0.0105"]


def nested(*facts):
    everyone = Population(*facts, name=r"\overline{\Pi}")
    single = everyone.where(S == 1, name=r"\Sigma")
    return everyone, single, single.where((W == 1) | (B == 1), name=r"\Pi")


@pytest.fixture(scope="module")
def populations():
    return nested(*CENSUS, P(W == 1, B == 1, S == 1) == 0)


@pytest.fixture(scope="module")
def study(populations):
    return populations[2].assuming(*USAGE)


def test_shares_change_with_the_population(populations):
    everyone, single, _ = populations
    assert everyone.P(S == 1) == R(969, 1000)
    assert (single.P(W == 1), single.P(B == 1)) == (R(251, 323), R(137, 969))


@pytest.mark.parametrize(
    ("term", "value"),
    [
        (P(A == 0), R(753, 890)),
        (P(A == "White"), R(753, 890)),
        (P(D == 1), R(7873, 44500)),
        (P(A == 1, given=D == 1), R(1096, 7873)),
        ("P(A = 0 | D = 1)", R(6777, 7873)),
        (E(D, given=A == 0), R(9, 50)),
    ],
    ids=str,
)
def test_study_values_have_verified_working(study, term, value):
    working = study.derive(term)
    assert study.value(term) == working.value == value
    assert working.worked
    assert working.verify()


def test_expectation_of_an_indicator_ends_at_the_stated_probability(study):
    assert str(study.derive(E(D, given=A == 0)).formula) == "P(D = 1 | A = 0)"


def test_joint_table(study):
    table = study.table(A, D).to_numpy().tolist()
    assert table == [[R(30873, 44500), R(6777, 44500)], [R(2877, 22250), R(274, 11125)]]


def test_arrest_rates_replace_usage_rates(study):
    arrests = study.replacing(*ARRESTS)
    assert (arrests.P(D == 1), arrests.P("A = 1 | D = 1")) == (R(8901, 1780000), R(959, 2967))
    assert study.P(D == 1) == R(7873, 44500)


def test_the_parent_has_the_facts_of_its_part(study):
    assert study.parent.parent.P(D == 1, given=[W == 1, S == 1]) == R(9, 50)
    assert study.parent.parent.parent is None


def test_race_is_a_variable_only_on_the_study(populations):
    assert [p.validate(A).status for p in populations] == ["never", "never", "always"]
    reason = populations[0].validate(A).reason
    assert "leave a gap" in reason
    assert "may overlap" in reason
    with pytest.raises(InvalidVariable, match="A is not valid"):
        populations[0].P(A == 1)
    with pytest.raises(InvalidVariable):
        populations[0].assuming(*USAGE)


def test_the_white_share_of_everyone_is_only_bounded(populations):
    with pytest.raises(Undetermined) as caught:
        populations[0].P(W == 1)
    bounds = caught.value.bounds
    assert (bounds.low, bounds.high) == (R(753, 1000), R(98, 125))
    assert (bounds.at_low.P(W == 1), bounds.at_high.P(W == 1)) == tuple(bounds)
    assert caught.value.missing


def test_the_unstated_fact_is_needed():
    study = nested(*CENSUS)[2]
    assert study.validate(A).status == "sometimes"
    assert tuple(study.bounds(P(W == 1))) == (R(753, 890), 1)


def test_rates_alone_lack_the_base_rate():
    group = indicators("A")
    rates = Population(P(D == 1, given=group == 0) == 0.18, P(D == 1, given=group == 1) == 0.16)
    with pytest.raises(Undetermined) as caught:
        rates.P(D == 1, group == 0)
    assert caught.value.missing[0].startswith(("P(A == 0)", "P(A == 1)"))


def test_census_of_a_thousand():
    def counts(population):
        frame = population.census("A", "D", size=1000)
        return frame.groupby(["A", "D"]).size().tolist()

    usage = Population("A, D in {0, 1}", "P(A = 0) = 0.846", *map(str, USAGE))
    assert counts(usage) == [694, 152, 129, 25]
    assert counts(usage.replacing(*ARRESTS)) == [843, 3, 152, 2]


def test_bayes_with_symbols_keeps_its_conditions():
    p, s, f = sympy.symbols("p s f", real=True)
    ill, positive = events("ill +")
    test = Population(P(ill) == p, P(positive, given=ill) == s, P(positive, given=~ill) == f)
    working = test.derive(P(ill, given=positive))
    assert sympy.simplify(working.value - p * s / (p * s + (1 - p) * f)) == 0
    needs = sympy.And(*working.conditions)
    assert not needs.subs({p: R(1, 2), s: 0, f: 0})
    assert needs.subs({p: R(1, 2), s: R(1, 2), f: 0})
