"""Counterfactual and path-specific fairness, and a disparity's parts, against listed units."""

import itertools
import json
import random
from collections import Counter
from fractions import Fraction

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

from exactprob import Bounds, Population, indicators
from exactprob.cli import main
from exactprob.errors import ExactProbError
from exactprob.fairness import Classifier, audit
from exactprob.model import expressions as ex
from tests.structural_models import model_of

PARENTS = {"V": (), "W": ("V",), "X": ("V", "W"), "Y": ("W", "X"), "Z": ("V", "W", "X", "Y")}
PATHS = ["WZ", "WXZ", "WYZ", "WXYZ"]
TRIANGLE = {"V": (), "W": ("V",), "X": ("V", "W"), "Z": ("V", "W", "X")}
SEEDS = st.integers(0, 10**6).map(random.Random)


def felt(model, unit, unfair, own, other, tail="Z"):
    """The value of tail[0] that is passed down this path, where W is `other` on unfair paths."""
    name = tail[0]
    if name == "W":
        return other if tail in unfair else own
    noise = [unit[name], *[unit[pair] for pair in model.confounded if name in pair]]
    inputs = [felt(model, unit, unfair, own, other, p + tail) for p in model.parents[name]]
    return model.functions[name][*inputs, *noise]


def gap_in_law(model, unfair, features):
    whole, selected = Counter(), Counter()
    for unit, weight in model.units:
        seen = model.solve(unit)
        context = (seen["W"], *[seen[name] for name in features])
        whole[context] += weight
        for other in range(model.sizes["W"]):
            selected[context, other] += weight * felt(model, unit, unfair, seen["W"], other)
    return max(abs(n - selected[at, at[0]]) / whole[at] for (at, _), n in selected.items())


def share_changed(model, unfair):
    def changes(unit):
        own = model.solve(unit)["W"]
        return len({felt(model, unit, unfair, own, g) for g in range(model.sizes["W"])}) > 1

    return sum(weight for unit, weight in model.units if changes(unit))


def true_value(model, node):
    if isinstance(node, ex.Apply):
        parts = [true_value(model, part) for part in node.children]
        return (
            abs(*parts)
            if node.function == "abs"
            else {"max": max, "min": min}[node.function](parts)
        )
    if isinstance(node, ex.Add | ex.Neg):
        total = sum(true_value(model, part) for part in node.children)
        return total if isinstance(node, ex.Add) else -total
    return model.value(node)


def classifier(model, **options):
    population = Population(*model.facts)
    return population, Classifier(group="W", prediction="Z", population=population, **options)


@settings(max_examples=4)
@given(SEEDS, st.sets(st.sampled_from(PATHS), min_size=1), st.sampled_from([2, 3]))
def test_a_gap_along_any_paths_is_that_of_the_units(chance, unfair, groups):
    model = model_of(PARENTS, [], chance, positive=False, sizes={"W": groups})
    written = [" -> ".join(path) for path in sorted(unfair)]
    gap = classifier(model, features=["X"])[1].path_specific_fairness(*written).gap
    assert true_value(model, gap._node) == gap_in_law(model, unfair, "X")
    gap = classifier(model, per_individual=True)[1].path_specific_fairness(*written).gap
    assert true_value(model, gap._node) == share_changed(model, unfair)


@settings(max_examples=4)
@given(SEEDS, st.sampled_from([[], [("W", "X")], [("X", "Z")]]), st.booleans())
def test_the_bounds_of_a_gap_hold_the_truth(chance, hidden, each):
    model = model_of({"W": (), "X": ("W",), "Z": ("X",)}, hidden, chance)
    population, clf = classifier(model, per_individual=each)
    truth = share_changed(model, ["WXZ"]) if each else gap_in_law(model, ["WXZ"], "X")
    assert true_value(model, clf.counterfactual_fairness.gap._node) == truth
    low, high = population.bounds(clf.counterfactual_fairness.gap)
    assert low <= truth <= high


def test_mediators_choose_the_paths_through_them():
    _, clf = classifier(model_of(PARENTS, [], random.Random(0)))
    named = clf.path_specific_fairness("W -> X -> Z", "W → X → Y → Z")
    assert str(clf.path_specific_fairness(through="X")) == str(named)


def test_features_are_the_observed_members_before_the_prediction():
    population = Population(
        "graph A -> X -> H -> D, U -> X, U -> Y, U [latent]", "A, X, H in {0, 1}", "Y in {0, 1}"
    )
    clf = Classifier(group="A", outcome="Y", prediction="H", population=population)
    assert str(clf.counterfactual_fairness).startswith(
        "P(H_{A=1} = 1 | A = 0, X) = P(H = 1 | A = 0, X)"
    )


