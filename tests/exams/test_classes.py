import csv
import io
import json
from fractions import Fraction
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from exactprob import ExactProbError
from exactprob.cli import main
from exactprob.exams import Exam
from exactprob.exams.classes import answer_sheets, exports, reports
from exactprob.exams.online import qti
from tests.exams import platforms
from tests.exams.sheets import SCREENING

EXPORTS = Path(__file__).parent / "exports"
FACTS = "P(B | A) = 0.8\nP(B | not A) = 0.1\nP(C) = 0.9\n"
VARIED = f"""
vary p in {{0.2, 0.3}}
P(A) = p
{FACTS}
find P(B)
part choice
find P(A | B)
bounds P(A, C)
decide P(A) > 0.25
question Rare
vary r in {{0.001, 0.002}}
P(D) = r
P(E | D) = 1/7
find P(D, E)
question Formula
vary s in {{0.4, 0.6}}
P(F) = s
P(G | F) = q
find P(not F)
find P(F, G)
"""
ONE, TWO = "s1@example.invalid", "s2@example.invalid"


@pytest.fixture(scope="module")
def exam():
    """1a is 0.31, 1b is 0.774, and 2 is [0.2, 0.3]."""
    first = f"P(A) = 0.3\n{FACTS}find P(B)\npart 2 points\nfind P(A | B)"
    return Exam(first, "P(A) = 0.3\nP(C) = 0.9\nbounds P(A, C)", title="Quiz")


@pytest.fixture(scope="module")
def varied():
    return Exam(VARIED, versions=2)


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="class.csv", **options):
        with open(tmp_path / name, "w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, **options).writerows(rows)
        return tmp_path / name

    return save


def outcomes(marks):
    """For each student, a letter a part: right, wrong, blank or flagged."""
    found = {}
    for mark in marks.marks:
        found[mark.student] = found.get(mark.student, "") + mark.outcome[0]
    return found


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def test_a_class_is_marked_from_the_key_whatever_one_row_holds(tmp_path, saved):
    made = Exam(SCREENING, versions=2, seed=4)
    made.write(tmp_path / "exam")
    first, second = (version.parts["1"] for version in made.versions)
    slip = next(at for at, option in enumerate(second.options) if option.distractor)
    rows = [["Quiz results"], [], ["Student", "Version", "1"], ["=s1", "1", first.letter.lower()]]
    rows += [["s2", "2", "ABCD"[slip]], ["s3", "7", "A"], ["s4", "02", "?"], ["s5", "1", "0", "5"]]
    found = Exam.from_key(tmp_path / "exam").mark(saved(rows, delimiter=";"))
    assert [(mark.outcome, mark.points) for mark in found.marks] == [
        ("right", 3),
        ("wrong", 0),
        *[("flagged", None)] * 3,
    ]
    assert found.tally == {second.options[slip].distractor.mistake: 1}
    assert found.csv().splitlines()[1].startswith("'=s1,")
    assert "3 flagged" in str(found) and "  1: flagged: ?\n      " in str(found)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([["student", "4"], ["s1", "0.5"]], "no part 4"),
        ([["who", "what"], ["s1", "0.5"]], "No column gives the student or an answer"),
        ([["student", "1a"], ["s1", "0.5"], ["Exported on Monday"]], "if it is a note"),
        ([["student", "1a"]], "no answers"),
        ([["student", "1a points"], ["s1", "1"]], "No column gives an answer"),
        ([["email", "2. Which version did you have?", "1a"], [ONE, "1", "1"]], "is not that of"),
        ([["email", "2. Find P(B)."], [ONE, "0.31"]], "is not that of its part"),
        ([["Last name", "State", "Grade/10.00", "Q. 1 /1.00"], ["One", "", 1, 1]], "no responses"),
        ([["Last name", "Try", "Response 1"], ["One", "1", "1"]], '"Last try"'),
        ([["Last name", "Response 1"], ["One", "1"]], "has 1 response a student"),
        ([["Email", "Question 1", "Response 1"], [ONE, "Roll 2 dice.", "1"]], "key.json that was"),
    ],
)
def test_columns_that_do_not_fit_are_refused(exam, saved, rows, words):
    with pytest.raises(ExactProbError, match=words) as refusal:
        exam.mark(saved(rows))
    assert refusal.value.place.file.endswith("class.csv")


def test_keys_that_do_not_fit_are_refused(exam, tmp_path):
    key = exam.json()
    key["versions"][0]["questions"][0]["parts"][0]["value"] = "1/2"
    for text, words in ((json.dumps(key), "answer to 1a"), ("[1]", "not an exam's key")):
        (tmp_path / "key.json").write_text(text)
        with pytest.raises(ExactProbError, match=words):
            Exam.from_key(tmp_path / "key.json")


