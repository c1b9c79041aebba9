"""Whether a step is true as it stands, and if not, whether it is false or only unsupported."""

from typing import Any

import sympy

from exactprob.algebra.polynomials import tidy
from exactprob.checking import rounding, sample_models
from exactprob.checking.alignment import difference
from exactprob.checking.judge import Judge, agree_on_a_range, has_terms, same_formula
from exactprob.errors import ExactProbError, Undetermined
from exactprob.inference.results import Decision, Status
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr


def _cancels(gap: sympy.Expr) -> bool:
    plain = gap.free_symbols and gap.is_rational_function()
    try:
        return bool(plain and tidy(gap) == 0)
    except ExactProbError:
        return False


def decision(judge: Judge, left: Expr, relation: Any, right: Expr) -> Decision:
    """The engine's, but for what is plain from the values of the sides or from algebra."""
    if relation != "=":
        return judge.decision(ev.Compare(relation, left, right))
    first, second = judge.value(left), judge.value(right)
    known = first is not None and second is not None
    if known and (first == second or _cancels(first - second)):
        return Decision("always", "")
    if known and first.is_number and second.is_number and judge.differ(first, second):
        return Decision("never", "")
    is_open = first is None and second is None
    if is_open and sample_models.agree(left, right, judge.engine, judge.among) is False:
        return Decision("sometimes", "")
    decided = judge.decision(ev.Compare("=", left, right))
    if decided.status != "undecided":
        return decided
    if same_formula(left, right):
        return Decision("always", "")
    is_open = any(isinstance(judge.outcome(side), Undetermined) for side in (left, right))
    if judge.differ(first, second) if known else is_open and {first, second} != {None}:
        return Decision("sometimes", "")
    return decided


def within_digits(judge: Judge, open_side: Expr, shown: Expr) -> Status:
    """Whether a quantity that the facts only bound rounds to the decimal `shown`."""
    if not (isinstance(shown, ex.Number) and rounding.is_decimal(shown)):
        return "never"
    half = rounding.unit(shown) / 2
    low, high = ex.Number(shown.value - half), ex.Number(shown.value + half)
    between = ev.And((ev.Compare("<=", low, open_side), ev.Compare("<=", open_side, high)))
    return judge.decision(between).status


def is_false(judge: Judge, left: Expr, right: Expr, decided: Decision) -> bool:
    """False under the facts, or no identity although the facts give both formulas."""
    first, second = judge.value(left), judge.value(right)
    if decided.status == "never":
        return first is not None or within_digits(judge, left, right) == "never"
    if first is None or second is None:
        numbers = [judge.number(part) for part in difference(judge, left, right)]
        return None not in numbers and numbers[0] != numbers[1]
    stated = {name for fact in judge.engine.world.facts for name in fact.statement.parameters}
    named = left.parameters if isinstance(left, ex.Parameter) else set()
    new = (right.parameters - left.parameters) | named
    own = not has_terms(right) or not left.parameters <= stated
    gives_values = first.free_symbols and not second.free_symbols and own
    if gives_values or not new <= stated:
        return False
    return not agree_on_a_range(first, second, judge.engine.parameters)
