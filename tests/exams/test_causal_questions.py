"""A causal question, from its sheet through a stored key to the marks."""

import csv
from fractions import Fraction

import pytest

from exactprob.exams import Exam

SHEET = """
graph Z -> X, Z -> Y, X -> Y
X, Y, Z in {0, 1}
P(Z = 1) = 0.5
P(X = 1 | Z) = 0.2 + 0.6 Z
P(Y = 1 | X, Z) = 0.6 + 0.3 X - 0.5 Z
find P(Y = 1 | do(X = 1))
find P(Y = 1 | do(X = 1)) - P(Y = 1 | do(X = 0))
decide independent(X, Y | Z)
part faulty-step
find P(Y = 1 | do(X = 0))
part written
text What should be adjusted for?
adjust X -> Y
"""
ADJUSTED = r"P(Y=1 \mid \text{do}(X=1)) = \sum_z P(Y=1 | X=1, z) P(z) = 0.9 * 0.5 + 0.4 * 0.5"


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    folder = tmp_path_factory.mktemp("causes") / "exam"
    Exam(SHEET).write(folder, format="json")
    return Exam.from_key(folder / "key.json")


def test_seeing_gets_its_feedback_in_a_quiz(exam):
    wrong = exam.versions[0].parts["1a"].distractors[0]
    assert (wrong.mistake, wrong.value) == ("seeing for doing", Fraction(1, 2))
    assert "X ← Z → Y" in exam.moodle()


def test_answers_are_marked_and_followed_through(exam, tmp_path):
    rows = [
        ["student", "version", "1a", "1b", "1c"],
        ["ana", 1, ADJUSTED, "E[Y_{X=1} - Y_{X=0}] = 0.3", "false"],
        ["ben", 1, "P(Y=1 | do(X=1)) = P(Y=1 | X=1) = 0.5", "0.15", "true"],
    ]
    with open(tmp_path / "class.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    marks = [m for m in exam.mark(tmp_path / "class.csv").marks if m.part in rows[0]]
    assert [m.outcome for m in marks] == ["right"] * 3 + ["wrong"] * 3
    assert marks[3].mistake == "seeing for doing" and marks[4].follows_through
