"""Values and verdicts in symbols, against the same questions in numbers at the ends of ranges."""

import itertools
import re
from functools import cache

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from exactprob import Inconsistent, Undecided, Undefined
from exactprob.algebra.semialgebraic import nlsat
from exactprob.api.population import context_of
from tests.models import model

pytestmark = pytest.mark.usefixtures("standard_forms_only")

VALUES = {
    "p": ["0", "1/2", "1"],
    "n": ["0", "1", "2", "3"],
    "m": ["0", "1", "2"],
    "r": ["0", "1/2", "1", "2"],
    "s": ["1", "2"],
    "a": ["-3", "-1", "0", "1/2", "1", "2"],
}
COUNTS = [
    "X ~ Binomial(n, p)",
    "X ~ Geometric(p)",
    "X ~ Geometric(p, start=0)",
    "X ~ NegativeBinomial(2, p, counts=failures)",
    "X ~ Poisson(r)",
    "X ~ Die(n)",
    "X ~ Hypergeometric(total=n, successes=m, draws=1)",
    "N ~ Poisson(r); X ~ Binomial(N, p)",
    "P(A) = p; X | A ~ Poisson(r); X | not A ~ Geometric(1/2)",
]
OF_COUNTS = [
    "E[a^X]", "E[X a^X]", "E[1/(X + 1)]", "E[exp(a X)]", "Var(X)", "E[X^3]", "P(X = m)",
    "P(X > 1)", "E[X | X > 0]", "P(X = 1 | X <= 1)", "E[min(X, 2)]", "P(a X >= 1)",
    "Corr(X, a X + 1)", "P(X = 0)", "E[X | a X = 0]", "quantile(X, 1/2)",
]  # fmt: skip
AMOUNTS = [
    "X ~ Exponential(r)",
    "X ~ Gamma(r, rate=s)",
    "X ~ Uniform(a, 2)",
    "X ~ Normal(a, sd=s)",
    "X ~ Beta(r, 1)",
    "X ~ Density(r/x^(r + 1), x > 1)",
    "P(A) = p; X | A ~ Density(1/x^2, x > 1); X | not A ~ Uniform(0, s)",
    "Y ~ Exponential(r); Z ~ Exponential(s); independent(Y, Z); X := Y + Z",
    "P(A) = p; Y ~ Exponential(r); independent(A, Y); X := Y I[A]",
]
OF_AMOUNTS = [
    "E[X]", "Var(X)", "E[1/X]", "E[exp(a X)]", "E[abs(X)^m]", "E[abs(X)^a]", "P(a X > 1)",
    "E[X | X > a]", "E[X | a X = a/3]", "E[max(X, a)]", "density(a X, 5/7)", "SD(a X)", "E[a X]",
    "P(X > 1 | X > a)", "median(a X)", "P(a X = 0)",
]  # fmt: skip
PAIRS = [
    "X ~ Exponential(r); Y ~ Exponential(s); independent(X, Y)",
    "X ~ Poisson(r); Y ~ Poisson(s); independent(X, Y)",
    "X ~ Geometric(p); Y ~ Geometric(1/2); independent(X, Y)",
    "X ~ Binomial(n, p); Y ~ Binomial(2, p); independent(X, Y)",
    "X ~ Normal(0, sd=s); Y ~ Normal(a X, sd=1)",
    "X ~ Uniform(0, r); Y ~ Uniform(0, X)",
]
OF_PAIRS = [
    "P(X < Y)", "E[X | X + Y = 2]", "P(X + Y <= 2)", "Cov(X, X + a Y)", "E[Y | a X = 0]",
    "E[min(X, Y)]", "density((X, Y), (2/7, 1/7))", "Var(X + a Y | X = 1/3)",
]  # fmt: skip
LAWS = [
    "Poisson(r)", "Binomial(n, p)", "Bernoulli(p)", "Geometric(p)", "Die(n)", "Exponential(s)",
    "Gamma(2, rate=s)", "Uniform(0, r)", "Normal(0, sd=s)", "Binomial(2, 1/2)", "Uniform(0, 2)",
]  # fmt: skip
TIES = ["independent(X, Y)", "independent(X, X + a Y)", "independent(X, Y | X + Y = 2)"]
SOUND = [
    (PAIRS[0], "min(X, Y) ~ Exponential(r + s)"),
    (PAIRS[0], "X | X + Y = 2 ~ Uniform(0, 2)"),
    (PAIRS[1], "X | X + Y = 2 ~ Binomial(2, r/(r + s))"),
    (PAIRS[3], "X + Y ~ Binomial(n + 2, p)"),
    (PAIRS[4], "Y | X = 1 ~ Normal(a, sd=1)"),
    (PAIRS[5], "Y/X | X = 1/3 ~ Uniform(0, 1)"),
    (COUNTS[1], "X - m | X > m ~ Geometric(p)"),
    (COUNTS[7], "X ~ Poisson(r p)"),
]


