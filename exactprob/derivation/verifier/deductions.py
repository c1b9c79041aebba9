"""Tests a deduction, and a step that rests on one. It is given no engine."""

from exactprob.derivation.steps import Deduction, Step
from exactprob.derivation.verifier.proof_state import ProofState


def follows(deduction: Deduction, state: ProofState) -> bool:
    known = (*state.shown, *state.known.statements)
    if not all(premise in known for premise in deduction.premises):
        return False
    return deduction.principle.test(deduction.premises, deduction.conclusion, state)


def is_warranted(step: Step, warrant: Deduction, state: ProofState) -> bool:
    return False
