"""Proves independence by its definition, or by the rules for conditional independence."""

import itertools
from collections.abc import Iterator
from typing import Any

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import comparisons, graphoid, principles, values
from exactprob.derivation.proofs.principles import Premises
from exactprob.derivation.steps import Proof, principle
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition
from exactprob.model.statements import Independent
from exactprob.model.terms import Probability, conditions

_MOST_EQUATIONS = 9


def equations(claim: Independent, known: Knowledge) -> Iterator[ev.Compare]:
    """All that the definition asks, for events or finite variables; none for anything else."""
    blocks: Any = claim.blocks
    cases = [
        [b] if isinstance(b, Proposition) else known.cells([b], known.possible)
        for b in blocks
        if not isinstance(b, ex.Tuple)
    ]
    contexts = known.cells(
        claim.given_variables, known.sets.all_of([claim.condition], known.possible)
    )
    if len(cases) < len(blocks) or not all(cases) or not contexts:
        return
    has_events = any(isinstance(block, Proposition) for block in blocks)
    sizes = range(2, len(blocks) + 1) if has_events else [len(blocks)]
    for context, size in itertools.product(contexts, sizes):
        given = conditions(claim.condition, context)
        for chosen in itertools.combinations(cases, size):
            for events in itertools.product(*chosen):  # type: ignore[arg-type]
                each = tuple(Probability(event, given=given) for event in events)
                yield ev.Compare("=", Probability(ev.all_of(*events), given=given), ex.Mul(each))


@principle("the definition of independence")
def definition(premises: Premises, claim: Proposition, state: ProofState) -> bool:
    """Every equation follows from the premises; for the opposite claim, the failure of one does."""
    stated = claim.operand if isinstance(claim, ev.Not) else claim
    needed = list(equations(stated, state.known)) if isinstance(stated, Independent) else []
    if stated is not claim:
        return any(principles.SO.test(premises, ev.complement(each), state) for each in needed)
    return bool(needed) and all(principles.SO.test(premises, each, state) for each in needed)


def by_definition(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    if not isinstance(claim, Independent):
        return
    needed = list(itertools.islice(equations(claim, known), _MOST_EQUATIONS + 1))
    if not 0 < len(needed) <= _MOST_EQUATIONS:
        return
    for proof in values.by_values(ev.all_of(*needed), known):
        yield comparisons.concluding(proof, definition, claim)
    if found := comparisons.together(needed, ev.And((claim, *needed)), known):
        yield comparisons.concluding(found, definition, claim)
    for proof in values.by_values(ev.all_of(*needed), known, is_last=True):
        yield comparisons.concluding(proof, definition, claim)


def of_dependence(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    """By one equation of the definition that fails."""
    if not (isinstance(claim, ev.Not) and isinstance(claim.operand, Independent)):
        return
    for each in itertools.islice(equations(claim.operand, known), 4 * _MOST_EQUATIONS):
        if known.engine.decision(each, known.among).status == "never":
            for proof in comparisons.of_comparisons(ev.complement(each), known):
                yield comparisons.concluding(proof, definition, claim)


def by_rules(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    if isinstance(claim, Independent) and (deductions := graphoid.deductions(claim, known)):
        yield Proof(claim, (), deductions)


def of_independence(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    """Events go by the definition, and variables by the rules."""
    has_events = any(isinstance(block, Proposition) for block in claim.children)
    for prover in (
        (by_definition, by_rules) if has_events or known.by else (by_rules, by_definition)
    ):
        yield from prover(claim, known)
    yield from of_dependence(claim, known)
