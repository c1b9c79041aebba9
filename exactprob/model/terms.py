"""Nodes for the quantities that a distribution has, and the population they are taken in."""

from dataclasses import dataclass, field
from typing import Literal

from exactprob.algebra.caching import cached_property
from exactprob.model.events import ALWAYS, And, all_of, conjuncts
from exactprob.model.node import Expr, Node, Proposition, node_class

Given = tuple[Proposition | Expr, ...]
"""Conditions, none of them an And: an event happens, and a variable takes each of its values."""


@dataclass(frozen=True)
class Among:
    """A population: those of `parent` for whom `condition` holds. `name` is as it was written."""

    name: str | None = None
    condition: Proposition = ALWAYS
    parent: "Among | None" = None

    @property
    def conditions(self) -> tuple[Proposition, ...]:
        """All that sets it apart from the outermost population."""
        return (*(self.parent.conditions if self.parent else ()), *conjuncts(self.condition))

    @property
    def root(self) -> "Among":
        return self.parent.root if self.parent else self


EVERYONE = Among()


@node_class
class Conditional(Node):
    """A term or statement that is taken under conditions."""

    given: Given = field(default=(), kw_only=True)

    is_random = False

    @cached_property
    def condition(self) -> Proposition:
        """The events among its conditions, as one."""
        return all_of(*[part for part in self.given if isinstance(part, Proposition)])

    @cached_property
    def given_variables(self) -> tuple[Expr, ...]:
        return tuple([part for part in self.given if not isinstance(part, Proposition)])


@node_class
class Term(Conditional, Expr):
    """`among` is None for the population in which the term is stated or asked."""

    among: Among | None = field(default=None, kw_only=True)


@node_class
class Probability(Term):
    event: Proposition


MomentKind = Literal["E", "Var", "SD", "Cov", "Corr"]


@node_class
class Moment(Term):
    kind: MomentKind
    arguments: tuple[Expr, ...]


@node_class
class DensityAt(Term):
    variable: Expr
    at: Expr


@node_class
class Quantile(Term):
    """The least x with P(variable <= x) >= level."""

    variable: Expr
    level: Expr


def conditions(*parts: Proposition | Expr) -> Given:
    """The `given` of a node: conjunctions opened, repeats dropped."""
    opened = [p for part in parts for p in (conjuncts(part) if type(part) is And else (part,))]
    return tuple(dict.fromkeys(opened) if len(opened) > 1 else opened)


def probability(event: Proposition, *given: Proposition | Expr) -> Probability:
    return Probability(event, given=conditions(*given))


def expectation(variable: Expr, *given: Proposition | Expr) -> Moment:
    return Moment("E", (variable,), given=conditions(*given))
