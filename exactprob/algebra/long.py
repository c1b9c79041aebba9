"""SymPy numbers that print however long they are: Python refuses an int over 4,300 digits."""

import sympy
from sympy.printing.printer import Printer

from exactprob.algebra.numbers import digits

_PRINTABLE_BITS = 14_000


class LongRational(sympy.Rational):  # type: ignore[misc]
    """Equal to the plain Rational in every way. SymPy's printers look for these methods."""

    __slots__ = ()

    def __hash__(self) -> int:
        return hash(sympy.Rational(self.p, self.q))

    def _sympystr(self, printer: Printer) -> str:
        return f"{digits(self.p)}/{digits(self.q)}"

    def _latex(self, printer: Printer) -> str:
        sign = "- " if self.p < 0 else ""
        return rf"{sign}\frac{{{digits(abs(self.p))}}}{{{digits(self.q)}}}"


class LongInteger(sympy.Integer):  # type: ignore[misc]
    __slots__ = ()

    def _sympystr(self, printer: Printer) -> str:
        return digits(self.p)

    _latex = _sympystr


def printable(number: sympy.Rational) -> sympy.Rational:
    """The same number, in a form that `str` and `sympy.latex` accept."""
    if max(number.p.bit_length(), number.q.bit_length()) < _PRINTABLE_BITS:
        return number
    return LongInteger(number.p) if number.q == 1 else LongRational(number.p, number.q)
