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
    Variable,
)
from exactprob.model.node import Node, map_children, rewrite, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.sequences import AtIndex
from exactprob.model.statements import ForAll, Formula


def substitute(node: Node, values: Mapping[Any, Node]) -> Any:
    """`node` with each free occurrence of a key replaced by its value."""
    kinds = {type(key) for key in values}

    def rule(part: Node) -> Node | None:
        if type(part) in kinds and part in values:
            return values[part]
        if isinstance(part, Subscripted):
            return _named(replace(part, index=substitute(part.index, values)))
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


def _bound_by(node: Node) -> tuple[Dummy, ...]:
    if isinstance(node, Binder | Limit | AtIndex | ForAll):
        return (node.index,)
    return node.dummies if isinstance(node, Formula) else ()


def _named(node: Subscripted) -> Node:
    if any(isinstance(part, Dummy | Parameter) for part in walk(node.index)):
        return node
    assert isinstance(node.base, Event | Variable | Parameter)
    return type(node.base)(f"{node.base.name}_{evaluator(node.index)({})}")
