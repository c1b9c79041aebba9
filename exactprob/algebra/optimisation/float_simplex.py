"""The simplex method in floats, with steepest edges, to suggest a basis to the exact one."""

from collections.abc import Sequence

import numpy as np

from exactprob.algebra import deadline

_TOLERANCE = 1e-9
_SMALLEST_PIVOT = 1e-7
_NUDGE = 1e-8
_PIVOTS_A_ROW = 30


class FloatProgram:
    def __init__(self, rows: Sequence[Sequence[int]], sides: Sequence[int]) -> None:
        self._width = len(rows[0])
        scaled = np.array([_scaled([*row, side]) for row, side in zip(rows, sides, strict=True)])
        self._columns = np.hstack([scaled[:, :-1], np.eye(len(rows))])
        self._sides = scaled[:, -1]

    def descend(self, start: list[int], cost: Sequence[int] | None) -> list[int]:
        """The basis at which it stops. With no cost, it minimises the artificial columns."""
        width, basis = self._width, np.array(start)
        costs = np.zeros(width + len(basis))
        costs[:width], costs[width:] = _scaled(cost) if cost else 0, cost is None
        try:
            inverse = np.linalg.inv(self._columns[:, basis])
        except np.linalg.LinAlgError:
            return start
        table = inverse @ self._columns[:, :width]
        nudges = np.random.default_rng(0).uniform(_NUDGE, 2 * _NUDGE, len(basis))
        values = np.maximum(inverse @ self._sides, 0) + nudges
        with np.errstate(all="ignore"):
            for _ in range(_PIVOTS_A_ROW * len(basis)):
                deadline.check()
                gains = np.einsum("i,ij->j", costs[basis], table) - costs[:width]
                slopes = gains / np.sqrt(1 + np.einsum("ij,ij->j", table, table))
                entering = int(slopes.argmax())
                steps = table[:, entering].copy()
                ratios = np.where(steps > _SMALLEST_PIVOT, values / steps, np.inf)
                if cost:
                    ratios[(basis >= width) & (abs(steps) > _SMALLEST_PIVOT)] = 0
                row = int(ratios.argmin())
                if not (slopes[entering] > _TOLERANCE and np.isfinite(ratios[row])):
                    break
                values = np.maximum(values - ratios[row] * steps, 0)
                values[row], basis[row] = ratios[row] or nudges[row], entering
                table[row] /= steps[row]
                steps[row] = 0
                table -= np.outer(steps, table[row])
        return [int(j) for j in basis]


def _scaled(row: Sequence[int]) -> list[float]:
    """Whole numbers of any length, as floats of size at most 1."""
    largest = max(max(row), -min(row), 1)
    return [entry / largest for entry in row]
