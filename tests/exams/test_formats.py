import csv
import html
import io
import json
import re
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import sympy
from click.testing import CliRunner

from exactprob import ExactProbError, worksheet
from exactprob.cli import main
from exactprob.exams import Exam
from exactprob.printing.records import sympy_string
from tests.exams.sheets import AWKWARD, BANK, EVERY_KIND, SCREENING
from tests.typesetting import parse_in_katex

NAME = r"=Zoë & Ünal_1 #2 <b>]]> 5% $x$ \input{a}"
QTI = {"": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"}


@pytest.fixture(scope="module")
def bank():
    return Exam(*BANK, EVERY_KIND, AWKWARD, versions=2, seed=5, title="Mid-term & more")


def _typed(value):
    return (
        str(value) if isinstance(value, str) or (value.is_Integer and value > 0) else f"({value})"
    )


def test_each_answer_equals_a_fresh_solve_of_the_sheet_with_its_numbers(bank):
    compared = 0
    for path, question in zip(BANK, bank.versions[1].questions, strict=False):
        lines = Path(path).read_text("utf-8").splitlines()
        text = "\n".join(
            line
            for line in lines
            if not line.startswith(("vary", "text", "title", "part ", "hide", "require"))
        )
        for name, value in question.parameters.items():
            text = re.sub(rf"(?<![\w.]){name}(?!\w)", _typed(value), text)
        results = [r for r in worksheet.solve(text) if r.kind in ("answers", "verdicts", "bounds")]
        for part, result in zip(question.parts, results, strict=True):
            if part.kind in ("numeric", "choice", "formula"):
                assert sympy.simplify(part.value - result.outcome.value) == 0
                compared += 1
    assert compared > 20


@pytest.mark.parametrize("form", ["latex", "markdown"])
def test_every_key_passes_our_own_check(bank, tmp_path, form):
    (key,) = [path for path in bank.write(tmp_path / "exam", format=form) if path.stem == "key-01"]
    run = CliRunner().invoke(main, ["check", str(key), "--format", "json"])
    assert run.exit_code == 0, run.output
    grades = [step["grade"] for step in json.loads(run.stdout)["steps"]]
    assert grades.count("exact") > 80
    assert "unsupported" not in grades


@pytest.mark.parametrize("solutions", [False, True])
def test_latex_compiles_with_no_overfull_line_and_keeps_text(bank, program, tmp_path, solutions):
    (tmp_path / "exam.tex").write_text(bank.latex(solutions=solutions), "utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "exam.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1500:]
    assert "Overfull" not in run.stdout
    command = [program("pdftotext"), "exam.pdf", "-"]
    text = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8").stdout
    assert f"{NAME} pays $5" in " ".join(text.split())
    assert ("Solution" in text) == solutions


def test_a_paper_gives_nothing_away(bank):
    for paper in (bank.latex(), bank.markdown()):
        assert not re.search("CorrectChoice|Solution|{solution}|exactprob:", paper)


def test_markdown_maths_parses(bank, program):
    parse_in_katex(program, [bank.markdown(solutions=True).partition("\n---\n")[2]])


def test_moodle_reads_back_with_its_answers():
    exam = Exam(EVERY_KIND, AWKWARD)
    quiz = ElementTree.fromstring(exam.moodle())
    questions = [q for q in quiz if q.get("type") != "category"]
    right = [(q.get("type"), q.findtext("answer[@fraction='100']/text")) for q in questions]
    assert right == [
        ("numerical", "0.31"),
        ("numerical", "0.774193548387097"),
        ("multichoice", '<p><span class="math inline">\\(0.37\\)</span></p>\n'),
        ("numerical", "0.2"),
        ("numerical", "0.3"),
        ("truefalse", "false"),
        ("essay", None),
        ("multichoice", "<p>Step 2</p>\n"),
        ("numerical", "0.125"),
    ]
    text = questions[-1].findtext("questiontext/text")
    assert "<b>" not in text
    assert f"{NAME} pays $5" in html.unescape(text)
    assert r"\(P(A) = {0.25} &lt; 1\)" in text


def test_qti_reads_back_with_its_answers(tmp_path):
    exam = Exam(SCREENING, EVERY_KIND, AWKWARD, versions=3)
    exam.write(tmp_path / "out", format="qti")
    with zipfile.ZipFile(tmp_path / "out" / "qti.zip") as package:
        manifest = ElementTree.fromstring(package.read("imsmanifest.xml"))
        root = ElementTree.fromstring(package.read(manifest.find(".//{*}file").get("href")))
    groups = root.findall("assessment/section/section", QTI)
    for item, version in zip(groups[0].findall("item", QTI), exam.versions, strict=True):
        right = item.findtext(".//respcondition[setvar]/conditionvar/varequal", namespaces=QTI)
        shown = item.findtext(f".//response_label[@ident='{right}']//mattext", namespaces=QTI)
        value = float(re.search(r"\d\.\d+", shown)[0])
        assert value == pytest.approx(float(version.parts["1"].value), rel=1e-3)
    ends = [float(groups[2].findtext(f".//{tag}", namespaces=QTI)) for tag in ("vargte", "varlte")]
    assert ends == pytest.approx([24 / 31 - 5e-4, 24 / 31 + 5e-4], abs=1e-12)
    assert NAME in html.unescape(groups[-1].findtext(".//mattext", namespaces=QTI))


def test_the_csv_of_answers_holds_no_formula(tmp_path):
    exam = Exam("Var(X) = 2\nCov(X, Y) = -1/2\nfind Cov(X, Y)\nfind Cov(X, 2Y)")
    exam.write(tmp_path / "out", format="json")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out" / "answers.csv").read_text())))
    assert [(row["answer"], row["decimal"]) for row in rows] == [("'-1/2", "-0.5"), ("-1", "-1")]
    assert sympy_string(exam.versions[0].parts["1a"].value) == "-1/2"


def test_a_folder_is_replaced_whole_or_left_alone(tmp_path, monkeypatch):
    def contents():
        return {path.name: path.read_bytes() for path in out.iterdir()}

    out, small = tmp_path / "out", Exam(SCREENING, versions=1)
    Exam(SCREENING, versions=3).write(out)
    small.write(out)
    before = contents()
    assert sorted(before)[1:] == ["answers.csv", "exam-01.tex", "key-01.tex", "key.json"]
    with monkeypatch.context() as patched:
        patched.setattr(Path, "write_bytes", lambda *_: (_ for _ in ()).throw(OSError(28, "full")))
        with pytest.raises(ExactProbError, match="full"):
            small.write(out, format="moodle")
    assert contents() == before
    (out / "exam-01.tex").write_text("my own edits")
    with pytest.raises(ExactProbError, match=r"exam-01\.tex"):
        small.write(out)
    assert contents() == before | {"exam-01.tex": b"my own edits"}
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
