"""The check on each kind of result, as it leaves the engine."""

from dataclasses import replace

import sympy

from exactprob.errors import Undecided
from exactprob.inference.engine import Engine
from exactprob.inference.evidence import examples
from exactprob.inference.results import Decision, Extent, Witness
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.symbolic import from_sympy

_NEAR, _FAR = sympy.Rational(1, 10**6), 10**3


def decision(engine: Engine, claim: Proposition, found: Decision) -> Decision:
    """ "Sometimes" needs an example and a counterexample, and no table may belie a verdict."""
    sides = (claim, found.example), (ev.complement(claim), found.counterexample)
    if found.status != "sometimes":
        if any(w and examples.counted(engine, w, side) is False for side, w in sides):
            why = "The verdict that was found fails on its own example, so it is not given."
            return Decision("undecided", f"{why}\n{examples.REPORT}")
        return found
    example, counterexample = (examples.found(engine, side, witness) for side, witness in sides)
    if example is not None and counterexample is not None:
        return replace(found, example=example, counterexample=counterexample)
    known = "It can hold, but no" if example else "It can fail, but no" if counterexample else "No"
    lacking = "counterexample" if example else "example"
    reason = f"{known} {lacking} was found, and no proof that there is none."
    return Decision("undecided", reason, (), example, counterexample)


def extent(engine: Engine, expr: Expr, found: Extent) -> Extent:
    """An end that is said to be attained needs an example; without one it may not be sharp."""
    if found.low == found.high or any(found.unshown):
        return found
    ends = (found.low, found.at_low, 1), (found.high, found.at_high, -1)
    at_low, at_high = (_attaining(engine, expr, end, witness) for end, witness, _ in ends)
    low, high = (
        _is_far_off(engine, expr, end, inwards) if witness is None else shown is None
        for (end, witness, inwards), shown in zip(ends, (at_low, at_high), strict=True)
    )
    return replace(found, at_low=at_low, at_high=at_high, unshown=(low, high))


def _attaining(engine: Engine, expr: Expr, end: sympy.Expr, said: Witness | None) -> Witness | None:
    if said is None:
        return None
    claim = ev.Compare("=", expr, from_sympy(end))
    if examples.counted(engine, said, claim) is False:
        why = f"The bound that was found on {engine.show(expr)} fails on its own example."
        raise Undecided(f"{why}\n{examples.REPORT}")
    return examples.found(engine, claim, said)


def _is_far_off(engine: Engine, expr: Expr, end: sympy.Expr, inwards: int) -> bool:
    """The conditions on a parameter may be necessary only, and then its ends are not approached."""
    if not isinstance(expr, ex.Parameter):
        return False
    near = -inwards * _FAR if end.is_infinite else end + inwards * _NEAR
    if not engine.parameters.allows(sympy.Eq(sympy.Symbol(expr.name), near)):
        return False
    return examples.is_ruled_out(engine, ev.Compare("=", expr, from_sympy(sympy.S(near))))
