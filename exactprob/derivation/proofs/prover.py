"""What a prover is."""

from collections.abc import Callable, Iterable

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.steps import Proof
from exactprob.model.node import Proposition

Prover = Callable[[Proposition, Knowledge], Iterable[Proof]]
"""Offers arguments for a claim as it was written, the best first. They are verified afterwards."""
