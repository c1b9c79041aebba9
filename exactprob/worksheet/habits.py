"""What the lines between two `reset`s show of the notation that their writer uses."""

import re
from dataclasses import dataclass, field

from exactprob.notation.sheets import Line
from exactprob.printing.escaping import prose_parts
from exactprob.printing.textbook.glossary import Glossary

_LETTER = re.compile(r"(?<![A-Za-z\\])[A-Za-z](?![A-Za-z])|(?<=\\)var[a-z]+")
_COMMA = re.compile(r"(?:\bP|Pr)\((?:[^(){}]|\([^()]*\))*,")


@dataclass(eq=False)
class Habits:
    """`letters` have a meaning already. With `commas`, events are listed and not intersected.

    A writer who `sets_the_scene` has words of their own, or says where the facts are to go.
    """

    letters: set[str] = field(default_factory=set)
    commas: bool = False
    sets_the_scene: bool = False

    def learn(self, line: Line) -> None:
        is_prose = line.keyword in ("text", "title")
        text = " ".join(prose_parts(line.text)[1::2]) if is_prose else line.text
        self.letters.update(_LETTER.findall(text), ["N"] * ("Normal" in text))
        self.commas |= bool(_COMMA.search(text))

    def glossary(self) -> Glossary:
        return Glossary(set(self.letters), intersects=not self.commas)
