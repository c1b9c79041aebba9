"""Changes a text without moving anything in it, so that offsets stay those of the file."""

import re
from collections.abc import Iterable

from exactprob.documents.segments import COMPUTED

Span = tuple[int, int]

_REMARK = re.compile(r"\s*(?:<!--|%+)\s*exactprob\s*:\s*(.*?)\s*(?:-->\s*)?\Z", re.I | re.S)


def overwritten(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Each stretch becomes the new text, padded with spaces. Its line breaks stay."""
    parts, done = [], 0
    for start, end, new in sorted(edits):
        start, new = max(start, done), new if start >= done else ""
        parts += [text[done:start], new, re.sub(r"[^\n]", " ", text[start + len(new) : end])]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def blanked(text: str, spans: Iterable[Span]) -> str:
    return overwritten(text, ((start, end, "") for start, end in spans))


def computed(code: re.Match[str]) -> str:
    """What stands for some inline code. It has no space at an end, which would undo a $."""
    rest = re.sub(r"[^\n]", " ", code[0][len(COMPUTED) :])
    return COMPUTED + (f"{{{rest[1:-1]}}}" if len(rest) > 1 else "~" * len(rest))


def remarks(text: str, comments: Iterable[Span]) -> list[tuple[int, str]]:
    found = (_REMARK.match(text, start, end) for start, end in comments)
    return [(said.start(1), said[1]) for said in found if said]
