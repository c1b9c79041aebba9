"""What is known of some real symbols, and the splitting into cases where that is not enough.

A computation asks `known.holds(...)` or `known.sign(...)`. If either answer is possible, that
raises a Fork, and whoever started the computation runs it again under each.
"""

import math
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TypeVar

import sympy
from sympy import Expr, Symbol

from exactprob.algebra import deadline, polynomials
from exactprob.algebra.calculus import fourier_motzkin, sign_rules, solver
from exactprob.algebra.calculus.constraints import (
    ANY,
    NOT_ZERO,
    POSITIVE,
    ZERO,
    Constraint,
    Fork,
    Signs,
    constraint_of,
    sign_of_number,
)
from exactprob.algebra.calculus.fourier_motzkin import is_feasible, row
from exactprob.algebra.kinds import Condition, Point
from exactprob.errors import Undecided

T = TypeVar("T")
_MOST_CASES = 600


@dataclass(frozen=True)
class Known:
    """Sets of no length in the `smooth` symbols are ignored; `aliases` abbreviate expressions."""

    constraints: tuple[Constraint, ...] = ()
    others: tuple[Condition, ...] = ()
    smooth: frozenset[Symbol] = frozenset()
    aliases: Point = field(default_factory=dict)
    _seen: dict[Expr, Signs] = field(default_factory=dict, init=False, repr=False)
    _possible: dict[Constraint, bool] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, conditions: Iterable[Condition]) -> "Known":
        parts = [part for condition in conditions for part in sympy.And.make_args(condition)]
        pairs = [(part, constraint_of(part)) for part in parts if part is not sympy.true]
        return cls(tuple(c for _, c in pairs if c), tuple(part for part, c in pairs if not c))

    def given(self, *constraints: Constraint) -> "Known":
        return replace(self, constraints=(*self.constraints, *constraints)) if constraints else self

    def along(self, *symbols: Symbol) -> "Known":
        return replace(self, smooth=self.smooth.union(symbols))

    def calling(self, symbol: Symbol, expr: Expr) -> "Known":
        return replace(self, aliases={**self.aliases, symbol: expr.xreplace(self.aliases)})

    def holds(self, expr: Expr, signs: Signs) -> bool:
        """Whether the sign of `expr` is one of `signs`; forks if that is not settled."""
        if (parts := _with_root(expr)) and len(self.signs(expr.xreplace(self.aliases))) > 1:
            return self._sign_with_root(*parts) in signs
        verdict = self.truth(Constraint(expr, signs))
        if verdict is None:
            raise Fork(Constraint(expr.xreplace(self.aliases), signs))
        return verdict

    def sign(self, expr: Expr) -> int:
        """Never forks on a quotient, as that condition would have no value at its poles."""
        above, below = sympy.fraction(expr, exact=True) if expr.is_Mul else (expr, sympy.S.One)
        if below.free_symbols and len(self.signs(expr)) > 1:
            return self.sign(above) * (1 if self.holds(below, POSITIVE) else -1)
        return 1 if self.holds(expr, POSITIVE) else 0 if self.holds(expr, ZERO) else -1

    def _sign_with_root(self, a: Expr, b: Expr, u: Expr) -> int:
        """That of a + b sqrt(u), by conditions that have a value even where u is negative."""
        first, second = self.sign(a), self.sign(b) * self.sign(u)
        if first * second >= 0:
            return first or second
        return first * self.sign(polynomials.tidy(a**2 - b**2 * u))

    def truth(self, constraint: Constraint) -> bool | None:
        expr = constraint.expr.xreplace(self.aliases) if self.aliases else constraint.expr
        possible = self.signs(expr)
        if possible <= constraint.signs or not possible & constraint.signs:
            return possible <= constraint.signs
        for side in (Constraint(expr, constraint.signs), Constraint(expr, ANY - constraint.signs)):
            if side not in self._possible:
                self._possible[side] = self._may_hold(side)
            if not self._possible[side]:
                return side.signs != constraint.signs
        return None

    def surely(self, expr: Expr, signs: Signs) -> bool:
        """A quick test that never forks, and may miss."""
        return self.signs(expr.xreplace(self.aliases) if self.aliases else expr) <= signs

    def signs(self, expr: Expr) -> Signs:
        """The signs that linear reasoning and the shape of `expr` leave possible."""
        if expr.is_number:
            return sign_of_number(expr)
        if expr not in self._seen:
            deadline.check()
            self._seen[expr] = ANY
            possible = sign_rules.by_shape(self, expr)
            if 0 in possible and self._is_rarely_zero(expr):
                possible -= ZERO
            self._seen[expr] = possible
            if len(possible) > 1:
                self._seen[expr] = self._by_rows(expr, possible)
        return self._seen[expr]

    def is_whole(self, expr: Expr) -> bool:
        """Whether it is plain that `expr` is a whole number."""
        return bool(expr.xreplace(_floors(expr, self.constraints)).is_integer)

    def extent(self, symbol: Expr) -> tuple[Fraction | None, Fraction | None]:
        return fourier_motzkin.extent(self._rows(self._about(symbol), symbol), symbol)

    def _is_rarely_zero(self, expr: Expr) -> bool:
        """Whether it varies with the smooth symbols, and so is zero only on a set of no length."""
        if self.smooth.isdisjoint(expr.free_symbols) or expr.has(*_FLAT):
            return False
        slopes = polynomials.collected(sympy.expand_mul(expr), *self.smooth)
        if not all(curve.is_polynomial(*self.smooth) for curve in slopes):
            return len(slopes) == 1 + (1 in slopes) and expr.free_symbols <= self.smooth
        return any(curve != 1 and self.surely(c, NOT_ZERO) for curve, c in slopes.items())

    def _about(self, expr: Expr) -> list[Constraint]:
        """The constraints that are connected to `expr` through shared symbols."""
        symbols, found, rest = set(expr.free_symbols), [], list(self.constraints)
        while near := [c for c in rest if not symbols.isdisjoint(c.expr.free_symbols)]:
            found += near
            rest = [c for c in rest if c not in near]
            symbols.update(*[c.expr.free_symbols for c in near])
        return found

    def _rows(self, constraints: list[Constraint], expr: Expr) -> list[fourier_motzkin.Row]:
        if whole := _floors(expr, constraints):
            constraints = constraints + [Constraint(e.xreplace(whole), s) for e, s in constraints]
        rows = [each for constraint in constraints for each in _rows_of(constraint)]
        pending, seen = fourier_motzkin.atoms([*rows, row(expr, False)]), set()
        while pending:
            seen.add(atom := pending.pop())
            facts = [each for fact in sign_rules.facts(self, atom) for each in _rows_of(fact)]
            rows += facts
            pending |= fourier_motzkin.atoms(facts) - seen
        return rows

    def _by_rows(self, expr: Expr, possible: Signs) -> Signs:
        about = self._about(expr)
        rows = self._rows(about, expr)
        gaps = [c.expr for c in about if c.signs == NOT_ZERO]

        def fits(sign: int) -> bool:
            here = [*rows, *_rows_of(Constraint(expr, frozenset([sign])))]
            return is_feasible(here) and all(
                any(is_feasible([*here, row(side, True)]) for side in (gap, -gap)) for gap in gaps
            )

        return frozenset(filter(fits, possible))

    def _may_hold(self, constraint: Constraint) -> bool:
        """Asks the solver for real arithmetic, where linear reasoning is not the whole story."""
        related = (*self._about(constraint.expr), constraint)
        about = [c for c in related if solver.is_algebraic(c.expr)]
        atoms = fourier_motzkin.atoms(row(c.expr, False) for c in about)
        if constraint not in about or (not self.others and all(map(sign_rules.is_plain, atoms))):
            return True
        return solver.is_satisfiable(frozenset([*self.others, *map(self._opened, about)]))

    def _opened(self, constraint: Constraint) -> Condition:
        """Without its boundary, if that has no length."""
        expr, signs = constraint
        is_negligible = len(signs) > 1 and self._is_rarely_zero(expr)
        return Constraint(expr, signs - ZERO if is_negligible else signs).relation

    def points(self, symbols: Iterable[Symbol], count: int) -> list[Point]:
        """Up to `count` different choices of values for the symbols that fit what is known."""
        conditions = [*self.others, *[c.relation for c in self.constraints]]
        symbols = sorted(symbols, key=str)
        found: list[Point] = []
        for turn in range(count):
            wishes = [abs(s) > Fraction(i + turn + 1, 7) for i, s in enumerate(symbols)]
            wishes += [sympy.Ne(s, old) for s in symbols for old in (1, *[p[s] for p in found])]
            point = solver.point_in([*conditions, *wishes]) or solver.point_in(conditions)
            if point is not None:
                spare = {s: -n if s.is_nonpositive else n for n, s in enumerate(symbols, 2)}
                found.append({s: point.get(s, sympy.Integer(spare[s])) for s in symbols})
        return found


