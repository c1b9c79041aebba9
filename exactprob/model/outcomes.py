"""The value of a variable, or the truth of an event, at one outcome."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import numbers
from exactprob.errors import InvalidVariable, Undecided, Undefined
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.symbolic import from_sympy, to_sympy

Outcome = Mapping[Any, Any]
"""A Value for each name (0 or 1 for an event), and for each other node that has to be looked up."""

Evaluator = Callable[[Outcome], Any]

_RELATIONS: dict[ev.Relation, Callable[[Any, Any], Any]] = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_RATIONAL: dict[str, Callable[..., Any]] = {
    "abs": abs, "mod": operator.mod, "floor": math.floor, "ceiling": math.ceil,
    "min": lambda *values: min(values), "max": lambda *values: max(values),
}  # fmt: skip


class Symbolic(Undecided):
    """Whether an event happens at an outcome depends on the parameters."""


class NoValue(Undefined):
    """A variable has no value at an outcome, which matters only if the outcome is possible."""


def evaluator(node: Node) -> Evaluator:
    """A function from an outcome to the Value of an expression, or the bool of an event.

    Definitions must be written out already. Cases take the first branch that holds.
    """
    match node:
        case ex.Number() | ex.Label():
            value = ex.value_of(node)
            return lambda outcome: value
        case ex.Parameter() | ex.Constant() | ex.Dummy():
            return lambda outcome: outcome.get(node, node)
        case ex.Variable(name):
            return operator.itemgetter(name)
        case ev.Event(name):
            return lambda outcome: outcome[name] == 1
        case ex.Tuple(items):
            parts = [evaluator(item) for item in items]
            return lambda outcome: tuple([part(outcome) for part in parts])
        case ex.Indicator(event):
            happens = evaluator(event)
            return lambda outcome: int(happens(outcome))
        case ex.Cases(branches):
            return _cases([(evaluator(value), evaluator(when)) for value, when in branches])
        case ex.Add():
            return _arithmetic(node, lambda *terms: sum(terms), lambda *terms: ex.Add(terms))
        case ex.Mul():
            return _arithmetic(node, lambda *xs: math.prod(xs), lambda *xs: ex.Mul(xs))
        case ex.Neg():
            return _arithmetic(node, operator.neg, ex.Neg)
        case ex.Div():
            return _arithmetic(node, Fraction, ex.Div)
        case ex.Pow():
            return _arithmetic(node, _whole_power, ex.Pow)
        case ex.Apply(function):
            exact = _RATIONAL.get(function, lambda *values: None)
            return _arithmetic(node, exact, lambda *values: ex.Apply(function, values))
    return _event(node)


def _event(node: Node) -> Evaluator:
    match node:
        case ev.Compare(relation, left, right):
            first, second = evaluator(left), evaluator(right)
            return lambda outcome: compare(relation, first(outcome), second(outcome))
        case ev.Not(operand):
            happens = evaluator(operand)
            return lambda outcome: not happens(outcome)
        case ev.And(parts) | ev.Or(parts):
            join = all if isinstance(node, ev.And) else any
            each = [evaluator(part) for part in parts]
            return lambda outcome: join(part(outcome) for part in each)
        case ev.AtLeast(count, parts):
            each = [evaluator(part) for part in parts]
            return lambda outcome: sum(part(outcome) for part in each) >= count
        case ev.Member(x, ev.Values(items)):
            return evaluator(ev.Or(tuple(ev.Compare("=", x, item) for item in items)))
        case ev.Member(x, ev.Integers(low, high)):
            whole = ev.Compare("=", x, ex.Apply("floor", (x,)))
            return evaluator(ev.And((whole, ev.Member(x, ev.Interval(low, high)))))
        case ev.Member(x, ev.Interval() as interval):
            return evaluator(interval.holding(x))
    return lambda outcome: _looked_up(node, outcome)


def _looked_up(node: Node, outcome: Outcome) -> object:
    if node not in outcome:
        raise Undecided(f"This {type(node).__name__.lower()} has no value at a single outcome.")
    return outcome[node]


def _cases(branches: list[tuple[Evaluator, Evaluator]]) -> Evaluator:
    def choose(outcome: Outcome) -> object:
        for value, happens in branches:
            if happens(outcome):
                return value(outcome)
        raise NoValue("None of the cases holds at an outcome that is possible.")

    return choose


def _whole_power(base: numbers.Exact, exponent: numbers.Exact) -> numbers.Exact | None:
    return numbers.power(base, exponent) if isinstance(exponent, int) else None


def _arithmetic(node: Expr, exact: Callable[..., Any], build: Callable[..., Expr]) -> Evaluator:
    """`exact` takes rationals, and gives None where SymPy has to take over."""
    operands = [evaluator(child) for child in node.children]

    def compute(outcome: Outcome) -> ex.Value:
        values = [operand(outcome) for operand in operands]
        for value in values:
            if isinstance(value, str | tuple):
                raise InvalidVariable(
                    f"{_named(value)} is not a number, so it has no arithmetic.\n"
                    "Give the variable numbers as values, and the words as its labels."
                )
        try:
            rational = not any(isinstance(value, Expr) for value in values)
            result = exact(*values) if rational else None
            if result is not None:
                return numbers.reduced(result)
            formula = to_sympy(build(*map(ex.literal, values)))
        except (ZeroDivisionError, Undefined):
            raise NoValue("This divides by zero at an outcome that is possible.") from None
        if formula.is_number and not formula.is_extended_real:
            raise NoValue("This has no real value at an outcome that is possible.")
        return ex.value_of(from_sympy(formula))

    return compute


def _named(value: ex.Value) -> str:
    return "A tuple" if isinstance(value, tuple) else f"The value {value!r}"


def compare(relation: ev.Relation, left: ex.Value, right: ex.Value) -> bool:
    """Whether two values stand in `relation`."""
    words = isinstance(left, str | tuple) or isinstance(right, str | tuple)
    if words and relation not in ("=", "!="):
        word = left if isinstance(left, str | tuple) else right
        raise InvalidVariable(
            f"{_named(word)} is not a number, so it is neither above nor below another.\n"
            "List the values that you mean, or give the variable numbers as values."
        )
    if words or not (isinstance(left, Expr) or isinstance(right, Expr)):
        return bool(_RELATIONS[relation](left, right))
    if left == right:
        return "=" in relation and relation != "!="
    verdict = to_sympy(ev.Compare(relation, ex.literal(left), ex.literal(right)))
    if verdict not in (sympy.true, sympy.false):
        first, *_ = names = sorted(map(str, verdict.free_symbols)) or ["the symbols"]
        raise Symbolic(
            f"Whether an event happens here depends on {', '.join(names)}.\nGive {first} a value; "
            f"or, to speak of each of several, add: for all {first} in {{...}}"
        )
    return bool(verdict)
