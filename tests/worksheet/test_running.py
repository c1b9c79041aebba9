import re
from types import SimpleNamespace

import pytest

from exactprob import ExactProbError, worksheet
from exactprob.algebra import deadline
from exactprob.derivation import planner
from exactprob.inference.dispatcher import Dispatcher
from exactprob.printing.blocks import page

BAYES = """\
P(ill) = 2%      # prevalence
P(+ | ill) = 0.98
P(+ | not ill) = 0.26
find P(ill | +)
"""


def values(text):
    return [r.record["value"] for r in worksheet.solve(text, "s.prob") if r.kind == "answers"]


@pytest.mark.parametrize(
    "text",
    [
        BAYES.replace("\n", "\r\n"),
        BAYES.replace("\n", "\n\n \t\n"),
        BAYES.replace("find", "  Find:"),
        BAYES.replace(" = ", "\u00a0=\u00a0").replace("not ", "¬").replace("|", "∣"),
        "% from the notes\n" + BAYES.rstrip(),
        "\\newcommand{\\p}[1]{\\Pr(#1)}\n" + BAYES.replace("P(ill) ", r"\p{ill} "),
        BAYES.replace("P(+ | ill)", "P(+ |\n    ill)"),
    ],
)
def test_a_sheet_as_people_type_it_gives_the_same_answer(text):
    assert values(text) == ["1/14"]


def test_a_question_sees_only_the_facts_above_it():
    assert values("P(A) = 0.5\nP(B) = 0.5\nfind P(A, B)\nindependent(A, B)\nfind P(A, B)") == [
        None,
        "1/4",
    ]


def test_naming_a_population_again_returns_to_it():
    text = """
    population All
    P(A) = 0.5
    population Part = All where A
    P(B) = 0.2
    population All
    find P(A, B)
    population Elsewhere
    P(A) = 0.1
    find P(A)
    population Part
    find P(A)
    """
    assert values(text) == ["1/10", "1/10", "1"]


def test_when_holds_for_its_question_alone():
    text = "P(A) = p\nP(B | A) = q\nfind P(A, B) when p = 1/2, q = 0.1\nfind P(A, B)"
    assert values(text) == ["1/20", "p*q"]


def test_reset_forgets_names_and_facts():
    assert values("P(X) = 0.5\nreset\nX ~ Die(4)\nfind E[X]") == ["5/2"]


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("P(A) = 0.5\nP(B) = 1.2\n", "2:1", "above 1"),
        ("P(A) = 0.5\nP(B = 0.2\nfind P(A)", "2:2", r"\("),
        ("P(ill) = 0.5\nfind P(il)", "2:6", "Did you mean ill"),
        ("P(A) = 0\nP(B) = 0.5\nfind P(B | A)", "3:6", "undefined"),
        ("P(A) = 0.5\nfnd P(A)", "2:1", "Did you mean find"),
        ("P(A) = 0.5\nfind", "2:5", "Say what to ask"),
        ("P(A) = p\nfind P(A) when q = 1", "2:16", "parameter q"),
        ("population All\npopulation B = Al where A", "2:16", "Did you mean All"),
        ("population B = All", "1:12", "where CONDITION"),
        ("P(A) = 0.5\nreplacing P(B) = 0.1", "2:11", "replaces nothing"),
        ("X ~ Die(6)\nT := T + X\nfind E[T]", "[23]:", "itself|not|name"),
        ("vary p in {1}", "1:6", "exactprob exam"),
        ("#" * 2_000_001, "1:1", "at most"),
    ],
    ids=range(13),
)
def test_bad_input_gets_its_place_and_a_fix(text, place, words):
    with pytest.raises(ExactProbError, match=words) as caught:
        values(text)
    assert re.match(f"s.prob:{place}", str(caught.value))


@pytest.mark.parametrize("words", ["=SUM(A1) stays text", "~ 5 of them", ", and so on"])
def test_prose_may_start_with_a_sign(words):
    (result,) = worksheet.solve(f"text {words}", "s.prob")
    assert words in page(result.blocks, "text")


def test_a_table_names_an_event_and_its_opposite():
    *_, result = worksheet.solve(f"{BAYES}table ill, +", "s.prob")
    rows = page(result.blocks, "text").splitlines()[2:4]
    assert [row.split("  ")[0] for row in rows] == ["not ill", "ill"]


def printed(text):
    return page([b for result in worksheet.solve(text, "s.prob") for b in result.blocks], "text")


def test_an_example_leaves_out_what_has_no_bearing_on_the_claim():
    text = printed("X ~ Binomial(3, q)\nP(C) = 0.6\nP(D) = 0.7\ndecide P(C and D) > 0.5")
    assert text.count("not D") == 2
    assert not re.search(r"\b(X|q|independent)\b", text)


def test_independence_of_a_compound_event_is_not_read_as_that_of_three():
    assert "independent(A, B and C)" in printed("events(A, B, C)\ndecide independent(A, B and C)")


def test_one_clock_covers_a_question_and_the_value_outlives_its_working(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: now[0]))
    check_facts = Dispatcher.of

    def slowly_checked(world):
        now[0] += 20
        return check_facts(world)

    def endless_search(*_):
        while True:
            now[0] += 0.25
            deadline.check()

    monkeypatch.setattr(Dispatcher, "of", slowly_checked)
    monkeypatch.setattr(planner, "_plan", endless_search)
    assert values(BAYES) == ["1/14"]
    assert 30 <= now[0] <= 31
