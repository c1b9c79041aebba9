"""The blocks that a page is made of. Each prints as text, LaTeX and Markdown."""

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, Protocol

from exactprob.model.node import Node, Proposition
from exactprob.model.scope import Scope
from exactprob.model.terms import EVERYONE, Among
from exactprob.printing import chain_layout, escaping, rendering, tabular
from exactprob.printing.decimals import is_long, rounded
from exactprob.printing.pages import current_page, printer
from exactprob.printing.style import current_style
from exactprob.printing.textbook import prose, suppositions
from exactprob.printing.textbook.prose import Prose, Typeset
from exactprob.printing.textbook.statements import clause

Format = Literal["text", "latex", "markdown"]

SUPPOSING = "Suppose that "
PAGE_BREAKS = r"\allowdisplaybreaks[1]\makeatletter\@beginparpenalty=10000\makeatother"
"""Working may run over a page, but a table or figure stays with the words that lead to it."""


class Block(Protocol):
    """`str` gives its text."""

    def latex(self) -> str: ...

    def markdown(self) -> str: ...


@dataclass(frozen=True)
class Heading:
    """`words` may have maths between dollar signs; `plain` is the same without."""

    words: str
    plain: str
    minor: bool = False

    def __str__(self) -> str:
        rule = "-" if self.minor else "="
        return f"{self.plain}\n{rule * min(len(self.plain), current_style().width)}"

    def latex(self) -> str:
        return rf"\{'sub' * self.minor}subsection*{{{escaping.latex_prose(self.words)}}}"

    def markdown(self) -> str:
        return f"##{'#' * self.minor} {escaping.markdown_prose(self.words)}"


@dataclass(frozen=True)
class Paragraph:
    """Words. With `maths`, what stands between dollar signs is LaTeX."""

    words: str
    maths: bool = False

    def __str__(self) -> str:
        width = current_style().width
        fill = partial(textwrap.fill, width=width, break_long_words=False, break_on_hyphens=False)
        rows = self.words.splitlines()
        return "\n".join(
            fill(row, subsequent_indent=row.removesuffix(row.lstrip())) for row in rows
        )

    def latex(self) -> str:
        escape = escaping.latex_prose if self.maths else escaping.latex_text
        return "\n".join(map(escape, self.words.splitlines()))

    def markdown(self) -> str:
        escape = escaping.markdown_prose if self.maths else escaping.markdown_text
        return "\n".join(map(escape, self.words.splitlines()))


@dataclass(frozen=True)
class TextOnly:
    """What helps a sheet's writer, such as a line to add, and is nothing to a page's reader.

    That reader gets what is `typeset` instead, if anything.
    """

    block: Block
    typeset: Block | None = None

    def __str__(self) -> str:
        return str(self.block)

    def latex(self) -> str:
        return self.typeset.latex() if self.typeset else ""

    def markdown(self) -> str:
        return self.typeset.markdown() if self.typeset else ""


class Told(ABC):
    """A block of our own, which introduces its letters and tells the checker of its numbers."""

    @abstractmethod
    def _typeset(self, form: Typeset) -> str: ...

    def _on_page(self, form: Typeset) -> str:
        with current_page() as page:
            return page.introduced(page.told(self._typeset(form), form), form)

    def latex(self) -> str:
        return self._on_page("latex")

    def markdown(self) -> str:
        return self._on_page("markdown")


