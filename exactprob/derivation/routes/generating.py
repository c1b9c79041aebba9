"""Moments from the derivatives at 0 of the moment generating function."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra.booleans import branches
from exactprob.algebra.kinds import Condition
from exactprob.derivation.calculus.factors import exponential, power
from exactprob.derivation.conditions import solved
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import integrating
from exactprob.derivation.laws.finding import law_of
from exactprob.derivation.laws.formulas import formula_of
from exactprob.derivation.linear import linear
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.rules import moments
from exactprob.derivation.search import offers
from exactprob.derivation.steps import ARITHMETIC, DIFFERENTIATING
from exactprob.derivation.writing import formula, has_decimals, scaled, times, total
from exactprob.errors import Undecided
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, map_children, rewrite, walk
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Moment

_HIGHEST = 4
_QUOTED = "the standard formula"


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
    first, near = _generating(_tilted(term, x, 0, t), x, t, known)
    limits = (each for each in sympy.And.make_args(near) if each.free_symbols)
    assuming = tuple(solved(each, known.parameters) for each in limits)
    equations, curve = [(_tilted(term, x, 0, t), first)], first.result
    for k in range(1, order + 1):
        apart = to_sympy(curve).replace(sympy.Pow, _power_of_each)
        curve = _shortest(apart.diff(to_sympy(t)), first.result, known)
        equations.append((_tilted(term, x, k, t), Rewrite(curve, rule=DIFFERENTIATING[k > 1])))
    new = [each for each in equations if known.key(each[0]) not in known.earlier]
    if new and assuming:
        new[0] = new[0][0], replace(new[0][1], because=tuple(map(from_sympy, assuming)))
    value = to_sympy(curve).xreplace({to_sympy(t): sympy.S.Zero})
    if value.has(sympy.nan, sympy.zoo):
        limit = ex.Limit(ex.Dummy(t.name), ex.ZERO, substitute(curve, {t: ex.Dummy(t.name)}))
        last = Rewrite(limit, rule=f"letting {t.name} tend to 0")
    else:
        then = Rewrite(formula(sympy.powsimp(value), known.uses_decimals), rule="simplifying")
        last = Rewrite(_tilted(term, x, order, ex.ZERO), rule=f"putting {t.name} = 0", then=then)
    yield replace(last, equations=tuple(new), assuming=assuming)


def _power_of_each(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """Near t = 0 each factor of the base is positive."""
    pairs = (factor.as_base_exp() for factor in sympy.Mul.make_args(base))
    return sympy.Mul(*[b ** (e * exponent) for b, e in pairs])


def _tilted(term: Moment, x: Expr, order: int, t: Expr) -> Moment:
    """The derivative of that order, at t."""
    tilt = exponential(times(t, x))
    return moments.of(term, "E", times(power(x, ex.Number(order)), tilt) if order else tilt)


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
        quoted = (
            _shortest(value, ex.ONE, known) if ex.ZERO in walk(quoted) else rewrite(quoted, _with_q)
        )
        return Rewrite(quoted, rule=_QUOTED, because=(found.statement,), remark=found.remark), near
    last = Rewrite(_shortest(value, ex.ONE, known), rule=ARITHMETIC)
    if how := _of_a_combination(mgf, x, t, known):
        return how.followed_by(last), near
    for how in offers((moments.over_table, integrating.integral), mgf, known):
        if not how.result.mentions:
            return how.followed_by(last), near
    return Rewrite(last.after, rule="the moment generating function"), near


def _of_a_combination(mgf: Moment, x: Expr, t: ex.Parameter, known: Knowledge) -> Rewrite | None:
    """For independent X and Y, the mgf of aX + bY + c is exp(ct) M_X(at) M_Y(bt)."""
    whole = linear(known.lowered(x))
    variables = [variable for _, variable in whole.parts]
    found = [law_of(variable, mgf, known) for variable in variables]
    points = [scaled(size, t) for size, _ in whole.parts]
    own = [formula_of(f.law, "mgf", s) if f else None for f, s in zip(found, points, strict=True)]
    apart = (known.independent([y], variables[:at], mgf) for at, y in enumerate(variables) if at)
    if None in own or not all(apart):
        return None
    shift = [exponential(scaled(total(whole.constants), t))] if whole.constants else []
    factors = (_tilted(mgf, y, 0, s) for y, s in zip(variables, points, strict=True))
    name = "independence" if variables[1:] else "taking out the constant"
    laws = tuple(each.statement for each in found if each)
    quoted = Rewrite(times(*shift, *filter(None, own)), rule=_QUOTED, because=laws)
    return Rewrite(times(*shift, *factors), rule=name, then=quoted)


def _stops_at_zero(near: Condition, t: sympy.Symbol) -> bool:
    ends = (test for test in near.atoms(sympy.Rel) if not isinstance(test, sympy.Ne | sympy.Eq))
    return any((test.lhs - test.rhs).xreplace({t: sympy.S.Zero}) == 0 for test in ends)


def _shortest(value: sympy.Expr, mgf: Expr, known: Knowledge) -> Expr:
    """As a sum or as a product. What the mgf raises to a power stays as it is spelt there."""
    hidden = {
        to_sympy(part): (sympy.Symbol(f"~{at}", positive=True), part)
        for at, part in enumerate(_raised(mgf))
    }
    value = value.xreplace({part: letter for part, (letter, _) in hidden.items()})
    bases = {letter: part for part, (letter, _) in hidden.items() if part.is_Add}
    terms = [
        sympy.Mul(*map(_upright, sympy.Mul.make_args(each))) for each in sympy.Add.make_args(value)
    ]
    ratio = sympy.Add(*[sympy.powsimp(term / terms[0]) for term in terms])
    above, below = sympy.fraction(sympy.together(ratio))
    opened = sympy.expand(above.xreplace(bases))
    opened = sympy.collect(opened, sorted(opened.atoms(sympy.exp), key=str), sympy.factor)
    forms = [sympy.Add(*map(sympy.powsimp, terms))]
    if hidden or sympy.denom(terms[0]).free_symbols:
        tops = [opened] if above.has(*bases) else [above, opened]
        forms += [sympy.powsimp(terms[0] * sympy.factor_terms(top) / below) for top in tops]
    letters = [letter for letter, _ in hidden.values()]
    best = min(forms, key=lambda form: sympy.count_ops(form) + sum(map(form.count, letters)))
    spelt = {ex.Parameter(letter.name): part for letter, part in hidden.values()}
    line = substitute(formula(best, known.uses_decimals), spelt)
    result: Expr = _short_first(line, set(spelt.values()))
    return result


def _upright(factor: sympy.Expr) -> sympy.Expr:
    """-a - 1 is -(a + 1)."""
    return sympy.factor_terms(factor) if factor.is_Add and factor.is_polynomial() else factor


def _short_first(node: Any, kept: set[Expr]) -> Any:
    """In each product the constants lead, and what is `kept` from the mgf comes last."""
    node = node if node in kept else map_children(node, lambda part: _short_first(part, kept))
    if not isinstance(node, ex.Mul):
        return node

    def place(factor: Expr) -> tuple[bool, bool, bool]:
        varies = any(isinstance(part, ex.Apply) for part in walk(factor))
        return not kept.isdisjoint(walk(factor)), varies, varies and isinstance(factor, ex.Add)

    return ex.Mul(tuple(sorted(node.factors, key=place)))


def _with_q(node: Node) -> Node | None:
    """1 - 0.2 + 0.2 exp(t) is 0.8 + 0.2 exp(t)."""
    match node:
        case ex.Add((ex.ONE, ex.Number() as less, *rest)):
            return ex.add(formula(1 + to_sympy(less), has_decimals([less])), *rest)
    return None


def _raised(mgf: Expr) -> Iterator[Expr]:
    """Its sums that have a power or divide, and its exponentials of more than one term."""
    for part in walk(mgf):
        match part:
            case ex.Pow(ex.Add() as base) | ex.Div(_, ex.Add() as base):
                yield base
            case ex.Apply("exp", (exponent,)) if any(
                isinstance(each, ex.Add | ex.Pow) for each in walk(exponent)
            ):
                yield part


RULES = (differentiated,)
