"""Finds a distribution in which a step fails, as small as can be."""

import itertools
from collections.abc import Iterator

from exactprob.algebra import deadline
from exactprob.checking.judge import Judge, has_terms
from exactprob.errors import ExactProbError
from exactprob.inference.engine import Method
from exactprob.inference.results import Decision, Premise, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import Fact
from exactprob.model.node import Expr
from exactprob.model.statements import Counts

_MOST_NAMES, _MOST_TRIES = 4, 40
_EFFORT = 2_000


def _equally_likely(judge: Judge, names: list[str]) -> Iterator[Counts]:
    """Tables of two, then three, then four outcomes. A variable with no range takes 1 and 2."""
    engine = judge.engine
    nodes = tuple(engine.scope.names[name].node for name in names)
    ranges = [(engine.values(name) or (1, 2))[:3] for name in names]
    outcomes = list(itertools.product(*ranges))[::-1]
    for size in (2, 3, 4):
        for some in itertools.combinations(outcomes, size):
            yield Counts(nodes, tuple((outcome, ex.ONE) for outcome in some))


def _smallest(judge: Judge, left: Expr, right: Expr) -> Witness | None:
    """Only where no fact speaks of the names, so that any table fits."""
    engine, claim = judge.engine, judge.engine.lower(ev.Compare("=", left, right), judge.among)
    names = sorted(claim.mentions)
    if len(names) > _MOST_NAMES or engine.about(names) or claim.parameters or engine.scope.graph:
        return None
    for table in itertools.islice(_equally_likely(judge, names), _MOST_TRIES):
        there = Judge(engine.restricted([Premise(table, Fact(table))]), judge.among)
        first, second = there.value(left), there.value(right)
        if first is not None and second is not None and there.differ(first, second):
            return (table,)
    return None


def counterexample(judge: Judge, left: Expr, right: Expr, decided: Decision) -> Witness | None:
    """The method that decides a claim need not be one that can show it to fail."""

    def showing(method: Method) -> Witness | None:
        found = method.decide(judge.engine.lower(ev.Compare("=", left, right), judge.among))
        return found.counterexample if found else None

    if not (has_terms(left) or has_terms(right)) or judge.value(left) is not None:
        return decided.counterexample
    try:
        found = _smallest(judge, left, right) or decided.counterexample
        is_finite = all(map(judge.engine.values, left.mentions | right.mentions))
        ask_others = not found and decided.status != "undecided" and has_terms(right) and is_finite
        with deadline.effort(_EFFORT):
            return judge.engine.first(showing) if ask_others else found
    except ExactProbError:
        deadline.check()
        return decided.counterexample
