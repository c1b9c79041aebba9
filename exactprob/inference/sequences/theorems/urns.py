"""Where the special items come in a shuffle: the negative hypergeometric law."""

from typing import ClassVar

import sympy

from exactprob.inference.sequences.one_element import OneElement
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import Statistic, nth_success
from exactprob.inference.sequences.theorems.theorem import Letters, Theorem, theorem
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr
from exactprob.model.processes import stock
from exactprob.model.symbolic import to_sympy

_PLACES = (
    "The $[[K]]$ that we wait for are equally likely to fill any $[[K]]$ of the $[[N]]$ places."
)
_GAPS = (
    "The $[[K]]$ that we wait for cut the other $[[N - K]]$ into $[[K + 1]]$ gaps, and each of "
    "those others is equally likely to fall in any gap."
)


def _special(wait: Expr, processes: Processes) -> Letters | None:
    """The place of the r-th of K special items, among the first n draws from N."""
    found = nth_success(wait)
    if not (found and isinstance(wait, Statistic) and wait.low == ex.ONE) or wait.high.mentions:
        return None
    urn = processes.processes[min(wait.mentions)]
    if not isinstance(urn, sq.Draws) or urn.replace:
        return None
    items, (event, r) = to_sympy(stock(urn)), found
    special = sympy.factor(items * OneElement(processes).chance(event))
    letters = {"N": items, "K": special, "r": to_sympy(r), "n": to_sympy(wait.high)}
    return letters if processes.parameters.sharpen(letters["r"]).is_integer else None


@theorem("the gaps are alike", provided="K >= r and r = 1 and n = N")
class FirstSpecialItem(Theorem):
    """K special items cut the other N - K into K + 1 gaps, and each has the same law."""

    match = staticmethod(_special)
    support = ("1", "N")
    mass = "binomial(N - x, K - 1) / binomial(N, K)"
    at_least = "binomial(N - x + 1, K) / binomial(N, K)"
    mean = "1 + (N - K) / (K + 1)"
    variance = "K * (N + 1) * (N - K) / ((K + 1)^2 * (K + 2))"
    names: ClassVar = dict.fromkeys(
        ("mass", "at_least"), "counting the places of the special items"
    )
    ideas: ClassVar = {
        "mass": f"{_PLACES} One must be at place $[[x]]$, and the other $[[K - 1]]$ among the "
        "$[[N - x]]$ places after it.",
        "at_least": f"{_PLACES} For the first to come at place $[[x]]$ or later, all must be "
        "among the last $[[N - x + 1]]$ places.",
        "mean": f"{_GAPS} The first gap is followed by the draw that ends the wait.",
    }


@theorem("counting the places of the special items", provided="K >= r and r = 1 and n < N")
class FirstSpecialItemOfAHand(Theorem):
    """The first n places of a shuffle are a hand, which may have no special item."""

    match = staticmethod(_special)
    support = ("1", "n")
    mass, at_least = FirstSpecialItem.mass, FirstSpecialItem.at_least
    ever = "1 - binomial(N - n, K) / binomial(N, K)"
    ideas = FirstSpecialItem.ideas


@theorem("the gaps are alike", provided="K >= r and r > 1 and n = N")
class LaterSpecialItem(Theorem):
    """It has r - 1 special items and r gaps before it."""

    match = staticmethod(_special)
    support = ("r", "N")
    mass = "binomial(x - 1, r - 1) * binomial(N - x, K - r) / binomial(N, K)"
    mean = "r * (N + 1) / (K + 1)"
    variance = "r * (K + 1 - r) * (N + 1) * (N - K) / ((K + 1)^2 * (K + 2))"
    names = FirstSpecialItem.names
    ideas: ClassVar = {
        "mass": f"{_PLACES} One must be at place $[[x]]$, with $[[r - 1]]$ before it and "
        "$[[K - r]]$ after it.",
        "mean": f"{_GAPS} The wait covers $[[r]]$ gaps, each with the draw that ends it.",
    }


@theorem("there are too few special items", provided="K < r")
class NoSpecialItem(Theorem):
    match = staticmethod(_special)
    support = ("1", "0")
    ever, mean = "0", "oo"
