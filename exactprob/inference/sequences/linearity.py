"""Moments of sums, by linearity and symmetry: the size may be anything, and so may the law."""

import itertools
from collections import Counter
from collections.abc import Callable
from typing import Any

import sympy
from sympy.utilities.iterables import multiset_partitions

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import tidy
from exactprob.inference.sequences.one_element import OneElement, is_exchangeable, moved, segments
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import (
    HERE,
    Statistic,
    at,
    is_local,
    is_steady,
    leaves,
    over,
)
from exactprob.inference.sequences.statistics.indices import dummies, whole
from exactprob.inference.sequences.statistics.monomials import HIGHEST_DEGREE, polynomial
from exactprob.laws.family import falling
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node, Proposition, rewrite, walk
from exactprob.model.processes import stock
from exactprob.model.symbolic import to_sympy

METHOD = "linearity of expectation"


def mean(setting: Processes, value: Expr, condition: Proposition) -> sympy.Expr | None:
    parts = set(leaves(value)) if condition == ev.ALWAYS else set()
    if len(parts) < 3 and not any(isinstance(leaf, Statistic) for leaf in parts):
        return None
    element = OneElement(setting)
    found = formula(element, value)
    return None if found is None else tidy(element.solved(found))


def formula(element: OneElement, value: Expr) -> sympy.Expr | None:
    """The mean of a polynomial in sums and elements, through means of one element."""
    setting = element.setting
    if not is_exchangeable(setting, value):
        return None
    terms = polynomial(_distributed(value), lambda part: _as_sum(part) is not None)
    if any(c.mentions or len(factors) > HIGHEST_DEGREE for factors, c in terms.items()):
        return None
    sizes = [s.size for s in walk(value) if isinstance(s, Statistic)]
    setting.provided(*[to_sympy(n) >= 0 for n in sizes if not (n.mentions or dummies(n))])
    total = sympy.S.Zero
    for factors, coefficient in terms.items():
        by_name: dict[str, list[Any]] = {}
        for factor in factors:
            by_name.setdefault(min(factor.mentions), []).append(_as_sum(factor))
        means = [_product(element, name, sums) for name, sums in by_name.items()]
        if any(each is None for each in means):
            return None
        scale = to_sympy(coefficient)
        setting.defined_if(sympy.Ne(sympy.denom(sympy.together(scale)), 0))
        total += scale * sympy.Mul(*means)
    return total


def _as_sum(node: Expr) -> Statistic | None:
    """A sum of one function of each element; a function of one element is a sum of length 1."""
    if isinstance(node, Statistic):
        return node if node.method == "sum" and is_local(node) else None
    found = leaves(node)
    if not found or not all(isinstance(leaf, sq.Element) for leaf in found):
        return None
    if len({(leaf.sequence, leaf.index) for leaf in found}) > 1:
        return None
    body = moved(node, HERE)
    return Statistic(HERE, found[0].index, found[0].index, body, "sum")


def _distributed(node: Node) -> Any:
    """Takes out of each sum the factors that do not change with its index."""

    def is_fixed(part: Expr) -> bool:
        return isinstance(part, Statistic | sq.Element) and not dummies(part)

    def rule(part: Node) -> Node | None:
        if not isinstance(part, Statistic) or part.method != "sum" or dummies(part):
            return None
        if not any(map(is_fixed, leaves(part.body))):
            return part
        terms = []
        for factors, each in polynomial(part.body, is_fixed).items():
            summed = over(part.index, part.low, part.high, each, "sum")
            inner = summed if dummies(each) else ex.Mul((each, part.size))
            terms.append(ex.multiply(*map(_distributed, factors), inner))
        return ex.add(*terms)

    return rewrite(node, rule)


def _product(element: OneElement, name: str, sums: list[Statistic]) -> sympy.Expr | None:
    """Sums over which of the factors fall on one element, and in which stretch each falls."""
    stretches = segments(element.setting, sums)
    if stretches is None:
        return None
    total = sympy.S.Zero
    for blocks in multiset_partitions(len(sums)):
        deadline.check()
        wanted = [{sums[j] for j in block} for block in blocks]
        homes = [[k for k, (*_, read) in enumerate(stretches) if own <= read] for own in wanted]
        ways = sum(
            sympy.Mul(*[falling(to_sympy(stretches[k][1]), n) for k, n in Counter(choice).items()])
            for choice in itertools.product(*homes)
        )
        if ways != 0:
            bodies = [[at(sums[j], ex.ONE) for j in block] for block in blocks]
            total += ways * _of_distinct(element, name, bodies)
    return total


def _of_distinct(element: OneElement, name: str, blocks: list[list[Expr]]) -> sympy.Expr:
    """The mean of a product with one block of factors on each of several different elements."""
    setting, process = element.setting, element.setting.processes[name]
    if setting.is_trials(name):
        return sympy.Mul(*[element.mean(_together(block)) for block in blocks])
    assert isinstance(process, sq.Draws)
    items = to_sympy(stock(process))

    def over_items(blocks: list[list[Expr]]) -> sympy.Expr:
        """Let the last item be any, then take away the cases where it is an earlier one."""
        *rest, last = blocks
        free = items * element.mean(_together(last)) * (over_items(rest) if rest else 1)
        merged = ([*rest[:k], block + last, *rest[k + 1 :]] for k, block in enumerate(rest))
        return free - sum(map(over_items, merged))

    if items.is_number and items < len(blocks):
        return sympy.S.Zero
    setting.provided(items >= len(blocks))
    return over_items(blocks) / falling(items, len(blocks))


def _together(factors: list[Expr]) -> Expr:
    events = [factor.event for factor in factors if isinstance(factor, ex.Indicator)]
    if len(events) == len(factors):
        return ex.Indicator(ev.all_of(*dict.fromkeys(events)))
    powers = Counter(factors).items()
    return ex.multiply(*[f if n == 1 else ex.Pow(f, ex.Number(n)) for f, n in powers])


def by_index(
    setting: Processes, value: Expr, of: Callable[[Expr], sympy.Expr]
) -> sympy.Expr | None:
    """The mean of one sum whose terms overlap, from `of`, which gives the mean of a term."""
    if not isinstance(value, Statistic) or value.method != "sum":
        return None
    found, size = leaves(value.body), value.size
    if not is_exchangeable(setting, value) or value.high == ex.INFINITY or size.mentions:
        return None
    if is_steady(value):
        setting.provided(to_sympy(size) >= 0)
        return to_sympy(size) * of(at(value, value.low)) if size != ex.ZERO else sympy.S.Zero
    low, count = whole(value.low), whole(size)
    inner = [leaf for leaf in found if isinstance(leaf, Statistic)]
    are_double_sums = all(s.method == "sum" and dummies(s.body) - {s.index} for s in inner)
    if low is None or count is None or len(found) > 2 or not are_double_sums:
        return None
    return sympy.Add(*[of(at(value, ex.Number(index))) for index in range(low, low + count)])


def distinct_values(setting: Processes, value: Expr, event: Proposition) -> sympy.Expr | None:
    """The mean number of values seen, with an indicator for each, where their chances differ."""
    if not (isinstance(value, Statistic) and value.method == "distinct" and event == ev.ALWAYS):
        return None
    name, size = min(value.mentions), value.size
    is_plain = value.body == sq.Element(sq.Sequence(name), value.index) and setting.is_trials(name)
    if not (is_plain and name in setting.rows and size.parameters) or size.mentions:
        return None
    weights = list(map(sympy.S, setting.rows[name][None].values()))
    return sympy.Add(*[1 - (1 - w / sum(weights)) ** to_sympy(size) for w in weights])
