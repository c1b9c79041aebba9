"""`exactprob audit`, as a user runs it."""

import json

import pytest
from click.testing import CliRunner

from exactprob.cli import main

ROWS = "Sex;Hired;Score;N\nf;yes;0,9;3\nf;no;0,6;1\nm;yes;0,7;2\nm;no;0,2;2\nx;no;0,1;1\n"
OPTIONS = "--group sex --outcome hired --positive yes --score score --threshold 0.6 --weight n"


def run(options, rows=ROWS):
    return CliRunner().invoke(main, ["audit", "-", *options.split()], input=rows)


def test_json_has_exact_values_and_null_where_undefined():
    report = json.loads(run(f"{OPTIONS} --format json").stdout)
    assert report["groups"][0]["counts"] == {
        "tp": "3",
        "fp": "0",
        "fn": "0",
        "tn": "1",
        "total": "4",
    }
    assert report["gaps"]["statistical_parity"] == "3/4"
    assert report["gaps"]["equal_opportunity"] is None


def test_text_for_some_groups_with_ties_selected():
    result = run(f"{OPTIONS} --inclusive --among f --among m")
    assert result.exit_code == 0
    assert "statistical parity 1/2 = 0.5 1/2 = 0.5" in " ".join(result.stdout.split())
    assert "Left out on request: x." in result.stdout


@pytest.mark.parametrize(
    ("options", "rows", "words"),
    [
        (OPTIONS.replace("--positive yes", ""), ROWS, '--positive "yes"'),
        (OPTIONS.replace("--threshold 0.6", ""), ROWS, "Add --threshold"),
        (OPTIONS, ROWS.replace("0,7", ""), "<stdin>:4:1"),
        (OPTIONS, ROWS.replace("Sex", "Gender"), "The columns are: Gender, Hired"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(options, rows, words):
    result = run(options, rows)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr
