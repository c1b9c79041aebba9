"""Whether the stated independence makes a joint law the product of the laws given parents."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from typing import Any

from exactprob.algebra import deadline
from exactprob.inference.complete.separation import Blocks, Graph, network_parents
from exactprob.inference.finite.cells import Cells, point
from exactprob.inference.laws.kernels import Kernel, Model, items, name_of
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition
from exactprob.model.statements import Independent, Network
from exactprob.model.substitution import substitute

Names = frozenset[str]


class Dependence:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._stated = [found for each in self._unconditional() if (found := _read(*each))]

    def _unconditional(self) -> Iterator[tuple[Any, Names]]:
        """Each statement and the names it is given; one for each value counts as given the name."""
        covered: dict[Any, set[Any]] = {}
        for statement in (premise.statement for premise in self.model.structure):
            assert isinstance(statement, Independent | Network)
            if not all(map(name_of, statement.given_variables)):
                continue
            given = frozenset[str]().union(*[part.mentions for part in statement.given])
            at = point(statement.condition) if statement.condition != ev.ALWAYS else {}
            if at:
                cells = Cells.of(self.model.engine, frozenset(at))
                seen = covered.setdefault((replace(statement, given=()), given), set())
                seen.add(frozenset(at.items()))
                if cells is None or len(seen) < cells.size:
                    continue
            if at is not None:
                yield statement, given

    def screens(self, names: Set[str], rest: Set[str], known: Set[str]) -> bool:
        """Whether the statements make `names` independent of `rest` given `known`."""
        pending, seen = [frozenset(known)], set()
        while pending:
            deadline.check()
            seen.add(here := pending.pop())
            if rest <= here:
                return True
            for each in self._stated:
                if each.given <= here <= each.names and names <= each.names - each.given:
                    free = each.names - each.tied(names, here) - names
                    pending += {here | free, here | (free & rest)} - seen
        return False

    def unfixed(self, question: Iterable[Node], pinned: Set[str]) -> Names | None:
        """None if the joint law of what the question mentions is not determined.

        Otherwise the `pinned` names whose own law is not known, and which it does without.
        """
        question = tuple(question)
        names = frozenset[str]().union(*[node.mentions for node in question])
        found = _Peeling(self, question, frozenset()).left(names, frozenset())
        if found is None and pinned:
            return _Peeling(self, question, frozenset(pinned)).left(names, frozenset())
        return found

    def holds(self, statement: Any) -> bool:
        """Whether the product of the laws meets a statement, if its finite part does."""
        wide = self.model.wide
        given = frozenset[str]().union(*[part.mentions for part in statement.given])
        events = tuple(ev.conjuncts(statement.condition))
        whole = {name for x in statement.given_variables if (name := name_of(x))}
        whole.update(name for part in events for name in point(part) or ())
        graph, loose = self._graph(statement.mentions, events), given - whole

        def is_apart(own: set[str], rest: set[str], known: set[str]) -> bool:
            sides = (own, rest), (rest, own)
            free = any(not graph.tied(a, known | whole) & (b | loose) for a, b in sides)
            return free or wide.isdisjoint(own | rest | known | given)

        if isinstance(statement, Network):
            parents = network_parents(statement, given) or {}
            order = list(parents)
            earlier = {name: {*order[:i]} - {*parents[name]} for i, name in enumerate(order)}
            fits = all(is_apart({name}, earlier[name], {*parents[name]}) for name in order)
            return (bool(parents) and fits) or wide.isdisjoint(statement.mentions)
        blocks = sorted([{*b.mentions} for b in statement.blocks], key=lambda b: bool(b & wide))
        return all(is_apart(b, set().union(*blocks[:i]), set()) for i, b in enumerate(blocks))

    def _graph(self, names: Names, events: tuple[Proposition, ...]) -> Graph:
        """Where the events happen. Finite names are tied unless stated to be independent."""
        model = self.model
        parents: dict[str, list[str]] = {}
        everyone = sorted(model.ancestry(names))
        finite = [name for name in everyone if name not in model.wide]
        for name in everyone:
            if kernel := model.kernels.get(name):
                parents[name] = [
                    *_parents_where(kernel, events),
                    *kernel.names[: kernel.names.index(name)],
                ]
            else:
                earlier = finite[: finite.index(name)] if name in finite else []
                alone = not earlier or self.screens({name}, set(earlier), set())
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

        def given(kernel: Kernel) -> tuple[Any, ...]:
            nodes = map(model.node, sorted(kernel.parents))
            return tuple(ex.Indicator(x) if isinstance(x, ev.Event) else x for x in nodes)

        if not any(kernel.parents for kernel in kernels):
            groups = [*[kernel.names for kernel in kernels], *[finite] * bool(finite)]
            return [Independent(tuple(map(block, groups)))]
        found, earlier = [], finite
        for kernel in kernels:
            rest = [name for name in earlier if name not in kernel.parents]
            if not self.screens({*kernel.names}, {*rest}, kernel.parents):
                found.append(Independent((block(rest), block(kernel.names)), given=given(kernel)))
            earlier = [*earlier, *kernel.names]
        return found


def _read(statement: Any, given: Names) -> Graph | Blocks | None:
    if isinstance(statement, Network):
        parents = network_parents(statement, given)
        return Graph(parents, given) if parents is not None else None
    blocks = [frozenset(filter(None, map(name_of, items(block)))) for block in statement.blocks]
    repeated = {name for block in blocks for name in block if sum(name in b for b in blocks) > 1}
    return Blocks([block - given - repeated for block in blocks], given)


def _parents_where(kernel: Kernel, events: tuple[Proposition, ...]) -> set[str]:
    """Where the events happen, a law does not vary with its conditions that are among them."""
    found: set[str] = set()
    for row in kernel.rows:
        parts = list(ev.conjuncts(row.condition))
        if not any(ev.complement(part) in events for part in parts):
            found |= replace(
                row, condition=ev.all_of(*[p for p in parts if p not in events])
            ).mentions
    return found


class _Peeling:
    """Takes off one law at a time: a last one, independent of the rest given its parents."""

    def __init__(self, dependence: Dependence, question: tuple[Node, ...], pinned: Names) -> None:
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
            if model.ancestry(rest).isdisjoint(kernel.names) and self._stands_alone(
                kernel, names, parents
            ):
                found = self.left(rest | kernel.parents, parents | kernel.parents)
                if found is not None:
                    return found
        for name in sorted(names & model.wide):
            own = frozenset(n for n in names if model.ancestry([n]) & model.ancestry([name]))
            apart = model.ancestry(own).isdisjoint(model.ancestry(names - own))
            finite = all(model.ancestry(side) - model.wide for side in (own, names - own))
            if (
                own < names
                and apart
                and not finite
                and self.dependence.screens(own, names - own, set())
            ):
                first, second = self.left(own, parents), self.left(names - own, parents)
                if first is not None and second is not None:
                    return first | second
        self._failed.add(names)
        return None

    def _stands_alone(self, kernel: Kernel, names: Names, parents: Names) -> bool:
        views = [v for v in kernel.views if isinstance(v, Proposition)]
        hidden: dict[Any, Node] = {v: ex.ZERO for v in kernel.views if v not in views}
        hidden |= dict.fromkeys([*views, *map(ev.complement, views)], ev.ALWAYS)
        seen = parents.union(*[substitute(node, hidden).mentions for node in self.question])
        if kernel.coarse & seen:
            return False
        own = (names & {*kernel.names}) | kernel.coarse
        rest = names - {*kernel.names} - kernel.parents
        return self.dependence.screens(own, rest, kernel.parents - kernel.coarse)
