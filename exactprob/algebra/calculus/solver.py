"""Puts conditions that are not linear to the solver for real arithmetic."""

from functools import lru_cache

import sympy
from sympy import Expr

from exactprob.algebra import deadline
from exactprob.algebra.calculus.constraints import ANY, Constraint
from exactprob.algebra.calculus.sign_rules import assumed, has_high_power
from exactprob.algebra.kinds import Condition, Point
from exactprob.algebra.reals import find_point
from exactprob.errors import Undecided

_SECONDS_FOR_A_SIGN = 1.0


@lru_cache(maxsize=4096)
def is_algebraic(expr: Expr) -> bool:
    if has_high_power(expr, 12) or sympy.count_ops(expr) > 150:
        return False
    functions = all(isinstance(part, sympy.floor) for part in expr.atoms(sympy.Function))
    return functions and all(power.exp.is_Rational for power in expr.atoms(sympy.Pow))


@lru_cache(maxsize=4096)
def is_satisfiable(conditions: frozenset[Condition]) -> bool:
    """False only if the conditions cannot all hold."""
    try:
        with deadline.limited(_SECONDS_FOR_A_SIGN):
            return point_in(sorted(conditions, key=sympy.default_sort_key), False) is not None
    except Undecided:
        deadline.check()
        return True


def point_in(conditions: list[Condition], tidy: bool = True) -> Point | None:
    """The solver reads no assumptions, and SymPy drops a condition that they make true."""
    symbols = sorted(set().union(*[c.free_symbols for c in conditions]), key=sympy.default_sort_key)
    plain = {symbol: sympy.Symbol(f"s{i}") for i, symbol in enumerate(symbols)}
    stated = [condition.xreplace(plain) for condition in conditions]
    for symbol, name in plain.items():
        if (signs := assumed(symbol)) != ANY:
            stated.append(Constraint(name, signs).relation)
        if symbol.is_integer:
            stated.append(sympy.Contains(name, sympy.S.Integers))
    point = find_point(stated, tidy=tidy)
    return None if point is None else {s: point[name] for s, name in plain.items() if name in point}
