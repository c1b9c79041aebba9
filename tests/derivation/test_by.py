"""A question's `by` picks the lesson: the working takes that route, and has the same value."""

from dataclasses import replace

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactprob import worksheet
from exactprob.errors import Misuse, Unmentioned
from exactprob.model.symbolic import to_sympy
from tests.derivation.worked import COIN, DICE, MOMENTS, SIGNAL, SQUARE, TWO, WAITS, population
from tests.typesetting import compile_latex

HALF, THIRD = sympy.Rational(1, 2), sympy.Rational(1, 3)
AT = {"n": 7, "p": THIRD, "r": 3, "a": 2 + HALF, "b": 4, "m": HALF, "s": 2, "t": THIRD / 4}
P, Q, A = mpmath.mpf(1) / 3, mpmath.mpf(2) / 3, 2.5
C, G, OO = mpmath.binomial, mpmath.gamma, mpmath.inf

MASSES = [
    ("Poisson(r)", lambda k: mpmath.exp(-3) * 3**k / G(k + 1), range(60), "the exponential series"),
    ("Binomial(n, p)", lambda k: C(7, k) * P**k * Q ** (7 - k), range(8), "the binomial theorem"),
    ("Bernoulli(p)", lambda k: P if k else Q, range(2), "definition of expectation"),
    ("Die(n)", lambda k: mpmath.mpf(1) / 7, range(1, 8), "a sum of powers"),
    ("DiscreteUniform(b, n)", lambda k: 0.25, range(4, 8), "shifting the index"),
    ("Geometric(p)", lambda k: Q ** (k - 1) * P, range(1, 200),
     "differentiating a geometric series"),
    ('NegativeBinomial(r, p, counts="trials")', lambda k: C(k - 1, 2) * P**3 * Q ** (k - 3),
     range(3, 200), "the negative binomial series"),
    ('NegativeBinomial(r, p, counts="failures")', lambda k: C(k + 2, k) * P**3 * Q**k, range(200),
     "absorbing the factor"),
    ("Hypergeometric(total=30, successes=12, draws=9)",
     lambda k: C(12, k) * C(18, 9 - k) / C(30, 9), range(10), "Vandermonde's identity"),
]  # fmt: skip
DENSITIES = [
    ("Uniform(a, b)", lambda x: 1 / (4 - A), [A, 4], "antiderivative"),
    ("Exponential(r)", lambda x: 3 * mpmath.exp(-3 * x), [0, OO], "integrating by parts"),
    ("Gamma(a, rate=r)", lambda x: 3**A * x**1.5 * mpmath.exp(-3 * x) / G(A), [0, OO],
     "a gamma integral"),
    ("Gamma(a, scale=b)", lambda x: x**1.5 * mpmath.exp(-x / 4) / G(A) / 4**A, [0, OO],
     "substituting"),
    ("ChiSquared(b)", lambda x: x * mpmath.exp(-x / 2) / 4, [0, OO], "a gamma integral"),
    ("Beta(a, b)", lambda x: x**1.5 * (1 - x) ** 3 / mpmath.beta(A, 4), [0, 1], "a beta integral"),
    ("Normal(m, sd=s)", lambda x: mpmath.npdf(x, 0.5, 2), [-OO, 0, OO], "integrating by parts"),
]  # fmt: skip
QUOTED = {"the law's mean", "the law's variance", "the law's mgf", "the moment generating function",
          "the standard formula"}  # fmt: skip


def mean(g, curve, over):
    if isinstance(over, range):
        return mpmath.fsum(g(k) * curve(k) for k in over)
    return mpmath.quad(lambda x: g(x) * curve(x), over)


def number(value):
    return float(value.subs({symbol: AT[symbol.name] for symbol in value.free_symbols}))


def rules(steps):
    return {step.rule for step in steps.steps}


def sampled(cases, step):
    """All but every so many are left to the full run."""
    slow = pytest.mark.slow
    return [pytest.param(*case, marks=slow if at % step else ()) for at, case in enumerate(cases)]


@pytest.mark.parametrize(("law", "curve", "over", "rule"), sampled(MASSES + DENSITIES, 5))
def test_a_variance_is_derived_and_not_quoted(law, curve, over, rule):
    steps = population(f"X ~ {law}").derive("Var(X)", by="definition")
    variance = mean(lambda x: x**2, curve, over) - mean(lambda x: x, curve, over) ** 2
    assert number(steps.value) == pytest.approx(float(variance))
    assert rule in rules(steps) and not rules(steps) & QUOTED, steps
    assert steps.verify(), steps


