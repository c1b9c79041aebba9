"""Builds the expressions of a line as a person would write them: no needless brackets or ones."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

import sympy

from exactprob.algebra import numbers
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, map_children, walk
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Term

_LONGEST_DECIMAL = 12


def plus(*terms: Expr) -> Expr:
    opened = (p for term in terms for p in (term.terms if isinstance(term, ex.Add) else [term]))
    return ex.add(*opened)


def minus(left: Expr, right: Expr) -> Expr:
    return plus(left, ex.negate(right))


def times(*factors: Expr) -> Expr:
    opened = (p for each in factors for p in (each.factors if isinstance(each, ex.Mul) else [each]))
    return ex.multiply(*opened)


def scaled(coefficient: Expr, term: Expr) -> Expr:
    """A product whose sign is in front, and whose coefficient is left out if it is 1."""
    if isinstance(coefficient, ex.Neg):
        return ex.negate(scaled(coefficient.operand, term))
    if isinstance(coefficient, ex.Number) and coefficient.value < 0:
        return ex.negate(scaled(unsigned(coefficient), term))
    return term if coefficient == ex.ONE else times(coefficient, term)


def unsigned(negative: ex.Number) -> ex.Number:
    return ex.Number(-negative.value, (negative.written or "").lstrip("-") or None)


def factorial(number: Expr) -> Expr:
    return ex.Apply("factorial", (number,))


def squared(base: Expr) -> Expr:
    return ex.Pow(base, ex.Number(2))


def root(square: Expr) -> Expr:
    return ex.Apply("sqrt", (square,))


def total(terms: Iterable[Expr]) -> Expr:
    return plus(*terms)


def replaced(expr: Expr, changes: Mapping[Expr, Expr], *, keep_sums: bool = False) -> Expr:
    """`expr` with the changes made outside its terms, and sums and products run together."""

    def visit(part: Any) -> Any:
        if (
            isinstance(part, Term | ex.Parameter | ex.Binder | ex.Limit | ex.SumOver)
            and part in changes
        ):
            return changes[part]
        if isinstance(part, Term):
            return part
        new = map_children(part, visit)
        if new is part:
            return part
        match new:
            case ex.Add(terms) if not keep_sums:
                return plus(*terms)
            case ex.Mul(factors):
                return times(*factors)
            case ex.Neg(operand):
                return ex.negate(operand)
            case ex.Div(above, below):
                return ex.divide(above, below)
        return new

    result: Expr = visit(expr)
    return result


def unknowns(expr: Node, fixed: Mapping[str, sympy.Expr]) -> Iterator[Expr]:
    """The terms in `expr`, and outside them the parameters that the facts fix."""
    is_fixed = isinstance(expr, ex.Parameter) and expr.name in fixed
    is_over_terms = isinstance(expr, ex.Binder | ex.Limit | ex.SumOver) and expr.mentions
    if isinstance(expr, Expr) and (isinstance(expr, Term) or is_fixed or is_over_terms):
        yield expr
    else:
        for child in expr.children:
            yield from unknowns(child, fixed)


def has_decimals(nodes: Iterable[Node]) -> bool:
    written = (p.written or "" for node in nodes for p in walk(node) if isinstance(p, ex.Number))
    return any("." in spelling or "%" in spelling for spelling in written)


def number(value: numbers.Exact, decimal: bool) -> ex.Number:
    """A computed number, as a decimal if those are in use and it has a short one."""
    places = numbers.decimal_places(value) if decimal else None
    short = places and places <= _LONGEST_DECIMAL
    return ex.Number(value, numbers.as_decimal(value, places) if short and places else None)


def formula(value: sympy.Expr, decimal: bool, dummies: Iterable[str] = ()) -> Expr:
    """The node of a computed value. With decimals, it is 0.6x and not 3x/5."""
    bound = frozenset(dummies)
    if not decimal or value.is_Rational:
        node: Expr = from_sympy(value, bound)
        node = _one_root(node)
        return number(node.value, decimal) if isinstance(node, ex.Number) else node
    stand_ins: dict[sympy.Expr, sympy.Symbol] = {}

    def hidden(part: sympy.Expr) -> sympy.Expr:
        if part.is_Rational and number(Fraction(part.p, part.q), True).written:
            size = stand_ins.setdefault(abs(part), sympy.Symbol(f"#{len(stand_ins)}"))
            return -size if part < 0 else size
        if part.is_Mul and any(map(_is_root_or_divisor, part.args)):
            return part.func(*[f if f.is_Rational else hidden(f) for f in part.args])
        if part.is_Pow:
            return part.func(hidden(part.base), part.exp)
        return part.func(*map(hidden, part.args)) if part.args else part

    node = from_sympy(hidden(value), bound)
    back = {ex.Parameter(s.name): formula(size, True) for size, s in stand_ins.items()}
    result: Expr = _one_root(substitute(node, back))
    return result


def _one_root(node: Any) -> Any:
    """sqrt(2) / (2 sqrt(pi)) is 1 / sqrt(2 pi), and sqrt(2) / sqrt(pi) is sqrt(2 / pi)."""
    if not node.contains(ex.Constant):
        return node
    node = map_children(node, _one_root)
    sides = node.children if isinstance(node, ex.Div) else (node, ex.ONE)
    above: list[Any]
    below: list[Any]
    above, below = (list(s.factors) if isinstance(s, ex.Mul) else [s] for s in sides)
    pi = ex.Constant("pi")
    whole = (f for f in above if isinstance(f, ex.Apply) and f.function == "sqrt")
    surd = next((f for f in whole if isinstance(f.arguments[0], ex.Number)), None)
    if surd is None or root(pi) not in (*above, *below):
        return node
    above.remove(surd)
    square: Any = surd.arguments[0]
    if root(pi) in above:
        above[above.index(root(pi))] = root(times(square, pi))
    elif isinstance(below[0], ex.Number) and below[0].value % square.value == 0:
        below[below.index(root(pi))] = root(times(square, pi))
        below[0] = ex.Number(below[0].value // square.value)
    else:
        below.remove(root(pi))
        above.append(root(ex.Div(square, pi)))
    below = [factor for factor in below if factor != ex.ONE]
    return ex.Div(times(*above), times(*below)) if below else times(*above)


def _is_root_or_divisor(factor: sympy.Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Rational and (factor.exp.q > 1 or factor.exp < 0))
