"""Accuracy and every gap at each threshold of a score, and the best thresholds among them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import flint
import numpy as np
import sympy

from exactprob import printing
from exactprob.algebra import deadline
from exactprob.algebra.caching import cached_property
from exactprob.algebra.numbers import reduced
from exactprob.errors import Misuse, Undecided, Undefined
from exactprob.fairness.audit_report import with_decimal
from exactprob.fairness.audits import Audit
from exactprob.fairness.counted import Counted, cut
from exactprob.fairness.data_columns import Array, exact_number, threshold_of
from exactprob.fairness.data_rows import Rows
from exactprob.fairness.ranking import Ranking, Share, ranked, shares
from exactprob.fairness.rates import CRITERIA, RATES, Group, group_text, named, named_group
from exactprob.fairness.windows import Option, best_options

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_MATRICES = 20_000_000


def sweep(
    data: object,
    *,
    group: object,
    outcome: object,
    score: object,
    thresholds: Iterable[object] | None = None,
    weight: object = None,
    positive: object = None,
    inclusive: bool = False,
    drop_missing: bool = False,
) -> Sweep:
    """Audit a score at each of `thresholds`, or at every threshold that makes a difference.

    The arguments are those of `audit`.

    >>> rows = {"g": list("aaabbb"), "y": [0, 0, 1, 0, 1, 1], "s": [1, 2, 3, 2, 3, 4]}
    >>> found = sweep(rows, group="g", outcome="y", score="s")
    >>> found.frame[["threshold", "accuracy", "statistical_parity"]]
       threshold accuracy statistical_parity
    0       -inf      1/2                  0
    1        1.0      2/3                1/3
    2        2.0        1                1/3
    3        3.0      2/3                1/3
    4        4.0      1/2                  0
    """
    if outcome is None or score is None:
        raise Misuse("A sweep needs both outcome= and score=. Give a column for each.")
    if isinstance(thresholds, str) or not isinstance(thresholds, Iterable | None):
        raise Misuse(f"thresholds= is a list of numbers, as in [{thresholds}], or None for all.")
    grid = None if thresholds is None else np.array([threshold_of(t) for t in thresholds])
    if grid is not None and not len(grid):
        raise Misuse("thresholds= is empty. Give some, or leave it out to try every one.")
    roles = {"group": group, "outcome": outcome, "score": score, "weight": weight}
    return Sweep(ranked(Rows(data, roles, drop_missing), positive, inclusive), grid)


@dataclass(frozen=True, repr=False)
class Choice:
    """The threshold for each group, and the audit of the decisions that they give."""

    thresholds: Mapping[Group, float]
    condition: str
    audit: Audit

    @property
    def threshold(self) -> float:
        """The threshold that all groups share."""
        if len(set(self.thresholds.values())) > 1:
            raise Misuse("The groups have different thresholds. Ask for .thresholds instead.")
        return next(iter(self.thresholds.values()))

    @property
    def accuracy(self) -> sympy.Expr:
        return self.audit.accuracy

    @property
    def gap(self) -> sympy.Expr:
        return self.audit.gaps[self.condition]

    def __repr__(self) -> str:
        accuracy, gap = (printing.text(with_decimal(x)) for x in (self.accuracy, self.gap))
        found = (
            f"Selecting where {self.audit._evidence.rule}: accuracy {accuracy}, "
            f"{self.condition.replace('_', ' ')} gap {gap}"
        )
        trivial = {0: ["This selects no one."], 1: ["This selects everyone."]}
        warning = trivial.get(self.audit.rate("selection_rate"), [])
        return "\n".join([found, *warning, *self.audit._evidence.notes])


@dataclass(frozen=True, repr=False, eq=False)
class Sweep:
    """What `sweep` returns. Figures are worked out when they are first asked for."""

    _ranking: Ranking
    _grid: Array | None
    _differences: dict[str, list[Share]] = field(default_factory=dict)

    @cached_property
    def _thresholds(self) -> Array:
        return self._ranking.every_threshold() if self._grid is None else self._grid

    @cached_property
    def _matrices(self) -> list[Array]:
        groups, count = self._ranking.piles, len(self._thresholds)
        if len(groups) * count > MOST_MATRICES:
            raise Undecided(
                f"{count:,} thresholds for {len(groups):,} groups are more than the limit of "
                f"{MOST_MATRICES:,} confusion matrices.\nGive a grid with thresholds=."
            )
        return [self._ranking.matrices(group, self._thresholds) for group in groups]

    @cached_property
    def _accuracy(self) -> list[Share]:
        return shares(np.sum(self._matrices, axis=0), RATES["accuracy"])

    def _gaps(self, condition: str) -> list[Share]:
        rates = named(CRITERIA, condition, "condition")
        for rate in rates:
            if rate not in self._differences:
                each = zip(*[shares(own, RATES[rate]) for own in self._matrices], strict=True)
                self._differences[rate] = [max(x) - min(x) if _defined(x) else None for x in each]
        each = zip(*[self._differences[rate] for rate in rates], strict=True)
        return [max(gaps) if _defined(gaps) else None for gaps in each]

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out or assumed in reading the rows."""
        return self._ranking.notes

    @cached_property
    def _frame(self) -> pd.DataFrame:
        return self._table(range(len(self._thresholds)), CRITERIA)

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each threshold: the accuracy, and each condition's gap."""
        return self._frame.copy()

    def _table(self, places: Any, conditions: Iterable[str]) -> pd.DataFrame:
        import pandas as pd

        figures = {"accuracy": self._accuracy} | {name: self._gaps(name) for name in conditions}
        exact = {
            name: np.fromiter((_sympy(values[i]) for i in places), object)
            for name, values in figures.items()
        }
        return pd.DataFrame({"threshold": self._thresholds[places], **exact})

    def at(self, threshold: object) -> Audit:
        """The audit at one threshold, or at a dictionary with a threshold for each group."""
        ranking = self._ranking
        groups = {group: group for group in ranking.piles}
        given = threshold if isinstance(threshold, Mapping) else {}
        each = {named_group(groups, group): own for group, own in given.items()}
        cuts = {
            group: threshold_of(named(each, group, "threshold for") if each else threshold)
            for group in ranking.piles
        }
        rules = {group: cut(ranking.score, t, ranking.inclusive) for group, t in cuts.items()}
        if len(set(rules.values())) > 1:
            rules = {group: f"{rule} for {group_text(group)}" for group, rule in rules.items()}
        matrices = {g: ranking.matrices(g, np.array([t]))[:, 0].tolist() for g, t in cuts.items()}
        evidence = Counted(
            attributes=ranking.attributes,
            groups=tuple(cuts),
            outcome=ranking.outcome,
            rule=", ".join(dict.fromkeys(rules.values())),
            notes=ranking.notes,
            matrices={
                (group, None): tuple(reduced(Fraction(weight, ranking.unit)) for weight in matrix)
                for group, matrix in matrices.items()
            },
        )
        return Audit(evidence)

    def best(self, condition: str, *, within: object, per_group: bool = False) -> Choice:
        """The most accurate threshold whose gap is defined and at most `within`.

        With `per_group`, each group may have its own.
        """
        exact = exact_number(within, "within=")
        width = flint.fmpq(exact.numerator, exact.denominator)
        with deadline.limited():
            cuts = (self._best_each if per_group else self._best_shared)(condition, width)
        if cuts is None:
            raise Undefined(
                f"No threshold{' for each group' * per_group} gives a gap in "
                f"{condition.replace('_', ' ')} that is defined and at most {within}.\n"
                f'Allow a wider gap; pareto("{condition}") lists what a shared threshold can do.'
            )
        return Choice(cuts, condition, self.at(cuts))

    def _best_shared(self, condition: str, width: Share) -> dict[Group, float] | None:
        gaps = self._gaps(condition)
        allowed = [i for i, gap in enumerate(gaps) if gap is not None and gap <= width]
        if not allowed:
            return None
        best = max(allowed, key=lambda i: (self._accuracy[i], -gaps[i]))
        return dict.fromkeys(self._ranking.piles, float(self._thresholds[best]))

    def _best_each(self, condition: str, width: Share) -> dict[Group, float] | None:
        rates, ranking = named(CRITERIA, condition, "condition"), self._ranking
        options = []
        for number, group in enumerate(ranking.piles):
            thresholds = ranking.every_threshold(group) if self._grid is None else self._grid
            matrices = ranking.matrices(group, thresholds)
            gains = matrices[sorted(RATES["accuracy"].event)].sum(axis=0).tolist()
            values = zip(*[shares(matrices, RATES[rate]) for rate in rates], strict=True)
            each = zip(thresholds.tolist(), gains, values, strict=True)
            options += [Option(number, *option) for option in each if _defined(option[2])]
        chosen = best_options(options, len(ranking.piles), width) if width >= 0 else None
        if chosen is None:
            return None
        return {g: option.threshold for g, option in zip(ranking.piles, chosen, strict=True)}

    def pareto(self, condition: str = "statistical_parity") -> pd.DataFrame:
        """The thresholds that no other beats in both accuracy and gap, fairest first."""
        gaps, accuracy = self._gaps(condition), self._accuracy
        defined = [i for i, gap in enumerate(gaps) if gap is not None]
        front: list[int] = []
        for i in sorted(defined, key=lambda i: (gaps[i], -accuracy[i])):
            if not front or accuracy[i] > accuracy[front[-1]]:
                front.append(i)
        return self._table(front, [condition])

    def calibration(self, bins: int | Iterable[float] | None = None) -> pd.DataFrame:
        """The share of positives in each group (columns) at each score (rows).

        `bins` is a number of even bands, or their edges. Without it, up to 20 distinct scores
        stand alone and more are put into 10 bands.
        """
        from exactprob.fairness.calibration import calibration

        return calibration(self._ranking, bins)

    def plot(self, *conditions: str) -> Figure:
        """Accuracy and gaps against the threshold; statistical parity if none is named."""
        from exactprob.fairness import plots

        gaps = {name: self._gaps(name) for name in conditions or ["statistical_parity"]}
        return plots.tradeoff(
            self._ranking, self._thresholds, self._accuracy, gaps, self._grid is None
        )

    def plot_roc(self) -> Figure:
        """Each group's ROC curve, over every threshold."""
        from exactprob.fairness import plots

        return plots.roc(self._ranking)

    def plot_calibration(self, bins: int | Iterable[float] | None = None) -> Figure:
        """`calibration`, drawn."""
        from exactprob.fairness import plots

        return plots.calibration(self._ranking, self.calibration(bins))

    def __repr__(self) -> str:
        ranking = self._ranking
        summary = (
            f"<Sweep of {ranking.score} over {len(self._thresholds):,} thresholds "
            f"and {len(ranking.piles):,} groups: see .frame>"
        )
        return "\n".join([summary, *self.notes])


def _defined(values: tuple[Share, ...]) -> bool:
    return all(value is not None for value in values)


def _sympy(value: Share) -> sympy.Expr:
    return sympy.nan if value is None else sympy.Rational(int(value.p), int(value.q))
