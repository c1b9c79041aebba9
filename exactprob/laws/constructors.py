"""The public function that makes each law."""

from collections.abc import Mapping
from typing import Any

from exactprob.laws.calls import Law, formula_law, law


def Bernoulli(p: object) -> Law:
    """1 with probability p, and otherwise 0.

    >>> from exactprob import Population, Variable
    >>> law = Bernoulli(0.3)
    >>> Population(Variable("X").follows(law)).E("X")
    3/10
    """
    return law("Bernoulli", p)


def Die(n: object) -> Law:
    """Each of 1, ..., n with the same probability.

    >>> from exactprob import Population, Variable
    >>> law = Die(6)
    >>> Population(Variable("X").follows(law)).E("X")
    7/2
    """
    return law("Die", n)


def DiscreteUniform(a: object, b: object) -> Law:
    """Each of the whole numbers a, ..., b with the same probability.

    >>> from exactprob import Population, Variable
    >>> law = DiscreteUniform(0, 9)
    >>> Population(Variable("X").follows(law)).E("X")
    9/2
    """
    return law("DiscreteUniform", a, b)


def Categorical(chances: Mapping[Any, object]) -> Law:
    """Each value with its probability.

    >>> from exactprob import Population, Variable
    >>> law = Categorical({0: 0.25, 4: 0.75})
    >>> Population(Variable("X").follows(law)).E("X")
    3
    """
    return law("Categorical", chances)


def Binomial(n: object, p: object) -> Law:
    """The successes in n independent trials.

    >>> from exactprob import Population, Variable
    >>> law = Binomial(4, 0.5)
    >>> Population(Variable("X").follows(law)).P("X = 2")
    3/8
    """
    return law("Binomial", n, p)


def Geometric(p: object, *, start: int = 1) -> Law:
    """The trials up to and including the first success; with `start=0`, the failures before it.

    >>> from exactprob import Population, Variable
    >>> law = Geometric(0.5)
    >>> Population(Variable("X").follows(law)).P("X > 3")
    1/8
    """
    return law("Geometric", p, start=None if start == 1 else start)


def NegativeBinomial(
    *unnamed: object, r: object = None, p: object = None, counts: str | None = None
) -> Law:
    """The "trials" up to and including success number r, or the "failures" before it.

    >>> from exactprob import Population, Variable
    >>> law = NegativeBinomial(3, 0.5, counts="trials")
    >>> Population(Variable("X").follows(law)).E("X")
    6
    """
    return law("NegativeBinomial", *unnamed, r=r, p=p, counts=counts)


def Hypergeometric(
    *unnamed: object,
    total: object = None,
    successes: object = None,
    failures: object = None,
    draws: object = None,
) -> Law:
    """The successes among draws without replacement. Give `total` or `failures`.

    >>> from exactprob import Population, Variable
    >>> law = Hypergeometric(total=52, successes=4, draws=13)
    >>> Population(Variable("X").follows(law)).E("X")
    1
    """
    return law(
        "Hypergeometric", *unnamed, total=total, successes=successes, failures=failures, draws=draws
    )


def Poisson(rate: object = None, *, mean: object = None) -> Law:
    """A count whose mean is `rate`.

    >>> from exactprob import Population, Variable
    >>> law = Poisson(2)
    >>> Population(Variable("X").follows(law)).P("X = 0")
    exp(-2)
    """
    return law("Poisson", rate=rate, mean=mean)


def Uniform(a: object, b: object) -> Law:
    """A constant density between a and b.

    >>> from exactprob import Population, Variable
    >>> law = Uniform(0, 4)
    >>> Population(Variable("X").follows(law)).P("X > 3")
    1/4
    """
    return law("Uniform", a, b)


def Exponential(rate: object = None, *, mean: object = None) -> Law:
    """A waiting time without memory, whose mean is 1/rate.

    >>> from exactprob import Population, Variable
    >>> law = Exponential(mean=5)
    >>> Population(Variable("X").follows(law)).P("X > 10")
    exp(-2)
    """
    return law("Exponential", rate=rate, mean=mean)


