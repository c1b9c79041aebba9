"""Nodes for causes: a graph, an intervention, and what a name would have been under one."""

import graphlib
from dataclasses import replace
from typing import Any

from exactprob.algebra.caching import cached_property
from exactprob.errors import InvalidVariable
from exactprob.model.diagrams import Diagram
from exactprob.model.events import Event
from exactprob.model.expressions import RandomName, Variable
from exactprob.model.networks import parents_first
from exactprob.model.node import (
    Expr,
    Node,
    Proposition,
    map_children,
    node_class,
    outermost,
    rewrite,
)
from exactprob.model.statements import Structure
from exactprob.model.terms import Conditional

Edge = tuple[str, str]
Settings = tuple[tuple[RandomName, Expr], ...]
"""Names, each with the value that it is set to. An event is set to 1 or 0."""


@node_class
class CausalGraph(Structure):
    """Every structural model with these arrows, and independent noises.

    Each pair in `confounded` has a hidden cause of its own. `latent` members are never observed.
    """

    members: tuple[RandomName, ...]
    arrows: tuple[Edge, ...] = ()
    confounded: tuple[Edge, ...] = ()
    latent: tuple[str, ...] = ()

    @cached_property
    def diagram(self) -> Diagram:
        """Raises InvalidVariable if the arrows make a cycle."""
        parents: dict[str, list[str]] = {member.name: [] for member in self.members}
        for cause, effect in dict.fromkeys(self.arrows):
            parents[effect].append(cause)
        try:
            order = parents_first(parents)
        except graphlib.CycleError as error:
            raise InvalidVariable(
                f"The arrows make a cycle: {' -> '.join(error.args[1])}.\n"
                "Remove one, or give each time its own name, as in X_1 -> Y_1, Y_1 -> X_2."
            ) from None
        hidden = tuple(dict.fromkeys(map(frozenset, self.confounded)))
        return Diagram({n: tuple(sorted(parents[n], key=order.index)) for n in order}, hidden)

    @property
    def observed(self) -> frozenset[str]:
        """The names of the members that are not latent."""
        return frozenset(member.name for member in self.members).difference(self.latent)

    def joined(self, other: "CausalGraph") -> "CausalGraph":
        """The graph with all that either has."""
        parts = ("members", "arrows", "confounded", "latent")
        both: Any = {p: tuple(dict.fromkeys(getattr(self, p) + getattr(other, p))) for p in parts}
        return CausalGraph(**both)


@node_class
class Do(Proposition):
    """Stands only among a term's or statement's conditions, and all the rest is taken under it."""

    settings: Settings

    is_random = True


@node_class
class Potential(Node):
    """What `subject` would have been. A setting's value may be random, as in Y_{M=M_{X=0}}."""

    subject: RandomName
    settings: Settings


class PotentialOutcome(Potential, Expr):
    pass


class PotentialEvent(Potential, Proposition):
    pass


Atom = RandomName | Potential


def is_causal(node: Node) -> bool:
    """Whether it has an intervention in it."""
    return isinstance(node, Do | Potential) or node.contains(Do | Potential)


def atoms(node: Node) -> list[Atom]:
    """The names and potential outcomes in it that are inside no other."""
    kinds: Any = RandomName | Potential
    return list(dict.fromkeys(outermost(node, kinds)))


def subject_of(atom: Atom) -> RandomName:
    return atom.subject if isinstance(atom, Potential) else atom


def potential(subject: RandomName, settings: Settings) -> Any:
    """The name itself if there are no settings."""
    kind = PotentialEvent if isinstance(subject, Event) else PotentialOutcome
    return kind(subject, settings) if settings else subject


def under(node: Node, settings: Settings) -> Any:
    """`node` with each name as it would have been. A name's own settings come first.

    A term inside it is a constant, and stays as it is.
    """

    def rule(part: Node) -> Node | None:
        if isinstance(part, Potential):
            own = tuple((name, rewrite(value, rule)) for name, value in part.settings)
            more = tuple(pair for pair in settings if pair[0] not in dict(own))
            return replace(part, settings=(*more, *own))
        if isinstance(part, Conditional):
            return part if part is not node else map_children(part, lambda x: rewrite(x, rule))
        return potential(part, settings) if isinstance(part, Variable | Event) else None

    node = without_do(node) if isinstance(node, Conditional) else node
    return rewrite(node, rule) if settings else node


def without_do(node: Conditional) -> Any:
    """P(Y = 1 | do(X = 1), Z = 0) as P(Y_{X=1} = 1 | Z_{X=1} = 0)."""
    settings = tuple(pair for part in node.given if isinstance(part, Do) for pair in part.settings)
    if not settings:
        return node
    return under(replace(node, given=tuple(p for p in node.given if type(p) is not Do)), settings)
