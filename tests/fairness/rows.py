"""Random rows to audit, and their figures by plain counting."""

from fractions import Fraction

import pandas as pd
from hypothesis import strategies as st

DEFINITIONS = {
    "base_rate": (lambda y, h: y, lambda y, h: True),
    "selection_rate": (lambda y, h: h, lambda y, h: True),
    "tpr": (lambda y, h: h, lambda y, h: y),
    "fpr": (lambda y, h: h, lambda y, h: not y),
    "ppv": (lambda y, h: y, lambda y, h: h),
    "npv": (lambda y, h: not y, lambda y, h: not h),
    "accuracy": (lambda y, h: y == h, lambda y, h: True),
}
COMPARED = {
    "statistical_parity": ["selection_rate"],
    "predictive_parity": ["ppv"],
    "equal_opportunity": ["tpr"],
    "predictive_equality": ["fpr"],
    "equalized_odds": ["tpr", "fpr"],
    "accuracy_parity": ["accuracy"],
    "sufficiency": ["ppv", "npv"],
}
ROLES = {"group": "g", "outcome": "y", "score": "s", "weight": "w"}


def frames(weights=st.sampled_from([0, 1, 2, 7, Fraction(1, 3), 10**20])):  # noqa: B008
    row = st.tuples(st.sampled_from("abc"), st.integers(0, 1), st.integers(0, 3), weights)
    return st.lists(row, min_size=8, max_size=30).map(
        lambda rows: pd.DataFrame(rows, columns=list("gysw"))
    )


def rate(name, rows):
    """Of rows of (outcome, prediction, weight); None if it is 0/0."""
    event, given = DEFINITIONS[name]
    whole = sum(w for y, h, w in rows if given(y, h))
    part = sum(w for y, h, w in rows if given(y, h) and event(y, h))
    return Fraction(part) / whole if whole else None


def decided(frame, thresholds):
    """Each group's rows of (outcome, prediction, weight)."""
    rows = list(frame.itertuples(index=False))
    return {g: [(r.y, r.s > t, r.w) for r in rows if r.g == g] for g, t in thresholds.items()}


def gap(condition, groups):
    values = [[rate(name, rows) for rows in groups.values()] for name in COMPARED[condition]]
    return None if any(None in x for x in values) else max(max(x) - min(x) for x in values)