@pytest.mark.parametrize(
    "heading",
    [
        *["1b (2 points)", "Q1(b)", "1b. An alert is raised.", "Question 1, part b", "1.2"],
        *["1b Find the chance", "Answer to 1b", "q1_b", "1 (B): Bayes", "Find P(A | B)."],
    ],
)
def test_a_heading_names_its_part(exam, saved, heading):
    assert outcomes(exam.mark(saved([["student", heading], ["s1", "0.774"]]))) == {"s1": "brb"}


@pytest.mark.parametrize(
    "heading",
    [
        *["1b [Score]", "1b. Bayes [Feedback]", "Points - 1b. Bayes", "1b points", "1b (mark)"],
        *["Right answer 1b", "1b correct answer", "Score 1b", "Total points", "1b score /2"],
        *["Q1b /2", "1b total"],
    ],
)
def test_what_is_said_of_an_answer_is_never_the_answer(exam, saved, heading):
    rows = [["student", "1b. Bayes", heading], ["s1", "", "0.774"], ["s2", "0.774", "2"]]
    assert outcomes(exam.mark(saved(rows))) == {"s1": "bbb", "s2": "brb"}


def test_a_questions_text_is_never_its_answer(exam, saved):
    rows = [["student", "Question 1a", "Answer 1a"], ["s1", "P(B) = 0.31", ""]]
    assert outcomes(exam.mark(saved(rows))) == {"s1": "bbb"}


@pytest.mark.parametrize("heading", ["Bayes", "", "1 second part", "Comments"])
def test_a_column_that_may_hold_answers_is_never_ignored(exam, saved, heading):
    rows = [["student", "1a", heading, "2"], ["s1", "0.31", "0.774", ""], ["s2", "0.31", "", ""]]
    found = exam.mark(saved(rows))
    assert outcomes(found) == {"s1": "rfb", "s2": "rbb"}
    assert (heading or "column 3") in found.notices[-1]


def test_microsoft_forms(exam, saved):
    headings = ["Id", "Start time", "Completion time", "Email", "Name", "Total points"]
    for asked in ("Your student ID", "1a. Find it", "1b. And this", "2, lower", "2, upper"):
        headings += [asked.replace("2,", "2."), f"Points - {asked.replace('2,', '2.')}"]
    rows = [headings]
    for number, answers in enumerate(
        [["u7", "0.31", "24/31", "0.2", "0.3"], ["u8", "1", "", "", ""]]
    ):
        cells = [cell for answer in answers for cell in (answer, "1")]
        rows.append([number + 1, "1/2/26 10:00", "1/2/26 10:30", "anonymous", "", "4", *cells])
    found = exam.mark(saved(rows))
    assert (outcomes(found), found.notices) == ({"u7": "rrr", "u8": "wbb"}, ())


def test_google_forms_with_a_stored_key(shared):
    folder = shared / "exports" / "paper"
    table = exports.table(folder / "forms.csv")
    found = answer_sheets.scripts(table, Exam.from_key(folder).versions)
    _, *rows = rows_of((folder / "forms.csv").read_text("utf-8"))
    typed = [(row[1], row[2][-1], text) for row in rows for text in row[3:]]
    assert [(s.student.address, a.version, a.text) for s in found for a in s.answers] == typed
    assert table.notices == []


@pytest.mark.slow
def test_a_midterm_gets_its_expected_rulings(shared):
    folder = shared / "exports" / "paper"
    expected = json.loads((folder / "expected.json").read_text())
    marks = [m for m in Exam.from_key(folder).mark(folder / "forms.csv").marks if m.part != "3"]
    assert len(marks) == sum(map(len, expected.values()))
    others = {m.answer: m.outcome for m in marks if m.outcome != expected[m.student][m.part]}
    assert others == dict.fromkeys(["θ²/3n", "theta^2 / 3n", "idk"], "flagged")


@pytest.mark.parametrize("name", ["moodle", "moodle_with_questions", "canvas"])
def test_the_reports_of_a_quiz_with_one_version(name):
    folder = EXPORTS / "one_version"
    found = list(outcomes(Exam.from_key(folder).mark(folder / f"{name}.csv")).values())
    assert found == (["rrr"] if name == "canvas" else ["rrr", "wwr", "bbb"])


