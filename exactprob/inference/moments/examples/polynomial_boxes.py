"""Cuts the outcomes of some names into boxes, on each of which their functions are polynomials."""

import itertools
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from operator import attrgetter
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.optimisation.bernstein import Box, Polynomial, Side
from exactprob.errors import Undecided, Undefined
from exactprob.inference.attempts import attempt
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, walk
from exactprob.model.outcomes import Outcome, evaluator
from exactprob.model.symbolic import to_sympy

_MOST_BOXES = 200


class PolynomialBoxes:
    """`cells` are the outcomes of the finite names, and `real` says of the others which are whole.

    A function or event is `opaque` if it is no polynomial, or changes form along a slanted line.
    """

    def __init__(
        self, cells: Sequence[Outcome], real: Mapping[str, bool], nodes: Sequence[Node]
    ) -> None:
        self._cells, self._real = cells, real
        self._symbols = {name: sympy.Symbol(name) for name in real}
        self.cuts: dict[str, set[Fraction]] = {name: set() for name in real}
        self.opaque = {node for node in nodes if not self._is_cut(node)}

    def _is_cut(self, node: Node) -> bool:
        parts = sorted(walk(node), key=attrgetter("depth"))
        tests = [test for part in parts for test in self._tests(part)]
        with attempt(Undecided, Undefined):
            for test in tests:
                for outcome, _ in self._samples(test.mentions):
                    self._cut_at_roots(self._polynomial(test, outcome))
            if isinstance(node, Expr):
                for outcome, _ in self._samples(node.mentions):
                    self._polynomial(node, outcome)
            return True
        return False

    def _tests(self, node: Node) -> list[Expr]:
        """The functions on whose signs the form of `node` depends."""
        if node.mentions.isdisjoint(self._real):
            return []
        match node:
            case ev.Compare(_, left, right):
                return [ex.subtract(left, right)]
            case ev.Member(x, among):
                ends: Any = [end for end in among.children if ex.INFINITY not in walk(end)]
                is_whole = isinstance(x, ex.Variable) and self._real[x.name]
                steps = [ex.Apply("floor", (x,))] * (type(among) is ev.Integers and not is_whole)
                return [*steps, *[ex.subtract(x, end) for end in ends]]
            case ex.Apply("abs" | "sign", arguments):
                return [*arguments]
            case ex.Apply("min" | "max", arguments):
                return [ex.subtract(*pair) for pair in itertools.combinations(arguments, 2)]
        return []

    def _cut_at_roots(self, polynomial: Polynomial) -> None:
        used = {i for powers in polynomial for i, power in enumerate(powers) if power}
        if len(used) > 1:
            raise Undecided("This depends on two variables at once.")
        for i in used:
            terms = {(powers[i],): scale for powers, scale in polynomial.items()}
            roots = sympy.Poly(terms, sympy.Dummy(), domain="QQ").real_roots()
            if not all(root.is_Rational for root in roots):
                raise Undecided("This changes form at an irrational number.")
            self.cuts[list(self._real)[i]].update(Fraction(root.p, root.q) for root in roots)

    def _sides(self, name: str) -> list[Side]:
        return Side(None, None, self._real[name]).cut(self.cuts[name] or [Fraction(0)])

    def _samples(self, names: frozenset[str]) -> Iterator[tuple[Outcome, tuple[Side, ...]]]:
        """An outcome in each box of these names."""
        real = [name for name in self._real if name in names]
        cells = {tuple((n, v) for n, v in cell.items() if n in names) for cell in self._cells}
        for cell, sides in itertools.product(cells, itertools.product(*map(self._sides, real))):
            deadline.check()
            yield dict([*cell, *zip(real, [s.inside for s in sides], strict=True)]), sides

    def _polynomial(self, function: Expr, outcome: Outcome) -> Polynomial:
        """What the function is in the box round `outcome`."""

        def form(node: Node) -> sympy.Expr | None:
            match node:
                case ex.Variable(name) if name in self._real:
                    return self._symbols[name]
                case ex.Indicator() | ex.Apply("sign") | ex.Variable():
                    return to_sympy(ex.literal(evaluator(node)(outcome)))
                case ex.Cases(branches):
                    taken = [value for value, when in branches if evaluator(when)(outcome)]
                    return to_sympy(taken[0], form) if taken else sympy.nan
                case ex.Apply("abs", (x,)):
                    return form(ex.Apply("sign", (x,))) * to_sympy(x, form)
                case ex.Apply("min" | "max", arguments):
                    value = evaluator(node)(outcome)
                    chosen = next(x for x in arguments if evaluator(x)(outcome) == value)
                    return to_sympy(chosen, form)
            if isinstance(node, Expr) and node.mentions and node.mentions.isdisjoint(self._real):
                return to_sympy(ex.literal(evaluator(node)(outcome)))
            return None

        symbols = list(self._symbols.values())
        found = sympy.S(to_sympy(function, form)).as_poly(*symbols, sympy.Dummy())
        if found is None or not all(scale.is_Rational for scale in found.coeffs()):
            raise Undecided("This is not a polynomial with rational coefficients.")
        return {powers[:-1]: Fraction(c.p, c.q) for powers, c in found.terms() if c}

    def boxes(
        self, labels: Sequence[Hashable], functions: Sequence[Expr], certain: Sequence[Proposition]
    ) -> list[Box] | None:
        """Those where the certain events may happen, with the label of each cell; None if many."""
        tests = [event for event in certain if event not in self.opaque]
        sides = [
            [side for side in self._sides(name) if _happen(own, {name: side.inside})]
            for name in self._real
            for own in [[event for event in tests if event.mentions == {name}]]
        ]
        if len(self._cells) * math.prod(map(len, sides)) > _MOST_BOXES:
            return None
        found = []
        cells = zip(labels, self._cells, strict=True)
        for (label, cell), box in itertools.product(cells, itertools.product(*sides)):
            outcome = {**cell, **dict(zip(self._real, [side.inside for side in box], strict=True))}
            if _happen(tests, outcome):
                forms = [
                    {} if f in self.opaque else self._polynomial(f, outcome) for f in functions
                ]
                found.append(Box(label, box, tuple(forms)))
        return found


def _happen(events: Sequence[Proposition], outcome: Outcome) -> bool:
    with suppress(Undefined):
        return all(evaluator(event)(outcome) for event in events)
    return True
