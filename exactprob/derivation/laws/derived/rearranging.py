"""Gathers a product of densities into one formula."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import sympy

from exactprob.algebra.polynomials import tidy
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.formulas import upright
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.steps import ARITHMETIC
from exactprob.derivation.writing import formula, plus
from exactprob.inference.parameters import plain
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost, rewrite, walk
from exactprob.model.symbolic import to_sympy

GATHERING = "simplifying"
_MOST_TERMS = 4


def gathered(product: sympy.Expr) -> sympy.Expr:
    """With one power of each base, and one exponential."""
    if product.is_Add:
        return sympy.Add(*map(gathered, product.args))
    powers: dict[sympy.Expr, sympy.Expr] = {}
    for factor in sympy.Mul.make_args(product):
        base, power = (factor, 1) if factor.is_Rational else factor.as_base_exp()
        for part in _factors(base, sympy.S(power)):
            powers[part] = powers.get(part, 0) + power
    exponent = sympy.S(powers.pop(sympy.E, 0))
    for term in sympy.Add.make_args(exponent):
        times, log = term.as_independent(sympy.log, as_Add=False)
        if isinstance(log, sympy.log) and log.free_symbols:
            powers[log.args[0]], exponent = powers.get(log.args[0], 0) + times, exponent - term
    exponent = min(sympy.expand(exponent), tidy(exponent), key=sympy.count_ops)
    return sympy.exp(exponent) * sympy.Mul(*[b ** sympy.expand(n) for b, n in powers.items()])


def cancelled(value: sympy.Expr) -> sympy.Expr:
    """Gamma(n + 1) / Gamma(n) is n."""
    fewer = value.replace(sympy.gamma, lambda u: sympy.expand_func(sympy.gamma(u)))
    return fewer if value.has(sympy.gamma) and not fewer.has(sympy.gamma) else value


def without_bars(value: sympy.Expr) -> sympy.Expr:
    """A square root in a real formula is not negative."""
    bars = [bar for bar in value.atoms(sympy.Abs) if bar.args[0].as_base_exp()[1] == sympy.S.Half]
    return value.xreplace({bar: bar.args[0] for bar in bars})


def as_in_a_book(value: sympy.Expr) -> sympy.Expr:
    """The formula at which a case's working should end."""
    value = without_bars(value)
    if any(power.has(sympy.log) for power in value.atoms(sympy.exp)):
        value = min(value, gathered(value), key=sympy.count_ops)
    factors = sympy.Mul.make_args(value)
    roots = [f for f in factors if f.is_Pow and f.exp == sympy.S.Half and f.base.is_Add]
    if len(roots) == 2:
        under = sympy.expand(roots[0].base * roots[1].base)
        if len(under.args) == 2:
            return sympy.sqrt(under) * sympy.Mul(*[f for f in factors if f not in roots])
    return term_by_term(value) or cancelled(value)


def term_by_term(value: sympy.Expr) -> sympy.Expr | None:
    """A formula in several exponentials as a short sum of them, which is how a textbook has it."""
    if len(value.atoms(sympy.exp)) < 2 or not all(p.exp.is_Integer for p in value.atoms(sympy.Pow)):
        return None
    if value.has(sympy.Piecewise) or any(p.exp < 0 for p in value.atoms(sympy.Pow)):
        return None
    opened = gathered(sympy.expand(value))
    return opened if len(sympy.Add.make_args(opened)) <= _MOST_TERMS else None


def _factors(base: sympy.Expr, power: sympy.Expr) -> tuple[sympy.Expr, ...]:
    """(u - u v)^s is u^s (1 - v)^s, where u is positive or s is whole."""
    parts = sympy.Mul.make_args(upright(sympy.factor_terms(base)) if base.is_Add else base)
    is_safe = power.is_integer or sum(not part.is_positive for part in parts) <= 1
    return parts if is_safe and len(parts) > 1 and not parts[0].is_number else (base,)


def spelt(value: sympy.Expr, known: Knowledge, letters: Iterable[str] = ()) -> Expr:
    """Its node, with exp(-(a + b) x) for SymPy's exp(x (-a - b))."""
    bound = tuple(letters)

    def signed(node: Node) -> Node | None:
        match node:
            case ex.Apply("exp", (power,)):
                if (opposite := sympy.factor_terms(-to_sympy(power))).is_Add or opposite.is_Mul:
                    inner = formula(opposite, known.uses_decimals, bound)
                    if _signs(inner) < _signs(power):
                        return ex.Apply("exp", (ex.negate(inner),))
        return None

    result: Expr = rewrite(formula(plain(value), known.uses_decimals, bound), signed)
    return result


def _signs(node: Expr) -> int:
    return sum(isinstance(p, ex.Neg) or getattr(p, "value", 0) < 0 for p in walk(node))


def rearranged(line: Expr, known: Knowledge) -> Iterator[Rewrite]:
    """The line after one that has the laws' formulas put in, if it gets plainer."""
    # A series collects its own powers, but those beside two binomial coefficients just cancel.
    coefficients = sum(getattr(part, "function", "") == "binomial" for part in walk(line))
    if any(outermost(line, ex.Sum)) and coefficients < 2:
        return
    after, is_last = _plainer(line, known, ()), not any(outermost(line, ex.Binder))
    if size(after) < size(line) and not (is_last and isinstance(after, ex.Add)):
        yield Rewrite(after, rule=ARITHMETIC if is_last else GATHERING)


def size(line: Expr) -> int:
    return sum(not part.children for part in walk(line))


def _exact(node: Expr, known: Knowledge) -> sympy.Expr:
    def leaf(part: Node) -> sympy.Expr | None:
        return known.parameters.sharpen(to_sympy(part)) if type(part) is ex.Parameter else None

    return to_sympy(node, leaf)


def _plainer(line: Expr, known: Knowledge, letters: tuple[str, ...]) -> Expr:
    if isinstance(line, ex.Add) and line.contains(ex.Binder):
        return plus(*[_plainer(term, known, letters) for term in line.terms])
    if isinstance(line, ex.Binder):
        return replace(line, body=_plainer(line.body, known, (*letters, line.index.name)))
    return spelt(gathered(_exact(line, known)), known, letters)
