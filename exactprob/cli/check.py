"""`exactprob check`: grades every calculation in some lecture notes."""

import click

from exactprob import documents
from exactprob.printing.records import json_text


@click.command("check")
@click.argument("notes", nargs=-1, required=True)
@click.option("--facts", metavar="SHEET", help="A worksheet with what the notes say only in words.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
def command(notes: tuple[str, ...], facts: str | None, form: str) -> None:
    """Check the calculations in lecture notes.

    NOTES are .tex, .md, .qmd, .Rmd, .ipynb or .txt files, or - for standard input. The exit
    status is 1 only if a step is wrong. A comment in the notes, `% exactprob: X` or
    `<!-- exactprob: X -->`, states a fact X, or says reset, skip or wrong (on purpose).

    \b
    Example:
      exactprob check lecture3.tex --facts lecture3.prob
    """
    findings = documents.Findings.joined([documents.check(path, facts=facts) for path in notes])
    click.echo(json_text(findings.json()) if form == "json" else findings.text())
    click.get_current_context().exit(int(findings.has_wrong_step))
