"""The ID algorithm, for counterfactuals too (Correa, Lee and Bareinboim, 2021).

An event across several worlds is a sum over the responses of its ancestors. Those of one district
make one factor, which is Tian's Q if they do not speak of two worlds.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from exactprob.algebra import deadline
from exactprob.inference.causal.products import Algebra, Index, Product, less
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Atom, subject_of
from exactprob.model.diagrams import Diagram
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite
from exactprob.model.outcomes import evaluator

Response = tuple[str, tuple[Expr, ...]]  # A member, and the values of its parents.


class _Worlds:
    """The responses on which some events and numbers depend, and the weights that are left."""

    def __init__(self, algebra: Algebra, items: Iterable[Node], indices: dict[Response, Index]):
        self.diagram, self._indices = algebra.diagram, indices
        self.values: dict[Response, Expr] = {}
        self._seen: dict[tuple[str, Any], Expr] = {}
        items = sorted(items, key=lambda item: max(map(algebra.place, item.mentions), default=0))
        left = map(self._weight, items)
        self.weights = [each for each in left if not (_is_settled(each) and evaluator(each)({}))]

    def _weight(self, item: Node) -> Any:
        """A response that is said to have one value needs no index."""
        match item:
            case ev.Compare("=", atom, value) if isinstance(atom, Atom) and not value.is_random:
                return ev.ALWAYS if self._of(atom, value) == value else self._valued(item)
            case ev.Not(atom) if isinstance(atom, Atom):
                self._of(atom, ex.ZERO)
            case Proposition() if isinstance(item, Atom):
                self._of(item, ex.ONE)
        return self._valued(item)

    def _valued(self, node: Node) -> Any:
        def rule(part: Node) -> Node | None:
            if isinstance(part, Proposition) and isinstance(part, Atom):
                return ev.Compare("=", self._of(part), ex.ONE)
            atom = part.event if isinstance(part, ex.Indicator) else part
            return self._of(atom) if isinstance(atom, Atom) else None

        return rewrite(node, rule)

    def _of(self, atom: Atom, value: Expr | None = None) -> Expr:
        settings = tuple((n.name, self._valued(v)) for n, v in getattr(atom, "settings", ()))
        return self._value(subject_of(atom).name, settings, value)

    def _value(self, name: str, settings: Any, value: Expr | None = None) -> Expr:
        if (found := dict(settings).get(name) or self._seen.get((name, settings))) is None:
            own = name, tuple(self._value(p, settings) for p in self.diagram.parents[name])
            index = self._indices.setdefault(own, Index(name, len(self._indices)))
            found = self._seen[name, settings] = self.values.setdefault(own, value or index)
        return found

    def parts(self) -> list[frozenset[Any]]:
        """Independent sets of them. Shared indices, mechanisms and hidden causes tie a set."""
        ties: dict[Any, set[Any]] = {w: {w, *outermost(w, Index)} for w in self.weights}
        for (name, row), value in self.values.items():
            hidden = [shared for shared in self.diagram.hidden if name in shared]
            ties[(name, row), value] = {name, *hidden, *outermost(ex.Tuple((value, *row)), Index)}
        parts: dict[frozenset[Any], set[Any]] = {}
        for item, own in ties.items():
            met = [part for part, links in parts.items() if links & own]
            parts[frozenset([item]).union(*met)] = own.union(*map(parts.pop, met))
        return list(parts)


def _is_settled(weight: Node) -> bool:
    return isinstance(weight, Proposition) and not weight.contains(ex.Dummy | ex.Parameter)


class Identification:
    """Of a probability or an expectation. The values of the `free` indices change nothing."""

    def __init__(self, algebra: Algebra, term: Any) -> None:
        deadline.check()
        given, items = term.given, getattr(term, "arguments", None) or ev.conjuncts(term.event)
        self.algebra, self.diagram = algebra, algebra.diagram
        self.free = {name: Index(name, -1) for name in self.diagram.parents}
        self._serials, indices = itertools.count(-2, -1), dict[Response, Index]()
        above, below = (_Worlds(algebra, each, indices) for each in ([*given, *items], given))
        self._sides = []
        for worlds, other in (above, below), (below, above):
            kept = set[Any]().union(*less(worlds.parts(), other.parts()))
            responses = [pair for pair in worlds.values.items() if pair in kept]
            weights = tuple(weight for weight in worlds.weights if weight in kept)
            summed = [value for _, value in responses if isinstance(value, Index)]
            self._sides.append((summed, weights, list(self._districts(responses))))
        if any(map(_is_settled, above.weights)):
            self._sides = [([], (ex.ZERO,), []), ([], (), [])]
        self.is_possible = all(kernel for *_, factors in self._sides for kernel, _ in factors)

    def product(self) -> Product:
        sides = [
            self.algebra.summed(indices, sum((q(self.free | at) for q, at in factors), weights))
            for indices, weights, factors in self._sides
        ]
        return self.algebra.divided(*sides)

    def _districts(self, responses: list[tuple[Response, Expr]]) -> Iterator[tuple[Any, Any]]:
        """For each, its Q if that can be found; and the values at which that is taken."""
        for district in self.diagram.induced({name for (name, _), _ in responses}).districts:
            pairs = set[tuple[str, Expr]]()
            for (name, row), value in (each for each in responses if each[0][0] in district):
                pairs.update([(name, value)], zip(self.diagram.parents[name], row, strict=True))
            yield len(dict(pairs)) == len(pairs) and self._identified(district), dict(pairs)

    def _identified(self, wanted: tuple[str, ...]) -> Callable[[Any], Product] | None:
        """Q, to be written when called. Ancestors and districts in turn, unless that is stuck."""
        whole = self.diagram.induced(self.diagram.ancestors(wanted))
        names = whole.district(wanted[0])
        kernel = partial(self._observed, whole, names)
        while names != wanted:
            part = whole.induced(whole.induced(names).ancestors(wanted))
            if len(part.parents) == len(names):
                return None
            district = part.district(wanted[0])
            kernel, names = (
                partial(self._within, kernel, names, [*part.parents], district),
                district,
            )
        return kernel

    def _observed(self, whole: Diagram, names: Sequence[str], at: Mapping[str, Expr]) -> Product:
        rows = {name: {other: at[other] for other in whole.blanket(name)} for name in names}
        return tuple(self.algebra.factor(((name, at[name]),), rows[name]) for name in names)

    def _within(self, kernel: Any, names: Any, order: Any, district: Any, at: Any) -> Product:
        """Q of a district of an ancestral `order`: a ratio of margins for each run of its names."""

        def margin(end: int) -> Product:
            indices = {n: Index(n, next(self._serials)) for n in names if n not in order[:end]}
            return self.algebra.summed(indices.values(), kernel(at | indices)) if end else ()

        runs = itertools.groupby(range(len(order)), lambda place: order[place] in district)
        spans = [list(run) for is_in, run in runs if is_in]
        return sum((self.algebra.divided(margin(s[-1] + 1), margin(s[0])) for s in spans), ())
