"""The distribution functions of R, Excel and TI calculators: their names and their arguments."""

from collections.abc import Iterator
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Function:
    """`kind` is R's: d for the pmf or density, p for the cdf, and q for the quantile.

    `formals` has each argument's name, in order, and `keywords` the family's word for it.
    """

    kind: str
    family: str
    formals: tuple[str, ...]
    keywords: dict[str, str]
    defaults: dict[str, int]


# A parameter is written as R's name, :the family's name if that differs, and =any default.
_LAWS = {
    "norm": ("Normal", "mean=0 sd=1"),
    "binom": ("Binomial", "size:n prob:p"),
    "pois": ("Poisson", "lambda:rate"),
    "geom": ("Geometric", "prob:p"),
    "nbinom": ("NegativeBinomial", "size:r prob:p mu"),
    "hyper": ("Hypergeometric", "m:successes n:failures k:draws"),
    "unif": ("Uniform", "min:a=0 max:b=1"),
    "exp": ("Exponential", "rate=1"),
    "gamma": ("Gamma", "shape rate=1 scale"),
    "beta": ("Beta", "shape1:a shape2:b ncp"),
    "chisq": ("ChiSquared", "df ncp"),
    "cauchy": ("Cauchy", "location=0 scale=1"),
}
_TAILS = ("lower.tail", "log.p")
_AROUND = {"d": ("x", ("log",)), "p": ("q", _TAILS), "q": ("p", _TAILS)}

# Each is a function of R's, with these of its arguments. `cumulative` turns a p into a d if it is
# false, and `from` is where a probability starts.
_OTHERS = {
    "normalpdf": "dnorm x mean sd",
    "normalcdf": "pnorm from q mean sd",
    "invnorm": "qnorm p mean sd",
    "binompdf": "dbinom size prob x",
    "binomcdf": "pbinom size prob q",
    "poissonpdf": "dpois lambda x",
    "poissoncdf": "ppois lambda q",
    "norm.dist": "pnorm q mean sd cumulative",
    "norm.s.dist": "pnorm q cumulative",
    "norm.inv": "qnorm p mean sd",
    "norm.s.inv": "qnorm p",
    "binom.dist": "pbinom q size prob cumulative",
    "poisson.dist": "ppois q lambda cumulative",
    "expon.dist": "pexp q rate cumulative",
}


def _of_r() -> Iterator[tuple[str, Function]]:
    for stem, (family, parameters) in _LAWS.items():
        keywords, defaults = {}, dict[str, int]()
        for parameter in parameters.split():
            names, _, default = parameter.partition("=")
            formal, _, keyword = names.partition(":")
            keywords[formal] = keyword or formal
            defaults |= {formal: int(default)} if default else {}
        for kind, (first, last) in _AROUND.items():
            yield kind + stem, Function(kind, family, (first, *keywords, *last), keywords, defaults)


_R = dict(_of_r())
_ANY_CASE = {
    name: replace(_R[row.split()[0]], formals=tuple(row.split()[1:]))
    for name, row in _OTHERS.items()
}

KEYWORDS = frozenset({"lower", *[formal for each in _R.values() for formal in each.formals]})
DOTTED = sorted(word for word in (*KEYWORDS, *_OTHERS) if "." in word)
TRUTHS = {"TRUE": True, "T": True, "1": True, "FALSE": False, "F": False, "0": False}


def function(word: str) -> Function | None:
    return _R.get(word) or _ANY_CASE.get(word.lower())
