"""Proves a comparison whose terms all have values, by working them out."""

from collections.abc import Iterator

from exactprob.derivation.answering import work_out
from exactprob.derivation.approaches import Approach
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.proofs import principles
from exactprob.derivation.steps import Proof, Working, ends
from exactprob.errors import ExactProbError
from exactprob.inference.attempts import attempt
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.statements import Counts, Follows
from exactprob.model.terms import Moment


def have_laws(node: Node, known: Knowledge) -> bool:
    """Whether each of its names has a law or a table, or is a sequence."""
    laws = [each.mentions for each in known.statements if isinstance(each, Follows | Counts)]
    lawless = known.names(node).difference(*laws)
    return all(known.scope.names[name].kind == "sequence" for name in lawless)


def working(
    side: Expr, known: Knowledge, *earlier: Working, by: Approach | None = None
) -> Working | None:
    """None unless it has a value, and every step to that is shown."""
    with attempt(ExactProbError):
        known.engine.solve(known.engine.lower(side, known.among))
        found = work_out(
            side, known.engine, known.among, [(each, known.among) for each in earlier], by
        )
        if all(step.basis != "computed" for step in found.steps):
            return found
    return None


def _is_a_formula(claim: Proposition, side: Expr) -> bool:
    """Whether it claims a formula for a variable's moment, which is not to be quoted."""
    match claim, side:
        case ev.Compare("=", left, right), Moment(arguments=(ex.Variable(),), given=()):
            return any(other.parameters and not other.mentions for other in (left, right))
    return False


def by_values(claim: Proposition, known: Knowledge, *, is_last: bool = False) -> Iterator[Proof]:
    """Unless it `is_last`, it leaves a 0 or 1 that no law gives to an argument from the axioms."""
    parts = list(ev.conjuncts(claim))
    if not all(isinstance(part, ev.Compare) for part in parts):
        return
    sides = [side for part in parts for side in part.children if isinstance(side, Expr)]
    found: list[Working] = []
    is_routed = known.by is None or known.by.name == "definition"
    for side in dict.fromkeys(s for s in sides if s.mentions or any(outermost(s, ex.Binder))):
        by = known.by or (Approach("definition") if _is_a_formula(claim, side) else None)
        routed = working(side, known, *found, by=by) if by else None
        is_routed |= routed is not None
        if (each := routed or working(side, known, *found)) is None:
            return
        if each.value in (0, 1) and not (is_last or have_laws(side, known)):
            return
        found.append(each)
    calculations = tuple(steps for each in found for steps in each.calculations)
    shown = [ends(each.calculations[-1]) for each in found]
    conditions = tuple(dict.fromkeys(c for each in found for c in each.conditions))
    if is_routed:
        yield Proof(claim, calculations, (principles.SO(claim, *filter(None, shown)),), conditions)