@pytest.mark.slow
@pytest.mark.parametrize(
    ("law", "curve", "over"),
    [case[:3] for case in MASSES + DENSITIES if not case[0].startswith(("Hyper", "Beta"))],
)
def test_an_mgf_is_derived_and_gives_the_moments(law, curve, over):
    facts = f"X ~ {law}"
    steps = population(facts).derive("E[exp(t X)]", by="definition")
    mgf = mean(lambda x: mpmath.exp(x / mpmath.mpf(12)), curve, over)
    assert number(steps.value) == pytest.approx(float(mgf))
    assert not rules(steps) & QUOTED and steps.verify(), steps
    steps = population(f"X ~ {law}").derive("E[X]", by="mgf")
    assert number(steps.value) == pytest.approx(float(mean(lambda x: x, curve, over)))
    assert "differentiating the mgf" in rules(steps) and steps.verify(), steps


@st.composite
def laws(draw):
    """A law with numbers in it, its mass function or density, and what that is summed over."""
    n, k = draw(st.integers(7, 12)), draw(st.integers(2, 4))
    p, q = 1 / mpmath.mpf(k), 1 - 1 / mpmath.mpf(k)
    return draw(st.sampled_from([
        (f"Poisson({k})", lambda x: mpmath.exp(-k) * k**x / G(x + 1), range(80)),
        (f"Binomial({n}, 1/{k})", lambda x: C(n, x) * p**x * q ** (n - x), range(n + 1)),
        (f"Geometric(1/{k})", lambda x: q ** (x - 1) * p, range(1, 400)),
        (f"Gamma({n}/2, rate={k})",
         lambda x: (k * x) ** (n / 2) * mpmath.exp(-k * x) / x / G(n / 2), [0, OO]),
        (f"Normal({k}, sd={n}/4)", lambda x: mpmath.npdf(x, k, n / 4), [-OO, k, OO]),
    ]))  # fmt: skip


def numerically(line):
    """Term by term, and by quadrature."""

    def worked(part):
        ((x, low, high),) = part.limits
        curve = sympy.lambdify(x, part.function, "mpmath")
        if isinstance(part, sympy.Sum):
            return mpmath.fsum(map(curve, map(mpmath.mpf, range(low, min(high, 400) + 1))))
        return mpmath.quad(curve, [float(low), *[0] * (low == -sympy.oo), float(high)])

    parts = line.atoms(sympy.Sum, sympy.Integral)
    return float(line.xreplace({part: sympy.Float(worked(part)) for part in parts}).doit())


WEIGHTS = {
    "X": lambda x: x,
    "X (X - 1)": lambda x: x * (x - 1),
    "exp(-X/2)": lambda x: mpmath.exp(-mpmath.mpf(x) / 2),
}


