"""Facts as they were stated, and the world that they describe."""

from dataclasses import dataclass, field, replace
from typing import Literal

from exactprob.errors import Place
from exactprob.model.events import Compare, Not, Or, all_of
from exactprob.model.expressions import Parameter
from exactprob.model.node import Node, Proposition, rewrite
from exactprob.model.scope import Scope
from exactprob.model.terms import EVERYONE, Among, Conditional, Term, conditions

Syntax = Literal["python", "notation"]


@dataclass(frozen=True)
class Fact:
    """A statement as it was written, and the population of which it was stated.

    `general` is the statement before any values were put for its parameters.
    """

    statement: Proposition
    among: Among = EVERYONE
    place: Place | None = field(default=None, compare=False)
    general: Proposition | None = field(default=None, compare=False)

    def seen_from(self, among: Among) -> Proposition:
        """The statement as it reads in another population of the same world."""
        if self.among == among:
            return self.statement
        within = self.among.conditions
        if self.statement.is_random:
            return Or((Not(all_of(*within)), self.statement)) if within else self.statement

        def rule(node: Node) -> Node | None:
            if not isinstance(node, Conditional):
                return None
            if isinstance(node, Term) and (node.among or self.among.name or not within):
                return replace(node, among=node.among or self.among)
            if isinstance(node, Term) and among.parent:
                node = replace(node, among=self.among.root)
            return replace(node, given=conditions(*node.given, *within))

        statement: Proposition = rewrite(self.statement, rule)
        return statement


def defined_by(statement: Node) -> str | None:
    """The parameter to which the statement gives a number, or a formula in parameters."""
    match statement:
        case Compare("=", Parameter(name), value) if not value.mentions:
            return name
    return None


@dataclass(frozen=True)
class World:
    """All that nested populations share. `syntax` is the one in which errors suggest lines."""

    scope: Scope = field(default_factory=Scope)
    facts: tuple[Fact, ...] = ()
    syntax: Syntax = "notation"
