"""The classes of a finite chain, and its first-step equations, solved exactly."""

from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeVar

import flint

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import Weight, check_work, terms

Field = Any
"""A flint rational, or a Ratio."""
S = TypeVar("S")
"""A state."""


class Ratio:
    """One polynomial over another, in lowest terms."""

    def __init__(self, above: Weight, below: Weight) -> None:
        zero = (above + below) * 0
        shared = (zero + above).gcd(zero + below)
        self.p, self.q = (zero + above) // shared, (zero + below) // shared

    def __add__(self, other: Field) -> "Ratio":
        p, q = parts(other)
        check_work(terms(self.p) * terms(q) + terms(self.q) * terms(p))
        return Ratio(self.p + p, q) if self.q == q else Ratio(self.p * q + p * self.q, self.q * q)

    def __mul__(self, other: Field) -> "Ratio":
        p, q = parts(other)
        check_work(terms(self.p) * terms(p) + terms(self.q) * terms(q))
        return Ratio(self.p * p, self.q * q)

    def __rsub__(self, other: Field) -> Field:
        return self * -1 + other

    def __rtruediv__(self, other: Field) -> Field:
        return Ratio(self.q, self.p) * other

    __radd__, __rmul__ = __add__, __mul__


def ratio(above: Weight, below: Weight) -> Field:
    return flint.fmpq(above, below) if type(above) is type(below) is int else Ratio(above, below)


def parts(value: Field) -> tuple[Weight, Weight]:
    """The numerator and the denominator."""
    if isinstance(value, Ratio):
        return value.p, value.q
    return int(value.numerator), int(value.denominator)


def over_one(values: Iterable[Field]) -> tuple[list[Weight], Weight]:
    """The numerators of the values over a common denominator, and that."""
    pairs = list(map(parts, values))
    common: Weight = 1
    for _, below in pairs:
        common = common * parts(ratio(common, below))[1]
    return [above * (common // below) for above, below in pairs], common


def classes(successors: Mapping[S, Iterable[S]]) -> list[list[S]]:
    """The communicating classes, each after all those that it leads to (Tarjan's algorithm)."""
    found: list[list[S]] = []
    number: dict[S, int] = {}
    reach: dict[S, int] = {}
    open_: list[S] = []
    for root in successors:
        path = [] if root in number else [(root, iter(successors[root]))]
        while path:
            state, pending = path[-1]
            if state not in number:
                number[state] = reach[state] = len(number)
                open_.append(state)
            for target in pending:
                if target not in number:
                    path.append((target, iter(successors[target])))
                    break
                reach[state] = min(reach[state], reach.get(target, reach[state]))
            else:
                path.pop()
                if path:
                    reach[path[-1][0]] = min(reach[path[-1][0]], reach[state])
                if reach[state] == number[state]:
                    found.append([])
                    while state in reach:
                        found[-1].append(open_.pop())
                        del reach[found[-1][-1]]
    return found


def is_closed(members: list[S], successors: Mapping[S, Iterable[S]]) -> bool:
    inside = set(members)
    return all(target in inside for state in members for target in successors[state])


class Visits(Generic[S]):
    """Solves x = b + xQ, for a Q that every state leaves in the end, by eliminating states.

    With b the mass that arrives from outside, x is the mean number of visits to each state.
    """

    def __init__(self, rows: Mapping[S, Mapping[S, Field]]) -> None:
        onward = {s: {t: p for t, p in row.items() if t in rows} for s, row in rows.items()}
        inward: dict[S, dict[S, None]] = {state: {} for state in rows}
        for state, row in onward.items():
            for target in row:
                inward[target][state] = None
        self.determinant: Field = 1
        self._steps = []
        for state in rows:
            deadline.check()
            row = onward.pop(state)
            leaving = 1 - row.pop(state, flint.fmpq(0))
            stays = 1 / leaving
            if isinstance(leaving, Ratio):
                self.determinant = self.determinant * leaving
            column = {s: onward[s].pop(state) * stays for s in inward[state] if s in onward}
            for source, into in column.items():
                for target, chance in row.items():
                    onward[source][target] = onward[source].get(target, 0) + into * chance
                    inward[target][source] = None
            self._steps.append((state, stays, row, column))

    def of(self, arrivals: Mapping[S, Field]) -> dict[S, Field]:
        mass, visits = dict(arrivals), {}
        for state, stays, row, _ in self._steps:
            deadline.check()
            visits[state] = mass.get(state, 0) * stays
            for target, chance in row.items():
                mass[target] = mass.get(target, 0) + visits[state] * chance
        for state, _, _, column in reversed(self._steps):
            visits[state] = sum((visits[s] * into for s, into in column.items()), visits[state])
        return visits
