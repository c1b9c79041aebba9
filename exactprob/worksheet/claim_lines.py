"""The lines of a worksheet that ask for a verdict or for bounds."""

import itertools
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from exactprob.api import fact_lists
from exactprob.api.handles import wrap
from exactprob.api.population import Population, context_of
from exactprob.api.query_context import QueryContext
from exactprob.api.verdicts_and_bounds import Bounds, Verdict
from exactprob.derivation.writing import formula, has_decimals, number
from exactprob.errors import ExactProbError, Undecided, Undetermined
from exactprob.inference.attempts import attempt
from exactprob.inference.partial.refusals import SOMETIMES
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import is_causal
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.statements import Counts, Independent
from exactprob.model.terms import Probability
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import Block, Display, Paragraph, Sentence, TextOnly, page
from exactprob.printing.chain_layout import Chain
from exactprob.printing.records import symbol_names, sympy_string
from exactprob.worksheet.posing import posed, routed, sentence
from exactprob.worksheet.results import Record, Result, result_of
from exactprob.worksheet.sheet import Sheet

if TYPE_CHECKING:
    from exactprob.api.derivation import Derivation

_MOST_NEEDS = 12
_SHOWN = "We show that {}."
_FAILS = "For example, it fails"
_NO_PROOF = "No short proof by hand was found, so this rests on an exact calculation."


def ends(bounds: Bounds[Population] | None) -> Record:
    low, high = bounds or (None, None)
    return {
        "low": sympy_string(low),
        "high": sympy_string(high),
        "sharp": None if bounds is None else bounds.sharp,
        "symbols": symbol_names(low, high),
    }


def undetermined(context: QueryContext, node: Expr, error: Undetermined) -> list[Block]:
    """An effect that the graph identifies has its formula first, as that is what was asked for."""
    if error.formula is not None:
        return _identified(context, node, error)
    if error.bounds is None:
        typeset = sentence(context, "The facts do not determine {}.", node)
        return [TextOnly(Paragraph(error.message), typeset)]
    return [
        sentence(context, "The facts do not determine {}. They only bound it:", node),
        Display(Chain(_between(node, error.bounds), among=context.among), context.scope),
        *_sharpness(error.bounds),
        *([TextOnly(Paragraph("\n".join(error.advice)))] if error.advice else []),
    ]


def _identified(context: QueryContext, node: Expr, error: Undetermined) -> list[Block]:
    same = ev.Compare("=", node, error.formula._node)
    blocks: list[Block] = [
        Paragraph(f"By {error.method},"),
        Display(Chain(same, among=context.among, end="."), context.scope),
    ]
    if (bounds := error.bounds) is None or (tuple(bounds) == (0, 1) and type(node) is Probability):
        blocks.append(Paragraph("The facts do not give that a value."))
    else:
        blocks.append(sentence(context, "The facts only bound it: {}.", _between(node, bounds)))
        blocks += _sharpness(bounds)
    needs = ["It needs these:", *error.missing] if error.missing[_MOST_NEEDS:] == () else []
    lines = [*error.advice[1:-1], *needs] if needs else error.advice[1:]
    return [*blocks, TextOnly(Paragraph("\n".join(lines)))]


def _sharpness(bounds: Bounds[Population]) -> list[Block]:
    return [] if bounds.sharp else [Paragraph("These bounds hold, but closer ones may hold too.")]


def _between(node: Expr, bounds: Bounds[Population], *, strictly: bool = True) -> Proposition:
    low, high = bounds._written
    below, above = (
        is_attained or not (strictly or end.is_infinite)
        for is_attained, end in zip(bounds._attained, bounds, strict=True)
    )
    both = (
        ev.Compare("<=" if below else "<", low, node),
        ev.Compare("<=" if above else "<", node, high),
    )
    return ev.Compare("=", node, low) if low == high else ev.And(both)


