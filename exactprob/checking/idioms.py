"""Rewrites textbook idioms for the engine: Z as a z-score, the tower rule, a restarted chain."""

from dataclasses import replace
from typing import Any

from exactprob.errors import Undefined
from exactprob.inference.engine import Engine
from exactprob.model.events import Compare
from exactprob.model.expressions import ZERO, Div, Variable, subtract
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite
from exactprob.model.sequences import Chain, Element
from exactprob.model.statements import Follows
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Moment, Term

_SCORES = ("Z", "z")


def _names_a_start(term: Term) -> bool:
    firsts = [part.left for part in term.given if isinstance(part, Compare)]
    return any(isinstance(first, Element) and first.index == ZERO for first in firsts)


def _restarted(engine: Engine, lowered: Node) -> Any:
    """In first-step analysis, "given X_0 = b" means "started from b" even if impossible."""

    def value(part: Node) -> Any:
        if not (isinstance(part, Term) and _names_a_start(part)):
            return None
        try:
            engine.solve(part)
        except Undefined:
            premises = [
                replace(p, statement=replace(p.statement, start=None))
                if isinstance(p.statement, Chain)
                else p
                for p in engine.about(part.mentions)
            ]
            return from_sympy(engine.restricted(premises).solve(part).value)
        return part

    return rewrite(lowered, value)


def _tower(node: Node) -> Node | None:
    """E[E[X | Y]] is E[X], whether or not the inner mean has a closed form."""
    if not (isinstance(node, Moment) and isinstance(inner := node.arguments[0], Moment)):
        return None
    events = tuple(part for part in inner.given if isinstance(part, Proposition))
    is_tower = node.kind == inner.kind == "E" and node.given == events
    return replace(inner, given=events) if is_tower else None


def _standard_normal(engine: Engine, name: str) -> Expr | None:
    """What Z stands for, where the facts have a normal variable and leave that name free."""
    plain = [p.statement for p in engine.premises if not getattr(p.statement, "given", ())]
    taken = engine.about({name}) or getattr(engine.scope.names.get(name), "values", None)
    for statement in () if taken else plain:
        if isinstance(statement, Follows) and statement.law.family == "Normal":
            x = statement.variable
            mean, sd = (from_sympy(engine.solve(Moment(k, (x,))).value) for k in ("E", "SD"))
            return Div(subtract(x, mean), sd)
    return None


def implied_names(engine: Engine) -> set[str]:
    """The names that have a meaning although no fact gives them one."""
    return {"Z"} if _standard_normal(engine, "Z") else set()


def as_meant(engine: Engine, lowered: Node) -> Any:
    for name in lowered.mentions.intersection(_SCORES):
        if score := _standard_normal(engine, name):
            # Beside another variable, Z may be the score of either.
            alone = [t for t in outermost(lowered, Term) if t.mentions == {name}]
            scored = {term: substitute(term, {Variable(name): score}) for term in alone}
            lowered = substitute(lowered, scored)
    return _restarted(engine, rewrite(lowered, _tower))
