"""A box for a number: what a quiz lets a student type in it, and which numbers score."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import sympy

from exactprob.algebra import numbers
from exactprob.algebra.numbers import Exact
from exactprob.exams.paper import decimal
from exactprob.exams.precision import Precision, Range, is_within, roundings
from exactprob.printing.decimals import approximation, magnitude, significant

FLOAT_DIGITS = 14
"""Moodle has PHP print floats to this many significant digits."""

_LARGEST_POWER = 300


@dataclass(frozen=True)
class Box:
    """The student types the answer times 10^`shift`. `value` and `ranges` are shifted already."""

    precision: Precision
    shift: int
    value: Exact
    ranges: tuple[Range, ...]

    def instruction(self, what: str) -> str:
        precision, factor = self.precision, 10**self.shift
        if not precision.relative:
            precision = Precision(precision.digits, precision.tolerance * factor)
        how = precision.instruction.removeprefix("Answer ").replace("exactly, or to", "exact or to")
        written = f"{factor:,}" if self.shift < 10 else f"10^{self.shift}"
        asked = f"Multiply {what} by {written}, and type that" if self.shift else f"Type {what}"
        return f"{asked} as a decimal, {how} Fractions and percentages are not read."


@lru_cache(maxsize=1024)
def box(
    precision: Precision, value: sympy.Expr, wrong: tuple[sympy.Expr, ...], places: int
) -> Box | None:
    """For a quiz that tells apart only `places` decimal places. None if no float would score.

    The shift is the least, in thousands, at which the quiz's rounding of a right answer is still
    right, and that of a `wrong` one is still wrong.
    """
    exact, ranges = approximation(value), precision.accepted(value)
    if exact and abs(magnitude(exact)) > _LARGEST_POWER:
        return None
    low, high = ranges[0]
    right = [n for n in roundings(exact, range(1, FLOAT_DIGITS + 1)) if low <= n <= high]
    if not right:
        return None
    right += [significant(end, FLOAT_DIGITS) for end, _ in ranges[1:]]
    for shift in range(0, _LARGEST_POWER + FLOAT_DIGITS, 3):
        factor = 10**shift
        found = Box(
            precision, shift, exact * factor, tuple((a * factor, b * factor) for a, b in ranges)
        )
        scores = [
            [is_within(kept, found.ranges) for n in typed for kept in _kept(n * factor, places)]
            for typed in (right, map(approximation, wrong))
        ]
        is_fine = low == high or 2 * precision.margin(value) * factor * 10**places >= 1
        if is_fine and all(scores[0]) and not any(scores[1]):
            return found
    return None


def _kept(typed: Exact, places: int) -> list[Exact]:
    """What the quiz may round it to. A float that should be a half may lie on either side."""
    nudge = Fraction(1, 10 ** (places + 30))
    return [numbers.rounded(typed + way, places) for way in (-nudge, nudge)]


def digits(value: Exact) -> str:
    """As many as come back from a float unchanged."""
    near = significant(value, FLOAT_DIGITS)
    if near and abs(power := magnitude(near)) > 20:
        return f"{digits(near / Fraction(10) ** power)}e{power}"
    return decimal(near, numbers.decimal_places(near) or 0)
