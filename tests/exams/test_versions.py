import itertools
import math
import pickle
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob import ExactProbError, Undecided, printing, set_time_limit
from exactprob.api.population import population_in
from exactprob.exams import Exam
from exactprob.exams.setting import chance
from exactprob.exams.setting.spreading import spread
from tests.exams.sheets import EVERY_KIND, SCREENING

COINS = "question Coins\nvary p in {0.1, 0.2, ..., 0.4}\nP(A) = p\nfind P(not A)"


def test_every_version_differs_and_has_the_answer_of_its_own_numbers():
    exam = Exam(SCREENING, versions=6, seed=3)
    questions = [version.questions[0] for version in exam.versions]
    assert len({tuple(question.parameters.values()) for question in questions}) == 6
    for question in questions:
        p, s, (part,) = question.parameters["p"], question.parameters["s"], question.parts
        assert part.value == p * s / (p * s + (1 - p) / 20)
        shown = [
            printing.rounded(v).value for v in (part.value, *[d.value for d in part.distractors])
        ]
        assert len(set(shown)) == len(part.options) == 4
        named = {"transposed conditional": s, "joint for conditional": p * s}
        assert all(named.get(d.mistake, d.value) == d.value for d in part.distractors)
        assert f"have {question.parameters['disease']}," in str(question.stem[0])


def test_a_seed_fixes_the_exam():
    first, again, other = (Exam(SCREENING, versions=3, seed=seed).json() for seed in (1, 1, 2))
    assert first == again != other
    assert list(chance.order(6, "1 1")) == [1, 4, 5, 0, 2, 3]


@given(st.integers(1, 60), st.text(max_size=5))
def test_the_order_is_a_permutation(size, seed):
    assert sorted(chance.order(size, seed)) == list(range(size))


def test_small_questions_combine_into_different_versions():
    coin = "vary p in {0.1, 0.2}\nP(A) = p\nfind P(not A)"
    exam = Exam(coin, coin, coin, versions=8)
    assert len({tuple(part.value for part in v.parts.values()) for v in exam.versions}) == 8
    with pytest.raises(ExactProbError, match="only 8 exist"):
        Exam(coin, coin, coin, versions=9)


def test_invalid_numbers_are_passed_over_and_the_line_is_named():
    sheet = "vary p in {0.2, 0.4, ..., 1.4}\nP(A) = p\nrequire P(A) > 1/2\nfind P(not A)"
    found = {version.parts["1"].value for version in Exam(sheet, versions=3).versions}
    assert found == {0, sympy.Rational(1, 5), sympy.Rational(2, 5)}
    with pytest.raises(ExactProbError) as caught:
        Exam(sheet, versions=4)
    for words in ("only 3 exist", ":3:9: this line rules out 2", ":2:1: this line rules out 2"):
        assert words in str(caught.value)


@pytest.mark.parametrize(
    ("rule", "sizes"),
    [("denominator(P(X = 1)) <= 4", {2, 3, 4}), ("decimals(P(X = 1)) <= 2", {2, 4, 5, 10})],
)
def test_friendly_numbers(rule, sizes):
    sheet = f"vary n in {{2, ..., 10}}\nX ~ Die(n)\nrequire {rule}\nfind P(X = 1)"
    exam = Exam(sheet, versions=len(sizes))
    assert {version.questions[0].parameters["n"] for version in exam.versions} == sizes
    with pytest.raises(ExactProbError):
        Exam(sheet, versions=len(sizes) + 1)


def test_each_kind_has_its_answer():
    exam = pickle.loads(pickle.dumps(Exam(EVERY_KIND)))
    parts = exam.json()["versions"][0]["questions"][0]["parts"]
    assert [(part["kind"], part["value"]) for part in parts] == [
        ("numeric", "31/100"),
        ("numeric", "24/31"),
        ("choice", "37/100"),
        ("bounds", None),
        ("true-false", "False"),
        ("formula", "3*q/10"),
        ("faulty-step", "2"),
    ]
    assert (parts[3]["low"], parts[3]["high"]) == ("1/5", "3/10")
    assert "counterexample" in parts[4]["solution"]
    assert exam.versions[0].parts["1b"].tolerance == Fraction(1, 2000)


