"""Uncovers typeset working a line at a time, for beamer."""

import re


def revealed(working: str) -> str:
    """Each step gets a slide of its own, and a sentence comes with the step that it leads to."""
    lines, slide, in_display = working.split("\n"), 0, False
    last = max((at for at, line in enumerate(lines) if line.startswith(r"\end{align")), default=-1)
    for at, line in enumerate(lines):
        if re.match(r"\\(?:begin|end)\{align", line):
            in_display = not in_display
        elif in_display:
            slide += not line.startswith(r"&\quad")
            body = re.sub(r"(?: \\(?:notag|(?:tag|label)\{[^{}]*\}))?(?: \\\\)?$", "", line)
            cells = [rf"\uncover<{slide}->{{{{}}{c}}}" if c.strip() else c for c in _cells(body)]
            lines[at] = "&".join(cells) + line[len(body) :]
        elif line and not line.startswith("%"):
            lines[at] = rf"\uncover<{max(slide + (at < last), 1)}->{{{line}}}"
    return "\n".join(lines)


def _cells(row: str) -> list[str]:
    """The row cut at each & that is neither escaped nor inside braces or an environment."""
    cells, depth, at = [""], 0, 0
    while at < len(row):
        token = row[at : at + 2] if row[at] == "\\" else row[at]
        depth += (token == "{") + row.startswith(r"\begin", at)
        depth -= (token == "}") + row.startswith(r"\end", at)
        if token == "&" and not depth:
            cells.append("")
        else:
            cells[-1] += token
        at += len(token)
    return cells
