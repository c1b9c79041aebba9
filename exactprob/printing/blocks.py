"""The blocks that a page is made of. Each prints as text, LaTeX and Markdown."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, Protocol

from exactprob.model.node import Node
from exactprob.model.scope import Scope
from exactprob.model.terms import EVERYONE, Among
from exactprob.printing import chain_layout, escaping, rendering, tabular
from exactprob.printing.style import current_style

Format = Literal["text", "latex", "markdown"]

PAGE_BREAKS = r"\allowdisplaybreaks\makeatletter\@beginparpenalty=10000\makeatother"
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
class Sentence:
    """Words and formulas in turn. In text, a line does not break inside a formula."""

    parts: Sequence[str | Node]
    scope: Scope = field(default_factory=Scope)
    among: Among = EVERYONE

    def _joined(self, words: Callable[[str], str], formula: Callable[[Node], str]) -> str:
        return "".join(words(p) if isinstance(p, str) else formula(p) for p in self.parts)

    def _text(self, formula: Node) -> str:
        return rendering.text(formula, self.scope, among=self.among)

    def _maths(self, formula: Node) -> str:
        return f"${rendering.latex(formula, self.scope, among=self.among)}$"

    def line(self) -> str:
        return self._joined(str, self._text)

    def __str__(self) -> str:
        glued = self._joined(str, lambda formula: self._text(formula).replace(" ", "\0"))
        return str(Paragraph(glued)).replace("\0", " ")

    def inline_latex(self) -> str:
        return self._joined(escaping.latex_text, self._maths)

    def latex(self) -> str:
        """Ragged, because formulas leave TeX few places to break a line."""
        return rf"{{\raggedright\noindent {self.inline_latex()}\par}}"

    def markdown(self) -> str:
        return self._joined(escaping.markdown_text, self._maths)


@dataclass(frozen=True)
class Display:
    """A chain of working, or several statements one under another."""

    chain: chain_layout.Chains
    scope: Scope = field(default_factory=Scope)

    def __str__(self) -> str:
        return chain_layout.chain_text(self.chain, self.scope)

    def latex(self) -> str:
        return chain_layout.chain_latex(self.chain, self.scope)

    def markdown(self) -> str:
        return chain_layout.chain_markdown(self.chain, self.scope)


@dataclass(frozen=True)
class Tabular:
    grid: tabular.Grid
    scope: Scope = field(default_factory=Scope)

    def __str__(self) -> str:
        return tabular.grid_text(self.grid, self.scope)

    def latex(self) -> str:
        table = tabular.grid_latex(self.grid, self.scope)
        return f"\\begin{{center}}\\smallskip\n{table}\n\\smallskip\\end{{center}}"

    def markdown(self) -> str:
        return tabular.grid_markdown(self.grid, self.scope)


def page(blocks: Iterable[Block], form: Format) -> str:
    """The blocks, one under another."""
    written = "\n\n".join(str(b) if form == "text" else getattr(b, form)() for b in blocks)
    # A display that opens a paragraph gets an empty line above it.
    return written.replace("\n\n\\begin{align*}", "\n\\begin{align*}")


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
