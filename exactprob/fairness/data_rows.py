"""Takes the columns of an audit from a frame or a file, and lines them up."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from exactprob.errors import Misuse
from exactprob.fairness.data_columns import Column, in_order
from exactprob.fairness.rates import Group, listed
from exactprob.model.scope import did_you_mean
from exactprob.readers import csv
from exactprob.readers.text import shown

_LIKE_WEIGHTS = ("count", "counts", "freq", "frequency", "n", "weight")
_NUMBERS = ("score", "weight")

Part = dict[str, list[Column]]
"""Some rows: the columns that play each role."""


@dataclass
class Rows:
    """The data of one call. `roles` has what the caller gave for group, outcome and so on."""

    data: Any
    roles: dict[str, Any]
    drop_missing: bool = False
    progress: Callable[[int], object] | None = None
    dropped: int = field(default=0, init=False)
    header: tuple[Any, ...] = field(default=(), init=False)
    expected: dict[str, set[Group]] = field(default_factory=dict, init=False)
    """The groups and strata that a column declares, or has in rows that are left out."""
    met: dict[str, set[Group]] = field(default_factory=dict, init=False)

    @property
    def notes(self) -> Iterator[str]:
        """What a reader should know, once all rows have been read."""
        if self.dropped:
            rows = f"{self.dropped:,} rows were" if self.dropped > 1 else "1 row was"
            yield f"{rows} left out because of a missing value."
        for name, expected in self.expected.items():
            if absent := in_order(expected - self.met.get(name, set())):
                yield (
                    f"In {name}, {listed(absent, most=10)} {'have' if len(absent) > 1 else 'has'} "
                    f"no rows{' left' * bool(self.dropped)}, and the gaps are among the others."
                )
        used = {given.casefold() for _, given in self._wanted() if isinstance(given, str)}
        for name in map(str, self.header if self.roles["weight"] is None else ()):
            if name.casefold() in set(_LIKE_WEIGHTS) - used:
                yield (
                    f"Each row counted once. If column {name} says how many people a row stands "
                    "for, give it as the weight."
                )

    def __iter__(self) -> Iterator[Part]:
        seen = 0
        for frame, file in self._frames():
            part = self._lined_up(frame, file)
            self.header = tuple(frame.attrs["header"] if file else () if frame is None else frame)
            self._note_categories(part, self.expected, declared=True)
            if self.drop_missing:
                part = self._complete(part)
            self._note_categories(part, self.met, declared=False)
            if size := len(part["group"][0].values):
                seen += size
                yield part
        if not seen:
            left = " once those with missing values are left out" * bool(self.dropped)
            raise Misuse(f"There are no rows to audit{left}. Give some data.")

    def _note_categories(self, part: Part, known: dict[str, set[Group]], *, declared: bool) -> None:
        for column in (*part["group"], *part.get("stratum", ())):
            values = column.values
            is_categorical = values.dtype.name == "category"
            if is_categorical and declared:
                known.setdefault(column.name, set()).update(values.cat.categories.tolist())
            elif is_categorical or self.drop_missing:
                present = replace(column, values=values.dropna())
                known.setdefault(column.name, set()).update(present.coded()[1])

    def _wanted(self) -> Iterator[tuple[str, Any]]:
        for role, given in self.roles.items():
            crossed = role in ("group", "stratum", "graph")
            if crossed and hasattr(given, "columns"):
                given = [column for _, column in given.items()]
            several = role == "graph" or (crossed and self._lists_columns(given))
            if given is not None or role == "group":
                yield from ((role, each) for each in (given if several else [given]))

    def _lists_columns(self, given: Any) -> bool:
        """Tells ["race", "sex"] from a list with a value for each row."""
        if not isinstance(given, list | tuple) or not given:
            return False
        if all(hasattr(item, "shape") and item.shape for item in given):
            return True
        if isinstance(self.data, str | os.PathLike):
            return True
        known: Any = getattr(self.data, "keys", tuple)()
        return any(isinstance(item, str) and item in known for item in given) or (
            hasattr(self.data, "columns") and len(given) != len(self.data)
        )

    def _frames(self) -> Iterator[tuple[Any, str | None]]:
        if not isinstance(self.data, str | os.PathLike):
            yield self.data, None
            return
        wanted = list(self._wanted())
        for role, name in wanted:
            if not isinstance(name, str):
                raise Misuse(f"With a file, {role}= is the name of one of its columns.")
        labels = [name for role, name in wanted if role not in _NUMBERS]
        names = [name for role, name in wanted if role in _NUMBERS]
        floats = {self.roles["score"]} - {self.roles["weight"]}
        file = shown(self.data)
        for frame in csv.frames(
            self.data, names, labels=labels, floats=floats, progress=self.progress
        ):
            yield frame, file

    def _lined_up(self, frame: Any, file: str | None) -> Part:
        import pandas as pd

        if not (frame is None or isinstance(frame, pd.DataFrame | Mapping)):
            raise Misuse(
                f"A {type(frame).__name__} cannot be audited. Give a pandas frame, a dictionary "
                "of columns, or the path of a CSV or .xlsx file."
            )
        take = _column_of_file if file else _column
        found = [(role, *take(frame, role, given)) for role, given in self._wanted()]
        indexed = [frame, *[values for _, _, values in found]]
        index = next((x.index for x in indexed if isinstance(x, pd.DataFrame | pd.Series)), None)
        index = pd.RangeIndex(len(found[0][2])) if index is None else index
        part: Part = {}
        for role, name, values in found:
            if len(values) != len(index):
                raise Misuse(
                    f"{name} has {len(values):,} values, but there are {len(index):,} rows.\n"
                    "Give one value for each row."
                )
            if not isinstance(values, pd.Series):
                values = pd.Series(values).set_axis(index)
            elif not values.index.equals(index):
                raise Misuse(
                    f"The index of {name} differs from that of the other columns, so its rows "
                    "could be matched in two ways.\nTo match by index, pass "
                    "series.reindex(frame.index); to match by position, series.to_numpy()."
                )
            part.setdefault(role, []).append(Column(name, values, file))
        return part

    def _complete(self, part: Part) -> Part:
        columns = [column for each in part.values() for column in each]
        keep = np.logical_and.reduce([column.values.notna().to_numpy() for column in columns])
        self.dropped += int((~keep).sum())
        return {
            role: [Column(column.name, column.values[keep], column.file) for column in each]
            for role, each in part.items()
        }


def _column_of_file(frame: Any, role: str, name: str) -> tuple[str, Any]:
    return name, frame[name if role in _NUMBERS else csv.label_column(name)]


def _column(frame: Any, role: str, given: Any) -> tuple[str, Any]:
    """The name and the values of a column that was given by name or by its values."""
    name = getattr(given, "name", None) or role
    if isinstance(given, str | int):
        known = [] if frame is None else list(frame.keys())
        if given not in known:
            names = [str(name) for name in known]
            raise Misuse(
                f"There is no column {given!r} to be the {role}.{did_you_mean(str(given), names)}"
                f"\nThe columns are: {listed(names, most=40) or 'none'}."
            )
        name, given = given, frame[given]
    if not (isinstance(given, list | tuple | range) or getattr(given, "ndim", 0) == 1):
        shape = f"has shape {given.shape}" if hasattr(given, "shape") else f"is {given!r}"
        raise Misuse(
            f"The {role} must be one column, but it {shape}.\n"
            "Give a name that only one column has, or an array with one value for each row."
        )
    return str(name), given
