"""Proves comparisons of terms, by the first of several arguments that passes its check."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from exactprob.derivation.approaches import STEPS
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import principles, values
from exactprob.derivation.proofs.chains import chains, length
from exactprob.derivation.proofs.duality import by_cells, by_duality
from exactprob.derivation.proofs.lemmas.lemma import View
from exactprob.derivation.proofs.prover import first_verified
from exactprob.derivation.proofs.setting_out import meeting
from exactprob.derivation.proofs.squares import by_a_quadratic, by_outcomes
from exactprob.derivation.steps import Calculation, Principle, Proof, ends
from exactprob.derivation.verifier.claims.quantities import is_constant
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.causes import is_causal
from exactprob.model.node import Proposition
from exactprob.model.terms import Term

_EFFORT = 180


def of_comparisons(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    parts = list(ev.conjuncts(claim))
    if not all(isinstance(part, ev.Compare) and is_constant(part) for part in parts):
        return
    for proof in by_values(claim, known):
        yield from (*_with_the_gap(proof, known), proof)
    if claim.mentions and (found := together(parts, claim, known)):
        yield found if found.claim == claim else concluding(found, principles.SO, claim)
    yield from by_values(claim, known, is_last=True)


def by_values(claim: Proposition, known: Knowledge, *, is_last: bool = False) -> Iterator[Proof]:
    """Both sides worked out, unless that quotes the claim."""
    views = [View(p, claim, known) for p in ev.conjuncts(claim) if isinstance(p, ev.Compare)]
    for proof in values.by_values(claim, known, is_last=is_last):
        if not any(view.is_quoted_in(proof) for view in views):
            yield proof


def _with_the_gap(proof: Proof, known: Knowledge) -> Iterator[Proof]:
    """Where the two values are formulas, with the lines that show which is the greater."""
    claim, (last,) = proof.claim, proof.deductions
    if not isinstance(claim, ev.Compare) or claim.relation in ("=", "!="):
        return
    found: Any = {each.children[0]: each.children[1] for each in last.premises}
    left, right = (found.get(side, side) for side in claim.children)
    steps = meeting(left, claim.relation, right, View(claim, claim, known)) or []
    if steps[1:] and (left.parameters or right.parameters):
        shown = filter(None, [ends(tuple(steps))])
        deduction = principles.SO(claim, *last.premises, *shown)
        yield replace(
            proof, calculations=(*proof.calculations, tuple(steps)), deductions=(deduction,)
        )


def together(parts: Sequence[Any], whole: Proposition, known: Knowledge) -> Proof | None:
    """A proof of each of the comparisons, which may take the `whole` claim to be defined."""

    def is_wanted(proof: Proof) -> bool:
        by = known.by.name if known.by else "definition"
        return by == "definition" or any(step.rule in STEPS[by] for step in proof.steps)

    if is_causal(whole):
        return None  # The lemmas know nothing of mechanisms; see `causal_bounds`.
    proofs = []
    for part in parts:
        view = View(part, whole, known)
        offered = (p for p in _arguments(view) if is_wanted(p) and not view.is_quoted_in(p))
        if (proof := first_verified(offered, known)) is None:
            return None
        proofs.append(proof)
    if len(proofs) == 1:
        return proofs[0]
    calculations = dict.fromkeys(steps for proof in proofs for steps in proof.calculations)
    deductions = [each for proof in proofs for each in proof.deductions]
    return Proof(ev.ALWAYS, tuple(calculations), tuple(deductions))


def concluding(proof: Proof, by: Principle, claim: Proposition) -> Proof:
    """With a last deduction from all that the proof has concluded."""
    told = [each for each in proof.deductions if each.principle != principles.SO]
    shown = [
        p
        for each in proof.deductions
        for p in ([each.conclusion] if each in told else each.premises)
    ]
    return replace(proof, claim=claim, deductions=(*told, by(claim, *dict.fromkeys(shown))))


def _arguments(view: View) -> Iterator[Proof]:
    claim = view.claim

    def proof(calculations: tuple[Calculation, ...]) -> Proof:
        if not calculations[-1]:
            return Proof(claim, calculations[:-1], (principles.SO(claim),))
        shown = filter(None, [ends(calculations[-1])])
        return Proof(claim, calculations, (principles.SO(claim, *shown),))

    is_a_part = claim != view.state.claim
    is_plain = all(isinstance(side, Term | ex.Number) for side in claim.children)
    if is_a_part and is_plain and view.quantities.entail((), view.quantities.condition(claim)):
        yield Proof(claim, (), (principles.SO(claim),))
    for steps, deduction in by_a_quadratic(view):
        yield Proof(claim, (steps,), (deduction,))
    for option in _cases(claim):
        if found := together(option, view.state.claim, view.known):
            yield concluding(found, principles.SO, claim)
    if claim.relation == "!=":
        return
    yield from map(proof, by_outcomes(view))
    if claim.relation == "=" and claim.left.mentions and claim.right.mentions and view.has_values:
        yield from map(proof, chains(view, _EFFORT // 3, in_general=True))
    by_cases = [*by_duality(view)] or [*by_cells(view)]
    found_chains = chains(view, _EFFORT // (2 if by_cases else 1))
    yield from map(
        proof,
        sorted([*found_chains, *by_cases], key=lambda each: length(each) + 10 * (each in by_cases)),
    )
    yield from map(proof, chains(view, 10, quoting=True))


def _cases(claim: ev.Compare) -> list[list[ev.Compare]]:
    """Sets of plainer comparisons, any one of which gives the claim."""
    if claim.relation == "!=":
        return [[replace(claim, relation=relation)] for relation in ("<", ">")]
    for each in claim, ev.Compare(ev.MIRRORED[claim.relation], claim.right, claim.left):
        match each:
            case ev.Compare("<=" | "<", _, ex.Apply("min", sides)) | ev.Compare(
                ">=" | ">", _, ex.Apply("max", sides)
            ):
                return [[replace(each, right=side) for side in sides]]
            case ev.Compare("<=" | "<", _, ex.Apply("max", sides)) | ev.Compare(
                ">=" | ">", _, ex.Apply("min", sides)
            ):
                return [[replace(each, right=side)] for side in sides]
            case ev.Compare("<=" | "<", ex.Apply("abs", (inside,)), bound):
                below = ev.Compare(ev.MIRRORED[each.relation], inside, ex.negate(bound))
                return [[replace(each, left=inside), below]]
    return []


def of_denials(claim: Proposition, known: Knowledge) -> Iterator[Proof]:
    """Comparisons do not all hold, since one of them fails."""
    parts = list(ev.conjuncts(claim.operand)) if isinstance(claim, ev.Not) else []
    for part in parts if all(isinstance(part, ev.Compare) for part in parts) else ():
        if known.engine.decision(part, known.among).status == "never":
            yield from of_comparisons(ev.complement(part), known)
