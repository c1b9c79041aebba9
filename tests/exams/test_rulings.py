"""Rulings on answers as students type them. The cases are model-written and model-labelled."""

import json
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from pathlib import Path
from statistics import NormalDist

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob import ExactProbError
from exactprob.exams import Exam
from exactprob.exams.marking.answer_outcomes import Shares
from exactprob.exams.marking.rulings import ruling
from exactprob.exams.precision import Precision

CASES, MARKS = (
    json.loads((Path(__file__).parents[1] / "cases" / name).read_text("utf-8"))
    for name in ("answers.json", "marks.json")
)
BAYES = "P(F) = 0.02\nP(A | F) = 0.95\nP(A | not F) = 0.04\nfind P(A)\nfind P(F | A)"
DENSITY = "(X, Y) ~ Density(c x y, 0 < x and x < y and y < 1)\nfind c\nfind f_X(x)"
NORMAL = (
    "X ~ Normal(50, sd=4)\nY ~ Normal(45, sd=3)\nindependent(X, Y)\nfind Var(X - Y)\nfind P(X > Y)"
)
FORMULAS = "P(Y) = p\nP(H | Y) = t\nP(H | not Y) = f\nfind P(H)\nfind P(Y | H)"

values = st.builds(
    lambda above, below, power: Fraction(above, below) * Fraction(10) ** power,
    st.integers(-9999, 9999),
    st.integers(1, 999),
    st.integers(-8, 6),
)


def parts(sheet):
    return list(Exam(sheet).versions[0].parts.values())


def ruled(sheet, *answers):
    """The ruling on the last answer, after those before it."""
    earlier = []
    for part, answer in zip(parts(sheet), answers, strict=False):
        found = ruling(part, answer, earlier)
        earlier += found.results
    return found


def roundings(value, digits):
    above, below = Decimal(value.numerator), Decimal(value.denominator)
    return [Context(digits, way).divide(above, below) for way in (ROUND_HALF_UP, ROUND_HALF_DOWN)]


def _case(case):
    is_long = len(case["right"]) > 8
    return pytest.param(case, id=case["sheet"][-40:], marks=[pytest.mark.slow] * is_long)


@pytest.mark.parametrize("case", [_case(case) for case in CASES])
def test_typed_answers(case):
    (part,) = parts(case["sheet"])
    expected = {text: kind for kind in ("right", "wrong", "flagged") for text in case.get(kind, ())}
    assert {text: ruling(part, text, []).outcome for text in expected} == expected


@pytest.mark.parametrize("case", MARKS, ids=lambda case: case["id"])
def test_answers_that_obey_the_paper(case):
    (part,) = parts(case["sheet"])
    expected = {answer["typed"]: answer["expected"] for answer in case["answers"]}
    expected |= {"5·657": "flagged"} if "5·657" in expected else {}
    assert {text: ruling(part, text, []).outcome for text in expected} == expected


def test_a_wrong_constant_is_told_its_value():
    found = ruled(DENSITY, "4")
    assert (found.note, found.mistake) == ("c is 8, not 4.", None)


@given(values, st.integers(1, 3), st.integers(0, 6))
def test_every_allowed_rounding_is_accepted_and_its_neighbours_are_not(value, least, more):
    precision = Precision(digits=least)
    for shown in roundings(value, least + more):
        assert precision.accepts(value, Fraction(shown))
    down, up = sorted(roundings(value, least))
    for other in (Context(least).next_minus(down), Context(least).next_plus(up)) if value else ():
        assert not precision.accepts(value, Fraction(other))


@given(values, st.integers(3, 7), st.sampled_from(["f", "e"]))
def test_a_generated_question_takes_its_answer_and_its_roundings(value, digits, form):
    (part,) = parts(f"E[X] = {value}\nfind E[X + 1] - 1")
    for text in [str(value), *[format(shown, form) for shown in roundings(value, digits)]]:
        assert ruling(part, text, []).outcome == "right", text
    assert ruling(part, str(value * Fraction(51, 50) or 0.004), []).outcome == "wrong"


