"""The working that `distribution` shows."""

from contextlib import suppress
from dataclasses import replace

import sympy

from exactprob.algebra import deadline
from exactprob.derivation import conditions
from exactprob.derivation.answering import Above, results_of, work_out
from exactprob.derivation.approaches import Approach
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import laws
from exactprob.derivation.proofs.prover import first_verified
from exactprob.derivation.steps import Proof, Working
from exactprob.errors import Misuse, Undecided
from exactprob.inference.engine import Engine
from exactprob.model.expressions import Parameter
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Among, DensityAt, Term

_ROUTES = ("cdf", "convolution", "Jacobian", "mgf")


def working_for(
    claim: Follows | None,
    term: Term | None,
    engine: Engine,
    among: Among,
    by: Approach | None,
    earlier: Above = (),
) -> Working | Proof | None:
    """A proof of the claim that names the law, or else working for the term that gives it."""
    stated = Knowledge(engine, among).statements
    pairs = {(s.variable, s.given) for s in stated if isinstance(s, Follows) and not s.law.mentions}
    is_stated = (claim and (claim.variable, claim.given) in pairs) or any(
        term and (getattr(term, "variable", None), term.given) == each for each in pairs
    )

    def taking(route: Approach | None) -> Working | Proof | None:
        if is_stated:
            return None
        known = Knowledge(engine, among, results_of(earlier, engine.parameters))
        known.by = route
        with suppress(deadline.OutOfTime), deadline.limited():
            if claim and (proof := first_verified(laws.of_a_law(claim, known), known)):
                return proof
        with suppress(Misuse, Undecided):
            if term and (found := _off_points(term, engine, among, route, earlier)).is_worked:
                is_circular = any(claim in step.because for step in found.steps)
                return None if is_circular else found
        return None

    with deadline.whole_question():
        if (found := taking(by)) is None and by:
            raise by.refusal(
                [name for name in _ROUTES if name != by.name and taking(Approach(name))]
            )
    return found


def _off_points(
    term: Term, engine: Engine, among: Among, by: Approach | None, earlier: Above
) -> Working:
    """A density's value at a single point says nothing, so that gets no case of its own."""
    value, apart = engine.answer(term, among).value, []
    if isinstance(term, DensityAt) and isinstance(term.at, Parameter):
        points = conditions.single_values(value, to_sympy(term.at), engine.parameters)
        apart = [sympy.Ne(to_sympy(term.at), point) for point in points]
    within = engine.restricted(engine.premises, *apart) if apart else engine
    found = work_out(term, within, among, earlier, by)
    return replace(found, conditions=tuple(dict.fromkeys((*found.conditions, *apart))))
