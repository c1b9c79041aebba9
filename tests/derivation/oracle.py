"""The value of any arithmetic of terms on a table of counts, by looking at every cell."""

from fractions import Fraction

import sympy

from exactprob.model.node import Expr, outermost
from exactprob.model.outcomes import evaluator
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Probability, Term


def counted(node, table):
    """Raises ZeroDivisionError where a condition is impossible."""
    names = [variable.name for variable in table.variables]
    cells = [(dict(zip(names, cell, strict=True)), n) for cell, n in table.counts.items()]

    def of_term(term):
        conditions = [*(term.among.conditions if term.among else ()), term.condition]
        inside = [(o, n) for o, n in cells if n and all(evaluator(c)(o) for c in conditions)]

        def mean(*parts):
            readers = [evaluator(part) for part in parts]
            total = sum(n * _product(read(o) for read in readers) for o, n in inside)
            return sympy.Rational(Fraction(total) / sum(n for _, n in inside))

        def covariance(x, y):
            return mean(x, y) - mean(x) * mean(y)

        if isinstance(term, Probability):
            return mean(term.event)
        x, y = term.arguments[0], term.arguments[-1]
        if term.kind == "E":
            return mean(x)
        if term.kind == "Corr":
            spread = covariance(x, x) * covariance(y, y)
            return covariance(x, y) / sympy.sqrt(spread) if spread else 1 / 0
        return sympy.sqrt(covariance(x, x)) if term.kind == "SD" else covariance(x, y)

    assert isinstance(node, Expr)
    return to_sympy(node, {term: of_term(term) for term in outermost(node, Term)}.get)


def _product(factors):
    result = 1
    for factor in factors:
        result *= factor
    return result
