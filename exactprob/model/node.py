"""The base of all nodes, and the ways to walk and rebuild a tree of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

_NONE: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Node:
    """Frozen data with ordinary equality. A field holds nodes, plain data, or tuples of those."""

    @cached_property
    def children(self) -> tuple["Node", ...]:
        found: list[Node] = []
        _gather([getattr(self, name) for name in self.__dataclass_fields__], found)
        return tuple(found)

    @cached_property
    def mentions(self) -> frozenset[str]:
        """The events, variables and sequences named anywhere in this node."""
        return _NONE.union(*[child.mentions for child in self.children])

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The parameters named anywhere in this node."""
        return _NONE.union(*[child.parameters for child in self.children])

    @cached_property
    def is_random(self) -> bool:
        """Whether its value varies with the outcome: true of X + 1, false of E[X] + 1."""
        return any(child.is_random for child in self.children)


@dataclass(frozen=True)
class Expr(Node):
    """Has a value: a number, a parameter, a variable, a term, or arithmetic of those."""


@dataclass(frozen=True)
class Proposition(Node):
    """Holds or does not: an event if it is random, and otherwise a statement."""


@dataclass(frozen=True)
class Unread(Expr, Proposition):
    """Text given in Python, which is read once a population supplies the names."""

    text: str


N = TypeVar("N", bound=Node)


def _gather(items: Any, found: list[Node]) -> None:
    for item in items:
        if isinstance(item, Node):
            found.append(item)
        elif type(item) is tuple:
            _gather(item, found)


def walk(node: Node) -> Iterator[Node]:
    """`node` and all below it, parents first and left to right."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(current.children))


def outermost(node: Node, kind: type[N]) -> Iterator[N]:
    """The nodes of `kind` that lie inside no other, left to right."""
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, kind):
            yield current
        else:
            pending.extend(reversed(current.children))


def _mapped(value: Any, change: Callable[[Any], Node]) -> Any:
    if isinstance(value, Node):
        return change(value)
    if type(value) is tuple:
        items = tuple([_mapped(item, change) for item in value])
        return value if all(a is b for a, b in zip(items, value, strict=True)) else items
    return value


def map_children(node: N, change: Callable[[Any], Node]) -> N:
    """`node` with `change` applied to each child; the same object if none changes."""
    if not node.children:
        return node
    fields = {name: _mapped(getattr(node, name), change) for name in node.__dataclass_fields__}
    if all(value is getattr(node, name) for name, value in fields.items()):
        return node
    return type(node)(**fields)


def rewrite(node: Node, rule: Callable[[Node], Node | None]) -> Any:
    """Replace each outermost part for which `rule` gives a node."""

    def visit(part: Node) -> Node:
        changed = rule(part)
        return map_children(part, visit) if changed is None else changed

    return visit(node)
