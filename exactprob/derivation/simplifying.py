"""A line as a textbook gives it: with nothing idle in it, and the last in its shortest form."""

from collections.abc import Iterator
from typing import Any

import sympy

from exactprob import printing
from exactprob.algebra.polynomials import tidy
from exactprob.derivation.writing import formula, has_decimals, number, plus, times
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, map_children, rewrite, walk
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Term

_MOST_OPERATIONS = 150
_WORTH_A_LINE = 0.85
"""How much shorter a formula has to get for its simplification to be shown."""
_PLAIN = ex.Add | ex.Neg | ex.Mul | ex.Number | ex.Parameter | ex.Dummy


def neat(line: Any) -> Any:
    """With what anyone does while writing done: x^1 is x, 0 + x is x, (1 - 0.3)^k is 0.7^k."""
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
    return node


def _gathered(exponent: Expr) -> Expr:
    """10 - (k - 10) is 20 - k."""
    if not isinstance(exponent, ex.Add) or not all(isinstance(p, _PLAIN) for p in walk(exponent)):
        return exponent
    dummies = [part.name for part in walk(exponent) if isinstance(part, ex.Dummy)]
    return min(exponent, formula(to_sympy(exponent), False, dummies), key=_leaves)


def in_decimals(value: Expr) -> Expr:
    """A percentage enters a calculation as a decimal."""

    def spelt(part: Node) -> Node | None:
        is_percentage = isinstance(part, ex.Number) and "%" in (part.written or "")
        return number(vars(part)["value"], True) if is_percentage else None

    result: Expr = rewrite(value, spelt)
    return result


def final_form(line: Expr, value: sympy.Expr, decimal: bool) -> Expr | None:
    """A plainer way to write a line whose value is not a fraction; None if it is plain enough."""
    if line.contains(ex.Sum) or isinstance(line, ex.Sum):
        return None
    forms = [_from_one(formula(form, decimal)) for form in _forms(value)]
    if not _is_unfinished(line):
        best = min(forms, key=_weight)
        share = _WORTH_A_LINE if value.free_symbols else _WORTH_A_LINE**2
        return best if _weight(best) < _weight(line) * share else None
    folded = _with_numbers_done(line, decimal)
    if not (_is_unfinished(folded) or value.is_polynomial()):
        forms.append(folded)
    best = min(forms, key=_weight)
    return None if best == line else best


def _forms(value: sympy.Expr) -> Iterator[sympy.Expr]:
    if sympy.count_ops(value) >= _MOST_OPERATIONS:
        yield value
        return
    factored = tidy(value)
    if value.is_rational_function():
        yield from (factored, value)
    else:
        yield from (sympy.powsimp(value), value, factored)
    yield sympy.expand(value)


def _from_one(line: Expr) -> Expr:
    """(p - 1)^2 is (1 - p)^2, and -p (p - 1) is p (1 - p)."""

    def turned(node: Node) -> Expr | None:
        match node:
            case ex.Add((x, ex.Number(-1))) if not x.contains(ex.Add):
                return ex.subtract(ex.ONE, x)
        return None

    def change(node: Node) -> Node | None:
        match node:
            case ex.Neg(ex.Mul(factors)):
                for at, factor in enumerate(factors):
                    if other := turned(factor):
                        return _from_one(ex.Mul((*factors[:at], other, *factors[at + 1 :])))
            case ex.Pow(ex.Add((ex.Parameter("p" | "q"), _)) as base, ex.Number(int(power))):
                if power % 2 == 0 and (other := turned(base)):
                    return ex.Pow(other, node.exponent)
        return None

    result: Expr = rewrite(line, change)
    return result


def _with_numbers_done(node: Any, decimal: bool) -> Any:
    """The line in its own shape, with the arithmetic of plain numbers done."""
    node = map_children(node, lambda child: _with_numbers_done(child, decimal))
    if not isinstance(node, ex.Add | ex.Mul):
        return node
    known: list[Any] = [part for part in node.children if isinstance(part, ex.Number)]
    rest: list[Any] = [part for part in node.children if not isinstance(part, ex.Number)]
    whole = formula(to_sympy(type(node)(tuple(known))), decimal)
    if isinstance(node, ex.Mul):
        return times(*[whole] * (whole != ex.ONE), *rest)
    return plus(*[whole] * (whole != ex.ZERO), *rest) if known[1:] or whole == ex.ZERO else node


def _is_unfinished(line: Expr) -> bool:
    """Whether a reader would ask why the calculation stops here."""
    return any(map(_is_undone, walk(line)))


def _is_undone(node: Node) -> bool:
    match node:
        case ex.Limit() | ex.Neg(ex.Number() | ex.Neg()):
            return True
        case ex.Add(terms):
            bare = [t.operand if isinstance(t, ex.Neg) else t for t in terms]
            numbers = sum(isinstance(term, ex.Number) for term in terms)
            is_nested = any(isinstance(term, ex.Add) for term in bare)
            is_ratios = sum(map(_has_a_sum_below, bare)) > 1
            return ex.ZERO in terms or numbers > 1 or is_nested or is_ratios
        case ex.Mul((first, *rest)):
            is_late = any(isinstance(getattr(f, "numerator", f), ex.Number) for f in rest)
            return first in (ex.ZERO, ex.ONE) or is_late or len({first, *rest}) <= len(rest)
        case ex.Div(above, below):
            return any(isinstance(side, ex.Div) or _is_fraction(side) for side in (above, below))
        case ex.Pow(ex.Number(), ex.Number()) | ex.Pow(_, ex.ZERO | ex.ONE):
            return True
        case ex.Number(value, str(written)) if "/" in written:
            return written != str(value)
        case ex.Apply("Phi", (ex.Number(score),)):
            return score < 0
    return False


def _is_fraction(node: Expr) -> bool:
    return isinstance(node, ex.Number) and "/" in printing.text(node, style=printing.Style())


def _has_a_sum_below(node: Expr) -> bool:
    base = node.base if isinstance(node, ex.Pow) else node
    return isinstance(base, ex.Div) and any(isinstance(p, ex.Add) for p in walk(base.denominator))


def length(expr: Expr) -> int:
    return len(printing.text(expr, style=printing.Style()).replace(" ", ""))


def _leaves(expr: Expr) -> int:
    return sum(not part.children for part in walk(expr))


def _weight(expr: Expr) -> float:
    """How much there is to read: the names, the numbers by their length, and the minus signs.

    A sum that could go over one denominator counts for more: (n - 1) v / n, not v - v / n.
    """
    parts = list(walk(expr))
    digits = sum(length(p) ** 1.5 for p in parts if isinstance(p, ex.Number) and abs(p.value) != 1)
    signs = sum(isinstance(part, ex.Neg) for part in parts)
    is_mixed = isinstance(expr, ex.Add) and any(_divides_by_a_letter(t) for t in expr.terms)
    letters = [part for part in parts if isinstance(part, ex.Parameter)]
    repeats = is_mixed and len(set(letters)) < len(letters)
    return _leaves(expr) + digits / 8 + signs / 10 + 1.5 * repeats


def _divides_by_a_letter(term: Expr) -> bool:
    term = term.operand if isinstance(term, ex.Neg) else term
    return isinstance(term, ex.Div) and bool(term.denominator.parameters)
