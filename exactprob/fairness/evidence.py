"""The confusion matrices behind an audit, whether counted from rows or derived from facts."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import sympy

from exactprob.api.population import Population
from exactprob.fairness.causal_parts import Causes
from exactprob.fairness.classifier import Classifier
from exactprob.fairness.rates import Cells, Group


@dataclass(frozen=True, kw_only=True)
class Evidence(ABC):
    """`outcome` and `rule` say in words who is positive and who is selected."""

    attributes: tuple[str, ...]
    groups: tuple[Group, ...]
    outcome: str | None
    rule: str
    stratum: str | None = None
    strata: tuple[Group, ...] = ()
    notes: tuple[str, ...] = ()
    labels: Mapping[Group, str] = field(default_factory=dict)
    causes: Causes | None = None

    @abstractmethod
    def size(self, cells: Cells, group: Group) -> sympy.Expr:
        """How many are in these cells and this group: a count, or a probability."""

    @abstractmethod
    def share(self, event: Cells, given: Cells, group: Group) -> sympy.Expr:
        """P(event | given, group), or nan if nobody meets the condition."""

    @abstractmethod
    def within(self, stratum: Group) -> Self:
        """The same, for one stratum alone."""

    @abstractmethod
    def among(self, groups: tuple[Group, ...]) -> Self:
        """The same, for some of the groups alone."""

    @abstractmethod
    def model(self) -> tuple[Population, Classifier]:
        """A population in which the figures can be derived."""
