"""Figures of a population, with exact labels, for LaTeX, notebooks and Quarto."""

from exactprob.figures.chains import chain
from exactprob.figures.curves import curve
from exactprob.figures.figure import Figure
from exactprob.figures.laws import law
from exactprob.figures.regions import area, nested, venn
from exactprob.figures.trees import tree

__all__ = ["Figure", "area", "chain", "curve", "law", "nested", "tree", "venn"]
