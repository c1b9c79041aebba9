"""Every public constructor, term, law and method has the same name in the notation."""

import inspect

import pytest

import exactprob
from exactprob import laws
from exactprob.model.scope import Scope
from exactprob.notation import Reader
from exactprob.notation.vocabulary import reserved

NOT_MATHEMATICS = {"latex", "set_style", "set_time_limit", "name", "apply"}
SPELT_OTHERWISE = {"under"}
USES = {
    "P": "P(A) = 1", "E": "E(X) = 1", "Var": "Var(X) = 1", "SD": "SD(X) = 1",
    "Cov": "Cov(X, Y) = 1", "Corr": "Corr(X, Y) = 1", "all_of": "all_of(A, B)",
    "any_of": "any_of(A, B)", "at_least": "at_least(1, A, B)", "events": "events(A, B)",
    "cases": "Z := cases(0 if A, 1 if B)", "counts": "counts(X, {0: 3, 1: 4})",
    "disjoint": "disjoint(A, B)", "partition": "partition(A, B)", "network": "network(A, B)",
    "independent": "independent(A, B)", "indicators": "indicators(X, Y)",
    "maximum": "Z := maximum(X, Y)", "minimum": "Z := minimum(X, Y)",
    "joint": "joint(X, Y) ~ Density(1, 0 < x < 1 and 0 < y < 1)", "iid": "Z := iid(Die(6), 2)",
    "draws": "Z := draws({1: 2}, 1)", "chain": "Z := chain(step=[[1]])",
    "between": "X.between(1, 2)", "isin": "X.isin({1, 2})", "follows": "X.follows(Die(6))",
    "emitting": "Z := S.emitting({0: {0: 1}})", "Variable": "Z := Variable({1, 2})",
    "graph": 'graph("X -> Y")', "do": "P(A | do(B)) = 1",
}  # fmt: skip
READER = Reader(Scope().meeting(Reader(Scope()).statement("S := chain(step=[[1]])")))


def public(*classes):
    return {name for each in classes for name in dir(each) if not name.startswith("_")}


FUNCTIONS = {name for name in exactprob.__all__ if inspect.isfunction(getattr(exactprob, name))}
NAMES = FUNCTIONS | public(exactprob.Variable) | {"Variable", "emitting"}


@pytest.mark.parametrize("name", sorted(NAMES - NOT_MATHEMATICS - SPELT_OTHERWISE))
def test_a_function_or_a_method_of_variables(name):
    assert name in USES[name]
    assert READER.statement(USES[name]).children or name == "Variable"


@pytest.mark.parametrize("name", sorted(public(exactprob.Sequence) - NOT_MATHEMATICS - NAMES))
def test_a_method_of_sequences(name):
    parameters = inspect.signature(getattr(exactprob.Sequence, name)).parameters.values()
    needed = [p for p in parameters if p.default is p.empty][1:]
    argument = ("1" if name == "smallest" else "0") if needed else ""
    assert READER.term(f"S.{name}({argument})").method == name


def test_every_law():
    assert [reserved.law_named(name) for name in laws.__all__] == list(laws.__all__)
