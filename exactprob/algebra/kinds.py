"""Names for the kinds of SymPy value that the whole source passes about."""

from collections.abc import Mapping
from typing import TypeAlias

import sympy
from sympy.logic.boolalg import Boolean

Condition: TypeAlias = Boolean
"""A SymPy boolean, such as `x > 0`, an `And` of those, or `sympy.true`."""

Point: TypeAlias = Mapping[sympy.Symbol, sympy.Expr]
"""A value for each of some symbols."""

Limits: TypeAlias = tuple[sympy.Symbol, sympy.Expr, sympy.Expr]
"""The variable of a sum or an integral, with its lower and its upper limit."""
