"""One sum, integral or bracket in a line, with what is known of the other letters in it."""

from dataclasses import dataclass

import sympy

from exactprob.algebra import calculus
from exactprob.algebra.caching import cached_property
from exactprob.algebra.kinds import Condition
from exactprob.algebra.polynomials import tidy
from exactprob.derivation.calculus.factors import Factors
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.writing import formula, minus, plus
from exactprob.inference.parameters import plain
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.symbolic import to_sympy

Lines = list[Rewrite]
"""What an operation comes to, line after line. A method that does not apply gives none."""


@dataclass(frozen=True)
class Operation:
    """`outer` are the sums and integrals around it."""

    node: ex.Binder
    outer: list[ex.Binder]
    known: Knowledge

    @cached_property
    def parts(self) -> list[sympy.Expr]:
        node = self.node
        return [to_sympy(part) for part in (node.body, node.index, node.low, node.high)]

    @cached_property
    def where(self) -> list[Condition]:
        ranges = [condition for binder in self.outer for condition in range_of(binder)]
        return [*self.known.parameters.conditions, *ranges]

    @property
    def is_thorough(self) -> bool:
        """Whether a formula is being derived, so that no standard result is merely quoted."""
        return self.known.by is not None and self.known.by.name == "definition"

    @cached_property
    def _letters(self) -> list[str]:
        return [binder.index.name for binder in (*self.outer, self.node)]

    def letter(self, choices: str) -> sympy.Symbol:
        """For a new variable."""
        taken = {*self._letters, *self.known.scope.names, *self.node.parameters}
        spare = (f"{choices[0]}_{at}" for at in range(1, len(taken) + 2))
        self._letters.append(next(name for name in (*choices, *spare) if name not in taken))
        return sympy.Symbol(self._letters[-1])

    def written(self, value: sympy.Expr) -> Expr:
        return formula(plain(sympy.S(value)), self.known.uses_decimals, self._letters)

    def factors(self, value: sympy.Expr) -> Factors:
        return Factors.of(self.written(value))

    def shortest(self, constant: Factors) -> Factors:
        """As it stands, unless it has grown to twice the factors that it needs."""
        simple = self.factors(self.known.parameters.sharpen(constant.value))
        sizes = [len(each.above) + len(each.below) for each in (constant, simple)]
        is_repeated = any(len(set(side)) < len(side) for side in (constant.above, constant.below))
        return simple if is_repeated or sizes[0] > 2 * sizes[1] else constant

    def over(self, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, body: Expr) -> Expr:
        """Another operation of its kind."""
        return type(self.node)(ex.Dummy(x.name), self.written(low), self.written(high), body)

    def value(self) -> Expr:
        return self.written(calculus.evaluated(to_sympy(self.node), self.where))

    def at_limits(self) -> Expr:
        """The value of a bracket, with no term 0 and no double minus."""
        body, x, low, high = self.parts
        top = calculus.limit(body, x, high, "-", self.where)
        bottom = calculus.limit(body, x, low, "+", self.where)
        if self.outer:
            forms = sympy.expand(top - bottom), tidy(top - bottom)
            return self.written(min(forms, key=sympy.count_ops))
        if 0 in (top, bottom):
            return self.written(top - bottom)
        if top.could_extract_minus_sign() and bottom.could_extract_minus_sign():
            return minus(self.written(-bottom), self.written(-top))
        if bottom.could_extract_minus_sign():
            return plus(self.written(top), self.written(-bottom))
        return minus(self.written(top), self.written(bottom))

    def are_positive(self, *values: sympy.Expr) -> bool:
        return all(self._is_positive(plain(value)) for value in values)

    def _is_positive(self, value: sympy.Expr) -> bool:
        if value.is_number:
            return bool(value.is_positive)
        if calculus.is_zero(abs(value) - value, self.where):
            return True
        return self.known.parameters.readily_implies(value > 0)


def line(name: str, after: Expr, *reason: Expr, remark: str = "") -> Rewrite:
    """`reason` has the two sides of an equation to show beside it."""
    because = (ev.Compare("=", *reason),) if reason else ()
    return Rewrite(after, rule=name, because=because, remark=remark)


def range_of(binder: ex.Binder) -> list[Condition]:
    x, low, high = map(to_sympy, (binder.index, binder.low, binder.high))
    inside = [x >= low] * (not low.is_infinite) + [x <= high] * (not high.is_infinite)
    if isinstance(binder, ex.Sum | ex.Product):
        return [*inside, sympy.Contains(x, sympy.S.Integers)]
    return [condition.strict for condition in inside]
