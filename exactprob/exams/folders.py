"""Writes a folder of files whole, or not at all."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from exactprob.errors import Misuse

RECEIPT = ".exactprob-sha256"


def write(folder: str | os.PathLike[str], files: Mapping[str, bytes]) -> None:
    """A folder that exists is replaced only if it holds nothing but what was written here."""
    target = Path(folder).resolve()
    try:
        _refuse_others(target, os.fspath(folder))
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}-") as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            receipt = "".join(_entry(name, data) for name, data in files.items())
            for name, data in {**files, RECEIPT: receipt.encode()}.items():
                (new / name).write_bytes(data)
            try:
                if target.exists():
                    target.rename(old)
                new.rename(target)
            finally:
                if old.exists() and not target.exists():
                    old.rename(target)
    except OSError as error:
        raise Misuse(
            f"{folder} cannot be written: {error.strerror}. Choose another folder."
        ) from None


def _entry(name: str, data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()}  {name}\n"


def _refuse_others(target: Path, shown: str) -> None:
    if target == Path.cwd().resolve():
        raise Misuse("The files need a folder of their own. Name a new one, such as: exam")
    if not target.exists():
        return
    receipt = (target / RECEIPT).read_bytes() if (target / RECEIPT).exists() else b""
    for path in sorted(target.iterdir()):
        ours = path.is_file() and _entry(path.name, path.read_bytes()).encode() in receipt
        if not ours and path.name != RECEIPT:
            raise Misuse(
                f"{shown} holds {path.name}, which is new or was changed since it was written, "
                "so the folder was left as it is.\nName another folder, or empty this one."
            )
