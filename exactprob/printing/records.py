"""Exact values as JSON holds them: a SymPy string, with its symbols listed."""

import json
import keyword
from typing import Any

import sympy
from sympy.printing.str import StrPrinter

from exactprob.algebra import numbers
from exactprob.algebra.normal import Phi, PhiInverse


class _Readable(StrPrinter):  # type: ignore[misc]
    def _print_Integer(self, value: sympy.Integer) -> str:
        return numbers.digits(value.p)

    def _print_Rational(self, value: sympy.Rational) -> str:
        return f"{numbers.digits(value.p)}/{numbers.digits(value.q)}"

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        plain = symbol.name.isidentifier() and not keyword.iskeyword(symbol.name)
        return str(symbol.name) if plain else f"Symbol({symbol.name!r})"


def sympy_string(value: Any) -> str | None:
    """Text that SymPy alone can read back: Phi is written through erf.

    >>> sympy_string(Phi(1))
    'erf(sqrt(2)/2)/2 + 1/2'
    """
    if value is None:
        return None
    value = sympy.S(value)
    for function in (Phi, PhiInverse):
        value = value.replace(lambda part, f=function: isinstance(part, f), _by_erf)
    return str(_Readable().doprint(value))


def _by_erf(part: sympy.Expr) -> sympy.Expr:
    return part._eval_rewrite_as_erf(*part.args)


def symbol_names(*values: Any) -> list[str]:
    """The symbols in some values, any of which may be None."""
    return sorted({s.name for value in values if value is not None for s in value.free_symbols})


def json_text(data: dict[str, Any]) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False)
