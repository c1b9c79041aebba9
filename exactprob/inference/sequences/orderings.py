"""Questions that only compare continuous trials with each other: every order is equally likely."""

import itertools
import math
from collections import Counter
from functools import lru_cache
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import Statistic, leaves, opened
from exactprob.inference.sequences.statistics.indices import whole
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.outcomes import evaluator
from exactprob.model.symbolic import to_sympy

METHOD = "counting the equally likely orders"
_MOST_ELEMENTS = 8


def mean(setting: Processes, value: Expr, condition: Proposition) -> sympy.Expr | None:
    if (found := in_elements(setting, value, condition)) is None:
        return None
    return total(*found) / math.factorial(len(found[1]))


@lru_cache(maxsize=16)
def total(written: ex.Tuple, elements: tuple[sq.Element, ...]) -> sympy.Expr:
    """The sum of the variable over the orders in which the event happens."""
    worth, happens = map(evaluator, written.items)
    tally: Counter[Any] = Counter()
    for order in itertools.permutations(range(len(elements))):
        deadline.check()
        if happens(outcome := dict(zip(elements, order, strict=True))):
            tally[worth(outcome)] += 1
    return sympy.Add(*[count * to_sympy(ex.literal(each)) for each, count in tally.items()])


def in_elements(
    setting: Processes, value: Expr, event: Proposition
) -> tuple[ex.Tuple, tuple[sq.Element, ...]] | None:
    """The two written out, and their elements, if nothing but the order of those matters."""
    node = ex.Tuple((value, ex.Indicator(event)))
    name, *others = setting.processes
    if others or not setting.is_continuous(name) or node.parameters:
        return None
    written = opened(node, _is_short)
    elements = tuple(dict.fromkeys(leaves(written)))
    plain = all(isinstance(e, sq.Element) and whole(e.index) is not None for e in elements)
    if plain and 1 < len(elements) <= _MOST_ELEMENTS and _only_compares(written):
        return written, elements
    return None


def _is_short(statistic: Statistic) -> bool:
    size = whole(statistic.size) or 0
    return 0 < size <= _MOST_ELEMENTS and statistic.method in ("sum", "max", "min", "first")


def _only_compares(node: Node) -> bool:
    if isinstance(node, ev.Compare) and all(map(_is_an_element, node.children)):
        return True
    return not isinstance(node, sq.Element) and all(map(_only_compares, node.children))


def _is_an_element(node: Node) -> bool:
    if isinstance(node, ex.Apply) and node.function in ("max", "min"):
        return all(map(_is_an_element, node.arguments))
    return isinstance(node, sq.Element)
