"""Factors the gaps between two groups, and finds from the factors exactly when they vanish."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.algebra.reals import find_point
from exactprob.fairness import charts
from exactprob.fairness.charts import Chart
from exactprob.inference.results import Status

Case = tuple[sympy.Expr, ...]
"""Polynomials that are all 0."""


@dataclass(frozen=True)
class Singular:
    """Where `factor` is 0 the formulas divide by 0.

    `status` says when the gaps vanish there; it is None if the cases still say so exactly.
    """

    factor: sympy.Expr
    status: Status | None


@dataclass(frozen=True)
class Identity:
    """The `gaps`, first group minus second, all vanish in just these `cases`."""

    gaps: dict[str, sympy.Expr]
    cases: tuple[Case, ...]
    singular: tuple[Singular, ...]


def possible(*conditions: Condition) -> bool:
    return find_point(conditions, tidy=False) is not None


def _holds(case: Case) -> Condition:
    return sympy.And(*[sympy.Eq(factor, 0) for factor in case])


def identity(pair: Sequence[Chart], asked: Sequence[str], domain: Sequence[Condition]) -> Identity:
    first, second = pair
    gaps = {
        name: charts.factored(charts.share(first.matrix, name) - charts.share(second.matrix, name))
        for name in asked
    }
    divisors = dict.fromkeys(f for chart in pair for f in charts.factors(chart.determinant))
    vanishing = [factor for factor in divisors if possible(*domain, sympy.Eq(factor, 0))]
    regular = [*domain, *[sympy.Ne(factor, 0) for factor in vanishing]]
    cases = _fewest(list(_zeros([sympy.numer(gap) for gap in gaps.values()])), regular)
    equal = sympy.And(
        *[sympy.Eq(*[charts.share(chart.cells, name) for chart in pair]) for name in asked]
    )
    said = sympy.Or(*map(_holds, cases))
    singular = [Singular(f, _status([*domain, sympy.Eq(f, 0)], equal, said)) for f in vanishing]
    return Identity(gaps, cases, tuple(singular))


def _zeros(polynomials: list[sympy.Expr]) -> Iterator[Case]:
    """The ways for all to be 0. A linear factor is solved, and put into those that follow."""
    left = [polynomial for polynomial in polynomials if sympy.expand(polynomial) != 0]
    if not left:
        yield ()
        return
    for factor in charts.factors(left[0]):
        symbol = max(factor.free_symbols, key=str)
        linear = sympy.Poly(factor).total_degree() == 1
        solved = {symbol: symbol - factor / factor.coeff(symbol)} if linear else {}
        for rest in _zeros([polynomial.xreplace(solved) for polynomial in left[1:]]):
            yield (factor, *rest)


def _fewest(cases: list[Case], domain: list[Condition]) -> tuple[Case, ...]:
    """Without the cases that cannot occur, or that lie within another."""
    if cases and not possible(*domain, sympy.Not(sympy.Or(*map(_holds, cases)))):
        return ((),) if possible(*domain) else ()
    kept = sorted((case for case in cases if possible(*domain, _holds(case))), key=len)
    for case in kept[::-1]:
        others = [other for other in kept if other is not case]
        if any(not possible(*domain, _holds(case), ~_holds(other)) for other in others):
            kept = others
    return tuple(kept)


def _status(region: list[Condition], equal: Condition, said: Condition) -> Status | None:
    if not possible(*region, (equal & ~said) | (said & ~equal)):
        return None
    if not possible(*region, ~equal):
        return "always"
    return "sometimes" if possible(*region, equal) else "never"


def equation(factor: sympy.Expr) -> Condition:
    """`factor = 0` as it would be written: p_0 = p_1, t = 1, v + w = 1."""
    terms = factor.as_ordered_terms()
    right = -sympy.Add(*[term for term in terms if term.could_extract_minus_sign()])
    left = sympy.expand(factor + right)
    return sympy.Eq(*((right, left) if left.is_number else (left, right)), evaluate=False)
