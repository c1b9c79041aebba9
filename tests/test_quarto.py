"""Quarto renders the example lecture, and the Markdown that worksheets and exams give."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from exactprob.exams import Exam

QUESTION = """
title R&D at 5% <café>
P(A) = 0.3
P(B | A) = 0.8
P(B | not A) = 0.1
figure tree A, B blank
part choice
find P(A | B)
"""


def test_quarto_renders_to_html_and_pdf(program, tmp_path):
    pytest.importorskip("ipykernel", reason='needs ipykernel: pip install "exactprob[notebooks]"')
    pytest.importorskip("yaml", reason='needs PyYAML: pip install "exactprob[notebooks]"')
    quarto, pdftotext = program("quarto"), program("pdftotext")

    def run(*command):
        environment = os.environ | {"QUARTO_PYTHON": sys.executable}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stderr[-2000:]
        return done.stdout

    shutil.copy(Path(__file__).parents[1] / "notebooks/lecture.qmd", tmp_path)
    offline = ("-M", "latex-auto-install:false")
    run(quarto, "render", "lecture.qmd", "--no-execute-daemon", *offline)
    page = (tmp_path / "lecture.html").read_text("utf-8")
    assert page.count("<img") == 2 and r"\frac{18}{67}" in page
    assert "27%" in run(pdftotext, "lecture.pdf", "-")

    (tmp_path / "key.md").write_text(Exam(QUESTION).markdown(solutions=True), "utf-8")
    run(quarto, "render", "key.md", "--to", "html")
    page = (tmp_path / "key.html").read_text("utf-8")
    assert "R&amp;D at 5% &lt;café&gt;" in page and 'alt="Tree of A, B"' in page
    run(quarto, "render", "key.md", "--to", "pdf", "--pdf-engine", "pdflatex", *offline)
    assert "image" in run(program("pdfimages"), "-list", "key.pdf")
