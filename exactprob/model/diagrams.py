"""A causal diagram as plain names, and the diagrams that are made from one."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from exactprob.algebra.caching import cached_property
from exactprob.model.networks import ancestors

Names = frozenset[str]


@dataclass(frozen=True, eq=False)
class Diagram:
    """`parents` has every name, each after its own. Each set in `hidden` shares one hidden cause.

    >>> front_door = Diagram({"X": (), "Z": ("X",), "Y": ("Z",)}, (frozenset("XY"),))
    >>> front_door.districts, front_door.projected("XY").parents
    ((('X', 'Y'), ('Z',)), {'X': (), 'Y': ('X',)})
    """

    parents: Mapping[str, tuple[str, ...]]
    hidden: tuple[Names, ...] = ()

    @cached_property
    def children(self) -> Mapping[str, tuple[str, ...]]:
        found: dict[str, list[str]] = {name: [] for name in self.parents}
        for name, parents in self.parents.items():
            for parent in parents:
                found[parent].append(name)
        return {name: tuple(own) for name, own in found.items()}

    @cached_property
    def siblings(self) -> Mapping[str, tuple[str, ...]]:
        """For each name, those with which it shares a hidden cause."""
        shared = {n: Names().union(*[s for s in self.hidden if n in s]) for n in self.parents}
        return {name: self.in_order(own - {name}) for name, own in shared.items()}

    @cached_property
    def districts(self) -> tuple[tuple[str, ...], ...]:
        """The groups that hidden causes join, which are also called c-components."""
        return tuple(dict.fromkeys(map(self.district, self.parents)))

    @property
    def has_one_cause_a_district(self) -> bool:
        """Whether no district is joined by several hidden causes."""
        return len(self.hidden) == sum(len(each) > 1 for each in self.districts)

    def district(self, name: str) -> tuple[str, ...]:
        return self.in_order(ancestors(self.siblings, [name]))

    def in_order(self, names: Collection[str]) -> tuple[str, ...]:
        """The names, each after its ancestors."""
        return tuple(name for name in self.parents if name in names)

    def ancestors(self, names: Iterable[str]) -> Names:
        """With the names themselves."""
        return Names(ancestors(self.parents, names))

    def descendants(self, names: Iterable[str]) -> Names:
        """With the names themselves."""
        return Names(ancestors(self.children, names))

    def blanket(self, name: str) -> tuple[str, ...]:
        """The earlier names given which it is independent of all the other earlier ones."""
        if not self.siblings[name]:
            return self.parents[name]
        earlier = self.induced([*itertools.takewhile(name.__ne__, self.parents), name])
        district = earlier.district(name)
        return self.in_order({*district}.union(*map(self.parents.__getitem__, district)) - {name})

    def cut(self, into: Collection[str] = (), out_of: Collection[str] = ()) -> "Diagram":
        """Without the arrows into some names, hidden causes too, and those out of others."""
        parents = {
            name: () if name in into else tuple(p for p in own if p not in out_of)
            for name, own in self.parents.items()
        }
        return Diagram(parents, _largest(shared.difference(into) for shared in self.hidden))

    def induced(self, names: Collection[str]) -> "Diagram":
        """These names, and the arrows among them."""
        parents = {n: tuple(p for p in self.parents[n] if p in names) for n in self.in_order(names)}
        return Diagram(parents, _largest(shared.intersection(names) for shared in self.hidden))

    def projected(self, names: Collection[str]) -> "Diagram":
        """The diagram of these names when the others are not observed (Verma's projection)."""
        unseen = {name: own for name, own in self.children.items() if name not in names}

        def reached(starts: Iterable[str]) -> Names:
            return Names(ancestors(unseen, starts)).intersection(names)

        kept = self.in_order(names)
        effects = {name: reached(self.children[name]) for name in kept}
        parents = {name: tuple(p for p in kept if name in effects[p]) for name in kept}
        return Diagram(parents, _largest(map(reached, [*self.hidden, *[[n] for n in unseen]])))


def _largest(groups: Iterable[Names]) -> tuple[Names, ...]:
    """A cause of one name is part of its noise, and one within another's reach adds nothing."""
    shared = list(dict.fromkeys(group for group in groups if len(group) > 1))
    return tuple(group for group in shared if not any(group < other for other in shared))
