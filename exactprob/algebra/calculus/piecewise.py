"""Joins the results of separate cases into one formula with as few branches as it can."""

from collections.abc import Callable, Sequence

import sympy
from sympy import Expr

from exactprob.algebra.calculus import fourier_motzkin
from exactprob.algebra.calculus.constraints import (
    ANY,
    NOT_ZERO,
    POSITIVE,
    RELATIONS,
    ZERO,
    Constraint,
    Signs,
)
from exactprob.algebra.calculus.factorials import size
from exactprob.algebra.calculus.known import Known, cases
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.algebra.kinds import Condition

Case = tuple[Constraint, ...]

_MOST_WIDENED = 40


def by_cases(work: Callable[[Known], Expr | None], known: Known) -> tuple[Expr | None, Condition]:
    """The formula that `work` gives, and the condition for that; elsewhere it gives None.

    The formula is None if that is so everywhere. Where `work` gives nan, the condition fails too,
    and no branch of the formula applies.
    """
    results = cases(work, known)
    valued = [(case, v) for case, v in results if v is not None and v is not sympy.nan]
    found = [(case, simplified(v, known.given(*case))) for case, v in valued]
    if len(results) == 1 or not found:
        return (found[0][1], sympy.true) if found else (None, sympy.false)
    groups: dict[Expr, list[Case]] = {}
    spellings: dict[Expr, Expr] = {}
    for case, value in found:
        value = _shared(case, value, found, known)
        general = simplified(value, known)
        spelling = spellings.setdefault(general, min(general, value, key=size))
        groups.setdefault(spelling, []).append(case)
    void = [case for case, value in results if value is sympy.nan]
    missing = [case for case, value in results if value is None]
    defined = condition_of([case for case, _ in found], [*missing, *void], known)
    last = sympy.S.Zero if sympy.S.Zero in groups else list(groups)[-1]

    def where(value: Expr) -> Condition:
        others = [case for other in groups if other != value for case in groups[other]]
        return condition_of(groups[value], [*others, *void], known)

    branches = [(value, where(value)) for value in groups if value != last]
    return sympy.Piecewise(*branches, (last, where(last) if void else True)), defined


def _shared(case: Case, value: Expr, found: list[tuple[Case, Expr]], known: Known) -> Expr:
    """On a boundary, the formula of a wider case if it has the right value there."""
    at = _pinned(case, known)
    if not at:
        return value
    value = simplified(value.xreplace(at), known.given(*case))
    for other, formula in sorted(found, key=lambda pair: pair[1].is_number):
        if len(_pinned(other, known)) < len(at) and not _gains_a_pole(formula, at, known):
            there = formula.xreplace(at)
            is_finite = there.is_finite is not False and not there.has(sympy.nan, sympy.zoo)
            if there == value or (is_finite and simplified(there - value, known) == 0):
                return formula
    return value


def _gains_a_pole(formula: Expr, at: dict[Expr, Expr], known: Known) -> bool:
    """(n - 1) q^(n - 2) is 0 at n = 1, but has no value there if q is 0."""
    return any(
        power.exp.has(*at)
        and power.exp.xreplace(at).is_negative
        and not known.surely(power.base.xreplace(at), NOT_ZERO)
        for power in formula.atoms(sympy.Pow)
    )


def _pinned(case: Case, known: Known) -> dict[Expr, Expr]:
    """The values of the symbols, and of the floors, that the case leaves no choice about."""
    here, at = known.given(*case), {}
    for atom in fourier_motzkin.atoms(fourier_motzkin.row(c.expr, False) for c in case):
        low, high = here.extent(atom) if atom.free_symbols else (None, None)
        if low is not None and low == high:
            at[atom] = sympy.Rational(low.numerator, low.denominator)
    for constraint in case:
        expr = constraint.expr.xreplace(at)
        if expr.free_symbols and here.surely(constraint.expr, ZERO):
            for atom in [*expr.atoms(sympy.floor), *sorted(expr.free_symbols, key=str)]:
                slope = expr.coeff(atom)
                if slope.is_Rational and slope and not (rest := expr - slope * atom).has(atom):
                    at = {k: v.xreplace({atom: -rest / slope}) for k, v in at.items()}
                    at[atom] = -rest / slope
                    break
    return at