_FLAT = (sympy.floor, sympy.ceiling, sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise)


def _floors(expr: Expr, constraints: Collection[Constraint]) -> Point:
    """Its own floor for each symbol that the constraints make whole."""
    floors = {x: sympy.floor(x) for x in expr.free_symbols}
    return {x: floor for x, floor in floors.items() if Constraint(x - floor, ZERO) in constraints}


def _with_root(expr: Expr) -> tuple[Expr, Expr, Expr] | None:
    """a, b and u, if `expr` is a + b sqrt(u) for its only square root of a formula."""
    roots = [p for p in expr.atoms(sympy.Pow) if p.exp == sympy.S.Half and p.base.free_symbols]
    if len(roots) != 1:
        return None
    a, rest = sympy.expand_mul(expr, deep=False).as_independent(roots[0], as_Add=True)
    b = sympy.expand_mul(rest / roots[0], deep=False)
    return None if b.has(roots[0]) or expr.has(1 / roots[0]) else (a, b, roots[0].base)


def _rows_of(constraint: Constraint) -> Iterator[fourier_motzkin.Row]:
    if constraint.expr.is_number and not constraint.expr.is_finite:
        return
    for sign in (1, -1):
        if -sign not in constraint.signs:
            yield row(sign * constraint.expr, 0 not in constraint.signs)


def cases(work: Callable[[Known], T], known: Known) -> list[tuple[tuple[Constraint, ...], T]]:
    """The result of `work` in each case that it has to tell apart; the cases do not overlap."""
    found = []
    pending: list[tuple[Constraint, ...]] = [()]
    while pending:
        deadline.check()
        taken = pending.pop()
        try:
            found.append((taken, work(known.given(*taken))))
        except Fork as fork:
            pending += [(*taken, side) for side in reversed(fork.sides)]
            if len(found) + len(pending) > _MOST_CASES or fork.sides[0] in taken:
                raise too_many_cases() from None
    return found


def too_many_cases() -> Undecided:
    return Undecided(
        "This splits into too many cases.\n"
        "Put numbers for some symbols, or state their signs and which is the larger."
    )


def whole_numbers(known: Known, symbol: Expr) -> range | None:
    """The whole values that `symbol` may take, if there are few enough to be counted."""
    low, high = known.extent(symbol)
    if low is None or high is None or high - low >= sys.maxsize - 1:
        return None
    return range(math.ceil(low), math.floor(high) + 1)
