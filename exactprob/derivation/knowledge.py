"""The facts as they were stated, arranged for the rules to look things up."""

import itertools
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition
from exactprob.derivation import writing
from exactprob.derivation.approaches import Approach
from exactprob.derivation.independence import Independence
from exactprob.derivation.sets import ALL, EMPTY
from exactprob.derivation.tables import Table, impossible_entries, tables_of
from exactprob.derivation.vocabulary import MOST_CASES, Vocabulary
from exactprob.inference import each_value
from exactprob.inference.assumptions import Assumptions
from exactprob.inference.finite.cells import takes
from exactprob.inference.lowering import Lowering
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.sequences import Process
from exactprob.model.statements import Counts, Disjoint, Follows, ForAll, Partition
from exactprob.model.terms import Among, DensityAt, Probability, Term


@dataclass(frozen=True)
class Dependence:
    """Some fact tells of `subject` under `events`, at each value of `variables`."""

    subject: frozenset[str]
    events: tuple[Proposition, ...]
    variables: tuple[Node, ...]


@dataclass(frozen=True)
class Earlier:
    """A term that was worked out further up the page, in the population `home`, by a `route`.

    It holds where `case` does.
    """

    term: Expr
    value: Expr
    home: Among
    is_computed: bool
    route: str = ""
    case: tuple[Condition, ...] = ()


