"""The table of definitions, and steps in letters, against exact algebra."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob.documents.letters.agreement import agreement
from exactprob.documents.letters.evaluation import value_at

x, y, k = sympy.symbols("x y k")
small = st.integers(1, 9)
shares = st.builds(sympy.Rational, st.integers(1, 8), st.just(10))


def grades(found):
    return [step.grade for step in found.steps]


@given(st.integers(0, 4), shares, small, small)
def test_sums_integrals_and_limits_have_their_textbook_values(n, r, a, b):
    tent = sympy.Piecewise((x, x < a), (2 * a - x, x < 2 * a), (0, True))
    known = {
        sympy.Sum(sympy.binomial(k + n, n) * r**k, (k, 0, sympy.oo)): (1 - r) ** (-n - 1),
        sympy.Sum(a / k / (k + 1), (k, 1, sympy.oo)): a,
        sympy.Product(1 + 1 / k, (k, 1, a)): a + 1,
        sympy.Integral(x**n * sympy.exp(-a * x), (x, 0, sympy.oo)): sympy.factorial(n)
        / a ** (n + 1),
        sympy.Integral(x * y, (x, 0, y), (y, 0, b)): sympy.Rational(b**4, 8),
        sympy.Integral(tent, (x, 0, sympy.oo)): a**2,
        sympy.Limit((1 + a / x) ** x, x, sympy.oo): sympy.exp(a),
    }
    for formula, exact in known.items():
        assert float(value_at(formula, {})) == pytest.approx(float(exact), rel=1e-8), formula


@pytest.mark.parametrize(
    "formula",
    [
        sympy.Sum(1 / k, (k, 1, sympy.oo)),
        sympy.Sum((-2) ** k, (k, 0, sympy.oo)),
        sympy.Sum(k, (k, 1, sympy.Rational(5, 2))),
        sympy.Integral(1 / x, (x, 1, sympy.oo)),
        sympy.Limit(sympy.sin(x), x, sympy.oo),
        sympy.sqrt(x - 2),
    ],
    ids=str,
)
def test_what_has_no_value_is_given_none(formula):
    assert value_at(formula, {x: 1} if formula.free_symbols else {}) is None


@given(st.lists(st.tuples(small, small, small), min_size=1, max_size=3), st.integers(-2, 2))
def test_formulas_agree_just_when_their_expansions_do(factors, shift):
    product = sympy.Mul(*[a * x + b * sympy.exp(y) - c for a, b, c in factors])
    assume(product != 0)
    found = agreement(product, sympy.expand(product) + shift * x * y)
    assert found in (("proved", "tested") if shift == 0 else ("differs",))


@given(st.tuples(small, small, small, small), small, small, st.integers(0, 1))
def test_a_solution_is_put_back_into_its_equations(check, matrix, u, v, off):
    a, b, c, d = matrix
    assume(a * d != b * c)
    text = (
        f"We have ${a}s + {b}t = {a * u + b * v}$ and ${c}s + {d}t = {c * u + d * v}$.\n"
        f"Hence $s = {u + 2 * off + 10 * off}$."
    )
    assert grades(check(text)) == ["wrong" if off else "exact"]


@given(small, small, st.integers(2, 9), st.integers(0, 1))
def test_a_function_is_graded_by_its_definition(check, a, b, at, off):
    value = Fraction(a * at**2 + b, 7) + off
    assume(value not in (0, 1))
    text = f"Let $g(x) = ({a}x^2 + {b})/7$. So $g({at}) = {value.numerator}/{value.denominator}$."
    assume(value.denominator > 1)
    assert grades(check(text)) == ["wrong" if off else "exact"]


@given(st.integers(2, 9), st.integers(2, 9), st.sampled_from("+-"))
def test_a_sign_slip_in_algebra_is_found(check, a, b, sign):
    found = check(f"$$V = ({a}u - {b}w)^2 = {a * a}u^2 {sign} {2 * a * b}uw + {b * b}w^2$$")
    assert grades(found) == ["exact" if sign == "-" else "wrong"]


SETTLED = {
    "a series": r"$$\sum_{j=0}^\infty \frac{t^j}{j!} = e^t$$",
    "a derivative of a function": r"Let $M(t) = (1 - t)^{-3}$. Then $M''(0) = 12$.",
    "a function by cases": r"$$g(t) = \begin{cases} t & t < 1 \\ 2 - t & t \ge 1 \end{cases}$$ "
    r"So $\int_0^2 g(t)\,dt = 1$.",
    "a condition on a rule": r"Take $a_n = C + D 3^n$ with $a_0 = 5$. Then $C + D = 5$.",
    "a root": r"We need $n^2 - n = 56$, so $n = 8$.",
    "a square": r"Let $\sigma^2 = 9$. Then $2\sigma = 6$.",
    "a proportion": r"$$3\theta^2 \cdot \theta^4 (1 - \theta) \propto \theta^6 - \theta^7$$",
    "a mean by its pmf": r"$$E[2X + 1] = \sum_x (2x + 1) p_X(x)$$",
    "a mean by its density": r"$$E[X^2] = \int_{-\infty}^\infty x^2 f(x)\,dx$$",
    "a mean over a half line": r"$$E[T] = \int_0^\infty t f(t)\,dt$$",
    "a cdf": r"$$P(a < X \le b) = F(b) - F(a)$$",
    "a margin": r"$$f_Y(y) = \int_{-\infty}^\infty f_{X,Y}(x, y)\,dx$$",
    "a generating function": r"$$G_X(s) = E[s^X]$$",
    "the normal density": r"$$\int_{-\infty}^\infty z^2 \varphi(z)\,dz = 1$$",
    "a law from a density": r"Let $X$ have density $f(x) = 2x$ on $[0, 1]$. So $E[X] = 2/3$.",
    "independence in the words": r"$$E[UV] = E[U]E[V]$$ by independence.",
    "a base of ten": r"$\log(1000) = 3$",
    "degrees": r"$\sin 30 = 0.5$",
    "the other geometric law": r"Let $X \sim \text{Geom}(0.25)$. Then $E[X] = 3$.",
}
UNSETTLED = {
    "a mean with the wrong weight": r"$$E[X] = \sum_x x^2 p_X(x)$$",
    "a density with no Jacobian": r"$$2 f_Y(y) = 2 f_X(y/2)$$",
    "a boundary of a count": r"$$P(X \ge 3) = 1 - P(X \le 3)$$",
    "a parity": r"$$c = 3(-1)^n + n = 3 + n$$",
    "two values of a function": r"$$1 + g(500) = 1 + g(501)$$",
    "a value that was replaced": r"Let $c = 5$. Now take $c = 7$, for which $2c = 10$ fails.",
    "independence that is denied": r"No son independientes. Entonces $P(A \cap B) = P(A)P(B)$.",
    "the wrong proportion": r"$$\lambda^x e^{-2\lambda} \propto \lambda^x e^{-\lambda}$$",
    "a modulus": r"$$g = 3 e^{-|t|} = 3 e^{-t}$$",
    "a repeated result": r"Let $u + v = w$. So $u^2 = 3v$. Hence $u^2 = 3v$.",
    "another problem's letter": "## Problem 1\n\nLet $c = 4$.\n\n## Problem 2\n\nSo $2c = 8$.",
}


@pytest.mark.parametrize("name", SETTLED)
def test_a_sound_step_is_settled(check, name):
    found = check(SETTLED[name])
    assert grades(found)[-1:] in (["exact"], ["tested"], ["rounded"]), found.text()
    assert not found.skipped, found.text()


@pytest.mark.parametrize("name", UNSETTLED)
def test_what_does_not_follow_is_not_passed(check, name):
    assert set(grades(check(UNSETTLED[name]))) <= {"unsupported"}
