"""Writes a file whole, or not at all."""

import os
import shutil
import tempfile
from pathlib import Path

from exactprob.errors import Misuse


def write(path: str | os.PathLike[str], data: bytes) -> None:
    """A file that is replaced keeps its permissions, as a key may be for its owner's eyes only."""
    target = Path(os.path.realpath(path))
    if os.path.lexists(target) and not target.is_file():
        raise Misuse(f"{path} is not an ordinary file. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".exactprob-") as scratch:
            new = Path(scratch, "new")
            new.write_bytes(data)
            if target.exists():
                shutil.copymode(target, new)
            new.replace(target)
    except OSError as error:
        raise Misuse(f"{path} cannot be written: {error.strerror}. Choose another name.") from None
