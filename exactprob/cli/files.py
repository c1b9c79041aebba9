"""Reads the files that commands are given."""

import click

from exactprob.errors import ParseError, Place

MOST_CHARACTERS = 10_000_000


def shown(path: str) -> str:
    """How messages name the file."""
    return "<stdin>" if path == "-" else path


def read_text(path: str) -> str:
    """The text of a UTF-8 file, or of standard input for `-`."""
    try:
        with click.open_file(path, encoding="utf-8-sig") as file:
            text: str = file.read(MOST_CHARACTERS + 1)
    except OSError as error:
        raise ParseError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise ParseError(f"{shown(path)} is not UTF-8 text. Save it again as UTF-8.") from None
    if len(text) > MOST_CHARACTERS:
        raise ParseError(
            f"This file has more than the limit of {MOST_CHARACTERS:,} characters. Split it.",
            place=Place(shown(path)),
        )
    return text
