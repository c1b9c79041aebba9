"""Tests a deduction, and a step that rests on one."""

from collections.abc import Sequence

import sympy

from exactprob.derivation.steps import Deduction, Step
from exactprob.derivation.verifier.claims.quantities import Quantities
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.terms import Term

_DIRECTIONS = {"=": 0, "<=": 1, "<": 1, ">=": -1, ">": -1}
_STRICT = ("<", ">")


def follows(deduction: Deduction, state: ProofState) -> bool:
    known = (*state.shown, *state.known.statements)
    if not all(premise in known for premise in deduction.premises):
        return False
    test, parts = deduction.principle.test, list(ev.conjuncts(deduction.conclusion))
    return bool(parts) and all(test(deduction.premises, part, state) for part in parts)


def is_warranted(step: Step, warrant: Deduction, state: ProofState) -> bool:
    """The step puts one side of each concluded comparison for the other, or adds its gap."""
    quantities, before, after = state.quantities, step.before, step.after
    lemmas = [each for each in ev.conjuncts(warrant.conclusion) if isinstance(each, ev.Compare)]
    if step.rule != warrant.principle.name or not lemmas or not follows(warrant, state):
        return False
    if not {step.relation, *[each.relation for each in lemmas]} <= _DIRECTIONS.keys():
        return False
    if not all(map(quantities.is_defined, (before, after, *[each.right for each in lemmas]))):
        return False
    return (
        _substitutes(before, step.relation, after, lemmas, state)
        or _substitutes(after, ev.MIRRORED[step.relation], before, lemmas, state)
        or any(_adds(step, lemma, quantities) for lemma in lemmas)
    )


def _substitutes(
    before: Expr, relation: str, after: Expr, lemmas: Sequence[ev.Compare], state: ProofState
) -> bool:
    quantities = state.quantities
    if not all(isinstance(each.left, Term | ex.Pow | ex.Apply) for each in lemmas):
        return False
    changes = {quantities.algebra(each.left): quantities.algebra(each.right) for each in lemmas}
    if not state.equal(quantities.algebra(before, changes), quantities.algebra(after)):
        return False
    made, is_strict, s = dict[sympy.Expr, sympy.Expr](), False, sympy.Symbol("?s")
    for lemma in lemmas:
        old, new = map(quantities.algebra, lemma.children)
        if old in made:
            return False
        if lemma.relation != "=":
            way = _DIRECTIONS[relation] * _DIRECTIONS[lemma.relation]
            slope = quantities.algebra(before, made | {old: s}).diff(s)
            if not way or slope.has(s) or not quantities.implies(way * slope >= 0):
                return False
            is_strict |= lemma.relation in _STRICT and quantities.implies(way * slope > 0)
        made[old] = new
    return is_strict or relation not in _STRICT


def _adds(step: Step, lemma: ev.Compare, quantities: Quantities) -> bool:
    """The step's gap is a multiple of the lemma's, by a factor of the right sign."""
    own, gap = (
        quantities.gap(ev.Compare(step.relation, step.before, step.after)),
        quantities.gap(lemma),
    )
    if sympy.cancel(gap) == 0:
        return bool(sympy.cancel(own) == 0) and step.relation not in _STRICT
    factor = sympy.cancel(own / gap)
    if not quantities.implies(sympy.Ne(sympy.denom(factor), 0)):
        return False
    if step.relation in _STRICT:
        return lemma.relation in _STRICT and quantities.implies(factor > 0)
    return lemma.relation == "=" or (step.relation != "=" and quantities.implies(factor >= 0))
