"""Answers under an intervention by cutting arrows: each stated law is fed its new parents."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.errors import Inconsistent, Undefined
from exactprob.inference import consistency
from exactprob.inference.causal import observed
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import point
from exactprob.inference.independence import name_of
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential, is_causal, subject_of, under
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
    if len(set(subjects)) < len(subjects) or not mechanisms.diagram.parents.keys() >= {*subjects}:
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
    before = observed.network(mechanisms, observed.undefined(mechanisms, factual))
    parents = [tuple(renamed.get(p, p).name for p in copies[atom]) for atom in changed]
    whole = Network((*before.members, *renamed.values()), (*(before.parents or ()), *parents))
    stated = [substitute(law, renamed) for law in laws if law.condition != ev.NEVER]
    if any(map(is_causal, stated)):
        return None
    scope = engine.scope.declaring({each.name: each for each in declared.values()})
    blank = Dispatcher(replace(engine.world, scope=scope), (), engine.parameters)
    try:
        there = consistency.extended(blank, facts.plain, (*stated, whole))
    except Inconsistent as clash:
        opening = f"{engine.show(question)} is undefined: a law has no meaning under that setting."
        error = Undefined(opening, clash.message, "Set a value at which each stated law holds.")
        for written, name in renamed.items():
            error.renaming(blank.show(name), engine.show(written))
        raise error from None
    return there, there.parameters.put_in(substitute(question, renamed))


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
