"""The named laws of sums, order statistics and waiting times of independent trials."""

from typing import Any

import sympy

from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Formula, Law
from exactprob.model.symbolic import from_sympy

Shifted = tuple[Law, Any, Any]
"""The law of shift + slope × a variable: that variable's law, the slope and the shift."""


def named(family: str, **arguments: Any) -> Law:
    nodes = {k: v if isinstance(v, Expr) else from_sympy(sympy.S(v)) for k, v in arguments.items()}
    return Law(family, tuple(nodes.items()))


def of_sum(law: Law, size: sympy.Expr) -> Law | None:
    """The law of the sum of `size` independent copies, where the family is closed."""
    one = families.member(law)
    match law.family:
        case "Bernoulli" | "Binomial":
            return named("Binomial", n=size * one.n, p=one.p)
        case "Poisson":
            return named("Poisson", rate=size * one.rate)
        case "Geometric" | "NegativeBinomial":
            counts = ex.Label("failures" if one.start == 0 else "trials")
            return named("NegativeBinomial", r=size * one.r, p=one.p, counts=counts)
        case "Exponential" | "Gamma" | "ChiSquared":
            return named("Gamma", shape=size * one.shape, rate=one.rate)
        case "Normal":
            return named("Normal", mean=size * one.mean, variance=size * one.variance)
        case "Cauchy":
            return named("Cauchy", location=size * one.location, scale=size * one.scale)
    return None


def of_squares(law: Law, size: sympy.Expr) -> Law | None:
    """The law of the sum of the squares of centred Normals."""
    one = families.member(law)
    if law.family != "Normal" or one.mean != 0:
        return None
    return named("Gamma", shape=size / 2, rate=1 / (2 * one.variance))


def of_rank(law: Law, size: sympy.Expr, rank: sympy.Expr) -> Shifted | None:
    """The law of the `rank`th smallest of `size` independent copies."""
    one = families.member(law)
    if law.family == "Uniform":
        return named("Beta", a=rank, b=size + 1 - rank), one.b - one.a, one.a
    if law.family == "Exponential" and rank == 1:
        return named("Exponential", rate=size * one.rate), 1, 0
    if law.family == "Geometric" and rank == 1:
        return named("Geometric", p=1 - (1 - one.p) ** size), 1, one.start - 1
    x = sympy.Symbol("?x")
    below = one.cdf(x) if isinstance(one, Univariate) and not one.discrete else None
    if below is None:
        return None
    ways = size if rank in (1, size) else rank * sympy.binomial(size, rank)
    density = ways * below ** (rank - 1) * (1 - below) ** (size - rank) * one.at(x)
    dummy = ex.Dummy(x.name)
    low, high = map(from_sympy, one.support)
    on = ev.Member(dummy, ev.Interval(low, high, False, False))
    formula = Formula((dummy,), from_sympy(density, frozenset([x.name])), on)
    return Law("Density", (("formula", formula),)), 1, 0
