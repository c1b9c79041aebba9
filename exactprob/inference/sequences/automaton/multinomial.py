"""Statistics that ignore order, by counting the ways to take so many items of each kind."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import flint

from exactprob.algebra import deadline
from exactprob.algebra.polynomials import Weight, product
from exactprob.errors import Undecided
from exactprob.inference.sequences.automaton.accumulators import number
from exactprob.inference.sequences.automaton.compiled import Outcomes, Part
from exactprob.inference.sequences.automaton.convolution import common_size
from exactprob.inference.sequences.automaton.finite_horizon import MOST_STATES
from exactprob.inference.sequences.automaton.online_statistics import BY_IDENTITY
from exactprob.inference.sequences.automaton.registers import Register, Values, checker
from exactprob.inference.sequences.automaton.transitions import Sight, Source

METHOD = "counting the ways to choose the items"
_LONGEST = 5_000

Shape = tuple[int, ...]
"""How often each value occurs, largest first; or some such list with the length or the first
entry right, where only that is asked."""

Weights = dict[tuple[int, Shape, int, tuple[Any, ...]], Weight]
"""By the items still to take, the shape, the items of the present value, and the other tallies."""


def joint(part: Part) -> Outcomes | None:
    size = common_size(part)
    methods = {r.statistic.method for r in part.registers}
    orderless = {"sum", "product", "max", "min", "smallest", *BY_IDENTITY}
    if size is None or size > _LONGEST or not methods <= orderless:
        return None
    (source,) = part.sources
    by_identity = [r for r in part.registers if r.statistic.method in BY_IDENTITY]
    shaped = [register for register in by_identity if register.views == {source.identity}]
    if shaped and any(type(k.copies * w) is not int for k in source.kinds for _, w in k.cells):
        return None
    others = [register for register in part.registers if register not in shaped]
    asked = frozenset(register.statistic.method for register in shaped)
    piles = list(_piles(source))
    weights: Weights = {(size, (), 0, tuple(r.tally.start for r in others)): 1}
    for pile in piles:
        weights = _taking_from(source, pile, pile is piles[-1], weights, others, asked)
    return _results(part, others, shaped, weights), _arrangements(source, source.stock, size)


@dataclass(frozen=True, eq=False)
class _Pile:
    """Items that look alike: those of `copies` values, or, if `copies` is 0, some of those of
    one value, which `closes` with its last pile."""

    sight: Sight
    stock: Weight
    copies: int
    closes: bool = False


def _piles(source: Source) -> Iterator[_Pile]:
    for kind in source.kinds:
        if len(kind.cells) == 1 or not source.identity:
            yield from (_Pile(sight, stock, kind.copies) for sight, stock in kind.cells)
        else:
            for k, (sight, stock) in list(enumerate(kind.cells, 1)) * kind.copies:
                yield _Pile(sight, stock, 0, k == len(kind.cells))


def _arrangements(source: Source, stock: Weight, count: int) -> Weight:
    """The weight of the ordered ways to take `count` items from `stock`."""
    if source.setting.is_trials(source.name):
        return stock**count
    if type(stock) is int and source.unit == 1:
        return math.perm(stock, count)
    return product(stock - source.unit * taken for taken in range(count))


def _taking_from(
    source: Source,
    pile: _Pile,
    is_last: bool,
    weights: Weights,
    registers: list[Register],
    asked: frozenset[str],
) -> Weights:
    @cache
    def ways(count: int) -> list[tuple[Shape, Weight]]:
        if asked and pile.copies:
            return _shapes(source, pile.copies, pile.stock, count, asked)
        return [((), weight)] if (weight := _arrangements(source, pile.stock, count)) != 0 else []

    after: Weights = {}
    for (left, shape, alike, held), weight in weights.items():
        deadline.check()
        for count in range(left if is_last else 0, left + 1):
            if not ways(count):
                break
            now = tuple(
                _taking(r, h, pile.sight, count) for r, h in zip(registers, held, strict=True)
            )
            same = 0 if pile.copies else alike + count
            for more, share in ways(count):
                more = (same,) if pile.closes and same else more
                key = left - count, _joined(shape, more, asked), 0 if pile.closes else same, now
                after[key] = after.get(key, 0) + weight * (share * math.comb(left, count))
        if len(after) > MOST_STATES:
            raise Undecided(
                f"This needs more than the limit of {MOST_STATES:,} cases at once.\n"
                "Ask about fewer items."
            )
    return after


def _taking(register: Register, held: Any, sight: Sight, count: int) -> Any:
    value, method = register.body(sight), register.statistic.method
    if method in ("sum", "product"):
        return held + number(value) * count if method == "sum" else held * number(value) ** count
    for _ in range(min(count, 1) if method in ("max", "min", "distinct") else count):
        held = register.tally.step(held, value, 0)
    return held


def _joined(one: Shape, other: Shape, asked: frozenset[str]) -> Shape:
    both = tuple(sorted(one + other, reverse=True)) if one else other
    if asked == {"distinct"}:
        return (1,) * len(both)
    return both[:1] if asked == {"most_alike"} else both


def _shapes(
    source: Source, copies: int, stock: int, count: int, asked: frozenset[str]
) -> list[tuple[Shape, int]]:
    """The weight of the ordered ways to take `count` items of `copies` alike values, by shape."""
    if count == 0:
        return [((), 1)]
    series = [
        flint.fmpq(_arrangements(source, stock, k), math.factorial(k)) for k in range(count + 1)
    ]
    if asked == {"distinct"} and source.setting.is_trials(source.name):
        found = []
        for d in range(1, min(copies, count) + 1):
            deadline.check()
            onto = math.perm(copies, d) * int(flint.fmpz.stirling_s2(count, d))
            found.append(((1,) * d, onto * stock**count))
    elif asked == {"most_alike"}:
        within = [_coefficient(series[: most + 1], copies, count) for most in range(count + 1)]
        found = [((most,), within[most] - within[most - 1]) for most in range(1, count + 1)]
    else:
        largest = max(k for k, term in enumerate(series) if term != 0)
        shapes = _partitions(count, largest, copies)
        found = [(shape, _of_shape(shape, series, copies)) for shape in shapes]
    return [(shape, weight) for shape, weight in found if weight]


def _coefficient(series: list[Any], power: int, count: int) -> int:
    deadline.check()
    result, base = flint.fmpq_poly([1]), flint.fmpq_poly(series)
    for bit in bin(power)[2:]:
        result = (result * result).truncate(count + 1)
        result = (result * base).truncate(count + 1) if bit == "1" else result
    return int(result[count] * math.factorial(count))


def _of_shape(shape: Shape, series: list[Any], copies: int) -> int:
    repeats = math.prod(map(math.factorial, Counter(shape).values()))
    values = math.perm(copies, len(shape)) // repeats
    return int(math.prod(series[times] for times in shape) * values * math.factorial(sum(shape)))


def _partitions(total: int, largest: int, parts: int) -> Iterator[Shape]:
    pending: list[tuple[Shape, int]] = [((), total)]
    made = 0
    while pending:
        shape, left = pending.pop()
        if not left:
            made += 1
            yield shape
        if made > MOST_STATES:
            raise Undecided(
                f"There are more patterns than the limit of {MOST_STATES:,}.\n"
                "Ask about distinct() or most_alike() instead."
            )
        room = parts - len(shape)
        sizes = range(1, min(left, shape[-1] if shape else largest) + 1)
        pending += [((*shape, size), left - size) for size in sizes if size * room >= left]


def _results(
    part: Part, others: list[Register], shaped: list[Register], weights: dict[Any, Weight]
) -> Iterator[tuple[Values, Weight]]:
    checks = [checker(check) for check in part.checks]
    for (_, shape, _, held), weight in weights.items():
        read = {"distinct": len(shape), "pattern": shape, "most_alike": max(shape, default=0)}
        values = Values({r.key: read[r.statistic.method] for r in shaped})
        values.update({r.key: r.tally.value(h) for r, h in zip(others, held, strict=True)})
        if all(check(values) for check in checks):
            yield values, weight
