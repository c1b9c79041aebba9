"""The formula that a textbook states first, in the densities and mass functions themselves."""

import sympy

from exactprob.derivation.laws.finding import members, parents
from exactprob.derivation.laws.formulas import folded
from exactprob.derivation.laws.joint import Total
from exactprob.derivation.writing import minus, plus, times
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
    joint, point = part.joint, getattr(term, "at", ex.ZERO)
    letters, inverses = getattr(point, "items", (point,)), list(part.values.values())
    spoken = {
        *joint.known.fixed,
        *term.condition.parameters,
        *getattr(term, "variable", ex.ZERO).parameters,
    }
    are_free = all(isinstance(x, ex.Parameter) and x.name not in spoken for x in letters)
    if not are_free or len({*letters}) != len(inverses) or part.stretch == 1 or inverses[2:]:
        return joint.formula(part.stretch)
    if len(inverses) == 1:
        return ex.Apply("abs", (ex.Derivative(letters[0], joint.formula(inverses[0])),))
    (a, b), (c, d) = ([joint.formula(h.diff(joint.exact(x))) for x in letters] for h in inverses)
    products = [folded(ex.Mul(pair)) for pair in ((a, d), (b, c))]
    if ex.ZERO in products:
        return ex.Apply("abs", (max(products, key=lambda product: product != ex.ZERO),))
    return ex.Apply("abs", (minus(*products),))
