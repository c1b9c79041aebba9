"""Values, bounds and verdicts, against structural models in which every unit is listed."""

import itertools
import math
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactprob import Population, Undecided, Undefined
from exactprob.api.population import context_of
from exactprob.model.causes import Potential
from exactprob.model.statements import Counts
from tests.structural_models import Model, models

QUESTIONS = (
    "P({b} = 1 | do({a} = 1))",
    "P({b} = 1 | do({a} = 1)) - P({b} = 1 | do({a} = 0))",
    "P({b} = 1 | do({a} = 0), {c} = 1)",
    "E[{b} + {c} | do({a} = 1)]",
    "P({b} = 0 | do({a} = 1, {c} = 0))",
    "P({b}_{{{a}=0}} = 1 | {a} = 1)",
    "P({b}_{{{a}=0}} = 0 | {a} = 1, {b} = 1)",
    "P({b}_{{{a}=1}} = 1, {b}_{{{a}=0}} = 0)",
    "P({b}_{{{a}=1, {c}={c}_{{{a}=0}}}} = 1)",
    "P({b}_{{{a}=1}} != {b} | {c} = 0)",
)


@st.composite
def questions(draw, model):
    a, b = sorted(draw(st.permutations(list(model.parents)))[:2])
    others = [name for name in model.parents if name not in (a, b)]
    usable = [text for text in QUESTIONS if others or "{c}" not in text]
    return draw(st.sampled_from(usable)).format(a=a, b=b, c=draw(st.sampled_from(others or [a])))


def node_of(population, text):
    return context_of(population).read(text, "term")[1]


def truth_of(model, node):
    try:
        return model.value(node)
    except ZeroDivisionError:
        return None


class Tabled(Model):
    """The model that an example's tables of potential outcomes describe."""

    def __init__(self, example, like):
        stated = [fact.statement for fact in context_of(example).world.facts]
        tables = [each for each in stated if isinstance(each, Counts)]
        self.tables = [
            t for t in tables if len(t.variables) < len(like.parents) or t.contains(Potential)
        ]
        self.parents, self.sizes = like.parents, like.sizes
        self.units = []
        for cells in itertools.product(*[table.cells for table in self.tables]):
            rows = [x for table in self.tables for x in table.variables]
            values = [value for cell, _ in cells for value in cell]
            weight = math.prod(Fraction(chance.value) for _, chance in cells)
            self.units.append((dict(zip(map(self.row, rows), values, strict=True)), weight))

    @staticmethod
    def row(x):
        if isinstance(x, Potential):
            return x.subject.name, frozenset((name.name, v.value) for name, v in x.settings)
        return x.name, frozenset()

    def solve(self, unit, **settings):
        values = {}
        for name, parents in self.parents.items():
            row = name, frozenset((parent, values[parent]) for parent in parents)
            values[name] = settings.get(name, unit.get(row, 0))
        return values

    def law(self, names):
        """Of the rows of these names."""
        found = {}
        for unit, weight in self.units:
            cell = frozenset(item for item in unit.items() if item[0][0] in names)
            found[cell] = found.get(cell, 0) + weight
        return found


def margin(model, names):
    found = {}
    for cell, chance in model.joint().items():
        own = tuple(v for name, v in zip(model.parents, cell, strict=True) if name in names)
        found[own] = found.get(own, 0) + chance
    return found


def require_attained(example, model, node, end):
    there = Tabled(example, model)
    names = {name for unit, _ in there.units for name, _ in unit}
    assert there.value(node) == end
    assert margin(there, names) == margin(model, names)
    for a, b in itertools.combinations(sorted(names), 2):
        if (a, b) not in model.confounded:
            both, own = (
                there.law({a, b}),
                itertools.product(*[there.law(n).items() for n in (a, b)]),
            )
            assert both == {x | y: p * q for (x, p), (y, q) in own}


def check(model, text, facts):
    population = Population(*facts)
    node = node_of(population, text)
    truth = truth_of(model, node)
    try:
        bounds = population.bounds(text)
    except Undefined:
        assert truth is None
        return None
    except Undecided:
        assume(False)
    assert truth is None or bounds.low <= truth <= bounds.high
    return node, bounds


@settings(max_examples=30)
@given(st.data(), st.booleans())
def test_bounds_hold_the_truth_and_their_ends_are_attained(data, positive):
    model = data.draw(models(most=3, positive=positive))
    node, bounds = check(model, data.draw(questions(model)), model.facts) or (None, None)
    if bounds and bounds.low != bounds.high:
        assert bounds.sharp or len(model.confounded) > 1 or not positive
        for end, example in zip(bounds, (bounds.at_low, bounds.at_high), strict=True):
            if example is not None:
                require_attained(example, model, node, end)


@pytest.mark.slow
@settings(max_examples=60)
@given(st.data(), st.booleans())
def test_with_four_names_and_a_trial(data, positive):
    model = data.draw(models(least=4, most_hidden=3, positive=positive))
    trial = "P({1} = 1 | do({0} = 1))".format(*sorted(data.draw(st.permutations("WXYZ"))[:2]))
    result = model.value(node_of(Population(*model.facts), trial))
    facts = [*model.facts, *[f"{trial} = {result}"] * data.draw(st.booleans())]
    check(model, data.draw(questions(model)), facts)


@pytest.mark.slow
@settings(max_examples=15)
@given(st.data())
def test_with_only_some_probabilities_stated(data):
    model = data.draw(models(most=3, most_hidden=1))
    bare = Population(*model.facts[:-1])
    pairs = list(itertools.combinations(model.parents, 2))
    terms = [f"P({b} = 1 | {a} = {value})" for a, b in pairs for value in (0, 1)]
    terms += [f"P({name} = 1)" for name in model.parents]
    chosen = data.draw(st.lists(st.sampled_from(terms), min_size=1, max_size=3, unique=True))
    stated = [f"{term} = {model.value(node_of(bare, term))}" for term in chosen]
    a, b = data.draw(st.sampled_from(pairs))
    check(model, f"P({b} = 1 | do({a} = 1))", [*model.facts[:-1], *stated])


@settings(max_examples=30)
@given(st.data())
def test_a_verdict_on_independence_agrees_with_a_model(data):
    model = data.draw(models(least=3))
    a, b, *rest = data.draw(st.permutations(list(model.parents)))
    known = rest[: data.draw(st.integers(0, 2))]
    claim = f"independent({a}, {b}{' | ' * bool(known)}{', '.join(known)})"
    verdict = Population(*model.facts[:-1]).decide(claim)
    assert verdict.status in ("always", "sometimes")
    if verdict.status == "always":
        assert Population(*model.facts[1:]).decide(claim).status == "always"
    else:
        assert verdict.example.decide(claim).status == "always"
        assert verdict.counterexample.decide(claim).status == "never"
