"""Matches the column headings of a sheet or a form to the exam's parts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase

from exactprob.exams.classes import students
from exactprob.exams.classes.exports import Table
from exactprob.exams.paper import Version
from exactprob.readers import csv

_LABEL = re.compile(
    r"""
    (?i:(?:your\ )?(?:answer|response)(?:\ to|\ for)?[\s_]*)?
    (?P<word>(?i:q|qn|question|part|problem|exercise)[\s._\#]*)? 0*(?P<number>\d{1,4})
    (?: (?:[\s._-]*|,?\ (?i:part)\ ) \(? (?P<apart>[a-zA-Z]) (?:[.):]|$)  # 2 (a), not: 2. A coin
      | [._-]? (?P<joined>[a-zA-Z]) (?=[\s_,\[(-])                        # 2a Find
      | \. (?P<place>\d\d?) (?=[\s.):]|$)                                 # 2.1
      | (?=$|[.):](?!\d)|\s*[-–(\[_]|\s+[A-Z]|\s+/)                        # 2. Find, not: 2 coins
      | (?(word)\b|(?!))                                                  # Q2 answer
    ) [\s.):_-]* (?P<rest>.*)
    """,
    re.DOTALL | re.VERBOSE,
)
_ABOUT = (
    r"(?:max(?:imum)? )?(?:points?|pts|scores?|marks?|grades?)(?: awarded| earned| possible)?"
    r"|feedback|comments?|(?:right|correct|model) answers?|key|(?:question )?text|outcome|total"
)
_ABOUT_AFTER = re.compile(rf"\W*(?:(?:{_ABOUT})\W*(?:(?:out of )?[\d.]+\W*)?|/ ?[\d.]+\W*)")
_PLAIN = re.compile(r"\W*(?:(?:final )?answer|[\d.]+ (?:points?|pts|marks?))?\W*")
_ABOUT_BEFORE = re.compile(rf"(?:{_ABOUT}):? (?:for |on |to )?(?:q|question|part)? ?\d.*")
_RECORDS = re.compile(
    rf"(?!comments?$)(?:total |quiz |overall )?(?:{_ABOUT})|time ?stamp|date|submitted|attempt"
    r"|section|(?:start|completion|last modified|grade posted) time|group|class|course"
    r"|.*\[(?:score|feedback)\]"
)
_VERSION = re.compile(r"\b(?:version|variant)\b(?! ?\d)")
_ASKS_VERSION = re.compile(rf"(?:(?:which|what|is|your|the|exam|paper) )*{_VERSION.pattern}")


@dataclass
class Columns:
    """`unknown` ones hold something that may be an answer. Those `beside` a part's own name it."""

    parts: dict[int, str] = field(default_factory=dict)
    version: int | None = None
    unknown: list[int] = field(default_factory=list)
    beside: dict[int, str] = field(default_factory=dict)


def label_of(text: str, labels: Sequence[str]) -> tuple[str | None, str]:
    """The part that `text` starts by naming, and the rest of it.

    >>> [label_of(text, ["1a", "1b", "2"]) for text in ("Q1 (b)", "2a", "2. A coin", "3")]
    [('1b', ''), ('2', ''), ('2', 'a coin'), (None, '')]
    """
    match = _LABEL.fullmatch(text.strip())
    if match is None:
        return None, csv.folded(text)
    letter = (match["apart"] or match["joined"] or "").lower()
    if place := int(match["place"] or 0):
        letter = ascii_lowercase[place - 1 : place] or "?"
    spellings = [match["number"] + letter, match["number"] * (letter == "a")]
    return next((s for s in spellings if s in labels), None), csv.folded(match["rest"])


def is_about(rest: str) -> bool:
    """Whether these words after a label speak of its points, its feedback or its key."""
    return bool(_ABOUT_AFTER.fullmatch(rest))


def version_column(table: Table, among: Iterable[int]) -> int | None:
    found = [at for at in among if _VERSION.search(table.folded[at])]
    found = [at for at in found if _ASKS_VERSION.match(table.folded[at])] or found
    if len(found) > 1:
        named = " and ".join(f'"{table.headings[at][:40]}"' for at in found)
        raise table.error(f"{named} may each give the version.\nRename all but one.")
    return next(iter(found), None)


def columns(table: Table, version: Version) -> Columns:
    """Of a table with a column a part."""
    labels, headings = list(version.parts), table.folded
    prompts, found, about, worded = _prompts(version), Columns(), {}, {}
    for at, heading in enumerate(headings):
        # Microsoft Forms repeats a question's heading for its points and its feedback.
        repeats = re.sub("^(?:points|feedback) ", "", heading) in set(headings) - {heading}
        is_record = repeats or _RECORDS.fullmatch(heading) or _ABOUT_BEFORE.fullmatch(heading)
        if is_record or at in table.roll.columns:
            continue
        label, rest = label_of(table.headings[at], labels)
        asked = prompts.get(rest.rstrip("."))
        if label and (
            students.role(rest) or _ASKS_VERSION.match(rest) or asked not in (None, label)
        ):
            raise table.error(
                f'The number in "{table.headings[at][:60]}" is not that of its part in the exam.\n'
                f"Start the heading of each answer, and no other, with one of {', '.join(labels)}."
            )
        answered = {heading.replace("question", word, 1) for word in ("answer", "response")}
        if label and (is_about(rest) or answered & (set(headings) - {heading})):
            about[at] = label
        elif label and not (asked or _PLAIN.fullmatch(rest)):
            worded[at] = label
        elif label := label or asked:
            found.parts[at] = label
        elif heading and not rest:
            raise table.error(
                f"The exam has no part {table.headings[at]}. Its parts are {', '.join(labels)}."
            )
        else:
            found.unknown.append(at)
    found.version = version_column(table, found.unknown)
    # Of "3" and "3. How sure are you?", the first is the answer.
    found.beside = {at: label for at, label in worded.items() if label in found.parts.values()}
    found.parts |= {at: label for at, label in worded.items() if at not in found.beside}
    found.unknown = [at for at in found.unknown if at != found.version] + list(found.beside)
    found.unknown += [at for at, label in about.items() if label not in found.parts.values()]
    found.unknown = [at for at in found.unknown if any(row.cells[at] for row in table.rows)]
    return found


def _prompts(version: Version) -> dict[str, str | None]:
    """The part that each prompt belongs to, unless several share it."""
    found: dict[str, str | None] = {}
    for label, part in version.parts.items():
        for block in part.prompt[len(part.context) :][:1]:
            words = csv.folded(str(block)).rstrip(".")
            found[words] = None if words in found else label
    return found
