"""The values of some unknowns at which the others can meet a formula.

One point after another is widened to a cube, a conjunction of signs that lies wholly in the
projection, until the cubes cover it. This is model-based projection, with Fourier and Motzkin's
elimination for linear unknowns and Lazard's cylindrical decomposition for the rest.
"""

import itertools
from collections.abc import Iterable, Set
from dataclasses import dataclass

from exactprob.algebra import costly, deadline
from exactprob.algebra.semialgebraic import sign_formulas as fm
from exactprob.algebra.semialgebraic.presolve import presolved
from exactprob.algebra.semialgebraic.samples import Sample, sign_of
from exactprob.algebra.semialgebraic.satisfiability import loose_point
from exactprob.algebra.semialgebraic.sign_formulas import Factor, Formula, Known, Poly, Signs
from exactprob.algebra.semialgebraic.translation import Ring
from exactprob.errors import Undecided

_MOST_PAIRS = 16
_LARGEST_RESULTANT = 20_000
_MOST_FACTORS = 60


def projected(ring: Ring, formula: Formula, kept: Set[int]) -> Formula:
    """An equivalent of "there are values of the other unknowns such that `formula`"."""
    formula, _ = presolved(formula, ring.movable - kept)
    own = [part for part in fm.conjuncts(formula) if fm.unknowns(part) <= kept]
    if len(own) == len(fm.conjuncts(formula)):
        return formula
    known = fm.literals(fm.all_of(*own))
    rest = fm.all_of(*[part for part in fm.conjuncts(formula) if part not in own])
    cubes: list[Formula] = []
    while point := loose_point(ring, fm.all_of(formula, *map(fm.negation, cubes))):
        signs = without_linear(ring, implicant(rest, point), point, kept, known)
        if not all(factor.degrees.keys() <= kept for factor in signs):
            signs = _cell(ring, signs, point, kept)
        cubes.append(fm.cube(signs))
    return fm.simplified(fm.all_of(*own, fm.some_of(*cubes)))


def implicant(formula: Formula, point: Sample) -> dict[Factor, Signs]:
    """Signs that hold at the point and imply the formula, which must hold there."""
    return fm.literals(_implying(formula, point))


def _implying(formula: Formula, point: Sample) -> Formula:
    if isinstance(formula, fm.All):
        return fm.all_of(*[_implying(part, point) for part in formula.parts])
    if isinstance(formula, fm.Some):
        options = [_implying(part, point) for part in formula.parts if point.meets(part)]
        return min(options, key=lambda cube: [*fm.literals(cube).values()].count(fm.ZERO))
    if len(formula.factors) == 1:
        return formula
    signs = [point.sign(factor.poly) for factor in formula.factors]
    if 0 in signs:
        spare = signs.index(0)
        signs = [sign or 1 for sign in signs]
        if (-1) ** signs.count(-1) not in formula.allowed:
            signs[spare] = -1
    weak = formula.allowed & fm.ZERO
    return fm.cube({f: Signs([s]) | weak for f, s in zip(formula.factors, signs, strict=True)})


def without_linear(
    ring: Ring, signs: Known, point: Sample, kept: Set[int], known: Known
) -> dict[Factor, Signs]:
    """The cube, with each unknown removed that is not kept and in which it is linear."""
    signs = dict(signs)
    while True:
        deadline.check()
        present = {i for factor in signs for i in factor.degrees} - kept - ring.whole
        costs = [(cost, i) for i in present if (cost := _cost(signs, i)) is not None]
        if not costs:
            return signs
        step = _eliminated(signs, min(costs)[1], point)
        signs = implicant(fm.simplified(fm.all_of(step), known), point)


def _cost(signs: Known, unknown: int) -> tuple[int, ...] | None:
    degrees = {factor: factor.degrees[unknown] for factor in signs if unknown in factor.degrees}
    equations = [f for f, degree in degrees.items() if degree == 1 and signs[f] == fm.ZERO]
    if not equations and max(degrees.values()) > 1:
        return None
    slopes = [int(f.poly.derivative(unknown).total_degree()) for f in equations or degrees]
    return (min(slopes), 0, len(degrees)) if equations else (max(slopes), 1, len(degrees))


@dataclass(frozen=True)
class _Bound:
    """slope * x + shift is above zero, or at it unless `strict`."""

    shift: Poly
    slope: Poly
    strict: bool


