"""The cases on which other fairness libraries have been reported to go wrong."""

import json
from pathlib import Path

import pandas as pd
import pytest
from sympy import Rational, nan

from exactprob.errors import ExactProbError
from exactprob.fairness import audit, sweep

FILE = Path(__file__).parents[1] / "cases" / "fairness_pitfalls.json"
CASES = {case["id"]: case for case in json.loads(FILE.read_text(encoding="utf-8"))}


def audited(columns, **options):
    return audit(pd.DataFrame(columns), **{name: name for name in columns} | options)


def says(found, words):
    return words in " ".join(found.notes) and words in " ".join(str(found).split())


def fpit_01(columns, expected):
    assert audited(columns, positive="yes").gaps["statistical_parity"] == Rational(expected)
    for guess in ({}, {"positive": 1}):
        with pytest.raises(ExactProbError, match='positive="yes"'):
            audited(columns, **guess)


def fpit_02(columns, expected):
    with pytest.raises(ExactProbError, match="labels 1 and 2, so the positive one must be named"):
        audited(columns)
    assert audited(columns, positive=2).rate("selection_rate", "a") == Rational(3, 4)
    assert audited(columns, positive=1).rate("selection_rate", "a") == Rational(1, 4)


def fpit_04(columns, expected):
    found = audited(columns)
    assert found.rates.loc["b", "tpr"] is found.gaps["equal_opportunity"] is nan
    assert says(found, "Group b has no actual positives")


def fpit_06(columns, expected):
    found = audited(columns)
    assert (found.ratios["statistical_parity"], found.gaps["statistical_parity"]) == (nan, 0)
    assert says(found, "selection rate is 0 in every group")


def fpit_07(columns, expected):
    with pytest.raises(ExactProbError, match="group has 1 missing value, in row 6"):
        audited(columns)
    assert says(audited(columns, drop_missing=True), "1 row was left out")


def fpit_08(columns, expected):
    with pytest.raises(ExactProbError, match="prediction has 2 missing values, in rows 6 and 7"):
        audited(columns)


def fpit_10(columns, expected):
    found = audited(columns)
    assert found.gaps["statistical_parity"] is nan
    assert says(found, "Group c has a total weight of 0")
    assert says(found, "Among the other 2 groups, the gap in the selection rate is 0")


def fpit_11(columns, expected):
    assert str(tuple(audited(columns, positive=1).confusion().to_numpy().flat)) == expected


def fpit_12(columns, expected):
    series = {name: pd.Series(values) for name, values in columns.items()}
    series["prediction"].index = [3, 4, 5, 0, 1, 2]
    with pytest.raises(ExactProbError, match="index of prediction differs"):
        audit(series, **{name: name for name in series})
    with pytest.raises(ExactProbError, match="index of prediction differs"):
        audited(columns, prediction=series["prediction"])


def fpit_13(columns, expected):
    frame = pd.DataFrame(columns)
    frame[["sex", "age"]] = columns["group"]
    for group in ("group", ["sex", "age"]):
        found = audit(frame, group=group, outcome="outcome", prediction="prediction")
        assert found.gaps["statistical_parity"] == Rational(5, 12)
        assert found.rates.loc[("f", "old"), "selection_rate"] == Rational(1, 2)
        assert says(found, "(m, old) has no rows")


def fpit_14(columns, expected):
    for inclusive, difference in ((True, expected), (False, "-1/4")):
        a, b = audited(columns, threshold=0.6, inclusive=inclusive).rates["selection_rate"]
        assert a - b == Rational(difference)


def fpit_16(columns, expected):
    found = audited(columns)
    assert found.ratios["statistical_parity"] == Rational(expected)
    assert "four-fifths rule is met" in str(found)


@pytest.mark.parametrize("name", CASES)
def test_pitfall(name):
    globals()[name.replace("-", "_")](CASES[name]["columns"], CASES[name]["expected"])


def test_what_would_mislead_is_said_beside_the_figures():
    rows = {"g": list("aabb"), "y": [0, 1, 0, 1], "s": [1, 2, 3, 4], "count": [5, 1, 1, 5]}
    swept = sweep(rows, group="g", outcome="y", score="s")
    report = str(swept.at(2))
    assert report.count("counted once") == 1 and report.index("counted once") < report.index("TP")
    assert "counted once" in repr(swept)
    assert "This selects everyone" in repr(swept.best("statistical_parity", within=0))
