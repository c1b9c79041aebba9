"""Reads the points that a person gives, for flagged answers or against a ruling."""

from collections.abc import Sequence
from dataclasses import replace

from exactprob.algebra import numbers
from exactprob.exams.classes.exports import Row, Table
from exactprob.exams.classes.script_marks import Mark
from exactprob.exams.paper import counted, decimal
from exactprob.model.scope import did_you_mean
from exactprob.readers import cell_values


def regraded(marks: Sequence[Mark], table: Table) -> tuple[tuple[Mark, ...], list[str]]:
    """The marks with the table's points, and a notice if these overrule any."""
    if not all(map(table.columns, ("student", "part", "points"))):
        raise table.error(
            "A table of points needs the columns student, part and points.\n"
            "Write one with --format csv, and fill in the points that are empty."
        )
    known: dict[tuple[str, str], set[int]] = {}
    for at, mark in enumerate(marks):
        known.setdefault((mark.student_id.casefold(), mark.part), set()).add(at)
    named = {(mark.student, mark.part): {at} for at, mark in enumerate(marks)}
    given: dict[int, Mark] = {}
    for row in table.rows:
        if not table.cell(row, "points") + table.cell(row, "comment"):
            continue
        who, part = (
            cell_values.tidied(table.cell(row, heading)) for heading in ("student", "part")
        )
        meant = named.get((who, part)) or known.get((who.casefold(), part.lower()), set())
        if len(meant) != 1 or not who:
            students = {mark.student for mark in marks}
            raise table.error(
                f'There is no one mark for "{who}" in part "{part}".'
                f"{did_you_mean(who, sorted(students)) * (who not in students)}\n"
                "Name the student and the part as --format csv does.",
                row,
            )
        (at,) = meant
        changed = _changed(marks[at], table, row)
        if given.setdefault(at, changed) != changed:
            raise table.error(f"An earlier row also marks {part} for {who}.\nDelete one.", row)
    overruled = [m for at, m in given.items() if marks[at].points not in (None, m.points)]
    some = "; ".join(f"{mark.student}, {mark.part}" for mark in overruled[:10])
    notice = f"{table.place.file} overrules {counted(len(overruled), 'mark')}, such as: {some}."
    return tuple(given.get(at, mark) for at, mark in enumerate(marks)), [notice] * bool(overruled)


def _changed(mark: Mark, table: Table, row: Row) -> Mark:
    if row.doubt:
        raise table.error(
            "This row has more cells than the header.\nPut quotes around any with a comma.", row
        )
    points = mark.points
    if text := table.cell(row, "points"):
        typed = None if "%" in text else numbers.from_text(text.replace(",", "."))
        # Points such as 2/3 come back as a decimal.
        same = [p for p in (points, mark.out_of) if p is not None and text == str(float(p))]
        points = same[0] if same else typed
        if points is None or not 0 <= points <= mark.out_of:
            raise table.error(
                f'"{text}" is not a number from 0 to {decimal(mark.out_of)}.\nCorrect it.', row
            )
    return replace(mark, points=points, comment=table.cell(row, "comment"))
