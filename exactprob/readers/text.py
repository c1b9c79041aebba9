"""Reads a text file."""

import os

import click

from exactprob.errors import ParseError, Place

MOST_CHARACTERS = 10_000_000


def shown(path: str | os.PathLike[str]) -> str:
    """How messages name the file."""
    return "<stdin>" if path == "-" else os.fspath(path)


def read_text(path: str | os.PathLike[str], most: int | None = MOST_CHARACTERS) -> str:
    """The text of a UTF-8 file, or of standard input for `-`."""
    try:
        with click.open_file(os.fspath(path), encoding="utf-8-sig") as file:
            text: str = file.read(-1 if most is None else most + 1)
    except OSError as error:
        raise ParseError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise ParseError(f"{shown(path)} is not UTF-8 text. Save it again as UTF-8.") from None
    if most is not None and len(text) > most:
        raise ParseError(
            f"This file has more than the limit of {most:,} characters. Split it.",
            place=Place(shown(path)),
        )
    return text
