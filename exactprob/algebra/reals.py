"""Whether conditions on real numbers can hold together, and a point where they do."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.smtlib import Script
from exactprob.errors import Undecided

Point = dict[sympy.Symbol, sympy.Expr]

_SMALL = tuple(
    map(sympy.Rational, ["1/2", "1/4", "3/4", "1/3", "2/3", "1", "0", "2", "-1", "1/5", "1/10"])
)
_FIRST_TRY = 0.25
_TIDYING = 0.1
_GUESSES = 12


def find_point(conditions: Iterable[Any], *, tidy: bool = True) -> Point | None:
    """A value for each symbol at which all the conditions hold; None if there is none.

    A comparison fails wherever one of its sides has no real value. `Contains(n, Integers)` marks
    a whole number; the symbols' own assumptions are not read.

    >>> x, y = sympy.symbols("x y")
    >>> find_point([x * y > 1, x < 1, y > 0, 1 / (x - sympy.S.Half) < 0])[x]
    1/4
    >>> find_point([x**2 < 0])
    """
    claim = sympy.And(*conditions)
    if claim in (sympy.true, sympy.false):
        return {} if claim else None
    script = Script(claim)
    search = _Search(script)
    for _ in range(_GUESSES):
        point = search.point()
        if point is None:
            if search.excluded:
                break
            return None
        if tidy or not script.exact:
            point = search.tidied(point)
        if script.exact or holds(claim, point):
            return point
        search.exclude(point)
    raise Undecided(
        f"No method here settles whether {claim} is possible.\nGive the symbols values."
    )


def holds(condition: Any, point: Point) -> bool:
    """Whether `condition` is seen to be true at `point`."""
    if isinstance(condition, sympy.And | sympy.Or):
        join = all if isinstance(condition, sympy.And) else any
        return join(holds(part, point) for part in condition.args)
    try:
        return condition.xreplace(point) is sympy.true
    except (TypeError, ZeroDivisionError):
        return False


class _Search:
    """Asks z3 about one script, in a context of its own so that threads do not meet."""

    def __init__(self, script: Script) -> None:
        import z3

        self.z3, self.script, self.context = z3, script, z3.Context()
        self.assertions = z3.parse_smt2_string(script.text, ctx=self.context)
        self.variables = {
            symbol: z3.Real(name, self.context) for symbol, name in script.names.items()
        }
        self.excluded: list[Any] = []
        self.way = 0

    def point(self) -> Point | None:
        """Running time hangs on the order of the variables, so several are tried, ever longer."""
        while True:
            verdict, point = self._check(self.excluded, _FIRST_TRY * 2 ** (self.way // 3))
            if verdict != self.z3.unknown:
                return point
            self.way += 1
            if self.way > 60:
                raise deadline.expired()

    def tidied(self, point: Point) -> Point:
        """Fixes one symbol after another at the simplest value that still leaves a solution."""
        fixed = list(self.excluded)
        for symbol, variable in self.variables.items():
            for value in _simpler(point[symbol]):
                _, better = self._check([*fixed, variable == self._number(value)], _TIDYING)
                if better is not None:
                    point = better
                    break
            if point[symbol].is_Rational:
                fixed.append(variable == self._number(point[symbol]))
        return point

    def exclude(self, point: Point) -> None:
        rational = [(self.variables[s], v) for s, v in point.items() if v.is_Rational]
        others = [variable != self._number(value) for variable, value in rational]
        self.excluded.append(self.z3.Or(*others, self.z3.BoolVal(False, self.context)))

    def _number(self, value: sympy.Rational) -> Any:
        return self.z3.RealVal(str(value), self.context)

    def _check(self, extra: list[Any], seconds: float) -> tuple[Any, Point | None]:
        z3 = self.z3
        if self.script.has_integers and self.way % 2 == 0:
            solver = z3.Solver(ctx=self.context)
        else:
            shuffle = {"shuffle_vars": True, "seed": self.way} if self.way else {}
            solver = z3.With(z3.Tactic("qfnra-nlsat", self.context), **shuffle).solver()
        solver.set("timeout", max(1, int(1000 * min(seconds, deadline.remaining()))))
        solver.add(self.assertions, *extra)
        verdict = solver.check()
        if verdict != z3.sat:
            return verdict, None
        model = solver.model()
        return verdict, {
            symbol: self._value(model.eval(variable, model_completion=True))
            for symbol, variable in self.variables.items()
        }

    def _value(self, number: Any) -> sympy.Expr:
        if self.z3.is_rational_value(number):
            return sympy.Rational(number.as_string())
        coefficients = [sympy.Rational(c.as_string()) for c in reversed(number.poly())]
        roots = sympy.Poly(coefficients, sympy.Symbol("x")).real_roots()
        near = sympy.Rational(number.approx(40).as_string())
        return min(roots, key=lambda root: abs(root.evalf(45) - near))


def _simpler(value: sympy.Expr) -> list[sympy.Rational]:
    """Values worth trying in place of `value`, simplest first."""
    if value in _SMALL:
        return []
    exact = value if value.is_Rational else sympy.Rational(value.evalf(20))
    near = [Fraction(exact.p, exact.q).limit_denominator(10**k) for k in (1, 2, 3)]
    tries = dict.fromkeys([*_SMALL, *map(sympy.Rational, near)])
    return [other for other in tries if not value.is_Rational or _size(other) < _size(value)]


def _size(value: sympy.Rational) -> int:
    return int(abs(value.p) + value.q)
