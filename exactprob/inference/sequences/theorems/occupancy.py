"""How many of m equally likely values turn up: birthdays and coupons (Feller I, IV.2, IX.3)."""

from typing import ClassVar

import sympy

from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import (
    Statistic,
    compared,
    fixed_length,
    reaching,
)
from exactprob.inference.sequences.theorems.theorem import Letters, Theorem, theorem
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node
from exactprob.model.symbolic import to_sympy


def _seen(distinct: Node, processes: Processes) -> sympy.Expr | None:
    """For the number of different values among some trials: how many there are to see."""
    if not (isinstance(distinct, Statistic) and distinct.method == "distinct"):
        return None
    name = min(distinct.mentions)
    is_plain = distinct.body == sq.Element(sq.Sequence(name), distinct.index)
    return processes.equally_likely(name) if is_plain and processes.is_trials(name) else None


@theorem("an indicator for each value", provided="n >= 0")
class Occupancy(Theorem):
    """Each value is missed by n trials with probability (1 - 1/m)^n, and each pair (1 - 2/m)^n."""

    support = ("0", "m")
    mass = "binomial(m, x) * sum_{j=0}^{x} (-1)^j * binomial(x, j) * ((x - j) / m)^n"
    mean = "m * (1 - (1 - 1 / m)^n)"
    variance = "m * (1 - 1 / m)^n + m * (m - 1) * (1 - 2 / m)^n - m^2 * (1 - 1 / m)^(2 * n)"
    names: ClassVar = {"mass": "inclusion-exclusion over the missing values"}
    costs: ClassVar = {"mass": 3}
    ideas: ClassVar = {
        "mean": r"Write $#0 = \sum_{j=1}^{[[m]]} #I_j$, where $#I_j$ is $1$ if the $j$th of the "
        "$[[m]]$ possible values appears and $0$ otherwise. Each trial misses that value with "
        "probability $[[=1 - 1 / m]]$, independently, so $#E[#I_j] = #P(#I_j = 1) = "
        "[[=1 - (1 - 1 / m)^n]]$.",
        "variance": "The number of values that never appear, $#Y = [[m]] - #0$, has the same "
        "variance, and is a sum of $[[m]]$ indicators. One given value is missed with probability "
        "$[[=(1 - 1 / m)^n]]$, and two with probability $[[=(1 - 2 / m)^n]]$. The variance is "
        "$#E[#Y] + #E[#Y(#Y - 1)] - #E[#Y]^2$, where $#Y(#Y - 1)$ counts the ordered pairs of "
        "missing values.",
        "mass": "We choose the $[[x]]$ values that appear. The trials must all fall among these, "
        "and miss none of them.",
    }

    @staticmethod
    def match(variable: Expr, processes: Processes) -> Letters | None:
        if (values := _seen(variable, processes)) is None or not isinstance(variable, Statistic):
            return None
        size = fixed_length(variable)
        return None if size is None else {"m": values, "n": size}


@theorem("each must differ from those before", provided="n >= 0")
class AllDifferent(Theorem):
    """Choose the n values, and their order."""

    mean = "binomial(m, n) * factorial(n) / m^n"
    costs: ClassVar = {"mean": 1.5}
    ideas: ClassVar = {
        "mean": "Of the $[[=m^n]]$ equally likely sequences, we count those with no repeat by "
        "choosing $[[n]]$ of the $[[m]]$ values and then their order."
    }

    @staticmethod
    def match(variable: Expr, processes: Processes) -> Letters | None:
        match compared(variable):
            case "=" | ">=", count, size if not size.mentions:
                letters = Occupancy.match(count, processes)
                return letters if letters and letters["n"] == to_sympy(size) else None
        return None


@theorem("a geometric wait for each new value", provided="1 <= r <= m")
class CouponCollector(Theorem):
    """With k of the m values still unseen, a new one comes with probability k/m."""

    support = ("r", "oo")
    mean = "sum_{k=s}^{m} m / k"
    variance = "sum_{k=s}^{m} m * (m - k) / k^2"
    ideas: ClassVar = {
        "mean": "While $k$ of the $[[m]]$ values are still unseen, each trial gives a new one with "
        "probability $k/[[m]]$. The wait for it is therefore geometric, with mean $[[m]]/k$, and "
        "$#0$ is the sum of these waits.",
        "variance": "While $k$ of the $[[m]]$ values are still unseen, the wait for a new one is "
        "geometric with parameter $p = k/[[m]]$, and so has variance $(1 - p)/p^2$. These waits "
        "are independent, and $#0$ is their sum.",
    }

    @staticmethod
    def match(variable: Expr, processes: Processes) -> Letters | None:
        match reaching(variable):
            case so_far, wanted if (so_far.low, vars(variable)["high"]) == (ex.ONE, ex.INFINITY):
                values, r = _seen(so_far, processes), to_sympy(wanted)
                if values is not None and processes.parameters.sharpen(r).is_integer:
                    return {"m": values, "r": r, "s": values - r + 1}
        return None
