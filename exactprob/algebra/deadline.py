"""The time limit on a question, which long loops check, and which shows as a bar meanwhile."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from exactprob.algebra.progress import QUIET_SECONDS, Bar
from exactprob.errors import Undecided


class OutOfTime(Undecided):
    """The time limit passed."""


@dataclass
class Limit:
    seconds: float = 30.0


LIMIT = Limit()
_LAYOUT = "Working: {n:.0f} s of the {total:g} s allowed |{bar}|"
_clock: ContextVar[tuple[float, Bar] | None] = ContextVar("deadline and its bar", default=None)
_steps: ContextVar[tuple[int, list[int]] | None] = ContextVar("most steps and tally", default=None)


@contextmanager
def limited(seconds: float | None = None) -> Iterator[None]:
    """Start the clock. A limit inside another can only shorten it."""
    allowed, outer = LIMIT.seconds if seconds is None else seconds, _clock.get()
    end = time.monotonic() + allowed
    clock = (min(end, outer[0]), outer[1]) if outer else (end, Bar(allowed, bar_format=_LAYOUT))
    token = _clock.set(clock)
    try:
        yield
    except RecursionError:
        raise Undecided(
            "This is nested more deeply than can be followed.\n"
            "If each definition builds on the one before, write one long sum or list instead."
        ) from None
    finally:
        _clock.reset(token)
        if not outer:
            clock[1].close()


@contextmanager
def effort(steps: int) -> Iterator[None]:
    """Limits work that can be done without, by a count, so that every machine stops alike.

    A step is one `check`, which is roughly a quarter of a millisecond of real algebra.
    """
    most, tally = _steps.get() or (steps, [0])
    token = _steps.set((min(most, tally[0] + steps), tally))
    try:
        yield
    finally:
        _steps.reset(token)


def steps_left(wanted: int) -> int:
    """As many of the wanted steps as the effort allows, for a solver that counts its own."""
    count = _steps.get()
    return wanted if count is None else max(1, min(wanted, count[0] - count[1][0]))


def remaining() -> float:
    """Seconds left for the current question; raises once there are none."""
    if (clock := _clock.get()) is None:
        return LIMIT.seconds
    (end, bar), now = clock, time.monotonic()
    if now >= end:
        raise expired()
    if now - bar.started >= QUIET_SECONDS:
        bar.reach(now - bar.started)
    return end - now


def check(steps: int = 1) -> None:
    """Count steps of work, and raise if the time limit has passed or the effort is spent."""
    remaining()
    if count := _steps.get():
        most, tally = count
        tally[0] += steps
        if tally[0] > most:
            raise expired()


def expired() -> OutOfTime:
    return OutOfTime(
        f"No answer was reached within the time limit of {LIMIT.seconds:g} s.\n"
        "Ask about fewer variables, put numbers for some symbols, or allow more time with "
        "set_time_limit(seconds), or --time-limit on the command line."
    )