def test_parity_gives_fairness_in_law_but_not_for_each_individual():
    rates = "P(H = 1 | A = 0) = 0.3", "P(H = 1 | A = 1) = 0.3"
    population = Population("graph A -> H", "A, H in {0, 1}", "P(A = 1) = 2/5", *rates)
    in_law, each = (
        Classifier(group="A", prediction="H", population=population, per_individual=flag)
        for flag in (False, True)
    )
    assert population.decide(in_law.counterfactual_fairness).status == "always"
    assert population.decide(each.counterfactual_fairness).status == "sometimes"
    assert tuple(population.bounds(each.counterfactual_fairness.gap)) == (0, Rational(3, 5))


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda clf: clf.path_specific_fairness(), "which paths are unfair"),
        (lambda clf: clf.path_specific_fairness("W -> Y -> X"), "Did you mean W -> Y -> Z"),
        (lambda clf: clf.path_specific_fairness(through="V"), "no mediator 'V'"),
        (lambda clf: clf.disparity(0, 2), "no value 2"),
    ],
)
def test_a_slip_about_paths_is_named(ask, words):
    with pytest.raises(ExactProbError, match=words):
        ask(classifier(model_of(PARENTS, [], random.Random(0)))[1])


def test_without_a_graph_the_features_and_paths_are_not_guessed():
    A, H = indicators("A H")
    clf = Classifier(group=A, prediction=H)
    with pytest.raises(ExactProbError, match="features"):
        _ = clf.counterfactual_fairness
    with pytest.raises(ExactProbError, match="need a graph"):
        clf.disparity(0, 1)
    roles = {"group": "A", "prediction": "H", "per_individual": True}
    with pytest.raises(ExactProbError, match="needs a graph"):
        _ = Classifier(**roles, population=Population("A, H in {0, 1}")).counterfactual_fairness
    with pytest.raises(ExactProbError, match="H is not in the graph"):
        Classifier(**roles, population=Population("graph A -> X", "A, H in {0, 1}")).disparity(0, 1)


def rows_of(model):
    return pd.DataFrame([(*k, w) for k, w in model.joint().items()], columns=[*model.parents, "n"])


def true_parts(model):
    def rate(group, unfair):
        own = [(u, w) for u, w in model.units if model.solve(u)["W"] == group]
        return sum(w * felt(model, u, unfair, group, 1) for u, w in own) / sum(w for _, w in own)

    steps = [rate(0, []), rate(0, ["WZ"]), rate(0, PATHS), rate(1, [])]
    parts = [after - before for before, after in itertools.pairwise(steps)]
    return dict(zip(("total", "direct", "indirect", "spurious"), [sum(parts), *parts], strict=True))


@settings(max_examples=4)
@given(SEEDS, st.sampled_from([[], [("V", "W")]]))
def test_the_parts_of_an_audit_are_those_of_the_units(chance, hidden):
    model = model_of(TRIANGLE, hidden, chance)
    found = audit(rows_of(model), group="W", prediction="Z", weight="n", graph=model.facts[0])
    assert found.disparity(0, 1) == true_parts(model)


@pytest.mark.parametrize("hidden", [("W", "X"), ("X", "Z")])
def test_a_part_that_is_not_identified_is_bounded(hidden):
    model = model_of({"W": (), "X": ("W",), "Z": ("W", "X")}, [hidden], random.Random(1))
    found = audit(rows_of(model), group="W", prediction="Z", weight="n", graph=model.facts[0])
    parts, truth = found.disparity(0, 1), true_parts(model)
    assert isinstance(parts["indirect"], Bounds)
    for name, part in parts.items():
        low, high = part if isinstance(part, Bounds) else (part, part)
        assert low <= truth[name] <= high
    assert "at least" in found.markdown()


def test_rows_that_break_the_graph_are_split_under_the_arrows_that_they_need():
    model = model_of(TRIANGLE, [], random.Random(1))
    graph = "W -> X -> Z, V -> Z"
    found = audit(rows_of(model), group="W", prediction="Z", weight="n", graph=graph)
    assert found.disparity(0, 1) == true_parts(model)
    assert all("V -> W" in note and "W -> Z" in note for note in found.json()["notes"][:1])
    assert "independences" in " ".join(found.latex().split())


def test_the_command_splits_a_disparity(tmp_path):
    rows = ["sex,dept,admit,n", "f,a,1,8", "f,a,0,2", "f,b,1,9", "f,b,0,21"]
    rows += ["m,a,1,21", "m,a,0,9", "m,b,1,2", "m,b,0,8"]
    (path := tmp_path / "rows.csv").write_text("\n".join(rows))
    options = ["--group", "sex", "--prediction", "admit", "--weight", "n", "--format", "json"]
    graph = "sex -> dept -> admit, sex -> admit"
    result = CliRunner().invoke(main, ["audit", str(path), *options, "--graph", graph])
    (found,) = json.loads(result.output)["disparities"]
    parts = [Fraction(found[name][0]) for name in ("total", "direct", "indirect", "spurious")]
    assert parts == [Fraction(3, 20), Fraction(-1, 10), Fraction(1, 4), 0]


def test_an_audit_names_what_is_wrong_with_its_graph():
    rows = {"sex": list("ffmm"), "dept": list("abab"), "admit": [1, 0, 1, 1]}
    roles = {"group": "sex", "prediction": "admit"}
    with pytest.raises(ExactProbError, match="no column 'Sex'"):
        audit(rows, **roles, graph="Sex -> Dept -> Admit")
    with pytest.raises(ExactProbError, match="U is latent"):
        audit(rows, **roles, graph="sex -> U -> admit, U [latent]")
