"""The closure of stated independence, against counting and against the axioms applied blindly."""

import itertools
import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob import Population, Undecided, Undetermined
from exactprob.inference.independence import Independences
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.statements import Independent, Network

NAMES = "WXYZ"
TRIPLES = [
    triple
    for roles in itertools.product(range(4), repeat=len(NAMES))
    for triple in [
        tuple(frozenset(n for n, r in zip(NAMES, roles, strict=True) if r == k) for k in range(3))
    ]
    if triple[0] and triple[1]
]
CELLS = [dict(zip(NAMES, cell, strict=True)) for cell in itertools.product((0, 1), repeat=4)]


def variables(names):
    return tuple(map(ex.Variable, sorted(names)))


def statement(left, right, known):
    blocks = ex.Tuple(variables(left)), ex.Tuple(variables(right))
    return Independent(blocks, given=variables(known))


def closure(statements):
    return Independences.among(statements, lambda name: (0, 1))


@st.composite
def distributions(draw):
    """A network, and its weights. Sure and even rows give independence that no graph shows."""
    order = draw(st.permutations(NAMES))
    parents = [[other for other in order[:i] if draw(st.booleans())] for i in range(len(order))]
    rows = {
        (name, case): draw(st.sampled_from([(1, 3), (3, 1), (2, 2), (4, 0), (0, 4)]))
        for name, own in zip(order, parents, strict=True)
        for case in itertools.product((0, 1), repeat=len(own))
    }
    weights = [
        math.prod(
            rows[name, tuple(cell[p] for p in own)][cell[name]]
            for name, own in zip(order, parents, strict=True)
        )
        for cell in CELLS
    ]
    return Network(tuple(map(ex.Variable, order)), tuple(map(tuple, parents))), weights


def holds(weights, left, right, known):
    """P(L, R, K) P(K) = P(L, K) P(R, K) on every cell."""

    def margin(names):
        keys, totals = [tuple(cell[name] for name in sorted(names)) for cell in CELLS], Counter()
        for key, weight in zip(keys, weights, strict=True):
            totals[key] += weight
        return [totals[key] for key in keys]

    sides = map(margin, [left | right | known, known, left | known, right | known])
    return all(a * b == c * d for a, b, c, d in zip(*sides, strict=True))


def by_the_axioms(triples):
    found = set(triples)
    while True:
        new = {(b, a, c) for a, b, c in found}
        new |= {(a, b - {x}, k) for a, b, c in found for x in b if b - {x} for k in (c, c | {x})}
        new |= {(a, b | d, c) for a, b, c in found for e, d, k in found if (e, k) == (a, b | c)}
        if new <= found:
            return found
        found |= new


@given(distributions(), st.randoms(use_true_random=False), st.booleans())
def test_whatever_follows_holds_in_a_distribution_that_has_the_statements(model, chance, networked):
    network, weights = model
    true = [triple for triple in TRIPLES if holds(weights, *triple)]
    stated = [statement(*triple) for triple in chance.sample(true, min(len(true), 4))]
    found = closure(stated + [network] * networked)
    assert {triple for triple in TRIPLES if found.separates(*triple)} <= set(true)


@settings(max_examples=100)
@given(st.lists(st.sampled_from(TRIPLES), min_size=2, max_size=5))
def test_just_what_the_semi_graphoid_axioms_give_follows_from_the_reasons_given(triples):
    found, expected = closure([statement(*triple) for triple in triples]), by_the_axioms(triples)
    for triple in TRIPLES:
        reasons = found.reasons(*triple)
        assert (reasons is not None) == (triple in expected)
        assert reasons is None or closure(reasons).separates(*triple)


@given(distributions())
def test_d_separation_is_the_closure_of_a_networks_local_statements(model):
    network, _ = model
    order = [member.name for member in network.members]
    local = [
        (frozenset(name), frozenset(order[:i]) - set(parents), frozenset(parents))
        for i, (name, parents) in enumerate(zip(order, network.parents, strict=True))
    ]
    found = {triple for triple in TRIPLES if closure([network]).separates(*triple)}
    assert found == by_the_axioms([triple for triple in local if triple[1]])


def test_contraction_joins_statements_about_any_number_of_names():
    names = [f"Y{i}" for i in range(20)]
    found = closure([statement({"X"}, {name}, names[:i]) for i, name in enumerate(names)])
    assert len(found.reasons({names[-1]}, {"X"}, {names[3]})) == len(names)
    assert not found.separates({names[0]}, {names[1]}, set())


@pytest.mark.parametrize(("values", "follows"), [((0, 1), True), ((0,), False), ((0, 7), False)])
def test_a_statement_at_each_value_of_a_name_is_given_that_name(values, follows):
    cases = [ev.Compare("=", ex.Variable("Z"), ex.Number(value)) for value in values]
    found = closure([Independent(variables("XY"), given=(case,)) for case in cases])
    assert found.separates({"X"}, {"Y"}, {"Z"}) == follows


@pytest.mark.parametrize("law", ["Die(3)", "Exponential(mean=2)", "Moments(mean=2, variance=1)"])
def test_every_method_uses_contraction_and_the_working_cites_both_statements(law):
    stated = ["independent(X, Y)", "independent(X, Z | Y)"]
    population = Population(*[f"{name} ~ {law}" for name in "XYZ"], *stated)
    assert population.E("X Z") == 4
    working = population.derive("E[X Z]")
    assert f"independence: {' and '.join(stated)}" in str(working)
    assert working.verify()
    assert population.decide("independent(X, Y | Z)").status == "always"
    with pytest.raises((Undecided, Undetermined)):
        population.E("Y Z")


def test_a_mean_given_a_function_of_a_variable_is_not_taken_for_a_constant():
    laws = [f"{name} ~ Moments(mean=2, variance=1)" for name in "XYZ"]
    with pytest.raises((Undecided, Undetermined)):
        Population(*laws, "independent(Z, X)").E("E[X | Y^2] X")


def test_two_lines_in_normals_are_independent_just_where_they_are_uncorrelated():
    normals = Population("X ~ Normal(0, sd=1)", "Y ~ Normal(0, sd=1)", "independent(X, Y)")
    assert "just when a * b = -1" in str(normals.decide("independent(X + a Y, X + b Y)"))
