"""A constraint allows an expression some of the signs -1, 0 and 1."""

from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Expr

from exactprob.algebra.kinds import Condition
from exactprob.algebra.normal import Phi
from exactprob.errors import Undecided

Signs = frozenset[int]

ANY, POSITIVE, NEGATIVE, ZERO = (frozenset(s) for s in ((-1, 0, 1), (1,), (-1,), (0,)))
NOT_NEGATIVE, NOT_ZERO = POSITIVE | ZERO, POSITIVE | NEGATIVE
RELATIONS = {
    POSITIVE: sympy.Gt, NOT_NEGATIVE: sympy.Ge, NEGATIVE: sympy.Lt,
    NEGATIVE | ZERO: sympy.Le, ZERO: sympy.Eq, NOT_ZERO: sympy.Ne,
}  # fmt: skip
_SIGNS = {relation: signs for signs, relation in RELATIONS.items()}


class Constraint(NamedTuple):
    """The sign of `expr` is one of `signs`."""

    expr: Expr
    signs: Signs

    @property
    def opposite(self) -> "Constraint":
        return Constraint(self.expr, ANY - self.signs)

    @property
    def relation(self) -> Condition:
        return RELATIONS[self.signs](self.expr, 0, evaluate=False)


def constraint_of(condition: Condition) -> Constraint | None:
    """None for a condition that is not a single comparison."""
    if isinstance(condition, sympy.Not) and (inner := constraint_of(condition.args[0])):
        return inner.opposite
    if isinstance(condition, sympy.Contains) and condition.args[1] is sympy.S.Integers:
        return Constraint(condition.args[0] - sympy.floor(condition.args[0]), ZERO)
    if type(condition) in _SIGNS:
        return Constraint(condition.lhs - condition.rhs, _SIGNS[type(condition)])
    return None


class Fork(Exception):
    """The computation depends on a constraint that may hold or not."""

    def __init__(self, constraint: Constraint) -> None:
        self.sides = (constraint, constraint.opposite)


@lru_cache(maxsize=4096)
def sign_of_number(number: Expr) -> Signs:
    if number.is_Rational or number in (sympy.oo, -sympy.oo):
        return frozenset([int(sympy.sign(number))])
    for digits in (15, 300, 3000):
        try:
            value = number.evalf(15, maxn=digits + 50, strict=True)
        except sympy.PrecisionExhausted:
            if _vanishes(number):
                return ZERO
            continue
        if not value.is_real:
            raise Undecided(f"A step of the algebra led to {number}, which is not a real number.")
        return frozenset([int(sympy.sign(value))])
    raise Undecided(f"No method here settles whether {number} is zero.")


def _vanishes(number: Expr) -> bool:
    folded = number.replace(Phi, lambda z: 1 - Phi(-z) if z.is_negative else Phi(z))
    expanded = sympy.expand_log(sympy.numer(sympy.together(folded)).expand(), factor=True)
    return bool(expanded.expand() == 0)


def shown(expr: Expr) -> str:
    """For a message."""
    text = str(expr.xreplace({s: sympy.Symbol(s.name) for s in expr.free_symbols}))
    return text.replace("**", "^") if len(text) < 200 else "a long formula"
