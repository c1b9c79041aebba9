"""Turns a side of a step into a formula in unknowns: letters, functions, terms and unread parts.

A subscript and the numbers in a term are arguments, so that P(X = x) has P(X = 2) for an instance,
and r_i has r_0.
"""

import re
from dataclasses import replace
from functools import lru_cache

import sympy
from sympy.core.function import AppliedUndef

from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Unread, map_children, rewrite
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Term

_INDEXED = re.compile(r"(.+)_(?:(0|[1-9]\d{0,5})|([a-z]))")
_GAP = ex.Dummy("_")
_BOUND = "·"


@lru_cache(maxsize=1024)
def formula(node: Node) -> sympy.Expr:
    """A bound letter has a name of its own, so no value for a free one can reach it."""
    return to_sympy(node, _unknown)


def unknowns(*formulas: sympy.Expr) -> set[sympy.Expr]:
    """The letters, and the values of functions, that do not depend on a bound letter."""
    atoms = {atom for each in formulas for atom in each.atoms(sympy.Symbol, AppliedUndef)}
    return {atom for atom in atoms if not any(map(is_bound, atom.free_symbols))}


def is_bound(letter: sympy.Symbol) -> bool:
    """SymPy keeps the side of a limit as a symbol, + or -."""
    return isinstance(letter, sympy.Dummy) or letter.name.startswith((_BOUND, "+", "-"))


def is_name(side: sympy.Expr) -> bool:
    return isinstance(side, sympy.Symbol | AppliedUndef)


def _unknown(node: Node) -> sympy.Basic | None:
    match node:
        case ex.Dummy(name):
            return sympy.Symbol(_BOUND + name)
        case ex.Parameter(name) if re.fullmatch("np|npq|pq", name):
            return sympy.Mul(*map(sympy.Symbol, name))
        case ex.Parameter(name) | ex.Variable(name):
            indexed = _with_index(node)
            return formula(indexed) if indexed else sympy.Symbol(name)
        case ex.Subscripted(ex.Parameter(name) | ex.Variable(name), index):
            return sympy.Function(f"{name}_")(formula(index))
        case ex.Call(name, arguments):
            return _called(name, [*map(formula, arguments)])
        case Term():
            return _term(node)
        case ex.Binder(low=Unread(text)) if node.low == node.high:
            first = ex.Parameter(f"first of {text}")
            return formula(replace(node, low=first, high=ex.add(first, ex.Number(2))))
        case ex.Cases(branches):
            return sympy.Piecewise(*[(formula(value), condition(when)) for value, when in branches])
        case Unread(text):
            return sympy.Symbol(f"({text})")
    return None


def condition(when: Node | None) -> sympy.Basic:
    """One that was not read holds for about half of the values tried."""
    if when is None:
        return sympy.true
    return formula(when) < sympy.S.Half if isinstance(when, Unread) else formula(when)


def _with_index(node: ex.Parameter | ex.RandomName) -> ex.Subscripted | None:
    if not (found := _INDEXED.fullmatch(node.name)):
        return None
    index = ex.Number(int(found[2])) if found[2] else ex.Parameter(found[3])
    return ex.Subscripted(type(node)(found[1]), index)


def _called(name: str, arguments: list[sympy.Expr]) -> sympy.Expr:
    plain = name.rstrip("'")
    if plain == name or len(arguments) != 1:
        return sympy.Function(name)(*arguments)
    x = sympy.Symbol(_BOUND)
    slope = sympy.Function(plain)(x).diff(x, len(name) - len(plain))
    return sympy.Subs(slope, x, arguments[0])


def _term(term: Term) -> sympy.Expr:
    arguments: list[sympy.Expr] = []

    def opened(part: Node) -> Node | None:
        if isinstance(part, ex.RandomName) and (indexed := _with_index(part)):
            arguments.append(formula(indexed.index))
            return replace(indexed, index=_GAP)
        is_fixed = isinstance(part, Expr) and not part.is_random and part is not term
        if not is_fixed or isinstance(part, ex.Label | ex.Tuple | Unread):
            return None
        arguments.append(formula(part))
        return _GAP

    shape = repr(map_children(term, lambda child: rewrite(child, opened)))
    return sympy.Function(shape)(*arguments) if arguments else sympy.Symbol(shape)
