"""Minimises a formula in the signs of polynomials, as a short disjunction of conjunctions."""

from collections.abc import Sequence

from exactprob.algebra.kinds import Condition
from exactprob.algebra.semialgebraic import sign_formulas as fm
from exactprob.algebra.semialgebraic.projection import implicant
from exactprob.algebra.semialgebraic.satisfiability import is_empty, loose_point
from exactprob.algebra.semialgebraic.sign_formulas import Factor, Formula, Signs
from exactprob.algebra.semialgebraic.translation import Ring


def simplest(condition: Condition, context: Sequence[Condition]) -> Condition:
    """A SymPy condition as simply as it can be put where those of `context` hold."""
    ring = Ring([condition, *context])
    known = fm.all_of(*map(ring.formula, context))
    return ring.condition(shortest(ring, ring.formula(condition), known))


def shortest(ring: Ring, formula: Formula, context: Formula = fm.TRUE) -> Formula:
    """An equivalent wherever `context` holds: signs that always hold, and a choice of cubes."""
    if is_empty(ring, context, formula):
        return fm.FALSE
    hull = _hull(ring, formula, context)
    within = fm.all_of(context, fm.cube(hull))
    outside = fm.all_of(within, fm.negation(formula))
    cubes: list[Formula] = []
    while point := loose_point(ring, fm.all_of(within, *map(fm.negation, cubes), formula)):
        cubes.append(fm.cube(_widened(ring, implicant(formula, point), outside)))
    for cube in list(cubes):
        if is_empty(ring, within, cube, *[fm.negation(other) for other in cubes if other != cube]):
            cubes.remove(cube)
    choice = fm.some_of(*cubes)
    kept = _widened(ring, hull, fm.all_of(context, choice, fm.negation(formula)))
    return fm.all_of(fm.cube(kept), choice)


def _hull(ring: Ring, formula: Formula, context: Formula) -> dict[Factor, Signs]:
    """The signs that each of the formula's factors can have."""
    stated = fm.literals(formula)
    seen: dict[Factor, Signs] = {f: Signs() for f in fm.factors(formula) if f not in stated}
    for factor in seen:
        while unseen := fm.ANY - seen[factor]:
            point = loose_point(ring, fm.all_of(context, formula, fm.sign(unseen, factor)))
            if point is None:
                break
            for other in seen:
                seen[other] |= {point.sign(other.poly)}
    return stated | {factor: signs for factor, signs in seen.items() if signs != fm.ANY}


def _widened(ring: Ring, signs: dict[Factor, Signs], avoiding: Formula) -> dict[Factor, Signs]:
    """Drops signs, longest first, and weakens the rest, so long as `avoiding` is missed."""
    signs = dict(signs)
    for factor in sorted(signs, key=_length, reverse=True):
        fewer = {other: allowed for other, allowed in signs.items() if other != factor}
        if is_empty(ring, avoiding, fm.cube(fewer)):
            signs = fewer
    for factor, allowed in list(signs.items()):
        for wider in (allowed | fm.ZERO, fm.NONZERO) if allowed < fm.NONZERO else ():
            if not is_empty(ring, avoiding, fm.cube(signs | {factor: wider})):
                continue
            opposite = fm.sign(fm.flipped(allowed), factor)
            if wider != fm.NONZERO or not is_empty(ring, avoiding, opposite):
                signs[factor] = wider
                break
    return signs


def _length(factor: Factor) -> tuple[int, int, int]:
    return int(factor.poly.total_degree()), len(factor.degrees), len(factor.poly)
