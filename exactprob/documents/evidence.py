"""Tells from its digits whether a false step looks like a slip, or like another sound figure."""

import re
from fractions import Fraction
from itertools import zip_longest

from exactprob.algebra.normal import Phi
from exactprob.algebra.numbers import Exact
from exactprob.checking import Step, rounding
from exactprob.checking.unrounding import numbers_in, with_numbers
from exactprob.documents import caution
from exactprob.documents.letters.trials import number_of, other_numbers, slack
from exactprob.documents.letters.unknowns import formula
from exactprob.model import expressions as ex
from exactprob.model.node import outermost
from exactprob.model.terms import Probability

_CONVERSIONS = (7, 12, 24, 52, 60, 100, 365, 1000, 3600)
_BY_THE_RULE = {Fraction(n, 10000) for n in (15, 30, 250, 500, 1350, 1600, 3200, 3400, 4750)}
"""Chances that the 68-95-99.7 rule gives, or their complements."""


def _values(step: Step) -> tuple[Fraction, Fraction] | None:
    """The true value and the written one, if both are numbers."""
    if step.value is None or not caution.is_numeric(step.right):
        return None
    true, written = number_of(step.value), number_of(formula(step.right))
    return None if true is None or written is None else (true, written)


def _digits(true: Exact, shown: ex.Number) -> tuple[str, ...]:
    both = rounding.like(true, shown), shown
    return tuple(re.sub(r"\D", "", number.written or "") for number in both)


def is_one_digit_off(step: Step) -> bool:
    """Whether it would hold but for one digit among so many that this is no accident."""
    if not (values := _values(step)):
        return False
    true, right, numbers = values[0], step.right, numbers_in(step.right)
    if isinstance(right, ex.Number):
        if rounding.significant(right) < 3:
            return False
        return sum(a != b for a, b in zip_longest(*_digits(true, right))) == 1
    fewest = 2 if len(caution.numbers_of(right)) > 2 else 3
    return any(
        number_of(formula(with_numbers(right, {at: other}))) == true
        for at, number in enumerate(numbers)
        if rounding.significant(number) >= fewest
        for other in other_numbers(number)
    )


def is_given_up(step: Step, following: str) -> bool:
    """Whether the working that comes next goes on with the true value, and not the written one."""
    if not (values := _values(step)) or not isinstance(step.right, ex.Number):
        return False
    used = {Fraction(text) for text in re.findall(r"(?<![\d.^_])\d{1,9}(?:\.\d{1,9})?", following)}
    return values[0] not in (0, 1) and values[0] in used and values[1] not in used


def is_from_unrounded(step: Step) -> bool:
    """Whether its result is as near as its measured inputs allow, and is no slip of one digit."""
    left, right = step.left, step.right
    if not (caution.is_numeric(left) and left.children and rounding.is_decimal(right)):
        return False
    is_score = caution.has_phi(left)
    measured = (n for n in outermost(left, ex.Number) if rounding.is_decimal(n))
    if not any(rounding.significant(n) > 2 - is_score for n in measured):
        return False
    true = number_of(formula(left))
    if true is None or not isinstance(right, ex.Number):
        return False
    meant, written = (digits.lstrip("0")[:-1] for digits in _digits(true, right))
    is_typed_amiss = sum(a != b for a, b in zip_longest(meant, written)) == 1
    gap, room, unit = abs(true - right.value), slack(left, formula), rounding.unit(right)
    is_misrounded = gap <= unit * 3 / 2 and room < 4 * unit
    return gap <= room and not (is_typed_amiss or is_misrounded)


def is_converted(step: Step) -> bool:
    """Whether its right side is its value in some other usual unit."""
    values = _values(step)
    if not (values and isinstance(step.right, ex.Number)):
        return False
    scales = [scale for n in _CONVERSIONS for scale in (Fraction(n), Fraction(1, n))]
    return bool(values[1]) and any(rounding.rounds_to(values[0] * s, step.right) for s in scales)


def is_by_the_normal_rule(step: Step) -> bool:
    values = _values(step)
    if not (values and isinstance(step.left, Probability) and step.value and step.value.has(Phi)):
        return False
    true, written = (min(value, 1 - value) for value in values)
    return written in _BY_THE_RULE and abs(true - written) < written / 8
