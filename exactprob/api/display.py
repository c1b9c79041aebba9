"""Shows a population's facts, and gives LaTeX for anything."""

from __future__ import annotations

from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING, Any

from exactprob import printing
from exactprob.api.reading import Reading, as_variable
from exactprob.errors import ParseError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.handle import Arguments
from exactprob.model.names import canonical
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.scope import Scope
from exactprob.model.statements import Counts, Possible
from exactprob.model.terms import Among
from exactprob.printing.blocks import Block, Listing, Tabular
from exactprob.printing.chain_layout import Chain
from exactprob.printing.tabular import Grid

if TYPE_CHECKING:
    from exactprob.api.population import Population

_MOST_LISTED = 40


def latex(thing: object) -> str:
    r"""LaTeX for a term, statement, population, derivation, table, report or SymPy value.

    A formula comes without delimiters, and anything larger as a whole environment.

    >>> from exactprob import P, events
    >>> print(latex(P(events("A")) == "18%"))
    P(A) = 18\%
    """
    # Looked up on the class: a frame would answer to a column named "latex".
    if callable(own := getattr(type(thing), "latex", None)):
        return str(own(thing))
    if type(thing).__module__.startswith("pandas"):
        from exactprob.api import frames

        return frames.frame_latex(thing)  # type: ignore[arg-type]
    read = Arguments()
    node = read.node(thing)
    reading = Reading(Scope(read.declarations), "")
    try:
        node = reading.node(node, "term")
    except ParseError:
        node = reading.node(node, "statement")
    return printing.latex(node, reading.scope)


def stated(population: Population) -> list[Proposition]:
    """The ranges, definitions and facts, as they read in this population."""
    declarations = [
        declaration
        for declaration in population._scope.names.values()
        if declaration.kind != "sequence" and (declaration.values or declaration.definition)
    ]
    facts = [f for f in population._world.facts if not _only_from_where(f.statement, population)]
    return [*declarations, *[fact.seen_from(population._among) for fact in facts]]


def _only_from_where(statement: Proposition, population: Population) -> bool:
    chain = _lineage(population._among)
    return isinstance(statement, Possible) and any(statement.event == a.condition for a in chain)


def _lineage(among: Among) -> list[Among]:
    return [*_lineage(among.parent), among] if among.parent else []


def nesting(among: Among, scope: Scope, *, tex: bool) -> str:
    """How a population is named and taken from its parent."""

    def name(population: Among) -> str:
        return (printing.name_latex if tex else printing.name_text)(
            canonical(population.name or "Omega")
        )

    if among.parent is None:
        return name(among)
    condition = (printing.latex if tex else printing.text)(among.condition, scope)
    above = among.parent
    parent = name(above) if above.name or not above.parent else nesting(above, scope, tex=tex)
    taken = rf"{parent} \text{{ where }} {condition}" if tex else f"{parent} where {condition}"
    return f"{name(among)} = {taken}" if among.name else taken


def _rows(population: Population, *, tex: bool) -> list[str]:
    scope, among, statements = population._scope, population._among, stated(population)
    show = printing.latex if tex else printing.text
    rows = [nesting(a, scope, tex=tex) for a in _lineage(among) if a.name or a is among]
    rows += [show(statement, scope, among=among) for statement in statements[:_MOST_LISTED]]
    if (more := len(statements) - _MOST_LISTED) > 0:
        rows.append(rf"\text{{and {more} more}}" if tex else f"and {more} more")
    return rows


def population_text(population: Population) -> str:
    name = f" {printing.name_text(canonical(population.name))}" if population.name else ""
    rows = _rows(population, tex=False)
    return "\n  ".join([f"Population{name}{':' if rows else ' with no facts'}", *rows])


def population_latex(population: Population, environment: str) -> str:
    rows = " \\\\\n".join(f"&{row}" for row in _rows(population, tex=True))
    return f"\\begin{{{environment}}}\n{rows}\n\\end{{{environment}}}"


def fact_blocks(population: Population, statements: list[Proposition]) -> list[Block]:
    """Statements that follow one another as one display, and each table of counts as a table."""
    scope, blocks = population._scope, list[Block]()
    for is_table, run in groupby(statements, lambda s: isinstance(s, Counts) and not s.given):
        if is_table:
            blocks += [Tabular(_grid(table), scope) for table in run if isinstance(table, Counts)]
        else:
            blocks.append(Listing(tuple(Chain(s, among=population._among) for s in run), scope))
    return blocks


def _grid(table: Counts) -> Grid:
    entries = dict(
        zip(dict(table.cells), _counts([entry for _, entry in table.cells]), strict=True)
    )
    if len(table.variables) == 2:
        down, across = table.variables
        rows, columns = map(_in_order, zip(*entries, strict=True))
        body = [[_heading(down, r), *[entries.get((r, c), 0) for c in columns]] for r in rows]
        return Grid(["", *[_heading(across, column) for column in columns]], body)
    whole = all(isinstance(n, ex.Number) and isinstance(n.value, int) for n in entries.values())
    whole = whole and list(entries.values()) != [ex.ONE]
    body = [[*map(_cell, table.variables, values), entry] for values, entry in entries.items()]
    return Grid([*table.variables, "count" if whole else "probability"], body, len(table.variables))


def _in_order(values: tuple[Any, ...]) -> list[ex.Value]:
    """Words as they come, but numbers in order, and so an event after its opposite."""
    are_numbers = all(isinstance(value, int | Fraction) for value in values)
    return list(dict.fromkeys(sorted(values) if are_numbers else values))


def _counts(entries: list[Expr]) -> list[Expr]:
    """Shares written over their total, as a table with symbols has them, as the counts again."""
    written = [(getattr(entry, "written", None) or "").partition("/") for entry in entries]
    if len({total for *_, total in written}) > 1 or not written[0][2]:
        return entries
    return [ex.Number(int(count)) for count, *_ in written]


def _heading(variable: Node, value: ex.Value) -> Node:
    if isinstance(variable, ev.Event):
        return variable if value else ev.Not(variable)
    return ev.Compare("=", as_variable(variable), ex.literal(value))


def _cell(variable: Node, value: ex.Value) -> Any:
    return ("yes" if value else "no") if isinstance(variable, ev.Event) else value
