"""A range comes from the facts, and is never assumed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactprob import Population
from exactprob.api.population import context_of
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.finite.cells import Cells
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Premise
from exactprob.strategies import events, joint_tables


@pytest.mark.parametrize(
    ("facts", "values"),
    [
        ("X ~ Die(3)", (1, 2, 3)),
        ("P(X = 2) = 0.4; P(X = 1) = 0.6", (1, 2)),
        ("P(X = 2) = p; P(X = 1) = 1 - p", (1, 2)),
        ("P(X = 2) = 0.4; P(X = 1) = 0.5", None),
        ("P(X = 2) = 0.5; P(X = 2) = 0.5", None),
        ("P(X = 0, Y = 1) = 0.5; P(X = 3, Y = 1) = 0.5", (0, 3)),
        ("P(X = 1 or X = 5) = 1", (1, 5)),
        ("P(X = 1 or A) = 1", None),
        ("X | A ~ Die(2)", None),
        ("X | A ~ Die(2); P(A) = 1", (1, 2)),
        ("X | A ~ Die(2); P(X = 7 | not A) = 1", (1, 2, 7)),
        ("partition(A, B); X | A ~ Die(2); X | B ~ Die(3)", (1, 2, 3)),
        ("disjoint(A, B); X | A ~ Die(2); X | B ~ Die(3)", None),
        ("N ~ Die(2); X ~ Binomial(N, 1/2)", (0, 1, 2)),
        ("N ~ Poisson(2); X ~ Binomial(N, 1/2)", None),
        ("T ~ Uniform(0, 1); X ~ Bernoulli(T)", (0, 1)),
    ],
)
def test_where_a_range_comes_from(facts, values):
    world, stated = context_of(Population()).stating(facts.split("; "))
    engine = Dispatcher(
        world, tuple(Premise(fact.statement, fact) for fact in stated), Parameters()
    )
    assert engine.values("X") == values


@given(joint_tables(), st.data())
def test_a_mask_has_the_cells_where_an_event_happens(table, data):
    event, counts = data.draw(events(table)), list(table.counts.values())
    cells = Cells.of(context_of(table.population).engine, [x.name for x in table.variables])
    mask = cells.mask(event._node)
    assert sum(count for i, count in enumerate(counts) if mask >> i & 1) == table.weight(event)
