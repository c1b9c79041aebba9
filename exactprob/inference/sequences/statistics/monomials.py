"""Multiplies out a variable as a polynomial in some of its parts."""

from collections.abc import Callable
from functools import reduce

from exactprob.errors import Undecided
from exactprob.model import expressions as ex
from exactprob.model.node import Expr

Polynomial = dict[tuple[Expr, ...], Expr]
"""The coefficient of each product of factors."""

HIGHEST_DEGREE = 8
_MOST_TERMS = 5_000


def polynomial(node: Expr, is_factor: Callable[[Expr], bool]) -> Polynomial:
    """Whatever is neither a factor nor arithmetic that a polynomial allows is a coefficient."""
    order: dict[Expr, int] = {}

    def times(left: Polynomial, right: Polynomial) -> Polynomial:
        if len(left) * len(right) > _MOST_TERMS:
            raise Undecided("Multiplied out, this has too many terms. Ask for a lower power.")
        return _collected([
            (tuple(sorted(a + b, key=order.__getitem__)), _product(x, y))
            for a, x in left.items()
            for b, y in right.items()
        ])  # fmt: skip

    def expand(part: Expr) -> Polynomial:
        if is_factor(part):
            order.setdefault(part, len(order))
            return {(part,): ex.ONE}
        match part:
            case ex.Add(terms):
                found = _collected([term for each in terms for term in expand(each).items()])
            case ex.Neg(operand):
                found = times(expand(operand), {(): ex.Number(-1)})
            case ex.Div(above, below):
                found = times(expand(above), {(): ex.Div(ex.ONE, below)})
            case ex.Mul(factors):
                found = reduce(times, [expand(factor) for factor in factors])
            case ex.Pow(base, ex.Number(int(power))) if 0 < power <= HIGHEST_DEGREE:
                found = reduce(times, [expand(base)] * power)
            case _:
                return {(): part}
        return {(): part} if set(found) == {()} else found

    return expand(node)


def _product(left: Expr, right: Expr) -> Expr:
    return ex.multiply(*[factor for factor in (left, right) if factor != ex.ONE])


def _collected(terms: list[tuple[tuple[Expr, ...], Expr]]) -> Polynomial:
    like: dict[tuple[Expr, ...], list[Expr]] = {}
    for factors, coefficient in terms:
        like.setdefault(factors, []).append(coefficient)
    return {factors: ex.add(*coefficients) for factors, coefficients in like.items()}
