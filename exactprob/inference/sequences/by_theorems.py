"""Means and probabilities from the law that a theorem gives."""

from itertools import pairwise

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.algebra.polynomials import affine, tidy
from exactprob.inference.parameters import plain
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import leaves
from exactprob.inference.sequences.statistics.monomials import polynomial
from exactprob.inference.sequences.theorems.theorem import Instance, instances
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite
from exactprob.model.outcomes import evaluator
from exactprob.model.symbolic import from_sympy, to_sympy

METHOD = "a standard theorem"
_MOST_VALUES, _MOST_MASSES = 1_000, 60
_T = ex.Variable("T")


def mean(setting: Processes, value: Expr, event: Proposition, early: bool) -> sympy.Expr | None:
    """If `early`, only by the theorems that come before the automaton."""
    found = set(leaves(value) + leaves(event))
    readings: list[tuple[Expr, Expr, Proposition]] = []
    if not value.mentions:
        readings.append((ex.Indicator(event), ex.Mul((value, _T)), ev.ALWAYS))
        opposite = ex.Mul((value, ex.subtract(ex.ONE, _T)))
        readings.append((ex.Indicator(ev.complement(event)), opposite, ev.ALWAYS))
    if len(found) == 1:
        named = dict.fromkeys(found, _T).get
        readings.append((*found, rewrite(value, named), rewrite(event, named)))
    for variable, worth, where in readings:
        cases: dict[sympy.Expr, list[Condition]] = {}
        for each in instances(variable, setting, early):
            if (result := _Law(each, setting).mean(worth, where)) is not None:
                cases.setdefault(result, []).append(each.condition)
        if cases:
            *others, last = sorted(cases, key=lambda result: len(cases[result]))
            setting.provided(sympy.Or(*[when for whens in cases.values() for when in whens]))
            return sympy.Piecewise(*[(v, sympy.Or(*cases[v])) for v in others], (last, True))
    return None


def comes_first(setting: Processes, event: Proposition) -> bool:
    """Whether the event is about one variable that the automaton is to be spared."""
    variable, *others = dict.fromkeys(leaves(event) or [event])
    return not others and any(instances(variable, setting, early=True))


def _as_comparisons(node: Node) -> Node | None:
    """That T is in a set. It is whole, so a run of whole numbers is an interval."""
    match node:
        case ev.Member(x, ev.Values(items)):
            return ev.Or(tuple(ev.Compare("=", x, item) for item in items))
        case ev.Member(x, ev.Interval() | ev.Integers() as of) if (
            x == _T and of.high != ex.INFINITY
        ):
            above: ev.Relation = ">=" if getattr(of, "includes_low", True) else ">"
            below: ev.Relation = "<=" if getattr(of, "includes_high", True) else "<"
            return ev.And((ev.Compare(above, x, of.low), ev.Compare(below, x, of.high)))
    return None


class _NoFormula(Exception):
    pass


