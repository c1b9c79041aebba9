"""Cuts tables into cells. Markdown's libraries keep no offsets, and cut maths at its bars."""

import re
from itertools import pairwise

from exactprob.documents.segments import Cell, Table

_RULE = re.compile(r"[ \t]*+(?=.*(?:--|==|\|[ :]*-))[-=+|: \t]++")
_MATHS = r"\$[^$\n]*+\$(?!\d)|\\\((?:[^\\\n]|\\[^()])*+\\\)"
_BARS = re.compile(rf"{_MATHS}|\\.|(\|)")
_GROUP = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_TABULAR = re.compile(
    rf"\\begin\{{(?:(?:tabular[x*y])\}}{_GROUP}|(?:tabular|longtable|tblr)\}}"
    rf"|array\}}(?=\s*\{{[^{{}}]*\|))\s*(?:\[\w\])?\s*{_GROUP}"
    r"((?:(?!\\(?:begin|end)\{(?:tabular|longtable|tblr|array)).)*+)",
    re.S,
)
_LINES = re.compile(
    r"(?:\s|\\(?:hline|toprule|midrule|bottomrule|endhead)\b|\\c(?:line|midrule)(?:\(\w+\))?\{.*?\})*+"
)
_SPANNING = re.compile(rf"\\multicolumn\{{(\d\d?)\}}{_GROUP}\{{(.*)\}}", re.S)
_HTML = re.compile(r"<(/?table|tr|t[dh])\b([^<>]*+)>((?:(?!</?t(?:able|[rdh])\b).)*+)", re.S | re.I)


def drawn(text: str) -> list[Table]:
    """Pipe, grid and simple tables."""
    found = []
    for block in re.finditer(r"(?:^[ \t]*+\S.*+\n?){2,}+", text, re.M):
        lines = list(re.compile(".+").finditer(text, *block.span()))
        rules = [line for line in lines if _RULE.fullmatch(line[0])]
        rows = [line for line in lines if not _RULE.fullmatch(line[0])] if rules else []
        if any(set(rule[0]) & set("|+") for rule in rules):
            found.append([_between_bars(text, row) for row in rows if "|" in row[0]])
        elif rules and (columns := [c.start() for c in re.finditer(" -", rules[0][0].strip())]):
            indent = len(rules[0][0]) - len(rules[0][0].lstrip())
            cuts = list(pairwise([0, *(indent + at + 1 for at in columns), len(text)]))
            found.append(
                [
                    [_cell(text, r.start() + a, min(r.start() + b, r.end())) for a, b in cuts]
                    for r in rows
                ]
            )
    return [table for table in found if len(table) > 1]


def _between_bars(text: str, row: re.Match[str]) -> list[Cell]:
    bars = [bar.start() for bar in _BARS.finditer(text, *row.span()) if bar[1]]
    cells = [_cell(text, a + 1, b) for a, b in pairwise([row.start() - 1, *bars, row.end()])]
    return cells[not cells[0].text : len(cells) - (not cells[-1].text)]


def _cell(text: str, start: int, end: int) -> Cell:
    written = text[start:end]
    return Cell(start + len(written) - len(written.lstrip()), written.strip())


def marked_up(text: str) -> list[Table]:
    """Those of LaTeX and HTML. A cell that spans columns is followed by empty ones."""
    found: list[Table] = []
    for body in _TABULAR.finditer(text):
        found.append([[]])
        start = body.start(1)
        for cut in re.compile(r"\\\\(?:\[[^][]*\])?|(?<!\\)&|\Z").finditer(text, *body.span(1)):
            lines = _LINES.match(text, start, cut.start())
            cell, start = _cell(text, lines.end() if lines else start, cut.start()), cut.end()
            wide = _SPANNING.fullmatch(cell.text)
            found[-1][-1] += (
                _spread(cell.offset + wide.start(2), wide[2], wide[1]) if wide else [cell]
            )
            found[-1] += [[]] * (cut[0] != "&")
    for tag in _HTML.finditer(text):
        if tag[1].lower() == "table":
            found.append([[]])
        elif found and tag[1].lower() == "tr":
            found[-1].append([])
        elif found and tag[1][0] != "/":
            wide = re.search(r"colspan\W+(\d\d?)", tag[2])
            found[-1][-1] += _spread(tag.start(3), tag[3], wide[1] if wide else "1")
    found = [[row for row in table if any(cell.text for cell in row)] for table in found]
    return [table for table in found if len(table) > 1]


def _spread(offset: int, text: str, columns: str) -> list[Cell]:
    return [Cell(offset, text.strip()), *[Cell(offset, "")] * (int(columns) - 1)]
