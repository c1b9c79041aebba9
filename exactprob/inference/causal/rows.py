"""Gives each mechanism one variable for each row: its value at one choice of its parents' values.

Mechanisms that share no hidden cause are independent. So a probability, in any mixture of worlds,
is a sum of products of probabilities about the rows of one district each (Balke and Pearl, 1994).
"""

import math
from collections.abc import Iterator, Mapping
from operator import contains
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Undecided
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.each_value import Unlisted, range_of
from exactprob.inference.finite.rows import valued
from exactprob.model import expressions as ex
from exactprob.model.causes import Atom, potential, subject_of
from exactprob.model.diagrams import Diagram
from exactprob.model.node import Node
from exactprob.model.outcomes import Evaluator, NoValue, evaluator

Row = tuple[str, tuple[ex.Value, ...]]
"""A name, and a value for each of its parents."""
Choice = frozenset[tuple[Row, ex.Value]]
"""A value for each of some rows."""

MOST_CASES = 4096


class Rows:
    """`known` has the probabilities that the facts give outright; `symbols` has the others.

    `chosen` has values that stand in for those of names with no list of them.
    """

    def __init__(
        self, facts: CausalFacts, diagram: Diagram, chosen: Mapping[str, tuple[ex.Value, ...]]
    ) -> None:
        self.facts, self.diagram, self.chosen = facts, diagram, chosen
        self.known: dict[Choice, sympy.Expr] = {}
        self.symbols: dict[Choice, sympy.Symbol] = {}
        self.stand_ins: dict[str, Atom] = {}
        self._listed: dict[Row, bool] = {}
        self._arguments: dict[Atom, list[Evaluator]] = {}
        self._districts: dict[frozenset[str], tuple[tuple[str, ...], ...]] = {}

    def values(self, name: str) -> tuple[ex.Value, ...]:
        """A mechanism has the same values in every row. One alone says only what was seen."""
        engine = self.facts.engine
        found = self.chosen.get(name) or engine.values(name)
        found = found if name in self.diagram.parents else None
        if found is None or (len(found) < 2 and not engine.scope.names[name].values):
            raise self.unlisted(name)
        return found

    def unlisted(self, name: str) -> Unlisted:
        shown = self.facts.engine.show(self.facts.mechanisms.node(name))
        return Unlisted(
            f"Bounds need a list of the values that {shown} can take, as in: {shown} in {{0, 1}}\n"
            f"If it stands only in means and has no law, its two ends will do: 0 <= {shown} <= 100"
        )

    def node(self, row: Row) -> Any:
        """The potential outcome that a row is."""
        name, case = row
        node = self.facts.mechanisms.node
        settings = zip(map(node, self.diagram.parents[name]), map(ex.literal, case), strict=True)
        return potential(node(name), tuple(settings))

    def row(self, key: str | Atom, unit: "Unit") -> Row:
        """The row from which a name, or a potential outcome, takes its value for one unit."""
        mechanisms = self.facts.mechanisms
        atom = self.stand_ins.get(key) or mechanisms.node(key) if isinstance(key, str) else key
        name = subject_of(atom).name
        if atom not in self._arguments:
            self.values(name)
            fed = mechanisms.arguments(atom, self.diagram)
            self._arguments[atom] = [evaluator(self.facts.engine.parameters.put_in(x)) for x in fed]
        case = tuple([argument(unit) for argument in self._arguments[atom]])  # type: ignore[arg-type]
        if any(isinstance(value, Node) and value.parameters for value in case):
            raise Undecided("Bounds need a number for each value that is set. Give it one.")
        if not self._is_listed(name, case):
            raise self.unlisted(name)
        return name, case

    def _is_listed(self, name: str, case: tuple[ex.Value, ...]) -> bool:
        """Values that were not declared are not known to be all, at parents that never occur."""
        engine, mechanisms = self.facts.engine, self.facts.mechanisms
        own = engine.scope.names[name]
        if (name, case) not in self._listed and own.kind == "variable" and not own.values:
            parents = [valued(mechanisms.node(parent)) for parent in self.diagram.parents[name]]
            ranges = [range_of(engine, engine.lower(parent)) or () for parent in parents]
            self._listed[name, case] = name in self.chosen or all(map(contains, ranges, case))
        return self._listed.get((name, case), True)

    def cases(self, node: Node) -> Iterator[tuple[Choice, Any]]:
        """Exclusive and exhaustive choices, each of just enough rows to give the node a value."""
        value, pending = evaluator(node), [dict[Row, ex.Value]()]
        for _ in range(2 * MOST_CASES):
            deadline.check()
            if not pending:
                return
            chosen = pending.pop()
            try:
                yield frozenset(chosen.items()), value(Unit(self, chosen))  # type: ignore[arg-type]
            except Unchosen as needed:
                each = [(needed.row, v) for v in self.values(needed.row[0])]
                pending += [chosen | dict([x]) for x in each if self.known.get(frozenset([x])) != 0]
            except NoValue as error:
                if self.weight(frozenset(chosen.items())) != 0:
                    raise Undecided(error.message) from None
        raise Undecided(
            f"This model is too large for bounds: its mechanisms can go more than {MOST_CASES:,} "
            "ways.\nLeave out variables, join some of their values, or define some mechanisms."
        )

    def factors(self, choice: Choice) -> list[Choice]:
        """Its parts that are independent of each other."""
        names = frozenset([name for (name, _), _ in choice])
        if names not in self._districts:
            self._districts[names] = self.diagram.induced(names).districts
        return [frozenset([x for x in choice if x[0][0] in own]) for own in self._districts[names]]

    def weight(self, choice: Choice) -> sympy.Expr:
        parts = self.factors(choice)
        number = math.prod((self.known[p] for p in parts if p in self.known), start=sympy.S.One)
        # Those of one district stay together, as their product would not be linear.
        left = frozenset().union(*[part for part in parts if part not in self.known and number])
        each = (frozenset([x for x in left if x[0][0] in own]) for own in self.diagram.districts)
        for part in (unknown := list(filter(None, each))):
            self.symbols.setdefault(part, sympy.Symbol(f"#{len(self.symbols)}"))
        return sympy.Mul(number, *map(self.symbols.__getitem__, unknown))


class Unchosen(Exception):
    def __init__(self, row: Row) -> None:
        self.row = row


class Unit:
    """An outcome at which names and potential outcomes are looked up in the chosen rows."""

    def __init__(self, rows: Rows, chosen: Mapping[Row, ex.Value]) -> None:
        self._rows, self._chosen = rows, chosen
        self._found: dict[str | Atom, ex.Value] = {}

    def __contains__(self, key: object) -> bool:
        return isinstance(key, Atom)

    def __getitem__(self, key: str | Atom) -> ex.Value:
        if key not in self._found:
            if (row := self._rows.row(key, self)) not in self._chosen:
                raise Unchosen(row)
            self._found[key] = self._chosen[row]
        return self._found[key]

    def get(self, key: object, default: object) -> object:
        return default
