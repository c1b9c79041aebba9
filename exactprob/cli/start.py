"""`exactprob start`: a copy of the examples to begin from."""

import shutil
from importlib import resources
from pathlib import Path

import click

from exactprob.errors import Misuse


@click.command("start")
@click.argument("folder", default="exactprob-starter")
def command(folder: str) -> None:
    """Copy example worksheets and a bank of exam questions into a new FOLDER.

    \b
    Example:
      exactprob start course
    """
    if Path(folder).exists() and (Path(folder).is_file() or any(Path(folder).iterdir())):
        raise Misuse(f"{folder} is not empty, so nothing was copied. Name a new folder.")
    try:
        with resources.as_file(resources.files("exactprob")) as package:
            shutil.copytree(
                package / "examples", folder, dirs_exist_ok=True, copy_function=shutil.copyfile
            )
    except OSError as error:
        raise Misuse(f"{folder} cannot be written: {error.strerror}. Choose another.") from None
    click.echo(
        f"Copied the examples to {folder}. From there, try:\n"
        "  exactprob solve census.prob\n"
        "  exactprob check homework.md\n"
        "  exactprob exam questions/screening.prob questions/urn.prob --versions 3 --out quiz"
    )
