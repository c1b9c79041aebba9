"""The time that a step may take, and what becomes of a step that overruns or fails."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from exactprob.algebra import deadline
from exactprob.errors import ExactProbError

_FILE, _MOST, _LEAST = 1 / 2, 1 / 15, 1 / 100
"""Shares of the time limit: what a file aims at, and the most and least that a step gets."""
_SLOW_STEPS = 4
OVERRUN = "It was not settled within its share of the time. A higher --time-limit gives it more."


@dataclass
class Attempt:
    failure: str = ""


class Budget:
    """Slow steps leave less for each later one, but always enough for arithmetic."""

    def __init__(self) -> None:
        self.limit = deadline.LIMIT.value
        self._end = time.monotonic() + self.limit * _FILE

    @contextmanager
    def attempt(self) -> Iterator[Attempt]:
        """Nothing escapes the block: the attempt has the reason if it was cut short."""
        share = (self._end - time.monotonic()) / _SLOW_STEPS
        with self.guarded() as attempt:
            with deadline.limited(min(max(share, self.limit * _LEAST), self.limit * _MOST)):
                yield attempt
                deadline.remaining()

    @contextmanager
    def guarded(self) -> Iterator[Attempt]:
        attempt = Attempt()
        try:
            yield attempt
        except deadline.OutOfTime:
            attempt.failure = OVERRUN
        except ExactProbError as error:
            attempt.failure = error.message
        except Exception as error:
            import os, traceback; os.environ.get("TB") and traceback.print_exc(limit=-4)  # DEBUG
            attempt.failure = f"A fault in exactprob ({type(error).__name__}) stopped its check."
