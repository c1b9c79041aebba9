"""The one table of methods, in the order in which they are tried."""

import importlib
from collections.abc import Iterator
from functools import cache

from exactprob.inference.engine import Method

# Named, not imported, so that a small question loads only the methods that it reaches.
METHODS = (
    "sequences.Sequences",
    "laws.Laws",
    "complete.CompleteModels",
    "determined.Determined",
    "partial.PartialFacts",
    "moments.Linearity",
    "partial.FiniteExamples",
    "definitions.Definitions",
)


@cache
def _loaded(entry: str) -> type[Method]:
    module, _, name = entry.rpartition(".")
    method: type[Method] = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    return method


def in_order() -> Iterator[type[Method]]:
    return map(_loaded, METHODS)