class _Law:
    def __init__(self, instance: Instance, setting: Processes) -> None:
        self.instance, self.theorem, self.setting = instance, instance.theorem, setting
        self.region = setting.parameters.also(instance.condition, *setting.needs.conditions)
        self.low, self.high = instance.support

    def mean(self, value: Expr, event: Proposition) -> sympy.Expr | None:
        """E[value; event], where both are in terms of T."""
        if (origin := self.instance.letters.get("from")) is not None:
            turned = {_T: ex.subtract(from_sympy(origin), _T)}.get
            value, event = rewrite(value, turned), rewrite(event, turned)  # type: ignore[arg-type]
        numbers = all(letter.is_number for letter in self.instance.letters.values())
        is_listed = numbers and self.high <= _MOST_VALUES and not event.parameters
        try:
            if event == ev.ALWAYS and (moments := self._moments(value)) is not None:
                return moments
            if is_listed and self.theorem.binomial_moment:
                return self._by_differences(ex.Cases(((value, event), (ex.ZERO, ev.ALWAYS))))
            return None if value.mentions else to_sympy(value) * self._chance(event)
        except _NoFormula:
            return None

    def _formula(self, text: str, x: sympy.Expr = 0) -> sympy.Expr:
        if not text:
            raise _NoFormula
        value = self.instance.value(text, x)
        if not value.has(sympy.Sum):
            return value
        from exactprob.algebra import calculus

        return plain(self.region.sharpen(calculus.evaluated(value, self.region.conditions)))

    def _moments(self, value: Expr) -> sympy.Expr | None:
        terms = polynomial(value, lambda part: part == _T)
        if any(coefficient.mentions for coefficient in terms.values()):
            return None
        total = sympy.Add(*[to_sympy(c) * self._moment(len(power)) for power, c in terms.items()])
        if total.has(sympy.nan):
            raise _NoFormula
        is_plain = total.is_number or not total.is_rational_function()
        return total if is_plain else tidy(total)

    def _moment(self, order: int) -> sympy.Expr:
        if order and self.theorem.binomial_moment:
            order_or_less = min(order, self.high) if self.high.is_number else order
            self.setting.provided(self.high >= order_or_less)
            powers = [x**order for x in range(order_or_less + 1)]
            return sympy.expand_func(self._newton(powers))
        if order > 2:
            raise _NoFormula
        first = self._formula(self.theorem.mean) if order else sympy.S.One
        is_square = order == 2 and not first.is_infinite
        return self._formula(self.theorem.variance) + first**2 if is_square else first

    def _by_differences(self, variable: Expr) -> sympy.Expr:
        worth = evaluator(variable)
        values = [worth({_T.name: x}) for x in range(self.high + 1)]
        return self._newton([to_sympy(v) if isinstance(v, Expr) else v for v in values])

    def _newton(self, values: list[sympy.Expr]) -> sympy.Expr:
        """E[g(T)] is the sum of g's k-th difference at 0 times E[C(T, k)]: inclusion-exclusion."""
        total = sympy.S.Zero
        for k in range(len(values)):
            deadline.check()
            total += values[0] and values[0] * self._formula(self.theorem.binomial_moment, k)
            values = [after - before for before, after in pairwise(values)]
        return total

    def _chance(self, event: Proposition) -> sympy.Expr:
        """Each comparison is one of T with a level, so the event is a union of stretches."""
        match event := rewrite(event, _as_comparisons):
            case ev.Not(operand):
                return 1 - self._chance(operand)
            case ev.Compare() if event.parameters:
                return self._compared(*self._level(event))
        if event.parameters or any(outermost(event, ev.Member)):
            raise _NoFormula
        tests = outermost(event, ev.Compare)
        levels = [level for _, level in map(self._level, tests) if level.is_finite]
        cuts = sorted({int(sympy.floor(level)) + k for level in levels for k in (0, 1)})
        happens = evaluator(event)
        starts: list[ex.Value] = [(cuts[0] if cuts else 0) - 1, *cuts, ex.INFINITY]
        truths = [int(happens({_T.name: x})) for x in starts]
        steps = zip(starts[1:], pairwise(truths), strict=True)
        rises = {to_sympy(ex.literal(x)): new - old for x, (old, new) in steps if new != old}
        if len(rises) == 2 and max(rises) - min(rises) == 1:
            return truths[0] + rises[min(rises)] * self._at(min(rises))
        return sympy.Add(truths[0], *[rise * self._from(x) for x, rise in rises.items()])

    def _level(self, test: ev.Compare) -> tuple[ev.Relation, sympy.Expr]:
        relation, left, right = test.relation, test.left, test.right
        if ex.INFINITY in (left, right) and _T in (left, right):
            return relation if left == _T else ev.MIRRORED[relation], sympy.oo
        t = sympy.Dummy()
        slope, start = affine(to_sympy(ex.subtract(left, right), {_T: t}.get), t) or (0, 0)
        if not slope:
            raise _NoFormula
        return relation if slope > 0 else ev.MIRRORED[relation], sympy.expand(-start / slope)

    def _compared(self, relation: ev.Relation, level: sympy.Expr) -> sympy.Expr:
        if not level.is_finite and level.is_number:
            raise _NoFormula
        self.setting.provided(sympy.Contains(level, sympy.S.Integers))
        if relation in ("=", "!="):
            chance = self._at(level)
        else:
            chance = self._from(level + int(relation in (">", "<=")))
        return chance if relation in ("=", ">", ">=") else 1 - chance

    def _at(self, x: sympy.Expr) -> sympy.Expr:
        offset = (x - self.low) % self.theorem.spacing if self.theorem.spacing > 1 else 0
        if not sympy.S(offset).is_number:
            raise _NoFormula
        inside = self._within(x)
        if offset or not self.region.allows(inside):
            return sympy.S.Zero
        return sympy.Piecewise((self._formula(self.theorem.mass, x), inside), (0, True))

    def _from(self, x: sympy.Expr) -> sympy.Expr:
        """P(T >= x), by its own formula or by taking away the values before."""
        never = 1 - self._formula(self.theorem.ever)
        if x is sympy.oo or self.region.implies(x > self.high):
            return never
        if self.region.implies(x <= self.low):
            return sympy.S.One
        if self.theorem.at_least:
            tail = self._formula(self.theorem.at_least, x), self._within(x)
            before = [(1, x < self.low)] * self.region.allows(x < self.low)
            return sympy.Piecewise(tail, *before, (never, True))
        for start, stop, sign in (self.low, x, -1), (x, self.high + 1, 1):
            if (count := stop - start).is_Integer and count <= _MOST_MASSES:
                masses = sympy.Add(*[self._at(start + k) for k in range(count)])
                return sympy.piecewise_fold((1 if sign < 0 else never) + sign * masses)
        raise _NoFormula

    def _within(self, x: sympy.Expr) -> Condition:
        ends = [x >= self.low, sympy.true if self.high is sympy.oo else x <= self.high]
        return sympy.And(*[end for end in ends if not self.region.implies(end)])
