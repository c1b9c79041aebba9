"""Audits of rows, against plain counting, fairlearn and published figures."""

import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, nan, symbols

from exactprob.errors import ExactProbError
from exactprob.fairness import audit
from exactprob.readers import csv
from tests.fairness import rows

SMALL = pd.DataFrame(
    {"g": list("aaaabbbb"), "y": [1, 1, 0, 0, 1, 0, 0, 0], "h": [1, 0, 1, 0, 1, 1, 1, 0]}
)
NAMED = {"group": "g", "outcome": "y", "prediction": "h"}


def exact(value):
    return nan if value is None else Rational(value)


@given(rows.frames(), st.integers(-1, 3))
def test_rates_and_gaps_are_those_of_plain_counting(frame, threshold):
    found = audit(frame, threshold=threshold, **rows.ROLES)
    groups = rows.decided(frame, dict.fromkeys(frame.g, threshold))
    assert found.rates.to_dict("index") == {
        g: {name: exact(rows.rate(name, own)) for name in rows.DEFINITIONS}
        for g, own in groups.items()
    }
    assert found.gaps == {name: exact(rows.gap(name, groups)) for name in rows.COMPARED}


@given(rows.frames(st.integers(1, 9)))
def test_audits_agree_with_fairlearn_where_all_rates_are_defined(frame):
    metrics = pytest.importorskip("fairlearn.metrics")
    every_cell = [(g, y, s, 1) for g in set(frame.g) for y in (0, 1) for s in (0, 3)]
    frame = pd.concat([frame, pd.DataFrame(sorted(every_cell), columns=frame.columns)])
    found = audit(frame, threshold=1, **rows.ROLES)
    y, h, g, w = frame.y.to_numpy(), (frame.s > 1).to_numpy(int), list(frame.g), list(frame.w)
    for ours, theirs in (
        (found.gaps["statistical_parity"], metrics.demographic_parity_difference),
        (found.ratios["statistical_parity"], metrics.demographic_parity_ratio),
        (found.gaps["equalized_odds"], metrics.equalized_odds_difference),
        (found.ratios["equalized_odds"], metrics.equalized_odds_ratio),
    ):
        assert float(ours) == pytest.approx(theirs(y, h, sensitive_features=g, sample_weight=w))


@given(rows.frames())
def test_a_file_read_in_parts_gives_the_audit_of_the_frame(tmp_path, monkeypatch, frame):
    monkeypatch.setattr(csv, "ROWS_AT_A_TIME", 7)
    frame.to_csv(tmp_path / "rows.csv")
    of_file = audit(tmp_path / "rows.csv", threshold=1, **rows.ROLES)
    assert of_file.json() == audit(frame, threshold=1, **rows.ROLES).json()


def test_compas(shared):
    found = audit(
        shared / "data" / "compas.csv",
        group="race",
        outcome="two_year_recid",
        score="decile_score",
        threshold=4,
        weight="count",
    ).among("African-American", "Caucasian")
    assert [str(found.rate(name, g)) for g in found.groups for name in ("fpr", "fnr", "ppv")] == [
        *("161/359", "532/1901", "1369/2174"),
        *("349/1488", "461/966", "505/854"),
    ]
    assert found.ratios["statistical_parity"] == Rational(263032, 444583)


def test_berkeley(shared):
    path = shared / "data" / "berkeley.csv"
    roles = {"group": "gender", "prediction": "admit", "positive": "Admitted"}
    found = audit(path, weight="count", stratum="dept", **roles)
    assert list(found.rates["selection_rate"]) == [Rational(557, 1835), Rational(1198, 2691)]
    (reversal,) = found.reversals
    assert (reversal.ahead, reversal.strata, reversal.complete) == ("Male", tuple("ABDF"), False)
    assert "give it as the weight" in audit(path, **roles).notes[0]


def test_a_complete_reversal_and_a_stratum_without_one_group():
    counts = {
        "g": list("aabbaabba"),
        "z": list("xxxxyyyyz"),
        "h": [1, 0, 1, 0, 1, 0, 1, 0, 1],
        "w": [8, 2, 1, 0, 0, 1, 2, 8, 1],
    }
    found = audit(counts, group="g", prediction="h", weight="w", stratum="z")
    assert [(r.ahead, r.compared, r.complete) for r in found.reversals] == [("a", ("x", "y"), True)]
    assert found.gaps["conditional_statistical_parity"] is nan
    assert "Group b has no members where z is z" in found.notes[0]


