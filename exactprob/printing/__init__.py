"""Nodes to text, LaTeX, Markdown and Python, in a style."""

from exactprob.printing.decimals import rounded
from exactprob.printing.identifiers import name_latex, name_text
from exactprob.printing.rendering import dagitty, latex, python, text
from exactprob.printing.style import Style, current_style, set_style

__all__ = [
    "Style",
    "current_style",
    "dagitty",
    "latex",
    "name_latex",
    "name_text",
    "python",
    "rounded",
    "set_style",
    "text",
]
