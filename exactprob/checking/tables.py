"""What a value comes to for a writer who looks the normal law up in printed tables."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from exactprob.algebra import numbers
from exactprob.algebra.numbers import Exact
from exactprob.checking.judge import Judge
from exactprob.errors import ExactProbError
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, rewrite, walk
from exactprob.model.symbolic import from_sympy

# The places that tables give: of Phi, and of its inverse.
_PLACES = [{"Phi": 4, "PhiInverse": 2}, {"Phi": 3, "PhiInverse": 3}]
# A z-score is taken as it is, or to two places with a half going either way.
_NUDGES = (None, Fraction(1, 10**9), Fraction(-1, 10**9))


def from_tables(judge: Judge, expr: Expr) -> Iterator[Exact]:
    """Nothing, unless the value of `expr` is a number that involves Phi or its inverse."""
    if judge.number(expr) is None:
        return
    try:
        exact = from_sympy(judge.value(expr))
    except ExactProbError:
        return
    if not any(getattr(part, "function", "") in _PLACES[0] for part in walk(exact)):
        return
    for places, nudge in product(_PLACES, _NUDGES):
        if (value := judge.number(_looked_up(judge, exact, places, nudge))) is not None:
            yield value


def _looked_up(judge: Judge, expr: Expr, places: dict[str, int], nudge: Fraction | None) -> Expr:
    def entry(part: Node) -> Node | None:
        if not (isinstance(part, ex.Apply) and part.function in places):
            return None
        score = judge.number(part.arguments[0])
        if part.function == "Phi" and nudge and score:
            nudged = score * (1 + nudge)
            part = ex.Apply("Phi", (ex.Number(numbers.rounded(nudged, 2)),))
        value = judge.number(part)
        return None if value is None else ex.Number(numbers.rounded(value, places[part.function]))

    found: Expr = rewrite(expr, entry)
    return found
