"""Putting one node for another."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from exactprob.model.events import Event
from exactprob.model.expressions import (
    Binder,
    Dummy,
    Limit,
    Parameter,
    Subscripted,
    Value,
    Variable,
)
from exactprob.model.node import Expr, Node, map_children, rewrite, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.scope import Declaration
from exactprob.model.sequences import AtIndex
from exactprob.model.statements import Counts, ForAll, Formula


def substitute(node: Node, values: Mapping[Any, Node]) -> Any:
    """`node` with each free occurrence of a key replaced by its value."""
    kinds = {type(key) for key in values}

    def rule(part: Node) -> Node | None:
        if type(part) in kinds and part in values:
            return values[part]
        if isinstance(part, Subscripted):
            return _named(replace(part, index=substitute(part.index, values)))
        if isinstance(part, Declaration | Counts):
            return _with_plain_values(map_children(part, lambda child: substitute(child, values)))
        bound = _bound_by(part)
        if any(dummy in values for dummy in bound):
            free = {key: value for key, value in values.items() if key not in bound}
            inner = map_children(part, lambda child: substitute(child, free))
            if isinstance(inner, Binder):
                assert isinstance(part, Binder)
                low, high = substitute(part.low, values), substitute(part.high, values)
                return replace(inner, low=low, high=high)
            return inner
        return None

    return rewrite(node, rule) if values else node


def _with_plain_values(node: Declaration | Counts) -> Node:
    """A listed value that was symbolic may now be a number."""

    def plain(values: tuple[Value, ...]) -> tuple[Value, ...]:
        return tuple(evaluator(v)({}) if isinstance(v, Expr) else v for v in values)

    if isinstance(node, Counts):
        return replace(node, cells=tuple((plain(key), entry) for key, entry in node.cells))
    return replace(node, values=node.values and plain(node.values))


def _bound_by(node: Node) -> tuple[Dummy, ...]:
    if isinstance(node, Binder | Limit | AtIndex | ForAll):
        return (node.index,)
    return node.dummies if isinstance(node, Formula) else ()


def _named(node: Subscripted) -> Node:
    if any(isinstance(part, Dummy | Parameter) for part in walk(node.index)):
        return node
    assert isinstance(node.base, Event | Variable | Parameter)
    return type(node.base)(f"{node.base.name}_{evaluator(node.index)({})}")
