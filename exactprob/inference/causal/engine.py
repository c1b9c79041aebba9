"""The engine of a world with a graph, and the check that the graph and the facts fit together."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from exactprob.algebra import deadline
from exactprob.errors import ExactProbError, Inconsistent, InvalidVariable, Undecided, Undetermined
from exactprob.inference import consistency
from exactprob.inference.attempts import attempt
from exactprob.inference.causal import observed, surgery
from exactprob.inference.causal.mechanisms import Mechanisms
from exactprob.inference.causal.method import Causes
from exactprob.inference.causal.premises import CausalFacts
from exactprob.inference.causal.row_facts import RowFacts
from exactprob.inference.causal.separation import implied as implied_by
from exactprob.inference.causal.translation import Translation
from exactprob.inference.complete import CompleteModels
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.each_value import range_of
from exactprob.inference.engine import Engine, M, Method, R
from exactprob.inference.finite.rows import valued
from exactprob.inference.parameters import Parameters
from exactprob.inference.results import Conditions, Premise
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph, Do, Potential, is_causal
from exactprob.model.facts import World
from exactprob.model.node import Node, walk
from exactprob.model.statements import Independent
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import EVERYONE, Among

_CHECK_STEPS = 20_000


class CausalEngine(Dispatcher):
    """Its premises are the facts with no intervention, and the independences of the graph."""

    def first(self, ask: Callable[[Method], R | None]) -> R | None:
        deadline.check()
        return ask(super().using(Causes))

    def using(self, method: type[M]) -> M:
        causes: Any = super().using(Causes)
        return causes if method is Causes else causes.facts.observer().using(method)  # type: ignore[no-any-return]

    def lower(self, node: Node, among: Among = EVERYONE) -> Any:
        lowered = super().lower(node, among)
        self.require_settable(node)
        return lowered

    def values_under(self, atom: Potential) -> tuple[ex.Value, ...] | None:
        found = surgery.operated(self.using(Causes).facts, atom)
        return range_of(*found) if found else None

    def require_settable(self, node: Node) -> None:
        for part in (part for part in walk(node) if isinstance(part, Do | Potential)):
            for name, value in part.settings:
                own = self.scope.names[name.name]
                if isinstance(value, ex.Number) and own.values and value.value not in own.values:
                    listed = ", ".join(self.show(ex.literal(each)) for each in own.values[:12])
                    raise InvalidVariable(
                        f"{self.show(name)} has no value {self.show(value)}, so it cannot be set "
                        f"to that.\nIts values are {listed}{', ...' * (len(own.values) > 12)}."
                    )


def checked(world: World) -> Engine:
    if not any(isinstance(fact.statement, CausalGraph) for fact in world.facts):
        world = replace(world, scope=replace(world.scope, graph=None))
    return consistency.checked(Dispatcher(world, (), Parameters()), _settled)


def _settled(blank: Engine, premises: list[Premise]) -> Engine:
    graphs = [p.fact for p in premises if isinstance(p.statement, CausalGraph)]
    plain = [p for p in premises if p.fact not in graphs and not is_causal(p.statement)]
    if not graphs:
        return consistency.settled(blank, plain)
    mechanisms = Mechanisms(blank.scope)
    mechanisms.require_arrows()
    spoken = frozenset[str]().union(*[premise.statement.mentions for premise in plain])
    implied = [Premise(each, graphs[0]) for each in observed.statements(mechanisms, spoken)]
    try:
        seen = consistency.settled(blank, [*plain, *implied])
    except Inconsistent as error:
        raise _naming_the_independence(blank, mechanisms, plain, error) from None
    chosen = {id(premise.fact) for premise in premises}
    world = replace(blank.world, facts=tuple(f for f in blank.world.facts if id(f) in chosen))
    engine = CausalEngine(world, seen.premises, seen.parameters)
    needs = [need for need in _required(engine) if not seen.parameters.implies(need)]
    if needs:
        seen = consistency.extended(seen, seen.premises, map(from_sympy, needs))
        return CausalEngine(world, seen.premises, seen.parameters)
    return engine


def _naming_the_independence(
    blank: Engine, mechanisms: Mechanisms, plain: list[Premise], error: Inconsistent
) -> Inconsistent:
    """If the facts fit by themselves, a missing arrow is to blame."""
    engine = consistency.settled(blank, plain)
    diagram = observed.undefined(mechanisms, ev.And(tuple(p.statement for p in plain)).mentions)
    with attempt(ExactProbError, steps=_CHECK_STEPS):
        for one, other, *known in implied_by(diagram):
            given = tuple(valued(mechanisms.node(name)) for name in known)
            claim = Independent((mechanisms.node(one), mechanisms.node(other)), given=given)
            if (found := engine.using(CompleteModels).decide(claim)) and found.status == "never":
                pair = " and ".join(map(engine.show, claim.blocks))
                return Inconsistent(
                    f"The graph has no arrow between {pair}, so it claims {engine.show(claim)}.",
                    f"But {found.reason}",
                    facts=error.facts,
                )
    return error


def _required(engine: CausalEngine) -> Conditions:
    """When mechanisms can give the observed facts, and those about interventions too."""
    for fact in engine.world.facts:
        try:
            engine.require_settable(fact.statement)
        except ExactProbError as error:
            raise error.at(fact.place) from None
    facts = engine.using(Causes).facts
    if facts.causal:
        try:
            return _of_rows(facts, ())
        except deadline.OutOfTime:
            raise
        except Undecided as error:
            return _by_the_others(facts, error)
    needs: Conditions = ()
    for district in facts.mechanisms.seen(facts.spoken).districts:
        if len(district) > 1 and not facts.says_all(district):
            with attempt(Undecided, steps=_CHECK_STEPS):
                needs += _of_rows(facts, district)
    return needs


def _of_rows(facts: CausalFacts, names: tuple[str, ...]) -> Conditions:
    return Translation(RowFacts(facts, ev.ALWAYS, names)).conditions()


def _by_the_others(facts: CausalFacts, why: Undecided) -> Conditions:
    """Where rows cannot be listed, the other facts must settle each about an intervention."""
    engine, stated = facts.engine, {id(premise.fact) for premise in facts.causal}
    world = replace(engine.world, facts=tuple(f for f in engine.world.facts if id(f) not in stated))
    rest, needs = CausalEngine(world, engine.premises, engine.parameters), []
    for premise in facts.causal:
        decision = rest.decide(premise.statement)
        if decision.status == "never":
            raise Inconsistent(f"By the others, {decision.reason}")
        try:
            if decision.status != "always":
                needs += consistency.required_by(rest, premise.statement)
        except (Undetermined, Undecided):
            opening = "No method here can tell whether this fact fits the graph and the others."
            raise Undecided(opening, why.message, place=premise.fact.place) from None
    return tuple(needs)
