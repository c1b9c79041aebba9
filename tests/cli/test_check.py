"""`exactprob check`, and its example in the manual."""

import json
import re
from pathlib import Path

from click.testing import CliRunner

from exactprob.cli import main

ROOT = Path(__file__).parents[2]


def test_the_example_in_the_manual(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "documents.md").read_text(encoding="utf-8")
    notes, console = re.findall(r"```(?:markdown|console)\n(.*?)```", page, re.S)
    monkeypatch.chdir(tmp_path)
    Path("notes.md").write_text(notes, encoding="utf-8")
    result = CliRunner().invoke(main, ["check", "notes.md"])
    assert result.exit_code == 1
    for shown, printed in zip(console.splitlines()[1:], result.output.splitlines(), strict=True):
        assert printed.startswith(shown.removesuffix("..."))


def test_json_from_standard_input():
    notes = "$P(A) = 1/3$\n\n$P(A^c) \\approx 0.67$ and $\\foo = 2$"
    result = CliRunner().invoke(main, ["check", "-", "--format", "json"], input=notes)
    report = json.loads(result.stdout)
    assert result.exit_code == 0
    assert [(s["line"], s["grade"], s["value"]) for s in report["steps"]] == [(3, "rounded", "2/3")]
    assert [skipped["line"] for skipped in report["skipped"]] == [3]
    assert "\\foo" in report["skipped"][0]["why"]
    assert [given["text"] for given in report["givens"]] == ["P(A) = 1/3"]


def test_silence_is_not_approval():
    result = CliRunner().invoke(main, ["check", "-"], input="No maths here.")
    assert result.output.startswith("No step was checked")


def test_a_missing_file_is_bad_input():
    result = CliRunner().invoke(main, ["check", "absent.tex"])
    assert result.exit_code == 2
    assert "absent.tex cannot be read" in result.stderr


def test_the_hook_checks_each_file_that_it_is_given(tmp_path):
    entry = re.search("entry: exactprob (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())[1]
    (tmp_path / "a.md").write_text("$1/2 = 0.5$")
    (tmp_path / "b.tex").write_text("$1/4 = 0.5$")
    result = CliRunner().invoke(main, [entry, str(tmp_path / "a.md"), str(tmp_path / "b.tex")])
    assert result.exit_code == 1
    assert "b.tex:1:8: wrong" in result.output
    assert "2 steps checked" in result.output


def test_the_other_files_are_reported_when_one_cannot_be_read():
    arguments = ["check", "absent.tex", "-", "--format", "json"]
    result = CliRunner().invoke(main, arguments, input="$1/4 = 0.5$")
    assert result.exit_code == 2
    assert "absent.tex cannot be read" in result.stderr
    assert [step["grade"] for step in json.loads(result.stdout)["steps"]] == ["wrong"]
