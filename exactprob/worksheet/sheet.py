"""The populations of a worksheet, as its lines build them."""

import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

from exactprob.algebra import deadline
from exactprob.api.population import Population, population_in
from exactprob.api.query_context import QueryContext
from exactprob.errors import InvalidVariable, ParseError
from exactprob.inference import worlds
from exactprob.model.facts import Fact, World
from exactprob.model.names import canonical
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.scope import Declaration, Scope, did_you_mean
from exactprob.model.statements import Possible
from exactprob.model.substitution import with_numbers
from exactprob.model.terms import EVERYONE, Among
from exactprob.notation import Reader, Surroundings, closed_forms, sheets
from exactprob.notation.sheets import Line
from exactprob.worksheet import references
from exactprob.worksheet.habits import Habits

if TYPE_CHECKING:
    from exactprob.api.derivation import Derivation
    from exactprob.api.distribution import Distribution
    from exactprob.worksheet.classifiers import Classifiers

_RECALLED = 8
_SETTING_THE_SCENE = ("text", "facts", "population")


@dataclass
class _Nest:
    """Populations that lie in one another. Facts wait in `pending` until a question comes."""

    world: World
    root: Among = EVERYONE
    pending: list[Fact] = field(default_factory=list)
    checked: QueryContext | None = None


