"""Bayes' theorem and the complement, also where the planner would not think of them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.steps import COMPLEMENT
from exactprob.derivation.writing import minus, times
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.terms import Probability, conditions

_FORCED = 3
"""The everyday rule's lines are preferred, where it offers any."""


@rule("Bayes' theorem", on=Probability, by="Bayes")
def reversed_condition(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A | B) = P(B | A) P(A) / P(B)."""
    given: Any = term.given
    if given and not term.given_variables:
        prior = replace(term, given=())
        evidence = replace(prior, event=ev.all_of(*given))
        likelihood = replace(evidence, given=conditions(term.event))
        after = ex.Div(times(likelihood, prior), evidence)
        yield Rewrite(after, provided=(prior, evidence), cost=_FORCED)


@rule(COMPLEMENT, on=Probability, by="complement")
def opposite(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(A) = 1 - P(not A)."""
    yield Rewrite(minus(ex.ONE, replace(term, event=known.opposite(term.event))), cost=_FORCED)


@rule(COMPLEMENT, on=Probability, basis="cross-checked", by="complement")
def opposite_of_an_end(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """If X cannot exceed c, then P(X = c) = 1 - P(X < c); and so for its least value."""
    match event := term.event:
        case ev.Compare("=", _, ex.Number()):
            below = replace(term, event=replace(event, relation="<"))
            above = replace(term, event=replace(event, relation=">"))
            for other, beyond in (below, above), (above, below):
                if known.inferred(beyond) == 0:
                    yield Rewrite(minus(ex.ONE, other), cost=1)


RULES = (reversed_condition, opposite, opposite_of_an_end)
