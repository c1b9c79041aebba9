"""A causal world's facts, sorted into the observed and the rest."""

from collections.abc import Collection, Iterator

from exactprob.algebra.caching import cached_property
from exactprob.inference import each_value
from exactprob.inference.causal import observed
from exactprob.inference.causal.mechanisms import Mechanisms
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.engine import Engine
from exactprob.inference.lowering import Lowering
from exactprob.inference.results import Premise
from exactprob.model import events as ev
from exactprob.model.causes import CausalGraph, is_causal
from exactprob.model.diagrams import Names
from exactprob.model.facts import Fact


class CausalFacts:
    """`engine.premises` has the facts with no intervention, and the graph's independences."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.mechanisms = engine, Mechanisms(engine.scope)
        self.plain = tuple(p for p in engine.premises if type(p.fact.statement) is not CausalGraph)
        self.spoken = self.in_graph(*[premise.statement.mentions for premise in self.plain])
        self._observers: dict[Names, Engine] = {}

    def in_graph(self, *names: Collection[str]) -> Names:
        return Names().union(*names).intersection(self.mechanisms.diagram.parents)

    @cached_property
    def causal(self) -> tuple[Premise, ...]:
        """The lowered facts that have an intervention."""
        return tuple(p for fact in self.engine.world.facts for p in self._with_intervention(fact))

    def _with_intervention(self, fact: Fact) -> Iterator[Premise]:
        scope = self.engine.scope
        if any(map(is_causal, [fact.statement, *scope.needed_by(fact.statement).values()])):
            for part in filter(is_causal, Lowering(scope, fact.among).statement(fact.statement)):
                each_value.require_known_labels(self.engine, part)
                part = self.engine.parameters.put_in(part)
                each = each_value.expanded(self.engine, part, only_possible=False)
                yield from (Premise(one, fact) for one in ev.conjuncts(each))

    def observer(self, names: Collection[str] = ()) -> Engine:
        """An engine for observed terms about the names. It may allow more than the graph does."""
        if (more := self.in_graph(names) - self.spoken) not in self._observers:
            engine, premises = self.engine, self.engine.premises
            if more:
                stated = observed.statements(self.mechanisms, self.spoken | more)
                fact = Fact(self.mechanisms.graph)
                premises = (*self.plain, *[Premise(statement, fact) for statement in stated])
            self._observers[more] = Dispatcher(engine.world, premises, engine.parameters)
        return self._observers[more]

    def loses(self, kept: Collection[str]) -> bool:
        """Whether something is known of an ancestor that is left out, if only its few values."""
        diagram = self.mechanisms.diagram
        left_out = diagram.ancestors(kept).difference(kept, self.mechanisms.inputs)
        linking = (name for name in left_out if diagram.parents[name] or diagram.siblings[name])
        shared = (name for name in left_out if len(diagram.children[name]) > 1)
        return any(n in self.spoken or self.engine.values(n) for n in (*linking, *shared))

    def says_all(self, names: Collection[str]) -> bool:
        """Whether the observer for the names allows only what the graph and the facts do."""
        if not (asked := self.in_graph(names, self._tied_to(names))):
            return True
        mechanisms, kept = self.mechanisms, self.spoken | asked
        seen = mechanisms.seen(kept)
        diagram = observed.undefined(mechanisms, kept)
        is_free = not any(diagram.parents[name] for shared in diagram.hidden for name in shared)
        is_free &= diagram.has_one_cause_a_district
        is_direct = all(seen.parents[name] == own for name, own in diagram.parents.items())
        return is_free and is_direct and not self.causal and not self.loses(kept)

    def _tied_to(self, names: Collection[str]) -> Names:
        return Names().union(*[p.statement.mentions for p in self.engine.about(names)])
