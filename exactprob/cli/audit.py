"""`exactprob audit`: a fairness report on a CSV file or a workbook of rows or counts."""

import os
from collections.abc import Callable
from typing import Any

import click

from exactprob.algebra.runtime.progress import Bar
from exactprob.errors import Misuse
from exactprob.fairness.audits import Audit, audit
from exactprob.fairness.rates import group_text, named
from exactprob.printing.records import json_text

FORMATS: dict[str, Callable[[Audit], str]] = {
    "text": repr,
    "markdown": Audit.markdown,
    "latex": Audit.latex,
    "json": lambda found: json_text(found.json()),
}


@click.command("audit")
@click.argument("data", metavar="DATA.csv")
@click.option("--group", required=True, multiple=True, help="Column of groups; repeat to cross.")
@click.option("--outcome", help="Column of true outcomes. Without it, only selection is audited.")
@click.option("--prediction", help="Column of decisions.")
@click.option("--score", help="Column of scores; a row is selected if above the threshold.")
@click.option("--threshold", metavar="NUMBER", help="Goes with --score.")
@click.option("--inclusive", is_flag=True, help="Also select a score equal to the threshold.")
@click.option("--weight", help="Column that says how many people each row stands for.")
@click.option("--positive", multiple=True, help="The positive label, unless labels are 0 and 1.")
@click.option("--stratum", multiple=True, help="Column to compare within, for Simpson reversals.")
@click.option("--graph", help='Causes among the columns, as "sex -> job, job -> hired".')
@click.option("--among", multiple=True, metavar="GROUP", help="Compare only these groups.")
@click.option("--drop-missing", is_flag=True, help="Leave out and count rows with missing values.")
@click.option("--format", "form", type=click.Choice(list(FORMATS)), default="text")
def command(data: str, form: str, among: tuple[str, ...], **options: Any) -> None:
    """Report exact rates and gaps by group.

    A CSV file is read a part at a time, so it may be larger than memory; - is standard input.
    An .xlsx workbook may stand in its place.

    \b
    Example:
      exactprob audit compas.csv --group race --outcome two_year_recid \\
        --score decile_score --threshold 4 --weight count
    """
    scored = options["score"] is not None
    if scored and options["threshold"] is None and options["prediction"] is None:
        raise Misuse(
            "Add --threshold: a row is selected if its score is above that."
            "\nTo compare all thresholds, call exactprob.fairness.sweep in Python."
        )
    if scored == (options["prediction"] is not None) or scored == (options["threshold"] is None):
        raise Misuse(
            "Say who is selected in one way: with --prediction, or with --score and --threshold."
            "\nTo audit decisions whose true outcome is unknown, leave --outcome out."
        )
    for repeated in ("group", "positive", "stratum"):
        options[repeated] = list(options[repeated]) or None
    size = os.path.getsize(data) if os.path.isfile(data) else None
    with Bar(size, unit="B", unit_scale=True) as bar:
        found = audit(data, progress=bar.advance, **options)
    if among:
        groups = {group_text(group): group for group in found.groups}
        found = found.among(*[named(groups, name, "group") for name in among])
    click.echo(FORMATS[form](found))
