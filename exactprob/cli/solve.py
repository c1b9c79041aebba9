"""`exactprob solve`: a worksheet's answers, with their working."""

import json
from typing import Any

import click

from exactprob import worksheet
from exactprob.printing.blocks import page
from exactprob.readers.text import read_text, shown


@click.command("solve")
@click.argument("sheet")
@click.option(
    "--format", "form", type=click.Choice(["text", "latex", "markdown", "json"]), default="text"
)
def command(sheet: str, form: Any) -> None:
    """Answer a worksheet's questions, with their working.

    SHEET is a .prob file, or - for standard input.

    \b
    Example:
      exactprob solve census.prob --format latex
    """
    results = list(worksheet.solve(read_text(sheet), shown(sheet)))
    if form == "json":
        records: dict[str, list[Any]] = {"answers": []}
        for result in results:
            if result.kind:
                records.setdefault(result.kind, []).append(result.record)
        click.echo(json.dumps(records, indent=2, ensure_ascii=False))
    else:
        click.echo(page([block for result in results for block in result.blocks], form))
    steps = [step for r in results if r.kind == "checks" for step in r.outcome.steps]
    click.get_current_context().exit(int(any(step.grade == "wrong" for step in steps)))
