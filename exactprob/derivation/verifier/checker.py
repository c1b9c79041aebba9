"""Finds what stands behind one change to a line. It is given no engine."""

from dataclasses import replace
from typing import Any

from exactprob.derivation.linear import opposite
from exactprob.derivation.steps import ARITHMETIC, GIVEN, SOLVING, Change
from exactprob.derivation.verifier import moment_identities
from exactprob.derivation.verifier.citations import is_given_by
from exactprob.derivation.verifier.differentiating import by_differentiating
from exactprob.derivation.verifier.identities import by_identity
from exactprob.derivation.verifier.proof_state import Proof, ProofState, by_arithmetic
from exactprob.inference.results import Basis
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost
from exactprob.model.sequences import Sequence
from exactprob.model.terms import Term


def _outer_binders(side: Expr) -> list[Node]:
    """The sums and integrals that are inside no term."""
    parts = outermost(side, ex.Binder | Term)  # type: ignore[arg-type]
    return [part for part in parts if isinstance(part, ex.Binder)]


def _are_the_same(old: Expr, new: Expr, state: ProofState) -> bool:
    return bool(state.lower(old) == state.lower(new))


_IDENTITIES: tuple[Proof, ...] = (
    _are_the_same,
    moment_identities.by_tower,
    moment_identities.by_total_variance,
    moment_identities.by_conditional_moments,
    moment_identities.by_spreads,
    by_identity,
)


class Refuted(Exception):
    """The change is shown to be wrong, and not merely left unproved."""


def proof(name: str, change: Change, state: ProofState) -> Basis | None:
    """From the two sides alone, with no regard to the rule that offered the change."""
    old, new, source = change
    if name == GIVEN:
        return _given(old, new, state)
    if name == SOLVING:
        if (value := state.solution(old)) is None:
            return None
        if not state.equal(value, state.algebra(new)):
            raise Refuted
        return "proved"
    if name == "antiderivative":
        return "proved" if by_differentiating(old, new, state) else None
    if name == ARITHMETIC or (source and source.rule.name == ARITHMETIC):
        if not by_arithmetic(old, new, state):
            return None
        return "proved" if name in (ARITHMETIC, "putting in the limits") else "cited"
    if source and source.basis == "computed" and state.lower(old).contains(Sequence):
        from exactprob.derivation.verifier.listing import by_listing

        return "proved" if by_listing(old, new, state) else None
    # The other proofs take a variable for a function of the names in it.
    is_causal = state.assumptions.scope.graph and state.known.is_causal(ex.Tuple((old, new)))
    if any(outermost(new, ex.Binder)) and not is_causal:
        from exactprob.derivation.verifier.covering import by_covering

        if by_covering(old, new, state):
            return "proved"
    may_be_identity = new.mentions or new in (ex.ZERO, ex.ONE)
    if any(b.contains(Term) for side in (old, new) for b in _outer_binders(side)):
        return "proved" if _are_the_same(old, new, state) else None
    if may_be_identity and not (source and source.basis in ("proved", "cited")):
        usable = (_are_the_same, by_identity) if is_causal else _IDENTITIES
        return "proved" if any(each(old, new, state) for each in usable) else None
    return None


def citation(name: str, change: Change, state: ProofState) -> Basis | None:
    """For a rule that reads the facts or states a theorem: it applies, and gives just this."""
    source = change.source
    if source is None or source.basis not in ("proved", "cited"):
        return None
    if name == GIVEN and change.old != source.term:
        change = _opposite(change, source.term, state) or change
        if basis := _given(change.old, change.new, state):
            return basis
    return source.basis if is_given_by(name, change, state.known, state) else None


def _opposite(change: Change, stated: Expr, state: ProofState) -> Change | None:
    """A probability is as good as given if that of its complement is."""
    match change.new:
        case ex.Add((ex.ONE, less)) if by_identity(change.old, ex.subtract(ex.ONE, stated), state):
            return Change(stated, opposite(less), change.source)
    return None


def _given(old: Expr, new: Expr, state: ProofState) -> Basis | None:
    """The two ends of an earlier calculation, or the two sides of a stated equation."""
    for left, right, basis in state.proved:
        if (left, right) == (old, new):
            return basis
    claim = {_unordered(state.lower(side)) for side in (old, new)}
    for fact in state.assumptions.world.facts:
        for part in ev.conjuncts(fact.statement):
            if isinstance(part, ev.Compare) and part.relation == "=":
                sides = {_unordered(state.lower(side, fact.among)) for side in part.children}
                if claim == sides:
                    return "proved"
    return None


def _unordered(node: Node) -> Any:
    if isinstance(node, Term):
        return replace(node, given=()), frozenset(node.given)
    return node
