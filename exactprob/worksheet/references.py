r"""Numbers the named results that a sheet's text refers to, by \eqref{NAME} or \ref{NAME}."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from exactprob.api.derivation import Derivation, Labelled
from exactprob.errors import ParseError
from exactprob.model.scope import did_you_mean
from exactprob.notation.sheets import Line
from exactprob.printing import escaping
from exactprob.printing.blocks import Block, Paragraph
from exactprob.printing.chain_layout import Tag
from exactprob.printing.pages import current_page
from exactprob.worksheet import naming

_REFERENCE = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")
NAMING = ("find", "prove")


def numbered(lines: Iterable[Line]) -> dict[str, int]:
    """The number of each name, in the order of the results; 0 if no text refers to it."""
    lines = list(lines)
    referred = {m[2] for x in lines if x.keyword == "text" for m in _REFERENCE.finditer(x.text)}
    names = [name for x in lines if x.keyword in NAMING and (name := naming.name_in(x))]
    counted = [name for name in dict.fromkeys(names) if name in referred]
    return dict.fromkeys(names, 0) | {name: at for at, name in enumerate(counted, 1)}


def labelled(blocks: tuple[Block, ...], tag: Tag) -> tuple[Block, ...]:
    last = max((at for at, b in enumerate(blocks) if isinstance(b, Derivation)), default=None)
    if last is None:
        raise ParseError(
            f"The text refers to {tag.label}, but this has no working to number.\n"
            "Take the reference out."
        )
    return (*blocks[:last], Labelled(blocks[last], tag), *blocks[last + 1 :])  # type: ignore[arg-type]


@dataclass(frozen=True)
class Referring:
    """A paragraph whose references are LaTeX's own where it numbers, and else the numbers."""

    paragraph: Paragraph
    numbers: Mapping[str, int]

    def __post_init__(self) -> None:
        for _, name in _REFERENCE.findall(self.paragraph.words):
            if name not in self.numbers and (hint := did_you_mean(name, self.numbers)):
                raise ParseError(f"No result is named {name}.{hint}")

    def _with(self, *, commands: bool) -> Paragraph:
        def shown(found: re.Match[str], fence: str) -> str:
            if not (number := self.numbers.get(found[2])):
                return found[0]
            if commands:
                return fence + found[0] + fence
            return f"({number})" if found[1] else str(number)

        parts = escaping.prose_parts(self.paragraph.words)
        for at, part in enumerate(parts):
            fence, part = ("", part) if at % 2 else ("$", part.replace("$", r"\$"))
            parts[at] = _REFERENCE.sub(lambda found, fence=fence: shown(found, fence), part)  # type: ignore[misc]
        is_referring = any(
            name in self.numbers for _, name in _REFERENCE.findall(self.paragraph.words)
        )
        return replace(self.paragraph, words="".join(parts)) if is_referring else self.paragraph

    def __str__(self) -> str:
        return str(self._with(commands=False))

    def latex(self) -> str:
        with current_page() as page:
            typeset = self._with(commands=not page.is_slide).latex()
        return re.sub(r"\$(\\(?:eq)?ref\{[A-Za-z]+\})\$", r"\1", typeset)

    def markdown(self) -> str:
        return self._with(commands=False).markdown()
