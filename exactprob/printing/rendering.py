"""Prints one node or SymPy value in each format."""

import re
from fractions import Fraction
from typing import TypeAlias

import sympy

from exactprob.errors import Misuse
from exactprob.model.causes import CausalGraph
from exactprob.model.expressions import Label, Value, literal
from exactprob.model.node import Node
from exactprob.model.scope import Scope
from exactprob.model.sequences import Summary
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import EVERYONE, Among
from exactprob.printing import pages
from exactprob.printing.plain import Plain
from exactprob.printing.printer import unmarked
from exactprob.printing.source import Python
from exactprob.printing.style import Style
from exactprob.printing.textbook.prose import as_maths, series

Printable: TypeAlias = "Node | sympy.Basic | Value"


def as_node(thing: Printable) -> Node:
    """The node for a node, a SymPy value or condition, or a variable's value."""
    if isinstance(thing, Node):
        return thing
    if isinstance(thing, int | Fraction | str | tuple):
        return literal(thing)
    node: Node = Label("undefined") if thing is sympy.nan else from_sympy(thing)
    return node


def text(
    thing: Printable,
    scope: Scope | None = None,
    style: Style | None = None,
    *,
    among: Among = EVERYONE,
) -> str:
    """In the plain notation, as read in the population `among`.

    >>> p, s = sympy.symbols("p s")
    >>> text(p * s / (1 - p))
    'p * s / (1 - p)'
    """
    return unmarked(Plain(scope, style, among).show(as_node(thing)))


def latex(
    thing: Printable,
    scope: Scope | None = None,
    style: Style | None = None,
    *,
    among: Among = EVERYONE,
) -> str:
    r"""In LaTeX's maths mode, with no delimiters and on one line.

    A letter for what has no symbol is explained after it, unless a page is open to do that.

    >>> print(latex(sympy.exp(-3) / 2))
    \frac{e^{-3}}{2}
    """
    out, node = pages.printer(scope, style, among), as_node(thing)
    if pages.is_open():
        return unmarked(out.show(node))
    whole = out.meaning(node) if isinstance(node, Summary) else None
    formula = as_maths(whole) if whole else unmarked(out.show(node))
    if not out.glossary.due:
        return formula
    meanings = series(f"{letter} is {meaning}" for letter, meaning in out.glossary.due)
    return rf"{formula}, \quad {as_maths(f'where {meanings}')}"


def python(thing: Printable, scope: Scope | None = None) -> str:
    """As a Python caller would type it.

    >>> python(sympy.Symbol("p") ** 2 <= 1)
    'p**2 <= 1'
    """
    return unmarked(Python(scope, None, EVERYONE).show(as_node(thing)))


def dagitty(graph: CausalGraph) -> str:
    """In the language of dagitty.net and its R package."""

    def quoted(name: str) -> str:
        if name in ("graph", "node") or name.endswith("\\"):
            raise Misuse(f"dagitty allows no variable called {name}.\nGive it another name.")
        return name if re.fullmatch(r"\w+", name, re.A) else '"' + name.replace('"', '\\"') + '"'

    rows = [quoted(m.name) + " [latent]" * (m.name in graph.latent) for m in graph.members]
    for sign, edges in (("->", graph.arrows), ("<->", graph.confounded)):
        rows += [f"{quoted(one)} {sign} {quoted(other)}" for one, other in edges]
    return "\n".join(["dag {", *rows, "}"])
