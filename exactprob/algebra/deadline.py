"""The limits of time and memory on a question. The time shows as a bar meanwhile.

Our own loops call `check`, which raises OutOfTime where it is called. Any other code is stopped a
moment later by the watchdog, and then OutOfTime comes from the innermost `limited` or `effort`
block. To go on after a time-out, put the work in such a block, and catch OutOfTime outside it.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType

from exactprob.algebra.runtime import watchdog
from exactprob.algebra.runtime.progress import QUIET_SECONDS, Bar
from exactprob.algebra.runtime.scoped_option import ScopedOption
from exactprob.errors import Undecided


class OutOfTime(Undecided):
    """The time limit passed, or the memory ran out."""


LIMIT = ScopedOption(30.0)
"""The seconds that a question may take."""
MOST_MEMORY = 1_400_000_000
"""The bytes that this process and its workers may reach."""
_LEAST_ROOM = 600_000_000
"""What a question may add, in a program that holds much already."""
_ROOM_TO_FINISH = 150_000_000
_SECONDS_TO_FINISH = 1.0
_SECONDS_TO_NOTICE = 0.2
_LAYOUT = "Working: {n:.0f} s of the {total:g} s allowed |{bar}|"
_clock: ContextVar["_Clock | None"] = ContextVar("innermost clock", default=None)
_steps: ContextVar[tuple[int, list[int]] | None] = ContextVar("most steps and tally", default=None)


@dataclass(slots=True)
class _Question:
    """What all the clocks inside the outermost one share."""

    bar: Bar
    most_memory: int | None = None
    out_of_memory: bool = False
    left_alone_until: float = 0.0


@dataclass(slots=True)
class _Clock:
    """One `limited` block. Its own code may go on for `overtime` after the `end`."""

    question: _Question
    outer: "_Clock | None"
    seconds: float
    end: float
    overtime: float = 0.0
    frame: FrameType | None = None

    def inner(self, seconds: float, overtime: float) -> "_Clock":
        now, last = time.monotonic(), self.end + self.overtime
        end = self.end if now < self.end else last
        seconds, end = (seconds, now + seconds) if now + seconds < end else (self.seconds, end)
        return _Clock(self.question, self, seconds, end, min(overtime, last - end))

    def is_overdue(self, memory: int | None) -> bool:
        question, now = self.question, time.monotonic()
        if memory and question.most_memory is None:
            question.most_memory = max(MOST_MEMORY, memory + _LEAST_ROOM)
        if memory and memory > (question.most_memory or memory):
            self._stop(now, keep_overtime=not question.out_of_memory)
            question.most_memory, question.out_of_memory = memory + _ROOM_TO_FINISH, True
            question.left_alone_until = 0.0
        patience = 0.0 if question.out_of_memory else _SECONDS_TO_NOTICE
        return now >= max(self.end + self.overtime + patience, question.left_alone_until)

    def interrupted(self) -> None:
        self.question.left_alone_until = time.monotonic() + _SECONDS_TO_NOTICE

    def _stop(self, now: float, keep_overtime: bool) -> None:
        clock: _Clock | None = self
        while clock:
            clock.end, clock.overtime = min(clock.end, now), clock.overtime * keep_overtime
            clock = clock.outer


@contextmanager
def limited(seconds: float | None = None, *, overtime: float = 0.0) -> Iterator[None]:
    """Start the clock. A limit inside another can only shorten it.

    With `overtime`, a block outlasts those inside it by that much, as far as an outer one does.
    """
    allowed, outer = LIMIT.value if seconds is None else seconds, _clock.get()
    if outer:
        clock = outer.inner(allowed, overtime)
    else:
        question = _Question(Bar(allowed, bar_format=_LAYOUT))
        clock = _Clock(question, None, allowed, time.monotonic() + allowed, overtime)
    clock.frame = watchdog.caller()
    before, token = watchdog.watch(clock), _clock.set(clock)
    try:
        yield
    except watchdog.Interrupt:
        raise expired() from None
    except MemoryError:
        raise _out_of_memory() from None
    except RecursionError:
        raise Undecided(
            "This is nested more deeply than can be followed.\n"
            "If each definition builds on the one before, write one long sum or list instead."
        ) from None
    finally:
        watchdog.watch(before)
        clock.frame = None
        _clock.reset(token)
        if not outer:
            clock.question.bar.close()


@contextmanager
def whole_question() -> Iterator[None]:
    """One clock for all the stages of a question, with a moment at the end to print what it has."""
    with limited(overtime=_SECONDS_TO_FINISH):
        yield


@contextmanager
def effort(steps: int) -> Iterator[None]:
    """Limits work that can be done without, by a count, so that every machine stops alike.

    A step is one `check`, which is roughly a quarter of a millisecond of real algebra.
    """
    most, tally = _steps.get() or (steps, [0])
    token = _steps.set((min(most, tally[0] + steps), tally))
    try:
        yield
    except watchdog.Interrupt:
        raise expired() from None
    finally:
        _steps.reset(token)


def steps_left(wanted: int) -> int:
    """As many of the wanted steps as the effort allows, for a solver that counts its own."""
    count = _steps.get()
    return wanted if count is None else max(1, min(wanted, count[0] - count[1][0]))


def remaining() -> float:
    """Seconds left for the current question; raises once there are none."""
    if (clock := _clock.get()) is None:
        return LIMIT.value
    now, bar = time.monotonic(), clock.question.bar
    if (left := clock.end + clock.overtime - now) <= 0:
        raise expired()
    if now - bar.started >= QUIET_SECONDS:
        bar.reach(now - bar.started)
    return left


def check(steps: int = 1) -> None:
    """Count steps of work, and raise if the time limit has passed or the effort is spent."""
    remaining()
    if count := _steps.get():
        most, tally = count
        tally[0] += steps
        if tally[0] > most:
            raise expired()


def expired() -> OutOfTime:
    clock = _clock.get()
    if clock and clock.question.out_of_memory:
        return _out_of_memory()
    seconds = clock.seconds if clock else LIMIT.value
    return OutOfTime(
        f"No answer was reached within the time limit of {seconds:g} s.\n"
        "Ask about fewer variables, put numbers for some symbols, or allow more time with "
        "set_time_limit(seconds), or --time-limit on the command line."
    )


def _out_of_memory() -> OutOfTime:
    return OutOfTime(
        "No answer was reached within the memory limit of 2 GB.\n"
        "Ask about fewer variables or smaller ranges, or put numbers for some symbols."
    )
