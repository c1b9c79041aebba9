"""Picks the branch of each condition, absolute value, maximum and piecewise part."""

from collections.abc import Collection

import sympy
from sympy import Expr, Symbol

from exactprob.algebra.booleans import CHOICES
from exactprob.algebra.calculus.constraints import (
    NOT_NEGATIVE,
    NOT_ZERO,
    POSITIVE,
    Constraint,
    constraint_of,
)
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.kinds import Condition
from exactprob.errors import Undecided

_PARTIAL = (sympy.log, sympy.asin, sympy.acos)
_BRANCHING = (*CHOICES, sympy.ceiling, sympy.Mod)


class NotReal(Exception):
    """An expression has no real value in the case at hand."""


def is_true(condition: Condition, known: Known, watched: Collection[Symbol] = ()) -> bool:
    """Whether a SymPy condition holds; forks where that is not settled."""
    if condition in (sympy.true, sympy.false):
        return bool(condition)
    if (constraint := constraint_of(condition)) is not None:
        if (each := _for_each_option(constraint)) is not None:
            return is_true(each, known, watched)
        constraint = Constraint(resolved(constraint.expr, known, watched), constraint.signs)
        found = by_floor(constraint, known, watched) if watched else None
        return known.holds(*constraint) if found is None else found
    if isinstance(condition, sympy.And | sympy.Or):
        join = all if isinstance(condition, sympy.And) else any
        # Parts that divide or take roots come last, after the parts that may guard them.
        parts = sorted(condition.args, key=lambda part: part.has(sympy.Pow, *_PARTIAL))
        return join(is_true(part, known, watched) for part in parts)
    if isinstance(condition, sympy.Not):
        return not is_true(condition.args[0], known, watched)
    if isinstance(condition, sympy.ITE):
        test, then, otherwise = condition.args
        return is_true(then if is_true(test, known, watched) else otherwise, known, watched)
    raise Undecided(f"No method here works with the condition {condition}.")


def _for_each_option(constraint: Constraint) -> Condition | None:
    """max(x, y) < c as x < c and y < c, which needs no comparison of x with y."""
    for term in sympy.Add.make_args(constraint.expr):
        slope, part = term.as_coeff_Mul()
        if isinstance(part, sympy.Max | sympy.Min):
            side = int(sympy.sign(slope)) * (1 if isinstance(part, sympy.Max) else -1)
            gaps = [side * (constraint.expr - term + slope * option) for option in part.args]
            above = sympy.Or(*[sympy.Gt(gap, 0) for gap in gaps])
            reaches = sympy.Or(*[sympy.Ge(gap, 0) for gap in gaps])
            where = {side: above, 0: reaches & ~above, -side: ~reaches}
            return sympy.Or(*[where[sign] for sign in sorted(constraint.signs)])
    return None


def by_floor(constraint: Constraint, known: Known, symbols: Collection[Symbol]) -> bool | None:
    """Whether it holds, if the symbols come only in one floor(u): that is a question about u."""
    shift, moving = constraint.expr.as_independent(*symbols, as_Add=True)
    slope, part = moving.as_coeff_Mul()
    if not isinstance(part, sympy.floor):
        return None
    wanted = {sign * int(sympy.sign(slope)) for sign in constraint.signs}
    for side, end in (-1, -sympy.floor(shift / slope)), (0, sympy.floor(-shift / slope) + 1):
        matters = (side in wanted) != (side + 1 in wanted)
        if matters and not known.holds(part.args[0] - end, NOT_NEGATIVE):
            return side in wanted
    return 1 in wanted


def resolved(expr: Expr, known: Known, watched: Collection[Symbol] = ()) -> Expr:
    """`expr` as one formula. Raises NotReal where a part in the `watched` symbols has no value."""
    if not expr.args or not (watched or expr.has(*_BRANCHING)):
        return expr
    if isinstance(expr, sympy.Piecewise):
        for value, condition in expr.args:
            if is_true(condition, known, watched):
                return resolved(value, known, watched)
        raise NotReal
    parts = []
    for part in sorted(expr.args, key=lambda p: not p.is_Piecewise) if expr.is_Mul else expr.args:
        parts.append(resolved(part, known, watched))
        if expr.is_Mul and parts[-1] == 0:
            return parts[-1]
    if not parts[0].free_symbols.isdisjoint(watched) and not _is_real(expr, parts, known):
        raise NotReal
    if isinstance(expr, _BRANCHING):
        return _branch(expr, parts, known)
    rebuilt = expr if tuple(parts) == expr.args else expr.func(*parts)
    if rebuilt.has(sympy.zoo, sympy.nan):
        raise NotReal
    # SymPy writes the root of a square as an absolute value.
    return resolved(rebuilt, known) if rebuilt is not expr else rebuilt


def _is_real(expr: Expr, parts: list[Expr], known: Known) -> bool:
    x = parts[0]
    if isinstance(expr, sympy.log):
        return known.holds(x, POSITIVE)
    if isinstance(expr, _PARTIAL):
        return known.holds(1 - x, NOT_NEGATIVE) and known.holds(1 + x, NOT_NEGATIVE)
    if expr.is_Pow and not parts[1].is_integer and not known.holds(x, NOT_NEGATIVE):
        return False
    if not expr.is_Pow or known.surely(parts[1], NOT_NEGATIVE):
        return True
    return known.holds(x, NOT_ZERO) or known.holds(parts[1], NOT_NEGATIVE)


def _branch(expr: Expr, parts: list[Expr], known: Known) -> Expr:
    x = parts[0]
    if isinstance(expr, sympy.Abs):
        return x if known.holds(x, NOT_NEGATIVE) else -x
    if isinstance(expr, sympy.sign):
        return sympy.Integer(known.sign(x))
    if isinstance(expr, sympy.ceiling):
        return -sympy.floor(-x)
    if isinstance(expr, sympy.Mod):
        return x - parts[1] * sympy.floor(x / parts[1])
    return extreme(parts, 1 if isinstance(expr, sympy.Max) else -1, known)


def extreme(options: list[Expr], direction: int, known: Known) -> Expr:
    """The greatest option if `direction` is 1, and the least if it is -1."""

    def beats(a: Expr, b: Expr) -> bool:
        return known.surely(direction * (a - b), NOT_NEGATIVE)

    kept: list[Expr] = []
    for option in options:
        if not any(beats(other, option) for other in kept):
            kept = [*[other for other in kept if not beats(option, other)], option]
    best = kept[0]
    for option in kept[1:]:
        best = best if known.holds(direction * (best - option), NOT_NEGATIVE) else option
    return best
