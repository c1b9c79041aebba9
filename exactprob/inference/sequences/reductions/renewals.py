"""Stand-ins for how many partial sums are within a time: a Poisson process, for Exponentials."""

from itertools import pairwise
from typing import Any

import sympy

from exactprob.inference.sequences.one_element import increasing
from exactprob.inference.sequences.reductions import sum_laws
from exactprob.inference.sequences.reductions.success_counts import Meanings, Successes
from exactprob.inference.sequences.statistics.canonical import Statistic, at, is_local
from exactprob.inference.sequences.statistics.indices import dummies
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.node import Expr, Node
from exactprob.model.symbolic import from_sympy, to_sympy


class Renewals(Successes):
    def _renewals(self, name: str, found: list[Any]) -> Meanings | None:
        """Exponentials have no memory, so their counts between the times are independent."""
        process, region = self.setting.processes[name], self.setting.parameters
        times = {leaf: _time(leaf, process.sequence) for leaf in found}
        if not (found and isinstance(process, sq.Iid)) or None in times.values():
            return None
        order = increasing({time for time in times.values() if region.allows(time >= 0)}, region)
        if order is None or not sum_laws.is_wait(process.law):
            return None
        if order[1:] and process.law.family != "Exponential":
            return None
        counts: list[Expr] = []
        for start, end in pairwise([sympy.S.Zero, *order]):
            if (law := sum_laws.of_renewals(process.law, end - start, region)) is None:
                return None
            meaning = _count(process.sequence, end)
            meaning = ex.subtract(meaning, _count(process.sequence, start)) if counts else meaning
            counts += self._together(name, [meaning], law)
        self.setting.provided(*[cut >= 0 for cut in order[:1]])
        within = {time: counts[: k + 1] for k, time in enumerate(order)}
        return {
            leaf: ex.add(*within.get(time, []), *[ex.ONE] * (leaf.method == "first"))
            for leaf, time in times.items()
        }


def _time(leaf: Node, sequence: sq.Sequence) -> Any:
    """For the number of partial sums within a time, or the first beyond it: that time."""
    match leaf:
        case Statistic(
            low=ex.ONE,
            high=ex.INFINITY,
            body=ex.Indicator(ev.Compare(relation, Statistic(method="sum") as so_far, time)),
        ) if (leaf.method, relation[0]) in (("sum", "<"), ("first", ">")):
            is_plain = is_local(so_far) and at(so_far, ex.ONE) == sq.Element(sequence, ex.ONE)
            is_fixed = not (time.mentions or dummies(time))
            if is_plain and is_fixed and (so_far.low, so_far.high) == (ex.ONE, leaf.index):
                return to_sympy(time)
    return None


def _count(sequence: sq.Sequence, time: sympy.Expr) -> Expr:
    i = ex.Dummy("i")
    within = ev.Compare("<=", sq.Summary(sq.Slice(sequence, None, i), "sum"), from_sympy(time))
    return sq.Summary(sq.Slice(sequence), "count", (sq.AtIndex(i, within),))
