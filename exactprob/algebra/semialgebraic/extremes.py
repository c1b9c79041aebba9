"""The infimum and supremum of one unknown over a formula: numbers, or formulas in parameters."""

from collections.abc import Set
from dataclasses import dataclass

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.algebra.semialgebraic import sign_formulas as fm
from exactprob.algebra.semialgebraic.describing import shortest
from exactprob.algebra.semialgebraic.presolve import presolved
from exactprob.algebra.semialgebraic.projection import implicant, projected, shadow, without_linear
from exactprob.algebra.semialgebraic.samples import Sample, fmpq, real_roots, sign_of
from exactprob.algebra.semialgebraic.satisfiability import is_empty, loose_point, typical_point
from exactprob.algebra.semialgebraic.sign_formulas import Factor, Formula, Poly
from exactprob.algebra.semialgebraic.translation import Ring
from exactprob.errors import Undecided

_X = sympy.Symbol("x")


def beside(ring: Ring, unknown: int, allowed: fm.Signs, number: sympy.Expr) -> Formula:
    """Says that the unknown less an algebraic number has one of the allowed signs."""
    x = ring.context.gen(unknown)
    if number.is_Rational:
        return fm.sign(allowed, x - fmpq(number))
    minimal = sympy.minimal_polynomial(number, _X, polys=True)
    intervals = (ends for ends, _ in minimal.intervals())
    low, high = next((a, b) for a, b in intervals if sign_of(number - a) > 0 > sign_of(number - b))
    rising = sign_of(minimal.eval(high))
    poly = sum(rising * fmpq(c) * x**k for (k,), c in minimal.terms())
    near = fm.sign(fm.POSITIVE, x - fmpq(low)), fm.sign(fm.NEGATIVE, x - fmpq(high))
    far = [fm.negation(side) for side, s in zip(near, (-1, 1), strict=True) if s in allowed]
    return fm.some_of(fm.all_of(*near, fm.sign(allowed, poly)), *far)


def extreme(ring: Ring, formula: Formula, unknown: int, side: int) -> sympy.Expr:
    """The infimum (side -1) or supremum (side 1) over a formula that has a point.

    Each point found is moved to the end of an interval of values that are all taken, and then a
    point beyond that is sought. There are finitely many such ends.
    """
    formula, _ = presolved(formula, ring.movable - {unknown})
    best, beyond = None, formula
    while point := loose_point(ring, beyond):
        best = _interval_end(ring, formula, point, unknown, side)
        if best.is_infinite:
            break
        beyond = fm.all_of(formula, beside(ring, unknown, fm.Signs([side]), best))
    assert best is not None
    return best


def _interval_end(
    ring: Ring, formula: Formula, point: Sample, unknown: int, side: int
) -> sympy.Expr:
    signs = without_linear(ring, implicant(formula, point), point, {unknown}, {})
    here, end = point.values[unknown], side * sympy.oo
    for factor in shadow(ring, signs, {unknown}):
        poly = sympy.Poly(ring.expression(factor.poly), ring.unknowns[unknown])
        for root in real_roots(poly.replace(ring.unknowns[unknown], _X)):
            is_ahead = side * sign_of(root - here) >= 0
            if is_ahead and (end.is_infinite or sign_of(end - root) == side):
                end = root
    return end


@dataclass(frozen=True, eq=False)
class _Root:
    """The value of the unknown at which a factor that is linear in it vanishes."""

    factor: Factor
    above: Poly
    below: Poly


