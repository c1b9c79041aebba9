"""A product as the factors above and below its line, each as it was written."""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import sympy

from exactprob.derivation.writing import scaled, times
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, walk
from exactprob.model.symbolic import to_sympy

_MINUS = ex.Number(-1)


@dataclass(frozen=True)
class Factors:
    above: tuple[Expr, ...] = ()
    below: tuple[Expr, ...] = ()

    @staticmethod
    def of(*nodes: Expr) -> "Factors":
        match nodes:
            case [ex.Mul(factors)]:
                return Factors.of(*factors)
            case [ex.Div(above, below)]:
                return Factors.of(above) / Factors.of(below)
            case [ex.Neg(operand)]:
                return Factors((_MINUS,)) * Factors.of(operand)
            case [] | [ex.Number(1)]:
                return Factors()
            case [one]:
                return Factors((one,))
        return Factors.of(nodes[0]) * Factors.of(*nodes[1:])

    def __mul__(self, other: "Factors") -> "Factors":
        """A factor that is both above and below is cancelled."""
        above, below = [*self.above, *other.above], []
        for factor in (*self.below, *other.below):
            if same := [each for each in above if to_sympy(each) == to_sympy(factor)]:
                above.remove(same[0])
            else:
                below.append(factor)
        return Factors(tuple(above), tuple(below))

    def __truediv__(self, other: "Factors") -> "Factors":
        return self * Factors(other.below, other.above)

    def split(self, index: ex.Dummy) -> tuple["Factors", "Factors"]:
        """Those that are constant, and those that vary with the index."""

        def part(varying: bool) -> Factors:
            sides = self.above, self.below
            return Factors(*[tuple(f for f in s if (index in walk(f)) == varying) for s in sides])

        return part(False), part(True)

    def without_ones(self) -> "Factors":
        """At the value 0, a family's formula has C(n, 0), p^0 or 0! in it."""
        sides = self.above, self.below
        return Factors(*[tuple(f for f in side if to_sympy(f) != 1) for side in sides])

    @property
    def value(self) -> sympy.Expr:
        return to_sympy(self.node)

    @property
    def node(self) -> Expr:
        """With its sign first, and then its plain numbers and letters."""
        above, below = (
            times(*sorted(_as_powers(f for f in side if f != _MINUS), key=_place))
            for side in (self.above, self.below)
        )
        size = above if below == ex.ONE else ex.divide(above, below)
        return ex.negate(size) if (*self.above, *self.below).count(_MINUS) % 2 else size

    def grouped(self) -> "Factors":
        """r^a / r^(a + 1) is 1/r, and r^a / s^a is (r/s)^a."""
        tops, bottoms = ([f for f in s if isinstance(f, ex.Pow)] for s in (self.above, self.below))
        for top, bottom in itertools.product(tops, bottoms):
            gap = sympy.expand(to_sympy(top.exponent) - to_sympy(bottom.exponent))
            rest = self / Factors((top,), (bottom,))
            if top.base == bottom.base and gap.is_Integer:
                left = Factors.of(power(top.base, ex.Number(abs(int(gap)))))
                return (rest * left if gap > 0 else rest / left).grouped()
            if gap == 0 and top.exponent.parameters:
                return rest * Factors((ex.Pow(ex.divide(top.base, bottom.base), top.exponent),))
        return self

    def into(self, value: Expr) -> Expr:
        """As one fraction with it, in which nothing is cancelled yet."""
        other = Factors.of(value)
        return Factors(self.above + other.above, self.below + other.below).node

    def before(self, rest: Expr) -> Expr:
        """In front of a sum, an integral or its value."""
        return self.node if rest == ex.ONE else scaled(self.node, rest)


def _as_powers(factors: Iterable[Expr]) -> list[Expr]:
    return [power(factor, ex.Number(count)) for factor, count in Counter(factors).items()]


def _place(factor: Expr) -> int:
    if isinstance(factor, ex.Number) and isinstance(factor.value, int):
        return 0
    if isinstance(factor, ex.Apply):
        return 3 if factor.function == "exp" else 2
    return 2 if isinstance(factor, ex.Pow) and not isinstance(factor.exponent, ex.Number) else 1


def power(base: Expr, exponent: Expr) -> Expr:
    if ex.ONE in (base, exponent):
        return base
    return ex.ONE if exponent == ex.ZERO else ex.Pow(base, exponent)


def exponential(exponent: Expr) -> Expr:
    return ex.ONE if exponent == ex.ZERO else ex.Apply("exp", (exponent,))
