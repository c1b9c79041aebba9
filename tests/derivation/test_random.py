"""On random tables, each rule and each printed step is checked by counting, and all verify."""

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob import ExactProbError, Undefined, Undetermined
from exactprob.api.population import context_of
from exactprob.derivation import rules
from exactprob.derivation.knowledge import Knowledge
from tests.derivation import questions
from tests.derivation.oracle import counted
from tests.derivation.worked import is_sound


def same(a, b):
    return sympy.expand(a - b) == 0


@given(questions.populations, st.data())
def test_whatever_a_rule_offers_is_true(stated, data):
    table, population = stated
    for _ in range(2):
        asking, term = context_of(population).read(data.draw(questions.terms(table)), "term")
        known = Knowledge(asking.engine, asking.among)
        for rewrite in (
            offer
            for rule in (*rules.RULES, *rules.NETWORK_RULES[-1:])
            for offer in rule(term, known)
        ):
            try:
                value, values = (
                    counted(term, table),
                    [counted(r.after, table) for r in rewrite.lines],
                )
            except (ZeroDivisionError, ExactProbError):
                continue
            assert all(same(value, other) for other in values), rewrite


@pytest.mark.parametrize(
    "kind", [questions.tabled, questions.networked, questions.partly_known, questions.by_moments]
)
@given(data=st.data())
def test_every_determined_question_gets_true_and_verified_working(kind, data):
    table, population = data.draw(kind())
    term = data.draw(questions.terms(table))
    asking, node = context_of(population).read(term, "term")
    try:
        asking.engine.solve(asking.engine.lower(node))
    except (Undetermined, Undefined):
        assume(False)
    working = population.derive(term)
    assert same(working.value, counted(term._node, table))
    for step in working.steps:
        assert same(counted(step.before._node, table), counted(step.after._node, table)), working
    assert same(counted(working.formula._node, table), working.value)
    assert is_sound(working), working
    assert working.worked, working
    assert population.check(str(working)).correct, working
