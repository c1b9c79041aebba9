"""The key as data: JSON that `exactprob mark` reads, and a CSV of answers."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from exactprob import printing
from exactprob.exams.paper import Part, Question, Version, decimal, is_number
from exactprob.printing.blocks import page
from exactprob.printing.records import symbol_names, sympy_string

FORMAT = 1


def version_record(version: Version) -> dict[str, Any]:
    labels = iter(version.parts)
    questions = [_question(question, labels) for question in version.questions]
    return {"version": version.number, "questions": questions}


def parameters(question: Question) -> dict[str, str | None]:
    return {n: v if isinstance(v, str) else sympy_string(v) for n, v in question.parameters.items()}


def _question(question: Question, labels: Iterator[str]) -> dict[str, Any]:
    return {
        "name": question.name,
        "title": question.title,
        "combination": question.index,
        "parameters": parameters(question),
        "text": page(question.stem, "text"),
        "parts": [{"label": next(labels), **part_record(part)} for part in question.parts],
    }


def part_record(part: Part) -> dict[str, Any]:
    exact = [None if part.kind == "true-false" else part.value, part.low, part.high]
    asked = printing.text(part.asked, part.query_context.scope)
    record: dict[str, Any] = {
        "kind": part.kind,
        "points": float(part.points) if part.points.denominator > 1 else int(part.points),
        "question": None if part.kind == "written" else asked,
        "prompt": page(part.posed, "text"),
        "value": sympy_string(part.value),
        "symbols": symbol_names(*exact, *[distractor.value for distractor in part.distractors]),
        "distractors": [
            {"value": sympy_string(d.value), "mistake": d.mistake, "feedback": d.feedback}
            for d in part.distractors
        ],
        "solution": page(part.solution, "text"),
    }
    if part.kind == "bounds":
        record |= {"low": sympy_string(part.low), "high": sympy_string(part.high)}
    if part.kind in ("numeric", "bounds"):
        record["tolerance"] = sympy_string(part.tolerance)
    if part.kind == "choice":
        options = part.choices.items()
        record |= {"options": {k: o.shown.line() for k, o in options}, "answer": part.letter}
    return record


def answer(part: Part) -> str:
    """The right answer, as a student might type it."""
    if part.kind in ("written", "proof"):
        return " ".join(page(part.solution, "text").split())
    if part.kind == "bounds":
        return f"[{printing.text(part.low)}, {printing.text(part.high)}]"
    return part.letter or (
        str(part.value) if part.kind == "true-false" else printing.text(part.value)
    )


def answers_csv(versions: Iterable[Version]) -> str:
    rows: list[Sequence[object]] = [("version", "part", "kind", "points", "answer", "decimal")]
    for version in versions:
        for label, part in version.parts.items():
            valued = part.kind in ("numeric", "choice") and is_number(part.value)
            rounded = printing.rounded(part.value).written if valued else ""
            rows.append(
                (version.number, label, part.kind, decimal(part.points), answer(part), rounded)
            )
    return csv_text(rows)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([map(_inert, row) for row in rows])
    return out.getvalue()


def _inert(cell: object) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    text = "" if cell is None else str(cell)
    number = text.removeprefix("-").replace(".", "", 1).isdigit()
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and not number else text
