"""Reads a claim of independence as d-separation in the graph, and tells it path by path."""

import itertools
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from exactprob.inference.causal.separation import open_path, paths, separated
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Do, Potential
from exactprob.model.diagrams import Diagram, Names
from exactprob.model.node import Node, outermost, rewrite
from exactprob.model.paths import Path
from exactprob.model.scope import Scope
from exactprob.model.statements import Independent
from exactprob.model.terms import Among

Parts = list[str | Node]
MOST_PATHS = 6
"""More than these are not gone through one by one."""


class Separation(NamedTuple):
    diagram: Diagram
    left: Names
    right: Names
    known: Names


def read(claim: Node, scope: Scope, among: Among) -> tuple[list[Separation], Parts]:
    """Each block against the later ones, and words on how the graph is cut; none if it is silent.

    Potential outcomes are read in the single-world graph of Richardson and Robins (2013).
    """
    if (graph := scope.graph) is None or not isinstance(claim, Independent):
        return [], []

    def in_members(part: Node) -> Any:
        declared = scope.names.get(part.name) if isinstance(part, ex.RandomName) else None
        if declared and declared.definition and part not in graph.members:
            return rewrite(declared.definition, in_members)
        return part if isinstance(part, Do | Potential) else None

    whole: Any = rewrite(replace(claim, given=(*claim.given, *among.conditions)), in_members)
    marks: list[Any] = list(outermost(whole, Do | Potential))
    diagram, settings, cut = graph.diagram, dict(marks[0].settings if marks else ()), Parts()
    if not whole.mentions <= diagram.parents.keys() or any(v.is_random for v in settings.values()):
        return [], []
    causes, given = [name.name for name in settings], [p for p in whole.given if type(p) is not Do]
    factual = rewrite(whole, lambda part: ex.ONE if part in marks else None).mentions
    changed = diagram.descendants(child for name in causes for child in diagram.children[name])
    if len(marks) == 1 and type(marks[0]) is Do and not among.conditions:
        diagram, given = diagram.cut(into=causes), [*given, *settings]
        cut = said("We cut the arrows into {}, which then counts as given. ", named(causes))
    elif factual & changed or any(type(m) is Do or dict(m.settings) != settings for m in marks):
        return [], []
    elif marks:
        diagram = diagram.cut(out_of=causes)
        stands = listed(said("{} stands for {}", m.subject, m) for m in dict.fromkeys(marks))
        cut = said("With the arrows out of {} cut, {}. ", named(causes), stands)
    seen, *blocks = (rewrite(x, _subject) for x in (ev.And(tuple(given)), *whole.blocks))
    sides, known = [block.mentions - seen.mentions for block in blocks], seen.mentions
    if not (_is_exact(seen) and all(sides)) or any(_subject(m) in settings for m in marks):
        return [], []
    later = [Names().union(*sides[at:]) for at in range(1, len(sides))]
    return [Separation(diagram, a, b, known) for a, b in zip(sides, later, strict=False)], cut


def _subject(part: Node) -> Node | None:
    return part.subject if isinstance(part, Potential) else None


def _is_exact(condition: Node) -> bool:
    """Whether it leaves each of its names one value: only then does it block a chain or a fork."""
    match condition:
        case ev.Compare("=", ex.Variable(), value):
            return not value.is_random
        case ev.And() | ex.Tuple():
            return all(map(_is_exact, condition.children))
    return isinstance(getattr(condition, "operand", condition), ex.Variable | ev.Event)


def holds(claim: Node, scope: Scope, among: Among) -> bool:
    needed = read(claim, scope, among)[0]
    return bool(needed) and all(itertools.starmap(separated, needed))


def argument(claim: Node, scope: Scope, among: Among) -> Parts:
    """A path that is open, or else each path and what blocks it."""
    needed, cut = read(claim, scope, among)
    for each in needed:
        if path := open_path(*each):
            return [*cut, *why_open(path, each.diagram, each.known)]
    return cut + [part for each in needed for part in (" ", *_all_blocked(*each))][1:]


def _all_blocked(diagram: Diagram, left: Names, right: Names, known: Names) -> Parts:
    found = list(itertools.islice(paths(diagram, left, right), MOST_PATHS + 1))
    ends = [as_set(diagram.in_order(x)) if len(x) > 1 else named(x) for x in (left, right)]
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
