"""Bars appear on a terminal for long work, and at no other time."""

import io

import pytest

from exactprob import Population, set_time_limit
from exactprob.algebra import deadline
from exactprob.algebra.runtime import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def shown(monkeypatch):
    def run(stream, work, *, quiet):
        with monkeypatch.context() as patch:
            patch.setattr("sys.stderr", stream)
            for module in (progress, deadline):
                patch.setattr(module, "QUIET_SECONDS", quiet)
            work()
        return stream.getvalue()

    return run


def question():
    with set_time_limit(500):
        Population("P(A) = 0.3").P("not A")


def test_a_long_question_shows_its_time_and_the_limit_and_then_clears_the_line(shown):
    text = shown(Terminal(), question, quiet=0)
    assert "s of the 500 s allowed" in text
    assert text.endswith("\r") and not text.split("\r")[-2].strip()


def test_nothing_shows_for_a_quick_question_or_off_a_terminal(shown):
    assert shown(Terminal(), question, quiet=1000) == ""
    assert shown(io.StringIO(), question, quiet=0) == ""


def test_items_are_counted(shown):
    taken = []
    text = shown(Terminal(), lambda: taken.extend(progress.tracked("abc", "letters")), quiet=0)
    assert taken == ["a", "b", "c"]
    assert "1 of 3 letters" in text
