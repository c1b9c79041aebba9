"""What a prover is, and how one of its arguments is chosen."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from exactprob.derivation import verifier
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.search import GIVING_UP
from exactprob.derivation.steps import Proof
from exactprob.inference.attempts import attempt
from exactprob.model.node import Proposition

Prover = Callable[[Proposition, Knowledge], Iterable[Proof]]
"""Offers arguments for a claim as it was written, the best first. They are verified afterwards."""


def first_verified(proofs: Iterable[Proof], known: Knowledge) -> Proof | None:
    with attempt(*GIVING_UP):
        for proof in proofs:
            with suppress(verifier.Fault):
                steps = verifier.verified(proof, known.engine, known.among)
                return replace(proof, calculations=steps)
    return None
