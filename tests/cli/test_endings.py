"""Whatever goes wrong, a command ends with a message and the right status."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

import exactprob
from exactprob.cli import main
from exactprob.errors import Undecided
from exactprob.figures.figure_lines import QUESTIONS
from exactprob.printing.blocks import Tabular

SOME_FAIL = """\
P(A) = 0
P(B) = 0.25
find P(B | A)
find P(not B) as other
fnd P(B)
find P(B
check P(B) = 0.5
"""


def solve(sheet, *options):
    arguments = ["solve", "-", *map(str, options)]
    return CliRunner().invoke(main, arguments, input=sheet, catch_exceptions=False)


def failed_lines(run):
    return [int(row.split(":")[1]) for row in run.stderr.splitlines() if row.startswith("<stdin>")]


def python(script, *arguments, **options):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=120, **options)


@pytest.mark.parametrize("form", ["text", "latex", "markdown", "article", "beamer", "macros"])
def test_a_failing_question_hides_no_other(form):
    run = solve(SOME_FAIL, "--format", form)
    assert (run.exit_code, failed_lines(run)) == (2, [3, 5, 6])
    assert "0.75" in run.stdout


def test_json_lists_what_failed():
    page = json.loads(solve(SOME_FAIL + "P(C) = = 1\nfind P(B)", "--format", "json").stdout)
    assert [answer["value"] for answer in page["answers"]] == ["3/4"]
    assert [error["line"] for error in page["errors"]] == [3, 5, 6, 8]
    assert page["unanswered"] == [9]


def test_out_is_left_as_it_was_and_then_keeps_its_permissions(tmp_path):
    (out := tmp_path / "key.md").write_text("before")
    out.chmod(0o600)
    mode = out.stat().st_mode
    assert solve(SOME_FAIL, "--out", out).exit_code == 2
    assert out.read_text() == "before"
    assert solve("P(A) = 0.25\nfind P(not A)", "--out", out).exit_code == 0
    assert "0.75" in out.read_text() and out.stat().st_mode == mode


@pytest.mark.parametrize("name", ["none/a.md", "x" * 300 + ".md", "."], ids=range(3))
def test_a_path_that_cannot_be_written(name, tmp_path):
    run = solve("P(A) = 0.25\nfind P(not A)", "--out", tmp_path / name)
    assert run.exit_code == 2 and "Choose another name" in run.stderr


@pytest.mark.parametrize(
    ("rest", "values"),
    [
        ("find P(A)\nfacts\ntable A\nP(C) = 0.5\nfind P(C)", []),
        ("find P(A)\npopulation Part = All where A\nfind P(A)\npopulation All", []),
        ("find P(A)\nreplacing P(A, B) = 0.1\nfind P(B | A)", ["1/5"]),
        ("find P(A)\npopulation Other\nP(A) = 0.2\nfind P(A)", ["1/5"]),
        ("find P(A)\nreset\nP(A) = 0.2\nfind P(A)", ["1/5"]),
        ("reset\nP(A) = 0.2\nfind P(A)", ["1/5"]),
    ],
)
def test_facts_that_clash_are_reported_once(rest, values):
    run = solve(f"population All\nP(A) = 0.5\nP(A, B) = 0.6\n{rest}", "--format", "json")
    assert (run.exit_code, failed_lines(run)) == (2, [3])
    assert [answer["value"] for answer in json.loads(run.stdout)["answers"]] == values


@pytest.mark.parametrize(
    "lost", ["P(B) = = 0.5", "replacng P(A) = 0.1", "population B = C", "P(B) ="]
)
def test_nothing_is_answered_without_a_fact_that_could_not_be_read(lost):
    sheet = f"P(A) = 0.5\nfind P(A)\n{lost}\nfind P(not A)\nreset\nP(A) = 0.2\nfind P(A)"
    run = solve(sheet, "--format", "json")
    assert [answer["line"] for answer in json.loads(run.stdout)["answers"]] == [2, 7]
    assert failed_lines(run) == [3] and "not accepted: line 4." in run.stderr


@pytest.mark.parametrize(("error", "status"), [(KeyError("a\nb"), 70), (Undecided("Too wide."), 2)])
@pytest.mark.parametrize("stage", ["answering", "printing"])
def test_a_fault_in_one_question_is_one_line(stage, error, status, monkeypatch):
    def fail(*_):
        raise error

    if stage == "answering":
        monkeypatch.setitem(QUESTIONS, "table", fail)
    else:
        monkeypatch.setattr(Tabular, "__str__", fail)
    run = solve("P(A) = 0.25\ntable A\nfind P(not A)")
    assert (run.exit_code, failed_lines(run)) == (status, [2]) and "0.75" in run.stdout
    assert run.stderr.count("\n") == 1 and ("Please report" in run.stderr) == (status == 70)


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (KeyboardInterrupt(), 130, "Stopped.\n"),
        (EOFError(), 70, "Please report"),
        (MemoryError(), 2, "memory"),
        (PermissionError(13, "Permission denied", "a.md"), 2, "a.md cannot be used"),
    ],
)
def test_only_a_wrong_step_gives_status_1(error, status, words, monkeypatch):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("exactprob.documents.check", fail)
    run = CliRunner().invoke(main, ["check", "a.md"], catch_exceptions=False)
    assert run.exit_code == status and words in run.stderr and run.stderr.count("\n") == 1


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_ends_it_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as pipe:
        done = python("from exactprob.cli import main; main()", "--version", stdout=pipe)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize("library", ["click", "sympy"])
def test_ctrl_c_during_start_up(library):
    script = (
        "import signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def hook(event, what):\n"
        f"    if event == 'import' and what[0] == '{library}': signal.raise_signal(signal.SIGINT)\n"
        "sys.addaudithook(hook)\n"
        "from exactprob.cli import main; main()"
    )
    done = python(script, "solve", "-", stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stderr) == (130, "Stopped.\n")


def test_ctrl_c_inside_a_finalizer():
    script = (
        "import exactprob.cli.start as start\n"
        "class Held:\n"
        "    def __del__(self): raise KeyboardInterrupt\n"
        "start.command.callback = lambda folder: Held() and None\n"
        "from exactprob.cli import main; main()"
    )
    done = python(script, "start")
    assert (done.returncode, done.stderr) == (130, "Stopped.\n")


def test_names_that_load_late_are_all_there():
    assert all(getattr(exactprob, name).__name__ == name for name in exactprob.__all__)
    assert set(exactprob.__all__) <= set(dir(exactprob))
    assert exactprob.__getattr__("laws").Normal and not hasattr(exactprob, "nothing")
