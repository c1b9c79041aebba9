"""Where a formula has no value, because it divides by zero or takes the logarithm of it."""

from collections.abc import Collection, Iterable

import sympy
from sympy import Expr, Symbol

from exactprob.algebra.calculus.branches import is_true
from exactprob.algebra.calculus.constraints import NEGATIVE, NOT_ZERO, POSITIVE, ZERO
from exactprob.algebra.calculus.known import Known, cases
from exactprob.algebra.calculus.piecewise import condition_of
from exactprob.algebra.calculus.solver import is_algebraic
from exactprob.algebra.kinds import Condition


def clear_of_poles(
    value: Expr,
    known: Known,
    defined: Iterable[Condition],
    nonzero: Collection[Expr] = (),
    ignored: Collection[Symbol] = (),
) -> tuple[Condition, ...]:
    """The conditions, beside `defined`, under which `value` can be evaluated.

    The formulas in `nonzero` are taken not to be 0, and poles in the `ignored` symbols left out.
    So are those that are not algebraic: the calculus forks before it divides by such a formula.
    """

    def suspects(expr: Expr, here: Known) -> list[tuple[Expr, Expr]]:
        powers = [p.args for p in expr.atoms(sympy.Pow)]
        powers += [(p.args[0], sympy.S.NegativeOne) for p in expr.atoms(sympy.log)]
        return [
            (base, power)
            for base, power in sorted(powers, key=sympy.default_sort_key)
            if base.free_symbols
            and is_algebraic(base)
            and not (power.is_nonnegative or base.has(*ignored) or power.has(*ignored))
            and not any(side in nonzero for side in (base, -base))
            and not here.surely(base, NOT_ZERO)
        ]

    def has_pole(expr: Expr, here: Known) -> bool:
        if isinstance(expr, sympy.Piecewise):
            taken = next((v for v, when in expr.args if is_true(when, here)), None)
            return taken is not None and has_pole(taken, here)
        return any(
            here.holds(power, NEGATIVE) and _is_zero(base, here)
            for base, power in suspects(expr, here)
        )

    if not suspects(value, known):
        return ()
    known = known.given(*Known.of(defined).constraints)
    found = cases(
        lambda here: all(is_true(c, here) for c in defined) and (has_pole(value, here),), known
    )
    poles = [case for case, result in found if result == (True,)]
    if not poles:
        return ()
    where = condition_of(poles, [case for case, result in found if result == (False,)], known)
    return tuple(~part for part in sympy.Or.make_args(where))


def _is_zero(base: Expr, known: Known) -> bool:
    """Factor by factor, so that it forks on p = 0 rather than on n p^2 = 0."""
    pairs = [factor.as_base_exp() for factor in sympy.Mul.make_args(base)]
    return any(known.holds(n, POSITIVE) and known.holds(b, ZERO) for b, n in pairs)
