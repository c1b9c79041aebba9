"""Limits, by comparing the leading behaviour of exponentials, powers and logarithms."""

import contextlib
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol, exp, log, oo

from exactprob.algebra import polynomials
from exactprob.algebra.calculus.branches import resolved
from exactprob.algebra.calculus.constraints import NOT_ZERO
from exactprob.algebra.calculus.known import Known
from exactprob.algebra.calculus.standard_forms.antiderivatives import NoClosedForm, no_closed_form
from exactprob.algebra.calculus.standard_forms.power_products import terms
from exactprob.algebra.normal import Phi

_NO_VALUE = (S.NaN, S.ComplexInfinity, oo, -oo, sympy.AccumBounds)
_WAVES = (sympy.sin, sympy.cos)
_CONTINUOUS = (Phi, sympy.atan, sympy.asin, sympy.acos, sympy.lowergamma, sympy.uppergamma, *_WAVES)


class _Growth(NamedTuple):
    """size * exp(exponent) * w**power * log(w)**logs as w grows; a bound if it `wavers`."""

    size: Expr
    exponent: Expr = S.Zero
    power: Expr = S.Zero
    logs: Expr = S.Zero
    wavers: bool = False

    def times(self, other: "_Growth") -> "_Growth":
        exponent, power, logs = (a + b for a, b in zip(self[1:4], other[1:4], strict=True))
        return _Growth(self.size * other.size, exponent, power, logs, self.wavers or other.wavers)

    def raised(self, n: Expr) -> "_Growth":
        return _Growth(self.size**n, self.exponent * n, self.power * n, self.logs * n, self.wavers)


# Vanishes at a rate that is not known, so that it outweighs nothing that grows.
_FADING = _Growth(S.One, logs=-S.One / 10**9, wavers=True)


def limit(expr: Expr, x: Symbol, point: Expr, side: int, known: Known) -> Expr:
    """As x comes to `point` from above (side 1) or below (-1); may fork, or find no closed form.

    `expr` has no jump there, but perhaps a pole.
    """
    if not point.is_infinite:
        value = _at(expr, x, point, known)
        if not value.has(*_NO_VALUE):
            return value
    w = sympy.Dummy("w", positive=True)
    far = expr.xreplace({x: -side * w if point.is_infinite else point + side / w})
    return _Limit(w, known).of(far)


def _at(expr: Expr, x: Symbol, point: Expr, known: Known) -> Expr:
    """Substitutes, and sees the zeros that SymPy would leave hidden in a base or a logarithm."""
    if not expr.has(x) or expr == x:
        return point if expr == x else expr
    parts = [_at(part, x, point, known) for part in expr.args]
    if (isinstance(expr, sympy.Pow | log) and not parts[-1].is_positive) or isinstance(expr, log):
        if expr.args[0].has(x) and not known.holds(parts[0], NOT_ZERO):
            return S.Zero if expr.is_Pow and known.sign(parts[1]) > 0 else S.NaN
    elif expr.is_Pow and not parts[1].is_Integer and parts[0].is_Add:
        parts[0] = polynomials.tidy(parts[0])
    if any(part.has(*_NO_VALUE) for part in parts):
        return S.NaN
    return resolved(expr.func(*parts), known)


