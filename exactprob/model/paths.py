"""A path in a causal diagram, and what blocks it."""

from collections.abc import Collection

from exactprob.model.diagrams import Diagram
from exactprob.model.node import Node, node_class


@node_class
class Path(Node):
    """`edges[i]`, which is `->`, `<-` or `<->`, joins `names[i]` to the next name.

    `shown` has what each name is printed as, if not as itself.
    """

    names: tuple[str, ...]
    edges: tuple[str, ...] = ()
    shown: tuple[Node, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.names[0], *map("{} {}".format, self.edges, self.names[1:])])

    @property
    def roles(self) -> dict[str, str]:
        """Whether each name between the ends is a "fork", a "chain" or a "collider"."""
        kinds, inner = ("fork", "chain", "collider"), enumerate(self.names[1:-1])
        return {n: kinds[(">" in self.edges[i]) + ("<" in self.edges[i + 1])] for i, n in inner}

    def blocker(self, diagram: Diagram, known: Collection[str]) -> str | None:
        """A chain or fork that is known; else a collider of which no descendant is known."""
        opened, roles = diagram.ancestors(known), self.roles.items()
        given = [name for name, role in roles if role != "collider" and name in known]
        shut = [name for name, role in roles if role == "collider" and name not in opened]
        return next(iter(given + shut), None)
