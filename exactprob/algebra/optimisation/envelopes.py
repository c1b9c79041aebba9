"""A parametric linear program: the least value of one ratio, as a function of another.

Fixing the other ratio at t adds one row that is linear in t. Every determinant of the linear
program is then linear in t too, so a basis is best on an interval with rational ends.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import flint

from exactprob.algebra.optimisation.bernstein import simplest
from exactprob.algebra.optimisation.cones import Cone, Constraint, Vector, whole
from exactprob.algebra.optimisation.simplex import Basis, Program
from exactprob.errors import Undecided

Line = tuple[Fraction, Fraction]
"""a + b t."""


@dataclass(frozen=True)
class Ratio:
    above: Vector
    below: Vector

    def fixed_at(self, value: Fraction) -> Constraint:
        pairs = zip(self.above, self.below, strict=True)
        return Constraint(whole([above - value * below for above, below in pairs]), "=")


@dataclass(frozen=True)
class Arc:
    """For t strictly between the ends, weights in these proportions make the ratio least."""

    start: Fraction
    end: Fraction
    weights: dict[int, Line]


def arcs(cone: Cone, least: Ratio, fixed: Ratio, low: Fraction, high: Fraction) -> Iterator[Arc]:
    """Arcs that cover the range of `fixed`, from `low` to `high`. Some may be single points."""
    rows, width = cone.matrix(least.below), len(cone.total)
    slacks = [0] * (len(rows[0]) - width)
    cost, sides = [*least.above, *slacks], [*[0] * len(rows), 1]

    def section(t: Fraction) -> list[list[int]]:
        pairs = zip(fixed.above, fixed.below, strict=True)
        return [[*[t.denominator * a - t.numerator * b for a, b in pairs], *slacks], *rows]

    gaps = [(low, high)]
    while gaps:
        start, end = gaps.pop()
        t = simplest(start, end)
        basis = Program(section(t), sides).best_basis(cost)
        if basis is None:
            raise Undecided("A ratio here has no lower bound.")
        samples = {k: s for k in range(3) if (s := _minors(section(Fraction(k)), cost, basis))}
        (t0, first), (t1, second), *_ = samples.items()
        slopes = [(b - a) / (t1 - t0) for a, b in zip(first, second, strict=True)]
        lines = [(a - t0 * slope, slope) for a, slope in zip(first, slopes, strict=True)]
        if lines[0][0] + lines[0][1] * t < 0:
            lines = [(-a, -b) for a, b in lines]
        values = dict(zip(basis, lines[1:], strict=False))
        lines += [(-a, -b) for j, (a, b) in values.items() if j >= len(cost)]
        left = max([start, *[-a / b for a, b in lines if b > 0]])
        right = min([end, *[-a / b for a, b in lines if b < 0]])
        yield Arc(left, right, {j: line for j, line in values.items() if j < width})
        gaps += [(a, b) for a, b in ((start, left), (right, end)) if a < b]


def _minors(rows: list[list[int]], cost: Sequence[int], basis: Basis) -> list[Fraction] | None:
    """The basis's determinant, and that times each of its values and each reduced cost."""
    size, width = len(rows), len(cost)
    padded = [[*row, *[int(i == k) for k in range(size)]] for i, row in enumerate(rows)]
    square = flint.fmpz_mat([[row[j] for j in basis] for row in padded])
    if not (determinant := square.det()):
        return None
    values = square.solve(flint.fmpz_mat(size, 1, [0] * (size - 1) + [1]))
    own = flint.fmpz_mat(size, 1, [cost[j] if j < width else 0 for j in basis])
    prices = square.transpose().solve(own).transpose() * flint.fmpz_mat(rows)
    reduced = [c - price for c, price in zip(cost, prices.entries(), strict=True)]
    entries: list[flint.fmpq] = [flint.fmpq(1), *values.entries(), *reduced]
    return [Fraction(int((entry * determinant).p)) for entry in entries]
