"""Some of a true table's facts: bounds hold the truth and are sharp, and witnesses are genuine."""

from contextlib import contextmanager
from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given, reject
from hypothesis import strategies as st

from exactprob import Inconsistent, Population, Undecided, Undetermined
from exactprob.algebra import deadline
from tests.inference.partial import counting
from tests.inference.partial.counting import (
    compared,
    independent,
    number,
    quantities,
    table_of,
    tables,
    terms,
    true_facts,
    value_on,
)

NEAR = sympy.Rational(1, 1000)


@contextmanager
def unless_refused():
    """Bounds that are not linear may be refused. Hypothesis fails a test if all are."""
    try:
        with deadline.effort(20_000):
            yield
    except Undecided:
        reject()


def population_of(facts):
    return Population(*[fact.text for fact in facts])


def fitting(facts, witness):
    table = table_of(witness)
    assert counting.exact(sum(table.values())) == 1
    assert min(table.values()) >= 0
    assert all(fact.on(table) for fact in facts)
    return table


def assert_sharp(facts, quantity, table):
    truth = value_on(quantity, table)
    assume(truth is not None)
    population = population_of(facts)
    bounds = population.bounds(quantity.text)
    assert bounds.low <= truth <= bounds.high
    ends = (bounds.low, bounds.at_low, "<", NEAR), (bounds.high, bounds.at_high, ">", -NEAR)
    for end, witness, side, margin in ends if bounds.low != bounds.high else ():
        if witness is not None:
            assert counting.exact(quantity.on(fitting(facts, witness)) - end) == 0
        else:
            near = compared(quantity, side, number(end + margin))
            assert near.on(fitting(facts, population.decide(near.text).example))
            assert population.decide(f"{quantity} = {end}").status == "never"
    beyond = f"{quantity} < {bounds.low} or {quantity} > {bounds.high}"
    assert population.decide(beyond).status == "never"


@given(st.data(), tables(), terms())
def test_bounds_on_a_probability(data, table, term):
    assert_sharp(data.draw(true_facts(table)), term, table)


@given(st.data(), tables(), quantities())
def test_bounds_on_arithmetic_of_two_probabilities(data, table, quantity):
    facts = data.draw(true_facts(table, 8))
    with unless_refused():
        assert_sharp(facts, quantity, table)


@given(st.data(), tables(product=True), terms())
def test_bounds_under_independence(data, table, term):
    assert_sharp([*data.draw(true_facts(table, 3)), independent(0, 1)], term, table)


@given(st.data(), tables(product=True), terms(), st.sampled_from([*counting.RELATIONS]), terms())
def test_a_verdict_agrees_with_the_truth_and_its_witnesses(data, table, left, relation, right):
    facts = data.draw(true_facts(table, 3)) + [independent(0, 1)] * data.draw(st.booleans())
    claim = compared(left, relation, right)
    truth = value_on(claim, table)
    assume(truth is not None)
    verdict = population_of(facts).decide(claim.text)
    assert verdict.status in ("sometimes", "always" if truth else "never")
    if verdict.status == "sometimes":
        assert claim.on(fitting(facts, verdict.example))
        assert not claim.on(fitting(facts, verdict.counterexample))


@given(st.data(), tables(), terms())
def test_the_missing_facts_settle_it(data, table, term):
    facts = data.draw(true_facts(table, 4))
    assume(value_on(term, table) is not None)
    population = population_of(facts)
    try:
        population.value(term.text)
    except Undetermined as error:
        for line, share in zip(error.missing, (7, 11, 13, 17, 19, 23), strict=False):
            if line.endswith("= ?"):
                low, high = population.bounds(line.removesuffix("= ?"))
                line = line.replace("?", str(low + 3 * (high - low) / share))
            population = population.assuming(line)
    low, high = population.bounds(term.text)
    assert low == high


@given(st.data(), tables(), terms(), terms())
def test_a_formula_agrees_with_the_numbers_put_into_it(data, table, stated, asked):
    facts = data.draw(true_facts(table, 2))
    value = value_on(stated, table)
    assume(value is not None and value_on(asked, table) is not None)
    with unless_refused():
        symbolic = Population(*[fact.text for fact in facts], f"{stated} = p").bounds(asked.text)
    numeric = population_of([*facts, compared(stated, "=", number(value))]).bounds(asked.text)
    assert [end.subs("p", value) for end in symbolic] == list(numeric)


@given(st.lists(st.tuples(terms(), st.integers(0, 4)), min_size=3, max_size=6))
def test_facts_have_a_witness_or_a_clash_with_none_to_spare(stated):
    facts = [compared(term, "=", number(Fraction(k, 4))) for term, k in stated]
    facts.append(counting.Text("P(A or B or C) >= 0", lambda table: True))
    try:
        fitting(facts, population_of(facts).decide("P(A or B or C) <= 1").example)
    except Inconsistent as error:
        lines = [line.strip() for line in error.message.splitlines() if line.startswith("  ")]
        with pytest.raises(Inconsistent):
            Population(*lines)
        for spare in lines:
            Population(*[line for line in lines if line != spare])


def test_a_claim_that_empties_some_cells_can_hold_under_independence():
    population = Population("P(C) = 1", "independent(A, B)")
    assert population.decide("P(not A, not B, C) < P(not A)").status == "sometimes"
    assert population.assuming("P(not A, not B, C) >= P(not A)").P("not A, B") == 0
