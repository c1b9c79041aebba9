"""Faults planted in the methods are caught before a result leaves the engine."""

from dataclasses import replace
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import Population, Undecided
from exactprob.api.population import context_of
from exactprob.inference.determined import Determined
from exactprob.inference.evidence.counting import SampleSpace
from exactprob.inference.partial import PartialFacts
from exactprob.inference.partial.linear import polyhedra
from exactprob.inference.results import Answer
from exactprob.model.expressions import literal
from exactprob.model.symbolic import to_sympy
from tests.models import model

TWO_EVENTS = "P(A) = 0.6; P(B) = 0.7"


@pytest.fixture
def plant(monkeypatch):
    """Passes whatever a function gives, other than None, through a fault."""

    def planted(owner, name, fault):
        sound = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: (found := sound(*given)) and fault(found))

    return planted


@pytest.mark.parametrize(
    ("facts", "term", "fault"),
    [
        ("X ~ Die(6)", "P(X > 1)", lambda value: value + sympy.S.Half),
        ("X ~ Die(6)", "Var(X)", lambda value: -value),
        ("X ~ Die(6)", "E[X]", lambda value: 2 * value),
        ("X ~ Exponential(2)", "E[3 X]", lambda value: value - 2),
        ("X ~ Geometric(p)", "P(X > 2)", lambda value: value - sympy.Rational(1, 100)),
        ("X ~ Normal(0, sd=1)", "density(X, 0)", lambda value: -value),
    ],
)
def test_a_value_outside_its_range_is_refused(facts, term, fault):
    population = model(facts)
    asked = context_of(population).engine.lower(context_of(population).read(term, "term")[1])
    value = fault(population.value(term))
    population = model(facts)
    context_of(population).engine._known[asked] = Answer(value)
    with pytest.raises(Undecided, match="outside its range"):
        population.value(term)


def test_a_bound_that_its_example_does_not_reach_is_refused(plant):
    def fault(spread):
        return replace(spread, extent=replace(spread.extent, high=sympy.Rational(7, 10)))

    population = model(TWO_EVENTS)
    plant(polyhedra.Polyhedra, "spread", fault)
    with pytest.raises(Undecided, match="fails on its own example"):
        population.bounds("P(A and B)")


@pytest.mark.parametrize(
    ("claim", "fault"),
    [
        ("P(A and B) > 0.1", lambda d: replace(d, status="sometimes", counterexample=d.example)),
        ("P(A and B) > 0.1", lambda d: replace(d, status="sometimes")),
        ("P(A and B) > 0.1", lambda d: replace(d, status="never", counterexample=d.example)),
    ],
)
def test_a_verdict_without_its_examples_is_undecided(plant, claim, fault):
    plant(PartialFacts, "decide", fault)
    assert model(TWO_EVENTS).decide(claim).status == "undecided"


def test_values_of_parameters_are_tried_with_the_numbers_put_in(monkeypatch):
    sound = Determined.decide

    def faulty(self, claim):
        found = sound(self, claim)
        is_symbolic = self.engine.parameters.symbols
        return (
            replace(found, status="sometimes", counterexample=found.example)
            if is_symbolic
            else found
        )

    monkeypatch.setattr(Determined, "decide", faulty)
    assert model("X ~ Bernoulli(p)").decide("Var(X) <= 1/4").status != "sometimes"


def test_facts_whose_example_does_not_have_them_are_not_accepted(plant):
    def fault(witness):
        (table,) = witness
        return (replace(table, cells=((table.cells[0][0], literal(1)),)),)

    plant(polyhedra.Polyhedra, "example", fault)
    with pytest.raises(Undecided):
        model("P(A or B) = 0.6; P(A and C) >= 0.1; P(B or C) = 0.7")


@pytest.mark.parametrize(
    ("facts", "claim"),
    [
        ("", "Var(X + Y) = Var(X) + Var(Y)"),
        ("Cov(X, Y) = 0", "independent(X, Y)"),
        ("X >= 0; E[X] = m", "P(X >= 1) > 1/2"),
        ("X ~ Normal(0, sd=1); Y ~ Normal(0, sd=2)", "Var(X + Y) = 5"),
        ("X ~ Poisson(1); Y ~ Poisson(3)", "independent(X, Y)"),
        ("X := iid(Die(6), 2); Y := iid(Die(6), 2)", "P(X_1 = Y_1) = 1/6"),
        ("X ~ Binomial(n, p)", "E[X] > 2"),
        ("A in {0, 1}; X := iid(Bernoulli(1/4 + A/2), 3)", "independent(X_1, X_2)"),
        ("E[Q] = 1/2; X := iid(Bernoulli(Q), 3)", "Cov(X_1, X_2) > 0"),
    ],
)
def test_sometimes_comes_with_both_examples(facts, claim):
    verdict = model(facts).decide(claim)
    assert verdict.status == "sometimes"
    assert verdict.example.decide(claim).status == "always"
    assert verdict.counterexample.decide(claim).status == "never"


@given(st.lists(st.tuples(st.integers(-2, 2), st.integers(0, 2)), min_size=2, max_size=6))
def test_counting_agrees_with_the_averages_of_a_list(rows):
    population = Population("X := Variable()", "Y := Variable()")
    outcomes = [({"X": x, "Y": y}, Fraction(1, len(rows))) for x, y in rows]
    space = SampleSpace(context_of(population).scope, outcomes)

    def counted(text, how="term"):
        node = context_of(population).engine.lower(context_of(population).read(text, how)[1])
        return space.holds(node) if how == "claim" else to_sympy(literal(space.value(node)))

    def mean(values):
        return Fraction(sum(values), len(values))

    xs, ys = zip(*rows, strict=True)
    assert counted("Cov(X, Y)") == mean([x * y for x, y in rows]) - mean(xs) * mean(ys)
    assert counted(f"E[X | Y = {ys[0]}]") == mean([x for x, y in rows if y == ys[0]])
    assert counted("E[E[X | Y]^2]") == mean([mean([x for x, y in rows if y == v]) ** 2 for v in ys])
    is_product = all(
        len(rows) * rows.count((x, y)) == xs.count(x) * ys.count(y) for x in xs for y in ys
    )
    assert counted("independent(X, Y)", "claim") == is_product
