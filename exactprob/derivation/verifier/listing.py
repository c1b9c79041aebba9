"""Proves a probability about a few elements of a sequence by listing their outcomes."""

import itertools
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.derivation.sequences.reading import read
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.errors import Undecided
from exactprob.inference.sequences.statistics.canonical import (
    leaves,
    opened,
)
from exactprob.model.node import Expr
from exactprob.model.outcomes import evaluator
from exactprob.model.terms import Probability

_MOST_OUTCOMES = 10_000


def by_listing(old: Expr, new: Expr, state: ProofState) -> bool:
    """For equally likely items, with or without replacement."""
    reading = read(old, state.known) if isinstance(old, Probability) else None
    if not (reading and reading.is_single and reading.items) or reading.inner:
        return False
    try:
        event = opened(reading.form, lambda _: True)
    except Undecided:
        deadline.check()
        return False
    elements, row = set(leaves(event)), reading.setting.rows[reading.name][None]
    places = list({element.index for element in elements})
    if reading.items ** len(places) > _MOST_OUTCOMES or reading.subject.parameters:
        return False
    unit = sympy.S(sum(row.values())) / reading.items
    items = [item for item, weight in row.items() for _ in range(weight / unit)]
    ways = itertools.product(items, repeat=len(places))
    outcomes = list(itertools.permutations(items, len(places)) if reading.is_urn else ways)
    names, happens = reading.setting.attributes(reading.name), evaluator(event)

    def shown(item: Any, attribute: str | None) -> Any:
        return item[names.index(attribute)] if attribute else item

    favourable = sum(
        happens({e: shown(drawn[places.index(e.index)], e.attribute) for e in elements})
        for drawn in outcomes
    )
    return state.equal(sympy.Rational(favourable, len(outcomes)), state.algebra(new))
