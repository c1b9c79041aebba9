"""Sums, maxima and minima of independent trials, as coefficients of powers of a polynomial."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

import flint

from exactprob.algebra import deadline
from exactprob.algebra.numbers import reduced
from exactprob.errors import Undecided
from exactprob.inference.sequences.automaton.accumulators import number
from exactprob.inference.sequences.automaton.compiled import Outcomes, Part
from exactprob.inference.sequences.automaton.online_statistics import Seen
from exactprob.inference.sequences.automaton.registers import Register, Values, checker
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition

METHOD = "multiplying out the generating function"
_MOST_BITS = 2 * 10**9
_WIDEST = 3 * 10**6


def common_size(part: Part) -> int | None:
    """The number of elements, if every statistic reads just the same ones, one by one."""
    spans = {(r.earliest, r.latest, r.statistic.high) for r in part.registers}
    if len(part.sources) != 1 or len(spans) != 1 or part.required or part.sources[0].is_chain:
        return None
    (source,), ((low, high, end),) = part.sources, spans
    plain = all(isinstance(r.statistic.body, Seen) and not r.inputs for r in part.registers)
    own = all(view.sequence == source.name for view in source.views.values())
    return high - low + 1 if plain and own and getattr(end, "value", None) == high else None


def joint(part: Part) -> Outcomes | None:
    size, methods = common_size(part), [r.statistic.method for r in part.registers]
    if size is None or not {"sum", "max", "min"} >= set(methods):
        return None
    (source,) = part.sources
    is_plain = source.setting.is_trials(source.name) and not source.setting.formulas
    if not is_plain or max(map(methods.count, ("max", "min"))) > 1:
        return None
    cells = [
        ({r.key: number(r.body(sight)) for r in part.registers}, weight)
        for sight, weight in source.kinds[0].cells
    ]
    sums = [r.key for r in part.registers if r.statistic.method == "sum"]
    axes = [_Axis(key, [cell[key] for cell, _ in cells], size) for key in sums]
    width = math.prod(axis.width for axis in axes)
    if width > _WIDEST and len(cells) < 10 and size < 100:
        return None
    if width * (size * source.stock.bit_length() + 64) > _MOST_BITS:
        if len(axes) > 1 or size < 100:
            return None
        raise Undecided(
            f"The law of a sum of {size:,} elements would not fit in memory.\n"
            "Ask about fewer, or for its mean and variance."
        )
    return _coefficients(part, cells, axes, size), source.stock**size


class _Axis:
    """The values of one sum, as the whole numbers below `width`."""

    def __init__(self, key: str, values: list[int | Fraction], size: int) -> None:
        self.key, self.least = key, min(values)
        scale = math.lcm(*[value.denominator for value in values])
        common = math.gcd(*[int((value - self.least) * scale) for value in values])
        self.step = reduced(Fraction(common or scale, scale))
        self.width = size * int((max(values) - self.least) // self.step) + 1
        self.origin = size * self.least

    def within(self, places: range, check: Proposition) -> range | None:
        """Those of the places that meet a comparison of the sum with a number."""
        match check:
            case ev.Compare(relation, ex.Variable(self.key), ex.Number(edge)) if relation != "!=":
                at = Fraction(edge - self.origin, self.step)
                low = {">": math.floor(at) + 1, ">=": math.ceil(at), "=": math.ceil(at)}
                high = {"<": math.ceil(at) - 1, "<=": math.floor(at), "=": math.floor(at)}
                start = max(places.start, low.get(relation, 0))
                return range(start, min(places.stop, high.get(relation, places.stop) + 1))
        return None


def _coefficients(
    part: Part, cells: list[Any], axes: list[_Axis], size: int
) -> Iterator[tuple[Values, Any]]:
    by_method = {register.statistic.method: register for register in part.registers}
    top, bottom = by_method.get("max"), by_method.get("min")
    highs, lows = _levels(top, cells), _levels(bottom, cells)[::-1]

    @cache
    def power(high: int, low: int) -> Any:
        """Of the items that are within the `high`th maximum and the `low`th minimum."""
        coefficients: dict[int, int] = {}
        for cell, weight in cells if min(high, low) >= 0 else ():
            is_below = not top or cell[top.key] <= highs[high]
            if is_below and (not bottom or cell[bottom.key] >= lows[low]):
                place = 0
                for axis in axes:
                    place = place * axis.width + int((cell[axis.key] - axis.least) // axis.step)
                coefficients[place] = coefficients.get(place, 0) + weight
        deadline.check()
        degree = max(coefficients, default=0)
        return flint.fmpz_poly([coefficients.get(k, 0) for k in range(degree + 1)]) ** size

    extremes = {r.key for r in (top, bottom) if r}
    early = [checker(check) for check in part.checks if check.mentions <= extremes]
    late = [check for check in part.checks if not check.mentions <= extremes]
    for high, most in enumerate(highs):
        for low, least in enumerate(lows):
            values = Values({r.key: v for r, v in ((top, most), (bottom, least)) if r})
            if all(check(values) for check in early):
                exact = power(high, low)
                if top or bottom:
                    inner = power(high - 1, low) + power(high, low - 1) - power(high - 1, low - 1)
                    exact = exact - inner
                yield from _read_off(exact, axes, values, late)


def _levels(register: Register | None, cells: list[Any]) -> list[Any]:
    return sorted({cell[register.key] for cell, _ in cells}) if register else [None]


def _read_off(
    polynomial: Any, axes: list[_Axis], values: Values, checks: list[Proposition]
) -> Iterator[tuple[Values, Any]]:
    """Yields the same Values each time, changed."""
    places, tests = range(len(polynomial)), []
    for check in checks:
        narrowed = axes[0].within(places, check) if len(axes) == 1 else None
        places = places if narrowed is None else narrowed
        tests += [checker(check)] if narrowed is None else []
    for place in places:
        rest = place
        for axis in reversed(axes):
            rest, steps = divmod(rest, axis.width)
            values[axis.key] = axis.origin + steps * axis.step
        weight = int(polynomial[place])
        if weight and (not tests or all(test(values) for test in tests)):
            yield values, weight
