"""A variable as a sum of multiples of simpler ones, with the coefficients as they were written."""

from collections import Counter
from dataclasses import dataclass

import sympy

from exactprob.derivation.writing import plus, scaled, times, unsigned
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Term

_HIGHEST_POWER = 4


@dataclass(frozen=True)
class Linear:
    """The sum of each coefficient times its variable, and of the `constants`."""

    parts: tuple[tuple[Expr, Expr], ...]
    constants: tuple[Expr, ...] = ()

    @property
    def is_plain(self) -> bool:
        return not self.constants and [c for c, _ in self.parts] == [ex.ONE]

    def times(self, factor: Expr) -> "Linear":
        parts = tuple((product(factor, c), x) for c, x in self.parts)
        return Linear(parts, tuple(product(factor, c) for c in self.constants))


def product(a: Expr, b: Expr) -> Expr:
    """The product of two coefficients, multiplied out if both are plain numbers."""
    for sign, other in (a, b), (b, a):
        if sign in (ex.ONE, ex.Number(-1)):
            return other if sign == ex.ONE else opposite(other)
    if isinstance(a, ex.Number) and isinstance(b, ex.Number):
        return ex.literal(a.value * b.value)
    return scaled(a, b)


def collected(*variables: Expr) -> Expr:
    """Their product, with X X^2 Y as X^3 Y."""
    powers: Counter[Expr] = Counter()
    for factor in getattr(times(*variables), "factors", variables):
        match factor:
            case ex.Pow(base, ex.Number(int(exponent))) if exponent > 0:
                powers[base] += exponent
            case _:
                powers[factor] += 1
    return times(*[x if k == 1 else ex.Pow(x, ex.Number(k)) for x, k in powers.items()])


def opposite(c: Expr) -> Expr:
    if isinstance(c, ex.Number) and c.value < 0:
        return unsigned(c)
    return c.operand if isinstance(c, ex.Neg) else ex.negate(c)


def linear(variable: Expr) -> Linear:
    if not _varies(variable):
        return Linear((), (variable,))
    match variable:
        case ex.Add(terms):
            each = [linear(term) for term in terms]
            gathered: dict[Expr, list[Expr]] = {}
            for c, x in (part for one in each for part in one.parts):
                gathered.setdefault(x, []).append(c)
            parts = tuple((added(cs), x) for x, cs in gathered.items())
            return Linear(parts, tuple(c for one in each for c in one.constants))
        case ex.Neg(operand):
            return linear(operand).times(ex.Number(-1))
        case ex.Div(above, below) if not below.is_random:
            return linear(above).times(ex.divide(ex.ONE, below))
        case ex.Mul(factors):
            fixed = [f for f in factors if not _varies(f)]
            if fixed:
                rest = [f for f in factors if f not in fixed]
                return linear(times(*rest)).times(times(*fixed))
    return Linear(((ex.ONE, variable),))


def _varies(node: Node) -> bool:
    """Whether it is random, or has a term like E[X | Y], which is a function of Y."""
    return node.is_random or any(term.given_variables for term in outermost(node, Term))


def added(coefficients: list[Expr]) -> Expr:
    values = [c.value for c in coefficients if isinstance(c, ex.Number)]
    return ex.literal(sum(values)) if len(values) == len(coefficients) > 1 else plus(*coefficients)


def multiplied_out(variable: Expr) -> Expr | None:
    """(X + Y)^2 as X^2 + 2XY + Y^2; None if there is no bracket to open."""
    atoms: dict[Node, sympy.Symbol] = {}

    def leaf(node: Node) -> sympy.Expr | None:
        power = isinstance(node, ex.Pow) and node.exponent in _POWERS
        opens = power or isinstance(node, ex.Add | ex.Mul | ex.Neg)
        if isinstance(node, Term) or (node.is_random and not opens and not _is_share(node)):
            return atoms.setdefault(node, sympy.Symbol(f"~{len(atoms):03}"))
        return None

    closed = to_sympy(variable, leaf)
    opened = sympy.expand(closed, power_exp=False, power_base=False, log=False)
    if opened == closed or len(sympy.Add.make_args(opened)) > 12:
        return None
    back = {ex.Parameter(symbol.name): node for node, symbol in atoms.items()}
    result: Expr = substitute(from_sympy(opened), back)
    return result


_POWERS = tuple(map(ex.Number, range(2, _HIGHEST_POWER + 1)))


def _is_share(node: Node) -> bool:
    return isinstance(node, ex.Div) and not node.denominator.is_random
