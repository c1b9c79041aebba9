"""`exactprob exam`: versions of an exam, with their keys."""

from pathlib import Path

import click

from exactprob.errors import Misuse
from exactprob.exams import folders
from exactprob.exams.exam_versions import FORMATS, Exam, template_for
from exactprob.printing.records import json_text


@click.command("exam")
@click.argument("sheets", metavar="SHEET...", nargs=-1, required=True)
@click.option("--versions", type=int, default=1, show_default=True, help="How many to make.")
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed, another exam.")
@click.option("--format", "form", type=click.Choice(FORMATS), default="latex", show_default=True)
@click.option("--out", metavar="DIR", help="Write a paper and a key for each version here.")
@click.option("--title", default="Exam", show_default=True)
@click.option(
    "--template",
    metavar="FILE.tex",
    help="Your own LaTeX document, with {{questions}} where they go. For latex and pdf.",
)
def command(
    sheets: tuple[str, ...],
    versions: int,
    seed: int,
    form: str,
    out: str | None,
    title: str,
    template: str | None,
) -> None:
    """Make different, checked versions of an exam, with worked keys.

    Without --out, all versions are printed as one document, with their solutions.

    \b
    Example:
      exactprob exam questions/*.prob --versions 30 --seed 7 --format pdf --out midterm
    """
    if out and Path(out).suffix.lower() in (".pdf", ".tex", ".md", ".xml", ".zip", ".json"):
        raise Misuse(
            f"An exam is several files, so --out names a folder, such as {Path(out).stem}."
        )
    if title != click.format_filename(title):
        raise Misuse("The title is not UTF-8 text. Type it again in a terminal set to UTF-8.")
    if form == "pdf" and out is None:
        raise Misuse("PDFs are written to a folder. Name one, as in: --out midterm")
    # Before the versions are made, which may take minutes.
    template_for(form, template)
    if out is not None:
        folders.require_replaceable(out)
    exam = Exam(*sheets, versions=versions, seed=seed, title=title)
    if out is not None:
        written = exam.write(out, format=form, template=template)
        click.echo(f"{exam!r}. Wrote {len(written)} files to {out}.", err=True)
    if form == "json":
        click.echo(json_text(exam.json()))
    elif out is None and form == "latex":
        click.echo(exam.latex(solutions=True, template=template), nl=False)
    elif out is None:
        options = {"solutions": True} if form == "markdown" else {}
        click.echo(getattr(exam, form)(**options), nl=False)
