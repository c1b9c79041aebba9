"""Proves a bound on an effect as one on potential outcomes, of which the facts give some cells."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from exactprob.algebra import deadline
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import values
from exactprob.derivation.steps import GIVEN, Calculation, Change, Deduction, Proof, Step
from exactprob.derivation.writing import number
from exactprob.inference.causal.identification import factual
from exactprob.inference.causal.method import Causes
from exactprob.inference.causal.translation import Translation
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.engine import Engine
from exactprob.inference.finite.cells import point, takes
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import Do, atoms, is_causal
from exactprob.model.diagrams import Diagram
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite
from exactprob.model.substitution import substitute
from exactprob.model.terms import Probability

_BY_GRAPH = "consistency and the graph"
_MOST_ROWS, _STEPS = 4, 3_000


def of_bounds(
    claim: Proposition, known: Knowledge, prove: Callable[[Any, Engine], Proof | None]
) -> Proof | None:
    """`prove` finds and verifies the argument where each row of a mechanism is a plain name."""
    sides = {side for part in outermost(claim, ev.Compare) for side in part.children}
    terms: list[Any] = [side for side in sides if side.mentions]
    if known.among.parent or len(terms) != 1 or terms[0].is_random:
        return None
    if not is_causal(lowered := known.engine.lower(term := terms[0])):
        return None
    bounding = known.engine.using(Causes).bounding(lowered)
    translation, question = bounding.translation, bounding.translation.question
    if bounding.is_in_blocks or not 0 < len(question.mentions) <= _MOST_ROWS:
        return None
    with deadline.effort(_STEPS):
        proof = prove(substitute(claim, {term: question}), _spelt_alike(translation, known))
    return proof and replace(_carried_back(proof, term, translation, known), claim=claim)


def _spelt_alike(translation: Translation, known: Knowledge) -> Engine:
    """Its engine, with just the facts that matter, and in decimals if the sheet's are."""

    def spelt(node: Node) -> Node | None:
        return number(node.value, known.uses_decimals) if type(node) is ex.Number else None

    there = translation.engine
    stated = there.about(translation.question.mentions)
    facts = tuple(Fact(rewrite(premise.statement, spelt)) for premise in stated)
    return Dispatcher(replace(there.world, facts=facts), there.premises, there.parameters)


def _carried_back(proof: Proof, term: Expr, translation: Translation, known: Knowledge) -> Proof:
    """The proof in potential outcomes, starting from the term, after the cells that it uses."""
    put = translation.back(translation.question)

    def as_asked(node: Node) -> Any:
        return substitute(translation.back(node), {put: term})

    if known.key(term) == known.key(put) and not term.contains(Do):
        each = [_mapped(steps, as_asked) for steps in proof.calculations]
    else:
        bridge = Step(_BY_GRAPH, term, put, basis="cited")
        if known.lowered(term) == known.lowered(put):
            bridge = Step("definition of an intervention", term, put, basis="proved")
        each = [_mapped(steps, translation.back) for steps in proof.calculations]
        each = [(bridge, *steps) if steps[0].before == put else steps for steps in each]
    diagram = translation.rows.diagram
    used = dict.fromkeys(translation.back(fact) for step in proof.steps for fact in _cited(step))
    cells = dict.fromkeys(steps for fact in used for steps in _from_the_facts(fact, known, diagram))
    deductions = tuple(_deduced(deduction, as_asked) for deduction in proof.deductions)
    return replace(proof, calculations=(*cells, *each), deductions=deductions)


def _mapped(steps: Calculation, to: Callable[[Any], Any]) -> Calculation:
    return tuple(
        replace(
            step,
            before=to(step.before),
            after=to(step.after),
            changes=tuple(Change(to(old), to(new), source) for old, new, source in step.changes),
            because=tuple(map(to, step.because)),
            warrant=step.warrant and _deduced(step.warrant, to),
        )
        for step in steps
    )


def _deduced(each: Deduction, to: Callable[[Any], Any]) -> Deduction:
    return Deduction(each.principle, tuple(map(to, each.premises)), to(each.conclusion))


def _cited(step: Step) -> list[Node]:
    given = [ev.Compare("=", old, new) for old, new, _ in step.changes if step.rule == GIVEN]
    return [*step.because, *(step.warrant.premises if step.warrant else ()), *given]


def _from_the_facts(fact: Node, known: Knowledge, diagram: Diagram) -> tuple[Calculation, ...]:
    """The working for a cell that the proof takes as given, unless it is stated."""
    cell = fact.left if isinstance(fact, ev.Compare) and fact.relation == "=" else None
    if not isinstance(cell, Probability):
        return ()
    seen = _as_seen(cell, diagram)
    if seen and seen != cell and (found := values.working(seen, known)):
        *before, last = found.calculations
        first = Step(_BY_GRAPH if seen.given else "consistency", cell, seen, basis="cited")
        return (*before, (first, *last))
    found = values.working(cell, known)
    return found.calculations if found and [step.rule for step in found.steps] != [GIVEN] else ()


def _as_seen(cell: Probability, diagram: Diagram) -> Probability | None:
    """A row is what is seen at its parents' values, if those say nothing of its district."""
    own = factual(cell.event)
    settings = dict.fromkeys(pair for atom in atoms(cell) for pair in getattr(atom, "settings", ()))
    fed = [takes(name, ex.value_of(value)) for name, value in settings]
    given = tuple(event for event in fed if event.mentions.isdisjoint(own.mentions))
    if point(ev.all_of(own, *fed)) is None or len(own.mentions) < len(atoms(cell)):
        return None
    above = diagram.ancestors(ev.And(given).mentions)
    is_apart = all(above.isdisjoint(diagram.district(name)) for name in own.mentions)
    return Probability(own, given=given) if is_apart else None
