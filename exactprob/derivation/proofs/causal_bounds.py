"""Proves a bound on an effect as one on potential outcomes, of which the facts give some cells."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from exactprob.algebra import deadline
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import values
from exactprob.derivation.steps import GIVEN, Calculation, Change, Deduction, Proof, Step
from exactprob.derivation.writing import formula, has_decimals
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
from exactprob.model.node import Node, Proposition, outermost, rewrite
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Probability

_BY_GRAPH = "consistency and the graph"
_MOST_ROWS, _STEPS = 4, 3_000


def of_bounds(
    claim: Proposition, known: Knowledge, prove: Callable[[Any, Engine], Proof | None]
) -> Proof | None:
    """`prove` finds and verifies the argument where each row of a mechanism is a plain name."""
    engine, among = known.engine, known.among
    sides = {side for part in outermost(claim, ev.Compare) for side in part.children}
    terms: list[Any] = [side for side in sides if side.mentions]
    if (
        among.parent
        or len(terms) != 1
        or terms[0].is_random
        or not is_causal(engine.lower(terms[0], among))
    ):
        return None
    term = terms[0]
    bounding = engine.using(Causes).bounding(engine.lower(term, among))
    translation = bounding.translation
    if bounding.is_in_blocks or len(translation.question.mentions) > _MOST_ROWS:
        return None
    decimal = has_decimals(fact.statement for fact in engine.world.facts)

    def spelt(node: Node) -> Any:
        return rewrite(
            node, lambda x: formula(to_sympy(x), decimal) if type(x) is ex.Number else None
        )

    there, question = translation.engine, translation.question
    facts = tuple(Fact(spelt(premise.statement)) for premise in there.about(question.mentions))
    there = Dispatcher(replace(there.world, facts=facts), there.premises, there.parameters)
    with deadline.effort(_STEPS):
        proof = question.mentions and prove(substitute(claim, {term: question}), there)
    if not proof:
        return None
    bridge = Step(_BY_GRAPH, term, translation.back(question), basis="cited")
    return _carried_back(proof, claim, translation, bridge, known)


def _carried_back(
    proof: Proof, claim: Proposition, translation: Translation, bridge: Step, known: Knowledge
) -> Proof | None:
    def back(node: Any) -> Any:
        return substitute(translation.back(node), {bridge.after: bridge.before})

    def deduction(each: Deduction) -> Deduction:
        return Deduction(each.principle, tuple(map(back, each.premises)), back(each.conclusion))

    def step(each: Step, to: Callable[[Any], Any]) -> Step:
        changes = tuple(Change(to(old), to(new), source) for old, new, source in each.changes)
        warrant = each.warrant and Deduction(
            each.warrant.principle,
            tuple(map(to, each.warrant.premises)),
            to(each.warrant.conclusion),
        )
        sides: Any = {"before": to(each.before), "after": to(each.after)}
        because = tuple(map(to, each.because))
        return replace(each, **sides, changes=changes, because=because, warrant=warrant)

    is_same = known.key(bridge.before) == known.key(bridge.after) and not bridge.before.contains(Do)
    each = [
        tuple(step(x, back if is_same else translation.back) for x in steps)
        for steps in proof.calculations
    ]
    if not is_same:
        if known.lowered(bridge.before) == known.lowered(bridge.after):
            bridge = replace(bridge, rule="definition of an intervention", basis="proved")
        each = [(bridge, *steps) if steps[0].before == bridge.after else steps for steps in each]
    used = [
        s for x in proof.steps for s in (*x.because, *(x.warrant.premises if x.warrant else ()))
    ]
    used += [
        ev.Compare("=", c.old, c.new) for x in proof.steps if x.rule == GIVEN for c in x.changes
    ]
    root = Knowledge(known.engine, known.root)
    cells = [
        x
        for fact in dict.fromkeys(used)
        for x in _from_the_facts(translation.back(fact), root, translation.rows.diagram)
    ]
    calculations = (*dict.fromkeys(cells), *each)
    return Proof(claim, calculations, tuple(map(deduction, proof.deductions)), proof.conditions)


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
    """Rows are what is seen where their parents have those values, if those tell nothing of them."""
    own, settings = (
        factual(cell.event),
        [x for a in atoms(cell) for x in getattr(a, "settings", ())],
    )
    at, outside = (
        point(own),
        [(n, v) for n, v in dict.fromkeys(settings) if n.name not in own.mentions],
    )
    given = [takes(name, ex.value_of(value)) for name, value in outside]
    if at is None or len(at) < len(atoms(cell)) or point(ev.all_of(*given)) is None:
        return None
    is_consistent = all(at.get(name.name, v) == v for name, x in settings for v in [ex.value_of(x)])
    above = diagram.ancestors(name.name for name, _ in outside)
    is_apart = all(above.isdisjoint(diagram.district(name)) for name in at)
    return Probability(own, given=tuple(given)) if is_consistent and is_apart else None
