"""The exact rates of a classifier in each group, and the gaps between them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.api.population import Population
from exactprob.errors import Misuse
from exactprob.fairness import audit_report
from exactprob.fairness import rates as rt
from exactprob.fairness.causal_parts import ColumnGraph
from exactprob.fairness.classifier import Classifier
from exactprob.fairness.counted import counted
from exactprob.fairness.data_columns import exact_number, threshold_of
from exactprob.fairness.data_rows import Rows
from exactprob.fairness.evidence import Evidence
from exactprob.fairness.modelled import modelled
from exactprob.fairness.rate_table import RateTable, Reversal
from exactprob.fairness.rates import CRITERIA, RATES, Group, listed, named, named_group
from exactprob.model.symbolic import rational
from exactprob.printing.blocks import Block, Displayed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from exactprob.api.derivation import Derivation

Normalize = Literal["row", "column", "total"] | None


def audit(
    data: object,
    *,
    group: object,
    outcome: object = None,
    prediction: object = None,
    score: object = None,
    threshold: object = None,
    weight: object = None,
    positive: object = None,
    inclusive: bool = False,
    stratum: object = None,
    graph: object = None,
    drop_missing: bool = False,
    progress: Callable[[int], object] | None = None,
) -> Audit:
    """Audit a frame, a dictionary of columns, a CSV file or a population.

    A column is a name, or an array that lines up with the rows; `group` may be a list of them.
    The decision is `prediction`, or `score > threshold` (`>=` if `inclusive`). `positive` names
    the positive label, or a list of them, unless the labels are 0 and 1. `progress` is told how
    many more characters of a file have been read. A `graph` of columns splits each disparity.

    >>> rows = {"g": list("aaabbb"), "y": [1, 0, 0, 1, 1, 0], "h": [1, 1, 0, 1, 0, 0]}
    >>> found = audit(rows, group="g", outcome="y", prediction="h")
    >>> found.rates.loc["a", "fpr"], found.gaps["statistical_parity"], found.accuracy
    (1/2, 1/3, 2/3)
    """
    if (prediction is None) == (score is None) or (score is None) != (threshold is None):
        raise Misuse(
            "Say who is selected in one way: with prediction=, or with score= and threshold=.\n"
            "To audit decisions whose true outcome is unknown, leave outcome= out."
        )
    roles = {"group": group, "outcome": outcome, "prediction": prediction, "score": score}
    roles["stratum"] = stratum
    if isinstance(data, Population):
        if weight is not None or graph is not None:
            raise Misuse("Leave weight= and graph= out: a population has them among its facts.")
        roles |= {"positive": positive, "threshold": threshold, "inclusive": inclusive}
        return Audit(modelled(data, **roles))
    decision = prediction if score is None else score
    drawn = None if graph is None else ColumnGraph(str(graph), group, decision)
    roles |= {"weight": weight, "graph": drawn and drawn.columns}
    rows = Rows(data, roles, drop_missing, progress)
    cutoff = None if score is None else threshold_of(threshold)
    return Audit(counted(rows, positive, cutoff, inclusive, drawn))


def group_index(groups: tuple[Group, ...], attributes: tuple[str, ...]) -> pd.Index:
    import pandas as pd

    if len(attributes) > 1:
        return pd.MultiIndex.from_tuples(groups, names=attributes)
    index = pd.Index(groups)
    return index.rename(attributes[0]) if index.nlevels == 1 else index


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Displayed):
    """What `audit` returns. A figure that does not exist is `sympy.nan`, and `notes` says why."""

    _evidence: Evidence

    @cached_property
    def _table(self) -> RateTable:
        return RateTable(self._evidence)

    @property
    def groups(self) -> tuple[Group, ...]:
        return self._evidence.groups

    def _known(self, group: Group, *, needs_outcome: bool = True) -> Group:
        if needs_outcome and not self._evidence.outcome:
            raise Misuse("This needs the true outcomes. Give the audit outcome= as well.")
        return None if group is None else named_group(self._groups, group)

    @cached_property
    def _groups(self) -> dict[Group, Group]:
        labels = self._evidence.labels
        return {name: group for group in self.groups for name in (group, labels.get(group, group))}

    def rate(self, name: str, group: Group = None) -> sympy.Expr:
        """One rate, in one group or among everyone: a column of `rates`, "fnr" or "tnr"."""
        rate = named(RATES, name, "rate")
        group = self._known(group, needs_outcome=name != "selection_rate")
        return self._evidence.share(rate.event, rate.given, group)

    @property
    def rates(self) -> pd.DataFrame:
        """A row for each group, and a column for each rate."""
        import pandas as pd

        table, index = self._table, group_index(self.groups, self._evidence.attributes)
        return pd.DataFrame({name: table.column(name) for name in table.names}, index, dtype=object)

    @property
    def accuracy(self) -> sympy.Expr:
        return self.rate("accuracy")

    @property
    def gaps(self) -> dict[str, sympy.Expr]:
        """For each condition, the largest difference between two groups."""
        return self._table.gaps()

    @property
    def ratios(self) -> dict[str, sympy.Expr]:
        """For each condition, the lowest group's rate over the highest group's."""
        return self._table.ratios()

    def confusion(self, group: Group = None, *, normalize: Normalize = None) -> pd.DataFrame:
        """Outcomes (rows) against predictions (columns), for one group or for everyone."""
        import pandas as pd

        group = self._known(group)
        wholes = {
            "row": (rt.NEGATIVE, rt.POSITIVE),
            "column": (rt.REJECTED, rt.SELECTED),
            "total": (rt.EVERY_CELL,),
        }
        parts = () if normalize is None else named(wholes, normalize, "normalization")

        def entry(cell: int) -> sympy.Expr:
            for whole in parts:
                if cell in whole:
                    return self._evidence.share(frozenset({cell}), whole, group)
            return self._evidence.size(frozenset({cell}), group)

        grid = [[entry(rt.TN), entry(rt.FP)], [entry(rt.FN), entry(rt.TP)]]
        rows, columns = pd.Index([0, 1], name="outcome"), pd.Index([0, 1], name="prediction")
        return pd.DataFrame(grid, index=rows, columns=columns, dtype=object)

    def expected_loss(
        self, group: Group = None, *, fp: object = 0, fn: object = 0, tp: object = 0, tn: object = 0
    ) -> sympy.Expr:
        """The mean cost of a decision, given the cost of each kind; costs may be symbols."""
        group = self._known(group)
        costs = {rt.FP: fp, rt.FN: fn, rt.TP: tp, rt.TN: tn}
        loss = sympy.S.Zero
        for cell, cost in costs.items():
            if (exact := _cost(cost)) != 0:
                loss += exact * self._evidence.share(frozenset({cell}), rt.EVERY_CELL, group)
        return loss

    def among(self, *groups: Group) -> Audit:
        """The audit of these groups alone."""
        kept = tuple(dict.fromkeys(named_group(self._groups, group) for group in groups))
        if len(kept) < 2:
            raise Misuse(f"Name at least two groups to compare, out of {listed(self.groups)}.")
        others = [group for group in self.groups if group not in kept]
        notes = [f"Left out on request: {listed(others)}."] * bool(others)
        evidence = self._evidence.among(kept)
        return Audit(replace(evidence, notes=(*evidence.notes, *notes)))

    def disparity(self, baseline: Group, group: Group) -> dict[str, Any]:
        """The parts of `Classifier.disparity`, each a value or else `Bounds`."""
        if (causes := self._evidence.causes) is None:
            raise Misuse("A disparity is split under a causal graph. Give the audit graph= too.")
        return causes.parts(*[named_group(self._groups, g) for g in (baseline, group)])

    @property
    def strata(self) -> dict[Group, Audit]:
        """The audit within each value of `stratum`."""
        return {at: Audit(table.evidence) for at, table in self._table.strata.items()}

    @property
    def reversals(self) -> tuple[Reversal, ...]:
        """Where one group has the higher rate overall, but the lower in most strata."""
        if not self._evidence.strata:
            raise Misuse("Reversals are found across strata. Give the audit stratum= as well.")
        return self._table.reversals

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was left out, and why any figure is missing."""
        return (*self._evidence.notes, *audit_report.caveats(self._table))

    @cached_property
    def _model(self) -> tuple[Population, Classifier]:
        self._known(None)
        return self._evidence.model()

    @property
    def population(self) -> Population:
        """The audited population, for further questions about `classifier`."""
        return self._model[0]

    @property
    def classifier(self) -> Classifier:
        return self._model[1]

    def derive(self, figure: str, group: Group = None) -> Derivation:
        """The working for a rate, in one group or among everyone, or for a condition's gap."""
        named(RATES | CRITERIA, figure, "rate or condition")
        population, classifier = self._model
        if figure in CRITERIA:
            return population.derive(getattr(classifier, figure).gap)
        at = dict(zip(self.groups, classifier.groups, strict=True)).get(self._known(group))
        return population.derive(classifier.rate(figure, at))

    def plot(self, *, normalize: Normalize = None) -> Figure:
        """Each group's confusion matrix."""
        from exactprob.fairness import plots

        return plots.confusion({g: self.confusion(g, normalize=normalize) for g in self.groups})

    def _blocks(self) -> list[Block]:
        return audit_report.blocks(self._table)

    def json(self) -> dict[str, Any]:
        """The report as JSON: an exact value is a SymPy string, and a missing one is null."""
        return audit_report.as_data(self._table)


def _cost(cost: object) -> sympy.Expr:
    if isinstance(cost, sympy.Expr) and not cost.has(sympy.Float):
        return cost
    return rational(exact_number(cost, "A cost"))
