"""released-key.json was written by an earlier release, and must never be written again."""

import json
import pickle
from pathlib import Path

import pytest
import sympy

from exactprob import ExactProbError
from exactprob.algebra.normal import Phi
from exactprob.exams import Exam
from exactprob.exams.stored.exact_values import read_value
from exactprob.printing.records import sympy_string
from tests.exams.sheets import EVERY_KIND, SCREENING

RELEASED = Path(__file__).parents[1] / "cases" / "released-key.json"
PRINTED = ("label", "kind", "points", "prompt", "value", "options", "answer", "distractors")


def _parts(key):
    return [p for version in key["versions"] for q in version["questions"] for p in q["parts"]]


def _opened(tmp_path, key):
    (tmp_path / "key.json").write_text(json.dumps(key))
    return Exam.from_key(tmp_path)


def _edited(label, **changes):
    key = json.loads(RELEASED.read_text("utf-8"))
    next(part for part in _parts(key) if part["label"] == label).update(changes)
    return key


def test_a_released_key_opens_as_it_was_printed_with_no_search_for_mistakes(monkeypatch):
    for module in ("distractors", "faults"):
        monkeypatch.delattr(f"exactprob.exams.setting.{module}.wrong_answers")
    exam = pickle.loads(pickle.dumps(Exam.from_key(RELEASED)))
    stored = _parts(json.loads(RELEASED.read_text("utf-8")))
    for before, now in zip(stored, _parts(exam.json()), strict=True):
        assert [now.get(field) for field in PRINTED] == [before.get(field) for field in PRINTED]


def test_a_new_key_opens_whole(tmp_path):
    exam = Exam(EVERY_KIND, SCREENING.replace("choice", "faulty-step"), versions=4)
    again = _opened(tmp_path, exam.json())
    assert again.json() == exam.json()
    assert again.latex(solutions=True) == exam.latex(solutions=True)


def test_an_answer_is_confirmed_by_its_value_and_points_are_the_keys(tmp_path):
    key = _edited("1f", value="q/2 - q/5", points=2.5)
    part = _opened(tmp_path, key).versions[0].parts["1f"]
    assert (part.value, part.points) == (3 * sympy.Symbol("q") / 10, 2.5)


def test_a_formula_may_have_gained_its_cases(tmp_path):
    key = Exam("T ~ Exponential(2)\nfind P(T > t)").json()
    _parts(key)[0]["value"] = "exp(-2*t)"
    assert _opened(tmp_path, key).versions[0].parts["1"].value.has(sympy.Piecewise)
    for wrong in ("exp(-3*t)", "1"):
        _parts(key)[0]["value"] = wrong
        with pytest.raises(ExactProbError, match="not what its worksheet gives"):
            _opened(tmp_path, key)


@pytest.mark.parametrize(
    ("label", "changes"),
    [
        ("1a", {"value": "32/100"}),
        ("1a", {"kind": "choice"}),
        ("1a", {"distractors": [{"value": "62/200", "mistake": "", "feedback": ""}]}),
        ("1c", {"answer": "Z"}),
        ("1c", {"options": {"A": "0.371"}}),
        ("1d", {"high": "1/3"}),
        ("1e", {"value": "True"}),
        ("1f", {"value": "3*q**2/10"}),
        ("1g", {"value": "1"}),
        ("1g", {"prompt": "P(A) = 0.3   # step 1"}),
        ("1g", {"prompt": "P(A = ("}),
    ],
)
def test_a_wrong_answer_in_a_key_is_refused(tmp_path, label, changes):
    with pytest.raises(ExactProbError, match=f"version 1, the key's answer to {label} is not"):
        _opened(tmp_path, _edited(label, **changes))


@pytest.mark.parametrize(
    "changes",
    [
        {"value": "open('made', 'w')"},
        {"value": 'exp(\'open("made", "w")\')'},
        {"value": "(1).real"},
        {"value": 3},
        {"points": "many"},
        {"distractors": None},
    ],
)
def test_what_is_no_value_is_refused_and_not_run(tmp_path, monkeypatch, changes):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ExactProbError, match="not an exam's key"):
        _opened(tmp_path, _edited("1a", **changes))
    assert not (tmp_path / "made").exists()


x, n, lam = sympy.symbols("x n lambda")


@pytest.mark.parametrize(
    "value",
    [
        sympy.Rational(7, 10) ** 6000,
        -sympy.oo,
        1 - Phi(sympy.Rational(1, 2)),
        sympy.binomial(n, 2) * sympy.exp(-lam) * sympy.E / sympy.sqrt(sympy.pi),
        sympy.Piecewise((x, (x > 0) & (x <= 1) | sympy.Eq(n, 2)), (sympy.Max(x, n), True)),
        sympy.Sum(1 / x**2, (x, 1, n)) + sympy.zeta(3) + sympy.floor(x),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_read_back(value):
    assert read_value(sympy_string(value), ["x", "n", "lambda"]) == value
