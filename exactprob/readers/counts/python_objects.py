"""Reads a table of counts from text, a dictionary, a list of rows or a frame."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from exactprob.errors import Misuse, Place
from exactprob.model.expressions import literal
from exactprob.model.handle import Arguments
from exactprob.model.node import Node
from exactprob.readers.cell_values import tidied
from exactprob.readers.counts.layouts import Tally, named, tally_of
from exactprob.readers.counts.splitting import Cell, split

_MOST_VARIABLES = 64


class TableReader:
    """Lays out a Python object as a tally."""

    def __init__(self, read: Arguments, variables: Sequence[Node]) -> None:
        self.read, self.variables = read, variables
        self.known = [getattr(variable, "name", "") for variable in variables]

    def tally(self, table: Any) -> Tally:
        if isinstance(table, str):
            return tally_of(split(table, Place()), self.known)
        if isinstance(table, Mapping):
            return self._keyed(list(_leaves(table, ())))
        if hasattr(table, "index") and hasattr(table, "ndim"):
            return self._of_pandas(table)
        rows = table.tolist() if hasattr(table, "tolist") else table
        if not isinstance(rows, list | tuple) or not rows:
            raise Misuse("This table has no rows. Give at least one count.")
        if all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
            rows = [list(rows[0]), *[[row[key] for key in rows[0]] for row in rows]]
        return self._of_rows(rows)

    def _cell(self, thing: object) -> Cell:
        if isinstance(thing, str):
            return Cell(tidied(thing))
        if thing is None or str(thing) in ("nan", "<NA>", "NaT"):
            return Cell("")
        return Cell(str(thing), node=self.read.value(thing))

    def _keyed(
        self, entries: list[tuple[tuple[Any, ...], Any]], names: Sequence[Any] = ()
    ) -> Tally:
        widths = {len(key) for key, _ in entries}
        if len(widths) != 1 or 0 in widths:
            raise Misuse("Give at least one entry, and each with one value for each variable.")
        heads = [Cell("" if name is None else str(name)) for name in names or [None] * min(widths)]
        tally = Tally(heads, [(tuple(map(self._cell, key)), self._cell(n)) for key, n in entries])
        if self.variables or names:
            return tally
        texts = (cell.text for key, _ in tally.entries for cell in key)
        if not any("=" in text or "not " in text for text in texts):
            raise Misuse("Say which variables these are the values of: counts(table, A, D).")
        return named(tally)

    def _of_pandas(self, table: Any) -> Tally:
        if table.ndim == 1:
            return self._keyed([(_key(at), n) for at, n in table.items()], table.index.names)
        rows = table.to_numpy(dtype=object).tolist()
        numbered = table.index.name is None and table.index.dtype.kind == "i"
        if numbered and table.columns.name is None:
            if not all(isinstance(name, str) for name in table.columns):
                return self._of_rows(rows)
            return self._of_rows([list(table.columns), *rows])
        if len(table.columns) == 1 and table.columns.name is None:
            return self._of_pandas(table.iloc[:, 0])
        entries = [
            ((*_key(at), *_key(top)), entry)
            for at, row in zip(table.index, rows, strict=True)
            for top, entry in zip(table.columns, row, strict=True)
        ]
        return self._keyed(entries, [*table.index.names, *table.columns.names])

    def _of_rows(self, rows: Sequence[Any]) -> Tally:
        """Rows under a header; rows of values and a count; or just the counts, in order."""
        lists = all(isinstance(row, list | tuple) and row for row in rows)
        by_position = self._by_position(rows)
        if lists and len(rows) > 1 and self._is_header(rows[0]) and by_position is None:
            return tally_of([list(map(self._cell, row)) for row in rows], self.known)
        if not lists or {len(row) for row in rows} != {len(self.variables) + 1}:
            if by_position is None:
                raise Misuse(
                    "These rows do not say what their numbers count.\nPut a header row above them, "
                    "or give variables whose declared values match the rows and the columns."
                )
            return self._keyed(by_position)
        ranges = self._ranges()
        if by_position and not all(v in ranges[i] for row in rows for i, v in enumerate(row[:-1])):
            return self._keyed(by_position)
        if by_position:
            raise Misuse(
                "These rows could be a grid of counts, or values followed by a count.\n"
                "Put a header row above them, or use a dictionary."
            )
        return self._keyed([(tuple(row[:-1]), row[-1]) for row in rows])

    def _is_header(self, row: Sequence[Any]) -> bool:
        first, last = row[0], row[-1]
        words = isinstance(last, str) and any(map(str.isalpha, last)) and len(last) > 1
        return not self.variables or words or first in (None, "", *self.known) or "\\" in str(first)

    def _ranges(self) -> list[Sequence[Any]]:
        declarations = [self.read.declarations.get(name) for name in self.known]
        return [(declaration and declaration.values) or () for declaration in declarations]

    def _by_position(self, rows: Sequence[Any]) -> list[tuple[tuple[Any, ...], Any]] | None:
        """The entries of nested lists that have the shape of the variables' declared values."""
        level, ranges = [rows], self._ranges()
        for values in ranges:
            if not all(isinstance(row, list | tuple) and len(row) == len(values) for row in level):
                return None
            level = [item for row in level for item in row]
        if not level or any(isinstance(item, list | tuple | None) for item in level):
            return None
        if isinstance(level[0], str) and not any(map(str.isdigit, level[0])):
            return None  # It is the corner of a header.
        keys = [[v if isinstance(v, int | str) else literal(v) for v in each] for each in ranges]
        return list(zip(itertools.product(*keys), level, strict=True))


def _key(key: object) -> tuple[Any, ...]:
    if not isinstance(key, tuple):
        return (key,)
    # pandas writes the margin of several levels as ("All", "").
    return tuple(key[0] if isinstance(part, str) and not part else part for part in key)


def _leaves(table: Mapping[Any, Any], at: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if len(at) > _MOST_VARIABLES:
        raise Misuse(f"This dictionary is nested more than {_MOST_VARIABLES} deep.")
    for key, entry in table.items():
        if isinstance(entry, Mapping):
            yield from _leaves(entry, (*at, *_key(key)))
        else:
            yield (*at, *_key(key)), entry
