"""Proves that an effect equals a formula, where that is one by which the graph identifies it."""

import itertools
from dataclasses import replace

import sympy

from exactprob.derivation.answering import step_by
from exactprob.derivation.causal.formulas import explained
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import principles
from exactprob.derivation.steps import Proof
from exactprob.inference.causal.identification import estimands
from exactprob.model import events as ev
from exactprob.model.causes import is_causal
from exactprob.model.node import Expr, Node, Proposition
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Probability, Term

_MOST_TRIED = 8


def of_formula(claim: Proposition, known: Knowledge) -> Proof | None:
    if not (isinstance(claim, ev.Compare) and claim.relation == "=") or known.among.parent:
        return None
    term, other = sorted((claim.left, claim.right), key=is_causal, reverse=True)
    if is_causal(other) or not (is_causal(term) and isinstance(term, Probability | Moment)):
        return None
    diagram = known.mechanisms.seen(claim.mentions)
    each = estimands(known.engine.lower(term), diagram, known.scope)
    for found in itertools.islice(each, _MOST_TRIED):
        if _are_the_same(found.formula, other, known):
            how = replace(explained(term, found, known), after=other)
            step = replace(step_by(how, term), basis="cited")
            return Proof(claim, ((step,),), (principles.SO(claim, ev.Compare("=", term, other)),))
    return None


def _are_the_same(one: Expr, other: Expr, known: Knowledge) -> bool:
    """With their sums written out, and their terms in any spelling."""
    symbols: dict[object, sympy.Symbol] = {}

    def leaf(node: Node) -> sympy.Expr | None:
        return (
            symbols.setdefault(known.key(node), sympy.Dummy()) if isinstance(node, Term) else None
        )

    first, second = (to_sympy(known.engine.lower(side), leaf) for side in (one, other))
    return bool(sympy.cancel(first - second) == 0)
