"""Each kind of statistic as a fold: its first value, and its update by one element."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactprob.errors import InvalidVariable, Undecided
from exactprob.model.expressions import Value
from exactprob.model.node import Expr

NEVER = 10**15
"""A first index that has not come."""
Held = Any
"""What one tally remembers, in a form of its own."""


@dataclass(frozen=True)
class Tally:
    """`step` takes what is remembered, the next value and its index. None is no value yet."""

    start: Held
    step: Callable[[Held, Any, int], Held]
    value: Callable[[Held], Any] = lambda held: held


def number(value: object) -> int | Fraction:
    if type(value) is int or type(value) is Fraction:
        return value
    if isinstance(value, Expr):
        raise Undecided("Values that are symbols or irrational cannot be totalled or ranked here.")
    raise InvalidVariable(
        f"The value {value!r} is not a number, so it has no sum and no order.\n"
        "Count it with .count(...), or give the items numbers as values."
    )


def _tallied(held: frozenset[tuple[Value, int]], value: Value, index: int) -> Held:
    counts = dict(held)
    counts[value] = counts.get(value, 0) + 1
    return frozenset(counts.items())


def _run(held: tuple[int, int], hit: int, index: int) -> tuple[int, int]:
    current = held[0] + 1 if hit else 0
    return current, max(current, held[1])


TALLIES = {
    "sum": Tally(0, lambda held, x, _: held + number(x)),
    "product": Tally(1, lambda held, x, _: held * number(x)),
    "max": Tally(None, lambda held, x, _: number(x) if held is None else max(held, number(x))),
    "min": Tally(None, lambda held, x, _: number(x) if held is None else min(held, number(x))),
    "at": Tally(None, lambda held, x, _: x),
    "first": Tally(NEVER, lambda held, hit, index: index if hit else held),
    "longest_run": Tally((0, 0), _run, lambda held: held[1]),
    "distinct": Tally(frozenset(), lambda held, x, _: held | {x}, len),
    "pattern": Tally(
        frozenset(), _tallied, lambda held: tuple(sorted((n for _, n in held), reverse=True))
    ),
    "most_alike": Tally(frozenset(), _tallied, lambda held: max((n for _, n in held), default=0)),
}


def smallest(rank: int) -> Tally:
    return Tally(
        (),
        lambda held, x, _: tuple(sorted((*held, number(x)))[:rank]),
        lambda held: held[-1] if len(held) == rank else None,
    )


def capped(method: str, cap: int, modulus: int) -> Tally:
    """A count or a run that is told apart only up to `cap`, and beyond it by its remainder."""

    def count(held: int, hit: int, index: int) -> int:
        return held + hit - modulus if held + hit > cap + modulus else held + hit

    def run(held: tuple[int, int], hit: int, index: int) -> tuple[int, int]:
        return (0, held[1]) if held[1] > cap else _run(held, hit, index)

    if method == "longest_run":
        return Tally((0, 0), run, lambda held: held[1]) if modulus == 1 else TALLIES[method]
    return Tally(0, count)
