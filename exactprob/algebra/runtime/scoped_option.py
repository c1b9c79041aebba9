"""A value that a bare call sets for the process, and a `with` block for its own thread."""

import threading
import time
import weakref
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")

_SECONDS_TO_ENTER = 1.0


class ScopedOption(Generic[T]):
    """`set` cannot tell whether a `with` follows, so each change stands until one claims it."""

    def __init__(self, first: T) -> None:
        self._first = first
        self._changes: tuple[_Change[T], ...] = ()
        self._own: ContextVar[T] = ContextVar("set by a with block")
        self._lock = threading.Lock()

    @property
    def value(self) -> T:
        if (own := self._own.get(None)) is not None:
            return own
        for change in reversed(self._changes):
            if change.is_in_force():
                return change.value
        return self._first

    def set(self, value: T) -> "Block[T]":
        block = Block(self, value)
        change = _Change(value, weakref.ref(block), threading.get_ident(), time.monotonic())
        with self._lock:
            final = [at for at, old in enumerate(self._changes) if old.block() is None]
            self._changes = (*self._changes[max(final, default=0) :], change)
        return block

    def _withdraw(self, block: "Block[T]") -> None:
        with self._lock:
            for change in self._changes:
                change.withdrawn |= change.block() is block
            self._changes = tuple(change for change in self._changes if not change.withdrawn)


class Block(Generic[T]):
    """Takes a change back from the process, and keeps it for the length of a `with` block."""

    def __init__(self, option: ScopedOption[T], value: T) -> None:
        self._option, self._value = option, value

    def __enter__(self) -> None:
        self._option._withdraw(self)
        self._token = self._option._own.set(self._value)

    def __exit__(self, *raised: object) -> None:
        self._option._own.reset(self._token)

    def _ipython_display_(self) -> None:
        """A notebook cell that ends by changing a setting shows nothing."""


@dataclass
class _Change(Generic[T]):
    value: T
    block: "weakref.ref[Block[T]]"
    thread: int
    made: float
    withdrawn: bool = False

    def is_in_force(self) -> bool:
        """Other threads pass over a change that may be about to enter its `with` block."""
        is_settled = self.block() is None or time.monotonic() - self.made > _SECONDS_TO_ENTER
        return (is_settled or self.thread == threading.get_ident()) and not self.withdrawn