class Knowledge(Vocabulary):
    """`refused` names rules to do without, and `by` is the route that was asked for.

    A rule whose lines would not be the same for all values of the parameters offers nothing, and
    adds to `splits` the condition at which they change. Of the results `above`, `earlier` has those
    that hold throughout the range, and `densities` each density, on whatever range.
    Facts with an intervention are `causal`, not `statements`; `trials` are their equations.
    """

    def __init__(self, assumptions: Assumptions, among: Among, earlier: Iterable[Earlier] = ()):
        super().__init__(assumptions, among)
        self.refused: set[str] = set()
        self.by: Approach | None = None
        self.splits: list[Condition] = []
        self.moves_made = itertools.count()
        self._tables: dict[int, tuple[Table, ...]] = {}
        stated = tuple(self._stated())
        self.causal = tuple(s for s, _ in stated if self.is_causal(s))
        self.trials = tuple(_equations(self.causal))
        self.stated = tuple(each for each in stated if each[0] not in self.causal)
        self.statements = tuple(statement for statement, _ in self.stated)
        populations = {among, self.root, *self.scope.populations.values()}
        self.above = tuple(earlier)
        seen = [each for each in self.above if not self.is_causal(each.term)]
        self.densities = [each for each in seen if isinstance(each.term, DensityAt)]
        self.earlier = {
            self.key(placed): replace(each, term=placed)
            for each in self.above
            if all(map(self.parameters.implies, each.case))
            if each.term.mentions <= self.scope.names.keys() and each.home in populations
            for placed in [self.placed(each.term, each.home)]
        }

    def restricted(self, *conditions: Condition) -> "Knowledge":
        """The same, for a narrower range of the parameters."""
        engine = self.engine.restricted(self.engine.premises, *conditions)
        other = Knowledge(engine, self.among, self.above)
        other.refused, other.by, other.splits = self.refused, self.by, self.splits
        return other

    @contextmanager
    def asked_by(self, by: Approach | None) -> Iterator[None]:
        before, self.by = self.by, by
        try:
            yield
        finally:
            self.by = before

    def _stated(self) -> Iterator[tuple[Proposition, Among]]:
        for fact in self.assumptions.world.facts:
            for part in ev.conjuncts(fact.statement):
                among, each = fact.among, [part]
                if isinstance(part, ForAll):
                    among, each = self.root, Lowering(self.scope, among).statement(part)
                for one in each:
                    yield from ((self.placed(case, among), among) for case in self._cases(one))

    def _cases(self, statement: Proposition) -> list[Proposition]:
        """An equation that is given a variable, at each of that variable's values."""
        terms = outermost(statement, Term) if isinstance(statement, ev.Compare) else ()
        variables = list(dict.fromkeys(x for term in terms for x in term.given_variables))
        cells = self.cells(variables, ALL, 4 * MOST_CASES) if variables else None
        rows = [dict(map(_sides, ev.conjuncts(cell))) for cell in cells or ()]
        return [each_value.fixing(statement, row) for row in rows] or [statement]

    def inside(self, term: Term) -> int:
        """The outcomes that a term is about. What is never seen may happen by intervention."""
        return self.sets.all_of(self.assumed(term), ALL if self.is_causal(term) else self.possible)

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
                if len(rest) == 1 and (not self.definition(x) or self._splits(own, rest[0])):
                    return rest[0]
        return ev.complement(event)

    def _splits(self, outcomes: int, other: Proposition) -> bool:
        here = self.sets.all_of(self.among.conditions, self.possible)
        return self.sets.without(here, outcomes) == self.sets.all_of([other], here)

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

    @cached_property
    def equalities(self) -> tuple[tuple[Expr, Expr], ...]:
        """The stated equations, with a term or parameter on the left."""
        return tuple(_equations(self.statements))

    @cached_property
    def given(self) -> dict[Hashable, Expr]:
        """The spelling of each term that is stated or was worked out earlier, by its key."""
        found = {key: each.term for key, each in self.earlier.items()}
        return found | {self.key(left): left for left, _ in reversed(self.equalities + self.trials)}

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
            is_outright = not (among.conditions or statement.given)
            if isinstance(statement, Partition) or (is_outright and self._fill(statement.events)):
                twice = sets.join(twice, sets.opposite(seen))
            return sets.all_of([*among.conditions, statement.condition], twice)
        if _is_event(statement):
            return sets.all_of([*among.conditions, ev.Not(statement)])
        match statement:
            case ev.Compare("=", Probability() as term, ex.Number(0 | 1 as chance)):
                if not term.given_variables:
                    event = ev.Not(term.event) if chance else term.event
                    return sets.all_of([*self.assumed(term), event])
        return sets.all_of(among.conditions, sets.any_of(impossible_entries(statement, self)))

    def _fill(self, events: tuple[Proposition, ...]) -> bool:
        """Whether their stated probabilities add up to 1."""
        stated = dict(self.equalities)
        chances = [stated.get(self.placed(Probability(event), self.root)) for event in events]
        return sum(chance.value for chance in chances if isinstance(chance, ex.Number)) == 1

    @cached_property
    def possible(self) -> int:
        return reduce(self.sets.without, [outcomes for outcomes, _ in self.exclusions], ALL)

    def ruling_out(self, outcomes: int) -> tuple[Proposition, ...]:
        """Statements that together rule these outcomes out, with none to spare."""
        needed = [each for each in self.exclusions if self.sets.meet(each[0], outcomes) != EMPTY]
        for each in reversed(needed[:]):
            others = [other[0] for other in needed if other is not each]
            if reduce(self.sets.without, others, outcomes) == EMPTY:
                needed.remove(each)
        return tuple(statement for _, statement in needed)

    def tables(self, names: frozenset[str]) -> Iterator[Table]:
        """The tables and listed laws whose variables include all these undefined names."""
        for index, subject in self._subjects:
            if names <= subject:
                if index not in self._tables:
                    self._tables[index] = tuple(tables_of(*self.stated[index], self.possible, self))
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
            subject = (getattr(statement, "sequence", None) or statement.variable,)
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

    def is_listed(self, event: Proposition) -> bool:
        """Whether the event is about finite names, or names that stated probabilities speak of."""
        spoken = self.names(*[left for left, _ in self.equalities])
        return all(name in spoken or self.assumptions.values(name) for name in self.names(event))

    @cached_property
    def independence(self) -> Independence:
        return Independence(self, self.stated, self.possible)

    def independent(
        self, left: Iterable[Node], right: Iterable[Node], term: Term
    ) -> Proposition | None:
        """The statement by which two groups are independent under the conditions of `term`."""
        return self.independence.of(tuple(left), tuple(right), self.assumed(term))

    @cached_property
    def uses_decimals(self) -> bool:
        return writing.has_decimals(self.statements)


def _equations(statements: Iterable[Proposition]) -> Iterator[tuple[Expr, Expr]]:
    for each in statements:
        if isinstance(each, ev.Compare) and each.relation == "=" and not _is_event(each):
            left, right = each.left, each.right
            swap = not left.mentions and (right.mentions or not left.parameters)
            yield (right, left) if swap else (left, right)


def _is_event(statement: Proposition) -> bool:
    """P(A | X) = X varies with the outcome too, but it is an equation for each value."""
    return statement.is_random and not each_value.has_each(statement)


def _sides(comparison: Any) -> tuple[Expr, Expr]:
    return comparison.left, comparison.right
