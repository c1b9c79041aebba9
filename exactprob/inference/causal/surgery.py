"""Answers under an intervention by cutting arrows: each stated law is fed its new parents."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.inference.causal import observed
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import point
from exactprob.inference.independence import name_of
from exactprob.inference.results import Premise
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential, is_causal, subject_of, under
from exactprob.model.facts import Fact
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Node
from exactprob.model.statements import Follows, Network
from exactprob.model.substitution import substitute


def operated(facts: CausalFacts, question: Node) -> tuple[Engine, Any] | None:
    """An engine and a question with no intervention in them, and with the same answer.

    Each mechanism must be needed in one world only, and each that is changed must have a law.
    """
    mechanisms, engine = facts.mechanisms, facts.engine
    copies = mechanisms.copies([question])
    subjects = [subject_of(atom).name for atom in copies]
    changed = [atom for atom in copies if isinstance(atom, Potential)]
    if len(set(subjects)) < len(subjects) or not all(map(facts.in_graph, zip(subjects))):
        return None
    laws: list[Follows] = []
    for atom in changed:
        own = list(laws_of(facts, atom.subject.name))
        if not own or not set(subjects).isdisjoint(mechanisms.diagram.siblings[atom.subject.name]):
            return None
        laws += [mechanisms.lowered(under(law, atom.settings)) for law in own]
    declared = {
        atom: replace(engine.scope.names[name], name=f"{name}*")
        for atom in changed
        for name in [atom.subject.name]
    }
    renamed: dict[Node, Any] = {atom: each.node for atom, each in declared.items()}
    factual = facts.spoken.union(atom.name for atom in copies if not isinstance(atom, Potential))
    before = observed.network(mechanisms, factual)
    parents = [tuple(renamed.get(p, p).name for p in copies[atom]) for atom in changed]
    whole = Network((*before.members, *renamed.values()), (*(before.parents or ()), *parents))
    stated = [substitute(law, renamed) for law in laws if law.condition != ev.NEVER]
    if any(map(is_causal, stated)):
        return None
    added = [Premise(s, Fact(s)) for s in map(engine.parameters.put_in, (*stated, whole))]
    scope = engine.scope.declaring({each.name: each for each in declared.values()})
    world = replace(engine.world, scope=scope)
    there = Dispatcher(world, (*facts.plain, *added), engine.parameters)
    return there, substitute(question, renamed)


def laws_of(facts: CausalFacts, name: str) -> Iterator[Follows]:
    """The laws, as written, that are stated of a name given just its parents: its mechanism's."""
    mechanisms = facts.mechanisms
    parents = set(mechanisms.diagram.parents[name])
    for fact in facts.engine.world.facts if mechanisms.is_unconfounded(name) else ():
        stated = fact.statement
        if isinstance(stated, Follows | ConditionalTable) and name_of(stated.variable) == name:
            for law in stated.laws() if isinstance(stated, ConditionalTable) else [stated]:
                is_own = law.mentions - {name} == parents == _given_whole(law)
                if is_own and fact.among.parent is None and not is_causal(law):
                    yield law


def _given_whole(law: Follows) -> set[str]:
    """The names whose very values it is conditional on."""
    rest: Node = substitute(law.law, dict.fromkeys(law.given_variables, ex.ZERO))
    named = filter(None, map(name_of, law.given_variables))
    return {*named, *(point(law.condition) or ()), *rest.mentions}
