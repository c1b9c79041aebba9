"""What the range of a variable requires of its moments."""

import itertools
from collections.abc import Callable, Iterator
from numbers import Rational

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.inference.moments.expansion import Expansion, Monomial, as_variable, degree
from exactprob.inference.moments.moment_facts import Support, inner_moment
from exactprob.laws.family import Requirement
from exactprob.model import expressions as ex

VARIANCE = "a variance is never negative"
RANGE = "a variable's mean and variance fit within its range"
SIGN = "a quantity that is never negative has no negative mean"
_HIGHEST_POWER = 4


class RangeConditions:
    """`reduced` writes a formula in the moments that the facts leave free."""

    def __init__(self, expansion: Expansion, reduced: Callable[[sympy.Expr], sympy.Expr]) -> None:
        self.expansion, self.stated, self.reduced = expansion, expansion.stated, reduced

    def _placed(
        self, name: str, support: Support
    ) -> tuple[sympy.Expr, sympy.Expr, list[sympy.Expr]]:
        """A variable's mean and variance, and how far the mean is from each finite end."""
        x = self.expansion.variable(ex.Variable(name))
        mean = self.reduced(self.expansion.mean(x))
        variance = self.reduced(self.expansion.mean(x * x) - mean**2)
        gaps = mean - support.low, support.high - mean
        return mean, variance, [gap for gap in gaps if not gap.has(sympy.oo, -sympy.oo)]

    def requirements(self, cells: list[sympy.Expr]) -> Iterator[Requirement]:
        """A range holds within each of the cells too, which are given by their indicators."""
        yield from ((condition, RANGE) for condition in self.stated.needs)
        for name, support in (self._of_finite() | self.stated.supports).items():
            yield from self._of_one(name, support)
            x = self.expansion.variable(ex.Variable(name))
            for cell, (_, factor) in itertools.product(cells, _never_negative(x, support)):
                yield self.expansion.mean(factor * cell) >= 0, RANGE
        for monomial in list(self.expansion.unknowns.values()):
            if (len(monomial) > 1 or degree(monomial) > 2) and self._is_never_negative(monomial):
                yield self.expansion.mean(self.expansion.variable(as_variable(monomial))) >= 0, SIGN
        for _, known in self.stated.inner.values():
            first, second = (inner_moment(known, order, self.expansion.part) for order in (1, 2))
            if first is not None and second is not None:
                yield self.expansion.mean(sympy.expand(second - first**2)) >= 0, VARIANCE

    def matrices(self) -> Iterator[sympy.Matrix]:
        """Those of E[g X^(i + j)], semidefinite for each g that is not negative on X's range."""
        for name, support in self.stated.supports.items():
            x = self.expansion.variable(variable := ex.Variable(name))
            own = [dict(m) for m in self.expansion.unknowns.values() if len(m) == 1]
            highest = min(max((m.get(variable, 0) for m in own), default=0), _HIGHEST_POWER)
            for order, factor in _never_negative(x, support):
                if powers := range((highest - order) // 2 + 1) if highest >= order + 2 else ():
                    means = [self.expansion.mean(factor * x**k) for k in range(2 * len(powers) - 1)]
                    yield sympy.Matrix([[means[i + j] for j in powers] for i in powers])

    def _of_finite(self) -> dict[str, Support]:
        """The least and greatest values of each finite variable that has an unknown moment."""
        used = {f for monomial in self.expansion.unknowns.values() for f, _ in monomial}
        return {
            f.name: Support(sympy.Min(*values), sympy.Max(*values))
            for f in sorted(used, key=repr)
            if isinstance(f, ex.Variable)
            and (values := self.stated.engine.values(f.name))
            and all(isinstance(value, Rational) for value in values)
        }

    def _of_one(self, name: str, support: Support) -> Iterator[Requirement]:
        mean, variance, gaps = self._placed(name, support)
        yield variance >= 0, VARIANCE
        yield from ((gap >= 0, RANGE) for gap in gaps)
        yield from ((sympy.Ne(mean, end), RANGE) for end in support.open_ends)
        if len(gaps) == 2:
            most = gaps[0] * gaps[1]
            yield variance <= most, RANGE
            if support.open_ends and (most.is_number or self.expansion.free(most)):
                yield sympy.Ne(variance, most) | sympy.Eq(most, 0), RANGE
            if support.whole and support.high - support.low == 1:
                yield variance >= most, RANGE
        elif gaps and (gaps[0].is_number or self.expansion.free(gaps[0])):
            yield sympy.Ne(gaps[0], 0) | sympy.Eq(variance, 0), RANGE
        if support.whole and mean.is_number:
            yield variance >= (mean - sympy.floor(mean)) * (sympy.ceiling(mean) - mean), RANGE

    def _is_never_negative(self, monomial: Monomial) -> bool:
        """Whether the supports, and not even powers alone, keep this product from being so."""
        odd = [f for f, power in monomial if power % 2 and not isinstance(f, ex.Indicator)]
        supports = [self.stated.supports.get(getattr(f, "name", ""), Support()) for f in odd]
        return bool(odd) and all(support.low.is_nonnegative for support in supports)

    def room(self) -> list[Condition]:
        """Conditions under which the first two moments do not press a law against its range."""
        found = []
        for name, support in self.stated.supports.items():
            _, variance, gaps = self._placed(name, support)
            found += [variance < gaps[0] * gaps[1]] if len(gaps) == 2 else []
            found += [4 * variance > 1] if support.whole else []
        return found

    def allow(self, name: str, used: list[Monomial], bound: list[Monomial]) -> bool:
        """Whether the requirements say all that taking only whole values does to these moments.

        They tie the `bound` ones to the mean only where that is known.
        """
        support = self.stated.supports[name]
        if not support.whole:
            return True
        mean, _, gaps = self._placed(name, support)
        orders = [[dict(m).get(ex.Variable(name), 0) for m in some] for some in (used, bound)]
        if self.expansion.free(mean) and max(orders[1], default=0) > 1:
            return False
        return len(gaps) < 2 or max(orders[0], default=0) <= 2


def _never_negative(x: sympy.Expr, support: Support) -> list[tuple[int, sympy.Expr]]:
    """The distances to its finite ends and their product, each with its degree."""
    gaps = [g for g in (x - support.low, support.high - x) if not g.has(sympy.oo, -sympy.oo)]
    return [(1, gap) for gap in gaps] + [(2, sympy.Mul(*gaps))] * (len(gaps) == 2)
