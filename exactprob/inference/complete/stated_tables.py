"""Sorts facts into a conditional probability table for each name, and the facts left over."""

import graphlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from exactprob.errors import Inconsistent
from exactprob.inference.engine import Engine
from exactprob.inference.finite.ranges import stated_probability, subjects
from exactprob.inference.finite.rows import Row, as_rows
from exactprob.inference.finite.space import Cell, Space
from exactprob.inference.independence import name_of
from exactprob.inference.results import Premise
from exactprob.model import expressions as ex
from exactprob.model.events import ALWAYS, complement
from exactprob.model.networks import ConditionalTable, Grid, parents_first
from exactprob.model.node import Expr
from exactprob.model.statements import Disjoint, Law, Partition

MOST_UNSTATED = 100_000

Key = tuple[tuple[str, ...], tuple[str, ...]]


@dataclass
class TableRow:
    """What is stated of the subjects in one cell of the parents.

    If it is `whole`, what it does not list is zero. If it is `possible`, so is that cell.
    """

    chances: dict[Cell, Expr] = field(default_factory=dict)
    premises: list[Premise] = field(default_factory=list)
    whole: bool = False
    possible: bool = False
    law: Law | None = None


@dataclass(eq=False)
class NodeFamily:
    """The chances of the subjects' cells in the parents' cells: as `lines`, or as a full `grid`."""

    subjects: tuple[str, ...]
    parents: tuple[str, ...]
    lines: dict[Cell, TableRow] = field(default_factory=dict)
    premises: list[Premise] = field(default_factory=list)
    grid: Grid | None = None


