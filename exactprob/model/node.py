"""The base of all nodes, and the ways to walk and rebuild a tree of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from operator import attrgetter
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

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone, since a hash differs from one process to the next."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __repr__(self) -> str:
        listed = ", ".join(f"{name}={value!r}" for name, value in self.__getstate__().items())
        return f"{type(self).__name__}({listed})"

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


class Expr(Node):
    """Has a value: a number, a parameter, a variable, a term, or arithmetic of those."""


class Proposition(Node):
    """Holds or does not: an event if it is random, and otherwise a statement."""


@node_class
class Unread(Expr, Proposition):
    """Text given in Python, which is read once a population supplies the names."""

    text: str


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
