"""Work that may fail without ending the question."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from exactprob.algebra import deadline


@contextmanager
def attempt(*errors: type[Exception], steps: int | None = None) -> Iterator[None]:
    """Suppresses the errors unless the question is out of time. `steps` limits its own effort."""
    try:
        with nullcontext() if steps is None else deadline.effort(steps):
            yield
    except errors:
        deadline.check()
