"""Identifies the student of a row by the columns of names, ids and addresses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from exactprob.readers import cell_values, csv

_ASKED = (
    r"(?:what is |(?:please )?(?:enter|type|write) )?(?:your )?"
    r"(?:(?:student(?:['’]?s)?|university|school|college|campus) ?)?"
)
_ROLES = {
    "number": r"id ?(?:number|no)|sis (?:user )?id|(?:matric\w*|candidate|registration|roll) ?"
    r"(?:number|no)|(?<=student )(?:id|number|no)|(?<=student)(?:id|number)",
    "id": r"id",
    "login": r"e ?mail(?: address| id)?|user ?name|(?:sis )?login(?: id)?|net ?id",
    "name": r"(?:full )?name",
    "first": r"(?:first|given|fore) ?names?",
    "last": r"(?:last|family|sur) ?name",
}


@dataclass(frozen=True)
class Student:
    """`id` is the institution's, and `canvas_id` is Canvas's own. Any of them may be empty."""

    name: str
    id: str = ""
    address: str = ""
    canvas_id: str = ""

    @property
    def identifier(self) -> str:
        return self.address or self.id or self.canvas_id

    @property
    def key(self) -> tuple[str, ...]:
        return (self.id.casefold(), self.address, self.canvas_id)


def role(heading: str) -> str | None:
    """What a column with this heading says about the student, if anything."""
    folded = csv.folded(heading)
    if folded == "student":
        return folded
    for found, words in _ROLES.items():
        if re.fullmatch(rf"{_ASKED}(?:{words})(?: \(.*\))?\W*\d?", folded):
            return found
    return None


class Roll:
    """The columns that tell students apart."""

    def __init__(self, headings: Sequence[str]) -> None:
        folded = set(map(csv.folded, headings))
        self.columns = {at: found for at, name in enumerate(headings) if (found := role(name))}
        if {"start time", "completion time"} <= folded and self.columns.get(0) == "id":
            self.columns[0] = "response"  # Microsoft Forms numbers its rows.
        self._from_canvas = bool(folded & {"n correct", "sis id", "sis user id"})

    def __bool__(self) -> bool:
        return bool(set(self.columns.values()) - {"response"})

    def student(self, row: Sequence[str]) -> Student:
        def given(*roles: str) -> list[str]:
            texts = [row[at] for r in roles for at, found in self.columns.items() if found == r]
            return [t for t in map(cell_values.tidied, texts) if t and t.lower() != "anonymous"]

        codes = given("number", *["id"] * (not self._from_canvas), "login")
        codes = codes or [code for code in given("student") if re.fullmatch(r"\S*\d\S*", code)]
        name = given("student", "name") or [" ".join(given("first")[:1] + given("last")[:1])]
        return Student(
            name[0],
            next((code for code in codes if "@" not in code), ""),
            next((code.lower() for code in codes + name if "@" in code), ""),
            "".join(given("id")[:1]) * self._from_canvas,
        )
