"""Shows a result's blocks as text, LaTeX and Markdown, in a terminal or a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from exactprob.printing.blocks import Block, page


class Displayed(ABC):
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