class Fibres:
    """The values that one unknown takes at each value of the parameters."""

    def __init__(self, ring: Ring, formula: Formula, unknown: int, parameters: Set[int]) -> None:
        self.ring, self.unknown, self.parameters = ring, unknown, parameters
        self.values = projected(ring, formula, {unknown, *parameters})
        self.valid = projected(ring, self.values, parameters)
        self.roots = []
        self._known: dict[int, dict[_Root, Formula]] = {}
        for factor in fm.factors(self.values):
            if factor.degrees.get(unknown, 0) > 1:
                raise Undecided("The bounds here are roots of polynomials in the parameters.")
            if unknown in factor.degrees:
                shift, slope = fm.coefficients(factor.poly, unknown)
                self.roots.append(_Root(factor, -shift, slope))
        self.roots.sort(key=lambda root: (len(root.factor.degrees), len(root.factor.poly)))

    def end(self, side: int) -> sympy.Expr:
        """The infimum (side -1) or supremum (side 1): a Min or Max if it is one."""
        ring, valid = self.ring, self.valid
        at = dict(self._ends(side))
        endless = fm.all_of(valid, *map(fm.negation, at.values()))
        for root in reversed(self.roots):
            others = [fm.negation(where) for other, where in at.items() if other is not root]
            if is_empty(ring, valid, at[root], *others):
                del at[root]
        values = [self._value(root, where) for root, where in at.items()]
        if not values:
            return side * sympy.oo
        bounded = is_empty(ring, endless)
        if bounded and all(is_empty(ring, valid, fm.sign(fm.ZERO, root.below)) for root in at):
            for join, order in (sympy.Max, fm.NEGATIVE), (sympy.Min, fm.POSITIVE):
                beaten = [fm.all_of(at[a], _order(a, order, b)) for a in at for b in at]
                if is_empty(ring, valid, fm.some_of(*beaten)):
                    return join(*values, evaluate=False) if len(values) > 1 else values[0]
        cases, left = [], valid
        for value, where in zip(values, at.values(), strict=True):
            cases.append((value, ring.condition(shortest(ring, where, left))))
            left = fm.all_of(left, fm.negation(where))
        return sympy.Piecewise(*cases, (side * sympy.oo, True))

    def reaching(self, side: int) -> Formula:
        """Says that the unknown is at its infimum or supremum."""
        ends = self._ends(side).items()
        return fm.some_of(*[fm.all_of(at, fm.sign(fm.ZERO, root.factor)) for root, at in ends])

    def usual(self, context: Formula) -> tuple[sympy.Expr, Condition] | None:
        """The one value that the unknown has for almost all parameters, and just when it has."""
        for root in self.roots:
            only = fm.all_of(self._ends(-1)[root], self._ends(1)[root])
            special = fm.all_of(self.valid, fm.negation(only))
            generic = [fm.sign(fm.NONZERO, factor) for factor in fm.factors(special)]
            if not is_empty(self.ring, self.valid, only) and is_empty(self.ring, special, *generic):
                when = shortest(self.ring, only, fm.all_of(context, self.valid))
                return self._value(root, only), self.ring.condition(when)
        return None

    def _ends(self, side: int) -> dict[_Root, Formula]:
        if side not in self._known:
            self._known[side] = {root: self._where_end(root, side) for root in self.roots}
        return self._known[side]

    def _value(self, root: _Root, where: Formula) -> sympy.Expr:
        point = typical_point(self.ring, fm.all_of(self.valid, where))
        assert point is not None
        return self.ring.quotient(root.above, root.below, point)

    def _where_end(self, root: _Root, side: int) -> Formula:
        """Where no value lies beyond the root, and some are as near to it as we like."""
        beyond = fm.sign(fm.Signs([side]), root.factor, root.below)
        passed = projected(self.ring, fm.all_of(self.values, beyond), self.parameters)
        taken = fm.substituted(self.values, self.unknown, root.above, root.below)
        approached = fm.mapped(self.values, lambda atom: self._just_inside(atom, root, side))
        exists, reached = fm.sign(fm.NONZERO, root.below), fm.some_of(taken, approached)
        return fm.simplified(fm.all_of(exists, fm.negation(passed), reached))

    def _just_inside(self, atom: fm.Sign, root: _Root, side: int) -> Formula:
        """The atom at an infinitesimal distance from the root, on the side of the other values."""
        first, *others = atom.factors
        if others:
            rest = {s: fm.sign(fm.flipped(atom.allowed, s), *others) for s in (1, -1)}
            cases = [fm.all_of(fm.sign(fm.Signs([s]), first), rest[s]) for s in rest]
            zero = fm.sign(fm.ZERO, first) if 0 in atom.allowed else fm.FALSE
            return fm.mapped(fm.some_of(zero, *cases), lambda a: self._just_inside(a, root, side))

        def there(allowed: fm.Signs) -> Formula:
            return fm.substituted(fm.sign(allowed, first), self.unknown, root.above, root.below)

        leaving = fm.sign(atom.allowed, -side * first.poly.derivative(self.unknown))
        return fm.some_of(there(atom.allowed - fm.ZERO), fm.all_of(there(fm.ZERO), leaving))


def _order(a: _Root, allowed: fm.Signs, b: _Root) -> Formula:
    return fm.sign(allowed, a.above * b.below - b.above * a.below, a.below, b.below)
