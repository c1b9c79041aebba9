"""The sum or integral of a weight over a region, one variable at a time.

Whole-number symbols are summed over and real ones integrated. A weight that is infinite or nan
stays so over any part of the region that is not negligible.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import sympy
from sympy import Expr, S, Symbol, floor, oo

from exactprob.algebra import deadline
from exactprob.algebra.calculus import last_resort
from exactprob.algebra.calculus.branches import NotReal, is_true, resolved
from exactprob.algebra.calculus.constraints import (
    NEGATIVE,
    NOT_NEGATIVE,
    NOT_ZERO,
    POSITIVE,
    ZERO,
    Constraint,
    Fork,
)
from exactprob.algebra.calculus.isolating import is_isolated, isolated, tightest
from exactprob.algebra.calculus.known import Known, cases, too_many_cases, whole_numbers
from exactprob.algebra.calculus.patches import Patch, at_root, merged, solved, with_floor_named
from exactprob.algebra.calculus.standard_forms.antiderivatives import NoClosedForm
from exactprob.algebra.calculus.standard_forms.integrals import integral
from exactprob.algebra.calculus.standard_forms.series import series
from exactprob.algebra.calculus.standard_forms.summands import MOST_TERMS
from exactprob.algebra.kinds import Condition
from exactprob.errors import Undecided

_MOST_STEPS = 2_000
_SECONDS_FOR_SYMPY = 10.0
_FEW_VALUES = 3


def total(
    weight: Expr,
    conditions: Sequence[Condition],
    variables: Sequence[Symbol],
    known: Known,
    *,
    factor: Expr = S.One,
    spikes: Sequence[Expr] = (),
    thorough: bool = True,
) -> list[Patch]:
    """Patches without variables that add up to the total of weight * factor where all holds.

    Conditions are looked at in order. The total is nan if one of them, or `factor`, has no value
    on part of the region. Variables are taken in the order given, where that works. Unless
    `thorough`, SymPy is not asked.
    """

    def patch(here: Known) -> Patch:
        try:
            if not all(is_true(condition, here, variables) for condition in conditions):
                return Patch(S.Zero)
            product = resolved(factor, here, variables)
            product = product and product * resolved(weight, here)
            whole = [v for v in variables if v.is_integer]
            return Patch(product, spikes=tuple(resolved(spike, here, whole) for spike in spikes))
        except NotReal:
            return Patch(S.NaN, spikes=tuple(spikes))

    patches = [
        replace(found, constraints=constraints, variables=tuple(variables))
        for constraints, found in cases(patch, _context(known, variables, spikes))
    ]
    found: list[Patch] = []
    for each in sorted(merged(patches), key=lambda each: each.weight is not S.NaN):
        found += [part for done in _finished(each, known, thorough) for part in solved(done, known)]
        if any(done.weight is S.NaN and not done.constraints for done in found):
            break
    return found


def _context(known: Known, variables: Iterable[Symbol], spikes: Sequence[Expr]) -> Known:
    """A spike puts weight on a set of no length, so while there is one, none is ignored."""
    if spikes:
        return replace(known, smooth=frozenset())
    return known.along(*[v for v in variables if not v.is_integer])


def _finished(patch: Patch, known: Known, thorough: bool) -> list[Patch]:
    """By the standard forms if some order of the variables allows it, and else with SymPy."""
    try:
        return _Totaller(known, thorough=False).reduced(patch)
    except NoClosedForm:
        if thorough:
            with contextlib.suppress(Undecided), deadline.limited(_SECONDS_FOR_SYMPY):
                return _Totaller(known, thorough=True).reduced(patch)
        deadline.check()
        raise


@dataclass(frozen=True)
class _Totaller:
    known: Known
    thorough: bool

    def reduced(self, patch: Patch) -> list[Patch]:
        deadline.check()
        pruned = self._pruned(patch)
        if pruned is None or not pruned.variables:
            return [pruned] if pruned and not pruned.spikes else []
        refusals = []
        for move in self._moves(pruned):
            try:
                return [done for each in merged(move()) for done in self.reduced(each)]
            except Undecided as error:
                deadline.check()
                refusals.append(error)
        raise next((error for error in refusals if type(error) is NoClosedForm), refusals[0])

    def _context(self, patch: Patch) -> Known:
        return _context(self.known, patch.variables, patch.spikes)

    def _pruned(self, patch: Patch) -> Patch | None:
        """Without the constraints that earlier ones imply; None if they cannot all hold."""
        known, kept = self._context(patch), []
        for constraint in patch.constraints:
            if constraint.expr.has(S.NaN, S.ComplexInfinity):
                return None
            verdict = known.truth(constraint)
            if verdict is False:
                return None
            if verdict is None:
                kept.append(constraint)
                known = known.given(constraint)
        weight = S.NaN if patch.weight.has(S.ComplexInfinity) else patch.weight
        return replace(patch, weight=weight, constraints=tuple(kept))

    def _moves(self, patch: Patch) -> Iterator[Callable[[], list[Patch]]]:
        """Ways to make progress, the most promising first."""
        whole = [v for v in patch.variables if v.is_integer]
        if patch.spikes:
            if floors := [part for part in self._floors(patch) if patch.spikes[0].has(part)]:
                yield partial(with_floor_named, patch, floors[0])
                return
            moving = [v for v in patch.variables if v not in whole and patch.spikes[0].has(v)]
            moving.sort(key=lambda v: patch.spikes[0].diff(v).has(v))
            yield from [partial(self._on_spike, patch, v) for v in moving]
            if not moving:
                yield list
            return
        for expr, signs in patch.constraints:
            for v in whole if signs == ZERO else ():
                if expr.has(v) and is_isolated(expr, v) and not self._floors(patch):
                    yield partial(self._eliminated, patch, v, only=Constraint(expr, signs))
                    return
        known = self._context(patch).given(*patch.constraints)
        ranges = {v: found for v in whole if (found := whole_numbers(known, v)) is not None}
        shortest = min(ranges, key=lambda v: len(ranges[v]), default=None)
        if shortest is None or len(ranges[shortest]) > _FEW_VALUES:
            if floors := self._floors(patch):
                yield partial(with_floor_named, patch, floors[0])
            else:
                yield from [partial(self._eliminated, patch, v) for v in patch.variables]
        if shortest is not None and len(ranges[shortest]) <= MOST_TERMS:
            yield partial(patch.each, shortest, ranges[shortest])

    def _floors(self, patch: Patch) -> list[Expr]:
        parts = sympy.Tuple(patch.weight, *patch.spikes, *[c.expr for c in patch.constraints])
        found = [part for part in parts.atoms(floor) if part.has(*patch.variables)]
        return sorted(found, key=sympy.default_sort_key)

    def _on_spike(self, patch: Patch, x: Symbol) -> list[Patch]:
        """delta(g(x)) puts 1/|g'| at each root of g."""
        spike, slope = patch.spikes[0], patch.spikes[0].diff(x)
        found, root = [], Constraint(spike, ZERO)
        known = self._context(patch).given(*patch.constraints)
        for taken, side in cases(lambda here: here.sign(slope), known):
            if side:
                on = replace(patch.where(*taken, root), weight=patch.weight / (side * slope))
                found += self._eliminated(on, x, only=root)
        return [replace(each, spikes=each.spikes[1:]) for each in found]

    def _eliminated(self, patch: Patch, x: Symbol, only: Constraint | None = None) -> list[Patch]:
        """Solves each constraint for x, then totals between the tightest bounds.

        With `only`, an equation, it puts in the roots of that and leaves the rest unsolved.
        """
        found: list[Patch] = []
        pending = [(patch, only, patch.constraints)]
        for _ in range(_MOST_STEPS):
            if not pending:
                return found
            deadline.check()
            patch, only, earlier = pending.pop()
            try:
                to_solve = [only] if only else patch.constraints
                if hard := [c for c in to_solve if not is_isolated(c.expr, x)]:
                    others = tuple(c for c in patch.constraints if c != hard[0])
                    known = self._context(patch).given(*others)
                    easy = Constraint(isolated(hard[0].expr, x, known), hard[0].signs)
                    if known.truth(easy) is not False:
                        patch = replace(patch, constraints=(*others, easy))
                        pending.append((patch, only and easy, earlier))
                elif only is None:
                    found += self._between_bounds(patch, x, earlier)
                elif only.expr.has(x):
                    found.append(at_root(patch, x, only.expr))
            except Fork as fork:
                if fork.sides[0] in patch.constraints:
                    raise too_many_cases() from None
                pending += [(patch.where(side), only, (*earlier, side)) for side in fork.sides]
        raise too_many_cases()

    def _between_bounds(
        self, patch: Patch, x: Symbol, earlier: tuple[Constraint, ...]
    ) -> list[Patch]:
        """`earlier` are constraints as they were before being solved for x."""
        outer = tuple(c for c in patch.constraints if not c.expr.has(x))
        known = self._context(patch).given(*outer)
        own = [c for c in patch.constraints if c not in outer]
        for expr, signs in own:
            if signs == ZERO:
                return [at_root(patch, x, expr)] if x.is_integer else []
            if signs == NOT_ZERO and x.is_integer:
                rest = replace(patch, constraints=(*outer, *[c for c in own if c != (expr, signs)]))
                return [rest.where(Constraint(expr, side)) for side in (POSITIVE, NEGATIVE)]
        low, high = (tightest(own, x, side, known) for side in (1, -1))
        width = NOT_NEGATIVE if x.is_integer else POSITIVE
        if not (low.is_infinite or high.is_infinite or known.holds(high - low, width)):
            return []
        weight = patch.weight
        if weight not in (oo, -oo, S.NaN):
            inside = [c for c in earlier if c not in patch.constraints]
            known = self._context(patch).given(*patch.constraints, *inside)
            weight = self._over(weight, x, low, high, known)
        variables = tuple(v for v in patch.variables if v != x)
        return [Patch(weight, outer, variables, floors=patch.floors)]

    def _over(self, weight: Expr, x: Symbol, low: Expr, high: Expr, known: Known) -> Expr:
        try:
            return (series if x.is_integer else integral)(weight, x, low, high, known)
        except NoClosedForm:
            found = last_resort.total(weight, x, low, high, known) if self.thorough else None
            if found is None:
                raise
            return found
