"""Writes the conditions on a formula's parameters tidily, as in 0 < d < L."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, permutations
from typing import Any

import sympy

from exactprob.derivation.steps import Proof, Working
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Conditions
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import processes
from exactprob.model.node import Node, outermost
from exactprob.model.scope import Scope
from exactprob.model.sequences import Process
from exactprob.model.statements import Law
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import DensityAt


def worth_saying(working: Working | Proof, region: Parameters, model: Iterable[Node]) -> Conditions:
    """Those that the facts do not give, and the range of any letter that only the question has."""
    known = frozenset[str]().union(*[fact.parameters for fact in model if fact.mentions])
    asked = working.claim if isinstance(working, Proof) else working.question
    bound = {part.index.name for part in outermost(asked, ex.Limit)}
    return tuple(
        condition
        for condition in working.conditions
        if bound.isdisjoint(symbol.name for symbol in condition.free_symbols)
        if {symbol.name for symbol in condition.free_symbols} - known
        or not (condition in region.conditions or region.implies(condition))
    )


def not_cited(working: Working | Proof, conditions: Conditions) -> Conditions:
    """A condition that a step gives as its reason is on a letter which only that step has."""
    if isinstance(working, Proof):
        return conditions
    grounds = [each for step in working.steps for each in step.because if not each.mentions]
    cited = _parameters([each for each in grounds if getattr(each, "relation", "") != "="])
    cited -= working.question.parameters | {symbol.name for symbol in working.value.free_symbols}
    return tuple(c for c in conditions if cited.isdisjoint(s.name for s in c.free_symbols))


def unsaid(
    working: Working | Proof, conditions: Conditions, given: Conditions, stated: Iterable[Node]
) -> Conditions:
    """Without the ranges that the page has `stated`, and those that a book takes for granted."""
    said = _parameters([fact for fact in stated if not fact.mentions])
    granted = set(_granted(working, stated))
    conditions = tuple(c for c in not_cited(working, conditions) if c not in granted)
    return tuple(c for c in conditions if c not in given or {s.name for s in c.free_symbols} - said)


def _granted(working: Working | Proof, stated: Iterable[Node]) -> Iterator[sympy.Basic]:
    """The s of N(m, s^2) is positive, and a density's value at a single point says nothing."""
    for law in (part for fact in stated for part in outermost(fact, Law)):
        match dict(law.arguments).get("variance"):
            case ex.Pow(ex.Parameter(name), ex.Number(2)) if law.family == "Normal":
                yield sympy.Symbol(name) > 0
    asked = getattr(working, "question", None)
    if isinstance(asked, DensityAt) and isinstance(asked.at, ex.Parameter):
        at = sympy.Symbol(asked.at.name)
        yield from (c for c in working.conditions if isinstance(c, sympy.Ne) and c.lhs == at)


def for_a_reader(conditions: Conditions, scope: Scope) -> Conditions:
    """Without the exceptions that a book leaves out, such as a sample of no size.

    Of "s = 0 or n != 0" only the general case is kept, which claims less.
    """
    sampled = [d.definition for d in scope.names.values() if isinstance(d.definition, Process)]
    sizes = _parameters([size for each in sampled if (size := processes.extent(each)[1])])
    general = [
        next((part for part in c.args if isinstance(part, sympy.Ne)), c)
        if isinstance(c, sympy.Or)
        else c
        for c in conditions
    ]
    needless = [c for n in map(sympy.Symbol, sizes) for c in (n >= 1, n > 0, sympy.Ne(n, 0))]
    return tuple(c for c in dict.fromkeys(general) if c not in needless)


def tidied(conditions: Conditions) -> list[Node]:
    """Each parameter's own conditions as one: 0 < p < 1, and n in {1, 2, ...}."""
    groups: dict[Any, list[Any]] = {}
    for condition in map(from_sympy, conditions):
        subject, *rest = condition.children or (None,)
        is_own = isinstance(subject, ex.Parameter) and subject.name not in _parameters(rest)
        groups.setdefault(subject if is_own else condition, []).append(condition)
    return _chained([one for group in groups.values() for one in _as_range(group)])


def _chained(conditions: list[Any]) -> list[Node]:
    """y < x and x < 1 as y < x < 1."""
    rising = [
        c
        for c in conditions
        if all(getattr(p, "relation", "") in ("<", "<=") for p in ev.conjuncts(c))
    ]
    for low, high in permutations(rising, 2):
        links: list[Any] = [*ev.conjuncts(low), *ev.conjuncts(high)]
        if all(a.right == b.left and a.right.parameters for a, b in pairwise(links)):
            rest = [ev.And(tuple(links)) if c is low else c for c in conditions if c is not high]
            return _chained(rest)
    return conditions


def _parameters(nodes: list[Any]) -> frozenset[str]:
    return frozenset[str]().union(*[node.parameters for node in nodes])


def _as_range(group: list[Any]) -> list[Any]:
    whole = [each for each in group if isinstance(each, ev.Member)]
    lows = [each for each in group if getattr(each, "relation", "") in (">", ">=")]
    highs = [each for each in group if getattr(each, "relation", "") in ("<", "<=")]
    if whole and lows and lows[0].relation == ">=" and not lows[0].right.parameters:
        top = next((high for high in highs if high.relation == "<="), None)
        values = ev.Integers(lows[0].right, top.right if top else ex.INFINITY)
        rest = [each for each in group if each not in (whole[0], lows[0], top)]
        return [ev.Member(lows[0].left, values), *rest]
    if lows and highs:
        low, high = lows[0], highs[0]
        both = ev.And((ev.Compare(ev.MIRRORED[low.relation], low.right, low.left), high))
        return [both, *[each for each in group if each not in (low, high)]]
    return group
