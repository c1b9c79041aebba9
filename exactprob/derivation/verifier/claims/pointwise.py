"""Compares means by comparing their variables at every outcome that the facts allow."""

from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra.intervals import Span
from exactprob.algebra.kinds import Condition
from exactprob.derivation.sets import EMPTY
from exactprob.derivation.verifier.claims.quantities import Quantities, is_constant
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, outermost
from exactprob.model.terms import Moment, Probability, Term

_MOST_EVENTS = 8
_MEANS = ("E", "Var", "Cov")


def by_monotonicity(claim: ev.Compare, quantities: Quantities, *premises: ev.Compare) -> bool:
    """Its gap is a combination of means, and that of their variables is never negative."""
    if claim.relation == "=":
        ways = (replace(claim, relation=way) for way in ("<=", ">="))
        return all(by_monotonicity(each, quantities, *premises) for each in ways)
    gap = quantities.gap(claim)
    terms = list(dict.fromkeys(outermost(claim, Term)))
    if claim.relation not in ("<=", ">=") or len({(t.given, t.among) for t in terms}) != 1:
        return False
    if not is_constant(claim):
        return False
    inner = {
        quantities.symbol(t) for term in terms for c in term.children for t in outermost(c, Term)
    }
    # A term that stands inside another is a constant, and may be in a coefficient.
    means = {quantities.symbol(t): t for t in terms if _is_a_mean(t)}
    means = {s: t for s, t in means.items() if s not in inner or _is_linear(gap, [*means])}
    if not means or not _is_linear(gap, [*means]):
        return False
    if all(isinstance(t, Probability) for t in terms) and _on_each_cell(gap, means, quantities):
        return True
    variables = {s: _variable(term, quantities) for s, term in means.items()}
    return quantities.always(
        sympy.powsimp(gap.xreplace(variables)) >= 0, *map(quantities.condition, premises)
    )


def _is_a_mean(term: Term) -> bool:
    return isinstance(term, Probability) or (isinstance(term, Moment) and term.kind in _MEANS)


def _is_linear(gap: sympy.Expr, symbols: list[sympy.Symbol]) -> bool:
    polynomial = gap.as_poly(*symbols)
    return polynomial is not None and polynomial.total_degree() <= 1


def _variable(term: Any, quantities: Quantities) -> sympy.Expr:
    """That of which the term is the mean."""
    lowered = quantities.known.lowered
    if isinstance(term, Probability):
        return quantities.algebra(ex.Indicator(lowered(term.event)))
    if term.kind == "E":
        return quantities.algebra(lowered(term.arguments[0]))
    first, second = (
        quantities.algebra(lowered(x)) - quantities.symbol(replace(term, kind="E", arguments=(x,)))
        for x in (term.arguments[0], term.arguments[-1])
    )
    return first * second


def _on_each_cell(gap: sympy.Expr, chances: dict[Any, Any], quantities: Quantities) -> bool:
    known = quantities.known
    cells = [(known.inside(next(iter(chances.values()))), gap)]
    for symbol, term in list(chances.items())[:_MOST_EVENTS]:
        own = known.sets.of(term.event)
        cells = [
            (part, value.xreplace({symbol: sympy.Integer(happens)}))
            for outcomes, value in cells
            for happens, side in enumerate((known.sets.opposite(own), own))
            if (part := known.sets.meet(outcomes, side)) != EMPTY
        ]
    return all(value.is_Rational and value >= 0 for _, value in cells)


def values_of(variable: Node, quantities: Quantities) -> Span:
    """The narrowest of a few intervals that is seen to hold the variable."""
    value = quantities.algebra(quantities.known.lowered(variable))
    numbers = {n for each in quantities.certainties for n in each.atoms(sympy.Rational)}
    ends = sorted({sympy.S.Zero, *numbers})[:8]
    span = Span()
    for end in ends:
        if quantities.always(value >= end):
            span &= Span(low=end, open_low=quantities.always(value > end))
        if quantities.always(value <= end):
            span &= Span(high=end, open_high=quantities.always(value < end))
    return span


def is_convex(curve: sympy.Expr, x: sympy.Symbol, span: Span, quantities: Quantities) -> bool:
    """By its second derivative, where it is seen to be smooth; or as the greatest of such."""

    def holds(condition: Condition, *, inside: bool) -> bool:
        low = x > span.low if inside or span.open_low else x >= span.low
        high = x < span.high if inside or span.open_high else x <= span.high
        ends = [c for c, end in ((low, span.low), (high, span.high)) if end.is_finite]
        return quantities.entail(tuple(ends), sympy.S(condition))

    if isinstance(curve, sympy.Max | sympy.Abs):
        parts = curve.args if isinstance(curve, sympy.Max) else (curve.args[0], -curve.args[0])
        return all(is_convex(part, x, span, quantities) for part in parts)
    if isinstance(-curve, sympy.Min):
        return all(is_convex(-part, x, span, quantities) for part in (-curve).args)
    for part in sympy.preorder_traversal(curve):
        if not part.has(x) or part.is_Add or part.is_Mul or part.is_Symbol:
            continue
        if isinstance(part, sympy.exp) or (part.is_Pow and part.exp.is_Integer and part.exp > 0):
            continue
        if not (part.is_Pow or isinstance(part, sympy.log)):
            return False
        base = part.args[0]
        may_vanish = part.is_Pow and part.exp.is_Rational and part.exp > 0
        if not (
            holds(base > 0, inside=may_vanish)
            or (part.is_Pow and part.exp.is_Integer and holds(base < 0, inside=False))
        ):
            return False
    return holds(sympy.factor(curve.diff(x, 2)) >= 0, inside=True)
