"""Sums of products of observed probabilities: their simplification, and their written form.

Each simplification is an identity where all cells are positive, and keeps every factor bounded.
By continuity it then holds wherever the result has a value, with 0 times anything taken as 0.
"""

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from exactprob.algebra import deadline
from exactprob.inference.causal.separation import separated
from exactprob.inference.finite.cells import takes
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.diagrams import Diagram
from exactprob.model.node import Expr, Node, Proposition, node_class, outermost, rewrite, walk
from exactprob.model.scope import Scope
from exactprob.model.substitution import substitute
from exactprob.model.terms import expectation, probability

Values = tuple[tuple[str, Expr], ...]
Product = tuple[Node, ...]
"""Factors, sums and ratios, and weights: events or numbers that depend on the indices."""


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


@node_class
class Total(Node):
    index: Index
    body: Product


@node_class
class Ratio(Node):
    above: Product
    below: Product


def has(factors: Iterable[Node], index: Index) -> bool:
    return any(index in walk(factor) for factor in factors)


def cancelled(above: Iterable[Any], below: Iterable[Any]) -> tuple[Any, Any]:
    """Each without what they have in common."""
    left, right = [], list(below)
    for each in above:
        if each in right:
            right.remove(each)
        else:
            left.append(each)
    return tuple(left), tuple(right)


