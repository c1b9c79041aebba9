"""Splits the parameters' range where a condition holds into cases, to be solved one by one.

A case has numbers put in wherever it can: n < 2 is n = 0 and n = 1, and p (1 - p) = 0 is p = 0
and p = 1. What is wider than that, such as t < 0, stays a region.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.booleans import factored, is_algebraic, negation, put
from exactprob.algebra.kinds import Condition
from exactprob.algebra.semialgebraic.describing import simplest
from exactprob.errors import Undecided
from exactprob.inference import unknowns
from exactprob.inference.engine import Engine
from exactprob.inference.parameters import Parameters, Point
from exactprob.inference.results import Premise

_MOST_SIZES = 24
_SHORTENING_STEPS = 2_000


@dataclass(frozen=True)
class Case:
    """The part of a range `when` a condition holds: some symbols' `values`, and the others' region.

    >>> n = sympy.Symbol("n")
    >>> sizes = Case(Parameters([sympy.Contains(n, sympy.S.Integers), n >= 0]))
    >>> [case.values for case in sizes.where(n < 2)]
    [{n: 1}, {n: 0}]
    """

    region: Parameters
    when: Condition = sympy.true
    values: Point = field(default_factory=dict)

    def engine(self, whole: Engine) -> Engine:
        """An engine on this part of the range of `whole`."""
        premises = (Premise(self.region.put_in(p.statement), p.fact) for p in whole.premises)
        return type(whole)(whole.world, tuple(premises), self.region)

    def at(self, value: sympy.Basic) -> sympy.Basic:
        """A formula or a condition with the values put in."""
        if isinstance(value, sympy.Expr):
            return value.xreplace(self.values)
        return put(value, self.values)

    def allows(self, condition: Condition) -> bool:
        return not self.region.readily_implies(negation(self.at(condition)))

    def also(self, *conditions: Condition) -> "Case":
        """The part where the conditions hold too, with no more values put in."""
        narrower = self.region.also(*map(self.at, conditions))
        return Case(narrower, sympy.And(self.when, *conditions), self.values)

    def where(self, condition: Condition) -> Iterator["Case"]:
        """Cases that do not overlap, and together make up the part where the condition holds."""
        condition, rest = factored(self.at(condition)), self
        deadline.check()
        if not self.allows(condition):
            return
        if condition is sympy.true:
            yield self
        elif isinstance(condition, sympy.Or):
            for part in sorted(condition.args, key=sympy.default_sort_key):
                yield from rest.where(part)
                rest = rest.also(negation(part))
        elif isinstance(condition, sympy.And):
            first, *others = sorted(condition.args, key=lambda part: not part.is_Equality)
            for case in self.where(first):
                yield from case.where(sympy.And(*others))
        elif condition.is_Equality:
            yield from self.also(condition)._solved(condition)
        elif (equations := self._as_equations(condition)) is not None:
            for equation in equations:
                yield from self.where(equation)
        else:
            yield self.also(condition)

    def _as_equations(self, condition: Condition) -> list[Condition] | None:
        """An inequality that holds only on the edge of the region, or at a few whole values."""
        if not isinstance(condition, sympy.Ge | sympy.Gt | sympy.Le | sympy.Lt):
            return None
        excess, region = condition.gts - condition.lts, self.region
        if region.readily_implies(excess <= 0):
            return [sympy.Eq(condition.lhs, condition.rhs)]
        if not region.sharpen(excess).is_integer or region.allows(excess >= _MOST_SIZES):
            return None
        found = []
        for step in range(int(condition == condition.strict), _MOST_SIZES):
            if not region.allows(excess >= step):
                break
            found.append(sympy.Eq(excess, step))
        return found

    def _solved(self, equation: Condition) -> Iterator["Case"]:
        """This case, in which the equation holds, with as few of its symbols left as can be."""
        case = self
        while found := unknowns.solved(case.region, []):
            values = {symbol: value.xreplace(found) for symbol, value in case.values.items()}
            case = Case(case.region.fixing(found), case.when, values | found)
        left = [s for s in case.region.symbols if equation.has(s)]
        for symbol in left:
            span = case.region.spans.get(symbol)
            if span and span.whole and span.high - span.low < _MOST_SIZES:
                each = [sympy.Eq(symbol, k) for k in range(span.low, span.high + 1)]
                for part in (part for one in each for part in case.where(one)):
                    yield from part._solved(equation)
                return
        # Sums of products of chances, such as a b + c d, are 0 only where some chances are.
        edges = [c for c in case.region.conditions if isinstance(c, sympy.Ge | sympy.Le)]
        edge = next((c for c in edges if c.has(*left)), None)
        if edge is None or case.at(equation) is sympy.true:
            yield case
            return
        for side in sympy.Eq(edge.lhs, edge.rhs), edge.strict:
            if case.allows(side):
                others = [c for c in case.region.conditions if c != edge]
                region = Parameters([*others, side], case.region.stated, case.region.fixed)
                yield from Case(region, case.when & side, case.values)._solved(equation)


def shortened(condition: Condition, region: Parameters) -> Condition:
    """Without what the region settles: p > 1/10, not (10p - 1)/(8p + 1) > 0."""
    if is_algebraic(condition) and not condition.has(sympy.Contains):
        with suppress(Undecided), deadline.effort(_SHORTENING_STEPS):
            return simplest(condition, region.conditions)
    if isinstance(condition, sympy.And | sympy.Or) and not region.readily_implies(condition):
        parts = []
        for part in sorted(condition.args, key=sympy.count_ops):
            parts.append(shortened(part, region))
            region = region.also(part if isinstance(condition, sympy.And) else negation(part))
        return condition.func(*parts)
    if region.readily_implies(negation(condition)):
        return sympy.false
    return sympy.true if region.readily_implies(condition) else condition
