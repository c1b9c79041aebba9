"""Hand calculations in the notations of real lecture notes, each with its known grades."""

import json
from pathlib import Path

import pytest
import sympy

from exactprob import Population

CASES = json.loads((Path(__file__).parents[1] / "cases" / "working.json").read_text("utf-8"))
NAMES = {
    "transposed-conditional": "transposed conditional",
    "base-rate-neglect": "neglected base rate",
    "union-without-intersection": "union without the intersection",
    "complement-of-condition": "complemented condition",
    "replacement-confused": "replacement confused",
    "variance-of-sum-drops-covariance": "variance of a sum",
    "expectation-of-function": "function of the mean",
    "arithmetic-slip": "arithmetic slip",
    "misquoted-given": "misquoted given",
    "binomial-coefficient-omitted": "binomial coefficient left out",
    "rate-and-mean-confused": "rate and mean confused",
    "sign-slip": "sign slip",
    "errors-cancel": "variance of a difference",
    "false-step-right-answer": "arithmetic slip",
    "conditional-independence-assumed": "assumed independence",
    "prior-not-given": "neglected base rate",
    None: None,
}


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_each_step_gets_its_grade(case):
    report = Population(*case["facts"], macros=case["macros"]).check(case["working"])
    assert [step.grade for step in report.steps] == case["grades"]
    assert report.correct == case["correct"]
    assert report.mistake == NAMES[case["mistake"]]
    if case["value"] is None:
        assert report.value is None
    else:
        assert sympy.simplify((report.value - sympy.S(case["value"])).doit()) == 0
