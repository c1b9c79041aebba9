"""Writes tables, parameters' values and missing terms as the facts that would state them."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from exactprob.algebra.kinds import Point
from exactprob.inference.assumptions import Assumptions
from exactprob.inference.results import Witness
from exactprob.model import expressions as ex
from exactprob.model.events import Compare
from exactprob.model.node import Expr
from exactprob.model.scope import Scope
from exactprob.model.statements import Counts
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Given


def name_node(scope: Scope, name: str) -> Any:
    declaration = scope.names.get(name)
    return ex.Variable(name) if declaration is None else declaration.node


def table(
    scope: Scope,
    names: Sequence[str],
    cells: Mapping[tuple[ex.Value, ...], sympy.Expr],
    given: Given = (),
) -> Witness:
    entries = tuple((values, from_sympy(sympy.S(p))) for values, p in cells.items() if p != 0)
    nodes = tuple(name_node(scope, name) for name in names)
    return (Counts(nodes, entries, given=given),) if names else ()


def settings(point: Point) -> Witness:
    """The statements that the parameters have these values."""
    return tuple(Compare("=", from_sympy(s), from_sympy(v)) for s, v in point.items())


def blank(facts: Assumptions, term: Expr) -> str:
    """The fact that would give the term, with its value left open."""
    return f"{facts.show(term)} {'==' if facts.world.syntax == 'python' else '='} ..."
