"""Adjustment sets against the criteria, by networkx, and against the true effect, by listing."""

import itertools
import random

import networkx as nx
import pytest

from exactprob.inference.causal import adjustment
from tests.causal_diagrams import as_digraph, least, random_diagram, subsets
from tests.structural_models import model_of


def without_arrows_from(graph, names):
    return nx.restricted_view(graph, [], list(graph.out_edges(names)))


def is_back_door(graph, causes, effects, names):
    is_early = not any(nx.has_path(graph, cause, name) for cause in causes for name in names)
    cut = without_arrows_from(graph, causes)
    return is_early and nx.is_d_separator(cut, {*causes}, {*effects}, {*names})


def is_front_door(graph, causes, effects, names):
    cut = without_arrows_from(graph, names)
    return (
        not any(nx.has_path(cut, *ends) for ends in itertools.product(causes, effects))
        and nx.is_d_separator(without_arrows_from(graph, causes), {*causes}, {*names}, set())
        and nx.is_d_separator(cut, {*names}, {*effects}, {*causes})
    )


def questions(count, size, hidden):
    """A diagram, causes, effects that come after them, and the other names."""
    chance = random.Random(size)
    for _ in range(count):
        diagram = random_diagram(size, 0.45, hidden, chance)
        *early, effect = diagram.parents
        causes = diagram.in_order(chance.sample(early[:-1], chance.choice([1, 1, 2])))
        yield diagram, causes, (effect,), [name for name in early if name not in causes]


@pytest.mark.parametrize(
    ("sets", "criterion"),
    [(adjustment.back_door_sets, is_back_door), (adjustment.front_door_sets, is_front_door)],
)
def test_the_sets_are_all_the_minimal_ones(sets, criterion):
    met = 0
    for diagram, causes, effects, rest in questions(100, 7, 0.06):
        graph = as_digraph(diagram)
        wanted = least(each for each in subsets(rest) if criterion(graph, causes, effects, each))
        wanted = [each for each in wanted if each or criterion is is_back_door]
        assert sorted(sets(diagram, causes, effects, rest)) == sorted(wanted)
        met += any(wanted)
    assert met > 10


def test_a_set_is_judged_by_the_criterion():
    for diagram, causes, effects, rest in questions(15, 6, 0.1):
        for names in subsets(rest):
            wanted = is_back_door(as_digraph(diagram), causes, effects, names)
            assert adjustment.is_back_door_set(diagram, causes, effects, names) == wanted


class Law:
    def __init__(self, model, **settings):
        self.cells = [
            (dict(zip(model.parents, cell, strict=True)), chance)
            for cell, chance in model.joint(**settings).items()
        ]

    def __call__(self, event, given=None):
        if given:
            return self(event | given) / self(given)
        return sum(chance for cell, chance in self.cells if event.items() <= cell.items())


def cells(names):
    each = itertools.product((0, 1), repeat=len(names))
    return [dict(zip(names, values, strict=True)) for values in each]


def by_back_door(p, x, y, names):
    return sum(p(y, x | z) * p(z) for z in cells(names))


def by_front_door(p, x, y, names):
    return sum(p(z, x) * p(y, z | other) * p(other) for z in cells(names) for other in cells(x))


@pytest.mark.parametrize(
    ("sets", "formula"),
    [(adjustment.back_door_sets, by_back_door), (adjustment.front_door_sets, by_front_door)],
)
def test_each_set_gives_the_true_effect(sets, formula):
    each = (q for q in questions(2000, 5, 0.15) if 0 < len(q[0].hidden) < 3 and any(sets(*q)))
    tried = list(itertools.islice(each, 15))
    assert len(tried) == 15
    for diagram, causes, effects, rest in tried:
        model = model_of(diagram.parents, [(*sorted(p),) for p in diagram.hidden], random.Random(1))
        x, y, seen = dict.fromkeys(causes, 1), dict.fromkeys(effects, 1), Law(model)
        truth = Law(model, **x)(y)
        assert {formula(seen, x, y, s) for s in sets(diagram, causes, effects, rest)} == {truth}


def test_an_instrument_is_independent_of_the_potential_outcome():
    each = (q for q in questions(2000, 5, 0.15) if len(q[0].hidden) < 3)
    tried = [(q, found) for q in each for found in adjustment.instruments(*q) if found[1]][:10]
    assert len(tried) == 10
    for (diagram, causes, effects, _), (name, known) in tried:
        model = model_of(diagram.parents, [(*sorted(p),) for p in diagram.hidden], random.Random(1))
        p, y = Law(model, **dict.fromkeys(causes, 1)), dict.fromkeys(effects, 1)
        assert all(p(y, w | {name: 0}) == p(y, w | {name: 1}) for w in cells(known))
        assert not nx.is_d_separator(as_digraph(diagram), {name}, {*causes}, {*known})
