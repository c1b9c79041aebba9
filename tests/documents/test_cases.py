"""Small notes, each made after a failure of the checker. The verdicts are model-labelled."""

import json
from pathlib import Path

import pytest

CASES = json.loads((Path(__file__).parents[1] / "cases" / "documents.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_wrong_lines_and_no_others(case, check, tmp_path):
    for name, text in case.get("files", {}).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    found = check(case["text"], f"notes{case['suffix']}")
    wrong = {step.place.line for step in found.steps if step.is_alarm}
    if case["wrong_lines"] == "some":
        assert wrong, found.text()
    else:
        assert wrong == set(case["wrong_lines"]), found.text()
    assert not case["must_check"] or any(step.grade != "unsupported" for step in found.steps)
