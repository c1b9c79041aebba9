"""Each group's rates, and the gaps, ratios and reversals that follow from them."""

from __future__ import annotations

from collections.abc import Callable

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.errors import Undetermined
from exactprob.fairness import rates as rt
from exactprob.fairness.evidence import Evidence
from exactprob.fairness.rates import CRITERIA, RATES, Group
from exactprob.fairness.reversals import Reversal, reversals

Summary = Callable[[list[sympy.Expr]], sympy.Expr]


class RateTable:
    """`names` are the rates that the evidence can give, and `criteria` those that need no more."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.groups = evidence, evidence.groups
        self.names = rt.MAIN_RATES if evidence.outcome else ("selection_rate",)
        self.criteria = {name: own for name, own in CRITERIA.items() if {*own} <= {*self.names}}

    def figure(self, name: str, group: Group) -> sympy.Expr | Undetermined:
        try:
            return self.evidence.share(RATES[name].event, RATES[name].given, group)
        except Undetermined as error:
            return error

    @cached_property
    def figures(self) -> dict[tuple[Group, str], sympy.Expr | Undetermined]:
        return {(g, name): self.figure(name, g) for name in self.names for g in self.groups}

    @cached_property
    def values(self) -> dict[tuple[Group, str], sympy.Expr]:
        each = self.figures.items()
        return {key: sympy.nan if isinstance(x, Undetermined) else x for key, x in each}

    def column(self, rate: str) -> list[sympy.Expr]:
        return [self.values[group, rate] for group in self.groups]

    @cached_property
    def strata(self) -> dict[Group, RateTable]:
        return {at: RateTable(self.evidence.within(at)) for at in self.evidence.strata}

    @cached_property
    def reversals(self) -> tuple[Reversal, ...]:
        with deadline.limited():
            return tuple(reversals(self.values, {k: t.values for k, t in self.strata.items()}))

    def gaps(self) -> dict[str, sympy.Expr]:
        return self._compared(rt.difference, rt.largest)

    def ratios(self) -> dict[str, sympy.Expr]:
        return self._compared(rt.ratio, rt.smallest)

    def _compared(self, measure: Summary, worst: Summary) -> dict[str, sympy.Expr]:
        found = {
            name: worst([measure(self.column(rate)) for rate in rates])
            for name, rates in self.criteria.items()
        }
        if self.strata:
            each = [measure(own.column("selection_rate")) for own in self.strata.values()]
            found["conditional_statistical_parity"] = worst(each)
        return found