class Sorter:
    """`families` has every finite name once as a subject, parents first; `others` is the rest."""

    def __init__(self, engine: Engine, space: Space, premises: Sequence[Premise]) -> None:
        self.engine, self.space = engine, space
        self.others: list[Premise] = []
        self._candidates: dict[Key, NodeFamily] = {}
        self._grids: list[NodeFamily] = []
        # Whole rows go first, so that a single entry which repeats one is what is left over.
        premises = self._without_exclusions(premises)
        for premise in sorted(premises, key=lambda p: not subjects(p.statement)):
            if not (space.is_finite(premise.statement) and self._take(premise)):
                self.others.append(premise)
        candidates = [*self._grids, *self._candidates.values()]
        self.families = self._chosen(candidates)
        for family in set(candidates).difference(self.families):
            self.others += family.premises

    def _without_exclusions(self, premises: Sequence[Premise]) -> Sequence[Premise]:
        if not any(isinstance(p.statement, Partition | Disjoint) for p in premises):
            return premises
        tabled = {name for p in premises for x in subjects(p.statement) for name in x.mentions}
        return [
            premise
            for premise in premises
            if not isinstance(premise.statement, Partition | Disjoint)
            or not tabled.isdisjoint(premise.statement.mentions)
            or not self.space.exclude(premise.statement)
        ]

    def _take(self, premise: Premise) -> bool:
        statement = premise.statement
        if isinstance(statement, ConditionalTable) and self._take_grid(premise, statement):
            return True
        if subjects(statement):
            found = [self._row(row) for row in as_rows(self.engine, statement) or ()]
        else:
            found = [self._entry(premise)]
        lines = [each for each in found if each is not None]
        if not lines or len(lines) < len(found) or len({key for key, _, _ in lines}) > 1:
            return False
        key = lines[0][0]
        if not key[0] or not set(key[0]).isdisjoint(key[1]):
            return False
        family = self._candidates.get(key) or NodeFamily(*key)
        if any(_overlap(family.lines.get(case), line) for _, case, line in lines):
            return False
        for _, case, line in lines:
            known = family.lines.setdefault(case, line)
            known.chances.update(line.chances)
            known.premises.append(premise)
        family.premises.append(premise)
        self._candidates[key] = family
        return True

    def _take_grid(self, premise: Premise, table: ConditionalTable) -> bool:
        parents, grid = tuple([parent.name for parent in table.parents]), table.grid
        ranges = tuple([self.space.ranges[name] for name in (*parents, table.variable.name)])
        if table.given or ranges != grid.ranges or not grid.is_full:
            return False
        family = NodeFamily((table.variable.name,), parents, premises=[premise], grid=grid)
        self._grids.append(family)
        return True

    def _row(self, row: Row) -> tuple[Key, Cell, TableRow] | None:
        names = [name for variable in row.variables if (name := name_of(variable))]
        where = self.space.where(row.condition)
        if len(set(names)) < len(row.variables) or where is None or len(where[1]) != 1:
            return None
        ordered = self.space.widened(names)
        chances = {cell: chance for cell, chance in row.chances.items() if chance != ex.ZERO}
        for i, name in enumerate(names):
            if outside := {cell[i] for cell in chances}.difference(self.space.ranges[name]):
                self._refuse_if_certain(row, i, outside)
                return None
        if list(ordered) != names:
            places = [names.index(name) for name in ordered]
            chances = {tuple([cell[i] for i in places]): p for cell, p in chances.items()}
        return (ordered, where[0]), where[1][0], TableRow(chances, whole=True, law=row.law)

    def _refuse_if_certain(self, row: Row, i: int, outside: set[ex.Value]) -> None:
        """A value outside a range does no harm in a row that may never apply."""
        for cell, chance in row.chances.items() if row.condition == ALWAYS else ():
            if cell[i] in outside and isinstance(chance, ex.Number) and chance.value:
                variable, show = row.variables[i], self.engine.show
                known = self.space.ranges[min(variable.mentions)]
                if not any(isinstance(value, Expr) for value in (cell[i], *known)):
                    listed = ", ".join(show(ex.literal(value)) for value in known[:12])
                    raise Inconsistent(
                        f"{show(variable)} would take the value {show(ex.literal(cell[i]))}, "
                        f"and its values are {listed}{', ...' * (len(known) > 12)}.",
                        axiom="a variable takes only its own values",
                    )

    def _entry(self, premise: Premise) -> tuple[Key, Cell, TableRow] | None:
        stated = stated_probability(premise.statement)
        if stated is None or stated[0].given_variables:
            return None
        term, chance = stated
        where, cells = self.space.where(term.condition), self.space.where(term.event)
        if where is None or len(where[1]) != 1 or cells is None:
            return None
        if len(cells[1]) != 1 and chance != ex.ZERO:
            cells = self.space.where(complement(term.event))
            chance = ex.ZERO if chance == ex.ONE else ex.subtract(ex.ONE, chance)
        if cells is None or (len(cells[1]) != 1 and chance != ex.ZERO):
            return None
        line = TableRow(dict.fromkeys(cells[1], chance), possible=True)
        return (cells[0], where[0]), where[1][0], line

    def _merit(self, family: NodeFamily) -> tuple[int, int] | None:
        """Tables with fewer gaps come first, and then larger ones; None if it is mostly gaps."""
        names = len(family.subjects) + len(family.parents)
        if family.grid:
            return 0, -names
        width = self.space.count(family.subjects)
        unstated = (self.space.count(family.parents) - len(family.lines)) * width
        for line in family.lines.values():
            if not line.whole and len(line.chances) < width - 1:
                total = sum(p.value for p in line.chances.values() if isinstance(p, ex.Number))
                unstated += 0 if total >= 1 else width - len(line.chances)
        return (int(unstated > 0), -names) if unstated <= MOST_UNSTATED else None

    def _chosen(self, candidates: list[NodeFamily]) -> list[NodeFamily]:
        merits = {family: merit for family in candidates if (merit := self._merit(family))}
        ranked = sorted(merits, key=merits.__getitem__)
        while True:
            owners: dict[str, NodeFamily] = {}
            for family in ranked:
                if owners.keys().isdisjoint(family.subjects):
                    owners.update(dict.fromkeys(family.subjects, family))
            for name in self.space.ranges:
                if name not in owners:
                    family = NodeFamily(self.space.widened([name]), ())
                    owners.update(dict.fromkeys(family.subjects, family))
            # In the order of the facts, which as a rule has parents first already.
            chosen = [f for f in candidates if owners[f.subjects[0]] is f] + [*owners.values()]
            try:
                return parents_first({f: [owners[n] for n in f.parents] for f in chosen})
            except graphlib.CycleError as error:
                cycle = error.args[1]
            spare = {n for f in set(ranked).difference(owners.values()) for n in f.subjects}
            ranked.remove(next((f for f in cycle if spare.issuperset(f.subjects)), cycle[0]))


def _overlap(known: TableRow | None, new: TableRow) -> bool:
    if known is None:
        return False
    return known.whole or new.whole or not known.chances.keys().isdisjoint(new.chances)
