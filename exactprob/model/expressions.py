"""Nodes that have a value: numbers, names and arithmetic.

Build arithmetic with `add`, `negate`, `multiply` and `divide`. They give each expression the one
form that printing and reading back reproduce, and never simplify it.
"""

from dataclasses import field
from fractions import Fraction
from typing import Literal, TypeAlias

from exactprob.algebra.caching import cached_property
from exactprob.algebra.numbers import Exact, digits, reduced
from exactprob.model.node import Expr, Node, Proposition, node_class

Value: TypeAlias = "int | Fraction | str | tuple[Value, ...] | Expr"
"""What a variable takes. It is an Expr only where it is symbolic or irrational."""


class _Fixed(Expr):
    """A value with no parts and no names."""

    children = descendants = ()
    mentions = parameters = frozenset[str]()
    is_random = False


@node_class
class Number(_Fixed):
    """`written` is its plain spelling, such as "0.180", "18%" or "2/4"; equality ignores it."""

    value: Exact
    written: str | None = field(default=None, compare=False)


@node_class
class Label(_Fixed):
    """A value that is not a number."""

    text: str


@node_class
class Constant(_Fixed):
    name: Literal["e", "pi", "oo"]


@node_class
class Parameter(Expr):
    name: str

    @cached_property
    def parameters(self) -> frozenset[str]:
        return frozenset([self.name])


@node_class
class Dummy(Expr):
    """A name bound by a sum, an integral, a formula or "for all"."""

    name: str


@node_class
class RandomName(Node):
    name: str

    children = descendants = ()
    parameters = frozenset[str]()
    is_random = True

    @cached_property
    def mentions(self) -> frozenset[str]:
        return frozenset([self.name])


class Variable(RandomName, Expr):
    """A random variable. Its range, labels or definition are in the scope."""


@node_class
class Subscripted(Expr, Proposition):
    """B_i under a sum over i: it becomes the name B_1 when 1 is put for i."""

    base: Node
    index: Expr


@node_class
class Tuple(Expr):
    items: tuple[Expr, ...]


@node_class
class Add(Expr):
    """a - b is Add((a, negate(b)))."""

    terms: tuple[Expr, ...]


@node_class
class Neg(Expr):
    operand: Expr


@node_class
class Mul(Expr):
    factors: tuple[Expr, ...]


@node_class
class Div(Expr):
    numerator: Expr
    denominator: Expr


@node_class
class Pow(Expr):
    base: Expr
    exponent: Expr


@node_class
class Apply(Expr):
    """A function named in `symbolic.FUNCTIONS`."""

    function: str
    arguments: tuple[Expr, ...]


@node_class
class Call(Expr):
    """A function of a writer's own, such as f(x) or p_{Y|X}(2 | 1). Only their notes define it.

    Its first arguments are indices, one for each · in its name: p_{ij} is p_·· at i and j.
    """

    name: str
    arguments: tuple[Expr, ...]


@node_class
class Indicator(Expr):
    event: Proposition


@node_class
class Cases(Expr):
    """A value for each event. It is a variable only where exactly one of them happens."""

    branches: tuple[tuple[Expr, Proposition], ...]


@node_class
class Binder(Expr):
    """An operation on `body` as `index` runs from `low` to `high`."""

    index: Dummy
    low: Expr
    high: Expr
    body: Expr


class Sum(Binder):
    pass


class Product(Binder):
    pass


class Integral(Binder):
    pass


class Between(Binder):
    """An antiderivative between its limits: body(high) - body(low)."""


@node_class
class SumOver(Expr):
    """The sum of `body` as `index` takes each value of a variable, or 1 and 0 for an event."""

    index: Dummy
    variable: RandomName
    body: Expr

    @cached_property
    def is_random(self) -> bool:
        return self.body.is_random


@node_class
class Limit(Expr):
    index: Dummy
    towards: Expr
    body: Expr


@node_class
class Derivative(Expr):
    """The slope of a formula in one of its parameters."""

    letter: Expr
    body: Expr


ZERO, ONE, INFINITY = Number(0), Number(1), Constant("oo")


def add(*terms: Expr) -> Expr:
    return Add(terms) if len(terms) > 1 else terms[0] if terms else ZERO


def multiply(*factors: Expr) -> Expr:
    return Mul(factors) if len(factors) > 1 else factors[0] if factors else ONE


def negate(operand: Expr) -> Expr:
    if isinstance(operand, Number) and operand.value > 0:
        return Number(-operand.value, operand.written and f"-{operand.written}")
    return Neg(operand)


def subtract(left: Expr, right: Expr) -> Expr:
    return Add((left, negate(right)))


def divide(numerator: Expr, denominator: Expr) -> Expr:
    """One whole number over another is a Number that remembers how it was written."""
    above, below = _whole(numerator), _whole(denominator)
    if above is None or below is None or below <= 0:
        return Div(numerator, denominator)
    return Number(reduced(Fraction(above, below)), f"{digits(above)}/{digits(below)}")


def _whole(node: Expr) -> int | None:
    if isinstance(node, Number) and (node.written or "0").lstrip("-").isdigit():
        return node.value if isinstance(node.value, int) else None
    return None


def literal(value: Value) -> Expr:
    """The node that stands for a value."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, str):
        return Label(value)
    if isinstance(value, tuple):
        return Tuple(tuple(map(literal, value)))
    return Number(reduced(value))


def value_of(node: Expr) -> Value:
    """The inverse of `literal`."""
    if isinstance(node, Number):
        return node.value
    if isinstance(node, Label):
        return node.text
    if isinstance(node, Tuple):
        return tuple(map(value_of, node.items))
    return node


def natural_order(value: Value) -> tuple[object, ...]:
    """A key for values that nobody gave an order: numbers first, then words, then tuples."""
    if isinstance(value, tuple):
        return 2, tuple(map(natural_order, value))
    return (0, value) if isinstance(value, int | Fraction) else (1, str(value))
