"""Fairness conditions by name, in each way of running a sheet."""

import pytest
from sympy import Rational

from exactprob import indicators, worksheet
from exactprob.documents import check
from exactprob.errors import ExactProbError
from exactprob.exams import Exam
from exactprob.fairness import Classifier, Condition
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import page
from exactprob.worksheet import running, typesetting
from exactprob.worksheet.keywords import lines_of
from exactprob.worksheet.sheet import Sheet

NAMED = "clf := Classifier(group=A, outcome=Y, prediction=H)\nA, Y, H in {0, 1}\n"
FACTS = f"""{NAMED}P(A = 1) = 1/2
P(Y = 1 | A = 0) = 1/2
P(Y = 1 | A = 1) = 1/5
clf.equalized_odds
clf.rate(tpr, 0) = 0.9
clf.rate("fpr", group=0) = 0.1
"""


def last(text):
    return [*worksheet.solve(text, "s.prob")][-1]


def test_every_condition_of_the_class_reads_as_it_does_in_python():
    roles = (
        "group=[A, B], groups=[(0, 0), (1, 1)], outcome=Y, score=R, threshold=0.5, inclusive=True"
    )
    sheet = Sheet()
    text = f"graph A -> R, B -> R\nA, B, Y in {{0, 1}}\nR in {{0, 1/2}}\nc := Classifier({roles})"
    for line in lines_of(text, None):
        running.run(sheet, line)
    clf = Classifier(
        group=["A", "B"], groups=[(0, 0), (1, 1)], outcome="Y", score="R", threshold=0.5,
        inclusive=True, population=sheet.population,
    )  # fmt: skip
    names = [
        name for name in dir(clf) if name[0] != "_" and isinstance(getattr(clf, name), Condition)
    ]
    assert len(names) >= 14
    for name in names:
        own = getattr(clf, name)
        for ending, how, handle in (("", "claim", own), (".gap", "term", own.gap)):
            read = sheet.read(how, Line("decide", f"c.{name}{ending}", line.place))
            assert read == getattr(sheet.reader, how)(str(handle))


@pytest.mark.parametrize(
    ("asked", "value"),
    [
        ("clf.rate(ppv, 1)", Rational(9, 13)),
        ("2 clf.statistical_parity.gap + 1", Rational(37, 25)),
        ("clf.statistical_parity.given(Y = 1).gap", 0),
        ("clf.four_fifths.ratio", Rational(13, 25)),
    ],
)
def test_a_rate_or_gap_is_a_term(asked, value):
    assert last(f"{FACTS}find {asked}").outcome.value == value


def test_conditions_are_claims_and_are_named_in_words():
    found = last(f"{FACTS}prove clf.equal_opportunity and not clf.statistical_parity.within(5%)")
    assert found.record["status"] == "always"
    assert " ".join(page(found.blocks, "text").split()).startswith(
        "Assume equalized odds. Consider equal opportunity and approximate statistical parity."
    )


def test_a_gap_in_text():
    found = last(FACTS + "text It is {{clf.statistical_parity.gap:.2f}}, by clf.rate.")
    assert page(found.blocks, "text") == "It is 0.24, by clf.rate."


@pytest.mark.parametrize(
    "lines",
    [
        "clf.equalized_odds\nexplain clf.predictive_parity",
        "explain clf.predictive_parity assuming clf.equalized_odds between 0, 1",
    ],
)
def test_explain_is_that_of_python(lines):
    A, Y, H = indicators("A Y H")
    clf = Classifier(group=A, outcome=Y, prediction=H)
    assert str(last(NAMED + lines).outcome) == str(
        clf.explain(clf.predictive_parity, assuming=[clf.equalized_odds])
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("decide clf.predictiv_parity", "3:12: .* Did you mean predictive_parity"),
        ("find clf.__class__", "no name '__class__'"),
        ("find clf.rate(fpt, 0)", "Did you mean fpr"),
        ("find clf.rate(fpr, grup=0)", "Did you mean group"),
        ("find clf.rate(fpr, 0, 1)", "too many"),
        ("find clf.rate(fpr", "its arguments"),
        ("find clf.groups", "not a condition or a number"),
        ("decide clf.statistical_parity.within(__import__('os'))", "s.prob:3"),
        ("c := Classifier(group=B, prediction=H)\nfind c.rate(selection_rate)", "3:17: .* no B"),
        ("explain P(A = 1)", "Give one condition"),
        ("reset\nexplain clf.sufficiency", "Name its classifier"),
    ],
)
def test_a_slip_is_placed_and_named(line, words):
    with pytest.raises(ExactProbError, match=words):
        last(NAMED + line)


@pytest.mark.parametrize("fact", ["explain = 0.3", "explain := 0.3", "explain + 0.1 = 0.4"])
def test_the_keyword_yields_to_a_name(fact):
    assert last(f"P(A) = explain\n{fact}\nfind P(A)").record["value"] == "3/10"


def test_our_own_page_checks(tmp_path):
    sheet = f"{FACTS}find clf.rate(selection_rate, 1)\nexplain clf.predictive_parity"
    (path := tmp_path / "page.tex").write_text(typesetting.article([*worksheet.solve(sheet)]))
    grades = [step["grade"] for step in check(path).json()["steps"]]
    assert grades and "wrong" not in grades


def test_an_exam_varies_a_tolerance_and_sets_an_explanation():
    parts = "decide clf.statistical_parity.within(t)\ntext When?\nexplain clf.predictive_parity"
    parts = parts.replace("text", "part 3 points\ntext")
    for version in Exam(f"vary t in {{0.2, 0.3}}\n{FACTS}{parts}", versions=2).versions:
        claim, written = version.parts.values()
        assert claim.value == (version.questions[0].parameters["t"] > Rational(6, 25))
        assert "holds exactly when" in page(written.solution, "text")