def condition_of(inside: Sequence[Case], outside: Sequence[Case], known: Known) -> Condition:
    """A short condition that holds in each case `inside`, and in none `outside`."""
    wide: list[Case] = []
    for case in inside:
        if any(all(known.given(*case).truth(c) for c in other) for other in wide):
            continue
        case = tuple(_joined(_without_quotients(case, known)))
        few = len(inside) + len(outside) <= _MOST_WIDENED
        for constraint in case if few and all(_has_a_value(c.expr, known) for c in case) else ():
            fewer = tuple(c for c in case if c != constraint)
            expr, signs = constraint
            looser = [(*fewer, Constraint(expr, signs | {s})) for s in (0, -1, 1) if s not in signs]
            for wider in (fewer, *looser) if len(signs) == 1 else (fewer,):
                if not any(_overlap(wider, other, known) for other in outside):
                    case = wider
                    break
        wide = [w for w in wide if not all(known.given(*w).truth(c) for c in case)] + [case]
    return sympy.Or(*[sympy.And(*map(relation, _joined(case))) for case in wide])


def _without_quotients(case: Case, known: Known) -> Case:
    """With a > 0, 1/a < 2 is 1 < 2a, which can be tested at a = 0 too."""
    found: list[Constraint] = []
    for expr, signs in case:
        poles = [p.base for p in expr.atoms(sympy.Pow) if p.exp.is_Integer and p.exp < 0]
        if not all(known.surely(base, NOT_ZERO) for base in poles):
            above, below = sympy.fraction(sympy.together(expr))
            sides = known.given(*found).signs(below) - ZERO
            found.append(Constraint(below, sides or NOT_ZERO))
            expr = sympy.expand_mul(above * (min(sides) if len(sides) == 1 else below), deep=False)
        found.append(Constraint(expr, signs))
    return tuple(constraint for constraint in found if constraint.expr.free_symbols)


def _has_a_value(expr: Expr, known: Known) -> bool:
    """Whether it needs no other constraint to keep it real and finite."""
    powers = [p for p in expr.atoms(sympy.Pow) if not (p.exp.is_integer and p.exp.is_positive)]
    inner = [part.args[0] for part in (*powers, *expr.atoms(sympy.log))]
    return not expr.has(sympy.asin) and all(known.surely(part, POSITIVE) for part in inner)


def _overlap(first: Case, second: Case, known: Known) -> bool:
    if any(constraint.opposite in first for constraint in second):
        return False
    known = known.given(*first)
    for constraint in second:
        if known.truth(constraint) is False:
            return False
        known = known.given(constraint)
    return True


def _joined(case: Case) -> list[Constraint]:
    signs: dict[Expr, Signs] = {}
    for expr, allowed in case:
        signs[expr] = signs.get(expr, ANY) & allowed
    return [Constraint(*item) for item in signs.items()]


def relation(constraint: Constraint) -> Condition:
    """A constraint as one would write it: t > 2, a < b, or k being a whole number."""
    expr, signs = constraint
    for part in expr.atoms(sympy.floor):
        if expr in (part.args[0] - part, part - part.args[0]):
            whole = sympy.Contains(part.args[0], sympy.S.Integers)
            return whole if 0 in signs else ~whole
    constant, moving = expr.as_independent(*expr.free_symbols, as_Add=True)
    scale, rest = moving.as_content_primitive()
    if all(term.could_extract_minus_sign() for term in sympy.Add.make_args(rest)):
        scale, rest, signs = -scale, -rest, frozenset(-sign for sign in signs)
    against = sympy.Add(*[t for t in sympy.Add.make_args(rest) if t.could_extract_minus_sign()])
    return RELATIONS[signs](rest - against, -against - constant / scale)
