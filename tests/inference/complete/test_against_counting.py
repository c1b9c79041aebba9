"""Elimination, and the recognition of complete models, against plain counting."""

import itertools
from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob import (
    E,
    P,
    Population,
    Undefined,
    all_of,
    at_least,
    independent,
    maximum,
    network,
)
from exactprob.inference.complete import derived
from exactprob.strategies import events, joint_tables, variables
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


@given(joint_tables(max_values=2, zeros=False), st.data())
def test_no_independence_is_assumed(table, data):
    """Whatever true rows of a dependent table are stated, any answer must be the true one."""
    facts = []
    for x in table.variables:
        others = [y for y in table.variables if y is not x and data.draw(st.booleans())]
        for case in itertools.product([0, 1], repeat=len(others)):
            given = all_of(x >= 0, *[y == v for y, v in zip(others, case, strict=True)])
            chance = Fraction(table.weight((x == 1) & given), table.weight(given))
            conditions = [y == v for y, v in zip(others, case, strict=True)]
            if data.draw(st.integers(0, 9)):
                facts.append(P(x == 1, given=conditions) == chance)
    population = Population(*facts)
    for x, y in itertools.permutations(table.variables, 2):
        truth = Fraction(table.weight((x == 1) & (y == 0)), table.weight(y == 0))
        assert by_tables(population, P(x == 1, given=y == 0)) in (None, truth)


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
