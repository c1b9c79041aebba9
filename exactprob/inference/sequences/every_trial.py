"""Events that say all trials, or none, are of some kind: a power of one trial's probability."""

from collections import Counter
from typing import Any

import sympy

from exactprob.inference.sequences.one_element import OneElement
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import Statistic, at, is_local, leaves
from exactprob.inference.sequences.statistics.indices import length
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.symbolic import from_sympy, to_sympy

METHOD = "asking the same of every trial"

Combination = dict[frozenset[Proposition], int]
"""An indicator, as a sum of multiples of "every trial meets all of these conditions"."""

_CERTAIN: Combination = {frozenset(): 1}


def mean(setting: Processes, value: Expr, condition: Proposition) -> sympy.Expr | None:
    found = leaves(condition)
    are_local = all(isinstance(s, Statistic) and is_local(s) for s in found)
    if value.mentions or not found or not are_local:
        return None
    ranges = {(min(s.body.mentions), s.low, s.high) for s in found}
    sizes = {name: length(low, high) for name, low, high in ranges}
    is_open = any(high.mentions or high == ex.INFINITY or low.mentions for _, low, high in ranges)
    if is_open or len(sizes) < len(ranges):
        return None
    combination = combination_of(condition) if all(map(setting.is_trials, sizes)) else None
    if combination is None:
        return None
    element, total = OneElement(setting), sympy.S.Zero
    for events, scale in combination.items():
        for name, size in sizes.items():
            own = sorted((event for event in events if name in event.mentions), key=repr)
            chance = element.chance(ev.all_of(*own)) if own else sympy.S.One
            is_formula = bool(chance.free_symbols) and chance.is_rational_function()
            sides = sympy.fraction(sympy.factor(chance)) if is_formula else (chance, sympy.S.One)
            scale *= to_sympy(ex.Div(*[ex.Pow(from_sympy(side), size) for side in sides]))
        total += scale
    setting.provided(*[to_sympy(size) >= 0 for size in sizes.values()])
    return to_sympy(value) * total


def combination_of(event: Proposition) -> Combination | None:
    match event:
        case ev.Not(operand):
            inner = combination_of(operand)
            return None if inner is None else _less(_CERTAIN, inner)
        case ev.Or(parts):
            return combination_of(ev.Not(ev.And(tuple(map(ev.Not, parts)))))
        case ev.And(parts):
            result = _CERTAIN
            for part in map(combination_of, parts):
                if part is None:
                    return None
                result = _times(result, part)
            return result
        case ev.Compare(relation, Statistic() as statistic, other) if not other.mentions:
            return _compared(relation, statistic, other)
        case ev.Compare(relation, other, Statistic() as statistic) if not other.mentions:
            return _compared(ev.MIRRORED[relation], statistic, other)
    return None


def _compared(relation: ev.Relation, statistic: Statistic, other: Expr) -> Combination | None:
    if statistic.low.mentions or statistic.high.mentions:
        return None
    body = at(statistic, ex.ONE)

    def every(event: Proposition) -> Combination:
        return {frozenset([event]): 1}

    if statistic.method in ("max", "min"):
        weak, strict = ("<=", "<") if statistic.method == "max" else (">=", ">")
        within, short = (every(ev.Compare(r, body, other)) for r in (weak, strict))  # type: ignore[arg-type]
        known: dict[Any, Combination] = {weak: within, strict: short, "=": _less(within, short)}
    elif statistic.method == "sum" and isinstance(body, ex.Indicator):
        none, each = every(ev.complement(body.event)), every(body.event)
        if to_sympy(other) == to_sympy(statistic.size):
            known = {"=": each, ">=": each}
        else:
            known = {ex.ZERO: {"=": none, "<=": none}, ex.ONE: {"<": none}}.get(other, {})  # type: ignore[call-overload]
    else:
        return None
    if ev.OPPOSITE[relation] in known:
        return _less(_CERTAIN, known[ev.OPPOSITE[relation]])
    return known.get(relation)


def _less(left: Combination, right: Combination) -> Combination:
    total = Counter(left)
    total.subtract(right)
    return {events: scale for events, scale in total.items() if scale}


def _times(left: Combination, right: Combination) -> Combination:
    total: Counter[frozenset[Proposition]] = Counter()
    for one, scale in left.items():
        for other, times in right.items():
            total[one | other] += scale * times
    return {events: scale for events, scale in total.items() if scale}
