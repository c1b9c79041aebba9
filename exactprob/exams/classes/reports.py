"""Reads the cells of Moodle's responses report and of Canvas's student analysis."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bs4 import BeautifulSoup

from exactprob.exams.classes.exports import Row, Table

WITH_TEXT = (
    'Download Moodle\'s responses report again, with "question text" ticked under "Show the".'
)

_TAG = re.compile(r"(?i)</(?:p|div|span|sup|sub|li|pre|strong|em)>|<br ?/?>")
_CANVAS_ITEM = re.compile(r"\d+:(?: (.*))?", re.DOTALL)
_CANVAS_FORMULA = re.compile(r"\[LaTeX: (.*?)\]\s\(\S*equation_images/\S*\)", re.DOTALL)
_MOODLE_STATE = "stat(?:e|us)"


@dataclass(frozen=True)
class Response:
    """`asked` is the item's text, if the export has it."""

    column: str
    asked: str
    text: str


@dataclass(frozen=True)
class Attempt:
    row: Row
    responses: list[Response]
    doubt: str = ""


def is_moodle(table: Table) -> bool:
    by_hand = table.columns(".*version.*")
    return bool(
        (table.columns(r"grade ?/.*") and table.columns(_MOODLE_STATE))
        or (table.columns(r"response \d+") and not by_hand)
    )


def is_canvas(table: Table) -> bool:
    return bool(table.columns("n correct")) and any(map(_CANVAS_ITEM.fullmatch, table.headings))


def moodle(table: Table) -> Iterator[Attempt]:
    columns = table.columns("response .+")
    if not columns:
        raise table.error(
            "This report from Moodle holds no responses.\nIn the quiz, choose Results, then "
            'Responses, and tick "question text" and "response" under "Show the".'
        )
    if table.columns("try"):
        raise table.error(
            'This report has a row for each try.\nDownload it with "Which tries" at "Last try".'
        )
    for row in table.rows:
        state, responses = table.cell(row, _MOODLE_STATE), []
        if state == "-":
            student = table.roll.student(row.cells)
            table.notices.append(f"{student.identifier or student.name} made no attempt.")
            continue
        for at in columns:
            number = re.escape(table.headings[at].partition(" ")[2].casefold())
            asked, text = (
                "" if cell == "-" else cell
                for cell in (table.cell(row, f"question {number}"), row.cells[at])
            )
            # The report has three spaces for the end of a line.
            text = plain(re.sub(" {3,}", "\n", text))
            responses.append(Response(table.headings[at], asked, text))
        is_open = state.casefold() not in ("finished", "")
        doubt = f'The attempt is "{state}", so the report may lack its answers.' * is_open
        yield Attempt(row, responses, doubt)


def canvas(table: Table) -> Iterator[Attempt]:
    """Each item has a column, and its points have the next. Both are empty if it was not drawn."""
    asked = {at: m for at, h in enumerate(table.headings[:-1]) if (m := _CANVAS_ITEM.fullmatch(h))}
    for row in table.rows:
        responses = [
            Response(f"item {match[0].partition(':')[0]}", match[1] or "", plain(row.cells[at]))
            for at, match in asked.items()
            if row.cells[at] or row.cells[at + 1]
        ]
        yield Attempt(row, responses)


def plain(text: str) -> str:
    """What an editor's HTML says. Anything else, such as 0<x<1, is left as it is.

    >>> plain("<p>x<sup>n+1</sup> &lt; 1</p><p>so</p>")
    'x^(n+1) < 1\\nso'
    """
    text = _CANVAS_FORMULA.sub(r"\1", text)
    if not _TAG.search(text):
        return text
    soup = BeautifulSoup(text, "html.parser")
    around = {"sup": ("^(", ")"), "sub": ("_", "")}
    for tag in soup.find_all(["sup", "sub", "p", "div", "li", "br", "img"]):
        before, after = around.get(tag.name, ("", "\n"))
        tag.insert_before("[an image]" if tag.name == "img" else before)
        tag.insert_after(after * (tag.name != "img"))
    return re.sub(r"\s*\n\s*", "\n", soup.get_text().replace("\xa0", " ")).strip()
