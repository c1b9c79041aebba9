"""Splits a worksheet into its lines: statements, tables, macros and lines with a keyword."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from exactprob.algebra import deadline
from exactprob.errors import ExactProbError, ParseError, Place
from exactprob.model.node import Proposition
from exactprob.notation import closed_forms
from exactprob.notation.naming.survey import Survey
from exactprob.notation.reader import Reader, Surroundings
from exactprob.notation.tokens.tex_macros import defined_in
from exactprob.notation.vocabulary.spellings import GRAPH_LINE

MOST_CHARACTERS = 2_000_000
_CHARACTERS_A_SECOND = 20_000
_LEAST_SECONDS = 3.0
"""Reading is given this long under any limit, as its first line also loads the parser."""
TABLE, MACRO = "a table", "a macro"

_MACRO = re.compile(r"\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|def|let)(?![a-z])")
_KEYWORD = re.compile(r"([A-Za-z]+)(?::(?!=)\s*|\s+(?!:=|~|∼|∈|in\s*\\?[{\[(]|=|,|\|)|$)")
_FIRST_WORD = re.compile(r"([A-Za-z]+)(?::(?!=)\s*|\s+(?!:=)|$)")
_QUOTED = re.compile(r'\\.|"(?:\\"|[^"])*"|`[^`]*`|(#.*)')
_BRACKET = re.compile(r"\\begin\b|\\end\b|[()\[\]{}]")
_CLAUSE = r"\s+when\s+|\s+as\s+\w+|\s+by\s+(?:(?!\swhen\s).)*"
_ASKED = {
    **dict.fromkeys(("find", "bounds", "decide", "prove", "check", "require"), "{}"),
    **dict.fromkeys(("distribution", "validate"), "E[{}]"),
    "table": "independent({})",
}
"""The lines that ask something, each with the term that uses names as that line does."""


@dataclass(frozen=True)
class Line:
    """`text` is what follows the keyword, less any comment, and starts at `place`."""

    keyword: str | None
    text: str
    place: Place

    def part(self, start: int, end: int | None = None) -> "Line":
        """A stretch of the text, with its own place."""
        text = self.text[start:end]
        start += len(text) - len(text.lstrip())
        return Line(self.keyword, text.strip(), self.place.after(self.text[:start]))

    def split(self, pattern: str) -> list["Line"]:
        """The parts between the matches of `pattern` that lie outside all brackets and quotes."""
        parts, start = [], 0
        for match in re.finditer(pattern, self.text, re.IGNORECASE):
            before = self.text[start : match.start()]
            if _depth(before) == 0 and len(re.findall('["“”]', before)) % 2 == 0:
                parts.append(self.part(start, match.start()))
                start = match.end()
        return [*parts, self.part(start)]


def lines(
    text: str,
    file: str | None = None,
    keywords: Iterable[str] = (),
    prose: Iterable[str] = (),
    is_fact: Callable[[str, Line], bool] = lambda word, line: False,
) -> Iterator[Line]:
    """A line runs on, over indented lines, while a bracket is open.

    After a keyword of `prose` comes free text, in which `#` and brackets mean nothing, unless
    `is_fact` says that the word is a name there. A sheet with more notation than can be read
    within the time limit is refused before any of it is.
    """
    if len(text) > MOST_CHARACTERS:
        raise ParseError(
            f"A worksheet may have at most {MOST_CHARACTERS:,} characters. "
            "Split it, or read data with Population.from_csv.",
            place=Place(file),
        )
    left, prose = seconds_to_read() * _CHARACTERS_A_SECOND, set(prose)
    for line in _lines(re.split(r"\r\n|\r|\n", text), file, set(keywords), prose, is_fact):
        left -= 0 if line.keyword in (TABLE, *prose) else len(line.text) + 1
        if left < 0:
            raise too_long().at(Place(file))
        yield line


def seconds_to_read() -> float:
    return max(deadline.LIMIT.value, _LEAST_SECONDS)


def too_long() -> deadline.OutOfTime:
    return deadline.OutOfTime(
        f"This worksheet is too long to read within the time limit of {deadline.LIMIT.value:g} s.\n"
        "Split it, read data with Population.from_csv, or allow more time with "
        "set_time_limit(seconds), or --time-limit on the command line."
    )


def _lines(
    rows: list[str],
    file: str | None,
    keywords: set[str],
    prose: set[str],
    is_fact: Callable[[str, Line], bool],
) -> Iterator[Line]:
    at = 0
    while at < len(rows):
        row, start = rows[at], at
        at += 1
        whole = Line(None, row, Place(file, start + 1)).part(0)
        match = _FIRST_WORD.match(whole.text)
        word = match[1].lower() if match else None
        if match and word in prose and not is_fact(match[1], whole):
            yield Line(word, whole.text, whole.place).part(match.end())
            continue
        if whole.text.startswith("%") or not (body := _uncommented(whole.text)).strip():
            continue
        if _MACRO.match(body):
            yield Line(MACRO, whole.text, whole.place)
            continue
        if body.startswith("|") and at < len(rows) and rows[at].lstrip().startswith("|"):
            while at < len(rows) and rows[at].lstrip().startswith("|"):
                at += 1
            yield Line(TABLE, "\n".join(map(_uncommented, rows[start:at])), Place(file, start + 1))
            continue
        parts, depth = [body], _depth(body)
        is_graph = bool(GRAPH_LINE.match(body))
        while at < len(rows) and _runs_on(rows[at], depth, parts[-1], is_graph):
            parts.append(_uncommented(rows[at]))
            depth += _depth(parts[-1])
            at += 1
        match = _KEYWORD.match(body.rstrip())
        word = match[1].lower() if match and not is_fact(match[1], whole) else None
        line = Line(word if word in keywords else None, "\n".join(parts), whole.place)
        yield line.part(match.end() if match and line.keyword else 0)


def _uncommented(row: str) -> str:
    return _QUOTED.sub(lambda match: "" if match[1] else match[0], row)


def _depth(text: str) -> int:
    brackets = _BRACKET.findall(_QUOTED.sub(lambda m: m[0] if m[0][0] == "\\" else "", text))
    return sum(1 if bracket in ("\\begin", "(", "[", "{") else -1 for bracket in brackets)


def _runs_on(row: str, depth: int, last: str, is_graph: bool) -> bool:
    if is_graph:
        return depth > 0 or (last.rstrip().endswith(",") and row[:1].isspace())
    if depth > 0:
        return row[:1] in tuple(" \t)]}\\&") or last.rstrip().endswith(("\\\\", ","))
    return row.lstrip()[:1] in ("=", "≈")


def surroundings(section: Sequence[Line], macros: str) -> Surroundings:
    """How these lines use their names, under the `macros` from above them and their own."""
    try:
        known = defined_in("\n".join([macros, *[x.text for x in section if x.keyword == MACRO]]))
    except ParseError:
        known = {}
    facts = [text for line in section for text in _facts_in(line)]
    questions = [
        (_ASKED[line.keyword] if index == 0 else "{}").format(part.text)
        for line in section
        if line.keyword in _ASKED
        for index, part in enumerate(line.split(_CLAUSE))
    ]
    return Surroundings(Survey(facts, known), Survey(questions, known))


def _facts_in(line: Line) -> list[str]:
    if line.keyword == "population":
        return [f"P({condition.text})" for condition in line.split(r"\s+where\s+")[1:]]
    return [line.text] if line.keyword in (None, "replacing") else []


def statement(line: Line, reader: Reader) -> Proposition:
    """The fact that a line without a keyword, or a table, states."""
    try:
        if line.keyword == TABLE:
            from exactprob.readers.counts import read_counts

            return read_counts(line.text, reader.scope, line.place)
        stated: Proposition = closed_forms.in_fact(reader.statement(line.text, line.place))
        return stated
    except ExactProbError as error:
        raise error.at(line.place) from None
