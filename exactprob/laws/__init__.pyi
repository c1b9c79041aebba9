# Written by: EXACTPROB_SAVE_STUB=1 pytest tests/laws/test_stub.py
from collections.abc import Mapping
from typing import Any

from exactprob.laws.constructors import Law

def Bernoulli(p: object) -> Law:
    """1 with probability p, and otherwise 0."""

def Beta(a: object, b: object) -> Law:
    """A density on (0, 1) in proportion to x^(a - 1) (1 - x)^(b - 1)."""

def Binomial(n: object, p: object) -> Law:
    """The successes in n independent trials."""

def BivariateNormal(
    *unnamed: object,
    means: object = None,
    sds: object = None,
    variances: object = None,
    correlation: object = None,
    covariance: object = None,
) -> Law:
    """Takes `means`, then `sds` or `variances`, then `correlation` or `covariance`."""

def Categorical(chances: Mapping[Any, object]) -> Law:
    """Each value with its probability."""

def Cauchy(location: object = 0, scale: object = 1) -> Law:
    """A density in proportion to 1/(scale^2 + (x - location)^2). It has no mean."""

def ChiSquared(df: object) -> Law:
    """The sum of the squares of `df` independent standard normal variables."""

def Density(formula: object, on: object = None, *, of: object = None) -> Law:
    """A density of one's own, zero outside `on`. An unknown constant in it is solved for."""

def Die(n: object) -> Law:
    """Each of 1, ..., n with the same probability."""

def DiscreteUniform(a: object, b: object) -> Law:
    """Each of the whole numbers a, ..., b with the same probability."""

def Exponential(rate: object = None, *, mean: object = None) -> Law:
    """A waiting time without memory, whose mean is 1/rate."""

def Gamma(*unnamed: object, shape: object = None, rate: object = None, scale: object = None) -> Law:
    """Takes the shape, and `rate` or `scale` by name."""

def Geometric(p: object, *, start: int = 1) -> Law:
    """The trials up to and including the first success; with `start=0`, the failures before it."""

def Hypergeometric(
    *unnamed: object,
    total: object = None,
    successes: object = None,
    failures: object = None,
    draws: object = None,
) -> Law:
    """The successes among draws without replacement. Give `total` or `failures`."""

def Mass(formula: object, on: object = None, *, of: object = None) -> Law:
    """A pmf of one's own, written as a Density is: on whole numbers, or on a set of values."""

def Moments(
    *unnamed: object, mean: object = None, variance: object = None, sd: object = None
) -> Law:
    """A law of which nothing more is known."""

def MultivariateNormal(means: object, covariance: object) -> Law:
    """Jointly normal variables, with a positive definite covariance matrix."""

def NegativeBinomial(
    *unnamed: object, r: object = None, p: object = None, counts: str | None = None
) -> Law:
    """The "trials" up to and including success number r, or the "failures" before it."""

def Normal(
    *unnamed: object, mean: object = None, sd: object = None, variance: object = None
) -> Law:
    """Takes the mean, and `sd` or `variance` by name."""

def Poisson(rate: object = None, *, mean: object = None) -> Law:
    """A count whose mean is `rate`."""

def Uniform(a: object, b: object) -> Law:
    """A constant density between a and b."""
