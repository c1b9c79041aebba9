"""Breaks a formula that is too long for its line."""

import re
from collections.abc import Callable

from exactprob.printing.printer import (
    AT_DIGIT,
    AT_FACTOR,
    AT_PRODUCT,
    AT_SUM,
    BEGIN,
    END,
    MARKS,
    unmarked,
)

_PARTS = re.compile(f"([{''.join(MARKS)}])")
_RELUCTANCE = {AT_SUM: 0, AT_PRODUCT: 1, AT_FACTOR: 1, AT_DIGIT: 20}


def broken(printed: str, room: float, measure: Callable[[str], float], times: str) -> list[str]:
    """`printed` in pieces that fit `room`, cut as far outside its brackets as can be."""
    parts = _PARTS.split(printed)
    texts, marks = parts[::2], ["", *parts[1::2]]
    sizes = [measure(unmarked(text)) for text in texts]
    costs, depth = [], 0
    for text, mark in zip(texts, marks, strict=True):
        costs.append(2 * depth + _RELUCTANCE.get(mark, 0))
        depth += sum(map(text.count, "([" + BEGIN)) - sum(map(text.count, ")]" + END))
    rows, start = [], 0
    while start < len(texts):
        end, used, cuts = start + 1, sizes[start], []
        while end < len(texts) and used + sizes[end] <= room:
            cuts.append((costs[end] + 3 * (used < room / 5), -end))
            end, used = end + 1, used + sizes[end]
        if end < len(texts):
            end = -min([*cuts, (costs[end], -end)])[1]
        row = unmarked("".join(texts[start:end])).strip()
        if marks[start] == AT_FACTOR:
            row = f"{times} " + row.removeprefix(r"\, ")
        rows.append(row + (r"\backslash" if marks[end : end + 1] == [AT_DIGIT] else ""))
        start = end
    return rows
