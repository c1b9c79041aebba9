"""Figures of a population, with exact labels, for LaTeX, notebooks and Quarto."""

from exactprob.figures.causal_graphs import graph
from exactprob.figures.curves import curve
from exactprob.figures.figure import Figure
from exactprob.figures.law_plots import law
from exactprob.figures.region_plots import region
from exactprob.figures.set_diagrams import area, nested, venn
from exactprob.figures.state_graphs import chain
from exactprob.figures.trees import tree

__all__ = ["Figure", "area", "chain", "curve", "graph", "law", "nested", "region", "tree", "venn"]
