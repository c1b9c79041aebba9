"""Two models written for sympy.stats."""

from fractions import Fraction

import sympy
from sympy import stats


def bayes_in_symbols():
    p, a, b = sympy.symbols("p a b")
    A, if_0, if_1 = stats.Bernoulli("A", p), stats.Bernoulli("D0", a), stats.Bernoulli("D1", b)
    return stats.P(sympy.Eq(A, 1), sympy.Eq((1 - A) * if_0 + A * if_1, 1))


def dice(count):
    total = sum(stats.Die(f"X{i}", 6) for i in range(count))
    chance = stats.P(sympy.Eq(total, 7 * count // 2))
    return Fraction(chance.p, chance.q)
