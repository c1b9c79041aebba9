"""Proof parts and routes, and the notation of papers, keys and quizzes."""

import html
import json
import re

import pytest
from click.testing import CliRunner

from exactprob import ExactProbError
from exactprob.cli import main
from exactprob.exams import Exam

PROOF = "independent(A, B)\npart 4 points, proof\nprove independent(A, not B)"
CLAIMS = "P(A) = 0.3\nP(C) = 0.9\ndecide P(A | C) > 0.25\nfind P(not A)"
ROUTE = "X ~ Exponential(r)\nfind E[X] by definition"
DICE = """D := iid(Die(6))
figure law D_1
find E[D.first(6)]
part choice
find P(D.first(6) > 3)
"""
WHOLE = "P(A, B') = P(A) - P(A, B)\n= P(A) - P(A) P(B)\n= P(A) P(B')"


@pytest.fixture(scope="module")
def exam():
    return Exam(PROOF, ROUTE, DICE)


def test_the_key_has_the_proof_and_the_route_and_the_paper_has_neither(exam):
    paper, key = (exam.latex(solutions=solutions) for solutions in (False, True))
    assert re.search(r"Show that \$A\$ and \$B\^\W?c\W?\$ are independent", paper)
    for words in ("definition of independence", r"\int"):
        assert words in key and words not in paper


def test_a_stored_key_keeps_them(exam, tmp_path):
    (tmp_path / "key.json").write_text(json.dumps(exam.json()))
    assert Exam.from_key(tmp_path).latex(solutions=True) == exam.latex(solutions=True)


def test_a_proof_is_right_or_goes_to_a_person(exam, tmp_path):
    exam.write(tmp_path / "exam", format="markdown")
    answers = {"Ann": WHOLE, "Bo": "P(A, B') = P(A) P(B')", "Cy": "P(A = (", "Di": ""}
    rows = [f'{name},1,"{text}"' for name, text in answers.items()]
    (tmp_path / "class.csv").write_text("\n".join(["student,version,1", *rows]))
    marks = Exam.from_key(tmp_path / "exam").mark(tmp_path / "class.csv")
    ruled = [(m["outcome"], m["note"]) for m in marks.json()["marks"] if m["part"] == "1"]
    assert [outcome for outcome, _ in ruled] == ["right", "flagged", "flagged", "blank"]
    assert "is the claim itself" in ruled[1][1]


@pytest.mark.parametrize(("form", "name"), [("latex", "key-01.tex"), ("markdown", "key-01.md")])
def test_a_key_passes_the_checker(exam, tmp_path, form, name):
    exam.write(tmp_path / "exam", format=form)
    result = CliRunner().invoke(main, ["check", str(tmp_path / "exam" / name)])
    assert result.exit_code == 0, result.output


def test_a_counterexample_is_checked_under_its_own_facts(tmp_path):
    (tmp_path / "key.md").write_text(Exam(CLAIMS).markdown(solutions=True), "utf-8")
    result = CliRunner().invoke(main, ["check", str(tmp_path / "key.md"), "--format", "json"])
    grades = [step["grade"] for step in json.loads(result.stdout)["steps"]]
    assert grades.count("exact") >= 4 and set(grades) <= {"exact", "rounded"}


def _quiz_items(exam):
    return [*exam.moodle().split("<question ")[1:], *exam.qti().split("<item ")[1:]]


def test_every_page_introduces_its_letters_and_shows_no_program(exam):
    printed = [write(solutions=s) for write in (exam.latex, exam.markdown) for s in (False, True)]
    uses = 0
    for page in [*printed, *map(html.unescape, _quiz_items(exam))]:
        page = re.sub(r"(?m)^(%|<!--) exactprob:.*|base64,[^)\"]*", "", page)
        assert not re.search(r"first\W*\(|iid| := |exactprob:", page)
        if use := re.search(r"P\(T\b|E\[T\b", page):
            uses += 1
            assert "be the first time that" in page[: use.start()]
    assert uses >= 7


def test_a_figure_comes_after_the_facts(exam):
    paper = exam.latex()
    assert paper.index("D_{1}, D_{2}") < paper.index(r"\begin{tikzpicture}")


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("part proof\nprove independent(A, B)", "does not always hold"),
        ("P(A) = 1/2\npart proof\nfind P(A)", "takes a `prove` line"),
        ("P(A) = 1/2\npart choice\nprove P(A) < 1", "takes a `find` line"),
        ("P(A) = 1/2\nfind P(not A) by mgf", "complement"),
    ],
)
def test_what_cannot_be_set_is_refused_at_its_line(sheet, message):
    with pytest.raises(ExactProbError, match=message):
        Exam(sheet)
