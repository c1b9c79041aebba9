"""A distribution as a product of conditional tables, whose entries are the unknowns.

Independence is then built in, and most conditional probabilities are a single unknown.
"""

import itertools
import math
from collections.abc import Sequence

import flint
import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.algebra.polynomials import Weight
from exactprob.algebra.semialgebraic.samples import fmpq
from exactprob.algebra.semialgebraic.translation import Polynomial
from exactprob.inference import as_facts
from exactprob.inference.complete.elimination import Factor, eliminate, full_columns
from exactprob.inference.finite.cells import point, takes
from exactprob.inference.finite.ranges import stated_probability
from exactprob.inference.finite.rows import as_rows
from exactprob.inference.finite.space import Cell, Space
from exactprob.inference.independence import Graph, Statement, is_implied
from exactprob.inference.parameters import related
from exactprob.inference.partial.curved.coordinates import Coordinates, Values, require_few
from exactprob.inference.partial.curved.orders import Parents
from exactprob.inference.partial.masses import Form, Masses
from exactprob.inference.results import Witness
from exactprob.model import expressions as ex
from exactprob.model.networks import ancestors
from exactprob.model.node import Expr, Proposition, outermost
from exactprob.model.statements import Follows, Network
from exactprob.model.terms import Term

Place = tuple[str, tuple[ex.Value, ...]]
"""A row of a table: the name, and its parents' values."""

_LARGEST_TABLE = 1024
_MOST_ROWS = 50_000


