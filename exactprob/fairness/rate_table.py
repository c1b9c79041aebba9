"""Each group's rates, and the gaps, ratios and Simpson's reversals that follow from them."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.errors import Undetermined
from exactprob.fairness import rates as rt
from exactprob.fairness.evidence import Evidence
from exactprob.fairness.rates import CRITERIA, RATES, Group, group_text, listed

Figures = Mapping[tuple[Group, str], sympy.Expr]
"""Each group's value of each rate."""
Summary = Callable[[list[sympy.Expr]], sympy.Expr]


@dataclass(frozen=True)
class Reversal:
    """`ahead` has the higher `rate` overall, but `behind` has it in `strata`.

    `compared` lists the strata in which both groups have the rate.
    """

    rate: str
    ahead: Group
    behind: Group
    strata: tuple[Group, ...]
    compared: tuple[Group, ...]

    @property
    def complete(self) -> bool:
        """Whether the order is reversed in every stratum."""
        return self.strata == self.compared

    def __str__(self) -> str:
        count = "all" if self.complete else f"{len(self.strata)} of the"
        return (
            f"The {RATES[self.rate].title} is higher for {group_text(self.ahead)} than for "
            f"{group_text(self.behind)} overall, but lower in {count} {len(self.compared)} "
            f"strata: {listed(self.strata, most=10)}."
        )


def reversals(overall: Figures, strata: Mapping[Group, Figures]) -> Iterator[Reversal]:
    """Those that certainly occur: an order that depends on a symbol counts for neither side."""
    groups = dict.fromkeys(group for group, _ in overall)
    for rate in dict.fromkeys(rate for _, rate in overall):
        for a, b in itertools.permutations(groups, 2):
            deadline.check()
            if not (overall[a, rate] - overall[b, rate]).is_positive:
                continue
            leads = {at: figures[a, rate] - figures[b, rate] for at, figures in strata.items()}
            compared = tuple(at for at, lead in leads.items() if lead is not sympy.nan)
            against = tuple(at for at in compared if leads[at].is_negative)
            if 2 * len(against) > len(compared):
                yield Reversal(rate, a, b, against, compared)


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
    def strata(self) -> dict[Group, "RateTable"]:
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
