"""What a causal graph says with no numbers: what to adjust for, and which names are independent."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from exactprob import printing
from exactprob.api.handles import Statement
from exactprob.api.query_context import QueryContext
from exactprob.derivation.separations import MOST_PATHS, Parts, as_set, at, listed, named, said
from exactprob.errors import InvalidVariable, Misuse, Undecided
from exactprob.inference.causal import adjustment, separation
from exactprob.inference.causal.identification import estimands
from exactprob.inference.finite.cells import takes
from exactprob.model.causes import CausalGraph, Do
from exactprob.model.events import all_of
from exactprob.model.expressions import ONE
from exactprob.model.scope import Scope, did_you_mean
from exactprob.model.statements import Independent
from exactprob.model.terms import Probability
from exactprob.printing.blocks import Displayed, Sentence

Group = tuple[str, ...]
_MOST_SETS, _MOST_STATEMENTS = 12, 500


@dataclass(frozen=True, eq=False, repr=False)
class Adjustment(Displayed):
    """The minimal back-door sets; else front-door sets, and instruments with their conditions."""

    causes: Group
    effects: Group
    back_door: tuple[Group, ...]
    front_door: tuple[Group, ...]
    instruments: tuple[tuple[str, Group], ...]
    identified: bool
    complete: bool
    _graph: CausalGraph

    def json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_graph"}

    def _blocks(self) -> list[Sentence]:
        return [Sentence(parts, Scope().meeting(self._graph)) for parts in self._sentences()]

    def _sentences(self) -> Iterator[Parts]:
        diagram = self._graph.diagram.cut(out_of=self.causes)
        span = said("from {} to {}", named(self.causes), named(self.effects))
        paths = list(islice(separation.paths(diagram, self.causes, self.effects), MOST_PATHS + 1))
        if self._graph.diagram.descendants(self.causes).isdisjoint(self.effects):
            yield said("No directed path leads {}, so there is no effect.", span)
        if paths := paths * (len(paths) <= MOST_PATHS):
            are = "paths {} are {}." if paths[1:] else "path {} is {}."
            yield said(f"The back-door {are}", span, listed(paths))
        if self.back_door == ((),):
            yield said("No back-door path {} is open, so no adjustment is needed.", span)
        elif sets := listed(map(as_set, self.back_door), "or"):
            yield said("To block every back-door path {}, adjust for {}.", span, sets)
        else:
            yield said("No set of observed names meets the back-door criterion {}.", span)
        for names in self.back_door if paths else ():
            places = listed(at(path, str(path.blocker(diagram, names))) for path in paths)
            are = "they are blocked, in that order," if paths[1:] else "it is blocked"
            yield said(f"Given {{}}, {are} by {{}}.", named(names) or ["nothing"], places)
        if sets := listed(map(as_set, self.front_door), "or"):
            yield said("The front-door criterion is met by {}, so the effect is identified.", sets)
        for z, w in self.instruments:
            yield said("{} is an instrument{}.", named([z]), [" given ", *named(w)] if w else [])
        if not self.identified:
            yield ["The graph does not identify the effect, so data alone can only bound it."]
        elif not (self.back_door or self.front_door):
            yield ["The effect is identified all the same, by the rules of the do-calculus."]
        yield from [] if self.complete else [said(f"Only the first {_MOST_SETS} are listed.")]


def adjust(context: QueryContext, causing: object, affected: object) -> Adjustment:
    graph, names = graph_of(context), context.scope.names
    causes, effects = _members(context, causing), _members(context, affected)
    if both := [name for name in causes if name in effects]:
        raise Misuse(f"{both[0]} cannot be both a cause and an effect. Leave it out on one side.")
    asked = graph.diagram, causes, effects, (seen := graph.observed)
    found: list[Any] = []
    for kind in adjustment.back_door_sets, adjustment.front_door_sets, adjustment.instruments:
        found.append(() if any(found[:1]) else tuple(islice(kind(*asked), _MOST_SETS + 1)))
    done: Any = tuple((names[name].node, ONE) for name in causes)
    term = Probability(all_of(*[takes(names[n].node, 1) for n in effects]), given=(Do(done),))
    is_found = any(found[:2]) or any(estimands(term, graph.diagram.projected(seen), context.scope))
    back, front, others = kept = [each[:_MOST_SETS] for each in found]
    return Adjustment(causes, effects, back, front, others, is_found, kept == found, graph)


def independences(context: QueryContext) -> tuple[Statement, ...]:
    graph, names = graph_of(context), context.scope.names
    found = list(islice(separation.implied(graph.diagram, graph.latent), _MOST_STATEMENTS + 1))
    if len(found) > _MOST_STATEMENTS:
        raise Undecided(f"There are over {_MOST_STATEMENTS} to list.\nAsk about one, with decide.")
    nodes: Any = ([names[name].node for name in each] for each in found)
    return tuple(Statement(Independent((a, b), given=(*rest,)), names) for a, b, *rest in nodes)


def graph_of(context: QueryContext) -> CausalGraph:
    if context.scope.graph is None:
        raise Misuse("This needs a causal graph.\nState one first, as in: graph Z -> X, X -> Y")
    if context.among.conditions:
        raise Misuse("A graph need not hold in a part of its population.\nAsk in the whole.")
    return context.scope.graph


def _members(context: QueryContext, side: object) -> Group:
    graph, (_, nodes, given) = graph_of(context), context.listing([side], None)
    if given:
        raise Misuse("adjust takes no conditions. Name causes and effects, as in: adjust X -> Y")
    for node in nodes:
        if node not in graph.members or node.name in graph.latent:
            name = printing.text(node, context.scope)
            hint = did_you_mean(name, graph.observed)
            raise InvalidVariable(f"{name} is not among the graph's observed names.{hint}")
    return tuple(dict.fromkeys(node.name for node in nodes))