class Sheet:
    """Facts and questions belong to the population last named.

    `numbers` stand for parameters wherever those are written, as in one version of an exam.
    `later` has any statements from beyond the sheet that come after the line at hand.
    """

    def __init__(self, numbers: Mapping[str, Expr] | None = None) -> None:
        self.macros = ""
        self.numbers = numbers or {}
        self.later: list[str] = []
        self._surroundings: Surroundings | None = None
        self._seconds_read = 0.0
        self.style: Mapping[str, Any] = {}
        self.named: dict[str, Any] = {}
        self.numbered: Mapping[str, int] = {}
        self.labelled: set[str] = set()
        self.start_afresh()

    def start_afresh(self) -> None:
        self._common = Scope({name: Declaration(name, "parameter") for name in self.numbers})
        self._nest = _Nest(World(self._common))
        self._nests = [self._nest]
        self._among = EVERYONE
        self.habits = Habits()
        self.classifiers: Classifiers | None = None
        self.told: list[Proposition] = []
        self._derived: deque[Derivation] = deque(maxlen=_RECALLED)

    def in_order(self, lines: Sequence[Line]) -> Iterator[Line]:
        """Each line, with the sheet knowing how all between two `reset` lines use their names."""
        self.numbered = references.numbered(lines)
        for _, run in groupby(lines, lambda line: line.keyword == "reset"):
            section = list(run)
            self._surroundings = sheets.surroundings(section, self.macros)
            has_words = any(line.keyword in _SETTING_THE_SCENE for line in section)
            for line in section:
                self.later = []
                self.habits.sets_the_scene = has_words
                self.habits.learn(line)
                self.habits.commas |= "conjunction" in self.style
                yield line

    @property
    def reader(self) -> Reader:
        return self._reader(self._nest.world.scope)

    def _reader(self, scope: Scope) -> Reader:
        checked = self._nest.checked
        ranges = None if checked is None else checked.engine.values
        return Reader(scope, self.macros, ranges, self.later, self._surroundings)

    @property
    def context(self) -> QueryContext:
        """Of the current population, checked, with every fact so far."""
        return self._settled(self._nest, self._among)

    @property
    def population(self) -> Population:
        return population_in(self.context)

    def _settled(self, nest: _Nest, among: Among) -> QueryContext:
        if nest.pending:
            nest.world, nest.pending = worlds.extended(nest.world, nest.pending), []
        engine = nest.checked.engine if nest.checked and nest.checked.world is nest.world else None
        nest.checked = QueryContext(nest.world, among, self.macros).checked(engine)
        return nest.checked

    @property
    def derived(self) -> "tuple[Derivation, ...]":
        """The working just above."""
        return tuple(self._derived)

    def derive(self, population: Population, term: Expr, by: str | None = None) -> "Derivation":
        """Working that does not repeat what was worked out just above."""
        self._derived.append(population.derive(term, earlier=self.derived, by=by))
        return self._derived[-1]

    def explain(self, law: "Distribution") -> None:
        """Its working uses what was worked out above, and serves the questions below."""
        law._above = self.derived
        if law.working:
            self._derived.append(law.working)

    def finish(self) -> None:
        """Check the facts that no question came after."""
        for nest in self._nests:
            self._settled(nest, nest.root)

    def reset(self) -> None:
        self.finish()
        self.start_afresh()

    def _meet(self, node: Proposition) -> None:
        world = self._nest.world
        self._nest.world = replace(world, scope=world.scope.meeting(node))

    def spelt_out(self, line: Line) -> AbstractContextManager[Line]:
        return self.classifiers.spelt_out(line) if self.classifiers else nullcontext(line)

    def read(self, how: str, line: Line, scope: Scope | None = None) -> Any:
        """What the Reader's method `how` makes of a line, in `scope` if that is given."""
        with self.spelt_out(line) as spelt:
            reader = self._reader(scope or self._nest.world.scope)
            found = with_numbers(getattr(reader, how)(spelt.text, line.place), self.numbers)
        return closed_forms.in_terms(found) if isinstance(found, Node) else found

    def fact(self, line: Line) -> Fact:
        """Reads a statement, and learns its names. All the statements share one time limit."""
        if self._seconds_read > sheets.seconds_to_read():
            raise sheets.too_long()
        with self.spelt_out(line) as spelt, deadline.limited(sheets.seconds_to_read()):
            started = time.monotonic()
            statement = with_numbers(sheets.statement(spelt, self.reader), self.numbers)
        self._seconds_read += time.monotonic() - started
        self._meet(statement)
        return Fact(statement, self._among, line.place)

    def state(self, fact: Fact) -> None:
        self._meet(fact.statement)
        self._nest.pending.append(fact)

    def replace(self, lines: list[Line]) -> None:
        """Puts facts in the place of those about the same things; checked at the next question."""
        facts = [self.fact(line) for line in lines]
        nest = self._nest
        nest.world = worlds.replaced(worlds.extended(nest.world, nest.pending), facts)
        nest.pending = []

    def enter(self, line: Line) -> Among:
        """`population NAME`, or `population NAME = PARENT where CONDITION`."""
        head, *conditions = line.split(r"\s+where\s+|\\text\{\s*where\s*\}")
        name, *parents = head.split(":?=")
        if not name.text or len(parents) > 1 or len(conditions) != len(parents):
            raise ParseError(
                "Write `population NAME`, or `population NAME = PARENT where CONDITION`.",
                place=line.place,
            )
        if parents:
            self._return_to(parents[0])
            self._narrow(name, conditions[0])
        elif self._home(name.text):
            self._return_to(name)
        else:
            self._open(Among(name.text))
        return self._among

    def _home(self, name: str) -> _Nest | None:
        return next((n for n in self._nests if canonical(name) in n.world.scope.populations), None)

    def _return_to(self, name: Line) -> None:
        nest = self._home(name.text)
        if nest is None:
            known = [str(a.name) for n in self._nests for a in n.world.scope.populations.values()]
            raise InvalidVariable(
                f"No population is named {name.text}.{did_you_mean(name.text, known)}\n"
                f"Name it first, with the line: population {name.text}",
                place=name.place,
            )
        self._nest, self._among = nest, nest.world.scope.populations[canonical(name.text)]

    def _narrow(self, name: Line, condition: Line) -> None:
        event = self.read("event", condition)
        among = Among(name.text, event, self._among)
        home = self._home(name.text)
        if home and home.world.scope.populations[canonical(name.text)] != among:
            raise InvalidVariable(
                f"Another population is already named {name.text}. Choose a new name, or return "
                f"to it with the line: population {name.text}",
                place=name.place,
            )
        self.state(Fact(Possible(event), self._among, condition.place))
        self._name(among)

    def _open(self, root: Among) -> None:
        """The first name is that of all so far; another starts apart, with the same ranges."""
        nest = self._nest
        if nest.root.name is None:
            self._common = nest.world.scope
            facts = tuple(replace(fact, among=root) for fact in nest.world.facts)
            nest.world = replace(nest.world, facts=facts)
            nest.pending = [replace(fact, among=root) for fact in nest.pending]
            nest.root = root
        else:
            self._nest = _Nest(World(self._common), root)
            self._nests.append(self._nest)
        self._name(root)

    def _name(self, among: Among) -> None:
        world = self._nest.world
        self._nest.world, self._among = replace(world, scope=world.scope.naming(among)), among
