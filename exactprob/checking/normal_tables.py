"""Recomputes a value from printed normal tables, with z rounded to two places or interpolated."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

import sympy

from exactprob.algebra import numbers
from exactprob.algebra.normal import Phi, PhiInverse
from exactprob.algebra.numbers import Exact
from exactprob.errors import ExactProbError
from exactprob.printing.decimals import approximation

USUAL_PLACES = (4, 5, 60)
"""The last is for one who rounds z as for a table, and then uses a calculator."""
_STEP = Fraction(1, 100)
_MOST_ENTRIES = 4


def from_tables(value: sympy.Expr, places: Iterable[int] = USUAL_PLACES) -> list[Exact]:
    """Nothing, unless it is a number with Phi or its inverse in it. A table has so many `places`.

    >>> [float(v) for v in from_tables(1 - Phi(sympy.Rational(4, 3)), [4])]
    [0.0918, 0.0912]
    """
    entries = sorted(value.atoms(Phi, PhiInverse), key=str) if value.is_number else []
    if not 0 < len(entries) <= _MOST_ENTRIES:
        return []
    found = []
    with suppress(ExactProbError):
        tables = [[dict.fromkeys(_readings(entry, own)) for entry in entries] for own in places]
        for row in [row for readings in tables for row in product(*readings)]:
            read = dict(zip(entries, map(sympy.Rational, row), strict=True))
            if (looked_up := value.xreplace(read)).is_finite and looked_up.is_real:
                found.append(approximation(looked_up))
    return list(dict.fromkeys(found))


def _entry(score: Exact, places: int) -> Exact:
    return numbers.rounded(approximation(Phi(sympy.Rational(score))), places)


def _readings(entry: sympy.Expr, places: int) -> Iterator[Exact]:
    """From the nearest row, or either of two that are as near, or from between the two."""
    is_inverse = isinstance(entry, PhiInverse)
    score, wanted = approximation(entry if is_inverse else entry.args[0]), entry.args[0]
    rows = [_STEP * (score // _STEP + up) for up in (0, 1)]
    entries = [_entry(row, places) for row in rows]
    if is_inverse:
        gaps = [abs(Fraction(own) - approximation(wanted)) for own in entries]
        nearest = [row for row, gap in zip(rows, gaps, strict=True) if gap == min(gaps)]
        yield from (*nearest, Fraction(sum(nearest), len(nearest)))
        # Tables of percentage points give the quantile itself.
        yield from (numbers.rounded(score, own) for own in (2, 3, 4))
        return
    share = (score - rows[0]) / _STEP
    yield from entries[:1] * (2 * share <= 1) + entries[1:] * (2 * share >= 1)
    yield numbers.rounded(entries[0] + share * (entries[1] - entries[0]), min(places, 5))
    yield _entry(score, places)