@pytest.mark.parametrize("name", ["moodle", "canvas"])
def test_parts_drawn_from_different_versions_are_each_marked_by_their_own(name):
    folder = EXPORTS / "item_a_part"
    found = Exam.from_key(folder).mark(folder / f"{name}.csv")
    assert list(outcomes(found).values()) == ["rrrr", "wwbw", "wwbw"]
    assert [mark.version for mark in found.marks[:4]] == ["1", "2", "1", "1 / 2"]
    assert [mark.follows_through for mark in found.marks[1::4]] == [False, True, False]
    assert [mark.points for mark in found.marks[3::4]] == [1, Fraction(1, 2), Fraction(1, 2)]


def moodle_attempt(exam, at):
    """The right responses to the items of one version."""
    cloze, rare, essay = (items[at] for items in platforms.moodle_bank(exam.moodle()).values())
    s = exam.versions[at].questions[2].parameters["s"]
    written = essay.template.replace("3a:", f"3a: {1 - s}") + f"\nq * {s}"
    return [*[(i, [box.right for box in i.boxes]) for i in (cloze, rare)], (essay, [written])]


def test_moodle_items_are_known_in_any_order_and_any_version(varied, saved):
    first, second = moodle_attempt(varied, 0), moodle_attempt(varied, 1)
    (cloze, given), (rare, _), (essay, _) = first
    attempts = [
        ("Student One", ONE, [second[2], first[0], second[1]]),
        ("Student One", TWO, [(essay, ["q"]), (cloze, ["", *given[1:3], "1", ""]), (rare, [""])]),
    ]
    found = varied.mark(saved(platforms.moodle_report(attempts)))
    assert outcomes(found) == {f"Student One ({ONE})": "rrrrrrr", f"Student One ({TWO})": "brwbbff"}
    with pytest.raises(ExactProbError, match=r'(?s)several versions.*"question text" ticked'):
        varied.mark(saved(platforms.moodle_report(attempts, with_text=False)))


def test_a_report_without_text_must_be_in_the_exams_order(exam, saved):
    (first,), (second,) = platforms.moodle_bank(exam.moodle()).values()
    responses = [(first, ["0.31", "0,774"]), (second, ["0.2", "0.3"])]
    rows = platforms.moodle_report([("Student One", ONE, responses)], with_text=False)
    rows.append(["Two", "Student", TWO, "In progress", "-", "-", "-"])
    rows.append(["Three", "Student", "s3@example.invalid", "-", "-", "-", "-"])
    found = exam.mark(saved(rows))
    assert outcomes(found) == {"Student One": "rrr", "Student Two": "fff"}
    assert "s3@example.invalid made no attempt." in found.notices
    swapped = [["Email", *[f"Response {n}" for n in "1234"]], [ONE, "0.774", "0.31", "0.2", "0.3"]]
    with pytest.raises(ExactProbError, match="exam's order"):
        exam.mark(saved(swapped))


def test_an_item_that_is_not_the_exams_is_never_marked(exam, saved):
    (first,), (second,) = platforms.moodle_bank(exam.moodle()).values()
    other = platforms.Item("essay", "Any remarks?", [])
    known = [(first, ["0.31", "0.774"]), (second, ["0.2", "0.3"])]
    for responses, expected in ((known, "rrr"), (known[:1], "rrf")):
        rows = platforms.moodle_report([("Student One", ONE, [(other, ["0.2"]), *responses])])
        found = exam.mark(saved(rows))
        assert outcomes(found) == {"Student One": expected} and "Response 1" in found.notices[0]


def test_canvas_answers_are_scaled_back_and_attempts_kept_apart(varied, saved):
    version = varied.versions[1]
    p, r, s = (float(*question.parameters.values()) for question in version.questions)
    places = platforms.canvas_quizzes(qti.package(varied.qti()))["Exam, version 2"]
    items = [item for (item,) in places]
    right = [f"{0.1 + 0.7 * p:.2f}", items[1].boxes[0].right, f"{p - 0.1:.1f}", p, p > 0.25]
    right += [f"{r / 7 * 1000:.4f}", f"{1 - s:.1f}", f"<p>{s} q<sup>2</sup> / q</p>"]
    unscaled = [*right[:5], f"{r / 7:.4f}", *right[6:]]
    attempts = [
        ("Student One", 11, 2, list(zip(items, unscaled, strict=True))[::-1]),
        ("Student One", 11, 1, list(zip(items, right, strict=True))),
    ]
    found = varied.mark(saved(platforms.canvas_report(attempts)))
    assert list(outcomes(found).items()) == [
        ("Student One, attempt 2", "rrrrfrr"),
        ("Student One, attempt 1", "rrrrrrr"),
    ]
    assert {mark.version for mark in found.marks} == {"2"}
    totals = [found.totals(attempt=rule)[0].points for rule in (None, "first", "last", "best")]
    assert totals == [None, 7, None, None]
    assert rows_of(found.gradebook("canvas", attempt="first")) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Exam"],
        ["Points Possible", "", "", "", "", "7"],
        ["Student One", "11", "u11", "", "", "7"],
    ]


