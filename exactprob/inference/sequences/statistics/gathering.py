"""Takes X_1 + X_2 + ... + X_n, written out, back to one summary, so that no path is listed."""

from itertools import groupby
from typing import Any

from exactprob.inference.sequences.automaton.online_statistics import only_element
from exactprob.inference.sequences.one_element import moved
from exactprob.inference.sequences.statistics.canonical import is_observation
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Node, map_children, outermost
from exactprob.model.terms import Conditional

_SHORTEST_RUN = 4
_INDEX = ex.Dummy("i")


def gathered(node: Node, shortest: int = _SHORTEST_RUN) -> Any:
    """`node` with a summary for each run of like terms on consecutive elements."""
    if is_observation(node) or not node.mentions or isinstance(node, sq.Element | sq.Summary):
        return node
    node = map_children(node, lambda child: gathered(child, shortest))
    if len(node.children) < shortest:
        return node
    match node:
        case ex.Add(terms):
            return ex.add(*_runs(tuple(t for t in terms if t != ex.ZERO), "sum", shortest))
        case ex.Mul(factors):
            return ex.multiply(*_runs(factors, "product", shortest))
        case ex.Apply("max" | "min" as method, arguments):
            found = _runs(arguments, method, shortest)
            return ex.Apply(method, tuple(found)) if found[1:] else found[0]
        case ev.Or(parts) | ev.AtLeast(_, parts):
            counts = _runs(tuple(map(ex.Indicator, parts)), "sum", shortest)
            if len(counts) < len(parts):
                return ev.Compare(">=", ex.add(*counts), ex.Number(getattr(node, "count", 1)))
    return node


def _runs(terms: tuple[Any, ...], method: str, shortest: int) -> list[Any]:
    kept = []
    alike: dict[tuple[sq.Sequence, Node], list[tuple[int, Node]]] = {}
    for term in terms:
        element = None if any(outermost(term, Conditional)) else only_element(term)
        if element and isinstance(element.index, ex.Number) and type(element.index.value) is int:
            like = alike.setdefault((element.sequence, moved(term, _INDEX)), [])
            like.append((element.index.value, term))
        else:
            kept.append(term)
    for (sequence, body), members in alike.items():
        members.sort(key=lambda member: member[0])
        for _, group in groupby(enumerate(members), lambda pair: pair[1][0] - pair[0]):
            indices, run = zip(*[member for _, member in group], strict=True)
            part = sq.Slice(sequence, ex.Number(indices[0]), ex.Number(indices[-1]))
            is_plain = body == sq.Element(sequence, _INDEX)
            rule = () if is_plain else (sq.AtIndex(_INDEX, body),)
            kept += run if len(run) < shortest else [sq.Summary(part, method, rule)]
    return kept
