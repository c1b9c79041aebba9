"""What lecture notes take for granted, and which may confirm a step but never refute it."""

from collections.abc import Iterator

import sympy

from exactprob.algebra.booleans import branches
from exactprob.checking.graded_steps import Words
from exactprob.checking.judge import Judge, has_terms
from exactprob.inference import consistency
from exactprob.inference.engine import Engine
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost, walk
from exactprob.model.statements import Follows, Law
from exactprob.model.terms import DensityAt, Probability

_STANDARD = Follows(ex.Variable("Z"), Law("Normal", (("mean", ex.ZERO), ("sd", ex.ONE))))


def supposed(judge: Judge, left: Expr, right: Expr) -> Iterator[tuple[Engine, Words]]:
    """Engines that know one thing more, each with the sentence that says what."""
    engine, both = judge.engine, ex.Tuple((left, right))
    inside = [part for term in outermost(both, Probability) for part in walk(term)]
    if _STANDARD.variable in walk(both) and not (engine.about({"Z"}) or engine.values("Z")):
        normal = consistency.extended(engine, engine.premises, [_STANDARD])
        yield normal, (" Z is taken to be standard normal.",)
    below = ex.Tuple(tuple(part.denominator for part in inside if isinstance(part, ex.Div)))
    if letters := sorted(below.parameters):
        positive = engine.restricted(engine.premises, *[sympy.Symbol(x) > 0 for x in letters])
        if positive.parameters.point() is not None:
            yield positive, (f" This takes {' and '.join(letters)} to be positive.",)
    value = (
        judge.value(left) if isinstance(left, Probability | DensityAt) and left.parameters else None
    )
    if value is not None and value.has(sympy.Piecewise):
        support = sympy.Or(*[when for piece, when in branches(value) if piece not in (0, 1)])
        if engine.parameters.allows(support):
            within = engine.restricted(engine.premises, support)
            yield within, (" That is so within the range of the law.",)
    names = {part for part in inside if isinstance(part, ex.Variable)}
    counts = [ev.Member(x, ev.Integers(ex.ZERO, ex.INFINITY)) for x in names]
    is_counted = any(isinstance(part, ev.Compare) and part.relation == "=" for part in inside)
    is_counted |= has_terms(left) and has_terms(right) and not (both.parameters or below.items)
    if is_counted and len(counts) == 1 and judge.value(left) is judge.value(right) is None:
        whole = consistency.extended(engine, engine.premises, counts)
        yield whole, (" This takes ", *names, " to be a count.")
