"""Total probability over finite events, whose probabilities the facts may leave open."""

from collections.abc import Mapping
from dataclasses import replace

import sympy

from exactprob.algebra import deadline
from exactprob.errors import Undecided, Undetermined
from exactprob.inference.as_facts import blank
from exactprob.inference.attempts import attempt
from exactprob.inference.laws.joint.kernels import LawModel
from exactprob.inference.results import Answer
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Term, probability

_MOST_NAMED = 4


def may_happen(model: LawModel, event: Proposition) -> bool:
    with attempt(Undetermined, Undecided):
        return bool(model.finite.solve(probability(event)).value != 0)
    return True


def weighed(
    model: LawModel, term: Term, answer: Answer, weights: Mapping[sympy.Symbol, Proposition]
) -> Answer:
    """The answer with the probability of each event for its symbol in `weights`."""
    if not answer.value.has(*weights):
        return answer
    chances = {ex.Parameter(w.name): probability(event) for w, event in weights.items()}
    try:
        found = model.finite.solve(substitute(from_sympy(answer.value), chances))
    except (Undetermined, Undecided) as error:
        deadline.check()
        shown = model.engine.show(term)
        missing = tuple(blank(model.engine, chance) for chance in chances.values())[1:]
        why = "it depends on probabilities that the facts leave open.\nState them: "
        why += ", ".join(missing[:_MOST_NAMED])
        if isinstance(error, Undetermined) and not model.spare:
            message = f"{shown} is not determined: {why}"
            raise Undetermined(message, bounds=error.bounds, missing=missing) from None
        raise Undecided(f"No method here settles {shown}: {why}") from None
    return replace(answer, value=found.value, conditions=(*answer.conditions, *found.conditions))
