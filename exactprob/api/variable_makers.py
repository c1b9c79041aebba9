"""Makes events and variables."""

from collections.abc import Iterable, Mapping
from typing import Any

from exactprob.api.handles import (
    Event,
    Labels,
    Made,
    Variable,
    checked_name,
    declared,
    shallow,
    wrap,
)
from exactprob.errors import Misuse
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.handle import Arguments, Handle
from exactprob.model.node import Expr
from exactprob.model.scope import Declaration


def flattened(things: Iterable[Any]) -> list[object]:
    """The arguments, with any list or generator among them opened."""
    found: list[object] = []
    for thing in things:
        opens = hasattr(thing, "__iter__") and not isinstance(thing, str | Handle | Mapping)
        found += flattened(thing) if opens else [thing]
    return found


def _names(names: str | Iterable[str]) -> list[str]:
    if isinstance(names, str):
        names = names.split("," if "," in names else None)
        names = [name for name in names if name.strip()]
    found = [checked_name(name) for name in flattened([names])]
    if not found or len(set(found)) < len(found):
        raise Misuse('Give each name once, and at least one, as in "A B C".')
    return found


def events(names: str | Iterable[str]) -> Any:
    """Events, named with spaces or commas between them. One name gives one event.

    >>> A, B = events("A B")
    >>> print(A & ~B)
    A and not B
    """
    made = [Event(ev.Event(name), {name: Declaration(name, "event")}) for name in _names(names)]
    return made[0] if len(made) == 1 else tuple(made)


def indicators(names: str | Iterable[str]) -> Any:
    """Variables with the values 0 and 1. One name gives one variable.

    >>> W, B = indicators("W B")
    >>> print(W + B == 1)
    W + B = 1
    """
    made = [Variable(name, (0, 1)) for name in _names(names)]
    return made[0] if len(made) == 1 else tuple(made)


def cases(name: str, branches: Mapping[Any, object], labels: Labels | None = None) -> Made:
    """A variable that takes each value where its event happens.

    It can be used only in a population where exactly one of the events always happens.

    >>> W, B = indicators("W B")
    >>> cases("A", {0: W == 1, 1: B == 1}, labels={0: "White", 1: "Black"})
    A
    """
    if not isinstance(branches, Mapping) or not branches:
        raise Misuse("cases takes a dictionary from values to events: {0: W == 1, 1: B == 1}.")
    read = Arguments()
    node = ex.Cases(tuple((read.value(v), read.proposition(e)) for v, e in branches.items()))
    declaration = declared(read, name, branches, labels, node)
    read.declare({declaration.name: declaration})
    return wrap(declaration.node, read.declarations)


def joint(*variables: object) -> Made:
    """Variables taken together, as one whose values are tuples.

    >>> print(joint(Variable("X"), Variable("Y")) == (1, 2))
    (X, Y) = (1, 2)
    """
    read = Arguments()
    return wrap(ex.Tuple(tuple(map(read.expr, _some(variables, "joint")))), read.declarations)


def minimum(*variables: object) -> Made:
    """The least of some variables, terms or numbers.

    >>> print(minimum(Variable("X"), 3))
    min(X, 3)
    """
    return _extreme("min", _some(variables, "minimum"))


def maximum(*variables: object) -> Made:
    """The greatest of some variables, terms or numbers.

    >>> print(maximum(Variable("X"), Variable("Y")))
    max(X, Y)
    """
    return _extreme("max", _some(variables, "maximum"))


def _some(things: Iterable[object], function: str) -> list[object]:
    if not (found := flattened(things)):
        raise Misuse(f"{function} needs at least one argument.")
    return found


def _extreme(function: str, variables: list[object]) -> Made:
    read, parts = Arguments(), list[Expr]()
    for node in map(read.expr, variables):
        if isinstance(node, ex.Apply) and node.function == function:
            parts += node.arguments
        else:
            parts.append(node)
    return wrap(shallow(ex.Apply(function, tuple(parts))), read.declarations)


def all_of(*parts: object) -> Made:
    """That all of these events happen, or all of these statements hold.

    >>> print(all_of(*events("A B C")))
    A and B and C
    """
    read = Arguments()
    return wrap(shallow(ev.all_of(*map(read.proposition, flattened(parts)))), read.declarations)


def any_of(*parts: object) -> Made:
    """That at least one of these events happens, or one of these statements holds.

    >>> print(any_of(*events("A B")))
    A or B
    """
    read = Arguments()
    return wrap(shallow(ev.any_of(*map(read.proposition, flattened(parts)))), read.declarations)


def at_least(k: int, *parts: object) -> Made:
    """That `k` or more of these events happen.

    >>> print(at_least(2, *events("A B C")))
    at_least(2, A, B, C)
    """
    read = Arguments()
    count = read.node(k)
    if not (isinstance(count, ex.Number) and isinstance(count.value, int)):
        raise Misuse("at_least takes a whole number first, as in at_least(2, A, B, C).")
    node = ev.AtLeast(count.value, tuple(map(read.proposition, flattened(parts))))
    return wrap(node, read.declarations)
