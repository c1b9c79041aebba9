"""`exactprob check`: grades every calculation in some lecture notes."""

import click

from exactprob import documents
from exactprob.cli import endings
from exactprob.errors import Place
from exactprob.printing.records import json_text
from exactprob.readers.text import shown


@click.command("check")
@click.argument("notes", nargs=-1, required=True)
@click.option("--facts", metavar="SHEET", help="A worksheet with what the notes say only in words.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@click.option("--unsupported", is_flag=True, help="List the steps that the givens do not settle.")
def command(notes: tuple[str, ...], facts: str | None, form: str, unsupported: bool) -> None:
    """Check the calculations in lecture notes.

    NOTES are .tex, .md, .qmd, .Rmd, .Rnw, .ipynb, .docx or .txt files, or - for standard input.
    The exit status is 1 if a step is wrong, and 2 if a file cannot be read. A comment in the notes,
    `% exactprob: X` or `<!-- exactprob: X -->`, states a fact X, or says reset, skip or wrong
    (on purpose).

    \b
    Example:
      exactprob check lecture3.tex --facts lecture3.prob
    """
    each, status = [], 0
    for path in notes:
        try:
            each.append(documents.check(path, facts=facts))
        except Exception as error:
            status = max(status, endings.report(error, Place(shown(path))))
    findings = documents.Findings.joined(each)
    if form == "json":
        click.echo(json_text(findings.json()))
    elif each:
        click.echo(findings.text(unsupported=unsupported))
    click.get_current_context().exit(status or int(findings.has_wrong_step))
