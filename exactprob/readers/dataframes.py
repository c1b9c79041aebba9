"""Reads the rows of a pandas frame as a table of counts."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from exactprob.errors import Inconsistent, Misuse, ParseError
from exactprob.model import expressions as ex
from exactprob.model.expressions import Value, natural_order
from exactprob.model.handle import Arguments
from exactprob.model.names import canonical
from exactprob.model.scope import Declaration, did_you_mean
from exactprob.model.statements import Counts
from exactprob.readers.csv import folded

if TYPE_CHECKING:
    import pandas as pd


def read_rows(frame: pd.DataFrame, weight: str | None) -> tuple[Counts, dict[str, Declaration]]:
    """Each column but `weight` is a variable, whose values are those that occur in it."""
    weight = _as_headed(frame, weight)
    _check_shape(frame, weight)
    for name, (message, place) in frame.attrs.get("doubts", {}).items():
        if name != weight:
            raise ParseError(message, place=place)
    columns = {canonical(str(name)): frame[name] for name in frame.columns if name != weight}
    read = {name: _values(column) for name, column in columns.items()}
    rows = zip(*read.values(), strict=True)
    tally: dict[tuple[Value, ...], int] = Counter(rows if weight is None else ())
    if weight is not None:
        for row, count in zip(rows, _whole_weights(frame[weight]), strict=True):
            tally[row] += count
    declared = {
        name: Declaration(name, "variable", _in_order(columns[name], values))
        for name, values in read.items()
    }
    numbers = {count: ex.Number(count) for count in set(tally.values())}
    cells = tuple((row, numbers[count]) for row, count in tally.items())
    return Counts(tuple(map(ex.Variable, read)), cells), declared


def _as_headed(frame: pd.DataFrame, weight: str | None) -> str | None:
    """The name as the header spells it, if just one column differs from it only in form."""
    names = [name for name in getattr(frame, "columns", ()) if isinstance(name, str)]
    alike = [name for name in names if isinstance(weight, str) and folded(name) == folded(weight)]
    return alike[0] if len(alike) == 1 else weight


def _check_shape(frame: pd.DataFrame, weight: str | None) -> None:
    if not hasattr(frame, "columns") or not hasattr(frame, "iloc"):
        raise Misuse(
            f"from_frame takes a pandas DataFrame, not a {type(frame).__name__}.\n"
            "For a file use from_csv, and for a table of counts, counts(...)."
        )
    names = [str(name) for name in frame.columns]
    if weight is not None and (not isinstance(weight, str | int) or weight not in frame.columns):
        raise Misuse(
            f"There is no column {weight!r} to take the weights from."
            f"{did_you_mean(str(weight), names)}\nThe columns are {', '.join(names)}."
        )
    if len(frame) == 0 or len(names) <= (weight is not None):
        raise Misuse("This frame has no data. It needs a row, and a column besides any weights.")
    for name, count in Counter(map(canonical, names)).items():
        if count > 1 or not name:
            said = f"Two columns are named {name}" if name else "A column has no name"
            raise Misuse(f"{said}. Give each its own.")


def _values(column: pd.Series[Any]) -> list[Value]:
    try:
        codes, distinct = column.factorize()
    except TypeError:
        raise Misuse(f"Column {column.name} holds lists or their like. Drop it.") from None
    if (missing := codes < 0).any():
        raise ParseError(
            f"Column {column.name} has no value in {missing.sum():,} row(s), first at "
            f"{column.index.name or 'index'} {column.index[int(missing.argmax())]}.\n"
            "Drop the column or those rows, or fill them with a value such as 'unknown'."
        )
    try:
        values = list(map(_value, _items(distinct)))
    except ParseError as error:
        what = f"In column {column.name}: {error.what}"
        raise ParseError(what, "Round the column, or drop it.") from None
    return list(map(values.__getitem__, codes.tolist()))


def _items(index: Any) -> Iterable[object]:
    """Floats keep their width, so that a 32-bit 0.18 is read as it prints."""
    return np.asarray(index) if index.dtype.kind == "f" else index.tolist()


def _value(thing: object) -> Value:
    """Dates, intervals and their like are the words that they print as."""
    if type(thing) is int or type(thing) is str:
        return thing
    try:
        return ex.value_of(Arguments().value(thing))
    except Misuse:
        return str(thing)


def _in_order(column: pd.Series[Any], values: list[Value]) -> tuple[Value, ...]:
    distinct = set(values)
    if column.dtype.name == "category":
        return tuple(v for v in map(_value, _items(column.cat.categories)) if v in distinct)
    return tuple(sorted(distinct, key=natural_order))


def _whole_weights(column: pd.Series[Any]) -> list[int]:
    """Whole numbers in the same proportions."""
    weights = []
    for at, weight in zip(column.index, _values(column), strict=True):
        if not isinstance(weight, int | Fraction) or weight < 0:
            raise ParseError(
                f"The weight at {column.index.name or 'index'} {at} is {weight}.\n"
                f"Every entry of column {column.name} must be a number, and not negative."
            )
        weights.append(weight)
    if not any(weights):
        raise Inconsistent(f"Every weight in column {column.name} is 0, so no row can be picked.")
    scale = math.lcm(*{weight.denominator for weight in weights})
    return [int(weight * scale) for weight in weights]
