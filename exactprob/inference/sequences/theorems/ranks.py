"""Continuous trials never tie, and each of their orders is as likely as any other."""

from typing import ClassVar

import sympy

from exactprob.inference.sequences.one_element import segments
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import (
    Statistic,
    as_statistic,
    at,
    compared,
    fixed_length,
)
from exactprob.inference.sequences.statistics.indices import plus, whole
from exactprob.inference.sequences.theorems.theorem import Letters, Theorem, theorem
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node
from exactprob.model.outcomes import compare
from exactprob.model.symbolic import to_sympy

_RECORDS = (
    "Write $#0$ as the sum of the indicators $#I_k$ that the $k$th value is a record. Each of the "
    "first $k$ values is equally likely to be the most extreme of them."
)


def _extreme(side: Node, method: str, processes: Processes) -> Statistic | None:
    """The largest or the least of a stretch of continuous trials. One trial is such a stretch."""
    side = as_statistic(side, method) if isinstance(side, sq.Element) else side
    if not isinstance(side, Statistic) or side.method != method:
        return None
    name = min(side.mentions)
    is_plain = side.body == sq.Element(sq.Sequence(name), side.index)
    return side if is_plain and processes.is_continuous(name) else None


@theorem("each is as likely as any other to be the extreme", provided="n >= 1")
class WhereTheExtremeIs(Theorem):
    """A comparison of two stretches' largest says that the largest of all n is one of some k."""

    mean = "k / n"
    costs: ClassVar = {"mean": 1.3}

    @staticmethod
    def match(variable: Expr, processes: Processes) -> Letters | None:
        relation, *sides = compared(variable) or ("", ex.ONE, ex.ONE)
        for method, sign in ("max", 1), ("min", -1):
            left, right = (_extreme(side, method, processes) for side in sides)
            if not (left and right and left.mentions == right.mentions):
                continue
            total = favourable = sympy.S.Zero
            for _, size, readers in segments(processes, [left, right]) or ():
                lead = sign * ((left in readers) - (right in readers))
                total += to_sympy(size)
                favourable += to_sympy(size) * int(compare(relation, lead, 0))  # type: ignore[arg-type]
            return {"k": favourable, "n": total} if total else None
        return None


@theorem("a trial is as likely to have one rank as another", provided="1 <= k <= n")
class RankOfOne(Theorem):
    """So it is the k-th smallest of n with probability 1/n."""

    mean = "r / n"

    @staticmethod
    def match(variable: Expr, processes: Processes) -> Letters | None:
        relation, ranked, one = compared(variable) or ("", ex.ONE, ex.ONE)
        group, own = _extreme(ranked, "smallest", processes), _extreme(one, "max", processes)
        if not (group and own and own.low == own.high and group.mentions == own.mentions):
            return None
        stretches = segments(processes, [group, own]) or []
        if not stretches or any(group not in readers for _, _, readers in stretches):
            return None
        n, k = to_sympy(group.size), to_sympy(group.rank)
        ranks = {1: k - 1, 0: sympy.S.One, -1: n - k}
        favourable = sum(r for lead, r in ranks.items() if compare(relation, lead, 0))  # type: ignore[arg-type]
        return {"r": favourable, "k": k, "n": n}


@theorem("the k-th trial is a record with probability 1/k", provided="n >= a - 1")
class Records(Theorem):
    """Whether it is one is independent of the order of those before (Rényi)."""

    support = ("0", "n")
    mean = "sum_{k=a}^{n} 1 / k"
    variance = "sum_{k=a}^{n} (1 / k) * (1 - 1 / k)"
    ideas: ClassVar = {
        "mean": f"{_RECORDS} So $#E[#I_k] = 1/k$.",
        "variance": f"{_RECORDS} This holds whatever the order of the first $k - 1$, so the $#I_k$ "
        "are independent, with means $1/k$.",
    }

    @staticmethod
    def match(variable: Expr, processes: Processes) -> Letters | None:
        if not (isinstance(variable, Statistic) and variable.method == "sum"):
            return None
        relation, best, one = compared(variable.body) or ("", ex.ONE, ex.ONE)
        method, beaten = ("min", ">") if getattr(best, "method", "") == "min" else ("max", "<")
        so_far, i = _extreme(best, method, processes), variable.index
        if not so_far or so_far.low != ex.ONE or one != at(so_far, i):
            return None
        ways = {i: ("=", f"{beaten}="), plus(i, -1): (beaten, f"{beaten}=")}
        is_fixed = whole(variable.low) and fixed_length(variable) is not None
        if is_fixed and relation in ways.get(so_far.high, ()):
            return {"a": to_sympy(variable.low), "n": to_sympy(variable.high)}
        return None
