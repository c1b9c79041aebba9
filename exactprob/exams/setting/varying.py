"""Reads a `vary` line: the names that change from version to version, and their values."""

import itertools
import re
from dataclasses import dataclass
from fractions import Fraction

from exactprob.algebra import numbers
from exactprob.errors import ParseError
from exactprob.model.expressions import Label, Number
from exactprob.model.names import canonical
from exactprob.model.node import Expr
from exactprob.model.scope import Scope
from exactprob.notation import Reader
from exactprob.notation.sheets import Line

MOST_VALUES = 100_000
_ELLIPSES = ("...", "…", "..", r"\dots", r"\ldots")
_QUOTED = re.compile(r"""["“„'‘](.*)["”“'’]""", re.DOTALL)
_EXAMPLE = (
    'Write it as `vary p in {0.1, 0.2, ..., 0.9}` or `vary (name, n) in {("a", 2), ("b", 3)}`.'
)


_Entry = Expr | tuple[Number, numbers.Exact]
"""A value as it was typed, or one that dots stand for, after the number whose spelling it takes."""


@dataclass(frozen=True)
class Variation:
    """Each row has a value for each name: a Label for words, and otherwise a number."""

    names: tuple[str, ...]
    rows: tuple[tuple[_Entry, ...], ...]

    def row(self, at: int) -> dict[str, Expr]:
        return dict(zip(self.names, map(_expression, self.rows[at]), strict=True))


def variation(line: Line) -> Variation:
    head, *rest = line.split(r"\s+in\b|∈|\\in\b")
    if len(rest) != 1:
        raise ParseError(f"This needs names, then `in`, then a set.\n{_EXAMPLE}", place=line.place)
    names = tuple(canonical(name.text) for name in _inside(head, "()") or head.split(","))
    if not all(name.isidentifier() for name in names) or len(set(names)) < len(names):
        raise ParseError(f"Give each name once, as one word.\n{_EXAMPLE}", place=head.place)
    items = _inside(rest[0], "{}")
    if not items or not all(item.text for item in items):
        raise ParseError(f"List the values in braces.\n{_EXAMPLE}", place=rest[0].place)
    _require_few(sum(item.text not in _ELLIPSES for item in items), rest[0])
    rows: list[tuple[_Entry, ...]]
    if len(names) > 1:
        rows = [_row(item, len(names)) for item in items]
    else:
        rows = [(value,) for value in _values(items)]
    for name, column in zip(names, zip(*rows, strict=True), strict=True):
        if len({isinstance(value, Label) for value in column}) > 1:
            raise ParseError(
                f"The values of {name} mix words and numbers. Put all in quotes, or none.",
                place=rest[0].place,
            )
    different: dict[tuple[object, ...], tuple[_Entry, ...]] = {}
    for row in rows:
        different.setdefault(tuple(map(_meaning, row)), row)
    return Variation(names, tuple(different.values()))


def _meaning(entry: _Entry) -> object:
    if isinstance(entry, tuple):
        return entry[1]
    return entry.value if isinstance(entry, Number) else entry


def _inside(line: Line, brackets: str) -> list[Line] | None:
    match = re.fullmatch(rf"\\?\{brackets[0]}(.*?)\\?\{brackets[1]}", line.text, re.DOTALL)
    return line.part(*match.span(1)).split(",") if match else None


def _row(item: Line, size: int) -> tuple[Expr, ...]:
    parts = _inside(item, "()")
    if parts is None or len(parts) != size:
        raise ParseError(
            f"Give {size} values in brackets here, one for each name.", place=item.place
        )
    return tuple(map(_value, parts))


def _value(item: Line) -> Expr:
    if quoted := _QUOTED.fullmatch(item.text):
        return Label(quoted[1])
    if re.fullmatch(r"0\d+", item.text):
        raise ParseError(
            f"{item.text} looks like the end of a number with a comma in it. Commas here only "
            "separate values: write decimals with a point, and thousands with no separator.",
            place=item.place,
        )
    value = Reader(Scope()).term(item.text, item.place)
    if value.mentions or value.parameters:
        raise ParseError(
            f'{item.text} is not a number. For words, use quotes: "{item.text}"', place=item.place
        )
    return value


def _values(items: list[Line]) -> list[_Entry]:
    values: list[_Entry] = []
    for at, item in enumerate(items):
        if item.text not in _ELLIPSES:
            values.append(_value(item))
        elif values and at + 1 < len(items):
            before = list(map(_expression, values[-2:]))
            values += _between(before, _value(items[at + 1]), item, len(values) + 1)
        else:
            raise ParseError(
                f"A range needs a first and a last value.\n{_EXAMPLE}", place=item.place
            )
        _require_few(len(values), item)
    return values


def _require_few(count: numbers.Exact, item: Line) -> None:
    if count > MOST_VALUES:
        raise ParseError(
            f"A `vary` line may have at most {MOST_VALUES:,} values.\n"
            "Take larger steps, or a shorter range.",
            place=item.place,
        )


def _between(before: list[Expr], last: Expr, dots: Line, others: int) -> list[_Entry]:
    """The values that the dots stand for, on a line that has `others` besides."""
    known = [value for value in (*before, last) if isinstance(value, Number)]
    if len(known) == len(before) + 1:
        *_, start, end = known
        step = start.value - known[0].value if len(before) == 2 else 1
        count = Fraction(end.value - start.value) / step if step else Fraction(0)
        _require_few(others + count - 1, dots)
        if count.denominator == 1 and count > 0:
            values = itertools.accumulate([step] * int(count - 1), initial=start.value)
            return [(start, value) for value in itertools.islice(values, 1, None)]
    raise ParseError(
        "These steps do not reach the last value. Give the first two values and the last, "
        "as in {0.1, 0.15, ..., 0.9}.",
        place=dots.place,
    )


def _expression(entry: _Entry) -> Expr:
    if not isinstance(entry, tuple):
        return entry
    model, value = entry
    written, value = model.written or "", numbers.reduced(value)
    percent = written.endswith("%")
    shown = value * 100 if percent else value
    places = None if "/" in written else numbers.decimal_places(shown)
    spelling = None if places is None else numbers.as_decimal(shown, places) + "%" * percent
    return Number(value, spelling)
