"""A path in a causal diagram, and what blocks it."""

from collections.abc import Collection
from typing import Literal

from exactprob.model.diagrams import Diagram
from exactprob.model.node import Node, node_class

Role = Literal["chain", "fork", "collider"]


@node_class
class Path(Node):
    """`edges[i]`, which is `->`, `<-` or `<->`, joins `names[i]` to the next name."""

    names: tuple[str, ...]
    edges: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.names[0], *map("{} {}".format, self.edges, self.names[1:])])

    @property
    def roles(self) -> dict[str, Role]:
        """What each name between the ends is."""
        by_heads: tuple[Role, ...] = ("fork", "chain", "collider")
        inner = zip(self.names[1:], self.edges, self.edges[1:], strict=False)
        return {
            name: by_heads[(before[-1] == ">") + (after[0] == "<")] for name, before, after in inner
        }

    def blocker(self, diagram: Diagram, known: Collection[str]) -> str | None:
        """A chain or fork that is known; else a collider of which no descendant is known."""
        opened, roles = diagram.ancestors(known), self.roles.items()
        given = [name for name, role in roles if role != "collider" and name in known]
        shut = [name for name, role in roles if role == "collider" and name not in opened]
        return next(iter(given + shut), None)