@pytest.mark.parametrize(
    ("value", "typed", "outcome"),
    [
        *[("10000/3", "3,333", "f"), ("10/3", "3,333", "f"), ("1/3", "3,333", "w")],
        *[("10000/3", "3,333.3", "r"), ("10/3", "3,33", "r"), ("1/3", "0,333", "r")],
    ],
)
def test_a_comma_in_a_box_that_has_two_readings_is_flagged(saved, value, typed, outcome):
    rows = [["Email", "Response 1"], [ONE, typed]]
    assert outcomes(Exam(f"E[X] = {value}\nfind E[X + 0]").mark(saved(rows))) == {ONE: outcome}


def test_the_quizzes_of_all_versions_are_one_class(saved, tmp_path):
    fixed = f"P(A) = 0.3\n{FACTS}part choice\nfind P(B)\npart faulty-step\nfind P(A | B)"
    exam = Exam(fixed, "vary p in {0.2, 0.3, 0.4}\nP(A) = p\nfind P(A)\nfind P(not A)", versions=3)
    exports = []
    for at, places in enumerate(platforms.canvas_quizzes(qti.package(exam.qti())).values()):
        items, p = [item for (item,) in places], exam.versions[at].questions[1].parameters["p"]
        right = [items[0].boxes[0].right, items[1].boxes[0].right, float(p), float(1 - p)]
        given = list(zip(items, right, strict=True))
        exports.append(platforms.canvas_report([(f"Student {at}", at, 1, given)]))
    paths = [saved(rows, f"quiz{at}.csv") for at, rows in enumerate(exports)]
    found = exam.mark(*paths)
    assert (list(outcomes(found).values()), found.notices) == (["rrrr"] * 3, ())
    assert len(found.write_feedback(tmp_path / "pages")) == 3
    with pytest.raises(ExactProbError, match="pages for other students"):
        exam.mark(paths[0]).write_feedback(tmp_path / "pages")
    with pytest.raises(ExactProbError, match=r"class.csv:\d+:1: This row is a second header"):
        exam.mark(saved(exports[0] + exports[1]))


def test_swapped_questions_of_one_shape_are_noticed(saved):
    exam = Exam(*[f"P(A) = {p}\nfind P(A)\nfind P(not A)" for p in (0.2, 0.4)])
    rows = [["Email", "Response 1", "Response 2"]]
    rows.append([ONE, "part 1: 0.4; part 2: 0.6", "part 1: 0.2; part 2: 0.8"])
    with pytest.raises(ExactProbError, match="exam's order"):
        exam.mark(saved(rows))


def test_an_attempt_that_was_left_empty_holds_up_no_total(saved):
    rows = [["Email", "Status", "Grade/1.00", "Response 1"], [ONE, "Finished", "1", "0.7"]]
    rows.append([ONE, "Never submitted", "-", "-"])
    exam = Exam("P(A) = 0.3\nfind P(not A)", title="Final Score (2026)")
    assert rows_of(exam.mark(saved(rows)).gradebook("canvas"))[::2] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Final-Score 2026"],
        [ONE, "", "", ONE, "", "1"],
    ]


@pytest.mark.parametrize("heading", ["1b solution", "1b. How sure are you (1-5)?", "1b working"])
def test_a_column_beside_an_answer_is_not_marked_and_not_ignored(exam, saved, heading):
    rows = [["student", "1b", heading], ["s1", "0.774", "4"], ["s2", "", "4"], ["s3", "", ""]]
    assert outcomes(exam.mark(saved(rows))) == {"s1": "frf", "s2": "fff", "s3": "bbb"}


def test_the_exams_version_is_told_from_others(varied, saved):
    rows = [["Student ID (8 digits)", "Calculator version", "Exam version", "1a"], [7, 1, 2, ""]]
    first = varied.mark(saved(rows)).marks[0]
    assert (first.student_id, first.version) == ("7", "2")
    rows[0][2] = "Midterm version"
    with pytest.raises(ExactProbError, match="may each give the version"):
        varied.mark(saved(rows))


def test_a_formula_from_canvass_editor():
    typed = r"[LaTeX: \frac{p}{2}] (https://example.invalid/equation_images/%255Cfrac?scale=1)"
    assert reports.plain(typed) == r"\frac{p}{2}"


