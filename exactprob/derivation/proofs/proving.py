"""The first argument for a claim that passes its check."""

from contextlib import suppress

from exactprob.algebra import deadline
from exactprob.derivation.approaches import Approach
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import comparisons, independence, laws
from exactprob.derivation.proofs.prover import first_verified
from exactprob.derivation.steps import Proof
from exactprob.inference.engine import Engine
from exactprob.model.node import Proposition
from exactprob.model.terms import Among

PROVERS = (comparisons.of_comparisons, independence.of_independence, *laws.PROVERS)


def proof_of(
    claim: Proposition, engine: Engine, among: Among, by: Approach | None = None
) -> Proof | None:
    known = Knowledge(engine, among)
    known.by = by
    with suppress(deadline.OutOfTime), deadline.limited():
        for prover in PROVERS:
            if proof := first_verified(prover(claim, known), known):
                return proof
    return None
