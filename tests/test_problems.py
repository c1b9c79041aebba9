"""Problems from public courses, stated as worksheets, against their known answers."""

import os
from collections import Counter
from functools import cache

import pytest

from tests import problems

SLOW = ("more-laws-continuous", "more-laws-discrete", "more-laws-mixtures", "more-shared-bias")


@cache
def _outcomes(name):
    return list(problems.outcomes(name))


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in problems.NAMES],
)
def test_answers_are_right_and_their_working_is_as_saved(name):
    known, outcomes = problems.expected(name), _outcomes(name)
    assert len(outcomes) == len(known) > 0
    for outcome, answer in zip(outcomes, known, strict=True):
        assert problems.agrees(outcome, answer), f"expected {answer}, got:\n{outcome}"
        if not getattr(outcome, "worked", True):
            assert name[:3] not in ("evt", "bay", "tab"), f"no working for:\n{outcome}"
    _compare_with_saved_working(name, outcomes)


@pytest.mark.slow
def test_most_steps_are_proved_or_cited():
    outcomes = [outcome for name in problems.NAMES for outcome in _outcomes(name)]
    bases = Counter(step.basis for each in outcomes for step in getattr(each, "steps", ()))
    assert bases["proved"] + bases["cited"] >= 0.85 * bases.total()


def _compare_with_saved_working(name, outcomes):
    """EXACTPROB_SAVE_WORKING=1 saves it afresh, so that git shows what a change did to it."""
    saved = problems.CASES / "working" / f"{name}.txt"
    printed = "\n---\n\n".join(f"{each}\n" for each in outcomes if hasattr(each, "worked"))
    if printed and os.environ.get("EXACTPROB_SAVE_WORKING"):
        saved.write_text(printed, encoding="utf-8")
    assert printed == (saved.read_text(encoding="utf-8") if saved.exists() else "")
