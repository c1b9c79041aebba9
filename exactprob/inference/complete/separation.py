"""Which independence the statements imply, and whether it makes the tables a whole model."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

from exactprob.algebra import deadline
from exactprob.inference.complete.space import Cell, Space
from exactprob.model import expressions as ex
from exactprob.model.events import Event
from exactprob.model.node import Node, Proposition
from exactprob.model.statements import Independent, Network, Structure


class Graph:
    """Each name depends on its non-descendants only through its parents, given `given`."""

    def __init__(self, parents: Mapping[str, Sequence[str]], given: Set[str] = frozenset()) -> None:
        self.parents, self.given = parents, given
        self.names = {*parents, *given}
        self._children: dict[str, list[str]] = {}

    def tied(self, start: Set[str], known: Set[str]) -> set[str]:
        """The names that are not d-separated from `start` by `known` (Shachter's Bayes-ball)."""
        if not self._children:
            children: dict[str, list[str]] = {name: [] for name in self.parents}
            for name, parents in self.parents.items():
                for parent in parents:
                    children[parent].append(name)
            self._children = children
        went_up, went_down = set(), set()
        pending = [(name, True) for name in start]
        while pending:
            name, from_child = pending.pop()
            if from_child != (name in known) and name not in went_up:
                went_up.add(name)
                pending += [(parent, True) for parent in self.parents[name]]
            if name not in known and name not in went_down:
                went_down.add(name)
                pending += [(child, False) for child in self._children[name]]
        return went_down


class Blocks:
    """Sets of names that are mutually independent, given `given`."""

    def __init__(self, blocks: Iterable[frozenset[str]], given: Set[str]) -> None:
        self._block = {name: block for block in blocks for name in block}
        self.given, self.names = given, {*self._block, *given}

    def tied(self, start: Set[str], known: Set[str]) -> set[str]:
        return {other for name in start for other in self._block[name]}


class Independences:
    """The statements of independence that speak of whole names in every case of a condition."""

    def __init__(self, space: Space, statements: Iterable[Proposition]) -> None:
        self._space = space
        self._stated: list[Graph | Blocks] = []
        covered: dict[Any, set[Cell]] = {}
        for statement in statements:
            if isinstance(statement, Independent | Network) and (at := context(space, statement)):
                given, names, cell = at
                key: Any = statement
                if names:
                    blocks = frozenset(getattr(statement, "blocks", ()))
                    key = blocks or replace(statement, given=()), given, names
                    covered.setdefault(key, set()).add(cell)
                if not names or len(covered[key]) == space.count(names):
                    self._add(statement, given)

    def _add(self, statement: Independent | Network, given: frozenset[str]) -> None:
        if isinstance(statement, Network):
            if (parents := network_parents(statement, given)) is not None:
                self._stated.append(Graph(parents, given))
            return
        blocks = [
            frozenset[str]().union(*[x.mentions for x in _items(block) if self._is_whole(x)])
            for block in statement.blocks
        ]
        repeats = Counter(name for block in blocks for name in block)
        shared = given.union(name for name, count in repeats.items() if count > 1)
        self._stated.append(Blocks([block - shared for block in blocks], given))

    def _is_whole(self, node: Node) -> bool:
        return self._space.is_finite(node) and self._space.tells_apart(node)

    def factorise(self, families: Mapping[frozenset[str], Sequence[str]]) -> bool:
        """Whether the joint law must be the product of each set's law given its parents.

        It is if the sets can be taken off one by one, each having no child left, and being
        independent of all that is left given its parents.
        """
        if len(families) < 2 or any(_is_part_of(families, each) for each in self._stated):
            return True
        left = {name for names in families for name in names}
        children = Counter(name for parents in families.values() for name in parents)
        pending = list(families)
        while pending:
            deadline.check()
            for i in reversed(range(len(pending))):
                names = pending[i]
                childless = not any(children[name] for name in names)
                if childless and self._screens(set(families[names]), names, left - names):
                    break
            else:
                return False
            left -= pending.pop(i)
            children.subtract(families[names])
        return True

    def _screens(self, known: set[str], names: frozenset[str], rest: set[str]) -> bool:
        """Whether `known` screens `names` off from `rest`; contraction joins the statements."""
        while len(known) < len(rest):
            before = len(known)
            for each in self._stated:
                if each.given <= known <= each.names and names <= each.names:
                    known |= (rest & each.names) - each.tied(names, known)
            if len(known) == before:
                return False
        return True


def _is_part_of(families: Mapping[frozenset[str], Sequence[str]], stated: Graph | Blocks) -> bool:
    return (
        isinstance(stated, Graph)
        and not stated.given
        and all(
            len(names) == 1 and name in stated.parents and {*stated.parents[name]} == {*parents}
            for names, parents in families.items()
            for name in names
        )
    )


def _items(block: Node) -> tuple[Node, ...]:
    return block.items if isinstance(block, ex.Tuple) else (block,)


def context(
    space: Space, statement: Structure
) -> tuple[frozenset[str], tuple[str, ...], Cell] | None:
    """All names that the conditions fix, those that its events fix, and at which cell.

    None if the conditions tell less than the values of the names in them.
    """
    if not all(map(space.is_finite, statement.given)):
        return None
    where, variables = space.where(statement.condition), statement.given_variables
    if where is None or len(where[1]) != 1 or not all(map(space.tells_apart, variables)):
        return None
    return frozenset(where[0]).union(*[x.mentions for x in variables]), where[0], where[1][0]


def network_parents(network: Network, given: Set[str]) -> dict[str, list[str]] | None:
    """Each member's parents apart from `given`; None unless all are earlier, plain members."""
    found: dict[str, list[str]] = {}
    for member, names in zip(network.members, network.parents or (), strict=False):
        parents = [name for name in names if name not in given]
        if not isinstance(member, ex.Variable | Event) or member.name in given:
            return None
        if member.name in found or not all(map(found.__contains__, parents)):
            return None
        found[member.name] = parents
    return found or None
