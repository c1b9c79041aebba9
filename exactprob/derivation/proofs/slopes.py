"""A line at a random point, in floats. They only guide the search: what it finds is verified."""

import math
import random
from collections import Counter
from collections.abc import Callable
from typing import Any

import sympy

from exactprob.derivation.verifier.claims.quantities import Quantities
from exactprob.errors import Undefined
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.terms import Term

NO_VALUE = (ArithmeticError, ValueError, TypeError, Undefined)
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "sqrt": math.sqrt, "abs": abs, "exp": math.exp, "log": math.log, "min": min, "max": max,
}  # fmt: skip
_STEP = 1e-6
EXTREME = 9
"""From this seed on, each term is near 0 or 1, where a false inequality is likeliest to fail."""


class Point:
    """Each term has a value in (0, 1), or with `signed`, of any sign that it may have."""

    def __init__(
        self, quantities: Quantities, seed: int, letters: dict[Any, Any], signed: bool = False
    ) -> None:
        self._quantities, self._seed, self._signed = quantities, seed, signed
        self._letters = letters
        self._values: dict[Expr, float] = {}

    def _drawn(self, symbol: sympy.Symbol) -> float:
        if symbol in self._letters:
            return float(self._letters[symbol])
        is_term = symbol in self._quantities.terms
        chance = random.Random(f"{symbol.name} {self._seed * (is_term or self._signed)}")
        value = chance.uniform(0.05, 0.95)
        if is_term and self._seed >= EXTREME:
            value = chance.choice((value / 20, 1 - value / 20))
        is_free = self._signed and not any(True for _ in self._quantities.ranges(symbol))
        return value * chance.choice((-3, -1, 1, 3)) if is_free else value

    def value(self, line: Expr) -> float:
        if line not in self._values:
            if (operation := _operation(line)) is None:
                formula = self._quantities.algebra(line)
                found = formula.xreplace({s: self._drawn(s) for s in formula.free_symbols})
            else:
                found = operation(*[self.value(part) for part in line.children])  # type: ignore[arg-type]
            self._values[line] = float(found)
        return self._values[line]

    def slopes(self, line: Expr, weight: float, found: "Counter[Any]") -> None:
        """Adds how fast the line changes with each term, and each power or function of one."""
        if isinstance(line, Term) or (isinstance(line, ex.Pow | ex.Apply) and line.mentions):
            found[line] += weight  # type: ignore[assignment]
        operation = _operation(line)
        if operation is None or not line.mentions:
            return
        parts: Any = line.children
        values = [self.value(part) for part in parts]
        for at, part in enumerate(parts):
            if isinstance(line, ex.Add):
                self.slopes(part, weight, found)
            elif part.mentions:
                up, down = (
                    [*values[:at], values[at] + d, *values[at + 1 :]] for d in (_STEP, -_STEP)
                )
                self.slopes(part, weight * (operation(*up) - operation(*down)) / (2 * _STEP), found)


def _operation(line: Expr) -> Callable[..., float] | None:
    if not line.mentions:
        return None
    match line:
        case ex.Add():
            return lambda *terms: math.fsum(terms)
        case ex.Mul():
            return lambda *factors: math.prod(factors)
        case ex.Neg():
            return lambda x: -x
        case ex.Div():
            return lambda above, below: above / below
        case ex.Pow():
            return math.pow
        case ex.Apply(function):
            return _FUNCTIONS.get(function)
    return None
