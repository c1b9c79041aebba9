"""The lines of a worksheet that ask something."""

import re
from dataclasses import replace
from typing import Any

from exactprob import printing
from exactprob.api import table_layout
from exactprob.api.derivation import Derivation, Finding
from exactprob.api.distribution import Distribution
from exactprob.api.population import context_of, population_in
from exactprob.api.query_context import QueryContext
from exactprob.errors import InvalidVariable, ParseError, Undetermined, Unmentioned
from exactprob.inference.finite.grids import laid_out
from exactprob.model import expressions as ex
from exactprob.model.statements import Follows
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import Block, Display, Sentence, Tabular, TextOnly
from exactprob.printing.chain_layout import Chain
from exactprob.printing.records import symbol_names, sympy_string
from exactprob.worksheet import claim_lines, naming
from exactprob.worksheet.posing import posed, routed
from exactprob.worksheet.results import Question, Result, result_of
from exactprob.worksheet.sheet import Sheet


def find(sheet: Sheet, line: Line) -> Result:
    line, name = naming.named(line)
    if name and f"{name}Exact" in sheet.named:
        raise InvalidVariable(f"An answer above is already named {name}. Choose another name.")
    line, by = routed(sheet, line)
    population, node, blocks = posed(sheet, line, "term")
    outcome: Any
    try:
        outcome = sheet.derive(population, node, by)
    except Unmentioned:
        raise
    except Undetermined as error:
        if name:
            raise
        outcome = error
        blocks += claim_lines.undetermined(context_of(population), node, error)
        record = {"value": None, **claim_lines.ends(error.bounds), "missing": list(error.missing)}
        record |= {} if error.formula is None else {"formula": str(error.formula)}
    else:
        blocks.append(outcome)
        record = {
            "value": sympy_string(outcome.value),
            "symbols": symbol_names(outcome.value),
            "conditions": [sympy_string(condition) for condition in outcome.conditions],
            "working": str(outcome),
            "worked": outcome.worked,
            "verified": outcome.verify(),
        }
        if name:
            sheet.named |= (macros := naming.macros(name, outcome.value))
            record["macros"] = {macro: naming.latex(value) for macro, value in macros.items()}
    return result_of("answers", sheet, line, blocks, record, outcome)


def table(sheet: Sheet, line: Line) -> Result:
    nodes, given = sheet.read("names", line)
    context, nodes, given = sheet.context.listing(nodes, list(given))
    laid = laid_out(context.engine, context.among, nodes, given, margins=True)
    return _tabled(sheet, context, line, table_layout.grid_of(laid))


def census(sheet: Sheet, line: Line) -> Result:
    names, *sizes = line.split(r",?\s+size\s*=?\s*")
    size = sheet.read("term", sizes[0]) if len(sizes) == 1 else None
    if not (isinstance(size, ex.Number) and isinstance(size.value, int)):
        raise ParseError("Say how many to count, as in: census A, D size 1000", place=line.place)
    context, nodes, _ = sheet.context.listing(sheet.read("names", names)[0], None)
    return _tabled(sheet, context, line, table_layout.census_grid(context, nodes, size.value))


def _tabled(sheet: Sheet, context: QueryContext, line: Line, grid: printing.tabular.Grid) -> Result:
    def cell(entry: Any) -> str | None:
        exact = hasattr(entry, "free_symbols")
        return sympy_string(entry) if exact else printing.text(entry, context.scope)

    header, *rows = grid.cells(str, cell)  # type: ignore[arg-type]
    record = {"header": header, "rows": rows}
    return result_of("tables", sheet, line, [Tabular(grid, context.scope)], record, grid)


def distribution(sheet: Sheet, line: Line) -> Result:
    line, by = routed(sheet, line)
    population, (nodes, given) = sheet.population, sheet.read("names", line)
    law = population.distribution(list(nodes), list(given), by=by)
    sheet.explain(law)
    blocks: list[Block] = _after_working(law, law.working) if law.working else [law]
    return result_of("distributions", sheet, line, blocks, law.json(), law)


def _after_working(law: Distribution, working: Derivation) -> list[Block]:
    """The working, and whatever of the law it has not just said."""
    rest: list[Block] = []
    shown = [working.question._node, *[step.before._node for step in working.steps]]
    for block in law._blocks():
        if not (isinstance(block, Display) and isinstance(block.chain, Chain)):
            rest.append(block)
        elif block.chain.first not in shown:
            rest.append(replace(block, chain=replace(block.chain, end=".")))
    rest = [Sentence(["That is,"]), *rest] if rest else []
    is_named = isinstance(working.question._node, Follows)
    if is_named and not any(isinstance(block, Tabular) for block in rest):
        rest = [TextOnly(block) for block in rest]
    return [Finding(working), *rest]


def check(sheet: Sheet, line: Line) -> Result:
    from exactprob.api.graded_working import Report
    from exactprob.checking import grade

    context = sheet.context
    with sheet.spelt_out(line) as spelt:
        chains = context.reader.chains(spelt.text, line.place)
    report = Report(context, population_in, grade(chains, context.engine, context.among))
    return result_of("checks", sheet, line, [report], report.json(), report)


def adjust(sheet: Sheet, line: Line) -> Result:
    sides = [re.sub(r"^{(.*)}$", r"\1", side.text) for side in line.split(r"->|→|\\to\b")]
    if len(sides) != 2 or not all(sides):
        raise ParseError("Name the causes and then the effects, as in: adjust X -> Y")
    found = sheet.population.adjust(*sides)
    return result_of("adjustments", sheet, line, [found], found.json(), found)


def independences(sheet: Sheet, line: Line) -> Result:
    if line.text:
        raise ParseError("`independences` stands alone on its line. To ask about one, use decide.")
    found, scope = sheet.population.independences(), sheet.context.scope
    words = "these independences:" if found else "no independence of two observed names."
    shown = [Display(tuple(Chain(each._node) for each in found), scope)] if found else []
    blocks, record = [Sentence(["The graph implies ", words]), *shown], [*map(str, found)]
    return result_of("independences", sheet, line, [*blocks], {"statements": record}, found)


def explain(sheet: Sheet, line: Line) -> Result:
    if not (why := sheet.classifiers and sheet.classifiers.explained(line, sheet.read)):
        raise ParseError(
            "Give one condition, as in: explain clf.predictive_parity assuming clf.equalized_odds",
            "Name its classifier above: clf := Classifier(group=A, outcome=Y, prediction=H)",
        )
    record = {"condition": sympy_string(why.condition), "working": str(why)}
    return result_of("explanations", sheet, line, [why], record, why)


QUESTIONS: dict[str, Question] = {
    "find": find,
    "bounds": claim_lines.bounds,
    "decide": claim_lines.decide,
    "prove": claim_lines.prove,
    "validate": claim_lines.validate,
    "table": table,
    "census": census,
    "distribution": distribution,
    "check": check,
    "adjust": adjust,
    "independences": independences,
    "explain": explain,
}
