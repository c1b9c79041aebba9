"""Abduction where the evidence fixes the noises that matter, so that their laws are not needed."""

from typing import Any

import sympy

from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.attempts import attempt
from exactprob.inference.causal.identification import is_mean
from exactprob.inference.engine import Engine
from exactprob.inference.results import Answer
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, map_children
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, probability


def solved(evidence: Proposition) -> dict[Node, Expr]:
    """The variables that its equations give in terms of the rest, each by a linear step."""
    found: dict[sympy.Symbol, sympy.Expr] = {}
    for part in ev.conjuncts(evidence):
        if isinstance(part, ev.Compare) and part.relation == "=":
            with attempt(Undecided, Undefined):
                gap = sympy.expand(_formula(ex.subtract(part.left, part.right)).xreplace(found))
                for x in (s for s in sympy.ordered(gap.free_symbols) if s.name in part.mentions):
                    if (slope := gap.diff(x)).is_number and slope != 0:
                        value = {x: sympy.expand(x - gap / slope)}
                        found = {s: sympy.expand(v.xreplace(value)) for s, v in found.items()}
                        found |= value
                        break
    return {ex.Variable(x.name): _node(value, evidence) for x, value in found.items()}


def _formula(node: Node) -> sympy.Expr:
    return to_sympy(substitute(node, {ex.Variable(n): ex.Parameter(n) for n in node.mentions}))


def _node(formula: sympy.Basic, like: Node) -> Any:
    return substitute(from_sympy(formula), {ex.Parameter(n): ex.Variable(n) for n in like.mentions})


def by_abduction(engine: Engine, term: Expr) -> Answer | None:
    if not (isinstance(term, Probability | Moment) and is_mean(term)):
        return None
    if not (values := solved(term.condition)):
        return None
    asked = term.event if isinstance(term, Probability) else term.arguments[0]
    with attempt(Undecided):
        left, rest = (_reduced(substitute(part, values)) for part in (asked, term.condition))
        if left.is_random or rest.is_random:
            return None
        if not engine.parameters.allows(to_sympy(rest)) or _is_ruled_out(engine, values):
            raise Undefined(f"{engine.show(term)} is undefined: its condition is impossible.")
        answer = engine.solve(left if isinstance(term, Moment) else probability(left))
        return Answer(answer.value, (to_sympy(rest), *answer.conditions), "abduction")
    return None


def _reduced(node: Node) -> Any:
    if isinstance(node, ev.Compare):
        return ev.Compare(node.relation, _reduced(ex.subtract(node.left, node.right)), ex.ZERO)
    if isinstance(node, Expr):
        return _node(sympy.expand(_formula(node)), node)
    return map_children(node, _reduced)


def _is_ruled_out(engine: Engine, values: dict[Node, Expr]) -> bool:
    """Whether some noise would have a value at which it has neither probability nor density."""
    for x, value in values.items():
        assert isinstance(x, Expr)
        with attempt(Undetermined, Undecided, Undefined):
            if not value.is_random and engine.solve(DensityAt(x, value)).value == 0:
                return True
    return False
