"""The value of a quantity over the distributions that fit, or its bounds."""

from collections.abc import Callable
from dataclasses import replace

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition
from exactprob.errors import Undecided, Undefined
from exactprob.inference.parameters import related
from exactprob.inference.partial.linear.polyhedra import End, Polyhedra, Spread
from exactprob.inference.partial.linear.rate_differences import RateDifferences
from exactprob.inference.partial.masses import InMasses, Unsupported
from exactprob.inference.partial.problem import Problem
from exactprob.inference.results import Conditions, Extent
from exactprob.model.node import Expr, Node


class AskedQuantity:
    """`spread` is None if the quantity is nowhere defined."""

    def __init__(self, problem: Problem, expr: Expr) -> None:
        self.problem, self._expr, self._reading = problem, expr, read(problem, expr)
        inner, self._outer = _peeled(self._with_known_roots(self._reading.formula))
        self.region = problem.region(self._reading.needs, inner)
        self.spread = Spread(None) if self._is_seen_to_vary() else self.region.spread()
        if self.spread is not None:
            self.spread = self._outward(self.spread)
            _require_writable(self.spread.value)

    def conditions(self) -> Conditions:
        """When, for the parameters, the quantity is defined."""
        if not self._reading.guards or not self.problem.parameters:
            return ()
        return conjuncts(self.problem.region(self._reading.needs).admissible())

    def bounded(self) -> Spread:
        """The spread of a quantity with several values, with its bounds if it can have any."""
        assert self.spread is not None
        if self.spread.extent is None and not self.problem.endless:
            assert not isinstance(self.region, Polyhedra)
            (low, at_low), (high, at_high) = map(self._end, (-1, 1))
            _require_writable(low, high)
            extent = Extent(low, high, at_low, at_high, self.conditions())
            self.spread = self._outward(Spread(None, usually=self.region.usual()))
            self.spread = replace(self.spread, extent=extent)
        return self.spread

    def _is_seen_to_vary(self) -> bool:
        """Under linear facts, two distributions usually show it without any real algebra."""
        problem, formula = self.problem, self._reading.formula
        if isinstance(self.region, Polyhedra) or problem.parameters:
            return False
        facts = problem.region(self._reading.needs, watching=problem.watched([formula]))
        if not isinstance(facts, Polyhedra) or not facts.exists():
            return False
        first, second = (formula.xreplace(facts.typical(seed)) for seed in range(2))
        return bool(first.is_Rational and second.is_Rational and first != second)

    def _end(self, side: int) -> End:
        assert not isinstance(self.region, Polyhedra)
        try:
            return self._gaps.end(side)
        except deadline.OutOfTime:
            raise
        except Undecided:
            value, witness = self.region.end(side)
            return self._outer(value), witness

    @cached_property
    def _gaps(self) -> RateDifferences:
        return RateDifferences(self.problem, self._expr, self._reading.needs)

    def _with_known_roots(self, formula: sympy.Expr) -> sympy.Expr:
        """The standard deviations in a correlation are often known, which leaves it linear."""
        known = {}
        for power in formula.atoms(sympy.Pow):
            if not power.exp.is_Integer and power.base.atoms(sympy.Dummy):
                region = self.problem.region(self._reading.needs, power.base)
                spread = region.spread() if isinstance(region, Polyhedra) else None
                if spread is not None and spread.value is not None and spread.value > 0:
                    known[power] = spread.value**power.exp
        return formula.xreplace(known)

    def _outward(self, spread: Spread) -> Spread:
        outer, extent, usually = self._outer, spread.extent, spread.usually
        if extent is not None:
            extent = replace(extent, low=outer(extent.low), high=outer(extent.high))
        return replace(
            spread,
            value=None if spread.value is None else outer(spread.value),
            extent=None if self.problem.endless else extent,
            usually=usually and (outer(usually[0]), usually[1]),
        )


def _require_writable(*values: sympy.Expr | None) -> None:
    if any(value is not None and value.has(sympy.CRootOf) for value in values):
        raise Undecided(
            "The answer is a root of a polynomial of degree 3 or more, with no short formula.\n"
            "Use decide to compare it with numbers."
        )


def _peeled(formula: sympy.Expr) -> tuple[sympy.Expr, Callable[[sympy.Expr], sympy.Expr]]:
    """A formula as an increasing function of one that has no outer root or irrational factor."""
    if formula.is_Pow and formula.exp == sympy.S.Half and formula.base.atoms(sympy.Dummy):
        return formula.base, sympy.sqrt
    if formula.is_Mul:
        scale, rest = formula.as_independent(*formula.free_symbols, as_Add=False)
        if not scale.is_Rational and scale.is_real and rest != 1:
            return rest * sympy.sign(scale), lambda value: value * abs(scale)
    return formula, lambda value: value


def read(problem: Problem, node: Node) -> InMasses:
    """Refuses a variable that may have no value, since nothing is assumed to rule that out."""
    reading = problem.masses.read(node)
    for gap, error in reading.gaps.items():
        if problem.endless:
            raise Unsupported
        if problem.region([*reading.guards, related(">", gap, 0)]).exists():
            raise Undefined(f"{problem.engine.show(node)} is undefined. {error.message}")
    return reading


def conjuncts(condition: Condition) -> Conditions:
    return () if condition is sympy.true else tuple(sympy.ordered(sympy.And.make_args(condition)))
