"""Reads a table from a CSV file or a workbook, as spreadsheets and people save them."""

from __future__ import annotations

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, tee
from typing import TYPE_CHECKING, Any

from exactprob.algebra.caching import cached_property
from exactprob.errors import Misuse, ParseError, Place
from exactprob.model.scope import did_you_mean
from exactprob.readers import cell_values, workbook
from exactprob.readers.text import Path as Path
from exactprob.readers.text import parts_of, shown

if TYPE_CHECKING:
    import pandas as pd

Record = tuple[int, list[str]]
"""The line on which a row starts, or its number in a sheet, and its cells."""

ROWS_AT_A_TIME = 50_000
LONGEST_LINE = 10_000_000
_HEAD_ROWS = 100
_SEPARATORS = ",;\t|"
_TOTAL = re.compile(r"(grand |sub ?)?totals?:?|sum:?", re.IGNORECASE)


def read_frame(path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """The whole file as one frame: see `frames`."""
    import pandas as pd

    parts = list(frames(path, columns))
    doubts = {name: why for part in parts[::-1] for name, why in part.attrs["doubts"].items()}
    whole = pd.concat(parts)
    whole.attrs["doubts"] = doubts
    return whole


def label_column(name: str) -> str:
    """Where a frame has a column's labels, as one column may be wanted for its values too."""
    return f"\0{name}"


def frames(
    path: Path,
    columns: Sequence[str] | None = None,
    *,
    labels: Collection[str] = (),
    floats: Collection[str] = (),
    progress: Callable[[int], object] | None = None,
) -> Iterator[pd.DataFrame]:
    """The rows of a file, or of standard input for "-", in frames indexed by line number.

    Each entry is a `Cell`; the columns in `floats` may hold floats instead. `columns` are
    found whatever their letter case, and keep the caller's spelling; `attrs["header"]` has them
    all. Those in `labels` stay as typed, each under its `label_column`. If no columns are named,
    `attrs["doubts"]` has a message and a place for each whose numbers may be codes. `progress` is
    told how many more bytes have been read.
    """
    wanted = None if columns is None else list(dict.fromkeys([*labels, *columns]))
    with _headed(path, wanted, progress) as (header, records):
        file = header.file
        positions = header.positions(wanted)
        keys = {name: name for name in (positions if columns is None else columns)}
        keys |= {label_column(name): name for name in labels}
        readers = {key: cell_values.Column(name, header.separator) for key, name in keys.items()}
        rows = _rows(records, header, [positions[name] for name in keys.values()])
        batch = list(islice(rows, ROWS_AT_A_TIME))
        if not batch:
            raise header.error("There are no rows under this header.\nAdd the data below it.")
        while batch:
            following = list(islice(rows, ROWS_AT_A_TIME))
            if not following:
                _refuse_totals(batch, file)
            frame = _frame(batch, readers, floats, file, doubting=columns is None)
            frame.attrs["header"] = header.names
            yield frame
            batch = following


def text_rows(path: Path, wanted: Sequence[str]) -> tuple[tuple[str, ...], Place, list[Record]]:
    """The header, its place, and each row as it was typed. `wanted` helps to find the header."""
    with _headed(path, wanted, None) as (header, records):
        return header.names, Place(header.file, header.line), list(records)


@contextmanager
def _headed(
    path: Path, columns: Sequence[str] | None, progress: Callable[[int], object] | None
) -> Iterator[tuple[_Header, Iterator[Record]]]:
    """The header, and the rows of data below it."""
    if not isinstance(path, str | os.PathLike):
        raise Misuse(f"Give the path of a CSV file or a workbook, not a {type(path).__name__}.")
    if workbook.is_workbook(path):
        header, rows = _sheet(path, columns or ())
        yield header, _data(islice(enumerate(rows, 1), header.line, None), header)
        return
    with closing(_lines(path, progress)) as lines:
        header, head = _header_of_text(lines, columns or (), shown(path))
        yield header, _data(_split(chain(head[header.line :], lines), header), header)


def _lines(path: Path, progress: Callable[[int], object] | None) -> Generator[str]:
    unfinished = ""
    for part in filter(None, parts_of(path, progress)):
        *lines, unfinished = io.StringIO(unfinished + part, newline="")
        if len(unfinished) > LONGEST_LINE:
            raise ParseError(
                f"{shown(path)} has a line of over {LONGEST_LINE:,} characters.\n"
                "Give a CSV file with one row on each line."
            )
        yield from lines
    yield unfinished


@dataclass(frozen=True)
class _Header:
    names: tuple[str, ...]
    separator: str
    line: int
    file: str

    def error(self, message: str) -> ParseError:
        return ParseError(message, place=Place(self.file, self.line))

    def matching(self, name: str) -> list[int]:
        same = [i for i, own in enumerate(self.names) if own == name]
        return same or self._folded.get(folded(name), [])

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for i, name in enumerate(self.names):
            places.setdefault(folded(name), []).append(i)
        return places

    def count(self, columns: Sequence[str]) -> int:
        return sum(folded(name) in self._folded for name in columns)

    def positions(self, columns: Sequence[str] | None) -> dict[str, int]:
        """Where each column is. Those without a name, such as row numbers, are left out."""
        named = [name for name in self.names if name]
        if columns is None and all(not isinstance(cell_values.value(name), str) for name in named):
            raise self.error("The first row holds numbers, not names.\nAdd a row of column names.")
        found = {name: self.matching(name) for name in (named if columns is None else columns)}
        for name, places in found.items():
            if not places:
                raise self.error(
                    f"There is no column {name}.{did_you_mean(name, named)}\n"
                    f"The columns are: {', '.join(named[:60])}."
                )
            if len(places) > 1:
                raise self.error(f"{len(places)} columns are called {name}.\nRename all but one.")
        return {name: places[0] for name, places in found.items()}


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", cell_values.tidied(name)).casefold()


def _sheet(path: Path, columns: Sequence[str]) -> tuple[_Header, list[list[str]]]:
    """The one sheet that can be meant, and its header."""
    file, sheets, headers = shown(path), workbook.sheets(path), {}
    for name, rows in sheets.items():
        if head := _head(enumerate(rows, 1), cell_values.WORKBOOK, file):
            headers[name] = _header([head], columns, file)
    if not headers:
        raise _empty(file)
    best = max(headers.values(), key=lambda header: header.count(columns))
    # A list of the columns names one in each row; the rest of a table may have lost its header.
    rivals = [
        name
        for name, header in headers.items()
        if header.count(columns) >= min(2, best.count(columns)) or _filled(header) == _filled(best)
    ]
    if len(rivals) > 1:
        raise ParseError(
            f"{file} has {len(rivals)} sheets that may hold the table: {', '.join(rivals)}.\n"
            "Put all its rows on one sheet, and hide or delete the others."
        )
    return best, sheets[rivals[0]]


def _header_of_text(
    lines: Iterator[str], columns: Sequence[str], file: str
) -> tuple[_Header, list[str]]:
    """The header, and the lines that were read to find it."""
    again, *copies = tee(lines, 1 + len(_SEPARATORS))
    heads, used = [], 0
    for separator, copy in zip(_SEPARATORS, copies, strict=True):
        reader = csv.reader(copy, delimiter=separator, skipinitialspace=True)
        heads.append(_head(((reader.line_num, row) for row in reader), separator, file))
        used = max(used, reader.line_num)
    return _header(heads, columns, file), list(islice(again, used))


def _head(rows: Iterable[tuple[int, list[str]]], separator: str, file: str) -> list[_Header]:
    """The first rows, each of which may be the header. A row comes with the line that ends it."""
    head = []
    with suppress(csv.Error):
        for line, texts in islice(rows, _HEAD_ROWS):
            if any(names := tuple(map(cell_values.tidied, texts))):
                head.append(_Header(names, separator, line, file))
    return head


def _header(heads: list[list[_Header]], columns: Sequence[str], file: str) -> _Header:
    """The first row that has the most wanted names, or else that spans the table.

    Titles and notes above a table fill fewer cells than its header does.
    """
    candidates = []
    for rows in filter(None, heads):
        widths = Counter(len(row.names) for row in rows)
        width = max(widths, key=lambda width: (widths[width], width))
        filled = Counter(_filled(row) for row in rows if len(row.names) == width)
        usual = max(filled, key=lambda count: (filled[count], count))
        for row in rows:
            # Saved frames leave the name of their first column, the row numbers, empty.
            spans = len(row.names) == width and _filled(row) + (not row.names[0]) >= usual
            evidence = row.count(columns), widths[width] * (width > 1), spans, -row.line
            candidates.append((evidence, row))
    if not candidates:
        raise _empty(file)
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _empty(file: str) -> ParseError:
    return ParseError(f"{file} is empty.\nGive a file with a row of column names, then data.")


def _filled(row: _Header) -> int:
    return sum(map(bool, row.names))


def _data(records: Iterable[Record], header: _Header) -> Iterator[Record]:
    """Without empty rows, nor the header that files joined end to end repeat."""
    names = list(header.names)
    for record in records:
        row = record[1]
        if not (row and row[0].strip()) and not "".join(row).strip():
            continue
        if row[-1].strip() != names[-1] or [c.strip("\ufeff ") for c in row] != names:
            yield record


def _split(lines: Iterator[str], header: _Header) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = header.line
    try:
        for row in reader:
            start, line = line + 1, header.line + reader.line_num
            yield start, row
    except csv.Error as error:
        raise ParseError(
            f"This row cannot be split into cells: {error}.\nCheck that each quote is closed.",
            place=Place(header.file, line + 1),
        ) from None


def _rows(records: Iterator[Record], header: _Header, positions: list[int]) -> Iterator[list[Any]]:
    """The wanted cells of each row, then its first cell and its line number."""
    width = len(header.names)
    needed = max(i for i, name in enumerate(header.names) if name) + 1
    for line, row in records:
        if len(row) != width and (len(row) < needed or "".join(row[needed:]).strip()):
            raise ParseError(
                f"This row has {len(row)} cell{'s' * (len(row) > 1)}, but the header on line "
                f"{header.line} has {needed}.\nDelete it if it is a note; otherwise give each "
                f"column one cell, with quotes around any that contains {header.separator!r}.",
                place=Place(header.file, line),
            )
        yield [*[row[i] for i in positions], row[0], line]


def _refuse_totals(batch: list[list[Any]], file: str) -> None:
    *last, line = batch[-1]
    for i, text in enumerate(last):
        if _TOTAL.fullmatch(text.strip()) and all(row[i] != text for row in batch[:-1]):
            raise ParseError(
                f'The last row, "{text.strip()}", seems to add up the others, which would then '
                "count twice.\nDelete it.",
                place=Place(file, line),
            )


def _frame(
    batch: list[list[Any]],
    readers: dict[str, cell_values.Column],
    floats: Collection[str],
    file: str,
    *,
    doubting: bool,
) -> pd.DataFrame:
    import numpy as np
    import pandas as pd

    grid = np.array(batch, dtype=object)
    index = pd.Index(grid[:, -1].astype(np.int64), name="line")
    read, doubts = {}, {}

    def placed(error: cell_values.Unclear, codes: np.ndarray) -> Place:
        return Place(file, int(index[int(np.argmax(codes == error.position))]))

    for texts, (name, reader) in zip(grid.T, readers.items(), strict=False):
        if name in floats and reader.mark == ".":
            with suppress(ValueError):
                read[name] = pd.Series(texts.astype(float), index=index)
                continue
        codes, distinct = pd.factorize(texts)
        try:
            as_cells = reader.values if name == reader.name else reader.labels
            values = np.array(as_cells(list(distinct)), dtype=object)
        except cell_values.Unclear as error:
            raise ParseError(error.message, place=placed(error, codes)) from None
        if doubting and (doubt := reader.merged_codes(list(distinct))):
            doubts[name] = doubt.message, placed(doubt, codes)
        read[name] = pd.Series(values[codes], index=index, dtype=object)
    frame = pd.DataFrame(read)
    frame.attrs["doubts"] = doubts
    return frame
