"""Answers by linear programming, where the facts are linear and the quantity is a ratio."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.algebra.optimisation.cones import Cone, Infimum, Weights, dot, mixture
from exactprob.algebra.semialgebraic import sign_formulas as fm
from exactprob.inference import as_facts
from exactprob.inference.partial.linear.linearizing import Linearized
from exactprob.inference.results import Extent, Witness
from exactprob.model.symbolic import rational

_CORNERS, _MOST_CORNERS = 4, 16

End = tuple[sympy.Expr, Witness | None]
"""An infimum or supremum, and a distribution that attains it if one does."""


@dataclass(frozen=True)
class Spread:
    """What is known of a quantity's values. `value` is None if there are several.

    `is_interval` is true only if every value between the bounds is known to be taken. `usually`
    has its one value at almost all values of the parameters, and just when it has that.
    """

    value: sympy.Expr | None
    extent: Extent | None = None
    is_interval: bool = False
    usually: tuple[sympy.Expr, Condition] | None = None


class Polyhedra:
    """The distributions that meet some conditions, as a union of convex parts."""

    method = "solving the facts as linear equations"

    def __init__(self, system: Linearized, cone: Cone) -> None:
        self._system, self.cone, self.columns = system, cone, system.columns
        self.is_convex = system.rest == fm.TRUE

    def exists(self) -> bool:
        return next(self._parts(fm.TRUE), None) is not None

    def example(self) -> Witness | None:
        return self.witness(next(self._parts(fm.TRUE))[1])

    def admissible(self) -> Condition:
        return sympy.true if self.exists() else sympy.false

    def typical(self, seed: int = 0) -> dict[sympy.Symbol, sympy.Expr]:
        """Each mass's value well inside the facts, where little holds by accident."""
        weights, vectors = self.typical_weights(seed), self._system.vectors
        return {symbol: rational(dot(vector, weights)) for symbol, vector in vectors.items()}

    def typical_weights(self, seed: int) -> Weights:
        """A random mixture of corners, among them some that give weight to unused cells."""
        (cone, inside), chance = next(self._parts(fm.TRUE)), random.Random(seed)
        points, unseen = [inside], set(range(self.columns.size))
        while len(points) <= _CORNERS or (len(points) <= _MOST_CORNERS and unseen & {*points[-1]}):
            unseen -= points[-1].keys()
            cost = [chance.randrange(100) - 10**5 * (j in unseen) for j in range(self.columns.size)]
            points.append(cone.corner(cost))
        shares = [chance.randrange(1, 1000) for _ in points]
        return mixture((Fraction(s, sum(shares)), p) for s, p in zip(shares, points, strict=True))

    def spread(self) -> Spread | None:
        """None if the quantity is nowhere defined. Its bounds come at no extra cost."""
        algebra = self._system.algebra
        lows, highs = [], []
        for piece in algebra.pieces:
            above, below = algebra.vector(piece.above), algebra.vector(piece.below)
            for side in (1, -1):
                where = fm.all_of(piece.guard, fm.sign(fm.Signs([side]), piece.below))
                for cone, point in self._parts(where):
                    if self._system.is_constant:
                        return Spread(rational(dot(above, point) / dot(below, point)))
                    positive = [side * entry for entry in below]
                    lows.append(cone.infimum([side * entry for entry in above], positive))
                    highs.append(cone.infimum([-side * entry for entry in above], positive))
        if not lows:
            return None
        (low, at_low), (high, at_high) = self._least(lows), self._least(highs)
        if low == -high:
            return Spread(low)
        is_convex = self.is_convex and all(p.below.is_constant() for p in algebra.pieces)
        return Spread(None, Extent(low, -high, at_low, at_high), is_convex or len(lows) == 1)

    def _parts(self, where: fm.Formula) -> Iterator[tuple[Cone, Weights]]:
        for constraints in self._system.algebra.branches(fm.all_of(self._system.rest, where)):
            cone = self.cone.also(constraints)
            if (point := cone.point()) is not None:
                yield cone, point

    def _least(self, infima: list[Infimum]) -> End:
        if any(infimum.value is None for infimum in infima):
            return -sympy.oo, None
        least = min(infima, key=lambda infimum: (infimum.value, infimum.at is None))
        assert least.value is not None
        return rational(least.value), None if least.at is None else self.witness(least.at)

    def witness(self, weights: Weights) -> Witness:
        columns, scope = self.columns, self._system.masses.engine.scope
        return as_facts.table(scope, list(columns.ranges), columns.cells(weights))
