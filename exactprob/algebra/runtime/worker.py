"""Runs calls that may never return in another process, which is killed at the time limit."""

import atexit
import contextlib
import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, Any, TypeVar

from exactprob.algebra import deadline
from exactprob.algebra.runtime import watchdog
from exactprob.errors import ExactProbError, Undecided

T = TypeVar("T")

# A fresh interpreter, unlike multiprocessing, never imports the caller's script.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_LIBRARIES = ("sympy", "flint", "z3")
"""Loaded before the worker is ready. On a slow machine that outlasts the seconds of a call."""
_LAG = 1.0
"""The worker's own clock ends this much later, so that the caller's is the one that speaks."""


def call(function: Callable[..., T], *arguments: object, seconds: float | None = None) -> T:
    """`function(*arguments)`, within the time that is left; all three must pickle.

    It may take `seconds` at most, counted from when the worker is ready. An ExactProbError that it
    raises is raised here, and any other failure is Undecided. Where no second process can start,
    it runs in this one.
    """
    deadline.remaining()
    if (worker := _take()) is None:
        return _run(function, arguments, seconds)
    try:
        with deadline.limited():
            worker.wait_until_ready()
    except BaseException:
        _idle.append(worker)  # It goes on starting, for the next call.
        raise
    try:
        with deadline.limited(seconds):
            request = pickle.dumps((function, arguments, deadline.remaining() + _LAG))
            failure, result = worker.ask(request)
    except BaseException:
        worker.stop()
        raise
    _idle.append(worker)
    if failure is not None:
        raise failure
    return result  # type: ignore[no-any-return]


def _run(function: Callable[..., T], arguments: tuple[object, ...], seconds: float | None) -> T:
    try:
        with deadline.limited(seconds):
            return function(*arguments)
    except ExactProbError:
        raise
    except Exception as error:
        raise Undecided(f"SymPy could not do this algebra ({type(error).__name__}).") from None


class _Worker:
    def __init__(self) -> None:
        self.parent, self._ready = os.getpid(), False
        process: Any = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.process = process
        _running.add(self)
        watchdog.workers.add(process.pid)
        try:
            self.replies = _listen(process.stdout, lambda: None)
        except RuntimeError:
            self.stop()
            process.stdout.close()
            raise

    def wait_until_ready(self) -> None:
        if not self._ready:
            self._reply()
            self._ready = True

    def ask(self, request: bytes) -> Any:
        with contextlib.suppress(OSError):  # A process that has ended replies None.
            _send(request, self.process.stdin)
        return pickle.loads(self._reply())

    def _reply(self) -> bytes:
        """Waits a little at a time, since asking for the time left also moves the progress bar."""
        while True:
            with contextlib.suppress(queue.Empty):
                if reply := self.replies.get(timeout=min(deadline.remaining(), 0.05)):
                    return reply
                raise Undecided(
                    "The process that does the algebra ended, perhaps for lack of memory.\n"
                    "Put numbers for some symbols, or ask about fewer variables."
                )

    def stop(self) -> None:
        _running.discard(self)
        watchdog.workers.discard(self.process.pid)
        if self.parent == os.getpid():
            self.process.kill()
            self.process.wait()
            with contextlib.suppress(OSError):
                self.process.stdin.close()


_idle: list[_Worker] = []
_running: set[_Worker] = set()


def _take() -> _Worker | None:
    """A worker that no other thread is using; None if none can start."""
    with contextlib.suppress(IndexError):
        while worker := _idle.pop():
            if worker.parent == os.getpid() and worker.process.poll() is None:
                return worker
            worker.stop()
    try:
        return _Worker()
    except (OSError, RuntimeError):
        return None


@atexit.register
def _stop_all() -> None:
    for worker in list(_running):
        worker.stop()


def _send(message: bytes, stream: IO[bytes]) -> None:
    stream.write(len(message).to_bytes(8) + message)
    stream.flush()


def _listen(stream: IO[bytes], at_end: Callable[[], None]) -> "queue.Queue[bytes | None]":
    """The messages that arrive on `stream`, and then None."""
    messages: queue.Queue[bytes | None] = queue.Queue()

    def read() -> None:
        with stream:
            while size := int.from_bytes(stream.read(8)):
                message = stream.read(size)
                messages.put(message if len(message) == size else None)
        at_end()
        messages.put(None)

    threading.Thread(target=read, daemon=True).start()
    return messages


def serve() -> None:
    """The worker's loop. Its input closes when the parent ends, however that comes about."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    requests = _listen(sys.stdin.buffer, lambda: os._exit(0))
    for library in _LIBRARIES:
        importlib.import_module(library)
    _send(b"ready", replies)
    while request := requests.get():
        try:
            reply = pickle.dumps((None, _run(*pickle.loads(request))))
        except ExactProbError as error:
            reply = pickle.dumps((error, None))
        except Exception as error:
            why = f"This algebra could not be passed between processes ({type(error).__name__})."
            reply = pickle.dumps((Undecided(why), None))
        _send(reply, replies)
