"""Arithmetic on indices, which are mostly something plus a whole number."""

from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node
from exactprob.model.processes import computed
from exactprob.model.sequences import AtIndex


def split(index: Expr) -> tuple[Expr | None, int]:
    """n + 2 as (n, 2), and 5 as (None, 5)."""
    if isinstance(index, ex.Number) and isinstance(index.value, int):
        return None, index.value
    if isinstance(index, ex.Add):
        parts = [split(term) for term in index.terms]
        bases = [base for base, _ in parts if base is not None]
        return ex.add(*bases) if bases else None, sum(offset for _, offset in parts)
    if index.children and not (index.mentions or index.parameters or dummies(index)):
        worked = computed(index)
        return split(worked) if isinstance(worked, ex.Number) else (worked, 0)
    return index, 0


def plus(index: Expr, more: int = 0) -> Expr:
    base, offset = split(index)
    if base is None:
        return ex.Number(offset + more)
    if isinstance(base, ex.Apply) and base.function in ("min", "max") and offset + more:
        return ex.Apply(base.function, tuple(plus(part, offset + more) for part in base.arguments))
    if offset + more == 0 or base == ex.INFINITY:
        return base
    return ex.Add((base, ex.Number(offset + more)))


def whole(index: Expr | None) -> int | None:
    base, offset = (index, 0) if index is None else split(index)
    return offset if base is None and index is not None else None


def earlier(one: Expr, other: Expr) -> Expr:
    """The lesser of two indices."""
    if ex.INFINITY in (one, other):
        return other if one == ex.INFINITY else one
    (base, offset), (other_base, other_offset) = split(one), split(other)
    if base == other_base:
        return one if offset <= other_offset else other
    return ex.Apply("min", (one, other))


def length(low: Expr, high: Expr) -> Expr:
    (base, offset), (other, end) = split(low), split(high)
    if base == other:
        return ex.Number(max(end - offset + 1, 0))
    return plus(high, 1 - offset) if base is None else plus(ex.subtract(high, base), 1 - offset)


def dummies(node: Node) -> frozenset[ex.Dummy]:
    """The indices that `node` uses and does not bind."""
    if isinstance(node, ex.Dummy):
        return frozenset([node])
    if isinstance(node, ex.Binder):
        return dummies(node.low) | dummies(node.high) | (dummies(node.body) - {node.index})
    found = frozenset[ex.Dummy]().union(*map(dummies, node.children))
    return found - {node.index} if isinstance(node, AtIndex) else found
