"""How close a number has to be: what the paper says, and the numbers that obey it."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import sympy

from exactprob.algebra import numbers
from exactprob.algebra.numbers import Exact
from exactprob.checking.normal_tables import from_tables
from exactprob.printing.decimals import approximation, magnitude, significant

DIGITS_ASKED = 3

Range = tuple[Exact, Exact]
"""With both its ends."""


def roundings(number: Exact, counts: Iterable[int]) -> set[Exact]:
    """To each count of significant digits. A student may round a half up or down."""
    near = [number + Fraction(number, nudge) for nudge in (10**30, -(10**30))]
    return {significant(own, count) for count in counts for own in near}


def is_within(given: sympy.Expr, ranges: Iterable[Range]) -> bool:
    number = approximation(given)
    return any(low <= number <= high for low, high in ranges)


@dataclass(frozen=True)
class Precision:
    """Significant `digits`, or else a `tolerance`, which if `relative` is a share of the answer."""

    digits: int | None = None
    tolerance: Exact = 0
    relative: bool = False

    @property
    def is_exact(self) -> bool:
        return not (self.digits or self.tolerance)

    @property
    def instruction(self) -> str:
        if self.digits:
            noun = "digit" if self.digits == 1 else "digits"
            return f"Answer exactly, or to at least {self.digits} significant {noun}."
        if self.is_exact:
            return "Answer exactly."
        shown = numbers.rounded(self.tolerance * (100 if self.relative else 1), 40)
        digits = numbers.as_decimal(shown, numbers.decimal_places(shown) or 0)
        return f"Answer to within {digits}{'%' * self.relative}."

    def margin(self, value: sympy.Expr) -> Exact:
        """The furthest that a rounding may be from `value`. Nothing rounds to 0 but 0."""
        size = abs(Fraction(approximation(value)))
        if self.digits:
            return Fraction(10) ** (magnitude(size) - self.digits + 1) / 2 if size else 0
        return self.tolerance * (size if self.relative else 1)

    def accepted(self, value: sympy.Expr) -> list[Range]:
        """The right answers: first those around `value`, then any others that normal tables give.

        >>> [[float(end) for end in ends] for ends in Precision(digits=3).accepted(1)]
        [[0.9995, 1.005]]
        """
        own = self._around(approximation(value))
        tabled = self.tabled(value) if self.digits else []
        return [own, *[ends for ends in tabled if not own[0] <= ends[0] <= ends[1] <= own[1]]]

    def accepts(self, value: sympy.Expr, given: sympy.Expr) -> bool:
        return is_within(given, self.accepted(value))

    def tabled(self, value: sympy.Expr) -> list[Range]:
        """What normal tables give for `value`, as far as each rounding of that which is allowed."""
        found: list[Range] = []
        for low, high in sorted(map(self._roundings, from_tables(sympy.S(value)))):
            if found and low <= found[-1][1]:
                low, high = found[-1][0], max(high, found.pop()[1])
            found.append((low, high))
        return found

    def _roundings(self, number: Exact) -> Range:
        least = self.digits or DIGITS_ASKED
        found = roundings(number, range(least, least + 12))
        return min(number, *found), max(number, *found)

    def _around(self, number: Exact) -> Range:
        size, margin = abs(Fraction(number)), self.margin(number)
        low, high = size - margin, size + margin
        if self.digits and size:
            # Below a power of ten, the same count of digits goes one place further.
            low = max(low, Fraction(10) ** magnitude(size) - Fraction(margin) / 10)
        return (low, high) if number >= 0 else (-high, -low)


EXACTLY = Precision()
