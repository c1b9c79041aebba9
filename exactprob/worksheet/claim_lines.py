"""The lines of a worksheet that ask for a verdict or for bounds."""

from exactprob import printing
from exactprob.api import fact_lists
from exactprob.api.population import Population, context_of
from exactprob.api.query_context import QueryContext
from exactprob.api.verdicts_and_bounds import Bounds, Verdict
from exactprob.errors import Undetermined
from exactprob.model import events as ev
from exactprob.model.node import Expr, Node
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import Block, Display, Paragraph
from exactprob.printing.chain_layout import Chain
from exactprob.printing.records import symbol_names, sympy_string
from exactprob.worksheet.posing import posed, routed, sentence
from exactprob.worksheet.results import Record, Result, result_of
from exactprob.worksheet.sheet import Sheet


def ends(bounds: Bounds[Population] | None) -> Record:
    low, high = bounds or (None, None)
    return {
        "low": sympy_string(low),
        "high": sympy_string(high),
        "sharp": None if bounds is None else bounds.sharp,
        "symbols": symbol_names(low, high),
    }


def undetermined(context: QueryContext, node: Expr, error: Undetermined) -> list[Block]:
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
    return result_of("bounds", sheet, line, blocks, ends(found), found)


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
    line, by = routed(sheet, line)
    population, node, blocks = posed(sheet, line, "claim")
    verdict = population.decide(node, by=by)
    blocks += [sentence(context_of(population), _STATUS[verdict.status], node), verdict._sentence]
    if verdict.proof:
        blocks[-1] = verdict.proof
    if verdict.status == "sometimes":
        blocks += witness("It holds here:", verdict.example, population, node)
        blocks += witness("It fails here:", verdict.counterexample, population, node)
    return result_of("verdicts", sheet, line, blocks, _judged(verdict), verdict)


def prove(sheet: Sheet, line: Line) -> Result:
    return decide(sheet, line)


def validate(sheet: Sheet, line: Line) -> Result:
    verdict = sheet.population.validate(sheet.read("variable", line))
    return result_of(
        "verdicts", sheet, line, [Paragraph(verdict.reason)], _judged(verdict), verdict
    )
