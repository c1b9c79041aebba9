"""Makes the public function of a family, which turns a Python call into a law's handle."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING
from inspect import Parameter, Signature
from typing import Any

import sympy

from exactprob.errors import Misuse
from exactprob.laws import families
from exactprob.laws.family import Family
from exactprob.laws.own import Density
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


def constructor(family: type[Family]) -> Callable[..., Law]:
    name, signature = family.__name__, _signature(family)

    def make(*positional: object, **keywords: object) -> Law:
        try:
            call = signature.bind(*positional, **keywords)
        except TypeError as error:
            raise TypeError(f"{name}() {error}") from None
        call.apply_defaults()
        if issubclass(family, Density):
            return _formula_law(name, **call.arguments)
        arguments = Arguments()
        unnamed = [_node(arguments, thing) for thing in call.arguments.pop("unnamed", ())]
        named = {
            keyword: _node(arguments, thing)
            for keyword, thing in call.arguments.items()
            if not _is_left_out(signature.parameters[keyword], thing)
        }
        return Law(families.build(name, unnamed, named), arguments.declarations)

    make.__name__ = make.__qualname__ = name
    make.__module__, make.__doc__ = "exactprob.laws", family.__doc__
    vars(make)["__signature__"] = signature
    return make


def _signature(family: type[Family]) -> Signature:
    """Where textbooks disagree, any call gets through, so that the error can say what to write."""
    places = {word: form.index(word) for form in family.forms for word in form}
    fields = getattr(family, "__dataclass_fields__", {}).values()
    defaults = {field.name: field.default for field in fields if field.default is not MISSING}
    found = [Parameter("unnamed", Parameter.VAR_POSITIONAL)] * bool(family.disagreement)
    for word in sorted(places, key=places.__getitem__):
        is_needed = not family.disagreement and all(word in form for form in family.forms)
        default = defaults.get(word, Parameter.empty if is_needed else None)
        if word in family.positional and not family.disagreement:
            found.append(Parameter(word, Parameter.POSITIONAL_OR_KEYWORD, default=default))
        else:
            found.append(Parameter(word, Parameter.KEYWORD_ONLY, default=default))
    return Signature(found, return_annotation=Law)


def _is_left_out(parameter: Parameter, thing: object) -> bool:
    if parameter.kind is Parameter.KEYWORD_ONLY and parameter.default is not None:
        return thing is None or bool(thing == int(parameter.default))
    return thing is None and parameter.default is None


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


def _formula_law(name: str, formula: object, on: object, of: object) -> Law:
    """A Density or Mass. One with any text in it is read as a whole, once there is a population."""
    pieces = list(formula) if isinstance(formula, list) else None
    if pieces is not None and not all(isinstance(p, tuple) and len(p) == 2 for p in pieces):
        raise Misuse(f"Give each piece of a {name} as a pair: (its formula, where it holds).")
    if any(isinstance(x, str) for x in [formula, on, *[x for p in pieces or () for x in p]]):
        text = _spelled(name, pieces or [(formula, on)], on if pieces else None, of)
        return Law(Unread(text), {})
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
    bound = {name for node in given.values() for name in declared_by(node)} - {*declared_by(built)}
    return Law(built, {n: d for n, d in arguments.declarations.items() if n not in bound})


def _region(arguments: Arguments, on: object) -> Node:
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


def _spelled(name: str, pieces: list[tuple[object, object]], on: object, of: object) -> str:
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


def _counted(on: object) -> object:
    """A pair of ends has both of them in it, which in text takes a square bracket."""
    if not isinstance(on, tuple) or len(on) != 2:
        return on
    low, high = map(_text, on)
    return f"[{low}, {high}{')' if high == 'oo' else ']'}"


def _text(thing: object) -> str:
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