class _Limit:
    def __init__(self, w: Symbol, known: Known) -> None:
        self.w, self.known = w, known

    def of(self, expr: Expr) -> Expr:
        if not expr.has(self.w):
            return expr
        total, growing = S.Zero, []
        for term in self._terms(expr):
            growth = self._growth(term)
            direction = self._direction(growth)
            if direction > 0 and self.known.holds(growth.size, NOT_ZERO):
                growing.append(term)
            elif direction == 0:
                total += self._size(growth, term)
        if not growing:
            return total
        growth = self._growth(sympy.Add(*growing))
        direction = self._direction(growth)
        size = self._size(growth, expr)
        return self.known.sign(size) * oo if direction > 0 else total + size * (direction == 0)

    def _size(self, growth: _Growth, expr: Expr) -> Expr:
        if growth.wavers:
            raise no_closed_form("limit", expr)
        bounded = self.of(growth.exponent)
        return growth.size * (1 if bounded.is_infinite else exp(bounded))

    def _terms(self, expr: Expr) -> list[Expr]:
        split = expr.replace(lambda part: part.is_Function and part.has(self.w), self._split)
        parts = [part for term in terms(split, self.w) for part in self._monomials(term)]
        return list(sympy.Add.make_args(sympy.Add(*parts)))

    def _monomials(self, term: Expr) -> list[Expr]:
        """Multiplies out the polynomial factors of a term."""
        found = [S.One]
        for factor in sympy.Mul.make_args(term):
            open_up = factor.has(self.w) and factor.is_polynomial(self.w)
            parts = sympy.Add.make_args(factor.expand()) if open_up else [factor]
            found = [a * b for a in found for b in parts]
        return found

    def _split(self, part: Expr) -> Expr:
        """A function as its main part plus one that vanishes, so that main parts can cancel."""
        u = part.args[-1]
        if isinstance(part, log):
            size, exponent, power, logs, wavers = self._growth(u)
            if logs == 0 and not wavers and (exponent, power) != (0, 0) and u != self.w:
                left = polynomials.tidy(u / (size * exp(exponent) * self.w**power))
                return log(size) + exponent + power * log(self.w) + log(left)
        elif isinstance(part, Phi) and self.of(u) == oo:
            return 1 - Phi(-u)
        elif isinstance(part, sympy.lowergamma) and self.of(u) == oo:
            return sympy.gamma(part.args[0]) - sympy.uppergamma(*part.args)
        elif isinstance(part, sympy.atan) and (end := self.of(u)).is_infinite:
            return sympy.atan(end) - sympy.atan(1 / u)
        return part

    def _direction(self, growth: _Growth) -> int:
        """1 if it grows without bound, -1 if it vanishes, and otherwise 0."""
        if growth.size == 0:
            return -1
        if growth.exponent != 0 and (end := self.of(growth.exponent)).is_infinite:
            return int(sympy.sign(end))
        return self.known.sign(growth.power) or self.known.sign(growth.logs)

    def _growth(self, expr: Expr) -> _Growth:
        w = self.w
        if not expr.has(w):
            return _Growth(expr)
        if expr == w or expr == log(w):
            return _Growth(S.One, power=S.One) if expr == w else _Growth(S.One, logs=S.One)
        if expr.is_Mul:
            first, rest = expr.as_two_terms()
            return self._growth(first).times(self._growth(rest))
        if isinstance(expr, exp) or (expr.is_Pow and expr.exp.has(w)):
            base, power = expr.as_base_exp()
            return self._of_exponential(power * log(base))
        if expr.is_Pow and not (inner := self._growth(expr.base)).wavers:
            return inner.raised(expr.exp)
        if expr.is_Add:
            return self._of_sum(expr)
        if isinstance(expr, (log, *_CONTINUOUS)):
            return self._of_function(expr)
        raise no_closed_form("limit", expr)

    def _of_exponential(self, exponent: Expr) -> _Growth:
        parts = self._terms(exponent)
        power = sympy.Add(*[p / log(self.w) for p in parts if not (p / log(self.w)).has(self.w)])
        rest = sympy.Add(*parts) - power * log(self.w)
        # The exponent is compared first, so it must outgrow every power if it grows at all.
        growth = self._growth(sympy.expand(rest)) if rest.has(log(self.w)) else None
        if growth is not None and growth.power == 0 and growth.logs <= 1:
            raise no_closed_form("limit", exp(exponent))
        return _Growth(S.One, sympy.expand_mul(rest), power)

    def _of_sum(self, total: Expr) -> _Growth:
        each = [self._growth(part) for part in total.args]
        leaders = [g for g in each if g.size.is_number or self.known.holds(g.size, NOT_ZERO)]
        if not leaders:
            return _Growth(S.Zero)
        best = leaders[0]
        for growth in leaders[1:]:
            if self._direction(growth.times(best.raised(-1))) > 0:
                best = growth
        ratios = [growth.times(best.raised(-1)) for growth in leaders]
        level = [ratio for ratio in ratios if self._direction(ratio) == 0]
        if any(ratio.wavers for ratio in level):
            return best._replace(wavers=True)
        share = polynomials.tidy(sympy.Add(*[self._size(ratio, total) for ratio in level]))
        if self.known.holds(share, NOT_ZERO):
            return best._replace(size=best.size * share)
        joined = polynomials.tidy(total)
        if joined.is_Add or any(f.is_Add and (f / total).is_number for f in joined.args):
            raise no_closed_form("limit", total)
        return self._growth(joined)

    def _of_function(self, part: Expr) -> _Growth:
        u = part.args[-1]
        if any(other.has(self.w) for other in part.args[:-1]):
            raise no_closed_form("limit", part)
        end = self.of(u)
        if end.is_infinite and isinstance(part, _WAVES):
            return _Growth(S.One, wavers=True)
        if end == -oo and isinstance(part, Phi):
            return self._growth(-exp(-(u**2) / 2) / (u * sympy.sqrt(2 * sympy.pi)))
        if end == oo and isinstance(part, sympy.uppergamma):
            return self._growth(u ** (part.args[0] - 1) * exp(-u))
        if end == 0 and isinstance(part, sympy.lowergamma):
            return self._growth(u ** part.args[0] / part.args[0])
        value = part.func(*part.args[:-1], end)
        if value == 0:
            slope = part.func(*part.args[:-1], self.w).diff(self.w).xreplace({self.w: end})
            if slope != 0 and not slope.has(*_NO_VALUE):
                with contextlib.suppress(NoClosedForm):
                    return self._growth(slope * polynomials.tidy(u - end))
            return _FADING
        if not value.has(*_NO_VALUE):
            return _Growth(value)
        raise no_closed_form("limit", part)
