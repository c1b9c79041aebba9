"""A world's structural model: its graph, the equations that definitions give, and their noises."""

import itertools
from collections.abc import Collection, Iterable
from typing import Any

from exactprob import printing
from exactprob.algebra.caching import cached_property
from exactprob.errors import Inconsistent
from exactprob.inference.finite.rows import valued
from exactprob.inference.lowering import Lowering
from exactprob.model.causes import Atom, Potential, atoms, potential, subject_of
from exactprob.model.diagrams import Diagram, Names
from exactprob.model.node import Expr, Node
from exactprob.model.scope import Scope
from exactprob.model.substitution import substitute
from exactprob.model.terms import EVERYONE

ARROWS = "a mechanism takes only its parents and its own noise"


class Mechanisms:
    """`inputs` has the members and noises that each defined member's equation takes."""

    def __init__(self, scope: Scope) -> None:
        assert scope.graph is not None
        self.scope, self.graph = scope, scope.graph
        self.members = self.graph.diagram.parents
        defined = [name for name in self.members if scope.names[name].definition]
        self.inputs = {name: self._taken_by(name) for name in defined}
        self._lowered: dict[Node, Any] = {}

    def _taken_by(self, name: str) -> Names:
        definition = self.scope.names[name].definition
        assert definition is not None
        Lowering(self.scope, EVERYONE).node(self.node(name))  # Refuses a circle of definitions.
        taken = {subject_of(atom).name for atom in _random_atoms(definition)}
        steps = {n for n in taken if n not in self.members and self._is_shorthand(n)}
        return Names(taken - steps).union(*map(self._taken_by, steps))

    def _is_shorthand(self, name: str) -> bool:
        return bool(self.scope.names[name].definition and self.scope.names[name].kind != "sequence")

    def node(self, name: str) -> Any:
        return self.scope.names[name].node

    def lowered(self, node: Node) -> Any:
        if node not in self._lowered:
            self._lowered[node] = Lowering(self.scope, EVERYONE).node(node)
        return self._lowered[node]

    def folded(self, node: Node) -> Any:
        """A lowered node, with each equation put back under its member's name."""
        named = {self.lowered(self.node(name)): self.node(name) for name in self.inputs}
        return substitute(node, {full: name for full, name in named.items() if full.children})

    def arguments(self, atom: Atom, diagram: Diagram) -> tuple[Expr, ...]:
        """What a mechanism is fed, for each of its parents in the diagram."""
        settings = atom.settings if isinstance(atom, Potential) else ()
        parents = map(self.node, diagram.parents[subject_of(atom).name])
        return tuple(valued(self.lowered(potential(parent, settings))) for parent in parents)

    def copies(self, nodes: Iterable[Node]) -> dict[Atom, list[Atom]]:
        """The twin network of lowered nodes: each name in each world, after those it depends on."""
        found: dict[Atom, list[Atom]] = {}

        def visit(atom: Atom) -> None:
            if atom not in found:
                is_member = subject_of(atom).name in self.diagram.parents
                fed = self.arguments(atom, self.diagram) if is_member else ()
                for parent in (own := [each for argument in fed for each in atoms(argument)]):
                    visit(parent)
                found[atom] = list(dict.fromkeys(own))

        for node in nodes:
            for atom in atoms(node):
                visit(atom)
        return found

    @cached_property
    def owners(self) -> dict[str, Names]:
        """The members in whose equations each noise stands."""
        used = Names().union(*self.inputs.values())
        return {
            noise: Names(name for name, taken in self.inputs.items() if noise in taken)
            for noise in self.scope.names
            if noise in used and noise not in self.members
        }

    @cached_property
    def diagram(self) -> Diagram:
        """The graph with the noises as names. Hidden causes reach a defined name through those."""
        stated = self.graph.diagram
        parents: dict[str, tuple[str, ...]] = dict.fromkeys(self.owners, ())
        for name, own in stated.parents.items():
            parents[name] = tuple(n for n in parents if n in self.inputs.get(name, own))
        hidden = [
            group.difference(self.inputs).union(n for n, by in self.owners.items() if by <= group)
            for group in (*stated.hidden, *[Names([name]) for name in self.inputs])
        ]
        return Diagram(parents, tuple(hidden)).cut()

    def seen(self, names: Collection[str]) -> Diagram:
        """The diagram when only these names, and the defined ones, are observed."""
        return self.diagram.projected({*names, *self.inputs})

    def is_unconfounded(self, name: str) -> bool:
        """Whether its law given its parents is its mechanism's."""
        siblings = self.diagram.siblings[name]
        return not siblings or self.diagram.ancestors([name]).isdisjoint(siblings)

    def require_arrows(self) -> None:
        """Raises Inconsistent if an equation needs an arrow that the graph lacks."""
        show = printing.name_text
        for name, taken in self.inputs.items():
            for other in sorted(taken.intersection(self.members).difference(self.members[name])):
                why = f"{show(name)} is defined through {show(other)}"
                lacking = f"{show(other)} -> {show(name)}"
                raise Inconsistent(f"{why}, and the graph lacks {lacking}.", axiom=ARROWS)
        for noise, owners in self.owners.items():
            for one, other in itertools.combinations(sorted(owners), 2):
                if other not in self.graph.diagram.siblings[one]:
                    raise Inconsistent(
                        f"{show(one)} and {show(other)} are both defined through {show(noise)}, "
                        f"and the graph lacks {show(noise)} -> {show(one)} and "
                        f"{show(noise)} -> {show(other)}.",
                        axiom=ARROWS,
                    )


def _random_atoms(node: Node) -> list[Atom]:
    """A term in an equation, such as E[X], is a constant."""
    if isinstance(node, Atom):
        return [node]
    return [atom for child in node.children if child.is_random for atom in _random_atoms(child)]
