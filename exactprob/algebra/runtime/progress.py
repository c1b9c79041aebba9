"""Shows how far long work has come, on a terminal and nowhere else."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import Any, Self, TypeVar

T = TypeVar("T")

QUIET_SECONDS = 1.0


class Bar:
    """Appears once the work has taken a while, and is wiped at the end. `options` are tqdm's."""

    def __init__(self, total: float | None, **options: Any) -> None:
        self.started = time.monotonic()
        self._total, self._options = total, options
        self._done = 0.0
        self._shown: Any = None
        self._is_seen = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def advance(self, more: float = 1) -> None:
        self.reach(self._done + more)

    def reach(self, done: float) -> None:
        self._done = done
        if self._shown is not None:
            self._shown.update(done - self._shown.n)
        elif self._is_seen and time.monotonic() - self.started >= QUIET_SECONDS:
            if not _is_terminal():
                self._is_seen = False
                return
            from tqdm import tqdm

            options = {"leave": False, "miniters": 0, **self._options}
            self._shown = tqdm(total=self._total, initial=done, **options)

    def close(self) -> None:
        if self._shown is not None:
            self._shown.close()


def _is_terminal() -> bool:
    stream = sys.stderr
    return hasattr(stream, "isatty") and not getattr(stream, "closed", False) and stream.isatty()


def counting(total: int, what: str) -> Bar:
    """A bar that reads "3 of 30", and then `what`."""
    return Bar(total, bar_format="{n:,.0f} of {total:,.0f} " + what + " |{bar}| {remaining} to go")


def tracked(items: Collection[T], what: str) -> Iterator[T]:
    """Each item in turn, with a bar that counts them."""
    with counting(len(items), what) as bar:
        for item in items:
            yield item
            bar.advance()
