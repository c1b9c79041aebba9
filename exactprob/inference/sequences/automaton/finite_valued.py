"""Questions about sequences with finitely many values, whose sizes are numbers or endless."""

import itertools
import math
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import Weight, terms
from exactprob.errors import Undecided
from exactprob.inference.sequences.automaton import (
    absorption,
    convolution,
    finite_horizon,
    multinomial,
)
from exactprob.inference.sequences.automaton.accumulators import number
from exactprob.inference.sequences.automaton.compiled import Part, Question, Weighed
from exactprob.inference.sequences.automaton.online_statistics import (
    causal,
    is_plain,
    observed,
    too_late,
    unrolled,
)
from exactprob.inference.sequences.automaton.registers import Values, checker
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.processes.needs import Needs
from exactprob.inference.sequences.statistics.canonical import leaves
from exactprob.inference.sequences.statistics.monomials import polynomial
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, rewrite, walk
from exactprob.model.outcomes import Symbolic, evaluator
from exactprob.model.symbolic import to_sympy

_MOST_COMBINATIONS = 2_000_000
_SHORT_FORMULA, _FEW_EDGES = 40, 4
_LONG, _LONGEST = 150, 4_000


def applies(setting: Processes, node: Node) -> bool:
    return all(name in setting.rows or setting.faces(name) for name in setting.roots(node))


def weighed(
    setting: Processes, value: Expr, condition: Proposition, *, whole_law: bool = False
) -> Weighed:
    """The mean of a normalised variable on a condition; its law there if `whole_law`."""
    sightings = [(observed(part), part) for part in ev.conjuncts(condition)]
    required = [sighting for sighting, _ in sightings if sighting]
    nodes: list[Any] = [value, *[part for sighting, part in sightings if not sighting]]
    if not all(is_plain(leaf) for node in nodes for leaf in leaves(node)):
        nodes = list(map(unrolled, nodes))
        if (late := next(filter(None, map(too_late, nodes)), None)) is not None:
            return _for_each(setting, late, unrolled(value), unrolled(condition), whole_law)
    value, *conditions = map(causal, nodes)
    question = Question(setting, value, conditions, required)
    if question.is_endless and any(_has_symbolic_level(p) for node in nodes for p in walk(node)):
        raise Symbolic("A count or a time here is compared with a symbol. Give it a value.")
    if not question.is_endless and (whole_law or conditions or not _is_long_sum(question)):
        return _bounded(question)
    if whole_law:
        return absorption.law(question)
    return absorption.mean(setting, value, conditions, required)


def _has_symbolic_level(node: Node) -> bool:
    """No cap on a count or a time then serves, so the states would never run out."""
    return isinstance(node, ev.Compare) and any(
        getattr(one, "method", "") in ("first", "sum") and other.parameters and not other.mentions
        for one, other in ((node.left, node.right), (node.right, node.left))
    )


def _is_long_sum(question: Question) -> bool:
    """Whether only moments of long sums are asked, so that no state need hold their values."""
    setting, read = question.setting, question.read_by(question.value)
    sums = {ex.Variable(r.key): r for r in read if r.statistic.method == "sum"}
    urns = any(not s.is_chain and not setting.is_trials(s.name) for s in question.sources.values())
    is_long = any(_LONG < r.latest - r.earliest < _LONGEST for r in sums.values())
    if urns or setting.formulas or not is_long:
        return False
    return not any(c.mentions for c in polynomial(question.value, sums.__contains__).values())


def _for_each(
    setting: Processes, late: Expr, value: Expr, condition: Proposition, whole_law: bool
) -> Weighed:
    """Suppose each value of something that is needed early, and keep the outcomes that have it."""
    result = Weighed({}, 0, 1, finite_horizon.METHOD)
    for supposed in weighed(setting, late, ev.ALWAYS, whole_law=True).table:
        known = ex.literal(supposed)
        supposing: dict[Node, Node] = {late: known}
        worth, where = (rewrite(node, supposing.get) for node in (value, condition))
        where = ev.all_of(where, ev.Compare("=", late, known))
        found = weighed(setting, worth, where, whole_law=whole_law)
        old, new = (1, 1) if found.total == result.total else (found.total, result.total)
        table = {key: weight * old for key, weight in result.table.items()}
        for key, weight in found.table.items():
            table[key] = table.get(key, 0) + weight * new
        if found.mass != 0:
            mass = result.mass * old + found.mass * new
            result = Weighed(table, mass, result.total * old, found.method)
    return result


def _bounded(question: Question) -> Weighed:
    parts, spanning = question.parts()
    laws, totals, methods = zip(*map(_joint, parts), strict=True) if parts else ((), (), ())
    outcomes = laws[0] if len(laws) == 1 else _combined(laws)
    checks, value = [checker(check) for check in spanning], evaluator(question.value)
    table: dict[Any, Weight] = {}
    for count, (values, weight) in enumerate(outcomes):
        if not count & 4095:
            deadline.check()
        if not checks or all(check(values) for check in checks):
            key = value(values)
            table[key] = table[key] + weight if key in table else weight
    method = " and ".join(dict.fromkeys(methods))
    return Weighed(table, sum(table.values()), math.prod(totals), method)


def _joint(part: Part) -> tuple[Any, Weight, str]:
    for way in convolution, multinomial:
        if (found := way.joint(part)) is not None:
            return *found, way.METHOD
    return *finite_horizon.joint(part), finite_horizon.METHOD


def _combined(separate: tuple[Any, ...]) -> Any:
    laws = [[(Values(values), weight) for values, weight in law] for law in separate]
    if math.prod(map(len, laws)) > _MOST_COMBINATIONS:
        raise Undecided(
            f"These sequences have more than the limit of {_MOST_COMBINATIONS:,} outcomes "
            "together.\nAsk about shorter ones."
        )
    for each in itertools.product(*laws):
        together = Values(item for values, _ in each for item in values.items())
        yield together, math.prod(weight for _, weight in each)


def mean(setting: Processes, found: Weighed, above: Weight, below: list[Weight]) -> sympy.Expr:
    """The sum of value × weight, times `above` and over the product of `below`."""
    ring = setting.ring
    rational = {v: w for v, w in found.table.items() if isinstance(v, int | Fraction)}
    scale = math.lcm(*[value.denominator for value in rational])
    whole = sum(int(value * scale) * weight for value, weight in rational.items() if value)
    result = ring.quotient([whole, above], [scale, *below])
    for value, weight in found.table.items():
        if value not in rational and not ring.is_zero(weight):
            formula = to_sympy(value if isinstance(value, Expr) else ex.Number(number(value)))
            if formula.is_infinite:
                setting.provided(*nonzero(setting, weight).both)
            result += (
                formula if formula.is_infinite else formula * ring.quotient([weight, above], below)
            )
    parts = sympy.Add.make_args(result) if result.has(sympy.oo, -sympy.oo) else ()
    return next((term for term in parts if term.is_infinite), result)


def nonzero(setting: Processes, weight: Weight) -> Needs:
    """When an event's weight is above zero. It is if those of all the moves are, so a long one
    leaves just the edges of the range to look at."""
    if not (terms(weight) and setting.doubts):
        return Needs()
    if terms(weight) > _SHORT_FORMULA and len(setting.doubts) <= _FEW_EDGES:
        return Needs(provisos=tuple(setting.doubts))
    return Needs(conditions=(sympy.Ne(setting.ring.quotient([weight], [1]), 0),))
