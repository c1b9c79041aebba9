"""`exactprob mark`: a class's typed answers against an exam's key."""

import click

from exactprob.exams import Exam
from exactprob.printing.records import json_text


@click.command("mark")
@click.argument("key")
@click.argument("answers", metavar="ANSWERS.csv")
@click.option("--format", "form", type=click.Choice(["text", "csv", "json"]), default="text")
def command(key: str, answers: str, form: str) -> None:
    """Mark typed answers or working, and tally the class's mistakes.

    KEY is the key.json that `exactprob exam` wrote, or its folder. ANSWERS.csv has the columns
    student and version, then one column a part (1, 2a, 2b) or the columns part and answer.

    \b
    Example:
      exactprob mark midterm/key.json class.csv --format csv
    """
    marks = Exam.from_key(key).mark(answers)
    if form == "json":
        click.echo(json_text(marks.json()).rstrip("\n"))
    else:
        click.echo((marks.csv() if form == "csv" else str(marks)).rstrip("\n"))
