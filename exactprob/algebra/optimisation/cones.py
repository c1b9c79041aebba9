"""Linear-fractional programs on a polyhedral cone, with strict inequalities allowed."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from exactprob.algebra import deadline
from exactprob.algebra.numbers import Exact
from exactprob.algebra.optimisation.simplex import Program, Vertex, require_small

Vector = tuple[int, ...]
Weights = Vertex


@dataclass(frozen=True)
class Constraint:
    """How the sum of `vector` times the weights stands to zero."""

    vector: Vector
    relation: Literal["=", ">=", ">"]


@dataclass(frozen=True)
class Infimum:
    """`value` is None for minus infinity, and `at` is None if the value is only approached."""

    value: Fraction | None
    at: Weights | None = None


def whole(vector: Sequence[Exact]) -> Vector:
    """A positive multiple of `vector` in whole numbers."""
    scale = math.lcm(*{entry.denominator for entry in vector})
    return tuple([entry.numerator * (scale // entry.denominator) for entry in vector])


def dot(vector: Sequence[Exact], weights: Weights) -> Fraction:
    return sum((vector[j] * weight for j, weight in weights.items()), Fraction(0))


def mixture(parts: Iterable[tuple[Exact, Weights]]) -> Weights:
    mixed: Weights = {}
    for share, weights in parts:
        for j, weight in weights.items():
            mixed[j] = mixed.get(j, 0) + share * weight
    return mixed


class Cone:
    """The weights, none negative, that meet the constraints and whose `total` is 1."""

    def __init__(self, constraints: Iterable[Constraint], total: Vector) -> None:
        self.constraints = tuple(dict.fromkeys(constraints))
        self.total = total
        self._programs: dict[Vector, Program] = {}
        # A sum of weights is at least zero anyway, so the programs need no row for saying so.
        self._rows = [
            c for c in self.constraints if c.relation == "=" or min(c.vector, default=0) < 0
        ]
        self._slacks = [i for i, c in enumerate(self._rows) if c.relation != "="]

    def also(self, constraints: Iterable[Constraint]) -> "Cone":
        cone = Cone([*self.constraints, *constraints], self.total)
        if len(cone._rows) == len(self._rows):
            cone._programs = self._programs
        return cone

    def point(self) -> Weights | None:
        """The mean of a few corners: enough of them to meet every strict constraint."""
        start = self._program(self.total).vertex
        if start is None:
            return None
        corners = [self._weights(start)]
        while unmet := self._unmet(corners):
            corner = self.corner([-sum(entries) for entries in zip(*unmet, strict=True)])
            if not any(dot(vector, corner) for vector in unmet):
                return None
            corners.append(corner)
        if len(corners) > 1 and not self._unmet(corners[1:]):
            del corners[0]
        return mixture((Fraction(1, len(corners)), corner) for corner in corners)

    def corner(self, cost: Sequence[int]) -> Weights:
        """Where `cost` is least if strict constraints are read as weak."""
        vertex = self._program(self.total).minimize([*cost, *[0] * len(self._slacks)])
        assert vertex is not None
        return self._weights(vertex)

    def corners(self) -> list[Weights]:
        """All of them, by the double description method; none if a strict constraint fails at one.

        Each equation in turn keeps the rays on it, and joins the neighbours on its two sides.
        """
        *rows, unit = self.matrix(self.total)
        rays: list[Weights] = [{j: Fraction(1)} for j in range(len(unit))]
        for row in rows:
            sides = [(dot(row, ray), ray) for ray in rays]
            joined = []
            for (a, one), (b, other) in itertools.product(sides, repeat=2):
                if a > 0 > b:
                    deadline.check()
                    both = one.keys() | other.keys()
                    if sum(ray.keys() <= both for ray in rays) == 2:
                        joined.append(mixture([(-b, one), (a, other)]))
            rays = [*[ray for side, ray in sides if not side], *joined]
        found = list(map(self._weights, rays))
        return [] if any(self._unmet([corner]) for corner in found) else found

    def infimum(self, above: Sequence[Exact], below: Sequence[Exact]) -> Infimum:
        """The infimum of a ratio, on a cone that has a point and keeps `below` positive.

        Scaling the weights so that the denominator is 1 makes the ratio linear (Charnes and
        Cooper, 1962). Every point of the closure is a limit of points of the cone, so strict
        constraints matter only for whether the infimum is attained.
        """
        program = self._program(_reduced(whole(below)))
        vertex = program.minimize([*whole(above), *[0] * len(self._slacks)])
        if vertex is None:
            return Infimum(None)
        weights = self._weights(vertex)
        value = dot(above, weights) / dot(below, weights)
        if not self._unmet([weights]):
            return Infimum(value, weights)
        face = whole([a - value * b for a, b in zip(above, below, strict=True)])
        return Infimum(value, self.also([Constraint(face, "=")]).point())

    def matrix(self, unit: Vector) -> list[list[int]]:
        """The constraints as rows that come to 0, with slack columns, and last `unit`."""
        require_small(len(self._rows) + 1, len(unit) + len(self._slacks))
        rows = [
            [*[-entry for entry in c.vector], *[int(i == k) for k in self._slacks]]
            for i, c in enumerate(self._rows)
        ]
        return [*rows, [*unit, *[0] * len(self._slacks)]]

    def _unmet(self, corners: list[Weights]) -> list[Vector]:
        strict = [c.vector for c in self.constraints if c.relation == ">"]
        return [vector for vector in strict if not any(dot(vector, w) for w in corners)]

    def _weights(self, vertex: Vertex) -> Weights:
        weights = {j: weight for j, weight in vertex.items() if j < len(self.total)}
        return mixture([(1 / dot(self.total, weights), weights)])

    def _program(self, unit: Vector) -> Program:
        if unit not in self._programs:
            self._programs[unit] = Program(self.matrix(unit), [0] * len(self._rows) + [1])
        return self._programs[unit]


def _reduced(vector: Vector) -> Vector:
    common = math.gcd(*vector)
    return tuple([entry // common for entry in vector])
