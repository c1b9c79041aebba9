"""Whole documents, in each format."""

import json
from collections import Counter
from pathlib import Path

import pytest

from exactprob import documents
from exactprob.errors import ExactProbError, ParseError

NOTES = Path(__file__).parent / "notes"
POPULATIONS = r"""
W, B, S, D in {0, 1}
population \overline{\Pi}
P(W = 1, B = 1, S = 1) = 0
population \Sigma = \overline{\Pi} where S = 1
population \Pi = \Sigma where W = 1 or B = 1
A := cases(0 if W = 1, 1 if B = 1)
"""


def saved(folder, name, text):
    path = folder / name
    path.write_bytes(text.encode())
    return path


def alarms(findings):
    return [checked.place.line for checked in findings.steps if checked.is_alarm]


def passed(findings):
    grades = Counter(checked.step.grade for checked in findings.steps)
    return grades["exact"] + grades["rounded"]


@pytest.mark.parametrize(
    ("name", "least", "right", "slip", "line"),
    [
        ("conditioning.tex", 24, "(0.08)(0.99)", "(0.08)(0.9)", 41),
        ("problems.qmd", 17, "0.9 + 0.8 - 0.72 = 98", "0.9 + 0.8 = 170", 30),
        ("homework.txt", 8, "0.15/0.22 ≈ 0.68", "0.15/0.22 ≈ 0.58", 9),
    ],
)
def test_sound_notes_pass_and_one_slip_is_found(tmp_path, name, least, right, slip, line):
    found = documents.check(NOTES / name)
    assert not alarms(found)
    assert passed(found) >= least
    saved(tmp_path, "shorthand.tex", (NOTES / "shorthand.tex").read_text())
    text = (NOTES / name).read_text(encoding="utf-8").replace(right, slip)
    as_windows_saves_it = "\ufeff" + text.replace("\n", "\r\n")
    assert set(alarms(documents.check(saved(tmp_path, name, as_windows_saves_it)))) == {line}


def test_the_course_note_with_no_facts(shared):
    found = documents.check(shared / "reference" / "is_it_fair.txt")
    assert not alarms(found)
    replacing = {given.text for given in found.givens if given.replaces}
    assert replacing == {"P(D = 1 | A = 0) = 0.0040", "P(D = 1 | A = 1) = 0.0105"}


def test_the_course_note_with_its_populations(shared, tmp_path):
    facts = saved(tmp_path, "facts.prob", POPULATIONS)
    found = documents.check(shared / "reference" / "is_it_fair.txt", facts=facts)
    worked = [checked.step for checked in found.steps if 130 < checked.place.line < 170]
    assert not [skipped for skipped in found.skipped if 130 < skipped.place.line < 170]
    assert len(worked) == 31
    assert {step.grade for step in worked[:-1]} == {"exact", "rounded"}
    assert worked[-1].grade == "carried"
    assert worked[-1].text.endswith("0.860")
    assert "0.861" in worked[-1].sentence


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebook_is_reported_by_the_lines_of_its_file(tmp_path, indent):
    cells = [
        {"cell_type": "markdown", "source": ["# Größe\n", "Let $P(A) = 0.3$."]},
        {"cell_type": "code", "source": ["# $1 + 1 = 3$"], "outputs": [], "execution_count": 1},
        {"cell_type": "markdown", "source": ["Then\n", "\n", "$$P(A^c) = 1 - 0.4$$\n", "as said."]},
    ]
    notebook = {"cells": [cell | {"metadata": {}} for cell in cells], "metadata": {}, "nbformat": 4}
    text = json.dumps(notebook | {"nbformat_minor": 4}, indent=indent)
    (line,) = alarms(documents.check(saved(tmp_path, "notes.ipynb", text)))
    assert "1 - 0.4" in text.splitlines()[line - 1]


def test_a_mark_inside_a_display_is_about_its_own_row(tmp_path):
    text = (
        "\\begin{align}\n1/2 + 1/3 &= 2/5 \\\\ % exactprob: wrong\n1/2 + 1/4 &= 2/6\n\\end{align}"
    )
    assert alarms(documents.check(saved(tmp_path, "notes.tex", text))) == [3]


def test_a_sound_step_marked_wrong_is_pointed_out(tmp_path):
    found = documents.check(saved(tmp_path, "notes.tex", "% exactprob: wrong\n$1/2 = 0.5$"))
    assert "no fault was found" in found.skipped[0].why


def test_a_comment_does_not_reach_the_next_problem(tmp_path):
    problem = "$P(A) = 0.5$, $P(B) = 0.2$: $P(A, B) = 0.5 \\cdot 0.2$\n\n"
    text = f"# Problem 1\n<!-- exactprob: independent(A, B) -->\n{problem}# Problem 2\n{problem}"
    found = documents.check(saved(tmp_path, "notes.Rmd", text))
    assert [checked.step.grade for checked in found.steps] == ["exact", "unsupported"]


def test_the_facts_file_gives_way_only_under_a_later_heading(tmp_path):
    facts = saved(tmp_path, "facts.prob", "P(A) = 0.3")
    misquoted = saved(tmp_path, "a.md", "# One\n\n$$P(A) = 0.4$$")
    assert alarms(documents.check(misquoted, facts=facts)) == [3]
    text = "# One\n\n$$P(A^c) = 0.7$$\n\n# Two\n\n$$P(A) = 0.4$$ $$P(A^c) = 0.6$$"
    assert passed(documents.check(saved(tmp_path, "b.md", text), facts=facts)) == 2


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.md", "text\n<!-- exactprob: independent(A, B -->", "a.md:2:28: This ( is never closed"),
        ("a.tex", "% exactprob: P(A) = 2\n$P(A) = 2$", "a.tex:1:14: This fact cannot hold"),
        ("a.ipynb", "[1, 2", "not a Jupyter notebook"),
        ("a.ipynb", "[]", "not a Jupyter notebook"),
        ("a.ipynb", '{"nbformat": 4, "cells": [{"cell_type": "", "source": ""}]}', "not a Jupyter"),
        ("a.pdf", "", "Give a .tex"),
    ],
)
def test_bad_input(tmp_path, name, text, words):
    with pytest.raises(ExactProbError) as raised:
        documents.check(saved(tmp_path, name, text))
    assert words in str(raised.value)


def test_a_file_beyond_the_limit_is_refused(tmp_path):
    with pytest.raises(ParseError, match="limit"):
        documents.check(saved(tmp_path, "huge.md", "$1 = 1$\n" * 1_500_000))
