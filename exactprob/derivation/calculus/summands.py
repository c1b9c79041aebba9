"""A sum read as a constant, a rational weight, binomial coefficients or factorials, and powers."""

import itertools
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy

from exactprob.derivation.calculus.factors import Factors, exponential, power
from exactprob.derivation.calculus.operation import Operation
from exactprob.derivation.writing import factorial
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.symbolic import to_sympy

ONE = sympy.S.One


class Count(NamedTuple):
    """C(top, low); with no top, 1/low!."""

    top: sympy.Expr | None
    low: sympy.Expr

    @property
    def lower(self) -> list[sympy.Expr]:
        """The numbers whose factorials divide it. It is 0 where one of them is negative."""
        return [self.low] if self.top is None else [self.low, sympy.expand(self.top - self.low)]


class Power(NamedTuple):
    """The exponent is a constant plus or minus the index."""

    base: Expr
    exponent: sympy.Expr


@dataclass(frozen=True)
class Series:
    """`constant` times the sum of the other parts' product, as x runs from `low` to `high`."""

    operation: Operation
    x: sympy.Symbol
    low: sympy.Expr
    high: sympy.Expr
    constant: Factors
    weight: sympy.Expr = ONE
    counts: tuple[Count, ...] = ()
    powers: tuple[Power, ...] = ()

    @property
    def summand(self) -> Factors:
        written = self.operation.written
        whole = self.spelt(self.weight)
        for top, low in self.counts:
            if top is None:
                whole /= Factors.of(factorial(written(low)))
            else:
                whole *= Factors.of(ex.Apply("binomial", (written(top), written(low))))
        for each in self.powers:
            whole *= self.raised(*each)
        return whole

    @property
    def node(self) -> Expr:
        whole = self.operation.over(self.x, self.low, self.high, self.summand.node)
        return self.constant.before(whole)

    def spelt(self, weight: sympy.Expr) -> Factors:
        """In the order x (x - 1) (x - 2)."""
        whole = self.operation.factors(weight)
        offsets = {f: to_sympy(f).as_coeff_Add()[0] for f in whole.above}
        ordered = sorted(whole.above, key=lambda f: abs(offsets[f]) * isinstance(f, ex.Add))
        return replace(whole, above=tuple(ordered))

    def raised(self, base: Expr, exponent: sympy.Expr) -> Factors:
        written, exponent = self.operation.written, sympy.expand(exponent)
        if isinstance(base, ex.Apply) and base.function == "exp":
            return Factors.of(exponential(written(to_sympy(base.arguments[0]) * exponent)))
        if all(term.could_extract_minus_sign() for term in sympy.Add.make_args(exponent)):
            return Factors() / Factors.of(power(base, written(-exponent)))
        return Factors.of(power(base, written(exponent)))

    def slope(self, line: sympy.Expr) -> sympy.Expr:
        return line.diff(self.x)

    def zeros(self, slope: int) -> list[sympy.Expr]:
        """Where the counts start to be other than 0; with slope -1, where they last are."""
        lower = [each for count in self.counts for each in count.lower]
        return [sympy.expand(self.x - slope * a) for a in lower if self.slope(a) == slope]

    def shifted(self, by: sympy.Expr, j: sympy.Symbol) -> "Series":
        """In j = x - by."""

        def moved(part: sympy.Expr) -> sympy.Expr:
            return part if part is None else part.xreplace({self.x: j + by})

        return replace(
            self,
            x=j,
            low=sympy.expand(self.low - by),
            high=self.high if self.high.is_infinite else sympy.expand(self.high - by),
            weight=moved(self.weight),
            counts=tuple(Count(*map(moved, count)) for count in self.counts),
            powers=tuple(Power(base, moved(exponent)) for base, exponent in self.powers),
        )

    def collected(self, rising: sympy.Expr, falling: sympy.Expr | None = None) -> "Series":
        """With one power whose exponent is `rising`, and one with `falling` if that is given."""
        constant, up, down = self.constant, Factors(), Factors()
        for base, exponent in self.powers:
            if self.slope(exponent) == 1:
                up, wanted = up * Factors.of(base), rising
            elif falling is None:
                up, wanted = up / Factors.of(base), -rising
            else:
                down, wanted = down * Factors.of(base), falling
            constant *= self.raised(base, exponent - wanted)
        powers = [Power(up.node, rising), *[Power(down.node, falling)] * (falling is not None)]
        return replace(self, constant=constant, powers=tuple(powers))

    def regrouped(self) -> "Series":
        """C(x, k) / x! is 1 / (k! (x - k)!), and 1 / (x! (n - x)!) is C(n, x) / n!."""
        for one, other in itertools.permutations(self.counts, 2) if len(self.counts) == 2 else ():
            fixed = [each for each in other.lower if not each.has(self.x)]
            whole = sympy.expand(one.low + other.low)
            if one.top is None and other.top == one.low and fixed:
                count, out = Count(None, sympy.expand(one.low - fixed[0])), fixed[0]
            elif (
                one.top is other.top is None and not whole.has(self.x) and self.slope(one.low) == 1
            ):
                count, out = Count(whole, one.low), whole
            else:
                continue
            divisor = ex.ONE if out in (0, 1) else factorial(self.operation.written(out))
            return replace(self, counts=(count,), constant=self.constant / Factors.of(divisor))
        return self

    def absorbing(self, factor: sympy.Expr, divides: bool) -> "Series | None":
        """With a linear factor of the weight taken into a count: x C(n, x) = n C(n - 1, x - 1)."""
        for at, count in enumerate(self.counts):
            if found := _absorbed(count, factor, divides, self.x):
                counts = (*self.counts[:at], found[0], *self.counts[at + 1 :])
                weight = sympy.cancel(self.weight * factor if divides else self.weight / factor)
                constant = self.constant * self.operation.factors(found[1])
                return replace(self, counts=counts, weight=weight, constant=constant)
        return None


