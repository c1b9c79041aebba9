"""Turns a Python call of a law into its handle."""

from collections.abc import Mapping
from typing import Any

import sympy

from exactprob.errors import Misuse
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import statements as st
from exactprob.model.handle import Arguments, Handle
from exactprob.model.names import canonical
from exactprob.model.node import Node, Unread
from exactprob.model.scope import declared_by


class Law(Handle):
    """A law, for `X.follows(law)` or `iid("X", law)`."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Law) and self._node == other._node

    __hash__ = Handle.__hash__


def law(name: str, *positional: object, **keywords: object) -> Law:
    """A keyword that is None was not given."""
    arguments = Arguments()
    nodes = [_node(arguments, thing) for thing in positional]
    named = {key: _node(arguments, thing) for key, thing in keywords.items() if thing is not None}
    return Law(families.build(name, nodes, named), arguments.declarations)


def _node(arguments: Arguments, thing: Any) -> Node:
    if type(thing) is int:
        return ex.Number(thing)
    if isinstance(thing, Mapping):
        return st.Table(tuple((arguments.value(k), arguments.expr(p)) for k, p in thing.items()))
    if hasattr(thing, "tolist") and getattr(thing, "shape", None):
        thing = thing.tolist()
    if isinstance(thing, list | tuple):
        return ex.Tuple(tuple(_node(arguments, item) for item in thing))  # type: ignore[misc]
    return arguments.expr(thing)


def formula_law(name: str, formula: Any, on: Any, of: Any) -> Law:
    """A Density or Mass. One with any text in it is read as a whole, once there is a population."""
    pieces = list(formula) if isinstance(formula, list) else None
    if pieces is not None and not all(isinstance(p, tuple) and len(p) == 2 for p in pieces):
        raise Misuse(f"Give each piece of a {name} as a pair: (its formula, where it holds).")
    if any(isinstance(x, str) for x in [formula, on, *[x for p in pieces or () for x in p]]):
        return Law(
            Unread(_spelled(name, pieces or [(formula, on)], on if pieces else None, of)), {}
        )
    arguments = Arguments()
    if isinstance(of, str):
        of = [sympy.Symbol(canonical(word)) for word in of.replace(",", " ").split()]
    given = {} if of is None else {"of": _node(arguments, of)}
    if on is not None:
        given["on"] = _region(arguments, on)
    if pieces is None:
        given["formula"] = arguments.expr(formula)
    else:
        branches = [(arguments.expr(body), arguments.proposition(when)) for body, when in pieces]
        given["formula"] = ex.Cases(tuple(branches))
    built = families.build(name, (), given)
    bound = {name for node in given.values() for name in declared_by(node)} - set(
        declared_by(built)
    )
    return Law(built, {n: d for n, d in arguments.declarations.items() if n not in bound})


def _region(arguments: Arguments, on: Any) -> Node:
    if isinstance(on, range) and on.step == 1:
        return ev.Integers(ex.Number(on.start), ex.Number(on.stop - 1))
    if isinstance(on, sympy.Interval):
        low, high = arguments.expr(on.start), arguments.expr(on.end)
        return ev.Interval(low, high, not on.left_open, not on.right_open)
    if isinstance(on, tuple) and len(on) == 2:
        return _node(arguments, on)
    if isinstance(on, list) and len(on) == 2:
        raise Misuse(
            f"on={on} could be a range or two values.\n"
            f"Write on={tuple(on)} for the range, or on={{{on[0]}, {on[1]}}} for the values."
        )
    if isinstance(on, list | tuple | set | frozenset | range):
        return ev.Values(tuple(map(arguments.expr, sorted(on, key=sympy.default_sort_key))))
    return arguments.proposition(on)


def _spelled(name: str, pieces: list[tuple[Any, Any]], on: Any, of: Any) -> str:
    if name == "Mass":
        pieces, on = [(body, _counted(when)) for body, when in pieces], _counted(on)
    if len(pieces) == 1 and on is None:
        parts = [_text(part) for part in pieces[0] if part is not None]
    else:
        cases = ", ".join(f"{_text(body)} if {_text(when)}" for body, when in pieces)
        parts = [f"cases({cases})", *([] if on is None else [_text(on)])]
    if of is not None:
        names = of.replace(",", " ").split() if isinstance(of, str) else of
        names = names if isinstance(names, list | tuple) else [names]
        parts.append(f"of={_text(tuple(names) if len(names) > 1 else names[0])}")
    return f"{name}({', '.join(parts)})"


def _counted(on: Any) -> Any:
    """A pair of ends has both of them in it, which in text takes a square bracket."""
    if not isinstance(on, tuple) or len(on) != 2:
        return on
    low, high = map(_text, on)
    return f"[{low}, {high}{')' if high == 'oo' else ']'}"


def _text(thing: Any) -> str:
    if isinstance(thing, tuple):
        return f"({', '.join(map(_text, thing))})"
    if isinstance(thing, str | sympy.Symbol):
        return str(thing)
    node = Arguments().node(thing) if not isinstance(thing, list | set | range) else None
    if isinstance(node, ex.Number):
        return node.written or str(node.value)
    if node in (ex.INFINITY, ex.Neg(ex.INFINITY)):
        return "oo" if node == ex.INFINITY else "-oo"
    raise Misuse(
        'Write both the formula and its range as text, or neither: ("c*x", on="0 < x < 2").'
    )
