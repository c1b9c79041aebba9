"""Gathers a product of densities, and brings its sum or integral to a standard one."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import sympy

from exactprob.algebra.polynomials import tidy
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.formulas import upright
from exactprob.derivation.rule import Rewrite
from exactprob.derivation.steps import ARITHMETIC
from exactprob.derivation.writing import formula, minus, plus, root, scaled, squared, times
from exactprob.inference.parameters import plain
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, outermost, rewrite, walk
from exactprob.model.symbolic import to_sympy

GATHERING = "simplifying"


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
    exponent = min(sympy.expand(exponent), tidy(exponent), key=sympy.count_ops)
    return sympy.exp(exponent) * sympy.Mul(*[b ** sympy.expand(n) for b, n in powers.items()])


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


@dataclass(frozen=True)
class _Kernel:
    """The sum or integral of `body` is `total`, by the result that has this `name`."""

    name: str
    body: Expr
    total: Expr
    preparation: str = "taking out the constant"


@dataclass(frozen=True)
class _Operand:
    """The factors of a summand or an integrand that vary with x, as `powers` of their bases."""

    x: sympy.Symbol
    low: sympy.Expr
    high: sympy.Expr
    powers: dict[sympy.Expr, sympy.Expr]
    write: Callable[[Any], Expr]

    def base(self, slope: int) -> sympy.Expr:
        """The u of u^x, or with a slope of -1 the v of v^(k - x)."""
        own = [b for b, n in self.powers.items() if not b.has(self.x) and n.diff(self.x) == slope]
        return sympy.Mul(*own)

    def power(self, base: sympy.Expr, exponent: sympy.Expr) -> Expr:
        return ex.ONE if base == 1 else ex.Pow(self.write(base), self.write(exponent))


def _alike(of: _Operand) -> _Kernel | None:
    if of.powers or (of.high - of.low).is_infinite:
        return None
    name = "the terms are all alike" if of.x.is_integer else "the integrand is constant"
    return _Kernel(name, ex.ONE, of.write(of.high - of.low + int(bool(of.x.is_integer))))


def _binomial(of: _Operand) -> _Kernel | None:
    x, k, (u, v) = of.x, of.high, map(of.base, (1, -1))
    if not x.is_integer or of.low != 0 or k.is_number:
        return None
    ways = ex.Apply("binomial", (of.write(k), of.write(x)))
    body = times(ways, *[p for p in (of.power(u, x), of.power(v, k - x)) if p != ex.ONE])
    return _Kernel("the binomial theorem", body, of.power(u + v, k))


def _exponential(of: _Operand) -> _Kernel | None:
    if not of.x.is_integer or of.high != sympy.oo or of.low.is_infinite:
        return None
    u, count = of.base(1) / of.base(-1), of.x - of.low
    body = ex.Div(of.power(u, count), ex.Apply("factorial", (of.write(count),)))
    return _Kernel("the exponential series", body, ex.Apply("exp", (of.write(u),)))


def _beta(of: _Operand) -> _Kernel | None:
    x, z = of.x, of.high
    a, b = (of.powers.get(base, sympy.S.Zero) + 1 for base in (x, z - x))
    if x.is_integer or of.low != 0 or z.is_infinite or z == 1 or (a.is_Integer and b.is_Integer):
        return None
    total = z ** (a + b - 1) * sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b)
    body = of.write(x ** (a - 1) * (z - x) ** (b - 1))
    return _Kernel("a beta integral, by rescaling", body, of.write(total))


def _normal(of: _Operand) -> _Kernel | None:
    exponent = sympy.expand(of.powers.get(sympy.E, 0)).as_poly(of.x)
    if (of.low, of.high) != (-sympy.oo, sympy.oo) or exponent is None or exponent.degree() != 2:
        return None
    variance = tidy(-1 / (2 * exponent.nth(2)))
    if (mean := tidy(exponent.nth(1) * variance)) == 0:
        return None
    square = squared(minus(of.write(of.x), of.write(mean)))
    square = square if 2 * variance == 1 else ex.Div(square, of.write(2 * variance))
    total = root(of.write(2 * sympy.pi * variance))
    body = ex.Apply("exp", (ex.negate(square),))
    return _Kernel("a normal integral", body, total, "completing the square")


_KERNELS = (_alike, _binomial, _exponential, _beta, _normal)


def rearranged(line: Expr, known: Knowledge) -> Iterator[Rewrite]:
    """The lines after one that has the laws' formulas put in, as far as they make it plainer."""
    if isinstance(line, ex.Sum | ex.Integral) and not line.body.contains(ex.Binder):
        if standard := list(_standard(line, known)):
            yield from standard
            return
    if (after := _plainer(line, known, ())) != line and _size(after) < _size(line):
        yield Rewrite(after, rule=GATHERING if any(outermost(line, ex.Binder)) else ARITHMETIC)


def _size(line: Expr) -> int:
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


def _standard(line: ex.Binder, known: Knowledge) -> Iterator[Rewrite]:
    """With its constant taken outside, if what is left is a standard sum or integral."""
    name = line.index.name
    x = sympy.Symbol(name, **{"integer" if isinstance(line, ex.Sum) else "real": True})

    def exact(node: Expr) -> sympy.Expr:
        return _exact(node, known).xreplace({sympy.Symbol(name): x})

    def write(value: sympy.Expr) -> Expr:
        return spelt(value, known, [name])

    body = gathered(exact(line.body))
    powers = dict(f.as_base_exp() for f in sympy.Mul.make_args(body) if f.has(x))
    operand = _Operand(x, exact(line.low), exact(line.high), powers, write)
    for kernel in filter(None, (match(operand) for match in _KERNELS)):
        constant = gathered(_in_factorials(body) / _in_factorials(gathered(exact(kernel.body))))
        if not constant.has(x):
            outside = write(constant)
            if kernel.body not in (line.body, ex.ONE):
                yield Rewrite(
                    scaled(outside, replace(line, body=kernel.body)), rule=kernel.preparation
                )
            elif kernel.body == ex.ONE and outside != line.body:
                yield Rewrite(replace(line, body=outside), rule=GATHERING)
            yield Rewrite(scaled(outside, kernel.total), rule=kernel.name)
            last = write(gathered(constant * exact(kernel.total)))
            if _size(last) < _size(scaled(outside, kernel.total)):
                yield Rewrite(last, rule=ARITHMETIC)
            return


def _in_factorials(product: sympy.Expr) -> sympy.Expr:
    factorial = sympy.factorial
    return product.replace(
        sympy.binomial, lambda n, k: factorial(n) / (factorial(k) * factorial(n - k))
    )