def _absorbed(
    count: Count, factor: sympy.Expr, divides: bool, x: sympy.Symbol
) -> tuple[Count, sympy.Expr] | None:
    """The new count, and the constant that comes out."""
    top, lower, step = count.top, count.lower, 1 if divides else -1
    hits = [at for at, each in enumerate(lower) if sympy.expand(each - factor) == -int(divides)]
    if hits:
        lower[hits[0]] += step
    elif top is None or divides or sympy.expand(top + 1 - factor) != 0:
        return None
    if top is None:
        return Count(None, lower[0]), ONE
    if not top.has(x):
        return Count(top + step, lower[0]), 1 / (top + 1) if divides else top
    fixed = next((at for at, each in enumerate(lower) if not each.has(x)), None)
    if fixed is None or divides:
        return None
    lower[fixed] += 1
    return Count(sympy.expand(sum(lower)), lower[0]), lower[fixed]


def read(operation: Operation) -> Series | None:
    _, x, low, high = operation.parts
    constant, varying = Factors.of(operation.node.body).without_ones().split(operation.node.index)
    series: Series | None = Series(operation, x, low, high, constant)
    for side, sign in (varying.above, 1), (varying.below, -1):
        for factor in side:
            series = series and _with_factor(series, factor, sign)
    return series


def _with_factor(series: Series, factor: Expr, sign: int) -> Series | None:
    x, value = series.x, to_sympy(factor)
    match factor, sign:
        case (ex.Apply("binomial", sides), 1) | (ex.Apply("factorial", sides), -1):
            *top, low = map(to_sympy, sides)
            count = Count(top[0] if top else None, low)
            is_plain = all(series.slope(each) in (-1, 0, 1) for each in count.lower)
            return replace(series, counts=(*series.counts, count)) if is_plain else None
        case ((ex.Apply("exp", (exponent,)) | ex.Pow(ex.Constant("e"), exponent)), _):
            return _with_power(series, None, sign * to_sympy(exponent))
        case ex.Pow(base, exponent), _ if not to_sympy(base).has(x):
            return _with_power(series, base, sign * to_sympy(exponent))
    is_weight = value.is_rational_function(x)
    return replace(series, weight=series.weight * value**sign) if is_weight else None


def _with_power(series: Series, base: Expr | None, exponent: sympy.Expr) -> Series | None:
    """No base stands for e."""
    written = series.operation.written
    slope, offset = series.slope(exponent), exponent.xreplace({series.x: sympy.S.Zero})
    if slope.has(series.x):
        return None
    if base is not None and slope in (1, -1):
        return replace(series, powers=(*series.powers, Power(base, exponent)))
    sign = -1 if base is not None and slope.could_extract_minus_sign() else 1
    step = exponential(written(slope)) if base is None else power(base, written(sign * slope))
    constant = series.constant * series.raised(base or exponential(ex.ONE), offset)
    return replace(series, constant=constant, powers=(*series.powers, Power(step, sign * series.x)))
