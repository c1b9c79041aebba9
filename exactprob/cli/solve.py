"""`exactprob solve`: a worksheet's answers, with their working."""

import os
from pathlib import Path
from typing import Any

import click

from exactprob import worksheet
from exactprob.errors import Misuse
from exactprob.figures.lines import QUESTIONS
from exactprob.printing import files
from exactprob.printing.blocks import page
from exactprob.printing.records import json_text
from exactprob.readers.text import read_text, shown
from exactprob.worksheet import typesetting

_DOCUMENTS = {"article": typesetting.article, "beamer": typesetting.beamer}
_FORMATS = ("text", "latex", "markdown", "json", *_DOCUMENTS, "macros")
_BY_SUFFIX = {
    ".pdf": "article", ".tex": "article", ".md": "markdown", ".qmd": "markdown", ".json": "json",
    ".txt": "text", "": "text",
}  # fmt: skip


@click.command("solve")
@click.argument("sheet")
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS),
    help="latex is a body to \\input; article and beamer are whole documents; macros are the "
    "answers named with `as`.  [default: by the ending of --out, or text]",
)
@click.option("--out", metavar="FILE", help="Write to this file. A .pdf needs pdflatex.")
def command(sheet: str, form: str | None, out: str | None) -> None:
    """Answer a worksheet's questions, with their working.

    SHEET is a .prob file, or - for standard input.

    \b
    Example:
      exactprob solve census.prob --out census.pdf
    """
    suffix = Path(out or "").suffix.lower()
    form = form or _BY_SUFFIX.get(suffix)
    if form is None:
        endings = ", ".join(filter(None, _BY_SUFFIX))
        raise Misuse(f"{out} names no format. End it with one of {endings}, or give --format.")
    if suffix == ".pdf" and form not in _DOCUMENTS:
        raise Misuse("A PDF is made from a whole document. Use --format article or beamer.")
    if out and os.path.exists(out) and os.path.exists(sheet) and os.path.samefile(out, sheet):
        raise Misuse(f"{out} is the worksheet itself. Name another file for --out.")
    text = read_text(sheet)
    results = list(worksheet.solve(text, shown(sheet), QUESTIONS))
    if not any(result.blocks for result in results):
        click.echo("The facts can all hold. To ask something, add a line like: find P(A)", err=True)
    written = _written(results, text, form)
    if out in (None, "-"):
        click.echo(written)
    else:
        data = typesetting.pdf(written) if suffix == ".pdf" else f"{written}\n".encode()
        files.write(str(out), data)
        click.echo(f"Wrote {out}.", err=True)
    steps = [step for r in results if r.kind == "checks" for step in r.outcome.steps]
    click.get_current_context().exit(int(any(step.grade == "wrong" for step in steps)))


def _written(results: list[worksheet.Result], text: str, form: Any) -> str:
    if form in _DOCUMENTS:
        return _DOCUMENTS[form](results, text)
    if form == "macros":
        if macros := typesetting.macros(results):
            return macros
        raise Misuse("No answer has a name. Give one, as in: find P(A | B) as posterior")
    if form == "json":
        records: dict[str, list[Any]] = {"answers": []}
        for result in results:
            if result.kind:
                records.setdefault(result.kind, []).append(result.record)
        return json_text(records)
    return page([block for result in results for block in result.blocks], form)
