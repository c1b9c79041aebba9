"""Scores sorted once, so that any threshold's confusion matrices are found by bisection."""

import math
from dataclasses import dataclass
from typing import Any, Self

import flint
import numpy as np

from exactprob.fairness import labels
from exactprob.fairness.counted import group_notes, saying
from exactprob.fairness.data_columns import Array, combined, in_order, refuse_too_many
from exactprob.fairness.data_rows import Rows
from exactprob.fairness.rates import FN, FP, TN, TP, Group, Rate

Share = Any
"""An exact flint rational, or None where it is undefined."""


@dataclass(frozen=True)
class Pile:
    """The sorted scores of one group's positives or negatives, and running sums of weights."""

    scores: Array
    running: Array | None

    @classmethod
    def of(cls, scores: Array, weights: Array | None) -> Self:
        if weights is None:
            return cls(np.sort(scores), None)
        order = np.argsort(scores)
        return cls(scores[order], np.concatenate([np.zeros(1, int), np.cumsum(weights[order])]))

    @property
    def total(self) -> int:
        return len(self.scores) if self.running is None else int(self.running[-1])

    def rejected(self, thresholds: Array, inclusive: bool) -> Array:
        places = np.searchsorted(self.scores, thresholds, "left" if inclusive else "right")
        return places if self.running is None else self.running[places]


@dataclass(frozen=True)
class Ranking:
    """`piles` has each group's negatives and positives; weights are multiplied by `unit`."""

    piles: dict[Group, tuple[Pile, Pile]]
    inclusive: bool
    unit: int
    attributes: tuple[str, ...]
    score: str
    outcome: str
    notes: tuple[str, ...]

    def distinct(self, group: Group = None) -> Array:
        piles = self.piles.values() if group is None else [self.piles[group]]
        return np.unique(np.concatenate([pile.scores for pair in piles for pile in pair]))

    def every_threshold(self, group: Group = None) -> Array:
        """One threshold for each way to split the rows, from all selected to none."""
        return np.union1d(self.distinct(group), [math.inf if self.inclusive else -math.inf])

    def matrices(self, group: Group, thresholds: Array) -> Array:
        """The group's weight in each cell (rows) at each threshold (columns)."""
        negatives, positives = self.piles[group]
        tn, fn = (pile.rejected(thresholds, self.inclusive) for pile in (negatives, positives))
        cells = {TN: tn, FN: fn, FP: negatives.total - tn, TP: positives.total - fn}
        return np.stack([cells[cell] for cell in range(4)])


def shares(matrices: Array, rate: Rate) -> list[Share]:
    """The rate at each threshold."""
    parts = matrices[sorted(rate.event & rate.given)].sum(axis=0).tolist()
    wholes = matrices[sorted(rate.given)].sum(axis=0).tolist()
    return [flint.fmpq(p, w) if w else None for p, w in zip(parts, wholes, strict=True)]


def ranked(rows: Rows, positive: object, inclusive: bool) -> Ranking:
    groups: dict[Group, int] = {}
    outcomes: dict[Any, int] = {}
    pieces, weighed = [], []
    for part in rows:
        attributes = [column.name for column in part["group"]]
        outcome, score = part["outcome"][0], part["score"][0]
        who, what = _known(groups, *combined(part["group"])), _known(outcomes, *outcome.coded())
        refuse_too_many(len(groups), attributes)
        labels.refuse_many(outcome.name, outcomes)
        pieces.append((who, what, score.scores()))
        weighed += [column.weights() for column in part.get("weight", [])]
    who, what, scores = map(np.concatenate, zip(*pieces, strict=True))
    weights, unit = _on_one_scale(weighed) if weighed else (None, 1)
    found, notes = labels.positives({outcome.name: outcomes}, positive)
    yes = found[outcome.name]
    kinds = 2 * who + np.array([label in yes for label in outcomes])[what]
    order = np.argsort(kinds, kind="stable")
    ends = np.cumsum(np.bincount(kinds, minlength=2 * len(groups)))
    piles = [
        Pile.of(scores[own], None if weights is None else weights[own])
        for own in np.split(order, ends[:-1])
    ]
    ordered = in_order(groups)
    return Ranking(
        {group: (piles[2 * groups[group]], piles[2 * groups[group] + 1]) for group in ordered},
        inclusive,
        unit,
        tuple(attributes),
        score.name,
        saying(outcome.name, yes, positive),
        (*rows.notes, *notes, *group_notes(ordered)),
    )


def _known(numbering: dict[Any, int], codes: Array, values: list[Any]) -> Array:
    """`codes` in a numbering that all parts share. Sixteen bits sort in linear time."""
    numbers = [numbering.setdefault(value, len(numbering)) for value in values]
    return np.array(numbers).astype(np.int16)[codes]


def _on_one_scale(weighed: list[tuple[Array, int]]) -> tuple[Array, int]:
    unit = math.lcm(*[own for _, own in weighed])
    total = sum(int(weights.sum()) * (unit // own) for weights, own in weighed)
    kind = np.int64 if max(total, unit) < 2**62 else object
    return np.concatenate([w.astype(kind) * (unit // own) for w, own in weighed]), unit
