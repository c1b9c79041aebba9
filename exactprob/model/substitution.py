"""Substitutes for the free occurrences of names in a node."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from exactprob.algebra import numbers
from exactprob.model import expressions as ex
from exactprob.model.events import Event
from exactprob.model.node import Expr, Node, Unread, map_children, outermost, rewrite, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.scope import Declaration
from exactprob.model.sequences import AtIndex
from exactprob.model.statements import Counts, ForAll, Formula

_SUMS = (ex.Add, ex.Mul, ex.Neg, ex.Number, ex.Parameter)
_UNKNOWNS = (ex.Dummy, ex.Parameter, ex.Call, Unread)


def substitute(node: Node, values: Mapping[Any, Node]) -> Any:
    """`node` with each free occurrence of a key replaced by its value."""
    kinds = {type(key) for key in values}

    def rule(part: Node) -> Node | None:
        if type(part) in kinds and part in values:
            return values[part]
        if isinstance(part, ex.Subscripted):
            return _named(replace(part, index=substitute(part.index, values)))
        if isinstance(part, Declaration | Counts):
            return _with_plain_values(map_children(part, lambda child: substitute(child, values)))
        bound = _bound_by(part)
        if any(dummy in values for dummy in bound):
            free = {key: value for key, value in values.items() if key not in bound}
            inner = map_children(part, lambda child: substitute(child, free))
            if isinstance(inner, ex.Binder):
                assert isinstance(part, ex.Binder)
                low, high = substitute(part.low, values), substitute(part.high, values)
                return replace(inner, low=low, high=high)
            return inner
        return None

    return rewrite(node, rule) if values else node


def _with_plain_values(node: Declaration | Counts) -> Node:
    """A listed value that was symbolic may now be a number."""

    def plain(values: tuple[ex.Value, ...]) -> tuple[ex.Value, ...]:
        return tuple(evaluator(v)({}) if isinstance(v, Expr) else v for v in values)

    if isinstance(node, Counts):
        return replace(node, cells=tuple((plain(key), entry) for key, entry in node.cells))
    return replace(node, values=node.values and plain(node.values))


def _bound_by(node: Node) -> tuple[ex.Dummy, ...]:
    if isinstance(node, ex.Binder | ex.SumOver | ex.Limit | AtIndex | ForAll):
        return (node.index,)
    return node.dummies if isinstance(node, Formula) else ()


def _named(node: ex.Subscripted) -> Node:
    if node.index.mentions or any(isinstance(part, _UNKNOWNS) for part in walk(node.index)):
        return node
    assert isinstance(node.base, Event | ex.Variable | ex.Parameter)
    return type(node.base)(f"{node.base.name}_{evaluator(node.index)({})}")


def with_numbers(node: Any, values: Mapping[str, Expr]) -> Any:
    """`node`, or a tuple of nodes, as if written with these numbers: 1 - p becomes 0.98."""
    if isinstance(node, tuple):
        return tuple(with_numbers(part, values) for part in node)
    mapping = {ex.Parameter(name): value for name, value in values.items()}

    def rule(part: Node) -> Node | None:
        if part.parameters.isdisjoint(values):
            return part
        if isinstance(part, ex.Div):
            return ex.divide(*with_numbers((part.numerator, part.denominator), values))
        is_arithmetic = isinstance(part, ex.Add | ex.Mul | ex.Neg)
        if is_arithmetic and all(isinstance(p, _SUMS) for p in walk(part)):
            return _worked_out(substitute(part, mapping))
        return None

    return substitute(rewrite(node, rule), mapping) if values else node


def _worked_out(node: Expr) -> Expr:
    value = evaluator(node)({})
    if isinstance(value, Expr):
        return node
    decimal = any("." in (part.written or "") for part in outermost(node, ex.Number))
    places = numbers.decimal_places(value) if decimal else None
    return ex.Number(value, None if places is None else numbers.as_decimal(value, places))