def bounded(population: Population, node: Expr, found: Bounds[Population]) -> list[Block]:
    """The bounds, and an example at each end."""
    proof = found.proof if found.proof and found.proof.steps[1:] else None
    words = _SHOWN if proof else "The facts give {}."
    claim = _between(node, found, strictly=proof is None)
    blocks: list[Block] = [sentence(context_of(population), words, claim)]
    blocks += [*filter(None, [proof]), *_sharpness(found)]
    if found.low != found.high:
        each = zip(
            ("lower", "upper"), found, found._attained, (found.at_low, found.at_high), strict=True
        )
        for word, end, is_attained, example in each:
            blocks += witness(f"The {word} bound is reached", example, population, node)
            if proof and not is_attained and not end.is_infinite:
                blocks.append(Paragraph(f"The {word} bound is approached, but never reached."))
    return blocks


def bounds(sheet: Sheet, line: Line) -> Result:
    population, node, blocks = posed(sheet, line, "term")
    found = population.bounds(node)
    blocks += bounded(population, node, found)
    return result_of("bounds", sheet, line, blocks, ends(found) | _argued(found.proof), found)


def witness(words: str, found: Population | None, asked: Population, node: Node) -> list[Block]:
    """The facts of `found`, without those on names that have no bearing on `node`."""
    if found is None:
        return []
    example, engine = context_of(found), context_of(asked).engine
    names = {*example.scope.needed_by(node), *_names(node)}
    names |= example.engine.lower(node, example.among).mentions
    names.update(example.scope.needed_by(example.scope.graph or ev.ALWAYS))
    names = names.union(*[_names(premise.statement) for premise in engine.about(names)])
    facts = [fact for fact in example.world.facts if _names(fact.statement) <= names]
    facts = [fact for fact in facts if fact.statement != engine.scope.graph]
    decimal = has_decimals(fact.statement for fact in context_of(asked).world.facts)
    statements = [_in_full(fact.seen_from(example.among), decimal) for fact in facts]
    if not statements:
        return []
    how = "with these probabilities:" if isinstance(statements[0], Counts) else "in this case:"
    return fact_lists.example_blocks(f"{words} {how}", example, statements)


def _in_full(statement: Proposition, decimal: bool) -> Proposition:
    """A table of two events has all four cells, and any table has decimals if the facts do."""
    if not isinstance(statement, Counts):
        return statement
    is_square = [type(each) for each in statement.variables] == [ev.Event, ev.Event]
    cells: dict[Any, Expr] = (
        dict.fromkeys(itertools.product((0, 1), repeat=2), ex.ZERO) if is_square else {}
    )
    for values, entry in statement.cells:
        cells[values] = (
            number(entry.value, True) if decimal and isinstance(entry, ex.Number) else entry
        )
    return replace(statement, cells=tuple(cells.items()))


def _names(statement: Node) -> frozenset[str]:
    return statement.mentions | statement.parameters


def _judged(verdict: Verdict[Population]) -> Record:
    conditions = [sympy_string(condition) for condition in verdict.conditions]
    return {"status": verdict.status, "reason": verdict.reason, "conditions": conditions}


_STATUS = {
    "always": "The claim that {} follows from the facts.",
    "never": "The claim that {} is false.",
    "sometimes": "The claim that {} is false in general, though it can hold.",
    "undecided": "The claim that {} was not decided.",
}


def _argued(proof: "Derivation | None") -> Record:
    is_verified = proof is not None and proof.verify()
    return {"proof": proof and str(proof), "worked": proof is not None, "verified": is_verified}


def _argument(node: Proposition, verdict: Verdict[Population]) -> "Derivation | None":
    """The proof, or that of the claim's failure in the counterexample, if no path shows that."""
    if verdict.status != "sometimes" or _open_path(node, verdict) or not verdict.counterexample:
        return verdict.proof
    if _is_structural(verdict.counterexample):
        return None
    with attempt(ExactProbError):
        there = verdict.counterexample.decide(wrap(node, verdict._context.scope.names))
        return there.proof if there.status == "never" else None
    return None


def _is_structural(example: Population) -> bool:
    """Working from tables of potential outcomes is long, where a reader need only add rows."""
    facts = context_of(example).world.facts
    return any(isinstance(f.statement, Counts) and is_causal(f.statement) for f in facts)


