"""Proves a probability or a mean about a few elements of a sequence by listing their outcomes."""

from exactprob.derivation.sequences.outcomes import listed_outcomes
from exactprob.derivation.sequences.reading import read
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.model.node import Expr
from exactprob.model.terms import Term


def by_listing(old: Expr, new: Expr, state: ProofState) -> bool:
    reading = read(old, state.known) if isinstance(old, Term) else None
    listing = reading and not reading.inner and listed_outcomes(reading)
    return bool(listing and state.equal(listing.mean, state.algebra(new)))
