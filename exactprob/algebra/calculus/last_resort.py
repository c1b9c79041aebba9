"""SymPy's integration and summation, run in the worker and checked numerically by mpmath."""

from collections.abc import Callable
from typing import Any, TypeVar

import mpmath
import sympy
from sympy import Expr, Symbol

from exactprob.algebra import deadline
from exactprob.algebra.calculus.branches import NotReal, resolved
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.standard_forms.antiderivatives import NoClosedForm
from exactprob.algebra.kinds import Point
from exactprob.algebra.normal import Phi, PhiInverse, with_phi
from exactprob.algebra.runtime import worker
from exactprob.errors import Undecided

T = TypeVar("T")

_SECONDS, _STEPS = 6.0, 24_000
"""What an attempt may take. Work that is limited to fewer steps does without it."""
_POINTS = 3
_TOLERANCE = 1e-9
_WITHOUT_SIGN = {-1: "nonnegative", 1: "nonpositive", 0: "nonzero"}
_WRITABLE = (
    sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.tan, sympy.asin, sympy.acos, sympy.atan,
    sympy.sinh, sympy.cosh, sympy.tanh, sympy.factorial, sympy.binomial, sympy.harmonic,
    sympy.gamma, sympy.beta, sympy.lowergamma, sympy.uppergamma, sympy.Abs, sympy.floor,
    sympy.Min, sympy.Max, sympy.Piecewise, Phi, PhiInverse,
)  # fmt: skip
_UNFINISHED = (
    sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit, sympy.AccumBounds, sympy.Float,
    sympy.I, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.RootSum, sympy.CRootOf,
    sympy.S.EulerGamma, sympy.S.Catalan,
)  # fmt: skip


class SearchStopped(NoClosedForm):
    """SymPy ran out of its share of the time. Another route may still succeed."""


def total(weight: Expr, x: Symbol, low: Expr, high: Expr, known: Known) -> Expr | None:
    """The sum or integral between the limits, or None."""
    if any(part.has(x) for part in weight.atoms(Phi, sympy.lowergamma, sympy.uppergamma)):
        # SymPy searches long for these, and the standard forms have those that it would find.
        return None
    operation = sympy.Sum if x.is_integer else sympy.Integral
    return done(operation(weight, (x, low, high)), known)


def done(operation: Expr, known: Known) -> Expr | None:
    """The value of an Integral, Sum, Product or Limit, or None; may fork."""
    if not all(map(known.signs, operation.free_symbols)):
        return None
    signed = {s: _signed(s, known) for s in operation.free_symbols}
    points = known.points(signed, _POINTS) if signed else [{}]
    points = [{signed[s]: value for s, value in point.items()} for point in points]
    found = _attempt(_checked, operation.xreplace(signed), points) if points else None
    if found is None:
        return None
    try:
        found = resolved(found.xreplace({new: old for old, new in signed.items()}), known)
    except NotReal:
        return None
    return found if is_closed(found) else None


def roots(expr: Expr, x: Symbol) -> list[Expr] | None:
    """All the real roots, or None."""
    found = _attempt(_roots, expr, x)
    return found if found is not None and all(map(is_closed, found)) else None


def is_closed(expr: Expr) -> bool:
    functions = expr.atoms(sympy.Function)
    return not expr.has(*_UNFINISHED) and all(isinstance(f, _WRITABLE) for f in functions)


def _signed(symbol: Symbol, known: Known) -> Symbol:
    signs = known.signs(symbol)
    facts = [fact for sign, fact in _WITHOUT_SIGN.items() if sign not in signs]
    facts += ["integer", "real"] if symbol.is_integer else ["real"]
    return sympy.Dummy(symbol.name, **dict.fromkeys(facts, True))


def _attempt(function: Callable[..., T], *arguments: object) -> T | None:
    deadline.check(_STEPS)
    try:
        return worker.call(function, *arguments, seconds=_SECONDS)
    except deadline.OutOfTime:
        deadline.check()
        raise SearchStopped(
            f"The search for a closed form was stopped at its time limit of {_SECONDS:g} s, so "
            "there may still be one.\nPut numbers for some symbols, or use laws whose sums and "
            "integrals are standard ones."
        ) from None
    except Undecided:
        deadline.check()
        return None


def _checked(operation: Expr, points: list[Point]) -> Expr | None:
    operation = operation.replace(Phi, lambda z: Phi(z).rewrite(sympy.erf))
    found = operation.doit()
    if found.has(sympy.asinh, sympy.acosh, sympy.atanh):
        found = found.rewrite(sympy.asinh, sympy.acosh, sympy.atanh, sympy.log)
    if not found.has(sympy.Integral, sympy.Sum) and not is_closed(with_phi(found)):
        found = sympy.simplify(found)
    for point in points:
        exact = found.xreplace(point)
        if exact.has(*_UNFINISHED) or not agree(exact.evalf(20), _number(operation.subs(point))):
            return None
    return with_phi(found)


def agree(first: Expr, second: mpmath.mpf) -> bool:
    a, b = mpmath.mpmathify(first), mpmath.mpmathify(second)
    return bool(abs(a - b) <= _TOLERANCE * abs(b) + 1e-18)


def _number(operation: Expr) -> mpmath.mpf:
    if isinstance(operation, sympy.Limit):
        body, x, point, direction = operation.args
        step = sympy.Rational(-1 if str(direction) == "-" else 1, 10**30)
        near = sympy.sign(point) * 10**30 if point.is_infinite else point + step
        with mpmath.workdps(150):
            return _function(body, x)(mpmath.mpmathify(near.evalf(150)))
    x, *ends = operation.limits[0]
    curve = _function(operation.function, x)
    with mpmath.workdps(25):
        span = [mpmath.mpf(str(end.evalf(25)).replace("oo", "inf")) for end in ends]
        if isinstance(operation, sympy.Integral):
            return mpmath.quad(curve, span, maxdegree=9)
        return (mpmath.nsum if isinstance(operation, sympy.Sum) else mpmath.nprod)(curve, span)


def _function(expr: Expr, x: Symbol) -> Any:
    # Names are left out of the code that this compiles, since they are the user's text.
    anonymous = sympy.Dummy("x")
    return sympy.lambdify(anonymous, expr.xreplace({x: anonymous}), "mpmath")


def _roots(expr: Expr, x: Symbol) -> list[Expr] | None:
    found = sympy.solveset(expr.rewrite(sympy.erf), x, sympy.S.Reals)
    if expr.free_symbols != {x} or not (found.is_FiniteSet or found.is_empty):
        return None
    fits = all(abs(expr.xreplace({x: root}).evalf(30, chop=True)) < 1e-25 for root in found)
    return [with_phi(root) for root in found] if fits else None
