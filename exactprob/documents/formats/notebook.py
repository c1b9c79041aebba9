"""Takes the Markdown cells out of a Jupyter notebook."""

import json
import re
from collections.abc import Iterator

from exactprob.documents.formats.markdown import CELL_END
from exactprob.errors import ParseError, Place

_MISSHAPEN = (ValueError, AttributeError, KeyError, TypeError, RecursionError)
_IS_READ = {"markdown": True, "code": False, "raw": False}


def as_markdown(text: str, file: str) -> tuple[str, list[int]]:
    """A notebook's Markdown cells as one text, and the line in the file of each of its lines."""
    import nbformat

    try:
        cells = nbformat.convert(nbformat.reader.reads(text), 4).cells  # type: ignore[no-untyped-call]
        sources = [(_IS_READ[cell.cell_type], str(cell.source)) for cell in cells]
    except (*_MISSHAPEN, nbformat.ValidationError):
        raise ParseError(
            "This is not a Jupyter notebook.\nOpen it in Jupyter and save it again.",
            place=Place(file),
        ) from None
    rows, numbers = [], []
    for (is_read, source), lines in zip(sources, _lines_in_file(text, sources), strict=True):
        if is_read:
            rows += [*source.split("\n"), "", CELL_END, ""]
            numbers += [*lines, *lines[-1:] * 3]
    return "\n".join(rows), numbers


def _lines_in_file(text: str, sources: list[tuple[bool, str]]) -> Iterator[list[int]]:
    position, line = 0, 1
    starts = re.compile(r'"(?:source|input)"\s*:\s*(\[?)')
    strings = re.compile(r'\s*,?\s*("(?:[^"\\]|\\.)*+")')
    for _, source in sources:
        numbers: list[int] = []
        found = starts.search(text, position)
        end, fresh = found.end() if found else position, True
        while found and (string := strings.match(text, end)):
            line += text.count("\n", position, string.start(1))
            position, end = string.start(1), string.end()
            part = json.loads(string[1], strict=False)
            numbers += [line] * (fresh + part[:-1].count("\n"))
            fresh = part.endswith("\n")
            if not found[1]:
                break
        line += text.count("\n", position, end)
        position, count = end, source.count("\n") + 1
        yield (numbers + (numbers[-1:] or [line]) * count)[:count]
