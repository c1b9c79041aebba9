"""Interrupts a thread that has run past its time or its memory, whatever code it is in.

A background thread looks at each watched thread twenty times a second, and raises `Interrupt` in
one that is overdue. It does so only inside the `with` block that asked for it, and not where that
would leave a lock held or a module half loaded. Where no thread can start, that is left out.

Multiplying or dividing long integers lets no other thread run, but does heed signals. So where
there is a timer of processor time that nobody else uses, the main thread is watched by that too.
"""

import contextlib
import ctypes
import os
import signal
import sys
import threading
import time
from types import FrameType
from typing import Protocol

if sys.platform != "emscripten":
    import psutil  # type: ignore[import-untyped]

_TICK = 0.05
_IDLE_TICKS = 20
_SIGNAL_TICK = 0.25
_UNSAFE_WITHIN = frozenset({
    "importlib", "_frozen_importlib", "threading", "queue", "concurrent", "subprocess", "logging",
    "weakref", "_weakrefset", "tqdm", "z3", "__del__", "limited", "effort", "_on_signal",
})  # fmt: skip
"""Packages and functions that must run to their end, with all that they call."""
_UNSAFE_AT = frozenset({"contextlib", "__enter__", "__exit__", "_set_prec", "_set_dps"})
"""Those that set and restore state: `with` blocks, and mpmath's precision."""


class Interrupt(BaseException):
    """Like KeyboardInterrupt, it passes every handler that takes an error to mean "no"."""


class Watched(Protocol):
    frame: FrameType | None
    """The function whose `with` block turns an Interrupt into an error."""

    def is_overdue(self, memory: int | None) -> bool:
        """Whether to interrupt it now, when this many bytes are in use, if that is known."""

    def interrupted(self) -> None: ...


_watched: dict[int, Watched] = {}
"""The innermost block of each thread, by the thread's id."""
workers: set[int] = set()
"""The ids of the other processes whose memory counts."""
_running = threading.Lock()


def watch(block: Watched | None) -> Watched | None:
    """Makes `block` this thread's innermost one, and returns the one that was."""
    thread = threading.get_ident()
    before = _watched.get(thread)
    if block:
        _watched[thread] = block
        _start()
    else:
        _watched.pop(thread, None)
    if not (before and block) and thread == threading.main_thread().ident:
        (_timer.prepare if block else _timer.stop)()
    return before


class _Timer:
    """It runs only during long work, as it coarsens the process's clock of processor time."""

    is_prepared = is_running = False
    since = 0.0

    def prepare(self) -> None:
        self.since = time.monotonic()
        if not self.is_prepared and hasattr(signal, "setitimer"):
            self.is_prepared = True
            with contextlib.suppress(ValueError, OSError):
                if signal.getsignal(signal.SIGVTALRM) == signal.SIG_DFL:
                    signal.signal(signal.SIGVTALRM, _on_signal)

    def start(self) -> None:
        main = threading.main_thread().ident
        wanted = self.is_prepared and not self.is_running and main in _watched
        is_long = time.monotonic() - self.since > _TICK / 2
        if wanted and is_long and signal.getsignal(signal.SIGVTALRM) is _on_signal:
            signal.setitimer(signal.ITIMER_VIRTUAL, _SIGNAL_TICK, _SIGNAL_TICK)
            self.is_running = True
            if main not in _watched:
                self.stop()

    def stop(self) -> None:
        if self.is_running:
            self.is_running = False
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


_timer = _Timer()


def _on_signal(number: int, frame: FrameType | None) -> None:
    block = _watched.get(threading.get_ident())
    if block and frame and _is_safe(frame, block) and block.is_overdue(None):
        block.interrupted()
        raise Interrupt


def _start() -> None:
    """Sees that the background thread runs. It ends once there has been nothing to watch."""
    if _running.acquire(blocking=False):
        with contextlib.suppress(RuntimeError):
            threading.Thread(target=_patrol, name="exactprob time limit", daemon=True).start()


def caller() -> FrameType:
    """The function whose `with` statement is entering the context manager that calls this."""
    frame = sys._getframe(1)
    while (outer := frame.f_back) and "contextlib" in (_package(frame), _package(outer)):
        frame = outer
    return frame


def _patrol() -> None:
    idle = 0
    while True:
        time.sleep(_TICK)
        idle = 0 if _watched else idle + 1
        if not idle:
            _timer.start()
            memory = _memory()
            for thread, block in _watched.copy().items():
                if block.is_overdue(memory):
                    _interrupt(thread, block)
        elif idle >= _IDLE_TICKS:
            _running.release()
            if not _watched or not _running.acquire(blocking=False):
                return


def _memory() -> int:
    total = 0
    for process in (os.getpid(), *workers):
        with contextlib.suppress(psutil.Error, OSError):
            total += psutil.Process(process).memory_info().rss
    return total


def _interrupt(thread: int, block: Watched) -> None:
    """The thread waits for the interpreter's lock, and gets the exception just where it stands."""
    if (frame := sys._current_frames().get(thread)) is None:
        return
    position, target, kind = frame.f_lasti, ctypes.c_ulong(thread), ctypes.py_object(Interrupt)
    throw = ctypes.pythonapi.PyThreadState_SetAsyncExc
    # Threads switch only at calls and loops, so it cannot move between the last test and the throw.
    if _is_safe(frame, block) and _watched.get(thread) is block and frame.f_lasti == position:
        throw(target, kind)
        block.interrupted()


def _is_safe(top: FrameType, block: Watched) -> bool:
    frame: FrameType | None = top
    depth = 0
    while frame is not block.frame:
        if frame is None:  # The block is in a generator that has yielded.
            return False
        names = {_package(frame), frame.f_code.co_name}
        if names & _UNSAFE_WITHIN or (depth < 2 and names & _UNSAFE_AT):
            return False
        frame, depth = frame.f_back, depth + 1
    return True


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _after_fork() -> None:
    global _running
    _running = threading.Lock()
    workers.clear()
    _timer.is_running = False
    for thread in _watched.keys() - {threading.get_ident()}:
        del _watched[thread]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
