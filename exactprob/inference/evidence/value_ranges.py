"""Holds each value to its range: a probability, a variance, a mean within its variable's values."""

import itertools
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra.reals import holds
from exactprob.errors import ExactProbError, Undecided
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.inference.evidence import examples
from exactprob.inference.parameters import Parameters, Point
from exactprob.inference.results import Answer
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Node
from exactprob.model.statements import Follows, Law
from exactprob.model.terms import DensityAt, Moment, Probability, Quantile, Term

Range = tuple[float, float]
"""The least and greatest values. Floats will do, since a fault misses by more than rounding."""

_INFINITY = float("inf")
_ANY, _UNIT, _NOT_NEGATIVE = (-_INFINITY, _INFINITY), (0.0, 1.0), (0.0, _INFINITY)
_SLACK = 1e-9
_SAMPLES, _MOST_ENTRIES = 2, 20


class OutOfRange(Undecided):
    """A method gave a value that the term cannot have."""


def require_law(engine: Engine, term: Term, chances: Collection[sympy.Expr]) -> None:
    """The entries of a table are probabilities; if they are fractions, with a total of 1."""
    if all(chance.is_Rational for chance in chances):
        if all(map(_is_share, chances)) and sympy.Add(*chances) == 1:
            return
        raise OutOfRange(f"The table that was found is no distribution.\n{examples.REPORT}")
    for chance in itertools.islice(chances, _MOST_ENTRIES):
        require_in_range(engine, term, Answer(chance))


def require_in_range(engine: Engine, term: Term, answer: Answer) -> None:
    """A formula is tried at some admissible values of its symbols, the extreme ones among them."""
    value = answer.value
    if term.given_variables or (isinstance(term, Probability) and _is_share(value)):
        return
    if (allowed := _of_term(engine, term)) == _ANY:
        return
    for point in _points(engine.parameters.also(*answer.conditions), value):
        if _is_outside(value, point, allowed) and examples.facts_fit(engine, term, point):
            at = "".join(f" at {s} = {engine.show(v)}" for s, v in point.items() if value.has(s))
            raise OutOfRange(
                f"The value that was found for {engine.show(term)} is outside its range{at}, so "
                f"it is not given.\n{examples.REPORT}"
            )


def _is_share(value: sympy.Expr) -> bool:
    return bool(value.is_Rational and 0 <= value.p <= value.q)


def _points(region: Parameters, value: sympy.Expr) -> Iterator[Point]:
    if not value.free_symbols:
        yield {}
        return
    samples = list(itertools.islice(region.samples(), _SAMPLES))
    corners = [{s: span.ends[side] for s, span in region.spans.items()} for side in (0, 1)]
    free = dict.fromkeys(value.free_symbols, sympy.S.One)
    for point in [*samples, *[samples[0] | corner for corner in corners]]:
        if all(holds(condition, point) for condition in region.others):
            yield free | point


def _is_outside(value: sympy.Expr, point: Point, allowed: Range) -> bool:
    try:
        number = sympy.N(value.xreplace(point) if point else value, 30, chop=True)
    except (TypeError, ValueError, ZeroDivisionError):  # SymPy's words for a pole.
        return False
    if not number.is_comparable:
        return False
    low, high = allowed
    return bool(number < low - _SLACK * (1 + abs(low)) or number > high + _SLACK * (1 + abs(high)))


def _of_term(engine: Engine, term: Term) -> Range:
    match term:
        case Probability() | sq.LongRun():
            return _UNIT
        case Moment(kind="Var" | "SD") | DensityAt():
            return _NOT_NEGATIVE
        case Moment(kind="Corr"):
            return -1.0, 1.0
        case Moment(kind="E", arguments=(x,)):
            return _of(engine, x)
        case Quantile(variable=x, level=ex.Number(level)) if level > 0:
            return _of(engine, x)
    return _ANY


def _of(engine: Engine, node: Node) -> Range:
    """By interval arithmetic."""
    match node:
        case ex.Number(value):
            return _spanning([value])
        case ex.Variable(name):
            return _of_name(engine, name)
        case ex.Indicator():
            return _UNIT
        case ex.Neg(x):
            return _spanning([-end for end in _of(engine, x)])
        case ex.Add(terms):
            lows, highs = zip(*[_of(engine, term) for term in terms], strict=True)
            return sum(lows), sum(highs)
        case ex.Mul((first, *rest)) if rest:
            pairs = itertools.product(_of(engine, first), _of(engine, ex.multiply(*rest)))
            return _spanning([a * b if a and b else 0 for a, b in pairs])
        case ex.Pow(_, ex.Number(int(power))) if power % 2 == 0:
            return _NOT_NEGATIVE
        case ex.Apply("abs" | "exp" | "sqrt") | sq.Summary(method="count" | "first" | "distinct"):
            return _NOT_NEGATIVE
        case ex.Apply("min" | "max" as function, arguments):
            pick = min if function == "min" else max
            lows, highs = zip(*[_of(engine, x) for x in arguments], strict=True)
            return pick(lows), pick(highs)
        case ex.Cases(branches):
            return _spanning([end for value, _ in branches for end in _of(engine, value)])
    return _ANY


def _of_name(engine: Engine, name: str) -> Range:
    if values := engine.values(name):
        return _spanning(values) if all(isinstance(v, int | Fraction) for v in values) else _ANY
    lows, highs = [-_INFINITY], [_INFINITY]
    for premise in engine.about([name]):
        statement = premise.statement
        if isinstance(statement, ev.Compare) and isinstance(statement.left, ex.Number):
            statement = ev.Compare(ev.MIRRORED[statement.relation], *statement.children[::-1])  # type: ignore[arg-type]
        match statement:
            case ev.Compare(">" | ">=", ex.Variable(own), ex.Number(end)) if own == name:
                lows += _spanning([end])[:1]
            case ev.Compare("<" | "<=", ex.Variable(own), ex.Number(end)) if own == name:
                highs += _spanning([end])[1:]
            case Follows(variable=ex.Variable(own), law=law, given=()) if own == name:
                low, high = _support(law)
                lows, highs = [*lows, low], [*highs, high]
    return max(lows), min(highs)


def _support(law: Law) -> Range:
    with attempt(ExactProbError):
        if isinstance(member := families.member(law, families.StandIns()), Univariate):
            low, high = member.support
            ends = low if low.is_number else -_INFINITY, high if high.is_number else _INFINITY
            return _spanning(ends)
    return _ANY


def _spanning(values: Collection[Any]) -> Range:
    with suppress(OverflowError):
        return float(min(values)), float(max(values))
    return _ANY
