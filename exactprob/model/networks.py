"""The node for a whole conditional table, kept compact because real networks have large ones."""

import graphlib
import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from exactprob.algebra.caching import cached_property
from exactprob.model.events import Compare
from exactprob.model.expressions import Value, Variable, literal
from exactprob.model.node import Expr, Node, node_class
from exactprob.model.statements import Follows, Law, Structure, Table

T = TypeVar("T")


@dataclass(frozen=True)
class Grid:
    """Whole numbers over one denominator. It is no Node, so walks do not enter it.

    `ranges` has each parent's values and then the variable's own; the last changes fastest along
    `numerators`. Each row adds up to the denominator, or is all zero where it is not stated.
    """

    ranges: tuple[tuple[Value, ...], ...]
    numerators: tuple[int, ...]
    denominator: int

    @property
    def is_full(self) -> bool:
        rows = len(self.numerators) // len(self.ranges[-1])
        return sum(self.numerators) == self.denominator * rows

    def rows(self) -> Iterator[tuple[tuple[Value, ...], tuple[int, ...]]]:
        """The parents' values and the numerators of each row that is stated."""
        width = len(self.ranges[-1])
        for i, case in enumerate(itertools.product(*self.ranges[:-1])):
            if any(row := self.numerators[i * width : (i + 1) * width]):
                yield case, row

    def without(self, cases: Collection[tuple[Value, ...]]) -> "Grid":
        """This grid with the rows for some values of the parents no longer stated."""
        cells = zip(itertools.product(*self.ranges), self.numerators, strict=True)
        kept = tuple(0 if cell[:-1] in cases else numerator for cell, numerator in cells)
        return Grid(self.ranges, kept, self.denominator)


@node_class
class ConditionalTable(Structure):
    """The law of `variable` at each combination of values of its `parents`."""

    variable: Variable
    parents: tuple[Variable, ...]
    grid: Grid

    @cached_property
    def children(self) -> tuple[Node, ...]:
        return (*self.given, self.variable, *self.parents)

    def laws(self) -> Iterator[Follows]:
        """The same, as one statement for each row."""
        for case, row in self.grid.rows():
            yield self.law(case, [literal(Fraction(n, self.grid.denominator)) for n in row])

    def law(self, case: tuple[Value, ...], chances: list[Expr]) -> Follows:
        """The statement that the row for the parents' values `case` is `chances`."""
        table = Table(tuple(zip(map(literal, self.grid.ranges[-1]), chances, strict=True)))
        at = [Compare("=", x, literal(v)) for x, v in zip(self.parents, case, strict=True)]
        law = Law("Categorical", (("chances", table),))
        return Follows(self.variable, law, given=(*at, *self.given))


def parents_first(parents: Mapping[T, Collection[T]]) -> list[T]:
    """The keys with each after its parents, as they are if they can be; may raise CycleError."""
    placed: set[T] = set()
    for key, before in parents.items():
        if not placed.issuperset(before):
            return list(graphlib.TopologicalSorter(parents).static_order())
        placed.add(key)
    return list(parents)


def ancestors(parents: Mapping[str, Iterable[str]], names: Iterable[str]) -> set[str]:
    """The names and all that they descend from."""
    found: set[str] = set()
    pending = list(names)
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += parents.get(name, ())
    return found
