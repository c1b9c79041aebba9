"""The hypotheses of a fairness proof: what is asked and assumed of two groups."""

from collections.abc import Iterator
from dataclasses import dataclass

from exactprob.fairness import rates as rt
from exactprob.fairness.charts import Chart
from exactprob.fairness.parity_conditions import Demand
from exactprob.fairness.rates import RATES, Group
from exactprob.fairness.roles import Roles
from exactprob.model import terms
from exactprob.model.node import Proposition


@dataclass(frozen=True)
class TwoGroups:
    """`others` are assumptions that equate no rates."""

    roles: Roles
    asked: Demand
    assumed: tuple[Demand, ...]
    others: tuple[Proposition, ...]
    charts: dict[Group, Chart]

    @property
    def defined(self) -> tuple[str, ...]:
        """The rates that the conditions speak of, and so take to exist."""
        return tuple(dict.fromkeys(n for each in (*self.assumed, self.asked) for n in each.rates))

    def term(self, name: str, member: Proposition) -> terms.Term:
        """A rate in a group. For a score, its mean takes the place of the chance of selection."""
        rate = RATES[name]
        given = self.roles.event(rate.given), member
        if self.asked.soft and rate.event == rt.SELECTED:
            return terms.expectation(self.roles.score, *given)
        return terms.probability(self.roles.event(rate.event), *given)

    def terms(self) -> Iterator[tuple[str, Chart, terms.Term]]:
        """Each rate of each group that the classifier has a term for."""
        names = ("base_rate", "selection_rate", "tpr", "fpr") if self.asked.soft else RATES
        for group, chart in self.charts.items():
            for name in names:
                yield name, chart, self.term(name, self.roles.groups[group])
