"""A class's marks, and its tally of mistakes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from exactprob import printing
from exactprob.algebra import numbers
from exactprob.algebra.runtime.progress import tracked
from exactprob.errors import Misuse
from exactprob.exams import folders, keys
from exactprob.exams.classes import answer_sheets, exports, feedback, gradebooks, quizzes, reports
from exactprob.exams.classes.exports import Script
from exactprob.exams.classes.manual_points import regraded
from exactprob.exams.classes.script_marks import Mark, graded
from exactprob.exams.marking.answer_outcomes import Shares
from exactprob.exams.paper import Version, decimal
from exactprob.printing.blocks import Block, Heading, Paragraph, Tabular, page
from exactprob.printing.tabular import Grid
from exactprob.readers import csv


@dataclass(frozen=True)
class Marks:
    """`notices` say what was left out or assumed in reading the export."""

    marks: tuple[Mark, ...]
    notices: tuple[str, ...]
    title: str
    _scripts: Mapping[str, Script] = field(compare=False)
    _style: printing.Style = field(compare=False)

    @property
    def tally(self) -> dict[str, int]:
        """How often each mistake was made, commonest first."""
        return dict(Counter(mark.mistake for mark in self.marks if mark.mistake).most_common())

    def with_points(self, path: csv.Path) -> "Marks":
        """These marks with a person's points, from a table of student, part and points."""
        marks, notices = regraded(self.marks, exports.table(path))
        return replace(self, marks=marks, notices=(*self.notices, *notices))

    def totals(self, *, attempt: str | None = None) -> list[gradebooks.Total]:
        """One a student. Of several attempts, the "best", "first" or "last" counts."""
        return gradebooks.totals(self._marked(), attempt)

    def gradebook(self, format: str, *, attempt: str | None = None) -> str:
        """The totals as a CSV file for "moodle" or "canvas"; those not yet final are empty."""
        return gradebooks.written(self.totals(attempt=attempt), self.title, format)

    def write_feedback(self, folder: csv.Path) -> list[Path]:
        """Writes a page for each student, and gives their paths."""
        with printing.set_style(**asdict(self._style)):
            files = feedback.pages(self._marked(), self.title)
        if others := sorted({p.name for p in Path(folder).glob("feedback-*.html")} - set(files)):
            raise Misuse(
                f"{folder} holds pages for other students, such as {others[0]}.\n"
                "Mark all the exports in one run, or name another folder."
            )
        folders.write(folder, files)
        return [Path(folder, name) for name in files]

    def _marked(self) -> list[gradebooks.Marked]:
        found: dict[str, list[Mark]] = {}
        for mark in self.marks:
            found.setdefault(mark.student, []).append(mark)
        return [(self._scripts[student], marks) for student, marks in found.items()]

    def _blocks(self) -> Iterator[Block]:
        for _, marks in self._marked():
            versions = list(dict.fromkeys(mark.version for mark in marks if mark.version))
            had = f" (version{'s' * bool(versions[1:])} {', '.join(versions)})" * bool(versions)
            head = f"{marks[0].student}{had}: {gradebooks.score(marks)}"
            yield Paragraph("\n".join([head, *map(_line, marks)]))
        flagged = sum(mark.points is None for mark in self.marks)
        yield Heading("The class", "The class")
        yield Paragraph(f"{len(self.marks)} answers, of which {flagged} flagged for a person.")
        yield from map(Paragraph, self.notices)
        if self.tally:
            yield Tabular(Grid(["mistake", "times"], list(self.tally.items())))

    def __repr__(self) -> str:
        return page(self._blocks(), "text")

    def _records(self) -> list[dict[str, object]]:
        def number(value: numbers.Exact | None) -> float | None:
            return value if value is None or isinstance(value, int) else float(value)

        return [
            asdict(m) | {"points": number(m.points), "out_of": number(m.out_of)} for m in self.marks
        ]

    def json(self) -> dict[str, object]:
        return {"marks": self._records(), "tally": self.tally, "notices": list(self.notices)}

    def csv(self) -> str:
        """One row for each student and part."""
        rows = [list(record.values()) for record in self._records()]
        return keys.csv_text([list(Mark.__annotations__), *rows])


def _line(mark: Mark) -> str:
    where = f" at step {mark.step}" if mark.step else ""
    head = f"  {mark.part}: {mark.outcome}{where}{', follows through' * mark.follows_through}"
    usual = mark.out_of if mark.outcome == "right" else 0
    if mark.points is not None and (mark.outcome == "flagged" or mark.points != usual):
        head += f", {decimal(mark.points, 2)} of {decimal(mark.out_of, 2)}"
    typed = f": {' '.join(mark.answer.split())}" if mark.outcome in ("wrong", "flagged") else "."
    return f"{head}{typed}\n      {mark.explanation}".rstrip()


def marked(
    versions: Sequence[Version], title: str, paths: Sequence[csv.Path], shares: Shares
) -> Marks:
    found, notices = [], []
    for table in map(exports.table, paths):
        is_online = reports.is_canvas(table) or reports.is_moodle(table)
        if not (own := list((quizzes if is_online else answer_sheets).scripts(table, versions))):
            table.notices.append("There are no answers under this header.")
        found += own
        notices += [f"{table.place.file}: " * bool(paths[1:]) + notice for notice in table.notices]
    if not found:
        raise table.error("There are no answers under this header. Add them below it.")
    named = dict(zip(_names(found), found, strict=True))
    counts = Counter(script.student.identifier or script.student.name for script in found)
    if repeated := [who for who, count in counts.items() if count > 1 and who]:
        notices.append(
            f"There is more than one script from {', '.join(repeated)}. Each is marked by itself."
        )
    each = tracked(list(named.items()), "scripts marked")
    marks = tuple(mark for name, script in each for mark in graded(name, script, shares))
    return Marks(marks, tuple(notices), title, named, printing.current_style())


def _names(found: Sequence[Script]) -> list[str]:
    """A different name for each script: the student's, with as much added as that takes."""
    names = [s.student.name or s.student.identifier or "(no name)" for s in found]
    for added in (
        [f" ({s.student.identifier})" * bool(s.student.identifier) for s in found],
        [f", attempt {s.attempt}" * bool(s.attempt) for s in found],
        [f" ({s.place.file})" for s in found],
        [f" (line {s.place.line})" for s in found],
    ):
        kinds = Counter(name for name, _ in set(zip(names, added, strict=True)))
        names = [name + more * (kinds[name] > 1) for name, more in zip(names, added, strict=True)]
    return names
