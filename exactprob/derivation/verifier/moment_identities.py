"""Proofs of the identities of moments that hold whatever the laws: the tower and its kin."""

from collections import Counter
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, rewrite
from exactprob.model.sequences import Element, Summary
from exactprob.model.statements import Follows
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Term


def by_tower(old: Any, new: Any, state: ProofState) -> bool:
    """E[g(Y) X] = E[g(Y) E[X | Y]] holds whatever the laws, under the same further conditions."""
    for plain, nested in (old, new), (new, old):
        if all(isinstance(side, Moment) and side.kind == "E" for side in (old, new)):
            *rest, inner = _factors(nested.arguments[0])
            if _is_within(inner, nested) and inner.kind == "E":
                known = dict.fromkeys(inner.given_variables, ex.ONE)
                whole = Counter([*rest, *_factors(inner.arguments[0])])
                same = (plain.given, plain.among) == (nested.given, nested.among)
                if same and whole == Counter(_factors(plain.arguments[0])):
                    return not any(substitute(factor, known).mentions for factor in rest)
    return False


def _factors(variable: Expr) -> tuple[Any, ...]:
    return variable.factors if isinstance(variable, ex.Mul) else (variable,)


def _is_within(inner: Any, outer: Moment) -> bool:
    """Whether `inner` is a moment given some variables, and otherwise given what `outer` is."""
    if not isinstance(inner, Moment) or not inner.given_variables:
        return False
    return (inner.condition, inner.among) == (outer.condition, outer.among)


def by_total_variance(old: Any, new: Any, state: ProofState) -> bool:
    inner: Any = [None, *new.terms[0].children][-1] if isinstance(new, ex.Add) else None
    if not isinstance(old, Moment) or not _is_within(inner, old):
        return False
    spread = replace(old, given=inner.given)
    within = replace(old, kind="E", arguments=(spread,))
    between = replace(old, arguments=(replace(spread, kind="E"),))
    return old.kind == "Var" and new == ex.Add((within, between))


def by_conditional_moments(old: Expr, new: Expr, state: ProofState) -> bool:
    """Each inner moment is stated, or is that of a law stated given just the same variables."""
    before, after = state.lower(old), state.lower(new)

    def leaf(node: Node) -> sympy.Expr | None:
        if isinstance(node, Moment):
            for statement in (premise.statement for premise in state.assumptions.premises):
                match statement:
                    case ev.Compare("=", left, right) if left == node:
                        return to_sympy(right, leaf)
                if isinstance(statement, Follows) and (statement.variable,) == node.arguments:
                    names = statement.law.mentions | ex.Tuple(statement.given_variables).mentions
                    given = ex.Tuple(node.given_variables).mentions
                    if names == given and statement.condition == node.condition:
                        member = families.member(statement.law, leaf)
                        name = {"E": "mean", "Var": "variance"}.get(node.kind, "")
                        return getattr(member, name, None)
        is_whole = isinstance(node, ex.RandomName | Term | Element | Summary)
        return state.symbol(node) if is_whole else None

    if isinstance(before, Moment) and before.kind == "E" and not after.mentions:
        after = replace(before, arguments=(after,))
    if not isinstance(before, Moment) or replace(before, arguments=after.children[-1:]) != after:
        return False
    return state.equal(*[to_sympy(side.arguments[0], leaf) for side in (before, after)])


def by_spreads(old: Expr, new: Expr, state: ProofState) -> bool:
    """SD is the root of Var, and Corr is Cov over the two SDs."""
    if not isinstance(old, Moment):
        return False

    def opened(node: Node) -> Node | None:
        if not isinstance(node, Moment):
            return None
        each = [replace(node, kind="SD", arguments=(x,)) for x in node.arguments]
        if node.kind == "Corr":
            return ex.Div(rewrite(replace(node, kind="Cov"), opened), ex.multiply(*each))
        if node.kind == "Cov":
            return replace(node, arguments=tuple(sorted(node.arguments, key=repr)))
        return ex.Pow(each[0], ex.Number(2)) if node.kind == "Var" else node

    sides = [state.algebra(rewrite(side, opened)) for side in (old, new)]
    positive = {s: sympy.Dummy(positive=True) for s in sympy.Tuple(*sides).free_symbols}
    return bool(sympy.cancel((sides[0] - sides[1]).xreplace(positive)) == 0)
