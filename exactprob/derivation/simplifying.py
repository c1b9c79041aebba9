"""The last line of a calculation, in the form that a textbook gives."""

from collections.abc import Iterator
from typing import Any

import sympy

from exactprob import printing
from exactprob.algebra.normal import Phi
from exactprob.algebra.polynomials import tidy
from exactprob.derivation.neatness import length
from exactprob.derivation.writing import formula, plus, scaled, times
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, map_children, rewrite, walk
from exactprob.model.symbolic import to_sympy

_MOST_OPERATIONS, _HIGHEST_POWER, _MOST_DIGITS = 150, 8, 9
_FEW_LEAVES = 4
_MOST_OPENED = 30
"""The highest power of a sum that is worth multiplying out."""
_WORTH_A_LINE = 0.85
"""How much shorter a formula has to get for its simplification to be shown."""


def final_form(line: Expr, value: sympy.Expr, decimal: bool) -> Expr | None:
    """A plainer way to write a line whose value is not a fraction; None if it is plain enough."""
    if line.contains(ex.Sum) or isinstance(line, ex.Sum):
        return None
    value = value.replace(_is_below_the_mean, lambda phi: 1 - Phi(-phi.args[0]))
    forms = [_with_scores_of(line, _from_one(formula(form, decimal))) for form in _forms(value)]
    if value.free_symbols and _decays(line) and not line.contains(ex.Limit | ex.Binder):
        forms = [*filter(_decays, forms), _with_one_exponential(line, decimal)]
    if value.is_number and not line.contains(ex.Limit):
        forms = [form for form in forms if _is_plainer(form, line)]
    if not forms:
        return None
    if not _is_unfinished(line):
        best = min(forms, key=_weight)
        share = _WORTH_A_LINE if value.free_symbols else _WORTH_A_LINE**2
        return best if _weight(best) < _weight(line) * share else None
    folded = _with_numbers_done(line, decimal)
    if not (_is_unfinished(folded) or (value.is_polynomial() and not value.has(sympy.Add))):
        forms.append(folded)
    best = min(forms, key=_weight)
    is_unwieldy = _longest_number(best) > max(_longest_number(line), _MOST_DIGITS)
    return None if best == line or is_unwieldy else best


def _is_below_the_mean(part: sympy.Expr) -> bool:
    """Phi(-y), which is 1 - Phi(y)."""
    return isinstance(part, Phi) and part.args[0].as_coeff_Mul()[0].is_negative is True


def _decays(line: Expr) -> bool:
    """Whether it has exponentials, each with a minus sign: 1 - exp(-t) is then left as it is."""
    powers = [p.arguments[0] for p in walk(line) if isinstance(p, ex.Apply) and p.function == "exp"]
    return bool(powers) and all(to_sympy(power).could_extract_minus_sign() for power in powers)


def _with_one_exponential(line: Expr, decimal: bool) -> Expr:
    factors = [to_sympy(f) for f in (line.factors if isinstance(line, ex.Mul) else [line])]
    sums = [formula(f, decimal) for f in factors if f.is_Add]
    rest = sympy.powsimp(sympy.Mul(*[f for f in factors if not f.is_Add]))
    return scaled(formula(rest, decimal), times(*sums)) if sums else formula(rest, decimal)


def _is_plainer(form: Expr, line: Expr) -> bool:
    """A number's decimal comes next, so another exact form has to be short or much shorter."""
    parts = list(walk(form))
    is_upside_down = any(
        isinstance(p, ex.Div) and to_sympy(p.denominator).is_negative for p in parts
    )
    scores = sum(getattr(part, "function", "") == "Phi" for part in parts)
    if is_upside_down or scores > 2:
        return False
    return _leaves(form) <= _FEW_LEAVES or _weight(form) < _weight(line) * _WORTH_A_LINE


