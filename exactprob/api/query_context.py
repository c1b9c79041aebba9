"""A population's world, sub-population and engine as one value, in which questions are asked."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Self

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.algebra.long import printable
from exactprob.api.embedded_text import Reading
from exactprob.api.handles import Statement
from exactprob.api.variable_makers import flattened
from exactprob.errors import ExactProbError, Inconsistent, InvalidVariable, Misuse, Unmentioned
from exactprob.inference import lone_parameters, worlds
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.engine import Engine
from exactprob.inference.results import Answer
from exactprob.model.causes import CausalGraph
from exactprob.model.expressions import Value
from exactprob.model.facts import Fact, World
from exactprob.model.handle import Arguments, Handle
from exactprob.model.node import Expr, Node, Unread
from exactprob.model.scope import Declarations, Scope, did_you_mean
from exactprob.model.terms import Among, Given
from exactprob.notation import FORESIGHT, Reader, sheets


@dataclass(frozen=True, eq=False)
class QueryContext:
    """The population `among` of a world. It reads a caller's arguments as nodes, with `macros`."""

    world: World
    among: Among
    macros: str

    def __getstate__(self) -> dict[str, object]:
        return {"world": self.world, "among": self.among, "macros": self.macros}

    @cached_property
    def engine(self) -> Engine:
        try:
            return Dispatcher.of(self.world)
        except Inconsistent as error:
            error.facts = tuple(Statement(f.statement, self.scope.names) for f in error.facts)
            raise

    @property
    def scope(self) -> Scope:
        return self.world.scope

    @property
    def reader(self) -> Reader:
        return Reader(self.scope, self.macros, self.engine.values)

    def checked(self, engine: Engine | None = None) -> Self:
        """Raises if the facts cannot all hold, unless the engine that checked them is given."""
        self.__dict__["engine"] = engine or self.engine
        return self

    def with_world(self, world: World) -> Self:
        return replace(self, world=world).checked()

    def with_among(self, among: Among) -> Self:
        return replace(self, among=among).checked(self.engine)

    def knowing(self, scope: Scope) -> Self:
        """This context with more names; checked again only if they bear on the facts."""
        if scope is self.scope:
            return self
        world, known = replace(self.world, scope=scope), self.scope.names
        changed = [d for name, d in scope.names.items() if known.get(name) != d]
        bearing = any(d.name in known or d.symbol is not None for d in changed)
        return replace(self, world=world).checked(None if bearing else self.engine.widened(scope))

    def stating(self, things: Iterable[object]) -> tuple[World, list[Fact]]:
        """A caller's facts as nodes, and this world with their names."""
        read, things = Arguments(), flattened(things)
        nodes = [thing if isinstance(thing, Fact) else read.proposition(thing) for thing in things]
        reading = self.reading_with(read.declarations)
        facts = []
        for index, (thing, node) in enumerate(zip(things, nodes, strict=True), 1):
            if isinstance(node, Fact):
                facts.append(node)
            elif isinstance(node, Unread):
                later = [n.text for n in nodes[index : index + FORESIGHT] if isinstance(n, Unread)]
                facts += self._stated_in(node.text, reading, later)
            else:
                facts.append(Fact(reading.node(node, "statement"), self.among))
                if not isinstance(thing, Handle) or isinstance(node, CausalGraph):
                    reading.scope = reading.scope.meeting(node)
        typed = any(isinstance(thing, Handle) for thing in things)
        written = any(isinstance(thing, str) for thing in things) and not self.world.facts
        syntax = "python" if typed else "notation" if written else self.world.syntax
        return World(reading.scope, self.world.facts, syntax), facts

    def _stated_in(self, text: str, reading: Reading, later: list[str]) -> Iterator[Fact]:
        lines = list(sheets.lines(text))
        for index, line in enumerate(lines, 1):
            soon = [other.text for other in lines[index : index + FORESIGHT]] + later
            statement = sheets.statement(line, Reader(reading.scope, self.macros, later=soon))
            reading.scope = reading.scope.meeting(statement)
            yield Fact(statement, self.among)

    def assuming(self, things: Iterable[object]) -> Self:
        return self.with_world(worlds.extended(*self.stating(things)))

    def reading_with(self, declarations: Declarations) -> Reading:
        """A reading that knows a caller's declarations, any text in their definitions read."""
        unread = {n: d for n, d in declarations.items() if d.definition and d.contains(Unread)}
        plain = {
            n: replace(d, definition=None) if n in unread else d for n, d in declarations.items()
        }
        reading = Reading(self.scope.declaring(plain), self.macros)
        for name, declaration in unread.items():
            read = {name: reading.node(declaration, "variable")}
            reading.scope = reading.scope.declaring(read)
        return reading

    def read(self, thing: object, how: str) -> tuple[Self, Any]:
        """A handle or string as a node, and this context with its names."""
        read = Arguments()
        node = read.proposition(thing) if how in ("event", "claim") else read.expr(thing)
        reading = self.reading_with(read.declarations)
        node = reading.node(node, how)
        scope = reading.scope.meeting(node) if isinstance(thing, Node) else reading.scope
        return self.knowing(scope), node

    def listing(
        self, things: Iterable[object], given: object
    ) -> tuple[Self, tuple[Any, ...], Given]:
        """Some events and variables and their conditions as nodes, as for a table."""
        read = Arguments()
        nodes = tuple(read.node(self._named(thing)) for thing in flattened(things))
        if not isinstance(given, Handle):
            given = [self._named(thing) for thing in flattened([given or []])]
        conditions = read.given(given)
        reading = self.reading_with(read.declarations)
        nodes, more = reading.names(nodes)
        conditions = (*more, *reading.given(conditions))
        if not nodes or not all(node.is_random for node in nodes):
            raise Misuse("Give one or more events or variables.")
        scope = reading.scope
        for node in (*nodes, *conditions):
            scope = scope.meeting(node)
        wider = self.knowing(scope)
        for node in (*nodes, *conditions):
            if error := self.unmentioned(node, wider, things):
                raise error
        return wider, nodes, conditions

    def _named(self, thing: object) -> object:
        """A column's name stands for its variable, whatever signs are in it."""
        known = self.scope.names.get(thing) if isinstance(thing, str) else None
        return known.node if known else thing

    def labels(self, variable: Node) -> dict[Value, str]:
        """The words that a named variable has for its values."""
        declaration = self.scope.names.get(getattr(variable, "name", ""))
        return dict(declaration.labels) if declaration else {}

    def outward(self, value: sympy.Basic) -> sympy.Basic:
        """`value` in the symbols by which the caller knows the parameters."""
        if value.is_Rational:
            return printable(value)
        names = self.scope.names
        own = {s: names[s.name].symbol for s in value.free_symbols if s.name in names}
        return value.xreplace({s: symbol for s, symbol in own.items() if symbol not in (None, s)})

    def solving_for(self, node: Expr) -> Self:
        """This context, arranged so that a parameter that is asked for is the one solved for."""
        scope = lone_parameters.scope_solving_for(self.engine, node)
        return self if scope is None else self.with_world(replace(self.world, scope=scope))

    def answer(self, node: Expr) -> Answer:
        return lone_parameters.answer(self.engine, node, self.among)

    def unmentioned(
        self,
        node: Node,
        wider: Self,
        things: Iterable[object],
        error: ExactProbError | None = None,
    ) -> InvalidVariable | None:
        """The error for a name in text that nothing declares or mentions: most likely a slip."""
        declared = {n for t in things if isinstance(t, Handle) for n in t._declarations}
        known = self.scope.names
        for name in sorted(node.mentions - declared):
            if name not in known and not wider.scope.names[name].definition:
                return Unmentioned(
                    f"No fact mentions {name}.{did_you_mean(name, known)}\n"
                    "Correct the name, or state a fact about it.",
                    bounds=getattr(error, "bounds", None),
                    missing=getattr(error, "missing", ()),
                )
        return None


def set_time_limit(seconds: float) -> AbstractContextManager[None]:
    """Sets how long one question may take before it raises Undecided; 30 s at first.

    A bare call sets it for the whole process. In a `with` statement it holds for that block, and
    in that thread alone.

    >>> with set_time_limit(120):
    ...     pass
    """
    if not isinstance(seconds, int | float) or not 0 < seconds < 1e6:
        raise Misuse(f"A time limit is a number of seconds below a million, not {seconds!r}.")
    return deadline.LIMIT.set(seconds)
