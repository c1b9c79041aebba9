"""Finds the code, comments, headings, items and tables of each kind of file."""

from collections.abc import Callable

from exactprob.documents.formats import latex, markdown
from exactprob.documents.segments import Outline

OUTLINES: dict[str, Callable[[str], Outline]] = {
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd", ".ipynb", ".docx"), markdown.outline),
    **dict.fromkeys((".tex", ".ltx", ".rnw", ".rtex"), latex.outline),
    ".txt": markdown.plain,
}
