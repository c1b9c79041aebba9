"""Whether the stated independence makes a joint law the product of the laws given parents."""

from collections.abc import Iterable, Set
from dataclasses import replace
from typing import Any

from exactprob.inference.finite.cells import point
from exactprob.inference.independence import Graph, Independences, Names, name_of, triples
from exactprob.inference.laws.joint.kernels import Kernel, LawModel
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition
from exactprob.model.statements import Independent, Network
from exactprob.model.substitution import substitute


class Dependence:
    def __init__(self, model: LawModel) -> None:
        self.model = model
        statements = [premise.statement for premise in model.structure]
        self.stated = Independences.among(statements, model.engine.values)

    def unfixed(self, question: Node, pinned: Set[str]) -> Names | None:
        """None if the joint law of what the question mentions is not determined.

        Otherwise the `pinned` names whose own law is not known, and which it does without.
        """
        names = question.mentions
        found = _Peeling(self, question, frozenset()).left(names, frozenset())
        if found is None and pinned:
            return _Peeling(self, question, frozenset(pinned)).left(names, frozenset())
        return found

    def holds(self, statement: Proposition) -> bool:
        """Whether the product of the laws meets a statement, if its finite part does."""
        assert isinstance(statement, Independent | Network)
        wide = self.model.wide
        given = frozenset[str]().union(*[part.mentions for part in statement.given])
        events = tuple(ev.conjuncts(statement.condition))
        whole = {name for x in statement.given_variables if (name := name_of(x))}
        whole.update(name for part in events for name in point(part) or ())
        graph, loose = self._graph(statement.mentions, events), given - whole

        def is_apart(own: Names, rest: Names, known: Names) -> bool:
            sides, fixed = [(own, rest), (rest, own)], known - loose
            free = any(graph.separates(a, b | loose, fixed) for a, b in sides)
            return free or wide.isdisjoint(own | rest | known | given)

        if isinstance(statement, Network):
            needed = triples(statement, given)
        else:
            blocks = sorted(statement.blocks, key=lambda block: bool(block.mentions & wide))
            needed = triples(Independent(tuple(blocks)), Names(whole))
        fits = needed is not None and all(is_apart(*triple) for triple in needed)
        return fits or wide.isdisjoint(statement.mentions)

    def _graph(self, names: Names, events: tuple[Proposition, ...]) -> Graph:
        """Where the events happen. Finite names are tied unless stated to be independent."""
        model = self.model
        parents: dict[str, list[str]] = {}
        everyone = sorted(model.ancestry(names))
        finite = [name for name in everyone if name not in model.wide]
        for name in everyone:
            if kernel := model.kernels.get(name):
                before = kernel.names[: kernel.names.index(name)]
                parents[name] = [*_parents_where(kernel, events), *before]
            else:
                earlier = finite[: finite.index(name)] if name in finite else []
                alone = not earlier or self.stated.separates({name}, set(earlier), set())
                parents[name] = [] if alone else earlier
        return Graph(parents)

    def lacking(self, names: Iterable[str]) -> list[Independent]:
        """Statements that would make the joint law the product."""
        model, needed = self.model, self.model.ancestry(names)
        kernels = [k for k in model.laws if k.names[0] in needed]
        finite = sorted(needed - model.wide)

        def block(group: Iterable[str]) -> Any:
            nodes = tuple(map(model.node, group))
            return nodes[0] if len(nodes) == 1 else ex.Tuple(nodes)

        if not any(kernel.parents for kernel in kernels):
            groups = [*[kernel.names for kernel in kernels], *[finite] * bool(finite)]
            return [Independent(tuple(map(block, groups)))]
        found, earlier = [], finite
        for kernel in kernels:
            rest = [name for name in earlier if name not in kernel.parents]
            if not self.stated.separates({*kernel.names}, {*rest}, kernel.parents):
                nodes = map(model.node, sorted(kernel.parents))
                given = tuple(ex.Indicator(x) if isinstance(x, ev.Event) else x for x in nodes)
                found.append(Independent((block(rest), block(kernel.names)), given=given))
            earlier = [*earlier, *kernel.names]
        return found


def _parents_where(kernel: Kernel, events: tuple[Proposition, ...]) -> set[str]:
    """Where the events happen, a law does not vary with its conditions that are among them."""
    found: set[str] = set()
    for row in kernel.rows:
        parts = list(ev.conjuncts(row.condition))
        if not any(ev.complement(part) in events for part in parts):
            left = ev.all_of(*[part for part in parts if part not in events])
            found |= replace(row, condition=left).mentions
    return found


class _Peeling:
    """Factors a joint law by removing childless kernels, each screened off by its parents."""

    def __init__(self, dependence: Dependence, question: Node, pinned: Names) -> None:
        self.dependence, self.model = dependence, dependence.model
        self.question, self.pinned = question, pinned
        self._failed: set[Names] = set()

    def left(self, names: Names, parents: Names) -> Names | None:
        """`parents` are those that the laws taken off so far depend on."""
        model = self.model
        if names & model.wide <= self.pinned and (not self.pinned or names <= self.pinned):
            return names & model.wide
        if not names & model.wide:
            return frozenset()
        if names in self._failed:
            return None
        kernels = {model.kernels[name]: None for name in sorted(names) if name in model.kernels}
        for kernel in kernels:
            rest = names - {*kernel.names}
            is_childless = model.ancestry(rest).isdisjoint(kernel.names)
            if is_childless and self._stands_alone(kernel, names, parents):
                found = self.left(rest | kernel.parents, parents | kernel.parents)
                if found is not None:
                    return found
        for name in sorted(names & model.wide):
            own = frozenset(n for n in names if model.ancestry([n]) & model.ancestry([name]))
            rest = names - own
            apart = rest and model.ancestry(own).isdisjoint(model.ancestry(rest))
            finite = all(model.ancestry(side) - model.wide for side in (own, rest))
            if apart and not finite and self.dependence.stated.separates(own, rest, set()):
                first, second = self.left(own, parents), self.left(rest, parents)
                if first is not None and second is not None:
                    return first | second
        self._failed.add(names)
        return None

    def _stands_alone(self, kernel: Kernel, names: Names, parents: Names) -> bool:
        views = [v for v in kernel.views if isinstance(v, Proposition)]
        hidden: dict[Node, Node] = {v: ex.ZERO for v in kernel.views if v not in views}
        hidden |= dict.fromkeys([*views, *map(ev.complement, views)], ev.ALWAYS)
        seen = parents | substitute(self.question, hidden).mentions
        if kernel.coarse & seen:
            return False
        own = (names & {*kernel.names}) | kernel.coarse
        rest = names - {*kernel.names} - kernel.parents
        return self.dependence.stated.separates(own, rest, kernel.parents - kernel.coarse)
