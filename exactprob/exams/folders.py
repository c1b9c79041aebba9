"""Writes a folder of files whole, or not at all."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from exactprob.errors import Misuse

RECEIPT = ".exactprob-sha256"
_FILE_MANAGERS = re.compile(
    r"\.DS_Store|\._.*|\.localized|Icon\r|(eh)?thumbs\.db|desktop\.ini|\.directory", re.IGNORECASE
)


def write(folder: str | os.PathLike[str], files: Mapping[str, bytes]) -> None:
    """A folder that exists is replaced only if it holds nothing but what was written here.

    The files that a file manager leaves in it, such as .DS_Store, are kept.
    """
    target = Path(folder).resolve()
    kept = require_replaceable(folder)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}-") as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            receipt = "".join(_entry(name, data) for name, data in files.items())
            for name, data in {**files, RECEIPT: receipt.encode()}.items():
                (new / name).write_bytes(data)
            for path in kept:
                shutil.copy2(path, new, follow_symlinks=False)
            try:
                if target.exists():
                    target.rename(old)
                new.rename(target)
            finally:
                if old.exists() and not target.exists():
                    old.rename(target)
    except OSError as error:
        raise _unwritable(folder, error) from None


def _unwritable(folder: str | os.PathLike[str], error: OSError) -> Misuse:
    return Misuse(f"{folder} cannot be written: {error.strerror}. Choose another folder.")


def _entry(name: str, data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()}  {name}\n"


def require_replaceable(folder: str | os.PathLike[str]) -> list[Path]:
    """Gives the files in it that are a file manager's."""
    target = Path(folder).resolve()
    if target == Path.cwd().resolve():
        raise Misuse("The files need a folder of their own. Name a new one, such as: exam")
    try:
        paths = sorted(target.iterdir()) if target.exists() else []
        kept = [path for path in paths if _FILE_MANAGERS.fullmatch(path.name) and path.is_file()]
        receipt = (target / RECEIPT).read_bytes() if target / RECEIPT in paths else b""
        for path in [path for path in paths if path.name != RECEIPT and path not in kept]:
            entry = _entry(path.name, path.read_bytes()) if path.is_file() else None
            if entry is None or os.fsencode(entry) not in receipt:
                raise Misuse(
                    f"{folder} holds {path.name}, which is new or was changed since it was "
                    "written, so the folder was left as it is.\n"
                    "Name another folder, or empty this one."
                )
    except OSError as error:
        raise _unwritable(folder, error) from None
    return kept
