"""The ID algorithm, for counterfactuals too (Correa, Lee and Bareinboim, 2021).

An event across several worlds is a sum over the responses of its ancestors. Those of one district
make one factor, which is Tian's Q if they do not speak of two worlds.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from exactprob.inference.causal.products import Algebra, Index, Product, cancelled
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Potential
from exactprob.model.diagrams import Diagram
from exactprob.model.networks import ancestors
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite
from exactprob.model.outcomes import evaluator

Kernel = Callable[[Mapping[str, Expr]], Product]
"""Tian's Q of some names, at their values and their parents'. It is written only when called."""


class Response(NamedTuple):
    """What a member's mechanism gives at some values of its parents."""

    name: str
    parents: tuple[Expr, ...]


Part = frozenset[tuple[Response, Expr] | Node]
"""Responses with their values, and weights, that are independent of all the others."""


class Worlds:
    """The responses on which some events and numbers depend, in independent `parts`."""

    def __init__(self, diagram: Diagram, items: Iterable[Node], indices: dict[Response, Index]):
        self.diagram, self.indices = diagram, indices
        self.values: dict[Response, Expr] = {}
        self._seen: dict[tuple[str, Any], Expr] = {}
        order = list(diagram.parents).index
        items = sorted(items, key=lambda item: max(map(order, item.mentions), default=0))
        left = [self.valued(item) for item in items if not self._fixes(item)]
        self.weights = [w for w in left if not _is_settled(w) or not evaluator(w)({})]

    def _fixes(self, item: Node) -> bool:
        """A response that is said to have one value needs no index."""
        value: Expr = ex.ONE
        match item:
            case ev.Compare("=", subject, value) if not value.is_random:
                item = subject
            case ev.Not(subject):
                item, value = subject, ex.ZERO
            case Expr():
                return False
        return isinstance(item, Potential | ex.RandomName) and self._of(item, value) == value

    def valued(self, node: Node) -> Any:
        """With a value or an index in the place of each name."""

        def rule(part: Node) -> Node | None:
            if isinstance(part, Potential | ex.RandomName):
                value = self._of(part)
                return value if isinstance(part, Expr) else ev.Compare("=", value, ex.ONE)
            if isinstance(part, ex.Indicator) and isinstance(part.event, Potential | ev.Event):
                return self._of(part.event)
            return None

        return rewrite(node, rule)

    def _of(self, atom: Any, value: Expr | None = None) -> Expr:
        if not isinstance(atom, Potential):
            return self._value(atom.name, (), value)
        numbers = [v if isinstance(v, Expr) else ex.Indicator(v) for _, v in atom.settings]
        names = [name.name for name, _ in atom.settings]
        settings = tuple(zip(names, map(self.valued, numbers), strict=True))
        return self._value(atom.subject.name, settings, value)

    def _value(self, name: str, settings: Any, value: Expr | None = None) -> Expr:
        if (found := dict(settings).get(name) or self._seen.get((name, settings))) is None:
            own = Response(
                name, tuple(self._value(p, settings) for p in self.diagram.parents[name])
            )
            index = self.indices.setdefault(own, Index(name, len(self.indices)))
            found = self._seen[name, settings] = self.values.setdefault(own, value or index)
        return found

    @property
    def parts(self) -> list[Part]:
        """Shared indices, mechanisms and hidden causes join them."""
        ties: dict[Any, list[Any]] = {w: [*outermost(w, Index)] for w in self.weights}
        for own, value in self.values.items():
            indices = [i for each in (value, *own.parents) for i in outermost(each, Index)]
            ties[own, value] = [
                own.name,
                *[h for h in self.diagram.hidden if own.name in h],
                *indices,
            ]
        near: dict[Any, list[Any]] = {}
        for item, links in ties.items():
            for link in links:
                near.setdefault((item,), []).append(link)
                near.setdefault(link, []).append((item,))
        parts: list[Any] = []
        for item in ties:
            if not any(item in part for part in parts):
                reached = ancestors(near, [(item,)])  # type: ignore[list-item]
                parts.append(frozenset(other for other in ties if (other,) in reached))
        return parts


