"""Runs calls that may never return in another process, which is killed at the time limit."""

import atexit
import contextlib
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
from exactprob.errors import ExactProbError, Undecided

T = TypeVar("T")

# A fresh interpreter, unlike multiprocessing, never imports the caller's script.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from exactprob.algebra import worker; worker.serve()"
)


def call(function: Callable[..., T], *arguments: Any) -> T:
    """`function(*arguments)`, within the time that is left; all three must pickle.

    An ExactProbError that it raises is raised here, and any other failure is Undecided.
    """
    request = pickle.dumps((function, arguments, deadline.remaining()))
    worker = _take()
    try:
        failure, result = worker.ask(request)
    except BaseException:
        worker.stop()
        raise
    _idle.append(worker)
    if failure is not None:
        raise failure
    return result  # type: ignore[no-any-return]


class _Worker:
    def __init__(self) -> None:
        self.parent = os.getpid()
        process: Any = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.process = process
        self.replies = _listen(process.stdout, lambda: None)
        _running.add(self)

    def ask(self, request: bytes) -> Any:
        with contextlib.suppress(OSError):  # A process that has ended replies None.
            _send(request, self.process.stdin)
        if (reply := self._reply()) is None:
            raise Undecided(
                "The process that does the algebra ended, perhaps for lack of memory.\n"
                "Put numbers for some symbols, or ask about fewer variables."
            )
        return pickle.loads(reply)

    def _reply(self) -> bytes | None:
        """Waits a little at a time, since asking for the time left also moves the progress bar."""
        with deadline.limited(deadline.remaining()):
            while True:
                with contextlib.suppress(queue.Empty):
                    return self.replies.get(timeout=min(deadline.remaining(), 0.5))

    def stop(self) -> None:
        _running.discard(self)
        if self.parent == os.getpid():
            self.process.kill()
            self.process.wait()
            with contextlib.suppress(OSError):
                self.process.stdin.close()


_idle: list[_Worker] = []
_running: set[_Worker] = set()


def _take() -> _Worker:
    """A worker that no other thread is using."""
    with contextlib.suppress(IndexError):
        while worker := _idle.pop():
            if worker.parent == os.getpid() and worker.process.poll() is None:
                return worker
            worker.stop()
    try:
        return _Worker()
    except OSError as error:
        raise Undecided(f"This needs a second process, which could not start: {error}") from None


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
    while request := requests.get():
        try:
            function, arguments, deadline.LIMIT.seconds = pickle.loads(request)
            with deadline.limited():
                reply = pickle.dumps((None, function(*arguments)))
        except ExactProbError as error:
            reply = pickle.dumps((error, None))
        except Exception as error:
            why = f"SymPy could not do this algebra ({type(error).__name__})."
            reply = pickle.dumps((Undecided(why), None))
        _send(reply, replies)
