"""Writes a file whole, or not at all."""

import os
import tempfile
from pathlib import Path

from exactprob.errors import Misuse


def write(path: str | os.PathLike[str], data: bytes) -> None:
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise Misuse(f"{path} is not an ordinary file. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".exactprob-") as scratch:
            Path(scratch, "new").write_bytes(data)
            Path(scratch, "new").replace(target)
    except OSError as error:
        raise Misuse(f"{path} cannot be written: {error.strerror}. Choose another name.") from None
