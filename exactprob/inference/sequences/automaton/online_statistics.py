"""Rewrites statistics so that each can be kept up to date as the elements go by.

Afterwards a body looks only backwards, and only through views of single elements.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from exactprob.inference.sequences.statistics.canonical import (
    OF_NOTHING,
    Statistic,
    at,
    is_observation,
    leaves,
    written_out,
)
from exactprob.inference.sequences.statistics.indices import dummies, plus, split, whole
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition, map_children, rewrite, walk

BY_IDENTITY = ("distinct", "pattern", "most_alike")


@dataclass(frozen=True)
class View(Node):
    """A function of one element, in which a variable stands for each attribute, and "" for all.

    If `identity`, its values are only ever tested for equality with one another.
    """

    sequence: str
    function: Expr
    identity: bool = False


@dataclass(frozen=True)
class Seen(Expr):
    view: View
    index: Expr


def is_stopping(end: Expr, slack: int = 0) -> bool:
    """Whether one knows on reaching an index (or `slack` before) that this is the one."""
    base, offset = split(end)
    if isinstance(base, ex.Apply) and base.function in ("min", "max"):
        return all(is_stopping(plus(part, offset), slack) for part in base.arguments)
    if isinstance(base, Statistic):
        is_first = base.method == "first" and not dummies(base)
        return is_first and offset + slack >= (_lookahead(base) or 0)
    return base is None or base == ex.INFINITY


def _lookahead(statistic: Statistic) -> int | None:
    """How far past its index the body looks; None if that is no fixed distance."""
    furthest = 0
    for leaf in leaves(statistic.body):
        if not dummies(leaf):
            continue
        base, offset = split(leaf.index if isinstance(leaf, sq.Element) else leaf.high)
        if base != statistic.index:
            return None
        if isinstance(leaf, Statistic):
            further = _lookahead(leaf)
            fixed = whole(leaf.size) is not None or not dummies(leaf.low)
            if further is None or not fixed or dummies(leaf.body) - {leaf.index}:
                return None
            offset += further
        furthest = max(furthest, offset)
    return furthest


def is_plain(leaf: Expr) -> bool:
    """Whether it is an element, or a statistic of bare elements between fixed indices."""
    if not isinstance(leaf, Statistic):
        return True
    bare = isinstance(leaf.body, sq.Element) and leaf.body.index == leaf.index
    return bare and type(leaf.low) is type(leaf.high) is ex.Number


def too_late(node: Node) -> Expr | None:
    """A value that some statistic needs before the elements have told it."""
    for part in walk(node):
        if not isinstance(part, Statistic):
            continue
        for end in part.low, part.high:
            if isinstance(base := split(end)[0], Statistic):
                late = base.method != "first"
            else:
                late = not is_stopping(end, slack=int(end is part.high))
            if late and end.is_random and not dummies(end):
                return leaves(end)[0]  # type: ignore[no-any-return]
        for leaf in leaves(part.body) if _lookahead(part) is not None else ():
            ready = whole(leaf.index if isinstance(leaf, sq.Element) else leaf.high)
            ready = ready if isinstance(leaf, sq.Element) or _lookahead(leaf) == 0 else None
            if not dummies(leaf) and (ready is None or ready > (whole(part.low) or 0)):
                return leaf  # type: ignore[no-any-return]
    return None


def unrolled(node: Node, inner: bool = False) -> Any:
    """`node` with windows, and whatever does not look a fixed distance, written out."""

    def rule(part: Node) -> Node | None:
        if not part.mentions:
            return part
        if not isinstance(part, Statistic):
            return None
        tied = inner and not all(map(dummies, leaves(part.body)))
        if tied or dummies(part.low) or _lookahead(part) is None:
            return unrolled(written_out(part), True)  # type: ignore[no-any-return]
        return None

    return rewrite(node, rule)


def causal(node: Node, in_rule: bool = False) -> Any:
    """`node`, in which nothing is too late or left to unroll, in Seens and backward Statistics."""
    if not node.mentions:
        return node
    if isinstance(node, Statistic):
        return _delayed(node)
    match node:
        case ev.Compare("=" | "!=" as relation, sq.Element() as left, sq.Element() as right):
            if (left.sequence, left.attribute) == (right.sequence, right.attribute):
                return ev.Compare(relation, _seen(left, left, True), _seen(right, right, True))
    if in_rule or isinstance(node, Proposition | sq.Element):
        element = only_element(node)
        if element is not None and isinstance(node, Proposition):
            return ev.Compare("=", _seen(ex.Indicator(node), element), ex.ONE)
        if element is not None and isinstance(node, Expr):
            return _seen(node, element)
    return map_children(node, lambda child: causal(child, in_rule))


def only_element(node: Node) -> sq.Element | None:
    found, pending = None, [node]
    while pending:
        part = pending.pop()
        if isinstance(part, sq.Element):
            if found is not None and (found.sequence, found.index) != (part.sequence, part.index):
                return None
            found = part
        elif isinstance(part, Statistic | ex.Dummy):
            return None
        else:
            pending += part.children
    return found


def _seen(node: Expr, element: sq.Element, identity: bool = False) -> Seen:
    def rule(part: Node) -> Node | None:
        return ex.Variable(part.attribute or "") if isinstance(part, sq.Element) else None

    return Seen(View(element.sequence.name, rewrite(node, rule), identity), element.index)


def observed(event: Any) -> tuple[int, View] | None:
    """The index and the view that is 1 just when the event happens, if it is about one element."""
    if is_observation(event):
        left, right = event.left, event.right
        return left.index.value, _showing(left.sequence.name, left.attribute, event.relation, right)
    element = only_element(event)
    if element is None or (index := whole(element.index)) is None:
        return None
    return index, _seen(ex.Indicator(event), element).view


@lru_cache(maxsize=1024)
def _showing(sequence: str, attribute: str | None, relation: ev.Relation, value: Expr) -> View:
    return View(sequence, ex.Indicator(ev.Compare(relation, ex.Variable(attribute or ""), value)))


def _delayed(statistic: Statistic) -> Expr:
    if statistic.size == ex.ZERO and statistic.method in OF_NOTHING:
        return OF_NOTHING[statistic.method]
    low, high = causal(statistic.low), causal(statistic.high)
    ends = [-split(end)[1] for end in (low, high) if end.is_random or dummies(end)]
    delay = 0 if is_plain(statistic) else max([_lookahead(statistic) or 0, *ends])
    body = at(statistic, plus(statistic.index, -delay)) if delay else statistic.body
    if statistic.method in BY_IDENTITY and isinstance(body, sq.Element):
        body = _seen(body, body, True)
    else:
        body = causal(body, True)
    moved = replace(statistic, low=plus(low, delay), high=plus(high, delay), body=body)
    return plus(moved, -delay) if statistic.method == "first" else moved
