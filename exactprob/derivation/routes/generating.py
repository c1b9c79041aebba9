"""Moments from the derivatives at 0 of the moment generating function."""

from collections.abc import Iterator
from dataclasses import replace

import sympy

from exactprob.algebra.booleans import branches
from exactprob.algebra.kinds import Condition
from exactprob.derivation.calculus.factors import exponential, power
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import integrating
from exactprob.derivation.laws.finding import law_of
from exactprob.derivation.laws.formulas import formula_of
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules import moments
from exactprob.derivation.search import offers
from exactprob.derivation.steps import ARITHMETIC
from exactprob.derivation.writing import formula, times
from exactprob.errors import Undecided
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost, walk
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Moment

_HIGHEST = 4


@rule("the mgf at 0", on=Moment, basis="cross-checked", by="mgf")
def differentiated(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """The k-th derivative of E[exp(tX)] is E[X^k exp(tX)], which is E[X^k] at t = 0."""
    match term.kind, term.arguments[0]:
        case "E", ex.Pow(ex.Variable() | ex.Add() as x, ex.Number(int(order))):
            pass
        case "E", ex.Variable() | ex.Add() as x:
            order = 1
        case _:
            return
    if not 1 <= order <= _HIGHEST or term.given_variables:
        return
    t = _letter(term, known)
    tilt = exponential(times(t, x))
    start = moments.of(term, "E", tilt)
    first, near = _generating(start, x, t, known)
    limits = (each for each in sympy.And.make_args(near) if each.free_symbols)
    assuming = tuple(_bounded(each, to_sympy(t), known) for each in limits)
    first = replace(first, because=(*first.because, *map(from_sympy, assuming)))
    equations, curve = [(start, first)], first.result
    for k in range(1, order + 1):
        slope = ex.Derivative(t, curve)
        curve = _shortest(to_sympy(slope), known)
        name = "differentiating the mgf" if k == 1 else "differentiating again"
        line = Rewrite(slope, rule=name, then=Rewrite(curve, rule=ARITHMETIC))
        equations.append((moments.of(term, "E", times(power(x, ex.Number(k)), tilt)), line))
    value = to_sympy(curve).xreplace({to_sympy(t): sympy.S.Zero})
    after = formula(value, known.uses_decimals) if not value.has(sympy.nan, sympy.zoo) else None
    after = after or ex.Limit(ex.Dummy(t.name), ex.ZERO, substitute(curve, {t: ex.Dummy(t.name)}))
    name = f"letting {t.name} tend to 0" if isinstance(after, ex.Limit) else f"putting {t.name} = 0"
    new = tuple(each for each in equations if known.key(each[0]) not in known.earlier)
    yield Rewrite(after, rule=name, equations=new, assuming=assuming)


def _letter(term: Moment, known: Knowledge) -> ex.Parameter:
    taken = term.parameters.union(*[statement.parameters for statement in known.statements])
    names = ("t", "s", "u", *[f"t_{at}" for at in range(1, len(taken) + len(known.scope.names))])
    is_free = (name not in taken and name not in known.scope.names for name in names)
    return ex.Parameter(next(name for name, free in zip(names, is_free, strict=True) if free))


def _generating(
    mgf: Moment, x: Expr, t: ex.Parameter, known: Knowledge
) -> tuple[Rewrite, Condition]:
    """The lines that give the mgf, and the stretch about 0 on which they hold."""
    letter = to_sympy(t)
    finite = [each for each in branches(known.inferred(mgf)) if each[0].has(letter)]
    if len(finite) != 1 or _stops_at_zero(finite[0][1], letter):
        raise Undecided("This has no mgf on both sides of 0.")
    ((value, near),) = finite
    found = law_of(x, mgf, known)
    if found and (quoted := formula_of(found.law, "mgf", t)):
        name = "the moment generating function"
        quoted = _shortest(value, known) if ex.ZERO in walk(quoted) else quoted
        return Rewrite(quoted, rule=name, because=(found.statement,), remark=found.remark), near
    last = Rewrite(_shortest(value, known), rule=ARITHMETIC)
    for how in offers((moments.over_table, integrating.integral), mgf, known):
        if not how.result.mentions:
            return how.followed_by(last) if any(outermost(how.result, ex.Binder)) else how, near
    return Rewrite(last.after, rule="the moment generating function"), near


def _bounded(condition: Condition, t: sympy.Symbol, known: Knowledge) -> Condition:
    """r > t and (bt - 1) / b < 0 are t < r and t < 1/b."""
    if isinstance(condition, sympy.Lt | sympy.Gt):
        gap = sympy.expand(condition.lts - condition.gts)
        slope = gap.diff(t)
        if not slope.has(t) and known.parameters.implies(slope > 0):
            return sympy.Lt(t, sympy.factor(t - gap / slope))
    return condition


def _stops_at_zero(near: Condition, t: sympy.Symbol) -> bool:
    ends = (test for test in near.atoms(sympy.Rel) if not isinstance(test, sympy.Ne | sympy.Eq))
    return any((test.lhs - test.rhs).xreplace({t: sympy.S.Zero}) == 0 for test in ends)


def _shortest(value: sympy.Expr, known: Knowledge) -> Expr:
    """As a sum or as one fraction, with each exponential left as it is."""
    curved = [part for part in value.atoms(sympy.exp) if not part.args[0].as_coeff_Mul()[1].is_Atom]
    hidden = {part: sympy.Dummy() for part in sorted(curved, key=str)}
    terms = sympy.Add(*map(sympy.powsimp, sympy.Add.make_args(value.xreplace(hidden))))
    above, below = sympy.fraction(sympy.together(terms))
    opened = sympy.expand(above) if all(p.exp.is_Integer for p in above.atoms(sympy.Pow)) else above
    forms = [sympy.powsimp(sympy.factor_terms(top) / below) for top in (above, opened)]
    forms += [terms] * (below == 1)
    best = min(forms, key=sympy.count_ops).xreplace({v: k for k, v in hidden.items()})
    return formula(best, known.uses_decimals)


RULES = (differentiated,)
