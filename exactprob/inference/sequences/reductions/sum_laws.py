"""The named laws of sums and renewal counts of independent trials."""

from typing import Any

import sympy

from exactprob.inference.parameters import Parameters
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Formula, Law
from exactprob.model.symbolic import from_sympy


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


def is_wait(law: Law) -> bool:
    """Whether it is one of the laws of a time between arrivals that `of_renewals` knows."""
    return law.family == "Exponential" or (law.family == "Uniform" and families.member(law).a == 0)


def of_renewals(law: Law, time: sympy.Expr, region: Parameters) -> Law | None:
    """The law of how many partial sums are at most `time`, which is not negative."""
    one = families.member(law)
    if law.family == "Exponential":
        return named("Poisson", rate=one.rate * time)
    if not region.implies(time <= one.b):
        return None
    # The first k add up to at most u, for u up to 1, with probability u^k / k!.
    k, u = sympy.Symbol("?k"), time / one.b
    mass = from_sympy(u**k * (k + 1 - u) / sympy.factorial(k + 1), frozenset([k.name]))
    on = ev.Compare(">=", ex.Dummy(k.name), ex.ZERO)
    return Law("Mass", (("formula", Formula((ex.Dummy(k.name),), mass, on)),))