@given(st.integers(1, 98), st.integers(1, 200))
def test_each_end_of_bounds_has_its_own_digits(a, scale):
    first, second = Fraction(a, 99), 1 - Fraction(a, 99) + Fraction(1, 101 * scale)
    (part,) = parts(f"P(A) = {first}\nP(B) = {second}\nbounds P(A and B)")
    low, high = (roundings(end, 3)[0] for end in (first + second - 1, min(first, second)))
    assert ruling(part, f"[{low:f}, {high:f}]", []).outcome == "right"
    assert ruling(part, f"[{low:f}, {high * Decimal('1.02'):f}]", []).outcome == "wrong"


@given(st.integers(1, 19), st.integers(1, 19), st.integers(1, 19))
def test_each_wrong_option_is_wrong(prior, hit, alarm):
    assume(len({prior, hit, alarm, 20 - alarm}) == 4)
    facts = f"P(A) = {prior}/20\nP(B | A) = {hit}/20\nP(B | not A) = {alarm}/20"
    number, choice = parts(f"{facts}\nfind P(A | B)\npart choice\nfind P(A | B)")
    true = Fraction(prior * hit, prior * hit + (20 - prior) * alarm)
    for letter, option in zip("ABCD", choice.options, strict=False):
        value = option.distractor.value if option.distractor else choice.value
        for text in (letter, str(value)):
            assert ruling(choice, text, []).outcome == ("right" if value == true else "wrong")
    for distractor in number.distractors:
        assert ruling(number, str(distractor.value), []).outcome == "wrong"


@pytest.mark.slow
@given(st.integers(-40, 40), st.integers(13, 29))
def test_what_a_normal_table_gives_is_right_with_or_without_working(shift, sd):
    assume(shift and 200 * shift % sd)
    (part,) = parts(f"X ~ Normal(50, sd={sd})\nfind P(X > {50 + shift})")
    z = round(shift / sd, 2)
    entry = Decimal(f"{NormalDist().cdf(z):.4f}")
    for text in (f"{1 - entry}", f"1 - {entry}", f"P(Z > {z}) = 1 - {entry} = {1 - entry}"):
        assert ruling(part, text, []).outcome == "right", text
    assert ruling(part, f"{1 - entry + Decimal('0.005')}", []).outcome == "wrong"


RANGES = [
    "for {}<x<{}",
    ", {} ≤ x ≤ {}",
    "on [{}, {}]",
    "if x in ({}, {}), else 0",
    "({} < x < {})",
]


@pytest.mark.slow
@given(st.integers(-3, 3), st.integers(2, 4), st.integers(0, 2), st.sampled_from(RANGES), st.data())
def test_a_density_is_right_with_its_range_and_no_other(low, width, power, form, data):
    shape = f"(x - ({low}))^{power}"
    (part,) = parts(f"X ~ Density(c {shape}, {low} < x and x < {low + width})\nfind f_X(x)")
    formula = f"({power + 1}/{width ** (power + 1)}) {shape}"
    assert ruling(part, formula, []).outcome == "right"
    assert ruling(part, f"{formula} {form.format(low, low + width)}", []).outcome == "right"
    down, up = data.draw(st.sampled_from([(-1, 0), (1, 0), (0, 1), (0, -1), (1, 1)]))
    found = ruling(part, f"{formula} {form.format(low + down, low + width + up)}", [])
    assert (found.outcome, found.mistake) == ("wrong", "wrong range")


