"""The standard normal cdf and its inverse as SymPy functions."""

from functools import lru_cache

import sympy
from sympy.printing.printer import Printer


class _ByErf(sympy.Function):  # type: ignore[misc]
    """Prints as textbooks write it, and computes through the error function."""

    def doit(self, **hints: object) -> sympy.Expr:
        return self.rewrite(sympy.erf).doit(**hints)

    def _eval_is_real(self) -> bool | None:
        return True if self.args[0].is_real else None

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        text = rf"{self._command}\left({printer._print(self.args[0])}\right)"
        return text if exp is None else f"{text}^{{{exp}}}"


class Phi(_ByErf):
    """P(Z <= z) for a standard normal Z."""

    _command = r"\Phi"

    @classmethod
    def eval(cls, z: sympy.Expr) -> sympy.Expr | None:
        if isinstance(z, PhiInverse):
            return z.args[0]
        if isinstance(-z, PhiInverse):
            return 1 - (-z).args[0]
        return {sympy.S.Zero: sympy.S.Half, sympy.oo: sympy.S.One, -sympy.oo: sympy.S.Zero}.get(z)

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return sympy.exp(-(self.args[0] ** 2) / 2) / sympy.sqrt(2 * sympy.pi)

    def _eval_rewrite_as_erf(self, z: sympy.Expr, **hints: object) -> sympy.Expr:
        return (1 + sympy.erf(z / sympy.sqrt(2))) / 2

    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        if not self.args[0].is_number:
            return None
        # erfc keeps its relative precision far into the lower tail.
        tail = sympy.Function.__new__(sympy.erfc, -self.args[0] / sympy.sqrt(2), evaluate=False)
        return (tail / 2)._evalf(prec + 20)


class PhiInverse(_ByErf):
    """The z with Phi(z) = p."""

    _command = r"\Phi^{-1}"

    @classmethod
    def eval(cls, p: sympy.Expr) -> sympy.Expr | None:
        if isinstance(p, Phi):
            return p.args[0]
        if p.is_number and (p.is_negative or (1 - p).is_negative):
            return sympy.nan
        return {sympy.S.Half: sympy.S.Zero, sympy.S.One: sympy.oo, sympy.S.Zero: -sympy.oo}.get(p)

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return sympy.sqrt(2 * sympy.pi) * sympy.exp(self**2 / 2)

    def _eval_rewrite_as_erf(self, p: sympy.Expr, **hints: object) -> sympy.Expr:
        return sympy.sqrt(2) * sympy.erfinv(2 * p - 1)

    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        return _quantile(self.args[0], prec) if self.args[0].is_number else None


@lru_cache(maxsize=256)
def _quantile(p: sympy.Expr, prec: int) -> sympy.Expr | None:
    """2p - 1 loses as many bits as p is close to 0 or 1."""
    lost = int(-sympy.log(sympy.Min(p, 1 - p).evalf(), 2))
    return PhiInverse(p).rewrite(sympy.erf)._evalf(prec + lost + 20)


def with_phi(value: sympy.Expr) -> sympy.Expr:
    """`value` with every error function written through Phi."""
    if not value.has(sympy.erf, sympy.erfc, sympy.erfinv):
        return value
    root = sympy.sqrt(2)
    value = value.replace(sympy.erf, lambda x: 2 * Phi(sympy.expand_mul(root * x)) - 1)
    value = value.replace(sympy.erfc, lambda x: 2 - 2 * Phi(sympy.expand_mul(root * x)))
    value = value.replace(sympy.erfinv, lambda x: PhiInverse((x + 1) / 2) / root)
    return sympy.expand_mul(value, deep=False)
