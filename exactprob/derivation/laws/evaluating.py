"""The lines that work out the integrals and sums in an expression."""

from collections.abc import Iterator
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.finding import kernel_law
from exactprob.derivation.steps import ARITHMETIC, COMPUTED, Step
from exactprob.derivation.writing import formula, minus, replaced
from exactprob.errors import Undecided
from exactprob.inference.parameters import plain
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, walk
from exactprob.model.symbolic import to_sympy

_MOST_TERMS = 6
_STANDARD = {"Beta": "a beta integral", "Gamma": "a gamma integral", "Normal": "a normal integral"}


def evaluation(line: Expr, known: Knowledge) -> Iterator[Step]:
    """From the innermost out, all that are done by one rule in one step."""
    while innermost := [p for p in dict.fromkeys(walk(line)) if _is_innermost(p)]:
        each = {part: _step(part, line, known) for part in innermost}
        rule = next(iter(each.values()))[0]
        changes: dict[Any, Expr] = {part: new for part, (own, new) in each.items() if own == rule}
        after = replaced(line, changes)
        remark = "exact summation or integration" if rule == COMPUTED else ""
        yield Step(rule, line, after, remark=remark)
        line = after


def _is_innermost(node: Node) -> bool:
    inside = (part for child in node.children for part in walk(child))
    is_binder = isinstance(node, ex.Binder) and not node.mentions
    return is_binder and not any(isinstance(part, ex.Binder) for part in inside)


def _step(node: Any, line: Expr, known: Knowledge) -> tuple[str, Expr]:
    from exactprob.algebra import calculus

    outer = [p for p in walk(line) if isinstance(p, ex.Binder) and p != node and node in walk(p)]
    letters = [binder.index.name for binder in (*outer, node)]
    where = [*known.engine.parameters.conditions, *[c for each in outer for c in _range(each)]]

    def written(value: Any) -> Expr:
        return formula(plain(value), known.uses_decimals, letters)

    x, low, high, body = map(to_sympy, (node.index, node.low, node.high, node.body))
    if isinstance(node, ex.Between):
        top, bottom = (calculus.limit(body, x, *end, where) for end in [(high, "-"), (low, "+")])
        if outer:
            forms = sympy.expand(top - bottom), sympy.factor(top - bottom)
            return "putting in the limits", written(min(forms, key=sympy.count_ops))
        return "putting in the limits", minus(written(top), written(bottom))
    sharpen = known.engine.parameters.sharpen
    if isinstance(node, ex.Integral):
        name = _standard(sharpen(body), sharpen(x), low, high)
        curve = None if name else _antiderivative(body, x, [*where, *_range(node)])
        if curve is not None:
            return "antiderivative", ex.Between(node.index, node.low, node.high, written(curve))
    else:
        name = _series(body, x, low, high)
    return name or COMPUTED, written(calculus.evaluated(to_sympy(node), where))


def _range(binder: ex.Binder) -> list[Any]:
    x, low, high = map(to_sympy, (binder.index, binder.low, binder.high))
    inside = [x >= low] * (not low.is_infinite) + [x <= high] * (not high.is_infinite)
    if isinstance(binder, ex.Sum | ex.Product):
        return [*inside, sympy.Contains(x, sympy.S.Integers)]
    return [condition.strict for condition in inside]


def _antiderivative(body: Any, x: Any, where: list[Any]) -> Any:
    from exactprob.algebra.calculus.antiderivatives import antiderivative
    from exactprob.algebra.calculus.known import Fork, Known

    if body.is_polynomial(x):
        whole = sympy.Poly(body, x).integrate()
        if len(whole.terms()) <= _MOST_TERMS:
            return sympy.Add(*[sympy.factor(c) * x**n for (n,), c in whole.terms()])
    symbols = sympy.Tuple(body, x, *where).free_symbols
    real = {symbol: sympy.Symbol(symbol.name, real=True) for symbol in symbols}
    try:
        given = Known.of([c.xreplace(real) for c in where if not c.has(sympy.Contains)])
        curve = plain(antiderivative(body.xreplace(real), real[x], given))
    except (Fork, Undecided):
        deadline.check()
        return None
    return None if curve.has(sympy.Piecewise, sympy.lowergamma, sympy.uppergamma) else curve


def _standard(body: Any, x: Any, low: Any, high: Any) -> str | None:
    """The name of an integral that is quicker recognised than worked."""
    law: Any = kernel_law(sympy.factor(body), x, (low, high)) if body.has(x) else None
    family = type(law).__name__
    if family == "Beta" and (law.b == 1 or (law.b.is_Integer and law.b <= 3)):
        return None
    if family == "Gamma" and (law.shape == 1 or not law.rate.is_positive):
        return None
    if family == "Normal" and not law.sd.is_positive:
        return None
    if law is None and (low, high) == (-sympy.oo, sympy.oo):
        bell = sympy.Mul(*[f for f in sympy.Mul.make_args(body) if isinstance(f, sympy.exp)])
        if bell.has(x) and (body / bell).is_polynomial(x):
            return _standard(bell, x, low, high)
    return _STANDARD.get(family)


def _series(body: Any, k: Any, low: Any, high: Any) -> str:
    """The name of a sum, told by the ratio of each term to the one before."""
    if low.is_Integer and high.is_Integer:
        return ARITHMETIC
    if body.is_polynomial(k):
        return "a sum of powers"
    names = set()
    for part in sympy.Add.make_args(sympy.expand_mul(body) if body.is_Add else body):
        plain_factors = [f for f in sympy.Mul.make_args(part) if f.is_polynomial(k) and f.has(k)]
        ratio = sympy.hypersimp(part / sympy.Mul(*plain_factors), k)
        degrees = ratio and tuple(sympy.degree(side, k) for side in sympy.fraction(ratio))
        geometric = (
            "a geometric series" if not plain_factors else "differentiating a geometric series"
        )
        series = {
            (0, 0): geometric,
            (0, 1): "the exponential series",
            (1, 1): "the binomial series",
        }
        names.add(series.get(degrees, COMPUTED))
    return names.pop() if len(names) == 1 else COMPUTED
