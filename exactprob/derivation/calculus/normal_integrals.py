"""Integrals of a polynomial times exp(a quadratic): standardising, the completed square, parts."""

from dataclasses import dataclass, replace

import sympy

from exactprob.derivation.calculus.factors import Factors, exponential
from exactprob.derivation.calculus.operation import Lines, Operation, line
from exactprob.derivation.writing import minus, root, squared, times
from exactprob.inference.parameters import plain
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.symbolic import to_sympy

_ZERO, _ONE = sympy.S.Zero, sympy.S.One
_TWO_PI = ex.Mul((ex.Number(2), ex.Constant("pi")))


@dataclass(frozen=True)
class _Bell:
    """`constant` times the integral of weight exp(slope x) exp(-(x - mean)^2 / (2 variance))."""

    operation: Operation
    x: sympy.Symbol
    low: sympy.Expr
    high: sympy.Expr
    constant: Factors
    weight: sympy.Expr
    slope: sympy.Expr
    mean: sympy.Expr
    variance: sympy.Expr

    @property
    def is_standard(self) -> bool:
        return (self.mean, self.variance) == (0, 1)

    @property
    def is_whole(self) -> bool:
        return bool(self.low.is_infinite and self.high.is_infinite)

    @property
    def curve(self) -> Expr:
        written = self.operation.written
        gap = written(self.x - self.mean)
        spread = self.operation.factors(sympy.factor(2 * self.variance))
        square = (Factors((squared(gap),)) / spread).node
        return exponential(
            minus(written(self.slope * self.x), square) if self.slope else ex.Neg(square)
        )

    @property
    def integral(self) -> Expr:
        body = self.operation.factors(self.weight).before(self.curve)
        return self.operation.over(self.x, self.low, self.high, body)

    @property
    def node(self) -> Expr:
        return self.operation.shortest(self.constant).before(self.integral)

    @property
    def area(self) -> Factors:
        """The constant times the area under the whole curve."""
        area = Factors.of(root(_TWO_PI)) * self.operation.factors(self.deviation)
        return self.operation.shortest(self.constant * area)

    @property
    def deviation(self) -> sympy.Expr:
        return plain(sympy.sqrt(self.operation.known.parameters.sharpen(self.variance)))

    def weighted(self, weight: sympy.Expr) -> "_Bell":
        size, weight = weight.as_independent(self.x, as_Add=False)
        return replace(self, weight=weight, constant=self.constant * self.operation.factors(size))

    def times_exp(self, exponent: sympy.Expr) -> "_Bell":
        """It joins an exponential that the constant has already."""
        own = [f for f in self.constant.above if isinstance(f, ex.Apply) and f.function == "exp"]
        exponent += sum(to_sympy(f.arguments[0]) for f in own)
        whole = min(
            sympy.expand(exponent),
            sympy.factor(exponent),
            key=lambda e: e.count_ops() - 3 * e.is_Add,
        )
        rest = self.constant / Factors.of(*own)
        return replace(self, constant=rest * Factors.of(exponential(self.operation.written(whole))))


def normal(operation: Operation) -> Lines:
    if (found := _read(operation)) is None:
        return []
    bell, lines = found
    if bell.slope and not bell.is_standard:
        bell = _standardised(bell, lines)
    if bell.slope:
        bell = _completed(bell, lines)
    if bell.is_whole and bell.weight == 1:
        return [*lines, line("a normal density integrates to 1", bell.area.node)]
    if bell.mean == 0 and bell.weight != 1 and not bell.is_whole:
        return lines
    if not bell.is_standard:
        bell = _standardised(bell, lines)
    if bell.is_whole:
        return [*lines, *_moments(bell)]
    if bell.weight != 1:
        return lines
    low, high = (ex.Apply("Phi", (operation.written(end),)) for end in (bell.low, bell.high))
    high = ex.ONE if bell.high.is_infinite else high  # type: ignore[assignment]
    share = high if bell.low.is_infinite else minus(high, low)
    return [*lines, line("the standard normal cdf", bell.area.before(share))]


