"""A total for each student, in the files that Moodle's and Canvas's gradebooks import."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from exactprob.algebra import numbers
from exactprob.errors import Misuse
from exactprob.exams import keys
from exactprob.exams.classes.exports import Script
from exactprob.exams.classes.script_marks import Mark
from exactprob.exams.classes.students import Student
from exactprob.exams.paper import decimal

Marked = tuple[Script, list[Mark]]

ATTEMPTS = ("best", "first", "last")


@dataclass(frozen=True)
class Total:
    """`points` is None until the total is final, and `waiting` then says what for."""

    student: Student
    points: numbers.Exact | None
    out_of: numbers.Exact
    waiting: str = ""


def score(marks: Sequence[Mark]) -> str:
    got, most = _points(marks), sum(mark.out_of for mark in marks)
    is_open = any(mark.points is None for mark in marks)
    return f"{decimal(got, 2)} of {decimal(most, 2)}{', so far' * is_open}"


def _points(marks: Sequence[Mark]) -> numbers.Exact:
    return sum(mark.points or 0 for mark in marks)


def by_student(marked: Iterable[Marked]) -> list[list[Marked]]:
    """Each student's attempts, by their numbers or else as exported. A name alone joins none."""
    found: dict[object, list[Marked]] = {}
    for script, marks in marked:
        who = script.student.key if script.student.identifier else script.place
        found.setdefault(who, []).append((script, marks))
    return [sorted(each, key=lambda pair: pair[0].attempt or 0) for each in found.values()]


def totals(marked: Iterable[Marked], attempt: str | None) -> list[Total]:
    if attempt not in (None, *ATTEMPTS):
        raise Misuse(f"There is no attempt {attempt}. Choose from {', '.join(ATTEMPTS)}.")
    return [_total(attempts, attempt) for attempts in by_student(marked)]


def _total(attempts: list[Marked], attempt: str | None) -> Total:
    # An attempt that was abandoned empty is none.
    attempts = [
        pair for pair in attempts if any(m.answer or m.points is not None for m in pair[1])
    ] or attempts
    counting = {"first": attempts[:1], "last": attempts[-1:]}.get(attempt or "", attempts)
    script, marks = max(counting, key=lambda pair: _points(pair[1]))
    flagged = dict.fromkeys(m.part for _, each in counting for m in each if m.points is None)
    waiting = f"points for {', '.join(flagged)}" * bool(flagged)
    if counting[1:] and not attempt:
        waiting = f"a choice among {len(counting)} attempts"
    most = sum(mark.out_of for mark in marks)
    return Total(script.student, None if waiting else _points(marks), most, waiting)


def written(found: Sequence[Total], title: str, format: str) -> str:
    if format not in _FORMATS:
        raise Misuse(f"There is no gradebook {format}. Choose from {', '.join(_FORMATS)}.")
    students = [total.student for total in found]
    if unknown := [student.name or "A student" for student in students if not student.identifier]:
        raise Misuse(
            f"{unknown[0]} has no id or address, and a gradebook must not go by names.\n"
            "Add a column headed student id or email to the export, and fill it in for everyone."
        )
    codes = Counter(pair for student in students for pair in enumerate(student.key) if pair[1])
    if shared := [code for (_, code), count in codes.items() if count > 1]:
        raise Misuse(
            f"Rows with {shared[0]} differ in their other id or address, so it is not known "
            "whether they are one student's.\nCorrect them in the export."
        )
    most = decimal(max(total.out_of for total in found), 5)
    return keys.csv_text(_FORMATS[format](found, title, most))


def _grade(total: Total) -> str:
    return "" if total.points is None else decimal(total.points, 5)


def _moodle(found: Sequence[Total], title: str, most: str) -> Iterator[Sequence[str]]:
    students = [total.student for total in found]
    if not (all(s.id for s in students) or all(s.address for s in students)):
        raise Misuse(
            "Moodle finds students by one column, and not all have an id, nor all an address.\n"
            "Fill in one of the two for everyone, in the export."
        )
    yield "Name", "ID", "Email address", f"{title} (out of {most})", "Feedback"
    for total in found:
        student, waiting = total.student, total.waiting and f"Not final: awaits {total.waiting}."
        yield student.name, student.id, student.address, _grade(total), waiting


def _canvas(found: Sequence[Total], title: str, most: str) -> Iterator[Sequence[str]]:
    # Canvas takes a number in brackets for an assignment's id, and drops a "Final Score".
    title = re.sub(r"\((\d+)\)$", r"\1", title)
    title = re.sub(r"\b(Current|Final) (Score|Grade|Points)", r"\1-\2", title)
    yield "Student", "ID", "SIS User ID", "SIS Login ID", "Section", title
    yield "Points Possible", "", "", "", "", most
    names = Counter(total.student.name for total in found)
    for total in found:
        student = total.student
        # Where no id fits, Canvas takes the first student of that name.
        name = student.name if student.name and names[student.name] == 1 else student.identifier
        yield name, student.canvas_id, student.id, student.address, "", _grade(total)


_FORMATS = {"moodle": _moodle, "canvas": _canvas}
