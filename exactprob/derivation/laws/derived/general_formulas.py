"""The formula that a textbook states first, in the densities and mass functions themselves."""

import sympy

from exactprob.derivation.laws.derived.explanations import determinant, jacobian
from exactprob.derivation.laws.finding import members, parents
from exactprob.derivation.laws.joint import Total
from exactprob.derivation.writing import plus, times
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.statements import Follows
from exactprob.model.terms import DensityAt, Probability, Term, conditions


def in_general(term: Term, part: Total) -> Expr:
    """Such as the integral of f_X(x) f_Y(z - x). `term` has the conditions that choose the laws."""
    joint = part.joint
    is_mixture = any(parents(law, joint.known) for law in joint.laws)
    factors = [
        joint.written(part.weight, part.values),
        *[factor_of(term, law, part) for law in joint.laws],
    ]
    body = times(*[factor for factor in (*factors, _stretch(term, part)) if factor != ex.ONE])
    if is_mixture or part.condition != sympy.true or any(x.is_integer for x in part.free):
        limits = dict.fromkeys(piece.limits for piece in part.pieces)
        return plus(*[part.over(each, body) for each in limits])
    return part.over(tuple((x, -sympy.oo, sympy.oo) for x in part.free), body)


def factor_of(term: Term, statement: Follows, part: Total) -> Term:
    joint, xs = part.joint, members(statement)

    def takes(x: Expr) -> Proposition:
        return ev.Compare("=", x, joint.formula(part.values[x]))

    given = conditions(*map(takes, parents(statement, joint.known)), *term.given)
    if joint.symbols[xs[0]].is_integer:
        return Probability(ev.all_of(*map(takes, xs)), given=given, among=term.among)
    at = tuple(joint.formula(part.values[x]) for x in xs)
    point = ex.Tuple(at) if len(xs) > 1 else at[0]
    return DensityAt(statement.variable, point, given=given, among=term.among)


def _stretch(term: Term, part: Total) -> Expr:
    """The size of the inverse function's derivative; for two variables, of its determinant."""
    joint, matrix = part.joint, jacobian(term, part)
    if matrix is None or part.stretch == 1:
        return joint.formula(part.stretch)
    if matrix.rows == 2:
        return ex.Apply("abs", (determinant(matrix, part),))
    (inverse,) = part.values.values()
    return ex.Apply("abs", (ex.Derivative(vars(term)["at"], joint.formula(inverse)),))
