"""The first argument for a claim that passes its check."""

from contextlib import suppress
from dataclasses import replace

from exactprob.algebra import deadline
from exactprob.derivation import verifier
from exactprob.derivation.approaches import Approach
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import laws
from exactprob.derivation.search import GIVING_UP
from exactprob.derivation.steps import Proof
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.model.node import Proposition
from exactprob.model.terms import Among

PROVERS = (*laws.PROVERS,)


def proof_of(
    claim: Proposition, engine: Engine, among: Among, by: Approach | None = None
) -> Proof | None:
    known = Knowledge(engine, among)
    known.by = by
    with suppress(deadline.OutOfTime), deadline.limited():
        for prover in PROVERS:
            with attempt(*GIVING_UP):
                for proof in prover(claim, known):
                    with suppress(verifier.Fault):
                        return replace(proof, calculations=verifier.verified(proof, engine, among))
    return None
