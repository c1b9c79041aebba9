"""Sets a run of headings, paragraphs, tables and chains as text, Markdown or LaTeX."""

import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from exactprob import printing
from exactprob.model.scope import Scope
from exactprob.printing.chains import Chain, chain_latex, chain_markdown, chain_text
from exactprob.printing.escaping import latex_text, markdown_text
from exactprob.printing.tables import Grid, grid_latex, grid_markdown, grid_text

_GLUE = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True)
class Heading:
    words: str


Paragraph = str | list[Any]
"""Words; or words, nodes and SymPy values in turn."""

Block = Heading | Grid | Chain | Paragraph


@dataclass(frozen=True)
class Page:
    heading: Callable[[str], str]
    grid: Callable[[Grid, Scope | None], str]
    chain: Callable[[Chain, Scope | None], str]
    words: Callable[[str], str]
    formula: Callable[[Any, Scope | None], str]
    filled: Callable[[str], str] = str

    def __call__(self, blocks: Iterable[Block], scope: Scope | None = None) -> str:
        return "\n\n".join(self._block(block, scope) for block in blocks)

    def _block(self, block: Block, scope: Scope | None) -> str:
        match block:
            case Heading(words):
                return self.heading(self.words(words))
            case Grid():
                return self.grid(block, scope)
            case Chain():
                return self.chain(block, scope)
        parts = [block] if isinstance(block, str) else block
        shown = [self.words(x) if isinstance(x, str) else self.formula(x, scope) for x in parts]
        return self.filled("".join(shown))


def _maths(formula: Any, scope: Scope | None) -> str:
    return f"${printing.latex(formula, scope)}$"


def _filled(paragraph: str) -> str:
    width = printing.current_style().width
    lines = textwrap.fill(paragraph, width, break_on_hyphens=False, break_long_words=False)
    return lines.replace(_GLUE, " ")


text = Page(
    lambda words: f"{words}\n{'=' * len(words)}",
    grid_text,
    chain_text,
    str,
    lambda formula, scope: printing.text(formula, scope).replace(" ", _GLUE),
    _filled,
)
markdown = Page(lambda words: f"### {words}", grid_markdown, chain_markdown, markdown_text, _maths)
latex = Page(
    lambda words: rf"\subsection*{{{words}}}",
    lambda grid, scope: f"\\medskip\\noindent\n{grid_latex(grid, scope)}\n\\medskip",
    chain_latex,
    latex_text,
    _maths,
    # Column names cannot be hyphenated, and would stick out of justified lines.
    lambda paragraph: rf"{{\raggedright {paragraph}\par}}",
)
