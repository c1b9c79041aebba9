"""Decimal places and significant digits of a written number, and the values that round to it."""

import re
from fractions import Fraction

from exactprob.algebra import numbers
from exactprob.algebra.numbers import Exact
from exactprob.model.expressions import Apply, Number
from exactprob.model.node import Node, outermost, walk

_DECIMAL = re.compile(r"-?(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d+))?(%?)")
_NEARLY = Fraction(1, 200)
_IN_TABLES = Fraction(1, 20_000)
_IN_TAILS = Fraction(1, 20)


def _parts(node: Node) -> tuple[str, ...] | None:
    if not isinstance(node, Number):
        return None
    match = _DECIMAL.fullmatch(node.written or "")
    if match and match[0]:
        return match.groups("")
    whole = isinstance(node.value, int) and not node.written
    return (numbers.digits(abs(int(node.value))), "", "", "") if whole else None


def places(node: Node) -> int | None:
    """The decimal place of the last digit shown: 2 for 0.50 and for 38%. None for a fraction."""
    parts = _parts(node)
    return None if parts is None else len(parts[1]) - int(parts[2] or 0) + 2 * len(parts[3])


def is_decimal(node: Node) -> bool:
    """Whether it is written with a point, a percent sign or a power of ten."""
    return any((_parts(node) or "")[1:])


def significant(node: Node) -> int:
    return len("".join((_parts(node) or ())[:2]).lstrip("0"))


def may_be_loose(number: Node) -> bool:
    """One digit, as in 0.4, is taken at its word unless a known quantity rounds to it."""
    return is_decimal(number) and significant(number) > 1


def loose_numbers(formula: Node, result: Node) -> list[Number]:
    """Those that may be roundings. 2.5 or 0.75 is none if the result has more digits than it."""
    is_finer = any(significant(number) > 2 for number in outermost(result, Number))
    return [
        number
        for number in filter(may_be_loose, outermost(formula, Number))
        if not (is_finer and significant(number) == 2 and number.value / unit(number) % 10 == 5)
    ]


def likely_rounded(formula: Node, result: Node, fewest: int) -> list[Number]:
    """Those of so many digits that are z-scores, or are no coarser than what is made of them."""
    made = list(filter(is_decimal, outermost(result, Number)))
    scores = [
        part for call in outermost(formula, Apply) if call.function == "Phi" for part in walk(call)
    ]
    return [
        number
        for number in loose_numbers(formula, result)
        if max(significant(number), places(number) or 0) >= fewest
        if number in scores
        or all(unit(n) >= unit(number) or significant(n) <= significant(number) for n in made)
    ]


def unit(number: Number) -> Fraction:
    """The worth of one in the last digit shown."""
    return Fraction(10) ** -(places(number) or 0)


def rounds_to(value: Exact, shown: Node, sign: str = "=") -> bool:
    """Whether `shown` is `value` rounded to the digits shown. A half may go either way.

    A bare 0 or 1 says "impossible" or "certain", so only what is very nearly that rounds to it.
    After ≈, the zeros that end a whole number need not be digits.

    >>> rounds_to(Fraction(139, 1000), Number(0)), rounds_to(Fraction(1, 100_000), Number(0))
    (False, True)
    """
    if not isinstance(shown, Number) or places(shown) is None:
        return False
    slack = unit(shown) / 2
    if not is_decimal(shown):
        if shown.value == 0 or (shown.value in (1, -1) and -1 < value < 1):
            slack = _NEARLY * (10 if sign == "≈" and shown.value else 1)
        elif sign == "≈":
            digits = numbers.digits(int(shown.value))
            slack *= 10 ** (len(digits) - len(digits.rstrip("0")))
    return abs(Fraction(value) - shown.value) <= slack


def is_bare_digit_off(value: Exact, shown: Node) -> bool:
    """Whether it is one digit, with no sign of rounding, and not the value to four places."""
    if not (isinstance(shown, Number) and places(shown) == 0 and -10 < shown.value < 10):
        return False
    return abs(Fraction(value) - shown.value) > _IN_TABLES


def is_half_off(value: Exact, shown: Node) -> bool:
    """Whether it is a whole number, and the value is exactly as near to the next."""
    if not isinstance(shown, Number) or is_decimal(shown):
        return False
    return places(shown) == 0 and 2 * (value - shown.value) in (1, -1)


def approximates(true: Exact, other: Exact, share: Fraction, is_chance: bool) -> bool:
    """Whether it is within a share of the true value. A limit law keeps no share in its tails."""
    gap = abs(Fraction(true) - other)
    return gap <= abs(share * true) or (is_chance and gap <= _IN_TAILS)


def like(value: Exact, shown: Number) -> Number:
    """`value` rounded to the digits of `shown`, and written in its manner."""
    _, decimals, exponent, percent = _parts(shown) or ("", "", "", "")
    scale = Fraction(10) ** (int(exponent or 0) - 2 * len(percent))
    written = numbers.as_decimal(value / scale, len(decimals)) + (exponent and f"e{exponent}")
    return Number(numbers.rounded(value, places(shown) or 0), written + percent)
