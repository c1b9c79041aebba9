"""A report says what was not checked, and one step's failure costs no other."""

import json

import pytest

from exactprob import checking, documents
from exactprob.algebra import deadline
from exactprob.documents.budget import Budget

HOMEWORK = """One voter in five is young, and half of the young vote early.

(a) $P(Y) = 1/5 + 1/2 = 0.7$

(b) $P(E) = 0.2 \\times 0.2 = 0.04$
"""


def test_a_result_from_unread_data_is_not_passed_off_as_checked(check):
    found = check(HOMEWORK)
    assert [skipped.place.line for skipped in found.skipped] == [3, 5]
    assert [given["result"] for given in found.json()["givens"]] == [True, True]
    assert "Unchecked results: 2. Only their arithmetic was checked" in found.summary
    assert "--facts" in found.summary


def test_unsupported_steps_are_counted_and_listed_on_request(check):
    found = check(r"$$P(A \cup B) = P(A) + P(B)$$")
    assert found.text().startswith("No step was checked")
    assert "Unsupported steps: 1" in found.text()
    assert "unsupported: P(A or B)" in found.text(unsupported=True)


def test_a_slip_in_letters_may_be_on_purpose(check):
    found = check("<!-- exactprob: wrong -->\n$$V = g(u)(u - 1) = g(u)u + g(u)$$")
    assert [step.grade for step in found.steps] == ["wrong on purpose"]


def test_a_file_whose_time_is_spent_lists_the_rest(check, monkeypatch):
    monkeypatch.setattr(Budget, "_used", 1)
    found = check("$1 + 1 = 2$ and $P(A) + P(A^c) = 1$")
    assert ["--time-limit" in skipped.why for skipped in found.skipped] == [True, True]


@pytest.mark.parametrize(
    ("error", "words"), [(KeyError(), "fault in exactprob"), (deadline.expired(), "--time-limit")]
)
def test_a_step_that_fails_is_skipped_alone(tmp_path, monkeypatch, error, words):
    grade = checking.grade

    def failing(chains, *arguments, **options):
        if any(node.mentions for node in chains[0].expressions):
            raise error
        return grade(chains, *arguments, **options)

    monkeypatch.setattr(checking, "grade", failing)
    path = tmp_path / "notes.md"
    path.write_text("$$P(A) + P(B) = 1/2 + 1/3 = 2/5$$\n\n$$3 \\cdot 4 = 12$$")
    found = documents.check(path)
    assert [step.grade for step in found.steps] == ["wrong", "exact"]
    (skipped,) = found.skipped
    assert words in skipped.why


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\\def\\a{\\a\\a}\n$\\a = 1$", "The macro"),
        ("$" + "(" * 10_000 + ")" * 10_000 + " = 1$", "limit of 50 levels"),
        ("$9^{9^{9^9}} = 1$", "limit"),
    ],
    ids=["macro", "nesting", "tower"],
)
def test_maths_beyond_a_limit_costs_only_itself(check, text, words):
    found = check(f"{text}\n\n$1/2 + 1/2 = 1$", "notes.tex")
    assert [words in skipped.why for skipped in found.skipped] == [True]
    assert [step.grade for step in found.steps] == ["exact"]


def test_a_notebook_is_cited_by_the_lines_of_its_file(check):
    cell = {"cell_type": "markdown", "metadata": {}, "source": ["Let $c = 4$.\n", "So $2c = 8$."]}
    text = json.dumps(
        {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1
    )
    found = check(text, "notes.ipynb")
    assert f"by line {found.givens[0].place.line}." in found.steps[0].step.sentence
