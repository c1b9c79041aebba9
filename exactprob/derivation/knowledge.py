"""The facts as they were stated, arranged for the rules to look things up."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactprob.derivation import writing
from exactprob.derivation.independence import Independence
from exactprob.derivation.sets import ALL, EMPTY, Sets
from exactprob.derivation.tables import Table, tables_of
from exactprob.inference import each_value
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import in_order, takes
from exactprob.inference.lowering import Lowering
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite, walk
from exactprob.model.sequences import Process
from exactprob.model.statements import Counts, Disjoint, Follows, ForAll, Partition
from exactprob.model.terms import Among, Moment, Probability, Term, conditions

MOST_CASES = 12
"""The longest sum of terms that is written out."""


@dataclass(frozen=True)
class Dependence:
    """Some fact tells of `subject` under `events`, at each value of `variables`."""

    subject: frozenset[str]
    events: tuple[Proposition, ...]
    variables: tuple[Node, ...]


class Knowledge:
    """A term whose `among` is None is in the population `among`, where the question is asked.

    `earlier` has the terms worked out further up the page, each with its value and population.
    """

    def __init__(
        self, engine: Engine, among: Among, earlier: Iterable[tuple[Expr, Expr, Among]] = ()
    ) -> None:
        self.engine, self.among, self.scope = engine, among, engine.scope
        self.fixed = engine.parameters.fixed
        self.root = among
        while self.root.parent:
            self.root = self.root.parent
        self._definitions = {
            name: each.definition
            for name, each in self.scope.names.items()
            if each.definition is not None and each.kind in ("event", "variable")
        }
        self._lowered: dict[Node, Any] = {}
        self._tables: dict[int, tuple[Table, ...]] = {}
        self.sets = Sets(engine, self.lowered)
        self.stated = tuple(self._stated())
        self.statements = tuple(statement for statement, _ in self.stated)
        populations = {among, self.root, *self.scope.populations.values()}
        self.earlier = {
            self.key(placed): (placed, value)
            for term, value, home in earlier
            if term.mentions <= self.scope.names.keys() and home in populations
            for placed in [self.placed(term, home)]
        }

    def _stated(self) -> Iterator[tuple[Proposition, Among]]:
        for fact in self.engine.world.facts:
            for part in ev.conjuncts(fact.statement):
                among = self.root if isinstance(part, ForAll) else fact.among
                each = (
                    Lowering(self.scope, fact.among).statement(part)
                    if isinstance(part, ForAll)
                    else [part]
                )
                for one in each:
                    yield from ((self.placed(case, among), among) for case in self._cases(one))

    def _cases(self, statement: Proposition) -> list[Proposition]:
        """An equation that is given a variable, at each of that variable's values."""
        terms = outermost(statement, Term) if isinstance(statement, ev.Compare) else ()
        variables = list(dict.fromkeys(x for term in terms for x in term.given_variables))
        cells = self.cells(variables, ALL, 4 * MOST_CASES) if variables else None
        rows = [dict(map(_sides, ev.conjuncts(cell))) for cell in cells or ()]
        return [each_value.fixing(statement, row) for row in rows] or [statement]

    # Populations.

    def population(self, term: Term) -> Among:
        return term.among or self.among

    def is_named(self, among: Among) -> bool:
        """Whether a term can say that it is in this population."""
        return among == self.among or among.name is not None or among.parent is None

    def moved(self, term: Any, among: Among, **changes: Any) -> Any:
        return replace(term, among=None if among == self.among else among, **changes)

    def placed(self, node: Node, among: Among) -> Any:
        """`node`, stated in `among`, as it is written where the question is asked."""

        def place(part: Node) -> Node | None:
            if not isinstance(part, Term):
                return None
            home, given = part.among or among, part.given
            while home.parent and not self.is_named(home):
                home, given = home.parent, conditions(*given, home.condition)
            unmoved = part.among is None and home == self.among
            return part if unmoved else self.moved(part, home, given=given)

        return node if isinstance(node, Counts | ConditionalTable) else rewrite(node, place)

    # Names and events.

    def lowered(self, node: Node) -> Any:
        """An event or variable with its definitions written out and fixed parameters put in."""
        if node not in self._lowered:
            lowered = Lowering(self.scope, self.root).node(node)
            self._lowered[node] = self.engine.parameters.put_in(lowered)
        return self._lowered[node]

    def definition(self, node: Node) -> Any:
        is_name = isinstance(node, ex.Variable | ev.Event)
        return self._definitions.get(vars(node)["name"]) if is_name else None

    def names(self, *nodes: Node) -> frozenset[str]:
        """The undefined names that the nodes come down to."""
        mentioned = frozenset[str]().union(*[node.mentions for node in nodes])
        defined = mentioned.intersection(self._definitions)
        if not defined:
            return mentioned
        return (mentioned - defined) | self.names(*[self._definitions[name] for name in defined])

    def nodes(self, names: Iterable[str]) -> list[Node]:
        return [self.scope.names[name].node for name in in_order(self.engine, names)]

    def values(self, variable: Node) -> tuple[ex.Value, ...] | None:
        if isinstance(variable, Proposition):
            return (1, 0)
        names = self.names(variable)
        if not 0 < math.prod(len(self.engine.values(name) or ()) for name in names) <= 3_000:
            return None
        found = each_value.range_of(self.engine, self.lowered(variable))
        return None if found is None else tuple(found)

    def literal(self, value: ex.Value) -> Expr:
        """A variable's value, spelt as in the facts."""
        node = ex.literal(value)
        return self._spelt.get(node, node) if isinstance(value, Fraction) else node

    @cached_property
    def _spelt(self) -> dict[Node, Expr]:
        parts = (part for fact in self.engine.world.facts for part in walk(fact.statement))
        return {part: part for part in parts if isinstance(part, ex.Number) and part.written}

    def cells(
        self, variables: Iterable[Node], within: int, most: int = MOST_CASES
    ) -> list[Proposition] | None:
        """The combinations of values that meet the set `within`; None if there are too many."""
        found: list[tuple[tuple[Proposition, ...], int]] = [((), within)]
        for variable in variables:
            if (values := self.values(variable)) is None or len(values) > 10 * most:
                return None
            events = [takes(variable, value) for value in values]
            if isinstance(variable, ex.Variable):
                events = [ev.Compare("=", variable, self.literal(value)) for value in values]
            found = [
                ((*parts, event), meet)
                for parts, inside in found
                for event in events
                if (meet := self.sets.meet(inside, self.sets.of(event))) != EMPTY
            ]
            if len(found) > most:
                return None
        return [ev.all_of(*parts) for parts, _ in found]

    def assumed(self, term: Term) -> tuple[Proposition, ...]:
        """The events that a term takes for granted: its population's, and its own conditions."""
        own = [part for part in term.given if isinstance(part, Proposition)]
        return (*self.population(term).conditions, *own)

    def inside(self, term: Term) -> int:
        """The outcomes that a term is about."""
        return self.sets.all_of(self.assumed(term), self.possible)

    def both(self, *events: Proposition, within: int) -> Proposition:
        """The events together, less any that the rest make certain."""
        parts = list(dict.fromkeys(p for event in events for p in ev.conjuncts(event)))
        for part in reversed(parts[:]):
            rest = [other for other in parts if other != part]
            if rest and self.sets.implies(self.sets.all_of(rest, within), self.sets.of(part)):
                parts = rest
        return ev.all_of(*parts)

    def opposite(self, event: Proposition) -> Proposition:
        """The complement, with the negation taken inside: X = 0 for not X = 1."""
        match event:
            case ev.And(parts):
                return ev.any_of(*map(self.opposite, parts))
            case ev.Or(parts):
                return ev.all_of(*map(self.opposite, parts))
            case ev.Not(operand):
                return self.plain(operand)
            case ev.Compare("=", ex.Variable() as x, value) if not value.is_random:
                values, own = self.values(x) or (), self.sets.of(event)
                rest = [takes(x, v) for v in values] if len(values) == 2 else []
                rest = [other for other in rest if self.sets.of(other) != own]
                if len(rest) == 1 and self.definition(x) is None:
                    return rest[0]
                if len(rest) == 1 and self._splits(own, self.sets.of(rest[0])):
                    return rest[0]
        return ev.complement(event)

    def _splits(self, a: int, b: int) -> bool:
        here = self.sets.all_of(self.among.conditions, self.possible)
        return self.sets.without(here, a) == self.sets.meet(here, b)

    def plain(self, event: Proposition) -> Proposition:
        """The same event with every negation taken inside."""
        match event:
            case ev.Not(operand):
                return self.opposite(operand)
            case ev.And(parts):
                return ev.all_of(*map(self.plain, parts))
            case ev.Or(parts):
                return ev.any_of(*map(self.plain, parts))
        return event

    def key(self, term: Expr) -> Hashable:
        """What two spellings of one term have in common."""
        if isinstance(term, Probability | Moment) and not term.given_variables:
            condition = term.condition
            under = (term.among, condition.mentions, self.sets.of(condition))
            if isinstance(term, Probability):
                return term.event.mentions, self.sets.of(term.event), under
            return term.kind, frozenset(map(_unordered, term.arguments)), under
        return term

    # What the facts say.

    @cached_property
    def equalities(self) -> tuple[tuple[Expr, Expr], ...]:
        """The stated equations, with a term or parameter on the left."""
        found = []
        for statement in self.statements:
            if isinstance(statement, ev.Compare) and statement.relation == "=":
                left, right = statement.left, statement.right
                if not statement.is_random:
                    swap = not left.mentions and (right.mentions or not left.parameters)
                    found.append((right, left) if swap else (left, right))
        return tuple(found)

    @cached_property
    def given(self) -> dict[Hashable, Expr]:
        """The spelling of each term that is stated or was worked out earlier, by its key."""
        found = {key: term for key, (term, _) in self.earlier.items()}
        return found | {self.key(left): left for left, _ in reversed(self.equalities)}

    @cached_property
    def exclusions(self) -> tuple[tuple[int, Proposition], ...]:
        """The outcomes that each statement of structure, certainty or impossibility rules out."""
        found = ((self._excluded(s, among), s) for s, among in self.stated)
        return tuple((outcomes, statement) for outcomes, statement in found if outcomes != EMPTY)

    def _excluded(self, statement: Proposition, among: Among) -> int:
        sets = self.sets
        if isinstance(statement, Disjoint | Partition) and not statement.given_variables:
            seen = twice = EMPTY
            for each in map(sets.of, statement.events):
                seen, twice = sets.join(seen, each), sets.join(twice, sets.meet(seen, each))
            if isinstance(statement, Partition) or self._add_up_to_one(statement.events):
                twice = sets.join(twice, sets.opposite(seen))
            return sets.all_of([*among.conditions, statement.condition], twice)
        if statement.is_random:
            return sets.all_of([*among.conditions, ev.Not(statement)])
        match statement:
            case ev.Compare("=", Probability() as term, ex.Number(0 | 1 as chance)):
                if not term.given_variables:
                    event = ev.Not(term.event) if chance else term.event
                    return sets.all_of([*self.assumed(term), event])
        return EMPTY

    def _add_up_to_one(self, events: tuple[Proposition, ...]) -> bool:
        chances = [
            dict(self.equalities).get(self.placed(Probability(e), self.root)) for e in events
        ]
        return sum(chance.value for chance in chances if isinstance(chance, ex.Number)) == 1

    @cached_property
    def possible(self) -> int:
        left = ALL
        for outcomes, _ in self.exclusions:
            left = self.sets.without(left, outcomes)
        return left

    def ruling_out(self, outcomes: int) -> tuple[Proposition, ...]:
        """Statements that together rule these outcomes out, with none to spare."""
        needed = [each for each in self.exclusions if self.sets.meet(each[0], outcomes) != EMPTY]
        for each in reversed(needed[:]):
            left = outcomes
            for other in needed:
                left = left if other is each else self.sets.without(left, other[0])
            if left == EMPTY:
                needed.remove(each)
        return tuple(statement for _, statement in needed)

    def tables(self, names: frozenset[str]) -> Iterator[Table]:
        """The tables and listed laws whose variables include all these undefined names."""
        for index, subject in self._subjects:
            if names <= subject:
                if index not in self._tables:
                    self._tables[index] = tuple(tables_of(*self.stated[index], self))
                yield from self._tables[index]

    @cached_property
    def _subjects(self) -> list[tuple[int, frozenset[str]]]:
        return [
            (index, self.names(*(s.variables if isinstance(s, Counts) else [s.variable])))
            for index, s in enumerate(self.statements)
            if isinstance(s, Counts | Follows | ConditionalTable)
        ]

    @cached_property
    def dependences(self) -> tuple[Dependence, ...]:
        found = []
        for statement, among in self.stated:
            if isinstance(statement, Follows | Counts | ConditionalTable | Process):
                found.append(self._dependence(statement, among))
            elif isinstance(statement, ev.Compare):
                for term in outermost(statement, Term):
                    subject = self.names(replace(term, given=(), among=None))
                    found.append(Dependence(subject, self.assumed(term), term.given_variables))
        return tuple(dict.fromkeys(found))

    def _dependence(self, statement: Any, among: Among) -> Dependence:
        variables = [*statement.given_variables, *getattr(statement, "parents", ())]
        if isinstance(statement, Counts):
            subject = statement.variables
        else:
            subject = (
                statement.sequence if isinstance(statement, Process) else statement.variable,
            )
            own = subject[0].mentions | statement.condition.mentions
            variables += self.nodes(statement.mentions - own)
        events = (*among.conditions, *ev.conjuncts(statement.condition))
        return Dependence(self.names(*subject), events, tuple(dict.fromkeys(variables)))

    @cached_property
    def _parents(self) -> dict[str, frozenset[str]]:
        found: dict[str, frozenset[str]] = {}
        for each in self.dependences:
            for name in each.subject:
                found[name] = self.names(*each.events, *each.variables).union(found.get(name, ()))
        return found

    def causes(self, names: frozenset[str]) -> frozenset[str]:
        """The names on which the facts make these conditional, at any remove."""
        found: set[str] = set()
        pending = list(names)
        while pending:
            new = self._parents.get(pending.pop(), frozenset()) - found
            found |= new
            pending += new
        return frozenset(found)

    @cached_property
    def independence(self) -> Independence:
        return Independence(self)

    def independent(
        self, left: Iterable[Node], right: Iterable[Node], term: Term
    ) -> Proposition | None:
        """The statement by which two groups are independent under the conditions of `term`."""
        return self.independence.of(tuple(left), tuple(right), self.assumed(term))

    @cached_property
    def uses_decimals(self) -> bool:
        return writing.has_decimals(self.statements)


def _sides(comparison: Any) -> tuple[Expr, Expr]:
    return comparison.left, comparison.right


def _unordered(variable: Node) -> Hashable:
    if isinstance(variable, ex.Mul) and len(set(variable.factors)) == len(variable.factors):
        return frozenset(variable.factors)
    return variable
