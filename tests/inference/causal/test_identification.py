"""Estimands against structural models that are listed unit by unit, and against the hedges."""

import itertools
import math
import random
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob.inference.causal.identification import estimands
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph, Do, is_causal, potential
from exactprob.model.outcomes import evaluator
from exactprob.model.scope import Declaration, Scope
from exactprob.model.terms import Probability, expectation, probability
from tests.structural_models import model_of, models


def at(name, value):
    return ev.Compare("=", ex.Variable(name), ex.Number(value))


def do(**values):
    return Do(tuple((ex.Variable(name), ex.Number(value)) for name, value in values.items()))


def found(term, graph):
    names = {m.name: Declaration(m.name, "variable", (0, 1)) for m in graph.members}
    return estimands(term, graph.diagram, Scope(names, graph=graph))


def value(model, formula, indices):
    """A product with a probability of 0 in it is 0, whatever else it has."""
    if isinstance(formula, ex.SumOver):
        values = range(model.sizes[formula.variable.name])
        return sum(value(model, formula.body, indices | {formula.index: v}) for v in values)
    if isinstance(formula, ex.Div):
        return Fraction(*[value(model, part, indices) for part in formula.children])
    if isinstance(formula, ex.Indicator):
        return evaluator(formula)(indices)
    if not isinstance(formula, ex.Mul):
        return model.value(formula, indices)
    for factor in formula.factors:
        with suppress(ZeroDivisionError):
            if isinstance(factor, Probability) and model.value(factor, indices) == 0:
                return 0
    return math.prod(value(model, factor, indices) for factor in formula.factors)


def random_term(names, chance):
    def world(depth=0):
        targets = chance.sample(names[:-1], chance.randint(1, min(2, len(names) - 1)))
        return tuple((ex.Variable(name), setting(name, depth)) for name in targets)

    def setting(name, depth):
        is_nested = not depth and chance.random() < 0.15
        return potential(ex.Variable(name), world(1)) if is_nested else number()

    def number():
        return ex.Number(chance.randrange(2))

    def atom(among):
        return potential(ex.Variable(chance.choice(among)), chance.choice(worlds))

    def event(among):
        relation = chance.choice(["=", "=", "=", "=", "!=", ">="])
        return ev.Compare(relation, atom(among), atom(names) if chance.random() < 0.1 else number())

    worlds = chance.choice([[world()], [world()], [world(), ()], [world(), world(), ()]])
    seen = [event(names) for _ in range(chance.choice([0, 0, 1, 1, 2]))]
    seen += [at(worlds[0][0][0].name, chance.randrange(2))] * (chance.random() < 0.2)
    if chance.random() < 0.2:
        return expectation(ex.add(*[atom(names[-2:]) for _ in range(chance.randint(1, 2))]), *seen)
    joined = chance.choice([ev.all_of, ev.all_of, ev.any_of])
    return probability(joined(*[event(names[-2:]) for _ in range(chance.choice([1, 1, 2]))]), *seen)


def check(model, term):
    """How many formulas were compared with the truth."""
    count = 0
    for each in found(term, model.graph):
        assert not is_causal(each.formula)
        with suppress(ZeroDivisionError):
            assert value(model, each.formula, {}) == model.value(term), (term, each)
            count += 1
    return count


@settings(max_examples=40)
@given(st.one_of(models(most=3), models(most=5, positive=False)), st.integers(0, 10**6))
def test_a_formula_that_has_a_value_has_the_true_one(model, seed):
    chance = random.Random(seed)
    for _ in range(3):
        check(model, random_term(list(model.parents), chance))


def graph_of(text):
    edges = [edge.split() for edge in text.split(", ")]
    names = sorted({name for a, _, b in edges for name in (a, b)})
    arrows, hidden = ([(a, b) for a, sign, b in edges if sign == kind] for kind in ("->", "<->"))
    return CausalGraph(tuple(map(ex.Variable, names)), tuple(arrows), tuple(hidden))


