"""Lowers what was written to what methods see.

Definitions are written out, populations become conditions, labels become values, and sums over
short ranges are expanded. An intervention is taken through the definitions, and is left only as a
subscript on the undefined names that it can affect.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from exactprob.errors import InvalidVariable, Misuse
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import (
    CausalGraph,
    Do,
    Potential,
    Settings,
    potential,
    under,
    without_do,
)
from exactprob.model.networks import ancestors
from exactprob.model.node import Expr, Node, Proposition, map_children, outermost, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.scope import Scope, did_you_mean
from exactprob.model.sequences import Sequence
from exactprob.model.statements import Follows, ForAll, Formula
from exactprob.model.substitution import substitute
from exactprob.model.terms import Among, Conditional, Given, Term, conditions

LONGEST_EXPANSION = 1_000
_DO_OR_TERM: Any = Do | Term
_CHANGED = (Conditional, ex.Sum, ex.Product, ForAll, ex.Cases, Do, Potential)


@dataclass(frozen=True)
class Use:
    """Cases that must be a variable among those for whom `given` holds."""

    name: str | None
    cases: ex.Cases
    given: Given = ()
    among: Among | None = None


class Lowering:
    """Lowers nodes for one population, and notes the `uses` of cases in them."""

    def __init__(self, scope: Scope, among: Among) -> None:
        self.scope = scope
        self.among = among
        self.uses: list[Use] = []
        self._open: list[str] = []

    def statement(self, statement: Proposition) -> list[Proposition]:
        """The conjuncts of a fact. An event holds of everyone in the population."""
        parts = list(ev.conjuncts(self.node(statement)))
        within = self.population(self.among)
        self._place_uses(0, within, self.among)
        if not within:
            return parts
        outside = ev.Not(ev.all_of(*within))
        return [ev.Or((outside, part)) if _is_event(part) else part for part in parts]

    def population(self, among: Among) -> tuple[Proposition, ...]:
        """Its conditions, whose own cases were checked when it was made."""
        if among.parent is None:
            return ()
        own = map(Lowering(self.scope, among.parent).node, ev.conjuncts(among.condition))
        return (*self.population(among.parent), *own)

    def node(self, node: Node) -> Any:
        match node:
            case ex.Number():
                return node
            case ex.Variable(name) | ev.Event(name) | ex.Parameter(name):
                return self._named(node, name)
            case CausalGraph():
                return node
            case Potential():
                return self._potential(node)
            case Conditional():
                return self._conditional(self._without_do(node))
            case ev.Compare():
                return self._comparison(node)
            case ev.Member(element, ev.Values(items)):
                items = tuple(self.node(self._unlabelled(item, element)) for item in items)
                return ev.Member(self.node(element), ev.Values(items))
            case ex.Sum() | ex.Product() | ForAll():
                return self._expanded(node)
            case ex.Cases():
                return self._cases(node, None)
            case Formula():
                return map_children(node, Lowering(self.scope, self.among).node)
        return map_children(node, self.node)

    def _named(self, node: Node, name: str, settings: Settings = ()) -> Any:
        declaration = self.scope.names.get(name)
        if declaration is None or declaration.definition is None:
            return node
        if name in self._open:
            circle = " needs ".join([*self._open[self._open.index(name) :], name])
            raise InvalidVariable(f"{name} is defined through itself: {circle}.\nUse a new name.")
        self._open.append(name)
        definition = under(declaration.definition, settings)
        is_cases = isinstance(definition, ex.Cases)
        lowered = self._cases(definition, name) if is_cases else self.node(definition)
        self._open.pop()
        return lowered

    def _without_do(self, node: Conditional) -> Any:
        if not node.contains(Do):
            return node
        inside = [*replace(node, given=()).children, *[p for p in node.given if type(p) is not Do]]
        if any(type(x) is Do for part in inside for x in outermost(part, _DO_OR_TERM)):
            raise Misuse("do(...) is not an event. Give it by itself, among the conditions.")
        self._require_in_graph(node)
        return without_do(node)

    def _require_in_graph(self, node: Node) -> CausalGraph:
        """Only a member can be set, and only of a member or its noise is it known what follows."""
        if (graph := self.scope.graph) is None:
            raise InvalidVariable(
                "What an intervention does depends on what causes what, and no fact says that.\n"
                "State a graph, as in: graph Z -> X, Z -> Y, X -> Y"
            )
        members, names = graph.diagram.parents, self.scope.names
        changes = [part for part in walk(node) if isinstance(part, Do | Potential)]
        unknown = [n.name for part in changes for n, _ in part.settings if n.name not in members]
        if others := node.mentions.difference(members):
            noises = self.scope.needed_by(graph)
            unknown += sorted(
                name
                for name in others.difference(noises)
                if name not in names or names[name].kind == "sequence" or not names[name].definition
            )
        if unknown:
            raise InvalidVariable(
                f"{unknown[0]} is not in the graph.{did_you_mean(unknown[0], members)}\n"
                "Correct the name, or add it to the graph with its arrows."
            )
        return graph

    def _potential(self, node: Potential) -> Any:
        subject, diagram = node.subject, self._require_in_graph(node).diagram
        values = {
            name.name: (name, Lowering(self.scope, self.among).node(self._unlabelled(value, name)))
            for name, value in node.settings
        }
        if len(values) < len(set(node.settings)):
            raise InvalidVariable("An intervention sets one name to two values.\nKeep one of them.")
        if subject.name in values:
            value = values[subject.name][1]
            return value if isinstance(subject, Expr) else _settled(ev.Compare("=", value, ex.ONE))
        if (named := self._named(subject, subject.name, tuple(values.values()))) is not subject:
            return named
        free = {name: own for name, own in diagram.parents.items() if name not in values}
        causes = diagram.in_order(ancestors(free, [subject.name]).intersection(values))
        return potential(subject, tuple(map(values.__getitem__, causes)))

    def _cases(self, node: Any, name: str | None) -> ex.Cases:
        cases: ex.Cases = map_children(node, self.node)
        if any(when.is_random for _, when in cases.branches):
            self.uses.append(Use(name, cases))
        return cases

    def _conditional(self, node: Conditional) -> Conditional:
        among = (node.among if isinstance(node, Term) else None) or self.among
        within, start = self.population(among), len(self.uses)
        if not within and getattr(node, "among", None) is None and self._is_plain(node):
            return node
        given, safe = [], []
        for part in (*node.given, *self._defined_arguments(node)):
            before = len(self.uses)
            given.append(self.node(part))
            if len(self.uses) == before and isinstance(part, Proposition):
                safe.append(given[-1])
        lowered = map_children(replace(node, given=()) if given else node, self.node)
        if isinstance(node, Follows) and isinstance(lowered, Follows):
            labels = {x: self._unlabelled(x, node.variable) for x in outermost(node.law, ex.Label)}
            lowered = replace(lowered, law=substitute(lowered.law, labels))
        self._place_uses(start, conditions(*within, *safe), among)
        given = [part for part in given if isinstance(part, Proposition) or part.is_random]
        if isinstance(lowered, Term) and lowered.among is not None:
            lowered = replace(lowered, among=None)
        return replace(lowered, given=conditions(*within, *given)) if within or given else lowered

    def _is_plain(self, node: Node) -> bool:
        """Whether there is nothing to lower inside it."""
        if node.contains(_CHANGED):
            return False
        declarations = filter(None, map(self.scope.names.get, node.mentions | node.parameters))
        return not any(d.labels or (d.definition and d.kind != "sequence") for d in declarations)

    def _defined_arguments(self, node: Conditional) -> list[Expr]:
        """A law in a defined variable is given that variable, not each name in its definition."""
        parts = outermost(node.law, ex.Variable) if isinstance(node, Follows) else ()
        names = self.scope.names
        return [part for part in parts if part.name in names and names[part.name].definition]

    def _place_uses(self, start: int, given: Given, among: Among) -> None:
        self.uses[start:] = [
            use if use.among else replace(use, given=given, among=among)
            for use in self.uses[start:]
        ]

    def _comparison(self, node: ev.Compare) -> Proposition:
        left = self.node(self._unlabelled(node.left, node.right))
        right = self.node(self._unlabelled(node.right, node.left))
        if isinstance(left, ex.Cases) and _all_literal([right, *(v for v, _ in left.branches)]):
            if isinstance(right, ex.Label) and right not in dict(left.branches):
                return ev.Compare(node.relation, left, right)
            return ev.any_of(*[
                when
                for value, when in left.branches
                if evaluator(ev.Compare(node.relation, value, right))({})
            ])  # fmt: skip
        if node.contains(Potential):
            return _settled(ev.Compare(node.relation, left, right))
        unchanged = left is node.left and right is node.right
        return node if unchanged else ev.Compare(node.relation, left, right)

    def _unlabelled(self, value: Expr, variable: Node) -> Expr:
        variable = variable.subject if isinstance(variable, Potential) else variable
        if isinstance(value, ex.Label) and isinstance(variable, ex.Variable):
            declaration = self.scope.names.get(variable.name)
            for labelled, label in declaration.labels if declaration else ():
                if label == value.text:
                    return ex.literal(labelled)
        return value

    def _expanded(self, node: ex.Sum | ex.Product | ForAll) -> Node:
        body = node.statement if isinstance(node, ForAll) else node.body
        over = node.of if isinstance(node, ForAll) else ev.Integers(node.low, node.high)
        values = _listed(self.node(over))
        folds = body.is_random and any(isinstance(part, Sequence) for part in walk(body))
        if values is None or folds:
            return map_children(node, self.node)
        parts = [self.node(substitute(body, {node.index: value})) for value in values]
        if isinstance(node, ForAll):
            return ev.all_of(*parts)
        return ex.add(*parts) if isinstance(node, ex.Sum) else ex.multiply(*parts)


def _settled(comparison: ev.Compare) -> Proposition:
    """A name that is set leaves nothing to compare."""
    if not _all_literal(comparison.children):
        return comparison
    return ev.ALWAYS if evaluator(comparison)({}) else ev.NEVER


def _is_event(statement: Proposition) -> bool:
    return statement.is_random and not any(
        isinstance(part, Term) and part.given_variables for part in walk(statement)
    )


def _all_literal(nodes: Iterable[Node]) -> bool:
    return all(isinstance(node, ex.Number | ex.Label) for node in nodes)


def _listed(over: Node) -> tuple[Expr, ...] | None:
    if isinstance(over, ev.Values):
        return over.items
    known = not over.mentions and not over.parameters
    if not (isinstance(over, ev.Integers) and known):
        return None
    low, high = evaluator(over.low)({}), evaluator(over.high)({})
    if isinstance(low, int) and isinstance(high, int) and high - low < LONGEST_EXPANSION:
        return tuple(map(ex.Number, range(low, high + 1)))
    return None
