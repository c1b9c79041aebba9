"""Simpson's reversal: the group that is ahead overall is behind within most strata."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import sympy

from exactprob.algebra import deadline
from exactprob.fairness.rates import RATES, Group, group_text, listed

Figures = Mapping[tuple[Group, str], sympy.Expr]
"""Each group's value of each rate."""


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
