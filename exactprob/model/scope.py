"""What each name is. A name is one event, variable, parameter or sequence."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import sympy

from exactprob.errors import InvalidVariable
from exactprob.model.causes import CausalGraph
from exactprob.model.events import Event
from exactprob.model.expressions import Parameter, Subscripted, Value, Variable
from exactprob.model.names import canonical
from exactprob.model.node import Node, Proposition, node_class, outermost
from exactprob.model.sequences import Process, Sequence
from exactprob.model.terms import Among

Kind = Literal["event", "variable", "parameter", "sequence"]

NODE_OF_KIND: dict[Kind, type[Event | Variable | Parameter | Sequence]] = {
    "event": Event, "variable": Variable, "parameter": Parameter, "sequence": Sequence,
}  # fmt: skip
_KIND_OF_NODE: dict[type, Kind] = {node: kind for kind, node in NODE_OF_KIND.items()}


@node_class
class Declaration(Proposition):
    """What is known of a name before any fact: `X in {0, 1}`, `T := X + Y`.

    It holds in every population. A sequence's `definition` is its Process, and `symbol` is the
    SymPy symbol by which the caller knows a parameter.
    """

    name: str
    kind: Kind
    values: tuple[Value, ...] | None = None
    labels: tuple[tuple[Value, str], ...] = ()
    definition: Node | None = None
    symbol: sympy.Symbol | None = None

    is_random = False

    @property
    def node(self) -> Event | Variable | Parameter | Sequence:
        return NODE_OF_KIND[self.kind](self.name)

    def joined(self, other: "Declaration") -> "Declaration":
        """All that the two say of their name."""
        if self is other or self == other:
            return self
        if self.kind != other.kind:
            raise InvalidVariable(
                f"{self.name} is already {_a(self.kind)}, so it cannot also be {_a(other.kind)}.\n"
                "Give one of them another name."
            )
        if self.values and other.values and set(self.values) != set(other.values):
            raise _twice(self.name, "different values")
        if self.labels and other.labels and dict(self.labels) != dict(other.labels):
            raise _twice(self.name, "different labels")
        defined = self.definition and other.definition and self.kind != "sequence"
        if defined and self.definition != other.definition:
            raise _twice(self.name, "different definitions")
        return replace(
            self,
            values=self.values or other.values,
            labels=self.labels or other.labels,
            definition=self.definition or other.definition,
            symbol=self.symbol if other.symbol is None else other.symbol,
        )


def _a(kind: str) -> str:
    return f"an {kind}" if kind == "event" else f"a {kind}"


def _twice(name: str, how: str) -> InvalidVariable:
    return InvalidVariable(
        f"{name} is declared twice, with {how}.\nDeclare it once, or give one another name."
    )


Declarations = Mapping[str, Declaration]


def merged(known: Declarations, *others: Declarations) -> Declarations:
    """The declarations of all; `known` itself if the others add nothing."""
    changed: dict[str, Declaration] = {}
    for other in others:
        if other is known:
            continue
        for name, declaration in other.items():
            before = changed.get(name) or known.get(name)
            if before is None:
                changed[name] = declaration
            elif before is not declaration and (both := before.joined(declaration)) != before:
                changed[name] = both
    return {**known, **changed} if changed else known


def declared_by(node: Node) -> Declarations:
    """What a node says of its names, outright or by the way it uses them."""
    found: dict[str, Declaration] = {}
    pending = [node]
    while pending:
        part = pending.pop()
        kind = _KIND_OF_NODE.get(type(part))
        new = Declaration(vars(part)["name"], kind) if kind else part
        if isinstance(part, Process):
            new = Declaration(part.sequence.name, "sequence", definition=part)
        if isinstance(new, Declaration):
            found[new.name] = found[new.name].joined(new) if new.name in found else new
        pending.extend([part.index] if type(part) is Subscripted else reversed(part.children))
    return found


@dataclass(frozen=True)
class Scope:
    """The names, in order of first mention, and the named populations; keys are canonical.

    With a `graph`, a subscript such as that of Y_{X=0} is an intervention.
    """

    names: Declarations = field(default_factory=dict)
    populations: Mapping[str, Among] = field(default_factory=dict)
    graph: CausalGraph | None = None

    def declaring(self, *declarations: Declarations) -> "Scope":
        names = merged(self.names, *declarations)
        return self if names is self.names else replace(self, names=names)

    def meeting(self, node: Node) -> "Scope":
        """This scope and the names in `node`, with its arrows if it is a graph."""
        scope = self.declaring(declared_by(node))
        for graph in outermost(node, CausalGraph):
            scope = replace(scope, graph=scope.graph.joined(graph) if scope.graph else graph)
        return scope

    def needed_by(self, node: Node) -> Declarations:
        """The declarations of the names in `node`, and of those in their definitions."""
        found: dict[str, Declaration] = {}
        pending = sorted(node.mentions | node.parameters)
        while pending:
            name = pending.pop()
            if name not in found and name in self.names:
                found[name] = declaration = self.names[name]
                pending += sorted(declaration.mentions | declaration.parameters)
        return found

    def naming(self, among: Among) -> "Scope":
        if among.name is None:
            return self
        return replace(self, populations={**self.populations, canonical(among.name): among})


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the closest known word, with a space before it; or nothing."""
    lowered = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), lowered, n=1)
    return f" Did you mean {lowered[close[0]]}?" if close else ""