def _is_settled(weight: Node) -> bool:
    return isinstance(weight, Proposition) and not weight.contains(ex.Dummy | ex.Parameter)


class Identification:
    """The mean of the product of `items`, given some events. `free` values change nothing."""

    def __init__(self, algebra: Algebra, items: Iterable[Node], given: Iterable[Node]) -> None:
        self.algebra, self.diagram = algebra, algebra.diagram
        self.free = {name: Index(name, -1) for name in self.diagram.parents}
        self._serials = itertools.count(-2, -1)
        indices: dict[Response, Index] = {}
        self._worlds = [Worlds(self.diagram, each, indices) for each in ([*given, *items], given)]
        self._parts = cancelled(*[worlds.parts for worlds in self._worlds])
        self._factors = [list(self._districts(side)) for side in (0, 1)]
        self._is_null = any(map(_is_settled, self._worlds[0].weights))
        self.is_possible = self._is_null or all(q for side in self._factors for q, _ in side)

    def product(self) -> Product:
        if self._is_null:
            return (ex.ZERO,)
        return self.algebra.divided(self._side(0), self._side(1))

    def _kept(self, side: int, items: Iterable[Any]) -> list[Any]:
        return [item for item in items if any(item in part for part in self._parts[side])]

    def _districts(self, side: int) -> Iterator[tuple[Any, dict[str, Expr]]]:
        """For each, its Q, or None; and the values at which that is taken."""
        responses = self._kept(side, self._worlds[side].values.items())
        for district in self.diagram.induced({own.name for own, _ in responses}).districts:
            pairs = {
                pair
                for (name, parents), value in responses
                if name in district
                for pair in ((name, value), *zip(self.diagram.parents[name], parents, strict=True))
            }
            is_one_world = len(values := dict(pairs)) == len(pairs)
            yield is_one_world and self._identified(district), values

    def _side(self, side: int) -> Product:
        worlds = self._worlds[side]
        values = [value for _, value in self._kept(side, worlds.values.items())]
        factors = [f for kernel, at in self._factors[side] for f in kernel(self.free | at)]
        weights = self._kept(side, worlds.weights)
        return self.algebra.summed([v for v in values if isinstance(v, Index)], weights + factors)

    def _identified(self, wanted: tuple[str, ...]) -> Kernel | None:
        """Tian's Identify: take ancestors and districts in turn. If neither is less, a hedge."""
        whole = self.diagram.induced(self.diagram.ancestors(wanted))
        names = whole.district(wanted[0])
        kernel = self._observed(whole, names)
        while names != wanted:
            part = whole.induced(whole.induced(names).ancestors(wanted))
            if len(part.parents) == len(names):
                return None
            kernel, names = self._within(kernel, names, part, wanted[0]), part.district(wanted[0])
        return kernel

    def _observed(self, whole: Diagram, names: tuple[str, ...]) -> Kernel:
        return lambda at: tuple(
            self.algebra.factor(((name, at[name]),), {p: at[p] for p in whole.blanket(name)})
            for name in names
        )

    def _within(self, kernel: Kernel, names: tuple[str, ...], part: Diagram, one: str) -> Kernel:
        """Q of a district of an ancestral part: a ratio of margins for each run of its names."""
        order, district = list(part.parents), part.district(one)

        def margin(at: Mapping[str, Expr], end: int) -> Product:
            indices = {n: Index(n, next(self._serials)) for n in names if n not in order[:end]}
            return self.algebra.summed(indices.values(), kernel({**at, **indices})) if end else ()

        def factors(at: Mapping[str, Expr]) -> Iterator[Node]:
            for is_in, run in itertools.groupby(range(len(order)), lambda i: order[i] in district):
                if is_in and (places := list(run)):
                    yield from self.algebra.divided(
                        margin(at, places[-1] + 1), margin(at, places[0])
                    )

        return lambda at: tuple(factors(at))
