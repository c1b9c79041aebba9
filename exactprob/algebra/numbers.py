"""Exact numbers: reading them from floats and text, rounding them, and writing them as digits."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import flint

from exactprob.errors import ParseError, Undecided

Exact = int | Fraction

MOST_DIGITS = 1_000_000
_WRITTEN = re.compile(
    r"\s*([-+−]?)\s*(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d{1,6}))?\s*(?:/\s*(\d+)|(%))?\s*",
    re.ASCII,
)


def reduced(value: Exact) -> Exact:
    """A whole number as an int, so that it hashes and multiplies quickly."""
    return value.numerator if value.denominator == 1 else value


def digits(whole: int) -> str:
    """`str(whole)`, which Python refuses beyond 4,300 digits."""
    return str(whole) if whole.bit_length() < 10_000 else str(flint.fmpz(whole))


def from_text(text: str) -> Exact | None:
    """The value of "0.18", "18%", "9/50" or "1e-3"; None for any other text."""
    match = _WRITTEN.fullmatch(text)
    if match is None:
        return None
    sign, whole, decimals, exponent, below, percent = match.groups("")
    if len(text) > MOST_DIGITS:
        raise ParseError(f"A number may have at most {MOST_DIGITS:,} digits.")
    denominator = int(flint.fmpz(below or "1"))
    if denominator == 0:
        return None
    shift = int(exponent or 0) - len(decimals) - (2 if percent else 0)
    numerator = int(flint.fmpz(whole + decimals)) * (1 if sign in "+" else -1)
    return reduced(Fraction(numerator * 10 ** max(shift, 0), denominator * 10 ** max(-shift, 0)))


def from_float(value: float) -> tuple[Exact, str | None]:
    """The number that a float was meant as, and its decimal if it was typed as one."""
    if not math.isfinite(value):
        raise ParseError(f"{value} is not a number that can be used here. Give a finite one.")
    decimal = Decimal(repr(value)).normalize()
    if len(decimal.as_tuple().digits) <= 12:
        return reduced(Fraction(*decimal.as_integer_ratio())), format(decimal, "f")
    nearest = Fraction(value).limit_denominator(10**6)
    if nearest and abs(nearest - Fraction(value)) <= 1e-15 * max(1, abs(value)):
        return reduced(nearest), None
    raise ParseError(
        f"The float {value!r} is neither a short decimal nor a simple fraction, so its exact "
        "value is unknown.\nWrite it exactly: as a SymPy expression such as sympy.exp(-2), as a "
        f'Fraction, or, if you mean these digits, as the string "{value!r}".'
    )


def power(base: Exact, exponent: int) -> Exact:
    """`base ** exponent`, refused before it starts if the result would be too long."""
    size = math.log10(max(abs(base.numerator), base.denominator))
    if size and abs(exponent) > MOST_DIGITS / size:
        raise Undecided(f"A power here has more than the limit of {MOST_DIGITS:,} digits.")
    return reduced(Fraction(base) ** exponent)


def rounded(value: Exact, places: int) -> Exact:
    """`value` to `places` decimal places, with halves going away from zero."""
    # Python's own division and gcd take minutes on a million digits.
    up, down = flint.fmpz(10) ** max(places, 0), flint.fmpz(10) ** max(-places, 0)
    above, below = abs(value.numerator) * up, value.denominator * down
    units = (2 * above + below) // (2 * below) * (-1 if value < 0 else 1)
    return reduced(Fraction(int(units * down), int(up)))


def decimal_places(value: Exact) -> int | None:
    """How many places the decimal of `value` has, or None if it never ends."""
    denominator = value.denominator
    twos = (denominator & -denominator).bit_length() - 1
    fives = round(math.log(denominator >> twos, 5))
    return max(twos, fives) if 5**fives == denominator >> twos else None


def as_decimal(value: Exact, places: int) -> str:
    """`value` rounded and written with exactly `places` decimal places."""
    units = int(rounded(value, places) * 10**places)
    text = digits(abs(units)).rjust(places + 1, "0")
    return "-" * (units < 0) + (f"{text[:-places]}.{text[-places:]}" if places else text)


def apportioned(weights: Sequence[int], size: int) -> list[int]:
    """Whole shares that add up to `size`, by largest remainder; a tie goes to the earlier one.

    >>> apportioned([1, 1, 1], 10)
    [4, 3, 3]
    """
    total = sum(weights)
    parts = [divmod(weight * size, total) for weight in weights]
    shares = [share for share, _ in parts]
    for i in sorted(range(len(parts)), key=lambda i: -parts[i][1])[: size - sum(shares)]:
        shares[i] += 1
    return shares
