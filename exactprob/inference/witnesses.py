"""Completes a witness, which covers only what a question touched, to a whole world."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Undecided
from exactprob.inference.as_facts import settings
from exactprob.inference.engine import Engine
from exactprob.inference.results import Premise, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph, is_causal
from exactprob.model.facts import Fact, World
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Node, Proposition
from exactprob.model.scope import Declaration
from exactprob.model.statements import Counts, Follows, Independent, Possible


def world_of(engine: Engine, witness: Witness) -> World:
    """A world that fits the engine's facts and the witness, with as little left open as can be."""
    if ranges := tuple(part for part in witness if isinstance(part, Declaration)):
        wider = engine.widened(engine.scope.meeting(ev.And(ranges)))
        return world_of(wider, tuple(part for part in witness if part not in ranges))
    with deadline.limited():
        # A variable with a density may be conditioned on a value that has probability 0.
        needs = [
            part
            for part in witness
            if not part.mentions
            or (isinstance(part, Possible) and all(map(engine.values, part.mentions)))
        ]
        engine = _with_parameters(engine, needs)
        parts = [part for part in witness if part.mentions and not isinstance(part, Possible)]
        if engine.scope.graph:
            return _under_graph(engine, [x for x in parts if not isinstance(x, CausalGraph)])
        covered = frozenset().union(*[part.mentions for part in parts])
        listed = _listed(parts)
        blocks, kept = [listed] if listed else [], []
        for group in engine.groups:
            names = frozenset().union(*[premise.statement.mentions for premise in group])
            if names.isdisjoint(covered) and _listed(found := _any_witness(engine, group)) == names:
                parts += found
                blocks.append(names)
            elif not names <= listed:
                kept += [premise.fact for premise in group]
        for name, table in _unmentioned(engine, covered):
            parts.append(table)
            blocks.append(frozenset([name]))
        if len(blocks) > 1:
            parts.append(Independent(tuple(_block(engine, names) for names in blocks)))
        return _with_facts(engine, kept, parts)


def _with_facts(engine: Engine, kept: Iterable[Fact], parts: Iterable[Proposition]) -> World:
    values = settings({sympy.Symbol(n): v for n, v in engine.parameters.fixed.items()})
    facts = (*map(Fact, values), *dict.fromkeys(kept), *map(Fact, parts))
    return replace(engine.world, facts=facts)


def _under_graph(engine: Engine, parts: list[Proposition]) -> World:
    """Other names are left open, since the graph may need them to depend on these."""
    listed = _listed(parts)
    kept = [
        fact
        for fact in engine.world.facts
        if isinstance(fact.statement, CausalGraph)
        or not engine.lower(fact.statement, fact.among).mentions <= listed
        or (is_causal(fact.statement) and not any(map(is_causal, parts)))
    ]
    own = [d for n, d in engine.scope.names.items() if n in listed and d.kind == "variable"]
    scope = engine.scope.declaring({d.name: replace(d, values=engine.values(d.name)) for d in own})
    return replace(_with_facts(engine, kept, parts), scope=scope)


def _with_parameters(engine: Engine, values: list[Proposition]) -> Engine:
    def also(statements: Sequence[Proposition]) -> Engine:
        facts = (*engine.world.facts, *map(Fact, statements))
        return engine.of(replace(engine.world, facts=facts)) if statements else engine

    engine = also(values)
    point = engine.parameters.point() or {}
    names = {name for premise in engine.premises for name in premise.statement.parameters}
    free = [symbol for symbol in map(sympy.Symbol, sorted(names)) if symbol not in point]
    return also(settings(point | dict.fromkeys(free, sympy.S.One)))


def _any_witness(engine: Engine, group: tuple[Premise, ...]) -> Witness:
    try:
        return engine.witness(group) or ()
    except Undecided:
        return ()


def _listed(parts: Iterable[Proposition]) -> frozenset[str]:
    """The names to which the parts give a law, where others only say something of them."""
    laws = [part for part in parts if isinstance(part, Counts | Follows | ConditionalTable)]
    return frozenset[str]().union(*[law.mentions for law in laws])


def _unmentioned(engine: Engine, covered: frozenset[str]) -> list[tuple[str, Counts]]:
    """Equal chances for each finite name of which nothing is said."""
    return [
        (name, Counts((declaration.node,), tuple(((value,), ex.ONE) for value in values)))
        for name, declaration in engine.scope.names.items()
        if declaration.kind in ("event", "variable")
        and not (declaration.definition or name in covered or engine.about([name]))
        and (values := engine.values(name))
    ]


def _block(engine: Engine, names: frozenset[str]) -> Node:
    nodes = [d.node for name, d in engine.scope.names.items() if name in names]
    items = tuple(ex.Indicator(node) if isinstance(node, ev.Event) else node for node in nodes)
    return nodes[0] if len(nodes) == 1 else ex.Tuple(items)  # type: ignore[arg-type]
