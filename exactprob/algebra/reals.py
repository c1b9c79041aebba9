"""Whether conditions on real numbers can hold together, and a point where they do."""

from collections.abc import Iterable

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition, Point
from exactprob.algebra.semialgebraic.satisfiability import true_point
from exactprob.algebra.semialgebraic.sign_formulas import all_of
from exactprob.algebra.semialgebraic.translation import Ring


def find_point(
    conditions: Iterable[Condition], *, tidy: bool = True
) -> dict[sympy.Symbol, sympy.Expr] | None:
    """A value for each symbol at which all the conditions hold; None if there is none.

    A comparison fails wherever one of its sides has no real value. `Contains(n, Integers)` marks
    a whole number; the symbols' own assumptions are not read.

    >>> x, y = sympy.symbols("x y")
    >>> find_point([x > 0, x**2 < x / 3])
    {x: 1/4}
    >>> find_point([sympy.Eq(x / y, 1), sympy.Eq(y, 0)])
    """
    conditions = [sympy.S(condition) for condition in conditions]
    with deadline.limited():
        ring = Ring(conditions)
        point = true_point(ring, all_of(*map(ring.formula, conditions)), tidy=tidy)
    return None if point is None else {ring.unknowns[i]: point.values[i] for i in ring.symbols}


def holds(condition: Condition, point: Point) -> bool:
    """Whether `condition` is seen to be defined and true at `point`."""
    if isinstance(condition, sympy.And | sympy.Or):
        join = all if isinstance(condition, sympy.And) else any
        return join(holds(part, point) for part in condition.args)
    try:
        sides = [side.xreplace(point) for rel in condition.atoms(sympy.Rel) for side in rel.args]
        defined = all(sympy.S(side).is_extended_real is not False for side in sides)
        return defined and sympy.nan not in sides and condition.xreplace(point) is sympy.true
    except (TypeError, ValueError, ZeroDivisionError):
        return False