@pytest.mark.parametrize(
    ("sheet", "answer", "readings"),
    [
        (
            "P(A) = 1/(3n)\nfind P(A)",
            "1/3n",
            ["(1/3) n, which is wrong", "1/(3 n), which is right"],
        ),
        ("Var(X) = 32\nfind SD(X)", "5·657", ["5.657, which is right", "5 * 657 is 3285"]),
        ("P(A) = 0.25\nfind P(not A)", "75", ["75%, which is right", "not 75"]),
    ],
)
def test_two_readings_are_both_named(sheet, answer, readings):
    found = ruled(sheet, answer)
    assert found.outcome == "flagged"
    assert all(reading in found.note for reading in readings), found.note


@pytest.mark.parametrize(
    ("sheet", "first", "second", "follows"),
    [
        (BAYES, "0.02*0.95+0.04 = 0.059", "0.019/0.059 = 0.322", True),
        (BAYES, "0.059", "0.322", True),
        (BAYES, "0.02*0.95 + 0.04", "32%", True),
        (BAYES, "0.06", "P(F|A) = 0.95 * 0.02 / 0.06 ≈ 0.317", True),
        (BAYES, "0.059", "0.333", False),
        (BAYES, "0.0582", "0.019/0.059 = 0.322", False),
        (BAYES, "0.0019", "10", False),
        (NORMAL, "7", "0.9706", True),
        (NORMAL, "7", "z = 5/2.646 = 1.89, P = 0.9706", True),
        (NORMAL, "49", "0.7611", True),
        (NORMAL, "7", "0.98", False),
        (DENSITY, "4", "2x(1-x^2), 0<x<1", True),
        (DENSITY, "4", "3x(1-x^2)", False),
        (FORMULAS, "tp + f", "tp/(tp + f)", True),
        (FORMULAS, "tp + f", "t/(tp + f)", False),
    ],
)
def test_follow_through(sheet, first, second, follows):
    found = ruled(sheet, first, second)
    assert (found.outcome, found.follows_through) == ("wrong", follows)


@pytest.mark.parametrize(
    ("answer", "is_method"),
    [
        ("0.02*0.95 + 0.98*0.04 = 0.019 + 0.392 = 0.411", True),
        ("0.02*0.95 + 0.98*0.04 = 0.0528", True),
        ("P(A) = P(A|F)P(F) + P(A|not F)P(not F) = 0.59*0.02 + 0.04*0.98 = 0.051", True),
        ("0.058", False),
        ("0.0528", False),
        ("0.95 + 0.04 = 0.99", False),
        ("0.02*0.95+0.04 = 0.059", False),
        ("P(A) = P(A|F)P(F) = 0.019", False),
    ],
)
def test_a_right_method(answer, is_method):
    found = ruled(BAYES, answer)
    assert (found.outcome, found.right_method) == ("wrong", is_method), found.note


def test_shares_give_points_only_when_they_are_stated():
    found = [
        ruled(BAYES, "0.059", "0.322"),
        ruled(BAYES, "0.02*0.95 + 0.98*0.04 = 0.0528"),
        *[ruled(BAYES, text) for text in ("0.5", "0.0582", "?")],
    ]
    assert [Shares().points(each, 3) for each in found] == [0, 0, 0, 3, None]
    assert [Shares.of("100%", 0.5).points(each, 3) for each in found] == [3, 1.5, 0, 3, None]
    for share in ("50", "-1%", "half"):
        with pytest.raises(ExactProbError, match="from 0% to 100%"):
            Shares.of(share, 0)


def test_a_number_of_thousands_of_digits():
    assert ruled("X ~ Exponential(2)\nfind density(X, x)", "0." + "5" * 4400).outcome == "wrong"


def test_a_failure_on_one_answer_flags_it(monkeypatch):
    monkeypatch.setattr("exactprob.exams.marking.typed.working", lambda *_: 1 / 0)
    assert ruled(BAYES, "0.0582").note == "exactprob failed on this answer: ZeroDivisionError."


def test_a_long_answer_is_left_to_a_person():
    assert "5,000 characters" in ruled(BAYES, "0 + " * 2000 + "0.0582").note
