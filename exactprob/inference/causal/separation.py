"""d-separation in a causal diagram: whether it holds, the paths that show it, and separators."""

import heapq
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TypeVar

from exactprob.algebra import deadline
from exactprob.inference.independence import Graph
from exactprob.model.diagrams import Diagram, Names
from exactprob.model.networks import ancestors
from exactprob.model.paths import Path

Group = Collection[str]
Groups = Iterator[tuple[str, ...]]
_State = TypeVar("_State")
_SOURCE, _SINK = "<source>", "<sink>"


def separated(diagram: Diagram, left: Group, right: Group, known: Group = ()) -> bool:
    """Whether `known` blocks every path between `left` and `right`."""
    causes = {f"<hidden {at}>": shared for at, shared in enumerate(diagram.hidden)}
    parents = {n: [*p, *[u for u in causes if n in causes[u]]] for n, p in diagram.parents.items()}
    return Graph(parents).separates(set(left), set(right), set(known))


def paths(diagram: Diagram, left: Group, right: Group) -> Iterator[Path]:
    """The paths that meet `left` and `right` only at their ends. No dead end is ever entered."""
    near = {name: [other for _, other in _edges(diagram, name)] for name in diagram.parents}
    pending = [Path((name,)) for name in reversed(diagram.in_order(left))]
    while pending:
        path = pending.pop()
        if path.names[-1] in right:
            yield path
            continue
        used = {*left, *path.names}
        live = set(ancestors({n: own for n, own in near.items() if n not in used}, right)) - used
        steps = [(e, n) for e, n in reversed(_edges(diagram, path.names[-1])) if n in live]
        pending += [Path((*path.names, name), (*path.edges, edge)) for edge, name in steps]


def open_path(diagram: Diagram, left: Group, right: Group, known: Group = ()) -> Path | None:
    """A shortest path that `known` leaves open. A shortest open walk repeats no name."""
    opened = diagram.ancestors(known)

    def steps(state: tuple[str, str]) -> Iterator[tuple[str, str]]:
        before, name = state
        for edge, other in _edges(diagram, name):
            if name in opened if before.endswith(">") and edge[0] == "<" else name not in known:
                yield edge, other

    starts = [("", name) for name in diagram.in_order(left)]
    walk = _shortest(starts, steps, lambda state: state[1] in right and state[1] not in known)
    return Path(tuple(n for _, n in walk), tuple(edge for edge, _ in walk[1:])) if walk else None


def separators(diagram: Diagram, left: Group, right: Group, allowed: Group) -> Groups:
    """The minimal sets of allowed names that separate `left` from `right`, smallest first.

    They are the minimal cuts of the ancestors' moral graph. Takata's search (2010) keeps each
    name of a cut or moves it to the left side; Menger's theorem orders the branches.
    """
    near = _moral_graph(diagram, left, right, allowed)
    queue, order = list[tuple[int, int, Names, Names, Names]](), itertools.count(step=-1)

    def reach(start: str, walls: Names) -> Names:
        return Names(ancestors({n: own for n, own in near.items() if n not in walls}, [start]))

    def branch(side: Names, kept: Names) -> None:
        border = Names().union(*map(near.__getitem__, side)) - side
        if _SINK not in border and kept <= (cut := border & reach(_SINK, border)):
            side = reach(_SOURCE, cut) - cut
            least = len(kept) + _disjoint_paths(near, cut - kept, side | kept)
            heapq.heappush(queue, (least, next(order), side, cut, kept))

    branch(Names([_SOURCE]), Names())
    while queue:
        deadline.check()
        *_, side, cut, kept = heapq.heappop(queue)
        if cut == kept:
            yield diagram.in_order(cut)
        else:
            name = diagram.in_order(cut - kept)[0]
            branch(side | {name}, kept)
            branch(side, kept | {name})


def implied(diagram: Diagram, latent: Group = ()) -> Groups:
    """Two observed names and then a minimal set that separates them, for each pair and set."""
    observed = [name for name in diagram.parents if name not in latent]
    for a, b in itertools.combinations(observed, 2):
        yield from ((a, b, *known) for known in separators(diagram, [a], [b], observed))


def _edges(diagram: Diagram, name: str) -> list[tuple[str, str]]:
    kinds = {"<-": diagram.parents, "<->": diagram.siblings, "->": diagram.children}
    return [(edge, other) for edge, others in kinds.items() for other in others[name]]


def _shortest(
    starts: Iterable[_State],
    steps: Callable[[_State], Iterable[_State]],
    is_end: Callable[[_State], bool],
) -> tuple[_State, ...]:
    walks: dict[_State, tuple[_State, ...]] = {start: (start,) for start in starts}
    for state in (reached := list(walks)):
        if is_end(state):
            return walks[state]
        for following in steps(state):
            if following not in walks:
                walks[following] = (*walks[state], following)
                reached.append(following)
    return ()


def _moral_graph(diagram: Diagram, left: Group, right: Group, allowed: Group) -> dict[str, Names]:
    """Among the allowed ancestors, with a source for `left` and a sink for `right`."""
    part = diagram.induced(diagram.ancestors([*left, *right]))
    cliques = [{*d}.union(*map(part.parents.__getitem__, d)) for d in part.districts]
    cliques += [{_SOURCE, *left}, {_SINK, *right}]
    kept = {_SOURCE, _SINK, *set(part.parents).intersection(allowed).difference(left, right)}
    near = {n: Names().union(*[c for c in cliques if n in c]) for n in {*kept, *part.parents}}
    passed = {name: own for name, own in near.items() if name not in kept}
    return {name: Names(ancestors(passed, near[name])) & (kept - {name}) for name in kept}


def _disjoint_paths(near: Mapping[str, Names], starts: Names, avoided: Names) -> int:
    """How many paths lead to the sink and share no name: a flow, with each name split in two."""
    spare = {(name, "in"): set() if name in avoided else {(name, "out")} for name in near}
    spare |= {(name, "out"): {(other, "in") for other in own} for name, own in near.items()}
    entries, count = [(name, "in") for name in starts], 0
    while walk := _shortest(entries, spare.__getitem__, lambda state: state[0] == _SINK):
        count += 1
        for here, there in itertools.pairwise(walk):
            spare[here].remove(there)
            spare[there].add(here)
    return count
