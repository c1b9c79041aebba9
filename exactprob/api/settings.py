"""The time limit, which a user sets once."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from exactprob.algebra import deadline
from exactprob.errors import Misuse


def set_time_limit(seconds: float) -> AbstractContextManager[None]:
    """Sets how long one question may take before it raises Undecided; 30 s at first.

    In a `with` statement, the limit before is restored at the end.

    >>> with set_time_limit(120):
    ...     pass
    """
    if not isinstance(seconds, int | float) or not 0 < seconds < 1e6:
        raise Misuse(f"A time limit is a number of seconds below a million, not {seconds!r}.")
    before, deadline.LIMIT.seconds = deadline.LIMIT.seconds, seconds

    @contextmanager
    def restoring() -> Iterator[None]:
        try:
            yield
        finally:
            deadline.LIMIT.seconds = before

    return restoring()
