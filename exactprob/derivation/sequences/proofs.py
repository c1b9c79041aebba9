"""Proofs of the steps about sequences: inference, which never saw the working, finds both sides."""

from dataclasses import replace

from exactprob.derivation.verifier.court import Court, Proof, by_inference
from exactprob.inference.results import Premise
from exactprob.model.node import Expr
from exactprob.model.sequences import Chain

FROM_ANY_START = "conditioning on the first step"
"""Its terms are given X_0 = s for each state s, as if the chain could start there."""

_BY_INFERENCE = (
    "a geometric wait for each new value",
    "a round without success starts the game afresh",
    "a transient state",
    "adding the tail probabilities",
    "adding the outcomes",
    "an indicator for each value",
    "balance",
    "cases for the first draw",
    "conditioning on the next trial",
    "conditioning on the number of terms",
    "conditioning on the step before",
    "counting equally likely hands",
    "counting the orders",
    "counting the places of the special items",
    "each element has an equal share",
    "each must differ from those before",
    "equally likely items",
    "every order is equally likely",
    "inclusion-exclusion over the missing values",
    "inclusion-exclusion over the places that match",
    "independent trials",
    "indicators and linearity",
    "indicators of single places and of pairs",
    "it may never get there",
    "linearity, with every term alike",
    "listing the equally likely outcomes",
    "multiplying along each path",
    "no repeat so far",
    "one draw after another",
    "only the first trial of either kind matters",
    "only the trials in common covary",
    "solving the recursion",
    "splitting the sum of squares",
    "symmetry of the draws",
    "the chain's start",
    "the correction for a finite urn",
    "the gambler's ruin formula",
    "the gaps are alike",
    "the law of one trial",
    "the limit is the stationary law",
    "the mean is the sum over the size",
    "the opposite event",
    "the mean return time",
    "the other trials share out the rest",
    "the shares add up to 1",
    "variances of independent terms add",
    "Wald's identity",
    "what is left in the urn",
    "writing it as one sum",
)


def _from_any_start(old: Expr, new: Expr, court: Court) -> bool:
    steps = [
        Premise(replace(premise.statement, start=None), premise.fact)
        for premise in court.engine.premises
        if isinstance(premise.statement, Chain)
    ]
    return by_inference(old, new, Court(court.engine.restricted(steps), court.among, ()))


PROOFS: dict[str, Proof] = {
    **dict.fromkeys(_BY_INFERENCE, by_inference),
    FROM_ANY_START: _from_any_start,
}
