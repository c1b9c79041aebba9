"""The words that start a worksheet's lines, and when some of them are names instead."""

import re
from collections.abc import Iterable, Sequence

from exactprob.errors import ExactProbError
from exactprob.model.scope import Scope
from exactprob.notation import Reader, sheets
from exactprob.notation.sheets import Line
from exactprob.worksheet.question_lines import QUESTIONS

KEYWORDS = ("population", "replacing", "reset", "facts", "style", "figure")
PROSE = ("text", "title", "question")
EXAM_KEYWORDS = ("vary", "require", "part", "hide")
EXAM_PROSE = ("instructions", "solution")
_SIGN = re.compile(
    r"\s*(?:[=~∼∈<>≤≥≠⊥⫫⊂⊆→⇒]|!=|:=|->|in\s*\\?[{\[(]|\\[A-Za-z]|[|,+/^∩∪]|[-*]\s.*[=<>≤≥~])"
)
_ARROW = re.compile(r"[\w}]\s*(?:->|→|\\to\b)")
_INFIX = re.compile(r"\s*(?:[<>≤≥≠⊥⫫⊂⊆→⇒*/^∩∪&]|!=|->|(?:implies|and|or|is)\s)")


def lines_of(text: str, file: str | None, keywords: Iterable[str] = ()) -> list[Line]:
    """The lines of a sheet that may have further `keywords`."""
    found: list[Line] = []
    known = [*KEYWORDS, *EXAM_KEYWORDS, *QUESTIONS, *keywords]

    def is_fact(word: str, line: Line) -> bool:
        if word.lower() in ("adjust", "independences"):
            is_named = any(re.search(rf"\b{word}\b", x.text) for x in found if x.keyword is None)
            return is_named or (_states(word, line) and not _ARROW.search(line.text, len(word)))
        if word.lower() == "prove":
            return bool(_INFIX.match(line.text, len(word)))
        if word.lower() not in (*EXAM_PROSE, "explain"):
            return False
        return not (word.lower() == "solution" and _awaits_solution(found)) and _states(word, line)

    for line in sheets.lines(text, file, known, (*PROSE, *EXAM_PROSE), is_fact):
        found.append(line)
    return found


def _awaits_solution(above: Sequence[Line]) -> bool:
    if above and above[-1].keyword == "solution":
        return True
    last = next((line for line in reversed(above) if line.keyword in ("part", "solution")), None)
    return last is not None and last.keyword == "part" and "written" in last.text.lower()


def _states(name: str, line: Line) -> bool:
    """Whether the line is a fact about something of this name, with which it starts."""
    if _SIGN.match(line.text, len(name)):
        return True
    try:
        statement = Reader(Scope()).statement(line.text.partition("#")[0])
    except ExactProbError:
        return False
    return name in statement.mentions | statement.parameters
