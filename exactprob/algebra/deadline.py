"""The time limit on a question, which long loops check."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from exactprob.errors import Undecided


class OutOfTime(Undecided):
    """The time limit passed."""


@dataclass
class Limit:
    seconds: float = 30.0


LIMIT = Limit()
_ends: ContextVar[float | None] = ContextVar("deadline", default=None)


@contextmanager
def limited(seconds: float | None = None) -> Iterator[None]:
    """Start the clock. A limit inside another can only shorten it."""
    end = time.monotonic() + (LIMIT.seconds if seconds is None else seconds)
    outer = _ends.get()
    token = _ends.set(end if outer is None else min(end, outer))
    try:
        yield
    finally:
        _ends.reset(token)


def remaining() -> float:
    """Seconds left for the current question; raises once there are none."""
    end = _ends.get()
    left = LIMIT.seconds if end is None else end - time.monotonic()
    if left <= 0:
        raise expired()
    return left


def check() -> None:
    """Raise if the time limit has passed."""
    remaining()


def expired() -> OutOfTime:
    return OutOfTime(
        f"No answer was reached within the time limit of {LIMIT.seconds:g} s.\n"
        "Ask about fewer variables, put numbers for some symbols, or allow more time with "
        "set_time_limit(seconds), or --time-limit on the command line."
    )