X, M, Y = map(ex.Variable, "XMY")
EFFECT = probability(at("Y", 1), do(X=1))
TREATED = expectation(potential(Y, do(X=0).settings), at("X", 1))
NATURAL = expectation(potential(Y, (*do(X=1).settings, (M, potential(M, do(X=0).settings)))))
NAPKIN = "W -> Z, Z -> X, X -> Y, W <-> X, W <-> Y"
TWICE = probability(at("Y", 1), do(W=1, X=0))


@pytest.mark.parametrize(
    ("text", "term", "method", "terms"),
    [
        ("Y -> X", EFFECT, "rule 3 of the do-calculus", 1),
        ("X -> Y, X <-> Z, Z <-> Y", EFFECT, "rule 2 of the do-calculus", 1),
        ("Z -> X, Z -> Y, X -> M, M -> Y", EFFECT, "back-door adjustment", 2),
        ("Z -> X, Z -> Y, X -> Y", TREATED, "back-door adjustment", 2),
        ("W -> X, X -> M, M -> Y, X <-> Y", EFFECT, "front-door adjustment", 3),
        ("X -> M, M -> Y, X <-> Y", TREATED, "front-door adjustment", 2),
        ("X -> M, M -> Y, X -> Y", NATURAL, "the mediation formula", 2),
        ("W -> Z, Z -> X, X -> Y, W -> Y, Z <-> Y", TWICE, "the g-formula", 2),
        (NAPKIN, EFFECT, "the ID algorithm", 4),
    ],
)
def test_the_textbook_formula_comes_first(text, term, method, terms):
    graph = graph_of(text)
    first = next(found(term, graph))
    assert first.method == method
    assert (
        sum(hasattr(part, "given") for part in (first.formula, *first.formula.descendants)) == terms
    )
    model = model_of(graph.diagram.parents, graph.confounded, random.Random(1))
    assert model.value(first.formula) == model.value(term)


def reached(starts, edges):
    more = {b for a, b in edges if a in starts} - starts
    return reached(starts | more, edges) if more else starts


def subsets(names):
    return [set(s) for n in range(1, len(names) + 1) for s in itertools.combinations(names, n)]


def has_hedge(graph, causes, effects):
    """Two sets that hidden causes join: the larger meets the causes, and leads into the smaller."""
    up = [(b, a) for a, b in graph.arrows]
    both = [*graph.confounded, *[(b, a) for a, b in graph.confounded]]

    def inside(edges, names):
        return [edge for edge in edges if set(edge) <= names]

    names = {member.name for member in graph.members}
    joined = [s for s in subsets(names) if reached({min(s)}, inside(both, s)) == s]
    needed = reached(effects, inside(up, names - causes))
    return any(
        small < large and large & causes and reached(small, inside(up, large)) == large
        for small, large in itertools.product(joined, repeat=2)
        if small <= needed
    )


@settings(max_examples=150)
@given(st.integers(0, 10**6))
def test_an_effect_is_identified_unless_there_is_a_hedge(seed):
    chance, names = random.Random(seed), "UVWXYZ"
    pairs = list(itertools.combinations(names, 2))
    arrows, hidden = (tuple(chance.sample(pairs, chance.randint(2, n))) for n in (10, 6))
    graph = CausalGraph(tuple(map(ex.Variable, names)), arrows, hidden)
    causes = set(chance.sample(names[:4], chance.randint(1, 2)))
    effects = set(chance.sample(names[4:], chance.randint(1, 2)))
    event = ev.all_of(*[at(name, 1) for name in sorted(effects)])
    term = probability(event, do(**dict.fromkeys(sorted(causes), 0)))
    assert any(found(term, graph)) != has_hedge(graph, causes, effects)


def test_members_that_play_no_part_are_left_out_of_a_formula():
    chain = ", ".join(f"M{i} -> M{i + 1}" for i in range(66))
    graph = graph_of(f"W -> Z, Z -> X, X -> M0, {chain}, M66 -> Y, W <-> X, W <-> Y")
    assert all(len(each.formula.mentions) <= 4 for each in found(EFFECT, graph))
    assert any(found(EFFECT, graph))
