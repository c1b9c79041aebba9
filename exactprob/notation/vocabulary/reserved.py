"""The words that name functions, laws, sets and constants, with their other spellings."""

import re

from exactprob.laws.families import FAMILIES
from exactprob.model.signatures import CONSTRUCTORS, LONG_RUN, SUMMARIES
from exactprob.model.symbolic import FUNCTIONS
from exactprob.notation.vocabulary import software


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {other: name for name, others in table.items() for other in (name, *others.split())}


TERMS = _spellings({
    "P": "Pr Prob prob p", "E": "Expectation", "Var": "var VAR V Variance",
    "SD": "sd Std std StdDev", "Cov": "cov COV", "Corr": "corr Cor cor rho",
    "density": "pdf f", "cdf": "F", "quantile": "", "median": "",
})  # fmt: skip
ARITHMETIC = _spellings(dict.fromkeys(FUNCTIONS, "") | {
    "min": "minimum Min", "max": "maximum Max", "abs": "Abs", "log": "ln", "ceiling": "ceil",
    "binomial": "C binom comb nCr choose", "gamma": "Gamma", "beta": "B Beta", "mod": "Mod",
    "asin": "arcsin", "acos": "arccos", "atan": "arctan", "sign": "sgn",
})  # fmt: skip
OTHERS = _spellings({
    "indicator": "I", "cases": "", "all_of": "", "any_of": "", "at_least": "", "between": "",
    "isin": "", "independent": "", "disjoint": "", "partition": "", "network": "", "possible": "",
    "counts": "", "events": "event", "indicators": "", "Variable": "", "joint": "", "range": "",
    "sum": "", "product": "prod", "integral": "",
})  # fmt: skip
LETTERS = frozenset({*"PEVICBfFp", "beta", "rho"})
"""Functions whose names are also common as names of other things."""

OPERATORS = frozenset({"log", "ln", "exp", "sqrt", "sin", "cos", "tan"})
"""Functions that may go without brackets."""

TRAILING = ("Var", "Cov", "Pr", "P", "E")
"""Functions that are written straight after a factor, as in nP(A)."""

_LAWS = _spellings(dict.fromkeys(FAMILIES, "") | {
    "Bernoulli": "Bern Ber", "Binomial": "Bin Binom B", "Geometric": "Geom Geo",
    "Poisson": "Pois Poi Po", "Uniform": "Unif U", "Exponential": "Exp Expo",
    "Normal": "N Norm Gaussian", "NegativeBinomial": "NegBin NBin NB",
    "Hypergeometric": "HGeom Hypergeom",
})  # fmt: skip
_LOWERED_LAWS = {word.lower(): name for word, name in _LAWS.items() if len(word) > 1}

KEYWORDS = software.KEYWORDS.union(*[form for law in FAMILIES.values() for form in law.forms])
SETS = frozenset({"Integers", "Reals", "Naturals", "integers", "reals"})
CONSTANTS = {"e": "e", "pi": "pi", "oo": "oo", "inf": "oo", "infinity": "oo"}
TRUTHS = {"true": True, "True": True, "false": False, "False": False}
JOINED = re.compile("[A-Z][Uun][A-Z]")
"""AUB and AnB, which may be two events and a sign."""

FUNCTION_NAMES = frozenset(
    {*TERMS, *ARITHMETIC, *OTHERS, *FAMILIES, *CONSTRUCTORS, *SUMMARIES, *LONG_RUN}
    | {word for word in _LAWS if len(word) > 2}
)


def is_function(word: str) -> bool:
    return word in FUNCTION_NAMES and word not in LETTERS


def law_named(word: str) -> str | None:
    """The family that `word` names where a law is expected."""
    return _LAWS.get(word) or _LOWERED_LAWS.get(word.lower())
