"""Exact linear programs, by the revised simplex method on flint's matrices."""

import random
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import flint

from exactprob.algebra import costly, deadline
from exactprob.algebra.caching import cached_property
from exactprob.errors import Undecided

Vertex = dict[int, Fraction]
"""The coordinates that are not zero."""

Basis = list[int]
"""A column for each row. Past the program's own columns come artificial ones, a row each."""

MOST_ENTRIES = 16_000_000
_NUDGES = 1 << 20
_WORTH_GUESSING = 4_000


class Program:
    """The x >= 0 with `rows` x = `sides`, where no side is negative.

    `vertex` is one of them, or None if there is none. It is found once, and every objective
    starts from it.
    """

    def __init__(self, rows: Sequence[Sequence[int]], sides: Sequence[int]) -> None:
        self._rows, self._sides, self.width = rows, sides, len(rows[0])
        require_small(len(rows), self.width)
        self._matrix = flint.fmpz_mat([list(row) for row in rows])
        units = [tuple(int(i == k) for i in range(len(rows))) for k in range(len(rows))]
        self._columns = [*zip(*rows, strict=True), *units]
        first = {column: j for j, column in reversed(list(enumerate(self._columns)))}
        self._start = self._descend([first[unit] for unit in units], None)
        self.vertex = self.vertex_of(self._start) if self._start else None

    def minimize(self, cost: Sequence[int]) -> Vertex | None:
        """A point where `cost` is least; None if it has no lower bound."""
        basis = self.best_basis(cost)
        return None if basis is None else self.vertex_of(basis)

    def best_basis(self, cost: Sequence[int]) -> Basis | None:
        assert self._start is not None
        return self._descend(self._start, cost)

    def vertex_of(self, basis: Basis) -> Vertex | None:
        """None unless the basis is one, and its point meets the program's own constraints."""
        values = self._values(basis)
        if values is None or any(v and j >= self.width for j, v in zip(basis, values, strict=True)):
            return None
        return {j: Fraction(int(v.p), int(v.q)) for j, v in zip(basis, values, strict=True) if v}

    def _values(self, basis: Basis) -> list[flint.fmpq] | None:
        solved = costly.solve(self._square(basis).transpose(), _columns(self._sides))
        values = None if solved is None else solved.entries()
        return values if values and min(values) >= 0 else None

    def _square(self, basis: Basis) -> flint.fmpz_mat:
        return flint.fmpz_mat([list(self._columns[j]) for j in basis])

    def _descend(self, basis: Basis, cost: Sequence[int] | None) -> Basis | None:
        """The basis of least cost, or None if it is unbounded.

        With no cost, it makes the artificial columns zero, and gives None if they cannot be.
        """
        costs = [*cost, *[0] * len(basis)] if cost else [0] * self.width + [1] * len(basis)
        own = flint.fmpz_mat([costs[: self.width]])
        basis, nudge = list(self._guessed(basis, cost)), None
        while True:
            deadline.check()
            square = self._square(basis)
            duals = costly.solve(square, _columns([costs[j] for j in basis]))
            assert duals is not None
            prices, scale = duals.numer_denom()
            gains = (prices.transpose() * self._matrix - own * scale).entries()
            if (best := max(gains)) <= 0:
                return basis if cost or self.vertex_of(basis) is not None else None
            entering, nudge = gains.index(best), nudge or _nudge(square)
            sides = _columns(self._columns[entering], self._sides, nudge)
            steps = costly.solve(square.transpose(), sides)
            assert steps is not None
            table = list(enumerate(steps.table()))
            # Once they are zero, artificial columns must stay so, and leave as soon as they move.
            stuck = [i for i, row in table if cost and row[0] and basis[i] >= self.width]
            ratios = [(value / step, tie / step, i) for i, (step, value, tie) in table if step > 0]
            if not stuck and not ratios:
                return None
            basis[stuck[0] if stuck else min(ratios)[2]] = entering
            nudge = None if stuck else nudge

    def _guessed(self, basis: Basis, cost: Sequence[int] | None) -> Basis:
        """Floats usually find the best basis, and are only ever trusted to suggest one."""
        if len(basis) * self.width < _WORTH_GUESSING:
            return basis
        guess = self._floats.descend(basis, cost)
        return guess if (self.vertex_of(guess) if cost else self._values(guess)) else basis

    @cached_property
    def _floats(self) -> Any:
        from exactprob.algebra.optimisation.float_simplex import FloatProgram

        return FloatProgram(self._rows, self._sides)


def require_small(rows: int, width: int) -> None:
    """Refuses a program whose matrix alone would take seconds and gigabytes to build."""
    if rows * (width + rows) > MOST_ENTRIES:
        raise Undecided(
            f"These facts make {rows:,} conditions on {width:,} unknowns, and the limit is "
            f"{MOST_ENTRIES:,} coefficients.\nAsk about fewer variables, or state a whole model."
        )


def _columns(*columns: Sequence[int]) -> flint.fmpz_mat:
    return flint.fmpz_mat([list(row) for row in zip(*columns, strict=True)])


def _nudge(square: flint.fmpz_mat) -> list[flint.fmpz]:
    """An infinitesimal change of the sides, which breaks the ties that would cause cycling."""
    chance = random.Random(0)
    amounts = flint.fmpz_mat([[chance.randrange(1, _NUDGES) for _ in range(square.nrows())]])
    return list((amounts * square).entries())
