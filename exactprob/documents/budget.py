"""The time that a step may take, and what becomes of a step that overruns or fails."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from exactprob.algebra import deadline
from exactprob.errors import ExactProbError

_HEAD_START, _FILE, _LAST = 1 / 4, 2 / 3, 5 / 6
"""Shares of the time limit that a file may use: at its top, by its end, and for arithmetic."""
_MOST, _USUAL, _LEAST = 1 / 10, 1 / 30, 1 / 200
"""A step's shares: in a short file, in a long one, and when the file is behind."""
OVERRUN = "It was not settled within its share of the time. A higher --time-limit gives it more."


@dataclass
class Attempt:
    failure: str = ""


class Budget:
    """A file's time is spread over its `count` pieces, of which `done` are behind."""

    def __init__(self, count: int) -> None:
        self.limit = deadline.LIMIT.value
        self.count, self.done = max(count, 1), 0
        self._start = time.monotonic()

    @property
    def _used(self) -> float:
        return (time.monotonic() - self._start) / self.limit

    @property
    def to_read(self) -> float:
        """The seconds for reading one piece of maths."""
        return self.limit * _MOST * (self._used < _LAST)

    @contextmanager
    def attempt(self, is_plain: bool = False) -> Iterator[Attempt]:
        """What `is_plain`, such as arithmetic, has its time for a while after the rest."""
        used = self._used
        spare = _HEAD_START + (_FILE - _HEAD_START) * self.done / self.count - used
        share = min(spare, _MOST, max(_USUAL, 2 / self.count))
        least = _USUAL * (used < _LAST) if is_plain else _LEAST * (used < _FILE)
        with guarded() as attempt, deadline.limited(self.limit * max(share, least)):
            yield attempt
            deadline.remaining()


@contextmanager
def guarded() -> Iterator[Attempt]:
    """Nothing escapes the block: the attempt has the reason if it was cut short."""
    attempt = Attempt()
    try:
        yield attempt
    except deadline.OutOfTime:
        attempt.failure = OVERRUN
    except ExactProbError as error:
        attempt.failure = error.message
    except Exception as error:
        attempt.failure = f"A fault in exactprob ({type(error).__name__}) stopped its check."