def _forms(value: sympy.Expr) -> Iterator[sympy.Expr]:
    powers = (p.exp for p in value.atoms(sympy.Pow) if p.base.is_Add and p.exp.is_Integer)
    if sympy.count_ops(value) >= _MOST_OPERATIONS or any(abs(k) > _MOST_OPENED for k in powers):
        yield value
        return
    factored = tidy(value)
    if value.is_rational_function():
        yield from (factored, value)
        if value.is_Add and value.is_polynomial():
            yield sympy.together(value)
    else:
        yield from (sympy.powsimp(value), value, factored)
    yield value if sympy.denom(value).is_Mul and value.free_symbols else sympy.expand(value)
    if len(value.atoms(sympy.log)) > 1:
        yield _with_one_logarithm(value)


def _with_one_logarithm(value: sympy.Expr) -> sympy.Expr:
    """25 log(v) - 100 log(10) is 25 log(v / 10000)."""
    rest, logs = value.as_independent(sympy.log, as_Add=True)
    common, inner = logs.as_content_primitive()
    is_small = all(
        abs(term.as_coeff_Mul()[0]) <= _HIGHEST_POWER for term in sympy.Add.make_args(inner)
    )
    if not is_small or not all(log.args[0].is_Atom for log in inner.atoms(sympy.log)):
        return value
    return rest + common * sympy.logcombine(inner, force=True)


def _with_scores_of(line: Expr, form: Expr) -> Expr:
    """Each normal score stays as the line spells it."""
    scores = [p.arguments[0] for p in walk(line) if isinstance(p, ex.Apply) and p.function == "Phi"]
    sizes = [getattr(score, "operand", score) for score in scores]
    spelt = {to_sympy(size): size for size in sizes if not isinstance(size, ex.Number)}

    def respelt(node: Node) -> Node | None:
        match node:
            case ex.Apply("Phi", (score,)) if not score.parameters and to_sympy(score) in spelt:
                return ex.Apply("Phi", (spelt[to_sympy(score)],))
        return None

    result: Expr = rewrite(form, respelt)
    return result


def _from_one(line: Expr) -> Expr:
    """(p - 1)^2 is (1 - p)^2, and -p (p - 1) is p (1 - p)."""

    def turned(node: Node) -> Expr | None:
        match node:
            case ex.Add((x, ex.Number(-1))) if not x.contains(ex.Add):
                return ex.subtract(ex.ONE, x)
        return None

    def change(node: Node) -> Node | None:
        match node:
            case ex.Add((first, ex.Number(less) as constant, last)) if less < 0:
                return ex.Add((_from_one(first), _from_one(last), constant))
            case ex.Add(terms) if len(terms) > 2 and (degrees := _degrees(node)):
                if isinstance(max(terms, key=degrees.__getitem__), ex.Neg):
                    return ex.Add(tuple(sorted(terms, key=degrees.__getitem__)))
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


def _degrees(total: Node) -> dict[Node, int]:
    """Of each term, if this is a polynomial in one letter."""
    if len(total.parameters) != 1 or not to_sympy(total).is_polynomial():
        return {}
    letter = sympy.Symbol(*total.parameters)
    return {term: sympy.degree(to_sympy(term), letter) for term in total.children}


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
            is_late |= sum(getattr(f, "function", "") == "exp" for f in node.factors) > 1
            return first in (ex.ZERO, ex.ONE) or is_late or len({first, *rest}) <= len(rest)
        case ex.Div(above, below):
            return any(isinstance(side, ex.Div) or _is_fraction(side) for side in (above, below))
        case ex.Pow(ex.Number(), ex.Number(int())) | ex.Pow(_, ex.ZERO | ex.ONE):
            return True
        case ex.Number(value, str(written)) if "/" in written:
            return written != str(value)
        case ex.Apply("factorial", (ex.Number(0 | 1 | 2),)) | ex.Apply("Phi", (ex.Neg(),)):
            return True
        case ex.Apply("Phi", (ex.Number(score),)):
            return score < 0
    return False


def _is_fraction(node: Expr) -> bool:
    return isinstance(node, ex.Number) and "/" in printing.text(node, style=printing.Style())


def _has_a_sum_below(node: Expr) -> bool:
    base = node.base if isinstance(node, ex.Pow) else node
    return isinstance(base, ex.Div) and any(isinstance(p, ex.Add) for p in walk(base.denominator))


def _longest_number(expr: Expr) -> int:
    return max((length(p) for p in walk(expr) if isinstance(p, ex.Number)), default=0)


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
