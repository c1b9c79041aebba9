"""Exact calculus on real symbols. It gives a closed form or raises Undecided, and never hangs.

`where` lists SymPy conditions on the other symbols, whose own assumptions count too. A result that
depends on more than that is a Piecewise. A divergent sum or integral is oo or -oo, or is Undefined.
"""

from exactprob.algebra.calculus.operations import (
    antiderivative,
    evaluated,
    integrate,
    is_zero,
    limit,
    line_like,
    simplify,
    solve,
    summation,
)

__all__ = [
    "antiderivative",
    "evaluated",
    "integrate",
    "is_zero",
    "limit",
    "line_like",
    "simplify",
    "solve",
    "summation",
]
