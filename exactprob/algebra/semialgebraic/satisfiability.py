"""Finds a point where a formula holds: by simple guesses, then by z3, and then a tidier one."""

import contextlib
import random
from collections.abc import Iterator
from fractions import Fraction

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.semialgebraic import nlsat
from exactprob.algebra.semialgebraic import sign_formulas as fm
from exactprob.algebra.semialgebraic.presolve import presolved, restored
from exactprob.algebra.semialgebraic.samples import Sample, fmpq
from exactprob.algebra.semialgebraic.sign_formulas import Formula
from exactprob.algebra.semialgebraic.translation import Ring
from exactprob.errors import Undecided

_SIMPLE = [*map(sympy.Rational, ["1/2", "1/4", "3/4", "1/3", "2/3", "1", "0", "2", "-1", "1/5"])]
_GUESSES = 24
_TIDYING_STEPS = 4_000
_LOOSE_TRIES = 12


def loose_point(ring: Ring, formula: Formula) -> Sample | None:
    """A point of the formula, at which loose unknowns may be off their true values."""
    reduced, steps = presolved(formula, ring.movable)
    point = _solved(ring, reduced)
    return point and restored(point, steps)


def is_empty(ring: Ring, *parts: Formula) -> bool:
    """True only if the parts never hold together."""
    return _solved(ring, presolved(fm.all_of(*parts), ring.movable)[0]) is None


def true_point(ring: Ring, formula: Formula, *, tidy: bool = True) -> Sample | None:
    """A point at which every unknown has its true value, checked against the formula."""
    inside = {ring.index[s] for i in ring.loose for s in ring.unknowns[i].free_symbols}
    movable = ring.movable - inside
    reduced, steps = presolved(formula, movable)
    if (first := _solved(ring, reduced)) is None:
        return None
    for candidate in _candidates(ring, reduced, first):
        shapes = [(reduced, steps)]
        if ring.loose and candidate.meets(reduced):
            # What equals a loose unknown at the candidate has to follow it to its true value.
            signs = {f: fm.Signs([candidate.sign(f.poly)]) for f in fm.factors(reduced)}
            tight, more = presolved(fm.cube(signs), movable)
            shapes.insert(0, (tight, steps + more))
        for shape, solved in shapes:
            is_worth = (tidy or ring.loose) and candidate.meets(shape)
            tidied = _tidied(ring, shape, candidate) if is_worth else candidate
            point = _with_true_functions(ring, tidied)
            if point and point.meets(shape) and (point := restored(point, solved)).meets(formula):
                return point
    names = ", ".join(str(ring.unknowns[i]) for i in sorted(ring.loose))
    raise Undecided(f"No method here settles these conditions on {names}.\nGive symbols values.")


def _candidates(ring: Ring, formula: Formula, point: Sample) -> Iterator[Sample]:
    yield point
    yield from _guesses(ring, formula)
    for _ in range(_LOOSE_TRIES):
        others = fm.negation(fixing(ring, point, fm.unknowns(formula) & ring.symbols))
        if (other := _solved(ring, formula := fm.all_of(formula, others))) is None:
            return
        yield (point := other)


def fixing(ring: Ring, point: Sample, unknowns: set[int]) -> Formula:
    """Says that those of `unknowns` that are rational at the point keep their values."""
    rational = [i for i in sorted(unknowns) if point.values[i].is_Rational]
    return fm.all_of(*[_equals(ring, i, point.values[i]) for i in rational])


def _equals(ring: Ring, unknown: int, value: sympy.Rational) -> Formula:
    return fm.sign(fm.ZERO, ring.context.gen(unknown) - fmpq(value))


def _with_true_functions(ring: Ring, point: Sample) -> Sample | None:
    if not ring.loose:
        return point
    symbols = {ring.unknowns[i]: point.values[i] for i in ring.symbols}
    loose = {i: ring.unknowns[i] for i in ring.loose}
    # The variable of a limit is bound, and takes no value.
    values = {
        i: term.xreplace({x: symbols[x] for x in symbols.keys() & term.free_symbols}).doit()
        for i, term in loose.items()
    }
    return point.but(values) if all(value.is_real for value in values.values()) else None


def _solved(ring: Ring, formula: Formula) -> Sample | None:
    if formula == fm.FALSE:
        return None
    for guess in _guesses(ring, formula):
        if guess.meets(formula):
            return guess
    values = nlsat.solution(formula, ring.whole)
    return None if values is None else next(_guesses(ring, fm.TRUE)).but(values)


def _guesses(ring: Ring, formula: Formula) -> Iterator[Sample]:
    """Many values that have to add up to less than 1 need small ones, so the scale varies."""
    chance = random.Random(0)
    for turn in range(1 if fm.ZERO in fm.literals(formula).values() else _GUESSES):
        parts = (2, 4, 3, 6, 10, 20)[turn % 6]
        most = 1 if turn < 6 else parts - 1 if turn < 18 else 2
        whole, part = sympy.Integer(1 if turn < 18 else parts**2), sympy.Rational(1, parts)
        yield Sample({
            i: chance.randint(1, most) * (whole if i in ring.whole else part) for i in ring.unknowns
        })  # fmt: skip


def _tidied(ring: Ring, formula: Formula, point: Sample) -> Sample:
    """Fixes one unknown after another at the simplest value that still leaves a solution."""
    with contextlib.suppress(deadline.OutOfTime), deadline.effort(_TIDYING_STEPS):
        for unknown in sorted(fm.unknowns(formula) & (ring.symbols | ring.whole)):
            values = _simpler(point.values[unknown], unknown in ring.whole)
            moved = (point.but({unknown: value}) for value in values[: len(_SIMPLE)])
            better = next((other for other in moved if other.meets(formula)), None)
            for value in values if better is None else ():
                better = loose_point(ring, fm.all_of(formula, _equals(ring, unknown, value)))
                if better is not None:
                    break
            point = better or point
            formula = fm.all_of(formula, fixing(ring, point, {unknown}))
    return point


def typical_point(ring: Ring, formula: Formula) -> Sample | None:
    """A point with unusual values wherever there is a choice, so that little holds by accident."""
    reduced, steps = presolved(formula, ring.movable)
    point, chance = _solved(ring, reduced), random.Random(0)
    if point is None:
        return None
    for unknown in sorted(ring.symbols):
        here = point.values[unknown]
        for reach in (101, -103, 1009, -1013, 100_003, -100_019) if here.is_Rational else ():
            value = here + sympy.Rational(chance.randint(5, 20), reach)
            moved = point.but({unknown: value})
            pinned = fm.all_of(reduced, _equals(ring, unknown, value))
            if better := moved if moved.meets(reduced) else loose_point(ring, pinned):
                point = better
                break
        reduced = fm.all_of(reduced, fixing(ring, point, {unknown}))
    return restored(point, steps)


def _simpler(value: sympy.Expr, whole: bool) -> list[sympy.Rational]:
    """Values worth trying in place of `value`, simplest first."""
    if value in _SIMPLE or (value.is_Rational and _size(value) <= 11):
        return []
    exact = value if value.is_Rational else sympy.Rational(value.evalf(20))
    near = [Fraction(exact.p, exact.q).limit_denominator(10**k) for k in (1, 2, 3)]
    near += [Fraction(1, 10**k) for k in (1, 2, 3)]
    return [
        other
        for other in dict.fromkeys([*_SIMPLE, *map(sympy.Rational, near)])
        if (not value.is_Rational or _size(other) < _size(value)) and (other.q == 1 or not whole)
    ]


def _size(value: sympy.Rational) -> int:
    return int(abs(value.p) + value.q)
