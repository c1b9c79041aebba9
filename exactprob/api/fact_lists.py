"""Lists a population's definitions and facts, as text, LaTeX or blocks of a page."""

from collections.abc import Container, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from typing import Any

from exactprob import printing
from exactprob.api.embedded_text import as_variable
from exactprob.api.query_context import QueryContext
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import CausalGraph
from exactprob.model.names import canonical
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.scope import Declaration, Scope
from exactprob.model.statements import Counts, Follows, Possible
from exactprob.model.terms import Among
from exactprob.printing.blocks import SUPPOSING, Block, Facts, Paragraph, Tabular
from exactprob.printing.tabular import Grid

MOST_LISTED = 40


def ranges_and_definitions(scope: Scope) -> list[Declaration]:
    return [d for d in scope.names.values() if d.kind != "sequence" and (d.values or d.definition)]


def stated(context: QueryContext) -> list[Proposition]:
    """The ranges, facts and definitions, as they read in this population.

    A definition comes after the facts on its parts, but before any that use it.
    """
    declared = ranges_and_definitions(context.scope)
    waiting = {d.name: d for d in declared if d.definition is not None}
    found: list[Proposition] = [d for d in declared if d.definition is None]

    def define(names: Container[str]) -> None:
        for name in [name for name in waiting if name in names]:
            if declaration := waiting.pop(name, None):
                define(declaration.mentions | declaration.parameters)
                found.append(declaration)

    for fact in context.world.facts:
        if not _only_from_where(fact.statement, context):
            define(fact.statement.mentions | fact.statement.parameters)
            found.append(fact.seen_from(context.among))
    define(set(waiting))
    return found


def as_lines(context: QueryContext) -> list[str]:
    """Worksheet lines that set up this population."""
    scope, current = context.scope, None
    lines = list(_kinds(context))
    defined = {d.name: d for d in ranges_and_definitions(scope)}

    def define(names: Container[str]) -> None:
        for name in [name for name in defined if name in names]:
            if declaration := defined.pop(name, None):
                define(declaration.mentions)
                lines.append(printing.text(declaration, scope))

    for fact in context.world.facts:
        define(fact.statement.mentions)
        if fact.among != current and fact.among.name:
            current = fact.among
            lines.append(f"population {current.name}")
        taken = [among for among in scope.populations.values() if among.parent]
        made = [among for among in taken if fact.statement == Possible(among.condition)]
        for current in made:
            assert current.parent is not None
            condition = printing.text(current.condition, scope)
            lines.append(f"population {current.name} = {current.parent.name} where {condition}")
        if not made:
            lines.append(printing.text(fact.statement, scope, among=fact.among))
    define(set(defined))
    if context.among.name and context.among != current:
        lines.append(f"population {context.among.name}")
    return lines


def _kinds(context: QueryContext) -> Iterator[str]:
    """Declares the names that the facts alone could make out to be of another kind."""
    facts = [fact.statement for fact in context.world.facts]
    with_law = {name for x in facts if isinstance(x, Follows) for name in x.variable.mentions}
    tabled = {name for x in facts if isinstance(x, Counts | CausalGraph) for name in x.mentions}
    for name, known in context.scope.names.items():
        if known.kind == "event" and name in tabled:
            yield printing.text(Declaration(name, "event"))
        elif known.kind == "variable" and not (
            known.values or known.definition or name in with_law
        ):
            yield f"{printing.name_text(name)} := Variable()"


def _only_from_where(statement: Proposition, context: QueryContext) -> bool:
    chain = _lineage(context.among)
    return isinstance(statement, Possible) and any(statement.event == a.condition for a in chain)


def _lineage(among: Among) -> list[Among]:
    return [*_lineage(among.parent), among] if among.parent else []


def nesting(among: Among, scope: Scope, *, tex: bool) -> str:
    """How a population is named and taken from its parent."""

    def name(population: Among) -> str:
        word = canonical(population.name or "Omega")
        return printing.name_latex(word) if tex else printing.name_text(word)

    if among.parent is None:
        return name(among)
    condition = (printing.latex if tex else printing.text)(among.condition, scope)
    above = among.parent
    parent = name(above) if above.name or not above.parent else nesting(above, scope, tex=tex)
    taken = rf"{parent} \text{{ where }} {condition}" if tex else f"{parent} where {condition}"
    return f"{name(among)} = {taken}" if among.name else taken


def _rows(context: QueryContext, *, tex: bool) -> list[str]:
    scope, among, statements = context.scope, context.among, stated(context)
    show = printing.latex if tex else printing.text
    rows = [nesting(a, scope, tex=tex) for a in _lineage(among) if a.name or a is among]
    rows += [show(statement, scope, among=among) for statement in statements[:MOST_LISTED]]
    if (more := len(statements) - MOST_LISTED) > 0:
        rows.append(rf"\text{{and {more} more}}" if tex else f"and {more} more")
    return rows


def population_text(context: QueryContext) -> str:
    name = f" {printing.name_text(canonical(context.among.name))}" if context.among.name else ""
    rows = _rows(context, tex=False)
    return "\n  ".join([f"Population{name}{':' if rows else ' with no facts'}", *rows])


def population_latex(context: QueryContext, environment: str) -> str:
    rows = " \\\\\n".join(f"&{row}" for row in _rows(context, tex=True))
    return f"\\begin{{{environment}}}\n{rows}\n\\end{{{environment}}}"


def fact_blocks(
    context: QueryContext, statements: list[Proposition], *, opening: str = SUPPOSING
) -> list[Block]:
    """Statements that follow one another as one block, and each table of counts as a table."""
    scope, blocks = context.scope, list[Block]()
    for is_table, run in groupby(statements, lambda s: isinstance(s, Counts) and not s.given):
        if is_table:
            blocks += [Tabular(_grid(table), scope) for table in run if isinstance(table, Counts)]
        else:
            blocks.append(Facts(tuple(run), scope, context.among, opening))
    return blocks


def example_blocks(words: str, context: QueryContext, statements: list[Proposition]) -> list[Block]:
    """The facts of an example, which are not supposed, after the `words` that lead up to them."""
    first, *rest = fact_blocks(context, statements, opening="")
    if isinstance(first, Facts):
        return [replace(first, lead=words), *rest]
    return [Paragraph(words), first, *rest]


def _grid(table: Counts) -> Grid:
    counts = _counts([entry for _, entry in table.cells])
    entries = dict(zip(dict(table.cells), counts, strict=True))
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
    if isinstance(variable, Proposition):
        return variable if value else ev.Not(variable)
    return ev.Compare("=", as_variable(variable), ex.literal(value))


def _cell(variable: Node, value: ex.Value) -> Any:
    return ("yes" if value else "no") if isinstance(variable, Proposition) else value
