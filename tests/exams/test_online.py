import html
import re
from dataclasses import replace
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

from exactprob import ExactProbError
from exactprob.exams import Exam
from exactprob.exams.online import moodle, qti
from exactprob.exams.paper import Distractor
from exactprob.exams.precision import Precision
from exactprob.printing.blocks import Paragraph, Sentence
from tests.exams import platforms
from tests.exams.sheets import AWKWARD, EVERY_KIND, SCREENING

NAME = r"=Zoë & Ünal_1 #2 <b>]]> 5% $x$ \input{a}"
PARTS = """
vary p in {0.2, 0.3}
P(A) = p
P(B | A) = 0.8
P(B | not A) = 0.1
P(C) = 0.9
part 2 points
find P(B)
part choice
find P(A | B)
bounds P(A, C)
decide P(A) > 0.25
"""
PLAIN = Exam("P(A) = 0.3\nfind P(not A)")


def on_moodle(versions):
    return list(platforms.moodle_bank(moodle.document(versions, "Exam")).values())


def on_canvas(versions):
    return platforms.canvas_quizzes(qti.package(qti.document(versions, "Exam")))


def scorers(versions):
    """For each platform, whether a student who does as the only item says gets its mark."""
    ((first,),), ((second,),) = on_moodle(versions), on_canvas(versions)["Exam"]
    return [
        lambda number: platforms.moodle_scores(first.boxes[0], Fraction(number) * first.factor),
        lambda number: platforms.canvas_scores(second.boxes[0], Fraction(number) * second.factor),
    ]


def with_part(exam=PLAIN, at=0, **changes):
    """The exam's versions, with one part of the first question changed."""

    def changed(question):
        parts = list(question.parts)
        parts[at] = replace(parts[at], **changes)
        return replace(question, parts=tuple(parts))

    return [replace(v, questions=(changed(v.questions[0]),)) for v in exam.versions]


def unlettered(option):
    return re.sub(r"^[A-D]\. ", "", option)


def roundings(value, least):
    return {
        Context(prec=digits, rounding=way).divide(Decimal(value.numerator), value.denominator)
        for digits in range(least, 18)
        for way in (ROUND_HALF_UP, ROUND_HALF_DOWN)
    }


def test_on_moodle_a_question_is_one_item_with_its_parts_in_one_version():
    exam = Exam(PARTS, versions=2)
    (items,) = on_moodle(exam.versions)
    expected = {
        "0.2": ["0.24", r"\(0.6667\)", "0.1", "0.2", "False"],
        "0.3": ["0.31", r"\(0.7742\)", "0.2", "0.3", "True"],
    }
    for item in items:
        assert [unlettered(box.right) for box in item.boxes] == expected.pop(
            re.search(r"P\(A\) = ([\d.]+)", item.text)[1]
        )
        assert [box.weight for box in item.boxes] == [4, 2, 1, 1, 2]
    assert not expected


def test_on_canvas_a_question_of_several_items_makes_a_quiz_a_version():
    exam = Exam(PARTS, versions=2)
    quizzes = on_canvas(exam.versions)
    assert list(quizzes) == ["Exam, version 1", "Exam, version 2"]
    for places, version in zip(quizzes.values(), exam.versions, strict=True):
        told = f"P(A) = {float(version.questions[0].parameters['p'])}"
        assert [told in item.text for (item,) in places] == [True] * 5
        assert platforms.canvas_scores(places[0][0].boxes[0], version.parts["1a"].value)


def test_on_canvas_questions_of_one_item_are_drawn_within_one_quiz():
    exam = Exam(SCREENING, EVERY_KIND, versions=3)
    drawn, *others = on_canvas(exam.versions)["Exam"]
    for item, version in zip(drawn, exam.versions, strict=True):
        shown = float(unlettered(item.boxes[0].right).strip(r"\()"))
        assert item.boxes[0].right.startswith(version.parts["1"].letter)
        assert shown == pytest.approx(float(version.parts["1"].value), rel=1e-3)
    kinds = "numerical numerical multiple_choice numerical numerical true_false essay"
    assert [item.kind for (item,) in others] == [*kinds.split(), "multiple_choice"]


