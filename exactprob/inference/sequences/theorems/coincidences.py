"""Matches in a shuffle and repeats among trials, by inclusion and exclusion."""

import math
from collections import Counter

import sympy
from sympy.functions.combinatorial.numbers import stirling

from exactprob.algebra import deadline, sizes
from exactprob.algebra.polynomials import tidy
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import Statistic, leaves
from exactprob.inference.sequences.statistics.indices import length, whole
from exactprob.inference.sequences.statistics.monomials import polynomial
from exactprob.laws.family import falling
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Proposition, rewrite
from exactprob.model.outcomes import evaluator
from exactprob.model.processes import contents, stock
from exactprob.model.symbolic import to_sympy

METHOD = "inclusion and exclusion"
_MOST_MATCHES = 1_000


def mean(setting: Processes, value: Expr, condition: Proposition) -> sympy.Expr | None:
    found = set(leaves(value) + leaves(condition))
    if len(found) != 1 or not isinstance(statistic := found.pop(), Statistic):
        return None
    if statistic.low.mentions or statistic.high.mentions or statistic.high == ex.INFINITY:
        return None
    if statistic.method == "distinct":
        return _repeats(setting, statistic, value, condition)
    process = setting.processes[min(statistic.mentions)]
    if isinstance(process, sq.Draws) and is_matching(setting, process, statistic):
        return _matches(setting, statistic, to_sympy(stock(process)), value, condition)
    return None


def is_matching(setting: Processes, draws: sq.Draws, statistic: Statistic) -> bool:
    """Whether it counts the i with X_i = i, where the urn has just one of each such i."""
    sides = sq.Element(draws.sequence, statistic.index), statistic.index
    bodies = [ex.Indicator(ev.Compare("=", *pair)) for pair in (sides, sides[::-1])]
    if draws.replace or statistic.method != "sum" or statistic.body not in bodies:
        return False
    if isinstance(draws.urn, ev.Integers):
        return draws.urn.low == ex.ONE
    low, high, counts = whole(statistic.low), whole(statistic.high), contents(draws)
    return (
        low is not None
        and high is not None
        and all(counts.get(i) == ex.ONE for i in range(low, high + 1))
    )


def _matches(
    setting: Processes, count: Statistic, items: sympy.Expr, value: Expr, condition: Proposition
) -> sympy.Expr | None:
    """Any k places all match with probability 1 / (N (N - 1) ... (N - k + 1))."""
    places = to_sympy(length(count.low, count.high))
    if places.is_Integer and items.is_Integer and places <= _MOST_MATCHES:
        ways = [math.comb(places, k) * math.factorial(items - k) for k in range(places + 1)]
        named = [
            rewrite(n, lambda p: ex.Variable("#") if p == count else None)
            for n in (value, condition)
        ]
        worth, happens = map(evaluator, named)
        total = sympy.S.Zero
        for k in range(places + 1):
            deadline.check()
            weight = happens({"#": k}) and sum(
                (-1) ** j * math.comb(k + j, k) * w for j, w in enumerate(ways[k:])
            )
            total += weight and weight * to_sympy(ex.literal(worth({"#": k})))
        return total / math.factorial(items)
    terms = polynomial(value, lambda part: part == count)
    if condition != ev.ALWAYS or any(c.mentions for c in terms.values()):
        return None
    most = max(map(len, terms))
    if items.is_number:
        most = min(most, int(items))
    setting.provided(items >= most)
    return tidy(sympy.Add(*[
        to_sympy(c) * stirling(len(power), k) * falling(places, k) / falling(items, k)
        for power, c in terms.items()
        for k in range(min(len(power), most) + 1)
    ]))  # fmt: skip


def _repeats(
    setting: Processes, distinct: Statistic, value: Expr, condition: Proposition
) -> sympy.Expr | None:
    """For a number of trials that is a symbol: the mean, and the chance that all differ."""
    name, size = min(distinct.mentions), to_sympy(length(distinct.low, distinct.high))
    faces = setting.faces(name)
    plain = distinct.body == sq.Element(sq.Sequence(name), distinct.index)
    if size.is_number or not (
        plain and setting.is_trials(name) and (faces or name in setting.rows)
    ):
        return None
    weights = {1: faces} if faces else Counter(setting.rows[name][None].values())
    whole_weight = sum(sympy.S(weight) * times for weight, times in weights.items())
    if condition == ev.ALWAYS and value == distinct:
        return sympy.Add(*[n * (1 - (1 - w / whole_weight) ** size) for w, n in weights.items()])
    if value.mentions or len(weights) > 1 or not isinstance(condition, ev.Compare):
        return None
    if condition.left != distinct or to_sympy(condition.right) != size:
        return None
    (faces,) = weights.values()
    different = sizes.binomial(faces, size) * sizes.factorial(size) / sizes.power(faces, size)
    chance = {"=": different, ">=": different, "<": 1 - different, "!=": 1 - different}
    return to_sympy(value) * chance[condition.relation] if condition.relation in chance else None
