"""The command line, one module a command."""

import gc
import importlib
import io
import sys
from typing import Any

import click

from exactprob.api.settings import set_time_limit
from exactprob.errors import ExactProbError

COMMANDS = ("solve", "check", "audit", "exam", "mark", "start")
BAD_INPUT, INTERRUPTED = 2, 130


def _limit_time(context: click.Context, option: click.Parameter, seconds: float | None) -> None:
    if seconds is not None:
        context.with_resource(set_time_limit(seconds))


class _Commands(click.Group):
    """Loads a command only when it is used, and turns a failure into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        if _TIME_LIMIT not in command.params:
            command.params.append(_TIME_LIMIT)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ExactProbError as error:
            click.echo(str(error), err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            ctx.exit(INTERRUPTED)


_TIME_LIMIT = click.Option(
    ["--time-limit"],
    type=float,
    metavar="SECONDS",
    callback=_limit_time,
    expose_value=False,
    help="Refuse a question that takes longer than this.  [default: 30]",
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="exactprob")
def main() -> None:
    """Exact probability: facts in, answers and their working out.

    Exit status 0 is fine, 1 means that a checked step is wrong, and 2 is bad input.

    \b
    Example:
      exactprob solve census.prob
    """
    # Working is full of ≈ and Greek, which a redirected stream on Windows would refuse.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    # Searching SymPy's modules for garbage, again and again and at exit, takes a third of a run.
    gc.freeze()
    gc.set_threshold(20_000)
    click.get_current_context().call_on_close(gc.freeze)
