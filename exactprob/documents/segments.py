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
    are its sentence before and after it, with any other maths.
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


Segment = Maths | Heading | Remark
BLOCK = 8
"""The level of an exercise, a theorem or their like: below all headings."""


@dataclass
class Outline:
    """A text with its code and comments blanked out, and what was found at offsets in it.

    `remarks` are its comments to the checker, and `inputs` names the files that it reads in.
    """

    text: str
    headings: list[tuple[int, Heading]] = field(default_factory=list)
    remarks: list[tuple[int, str]] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    has_plain_maths: bool = True
