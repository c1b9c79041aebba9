"""The base of all nodes, and the ways to walk and rebuild a tree of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from itertools import chain, repeat
from operator import attrgetter, is_
from types import UnionType
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform

from exactprob.algebra.caching import cached_property

N = TypeVar("N", bound="Node")

_NONE: frozenset[str] = frozenset()


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node_class(cls: type[N]) -> type[N]:
    """Marks a node that adds fields: a frozen dataclass with Node's equality, hash and repr."""
    cls = dataclass(frozen=True, eq=False, repr=False)(cls)
    cls._compared = attrgetter(*[each.name for each in fields(cls) if each.compare])
    return cls


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """Frozen data with ordinary equality. A field holds nodes, plain data, or tuples of those."""

    if TYPE_CHECKING:
        _compared: ClassVar[Any]

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return False if isinstance(other, Node) else NotImplemented
        return self is other or bool(self._compared(self) == self._compared(other))

    def __hash__(self) -> int:
        """It is kept, as a tree would otherwise be hashed again at each of its levels."""
        known: int | None = self.__dict__.get("_hash")
        if known is None:
            known = self.__dict__["_hash"] = hash((self._compared(self),))
        return known

    def __getstate__(self) -> dict[str, object]:
        """The fields alone, since a hash differs from one process to the next."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __repr__(self) -> str:
        listed = ", ".join(f"{name}={value!r}" for name, value in self.__getstate__().items())
        return f"{type(self).__name__}({listed})"

    @cached_property
    def children(self) -> tuple["Node", ...]:
        found: list[Node] = []
        _gather(map(self.__getattribute__, self.__dataclass_fields__), found)
        return tuple(found)

    @cached_property
    def descendants(self) -> tuple["Node", ...]:
        """All below this node, parents first and left to right."""
        found, pending = [], list(self.children[::-1])
        while pending:
            found.append(current := pending.pop())
            pending += current.children[::-1]
        return tuple(found)

    @cached_property
    def depth(self) -> int:
        return 1 + max(map(attrgetter("depth"), self.children), default=0)

    def contains(self, kind: type | UnionType | tuple[type, ...]) -> bool:
        """Whether a node of `kind` lies below this one."""
        return any(map(isinstance, self.descendants, repeat(kind)))

    @cached_property
    def mentions(self) -> frozenset[str]:
        """The events, variables and sequences named anywhere in this node."""
        return _NONE.union(*map(attrgetter("mentions"), self.children))

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The parameters named anywhere in this node."""
        return _NONE.union(*map(attrgetter("parameters"), self.children))

    @cached_property
    def is_random(self) -> bool:
        """Whether its value varies with the outcome: true of X + 1, false of E[X] + 1."""
        return any(map(attrgetter("is_random"), self.children))


class Expr(Node):
    """Has a value: a number, a parameter, a variable, a term, or arithmetic of those."""


class Proposition(Node):
    """Holds or does not: an event if it is random, and otherwise a statement."""


@node_class
class Unread(Expr, Proposition):
    """Text given in Python, which is read once a population supplies the names."""

    text: str


def _gather(items: Iterable[object], found: list[Node]) -> None:
    for item in items:
        if isinstance(item, Node):
            found.append(item)
        elif type(item) is tuple:
            _gather(item, found)


def walk(node: Node) -> Iterator[Node]:
    """`node` and all below it, parents first and left to right."""
    return chain((node,), node.descendants)


def outermost(node: Node, kind: type[N]) -> Iterator[N]:
    """The nodes of `kind` that lie inside no other, left to right."""
    pending = [node] if isinstance(node, kind) or node.contains(kind) else []
    while pending:
        current = pending.pop()
        if isinstance(current, kind):
            yield current
        else:
            pending.extend(reversed(current.children))


def _refilled(value: object, children: Iterator[Node]) -> object:
    if isinstance(value, Node):
        return next(children)
    return tuple([_refilled(item, children) for item in value]) if type(value) is tuple else value


def map_children(node: N, change: Callable[[Any], Node]) -> N:
    """`node` with `change` applied to each child; the same object if none changes."""
    changed = [change(child) for child in node.children]
    if all(map(is_, changed, node.children)):
        return node
    children, names = iter(changed), node.__dataclass_fields__
    return type(node)(**{name: _refilled(getattr(node, name), children) for name in names})


def rewrite(node: Node, rule: Callable[[Node], Node | None]) -> Any:
    """Replace each outermost part for which `rule` gives a node."""

    def visit(part: Node) -> Node:
        changed = rule(part)
        return map_children(part, visit) if changed is None else changed

    return visit(node)
