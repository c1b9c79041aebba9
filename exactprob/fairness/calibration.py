"""The share of actual positives at each score, or in each band of scores."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
import sympy

from exactprob.errors import Misuse
from exactprob.fairness.audits import group_index
from exactprob.fairness.data_columns import MOST_GROUPS, Array, threshold_of
from exactprob.fairness.ranking import Ranking

_MOST_SINGLE_SCORES = 20


def calibration(ranking: Ranking, bins: int | Iterable[float] | None) -> pd.DataFrame:
    """Bands include their upper edge, and the first its lower edge too."""
    scores = ranking.distinct()
    index: pd.Index
    if bins is None and len(scores) <= _MOST_SINGLE_SCORES:
        tops, index = scores, pd.Index(scores, name=ranking.score)
    else:
        edges = _edges(scores, 10 if bins is None else bins)
        tops, index = edges[1:], pd.IntervalIndex.from_breaks(edges, name=ranking.score)
    columns = []
    for pair in ranking.piles.values():
        no, yes = [np.diff(pile.rejected(tops, False), prepend=0).tolist() for pile in pair]
        shares = zip(no, yes, strict=True)
        columns.append([sympy.Rational(y, n + y) if n + y else sympy.nan for n, y in shares])
    groups = group_index(tuple(ranking.piles), ranking.attributes)
    return pd.DataFrame(columns, index=groups, columns=index, dtype=object).T


def _edges(scores: Array, bins: int | Iterable[float]) -> Array:
    low, high = float(scores[0]), float(scores[-1])
    if isinstance(bins, Iterable):
        edges = np.unique([threshold_of(edge) for edge in bins])
    elif isinstance(bins, int) and 0 < bins <= MOST_GROUPS and math.isfinite(high - low):
        # Edges with few digits, the outer ones rounded outwards.
        places = 1 - math.floor(math.log10((high - low) / bins or 1))
        first, last, unit = round(low, places), round(high, places), 10.0**-places
        ends = first - unit * (first > low), last + unit * (last < high or last == first)
        edges = np.unique([round(edge, places) for edge in np.linspace(*ends, bins + 1).tolist()])
    else:
        edges = np.array([])
    if len(edges) < 2 or edges[0] > low or edges[-1] < high:
        raise Misuse(
            f"The bands must cover all scores, which run from {low:g} to {high:g}.\n"
            f"Give bins= a number of bands up to {MOST_GROUPS:,}, or edges that reach both ends."
        )
    return edges
