"""Exact values as JSON holds them: a SymPy string, with its symbols listed."""

import json
import keyword

import sympy
from sympy.printing.str import StrPrinter

from exactprob.algebra import numbers
from exactprob.algebra.normal import Phi, PhiInverse


class _Readable(StrPrinter):  # type: ignore[misc]
    def __init__(self, value: sympy.Basic) -> None:
        super().__init__()
        self._symbols = {symbol.name for symbol in value.atoms(sympy.Symbol)}
        functions = {type(part).__name__ for part in value.atoms(sympy.Function)}
        self._taken = functions | {str(part) for part in value.atoms(sympy.NumberSymbol)}

    def _print_Integer(self, value: sympy.Integer) -> str:
        return numbers.digits(value.p)

    def _print_Rational(self, value: sympy.Rational) -> str:
        return f"{numbers.digits(value.p)}/{numbers.digits(value.q)}"

    def _print_Exp1(self, value: sympy.Expr) -> str:
        return "exp(1)" if "E" in self._symbols else "E"

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        plain = symbol.name.isidentifier() and not keyword.iskeyword(symbol.name)
        plain &= symbol.name not in self._taken
        return str(symbol.name) if plain else f"Symbol({symbol.name!r})"


def sympy_string(value: sympy.Basic | None) -> str | None:
    """Text that SymPy alone can read back: Phi is written through erf.

    >>> sympy_string(Phi(1))
    'erf(sqrt(2)/2)/2 + 1/2'
    >>> sympy_string(sympy.E * sympy.Symbol("E")), sympy_string(sympy.gamma(sympy.Symbol("gamma")))
    ("exp(1)*Symbol('E')", "gamma(Symbol('gamma'))")
    """
    if value is None:
        return None
    value = sympy.S(value)
    for function in (Phi, PhiInverse):
        value = value.replace(lambda part, f=function: isinstance(part, f), _by_erf)
    return str(_Readable(value).doprint(value))


def _by_erf(part: sympy.Expr) -> sympy.Expr:
    return part._eval_rewrite_as_erf(*part.args)


def symbol_names(*values: sympy.Basic | None) -> list[str]:
    """The symbols in some values, any of which may be None."""
    return sorted({s.name for value in values if value is not None for s in value.free_symbols})


def json_text(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False)
