"""`exactprob solve`: a worksheet's answers, with their working."""

import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from exactprob.cli import endings
from exactprob.errors import Misuse
from exactprob.figures.figure_lines import QUESTIONS
from exactprob.printing import saving
from exactprob.printing.records import json_text
from exactprob.readers.text import read_text, shown
from exactprob.worksheet import typesetting
from exactprob.worksheet.solution import Failure, Solution, solution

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

    SHEET is a .prob file, or - for standard input. If a question fails, the others are still
    printed, but no file is written.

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
    found = solution(read_text(sheet), shown(sheet), QUESTIONS)
    written = _printable(found, form)
    if out in (None, "-"):
        if written or not found.failures:
            click.echo(written)
    elif not found.failures:
        data = typesetting.pdf(written) if suffix == ".pdf" else f"{written}\n".encode()
        saving.write(str(out), data)
        click.echo(f"Wrote {out}.", err=True)
    click.get_current_context().exit(_reported(found, out))


def _reported(found: Solution, out: str | None) -> int:
    """Says what failed, and gives the exit status."""
    statuses = [endings.report(failure.error, failure.place) for failure in found.failures]
    if lines := found.unanswered:
        which = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:20]))}"
        more = f" and {len(lines) - 20:,} more" * (len(lines) > 20)
        click.echo(f"Not answered, as the facts were not accepted: {which}{more}.", err=True)
    if statuses and out not in (None, "-"):
        click.echo(f"Nothing was written to {out}.", err=True)
    if not statuses and not any(result.blocks for result in found.results):
        click.echo("The facts can all hold. To ask something, add a line like: find P(A)", err=True)
    steps = [step for r in found.results if r.kind == "checks" for step in r.outcome.steps]
    return max(statuses, default=endings.WRONG_STEP * any(s.grade == "wrong" for s in steps))


def _printable(found: Solution, form: str) -> str:
    """The page. A result that cannot be printed in this format joins the failures."""
    with suppress(Exception):
        return _written(found, form)
    for result in found.results:
        try:
            _written(Solution([result]), "json" if form == "macros" else form)
        except Exception as error:
            found.results = [other for other in found.results if other is not result]
            found.failures.append(Failure.of(error, result.place))
    found.failures.sort(key=lambda failure: failure.place.line if failure.place else math.inf)
    return _written(found, form)


def _written(found: Solution, form: Any) -> str:
    if form in _DOCUMENTS:
        return _DOCUMENTS[form](found.results)
    if form == "macros":
        if (macros := typesetting.macros(found.results)) or found.failures:
            return macros
        raise Misuse("No answer has a name. Give one, as in: find P(A | B) as posterior")
    if form == "json":
        return json_text(_records(found))
    return typesetting.body(found.results, form)


def _records(found: Solution) -> dict[str, list[Any]]:
    records: dict[str, list[Any]] = {"answers": []}
    for result in found.results:
        if result.kind:
            records.setdefault(result.kind, []).append(result.record)
    for failure in found.failures:
        place, (message, _) = failure.place, endings.explained(failure.error)
        where = {"line": place and place.line, "column": place and place.column}
        records.setdefault("errors", []).append({**where, "message": message})
    return records | ({"unanswered": found.unanswered} if found.unanswered else {})
