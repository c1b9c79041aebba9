"""The lines of a worksheet that ask something, and the result of a line."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from exactprob import printing
from exactprob.api import fact_lists, table_layout
from exactprob.api.population import Population, context_of, population_in
from exactprob.api.query_context import QueryContext
from exactprob.api.verdicts_and_bounds import Bounds, Verdict
from exactprob.errors import InvalidVariable, ParseError, Place, Undetermined, Unmentioned
from exactprob.inference import worlds
from exactprob.inference.finite.grids import laid_out
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import Fact, defined_by
from exactprob.model.node import Expr, Node
from exactprob.model.scope import did_you_mean
from exactprob.model.statements import Independent
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import Block, Display, Heading, Paragraph, Sentence, Tabular
from exactprob.printing.chain_layout import Chain
from exactprob.printing.records import symbol_names, sympy_string
from exactprob.worksheet import naming
from exactprob.worksheet.sheet import Sheet

Record = dict[str, Any]


@dataclass(frozen=True)
class Result:
    """`blocks` print it, and `record` is its entry in the JSON list named `kind`.

    `outcome` is what the same question gives in Python: a Derivation, an Undetermined, Bounds,
    a Verdict or a Report. A line that starts a section has a `heading`.
    """

    kind: str | None
    place: Place
    blocks: tuple[Block, ...]
    record: Record = field(default_factory=dict)
    outcome: Any = None
    heading: Heading | None = None


Question = Callable[[Sheet, Line], Result]


def posed(sheet: Sheet, line: Line, how: str) -> tuple[Population, Any, list[Block]]:
    """The question of a line, the population under its `when`, and the words that say so."""
    context = sheet.context
    asked, *provisos = line.split(r"\s+when\s+")
    facts, scope = [], context.scope
    for part in [part for proviso in provisos for part in proviso.split(r",(?=[^,]*[=<>≤≥])")]:
        statement = sheet.read("statement", part, scope)
        scope = scope.meeting(statement)
        facts += [Fact(each, context.among, part.place) for each in ev.conjuncts(statement)]
    node = sheet.read(how, asked, scope)
    if not facts:
        return population_in(context), node, []
    values = {defined_by(fact.statement): fact for fact in facts}
    used = {*context.scope.names, *scope.meeting(node).needed_by(node)}
    for name, fact in values.items():
        if name and name not in used:
            raise InvalidVariable(
                f"Neither the facts nor the question have a parameter {name}."
                f"{did_you_mean(name, used)}",
                place=fact.place,
            )
    world = replace(context.world, scope=scope)
    world = worlds.extended(world, [fact for fact in facts if not defined_by(fact.statement)])
    numbers = {name: fact.statement.children[1] for name, fact in values.items() if name}
    context = context.with_world(worlds.with_values(world, numbers))  # type: ignore[arg-type]
    said = sentence(context, "When {}:", *[fact.statement for fact in facts])
    return population_in(context), node, [said]


def sentence(context: QueryContext, pattern: str, *formulas: Node) -> Sentence:
    """`pattern`, with the formulas listed in the place of its {}."""
    before, _, after = pattern.partition("{}")
    listed = [part for formula in formulas for part in (", ", *_in_words(formula))][1:]
    return Sentence((before, *listed, after), context.scope, context.among)


def _in_words(formula: Node) -> list[str | Node]:
    if not isinstance(formula, Independent) or formula.given:
        return [formula]
    if any(isinstance(block, ev.And | ev.Or) for block in formula.blocks):
        return [formula]
    *rest, last = formula.blocks
    listed = [part for block in rest for part in (", ", block)][1:]
    return [*listed, " and ", last, " are independent"]


def _result(
    kind: str, sheet: Sheet, line: Line, blocks: list[Block], record: Record, outcome: object
) -> Result:
    asked = {"question": line.text, "line": line.place.line, "population": sheet.population.name}
    return Result(kind, line.place, tuple(blocks), asked | record, outcome)


def find(sheet: Sheet, line: Line) -> Result:
    line, name = naming.named(line)
    if name and f"{name}Exact" in sheet.named:
        raise InvalidVariable(f"An answer above is already named {name}. Choose another name.")
    population, node, blocks = posed(sheet, line, "term")
    outcome: Any
    try:
        outcome = sheet.derive(population, node)
    except Unmentioned:
        raise
    except Undetermined as error:
        if name:
            raise
        outcome = error
        blocks += _undetermined(context_of(population), node, error)
        record = {"value": None, **_ends(error.bounds), "missing": list(error.missing)}
    else:
        blocks.append(outcome)
        record = {
            "value": sympy_string(outcome.value),
            "symbols": symbol_names(outcome.value),
            "conditions": [sympy_string(condition) for condition in outcome.conditions],
            "working": str(outcome),
            "worked": outcome.worked,
        }
        if name:
            sheet.named |= (macros := naming.macros(name, outcome.value))
            record["macros"] = {macro: naming.latex(value) for macro, value in macros.items()}
    return _result("answers", sheet, line, blocks, record, outcome)


def _ends(bounds: Bounds[Population] | None) -> Record:
    low, high = bounds or (None, None)
    return {
        "low": sympy_string(low),
        "high": sympy_string(high),
        "sharp": None if bounds is None else bounds.sharp,
        "symbols": symbol_names(low, high),
    }


def _undetermined(context: QueryContext, node: Expr, error: Undetermined) -> list[Block]:
    if error.bounds is None:
        return [Paragraph(error.message)]
    return [
        sentence(context, "The facts do not determine {}. They only bound it:", node),
        _between(context, node, error.bounds),
        *_sharpness(error.bounds),
        *([Paragraph("\n".join(error.advice))] if error.advice else []),
    ]


def _sharpness(bounds: Bounds[Population]) -> list[Block]:
    return [] if bounds.sharp else [Paragraph("These bounds hold, but closer ones may hold too.")]


def _between(context: QueryContext, node: Expr, bounds: Bounds[Population]) -> Display:
    extent = bounds._extent
    low, high = (printing.rendering.as_node(end) for end in (extent.low, extent.high))
    assert isinstance(low, Expr) and isinstance(high, Expr)
    below, above = bounds._attained
    both = (
        ev.Compare("<=" if below else "<", low, node),
        ev.Compare("<=" if above else "<", node, high),
    )
    statement = ev.Compare("=", node, low) if low == high else ev.And(both)
    return Display(Chain(statement, among=context.among), context.scope)


def bounded(population: Population, node: Expr, found: Bounds[Population]) -> list[Block]:
    """The bounds, and an example at each end."""
    blocks = [_between(context_of(population), node, found), *_sharpness(found)]
    if found.low != found.high:
        blocks += witness("The lower bound is reached here:", found.at_low, population, node)
        blocks += witness("The upper bound is reached here:", found.at_high, population, node)
    return blocks


def bounds(sheet: Sheet, line: Line) -> Result:
    population, node, blocks = posed(sheet, line, "term")
    found = population.bounds(node)
    blocks += bounded(population, node, found)
    return _result("bounds", sheet, line, blocks, _ends(found), found)


def witness(words: str, found: Population | None, asked: Population, node: Node) -> list[Block]:
    """The facts of `found`, without those on names that have no bearing on `node`."""
    if found is None:
        return []
    example, engine = context_of(found), context_of(asked).engine
    names = {*example.scope.needed_by(node), *_names(node)}
    names |= example.engine.lower(node, example.among).mentions
    names = names.union(*[_names(premise.statement) for premise in engine.about(names)])
    facts = [fact for fact in example.world.facts if _names(fact.statement) <= names]
    statements = [fact.seen_from(example.among) for fact in facts]
    return [Paragraph(words), *fact_lists.fact_blocks(example, statements)] if facts else []


def _names(statement: Node) -> frozenset[str]:
    return statement.mentions | statement.parameters


def _judged(verdict: Verdict[Population]) -> Record:
    conditions = [sympy_string(condition) for condition in verdict.conditions]
    return {"status": verdict.status, "reason": verdict.reason, "conditions": conditions}


_STATUS = {
    "always": "The claim that {} follows from the facts.",
    "never": "The claim that {} is false.",
    "sometimes": "The claim that {} may hold or fail: the facts do not settle it.",
    "undecided": "The claim that {} was not decided.",
}


def decide(sheet: Sheet, line: Line) -> Result:
    population, node, blocks = posed(sheet, line, "claim")
    verdict = population.decide(node)
    blocks += [sentence(context_of(population), _STATUS[verdict.status], node), verdict._sentence]
    if verdict.status == "sometimes":
        blocks += witness("It holds here:", verdict.example, population, node)
        blocks += witness("It fails here:", verdict.counterexample, population, node)
    return _result("verdicts", sheet, line, blocks, _judged(verdict), verdict)


def validate(sheet: Sheet, line: Line) -> Result:
    verdict = sheet.population.validate(sheet.read("variable", line))
    return _result("verdicts", sheet, line, [Paragraph(verdict.reason)], _judged(verdict), verdict)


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
    return _result("tables", sheet, line, [Tabular(grid, context.scope)], record, grid)


def distribution(sheet: Sheet, line: Line) -> Result:
    population, (nodes, given) = sheet.population, sheet.read("names", line)
    law = population.distribution(list(nodes), list(given))
    return _result("distributions", sheet, line, [law], {"text": str(law)}, law)


def check(sheet: Sheet, line: Line) -> Result:
    from exactprob.api.graded_working import Report
    from exactprob.checking import grade

    context = sheet.context
    chains = context.reader.chains(line.text, line.place)
    report = Report(context, population_in, grade(chains, context.engine, context.among))
    return _result("checks", sheet, line, [report], report.json(), report)


QUESTIONS: dict[str, Question] = {
    "find": find,
    "bounds": bounds,
    "decide": decide,
    "validate": validate,
    "table": table,
    "census": census,
    "distribution": distribution,
    "check": check,
}
