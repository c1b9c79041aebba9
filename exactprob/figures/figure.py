"""A finished figure, in each format."""

import base64
import os
from dataclasses import dataclass
from pathlib import Path

from exactprob.errors import Misuse
from exactprob.figures import tikz
from exactprob.figures.primitives import Box, Shape
from exactprob.printing import current_style, escaping, saving, widths

_TALLEST, _LEAST_SCALE = 520, 0.55
_LARGEST = round(335 / _LEAST_SCALE), round(_TALLEST / _LEAST_SCALE)
_SCREEN_DPI, _PAGE_DPI, _FILE_DPI = 240, 160, 300


@dataclass(frozen=True, repr=False)
class Figure:
    """A picture that shows itself in a notebook. `description` says what it is of.

    >>> from exactprob import Population, figures
    >>> print(figures.tree(Population("P(A) = 0.3"), "A").latex())  # doctest: +ELLIPSIS
    \\begin{tikzpicture}...{$0.7$};...\\end{tikzpicture}
    """

    description: str
    _shapes: tuple[Shape, ...]
    _spoken: str

    def __post_init__(self) -> None:
        box = self._box
        if box.width > _LARGEST[0] or box.height > _LARGEST[1]:
            raise Misuse(
                f"This figure would be {box.width:.0f} by {box.height:.0f} points. Above "
                f"{_LARGEST[0]} by {_LARGEST[1]}, it is too small to read once it fits a page.\n"
                "Draw fewer things, or give them shorter names."
            )

    @property
    def _box(self) -> Box:
        return Box.around(self._shapes).grown(3)

    def latex(self) -> str:
        """A tikzpicture, made smaller if the page needs that."""
        box = self._box
        scale = min(widths.page_width(current_style()) / box.width, _TALLEST / box.height)
        return tikz.picture(self._shapes, box, scale)

    def svg(self) -> str:
        return self._image("svg").decode()

    def markdown(self) -> str:
        """An image that holds its own PNG data."""
        data = base64.b64encode(self._image("png", _PAGE_DPI)).decode()
        # Pandoc would float an image that stands alone, away from its question.
        return f"![{escaping.markdown_text(self._spoken)}](data:image/png;base64,{data})&nbsp;"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .svg, .png or .pdf file, or a .tex file to `\\input`."""
        form = Path(path).suffix.lower()[1:]
        if form not in ("svg", "png", "pdf", "tex"):
            raise Misuse(f"{path} names no format. End it with .svg, .png, .pdf or .tex.")
        saving.write(path, f"{self.latex()}\n".encode() if form == "tex" else self._image(form))

    def _image(self, form: str, dpi: float = _FILE_DPI) -> bytes:
        from exactprob.figures import images

        return images.image(self._shapes, self._box, form, dpi)

    def __repr__(self) -> str:
        return f"Figure: {self.description}"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Not SVG, which Quarto cannot put in a PDF without a further program."""
        return self._image("png", _SCREEN_DPI), {"width": round(self._box.width * 1.5)}