def _counterexample(
    population: Population, node: Node, verdict: Verdict[Population]
) -> list[Block]:
    """Its table, and the values by which it has each stated independence of two events."""
    there, met, context = verdict.counterexample, list[str | Node](), context_of(population)
    if there is None:
        return []
    for premise in context.engine.about(node.mentions):
        match premise.statement:
            case Independent(blocks=(Proposition() as a, Proposition() as b), given=()):
                both, each = Probability(ev.all_of(a, b)), ex.Mul((Probability(a), Probability(b)))
                with attempt(ExactProbError):
                    value = formula(context_of(there).engine.solve(both).value, False)
                    met += ["; ", both, " and ", each, " are both ", value]
    said = [Sentence(["The assumptions hold: ", *met[1:], "."], context.scope)] if met else []
    if _is_structural(there):
        said += _values_in(there, node)
    return [*witness(_FAILS, there, population, node), *said]


def _values_in(example: Population, claim: Node) -> list[Sentence]:
    context, parts = context_of(example), list[str | Node]()
    sides = [side for side in claim.children if isinstance(side, Expr) and side.mentions]
    for side in sides if isinstance(claim, ev.Compare) else ():
        with attempt(ExactProbError):
            parts += [" and ", ev.Compare("=", side, formula(context.answer(side).value, False))]
    return [Sentence(["There, ", *parts[1:], "."], context.scope)] if parts else []


def judged(population: Population, node: Proposition, verdict: Verdict[Population]) -> list[Block]:
    """For a key: the proof, an open path, a worked counterexample, or else the reason."""
    opened, argument = _open_path(node, verdict), _argument(node, verdict)
    needs_example = verdict.status == "sometimes" and not opened
    shown = _counterexample(population, node, verdict) if needs_example else []
    return [*opened, *shown, *filter(None, [argument])] or [_reason(verdict)]


def _reason(verdict: Verdict[Population]) -> Block:
    """It is not typeset where its words still hold some of the plain notation."""
    words = " ".join(part for part in verdict._sentence.parts if isinstance(part, str))
    is_raw = verdict.status == "undecided" or re.search(r"[\[=]|\w\(", words)
    return TextOnly(verdict._sentence) if is_raw else verdict._sentence


def _open_path(claim: Node, verdict: Verdict[Population]) -> list[Block]:
    scope, among = verdict._context.scope, verdict._context.among
    if scope.graph is None or verdict.status == "always":
        return []
    from exactprob.derivation.separations import argument

    return [Sentence(parts, scope)] if (parts := argument(claim, scope, among)) else []


def _grounds(
    population: Population, node: Node, verdict: Verdict[Population], argument: "Derivation | None"
) -> list[Block]:
    opened = _open_path(node, verdict)
    if verdict.status != "sometimes":
        return [*opened, argument or _reason(verdict)]
    if opened and not verdict.conditions:
        return opened
    reason = _reason(verdict) if verdict.conditions else TextOnly(verdict._sentence)
    return [
        *[reason] * (verdict.reason != SOMETIMES),
        *_counterexample(population, node, verdict),
        *filter(None, [argument]),
        *map(TextOnly, witness("It holds", verdict.example, population, node)),
    ]


def decide(sheet: Sheet, line: Line) -> Result:
    """For `prove` too, where anything other than "always" is an error."""
    line, by = routed(sheet, line)
    population, node, blocks = posed(sheet, line, "claim")
    verdict = replace(population.decide(node, by=by), _above=sheet.derived)
    argument, is_demanded = _argument(node, verdict), line.keyword == "prove"
    words = _SHOWN if verdict.proof and verdict else _STATUS[verdict.status]
    blocks += [
        sentence(context_of(population), words, node),
        *_grounds(population, node, verdict, argument),
    ]
    if is_demanded and verdict.status != "always":
        error = Undecided if verdict.status == "undecided" else ExactProbError
        raise error(
            "This cannot be proved.",
            page(blocks, "text"),
            "To print such a verdict, write `decide`.",
        )
    blocks += [Paragraph(_NO_PROOF)] * (is_demanded and argument is None)
    return result_of("verdicts", sheet, line, blocks, _judged(verdict) | _argued(argument), verdict)


def validate(sheet: Sheet, line: Line) -> Result:
    verdict = sheet.population.validate(sheet.read("variable", line))
    return result_of(
        "verdicts", sheet, line, [Paragraph(verdict.reason)], _judged(verdict), verdict
    )


prove = decide