def _read(operation: Operation) -> tuple[_Bell, Lines] | None:
    """Unless one factor is a normal curve already, it takes a line to make one."""
    _, x, low, high = operation.parts
    constant, varying = Factors.of(operation.node.body).split(operation.node.index)
    parts = sympy.Mul.make_args(varying.value)
    exponents = [part.args[0] for part in parts if isinstance(part, sympy.exp)]
    weight = sympy.Mul(*[part for part in parts if not isinstance(part, sympy.exp)])
    whole = sympy.Add(*exponents).as_poly(x)
    if whole is None or whole.degree() != 2 or not weight.is_polynomial(x):
        return None
    if not operation.are_positive(variance := sympy.factor(-1 / (2 * whole.LC()))):
        return None
    curved = [e.as_poly(x) for e in exponents if sympy.degree(e, x) == 2]
    is_square = len(curved) == 1 and sympy.cancel(curved[0].discriminant()) == 0
    mean = sympy.factor(curved[0].nth(1) * variance) if is_square else _ZERO
    rest = sympy.expand(whole.as_expr() + (x - mean) ** 2 / (2 * variance))
    slope = sympy.factor(rest.coeff(x, 1))
    bell = _Bell(operation, x, low, high, constant, _ONE, slope, mean, variance).weighted(weight)
    bell = bell.times_exp(sympy.cancel(rest.xreplace({x: _ZERO})))
    lines: Lines = []
    return _completed(bell, lines) if slope and not is_square else bell, lines


def _standardised(bell: _Bell, lines: Lines) -> _Bell:
    operation, mean, deviation = bell.operation, bell.mean, bell.deviation
    z = operation.letter("zuwv")

    def score(end: sympy.Expr) -> sympy.Expr:
        return end if end.is_infinite else sympy.together((end - mean) / deviation)

    constant = bell.constant * operation.factors(deviation)
    slope = bell.slope * deviation
    new = _Bell(operation, z, score(bell.low), score(bell.high), constant, _ONE, slope, _ZERO, _ONE)
    new = new.weighted(bell.weight.xreplace({bell.x: mean + deviation * z}))
    new = new.times_exp(bell.slope * mean)
    formula = Factors((operation.written(bell.x - mean),)) / operation.factors(deviation)
    lines.append(line("substituting", new.node, operation.written(z), formula.node))
    return new


def _completed(bell: _Bell, lines: Lines) -> _Bell:
    mean = sympy.factor(bell.mean + bell.slope * bell.variance)
    left = bell.slope * bell.mean + bell.slope**2 * bell.variance / 2
    new = replace(bell, mean=mean, slope=_ZERO).times_exp(left)
    lines.append(line("completing the square", new.node))
    return new


def _moments(bell: _Bell) -> Lines:
    """Over the whole line, by parts, z^k counts as (k - 1) z^(k - 2)."""
    written, z = bell.operation.written, bell.x
    opened = sympy.expand(bell.weight)
    even = sympy.expand((opened + opened.xreplace({z: -z})) / 2)
    lines = [line("multiplying out", replace(bell, weight=opened).node)] * (opened != bell.weight)
    if even == 0:
        return [*lines, line("the integrand is odd", ex.ZERO)]
    bell = bell.weighted(even)
    if even != opened:
        lines.append(line("the odd powers integrate to 0", bell.node))
    while bell.weight.is_Pow:
        lower = bell.weighted(bell.weight.diff(z).diff(z) / bell.weight.exp)
        curve = ex.Neg(times(written(bell.weight / z), bell.curve))
        bracket = ex.Between(ex.Dummy(z.name), written(bell.low), written(bell.high), curve)
        rest = (lower.constant / bell.constant).before(lower.integral)
        lines.append(line("integrating by parts", bell.constant.before(ex.Add((bracket, rest)))))
        lines.append(line("putting in the limits", (bell := lower).node))
    if bell.weight != 1:
        terms = sympy.Poly(bell.weight, z).terms()
        bell = bell.weighted(sum(size * sympy.factorial2(k - 1) for (k,), size in terms))
        k, top = bell.operation.letter("kjm"), max(k for (k,), _ in terms)
        k = sympy.S(top) if top == 2 else k
        sides = [replace(bell, weight=weight).integral for weight in (z**k, (k - 1) * z ** (k - 2))]
        lines.append(line("integrating by parts", bell.node, *sides))
    return [*lines, line("a normal density integrates to 1", bell.area.node)]
