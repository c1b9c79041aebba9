"""Sums of products of observed probabilities: their simplification, and their written form.

Each simplification is an identity where all cells are positive, and keeps every factor bounded.
By continuity it then holds wherever the result has a value, with 0 times anything taken as 0.
"""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from exactprob.algebra import deadline
from exactprob.inference.causal.separation import separated
from exactprob.inference.finite.cells import takes
from exactprob.inference.finite.rows import valued
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.diagrams import Diagram
from exactprob.model.node import Expr, Node, Proposition, map_children, node_class, outermost, walk
from exactprob.model.scope import Scope
from exactprob.model.substitution import substitute
from exactprob.model.terms import expectation, probability

Values = tuple[tuple[str, Expr], ...]
Product = tuple[Any, ...]
"""Factors, their sums and ratios, and weights: events or numbers that depend on the indices."""


@node_class
class Index(ex.Dummy):
    """It runs over the values of the member `name`."""

    serial: int


@node_class
class Factor(Node):
    """The mean of the `weights`, which name members, on the event `head`, given `given`."""

    head: Values
    given: Values
    weights: Product = ()

    @property
    def subjects(self) -> set[str]:
        return set(dict(self.head)).union(*[weight.mentions for weight in self.weights])


def less(items: Iterable[Any], others: Iterable[Any]) -> Product:
    return tuple((Counter(items) - Counter(others)).elements())


def equal(member: Any, value: Any) -> Proposition:
    """That a variable has the value, or that an event's indicator has."""
    if isinstance(member, Proposition) and isinstance(value, ex.Number):
        return takes(member, value.value)
    return ev.Compare("=", valued(member), value)


class Algebra:
    """It uses the independences of a diagram. Only if it `joins` are several factors made one."""

    def __init__(self, diagram: Diagram, scope: Scope, joins: bool = True) -> None:
        self.diagram, self.scope, self.place = diagram, scope, list(diagram.parents).index
        self.node: dict[str, Any] = {name: scope.names[name].node for name in diagram.parents}
        self.joins = joins

    def factor(self, head: Values, given: Mapping[str, Expr], weights: Product = ()) -> Factor:
        """Without the conditions that make no difference."""
        kept, subjects = set(given), Factor(head, (), weights).subjects
        for name in self.diagram.in_order(given):
            if separated(self.diagram, subjects, [name], kept - {name}):
                kept.remove(name)
        return Factor(head, tuple((n, given[n]) for n in self.diagram.in_order(kept)), weights)

    def summed(self, indices: Iterable[Any], product: Product) -> Product:
        """With each sum done if it can be, and otherwise taken as far inside as it will go."""
        left = list(indices)
        while inner := next((each for each in product if isinstance(each, ex.SumOver)), None):
            left, product = [*left, inner.index], less(product, [inner]) + inner.body.children
        for index in (pending := left[::-1]):
            deadline.check()
            own = tuple(each for each in product if index in walk(each))
            if index in left and (done := self._sum(index, own)) is not None:
                left.remove(index)
                product = less(product, own) + done
                pending += reversed(left)
        for index in reversed(left):
            body = own = tuple(each for each in product if index in walk(each))
            # Where causes are hidden the factors are no stated rows, so one will do for several.
            later = [each for each in own if index.name in dict(getattr(each, "given", ()))]
            if self.diagram.hidden and later and (joint := self._joint(later)):
                body = (joint, *less(own, later))
            product = (*less(product, own), ex.SumOver(index, self.node[index.name], ex.Mul(body)))
        return product

    def _sum(self, index: Index, own: Product) -> Product | None:
        weights = tuple(each for each in own if not any(outermost(each, Factor)))
        match rest := less(own, weights):
            case [ex.Div(above, below)] if index not in walk(below):
                return self.divided(self.summed([index], weights + above.children), below.children)
        if (joint := self._joint(rest)) is None or (index.name, index) not in joint.head:
            return None
        head, member = less(joint.head, [(index.name, index)]), self.node[index.name]
        if index in walk(Factor(head, joint.given)):
            return None
        named = {index: valued(member), ev.Compare("=", index, ex.ONE): equal(member, ex.ONE)}
        about = tuple(substitute(weight, named) for weight in joint.weights + weights)
        return (self.factor(head, dict(joint.given), about),) if head or about else ()

    def _joint(self, factors: Sequence[Any]) -> Factor | None:
        """Their product as one factor, by the chain rule."""
        if not all(isinstance(f, Factor) for f in factors) or (factors[1:] and not self.joins):
            return None
        chain = sorted(factors, key=lambda each: max(map(self.place, each.subjects)))
        head = tuple(pair for each in chain for pair in each.head)
        pairs = {*head}.union(*[each.given for each in chain])
        earlier = set(given := dict(pairs.difference(head)))
        for each in chain:
            own = set(dict(each.given))
            is_next = (
                own <= earlier and not each.subjects & earlier and len(dict(pairs)) == len(pairs)
            )
            if not (is_next and separated(self.diagram, each.subjects, earlier - own, own)):
                return None
            earlier |= each.subjects
        return self.factor(head, given, tuple(w for each in chain for w in each.weights))

    def divided(self, above: Product, below: Product) -> Product:
        above, below = less(above, below), less(below, above)
        return (ex.Div(ex.Mul(above), ex.Mul(below)),) if below else above

    def written(self, node: Node, first: Collection[str], taken: Collection[str]) -> Any:
        """The names in `first` lead the conditions. No index is named as one that is `taken`."""

        def events(values: Values) -> list[Proposition]:
            ordered = sorted(values, key=lambda pair: pair[0] not in first)
            return [equal(self.node[name], value) for name, value in ordered]

        def place(part: Node) -> tuple[bool, int]:
            names = getattr(part, "subjects", self.node)
            return isinstance(part, ex.SumOver), -max(map(self.place, names))

        match node:
            case ex.SumOver(Index(name) as index, member, body):
                spare = map(f"{name[0].lower()}_{{}}".format, itertools.count(1))
                letters = itertools.chain([name.lower(), name[0].lower()], spare)
                letter = ex.Dummy(next(x for x in letters if x not in {*taken, *self.scope.names}))
                body = self.written(substitute(body, {index: letter}), first, {*taken, letter.name})
                return ex.SumOver(letter, member, body)
            case ex.Div():
                return map_children(node, lambda side: self.written(side, first, taken))
            case ex.Mul(factors):
                return ex.multiply(
                    *[self.written(f, first, taken) for f in sorted(factors, key=place)]
                )
            case Factor(head, given, weights):
                numbers = [each for each in weights if isinstance(each, Expr)]
                event = ev.all_of(*less(weights, numbers), *events(head))
                mean = ex.multiply(*numbers, *[ex.Indicator(event)] * (event != ev.ALWAYS))
                return (
                    expectation(mean, *events(given))
                    if numbers
                    else probability(event, *events(given))
                )
        return valued(node)
