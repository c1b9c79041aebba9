"""Whether the stated independence makes a joint law the product of the laws given parents."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from typing import Any

from exactprob.algebra import deadline
from exactprob.inference.complete.separation import Blocks, Graph, network_parents
from exactprob.inference.finite.cells import Cells, point
from exactprob.inference.laws.kernels import Kernel, Model, items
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
            if not all(isinstance(x, ex.Variable) for x in statement.given_variables):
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
        model = self.model
        if not statement.mentions & model.wide:
            return True
        given = frozenset[str]().union(*[part.mentions for part in statement.given])
        whole = {x.name for x in statement.given_variables if isinstance(x, ex.Variable)}
        whole.update(
            name for part in ev.conjuncts(statement.condition) for name in point(part) or ()
        )
        if isinstance(statement, Network):
            parents = network_parents(statement, given) or {}
            order = list(parents)
            claims = [
                ({n}, {*order[:i]} - {*parents[n]}, {*parents[n]}) for i, n in enumerate(order)
            ]
            if not parents:
                return False
        else:
            blocks = [set(block.mentions) for block in statement.blocks]
            blocks.sort(key=lambda block: bool(block & model.wide))
            claims = [(b, set().union(*blocks[:i]), set()) for i, b in enumerate(blocks)]
        graph = self._graph(statement.mentions)
        loose = given - whole
        return all(
            not (own | known | given) & model.wide and not rest & model.wide
            or not graph.tied(own, known | whole) & (rest | loose)
            or not graph.tied(rest, known | whole) & (own | loose)
            for own, rest, known in claims
        )  # fmt: skip

    def _graph(self, names: Names) -> Graph:
        """Finite names are tied to each other unless a statement makes them all independent."""
        model = self.model
        parents: dict[str, list[str]] = {}
        everyone = sorted(model.ancestry(names))
        finite = [name for name in everyone if name not in model.wide]
        for name in everyone:
            if kernel := model.kernels.get(name):
                parents[name] = [*kernel.parents, *kernel.names[: kernel.names.index(name)]]
            else:
                earlier = finite[: finite.index(name)] if name in finite else []
                alone = not earlier or self.screens({name}, set(earlier), set())
                parents[name] = [] if alone else earlier
        return Graph(parents)

    def lacking(self, names: Iterable[str]) -> list[Independent]:
        """Statements that would make the joint law the product."""
        model, needed = self.model, self.model.ancestry(names)
        kernels = [k for k in dict.fromkeys(model.kernels.values()) if k.names[0] in needed]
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
    blocks = [
        frozenset(x.name for x in map(_bare, items(block)) if isinstance(x, ex.RandomName))
        for block in statement.blocks
    ]
    repeated = {name for block in blocks for name in block if sum(name in b for b in blocks) > 1}
    return Blocks([block - given - repeated for block in blocks], given)


def _bare(node: Node) -> Node:
    return node.event if isinstance(node, ex.Indicator) else node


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