@pytest.mark.parametrize(
    ("sheet", "steps"),
    [
        (SCREENING.replace("choice", "faulty-step"), 4),
        ("X ~ Binomial(5, 0.3)\npart faulty-step\nfind P(X = 2)\n" + COINS, 2),
    ],
)
def test_spoilt_working_has_just_one_faulty_step_and_any_may_be_it(sheet, steps):
    parts = [version.parts["1"] for version in Exam(sheet, versions=4).versions]
    for part in parts:
        grades = [
            step.grade for step in population_in(part.query_context).check(str(part.faulty)).steps
        ]
        assert [at for at, grade in enumerate(grades, 1) if grade == "wrong"] == [part.value]
    assert Counter(part.value for part in parts) == dict.fromkeys(range(1, steps + 1), 4 // steps)


def test_a_slip_that_leads_to_no_value_is_passed_over():
    exam = Exam("X ~ Normal(mean=1, sd=2)\npart faulty-step\nfind E[sin(X)]")
    assert "Step 1 is wrong" in str(exam.versions[0].parts["1"].solution[0])


@pytest.mark.parametrize(
    ("sheet", "right", "most"),
    [
        ("vary n in {3, ..., 10}\nP(A) = 1/n\npart choice\nfind P(not A)", lambda n: 1 - 1 / n, 1),
        ("vary n in {3, ..., 10}\nVar(X) = n\npart choice\nfind Var(1 - 2X)", lambda n: 4 * n, 999),
    ],
)
def test_the_right_option_takes_each_rank_and_letter_equally_often(sheet, right, most):
    ranks, letters = [], []
    for version in Exam(sheet, versions=8).json()["versions"]:
        (question,) = version["questions"]
        (part,) = question["parts"]
        shown = {letter: float(text) for letter, text in part["options"].items()}
        answer = pytest.approx(right(int(question["parameters"]["n"])), rel=1e-3)
        assert [letter for letter, value in shown.items() if value == answer] == [part["answer"]]
        assert all(0 <= value <= most for value in shown.values())
        ranks.append(sorted(set(shown.values())).index(answer))
        letters.append(part["answer"])
    assert (sorted(ranks), sorted(letters)) == ([0, 0, 1, 1, 2, 2, 3, 3], list("AABBCCDD"))


def test_the_same_numbers_get_the_same_options_in_other_orders():
    exam = Exam("P(A) = 0.3\npart choice\nfind P(not A)\n" + COINS, versions=4)
    parts = [version.parts["1"] for version in exam.versions]
    assert sorted(part.letter for part in parts) == list("ABCD")
    assert len({frozenset(option.shown.line() for option in part.options) for part in parts}) == 1


@pytest.mark.parametrize("p", ["0", "1", "0.9999", "1e-20"])
def test_an_answer_at_the_edge_still_has_four_different_options(p):
    (part,) = Exam(f"P(A) = {p}\npart choice\nfind P(A)").versions[0].parts.values()
    shown = {float(option.shown.line()) for option in part.options}
    assert len(shown) == 4 and min(shown) >= 0 and max(shown) <= 1


def test_a_claim_is_as_often_true_as_false_where_the_numbers_allow():
    sheet = "vary n in {1, ..., 20}\nP(A) = 1/n\ndecide P(A) > 1/4"
    for count, true in [(6, 3), (12, 3), (20, 3)]:
        values = [version.parts["1"].value for version in Exam(sheet, versions=count).versions]
        assert values.count(True) == true


def _shared(first, second):
    return sum(a == b for a, b in zip(first, second, strict=True))


def _exist(words, count, most):
    """Whether `count` of the words agree in at most `most` places, by trying all."""
    return count == 0 or any(
        _exist([w for w in words[at + 1 :] if _shared(w, word) <= most], count - 1, most)
        for at, word in enumerate(words)
    )


@given(st.lists(st.integers(1, 3), min_size=2, max_size=4), st.integers(2, 6))
def test_no_arrangement_shares_fewer_questions(sizes, count):
    count = min(count, math.prod(sizes))
    columns = spread(sizes, count)
    for column, size in zip(columns, sizes, strict=True):
        assert {column.count(at) for at in range(size)} <= {count // size, -(-count // size)}
    pairs = itertools.combinations(zip(*columns, strict=True), 2)
    if shared := [_shared(*pair) for pair in pairs]:
        assert not _exist(list(itertools.product(*map(range, sizes))), count, max(shared) - 1)


def test_nine_versions_of_four_small_questions_share_one_question_at_most():
    exam = Exam(*["vary p in {0.1, 0.2, 0.3}\nP(A) = p\nfind P(not A)"] * 4, versions=9)
    answers = [[part.value for part in version.parts.values()] for version in exam.versions]
    assert max(_shared(*pair) for pair in itertools.combinations(answers, 2)) == 1


@pytest.mark.parametrize(
    ("gap", "shown"),
    [
        ("p", "1/8"),
        ("p:%", "12.5%"),
        ("1 - p:.2f", "0.88"),
        ("q:fraction", "3/10"),
        ("P(A, B)", "3/80"),
    ],
)
def test_gaps_in_text(gap, shown):
    sheet = "vary (p, q) in {(1/8, 0.3)}\nP(A) = p\nP(B | A) = q\ntext It is {{GAP}}.\nfind P(A)"
    sheet = sheet.replace("GAP", gap)
    assert str(Exam(sheet).versions[0].questions[0].stem[0]) == f"It is {shown}."


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("vary p in {0.1, 0.3, ..., 0.6}", "do not reach"),
        ("vary p in {0,05}", "comma"),
        ("vary p in {1, ..., 1000000000}", "at most"),
        ("vary p in {flu}", "quotes"),
        ("vary p = 3", "then `in`"),
        ("vary (p, q) in {(1, 2, 3)}", "2 values"),
        ("vary p in {1}\nvary p in {2}", "twice"),
        ("vary prior in {1}\ntext {{prio}}", "Did you mean prior"),
        ("vary p in {1/3}\ntext {{p:%}}", "no exact decimal"),
        ("part 2 points, choise", "Did you mean choice"),
        ("part\npart", "asks nothing"),
        ("part true-false", "`decide`"),
        ("part space 6", "such as: space 6cm"),
        ("part space 5000cm", "up to 100cm"),
        ("part written\ntext Why?", "takes a `solution` or"),
        ("part written\ntext Why?\npart", "has no solution"),
        ("part written\nsolution Because.", "asks nothing"),
        ("part\ntext Why?\nsolution Because.", "Only a written part"),
        ("solution Because.", "belongs to a written part"),
        ("text {{sqrt(P(A)):fraction}}", "no fraction"),
        ("P(B) = 0.5\nfind P(A, B)", "part bounds"),
    ],
)
def test_bad_questions_name_the_line_and_the_fix(lines, words):
    with pytest.raises(ExactProbError, match=words) as caught:
        Exam(f"P(A) = 0.5\n{lines}\nfind P(A)")
    assert "question:" in str(caught.value)


