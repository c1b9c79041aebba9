"""Questions about a parameter by itself: whether the facts fix it, and what values they leave it.

The engine takes a free parameter to be its own value. Any other question goes to it unchanged.
"""

from dataclasses import replace

import sympy

from exactprob.errors import Undecided, Undetermined
from exactprob.inference.engine import Engine
from exactprob.inference.results import Answer, Extent
from exactprob.model.expressions import Parameter
from exactprob.model.node import Expr
from exactprob.model.scope import Scope
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Among


def _ties(engine: Engine, node: Expr) -> dict[str, sympy.Expr]:
    """The other parameters that are written in terms of this one."""
    fixed = engine.parameters.fixed.items() if isinstance(node, Parameter) else ()
    return {name: value for name, value in fixed if value.has(to_sympy(node))}


def scope_solving_for(engine: Engine, node: Expr) -> Scope | None:
    """The scope with a tied parameter named last, so that it is the one solved for."""
    if not _ties(engine, node):
        return None
    names = sorted(engine.scope.names.items(), key=lambda item: item[0] in node.parameters)
    return replace(engine.scope, names=dict(names))


def answer(engine: Engine, node: Expr, among: Among) -> Answer:
    found = engine.answer(node, among)
    if not isinstance(node, Parameter) or found.value != sympy.Symbol(node.name):
        return found
    show, region = engine.show, engine.parameters
    if (region.point() or {}).get(found.value, found.value).has(sympy.CRootOf):
        raise Undecided(
            f"{show(node)} is a root of a polynomial of degree 3 or more, with no short "
            "formula.\nUse decide to compare it with numbers."
        )
    own = [show(c) for c in region.needed if found.value in c.free_symbols]
    said = own + [f"{name} = {show(value)}" for name, value in _ties(engine, node).items()]
    known = f"They require only {', '.join(said)}." if said else "They say nothing of it."
    raise Undetermined(
        f"The facts do not fix {show(node)}. {known}\nAdd a fact whose value depends on it.",
        bounds=engine.parameter_extent(node) if own else None,
    )


def extent(engine: Engine, node: Expr, among: Among) -> Extent:
    found = engine.extent(node, among)
    if not isinstance(node, Parameter) or found.low != sympy.Symbol(node.name):
        return found
    if own := engine.parameter_extent(node):
        return own
    raise Undecided(
        f"No bounds were found on {engine.show(node)}, as the facts tie it to a formula.\n"
        "The population's conditions say what they require of it."
    )
