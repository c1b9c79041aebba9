"""A Derivation as its user holds it."""

import dataclasses
import json
import pickle
import re
import subprocess

import pytest
import sympy

from exactprob import P, Population, Undetermined, events, latex, set_style

TEST = "P(ill) = 0.02", "P(+ | ill) = 0.9", "P(+ | not ill) = 0.05"


def test_it_is_immutable_and_pickles():
    steps = Population(*TEST).derive("P(ill | +)")
    with pytest.raises(dataclasses.FrozenInstanceError):
        steps.value = 1
    copy = pickle.loads(pickle.dumps(steps))
    assert (str(copy), copy.verify()) == (str(steps), True)


def test_values_and_conditions_are_in_the_callers_symbols():
    p = sympy.Symbol("p", positive=True)
    (a,) = events("A B")[:1]
    steps = Population(P(a) == p).derive(P(~a))
    assert steps.value == 1 - p
    assert (p <= 1) in steps.conditions
    assert steps.verify()


def test_its_formula_can_be_asked_again():
    test = Population(*TEST)
    steps = test.derive("P(ill | +)")
    assert test.value(steps.formula) == steps.value == sympy.Rational(18, 67)


def test_an_undetermined_question_has_no_working():
    with pytest.raises(Undetermined):
        Population("P(A) = 0.3", "P(B) = 0.5").derive("P(A, B)")


def test_json_and_rich_display():
    steps = Population(*TEST).derive("P(ill | +)")
    record = json.loads(json.dumps(steps.json()))
    assert (record["value"], record["worked"]) == ("18/67", True)
    assert record["steps"][0]["rule"] == "total probability"
    assert steps._repr_markdown_() == steps.markdown()
    assert steps._repr_latex_() == steps.latex() == latex(steps)


def test_beamer_reveals_one_line_more_on_each_slide(program, tmp_path):
    facts = "X in {0, 1}", "P(X = 1) = p", "`R&D` := cases(0 if X = 0, 1 if X = 1)"
    steps = Population(*facts).derive("P(`R&D` = 0)")
    body = steps.latex(reveal=True)
    slides = max(map(int, re.findall(r"\\uncover<(\d+)->", body)))
    source = r"\documentclass{beamer}\begin{document}\begin{frame}%s\end{frame}\end{document}"
    (tmp_path / "talk.tex").write_text(source % f"\n{body}\n", "utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "talk.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300).stdout.decode()
    assert slides >= 3
    assert f"({slides} pages" in log


def test_a_step_that_takes_several_rows_is_revealed_at_once():
    steps = Population("P(A) = 0.1", "P(B) = 0.2", "P(C) = 0.3", "independent(A, B, C)")
    with set_style(width=50):
        lines = steps.derive("P(at_least(2, A, B, C))").latex(reveal=True).split("\n")
    rows = [line for line in lines if "&" in line]
    slides = [int(re.search(r"uncover<(\d+)->", row)[1]) for row in rows]
    opening = [at for at, row in enumerate(rows) if at == 0 or re.search("{}(=|.approx)", row)]
    assert len(opening) < len(rows)
    assert [slides[at] for at in opening] == list(range(1, max(slides) + 1))