class Algebra:
    """It uses the independences of a diagram."""

    def __init__(self, diagram: Diagram, scope: Scope) -> None:
        self.diagram, self.scope = diagram, scope

    def factor(self, head: Values, given: Mapping[str, Expr], weights: Product = ()) -> Factor:
        """Without the conditions that make no difference."""
        kept, subjects = set(given), Factor(head, (), weights).subjects
        for name in self.diagram.in_order(given):
            if separated(self.diagram, subjects, [name], kept - {name}):
                kept.remove(name)
        return Factor(head, tuple((n, given[n]) for n in self.diagram.in_order(kept)), weights)

    def summed(self, indices: Iterable[Index], product: Iterable[Node]) -> Product:
        """With each sum done if it can be, and otherwise taken as far inside as it will go."""
        left, factors = list(indices), list(product)
        while inner := next((each for each in factors if isinstance(each, Total)), None):
            factors.remove(inner)
            left, factors = [*left, inner.index], [*factors, *inner.body]
        for index in (pending := left[::-1]):
            deadline.check()
            own = [each for each in factors if has([each], index)]
            if index in left and (done := self._sum(index, own)) is not None:
                left.remove(index)
                factors = [*[each for each in factors if each not in own], *done]
                pending += [other for other in reversed(left) if has(own, other)]
        for index in reversed(left):
            own = [each for each in factors if has([each], index)]
            factors = [*[each for each in factors if each not in own], self._total(index, own)]
        return tuple(factors)

    def _total(self, index: Index, body: list[Node]) -> Total:
        """Where causes are hidden, the factors are no stated rows, and one will do for several."""
        later = [
            each for each in body if isinstance(each, Factor) and index.name in dict(each.given)
        ]
        if self.diagram.hidden and len(later) > 1 and (joint := self._joint(later)):
            body = [joint, *[each for each in body if each not in later]]
        return Total(index, tuple(body))

    def _sum(self, index: Index, own: list[Node]) -> Product | None:
        weights = [each for each in own if isinstance(each, Expr | Proposition)]
        rest: list[Any] = [each for each in own if each not in weights]
        if len(rest) == 1 and isinstance(rest[0], Ratio) and not has(rest[0].below, index):
            return self.divided(self.summed([index], [*weights, *rest[0].above]), rest[0].below)
        if (joint := self._joint(rest)) is None or (index.name, index) not in joint.head:
            return None
        head = tuple(pair for pair in joint.head if pair[0] != index.name)
        if has([Factor(head, joint.given)], index):
            return None
        member: Any = self.scope.names[index.name].node
        value = {index: ex.Indicator(member) if isinstance(member, Proposition) else member}
        about = tuple(substitute(weight, value) for weight in (*joint.weights, *weights))
        return (self.factor(head, dict(joint.given), about),) if head or about else ()

    def _joint(self, factors: Sequence[Any]) -> Factor | None:
        """Their product as one factor, by the chain rule."""
        if not all(isinstance(each, Factor) for each in factors):
            return None
        order = list(self.diagram.parents).index
        chain = sorted(factors, key=lambda each: max(map(order, each.subjects)))
        pairs = {pair for each in chain for pair in (*each.head, *each.given)}
        given = dict(pairs.difference(*[each.head for each in chain]))
        earlier = set(given)
        for each in chain:
            own = set(dict(each.given))
            if each.subjects & earlier or not own <= earlier or len(dict(pairs)) < len(pairs):
                return None
            if not separated(self.diagram, each.subjects, earlier - own, own):
                return None
            earlier |= each.subjects
        head = tuple(pair for each in chain for pair in each.head)
        return self.factor(head, given, tuple(w for each in chain for w in each.weights))

    def divided(self, above: Product, below: Product) -> Product:
        above, below = cancelled(above, below)
        if not below:
            return above
        top, bottom = self._joint(above), self._joint(below)
        if top and bottom and not bottom.weights and set(bottom.given) <= set(top.given):
            head, unmet = cancelled(top.head, bottom.head)
            more = dict(top.given).keys() - dict(bottom.given)
            if not unmet and separated(self.diagram, bottom.subjects, more, dict(bottom.given)):
                given = dict(top.given + bottom.head)
                return (self.factor(head, given, top.weights),) if head or top.weights else ()
        return (Ratio(above, below),)

    def written(self, product: Product, first: Collection[str], taken: Collection[str]) -> Expr:
        """The names in `first` lead the conditions. No index is named as one that is `taken`."""

        def events(values: Values) -> list[Proposition]:
            ordered = sorted(values, key=lambda pair: pair[0] not in first)
            return [equal(self.scope.names[name].node, value) for name, value in ordered]

        def write(part: Node) -> Any:
            if isinstance(part, Total):
                letter = index_for(part.index.name, self.scope, taken)
                body: Any = tuple(substitute(each, {part.index: letter}) for each in part.body)
                member: Any = self.scope.names[part.index.name].node
                return ex.SumOver(letter, member, self.written(body, first, {*taken, letter.name}))
            if isinstance(part, Ratio):
                return ex.Div(*[self.written(p, first, taken) for p in (part.above, part.below)])
            if not isinstance(part, Factor):
                return ex.Indicator(part) if isinstance(part, Proposition) else part
            about = [plainly(weight) for weight in part.weights]
            numbers = [each for each in about if isinstance(each, Expr)]
            event = ev.all_of(*[each for each in about if each not in numbers], *events(part.head))
            if not numbers:
                return probability(event, *events(part.given))
            within = [ex.Indicator(event)] * (event != ev.ALWAYS)
            return expectation(ex.multiply(*numbers, *within), *events(part.given))

        def place(part: Node) -> tuple[bool, int]:
            names = part.subjects if isinstance(part, Factor) else self.diagram.parents
            return isinstance(part, Total), -max(map(list(self.diagram.parents).index, names))

        return ex.multiply(*map(write, sorted(product, key=place)))


def index_for(name: str, scope: Scope, taken: Collection[str]) -> ex.Dummy:
    """z for Z, unless that is in use."""
    letter = name[0].lower()
    spellings = itertools.chain([name.lower(), letter], map(f"{letter}_{{}}".format, range(1, 999)))
    return ex.Dummy(next(s for s in spellings if s not in taken and s not in scope.names))


def equal(member: Any, value: Any) -> Proposition:
    """That a variable has the value, or that an event's indicator has."""
    if isinstance(member, Expr):
        return ev.Compare("=", member, value)
    if isinstance(value, ex.Number):
        return takes(member, value.value)
    return ev.Compare("=", ex.Indicator(member), value)


def plainly(node: Node) -> Any:
    """With A for 1(A) = 1, and not A for 1(A) = 0."""

    def rule(part: Node) -> Node | None:
        match part:
            case ev.Compare("=", ex.Indicator(event), ex.Number() as value):
                return equal(event, value)
        return None

    return rewrite(node, rule) if any(outermost(node, ex.Indicator)) else node