def _eliminated(signs: Known, unknown: int, point: Sample) -> Formula:
    involved = [factor for factor in signs if unknown in factor.degrees]
    equations = [f for f in involved if signs[f] == fm.ZERO and f.degrees[unknown] == 1]
    if equations:
        equation = min(equations, key=lambda f: f.poly.derivative(unknown).total_degree())
        shift, slope = fm.coefficients(equation.poly, unknown)
        rest = fm.cube({factor: signs[factor] for factor in signs if factor != equation})
        if point.sign(slope):
            solved = fm.substituted(rest, unknown, -shift, slope)
            return fm.all_of(fm.sign(fm.NONZERO, slope), solved)
        return fm.all_of(fm.sign(fm.ZERO, slope), fm.sign(fm.ZERO, shift), rest)
    parts = [fm.cube({factor: signs[factor] for factor in signs if factor not in involved})]
    sides: dict[int, list[_Bound]] = {1: [], -1: [], 0: []}
    for factor in involved:
        allowed = signs[factor]
        side = point.sign(factor.poly) if allowed == fm.NONZERO else sum(allowed)
        shift, slope = fm.coefficients(side * factor.poly, unknown)
        bound = _Bound(shift, slope, 0 not in allowed)
        sides[point.sign(bound.slope)].append(bound)
        parts.append(fm.sign(Signs([point.sign(bound.slope)]), bound.slope))
    parts += [_above_zero(bound.shift, bound.strict) for bound in sides[0]]
    return fm.all_of(*parts, *_compatible(sides[1], sides[-1], point))


def _compatible(lowers: list[_Bound], uppers: list[_Bound], point: Sample) -> list[Formula]:
    """Each lower bound is below each upper one; if they are many, by way of the greatest."""
    found = []
    if len(lowers) * len(uppers) > _MOST_PAIRS:
        best = lowers[0]
        for other in lowers:
            lead = sign_of(point.value(other.slope * best.shift - best.slope * other.shift))
            best = other if lead > 0 or (lead == 0 and other.strict) else best
        found = [
            _above_zero(best.slope * b.shift - b.slope * best.shift, b.strict and not best.strict)
            for b in lowers
        ]
        lowers = [best]
    return found + [
        _above_zero(low.slope * up.shift - up.slope * low.shift, low.strict or up.strict)
        for low in lowers
        for up in uppers
    ]


def _above_zero(poly: Poly, strict: bool) -> Formula:
    return fm.sign(fm.POSITIVE if strict else fm.NONNEGATIVE, poly)


def _cell(ring: Ring, signs: Known, point: Sample, kept: Set[int]) -> dict[Factor, Signs]:
    """With its derivatives' signs, a polynomial's sign picks out one interval (Thom's lemma)."""
    pending, found = set(shadow(ring, signs, kept)), set()
    for unknown in sorted(kept):
        level: set[Factor] = set()
        while new := {factor for factor in pending if unknown in factor.degrees} - level:
            level |= new
            pending.update(*[fm.factors_of(factor.poly.derivative(unknown)) for factor in new])
        found |= level
        pending -= level
        if any(len(factor.degrees) > 1 for factor in level):
            pending |= _critical(level, unknown)
    return {factor: Signs([point.sign(factor.poly)]) for factor in sorted(found)}


def shadow(ring: Ring, factors: Iterable[Factor], kept: Set[int]) -> set[Factor]:
    """Polynomials in the kept unknowns, between whose zeros the same signs can be had above."""
    current = set(factors)
    while others := {i for factor in current for i in factor.degrees} - kept:
        if others & ring.whole:
            raise _too_hard()
        unknown = min(others, key=lambda i: (sum(f.degrees.get(i, 0) ** 2 for f in current), i))
        level = {factor for factor in current if unknown in factor.degrees}
        current = current - level | _critical(level, unknown)
    return current


def _critical(level: set[Factor], unknown: int) -> set[Factor]:
    """Lazard's projection: where roots in `unknown` appear, vanish or cross."""
    if len(level) > _MOST_FACTORS:
        raise _too_hard()
    polys = []
    for factor in level:
        parts = [c for c in fm.coefficients(factor.poly, unknown) if not c.is_zero()]
        polys += [parts[0], parts[-1]]
    for a, b in itertools.combinations_with_replacement(level, 2):
        deadline.check()
        size = len(a.poly) * len(b.poly) * (a.degrees[unknown] * b.degrees[unknown]) ** 2
        if size > _LARGEST_RESULTANT:
            raise _too_hard()
        other = b.poly.derivative(unknown) if a == b else b.poly
        polys.append(costly.resultant(a.poly, other, unknown))
    return {factor for poly in polys for factor in fm.factors_of(poly)}


def _too_hard() -> Undecided:
    return Undecided(
        "These polynomial conditions are beyond the methods here.\n"
        "Put numbers for some symbols, or state more of the probabilities."
    )