def test_a_table_is_shown_and_states_nothing():
    exam = Exam("P(A) = 0.3\nP(B | A) = 0.5\nP(B | not A) = 0.1\ntable A\nfind P(B)")
    assert str(exam.versions[0].parts["1"].value) == "11/50"
    assert r"\toprule" in exam.latex()


def test_a_gap_with_single_braces_is_refused():
    with pytest.raises(ExactProbError, match="two braces"):
        Exam("vary p in {0.1}\ntext {p:%} are ill.\nP(A) = p\nfind P(not A)")


def test_a_population_starts_no_section_inside_a_question():
    paper = Exam("population Town\nP(A) = 0.3\nfind P(not A)").latex()
    assert "Town" in paper and "section" not in paper


@pytest.mark.parametrize(
    "values", ["0, ..., 100000", "1, ..., 600, 601, 602, ..., 100001", "1, ..., 1e30"]
)
def test_a_vary_line_has_at_most_its_stated_number_of_values(values):
    with pytest.raises(ExactProbError, match="at most 100,000 values"):
        Exam(f"vary n in {{{values}}}\nP(A) = 1/n\nfind P(not A)")


def test_a_vary_line_may_have_just_that_many():
    exam = Exam("vary n in {1, ..., 100000}\nP(A) = 1/n\nfind P(not A)")
    (question,) = exam.versions[0].questions
    assert question.parts[0].value == 1 - 1 / question.parameters["n"]


def test_a_search_that_finds_nothing_stops_at_the_time_limit(monkeypatch):
    monkeypatch.setattr("exactprob.exams.setting.selection.MOST_REJECTED", 10**9)
    sheet = "".join(f"vary {name} in {{1, ..., 1000}}\n" for name in "abc")
    with set_time_limit(0.5), pytest.raises(Undecided, match="time limit"):
        Exam(sheet + "P(A) = a / (a + b + c)\nrequire P(A) > 1\nfind P(not A)")
