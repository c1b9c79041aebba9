"""Elimination, and the recognition of complete models, against plain counting."""

import itertools
from fractions import Fraction
from random import Random

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob import (
    E,
    P,
    Population,
    Undefined,
    at_least,
    independent,
    maximum,
    network,
)
from exactprob.api.population import context_of
from exactprob.inference.complete import CompleteModels, derived
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Premise
from exactprob.strategies import events, variables
from tests.inference.complete.networks import by_tables, networks


def assert_agrees(population, table, data):
    a, b, x = data.draw(events(table)), data.draw(events(table)), data.draw(variables(table))
    assert by_tables(population, P(a)) == Fraction(table.weight(a), table.weight())
    if not table.weight(b):
        with pytest.raises(Undefined):
            by_tables(population, P(a, given=b))
        return
    assert by_tables(population, P(a, given=b)) == Fraction(table.weight(a & b), table.weight(b))
    assert by_tables(population, E(x, given=b)) == Fraction(table.total(x * b), table.weight(b))


@given(networks(), st.data())
def test_a_network_however_its_rows_are_stated(net, data):
    facts = net.facts(data.draw)
    assert_agrees(Population(*facts, network(*net.variables)), net.table, data)


@given(networks(most=3, full=True), st.data())
def test_the_chain_rule_needs_no_statement_of_independence(net, data):
    assert_agrees(Population(*net.facts(data.draw)), net.table, data)


@given(networks(least=1), st.data())
def test_a_network_stated_as_separate_independences(net, data):
    xs, stated = net.variables, []
    for i, parents in enumerate(net.parents):
        if rest := tuple(xs[j] for j in range(i) if j not in parents):
            stated.append(independent(xs[i], rest, given=[xs[j] for j in parents]))
    assert_agrees(Population(*net.facts(data.draw), *stated), net.table, data)


@given(networks(), st.data())
def test_folding_agrees_with_counting(net, data):
    xs, table = net.variables, net.table
    population = Population(*net.facts(data.draw), network(*xs))
    k = data.draw(st.integers(0, 4))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(derived, "_FEW_CELLS", 0)
        assert_agrees(population, table, data)
        for x in at_least(k, *[x > 0 for x in xs]), maximum(*xs), (sum(xs) / 2) ** 2, sum(xs) > k:
            assert by_tables(population, E(x)) == Fraction(table.total(x), table.weight())


def chance(table, cell, given):
    """P(cell | given), where each is a dictionary from a variable's position to its value."""

    def weight(at):
        return sum(n for c, n in table.counts.items() if all(c[i] == v for i, v in at.items()))

    return Fraction(weight(cell | given), weight(given))


def cells(table, positions):
    found = dict.fromkeys(tuple(cell[i] for i in positions) for cell in table.counts)
    return [dict(zip(positions, values, strict=True)) for values in found]


def are_independent(table, xs, ys, zs):
    return all(
        chance(table, x, y | z) == chance(table, x, z)
        for x, y, z in itertools.product(*[cells(table, each) for each in (xs, ys, zs)])
    )


@given(networks(most=4, least=1), st.integers())
def test_no_independence_is_assumed(net, seed):
    """Whatever true rows and true independences are stated, any answer must be the true one."""
    table, xs, facts = net.table, net.variables, []
    everyone, random = range(len(xs)), Random(seed)

    def events_of(cell):
        return [xs[i] == value for i, value in cell.items()]

    for i in everyone:
        parents = [j for j in everyone if j != i and random.random() < 0.3]
        for cell, case in itertools.product(cells(table, [i]), cells(table, parents)):
            if random.random() < 0.9:
                facts.append(
                    P(*events_of(cell), given=events_of(case)) == chance(table, cell, case)
                )
    for _ in range(12):
        roles = [random.choice("xyz-") for _ in xs]
        x, y, z = ([i for i in everyone if roles[i] == role] for role in "xyz")
        if x and y and are_independent(table, x, y, z):
            blocks = [tuple(xs[i] for i in block) for block in (x, y)]
            facts.append(independent(*blocks, given=[xs[i] for i in z]))
    # The facts are true of the table, so they need no check that some distribution fits.
    world, stated = context_of(Population()).stating([*facts, *[x >= 0 for x in xs]])
    premises = tuple(Premise(fact.statement, fact) for fact in stated)
    method = Dispatcher(world, premises, Parameters()).using(CompleteModels)
    for size in range(1, len(xs) + 1):
        for positions in itertools.combinations(everyone, size):
            cell = random.choice(cells(table, positions))
            answer = method.value(P(*events_of(cell))._node)
            assert answer is None or answer.value == chance(table, cell, {})


@given(networks(most=4), st.data())
def test_independence_is_decided_as_by_counting(net, data):
    assume(len(net.variables) > 2)
    table, population = net.table, Population(*net.facts(data.draw), network(*net.variables))
    x, y, z = [net.variables[i] for i in data.draw(st.permutations(range(len(net.variables))))[:3]]
    holds = all(
        table.weight((x == i) & (y == j) & (z == k)) * table.weight(z == k)
        == table.weight((x == i) & (z == k)) * table.weight((y == j) & (z == k))
        for i, j, k in itertools.product(range(3), repeat=3)
    )
    assert population.decide(independent(x, y, given=z)).status == ("always" if holds else "never")


@given(networks(most=3, least=1), st.data())
def test_symbolic_answers_agree_with_numeric_ones(net, data):
    table, values = net.table, {}
    for rows in net.rows:
        case = data.draw(st.sampled_from(list(rows)))
        symbol = sympy.Symbol(f"t_{len(values)}")
        first, second, *rest = rows[case]
        values[symbol], rows[case] = first, [symbol, first + second - symbol, *rest]
    facts = [
        P(x == v, given=[net.variables[j] == c for j, c in zip(parents, case, strict=True)]) == p
        for x, parents, rows in zip(net.variables, net.parents, net.rows, strict=True)
        for case, row in rows.items()
        for v, p in enumerate(row[:-1])
    ]
    population = Population(*facts, network(*net.variables))
    a, b = data.draw(events(table)), data.draw(events(table))
    assume(table.weight(b))
    expected = Fraction(table.weight(a & b), table.weight(b))
    assert by_tables(population, P(a, given=b)).subs(values) == expected
    assert all(condition.subs(values) for condition in population.conditions)