def test_rows_are_never_joined_by_name(exam, saved, tmp_path):
    rows = [["student", "1a"], ["Student One", "0.31"], ["Student One", ""]]
    found = exam.mark(saved(rows))
    assert outcomes(found) == {"Student One (line 2)": "rbb", "Student One (line 3)": "bbb"}
    assert len(found.write_feedback(tmp_path / "pages")) == 2
    with pytest.raises(ExactProbError, match="no id or address"):
        found.gradebook("canvas", attempt="best")
    rows = [["name", "id", "part", "answer"], *[["Student One", n, "1a", n] for n in ("0.31", "7")]]
    assert list(outcomes(exam.mark(saved(rows))).values()) == ["rbb", "wbb"]
    rows = [["id", "email", "1a"], ["7", ONE, "0.31"], ["7", TWO, "0.31"]]
    with pytest.raises(ExactProbError, match="Rows with 7 differ"):
        exam.mark(saved(rows)).gradebook("moodle")


CLASS = [
    ["Name", "Email", "1a", "1b", "2"],
    ["Student One", ONE, "0.45", "0.24/0.45", "[0.2, 0.3]"],
    ["=Student Two", TWO, "0.31", "<script>no idea</script>", ""],
]


def test_from_an_export_to_a_full_gradebook(exam, saved, tmp_path):
    def run(*options):
        arguments = [tmp_path / "exam", saved(CLASS), "--follow-through", "50%", *options]
        result = CliRunner().invoke(main, ["mark", *map(str, arguments)])
        assert result.exit_code == 0, result.output
        return rows_of(result.stdout), result.stderr

    exam.write(tmp_path / "exam", format="json")
    rows, said = run("--format", "moodle")
    assert rows == [
        ["Name", "ID", "Email address", "Quiz (out of 4)", "Feedback"],
        ["Student One", "", ONE, "2", ""],
        ["'=Student Two", "", TWO, "", "Not final: awaits points for 1b."],
    ]
    assert f"{TWO} awaits points for 1b" in said and "--points" in said
    rows, _ = run("--format", "csv")
    rows[5][rows[0].index("points")] = "1,5"
    points = saved(rows, "points.csv", delimiter=";")
    rows, said = run("--format", "canvas", "--points", points, "--feedback", tmp_path / "pages")
    assert [row[3:] for row in rows[2:]] == [[ONE, "", "2"], [TWO, "", "2.5"]]
    assert said.startswith("Wrote 2 pages")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ([TWO, "1b", "3"], "from 0 to 2"),
        ([TWO, "1b", "50%"], "from 0 to 2"),
        ([TWO, "9", "1"], 'in part "9"'),
        (["Student Onne", "1a", "1"], "Did you mean Student One"),
        ([ONE, "1a", "0.5"], "An earlier row"),
    ],
)
def test_points_that_cannot_be_given_are_refused(exam, saved, row, words):
    marks, rows = exam.mark(saved(CLASS)), [["student", "part", "points"], [ONE, "1a", "1"]]
    assert "overrules 1 mark" in marks.with_points(saved(rows, "points.csv")).notices[-1]
    with pytest.raises(ExactProbError, match=rf"points\.csv:3:1: .*{words}"):
        marks.with_points(saved([*rows, row], "points.csv"))


def test_a_page_of_feedback_is_one_students_own(varied, saved, tmp_path):
    names = ["../../S1", "s1?", "s1*", "<b>s4</b>"]
    rows = [["student", "version", "1a", "2"]]
    rows += [
        [name, 1 + at % 2, f"0.{at}777", "<script>x</script>"] for at, name in enumerate(names)
    ]
    points = [["student", "part", "points", "comment"], [names[0], "2", "0.5", "Half & <half>"]]
    marks = varied.mark(saved(rows)).with_points(saved(points, "points.csv"))
    paths = marks.write_feedback(tmp_path / "pages")
    assert len({path.name.casefold() for path in (tmp_path / "pages").glob("*.html")}) == 4
    for at, path in enumerate(paths):
        page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
        text = page.get_text()
        assert len(page.find_all("script")) == 2 and "<script>x</script>" in text
        assert [name in text for name in names] == [n == at for n in range(4)]
        assert [f"0.{n}777" in text for n in range(4)] == [n == at for n in range(4)]
        solutions = [str(version.parts["1a"].solution[0]) in text for version in varied.versions]
        assert solutions == [at % 2 == 0, at % 2 == 1]
        assert ("Half & <half>" in text) == ("so far" not in text) == (at == 0)