class ChainRule:
    def __init__(self, masses: Masses, parents: Parents) -> None:
        self._masses, self._parents, self._ranges = masses, parents, masses.ranges
        rows = sum(math.prod(len(self._ranges[p]) for p in own) for own in parents.values())
        if rows > _MOST_ROWS:
            require_few(rows)
        self._stated: dict[Place, dict[ex.Value, sympy.Expr]] = {}
        self._conditions: list[Condition] = []
        self._entries: dict[Place, list[sympy.Expr | None]] = {}
        self._unknowns: list[sympy.Symbol] = []

    def coordinates(
        self, facts: Sequence[Proposition], also: Sequence[Condition], quantity: sympy.Expr
    ) -> Coordinates:
        graph, space = Graph(self._parents), Space(self._ranges.get, self._ranges)
        rest = [f for f in facts if not (isinstance(f, Statement) and is_implied(f, graph, space))]
        unplaced = [fact for fact in rest if not self._placed(fact)]
        for name, parents in self._parents.items():
            for case in itertools.product(*[self._ranges[parent] for parent in parents]):
                self._entries[name, case] = self._row((name, case))
        require_few(len(self._unknowns))
        for reading in map(self._masses.read, unplaced):
            self._conditions += [reading.formula, *reading.needs]
        conditions = [*self._conditions, *also]
        context = flint.fmpq_mpoly_ctx.get(("x", len(self._unknowns)), "lex")
        tables = self._tables(context)
        definitions = {
            symbol: Polynomial(
                context.constant(1) * self._mean(self._masses.forms[symbol], tables),
                tuple(self._unknowns),
            )
            for symbol in self._masses.within([*conditions, quantity])
        }
        return Coordinates(conditions, definitions, self._witness)

    def _place(self, name: str, condition: Proposition) -> Place | None:
        at = point(condition)
        if at is None or at.keys() != set(self._parents[name]):
            return None
        if not all(value in self._ranges[parent] for parent, value in at.items()):
            return None
        return name, tuple(at[parent] for parent in self._parents[name])

    def _placed(self, fact: Proposition) -> bool:
        """Takes a fact that gives entries of a table."""
        if (stated := stated_probability(fact)) is None:
            return self._placed_rows(fact)
        term, chance = stated
        if term.given_variables or len(at := point(term.event) or {}) != 1:
            return False
        ((name, value),) = at.items()
        place = self._place(name, term.condition)
        if place is None or value not in self._ranges[name] or value in self._stated.get(place, {}):
            return False
        self._stated.setdefault(place, {})[value] = self._read(chance)
        self._conditions.append(related(">", self._masses.chance(term.condition), 0))
        return True

    def _placed_rows(self, fact: Proposition) -> bool:
        """A row whose condition is impossible says nothing, so it may as well be taken as true.

        That needs the row to be valid in any case, and to be the only one stated there.
        """
        rows = as_rows(self._masses.engine, fact)
        found: dict[Place, dict[ex.Value, Expr]] = {}
        for row in rows or ():
            if len(row.variables) != 1 or not isinstance(row.variables[0], ex.RandomName):
                return False
            name = row.variables[0].name
            place = self._place(name, row.condition)
            chances = {value: chance for (value,), chance in row.chances.items()}
            if place is None or place in self._stated or chances.keys() - self._ranges[name]:
                return False
            is_random = isinstance(fact, Follows) and fact.law.is_random
            if is_random and not _is_valid([*chances.values()]):
                return False
            if any(True for chance in chances.values() for _ in outermost(chance, Term)):
                return False
            found[place] = dict.fromkeys(self._ranges[name], ex.ZERO) | chances
        for place, chances in found.items():
            self._stated[place] = {value: self._read(chance) for value, chance in chances.items()}
        return rows is not None

    def _read(self, chance: Expr) -> sympy.Expr:
        reading = self._masses.read(chance)
        self._conditions += reading.needs
        return reading.formula

    def _row(self, place: Place) -> list[sympy.Expr | None]:
        """Rationals and unknowns, with None for the entry that is 1 less the others."""
        deadline.check()
        values, stated = self._ranges[place[0]], self._stated.get(place, {})
        last = next((value for value in reversed(values) if value not in stated), None)
        entries: list[sympy.Expr | None] = []
        for value in values:
            entry = None if value == last else stated.get(value)
            if value != last and (entry is None or not entry.is_Rational):
                self._unknowns.append(unknown := sympy.Dummy("entry"))
                self._conditions += [] if entry is None else [related("=", unknown, entry)]
                entry = unknown
            entries.append(entry)
        known = [entry for entry in entries if entry is not None]
        self._conditions += [related(">=", e, 0) for e in known if not e.is_Rational or e < 0]
        self._conditions.append(related("=" if last is None else "<=", sympy.Add(*known), 1))
        return entries

    def _tables(self, context: flint.fmpq_mpoly_ctx) -> dict[str, Factor]:
        one, gens = context.constant(1), dict(zip(self._unknowns, context.gens(), strict=True))
        weights: dict[str, list[flint.fmpq_mpoly]] = {name: [] for name in self._parents}
        for (name, _), entries in self._entries.items():
            polys = {e: gens[e] if e in gens else one * fmpq(e) for e in entries if e is not None}
            rest = one - sum(polys[e] for e in entries if e is not None)
            weights[name] += [polys.get(entry, rest) for entry in entries]
        return {n: self._factor((*p, n), weights[n]) for n, p in self._parents.items()}

    def _factor(self, names: tuple[str, ...], weights: Sequence[Weight]) -> Factor:
        return Factor(names, full_columns([len(self._ranges[name]) for name in names]), weights)

    def _mean(self, form: Form, tables: dict[str, Factor]) -> flint.fmpq_mpoly:
        needed = [name for name in self._parents if name in ancestors(self._parents, form.names)]
        scale = math.lcm(*{weight.denominator for weight in form.weights})
        own = self._factor(form.names, [int(weight * scale) for weight in form.weights])
        sizes = {name: len(self._ranges[name]) for name in needed}
        shared, rest = eliminate(
            [own, *map(tables.__getitem__, needed)], sizes, {}, (), symbolic=True
        )
        return math.prod(shared) * rest.get((), 0) * flint.fmpq(1, scale)

    def _witness(self, values: Values) -> Witness:
        scope, rows = self._masses.engine.scope, {}
        for (name, case), entries in self._entries.items():
            known = {e: e if e.is_Rational else values(e) for e in entries if e is not None}
            rest = 1 - sum(known[e] for e in entries if e is not None)
            chances = [known.get(entry, rest) for entry in entries]
            rows[name, case] = dict(zip(self._ranges[name], chances, strict=True))
        if math.prod(map(len, self._ranges.values())) <= _LARGEST_TABLE:
            return as_facts.table(scope, list(self._ranges), self._joint(rows))
        nodes = {name: as_facts.name_node(scope, name) for name in self._parents}
        found: list[Proposition] = []
        for (name, case), row in rows.items():
            given = tuple(map(takes, map(nodes.__getitem__, self._parents[name]), case))
            found += as_facts.table(scope, [name], {(v,): p for v, p in row.items()}, given)
        return (*found, Network(tuple(nodes.values()), tuple(map(tuple, self._parents.values()))))

    def _joint(self, rows: dict[Place, dict[ex.Value, sympy.Expr]]) -> dict[Cell, sympy.Expr]:
        joint = {}
        for outcome in self._masses.cells(frozenset(self._ranges)):
            chances = [
                rows[name, tuple(outcome[parent] for parent in parents)][outcome[name]]
                for name, parents in self._parents.items()
            ]
            joint[tuple(outcome.values())] = sympy.expand(sympy.Mul(*chances))
        return joint


def _is_valid(chances: list[Expr]) -> bool:
    numbers = [chance.value for chance in chances if isinstance(chance, ex.Number)]
    return len(numbers) == len(chances) and min(numbers) >= 0 and sum(numbers) == 1
