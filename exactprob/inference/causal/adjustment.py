"""The sets by which an effect is found from observed data: back-door, front-door, instruments."""

import itertools
from collections.abc import Iterator

from exactprob.algebra import deadline
from exactprob.inference.causal.separation import Group, Groups, paths, separated, separators
from exactprob.model.diagrams import Diagram, Names
from exactprob.model.paths import Path

_SETS_TRIED = 20


def back_door_paths(diagram: Diagram, causes: Group, effects: Group) -> Iterator[Path]:
    return paths(diagram.cut(out_of=causes), causes, effects)


def is_back_door_set(diagram: Diagram, causes: Group, effects: Group, names: Group) -> bool:
    """Whether the names block every back-door path, and none is an effect or follows a cause."""
    is_allowed = diagram.descendants(causes).union(effects).isdisjoint(names)
    return is_allowed and separated(diagram.cut(out_of=causes), causes, effects, names)


def back_door_sets(diagram: Diagram, causes: Group, effects: Group, observed: Group) -> Groups:
    """The minimal ones, smallest first. The empty set, if it serves, is the only one."""
    allowed = set(observed) - diagram.descendants(causes)
    return separators(diagram.cut(out_of=causes), causes, effects, allowed)


def front_door_sets(diagram: Diagram, causes: Group, effects: Group, observed: Group) -> Groups:
    """The minimal sets that meet Pearl's front-door criterion.

    Any names have one largest part with no open back door to the effects (Jeong, Tian and
    Bareinboim, 2022). That is shrunk, and other sets are found by banning a name of each in turn.
    """

    def largest(names: Names) -> Names:
        cut = diagram.cut(out_of=names)
        if leaking := {name for name in names if not separated(cut, [name], effects, causes)}:
            return largest(names - leaking)
        return names if cut.descendants(causes).isdisjoint(effects) else Names()

    if diagram.descendants(causes).isdisjoint(effects):
        return
    outward = diagram.cut(out_of=causes)
    usable = diagram.ancestors(effects).intersection(observed).difference(causes, effects)
    found: list[Names] = []
    for allowed in (pending := [Names(n for n in usable if separated(outward, causes, [n]))]):
        deadline.check()
        names = next((each for each in found if each <= allowed), None) or largest(allowed)
        if names and names not in found:
            for name in diagram.in_order(names):
                names = largest(names - {name}) or names
            found.append(names)
            yield diagram.in_order(names)
        pending += [allowed - {n} for n in diagram.in_order(names) if allowed - {n} not in pending]


def instruments(
    diagram: Diagram, causes: Group, effects: Group, observed: Group
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each name that is tied to the effects only through the causes, with what it must be given."""
    allowed, cut = set(observed) - diagram.descendants([*causes, *effects]), diagram.cut(causes)
    for name in diagram.in_order(allowed):
        sets = itertools.islice(separators(cut, [name], effects, allowed), _SETS_TRIED)
        tied = ((name, known) for known in sets if not separated(diagram, [name], causes, known))
        yield from itertools.islice(tied, 1)