def Gamma(*unnamed: object, shape: object = None, rate: object = None, scale: object = None) -> Law:
    """Takes the shape, and `rate` or `scale` by name.

    >>> from exactprob import Population, Variable
    >>> law = Gamma(3, rate=2)
    >>> Population(Variable("X").follows(law)).E("X")
    3/2
    """
    return law("Gamma", *unnamed, shape=shape, rate=rate, scale=scale)


def ChiSquared(df: object) -> Law:
    """The sum of the squares of `df` independent standard normal variables.

    >>> from exactprob import Population, Variable
    >>> law = ChiSquared(4)
    >>> Population(Variable("X").follows(law)).Var("X")
    8
    """
    return law("ChiSquared", df)


def Beta(a: object, b: object) -> Law:
    """A density on (0, 1) in proportion to x^(a - 1) (1 - x)^(b - 1).

    >>> from exactprob import Population, Variable
    >>> law = Beta(2, 3)
    >>> Population(Variable("X").follows(law)).E("X")
    2/5
    """
    return law("Beta", a, b)


def Normal(
    *unnamed: object, mean: object = None, sd: object = None, variance: object = None
) -> Law:
    """Takes the mean, and `sd` or `variance` by name.

    >>> from exactprob import Population, Variable
    >>> law = Normal(mean=77, sd=5)
    >>> Population(Variable("X").follows(law)).P("X < 83")
    Phi(6/5)
    """
    return law("Normal", *unnamed, mean=mean, sd=sd, variance=variance)


def Cauchy(location: object = 0, scale: object = 1) -> Law:
    """A density in proportion to 1/(scale^2 + (x - location)^2). It has no mean.

    >>> from exactprob import Population, Variable
    >>> law = Cauchy()
    >>> Population(Variable("X").follows(law)).P("X > 1")
    1/4
    """
    return law("Cauchy", location, scale)


def Moments(
    *unnamed: object, mean: object = None, variance: object = None, sd: object = None
) -> Law:
    """A law of which nothing more is known.

    >>> from exactprob import Population, Variable
    >>> law = Moments(mean=3, variance=2)
    >>> Population(Variable("X").follows(law)).E("X^2")
    11
    """
    return law("Moments", *unnamed, mean=mean, variance=variance, sd=sd)


def BivariateNormal(
    *unnamed: object,
    means: object = None,
    sds: object = None,
    variances: object = None,
    correlation: object = None,
    covariance: object = None,
) -> Law:
    """Takes `means`, then `sds` or `variances`, then `correlation` or `covariance`.

    >>> from exactprob import Population, Variable, joint
    >>> law = BivariateNormal(means=(0, 0), sds=(1, 2), correlation=0.5)
    >>> Population(joint(Variable("X"), Variable("Y")).follows(law)).E("X*Y")
    1
    """
    return law(
        "BivariateNormal",
        *unnamed,
        means=means,
        sds=sds,
        variances=variances,
        correlation=correlation,
        covariance=covariance,
    )


def MultivariateNormal(means: object, covariance: object) -> Law:
    """Jointly normal variables, with a positive definite covariance matrix.

    >>> from exactprob import Population, Variable, joint
    >>> law = MultivariateNormal([1, 0], [[2, 1], [1, 3]])
    >>> Population(joint(Variable("X"), Variable("Y")).follows(law)).Var("X + Y")
    7
    """
    return law("MultivariateNormal", means, covariance)


def Density(formula: object, on: object = None, *, of: object = None) -> Law:
    """A density of one's own, zero outside `on`. An unknown constant in it is solved for.

    `formula` is text, SymPy, arithmetic of variables, or a list of (formula, condition) pieces.
    `on` is a condition or a pair of ends. The formula is a function of x (and y), or of `of`.

    >>> from exactprob import Population, Variable
    >>> law = Density("k/x^3", on="x >= 1")
    >>> Population(Variable("X").follows(law)).P("X >= 3")
    1/9
    """
    return formula_law("Density", formula, on, of)


def Mass(formula: object, on: object = None, *, of: object = None) -> Law:
    """A pmf of one's own, written as a Density is: on whole numbers, or on a set of values.

    >>> from exactprob import Population, Variable
    >>> law = Mass("c*x", on=(1, 4))
    >>> Population(Variable("X").follows(law)).P("X = 4")
    2/5
    """
    return formula_law("Mass", formula, on, of)
