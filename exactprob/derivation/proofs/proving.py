"""The first argument for a claim that passes its check."""

from contextlib import suppress
from functools import partial

from exactprob.algebra import deadline
from exactprob.derivation.answering import Above, results_of
from exactprob.derivation.approaches import NAMES, Approach
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import comparisons, independence, laws
from exactprob.derivation.proofs.prover import first_verified
from exactprob.derivation.steps import Proof, Recalled
from exactprob.errors import ExactProbError
from exactprob.inference import each_value
from exactprob.inference.attempts import attempt
from exactprob.inference.engine import Engine
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition
from exactprob.model.terms import EVERYONE, Among, DensityAt, probability

PROVERS = (
    laws.of_dependence,
    comparisons.of_comparisons,
    comparisons.of_denials,
    independence.of_independence,
    *laws.PROVERS,
)


def proof_of(
    claim: Proposition,
    engine: Engine,
    among: Among,
    by: Approach | None = None,
    earlier: Above = (),
) -> Proof | None:
    """A route that gives no proof is refused. Densities and constants found `earlier` are used."""
    if claim.is_random and not each_value.has_each(claim):
        claim = ev.Compare("=", probability(claim), ex.ONE)
    results = results_of(earlier, engine.parameters)
    usable = tuple(each for each in results if isinstance(each.term, DensityAt | ex.Parameter))
    found = _proof(claim, engine, among, by, usable)
    if by and found is None:
        raise by.refusal(
            [n for n in NAMES if n != by.name and _proof(claim, engine, among, Approach(n))]
        )
    return found


def _proof(
    claim: Proposition, engine: Engine, among: Among, by: Approach | None, above: Recalled = ()
) -> Proof | None:
    known = Knowledge(engine, among, above)
    known.by = by

    def search() -> Proof | None:
        found = (first_verified(prover(claim, known), known) for prover in PROVERS)
        return next(filter(None, found), None) or of_an_effect()

    def of_an_effect() -> Proof | None:
        with attempt(ExactProbError):
            if engine.scope.graph and not by:
                from exactprob.derivation.proofs.adjustment_formulas import of_formula
                from exactprob.derivation.proofs.causal_bounds import of_bounds

                prove = partial(_proof, among=EVERYONE, by=None)
                return of_formula(claim, known) or of_bounds(claim, known, prove)
        return None

    with suppress(deadline.OutOfTime), deadline.limited():
        return engine.once((Proof, repr(claim), among, by, above), search)
    return None


def settles(claim: Proposition, engine: Engine, among: Among) -> bool:
    """Whether a proof can stand for a verdict: it holds over the whole range, with no inference."""
    proof = _proof(claim, engine, among, None)
    if proof is None or not all(step.basis in ("proved", "cited") for step in proof.steps):
        return False
    return all(map(engine.parameters.implies, proof.conditions))
