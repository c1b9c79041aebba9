"""Prose: words with marked stretches of LaTeX, which can be set in either format."""

import re
from collections.abc import Iterable
from typing import Literal

from exactprob.model import expressions as ex
from exactprob.model.node import Node
from exactprob.printing.escaping import latex_text, markdown_text
from exactprob.printing.printer import unmarked
from exactprob.printing.typeset import Latex

Prose = str
Typeset = Literal["latex", "markdown"]

_INLINE, _DISPLAYED, _END = "\x05", "\x07", "\x06"
_MATHS = re.compile(f"([{_INLINE}{_DISPLAYED}][^{_END}]*){_END}")
_LISTED = re.compile(f"{_INLINE}[^{_END}]{{40,}}")
"""Maths in a line, long enough that TeX may need to break a list of outcomes in it."""
_NUMERALS = "no one two three four five six seven eight nine ten eleven twelve"


def maths(latex: str, *, displayed: bool = False) -> Prose:
    return (_DISPLAYED if displayed else _INLINE) + unmarked(latex) + _END


def words(text: str) -> Prose:
    """A user's text, which cannot open any maths."""
    return re.sub(f"[{_INLINE}{_DISPLAYED}{_END}]", " ", text)


def series(items: Iterable[Prose], last: str = "and") -> Prose:
    """
    >>> series(["A", "B", "C"])
    'A, B and C'
    """
    *rest, final = items
    return f"{', '.join(rest)} {last} {final}" if rest else final


def numeral(count: int) -> str:
    names = _NUMERALS.split()
    return names[count] if 0 <= count < len(names) else str(count)


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count) or f"{numeral(count)} times"


def capitalised(prose: Prose) -> Prose:
    return prose[:1].upper() + prose[1:]


def is_formula(prose: Prose) -> bool:
    """Whether it has no words."""
    return bool(_MATHS.fullmatch(prose))


def equation(name: str, formula: Prose) -> Prose:
    return f"{_INLINE}{name} = {formula[1:]}"


def words_of(prose: Prose) -> str:
    return _MATHS.sub("", prose)


def with_asides_once(prose: Prose) -> Prose:
    """
    >>> with_asides_once("A (with gaps W) and B (with gaps W)")
    'A (with gaps W) and B'
    """
    for aside in set(re.findall(r" \(with [^()]*\)", prose)):
        before, _, after = prose.partition(aside)
        prose = before + aside + after.replace(aside, "")
    return prose


def has_display(prose: Prose) -> bool:
    return _DISPLAYED in prose


def in_line(prose: Prose) -> Prose:
    return prose.replace(_DISPLAYED, _INLINE)


def as_maths(prose: Prose) -> str:
    r"""For LaTeX's maths mode.

    >>> print(as_maths(maths("A") + " and " + maths("B")))
    A\text{ and }B
    """
    parts = _MATHS.split(prose)
    parts[::2] = [rf"\text{{{latex_text(part)}}}" if part else "" for part in parts[::2]]
    parts[1::2] = [part[1:] for part in parts[1::2]]
    return "".join(parts)


def as_note(prose: Prose) -> str:
    """Words, with maths between dollar signs."""
    parts = _MATHS.split(prose)
    parts[::2] = [re.sub(r"[$*]", r"\\\g<0>", part) for part in parts[::2]]
    parts[1::2] = [f"${part[1:]}$" for part in parts[1::2]]
    return "".join(parts)


def set_in(prose: Prose, form: Typeset) -> str:
    """A display takes in the punctuation that follows it."""
    prose = re.sub(f" ?({_DISPLAYED}[^{_END}]*){_END}([.,;]?) ?", rf"\1\2{_END}", prose)
    if form == "latex":
        prose = _LISTED.sub(lambda found: found[0].replace("), (", r"), \allowbreak ("), prose)
    escape = latex_text if form == "latex" else markdown_text
    fence = "\n\\[ {} \\]\n" if form == "latex" else "\n\n$$\n{}\n$$\n\n"
    parts = _MATHS.split(prose)
    parts[::2] = map(escape, parts[::2])
    parts[1::2] = [
        fence.format(punctuated(part[1:])) if part[0] == _DISPLAYED else f"${part[1:]}$"
        for part in parts[1::2]
    ]
    return "".join(parts).strip("\n")


def punctuated(latex: str) -> str:
    """With a closing stop or comma moved up to the last of its rows."""
    return re.sub(r" (\\end\{(?:cases|gathered)\})([.,;])$", r"\2 \1", latex)


class Wording(Latex):
    """The printer as the wordings see it."""

    def inline(self, node: Node) -> str:
        """As it stands in a line of words."""
        return self.show(node)

    def maths(self, node: Node) -> Prose:
        return maths(self.inline(node))

    def item(self, value: Node) -> Prose:
        """A value in a sentence, where a label is just a word."""
        return words(value.text) if isinstance(value, ex.Label) else self.maths(value)

    def defining(self, node: Node) -> Prose:
        """What a name for `node` is said to be: a formula, or a noun phrase."""
        return self.maths(node)

    def is_taken(self, name: str) -> bool:
        return name in self.scope.names

    def index(self, near: Node, letters: str = "ijkl") -> ex.Dummy:
        """A letter to run over, which means nothing else."""
        bound = {part.name for part in (near, *near.descendants) if isinstance(part, ex.Dummy)}
        spare = [x for x in letters + "mruvw" if x not in bound and x not in self.scope.names]
        return ex.Dummy(spare[0] if spare else "iota")
