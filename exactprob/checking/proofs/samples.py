"""Reads a sum over a whole sample, as a paper prints it, in the terms that the key has."""

from exactprob.model import expressions as ex
from exactprob.model.node import Node, outermost, rewrite
from exactprob.model.scope import Scope
from exactprob.model.sequences import AtIndex, Element, Iid, Slice, Summary
from exactprob.model.substitution import substitute


def summarised(node: Node, scope: Scope) -> Node:
    """A sum of variables is a summary. In a sum of moments, each element stands for the first."""

    def rule(total: Node) -> Node | None:
        elements = set(outermost(total, Element)) if isinstance(total, ex.Sum) else ()
        if not isinstance(total, ex.Sum) or len(elements) != 1:
            return None
        (x,) = elements
        sample = getattr(scope.names.get(x.sequence.name), "definition", None)
        if not isinstance(sample, Iid) or x != Element(x.sequence, total.index):
            return None
        if (total.low, total.high) != (ex.ONE, sample.size):
            return None
        if total.is_random:
            each = (AtIndex(total.index, total.body),) * (total.body != x)
            return Summary(Slice(x.sequence), "sum", each)
        if substitute(total.body, {x: ex.ZERO}).mentions:
            return None
        first = substitute(total.body, {x: Element(x.sequence, ex.ONE)})
        return ex.Sum(total.index, total.low, total.high, first)

    found: Node = rewrite(node, rule)
    return found
