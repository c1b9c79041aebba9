"""Exact linear programs: the revised simplex method, in integers over one denominator."""

import random
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import flint

from exactprob.algebra import deadline

Vertex = dict[int, Fraction]
"""The coordinates that are not zero."""

_NUDGES = 1 << 20


class Program:
    """The x >= 0 with `rows` x = `sides`, where no side is negative.

    `vertex` is one of them, or None if there is none. It is found once, and every objective
    starts from it.
    """

    def __init__(self, rows: Sequence[Sequence[int]], sides: Sequence[int]) -> None:
        self._matrix = flint.fmpz_mat([list(row) for row in rows])
        self._columns = list(zip(*rows, strict=True))
        self._start = self._feasible_basis(sides)
        self.vertex = self._start and self._start.vertex()

    def minimize(self, cost: Sequence[int]) -> Vertex | None:
        """A point where `cost` is least; None if it has no lower bound."""
        assert self._start is not None
        basis = self._start.copy()
        return basis.vertex() if self._descend(basis, cost, 0) else None

    def _feasible_basis(self, sides: Sequence[int]) -> "_Basis | None":
        basis = _Basis.artificial(sides)
        for j, column in enumerate(self._columns):
            if column.count(0) == len(column) - 1 and 1 in column:
                basis.members[column.index(1)] = j
        self._descend(basis, [0] * len(self._columns), 1)
        if basis.is_artificial():
            return None
        for row, member in enumerate(basis.members):
            if member is None:
                entries = (basis.row(row) * self._matrix).entries()
                # With no such column the row follows from the others, and stays at zero.
                if (j := next((j for j, entry in enumerate(entries) if entry), None)) is not None:
                    basis.pivot(row, j, basis.direction(self._columns[j]))
        return basis

    def _descend(self, basis: "_Basis", cost: Sequence[int], penalty: int) -> bool:
        """Pivots until optimal; False if unbounded. `penalty` is an artificial column's cost."""
        costs = flint.fmpz_mat([list(cost)])
        basis.nudge()
        while not penalty or basis.is_artificial():
            deadline.check()
            own = flint.fmpz_mat([[penalty if j is None else cost[j] for j in basis.members]])
            gains = (own * basis.inverse * self._matrix - costs * basis.scale).entries()
            best = max(gains)
            if best <= 0:
                break
            entering = gains.index(best)
            direction = basis.direction(self._columns[entering])
            if (row := basis.leaving(direction)) is None:
                return False
            basis.pivot(row, entering, direction)
        return True


class _Basis:
    """`inverse` and `values` are `scale` times their true selves. None is an artificial member.

    The second column of `values` is an infinitesimal change of the sides. It breaks the ties on
    which the method would otherwise cycle.
    """

    def __init__(self, members: list[int | None], inverse: Any, values: Any, scale: Any) -> None:
        self.members, self.inverse, self.values, self.scale = members, inverse, values, scale

    @classmethod
    def artificial(cls, sides: Sequence[int]) -> "_Basis":
        size = len(sides)
        identity = flint.fmpz_mat([[int(i == j) for j in range(size)] for i in range(size)])
        return cls([None] * size, identity, flint.fmpz_mat([[b, 0] for b in sides]), flint.fmpz(1))

    def copy(self) -> "_Basis":
        return _Basis(list(self.members), self.inverse, self.values, self.scale)

    def nudge(self) -> None:
        chance = random.Random(0)
        self.values = flint.fmpz_mat(
            [[value, chance.randrange(1, _NUDGES) * self.scale] for value, _ in self.values.table()]
        )

    def is_artificial(self) -> bool:
        return any(j is None and self.values[i, 0] for i, j in enumerate(self.members))

    def vertex(self) -> Vertex:
        return {
            j: Fraction(int(self.values[i, 0]), int(self.scale))
            for i, j in enumerate(self.members)
            if j is not None and self.values[i, 0]
        }

    def row(self, index: int) -> Any:
        return _row(self.inverse, index)

    def direction(self, column: Sequence[int]) -> Any:
        return self.inverse * flint.fmpz_mat(len(column), 1, list(column))

    def leaving(self, direction: Any) -> int | None:
        ratios = [
            (flint.fmpq(self.values[i, 0], step), flint.fmpq(self.values[i, 1], step), i)
            for i, step in enumerate(direction.entries())
            if step > 0
        ]
        return min(ratios)[2] if ratios else None

    def pivot(self, row: int, entering: int, direction: Any) -> None:
        """Bareiss's update, in which every division is exact."""
        step = direction[row, 0]
        direction[row, 0] -= self.scale
        divisor = self.scale if step > 0 else -self.scale
        self.inverse, self.values = (
            (matrix * step - direction * _row(matrix, row)) / divisor
            for matrix in (self.inverse, self.values)
        )
        self.members[row], self.scale = entering, abs(step)


def _row(matrix: Any, index: int) -> Any:
    return flint.fmpz_mat([[matrix[index, j] for j in range(matrix.ncols())]])
