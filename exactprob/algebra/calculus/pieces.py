"""A weight on a region, which is cut up and totalled piece by piece."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import S, floor

from exactprob.algebra import deadline
from exactprob.algebra.calculus.constraints import (
    NOT_NEGATIVE,
    POSITIVE,
    ZERO,
    Constraint,
)
from exactprob.algebra.calculus.isolating import (
    holds_solved,
    root_of,
)
from exactprob.algebra.calculus.known import Known, cases, too_many_cases
from exactprob.algebra.calculus.summands import substituted
from exactprob.errors import Undecided

_MOST_FLOORS = 3


@dataclass(frozen=True)
class Piece:
    """A weight where the constraints hold, still to be totalled over `variables`.

    Each of `spikes` is the argument of a Dirac delta that multiplies the weight.
    """

    weight: Any
    constraints: tuple[Constraint, ...] = ()
    variables: tuple[Any, ...] = ()
    spikes: tuple[Any, ...] = ()
    floors: int = 0

    def at(self, x: Any, value: Any) -> "Piece":
        # The constraints without x come first, since they may be what gives `value` a value.
        ordered = sorted(self.constraints, key=lambda c: c.expr.has(x))
        return Piece(
            substituted(self.weight, x, value),
            tuple(Constraint(c.expr.xreplace({x: value}), c.signs) for c in ordered),
            tuple(v for v in self.variables if v != x),
            tuple(spike.xreplace({x: value}) for spike in self.spikes),
            self.floors,
        )

    def each(self, x: Any, values: Iterable[int]) -> list["Piece"]:
        return [self.at(x, S(value)) for value in values]

    def where(self, *constraints: Constraint) -> "Piece":
        return replace(self, constraints=(*self.constraints, *constraints))


def value_in(pieces: Iterable[Piece], known: Known) -> Any:
    """The sum of the pieces that apply; forks until that is settled."""
    return sympy.Add(*[p.weight for p in pieces if all(known.holds(*c) for c in p.constraints)])


def merged(pieces: Iterable[Piece]) -> list[Piece]:
    found: dict[Any, Piece] = {}
    for piece in pieces:
        key = (frozenset(piece.constraints), piece.variables, piece.spikes)
        before = found[key].weight if key in found else S.Zero
        found[key] = replace(piece, weight=before + piece.weight)
    return [piece for piece in found.values() if piece.weight != 0]


def solved(piece: Piece, known: Known) -> list[Piece]:
    """With each constraint on a single symbol solved for it, where that can be done."""

    def applies(here: Known) -> bool:
        return all(holds_solved(constraint, here) for constraint in piece.constraints)

    try:
        return [replace(piece, constraints=case) for case, holds in cases(applies, known) if holds]
    except Undecided:
        deadline.check()
        return [piece]


def at_root(piece: Piece, x: Any, expr: Any) -> Piece:
    root = root_of(expr, x)
    at = piece.at(x, root)
    return at.where(Constraint(root - floor(root), ZERO)) if x.is_integer else at


def with_floor_named(piece: Piece, part: Any) -> list[Piece]:
    """floor(u) is the one whole number m with m <= u < m + 1."""
    if piece.floors >= _MOST_FLOORS:
        raise too_many_cases()
    m, u = sympy.Dummy("m", integer=True), part.args[0]
    named = piece.at(part, m).where(
        Constraint(u - m, NOT_NEGATIVE), Constraint(m + 1 - u, POSITIVE)
    )
    return [replace(named, variables=(*piece.variables, m), floors=piece.floors + 1)]