def test_an_item_asks_only_for_what_it_can_take():
    exam = Exam(EVERY_KIND)
    on_both = [*on_moodle(exam.versions), *on_canvas(exam.versions)["Exam"]]
    assert [item.kind for (item,) in on_both].count("numerical") == 8
    for (item,) in on_both:
        assert not re.search("Answer exactly|reason|why", item.text)
        said = "as a decimal, exact or to at least 3 significant digits. Fractions and percentages"
        assert (said in item.text) == (item.kind == "numerical")
    rights = [
        unlettered(item.boxes[0].right)
        for (item,) in on_moodle(exam.versions)
        if item.kind != "essay"
    ]
    assert rights == ["0.31", "0.7741935483871", r"\(0.37\)", "0.2", "0.3", "false", "Step 2"]


def test_a_written_part_is_an_essay_with_the_lecturers_solution():
    written = {"kind": "written", "value": None, "solution": (Paragraph("By symmetry."),)}
    alone = with_part(**written, distractors=())
    assert on_moodle(alone)[0][0].kind == on_canvas(alone)["Exam"][0][0].kind == "essay"
    assert "By symmetry." in moodle.document(alone, "") and "By symmetry." in qti.document(
        alone, ""
    )
    (items,) = on_moodle(with_part(Exam(PARTS, versions=2), **written))
    for item in items:
        assert item.template.split("\n\n") == ["Part 1a:", "Part 1b:", "Part 1c:", "Part 1d:"]
        assert item.kind == "essay" and re.search(r"<p>B\. .*\d", item.text)


@pytest.mark.parametrize("form", ["moodle", "qti"])
def test_a_number_that_cannot_be_typed_is_refused(form):
    exam = Exam("P(A) = 13/14\npart tolerance 0\nfind P(not A)")
    with pytest.raises(ExactProbError, match=r"(?s)Part 1 .* 1/14.*wider tolerance"):
        getattr(exam, form)()


@pytest.mark.parametrize(
    ("value", "precision", "said"),
    [
        ("1/14", Precision(digits=3), "Type the answer as a decimal"),
        ("1/140", Precision(digits=3), "Multiply the answer by 1,000, and type that"),
        ("1/32", Precision(), "by 1,000, and type that as a decimal, exactly."),
        ("1/7", Precision(tolerance=Fraction(1, 10**6)), "as a decimal, to within 0.001."),
        ("1e-15", Precision(digits=3), "by 10^15"),
    ],
)
def test_a_key_too_fine_for_canvas_is_rescaled(value, precision, said):
    versions = with_part(value=sympy.Rational(value), precision=precision, distractors=())
    assert said in on_canvas(versions)["Exam"][0][0].text


def test_a_value_from_normal_tables_scores():
    for scores in scorers(Exam("X ~ Normal(mean=0, sd=3)\nfind P(X > 4)").versions):
        typed = ["0.0912", "0.091211", "0.0918", "0.0915", "0.092"]
        assert [scores(text) for text in typed] == [True, True, True, False, False]


VALUES = st.builds(
    lambda fraction, power: fraction * Fraction(10) ** power,
    st.fractions(-10, 10, max_denominator=2000)
    | st.integers(1, 99_999).map(lambda n: Fraction(n, 10_000))
    | st.sampled_from([Fraction(n, 10**6) for n in (999_499, 999_500, 1_000_400, 7_144_996)]),
    st.integers(-3, 4) | st.integers(-25, 9),
)


@settings(max_examples=100)
@given(VALUES, st.integers(1, 3))
@example(Fraction(1, 1527), 1)
def test_just_the_allowed_roundings_score(value, digits):
    precision = Precision(digits=digits)
    ((low, high),) = precision.accepted(value)
    step = (high - low) or Fraction(1, 10**7)
    outside = [low - step, high + step]
    wrong = tuple(Distractor(sympy.Rational(number), "slip", "") for number in outside)
    for scores in scorers(
        with_part(value=sympy.Rational(value), precision=precision, distractors=wrong)
    ):
        assert all(map(scores, roundings(value, digits)))
        assert not any(map(scores, outside))
        for coarse in roundings(value, 1):
            assert scores(coarse) == (low <= Fraction(coarse) <= high)


