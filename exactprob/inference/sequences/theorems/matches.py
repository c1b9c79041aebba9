"""Matches in a shuffle: the problem of the hats (Feller I, IV.4)."""

from typing import ClassVar

import sympy

from exactprob.algebra.polynomials import affine
from exactprob.inference.sequences.processes.independent import Processes
from exactprob.inference.sequences.statistics.canonical import Statistic, fixed_length, leaves
from exactprob.inference.sequences.theorems.theorem import Letters, Theorem, theorem
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node
from exactprob.model.processes import contents, stock
from exactprob.model.symbolic import to_sympy


def matching(count: Expr, processes: Processes) -> Letters | None:
    """A count, over n places of a shuffle of N, of those that hold their own item, or do not."""
    if not (isinstance(count, Statistic) and isinstance(count.body, ex.Indicator)):
        return None
    test, places = count.body.event, fixed_length(count)
    test = ev.complement(test.operand) if isinstance(test, ev.Not) else test
    urns = [processes.processes.get(name) for name in sorted(count.mentions)]
    if count.method != "sum" or places is None or getattr(test, "relation", "") not in ("=", "!="):
        return None
    shuffles = [urn for urn in urns if isinstance(urn, sq.Draws) and not urn.replace]
    if shuffles != urns or not _has_one_each(count, test.children, shuffles):
        return None
    letters = {"n": places, "N": to_sympy(stock(shuffles[0]))}
    return letters | {"from": letters["n"]} if vars(test)["relation"] == "!=" else letters


def _has_one_each(count: Statistic, sides: tuple[Node, ...], urns: list[sq.Draws]) -> bool:
    """Whether each place asks for a different item, of which the urn has just one."""
    draws, *others = urns
    elements = [sq.Element(urn.sequence, count.index) for urn in urns]
    if others:
        is_plain = isinstance(draws.urn, ev.Integers) or set(contents(draws).values()) == {ex.ONE}
        return set(sides) == set(elements) and draws.urn == others[0].urn and is_plain
    if set(leaves(count.body)) != set(elements) or count.contains(ex.Label):
        return False
    x, i = sympy.Dummy(), to_sympy(count.index)
    left, right = (to_sympy(side, {elements[0]: x}.get) for side in sides)
    slope, rise, start = affine(left - right, x, i) or [sympy.S.Zero] * 3
    if not slope * rise:
        return False
    low, high = to_sympy(count.low), to_sympy(count.high)
    step, shift = -rise / slope, -start / slope
    if isinstance(draws.urn, ev.Integers) and step in (1, -1):
        least, most = [step * end + shift for end in (low, high)][::step]
        spare = least - to_sympy(draws.urn.low), to_sympy(draws.urn.high) - most
        is_own = (step, shift, draws.urn.low) == (1, 0, ex.ONE)
        return is_own or all(each.is_Integer and each >= 0 for each in spare)
    if not (low.is_Integer and high.is_Integer) or draws.urn.parameters:
        return False
    counts = contents(draws)
    return all(counts.get(step * k + shift) == ex.ONE for k in range(low, high + 1))


@theorem("inclusion-exclusion over the places that match", provided="0 <= n < N")
class MatchesInPart(Theorem):
    """Any x places all match with probability 1 / (N (N - 1) ... (N - x + 1))."""

    match = staticmethod(matching)
    before_automaton = True
    support = ("0", "n")
    binomial_moment = "binomial(n, x) / (factorial(x) * binomial(N, x))"


@theorem(MatchesInPart.name, provided="n = N")
class Matches(MatchesInPart):
    """Choose the x places that match; the other N - x are a derangement."""

    mass = "(1 / factorial(x)) * sum_{j=0}^{N - x} (-1)^j / factorial(j)"
    ideas: ClassVar = {
        "mass": r"Any $j$ given places all match with probability $([[N]] - j)!/[[N]]!$, and there "
        r"are $\binom{[[N]]}{j}$ such sets of places, so the $j$th term of inclusion-exclusion is "
        "$1/j!$.",
        "mass beyond 0": "There are $[[=binomial(N, x)]]$ ways to choose the places that match, "
        "and they all do so with probability $[[=factorial(N - x) / factorial(N)]]$, which makes "
        "$1/[[x]]!$. The other $[[N - x]]$ places must then have no match, and for them the $j$th "
        "term of inclusion-exclusion is $1/j!$.",
    }
