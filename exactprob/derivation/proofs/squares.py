"""The two classical arguments that are no chain of rewrites: by indicators, and by a quadratic."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactprob.derivation.proofs import principles
from exactprob.derivation.proofs.lemmas.lemma import View
from exactprob.derivation.proofs.lemmas.moments import LINEARITY
from exactprob.derivation.proofs.principles import identity, monotonicity, of
from exactprob.derivation.proofs.setting_out import warranted
from exactprob.derivation.steps import Calculation, Deduction, Step, ends
from exactprob.derivation.writing import plus, replaced, squared, times
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost
from exactprob.model.terms import Moment, Probability, Term

_SAME = "the two variables are equal at every outcome"


def by_outcomes(view: View) -> Iterator[tuple[Calculation, ...]]:
    """Each side is the mean of one variable, and those are so ordered at every outcome."""
    claim = view.claim
    terms: list[Any] = list(outermost(claim, Term))
    kinds = {getattr(term, "kind", type(term)) for term in terms}
    if claim.relation in ("<", ">") or "E" not in kinds or not kinds <= {"E", Probability}:
        return
    if claim.relation == "=" and not claim.contains(ex.Apply):
        return
    by = monotonicity(_SAME if claim.relation == "=" else "monotonicity of expectation")
    if not by.test((), claim, view.state):
        return
    variables = {
        t: ex.Indicator(t.event) if isinstance(t, Probability) else t.arguments[0] for t in terms
    }
    inside = [replaced(side, variables) for side in (claim.left, claim.right)]
    left, right = (of(terms[0], each) if each.mentions else each for each in inside)
    ordered = ev.Compare(claim.relation, *inside)
    step = warranted(
        left,
        claim.relation,
        right,
        by(ev.Compare(claim.relation, left, right)),
        *[ordered] * (claim.relation != "="),
    )
    yield ((*_as_one_mean(claim.left, left), step, *_as_one_mean(right, claim.right)),)


def _as_one_mean(before: Expr, after: Expr) -> list[Step]:
    is_indicator = isinstance(before, Probability) or isinstance(after, Probability)
    by = identity("the mean of an indicator") if is_indicator else LINEARITY
    return [warranted(before, "=", after, by(ev.Compare("=", before, after)))] * (before != after)


def by_a_quadratic(view: View) -> Iterator[tuple[Calculation, Deduction]]:
    """For the Cauchy-Schwarz inequality itself: E[(tX + Y)^2] is never negative."""
    claim, known = view.claim, view.known
    letter = next(name for name in ("t", "s", "u", "λ") if name not in known.scope.names)
    t = ex.Parameter(letter)
    for term in outermost(claim, Moment):
        if (pair := principles.squares_of(term)) is None or isinstance(term.arguments[0], ex.Apply):
            continue
        x, y = term.arguments if term.kind == "Cov" else term.arguments[0].children
        line = plus(times(t, x), y)  # type: ignore[arg-type]
        is_mean = term.kind == "E"
        square = (
            of(term, squared(line))
            if is_mean
            else Moment("Var", (line,), given=term.given, among=term.among)
        )
        opened = plus(times(squared(t), pair[0]), times(ex.Number(2), t, term), pair[1])
        sign = principles.algebra(f"a {'square' if is_mean else 'variance'} is not negative")
        by = LINEARITY if is_mean else identity("variance of a sum")
        steps = (
            warranted(ex.ZERO, "<=", square, sign(ev.Compare(">=", square, ex.ZERO))),
            warranted(square, "=", opened, by(ev.Compare("=", square, opened))),
        )
        shown: Any = ends(steps)
        if not claim.parameters and principles.discriminant.test((shown,), claim, view.state):
            why = f"this holds for every real {letter}, so the discriminant is at most 0."
            yield steps, replace(principles.discriminant, name=why)(claim, shown)
