"""Works out the limits, integrals and sums of plain numbers that stand in facts and events."""

from contextlib import suppress
from typing import Any

from exactprob.algebra import deadline
from exactprob.errors import Misuse, Undecided
from exactprob.model import expressions as ex
from exactprob.model.node import Node, map_children, rewrite, walk
from exactprob.model.statements import Formula
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Term

_CALCULUS = (ex.Binder, ex.Limit)


def in_fact(node: Node) -> Any:
    """P(A) = lim (1 - 1/n)^n gives P(A) a number, as the methods need."""
    return rewrite(node, _closed_form) if node.contains(_CALCULUS) else node


def in_terms(node: Node) -> Any:
    """Only within terms, since the working shows how the rest of a question is evaluated."""

    def within(part: Node) -> Node | None:
        if not isinstance(part, Term):
            return None
        return map_children(part, lambda child: rewrite(child, _closed_form))

    return rewrite(node, within) if node.contains(_CALCULUS) else node


def _closed_form(node: Node) -> Node | None:
    if isinstance(node, Formula):
        return node
    if not isinstance(node, _CALCULUS) or node.mentions or _is_open(node) or _is_short(node):
        return None
    from exactprob.algebra import calculus

    with deadline.limited(), suppress(Misuse):
        value = calculus.evaluated(to_sympy(node))
        if value.is_number and not (value.is_finite and value.is_extended_real):
            raise Undecided("A limit, sum or integral here has no finite value.\nCheck its ends.")
        closed: Node = from_sympy(value)
        return closed
    raise Undecided("A limit, sum or integral here has no closed form.\nWrite its value instead.")


def _is_open(node: Node) -> bool:
    """Whether it holds a letter that something outside it binds, or the name of a term to be."""
    parts = [*walk(node)]
    bound = {part.index for part in parts if isinstance(part, _CALCULUS)}
    is_free = any(isinstance(part, ex.Dummy) and part not in bound for part in parts)
    return is_free or node.contains(ex.Subscripted | Term)


def _is_short(node: Node) -> bool:
    """A sum between two numbers is written out term by term, and may stay as it was typed."""
    ends = (node.low, node.high) if isinstance(node, ex.Sum | ex.Product) else (node,)
    return all(isinstance(end, ex.Number) for end in ends)
