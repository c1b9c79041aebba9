"""Proofs that a variable has a law, and that variables with laws are independent."""

from exactprob.derivation.proofs.prover import Prover

PROVERS: tuple[Prover, ...] = ()