@dataclass(frozen=True)
class Sentence(Told):
    """Words and formulas in turn. In text, a line does not break inside a formula."""

    parts: Sequence[str | Node]
    scope: Scope = field(default_factory=Scope)
    among: Among = EVERYONE

    def _joined(self, words: Callable[[str], str], formula: Callable[[Node], str]) -> str:
        return "".join(words(p) if isinstance(p, str) else formula(p) for p in self._shortened())

    def _shortened(self) -> Iterator[str | Node]:
        """A long number that something is said to be is rounded, unless its decimal follows."""
        nodes = [p if isinstance(p, str) else rendering.as_node(p) for p in self.parts]
        parts: list[Any] = ["", *nodes, ""]
        style = current_style()
        for before, part, after in zip(parts, parts[1:], parts[2:], strict=False):
            is_said = isinstance(before, str) and before.endswith((" is ", " are ", " and "))
            if is_said and is_long(part, style) and after != " ≈ ":
                yield from ("about ", rounded(part, style))
            else:
                yield part

    def _text(self, formula: Node) -> str:
        return rendering.text(formula, self.scope, among=self.among)

    def line(self) -> str:
        return self._joined(str, self._text)

    def __str__(self) -> str:
        glued = self._joined(str, lambda formula: self._text(formula).replace(" ", "\0"))
        return str(Paragraph(glued)).replace("\0", " ")

    def prose(self) -> Prose:
        """After the sentences that introduce its new letters."""
        with current_page() as page:
            out = printer(self.scope, None, self.among)
            said = self._joined(prose.words, lambda node: prose.in_line(clause(node, out)))
            return f"{page.introductions()} {said}".lstrip()

    def inline_latex(self) -> str:
        return prose.set_in(self.prose(), "latex")

    def inline_markdown(self) -> str:
        return prose.set_in(self.prose(), "markdown")

    def _typeset(self, form: Typeset) -> str:
        return self.inline_markdown() if form == "markdown" else _ragged(self.prose())


def _ragged(said: Prose) -> str:
    """Formulas leave TeX few places to break a line."""
    if len(said) < current_style().width or said == prose.words_of(said):
        return prose.set_in(said, "latex")
    return rf"{{\raggedright\noindent {prose.set_in(said, 'latex')}\par}}"


@dataclass(frozen=True)
class Display(Told):
    """A chain of working, or several statements one under another."""

    chain: chain_layout.Chains
    scope: Scope = field(default_factory=Scope)

    def __str__(self) -> str:
        return chain_layout.chain_text(self.chain, self.scope)

    def _typeset(self, form: Typeset) -> str:
        return chain_layout.TYPESET[form](self.chain, self.scope)


@dataclass(frozen=True)
class Facts(Told):
    """One to a line in text, and otherwise a paragraph with this `opening`.

    The `lead` comes before them in every format.
    """

    statements: Sequence[Proposition]
    scope: Scope = field(default_factory=Scope)
    among: Among = EVERYONE
    opening: str = SUPPOSING
    lead: str = ""

    def __str__(self) -> str:
        chains = tuple(chain_layout.Chain(each, among=self.among) for each in self.statements)
        return f"{self.lead}\n\n{chain_layout.chain_text(chains, self.scope)}".lstrip("\n")

    def _typeset(self, form: Typeset) -> str:
        out = printer(self.scope, None, self.among)
        said = suppositions.told(self.statements, out, self.opening)
        return prose.set_in(f"{prose.words(self.lead)} {said}".lstrip(), form)


@dataclass(frozen=True)
class Tabular(Told):
    grid: tabular.Grid
    scope: Scope = field(default_factory=Scope)

    def __str__(self) -> str:
        return tabular.grid_text(self.grid, self.scope)

    def _typeset(self, form: Typeset) -> str:
        if form == "markdown":
            return tabular.grid_markdown(self.grid, self.scope)
        table = tabular.grid_latex(self.grid, self.scope)
        return f"\\begin{{center}}\\smallskip\n{table}\n\\smallskip\\end{{center}}"


def page(blocks: Iterable[Block], form: Format) -> str:
    """The blocks, one under another."""
    if form == "text":
        return "\n\n".join(map(str, blocks))
    with current_page() as sheet:
        each = [sheet.introduced(getattr(block, form)(), form) for block in blocks]
    written = "\n\n".join(filter(None, each))
    # A display that opens a paragraph gets an empty line above it.
    return re.sub(r"\n(?=\n(?:%.*\n)*\\begin\{align)", "", written)


class Displayed(ABC):
    """A result that shows its blocks in a terminal or a notebook."""

    @abstractmethod
    def _blocks(self) -> Iterable[Block]: ...

    def latex(self) -> str:
        """For a document that loads amsmath and booktabs."""
        return page(self._blocks(), "latex")

    def markdown(self) -> str:
        return page(self._blocks(), "markdown")

    def __repr__(self) -> str:
        return page(self._blocks(), "text")

    _repr_latex_, _repr_markdown_ = latex, markdown
