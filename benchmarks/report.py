"""Prints the chosen groups of benchmarks as Markdown tables."""

import os
import platform
from importlib.metadata import version

import click

from benchmarks import groups

_PACKAGES = ("sympy", "python-flint", "lea", "icepool", "pgmpy", "pyagrum", "fairlearn")


def _line(cells):
    click.echo(f"| {' | '.join(cells)} |")


def _table(name):
    click.echo(f"\n## {name}\n\n{groups.GROUPS[name].__doc__}\n")
    rows = groups.GROUPS[name]()
    header = next(rows)
    _line(header)
    _line(["---"] * len(header))
    for row in rows:
        _line(row)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("names", nargs=-1, type=click.Choice(list(groups.GROUPS)))
def main(names):
    """Run the named groups of benchmarks, or all of them. Exit status 1 if any cannot be run."""
    versions = ", ".join(f"{package} {version(package)}" for package in _PACKAGES)
    system = f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores"
    click.echo(f"{system}; Python {platform.python_version()}, {versions}.")
    failed = False
    for name in names or groups.GROUPS:
        try:
            _table(name)
        except (groups.Disagreement, RuntimeError, FileNotFoundError) as error:
            click.echo(f"The group {name} stopped. {error}", err=True)
            failed = True
    raise SystemExit(int(failed))


if __name__ == "__main__":
    main(prog_name="python benchmarks/run.py")
