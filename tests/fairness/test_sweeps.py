"""Sweeps, against an audit at each threshold and against trying every choice."""

import itertools
import math
from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, nan

from exactprob.errors import ExactProbError, Undefined
from exactprob.fairness import audit, sweep
from tests.fairness import rows

WEIGHED = rows.frames(st.integers(1, 4))
CONDITIONS = st.sampled_from(list(rows.COMPARED))
SMALL = pd.DataFrame(
    {"g": list("aaabbb"), "y": [0, 0, 1, 0, 1, 1], "s": [1, 2, 2, 2, 3, 4], "w": 1}
)


@given(rows.frames(), st.booleans(), st.sampled_from([None, [2.5, 1, -3]]), st.booleans())
def test_a_sweep_equals_an_audit_at_each_threshold(frame, inclusive, grid, weighed):
    roles = rows.ROLES | {"inclusive": inclusive, "weight": "w" if weighed else None}
    swept = sweep(frame, thresholds=grid, **roles)
    assert len(swept.frame) == (len(grid) if grid else frame.s.nunique() + 1)
    for row in swept.frame.to_dict("records"):
        found = audit(frame, threshold=row["threshold"], **roles)
        assert row == {"threshold": row["threshold"], "accuracy": found.accuracy, **found.gaps}
        assert swept.at(row["threshold"]).confusion().equals(found.confusion())


def choices(frame, condition, per_group):
    """The gap and accuracy of every choice of thresholds whose gap is defined."""
    names = sorted(set(frame.g))
    for cuts in itertools.product(range(-1, 4), repeat=len(names) if per_group else 1):
        groups = rows.decided(frame, dict(zip(names, itertools.cycle(cuts))))
        if (gap := rows.gap(condition, groups)) is not None:
            yield gap, rows.rate("accuracy", list(itertools.chain(*groups.values())))


@pytest.mark.parametrize("per_group", [False, True])
@given(frame=WEIGHED, condition=CONDITIONS, tenths=st.integers(0, 6))
def test_the_best_threshold_is_the_best_of_all(frame, condition, tenths, per_group):
    within, swept = Fraction(tenths, 10), sweep(frame, **rows.ROLES)
    allowed = [right for gap, right in choices(frame, condition, per_group) if gap <= within]
    if allowed:
        best = swept.best(condition, within=within, per_group=per_group)
        assert best.accuracy == max(allowed)
        assert best.gap <= within
    else:
        with pytest.raises(Undefined, match="Allow a wider gap"):
            swept.best(condition, within=within, per_group=per_group)


@given(WEIGHED, CONDITIONS)
def test_the_pareto_front_is_what_nothing_beats(frame, condition):
    points = set(choices(frame, condition, per_group=False))
    unbeaten = [p for p in points if not any(q[0] <= p[0] and q[1] >= p[1] for q in points - {p})]
    front = sweep(frame, **rows.ROLES).pareto(condition)
    assert list(zip(front[condition], front.accuracy, strict=True)) == sorted(unbeaten)


def test_calibration_by_score_and_by_band():
    swept = sweep(SMALL, **rows.ROLES)
    assert list(swept.calibration()["a"]) == [0, Rational(1, 2), nan, nan]
    assert list(swept.calibration([1, 3, 4])["b"]) == [Rational(1, 2), 1]
    with pytest.raises(ExactProbError, match="must cover all scores"):
        swept.calibration([2, 4])


@given(st.lists(st.floats(-1e6, 1e6, width=32), min_size=6, max_size=6), st.integers(1, 12))
def test_bands_cover_every_score(scores, bins):
    bands = sweep(SMALL.assign(s=scores), **rows.ROLES).calibration(bins).index
    assert bands[0].left <= min(scores) <= max(scores) <= bands[-1].right


def test_plots_show_the_figures():
    swept = sweep(SMALL, **rows.ROLES)
    accuracy = swept.plot().axes[0].lines[0].get_ydata()
    assert list(accuracy[1:-1]) == [float(x) for x in swept.frame.accuracy]
    assert swept.plot_roc().axes[0].lines[0].get_xydata().tolist() == [[1, 1], [0.5, 1], [0, 0]]
    figure = swept.plot_calibration()
    assert list(figure.axes[0].lines[0].get_ydata()[:2]) == [0, 0.5]
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "call",
    [
        lambda: sweep(SMALL, thresholds=0.5, **rows.ROLES),
        lambda: sweep(SMALL, thresholds=[], **rows.ROLES),
        lambda: sweep(SMALL, thresholds=[math.nan], **rows.ROLES),
        lambda: sweep(SMALL.assign(s=math.nan), **rows.ROLES),
        lambda: sweep(SMALL.assign(w=0), **rows.ROLES).best("statistical_parity", within=1),
        lambda: sweep(SMALL, **rows.ROLES).best("parity", within=0.1),
        lambda: sweep(SMALL, **rows.ROLES).best("sufficiency", within="a little"),
        lambda: sweep(SMALL, **rows.ROLES).at({"a": 1}),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(ExactProbError):
        call()
