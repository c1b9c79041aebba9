"""The segments of a document: its maths, its headings, and its comments to the checker."""

from dataclasses import dataclass, field
from typing import Literal

from exactprob.errors import Place
from exactprob.notation.tokens.tex_macros import Macros

Mood = Literal["bare", "plain", "supposing", "concluding", "asking"]
"""How the sentence leads up to some maths; "bare" is with no words at all."""


@dataclass(frozen=True)
class Maths:
    """`text` keeps its delimiters. `prose` is all the words since the maths before.

    It is `hearsay` if it was put together from a sentence, as from "P(A) is 0.3". `runs_on`
    says that a word follows which may change the meaning of its last number. `lead` and `rest`
    are its sentence before and after it, with any other maths. `within` has a number for each
    numbered or lettered item that it lies in, outermost first. It `is_option` in a question with
    a choice of answers.
    """

    text: str
    place: Place
    macros: Macros = field(default_factory=dict)
    prose: str = ""
    mood: Mood = "bare"
    sentence: int = 0
    hearsay: bool = False
    runs_on: bool = False
    lead: str = ""
    rest: str = ""
    paragraph: int = 0
    within: tuple[int, ...] = ()
    is_option: bool = False
    is_closed: bool = True


@dataclass(frozen=True)
class Heading:
    """A heading, or the start of a block such as an exercise. The outermost has level 1."""

    level: int
    title: str


@dataclass(frozen=True)
class Remark:
    """What follows "exactprob:" in a comment.

    A `told` one takes the paragraph `below` it out of the text. Its `tail` lies between.
    """

    text: str
    place: Place
    tail: str = ""
    below: str = ""


@dataclass(frozen=True)
class Said:
    """A statement that some words or a table make, put into the notation.

    Unless it `is_certain`, they may mean something else.
    """

    text: str
    place: Place
    is_certain: bool
    paragraph: int = 0
    within: tuple[int, ...] = ()


@dataclass(frozen=True)
class Cell:
    """One entry of a table, and where it starts in the text."""

    offset: int
    text: str


@dataclass(frozen=True)
class Item:
    """An item of a list. A bullet has no `label`. Those of one list have the same `family`."""

    start: int
    end: int
    label: str
    family: int
    is_option: bool = False


Table = list[list[Cell]]
Segment = Maths | Heading | Remark | Said
BLOCK = 8
"""The level of an exercise, a theorem or their like: below all headings."""
COMPUTED = r"\auto"
"""Stands where inline code was. It is as short as the shortest code, so that places are kept."""


@dataclass
class Outline:
    """A text with its code and comments blanked out, and what was found at offsets in it.

    `remarks` are its comments to the checker.
    """

    text: str
    headings: list[tuple[int, Heading]] = field(default_factory=list)
    remarks: list[tuple[int, str]] = field(default_factory=list)
    has_plain_maths: bool = True
    tables: list[Table] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
