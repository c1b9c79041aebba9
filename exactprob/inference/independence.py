"""What follows from stated independence: d-separation, and the semi-graphoid closure.

Every method and the planner ask here. Nothing here looks at a probability.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import Self

from exactprob.algebra import deadline
from exactprob.inference.finite.space import Cell, Space
from exactprob.model import expressions as ex
from exactprob.model.events import ALWAYS, Event
from exactprob.model.node import Expr, N, Node, Proposition
from exactprob.model.statements import Independent, Network

Names = frozenset[str]
Statement = Independent | Network
_Sources = frozenset[int]
"""The positions of the statements that something follows from."""

_MOST_NAMES = 6
"""The closure over n names has up to n (n - 1) 2^(n - 2) statements."""


class Graph:
    """Each name depends on its non-descendants only through its parents, given `given`."""

    def __init__(self, parents: Mapping[str, Sequence[str]], given: Names = frozenset()) -> None:
        self.parents, self.given = parents, given
        self._children: dict[str, list[str]] = {}
        for name, own in parents.items():
            for parent in own:
                self._children.setdefault(parent, []).append(name)
        self.names, self.conditioned_on = given.union(parents), given.union(self._children)

    def tied(self, start: Set[str], known: Set[str]) -> set[str]:
        """The names that are not d-separated from `start` by `known` (Shachter's Bayes-ball)."""
        went_up, went_down = set(), set()
        pending = [(name, True) for name in start]
        while pending:
            name, from_child = pending.pop()
            if from_child != (name in known) and name not in went_up:
                went_up.add(name)
                pending += [(parent, True) for parent in self.parents.get(name, ())]
            if name not in known and name not in went_down:
                went_down.add(name)
                pending += [(child, False) for child in self._children.get(name, ())]
        return went_down

    def separates(self, left: Set[str], right: Set[str], known: Set[str]) -> bool:
        return self.tied(left, known).isdisjoint(right)


class Blocks:
    """Sets of names that are mutually independent, given `given`."""

    def __init__(self, blocks: Iterable[Names], given: Names) -> None:
        self._block = {name: block for block in blocks for name in block}
        self.given = self.conditioned_on = given
        self.names = given.union(self._block)

    def tied(self, start: Set[str], known: Set[str]) -> set[str]:
        return set().union(*{self._block[name] for name in start})


class Independences:
    """Those statements that are about whole names, and hold at every value of what they are given.

    One that is stated at each value of a finite name counts as given that name.
    """

    def __init__(self, statements: Iterable[Proposition], space: Space) -> None:
        self._statements = [each for each in statements if isinstance(each, Statement)]
        self.space = space
        self.stated: dict[Graph | Blocks, _Sources] = {}
        self._closures: dict[Names, dict[tuple[str, str, Names], _Sources]] = {}
        cases: dict[Hashable, dict[Cell, int]] = {}
        for position, statement in enumerate(self._statements):
            if (context := space.context(statement)) is None:
                continue
            given, names, cell = context
            blocks = frozenset(getattr(statement, "blocks", ()))
            seen = cases.setdefault((blocks or replace(statement, given=()), given, names), {})
            seen[cell] = position
            if len(seen) == space.count(names) and (read := _read(statement, given, space)):
                self.stated[read] = frozenset(seen.values())
        self._conditioned_on = Names().union(*[each.conditioned_on for each in self.stated])

    @classmethod
    def among(
        cls, statements: Iterable[Proposition], values: Callable[[str], tuple[ex.Value, ...] | None]
    ) -> Self:
        """`values` gives a name's finite range, if it has one."""
        own = [each for each in statements if isinstance(each, Statement)]
        return cls(own, Space(values, Names().union(*[each.mentions for each in own])))

    def imply(self, claim: Statement) -> bool:
        """Whether a claim follows that is given no event, and so needs none to be possible."""
        return claim.condition == ALWAYS and is_implied(claim, self, self.space)

    def separates(self, left: Set[str], right: Set[str], known: Set[str]) -> bool:
        """Whether `left` must be independent of `right`, given `known`."""
        return self.reasons(left, right, known) is not None

    def reasons(self, left: Set[str], right: Set[str], known: Set[str]) -> list[Statement] | None:
        """Statements that make it so by the semi-graphoid axioms; None if none are found.

        None is final where the question and the statements' conditions have six names or fewer.
        """
        triple = left, right, known = Names(left - known), Names(right - known), Names(known)
        if not (left and right):
            return []
        found = self._by_contraction(*triple)
        if not found and len(self.stated) > 1 and left.isdisjoint(right):
            found = self._by_contraction(right, left, known) or self._by_closure(*triple)
        return [self._statements[position] for position in sorted(found)] if found else None

    def _by_contraction(self, left: Names, right: Names, known: Names) -> _Sources | None:
        """X ⊥ Y | K and X ⊥ Z | K, Y give X ⊥ (Y, Z) | K; weak union then conditions on `known`."""
        wanted = right | known
        starts = [known, *[each.given for each in self.stated if each.given < known]]
        sources = dict.fromkeys(starts, _Sources())
        for here in (reached := list(sources)):
            deadline.check()
            for each, own in self.stated.items():
                if each.given <= here <= each.names and left <= each.names:
                    free = each.names - each.tied(left, here)
                    if wanted <= here | free:
                        return sources[here] | own
                    for wider in here | (free & wanted), here | free:
                        if wider not in sources:
                            sources[wider] = sources[here] | own
                            reached.append(wider)
        return None

    def _by_closure(self, left: Names, right: Names, known: Names) -> _Sources | None:
        """Pair by pair, as in the chain rule. Other names matter only as conditions."""
        names = self._conditioned_on | left | right | known
        if len(names) > _MOST_NAMES:
            return None
        if names not in self._closures:
            self._closures[names] = self._closure(names)
        closure, xs, ys = self._closures[names], sorted(left), sorted(right)
        pairs = [
            (x, y, known.union(xs[:i], ys[:j])) for i, x in enumerate(xs) for j, y in enumerate(ys)
        ]
        if not all(pair in closure for pair in pairs):
            return None
        return _Sources().union(*[closure[pair] for pair in pairs])

    def _closure(self, names: Names) -> dict[tuple[str, str, Names], _Sources]:
        """Every x ⊥ y | K among the names that follows.

        For single names the axioms are symmetry, and that x ⊥ y | K with x ⊥ z | K, y says the
        same as x ⊥ z | K with x ⊥ y | K, z.
        """
        found: dict[tuple[str, str, Names], _Sources] = {}
        for known, (each, own) in itertools.product(_subsets(names), self.stated.items()):
            if each.given <= known <= each.names:
                others = (names & each.names) - known
                for x in sorted(others):
                    for y in sorted(others - each.tied({x}, known)):
                        found.setdefault((x, y, known), own)
        for x, y, known in (pending := list(found)):
            for z in sorted(names - {x, y}):
                rest = known - {z}
                if (partner := (x, z, rest if z in known else rest | {y})) in found:
                    sources = found[x, y, known] | found[partner]
                    for other, given in (y, rest), (z, rest), (y, rest | {z}), (z, rest | {y}):
                        if (x, other, given) not in found:
                            found[x, other, given] = found[other, x, given] = sources
                            pending += [(x, other, given), (other, x, given)]
        return found


def _subsets(names: Names) -> Iterator[Names]:
    for size in range(len(names) - 1):
        yield from map(Names, itertools.combinations(sorted(names), size))


def _read(statement: Statement, given: Names, space: Space) -> Graph | Blocks | None:
    if isinstance(statement, Network):
        parents = network_parents(statement, given)
        return Graph(parents, given) if parents else None
    blocks = list(map(space.told_by, statement.blocks))
    repeats = Counter(name for block in blocks for name in block)
    shared = given.union(name for name, count in repeats.items() if count > 1)
    return Blocks([block - shared for block in blocks], given)


def is_implied(statement: Statement, by: Graph | Independences, space: Space) -> bool:
    """Whether every distribution that has the graph, or the independences, meets the statement."""
    context = space.context(statement)
    needed = None if context is None else triples(statement, context[0])
    return needed is not None and all(by.separates(*triple) for triple in needed)


def triples(statement: Statement, given: Names) -> list[tuple[Names, Names, Names]] | None:
    """The statement as each part's independence of the earlier ones: (part, earlier, given)."""
    if isinstance(statement, Independent):
        parts = [(block.mentions - given, given) for block in statement.blocks]
    elif parents := network_parents(statement, given):
        parts = [(Names([name]), given.union(own)) for name, own in parents.items()]
    else:
        return None
    found, earlier = [], Names()
    for part, known in parts:
        found.append((part, earlier - known, known))
        earlier |= part
    return found[1:]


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


def items(block: N) -> tuple[N | Expr, ...]:
    return block.items if isinstance(block, ex.Tuple) else (block,)


def name_of(node: Node) -> str | None:
    """The name of a plain variable, of an event, or of an event's indicator."""
    inner = node.event if isinstance(node, ex.Indicator) else node
    return inner.name if isinstance(inner, ex.Variable | Event) else None


def plain_names(block: Node) -> Names:
    """The names that stand in a block by themselves, and not inside a function."""
    if isinstance(block, ex.Tuple | ex.Indicator):
        return Names().union(*map(plain_names, block.children))
    return block.mentions if isinstance(block, ex.RandomName) else Names()
