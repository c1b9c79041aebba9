"""A family's printed formulas, with a law's own numbers put in."""

from collections.abc import Iterable
from typing import Any

import sympy

from exactprob.derivation.writing import formula, plus, replaced
from exactprob.laws.families import FAMILIES, StandIns, member
from exactprob.laws.textbook import ORDERS, template
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, N, Node, map_children
from exactprob.model.statements import Law
from exactprob.model.substitution import substitute


def letters(law: Law) -> dict[str, Any]:
    """The law's arguments, under the letters that its formulas use."""
    family = FAMILIES[law.family]
    found: dict[str, Any] = {family.letters.get(word, word): node for word, node in law.arguments}
    for letter, text in family.implied.items():
        if letter not in found and template(text).parameters <= found.keys():
            values: dict[Expr, Expr] = {ex.Parameter(k): node for k, node in found.items()}
            found[letter] = _worked_out(replaced(template(text), values))
    return found


def _worked_out(node: Expr) -> Expr:
    match node:
        case ex.Apply("sqrt", (ex.Pow(base, ex.Number(2)),)):
            is_positive = isinstance(base, ex.Number) and base.value > 0
            return base if is_positive else ex.Apply("abs", (base,))
    return folded(node) if isinstance(node, ex.Add) else node


def formula_of(law: Law, what: str, x: Expr = ex.ZERO) -> Expr | None:
    """One of the family's `Formulas`, at x; None if it has none."""
    given = {word: ex.value_of(node) for word, node in law.arguments if isinstance(node, Expr)}
    formulas, values = FAMILIES[law.family].formulas_for(given), letters(law) | {"x": x}
    if not (text := getattr(formulas, what, "")) or not template(text).parameters <= values.keys():
        return None
    may_diverge = formulas.tail_index and what in ORDERS
    if may_diverge and member(law, StandIns()).lacks_moment(ORDERS[what]):
        return None
    filled: Expr = substitute(template(text), {ex.Parameter(k): v for k, v in values.items()})
    return folded(filled) if what in ("at", "above", "mgf") else filled


def folded(node: N) -> N:
    """With what anyone does in their head done: 20 - 8 is 12, and a factor 1 is left out."""
    result: N = _folded(node)
    return result


def _folded(node: Any) -> Any:
    node = map_children(node, _folded)
    if isinstance(node, ex.Neg):
        return ex.ZERO if node.operand == ex.ZERO else ex.negate(node.operand)
    match node:
        case ex.Mul(factors) if ex.ZERO in factors:
            return ex.ZERO
        case ex.Mul(factors) if ex.ONE in factors:
            return ex.multiply(*[factor for factor in factors if factor != ex.ONE])
        case ex.Div(above, ex.Number(1)):
            return above
        case ex.Pow(ex.Number(1), ex.Number(2)) | ex.Apply("sqrt", (ex.Number(1),)):
            return ex.ONE
    if isinstance(node, ex.Add):
        terms = plus(*node.terms).children
        whole = [t.value for t in terms if _is_whole(t)]  # type: ignore[attr-defined]
        rest: list[Any] = [t for t in terms if not _is_whole(t)]
        if len(whole) > 1 or (rest and whole == [0]):
            return plus(*rest, *([ex.Number(sum(whole))] if sum(whole) or not rest else []))
    return node


def _is_whole(node: Node) -> bool:
    return isinstance(node, ex.Number) and type(node.value) is int


def one_fraction(value: sympy.Expr, decimal: bool, dummies: Iterable[str] = ()) -> Expr:
    """Its node, with (y - 1)/2 for SymPy's y/2 - 1/2."""
    size, *others = {term.as_coeff_Mul(rational=True)[0].q for term in sympy.Add.make_args(value)}
    if value.is_Add and size != 1 and not others and not decimal:
        return ex.Div(formula(value * size, False, dummies), ex.Number(size))
    return formula(value, decimal, dummies)


def upright(value: sympy.Expr) -> sympy.Expr:
    """A root of an equation as a person finds it: -log(1 - y), and not log(-1/(y - 1))."""
    logs = [each.args[0] for each in value.atoms(sympy.log)]
    if value.is_Add and logs[1:] and all(x.is_positive or x.is_Symbol for x in logs):
        value = min(value, sympy.logcombine(value, force=True), key=sympy.count_ops)
    if isinstance(value, sympy.log):
        above, below = sympy.fraction(inner := upright(value.args[0]))
        return -sympy.log(below) if above == 1 else sympy.log(inner)
    if not value.is_Mul:
        return value
    factors = [upright(f) if isinstance(f, sympy.log) else f for f in value.args]
    for at, factor in enumerate(factors if value.could_extract_minus_sign() else ()):
        base, power = factor.as_base_exp()
        if base.is_Add and abs(power) == 1 and any(t.could_extract_minus_sign() for t in base.args):
            return sympy.Mul(-1, *factors[:at], *factors[at + 1 :]) * (-base) ** power
    return sympy.Mul(*factors)
