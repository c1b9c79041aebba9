"""What is known of some real symbols, and the splitting into cases where that is not enough.

A computation asks `known.holds(...)` or `known.sign(...)`. If either answer is possible, that
raises a Fork, and whoever started the computation runs it again under each.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

import sympy

from exactprob.algebra import deadline, polynomials
from exactprob.algebra.calculus import linear
from exactprob.algebra.normal import Phi, PhiInverse
from exactprob.algebra.reals import find_point
from exactprob.errors import Undecided

T = TypeVar("T")
Signs = frozenset[int]

ANY, POSITIVE, NEGATIVE, ZERO = (frozenset(s) for s in ((-1, 0, 1), (1,), (-1,), (0,)))
NOT_NEGATIVE, NOT_ZERO = POSITIVE | ZERO, POSITIVE | NEGATIVE
RELATIONS = {
    POSITIVE: sympy.Gt, NOT_NEGATIVE: sympy.Ge, NEGATIVE: sympy.Lt,
    NEGATIVE | ZERO: sympy.Le, ZERO: sympy.Eq, NOT_ZERO: sympy.Ne,
}  # fmt: skip
_SIGNS = {relation: signs for signs, relation in RELATIONS.items()}
_MOST_CASES = 600
_SECONDS_FOR_A_SIGN = 1.0


class Constraint(NamedTuple):
    """The sign of `expr` is one of `signs`."""

    expr: Any
    signs: Signs

    @property
    def opposite(self) -> "Constraint":
        return Constraint(self.expr, ANY - self.signs)

    @property
    def relation(self) -> Any:
        return RELATIONS[self.signs](self.expr, 0, evaluate=False)


def constraint_of(condition: Any) -> Constraint | None:
    """None for a condition that is not a single comparison."""
    if isinstance(condition, sympy.Not) and (inner := constraint_of(condition.args[0])):
        return inner.opposite
    if isinstance(condition, sympy.Contains) and condition.args[1] is sympy.S.Integers:
        return Constraint(condition.args[0] - sympy.floor(condition.args[0]), ZERO)
    if type(condition) in _SIGNS:
        return Constraint(condition.lhs - condition.rhs, _SIGNS[type(condition)])
    return None


class Fork(Exception):  # noqa: N818
    """The computation depends on a constraint that may hold or not."""

    def __init__(self, constraint: Constraint) -> None:
        self.sides = (constraint, constraint.opposite)


@dataclass(frozen=True)
class Known:
    """Sets of no length in the `smooth` symbols are ignored; `aliases` abbreviate expressions."""

    constraints: tuple[Constraint, ...] = ()
    others: tuple[Any, ...] = ()
    smooth: frozenset[Any] = frozenset()
    aliases: Mapping[Any, Any] = field(default_factory=dict)
    _seen: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, conditions: Iterable[Any]) -> "Known":
        parts = [part for condition in conditions for part in sympy.And.make_args(condition)]
        pairs = [(part, constraint_of(part)) for part in parts if part is not sympy.true]
        return cls(tuple(c for _, c in pairs if c), tuple(part for part, c in pairs if not c))

    def given(self, *constraints: Constraint) -> "Known":
        return replace(self, constraints=(*self.constraints, *constraints)) if constraints else self

    def along(self, *symbols: Any) -> "Known":
        return replace(self, smooth=self.smooth.union(symbols))

    def calling(self, symbol: Any, expr: Any) -> "Known":
        return replace(self, aliases={**self.aliases, symbol: expr.xreplace(self.aliases)})

    def holds(self, expr: Any, signs: Signs) -> bool:
        """Whether the sign of `expr` is one of `signs`; forks if that is not settled."""
        verdict = self.truth(Constraint(expr, signs))
        if verdict is None:
            raise Fork(Constraint(expr.xreplace(self.aliases), signs))
        return verdict

    def sign(self, expr: Any) -> int:
        return 1 if self.holds(expr, POSITIVE) else 0 if self.holds(expr, ZERO) else -1

    def truth(self, constraint: Constraint) -> bool | None:
        expr = constraint.expr.xreplace(self.aliases) if self.aliases else constraint.expr
        possible = self.signs(expr)
        if possible <= constraint.signs or not possible & constraint.signs:
            return possible <= constraint.signs
        for side in (Constraint(expr, constraint.signs), Constraint(expr, ANY - constraint.signs)):
            if side not in self._seen:
                self._seen[side] = self._may_hold(side)
            if not self._seen[side]:
                return side.signs != constraint.signs
        return None

    def surely(self, expr: Any, signs: Signs) -> bool:
        """A quick test that never forks, and may miss."""
        return self.signs(expr.xreplace(self.aliases) if self.aliases else expr) <= signs

    def signs(self, expr: Any) -> Signs:
        """The signs that linear reasoning and the shape of `expr` leave possible."""
        if expr.is_number:
            return _sign_of_number(expr)
        if expr not in self._seen:
            deadline.check()
            self._seen[expr] = ANY
            possible = self._by_shape(expr)
            if 0 in possible and self._is_rarely_zero(expr):
                possible -= ZERO
            self._seen[expr] = possible
            if len(possible) > 1:
                self._seen[expr] = self._by_rows(expr, possible)
        signs: Signs = self._seen[expr]
        return signs

    def extent(self, symbol: Any) -> tuple[Fraction | None, Fraction | None]:
        return linear.extent(self._rows(self._about(symbol), symbol), symbol)

    def _by_shape(self, expr: Any) -> Signs:
        if expr.is_Symbol:
            ruled_out = {-1: expr.is_negative, 0: expr.is_zero, 1: expr.is_positive}
            return frozenset(sign for sign, answer in ruled_out.items() if answer is not False)
        if expr.is_Mul:
            found = POSITIVE
            for part in expr.args:
                found = frozenset(a * b for b in self.signs(part) for a in found)
            return found
        if expr.is_Add:
            return self._of_sum(expr)
        if expr.is_Pow:
            return self._of_power(*expr.args)
        if isinstance(expr, sympy.exp | sympy.cosh | Phi):
            return POSITIVE
        if type(expr) in _SAME_SIGN:
            return self.signs(expr.args[0] - _SAME_SIGN[type(expr)])
        if type(expr) in _COUNTS and all(self.surely(a, NOT_NEGATIVE) for a in expr.args):
            full = len(expr.args) == 1 or self.surely(expr.args[0] - expr.args[1], NOT_NEGATIVE)
            return POSITIVE if full else NOT_NEGATIVE if expr.args[0].is_integer else ANY
        return NOT_NEGATIVE if isinstance(expr, sympy.Abs) else ANY

    def _of_sum(self, expr: Any) -> Signs:
        if all(_is_plain(term.as_coeff_Mul()[1]) for term in expr.args):
            return ANY
        each = [self.signs(term) for term in expr.args]
        for side in (POSITIVE, NEGATIVE):
            if all(signs <= side | ZERO for signs in each):
                return side if side in each else side | ZERO
        if sympy.count_ops(expr) < 80 and not _has_high_power(expr):
            factored = polynomials.tidy(expr)
            if not factored.is_Add:
                return self.signs(factored)
        return ANY

    def _of_power(self, base: Any, exponent: Any) -> Signs:
        found = self.signs(base)
        if exponent.is_negative:
            found -= ZERO
        if exponent.is_even or (exponent.is_Rational and exponent.q > 1):
            return frozenset(map(abs, found))
        if exponent.is_odd:
            return found
        return ANY if -1 in found else found | POSITIVE

    def _is_rarely_zero(self, expr: Any) -> bool:
        """Whether it varies with the smooth symbols, and so is zero only on a set of no length."""
        if self.smooth.isdisjoint(expr.free_symbols) or expr.has(*_FLAT):
            return False
        slopes: dict[Any, Any] = {}
        for term in sympy.Add.make_args(sympy.expand_mul(expr)):
            slope, curve = term.as_independent(*self.smooth, as_Add=False)
            slopes[curve] = slopes.get(curve, 0) + slope
        if not all(curve.is_polynomial(*self.smooth) for curve in slopes):
            return len(slopes) == 1 + (1 in slopes) and expr.free_symbols <= self.smooth
        return any(curve != 1 and self.surely(c, NOT_ZERO) for curve, c in slopes.items())

    def _about(self, expr: Any) -> list[Constraint]:
        """The constraints that are connected to `expr` through shared symbols."""
        symbols, found, rest = set(expr.free_symbols), [], list(self.constraints)
        while near := [c for c in rest if not symbols.isdisjoint(c.expr.free_symbols)]:
            found += near
            rest = [c for c in rest if c not in near]
            symbols.update(*[c.expr.free_symbols for c in near])
        return found

    def _rows(self, constraints: list[Constraint], expr: Any) -> list[linear.Row]:
        rows = [each for constraint in constraints for each in _rows_of(constraint)]
        pending, seen = linear.atoms([*rows, linear.row(expr, False)]), set()
        while pending:
            seen.add(atom := pending.pop())
            facts = [each for fact in self._facts(atom) for each in _rows_of(fact)]
            rows += facts
            pending |= linear.atoms(facts) - seen
        return rows

    def _facts(self, atom: Any) -> Iterator[Constraint]:
        if atom.is_number:
            near = sympy.Rational(str(atom.evalf(40)))
            yield Constraint(atom - near + abs(near) / 10**30, NOT_NEGATIVE)
            yield Constraint(near + abs(near) / 10**30 - atom, NOT_NEGATIVE)
            return
        yield Constraint(atom, self._by_shape(atom))
        if isinstance(atom, sympy.floor):
            yield Constraint(atom.args[0] - atom, NOT_NEGATIVE)
            yield Constraint(atom + 1 - atom.args[0], POSITIVE)
        elif isinstance(atom, sympy.exp):
            yield Constraint(atom - 1, self.signs(atom.args[0]))
        elif isinstance(atom, Phi):
            yield Constraint(1 - atom, POSITIVE)
        elif isinstance(atom, sympy.sin | sympy.cos):
            yield from (Constraint(1 - atom, NOT_NEGATIVE), Constraint(1 + atom, NOT_NEGATIVE))
        elif atom.is_Pow and self.surely(atom.base, NOT_NEGATIVE):
            sides = self.signs(atom.base - 1), self.signs(atom.exp)
            yield Constraint(atom - 1, frozenset(a * b for a in sides[0] for b in sides[1]))

    def _by_rows(self, expr: Any, possible: Signs) -> Signs:
        about = self._about(expr)
        rows = self._rows(about, expr)
        gaps = [c.expr for c in about if c.signs == NOT_ZERO]

        def fits(sign: int) -> bool:
            here = [*rows, *_rows_of(Constraint(expr, frozenset([sign])))]
            return linear.is_feasible(here) and all(
                any(linear.is_feasible([*here, linear.row(side, True)]) for side in (gap, -gap))
                for gap in gaps
            )

        return frozenset(filter(fits, possible))

    def _may_hold(self, constraint: Constraint) -> bool:
        """Asks the solver for real arithmetic, where linear reasoning is not the whole story."""
        about = [*self._about(constraint.expr), constraint]
        atoms = linear.atoms(linear.row(c.expr, False) for c in about)
        if not self.others and all(map(_is_plain, atoms)):
            return True
        if any(_has_high_power(c.expr) or sympy.count_ops(c.expr) > 150 for c in about):
            return True
        rare = self._is_rarely_zero
        relations = [
            Constraint(c.expr, c.signs - ZERO if len(c.signs) > 1 and rare(c.expr) else c.signs)
            for c in about
        ]
        try:
            with deadline.limited(_SECONDS_FOR_A_SIGN):
                return _point([*self.others, *[c.relation for c in relations]], False) is not None
        except Undecided:
            deadline.check()
            return True

    def points(self, symbols: Iterable[Any], count: int) -> list[dict[Any, Any]]:
        """Up to `count` different choices of values for the symbols that fit what is known."""
        conditions = [*self.others, *[c.relation for c in self.constraints]]
        symbols, found = sorted(symbols, key=str), []
        for turn in range(count):
            wishes = [abs(s) > Fraction(i + turn + 1, 7) for i, s in enumerate(symbols)]
            wishes += [sympy.Ne(s, old) for s in symbols for old in (1, *[p[s] for p in found])]
            point = _point([*conditions, *wishes], True) or _point(conditions, True)
            if point is not None:
                spare = {s: sympy.Integer(i + 2) for i, s in enumerate(symbols)}
                found.append(
                    {s: point.get(s, spare[s] * (-1 if s.is_nonpositive else 1)) for s in symbols}
                )
        return found


_SAME_SIGN = {
    sympy.log: 1, sympy.atan: 0, sympy.asin: 0, sympy.sinh: 0, sympy.tanh: 0,
    PhiInverse: sympy.S.Half,
}  # fmt: skip
_COUNTS = (sympy.gamma, sympy.factorial, sympy.binomial)
_FLAT = (sympy.floor, sympy.ceiling, sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise)


def _is_plain(atom: Any) -> bool:
    return bool(atom.is_Symbol or atom.is_number or isinstance(atom, sympy.floor))


def _has_high_power(expr: Any) -> bool:
    return any(power.exp.is_Integer and abs(power.exp) > 12 for power in expr.atoms(sympy.Pow))


def _rows_of(constraint: Constraint) -> Iterator[linear.Row]:
    if constraint.expr.is_number and not constraint.expr.is_finite:
        return
    for sign in (1, -1):
        if -sign not in constraint.signs:
            yield linear.row(sign * constraint.expr, 0 not in constraint.signs)


def _point(conditions: list[Any], tidy: bool) -> dict[Any, Any] | None:
    """The solver reads no assumptions, and SymPy drops a condition that they make true."""
    symbols = sorted(set().union(*[c.free_symbols for c in conditions]), key=sympy.default_sort_key)
    plain = {symbol: sympy.Symbol(f"s{i}") for i, symbol in enumerate(symbols)}
    stated = [condition.xreplace(plain) for condition in conditions]
    for symbol, name in plain.items():
        if (signs := Known().signs(symbol)) != ANY:
            stated.append(Constraint(name, signs).relation)
        if symbol.is_integer:
            stated.append(sympy.Contains(name, sympy.S.Integers))
    point = find_point(stated, tidy=tidy)
    return None if point is None else {s: point[name] for s, name in plain.items() if name in point}


def _sign_of_number(number: Any) -> Signs:
    if number.is_Rational or number in (sympy.oo, -sympy.oo):
        return frozenset([int(sympy.sign(number))])
    for digits in (15, 300, 3000):
        try:
            value = number.evalf(15, maxn=digits + 50, strict=True)
        except sympy.PrecisionExhausted:
            if _vanishes(number):
                return ZERO
            continue
        if not value.is_real:
            raise Undecided(f"A step of the algebra led to {number}, which is not a real number.")
        return frozenset([int(sympy.sign(value))])
    raise Undecided(f"No method here settles whether {number} is zero.")


def _vanishes(number: Any) -> bool:
    folded = number.replace(Phi, lambda z: 1 - Phi(-z) if z.is_negative else Phi(z))
    expanded = sympy.expand_log(sympy.numer(sympy.together(folded)).expand(), factor=True)
    return bool(expanded.expand() == 0)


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


def whole_numbers(known: Known, symbol: Any) -> range | None:
    """The whole values that `symbol` may take, if they lie between two numbers."""
    low, high = known.extent(symbol)
    return None if low is None or high is None else range(math.ceil(low), math.floor(high) + 1)
