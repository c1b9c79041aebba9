"""Reads a claim of independence as d-separation in the graph, and tells it path by path."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from exactprob.inference.causal.independence import Triple, triples, twin_names, twin_network
from exactprob.inference.causal.mechanisms import Mechanisms
from exactprob.inference.causal.separation import open_path, paths, separated
from exactprob.inference.lowering import Lowering
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Atom, Do, Potential
from exactprob.model.diagrams import Diagram, Names
from exactprob.model.node import Node
from exactprob.model.paths import Path
from exactprob.model.scope import Scope
from exactprob.model.statements import Independent
from exactprob.model.substitution import substitute
from exactprob.model.terms import Among

Parts = list[str | Node]
MOST_PATHS = 6
_TWINS = (
    "We draw the twin network, in which each world has its copy of a name, with the same noise. "
)


def separations(claim: Node, scope: Scope, among: Among) -> Iterator[tuple[Diagram, list[Triple]]]:
    """For each block of a claim about members, the separations of which any one would do."""
    if scope.graph is None or not isinstance(claim, Independent):
        return
    done = dict(pair for part in claim.given if isinstance(part, Do) for pair in part.settings)
    given: Any = (*[x for x in claim.given if not isinstance(x, Do)], *done, *among.conditions)
    seen, diagram = replace(claim, given=given), scope.graph.diagram
    if _is_across_worlds(claim, among):
        diagram, seen = twin_network(Mechanisms(scope), Lowering(scope, among).node(claim))
        done = {}
    if seen.mentions <= diagram.parents.keys():
        yield from ((diagram.cut(into=[n.name for n in done]), each) for each in triples(seen))


def _is_across_worlds(claim: Node, among: Among) -> bool:
    done = [pair for part in claim.children if isinstance(part, Do) for pair in part.settings]
    return claim.contains(Potential) or any(x.is_random or among.conditions for _, x in done)


def holds(claim: Node, scope: Scope, among: Among) -> bool:
    needed = list(separations(claim, scope, among))
    return bool(needed) and all(any(separated(d, *x) for x in either) for d, either in needed)


def argument(claim: Node, scope: Scope, among: Among) -> Parts:
    """A path that is open, or else each path and what blocks it."""
    if not (parts := _by_paths(claim, scope, among)):
        return []
    if _is_across_worlds(claim, among):
        copies = Mechanisms(scope).copies([Lowering(scope, among).node(claim)])
        twins = {ex.Variable(name): atom for atom, name in twin_names(copies, scope).items()}
        return [_TWINS, *[_as_twins(part, twins) for part in parts]]
    done = listed(n for part in claim.children if isinstance(part, Do) for n, _ in part.settings)
    cut = said("We cut the arrows into {}, which then counts as given. ", done) if done else []
    return cut + parts


def _as_twins(part: str | Node, twins: dict[ex.Variable, Atom]) -> Any:
    if isinstance(part, Path):
        return replace(part, shown=tuple(twins[ex.Variable(name)] for name in part.names))
    return part if isinstance(part, str) else substitute(part, twins)


def _by_paths(claim: Node, scope: Scope, among: Among) -> Parts:
    parts = Parts()
    for diagram, either in separations(claim, scope, among):
        if not (shown := [each for each in either if separated(diagram, *each)]):
            path = open_path(diagram, *either[0]) if either[0] == either[1] else None
            return why_open(path, diagram, either[0][2]) if path else []
        parts += [" ", *_all_blocked(diagram, *shown[0])] if all(shown[0][:2]) else []
    return parts[1:]


def _all_blocked(diagram: Diagram, left: Names, right: Names, known: Names) -> Parts:
    found = list(itertools.islice(paths(diagram, left, right), MOST_PATHS + 1))
    ends = [named(x) if len(x) == 1 else as_set(diagram.in_order(x)) for x in (left, right)]
    words = {0: "No path joins {} and {}.", 1: "Only one path joins {} and {}."}
    opening = words.get(len(found), f"There are {len(found)} paths between {{}} and {{}}.")
    if len(found) > MOST_PATHS:
        opening, found = "The many paths between {} and {} are all blocked. Here is one.", found[:1]
    parts = said(opening, *ends)
    for path in found:
        name = str(path.blocker(diagram, known))
        how = "given" if name in known else "not given and has no given descendant"
        parts += said(f" The path {{}} is blocked by {{}}, which is {how}.", path, at(path, name))
    return parts


def why_open(path: Path, diagram: Diagram, known: Collection[str]) -> Parts:
    def why(name: str) -> Parts:
        if path.roles[name] != "collider" or name in known:
            return [*at(path, name), " is given" if name in known else " is not given"]
        below = diagram.in_order(diagram.descendants([name]).intersection(known))
        return said("{} has the given descendant {}", at(path, name), named(below[:1]))

    reasons = listed(map(why, path.roles)) or ["nothing lies on it to block it"]
    return said("The path {} is open, since {}.", path, reasons)


def at(path: Path, name: str) -> Parts:
    return [f"the {path.roles[name]} at ", ex.Variable(name)]


def said(pattern: str, *fillers: Node | Parts) -> Parts:
    """`pattern`, with a filler in the place of each {}."""
    each = [x if isinstance(x, list) else [x] for x in fillers]
    pairs = zip(pattern.split("{}"), [*each, []], strict=True)
    return [part for words, filler in pairs for part in (words, *filler) if part != ""]


def listed(items: Iterable[Node | Parts], last: str = "and") -> Parts:
    each = list(items)
    return said(f" {last} ".join(", ".join(["{}"] * len(each)).rsplit(", ", 1)), *each)


def named(names: Iterable[str]) -> Parts:
    return listed(map(ex.Variable, names))


def as_set(names: Iterable[str]) -> Node:
    return ev.Values(tuple(map(ex.Variable, names)))