@settings(max_examples=settings().max_examples // 4)
@given(laws(), st.sampled_from(list(WEIGHTS)))
def test_each_line_of_a_sum_or_integral_has_its_value(law, weight):
    name, curve, over = law
    steps = population(f"X ~ {name}").derive(f"E[{weight}]", by="definition")
    wanted = float(mean(WEIGHTS[weight], curve, over))
    lines = [to_sympy(step.after) for step in steps._working.steps]
    assert len(lines) > 1
    for line in lines:
        assert numerically(line) == pytest.approx(wanted), steps


URN = "X := draws({red: 5, blue: 3}, 4, replace=false)"
BALLS = "X ~ Hypergeometric(total=8, successes=5, draws=4)"
THREE = "; ".join(f"{x} ~ Uniform(0, 1)" for x in "XYZ") + "; independent(X, Y, Z)"
NORMAL = "Z ~ Normal(0, sd=1)"
ROUTES = [
    (TWO, "P(B | A)", "definition", "11/35", "definition of conditional probability"),
    (SQUARE, "Cov(X, Y)", "definition", "-1/144", "covariance from the moments"),
    ("X ~ Geometric(1/3)", "P(X > 9)", "definition", "(2/3)**9", "a geometric series"),
    ("X ~ Exponential(2)", "median(X)", "definition", "log(2)/2", "definition of a quantile"),
    ("X ~ Normal(1, sd=2)", "P(X < 1)", "definition", "1/2", "the standard normal cdf"),
    ("X ~ Poisson(2); Y := 3X + 1", "SD(Y)", "definition", "3*sqrt(2)", "absorbing the factor"),
    ("X ~ Poisson(2)", "E[X^3]", None, "22", "in factorial powers"),
    ("X ~ Poisson(2)", "E[1/(X + 1)]", None, "(1 - exp(-2))/2", "absorbing the factor"),
    ("X ~ Normal(1, sd=2)", "E[X^3]", None, "13", "the odd powers integrate to 0"),
    ("X ~ Normal(1, sd=2)", "E[X exp(X)]", None, "5*exp(3)", "completing the square"),
    (DICE, "P(X = 3 | T = 8)", "Bayes", "1/5", "Bayes' theorem"),
    (URN, "P(X_1 = red | X_2 = red)", "Bayes", "4/7", "Bayes' theorem"),
    (DICE, "P(X = 6 or Y = 6)", "complement", "11/36", "complement"),
    (DICE, "P(X > Y)", "conditioning on Y", "5/12", "total probability"),
    (WAITS, "P(X < Y)", "conditioning on Y", "2/5", "total probability"),
    (COIN, "P(H = 7)", "conditioning on Q", "80/1001", "a beta integral"),
    (SIGNAL, "Var(X)", "conditioning on A", "0.5275", "total variance"),
    (URN, "P(X_2 = red)", "conditioning on X_1", "5/8", "total probability"),
    ("N ~ Poisson(4); X ~ Binomial(N, 1/4)", "P(X = 2)", "conditioning on N", "exp(-1)/2",
     "cancelling factorials"),
    ("X ~ Geometric(1/3)", "Var(X)", "conditioning", "6", "conditioning on the first trial"),
    ("X ~ Binomial(9, 1/3)", "Var(X)", "indicators", "2", "variance of an independent sum"),
    (BALLS, "E[X]", "indicators", "5/2", "linearity of expectation"),
    (BALLS, "Var(X)", "indicators", "15/28",
     "adding the variances and the covariances of all pairs"),
    (URN, "Var(X.count(red))", "indicators", "15/28", "indicators of single places and of pairs"),
    (DICE, "P(X < Y)", "symmetry", "5/12", "symmetry"),
    (SQUARE, "P(X < Y)", "symmetry", "1/2", "symmetry"),
    (THREE, "P(X < Y < Z)", "symmetry", "1/6", "symmetry"),
    (THREE, "E[X | X + Y = 1]", "symmetry", "1/2", "symmetry"),
    ("X := iid(Exponential(1), 5)", "E[X_1 / X.sum()]", "symmetry", "1/5", "symmetry"),
    ("X ~ Binomial(4, 1/2)", "P(X > 2)", "symmetry", "5/16", "symmetry"),
    (NORMAL, "E[Z^3]", "symmetry", "0", "symmetry"),
    (NORMAL, "P(abs(Z) > 2)", "symmetry", "erfc(sqrt(2))", "symmetry"),
    (URN, "P(X_1 = red | X_3 = red)", "symmetry", "4/7", "symmetry"),
    (URN, "E[X.count(red)]", "indicators", "5/2", "the terms are equal"),
    ("X := iid(Die(4), 3)", "E[X.distinct()]", "indicators", "37/16", "linearity of expectation"),
    ("X := iid(Die(6), 3)", "P(X.max() = 6)", "complement", "91/216", "complement"),
    ("X ~ Binomial(3, 1/2)", "P(X >= 1)", "definition", "7/8", "summing the mass function"),
    ("X ~ Poisson(3)", "P(X mod 2 = 1)", None, "(1 - exp(-6))/2",
     "the odd terms of the exponential series"),
    ("X ~ Geometric(1/4)", "Var(X)", "mgf", "12", "differentiating again"),
    ("X ~ Normal(1, sd=2); Y := 3X + 2", "E[Y]", "mgf", "5", "taking out the constant"),
    ("X ~ Poisson(2); Y ~ Bernoulli(1/2); independent(X, Y)", "E[X + Y]", "mgf", "5/2",
     "independence"),
    (NORMAL, "E[Z^4]", "mgf", "3", "differentiating again"),
    ("X ~ Exponential(2)", "Var(X)", "mgf", "1/4", "differentiating again"),
]  # fmt: skip


@pytest.mark.parametrize(("facts", "question", "by", "value", "rule"), sampled(ROUTES, 4))
def test_the_route_is_taken(facts, question, by, value, rule):
    steps = population(facts).derive(question, by=by)
    assert float(steps.value) == pytest.approx(float(sympy.sympify(value)))
    assert rule in rules(steps), steps
    assert steps.verify(), steps


@pytest.mark.slow
@pytest.mark.parametrize(("facts", "question", "by"), [case[:3] for case in ROUTES])
def test_a_route_is_replayed_and_its_page_checked(facts, question, by):
    steps = population(facts).derive(question, by=by)
    assert replace(steps, _verified=None).faults() == []
    near = "; t < 1/4" * (by == "mgf")
    assert population(facts + near).check(steps.latex()).correct


@pytest.mark.slow
def test_every_route_is_typeset(program, tmp_path):
    each = (population(facts).derive(question, by=by) for facts, question, by, *_ in ROUTES)
    compile_latex(program, tmp_path, [steps.latex() for steps in each])


def test_a_variance_that_is_a_square_is_worked_without_bars():
    steps = population("X ~ Normal(m, variance=s^2)").derive("Var(X)", by="definition")
    assert "abs" not in str(steps) and str(steps).endswith("This holds for s > 0.")
    assert steps.verify()


@pytest.mark.parametrize(
    ("law", "question", "rule"),
    sampled(
        [
            ("Uniform(a, b)", "E[exp(t X)]", "the variable is constant"),
            ("Geometric(1/4)", "E[exp(t X)]", "a divergent series"),
            ("Hypergeometric(total=N, successes=K, draws=n)", "Var(X)",
             "the variable is constant"),
        ],
        3,
    ),
)  # fmt: skip
def test_the_special_cases_are_worked_too(law, question, rule):
    steps = population(f"X ~ {law}").derive(question, by="definition")
    assert rule in rules(steps) and steps.verify(), steps


@pytest.mark.slow
def test_an_earlier_result_is_used_only_if_it_took_the_route():
    def last(*lines):
        sheet = "\n".join(["X ~ Poisson(r)", *lines, "find Var(X) by definition"])
        return "\n".join(map(str, [*worksheet.solve(sheet)][-1].blocks))

    assert last("find E[X]", "find E[X^2]", "find Var(X)").count("exponential series") == 2
    assert last("find E[X] by definition").count("exponential series") == 1


@pytest.mark.parametrize(
    ("facts", "question", "by", "advice"),
    [
        ("X ~ Poisson(2)", "E[X]", "Bayes", "`by definition` or `by mgf`"),
        ("X ~ Exponential(1)", "E[X]", "symmetry", "`by definition`"),
        pytest.param(WAITS, "P(X < Y)", "symmetry", "`by conditioning`", marks=pytest.mark.slow),
        (MOMENTS, "E[X]", "definition", "No other route applies"),
        (TWO, "P(A)", "conditioning on A", "out `by`"),
    ],
)
def test_a_route_that_does_not_apply_names_those_that_do(facts, question, by, advice):
    with pytest.raises(Misuse, match="cannot be worked by") as refusal:
        population(facts).derive(question, by=by)
    assert advice in str(refusal.value)


@pytest.mark.parametrize(
    ("question", "by", "rule"),
    [
        ("P(A | X > 1)", "Bayes' theorem", "Bayes' theorem"),
        ("P(A | X > 1)", "bayes rule", "Bayes' theorem"),
        ("P(A | X > 1)", "the definition", "definition of conditional probability"),
        ("P(X > 1)", "the law of total probability", "total probability"),
        ("P(X > 1)", "Conditioning  on  A, not A", "total probability"),
        ("P(X > 1)", "taking complements", "complement"),
    ],
)
def test_natural_spellings(question, by, rule):
    assert rule in rules(population(SIGNAL).derive(question, by=by))


@pytest.mark.parametrize(
    ("by", "error", "words"),
    [
        ("Bays", Misuse, "Did you mean Bayes"),
        ("", Misuse, "needs the name of a route"),
        (3, Misuse, "needs the name of a route"),
        ("conditioning on", Misuse, "Nothing follows"),
        ("symmetry on A", Misuse, "Write `by symmetry`"),
        ("conditioning on Q", Unmentioned, "No fact mentions Q"),
    ],
)
def test_bad_clauses(by, error, words):
    with pytest.raises(error, match=words):
        population(TWO).derive("P(A | B)", by=by)
