"""The signs and bounds that follow from the form of an expression, by the rule of signs."""

from collections.abc import Iterator
from typing import Protocol

import sympy
from sympy import Expr, Symbol

from exactprob.algebra import polynomials
from exactprob.algebra.calculus.constraints import (
    ANY,
    NEGATIVE,
    NOT_NEGATIVE,
    POSITIVE,
    ZERO,
    Constraint,
    Signs,
)
from exactprob.algebra.normal import Phi, PhiInverse

HIGHEST_EXPANDED = 40
_SAME_SIGN = {
    sympy.log: 1, sympy.atan: 0, sympy.asin: 0, sympy.sinh: 0, sympy.tanh: 0,
    PhiInverse: sympy.S.Half,
}  # fmt: skip
_BOUNDS = {sympy.sin: 1, sympy.cos: 1, sympy.asin: sympy.pi / 2, sympy.atan: sympy.pi / 2}
_COUNTS = (sympy.gamma, sympy.factorial, sympy.binomial)


class SignOracle(Protocol):
    """Gives the signs of the parts of an expression, from which those of the whole follow."""

    def signs(self, expr: Expr) -> Signs: ...

    def surely(self, expr: Expr, signs: Signs) -> bool: ...


def by_shape(known: SignOracle, expr: Expr) -> Signs:
    if expr.is_Symbol:
        return assumed(expr)
    if expr.is_Mul:
        found = POSITIVE
        for part in expr.args:
            found = frozenset(a * b for b in known.signs(part) for a in found)
        return found
    if expr.is_Add:
        return _of_sum(known, expr)
    if expr.is_Pow:
        return _of_power(known, *expr.args)
    if isinstance(expr, sympy.exp | sympy.cosh | Phi):
        return POSITIVE
    if isinstance(expr, sympy.sin | sympy.cos):
        angle = expr.args[0] + (sympy.pi / 2 if isinstance(expr, sympy.cos) else 0)
        arch = known.signs(angle) | known.signs(sympy.pi - angle)
        return ANY if -1 in arch else arch | POSITIVE
    if type(expr) in _SAME_SIGN:
        return known.signs(expr.args[0] - _SAME_SIGN[type(expr)])
    if type(expr) in _COUNTS and all(known.surely(a, NOT_NEGATIVE) for a in expr.args):
        full = len(expr.args) == 1 or known.surely(expr.args[0] - expr.args[1], NOT_NEGATIVE)
        return POSITIVE if full else NOT_NEGATIVE if expr.args[0].is_integer else ANY
    return NOT_NEGATIVE if isinstance(expr, sympy.Abs) else ANY


def _of_sum(known: SignOracle, expr: Expr) -> Signs:
    if all(is_plain(term.as_coeff_Mul()[1]) for term in expr.args):
        return ANY
    each = [known.signs(term) for term in expr.args]
    for side in (POSITIVE, NEGATIVE):
        if all(signs <= side | ZERO for signs in each):
            return side if side in each else side | ZERO
    if sympy.count_ops(expr) < 80 and not has_high_power(expr, 12):
        factored = polynomials.tidy(expr)
        if not factored.is_Add:
            return known.signs(factored)
    return ANY


def _of_power(known: SignOracle, base: Expr, exponent: Expr) -> Signs:
    found = known.signs(base)
    if exponent.is_negative:
        found -= ZERO
    if exponent.is_even or (exponent.is_Rational and exponent.q > 1):
        return frozenset(map(abs, found))
    if exponent.is_odd:
        return found
    return ANY if -1 in found else found | POSITIVE


def facts(known: SignOracle, atom: Expr) -> Iterator[Constraint]:
    if atom.is_number:
        near = sympy.Rational(str(atom.evalf(40)))
        yield Constraint(atom - near + abs(near) / 10**30, NOT_NEGATIVE)
        yield Constraint(near + abs(near) / 10**30 - atom, NOT_NEGATIVE)
        return
    yield Constraint(atom, by_shape(known, atom))
    if isinstance(atom, sympy.floor):
        yield Constraint(atom.args[0] - atom, NOT_NEGATIVE)
        yield Constraint(atom + 1 - atom.args[0], POSITIVE)
    elif isinstance(atom, sympy.exp):
        yield Constraint(atom - 1, known.signs(atom.args[0]))
    elif isinstance(atom, Phi):
        yield Constraint(1 - atom, POSITIVE)
    elif type(atom) in _BOUNDS:
        yield from (Constraint(_BOUNDS[type(atom)] + side, NOT_NEGATIVE) for side in (atom, -atom))
    elif atom.is_Pow and known.surely(atom.base, NOT_NEGATIVE):
        sides = known.signs(atom.base - 1), known.signs(atom.exp)
        yield Constraint(atom - 1, frozenset(a * b for a in sides[0] for b in sides[1]))


def is_plain(atom: Expr) -> bool:
    return bool(atom.is_Symbol or atom.is_number or isinstance(atom, sympy.floor))


def assumed(symbol: Symbol) -> Signs:
    answers = {-1: symbol.is_negative, 0: symbol.is_zero, 1: symbol.is_positive}
    return frozenset(sign for sign, answer in answers.items() if answer is not False)


def has_high_power(expr: Expr, most: int = HIGHEST_EXPANDED) -> bool:
    return any(power.exp.is_Integer and abs(power.exp) > most for power in expr.atoms(sympy.Pow))
