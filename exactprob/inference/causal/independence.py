"""Decides independence from the graph: by d-separation, or with an example along an open path."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from exactprob import printing
from exactprob.errors import Undefined
from exactprob.inference.attempts import attempt
from exactprob.inference.causal.mechanisms import Mechanisms
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.causal.separation import open_path, separated
from exactprob.inference.evidence.counting import SampleSpace
from exactprob.inference.finite.cells import point
from exactprob.inference.independence import name_of
from exactprob.inference.results import Decision
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Atom, atoms, is_causal, subject_of
from exactprob.model.diagrams import Diagram, Names
from exactprob.model.node import Node
from exactprob.model.paths import Path
from exactprob.model.scope import Scope
from exactprob.model.statements import Counts, Independent, Possible
from exactprob.model.substitution import substitute

Triple = tuple[Names, Names, Names]
_MOST_COINS = 10


def twin_names(copies: Iterable[Atom], scope: Scope) -> dict[Atom, str]:
    return {atom: printing.text(atom, scope) for atom in copies}


def twin_network(mechanisms: Mechanisms, claim: Independent) -> tuple[Diagram, Independent]:
    """A diagram with a name for each world's copy of a name, and the claim in those names."""
    if not is_causal(claim):
        return mechanisms.diagram, mechanisms.folded(claim)
    copies = mechanisms.copies([claim])
    names = twin_names(copies, mechanisms.scope)
    parents = {names[atom]: tuple(map(names.__getitem__, own)) for atom, own in copies.items()}
    sources = [*mechanisms.diagram.hidden, *[{subject_of(atom).name} for atom in copies]]
    shared = [Names(n for x, n in names.items() if subject_of(x).name in own) for own in sources]
    renamed: dict[Atom, Node] = {x: type(subject_of(x))(names[x]) for x in atoms(claim)}
    return Diagram(parents, tuple(shared)).cut(), substitute(claim, renamed)


def triples(claim: Independent) -> Iterator[list[Triple]]:
    """For each block, the separations from the earlier ones of which any one would do.

    A condition that gives its names no one value must go with one side.
    """
    events = list(ev.conjuncts(claim.condition))
    whole = [name for x in claim.given_variables if (name := name_of(x))]
    known = Names(whole).union(*[point(event) or () for event in events])
    loose = Names().union(*[part.mentions for part in claim.given]) - known
    for at, block in enumerate(claim.blocks[1:], 1):
        own = block.mentions - known
        earlier = Names().union(*[each.mentions for each in claim.blocks[:at]]) - known
        yield [(earlier | loose, own, known), (earlier, own | loose, known)]


def by_separation(facts: CausalFacts, claim: Independent) -> Decision | None:
    diagram, claim = twin_network(facts.mechanisms, claim)
    if claim.mentions <= diagram.parents.keys() and all(
        any(separated(diagram, *triple) for triple in either) for either in triples(claim)
    ):
        has_definitions = any(each.definition for each in facts.engine.scope.names.values())
        opening = "With each definition written out, the" if has_definitions else "The"
        return Decision("always", f"{opening} graph leaves no open path between them.")
    return None


def path_against(facts: CausalFacts, claim: Independent) -> Path | None:
    """An open path that may tie two of its blocks."""
    diagram, claim = twin_network(facts.mechanisms, claim)
    if not claim.mentions <= diagram.parents.keys():
        return None
    given = Names().union(*[part.mentions for part in claim.given])
    each = (open_path(diagram, a - given, b - given, given) for (a, b, _), _ in triples(claim))
    return next(filter(None, each), None)


def by_construction(facts: CausalFacts, claim: Independent) -> Decision | None:
    """With only the graph known: fair coins, and coins that are passed along an open path."""
    stated = [
        premise.statement for premise in facts.plain if facts.in_graph(premise.statement.mentions)
    ]
    if not all(isinstance(each, Possible) for each in stated):
        return None
    if facts.causal or is_causal(claim) or facts.mechanisms.inputs:
        return None
    if not claim.mentions >= facts.spoken or claim.parameters:
        return None
    if (path := path_against(facts, claim)) is None:
        return None
    diagram, given = facts.mechanisms.diagram, ev.And(claim.given).mentions  # type: ignore[arg-type]
    sources: dict[str, list[str]] = {name: [] for name in (*path.names, *claim.mentions)}
    for before, edge, after in zip(path.names, path.edges, path.names[1:], strict=False):
        shared = f"{before} <-> {after}" if edge == "<->" else None
        if edge.endswith(">"):
            sources[after].append(shared or before)
        if edge.startswith("<"):
            sources[before].append(shared or after)
    for name, role in path.roles.items():
        while role == "collider" and name not in given:
            child = next(c for c in diagram.children[name] if diagram.descendants([c]) & given)
            sources[child], name = [*dict.fromkeys([*sources.get(child, []), name])], child
    holding = _table(facts, claim, dict.fromkeys(claim.mentions, ()))
    failing = _table(facts, claim, sources)
    with attempt(Undefined):
        scope, graph = facts.engine.scope, facts.mechanisms.graph
        spaces = [SampleSpace.of(scope, [table]) for table in (holding, failing) if table]
        fitting = [x for x in spaces if x.is_distribution() and all(map(x.holds, stated))]
        found = [space.holds(claim) for space in fitting]
        if holding and failing and found == [True, False]:
            return Decision("sometimes", "", (), (graph, holding), (graph, failing))
    return None


def _table(facts: CausalFacts, claim: Independent, sources: dict[str, Any]) -> Counts | None:
    """A name with no source is a fair coin, and any other is the parity of its sources."""
    names = facts.mechanisms.diagram.in_order(sources)
    hidden = [source for own in sources.values() for source in own if source not in sources]
    coins = [*[name for name in names if not sources[name]], *dict.fromkeys(hidden)]
    faces = {name: _faces(facts, claim, name) for name in names}
    if len(coins) > _MOST_COINS or any(len(own) < 2 for own in faces.values()):
        return None
    cells: dict[tuple[ex.Value, ...], Fraction] = {}
    for tosses in itertools.product((0, 1), repeat=len(coins)):
        bits = dict(zip(coins, tosses, strict=True))
        for name in names:
            bits.setdefault(name, sum(bits[source] for source in sources[name]) % 2)
        cell = tuple(faces[name][bits[name]] for name in names)
        cells[cell] = cells.get(cell, 0) + Fraction(1, 2 ** len(coins))
    entries = ((cell, ex.literal(cells[cell])) for cell in sorted(cells, key=ex.natural_order))
    return Counts(tuple(map(facts.mechanisms.node, names)), tuple(entries))


def _faces(facts: CausalFacts, claim: Independent, name: str) -> list[ex.Value]:
    """Two of its values, with any that the claim speaks of."""
    compared = [part for part in claim.descendants if isinstance(part, ev.Compare)]
    named = [at[name] for part in compared if name in (at := point(part) or {})]
    listed = dict.fromkeys([*named, *(facts.engine.values(name) or (0, 1))])
    return sorted(list(listed)[:2], key=ex.natural_order)
