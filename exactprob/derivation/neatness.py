"""Does to a line what anyone does in their head while writing it."""

from typing import Any

from exactprob import printing
from exactprob.derivation.writing import formula, has_decimals, number, times
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, map_children, rewrite, walk
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Term

_PLAIN = ex.Add | ex.Neg | ex.Mul | ex.Number | ex.Parameter | ex.Dummy


def neat(line: Any) -> Any:
    """x^1 is x, 0 + x is x, (1 - 0.3)^k is 0.7^k."""
    if isinstance(line, Term) or (isinstance(line, ex.Binder | ex.Limit) and line.mentions):
        return line
    match new := map_children(line, neat):
        case ex.Pow(base, ex.ONE) if type(getattr(base, "value", None)) is not int:
            return _complement(base)
        case ex.Pow(base, exponent):
            return ex.Pow(_complement(base), _gathered(exponent))
        case ex.Add((ex.ZERO, first, *rest)) if not isinstance(first, ex.Neg | ex.Number):
            return ex.add(first, *rest)
        case ex.Mul(factors) if new != line:
            kept = map(_complement, factors)
            return times(*[factor for factor in kept if factor != ex.ONE])
    return new


def _complement(node: Expr) -> Expr:
    match node:
        case ex.Add((ex.ONE, ex.Number(less))) if -1 < less < 0:
            return number(1 + less, has_decimals([node]))
        case ex.Add((ex.ONE, ex.Neg(ex.Add((ex.ONE, ex.Neg(chance)))))):
            return chance
    return node


def _gathered(exponent: Expr) -> Expr:
    """10 - (k - 10) is 20 - k."""
    if not isinstance(exponent, ex.Add) or not all(isinstance(p, _PLAIN) for p in walk(exponent)):
        return exponent
    dummies = [part.name for part in walk(exponent) if isinstance(part, ex.Dummy)]
    return min(exponent, formula(to_sympy(exponent), False, dummies), key=length)


def in_decimals(value: Expr) -> Expr:
    """A percentage enters a calculation as a decimal."""

    def spelt(part: Node) -> Node | None:
        is_percentage = isinstance(part, ex.Number) and "%" in (part.written or "")
        return number(vars(part)["value"], True) if is_percentage else None

    result: Expr = rewrite(value, spelt)
    return result


def length(expr: Expr) -> int:
    return len(printing.text(expr, style=printing.Style()).replace(" ", ""))