def test_confusion_matrices_and_expected_loss():
    found, half, c = audit(SMALL, **NAMED), Rational(1, 2), symbols("c")
    assert found.confusion("b").to_numpy().tolist() == [[1, 2], [0, 1]]
    assert found.confusion("b", normalize="row").loc[0, 1] == Rational(2, 3)
    assert found.confusion("b", normalize="column").loc[1, 1] == Rational(1, 3)
    assert found.confusion("b", normalize="total").loc[0, 1] == half
    assert found.expected_loss(fp=0.1, fn=c) == Rational(3, 80) + c / 8
    assert found.expected_loss("b", fp="1/2") == half / 2


def test_columns_may_be_arrays_and_labels_may_differ_between_columns():
    expected = audit(SMALL, **NAMED).gaps
    words = SMALL.y.map({1: "Yes", 0: "No"})
    assert (
        audit(None, group=list(SMALL.g), outcome=SMALL.y, prediction=SMALL.h > 0).gaps == expected
    )
    assert audit(SMALL, **NAMED | {"outcome": words}, positive="yes").gaps == expected
    assert audit(SMALL.convert_dtypes().astype({"g": "category"}), **NAMED).gaps == expected


def test_32_bit_weights_are_read_as_they_print():
    found = audit(SMALL, **NAMED, weight=np.float32([0.1, 0.9] * 4))
    assert found.rate("tpr", "a") == Rational(1, 10)


def test_several_negative_labels_are_reported():
    frame = SMALL.assign(h=["High", "Low", "Medium", "Low", "High", "High", "High", "Low"])
    assert "negative: Low and Medium" in audit(frame, **NAMED, positive="High").notes[0]
    both = audit(frame, **NAMED, positive=["High", "Medium"])
    assert both.gaps == audit(SMALL, **NAMED).gaps


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"group": "G"}, "Did you mean g"),
        ({"group": ["G", "H"]}, "no column 'G'"),
        ({"group": None}, "must be one column"),
        ({"prediction": None}, "in one way"),
        ({"threshold": 1}, "in one way"),
        ({"prediction": [1, 0]}, "2 values, but there are 8 rows"),
        ({"prediction": np.ones((8, 2))}, "shape"),
        ({"prediction": np.linspace(0, 1, 8), "positive": 1}, "look like scores"),
        ({"prediction": None, "score": "g", "threshold": 1}, "no number in rows"),
        ({"prediction": None, "score": "h", "threshold": "high"}, "not a number"),
        ({"weight": [1, -1] * 4}, "cannot be negative"),
        ({"weight": [np.pi] * 8}, "exact value is unknown"),
        ({"weight": "g"}, "must be a number"),
        ({"positive": []}, "a label or a list"),
        ({"group": [("a", None), ("b", 1)] * 4}, "4 missing values"),
        ({"positive": 2}, "never has the positive label"),
        ({"data": SMALL[:0]}, "no rows"),
        ({"data": 5}, "cannot be audited"),
    ],
)
def test_bad_input_says_what_to_do(changes, words):
    with pytest.raises(ExactProbError, match=words):
        audit(**{"data": SMALL} | NAMED | changes)


def test_an_audit_pickles_and_cannot_be_changed():
    found = audit(SMALL, **NAMED)
    found.gaps.clear()
    assert pickle.loads(pickle.dumps(found)).json() == found.json()
    assert found.json()["gaps"]["statistical_parity"] == "1/4"


def test_names_stay_text_in_latex_and_markdown(tmp_path, program):
    frame = SMALL.assign(g=SMALL.g.map({"a": "R&D_50% $", "b": r"[x] | \stop"}), z=[0, 1] * 4)
    found = audit(frame, **NAMED, stratum="z")
    assert r"\[x\] \| \\stop" in found.markdown()
    packages = r"\documentclass{article}\usepackage{amsmath,booktabs}"
    (tmp_path / "a.tex").write_text(
        f"{packages}\\begin{{document}}\n{found.latex()}\n\\end{{document}}", encoding="utf-8"
    )
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Overfull" not in done.stdout


def test_confusion_matrices_are_drawn():
    figure = audit(SMALL, **NAMED).plot()
    assert [text.get_text() for text in figure.axes[1].texts] == ["1", "2", "0", "1"]