@settings(max_examples=50)
@given(VALUES.filter(bool), st.sampled_from([1, 5, 25]), st.integers(2, 7), st.booleans())
def test_roundings_within_a_tolerance_score(value, units, places, relative):
    tolerance = Fraction(units, 10**places)
    margin = tolerance * (abs(value) if relative else 1)
    if margin < abs(value) / 10**12:
        margin = tolerance = abs(value) / 1000
        relative = False
    precision = Precision(tolerance=tolerance, relative=relative)
    for scores in scorers(
        with_part(value=sympy.Rational(value), precision=precision, distractors=())
    ):
        assert all(scores(r) for r in roundings(value, 1) if abs(Fraction(r) - value) <= margin)
        assert not scores(value + 3 * margin) and not scores(value - 3 * margin)


CHANCES = st.sampled_from([1, 3, 20, 125, 300, 500, 875, 999]).map(lambda n: Fraction(n, 1000))


@settings(max_examples=12)
@given(CHANCES, CHANCES, CHANCES, st.sampled_from(["P(A | B)", "P(A, B)", "P(B)"]))
def test_a_generated_questions_answer_scores_and_its_mistakes_do_not(p, s, f, asked):
    exam = Exam(f"P(A) = {p}\nP(B | A) = {s}\nP(B | not A) = {f}\nfind {asked}")
    total = p * s + (1 - p) * f
    value = {"P(A | B)": p * s / total, "P(A, B)": p * s, "P(B)": total}[asked]
    for scores in scorers(exam.versions):
        assert all(map(scores, roundings(value, 3)))
        assert not any(scores(Fraction(d.value)) for d in exam.versions[0].parts["1"].distractors)


def test_identifiers_differ_between_exams_and_not_between_runs():
    def names(exam):
        return {*re.findall(r' ident="(exactprob\w+)"', exam.qti())} | {
            *platforms.moodle_bank(exam.moodle())
        }

    first, second = (Exam(f"P(A) = {p}\nfind P(not A)") for p in (0.3, 0.4))
    assert names(first) == names(PLAIN) and len(names(first)) == 4
    assert not names(first) & names(second)


def test_an_authors_words_stay_text():
    gaps = "text {1:NUMERICAL:=5} and {#1}\nfind P(not A)\npart choice\nfind P(A)"
    exam = Exam(AWKWARD + gaps)
    options = list(exam.versions[0].parts["1c"].options)
    options[0] = replace(options[0], shown=Sentence(["a} #1 &lt; <i>"]))
    versions = with_part(exam, 2, options=tuple(options))
    ((cloze,),), (_, (item,), _) = on_moodle(versions), on_canvas(versions)["Exam"]
    for text in (cloze.text, item.text):
        assert "<b>" not in text and r"\(P(A) = {0.25} &lt; 1\)" in text
        assert f"{NAME} pays $5" in html.unescape(text)
        assert "{1:NUMERICAL:=5} and {#1}" in html.unescape(text)
    assert len(cloze.boxes) == 3 and "{#1}" not in cloze.text
    assert platforms.words(cloze.boxes[2].answers[0][0]) == "A. a} #1 &lt; <i>"
    (path,) = platforms.moodle_bank(moodle.document(PLAIN.versions, "a/b \x01<c>"))
    assert re.split("(?<!/)/(?!/)", path)[2].startswith("a//b  <c> (")


def test_a_quiz_asks_for_no_reason_where_the_paper_does_and_keeps_an_authors_words():
    exam = Exam("P(A) = 0.3\ndecide P(A) > 0.25\npart faulty-step\nfind P(not A)")
    for words in ("Give a reason", "and why"):
        assert words in exam.markdown()
        assert words not in exam.moodle()
    own = Exam("P(A) = 0.3\ntext Is it likely? Give a reason or a counterexample.\ndecide P(A) > 0")
    assert "Give a reason" in own.moodle()
