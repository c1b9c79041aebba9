"""Names the family of a variable's law: its moments suggest a member, which is then proved."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus.constraints import ZERO
from exactprob.algebra.calculus.simplifying import simplified
from exactprob.errors import Undecided, Undefined
from exactprob.inference.laws.scenarios import known_of
from exactprob.inference.parameters import plain
from exactprob.laws import continuous, discrete, families
from exactprob.laws.family import Univariate
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Follows, Law
from exactprob.model.substitution import substitute
from exactprob.model.terms import Given, Moment, Quantile

if TYPE_CHECKING:
    from exactprob.inference.engine import Engine


def named_law(engine: Engine, variable: Expr, given: Given, *, is_discrete: bool) -> Law | None:
    """The law of a lowered variable, if it is found to be in a named family."""
    for statement in (premise.statement for premise in engine.about(variable.mentions)):
        if (
            isinstance(statement, Follows)
            and (statement.variable, statement.given)
            == (
                variable,
                given,
            )
            and (
                issubclass(families.FAMILIES[statement.law.family], Univariate)
                and not statement.law.is_random
            )
        ):
            return statement.law
    random = {ex.Parameter(name): ex.Variable(name) for part in given for name in part.mentions}
    try:
        for member in _suggested(engine, variable, given, is_discrete):
            law: Law = substitute(families.law_of(member), random)
            if (
                _is_valid(engine, law)
                and engine.decide(Follows(variable, law, given=given)).status == "always"
            ):
                return law
    except (Undecided, Undefined):
        deadline.check()
    return None


def _is_valid(engine: Engine, law: Law) -> bool:
    for condition, _ in families.requirements(law, families.StandIns()):
        if condition is sympy.false or not (
            law.is_random or engine.parameters.implies(plain(condition))
        ):
            return False
    return True


def _suggested(engine: Engine, variable: Expr, given: Given, is_discrete: bool) -> Iterator[Any]:
    known = known_of(engine.parameters)

    def value(term: Expr) -> Any:
        return engine.parameters.sharpen(engine.solve(term).value)

    try:
        mean, variance = (value(Moment(kind, (variable,), given=given)) for kind in ("E", "Var"))
    except Undefined:
        if is_discrete:
            return
        middle, upper = (
            value(Quantile(variable, ex.divide(ex.Number(n), ex.Number(4)), given=given))
            for n in (2, 3)
        )
        yield continuous.Cauchy(middle, simplified(upper - middle, known))
        return
    if variance == 0 or sympy.Tuple(mean, variance).has(sympy.oo, sympy.Piecewise):
        return
    for family, formulas, gap in (_discrete if is_discrete else _continuous)(mean, variance):
        arguments = [
            simplified(sympy.S(argument).replace(sympy.Abs, sympy.Id), known)
            for argument in formulas
        ]
        finite = not sympy.Tuple(gap, *arguments).has(sympy.zoo, sympy.nan, sympy.I)
        if finite and known.surely(simplified(sympy.S(gap), known), ZERO):
            yield family(*arguments)


def _discrete(m: Any, v: Any) -> Iterator[tuple[Any, tuple[Any, ...], Any]]:
    """Each family, the parameters that give these moments, and what must be 0 for that."""
    size = sympy.sqrt(sympy.factor(12 * v + 1))
    yield discrete.Bernoulli, (m,), v - m * (1 - m)
    yield discrete.Die, (2 * m - 1,), 3 * v - m * (m - 1)
    yield discrete.Poisson, (m,), v - m
    yield discrete.Geometric, (1 / m,), v - m * (m - 1)
    yield discrete.Geometric, (1 / (m + 1), 0), v - m * (m + 1)
    yield discrete.Binomial, (m**2 / (m - v), 1 - v / m), 0
    yield discrete.NegativeBinomial, (m**2 / (m + v), m / (m + v), m**2 / (m + v)), 0
    yield discrete.NegativeBinomial, (m**2 / (v - m), m / v, 0), 0
    yield discrete.DiscreteUniform, (m - (size - 1) / 2, m + (size - 1) / 2), 0


def _continuous(m: Any, v: Any) -> Iterator[tuple[Any, tuple[Any, ...], Any]]:
    weight = m * (1 - m) / v - 1
    yield continuous.Exponential, (1 / m,), v - m**2
    yield continuous.Normal, (m, sympy.sqrt(v)), 0
    yield continuous.Uniform, (m - sympy.sqrt(3 * v), m + sympy.sqrt(3 * v)), 0
    yield continuous.Gamma, (m**2 / v, m / v), 0
    yield continuous.Beta, (m * weight, (1 - m) * weight), 0
