"""The sentences that several rules share: what the indicators are, and why a law is named."""

from dataclasses import replace
from typing import Any

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.formulas import folded, letters
from exactprob.derivation.rule import Explanation, saying
from exactprob.derivation.sequences.reading import Reading, choose, power
from exactprob.derivation.writing import formula, has_decimals, minus, times
from exactprob.inference.sequences.statistics.canonical import Statistic, event_at
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr
from exactprob.model.statements import Law

_OF_SUMS = {
    ("Normal", "sum"): (
        "A sum of independent normal variables is normal, and the means and the variances add."
    ),
    ("Normal", "mean"): (
        "The average of independent normal variables is normal, with the same mean as each, and "
        "with their variance divided by the sample size."
    ),
    ("Poisson", "sum"): "A sum of independent Poisson variables is Poisson, and the means add.",
    ("Exponential", "sum"): (
        "A sum of independent exponential variables with one rate has a gamma distribution with "
        "that rate, whose shape is the number of terms."
    ),
    ("Gamma", "sum"): (
        "A sum of independent gamma variables with one rate is gamma, and the shapes add."
    ),
}


def spare_index(known: Knowledge) -> ex.Dummy:
    taken = set(known.scope.names).union(*[statement.parameters for statement in known.statements])
    names = (*"ijkm", *[f"i_{at}" for at in range(1, len(taken) + 2)])
    return ex.Dummy(next(name for name in names if name not in taken))


def of_indicators(reading: Reading, count: Statistic) -> tuple[Explanation, ...]:
    """For a count whose indicators all have the same mean, unless the trials are those."""
    if isinstance(summary := reading.subject, sq.Summary) and summary == sq.Summary(
        summary.of, "sum"
    ):
        return ()
    i, whole = spare_index(reading.known), reading.term.arguments[0]
    whole = getattr(whole, "base", whole)
    event = event_at(count, i)
    gaps = whole, i, count.low, count.high, event, reading.probability(event)
    why = ", since by symmetry any draw is like the first" * reading.is_urn
    return saying(
        r"Write $#0 = \sum_{#1=#2}^{#3} #I_{#1}$, where $#I_{#1}$ is $1$ if $#4$ and $0$ "
        f"otherwise. Then $#E[#I_{{#1}}] = #5$, which is the same for every $#1${why}.",
        *gaps,
        role="opening",
    )


def of_pairs(reading: Reading, count: Statistic) -> tuple[Explanation, ...]:
    """For the variance of such a count, from covariances."""
    return of_indicators(reading, count) + saying(
        r"Also $$#V(#0) = \sum_i #V(#I_i) + 2 \sum_{i < j} #C(#I_i, #I_j)$$, where "
        "$#V(#I_i) = #E[#I_i] (1 - #E[#I_i])$ and "
        "$#C(#I_i, #I_j) = #P(#I_i = #I_j = 1) - #E[#I_i] #E[#I_j]$.",
        reading.term.arguments[0],
        role="opening",
    )


def of_values(reading: Reading, values: int) -> tuple[Explanation, ...]:
    """For the number of different values."""
    return saying(
        r"Write $#0 = \sum_{j=1}^{#1} #I_j$, where $#I_j$ is $1$ if the $j$th of the $#1$ possible "
        "values appears and $0$ otherwise. Then $#E[#I_j]$ is $1$ minus the probability that this "
        "value never appears.",
        reading.term.arguments[0],
        ex.Number(values),
        role="opening",
    )


def of_all_hands(items: Expr, size: Expr, is_deck: bool) -> tuple[Explanation, ...]:
    noun = "hands" if is_deck else "samples"
    return saying(f"All $#0$ {noun} are equally likely.", choose(items, size))


def of_a_law(
    variable: Expr, summary: sq.Summary, law: Law, one: Law | None
) -> tuple[Explanation, ...]:
    """Why the summary has this law, where each trial has the law `one`."""
    said = _origin(variable, summary, law, one)
    is_all = law.family == "Hypergeometric"
    return said if is_all else tuple(replace(each, role="background") for each in said)


def _origin(
    variable: Expr, summary: sq.Summary, law: Law, one: Law | None
) -> tuple[Explanation, ...]:
    family, method, own = one and one.family, summary.method, letters(law)
    source: Any = family, method
    if source in _OF_SUMS and not summary.arguments:
        return saying(_OF_SUMS[source])
    match law.family, method:
        case "Hypergeometric", "count" if {"N", "K", "n"} <= own.keys():
            which = summary.arguments[0]
            kinds = {ex.Label: " #3s", ev.Values: " in $#3$", ev.Integers: " in $#3$"}
            kind = kinds.get(type(which), " that it counts")
            is_deck = summary.of.attribute in ("rank", "suit")
            return of_all_hands(own["N"], own["n"], is_deck) + saying(
                f"For a given value of $#0$, we choose that many of the $#1${kind}, and the rest "
                "from the other $#2$.",
                variable,
                own["K"],
                folded(minus(own["N"], own["K"])),
                which,
            )
        case "Binomial", "count":
            text = "Here $#0$ counts the successes in $#1$ independent trials."
            return saying(text, variable, own["n"])
        case "Geometric", "first":
            text = "Each trial ends the wait with probability $#0$, independently of those before."
            return saying(text, own["p"])
        case "NegativeBinomial", "first":
            return saying(
                "The wait ends at a given trial exactly when that trial is a success and the "
                "trials before it include all the other successes needed, in any order."
            )
        case "Poisson", "count" if one and family == "Exponential":
            return saying(
                "As the gaps are independent and exponential, the arrivals form a Poisson process "
                "of rate $#0$. The number of them in an interval is Poisson, with mean $#0$ times "
                "the length of the interval.",
                formula(families.member(one).rate, has_decimals([one])),
            )
        case "Exponential", "min":
            return saying(
                "The minimum exceeds a given time exactly when all the variables do. Their "
                "exponential tails multiply, so it is exponential too, and the rates add."
            )
        case "Beta", "smallest" | "max" | "min":
            x = ex.Dummy("x")
            sides = zip((x, minus(ex.ONE, x)), (own["a"], own["b"]), strict=True)
            powers = [power(base, folded(minus(k, ex.ONE))) for base, k in sides if k != ex.ONE]
            return saying(
                "The density of $#0$ at $x$ is proportional to $#1$, with a factor $x$ for each "
                "value below it and a factor $1 - x$ for each value above.",
                variable,
                times(*powers),
            )
    return ()
