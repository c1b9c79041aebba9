"""Variable elimination on sparse tables of integers or polynomials, with no division.

While it runs, a table is a dict whose key packs each name's value into its own few bits. Zeros
are never stored, so a function of other names costs only one entry for each of its inputs.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from operator import or_
from typing import NamedTuple

from exactprob.algebra import deadline, polynomials
from exactprob.algebra.polynomials import Weight
from exactprob.inference.complete.elimination_order import MergeOrder, Names, plan

Packed = dict[int, Weight]

_EXCLUDED = -1  # all bits set, so that it survives being or-ed with any other code
_BETWEEN_CHECKS = 20_000


class Factor(NamedTuple):
    """A table by columns: for each name, the position of its value in each entry."""

    names: tuple[str, ...]
    columns: Sequence[Sequence[int]]
    weights: Sequence[Weight]


def full_columns(sizes: Sequence[int]) -> list[list[int]]:
    """The columns of a table that has every combination, the last changing fastest."""
    columns, run, repeats = [], math.prod(sizes), 1
    for size in sizes:
        run //= size
        columns.append(sorted([*range(size)] * run) * repeats)
        repeats *= size
    return columns


def eliminate(
    factors: Sequence[Factor],
    sizes: Mapping[str, int],
    allowed: Mapping[str, Sequence[int]],
    keep: Sequence[str],
    *,
    symbolic: bool,
) -> tuple[list[Weight], dict[tuple[int, ...], Weight]]:
    """Sum the product of the factors over all names but `keep`, and over `allowed` positions only.

    Gives the weight of each combination of the kept names, and apart from those the constant
    factors that they all share. Every name must be in some factor.
    """
    options = {name: allowed.get(name, range(size)) for name, size in sizes.items()}
    if not all(options.values()):
        return [], {}
    free = {name: len(each) for name, each in options.items() if len(each) > 1}
    shapes = []
    for factor in factors:
        names = frozenset(filter(free.__contains__, factor.names))
        shapes.append((names, min(len(factor.weights), math.prod(map(free.__getitem__, names)))))
    steps = plan(shapes, free, frozenset(filter(free.__contains__, keep)))
    shifts, masks = _bits(steps, free)
    codes = {}
    for name, size in sizes.items():
        codes[name] = code = [_EXCLUDED] * size
        for rank, position in enumerate(options[name]):
            code[position] = rank << shifts.get(name, 0)
    tables = _run(steps, [_packed(factor, codes) for factor in factors], masks, symbolic)
    if not all(tables.values()):
        return [], {}
    last = {0: 1} if steps.last is None else tables.pop(steps.last)
    fields = [(options[name], masks.get(name, 0), shifts.get(name, 0)) for name in keep]
    return [table[0] for table in tables.values()], {
        tuple([each[(key & mask) >> shift] for each, mask, shift in fields]): weight
        for key, weight in last.items()
    }


def _bits(steps: MergeOrder, sizes: Mapping[str, int]) -> tuple[dict[str, int], dict[str, int]]:
    """Each name's shift and mask. Names that never meet share bits, which keeps keys small."""
    shifts: dict[str, int] = {}
    masks: dict[str, int] = {}
    meetings = [] if steps.last is None else [steps.scopes[steps.last]]
    for first, second, _ in reversed(steps.steps):
        names = steps.scopes[first]
        meetings.append(names if second is None else names | steps.scopes[second])
    for names in meetings:
        if new := names.difference(masks):
            taken = sum([masks[name] for name in names - new])
            for name in new:
                mask, shift = (1 << (sizes[name] - 1).bit_length()) - 1, 0
                while taken & (mask << shift):
                    shift += 1
                shifts[name], masks[name] = shift, mask << shift
                taken |= masks[name]
    return shifts, masks


def _packed(factor: Factor, codes: Mapping[str, list[int]]) -> Packed:
    keys = map(codes[factor.names[0]].__getitem__, factor.columns[0])
    for name, column in zip(factor.names[1:], factor.columns[1:], strict=True):
        keys = map(or_, keys, map(codes[name].__getitem__, column))
    table = dict(itertools.compress(zip(keys, factor.weights, strict=True), factor.weights))
    table.pop(_EXCLUDED, None)
    return table


def _run(
    steps: MergeOrder, factors: list[Packed], masks: Mapping[str, int], symbolic: bool
) -> dict[int, Packed]:
    def bits(names: Names) -> int:
        return sum(map(masks.__getitem__, names))

    tables = dict(enumerate(factors))
    for new, (first, second, kept) in enumerate(steps.steps, len(factors)):
        large, small, shared = tables.pop(first), {0: 1}, 0
        if second is not None:
            small, shared = tables.pop(second), bits(steps.scopes[first] & steps.scopes[second])
        if len(large) < len(small):
            large, small = small, large
        tables[new] = _multiplied(large, small, shared, bits(kept), symbolic)
    return tables


def _multiplied(large: Packed, small: Packed, shared: int, kept: int, symbolic: bool) -> Packed:
    matching: dict[int, list[tuple[int, Weight]]] = {}
    for key, weight in small.items():
        matching.setdefault(key & shared, []).append((key & kept, weight))
    if symbolic:
        _check_size(large, matching, shared)
    result: Packed = {}
    entries, find = iter(large.items()), matching.get
    batch = 16 if symbolic else _BETWEEN_CHECKS * len(matching) // (len(small) or 1) + 1
    for _ in range(0, len(large), batch):
        deadline.check()
        for key, weight in itertools.islice(entries, batch):
            base = key & kept
            for rest, other in find(key & shared, ()):
                rest |= base
                if rest in result:
                    result[rest] += weight * other
                else:
                    result[rest] = weight * other
    return result


def _check_size(large: Packed, matching: dict[int, list[tuple[int, Weight]]], shared: int) -> None:
    terms = {
        key: sum(polynomials.terms(weight) or 1 for _, weight in group)
        for key, group in matching.items()
    }
    work = sum((polynomials.terms(w) or 1) * terms.get(k & shared, 0) for k, w in large.items())
    held = sum(map(polynomials.terms, large.values())) + sum(terms.values())
    polynomials.check_work(work, held)
