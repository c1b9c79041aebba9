"""What the engine says of a step: a second opinion on its two sides, and that they exist."""

from dataclasses import replace

import sympy

from exactprob.derivation.steps import FIRST_STEP
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.errors import Undetermined
from exactprob.inference.engine import Engine
from exactprob.inference.results import Premise
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite, walk
from exactprob.model.sequences import AtIndex, Chain, Element
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import DensityAt, Probability, Quantile, Term


def agrees(name: str, old: Expr, new: Expr, engine: Engine, state: ProofState) -> bool:
    """Whether the engine, which knows nothing of the working, finds the two sides equal."""
    if name == FIRST_STEP:
        engine = engine.restricted(
            Premise(replace(premise.statement, start=None), premise.fact)
            for premise in engine.premises
            if isinstance(premise.statement, Chain)
        )

    def value(side: Expr) -> sympy.Expr:
        return engine.answer(rewrite(side, inner_quantile), state.among).value

    def inner_quantile(node: Node) -> Node | None:
        is_inside = isinstance(node, Quantile) and node not in (old, new)
        return from_sympy(engine.answer(node, state.among).value) if is_inside else None  # type: ignore[arg-type]

    try:
        return state.equal(value(old), value(new))
    except Undetermined:
        return engine.decision(ev.Compare("=", old, new), state.among).status == "always"


def is_null(engine: Engine, event: Proposition) -> bool:
    try:
        return bool(engine.solve(Probability(event)).value == 0)
    except Undetermined:
        return False


def is_defined(old: Expr, new: Expr, engine: Engine, state: ProofState) -> bool:
    """Whether each condition on the right is possible wherever the left side has a value."""
    before, after = (engine.lower(side, state.among) for side in (old, new))
    assumed = [set(term.given) for term in outermost(before, Term)]
    if not all(_has_its_elements(term, engine, state) for term in outermost(after, Term)):
        return False
    needed = [event for event in _needed(after) if event not in _needed(before)]
    return all(
        any(set(ev.conjuncts(event)) <= given for given in assumed)
        or _is_possible(event, engine, state)
        for event in dict.fromkeys(needed)
        if not _has_bound_name(event)
    )


def _needed(line: Expr) -> list[Proposition]:
    """The events that it conditions on, or by whose probability it divides."""
    needed = [t.condition for t in outermost(line, Term) if t.given and not t.given_variables]
    for part in walk(line):
        if isinstance(part, ex.Div) and isinstance(part.denominator, Probability):
            needed.append(ev.all_of(part.denominator.event, part.denominator.condition))
    return needed


def _has_bound_name(event: Proposition) -> bool:
    """The engine tests such a condition at each index, when it evaluates the sum around it."""
    own = {part.index for part in walk(event) if isinstance(part, AtIndex | ex.Binder)}
    return any(isinstance(part, ex.Dummy) and part not in own for part in walk(event))


def _has_its_elements(term: Term, engine: Engine, state: ProofState) -> bool:
    """Whether the sequences are long enough for it, where their length is a parameter."""
    is_sized = any(span.whole for span in state.parameters.spans.values())
    if not is_sized or not term.contains(Element) or term.contains(ex.Dummy):
        return True
    try:
        return all(map(state.parameters.implies, engine.solve(term).conditions))
    except Undetermined:
        return True


def _is_possible(event: Proposition, engine: Engine, state: ProofState) -> bool:
    wanted = set(ev.conjuncts(event))
    for premise in engine.premises:
        terms = outermost(premise.statement, Term) if type(premise.statement) is ev.Compare else ()
        if any(wanted <= set(term.given) for term in terms):
            return True
    try:
        chance = engine.solve(Probability(event)).value
        match event:
            case ev.Compare("=", x, at) if chance == 0 and not at.is_random:
                chance = engine.solve(DensityAt(x, at)).value
        return state.parameters.implies(chance > 0)
    except Undetermined:
        return engine.decide(ev.Compare(">", Probability(event), ex.ZERO)).status == "always"
