"""Some facts and a question about them, set up for whichever solver fits."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition, Point
from exactprob.algebra.optimisation.cones import Cone, Constraint
from exactprob.algebra.semialgebraic import sign_formulas as fm
from exactprob.errors import Inconsistent, Undecided
from exactprob.inference.engine import Engine
from exactprob.inference.finite.rows import Row, as_rows
from exactprob.inference.finite.space import Space
from exactprob.inference.parameters import related
from exactprob.inference.partial.linear.cliques import CliqueCells, cliques_for
from exactprob.inference.partial.linear.linearizing import Algebra, Linearized
from exactprob.inference.partial.linear.polyhedra import Polyhedra
from exactprob.inference.partial.masses import InMasses, Masses, Unsupported
from exactprob.inference.partial.representatives import Ranges, Usage, ranges_of, usages
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import statements as st
from exactprob.model.node import Node, Proposition, walk
from exactprob.model.sequences import Sequence as SequenceName
from exactprob.model.terms import Term

if TYPE_CHECKING:
    from exactprob.inference.partial.curved.coordinates import Coordinates
    from exactprob.inference.partial.curved.real_algebra import Curved

_MOST_PRODUCTS = 128


class Problem:
    """Raises Unsupported if it is not about finitely many outcomes.

    `endless` lists the variables for which a few values stand in. Such a problem has only some of
    the distributions that fit.
    """

    def __init__(
        self, engine: Engine, facts: Sequence[Proposition], asked: Sequence[Node] = ()
    ) -> None:
        self.engine, self.facts, self.asked = engine, facts, asked
        for part in (part for node in (*facts, *asked) for part in walk(node)):
            infinite = isinstance(part, st.Follows) and self._rows(part) is None
            if infinite or isinstance(part, SequenceName):
                raise Unsupported
        used = self._usages(facts, asked)
        ranges, endless = ranges_of(self.engine, used)
        listed = {name: values for name in endless if (values := self._listed(name, used[name]))}
        self.ranges: Ranges = ranges | listed
        self.endless = [name for name in endless if name not in listed]
        # The engine keeps what problems share, so that a question reuses the check of the facts.
        key = (Masses, *self.ranges.items())
        self.masses = engine.once(key, lambda: Masses(engine, self.ranges))

    def _rows(self, statement: Proposition) -> tuple[Row, ...] | None:
        return self.engine.once((as_rows, statement), lambda: as_rows(self.engine, statement))

    def _usages(self, facts: Sequence[Proposition], asked: Sequence[Node]) -> dict[str, Usage]:
        """A table for some cases gives a variable no range, but only compares it with constants."""
        plain, parts = [], list(asked)
        for fact in facts:
            rows = None if all(map(self.engine.values, fact.mentions)) else self._rows(fact)
            if rows is None or not isinstance(fact, st.Structure):
                plain.append(fact)
                continue
            parts += [*fact.given, *[row.event(values) for row in rows for values in row.chances]]
            parts += [fact.law] if isinstance(fact, st.Follows) else []
        return usages(plain, parts)

    def _listed(self, name: str, usage: Usage) -> tuple[ex.Value, ...]:
        """Enough values, if the facts leave none but those they name wherever that matters."""
        values = tuple(usage.constants)
        plain = [f for f in self.facts if not ranges_of(self.engine, self._usages([f], []))[1]]
        if not values or not any(name in fact.mentions for fact in plain):
            return ()
        other = ev.Not(ev.Member(ex.Variable(name), ev.Values(tuple(map(ex.literal, values)))))
        where = ev.any_of(*usage.whole)
        problem = Problem(self.engine, plain, [other, where])
        if problem.allows(other, where):
            return ()
        elsewhere = () if ev.ALWAYS in usage.whole else usage.every_region()
        return tuple(dict.fromkeys([*values, *usage.representatives(elsewhere, name)]))

    @cached_property
    def parameters(self) -> set[str]:
        values = [v for each in self.ranges.values() for v in each if isinstance(v, Node)]
        return {name for node in (*self.facts, *self.asked, *values) for name in node.parameters}

    @cached_property
    def populations(self) -> set[Proposition]:
        """The conditions by which populations were marked out."""
        events = [fact.event for fact in self.facts if isinstance(fact, st.Possible)]
        return {condition for event in events for condition in ev.conjuncts(event)}

    @cached_property
    def context(self) -> list[Condition]:
        """What is known of the parameters here, and of those that are tied to them."""
        symbols = set(map(sympy.Symbol, self.parameters))
        left, found = list(self.engine.parameters.conditions), []
        while tied := [c for c in left if not symbols.isdisjoint(c.free_symbols)]:
            found += tied
            left = [condition for condition in left if condition not in tied]
            symbols.update(*[condition.free_symbols for condition in tied])
        return found

    @cached_property
    def requirements(self) -> list[Condition]:
        """What makes each table and law a distribution, whether or not its condition can hold."""
        return [condition for fact in self.facts for condition in self._requirements(fact)]

    def _requirements(self, fact: Proposition) -> Iterator[Condition]:
        if isinstance(fact, st.Follows) and not fact.law.is_random:
            if not any(isinstance(part, Term) for part in walk(fact.law)):
                families.check(fact.law)
                yield from (c for c, _ in families.requirements(fact.law) if c is not sympy.true)
        elif isinstance(fact, st.Counts):
            for row in (self._rows(fact) or ())[:1]:
                chances = [self.masses.read(chance).formula for chance in row.chances.values()]
                total = sympy.Add(*chances)
                if total.is_number and total != 1:
                    raise Inconsistent(
                        f"The probabilities add up to {self.engine.show(total)}, not 1.",
                        axiom="the probabilities of all outcomes add up to 1",
                    )
                needs = [related("=", total, 1), *[related(">=", p, 0) for p in chances]]
                yield from (need for need in needs if need is not sympy.true)

    def region(
        self,
        also: Sequence[Condition] = (),
        quantity: sympy.Expr = sympy.S.Zero,
        *,
        watching: Sequence[Condition] = (),
    ) -> Polyhedra | Curved:
        """The distributions that fit the facts and `also`; see `watched` for `watching`."""
        system = None
        try:
            system = self.linearized(also, quantity, watching)
        except Undecided:
            if not self.products:
                raise
        if system is not None and system.is_linear:
            constraints = tuple(system.constraints)
            stated = self._sorted(system.columns, self._readings)[0]
            cone = self.engine.once(
                (Cone, system.columns, *self.facts),
                lambda: Cone([*system.columns.links, *stated], system.columns.total),
            )
            return Polyhedra(system, cone.also(constraints))
        from exactprob.inference.partial.curved.real_algebra import Curved

        return Curved(self._builders(system, [*also, *watching], quantity), self.context, quantity)

    def allows(self, *events: Proposition) -> bool:
        """Whether the events can happen together, in some distribution that fits."""
        return self.region([related(">", self.masses.chance(*events), 0)]).exists()

    def watched(self, formulas: Sequence[sympy.Expr]) -> list[Condition]:
        """Conditions that always hold, and that make a region keep track of these masses."""
        return [related("=", symbol, symbol) for symbol in self.masses.within(formulas)]

    @cached_property
    def products(self) -> int:
        """About how many equations the statements of independence amount to."""
        stated = [fact for fact in self.facts if isinstance(fact, st.Independent | st.Network)]
        return sum(math.prod(len(self.ranges[name]) for name in f.mentions) for f in stated)

    @cached_property
    def _readings(self) -> list[InMasses]:
        return [self.masses.read(fact) for fact in self.facts]

    def linearized(
        self,
        also: Sequence[Condition],
        quantity: sympy.Expr,
        watching: Sequence[Condition] = (),
        fixed: Point | None = None,
    ) -> Linearized | None:
        """None if there is too much independence to write out. `fixed` has parameters' values."""
        if self.products > _MOST_PRODUCTS:
            return None
        readings = self._readings
        things = [*also, *watching, quantity, *[t for r in readings for t in (r.formula, *r.needs)]]
        scopes = [self.masses.forms[s].names for s in self.masses.within(things)]
        cliques = cliques_for(self.ranges, scopes)
        columns = self.engine.once(
            (self.masses, cliques), lambda: CliqueCells(self.ranges, cliques)
        )
        constraints, curved = self._sorted(columns, readings)
        guards = [g for r in readings for g in r.guards] if curved or also else []
        curved = [*curved, *also, *self.requirements]
        if fixed:
            curved, guards = ([c.xreplace(fixed) for c in each] for each in (curved, guards))
            quantity = quantity.xreplace(fixed)
        return Linearized(self.masses, columns, constraints, curved, [*guards, *watching], quantity)

    def _sorted(
        self, columns: CliqueCells, readings: list[InMasses]
    ) -> tuple[list[Constraint], list[Condition]]:
        """The linear constraints that the readings state outright, and their other conditions."""
        constraints: list[Constraint] = []
        curved: list[Condition] = []
        for reading in readings:
            for part in sympy.And.make_args(reading.formula):
                conditions = (part, *reading.needs)
                found, rest = self.engine.once(
                    (columns, conditions),
                    lambda c=conditions: Algebra(self.masses, columns, c).split(),  # type: ignore[misc]
                )
                constraints += found
                curved += conditions if rest != fm.TRUE else ()
        return constraints, list(dict.fromkeys(curved))

    def _builders(
        self, system: Linearized | None, also: Sequence[Condition], quantity: sympy.Expr
    ) -> list[Callable[[], Coordinates]]:
        from exactprob.inference.partial.curved.chain_rule import ChainRule
        from exactprob.inference.partial.curved.coordinates import by_masses
        from exactprob.inference.partial.curved.orders import best_orders

        def by_chain_rule(parents: dict[str, list[str]]) -> Coordinates:
            return ChainRule(self.masses, parents).coordinates(
                self.facts, [*also, *self.requirements], quantity
            )

        scopes = [self.masses.forms[s].names for s in self.masses.within(also)]
        orders = best_orders(Space(self.ranges.get, self.ranges), self.facts, self.asked, scopes)
        chains = [partial(by_chain_rule, parents) for parents in orders]
        if system is None:
            return [*chains]
        masses = [partial(by_masses, system)]
        # The chain rule suits products of probabilities, but buries facts that are linear.
        algebra = system.algebra
        stated = len(system.equations) - len(system.columns.links)
        products = sum(not algebra.is_linear(f.poly) for f in fm.factors(system.rest))
        return [chains[0], *masses, *chains[1:]] if products > stated else [*masses, *chains]
