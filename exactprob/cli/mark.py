"""`exactprob mark`: a class's answers against an exam's key."""

import click

from exactprob.exams import Exam
from exactprob.exams.classes.gradebooks import ATTEMPTS
from exactprob.exams.paper import counted
from exactprob.printing.records import json_text

_FORMATS = ("text", "csv", "json", "moodle", "canvas")


@click.command("mark")
@click.argument("key")
@click.argument("exports", metavar="EXPORT...", nargs=-1, required=True)
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS),
    default="text",
    help="moodle and canvas are files for those gradebooks.",
)
@click.option(
    "--follow-through",
    metavar="SHARE",
    default="0",
    help="Of the points, for a right step from a wrong earlier part, such as 100%.",
)
@click.option(
    "--method", metavar="SHARE", default="0", help="Of the points, for a right formula with a slip."
)
@click.option("--points", metavar="FILE", help="Your own points: the csv format, filled in.")
@click.option("--attempt", type=click.Choice(ATTEMPTS), help="Which counts in a gradebook.")
@click.option("--feedback", metavar="DIR", help="Write a page for each student here.")
def command(
    key: str,
    exports: tuple[str, ...],
    form: str,
    follow_through: str,
    method: str,
    points: str | None,
    attempt: str | None,
    feedback: str | None,
) -> None:
    """Mark typed answers or working, and tally the class's mistakes.

    KEY is the key.json that `exactprob exam` wrote, or its folder. EXPORT is Moodle's responses
    report, Canvas's student analysis, the responses to a form, or a table with the columns
    student and version, then one column a part (1, 2a, 2b) or the columns part and answer.
    Several are marked as one class.

    \b
    Example:
      exactprob mark midterm/key.json class.csv --format csv
    """
    is_gradebook = form in ("moodle", "canvas")
    if attempt and not is_gradebook:
        raise click.UsageError("--attempt is for a gradebook. Add --format moodle or canvas.")
    marks = Exam.from_key(key).mark(*exports, follow_through=follow_through, method=method)
    if points is not None:
        marks = marks.with_points(points)
    notices = [] if form == "text" else list(marks.notices)
    if is_gradebook:
        text = marks.gradebook(form, attempt=attempt)
        if waiting := [total for total in marks.totals(attempt=attempt) if total.waiting]:
            notices += [f"{total.student.identifier} awaits {total.waiting}." for total in waiting]
            notices.append(
                f"So the gradebook lacks {counted(len(waiting), 'total')}. Give points with "
                "--points, and choose among attempts with --attempt."
            )
    elif form == "json":
        text = json_text(marks.json())
    else:
        text = marks.csv() if form == "csv" else str(marks)
    if feedback is not None:
        pages = marks.write_feedback(feedback)
        notices.append(f"Wrote {counted(len(pages), 'page')} to {feedback}.")
    click.echo(text.rstrip("\n"))
    for notice in notices:
        click.echo(notice, err=True)
