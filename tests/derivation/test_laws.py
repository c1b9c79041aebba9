"""The families' printed formulas, and the limits of integrals, against numbers from mpmath."""

from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactprob.derivation.laws import regions
from exactprob.derivation.laws.formulas import formula_of
from exactprob.model.expressions import Number
from exactprob.model.scope import Scope
from exactprob.model.symbolic import to_sympy
from exactprob.notation import Reader

P = mpmath.mpf(3) / 10
C = mpmath.binomial
DISCRETE = {
    "Bernoulli(0.3)": (0, 1, lambda k: P if k else 1 - P),
    "Binomial(7, 0.3)": (0, 7, lambda k: C(7, k) * P**k * (1 - P) ** (7 - k)),
    "Die(8)": (1, 8, lambda k: 1 / 8),
    "DiscreteUniform(-2, 5)": (-2, 5, lambda k: 1 / 8),
    "Geometric(0.3)": (1, 250, lambda k: P * (1 - P) ** (k - 1)),
    "Geometric(0.3, start=0)": (0, 250, lambda k: P * (1 - P) ** k),
    "NegativeBinomial(2, 0.3, counts=trials)": (2, 250, lambda k: (k - 1) * P**2 * 0.7 ** (k - 2)),
    "NegativeBinomial(2, 0.3, counts=failures)": (0, 250, lambda k: (k + 1) * P**2 * (1 - P) ** k),
    "Hypergeometric(successes=5, failures=3, draws=2)": (0, 2, lambda k: [3, 15, 10][k] / 28),
    "Poisson(2.5)": (0, 60, lambda k: mpmath.exp(-2.5) * 2.5**k / mpmath.factorial(k)),
}  # fmt: skip
CONTINUOUS = {
    "Uniform(-1, 3)": (-1, 3, lambda x: 0.25),
    "Exponential(2)": (0, mpmath.inf, lambda x: 2 * mpmath.exp(-2 * x)),
    "Exponential(mean=2)": (0, mpmath.inf, lambda x: mpmath.exp(-x / 2) / 2),
    "Gamma(3, rate=2)": (0, mpmath.inf, lambda x: 4 * x**2 * mpmath.exp(-2 * x)),
    "Gamma(2, scale=3)": (0, mpmath.inf, lambda x: x * mpmath.exp(-x / 3) / 9),
    "ChiSquared(4)": (0, mpmath.inf, lambda x: x * mpmath.exp(-x / 2) / 4),
    "Beta(2, 3)": (0, 1, lambda x: 12 * x * (1 - x) ** 2),
    "Normal(mean=2, variance=3)": (-20, 24, lambda x: mpmath.npdf(x, 2, mpmath.sqrt(3))),
}


def printed(law, what, x=0):
    node = formula_of(Reader(Scope()).law(law), what, Number(x))
    return None if node is None else pytest.approx(float(to_sympy(node)))


@pytest.mark.parametrize("law", [*DISCRETE, *CONTINUOUS])
def test_each_formula_has_the_value_that_summing_or_quadrature_gives(law):
    low, high, weight = (DISCRETE | CONTINUOUS)[law]

    def mean(g, start=low, end=high):
        if law in DISCRETE:
            return float(sum(g(k) * weight(k) for k in range(start, end + 1)))
        return float(mpmath.quad(lambda x: g(x) * weight(x), [start, min(end, start + 20), end]))

    assert printed(law, "E") == mean(lambda x: x)
    assert printed(law, "Var") == mean(lambda x: x**2) - mean(lambda x: x) ** 2
    at = min(2, high)
    assert printed(law, "at", at) in (None, float(weight(at)))
    if (above := printed(law, "above", at)) is not None:
        assert above == mean(lambda x: 1, start=at + (law in DISCRETE))
    if (quantile := printed(law, "quantile", Fraction(1, 5))) is not None:
        assert mean(lambda x: 1, end=quantile.expected) == pytest.approx(0.2)


def clipped(polygon, a, b, c):
    """The part of a convex polygon where ax + by < c."""
    kept = []
    for p, q in zip(polygon, polygon[1:] + polygon[:1], strict=True):
        u, v = (a * x + b * y - c for x, y in (p, q))
        kept += [p] * (u <= 0)
        if u * v < 0:
            kept.append(
                tuple(s + (t - s) * Fraction(u) / (u - v) for s, t in zip(p, q, strict=True))
            )
    return kept


@given(st.lists(st.tuples(*[st.integers(-3, 3)] * 3).filter(lambda r: r[0] or r[1]), max_size=2))
def test_the_limits_of_a_double_integral_give_the_area_of_its_polygon(rows):
    x, y = sympy.symbols("x y", real=True)
    inside = sympy.And(x > 0, x < 2, y > 0, y < 2, *[a * x + b * y < c for a, b, c in rows])
    polygon = [(0, 0), (2, 0), (2, 2), (0, 2)]
    for row in rows:
        polygon = clipped(polygon, *row)
    sides = zip(polygon, polygon[1:] + polygon[:1], strict=True)
    area = 0
    for piece in regions.pieces(
        [x, y], regions.boundaries(inside), lambda at: int(bool(inside.xreplace(at))), {}
    ):
        (_, left, right), (_, low, high) = piece.limits
        area += (right - left) * (high - low).xreplace({x: (left + right) / 2})
    assert area == sum(Fraction(p[0] * q[1] - q[0] * p[1]) for p, q in sides) / 2
