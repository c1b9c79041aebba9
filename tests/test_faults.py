"""Worksheets at the edges of each method, and on causes, as `solve` answers them."""

import json
import re

import pytest
import sympy
from click.testing import CliRunner

from exactprob.cli import main
from tests import problems

CASES = json.loads((problems.CASES / "faults.json").read_text(encoding="utf-8"))
# The others only run out of time, which tests/algebra/test_deadline.py covers.
ENDING = [c for c in CASES if "seconds" not in c or not c["questions"][0].get("may_refuse")]
CAUSAL = json.loads((problems.CASES / "causal.json").read_text(encoding="utf-8"))


def same(found, known, question):
    point = {sympy.Symbol(name): sympy.S(value) for name, value in question.get("at", {}).items()}
    return problems.same(problems.formula(found), known, [point])


@pytest.mark.parametrize("case", ENDING + CAUSAL, ids=lambda case: case["id"])
def test_each_question_is_right_or_refused_where_it_may_be(case):
    done = CliRunner().invoke(main, ["solve", "-", "--format", "json"], input=case["sheet"])
    page = json.loads(done.stdout)
    results = {r["line"]: r for key in ("answers", "bounds", "verdicts") for r in page.get(key, [])}
    lines = enumerate(case["sheet"].splitlines(), 1)
    asked = [number for number, line in lines if re.match("(find|bounds|decide) ", line)]
    assert done.exit_code == (0 if len(results) == len(asked) else 2)
    for number, question in zip(asked, case["questions"], strict=True):
        known, found = question["exact"], results.get(number)
        if found is None or found.get("sharp") is False:
            is_clash = bool(re.search("cannot (all )?hold", done.stderr))
            assert is_clash == (known == "Inconsistent")
            assert is_clash or known == "Refused" or question.get("may_refuse")
        elif isinstance(known, dict):
            assert all(same(found[end], known[end], question) for end in known)
        elif "status" in found:
            assert found["status"] == known
        else:
            assert same(found["value"], known, question)
            assert found["verified"] or case not in CAUSAL