def some(*lists):
    return st.tuples(*map(st.sampled_from, lists))


terms = some(COUNTS, OF_COUNTS) | some(AMOUNTS, OF_AMOUNTS) | some(PAIRS, OF_PAIRS)
claims = (
    some(COUNTS + AMOUNTS, [f"{x} ~ {law}" for x in ("X", "a * X") for law in LAWS])
    | some(PAIRS, [f"{x} ~ {law}" for x in ("X + Y", "X | X + Y = 2") for law in LAWS])
    | some(PAIRS, TIES)
    | st.sampled_from(SOUND)
)


def with_numbers(text, point):
    return re.sub(r"\b[a-z]\b", lambda m: f"({point[m[0]]})" if m[0] in point else m[0], text)


@cache
def admissible(facts, question):
    names = sorted({*re.findall(r"\b[a-z]\b", f"{facts} {question}")} & {*VALUES})
    rows = itertools.product(*map(VALUES.get, names))
    points = [dict(zip(names, row, strict=True)) for row in rows]
    ranges = context_of(model(facts)).engine.parameters.conditions
    return [point for point in points if all(at(condition, point) for condition in ranges)]


def at(formula, point):
    return formula.subs({sympy.Symbol(k): sympy.Rational(v) for k, v in point.items()})


def numerically(facts, question, point, ask):
    """None where the question is undefined."""
    try:
        return ask(model(with_numbers(facts, point)), with_numbers(question, point))
    except Undefined:
        return None
    except (Inconsistent, Undecided):
        assume(False)


@cache
def symbolically(facts, question, ask):
    try:
        return ask(model(facts), question)
    except (Undecided, Undefined):
        return None


def answer(population, question):
    context, term = context_of(population).read(question, "term")
    return context.answer(term)


def decision(population, claim):
    context, statement = context_of(population).read(claim, "claim")
    return context.engine.decision(statement)


@given(terms, st.data())
def test_a_formula_has_the_value_of_each_case_in_which_the_question_is_defined(question, data):
    point = data.draw(st.sampled_from(admissible(*question)))
    general = symbolically(*question, answer)
    assume(general)
    special = numerically(*question, point, answer)
    if special is None:
        assert not all(at(condition, point) for condition in general.conditions)
        return
    assert all(at(condition, point) for condition in general.conditions)
    value = at(general.value, point)
    assert value == special.value or abs(sympy.N(value - special.value, 30)) < 1e-20


@pytest.mark.slow
@given(claims, st.data())
def test_a_verdict_on_laws_agrees_with_each_case(question, data):
    general = symbolically(*question, decision)
    assume(general and general.status != "undecided")
    point = data.draw(st.sampled_from(admissible(*question)))
    special = numerically(*question, point, decision)
    assume(special and special.status != "undecided")
    if general.status != "sometimes":
        assert special.status == general.status
    elif general.conditions:
        assert (special.status == "always") == all(at(c, point) for c in general.conditions)


@pytest.mark.parametrize(
    ("facts", "claim"),
    [
        ("X ~ Normal(0, sd=s); Y ~ Normal(a X, sd=1)", "independent(X, Y)"),
        ("X ~ Binomial(n, p)", "X ~ Bernoulli(p)"),
        ("X ~ Uniform(0, 1); Y ~ Uniform(0, X)", "Y | X = r ~ Uniform(0, 1/2)"),
    ],
)
def test_sometimes_comes_with_values_at_which_it_holds_and_fails(facts, claim):
    general = decision(model(facts), claim)
    assert general.status == "sometimes"
    for witness, status in (general.example, "always"), (general.counterexample, "never"):
        point = {equation.left.name: equation.right.value for equation in witness}
        assert numerically(facts, claim, point, decision).status == status


def test_z3_gets_a_curve_in_whole_numbers_only_where_it_can_be_ended(monkeypatch):
    sent = []
    apart = nlsat._Attempt.apart
    monkeypatch.setattr(nlsat._Attempt, "apart", lambda self: sent.append(self) or apart(self))
    assert (
        decision(model("X ~ Binomial(n, p)"), "n p^2 (n - 3) + p < 7 n p^3").status == "sometimes"
    )
    assert any("is_int" in attempt.script and attempt.turn == 0 for attempt in sent)
